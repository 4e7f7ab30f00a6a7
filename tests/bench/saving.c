/* What saving adds to a tick, with no sockets. Prints one JSON object.
 *
 *   saving MAP FOLDER PLAYERS ENTITIES TICKS
 *
 * The players have tickets and fields. Everyone is scattered over the whole map, and turns once a
 * second on average. Ticks follow one another at once, and every tenth waits for its commit. Times
 * are those of the CPU on the tick thread, but for the store's and the restart's. */
#include "app/methods/methods.h"
#include "base/histogram.h"
#include "base/text.h"
#include "game/game.h"

#include <time.h>
#include <uv.h>

enum { TICKS_PER_S = 20, TICKS_PER_COMMIT = 10, WARM_UP_TICKS = 10 * TICKS_PER_S };

typedef struct {
    tw_config config;
    tw_store *store;
    tw_game game;
    tw_world *world;
    tw_random random;
} bench;

static void must(tw_status status, const tw_error *err) {
    if (status == TW_OK) return;
    fprintf(stderr, "%s\n", err->message);
    exit(EXIT_FAILURE);
}

static uint64_t cpu_us(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000;
}

static void start(bench *b, const char *folder) {
    tw_error err;
    must(tw_store_open(folder, &b->store, &err), &err);
    tw_game_init(&b->game, &b->config, tw_methods(NULL), 0);
    must(tw_game_restore(&b->game, &b->config, b->store, &err), &err);
    b->world = b->game.realm.worlds.items[0];
}

static void stop(bench *b) {
    tw_game_clear(&b->game);
    tw_store_close(b->store);
}

static tw_entity *add_body(bench *b, uint32_t number, bool is_player) {
    tw_world *world = b->world;
    tw_entity *body;
    tw_error err;
    if (!is_player) {
        tw_entity_def def = {
            .kind = "cart", .size = world->config.player_size, .speed = world->config.player_speed};
        must(tw_entity_find_start(world, def.size, number, &def.position, &err), &err);
        must(tw_entity_spawn(world, &def, &body, &err), &err);
        return body;
    }
    char account[32];
    tw_text_format(account, sizeof account, "account-%u", number);
    tw_game_apply(&b->game, &(tw_event){TW_EVENT_JOIN, {number, 1}, .login.account = account});
    body = tw_player_body(tw_realm_player_of(&b->game.realm, account));
    json_t *fields = json_pack("{s:i, s:i, s:s}", "gold", 1200, "level", 7, "title", "the Bold");
    must(tw_fields_update(world, body, fields, &err), &err);
    json_decref(fields);
    return body;
}

static void scatter(bench *b, tw_entity *body) {
    tw_rect box = tw_grid_extent(&b->world->map->grid, b->world->map->cells);
    tw_error blocked;
    while (tw_entity_teleport(b->world, body,
                              (tw_point){tw_random_between(&b->random, box.left, box.right),
                                         tw_random_between(&b->random, box.top, box.bottom)},
                              &blocked) != TW_OK) {
    }
}

static void step(bench *b) {
    tw_world *world = b->world;
    for (uint32_t i = 0; i < world->entity_count / TICKS_PER_S; i++) {
        uint64_t index = 1 + tw_random_below(&b->random, world->entity_count);
        tw_point way = {tw_random_between(&b->random, -1, 2), index % 2 ? 1 : -1};
        tw_entity_steer(world, &world->entities.items[index], tw_point_scale(way, TW_HEADING_FULL));
    }
    tw_batch *batch = tw_batch_create(b->game.realm.tick + 1, 16 * TW_TILE_UNITS, 4);
    tw_game_step(&b->game, 0, batch);
    tw_batch_release(batch);
}

static void run(bench *b, int ticks) {
    uint64_t step_us = 0, save_us = 0, bytes = 0, store_ns = 0;
    tw_histogram saving = {0};
    for (int tick = -WARM_UP_TICKS; tick < ticks; tick++) {
        uint64_t began_us = cpu_us();
        step(b);
        uint64_t stepped_us = cpu_us();
        tw_save_tick(b->game.saver);
        if (tick % TICKS_PER_COMMIT == 0) {
            tw_commit *commit = tw_save_take(b->game.saver, false);
            if (tick >= 0) bytes += tw_commit_size_bytes(commit);
            tw_store_submit(b->store, commit);
        }
        uint64_t saved_us = cpu_us(), waited_ns = uv_hrtime();
        tw_error err;
        must(tw_store_flush(b->store, &err), &err);
        if (tick < 0) continue;
        store_ns += uv_hrtime() - waited_ns;
        step_us += stepped_us - began_us;
        save_us += saved_us - stepped_us;
        tw_histogram_add(&saving, saved_us - stepped_us);
    }
    printf("{\"step_ms\": %.2f, \"save_ms\": %.2f, \"save_ms_p99\": %.2f, \"commit_kb\": %.0f, "
           "\"commit_ms\": %.1f, ",
           (double)step_us / 1e3 / ticks, (double)save_us / 1e3 / ticks,
           tw_histogram_ms(&saving, 0.99), (double)bytes / 1e3 * TICKS_PER_COMMIT / ticks,
           (double)store_ns / 1e6 * TICKS_PER_COMMIT / ticks);
}

int main(int argc, char **argv) {
    if (argc != 6) {
        fputs("usage: saving MAP FOLDER PLAYERS ENTITIES TICKS\n", stderr);
        return EXIT_FAILURE;
    }
    bench b = {.random = {1}};
    tw_config_init(&b.config);
    json_array_append_new(b.config.values[TW_KEY_MAPS], json_string(argv[1]));
    start(&b, argv[2]);
    uint32_t players = (uint32_t)strtoul(argv[3], NULL, 10);
    uint32_t bodies = players + (uint32_t)strtoul(argv[4], NULL, 10);
    for (uint32_t i = 0; i < bodies; i++) scatter(&b, add_body(&b, i, i < players));
    run(&b, (int)strtol(argv[5], NULL, 10));
    stop(&b);

    uint64_t began_ns = uv_hrtime();
    start(&b, argv[2]);
    printf("\"restart_ms\": %.0f}\n", (double)(uv_hrtime() - began_ns) / 1e6);
    stop(&b);
    tw_config_clear(&b.config);
    return EXIT_SUCCESS;
}
