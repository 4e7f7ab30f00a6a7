#include "app/methods/methods.h"
#include "app/print.h"
#include "base/file.h"
#include "base/json.h"
#include "cli/command.h"
#include "recording/entry.h"
#include "recording/replay.h"
#include "recording/tape.h"

#include <inttypes.h>
#include <uv.h>

enum {
    OPTION_MAPS = 256,
    OPTION_RULES,
    OPTION_MAP,
    OPTION_UNTIL,
    OPTION_KEEP_GOING,
    OPTION_SHOW,
    OPTION_JSON
};

typedef struct {
    tw_replay replay;
    bool shows, as_json;
} job;

static tw_status take_option(void *context, int option, const char *value, tw_error *err) {
    job *chosen = context;
    tw_replay_options *options = &chosen->replay.options;
    double tick;
    switch (option) {
    case OPTION_MAPS: tw_vec_push(&options->map_folders, value); break;
    case OPTION_RULES: options->rules = value; break;
    case OPTION_MAP: options->rules_map = value; break;
    case OPTION_KEEP_GOING: options->keeps_going = true; break;
    case OPTION_SHOW: chosen->shows = true; break;
    case OPTION_JSON: chosen->as_json = true; break;
    default:
        TW_TRY(tw_command_number("--until", value, 0, 0x1p53, &tick, err));
        options->until_tick = (uint64_t)tick;
    }
    return TW_OK;
}

/* What a control method says, or null. Takes over `params`. */
static json_t *ask(tw_game *game, const char *name, json_t *params) {
    tw_rpc rpc = tw_entry_methods(game);
    const tw_method *method;
    json_t *result = NULL;
    tw_error ignored;
    if (tw_rpc_find(&rpc, name, &method, &ignored) == TW_OK)
        tw_rpc_run(&rpc, method, params, &result, &ignored);
    json_decref(params);
    return result ? result : json_null();
}

static json_t *show_world(tw_game *game, const tw_world *world) {
    const char *name = world->map->name;
    json_t *state = NULL, *entities = json_array();
    tw_rules *rules = tw_game_stage(game, world)->rules;
    tw_error err;
    if (rules && tw_rules_show(rules, "", &state, &err) != TW_OK)
        state = tw_json_plain(err.message);
    TW_EACH (entity, &world->entities)
        if (entity->alive)
            json_array_append_new(
                entities, ask(game, "entity.get",
                              json_pack("{s:s, s:I}", "map", name, "id", (json_int_t)entity->id)));
    return json_pack("{s:o?, s:o}", "state", state, "entities", entities);
}

static void add_state(tw_game *game, json_t *summary) {
    json_t *maps = json_object();
    TW_EACH (world, &game->realm.worlds)
        json_object_set_new(maps, (*world)->map->name, show_world(game, *world));
    json_object_set_new(summary, "players", ask(game, "player.list", json_object()));
    json_object_set_new(summary, "maps", maps);
}

static json_t *summarise(const tw_replay *replay, bool cut, double seconds) {
    double played_s = (double)replay->ticks / tw_config_count(&replay->config, TW_KEY_TICK_RATE);
    json_t *summary =
        json_pack("{s:I, s:I, s:I, s:I, s:I, s:b, s:f, s:f, s:b}", "first_tick",
                  (json_int_t)replay->first_tick, "last_tick", (json_int_t)replay->game.realm.tick,
                  "client_inputs", (json_int_t)replay->events, "calls", (json_int_t)replay->calls,
                  "checkpoints", (json_int_t)replay->checkpoints, "cut_off", cut, "seconds",
                  tw_print_rounded(seconds), "times_real_time",
                  tw_print_rounded(played_s / seconds), "matches", !replay->differs);
    if (replay->differs)
        json_object_update_new(summary, json_pack("{s:I, s:o}", "differing_tick",
                                                  (json_int_t)replay->differing_tick, "difference",
                                                  tw_json_plain(replay->difference.message)));
    return summary;
}

static tw_status judge(const tw_replay *replay, tw_error *err) {
    const tw_replay_options *options = &replay->options;
    uint64_t tick = replay->game.realm.tick;
    if (replay->differs)
        return tw_fail(err, TW_ERR_BLOCKED, "tick %" PRIu64 " is the first that differs, in %s",
                       replay->differing_tick, replay->difference.message);
    if (options->rules && !replay->swaps)
        return tw_fail(err, TW_ERR_NOT_FOUND, "it has no such map as --rules were given for");
    if (options->until_tick == UINT64_MAX || options->until_tick == tick) return TW_OK;
    return tw_fail(err, TW_ERR_NOT_FOUND, "it %s at tick %" PRIu64 ", so has no tick %" PRIu64,
                   tick < options->until_tick ? "ends" : "starts", tick, options->until_tick);
}

static tw_status play(FILE *file, job *chosen, tw_error *err) {
    tw_replay *replay = &chosen->replay;
    uint64_t start_ns = uv_hrtime();
    bool cut;
    tw_status status = tw_tape_read(file, tw_replay_play, replay, &cut, err);
    if (status != TW_OK && replay->begun)
        return tw_fail(err, status, "after tick %" PRIu64 ": %s", replay->game.realm.tick,
                       err->message);
    TW_TRY(status);
    if (!replay->begun) return tw_fail(err, TW_ERR_FORMAT, "it ends before its checkpoint does");
    json_t *summary = summarise(replay, cut, (double)(uv_hrtime() - start_ns) / 1e9);
    if (chosen->shows) add_state(&replay->game, summary);
    if (chosen->shows || chosen->as_json)
        tw_print_json(stdout, summary);
    else
        tw_print_result(stdout, summary);
    json_decref(summary);
    return judge(replay, err);
}

static tw_status run(int argc, char **argv, job *chosen, tw_error *err) {
    static const struct option known[] = {{"maps", required_argument, NULL, OPTION_MAPS},
                                          {"rules", required_argument, NULL, OPTION_RULES},
                                          {"map", required_argument, NULL, OPTION_MAP},
                                          {"until", required_argument, NULL, OPTION_UNTIL},
                                          {"keep-going", no_argument, NULL, OPTION_KEEP_GOING},
                                          {"show", no_argument, NULL, OPTION_SHOW},
                                          {"json", no_argument, NULL, OPTION_JSON},
                                          {0}};
    TW_TRY(tw_command_options(argc, argv, known, take_option, chosen, err));
    if (argc - optind != 1) return tw_fail(err, TW_ERR_ARGUMENT, "name one recording to replay");
    if (chosen->replay.options.rules_map && !chosen->replay.options.rules)
        return tw_fail(err, TW_ERR_ARGUMENT, "--map says whose rules --rules replaces");
    FILE *file;
    TW_TRY(tw_file_open(argv[optind], &file, err));
    tw_status status = play(file, chosen, err);
    fclose(file);
    if (status == TW_OK) return TW_OK;
    /* Whatever is wrong with a recording, the command was not miswritten. */
    return tw_fail_at(err, TW_ERR_FORMAT, ((tw_place){argv[optind], 0}), "%s", err->message);
}

tw_status tw_command_replay(int argc, char **argv, tw_error *err) {
    job chosen = {.replay.options = {.built_in = tw_methods(NULL), .until_tick = UINT64_MAX}};
    tw_status status = run(argc, argv, &chosen, err);
    tw_replay_clear(&chosen.replay);
    tw_vec_clear(&chosen.replay.options.map_folders);
    return status;
}
