/* The rules as bytes: dumps of their state, its saved records, and checkpoints. */
#include "base/log.h"
#include "rules/inside.h"
#include "rules/state.h"
#include "rules/weight.h"

typedef struct {
    tw_buffer *out;
    tw_state_walk walk;
} dumping;

static void dump_state(lua_State *lua, void *context) {
    dumping *job = context;
    tw_state_dump(lua, &job->walk, job->out);
}

/* Appends all that can last, even on failure. */
static tw_status dump_leniently(tw_rules *rules, tw_buffer *out, tw_error *err) {
    dumping job = {out};
    tw_status status = tw_rules_with_state(rules, dump_state, &job, err);
    tw_vec_clear(&job.walk.path);
    rules->ledger.irregular = job.walk.constant || *job.walk.fault.message;
    if (!*job.walk.fault.message) return status;
    *err = job.walk.fault;
    return TW_ERR_FORMAT;
}

tw_status tw_rules_dump(tw_rules *rules, tw_buffer *out, tw_error *err) {
    size_t start = out->count;
    tw_status status = dump_leniently(rules, out, err);
    if (status != TW_OK) out->count = start;
    return status;
}

typedef struct {
    tw_ledger *ledger;
    tw_ledger_notes *notes;
} collecting;

static void collect_state(lua_State *lua, void *context) {
    const collecting *job = context;
    tw_ledger_collect(job->ledger, lua, job->notes);
}

/* Returns what was left out, or "". */
static tw_error collect(tw_rules *rules) {
    tw_ledger_notes notes = {0};
    tw_rules_with_state(rules, collect_state, &(collecting){&rules->ledger, &notes}, &notes.fault);
    const tw_world *world = rules->caller.world;
    if (*notes.sharing.message && tw_vm_may_log(&rules->logged, world))
        tw_log(TW_LOG_WARNING, "map %s: %s", world->map->name, notes.sharing.message);
    return notes.fault;
}

void tw_rules_update_ledger(tw_rules *rules) {
    if (!rules->unsaved) return;
    rules->unsaved = false;
    tw_error fault = collect(rules);
    if (*fault.message && strcmp(fault.message, rules->last_error.message) != 0)
        tw_rules_report(rules, "left out of the save", &fault);
}

void tw_rules_collect(tw_rules *rules, tw_record_sink sink) {
    tw_rules_update_ledger(rules);
    tw_ledger_send(&rules->ledger, sink);
}

void tw_rules_recall(tw_rules *rules, tw_bytes key, tw_bytes value) {
    tw_ledger_recall(&rules->ledger, key, value);
}

static void restore_state(lua_State *lua, void *dump) {
    tw_state_restore(lua, -1, tw_buffer_bytes(dump));
}

tw_status tw_rules_resume(tw_rules *rules, tw_error *err) {
    tw_buffer dump = {0};
    tw_ledger_join(&rules->ledger, &dump);
    if (!dump.count) return TW_OK;
    tw_vm *vm = rules->program->vm;
    vm->apart = true;
    tw_status status = tw_rules_with_state(rules, restore_state, &dump, err);
    if (status == TW_OK) collect(rules); /* The first collection looks at everything. */
    vm->apart = false;
    tw_vm_allow_growth(vm, 0); /* So that a load hook can trim a state that is too large. */
    tw_vec_clear(&dump);
    return status;
}

/* Vetoes that are asked between steps count towards the tick before. */
static void archive_budgets(tw_archive *archive, tw_rules *rules) {
    TW_ARCHIVE_WITHIN(archive, 3, rules->asked, 0, INT64_MAX / 2);
    TW_ARCHIVE(archive, 4, rules->program->vm->exhausted);
}

void tw_rules_write(tw_rules *rules, tw_archive *archive) {
    tw_rules_settle(rules);
    TW_ARCHIVE_PART (part, archive, 1, true) tw_script_archive(part, &rules->program->script);
    tw_error left_out;
    TW_ARCHIVE_PART (part, archive, 2, true) dump_leniently(rules, part->out, &left_out);
    archive_budgets(archive, rules);
}

tw_status tw_rules_read(tw_archive *archive, const tw_rules_config *config, tw_realm *realm,
                        tw_world *world, tw_rules **out, tw_error *err) {
    tw_script script = {0};
    TW_ARCHIVE_PART (part, archive, 1, true) tw_script_archive(part, &script);
    tw_bytes state = tw_archive_bytes(archive, 2, (tw_bytes){0});
    tw_status status =
        tw_archive_require(archive, script.path, "rules have no text")
            ? tw_rules_start(&script, config, (tw_caller){realm, world}, &state, out, err)
            : tw_fail(err, TW_ERR_FORMAT, "the rules are damaged");
    tw_script_clear(&script);
    if (status == TW_OK) archive_budgets(archive, *out);
    return status;
}

static void weigh_state(lua_State *lua, void *context) {
    size_t *bytes = context;
    *bytes = tw_weight_of(lua, *bytes);
}

size_t tw_rules_weigh(tw_rules *rules, size_t most) {
    size_t bytes = most;
    tw_error never;
    tw_rules_with_state(rules, weigh_state, &bytes, &never);
    return bytes;
}
