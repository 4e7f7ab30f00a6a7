#include "recording/replay.h"

#include "base/text.h"
#include "game/checkpoint.h"
#include "map/fingerprint.h"
#include "realm/instance.h"
#include "recording/entry.h"

#include <unistd.h>

static void end_game(tw_replay *replay) {
    if (!replay->begun) return;
    tw_game_clear(&replay->game);
    tw_config_clear(&replay->config);
    replay->begun = false;
}

void tw_replay_clear(tw_replay *replay) {
    end_game(replay);
    tw_checker_clear(&replay->checker);
}

static tw_status read_if_same(const tw_config *config, const char *path,
                              const tw_needed_map *source, tw_world **out, tw_error *err) {
    tw_world *world;
    TW_TRY(tw_stage_read(config, path, source->name, &world, err));
    if (tw_map_fingerprint(world->map->original) == source->fingerprint) {
        *out = world;
        return TW_OK;
    }
    tw_world_destroy(world);
    return tw_fail_at(err, TW_ERR_BLOCKED, ((tw_place){path, 0}),
                      "it, or a file that it uses, is not as it was when map %s was recorded",
                      source->name);
}

typedef struct {
    const tw_replay_options *options;
    const tw_needed_maps *sources;
} search;

/* In each folder, tries ever shorter endings of the path that it had. */
static tw_status find_map(const tw_replay_options *options, const tw_config *config,
                          const tw_needed_map *source, tw_world **out, tw_error *err) {
    bool tried = false;
    TW_EACH (folder, &options->map_folders) {
        for (const char *end = source->path; end; end = *end ? strchr(end + 1, '/') : NULL) {
            char path[PATH_MAX];
            tw_text_format(path, sizeof path, "%s/%s", *folder, end + (*end == '/'));
            if (access(path, F_OK) != 0) continue;
            if (read_if_same(config, path, source, out, err) == TW_OK) return TW_OK;
            tried = true;
        }
    }
    tw_error of_old_place;
    if (read_if_same(config, source->path, source, out, tried ? &of_old_place : err) == TW_OK)
        return TW_OK;
    return tw_fail(err, TW_ERR_NOT_FOUND, "%s; use --maps DIR to say where the recorded map is",
                   err->message);
}

static tw_status read_map(void *context, const tw_config *config, const char *path,
                          const char *name, tw_world **out, tw_error *err) {
    (void)path; /* It may be from another working directory. */
    const search *job = context;
    TW_EACH (source, job->sources) {
        if (strcmp(source->name, name) != 0) continue;
        return job->options->only_map
                   ? read_if_same(config, job->options->only_map, source, out, err)
                   : find_map(job->options, config, source, out, err);
    }
    return tw_fail(err, TW_ERR_FORMAT, "the recording is damaged: a map has no file");
}

static tw_status swap_rules(tw_replay *replay, tw_error *err) {
    tw_game *game = &replay->game;
    const char *wanted = replay->options.rules_map;
    if (!wanted && game->realm.worlds.count) wanted = game->realm.worlds.items[0]->map->name;
    TW_EACH (world, &game->realm.worlds) {
        const tw_instance *instance = tw_instance_named(&game->realm, (*world)->map->name);
        if (strcmp(instance ? instance->of : (*world)->map->name, wanted) != 0) continue;
        tw_rules *rules = tw_game_stage(game, *world)->rules;
        if (!rules) return tw_fail(err, TW_ERR_NOT_FOUND, "map %s had no rules to replace", wanted);
        TW_TRY(tw_rules_swap(rules, replay->options.rules, err));
        replay->swaps++;
    }
    return TW_OK;
}

static tw_status restore(tw_replay *replay, const tw_taken *taken, tw_error *err) {
    end_game(replay);
    search job = {&replay->options, &taken->maps};
    TW_TRY(tw_checkpoint_read(taken->checkpoint, (tw_map_source){&job, read_map},
                              replay->options.built_in, &replay->game, &replay->config, err));
    replay->begun = true;
    if (!replay->checkpoints++) replay->first_tick = replay->game.realm.tick;
    return replay->options.rules ? swap_rules(replay, err) : TW_OK;
}

static void note_difference(tw_replay *replay, uint64_t tick) {
    replay->differs = true;
    replay->differing_tick = tick;
}

static void call(tw_replay *replay, const tw_taken *taken) {
    tw_rpc rpc = tw_entry_methods(&replay->game);
    const tw_method *method;
    json_t *result = NULL;
    tw_error err;
    tw_status status = tw_rpc_find(&rpc, taken->method, &method, &err);
    /* What only reads may have been answered from saved data, which a replay has none of. */
    bool matters = status != TW_OK || method->effect != TW_READS;
    if (status == TW_OK) status = tw_rpc_run(&rpc, method, taken->params, &result, &err);
    json_decref(result);
    replay->calls++;
    if (replay->differs || !matters || (status != TW_OK) == taken->failed) return;
    note_difference(replay, replay->game.realm.tick + 1);
    tw_error_set(
        &replay->difference, (tw_place){0}, "a call of %.64s, which %s%s", taken->method,
        taken->failed ? "no longer fails" : "now fails: ", taken->failed ? "" : err.message);
}

static void verify(tw_replay *replay, const tw_checks *checks) {
    if (!replay->differs &&
        !tw_checker_verify(&replay->checker, &replay->game, checks, &replay->difference))
        note_difference(replay, replay->game.realm.tick);
}

static void step(tw_replay *replay, const tw_taken *taken) {
    tw_game *game = &replay->game;
    tw_vec_clear(&game->realm.dismissals);
    tw_realm_forget_passages(&game->realm);
    tw_batch *batch = tw_batch_create(game->realm.tick + 1, 0, 0);
    tw_game_step(game, taken->time_ms, batch);
    tw_batch_release(batch);
    replay->ticks++;
    verify(replay, &taken->checks);
}

static tw_status take(tw_replay *replay, const tw_taken *taken, tw_error *err) {
    if (taken->kind == TW_TAKEN_CHECKPOINT) return restore(replay, taken, err);
    if (!replay->begun)
        return tw_fail(err, TW_ERR_FORMAT, "the recording is damaged: it has no checkpoint");
    if (taken->kind == TW_TAKEN_CALL) call(replay, taken);
    if (taken->kind == TW_TAKEN_STEP) step(replay, taken);
    if (taken->kind == TW_TAKEN_AUDIT) verify(replay, &taken->checks);
    if (taken->kind == TW_TAKEN_EVENT) {
        tw_game_apply(&replay->game, &taken->event);
        replay->events++;
    }
    return TW_OK;
}

static bool is_over(const tw_replay *replay) {
    return replay->begun && (replay->game.realm.tick >= replay->options.until_tick ||
                             (replay->differs && !replay->options.keeps_going));
}

tw_status tw_replay_play(void *replay, tw_bytes entry, bool *more, tw_error *err) {
    tw_archive archive = tw_archive_reader(entry);
    for (tw_taken taken; !is_over(replay) && tw_entry_next(&archive, &taken);) {
        tw_status status = take(replay, &taken, err);
        tw_taken_clear(&taken);
        TW_TRY(status);
    }
    if (archive.problem)
        return tw_fail(err, TW_ERR_FORMAT, "the recording is damaged: %s", archive.problem);
    *more = !is_over(replay);
    return TW_OK;
}
