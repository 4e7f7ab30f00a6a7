/* Two runs share all that is done in the open, and differ in what is done under the onlookers' fog.
 * Those keep to a small home, but their cameras go anywhere. Secrets come right up to their sight,
 * in the same chunks as what they see. */
#include "support/churn.h"
#include "support/test.h"
#include "world/combat/health.h"
#include "world/edit.h"
#include "world/fog/fog.h"
#include "world/land/territory.h"
#include "world/march/march.h"

enum { WOLVES = 1, RAVENS = 2, UNSEEN_GUILD = 3 };
enum { RAVEN, OTHER_RAVEN, LONER, WATCHER, ONLOOKERS, WOLF = ONLOOKERS, UNSEEN_PLAYER, SEATS };

/* In steps. Onlookers' entities are kept within HOME of the middle of it. */
enum { HOME = 2, SIGHT = 3, STRIDE = 1, IN_SIGHT = HOME + STRIDE + SIGHT };
static const tw_point middle = {-8, -9};

typedef TW_VEC(tw_entity_id) id_list;

typedef struct {
    test_stage *stage;
    tw_world *world;
    tw_random open, secret;
    int32_t keep_out; /* Secrets stay further than this from the middle. */
    id_list ours, shown, unseen;
    tw_entity_id spy; /* It goes off, does as it likes, and is put back. */
    bool spy_is_away;
} run;

static int32_t steps_out(const run *self, tw_point cell) {
    return tw_grid_steps(&self->world->map->grid, middle, cell);
}

static tw_point cell_between(const run *self, int32_t least, int32_t most, tw_random *random) {
    for (;;) {
        tw_point cell = churn_cell(self->world, random);
        if (steps_out(self, cell) >= least && steps_out(self, cell) <= most) return cell;
    }
}

static tw_point secret_cell(run *self) {
    int32_t most = tw_random_below(&self->secret, 2) ? self->keep_out + 3 : INT32_MAX;
    return cell_between(self, self->keep_out + 1, most, &self->secret);
}

/* How near the middle it is, or its march will take it. */
static int32_t nearest_approach(const run *self, const tw_entity *entity) {
    if (!entity->march)
        return steps_out(self, tw_grid_cell_at(&self->world->map->grid, entity->body.position));
    tw_stretch way = tw_march_way(entity);
    int32_t least = INT32_MAX;
    for (tw_march_step step = tw_stretch_begin(&way); tw_stretch_next(&way, &step);)
        if (step.end >= tw_beat_of(self->world->tick))
            least = tw_min(least, tw_min(steps_out(self, step.from), steps_out(self, step.to)));
    return least;
}

static void put_between(run *self, tw_entity *entity, int32_t least, int32_t most,
                        tw_random *random) {
    for (tw_error blocked;;) {
        tw_point place =
            tw_grid_centre(&self->world->map->grid, cell_between(self, least, most, random));
        if (tw_entity_teleport(self->world, entity, place, &blocked) == TW_OK) return;
    }
}

static void put_away(run *self, tw_entity *entity, tw_random *random) {
    put_between(self, entity, self->keep_out + 1, self->keep_out + 4, random);
}

static tw_entity *pick(const run *self, const id_list *ids, tw_random *random) {
    if (!ids->count) return NULL;
    return tw_entity_get(self->world, ids->items[tw_random_below(random, (uint32_t)ids->count)]);
}

static tw_prefab prefab_of(tw_random *random) {
    tw_prefab prefab = churn_prefab(random);
    prefab.size = (tw_point){TEST_BODY / 2, TEST_BODY / 2};
    prefab.speed /= 3;
    prefab.sight_steps %= SIGHT + 1;
    prefab.is_public = false;
    prefab.landmark = prefab.fixed;
    prefab.contact = (tw_contact_traits){0};
    prefab.monster.temper.aggro = 0;
    if (prefab.monster.temper.leash) prefab.combat = (tw_combat_traits){0};
    return prefab;
}

static void spawn(run *self, id_list *ids, tw_prefab prefab, tw_placement placement,
                  tw_point cell) {
    placement.position = tw_grid_centre(&self->world->map->grid, cell);
    tw_entity *entity;
    tw_error blocked;
    if (tw_prefab_spawn(self->world, &prefab, &placement, &entity, &blocked) == TW_OK)
        tw_vec_push(ids, entity->id);
}

static run start(uint64_t seed, uint64_t secret, int32_t keep_out) {
    run self = {churn_stage(seed), .open = {seed}, .secret = {secret}, .keep_out = keep_out};
    tw_world *world = self.world = self.stage->world;
    world->config.fog = true;
    world->config.commanders = seed / 2 % 2;
    world->config.land_sight_steps = SIGHT;
    self.stage->delay_ticks = seed % 2 * 3;
    assert_ok(tw_guilds_tie(&self.stage->guilds, WOLVES, UNSEEN_GUILD, TW_NEUTRAL, &err));
    static const tw_guild_id guilds[SEATS] = {
        [RAVEN] = RAVENS, [OTHER_RAVEN] = RAVENS, [WOLF] = WOLVES, [UNSEEN_PLAYER] = UNSEEN_GUILD};
    for (uint32_t i = 0; i < SEATS; i++) {
        test_seat *seat = i == WATCHER ? stage_watch(self.stage, i) : stage_join(self.stage, i, 7);
        seat->avatar->rights.roam = true;
        if (i == WATCHER) continue;
        tw_entity *body = stage_body(seat);
        tw_entity_set_guild(world, body, guilds[i]);
        if (world->config.commanders) continue;
        body->sight_steps = SIGHT;
        tw_health_set(world, body, INT32_MAX, INT32_MAX); /* It might respawn anywhere. */
        if (i >= ONLOOKERS) put_away(&self, body, &self.open);
        tw_vec_push(i < ONLOOKERS ? &self.ours : &self.unseen, body->id);
    }
    tw_prefab spy = {.head.text = "spy", .size = {TEST_BODY, TEST_BODY}, .speed = TEST_SPEED};
    while (!self.spy)
        self.spy = churn_spawn(world, spy, (tw_placement){.guild = WOLVES}, &self.open);
    return self;
}

static void finish(run *self) {
    stage_destroy(self->stage);
    tw_vec_clear(&self->ours);
    tw_vec_clear(&self->shown);
    tw_vec_clear(&self->unseen);
}

static void pan(const run *self, const test_seat *seat, tw_point cell, tw_random *random) {
    tw_point place = tw_grid_centre(&self->world->map->grid, cell);
    tw_camera_aim(self->world, seat->avatar, 0, &place);
    tw_camera_zoom(self->world, seat->avatar, 0, tw_random_below(random, 4) == 0);
}

static void march(const run *self, tw_entity *entity, tw_point cell, tw_random *random) {
    tw_error refused;
    tw_march_start(self->world, entity,
                   &(tw_march_order){cell, .speed = 2 + tw_random_below(random, 10)}, &refused);
}

static void spawn_openly(run *self) {
    static const tw_placement allegiances[] = {{.guild = RAVENS, .owner = RAVEN + 1},
                                               {.owner = LONER + 1},
                                               {.guild = WOLVES, .owner = WOLF + 1},
                                               {.guild = WOLVES, .owner = WOLF + 1},
                                               {.guild = 0}};
    uint32_t which = tw_random_below(&self->open, TW_COUNT(allegiances));
    tw_prefab prefab = prefab_of(&self->open);
    bool ours = which < 2;
    if (ours) prefab.monster = (tw_monster_traits){0};
    prefab.is_public = which == 2 && prefab.fixed;
    spawn(self, ours ? &self->ours : &self->shown, prefab, allegiances[which],
          cell_between(self, 0, ours ? HOME : IN_SIGHT, &self->open));
}

static void use_a_client(run *self) {
    tw_random *random = &self->open;
    uint32_t index = tw_random_below(random, ONLOOKERS), choice = tw_random_below(random, 16);
    test_seat *seat = &self->stage->seats[index];
    if (choice == 0) tw_avatar_resync(self->world, seat->avatar);
    if (choice > 0 && choice < 5) tw_avatar_request_check(seat->avatar);
    if (choice == 5) pan(self, seat, churn_cell(self->world, random), random);
    if (choice > 5 && choice < 9) pan(self, seat, cell_between(self, 0, IN_SIGHT, random), random);
    if (choice < 9 || !tw_avatar_has_body(seat->avatar)) return;
    /* Blindly, or at something that is unseen or does not exist. */
    tw_client_action action = {.number = choice % 3, .aim = churn_place(self->world, random)};
    if (choice == 9) action.target = self->unseen.items[self->unseen.count - 1];
    tw_client_act(seat->client, &action, 0);
}

static void toggle_the_spy(run *self) {
    tw_entity *spy = tw_entity_get(self->world, self->spy);
    self->spy_is_away = !self->spy_is_away;
    if (self->spy_is_away)
        put_away(self, spy, &self->open);
    else
        put_between(self, spy, 0, IN_SIGHT, &self->open);
    tw_entity_steer(self->world, spy, (tw_point){0});
}

/* What has been seen, and has gone for good, may then fare differently. */
static void lose_sight_of(run *self, const tw_entity *entity) {
    if (entity->is_public || entity->monster || nearest_approach(self, entity) <= self->keep_out)
        return;
    tw_vec_push(&self->unseen, entity->id);
    TW_EACH (id, &self->shown)
        if (*id == entity->id) *id = 0;
}

static void act_openly(run *self) {
    tw_world *world = self->world;
    tw_random *random = &self->open;
    uint32_t choice = tw_random_below(random, 40);
    bool ours = tw_random_below(random, 3) == 0;
    tw_entity *entity = pick(self, ours ? &self->ours : &self->shown, random);
    tw_point cell = cell_between(self, 0, ours ? HOME : 2 * IN_SIGHT, random);
    if (choice < 3) {
        spawn_openly(self);
    } else if (choice == 3) {
        if (tw_random_below(random, 3) == 0)
            assert_ok(tw_edit_fill(world, GROUND_LAYER, tw_rect_at(cell), 1, &err));
    } else if (choice == 4) {
        toggle_the_spy(self);
    } else if (choice < 7) {
        if (steps_out(self, cell) <= IN_SIGHT)
            test_set_owner(world, cell, ours ? RAVENS : tw_random_below(random, 2));
    } else if (choice < 17) {
        use_a_client(self);
    } else if (entity) {
        if (choice == 17 && !entity->avatar) tw_entity_remove(world, entity);
        if (choice == 18 || choice == 19) churn_post(world, entity, random);
        if (choice > 19 && choice < 26) march(self, entity, cell, random);
        if (choice > 25 && choice < 30 && !ours) lose_sight_of(self, entity);
        if (choice > 29 && !ours) churn_entity(world, entity, random);
        if (choice > 29 && ours) tw_entity_steer(world, entity, test_random_heading(random));
    }
}

static void spawn_unseen(run *self) {
    static const tw_placement allegiances[] = {
        {.guild = WOLVES, .owner = WOLF + 1}, {.guild = UNSEEN_GUILD}, {.guild = 0}};
    tw_placement placement = allegiances[tw_random_below(&self->secret, TW_COUNT(allegiances))];
    tw_prefab prefab = prefab_of(&self->secret);
    prefab.monster = (tw_monster_traits){0};
    /* Twins that can move, born on one tick, are told apart by a count. */
    if (!prefab.fixed) placement.name = "no twin";
    spawn(self, &self->unseen, prefab, placement, secret_cell(self));
}

static void keep_out(run *self, tw_entity *entity) {
    if (entity && nearest_approach(self, entity) <= self->keep_out)
        put_away(self, entity, &self->secret);
}

static void act_secretly(run *self) {
    tw_world *world = self->world;
    tw_random *random = &self->secret;
    uint32_t choice = tw_random_below(random, 24);
    tw_entity *entity = pick(self, &self->unseen, random);
    test_seat *seat = &self->stage->seats[WOLF + choice % 2];
    if (choice < 2) {
        spawn_unseen(self);
    } else if (choice < 4) {
        pan(self, seat, churn_cell(world, random), random);
    } else if (choice < 7) {
        test_set_owner(world, secret_cell(self),
                       (tw_guild_id[]){0, WOLVES, UNSEEN_GUILD}[choice % 3]);
    } else if (choice == 7) {
        tw_entity *spy = tw_entity_get(world, self->spy);
        if (self->spy_is_away) tw_entity_steer(world, spy, test_random_heading(random));
    } else if (choice == 8) {
        if (self->spy_is_away)
            march(self, tw_entity_get(world, self->spy), secret_cell(self), random);
    } else if (entity) {
        if (choice == 9 && !entity->avatar) tw_entity_remove(world, entity);
        if (choice == 10) churn_post(world, entity, random);
        if (choice > 10 && choice < 15) march(self, entity, secret_cell(self), random);
        if (choice == 15) tw_entity_set_status(world, entity, TW_STATUS_HIDDEN, world->tick % 2);
        if (choice > 15 && choice < 20 && entity->guild == UNSEEN_GUILD)
            tw_combat_act(world, entity,
                          &(tw_action){tw_name_of("prod"),
                                       churn_neighbour(world, entity, UNSEEN_GUILD),
                                       entity->body.position});
        if (choice >= 20 && !entity->avatar) churn_entity(world, entity, random);
        if (choice == 20) tw_entity_steer(world, entity, test_random_heading(random));
        if (entity->alive) keep_out(self, entity);
    }
}

static void keep_home(run *self, tw_entity *entity) {
    if (!entity) return;
    tw_point cell =
        tw_grid_cell_at(&self->world->map->grid, tw_march_position(self->world, entity));
    if (steps_out(self, cell) > HOME) put_between(self, entity, 0, HOME, &self->open);
}

static void play(run *self, bool with_secrets) {
    for (uint32_t left = tw_random_below(&self->open, 6); left; left--) {
        while (with_secrets && tw_random_below(&self->secret, 2)) act_secretly(self);
        act_openly(self);
    }
    TW_EACH (id, &self->ours) keep_home(self, tw_entity_get(self->world, *id));
    TW_EACH (id, &self->unseen) keep_out(self, tw_entity_get(self->world, *id));
    if (self->spy_is_away) keep_out(self, tw_entity_get(self->world, self->spy));
    stage_step(self->stage);
}

typedef struct {
    int first_difference; /* The tick on which an onlooker could first tell; 0 if none could. */
    int insider_differences;
    size_t strangers, marches, summaries; /* In the first onlooker's mirror, over all ticks. */
} verdict;

static void compare(uint64_t seed, int32_t keep_out_steps, verdict *found) {
    enum { TICKS = 250 };
    run busy = start(seed, 100 + seed, keep_out_steps),
        other = start(seed, 200 + seed, keep_out_steps);
    found->first_difference = 0;
    for (int tick = 1; tick <= TICKS && !found->first_difference; tick++) {
        play(&busy, true);
        play(&other, seed % 5 < 3);
        for (uint32_t seat = 0; seat < ONLOOKERS; seat++)
            if (!stage_sent_alike(busy.stage, other.stage, seat)) found->first_difference = tick;
        found->insider_differences += !stage_sent_alike(busy.stage, other.stage, WOLF);
        const tw_mirror *mirror = tw_client_mirror(busy.stage->seats[RAVEN].client);
        TW_EACH (id, &busy.shown) found->strangers += tw_table_get(&mirror->entities, *id) != NULL;
        TW_EACH (id, &busy.shown) found->marches += tw_table_get(&mirror->marches, *id) != NULL;
        found->summaries += mirror->summaries.pages.count;
    }
    finish(&busy);
    finish(&other);
}

TEST(test_stream_sends_a_guild_the_same_bytes_whatever_is_under_its_fog) {
    verdict found = {0};
    /* None is in side view, where nothing could be kept from falling into sight. In the last, a
     * channel is let go on the tick that an unseen march through its chunk changes. */
    static const uint64_t seeds[] = {0, 1, 3, 4, 6, 7, 9, 10, 12, 13, 15, 16, 136};
    for (size_t i = 0; i < TW_COUNT(seeds); i++) {
        compare(seeds[i], IN_SIGHT + STRIDE, &found);
        require(!found.first_difference, "an onlooker can tell on tick %d", found.first_difference);
    }
    require(found.insider_differences > 500 && found.strangers > 500 && found.marches > 200 &&
                found.summaries > 200,
            "too little happened: %d, %zu, %zu, %zu", found.insider_differences, found.strangers,
            found.marches, found.summaries);
}

TEST(test_stream_sends_other_bytes_if_the_same_things_are_done_in_sight) {
    for (uint64_t seed = 0; seed < 2; seed++) {
        verdict found = {0};
        compare(3 * seed, SIGHT - 1, &found);
        assert_true(found.first_difference);
    }
}

RUN_TESTS(cmocka_unit_test(test_stream_sends_a_guild_the_same_bytes_whatever_is_under_its_fog),
          cmocka_unit_test(test_stream_sends_other_bytes_if_the_same_things_are_done_in_sight))
