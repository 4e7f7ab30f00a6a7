/* The server's own work, with no sockets. Prints one JSON object.
 *
 *   in_process MAP PLAYERS ENTITIES TICKS THREADS
 *
 * Everyone is scattered over the whole map, and turns once a second on average. After each tick has
 * been stepped and encoded, THREADS threads splice the players' frames and throw them away. */
#include "base/histogram.h"
#include "config/settings.h"
#include "game/stage.h"
#include "stream/feed.h"

enum { MAX_THREADS = 64, JOINS_PER_TICK = 50, TICKS_PER_S = 20 };

typedef struct {
    uv_thread_t thread;
    uv_barrier_t *barrier;
    const tw_history *history; /* Empty when it is time to stop. */
    TW_VEC(tw_feed) feeds;
    tw_buffer frame;
} splicer;

typedef struct {
    tw_world *world;

    tw_random random;
    uv_barrier_t barrier;
    tw_history history;
    splicer splicers[MAX_THREADS];
    uint32_t threads;
} bench;

static void splice_frames(void *context) {
    splicer *s = context;
    for (uv_barrier_wait(s->barrier); s->history->batches.count; uv_barrier_wait(s->barrier)) {
        const tw_batch *batch = s->history->batches.items[s->history->batches.count - 1];
        tw_buffer frame = s->frame; /* A local copy, so that threads write no shared cache line. */
        TW_EACH (feed, &s->feeds) {
            frame.count = 0;
            if (tw_feed_poll(feed, batch, TICKS_PER_S) != TW_FEED_WAIT)
                tw_feed_write(feed, s->history, &frame);
        }
        s->frame = frame;
        uv_barrier_wait(s->barrier);
    }
}

static void must(tw_status status, const tw_error *err) {
    if (status == TW_OK) return;
    fprintf(stderr, "%s\n", err->message);
    exit(EXIT_FAILURE);
}

static tw_point anywhere(bench *b) {
    tw_rect cells = b->world->map->cells;
    return tw_grid_centre(&b->world->map->grid,
                          (tw_point){tw_random_between(&b->random, cells.left, cells.right),
                                     tw_random_between(&b->random, cells.top, cells.bottom)});
}

static void turn(bench *b, tw_entity *entity) {
    tw_point heading = {0};
    while (tw_point_is_zero(heading))
        heading =
            (tw_point){tw_random_between(&b->random, -1, 2), tw_random_between(&b->random, -1, 2)};
    heading = tw_point_scale(heading, TW_HEADING_FULL);
    if (entity->avatar)
        tw_avatar_input(b->world, entity->avatar,
                        (tw_input){.epoch = entity->avatar->epoch, .heading = heading});
    else
        tw_entity_steer(b->world, entity, heading);
}

static void add_player(bench *b) {
    tw_seat seat = {(uint32_t)b->world->avatars.count, 1};
    tw_avatar *avatar;
    tw_error err;
    must(tw_avatar_create(b->world, seat,
                          (tw_placement){.position = anywhere(b), .owner = seat.index + 1}, true,
                          &avatar, &err),
         &err);

    turn(b, tw_avatar_entity(b->world, avatar));
    tw_vec_push(&b->splicers[seat.index % b->threads].feeds, (tw_feed){.seat = seat});
}

static void add_entity(bench *b) {
    tw_entity_def def = {.kind = "monster",
                         .size = b->world->config.player_size,
                         .speed = b->world->config.player_speed};
    tw_entity *entity;
    tw_error err;
    do def.position = anywhere(b);
    while (tw_entity_spawn(b->world, &def, &entity, &err) == TW_ERR_BLOCKED);
    turn(b, entity);
}

static uint64_t us_since(uint64_t start_ns) {
    return (uv_hrtime() - start_ns) / 1000;
}

static void run(bench *b, tw_stage *stage, uint32_t players, uint32_t ticks) {
    tw_world *world = b->world;
    tw_histogram stepping = {0}, joining = {0}, splicing = {0};
    uint32_t warm_up = players / JOINS_PER_TICK + (world->entity_count ? 1U : 30U) * TICKS_PER_S;
    for (uint32_t tick = 0; tick < warm_up + ticks; tick++) {
        uint64_t start_ns = uv_hrtime();
        for (int i = 0; i < JOINS_PER_TICK && world->avatars.count < players; i++) add_player(b);
        for (uint32_t i = 0; i < world->entity_count / TICKS_PER_S; i++)
            turn(b, &world->entities.items[1 + tw_random_below(&b->random, world->entity_count)]);
        tw_world_step(world);
        tw_batch *batch = tw_batch_create(world->tick, 16 * TW_TILE_UNITS, 4);
        tw_encoder_run(stage->encoder, batch, 0);
        tw_histogram_add(tick < warm_up ? &joining : &stepping, us_since(start_ns));

        start_ns = uv_hrtime();
        tw_history_add(&b->history, batch);
        uv_barrier_wait(&b->barrier);
        uv_barrier_wait(&b->barrier);
        if (tick >= warm_up) tw_histogram_add(&splicing, us_since(start_ns));
        tw_history_trim(&b->history);
    }
    size_t memory = 0;
    uv_resident_set_memory(&memory);
    printf("{\"tick_p50\": %g, \"tick_max\": %g, \"joining_max\": %g, \"splice_p50\": %g, "
           "\"chunks\": %zu, \"memory_mb\": %g}\n",
           tw_histogram_ms(&stepping, 0.5), tw_histogram_ms(&stepping, 1),
           tw_histogram_ms(&joining, 1), tw_histogram_ms(&splicing, 0.5), world->chunks.count,
           (double)memory / 1e6);
}

int main(int argc, char **argv) {
    if (argc != 6) return 2;
    uint32_t numbers[4];
    for (int i = 0; i < 4; i++) numbers[i] = (uint32_t)strtoul(argv[2 + i], NULL, 10);
    tw_config config;
    tw_error err;
    tw_config_init(&config);
    must(tw_config_set_text(&config, TW_KEY_GENERATE_SIZE, "1000000", &err), &err);
    static bench b;
    must(tw_stage_read(&config, argv[1], NULL, &b.world, &err), &err);

    b.random.state = uv_hrtime();
    b.threads = TW_CLAMP(numbers[3], 1, MAX_THREADS);
    uv_barrier_init(&b.barrier, b.threads + 1);
    for (splicer *s = b.splicers; s < b.splicers + b.threads; s++) {
        *s = (splicer){.barrier = &b.barrier, .history = &b.history};
        if (uv_thread_create(&s->thread, splice_frames, s) != 0) return EXIT_FAILURE;
    }
    for (uint32_t i = 0; i < numbers[1]; i++) add_entity(&b);
    run(&b, tw_stage_create(&config, b.world), numbers[0], numbers[2]);

    tw_history_clear(&b.history);
    uv_barrier_wait(&b.barrier);
    for (splicer *s = b.splicers; s < b.splicers + b.threads; s++) uv_thread_join(&s->thread);
    return 0;
}
