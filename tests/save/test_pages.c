#include "base/text.h"
#include "map/load.h"
#include "map/walls/solidity.h"
#include "save/pages.h"
#include "support/files.h"
#include "support/test.h"
#include "support/worlds.h"
#include "world/edit.h"
#include "world/edits.h"
#include "world/reload.h"

/* One saved world, on a real store. */
typedef struct {
    char folder[1024];
    tw_store *store;
    tw_realm realm;
    tw_pages *pages;
    tw_world *world;
} site;

static tw_world_config config_of(uint32_t tick_rate) {
    tw_world_config config = test_world_config();
    config.tick_rate = tick_rate;
    config.cold_ticks = 10;
    return config;
}

static tw_status try_to_start(site *s, tw_map *map, uint32_t tick_rate, tw_error *err) {
    static int sites;
    if (!*s->folder)
        tw_text_format(s->folder, sizeof s->folder, "%s-%d", test_file("data", " "), ++sites);
    TW_TRY(tw_store_open(s->folder, &s->store, err));
    s->realm = (tw_realm){0};
    s->pages = tw_pages_create(s->store, &s->realm);
    s->world = test_world(map, config_of(tick_rate));
    TW_TRY(tw_realm_add_world(&s->realm, s->world, err));
    return tw_pages_load(s->pages, s->world, false, err);
}

static void start(site *s, tw_map *map) {
    assert_ok(try_to_start(s, map, 20, &err));
}

/* Returns the commit's size. */
static size_t save(site *s) {
    tw_commit *commit = tw_commit_create();
    tw_pages_collect(s->world, commit);
    size_t size = tw_commit_size_bytes(commit);
    if (!size) {
        tw_commit_destroy(commit);
        return 0;
    }
    tw_store_submit(s->store, commit);
    assert_ok(tw_store_flush(s->store, &err));
    return size;
}

static void stop(site *s) {
    save(s);
    tw_realm_clear(&s->realm);
    tw_store_close(s->store);
    tw_pages_destroy(s->pages);
}

static void restart(site *s, tw_map *map) {
    stop(s);
    start(s, map);
}

static void tick(site *s, int count) {
    while (count--) {
        test_steps(s->world, 1);
        tw_pages_tend(s->pages);
    }
}

static uint32_t gid_at(const tw_world *world, size_t layer, tw_point cell) {
    return tw_tiles_get(world->map->layers.items[layer].tiles, cell);
}

static tw_buffer checkpoint(tw_world *world) {
    tw_buffer bytes = {0};
    tw_archive archive = tw_archive_writer(&bytes);
    tw_edits_archive(&archive, world);
    return bytes;
}

/* A world on `map` that is given the edits of `from` by a checkpoint, and then gives the same. */
static tw_world *twin_of(tw_world *from, tw_map *map) {
    tw_world *twin = test_world(map, from->config);
    tw_buffer bytes = checkpoint(from);
    tw_archive archive = tw_archive_reader(tw_buffer_bytes(&bytes));
    tw_edits_archive(&archive, twin);
    assert_null(archive.problem);
    tw_buffer again = checkpoint(twin);
    assert_int_equal(again.count, bytes.count);
    assert_memory_equal(again.items, bytes.items, bytes.count);
    tw_vec_clear(&again);
    tw_vec_clear(&bytes);
    return twin;
}

static uint64_t unplaced_cells(tw_world *world) {
    tw_unplaced_list list = {0};
    tw_edits_survey(world, &list);
    uint64_t count = 0;
    TW_EACH (entry, &list) count += entry->cell_count;
    tw_vec_clear(&list);
    return count;
}

/* A designer's file, and what has been done to it, in terms that no version changes. A tile is
 * numbered from 1 through the sets at their largest, and may be flipped. */
enum { LAYERS = 3, SETS = 3, SET_SIZE = 3, SIDE = 48, FIRST = -8 };

typedef struct {
    uint64_t seed;
    tw_rect cells;
    ptrdiff_t index_of[LAYERS];
    uint32_t first_gid[SETS], size[SETS];
} version;

typedef struct {
    bool edited[LAYERS][SIDE * SIDE];
    uint32_t tiles[LAYERS][SIDE * SIDE];
    int hidden[LAYERS]; /* 0 if as the file has it, and otherwise 1 more than it is. */
} model;

static const tw_rect everywhere = {FIRST, FIRST, FIRST + SIDE, FIRST + SIDE};

static bool gid_of(const version *v, uint32_t tile, uint32_t *gid) {
    *gid = 0;
    if (!tile) return true;
    uint32_t set = ((tile & TW_GID_TILE) - 1) / SET_SIZE,
             id = ((tile & TW_GID_TILE) - 1) % SET_SIZE;
    if (id < v->size[set]) *gid = (v->first_gid[set] + id) | (tile & ~TW_GID_TILE);
    return *gid != 0;
}

static uint32_t gid_in_file(const version *v, size_t layer, uint32_t cell) {
    uint32_t gid;
    gid_of(v, (uint32_t)(tw_mix(v->seed + cell * LAYERS + layer) % 4), &gid);
    return gid;
}

static bool is_hidden_in_file(const version *v, size_t layer) {
    return v->seed >> layer & 1;
}

static void add_layer(tw_map *map, version *v, size_t which, const char *name) {
    v->index_of[which] = (ptrdiff_t)map->layers.count;
    tw_layer *layer = tw_map_add_layer(map, TW_LAYER_TILES, name, -1);
    layer->id = which + 1;
    layer->hidden = is_hidden_in_file(v, which);
    uint32_t gids[SIDE * SIDE];
    for (uint32_t i = 0; i < tw_rect_area(v->cells); i++)
        gids[i] = gid_in_file(v, which, tw_rect_index(everywhere, tw_rect_cell(v->cells, i)));
    tw_tiles_write(layer->tiles, v->cells, gids);
}

static tw_map *map_of(uint64_t seed, version *v) {
    static const char *const names[] = {"a", "b", "c", "a2", "b2", "c2"};
    tw_random random = {seed};
    *v = (version){.seed = seed, .cells = everywhere, .index_of = {-1, -1, -1}};
    v->cells.left += tw_random_between(&random, 0, 12);
    v->cells.right -= tw_random_between(&random, 0, 12);
    v->cells.bottom -= tw_random_between(&random, 0, 12);
    tw_map *map = tw_map_create("test.tmx");
    map->grid = (tw_grid){.tile_px = {16, 16}};
    tw_grid_init(&map->grid);
    map->cells = v->cells;
    for (uint32_t i = 0, turn = tw_random_below(&random, SETS), gid = 1; i < SETS; i++) {
        uint32_t set = (i + turn) % SETS;
        tw_tileset tileset = TW_TILESET_BLANK;
        tileset.name = names[set];
        tileset.first_gid = v->first_gid[set] = gid;
        gid += tileset.id_limit = v->size[set] = tw_random_below(&random, SET_SIZE + 1);
        if (tileset.id_limit) tw_vec_push(&map->tilesets, tileset);
    }
    for (uint32_t i = 0, turn = tw_random_below(&random, LAYERS); i < LAYERS; i++) {
        size_t which = (i + turn) % LAYERS;
        if (!tw_random_below(&random, 3)) tw_map_add_layer(map, TW_LAYER_TILES, "added", -1);
        if (!i || tw_random_below(&random, 3))
            add_layer(map, v, which, names[which + LAYERS * tw_random_below(&random, 2)]);
    }
    assert_ok(tw_solidity_decide(map, &(tw_map_options){0}, &err));
    return map;
}

static void edit_at_random(tw_world *world, const version *v, model *m, tw_random *random) {
    size_t layer = tw_random_below(random, LAYERS);
    ptrdiff_t index = v->index_of[layer];
    tw_point at = tw_rect_cell(everywhere, tw_random_below(random, SIDE * SIDE));
    tw_rect cells = tw_rect_intersect(
        tw_rect_grow(tw_rect_at(at), tw_random_between(random, 0, 12)), everywhere);
    uint32_t what = tw_random_below(random, 10), gid = 0,
             tile = tw_random_below(random, SETS * SET_SIZE + 1);
    if (tile && what == 2) tile |= TW_GID_FLIP_X;
    if (what == 0) {
        assert_ok(tw_edit_revert(world, index, cells, &err));
    } else if (index < 0 || !gid_of(v, tile, &gid)) {
        return;
    } else if (what == 1) {
        tw_edit_hide_layer(world, (size_t)index, tile & 1);
        m->hidden[layer] = (tile & 1) == is_hidden_in_file(v, layer) ? 0 : 1 + (int)(tile & 1);
        return;
    } else {
        cells = tw_rect_intersect(cells, v->cells);
        assert_ok(tw_edit_fill(world, (size_t)index, cells, gid, &err));
    }
    for (uint32_t i = 0; i < tw_rect_area(cells); i++) {
        uint32_t cell = tw_rect_index(everywhere, tw_rect_cell(cells, i));
        m->edited[layer][cell] = what != 0 && gid != gid_in_file(v, layer, cell);
        m->tiles[layer][cell] = tile;
        for (size_t each = 0; index < 0 && each < LAYERS; each++) m->edited[each][cell] = false;
    }
}

static void compare(tw_world *world, const version *v, const model *m) {
    uint64_t unplaced = 0;
    for (size_t layer = 0; layer < LAYERS; layer++) {
        ptrdiff_t index = v->index_of[layer];
        for (uint32_t i = 0, gid; i < SIDE * SIDE; i++) {
            tw_point cell = tw_rect_cell(everywhere, i);
            bool exists = index >= 0 && tw_rect_contains(v->cells, cell);
            bool placed = exists && m->edited[layer][i] && gid_of(v, m->tiles[layer][i], &gid);
            unplaced += m->edited[layer][i] && !placed;
            require(!exists || gid_at(world, (size_t)index, cell) ==
                                   (placed ? gid : gid_in_file(v, layer, i)),
                    "version %d differs at %d,%d", (int)v->seed, cell.x, cell.y);
        }
        if (index >= 0)
            assert_int_equal(world->map->layers.items[index].hidden,
                             m->hidden[layer] ? m->hidden[layer] - 1 : is_hidden_in_file(v, layer));
    }
    assert_int_equal(unplaced_cells(world), unplaced);
}

TEST(test_pages_follow_a_model_through_changed_files_restarts_reloads_and_checkpoints) {
    static model m;
    tw_random random = {1};
    version v, next;
    site s = {0};
    start(&s, map_of(0, &v));
    uint64_t most_unplaced = 0;
    for (uint64_t seed = 1; seed <= 60; seed++) {
        for (int i = 0; i < 8; i++) edit_at_random(s.world, &v, &m, &random);
        if (tw_random_below(&random, 2)) save(&s);
        if (tw_random_below(&random, 3)) {
            tw_world *fresh = test_world(map_of(seed, &next), s.world->config);
            s.world->edits->hold_count++;
            for (int i = 0; i < 4; i++) {
                tw_reload_carry_edits(s.world, fresh, 3);
                edit_at_random(s.world, &v, &m, &random);
                if (i == 2) save(&s);
            }
            s.world->edits->hold_count--;
            test_adopt(s.world, fresh);
        } else {
            restart(&s, map_of(seed, &next));
        }
        v = next;
        compare(s.world, &v, &m);
        tw_world *twin = twin_of(s.world, map_of(seed, &next));
        compare(twin, &v, &m);
        most_unplaced = TW_MAX(most_unplaced, unplaced_cells(twin));
        tw_world_destroy(twin);
        tick(&s, 1);
    }
    assert_true(most_unplaced > 1000);

    test_adopt(s.world, test_world(map_of(1, &v), s.world->config));
    restart(&s, map_of(2, &v));
    compare(s.world, &v, memset(&m, 0, sizeof m));
    stop(&s);
}

static tw_map *yard(bool with_walls) {
    tw_map *map = test_drawn_map("....\n####\n");
    if (!with_walls) map->layers.items[WALL_LAYER].path = "other";
    return map;
}

TEST(test_pages_keep_wounds_and_regrowth_through_a_lost_layer_and_a_new_tick_rate) {
    site s = {0};
    start(&s, yard(true));
    json_t *source = json_pack("{s:s}", "name", "wall");
    tw_terrain_kind kind = {.layer = "walls", .health = 10, .becomes = 3, .regrow_ticks = 20};
    assert_ok(tw_catalog_put(&s.world->catalog, TW_TERRAINS, source, &kind, sizeof kind, &err));
    json_decref(source);
    assert_ok(tw_edit_fill(s.world, WALL_LAYER, (tw_rect){3, 1, 4, 2}, 4, &err));
    tw_terrain_damage_cells(s.world, (tw_rect){2, 1, 4, 2}, 10, NULL);
    tw_terrain_damage_cells(s.world, (tw_rect){0, 1, 1, 2}, 7, NULL);
    tw_world_destroy(twin_of(s.world, yard(true)));
    restart(&s, yard(false));
    assert_int_equal(tw_terrain_wound_count(s.world), 0);
    assert_int_equal(unplaced_cells(s.world), 3);
    stop(&s);

    assert_ok(try_to_start(&s, yard(true), 40, &err));
    assert_int_equal(tw_terrain_wound(s.world, WALL_LAYER, (tw_point){0, 1})->damage, 7);
    tick(&s, 39);
    assert_int_equal(gid_at(s.world, WALL_LAYER, (tw_point){2, 1}), 3);
    assert_int_equal(gid_at(s.world, WALL_LAYER, (tw_point){3, 1}), 3);
    tick(&s, 1);
    restart(&s, yard(true));
    assert_int_equal(tw_terrain_wound_count(s.world), 0);
    assert_int_equal(gid_at(s.world, WALL_LAYER, (tw_point){2, 1}), WALL_GID);
    assert_int_equal(gid_at(s.world, WALL_LAYER, (tw_point){3, 1}), 4);
    stop(&s);
}

TEST(test_pages_write_only_what_changed) {
    tw_rect all = {0, 0, 256, 256};
    site s = {0};
    start(&s, test_random_map(all, 0, &(tw_random){1}));
    assert_int_equal(save(&s), 0);
    assert_ok(tw_edit_fill(s.world, WALL_LAYER, (tw_rect){0, 32, 256, 256}, WALL_GID, &err));
    size_t whole = save(&s);
    assert_ok(tw_edit_fill(s.world, WALL_LAYER, (tw_rect){9, 99, 10, 100}, 0, &err));
    assert_in_range(save(&s), 1, whole / 20);
    restart(&s, test_random_map(all, 0, &(tw_random){1}));
    assert_int_equal(save(&s), 0);
    assert_ok(tw_edit_fill(s.world, WALL_LAYER, all, 0, &err));
    restart(&s, test_random_map(all, 0, &(tw_random){1}));
    assert_int_equal(s.world->edits->pages.count, 0);
    stop(&s);
}

static tw_map *generated(uint64_t seed) {
    tw_map *map;
    assert_ok(tw_map_load("generated", &(tw_map_options){.seed = seed}, &map, &err));
    return map;
}

static tw_rect plot(int32_t number) {
    return tw_rect_move((tw_rect){1, 1, 9, 9}, (tw_point){number * TW_PAGE_SIDE, 4096});
}

static void build_on(site *s, int32_t number) {
    assert_ok(tw_edit_fill(s->world, 0, plot(number), 1 + (uint32_t)number % 5, &err));
}

static void assert_built(const tw_world *world, int32_t number) {
    uint32_t gids[8 * 8];
    tw_tiles_read(world->map->layers.items[0].tiles, plot(number), gids);
    for (size_t i = 0; i < TW_COUNT(gids); i++) assert_int_equal(gids[i], 1 + number % 5);
}

TEST(test_pages_in_memory_stay_few_while_an_editor_roams_and_every_edit_comes_back) {
    enum { PLOTS = 1500, FEW = 150 };
    site s = {0};
    start(&s, generated(1));
    for (int32_t i = 0; i < PLOTS; i++) {
        build_on(&s, i);
        if (i % 50 == 49) save(&s);
        tick(&s, 1);
        assert_in_range(s.world->edits->pages.count, 1, FEW);
    }
    assert_false(tw_tiles_is_written(s.world->map->layers.items[0].tiles, (tw_point){0, 128}));
    tw_world *twin = twin_of(s.world, generated(1));
    for (int32_t i = 0; i < PLOTS; i++) {
        assert_built(twin, i);
        assert_built(s.world, i);
        tick(&s, 1);
        assert_in_range(s.world->edits->pages.count, 1, FEW);
    }
    tw_world_destroy(twin);
    assert_int_equal(save(&s), 0);

    restart(&s, generated(1));
    assert_int_equal(s.world->edits->pages.count, 0);
    assert_false(s.world->edits->generator_changed);
    tw_world *fresh = test_world(generated(1), s.world->config);
    tw_reload_carry_edits(s.world, fresh, 1);
    test_adopt(s.world, fresh);
    for (int32_t i = 0; i < PLOTS; i++) assert_built(s.world, i);
    stop(&s);
}

TEST(test_pages_that_are_copied_a_few_a_tick_make_a_checkpoint_with_no_store) {
    enum { PLOTS = 40, AT_ONCE = 3 };
    site s = {0};
    start(&s, generated(1));
    for (int32_t i = 0; i < PLOTS; i++) build_on(&s, i);
    restart(&s, generated(1));
    int32_t built = PLOTS;
    for (size_t budget = AT_ONCE; !tw_paging_copy_cold(s.world, &budget); budget = AT_ONCE) {
        build_on(&s, built++);
        save(&s);
        tick(&s, 40);
    }
    assert_true(built > PLOTS + 5);

    tw_pager *pager = &s.world->edits->paging.pager, usual = *pager;
    *pager = (tw_pager){0};
    tw_world *twin = twin_of(s.world, generated(1));
    *pager = usual;
    for (int32_t i = 0; i < built; i++) assert_built(twin, i);
    tw_world_destroy(twin);
    tw_paging_drop_copies(s.world);
    tick(&s, 100);
    assert_int_equal(s.world->edits->pages.count, 0);
    stop(&s);
}

TEST(test_pages_are_fetched_ahead_of_a_player_and_a_late_answer_is_ignored) {
    site s = {0};
    start(&s, generated(1));
    tw_avatar *avatar = test_avatar(s.world, 0, 1);
    tw_point position = tw_avatar_entity(s.world, avatar)->body.position;
    tw_rect near = tw_rect_grow(tw_rect_at(tw_point_floor_div(position, TW_TILE_UNITS)), 20);
    assert_ok(tw_edit_fill(s.world, 0, near, 3, &err));
    restart(&s, generated(1));
    assert_int_equal(s.world->edits->paging.waits, 0);
    test_avatar(s.world, 0, 1);
    tw_paging *paging = &s.world->edits->paging;
    for (int i = 0; i < 8; i++, s.world->tick++) tw_pages_tend(s.pages);
    require(paging->tickets.count > 0, "nothing was fetched");
    while (paging->tickets.count) tw_store_poll(s.store);
    uint64_t waits = paging->waits;
    for (uint32_t i = 0; i < tw_rect_area(near); i++)
        assert_int_equal(gid_at(s.world, 0, tw_rect_cell(near, i)), 3);
    assert_int_equal(paging->waits, waits);

    tw_point corner = {near.left, near.top};
    tw_paging_release(s.world, tw_page_of(corner));
    for (int i = 0; i < 8; i++, s.world->tick++) tw_pages_tend(s.pages);
    assert_int_equal(paging->tickets.count, 1);
    uint32_t ticket = tw_table_get_number(&paging->tickets,
                                          tw_table_key(tw_page_of(corner).x, tw_page_of(corner).y));
    assert_ok(tw_edit_fill(s.world, 0, tw_rect_at(corner), 4, &err));
    tw_paging_offer(s.world, tw_page_of(corner), ticket, &(tw_bytes){0});
    assert_int_equal(gid_at(s.world, 0, corner), 4);
    stop(&s);
}

TEST(test_pages_under_the_wrong_seed_say_so_and_lose_nothing) {
    site s = {0};
    start(&s, generated(1));
    for (int32_t i = 0; i < 100; i++) build_on(&s, i);
    restart(&s, generated(2));
    assert_true(s.world->edits->generator_changed);
    restart(&s, generated(1));
    for (int32_t i = 0; i < 100; i++) assert_built(s.world, i);
    restart(&s, generated(1));
    assert_false(s.world->edits->generator_changed);
    stop(&s);
}

TEST(test_pages_that_cannot_be_read_are_never_replaced) {
    site s = {0};
    start(&s, generated(1));
    build_on(&s, 0);
    restart(&s, generated(1));
    uint8_t room[8];
    tw_commit *commit = tw_commit_create();
    tw_record_id id = {"generated", "page", tw_key_of_number(tw_table_key(0, 128), room)};
    tw_commit_put(commit, id, tw_key_of_text("\n\177cut short"));
    tw_store_submit(s.store, commit);
    assert_ok(tw_store_flush(s.store, &err));
    assert_fails(tw_edit_fill(s.world, 0, plot(0), 2, &err), TW_ERR_SYSTEM, "at cell 0,4096");
    assert_int_equal(save(&s), 0);
    stop(&s);
    assert_fails(try_to_start(&s, generated(2), 20, &err), TW_ERR_SYSTEM, "cannot be read");
    stop(&s);
}

TEST(test_pages_from_a_mangled_checkpoint_are_refused_or_harmless) {
    static model m;
    version v;
    tw_random random = {1};
    tw_world *world = test_world(map_of(5, &v), config_of(20));
    for (int i = 0; i < 6; i++) edit_at_random(world, &v, &m, &random);
    tw_buffer bytes = checkpoint(world);
    int refused = 0;
    for (int i = 0; i < 300; i++) {
        uint8_t *byte = &bytes.items[tw_random_below(&random, (uint32_t)bytes.count)], was = *byte;
        *byte = (uint8_t)tw_random_next(&random);
        tw_archive archive = tw_archive_reader(tw_buffer_bytes(&bytes));
        tw_edits_archive(&archive, world);
        refused += archive.problem != NULL;
        *byte = was;
        if (!archive.problem) test_steps(world, 1);
    }
    assert_in_range(refused, 1, 299);
    tw_vec_clear(&bytes);
    tw_world_destroy(world);
}

RUN_TESTS(
    cmocka_unit_test(
        test_pages_follow_a_model_through_changed_files_restarts_reloads_and_checkpoints),
    cmocka_unit_test(test_pages_keep_wounds_and_regrowth_through_a_lost_layer_and_a_new_tick_rate),
    cmocka_unit_test(test_pages_write_only_what_changed),
    cmocka_unit_test(test_pages_in_memory_stay_few_while_an_editor_roams_and_every_edit_comes_back),
    cmocka_unit_test(test_pages_that_are_copied_a_few_a_tick_make_a_checkpoint_with_no_store),
    cmocka_unit_test(test_pages_are_fetched_ahead_of_a_player_and_a_late_answer_is_ignored),
    cmocka_unit_test(test_pages_under_the_wrong_seed_say_so_and_lose_nothing),
    cmocka_unit_test(test_pages_that_cannot_be_read_are_never_replaced),
    cmocka_unit_test(test_pages_from_a_mangled_checkpoint_are_refused_or_harmless))
