/* A channel is what one audience sees of one chunk: entities in small numbered slots, and what has
 * happened to them since the changes were last forgotten. Nothing is recorded for nobody. */
#pragma once
#include "base/vec.h"
#include "motion/track.h"
#include "world/post.h"

typedef struct {
    uint32_t slot;
    tw_point position;
    bool foreseen;
} tw_departure;

typedef struct {
    uint32_t slot;
    tw_point position;
    tw_move move;
    bool foreseen;
} tw_moved;

typedef struct {
    uint32_t slot;
    /* Of the channel that it was on. Both are 0 if there was none, or it had another audience. */
    uint32_t from_index, from_number;
    bool foreseen;
} tw_arrival;

typedef struct {
    uint32_t slot, changed; /* TW_CHANGED bits. */
} tw_altered;

typedef struct {
    tw_point place;
    tw_deed deed;
} tw_placed_deed;

typedef struct {
    tw_entity_id entity;
    tw_point place;
} tw_renoted;

struct tw_channel {
    tw_chunk *chunk;
    tw_channel *previous, *next; /* Of the same chunk. */
    tw_audience audience;
    uint32_t index;  /* From 1, and unique among the world's channels. Reused once retired. */
    uint32_t number; /* What clients call it. No avatar can hold two channels with one number. */
    uint32_t viewer_count, open_viewer_count; /* The second leaves out hidden players. */
    uint32_t entity_count; /* Those in its slots, and those that it has notes on. */
    bool idle;             /* It is in its chunk's list of that name. */
    bool changed;
    bool watched; /* When it changed. Its viewers are told even if they have since let it go. */

    TW_VEC(uint32_t) slots; /* Entity indexes, with 0 in a free slot. */
    TW_VEC(uint32_t) free_slots;
    TW_VEC(tw_departure) departures;
    TW_VEC(tw_moved) moves;
    TW_VEC(tw_arrival) arrivals;
    TW_VEC(tw_altered) altered;
    TW_VEC(tw_placed_deed) deeds;
    uint32_t post;

    tw_table
        notes; /* By id, the indexes of the chunk's entities that have fields for this guild. */
    TW_VEC(tw_renoted) renoted;

    /* What it shows of each of these modules, or NULL. */
    struct tw_channel_land *land;
    struct tw_channel_marches *marches;
    struct tw_view *view; /* The fog's. */
};

/* Gives a zeroed channel its place in the world. */
void tw_channel_init(tw_world *world, tw_channel *channel, tw_chunk *chunk, tw_audience audience);

/* Frees what the channel holds, and retires its index. */
void tw_channel_clear(tw_world *world, tw_channel *channel);

/* How many channel numbers an avatar can need. */
uint32_t tw_channel_number_count(const tw_world *world);
uint32_t tw_channel_number(const tw_world *world, tw_point chunk, tw_audience audience);

/* Counts a viewer in, or out. For the first, the channel is given all that it shows: its entities
 * under fog, its land and its marches. So hold one only while a step updates interests. */
void tw_channel_hold(tw_world *world, tw_channel *channel);
void tw_channel_release(tw_world *world, tw_channel *channel);

/* Lists the channel among the world's changes. */
void tw_channel_touch(tw_world *world, tw_channel *channel);

/* Moves an entity from the channel that it is on, if any, to `channel`, which may be NULL. It is
 * `foreseen` if it is only crossing a border, just as its track said that it would. */
void tw_channel_transfer(tw_world *world, tw_entity *entity, tw_channel *channel, bool foreseen);

/* Likewise to the channel where it now belongs, unless it is withdrawn. Under fog that is the one
 * for TW_NOBODY, unless it is public: world/fog/showing.h puts it in others' slots as well. */
void tw_channel_enter(tw_world *world, tw_entity *entity, bool foreseen);

/* A move is `foreseen` if following the old track against the walls gives exactly the same. */
void tw_channel_record_move(tw_world *world, tw_entity *entity, const tw_move *move, bool foreseen);

/* Records the changes to what all of an entity's viewers know of it. Call after it has moved. */
void tw_channel_record_traits(tw_world *world, tw_entity *entity);

/* Keeps the note of an entity's guild fields on its chunk's channel for that guild, and records
 * that it has changed. */
void tw_channel_review_note(tw_world *world, const tw_entity *entity);
