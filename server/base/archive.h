/* Saving and loading from one description. A function that passes each member of a struct to these
 * calls both writes it and reads it, so the two cannot drift apart:
 *
 *     static void archive_stash(tw_archive *archive, stash *it) {
 *         TW_ARCHIVE_WITHIN(archive, 1, it->gold, 0, MAX_GOLD);
 *         tw_archive_text(archive, 2, &it->label);
 *         TW_ARCHIVE_EACH (part, archive, 3, item, &it->items) TW_ARCHIVE(part, 1, item->id);
 *     }
 *
 * The bytes are protobuf's. Tags must rise within each part, and a tag keeps its meaning for ever.
 * What is absent reads as zero, and what is unknown is skipped, so members can be added and
 * retired. Reading sets every member that it is given, and frees none: read into a zeroed struct.
 * After a problem, all further members read as near zero as is allowed. */
#pragma once
#include "base/buffer.h"

#include <jansson.h>
#include <stdbool.h>

typedef struct tw_archive {
    tw_buffer *out;          /* NULL when reading. */
    tw_bytes in;             /* What is left to read. */
    struct tw_archive *root; /* Of a part; NULL at the top. */
    const char *problem;     /* At the top: the first thing that was wrong with the input. */
    size_t begun;
    uint32_t last_tag;
} tw_archive;

static inline tw_archive tw_archive_writer(tw_buffer *out) {
    return (tw_archive){.out = out};
}

static inline tw_archive tw_archive_reader(tw_bytes in) {
    return (tw_archive){.in = in};
}

static inline bool tw_archive_reads(const tw_archive *archive) {
    return !archive->out;
}

/* Notes a problem, which must be constant text, unless `holds`. Returns whether all is still well,
 * which it always is when writing, so that no member is changed.
 */
bool tw_archive_require(tw_archive *archive, bool holds, const char *problem);

/* Each writes `value` and returns it; or ignores it, and returns what was read. */
uint64_t tw_archive_unsigned(tw_archive *archive, uint32_t tag, uint64_t value);
int64_t tw_archive_signed(tw_archive *archive, uint32_t tag, int64_t value, int64_t low,
                          int64_t high);

/* What is read borrows from the input. Empty bytes are written too, but for `data` of NULL. */
tw_bytes tw_archive_bytes(tw_archive *archive, uint32_t tag, tw_bytes value);

/* The caller owns what is read: UTF-8 text or any JSON; or NULL, if that is what was written. */
void tw_archive_text(tw_archive *archive, uint32_t tag, char **text);
void tw_archive_json(tw_archive *archive, uint32_t tag, json_t **value);

/* A member that is unsigned or a bool, and may have any value. */
#define TW_ARCHIVE(archive, tag, member)                                                           \
    ((member) = (__typeof__(member))tw_archive_unsigned(archive, tag, member))

/* Any other integer or enum. The bounds are included. */
#define TW_ARCHIVE_WITHIN(archive, tag, member, low, high)                                         \
    ((member) = (__typeof__(member))tw_archive_signed(archive, tag, (int64_t)(member), low, high))

/* Runs the statement that follows on a part of the archive, if `present` when writing, or if the
 * input has one. Do not jump out of it. */
#define TW_ARCHIVE_PART(part, archive, tag, present)                                               \
    for (tw_archive part##_, *part = tw_archive_begin(archive, tag, present, &part##_); part;      \
         part = tw_archive_end(part))

/* The same, again and again, for as long as `more` holds when writing, or the input has more. */
#define TW_ARCHIVE_WHILE(part, archive, tag, more)                                                 \
    for (tw_archive part##_, *part; (part = tw_archive_begin(archive, tag, more, &part##_));       \
         tw_archive_end(part))

/* The same for each item of a TW_VEC. Reading appends zeroed items to one that starts empty. */
#define TW_ARCHIVE_EACH(part, archive, tag, item, vec)                                             \
    for (size_t item##_index = 0, item##_once = 1; item##_once; item##_once = 0)                   \
        TW_ARCHIVE_WHILE (part, archive, tag, item##_index < (vec)->count)                         \
            for (__typeof__((vec)->items[0]) *item = __extension__({                               \
                     tw_vec_extend(vec, item##_index + 1);                                         \
                     &(vec)->items[item##_index++];                                                \
                 });                                                                               \
                 item; item = NULL)

/* For those macros. Beginning gives NULL if there is no such part, and ending always does. */
tw_archive *tw_archive_begin(tw_archive *archive, uint32_t tag, bool present, tw_archive *part);
tw_archive *tw_archive_end(tw_archive *part);
