/* A map's rules: a Lua file, run in a sandbox of its own, that referees one world. All that they
 * keep from tick to tick is the plain data in `tw.state`. Call on the thread that steps the world,
 * and never from within these rules' own call of a row. */
#pragma once
#include "api/api.h"
#include "base/archive.h"
#include "rules/ledger.h"

typedef struct tw_rules tw_rules;

typedef struct {
    uint32_t instructions; /* For one call, and for all that are told of in one tick. */
    size_t memory_bytes;
    tw_rpc taken; /* Methods whose names the rules may not give to their own. */
} tw_rules_config;

typedef struct {
    const char *file;       /* Lasts until the next reload. */
    const char *last_error; /* "" if there has been none. */
    uint64_t calls, errors, instructions;
    uint64_t late_ticks;       /* Those that ran out of instructions, so that hooks had to wait. */
    uint64_t waiting, dropped; /* Hooks, as in tw_hooks. */
    size_t memory_bytes;
} tw_rules_stats;

/* Reads the file and runs its top level; then the world adopts its definitions, and has these rules
 * as its referee. No hook runs yet: the caller populates the world, and calls tw_rules_begin.
 * A failure names the file and line, and leaves the world as it was. */
tw_status tw_rules_create(const char *path, const tw_rules_config *config, tw_realm *realm,
                          tw_world *world, tw_rules **out, tw_error *err);

/* The same for another world, with an empty state, from the text that `original` has read. It opens
 * no file. The world's first step runs the load hook, with `data`, which may be NULL. */
tw_status tw_rules_copy(const tw_rules *original, tw_world *world, json_t *data, tw_rules **out,
                        tw_error *err);

/* Call before destroying the world. */
void tw_rules_destroy(tw_rules *rules);

/* Runs the load hook at once, so that no other handler meets a state that it has yet to fill.
 * `data` may be NULL. A failure has been logged and counted, and the rules stay in place. */
tw_status tw_rules_begin(tw_rules *rules, bool first, json_t *data, tw_error *err);

/* Between steps, swaps in the rules at `path`, populates the world and runs the load hook. They
 * take over the state unless `reset`. On any failure the old rules go on, with their definitions
 * and their state as it was; only what a failed load hook did to the world stays done. */
tw_status tw_rules_reload(tw_rules *rules, const char *path, bool reset, json_t *data,
                          tw_error *err);

/* Appends the state, exactly: equal states give equal bytes. Fails, naming the way to it, if the
 * state holds anything but plain data. */
tw_status tw_rules_dump(tw_rules *rules, tw_buffer *out, tw_error *err);

/* Between steps, starts a new interpreter on the same text, with a dumped state. Runs no hook. */
tw_status tw_rules_restore(tw_rules *rules, tw_bytes state, tw_error *err);

/* For saving: gives the sink those records of the state that have changed since the last call, at a
 * cost that ledger.h explains. What cannot last is left out, and logged and counted as an error.
 * The first call after a start or a restore looks at everything. */
void tw_rules_collect(tw_rules *rules, tw_record_sink sink);

/* For loading: give new rules each such record, in any order, and then resume. That runs no hook,
 * and leaves the state empty if there were none. Neither touches the realm, so they may be called
 * on whichever thread has the world. */
void tw_rules_recall(tw_rules *rules, tw_bytes key, tw_bytes value);
tw_status tw_rules_resume(tw_rules *rules, tw_error *err);

/* Puts back, and reports, any variable that Lua has changed; as the next step or checkpoint would.
 */
void tw_rules_settle(tw_rules *rules);

/* A checkpoint of the rules, text and all. It leaves out what cannot last. */
void tw_rules_write(tw_rules *rules, tw_archive *archive);

/* Like tw_rules_create, from that. It opens no file, and there is no need to begin. */
tw_status tw_rules_read(tw_archive *archive, const tw_rules_config *config, tw_realm *realm,
                        tw_world *world, tw_rules **out, tw_error *err);

/* Like tw_rules_reload, keeping the state, but it neither populates the world nor runs a hook. */
tw_status tw_rules_swap(tw_rules *rules, const char *path, tw_error *err);

/* The state for people to read, or the part of it at a path such as "scores.7". The caller owns
 * it. JSON loses the types of keys, and bytes that are not text. */
tw_status tw_rules_show(tw_rules *rules, const char *path, json_t **out, tw_error *err);

/* Roughly the bytes of a dump, as weight.h has it. */
size_t tw_rules_weigh(tw_rules *rules, size_t most);

/* A hash of the text of all their files. */
uint64_t tw_rules_fingerprint(const tw_rules *rules);

tw_rules_stats tw_rules_statistics(const tw_rules *rules);

/* The control methods that the rules have added, ending with a nameless row. They last until the
 * next reload or restore, and have no `run`. */
const tw_method *tw_rules_added_methods(const tw_rules *rules);

/* Checks `params` against one of those rows, and calls it. *result is as for a row's `run`. */
tw_status tw_rules_call(tw_rules *rules, const tw_method *method, json_t *params, json_t **result,
                        tw_error *err);
