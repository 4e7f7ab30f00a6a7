/* A chunk in brief, for a camera that is zoomed out; docs/cameras.md has the rules. Nothing here
 * builds a chunk or changes the world. Call it after a step, before the changes are forgotten. */
#pragma once
#include "world/fog/vision.h"
#include "world/world.h"

enum {
    TW_SUMMARY_SIDE = 4, /* In parts. A cell is in the part that holds its centre. */
    TW_SUMMARY_PARTS = TW_SUMMARY_SIDE * TW_SUMMARY_SIDE,
    TW_SUMMARY_ALL_PARTS = (1 << TW_SUMMARY_PARTS) - 1,
    TW_SUMMARY_MAX_CROWDS = 4,
    TW_SUMMARY_MAX_LANDMARKS = 16,
};

typedef struct {
    tw_guild_id guild; /* May be 0. */
    uint32_t size;
} tw_crowd;

/* What one audience knows of a chunk. */
typedef struct {
    tw_guild_id owners[TW_SUMMARY_PARTS];
    uint32_t unseen; /* A bit for each part. */
    uint32_t crowd_count, landmark_count;
    tw_crowd crowds[TW_SUMMARY_MAX_CROWDS]; /* Largest first; sizes are powers of two. */
    const tw_entity *landmarks[TW_SUMMARY_MAX_LANDMARKS]; /* By id. */
} tw_summary;

/* The part that each of a chunk's cells is in. Zeroed, it is filled in when first needed; it then
 * holds for that chunk of that map. */
typedef struct {
    tw_rect cells;
    uint8_t *parts; /* Row by row; TW_SUMMARY_PARTS for a cell of another chunk. */
} tw_parting;

/* All that is in one chunk, gathered once for any number of audiences. A zeroed one is ready. */
typedef struct {
    tw_point chunk;
    tw_parting *parting;
    TW_VEC(struct tw_resident) residents;
    enum { TW_LAND_UNREAD, TW_LAND_NONE, TW_LAND_READ } land;
    TW_VEC(tw_guild_id) owners; /* Of the parting's cells. */

    tw_vision vision;
    TW_VEC(struct tw_roll_estate) estates;
    TW_VEC(tw_crowd) crowds;
} tw_roll;

void tw_parting_clear(tw_parting *parting);
void tw_roll_clear(tw_roll *roll);

/* Starts on a chunk. The roll borrows `parting`, and holds until the world next changes. */
void tw_roll_take(tw_roll *roll, const tw_world *world, tw_point chunk, tw_parting *parting);

/* TW_EVERYONE knows only what is public. */
void tw_roll_summarise(tw_roll *roll, tw_world *world, tw_audience audience, tw_summary *out);

/* For each part, the topmost tile that clients draw in its middle, without flips; or 0. A generated
 * world is taken as it was made, and in the middle of the chunk alone. */
void tw_summary_terrain(const tw_world *world, tw_point chunk, uint32_t gids[TW_SUMMARY_PARTS]);
