/* The lists of what is unsaved, against writing every entity on every tick. */
#include "support/monkey.h"
#include "support/test.h"
#include "world/archive.h"
#include "world/monsters/spawner.h"

typedef struct {
    tw_buffer all, settled; /* The second has what moving does not change. */
} record;

static record record_of(tw_world *world, tw_entity *entity) {
    record it = {0};
    tw_keeping keeping = {world, TW_SAVING};
    tw_entity still = *entity;
    still.avatar = NULL;
    if (entity->avatar) still.route = NULL; /* A player halts when it goes. */
    /* When a spawner's place is to be filled is of no account once that time has come. */
    tw_spawner *spawner;
    if (tw_spawner_find(entity, &spawner, &(tw_error){0}) == TW_OK) still.monster = NULL;
    tw_archive all = tw_archive_writer(&it.all), settled = tw_archive_writer(&it.settled);
    tw_entity_archive(&all, &keeping, &(tw_entity *){&still});
    still.body = (tw_body){.size = entity->body.size, .speed = entity->body.speed};
    still.route = NULL;
    still.monster = NULL;
    still.contact = NULL;
    tw_entity_archive(&settled, &keeping, &(tw_entity *){&still});
    require(!all.problem, "%s", all.problem);
    return it;
}

static void require_noted(const tw_entity *entity, uint8_t bits, const tw_buffer *was,
                          const tw_buffer *is) {
    bool same = was->count == is->count && memcmp(was->items, is->items, is->count) == 0;
    require(same || entity->unsaved & bits, "a change to a \"%s\" was missed, at %s", entity->kind,
            test_archive_difference(tw_buffer_bytes(was), tw_buffer_bytes(is)));
}

static bool has(const tw_entity_ids *list, tw_entity_id id) {
    TW_EACH (each, list)
        if (*each == id) return true;
    return false;
}

static void clear_records(tw_table *records) {
    record *it;
    for (size_t cursor = 0; (it = tw_table_next(records, &cursor));) {
        tw_vec_clear(&it->all);
        tw_vec_clear(&it->settled);
        free(it);
    }
    tw_table_clear(records);
}

/* Returns how many had only moved. */
static int save(tw_world *world, tw_table *records) {
    tw_unsaved *unsaved = &world->unsaved;
    tw_table fresh = {0};
    int moved = 0;
    TW_EACH (entity, &world->entities) {
        if (!entity->lasting) continue;
        record *was = tw_table_get(records, entity->id), *is = tw_alloc(1, sizeof *is);
        *is = record_of(world, entity);
        tw_table_put(&fresh, entity->id, is);
        if (was) require_noted(entity, UINT8_MAX, &was->all, &is->all);
        if (was) require_noted(entity, TW_UNSAVED_CHANGE, &was->settled, &is->settled);
        assert_true(was || !unsaved->tracked || entity->unsaved & TW_UNSAVED_CHANGE);
        assert_int_equal(has(&unsaved->moved, entity->id) * TW_UNSAVED_MOTION +
                             has(&unsaved->changed, entity->id) * TW_UNSAVED_CHANGE,
                         entity->unsaved);
        moved += entity->unsaved == TW_UNSAVED_MOTION;
        entity->unsaved = 0;
    }
    TW_EACH (id, &unsaved->removed) assert_null(tw_entity_get(world, *id));
    clear_records(records);
    *records = fresh;
    tw_unsaved_clear(unsaved);
    unsaved->tracked = true;
    return moved;
}

TEST(test_unsaved_misses_no_change_to_an_entity) {
    int moved = 0;
    for (uint64_t seed = 0; seed < 6; seed++) {
        test_monkey *monkey = test_monkey_create(seed < 4 ? TEST_MEDLEY : TEST_FRONTIER, seed);
        tw_world *world = monkey->game.realm.worlds.items[0];
        tw_table records = {0};
        save(world, &records);
        for (int tick = 0; tick < 300; tick++) {
            test_monkey_meddle(monkey);
            save(world, &records);
            test_monkey_step(monkey);
            moved += save(world, &records);
        }
        clear_records(&records);
        test_monkey_destroy(monkey);
    }
    assert_true(moved > 1000);
}

TEST(test_unsaved_ticks_survive_any_tick_rate) {
    for (uint32_t rate = 1; rate <= 1000; rate += 7)
        for (uint64_t ticks = 0; ticks < (uint64_t)1 << 40; ticks = ticks * 3 + 1)
            assert_int_equal(
                tw_ticks_from_microseconds(tw_ticks_to_microseconds(ticks, rate), rate), ticks);
    assert_int_equal(tw_ticks_from_microseconds(tw_ticks_to_microseconds(100, 20), 30), 150);
    assert_int_equal(tw_ticks_from_microseconds(tw_ticks_to_microseconds(1, 60), 10), 1);
}

RUN_TESTS(cmocka_unit_test(test_unsaved_misses_no_change_to_an_entity),
          cmocka_unit_test(test_unsaved_ticks_survive_any_tick_rate))
