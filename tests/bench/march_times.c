/* What marches cost on one map, in CPU time, with no sockets. Prints one JSON object.
 *
 *   march_times MAP MARCHES CAMERAS FOG
 *
 * There are 100 guilds, each with a square of the map. An army goes some 100 steps at about a tile
 * a second, and sets out again when it arrives. Each camera pans through its guild's square. */
#include "map/load.h"
#include "stream/encoder.h"
#include "world/march/march.h"
#include "world/prefab.h"
#include "world/world.h"

#include <stdio.h>
#include <time.h>

enum { RATE = 20, GUILDS_ACROSS = 10, GUILDS = GUILDS_ACROSS * GUILDS_ACROSS, REACH = 100 };
enum { WARM_UP_TICKS = 3 * RATE, TICKS = 10 * RATE, CLOSURE_TICKS = 17 * RATE };

typedef struct {
    tw_world *world;
    tw_guilds guilds;
    tw_encoder *encoder;
    tw_random random;
    uint64_t orders;
    double order_us;
} bench;

static double cpu_us(void) {
    return (double)clock() * (1e6 / CLOCKS_PER_SEC);
}

static void must(tw_status status, const tw_error *err) {
    if (status == TW_OK) return;
    fprintf(stderr, "%s\n", err->message);
    exit(EXIT_FAILURE);
}

static tw_point cell_in(bench *b, tw_rect cells) {
    cells = tw_rect_intersect(cells, b->world->map->cells);
    return tw_rect_cell(cells, tw_random_below(&b->random, (uint32_t)tw_rect_area(cells)));
}

static tw_point place_at_home(bench *b, tw_guild_id guild) {
    const tw_map *map = b->world->map;
    tw_rect square =
        tw_rect_at(tw_rect_cell((tw_rect){0, 0, GUILDS_ACROSS, GUILDS_ACROSS}, guild - 1));
    square = tw_rect_scale(square, tw_rect_width(map->cells) / GUILDS_ACROSS);
    return tw_grid_centre(&map->grid, cell_in(b, square));
}

/* The first marches are of all lengths, so that arrivals come evenly from the start. */
static void send_off(bench *b, tw_entity *army, int32_t reach) {
    const tw_grid *grid = &b->world->map->grid;
    tw_point from = tw_grid_cell_at(grid, army->body.position), to;
    do to = cell_in(b, tw_rect_grow(tw_rect_at(from), reach));
    while (tw_grid_steps(grid, from, to) < reach * 9 / 10 || tw_grid_steps(grid, from, to) > reach);
    double speed = tw_random_between(&b->random, 900, 1100) / 1000.0, start = cpu_us();
    tw_march_start(b->world, army, &(tw_march_order){to, .speed = speed}, &(tw_error){0});
    b->order_us += cpu_us() - start;
    b->orders++;
}

static bool hear(void *context, const tw_happening *happening) {
    bench *b = context;
    send_off(b, tw_entity_get(b->world, happening->entity), REACH);
    return true;
}

static void populate(bench *b, uint32_t marches, uint32_t cameras) {
    tw_error err;
    for (uint32_t i = 0; i < GUILDS; i++) {
        char name[16];
        snprintf(name, sizeof name, "guild %u", i);
        must(tw_guilds_found(&b->guilds, name, &(tw_guild_id){0}, &err), &err);
    }
    const tw_prefab kind = {
        .head.text = "army", .size = {8, 8}, .has_sight = true, .sight_steps = 3};
    for (uint32_t i = 0; i < marches;) {
        tw_placement where = {place_at_home(b, 1 + i % GUILDS), .guild = 1 + i % GUILDS};
        tw_entity *army;
        if (tw_prefab_spawn(b->world, &kind, &where, &army, &err) != TW_OK) continue;
        send_off(b, army, tw_random_between(&b->random, 1, REACH));
        i++;
    }
    for (uint32_t i = 0; i < cameras; i++) {
        tw_placement where = {place_at_home(b, 1 + i % GUILDS), .guild = 1 + i % GUILDS,
                              .owner = i + 1};
        must(tw_avatar_create(b->world, (tw_seat){i, 1}, where, true, &(tw_avatar *){NULL}, &err),
             &err);
    }
}

/* Each goes to and fro, by a chunk in four seconds. */
static void pan(tw_world *world) {
    int32_t stride = world->config.chunk_size * TW_BLOCK_UNITS / 4;
    for (size_t i = world->tick % RATE; i < world->avatars.count; i += RATE) {
        tw_avatar *avatar = world->avatars.items[i];
        tw_point at = tw_camera_focus(world, avatar);
        at.x += (world->tick / RATE + i) / 16 % 2 ? stride : -stride;
        tw_camera_aim(world, avatar, 0, &at);
    }
}

static void time_ticks(bench *b, const char *name, int ticks) {
    double total_us = 0, worst_us = 0;
    b->order_us = 0;
    b->orders = 0;
    for (int i = 0; i < ticks; i++) {
        double start = cpu_us();
        pan(b->world);
        tw_world_step(b->world);
        tw_batch *batch = tw_batch_create(b->world->tick, 0, 0);
        tw_encoder_run(b->encoder, batch, 0);
        tw_batch_release(batch);
        total_us += cpu_us() - start;
        worst_us = TW_MAX(worst_us, cpu_us() - start);
    }
    if (!name) return;
    printf("\"%s\": {\"tick_us\": %.0f, \"worst_tick_us\": %.0f, \"orders_per_s\": %.0f, "
           "\"order_us\": %.0f}, ",
           name, total_us / ticks, worst_us, (double)b->orders * RATE / ticks,
           b->order_us / (double)TW_MAX(b->orders, 1));
}

/* Nobody's passes, as a wall down the middle of the map with gaps in it. */
static uint32_t close_the_middle(bench *b) {
    const tw_map *map = b->world->map;
    const tw_prefab kind = {.head.text = "pass",
                            .size = {8, 8},
                            .fixed = true,
                            .building = {.occupies = true, .pass = true, .steps = 2}};
    uint32_t count = 0;
    for (tw_point cell = {map->cells.right / 2, 0}; cell.y < map->cells.bottom; cell.y += 10)
        count += tw_prefab_spawn(b->world, &kind, &(tw_placement){tw_grid_centre(&map->grid, cell)},
                                 &(tw_entity *){NULL}, &(tw_error){0}) == TW_OK;
    return count;
}

int main(int argc, char **argv) {
    if (argc != 5) {
        fputs("usage: march_times MAP MARCHES CAMERAS FOG\n", stderr);
        return EXIT_FAILURE;
    }
    tw_world_config config = {.chunk_size = 32,
                              .view_radius = 1,
                              .player_size = {8, 8},
                              .tick_rate = RATE,
                              .input_lead_ticks = 1,
                              .cold_ticks = 10 * RATE,
                              .max_entities = TW_ENTITY_MAX_COUNT - 1,
                              .commanders = true,
                              .camera_chunks_per_s = 4,
                              .fog = strcmp(argv[4], "true") == 0};
    bench b = {0};
    tw_map *map;
    tw_error err;
    must(tw_map_load(argv[1], &(tw_map_options){0}, &map, &err), &err);
    must(tw_world_create(map, &config, &b.world, &err), &err);
    b.world->guilds = &b.guilds;
    b.world->hooks.referee = (tw_referee){1U << TW_ON_MARCH_END, &b, .tell = hear};
    b.encoder = tw_encoder_create(b.world);
    tw_marches_prepare(b.world);
    populate(&b, (uint32_t)strtoul(argv[2], NULL, 10), (uint32_t)strtoul(argv[3], NULL, 10));
    time_ticks(&b, NULL, WARM_UP_TICKS);
    printf("{");
    time_ticks(&b, "steady", TICKS);
    uint32_t passes = close_the_middle(&b);
    time_ticks(&b, "after_closure", CLOSURE_TICKS);
    printf("\"passes\": %u}\n", passes);
    tw_encoder_destroy(b.encoder);
    tw_world_destroy(b.world);
    tw_guilds_clear(&b.guilds);
    return EXIT_SUCCESS;
}
