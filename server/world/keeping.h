/* What the archives of a world's modules share; base/archive.h has the idea. Reading checks every
 * value, so that no input can crash a later step. After a problem the world is fit only to be
 * destroyed, and must be fit for that. */
#pragma once
#include "base/archive.h"
#include "motion/grid.h"
#include "world/types.h"

typedef enum {
    /* All that can affect a later tick, exactly, for the same map, rules and config. Equal worlds
     * give equal bytes, so nothing is written in the order of a hash table. */
    TW_CHECKPOINT,
    /* What lasts. It may be read with another map, other definitions and another tick rate, and
     * records of different ages may be read together. What no longer fits is put right quietly. */
    TW_SAVING,
} tw_purpose;

typedef struct {
    tw_world *world; /* When reading, its tick and time have been set. */
    tw_purpose purpose;
} tw_keeping;

/* No tick or duration that is read is greater, but for TW_NEVER, so a few may be added safely. */
#define TW_MAX_TICKS ((uint64_t)1 << 53)
#define TW_NEVER UINT64_MAX

static inline bool tw_keeping_is_exact(const tw_keeping *keeping) {
    return keeping->purpose == TW_CHECKPOINT;
}

/* A tick or a duration. Saving counts both in microseconds, and whoever restarts a world counts
 * its tick likewise, so either means the same at any tick rate. 0 stays 0, and nothing else becomes
 * it. The second call also takes TW_NEVER. */
void tw_keep_ticks(tw_archive *archive, uint32_t tag, const tw_keeping *keeping, uint64_t *ticks);
void tw_keep_deadline(tw_archive *archive, uint32_t tag, const tw_keeping *keeping, uint64_t *tick);

/* The same for a duration in a narrower member, which is held to `most`. */
#define TW_KEEP_DURATION(archive, tag, keeping, member, most)                                      \
    ((member) = (__typeof__(member))tw_keep_duration(archive, tag, keeping, member, most))
uint64_t tw_keep_duration(tw_archive *archive, uint32_t tag, const tw_keeping *keeping,
                          uint64_t ticks, uint64_t most);

/* Those conversions, for what has no world. */
uint64_t tw_ticks_to_microseconds(uint64_t ticks, uint32_t tick_rate);
uint64_t tw_ticks_from_microseconds(uint64_t microseconds, uint32_t tick_rate);

/* In units a tick, from 0 to TW_BODY_MAX_SPEED. */
void tw_keep_speed(tw_archive *archive, uint32_t tag, const tw_keeping *keeping, int32_t *speed);

/* A point whose parts are each from -`most` to `most`. */
void tw_keep_point(tw_archive *archive, uint32_t tag, tw_point *point, int32_t most);

/* A position as it is saved. The map may have another grid by the time that it is read, and then
 * its cell counts for more than its units. */
typedef struct {
    tw_point position, cell;
    bool has_cell;
} tw_saved_spot;

tw_saved_spot tw_saved_spot_at(const tw_grid *grid, tw_point position);

/* Its position if that is still in its cell, or else the cell's centre. */
tw_point tw_saved_spot_on(const tw_grid *grid, tw_saved_spot spot);

void tw_keep_spot(tw_archive *archive, uint32_t tag, tw_saved_spot *spot);

/* A position anywhere in the world's plane. Saving keeps it in its cell. */
void tw_keep_place(tw_archive *archive, uint32_t tag, const tw_keeping *keeping, tw_point *place);

/* A place within the map's extent. Saving moves one that is outside to the nearest that is in. */
void tw_keep_position(tw_archive *archive, uint32_t tag, const tw_keeping *keeping,
                      tw_point *position);

/* Text that is never NULL once read. */
void tw_keep_text(tw_archive *archive, uint32_t tag, char **text);

/* A part that is always written, and whose absence is a problem. */
void tw_keep_module(tw_archive *archive, uint32_t tag, const tw_keeping *keeping,
                    void (*module)(tw_archive *part, const tw_keeping *keeping));
