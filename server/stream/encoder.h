/* Turns one world's changes into its section of each tick's batch. */
#pragma once
#include "stream/batch.h"

typedef struct tw_encoder tw_encoder;

/* The world must outlive the encoder, and every step of it must be encoded. */
tw_encoder *tw_encoder_create(tw_world *world);
void tw_encoder_destroy(tw_encoder *encoder);

/* Lets clients be sent the custom properties with this name. Call before the first run. */
void tw_encoder_allow_property(tw_encoder *encoder, const char *name);

/* Lets another thread compress the chunks of a new map. Call the first there, with an encoder of
 * the fresh world once that has its walls. The second hands the results to the encoder of the world
 * that is to adopt it, which then sends the same bytes with less work. */
void tw_encoder_pack_ahead(tw_encoder *fresh);
void tw_encoder_take_packed(tw_encoder *encoder, tw_encoder *fresh);

/* Call after tw_reload_revise. What a delta cannot tell, such as a new decoration, is told by
 * having the clients that it concerns start afresh. */
void tw_encoder_note_revision(tw_encoder *encoder);

/* Encodes the step just taken, then has the world forget its changes. A world keeps the same
 * `section`, a small number, for as long as it has players. */
void tw_encoder_run(tw_encoder *encoder, tw_batch *batch, uint32_t section);
