/* Two runs share every open deed, and differ in all that is done in secret. */
#include "support/churn.h"
#include "support/test.h"

enum { WOLVES = 1, RAVENS = 2, UNSEEN_GUILD = 3 };
enum { RAVEN, STRANGER, OUTSIDERS, WOLF = OUTSIDERS, HIDDEN_WOLF, LONER, SEATS };

typedef TW_VEC(tw_entity_id) id_list;

typedef struct {
    test_stage *stage;
    tw_random open, secret;
    id_list shown, unseen;
    tw_entity_id spy; /* It hides, does as it likes, and is shown again as it was. */
    tw_avatar *watcher;
} run;

static tw_entity *pick(const run *self, const id_list *ids, tw_random *random) {
    uint32_t index = tw_random_below(random, (uint32_t)ids->count);
    return tw_entity_get(self->stage->world, ids->items[index]);
}

static run start(uint64_t seed, uint64_t secret) {
    run self = {churn_stage(seed), {seed}, {secret}};
    tw_world *world = self.stage->world;
    self.stage->delay_ticks = seed % 2 * 3;
    static const tw_guild_id guilds[SEATS] = {
        [RAVEN] = RAVENS, [WOLF] = WOLVES, [HIDDEN_WOLF] = WOLVES};
    for (uint32_t i = 0; i < SEATS; i++) {
        tw_entity *body = stage_body(stage_join(self.stage, i, 7));
        tw_entity_set_guild(world, body, guilds[i]);
        tw_entity_set_status(world, body, TW_STATUS_HIDDEN, i == HIDDEN_WOLF);
        id_list *list = i == HIDDEN_WOLF ? &self.unseen : &self.shown;
        tw_vec_push(list, body->id);
    }
    tw_prefab spy = {.head.text = "spy", .size = {TEST_BODY, TEST_BODY}, .speed = TEST_SPEED};
    while (!self.spy)
        self.spy = churn_spawn(world, spy, (tw_placement){.guild = WOLVES}, &self.open);
    self.watcher = tw_avatar_create_watcher(world, tw_camera_at_spawn(world));
    self.watcher->seat = (tw_seat){SEATS, 1};
    self.watcher->rights.roam = true;
    return self;
}

static void finish(run *self) {
    stage_destroy(self->stage);
    tw_vec_clear(&self->shown);
    tw_vec_clear(&self->unseen);
}

static void toggle_the_spy(run *self) {
    tw_world *world = self->stage->world;
    tw_entity *spy = tw_entity_get(world, self->spy);
    bool hidden = spy->status & TW_STATUS_HIDDEN;
    tw_error blocked;
    if (hidden && tw_entity_teleport(world, spy, churn_place(world, &self->open), &blocked)) return;
    tw_entity_steer(world, spy, (tw_point){0});
    tw_entity_set_status(world, spy, TW_STATUS_HIDDEN, !hidden);
}

/* An insider sends no action, since that might be aimed at what it alone sees. */
static void steer(const test_seat *seat, tw_random *random) {
    tw_client_steer(seat->client, test_random_heading(random), true, 0, 0);
}

/* The id is that of something hidden, or of nothing. */
static void guess_at_a_target(run *self) {
    tw_client_action action = {.target = self->unseen.items[self->unseen.count - 1]};
    tw_client_act(self->stage->seats[RAVEN].client, &action, 0);
}

static void act_openly(run *self) {
    tw_world *world = self->stage->world;
    tw_random *random = &self->open;
    uint32_t choice = tw_random_below(random, 24);
    tw_entity *entity = pick(self, &self->shown, random);
    if (choice < 2) {
        tw_placement placement = {.guild = tw_random_below(random, UNSEEN_GUILD)};
        tw_entity_id id = churn_spawn(world, churn_prefab(random), placement, random);
        if (id) tw_vec_push(&self->shown, id);
    } else if (choice < 5) {
        churn_edit(world, random);
    } else if (choice == 5) {
        toggle_the_spy(self);
    } else if (choice < 12) {
        uint32_t index = tw_random_below(random, SEATS);
        if (index < OUTSIDERS) churn_client(&self->stage->seats[index], random);
        if (index == WOLF || index == LONER) steer(&self->stage->seats[index], random);
        if (index == HIDDEN_WOLF) guess_at_a_target(self);
    } else if (entity) {
        if (choice == 12 && !entity->avatar) tw_entity_remove(world, entity);
        if (choice == 13) churn_post(world, entity, random);
        if (choice > 13) churn_entity(world, entity, random);
    }
}

static void keep_secrets_of_the_shown(run *self) {
    tw_world *world = self->stage->world;
    tw_entity *entity = pick(self, &self->shown, &self->secret);
    if (!entity) return;
    churn_field(world, entity, TW_SHOWN_TO_NOBODY, &self->secret);
    if (entity->guild == WOLVES || entity->owner == LONER + 1)
        churn_field(world, entity, TW_SHOWN_TO_GUILD + tw_random_below(&self->secret, 2),
                    &self->secret);
}

static void spawn_unseen(run *self) {
    static const tw_placement allegiances[] = {{.guild = WOLVES},
                                               {.owner = LONER + 1},
                                               {.guild = 0},
                                               {.guild = UNSEEN_GUILD},
                                               {.guild = UNSEEN_GUILD}};
    tw_placement placement = allegiances[tw_random_below(&self->secret, TW_COUNT(allegiances))];
    tw_prefab prefab = churn_prefab(&self->secret);
    prefab.hidden = true;
    if (prefab.monster.temper.leash) prefab.combat.ability_count = 0; /* It would strike out. */
    tw_entity_id id = churn_spawn(self->stage->world, prefab, placement, &self->secret);
    if (id) tw_vec_push(&self->unseen, id);
}

static void act_secretly(run *self) {
    tw_world *world = self->stage->world;
    tw_random *random = &self->secret;
    uint32_t choice = tw_random_below(random, 24);
    tw_entity *entity = pick(self, &self->unseen, random), *spy = tw_entity_get(world, self->spy);
    tw_error blocked;
    if (choice % 8 == 0) {
        tw_point place = churn_place(world, random);
        tw_camera_aim(world, self->watcher, 0, &place);
    }
    if (choice < 3) {
        spawn_unseen(self);
    } else if (choice < 7) {
        keep_secrets_of_the_shown(self);
    } else if (choice < 10) {
        test_seat *seat = &self->stage->seats[HIDDEN_WOLF];
        steer(seat, random);
        if (choice == 8) tw_avatar_resync(world, seat->avatar);
        if (choice == 7)
            tw_entity_teleport(world, stage_body(seat), churn_place(world, random), &blocked);
    } else if (choice == 10) {
        tw_post_chat(world, (tw_recipients){.guild = WOLVES},
                     &(tw_chat){TW_CHAT_GUILD, 0, "wolf", "at dawn"});
    } else if (choice == 11) {
        if (spy->status & TW_STATUS_HIDDEN)
            tw_entity_steer(world, spy, test_random_heading(random));
    } else if (entity) {
        if (choice == 12 && !entity->avatar) tw_entity_remove(world, entity);
        if (choice == 13 || choice == 14) churn_post(world, entity, random);
        if (choice > 18 && entity->guild == UNSEEN_GUILD)
            churn_attack(world, entity, churn_neighbour(world, entity, UNSEEN_GUILD), true, random);
        else if (choice > 14)
            churn_entity(world, entity, random);
    }
}

static void play(run *self, bool with_secrets) {
    for (uint32_t left = tw_random_below(&self->open, 6); left; left--) {
        while (with_secrets && tw_random_below(&self->secret, 2)) act_secretly(self);
        act_openly(self);
    }
    stage_step(self->stage);
}

static bool sent_alike(const run *a, const run *b, uint32_t seat) {
    return stage_sent_alike(a->stage, b->stage, seat);
}

TEST(test_stream_sends_outsiders_the_same_bytes_whatever_is_hidden) {
    enum { TICKS = 400 };
    uint64_t monster_attacks = 0, secret_wounds = 0;
    for (uint64_t seed = 1; seed <= 12; seed++) {
        run busy = start(seed, 100 + seed), other = start(seed, 200 + seed);
        int differences = 0;
        for (int tick = 1; tick <= TICKS; tick++) {
            play(&busy, true);
            play(&other, seed % 4 < 2);
            for (uint32_t seat = 0; seat < OUTSIDERS; seat++)
                require(sent_alike(&busy, &other, seat), "tick %d: seat %u can tell", tick, seat);
            differences += !sent_alike(&busy, &other, WOLF);
        }
        require(differences > TICKS / 20, "an insider could hardly tell: %d", differences);
        monster_attacks += tw_monsters_count(busy.stage->world).attacks;
        TW_EACH (entity, &busy.stage->world->entities)
            secret_wounds += entity->guild == UNSEEN_GUILD && entity->health < entity->max_health;
        finish(&busy);
        finish(&other);
    }
    assert_true(monster_attacks > 10 && secret_wounds > 10);
}

TEST(test_stream_does_not_tell_whether_one_who_is_revealed_was_moving) {
    run runs[] = {start(3, 0), start(3, 0)};
    for (int moving = 0; moving <= 1; moving++) {
        tw_world *world = runs[moving].stage->world;
        tw_point place = stage_body(&runs[moving].stage->seats[RAVEN])->body.position;
        tw_entity *spy = tw_entity_get(world, runs[moving].spy), *other;
        tw_entity_set_status(world, spy, TW_STATUS_HIDDEN, true);
        tw_entity_steer(world, spy, (tw_point){moving * TW_HEADING_FULL, 0});
        for (int i = 0; i < 3; i++) stage_step(runs[moving].stage);
        assert_ok(tw_entity_spawn(world, &(tw_entity_def){.position = place, .size = {1, 1}},
                                  &other, &err));
        spy = tw_entity_get(world, runs[moving].spy);
        assert_ok(tw_entity_teleport(world, spy, place, &err));
        tw_entity_steer(world, spy, (tw_point){0});
        tw_entity_set_status(world, spy, TW_STATUS_HIDDEN, false);
        stage_step(runs[moving].stage);
    }
    assert_true(stage_mentions(&runs[0].stage->seats[RAVEN], "spy"));
    assert_true(sent_alike(&runs[0], &runs[1], RAVEN));
    finish(&runs[0]);
    finish(&runs[1]);
}

TEST(test_interest_of_a_hidden_player_neither_delays_nor_hastens_others) {
    test_stage *stage = stage_open();
    tw_world *world = stage->world;
    const test_seat *spy = stage_join(stage, 0, 0);
    tw_entity_set_status(world, stage_body(spy), TW_STATUS_HIDDEN, true);
    stage_step(stage);
    tw_interest_reset(world, &spy->avatar->interest);
    world->first_loads_left = 100;
    for (int i = 0; i < 8; i++)
        tw_interest_update(world, &spy->avatar->interest, test_centre(28, 28), 3);
    assert_int_equal(world->changes.swaps.count, 2 * 9);
    assert_int_equal(world->first_loads_left, 100);
    tw_interest_update(world, &stage_join(stage, 1, 0)->avatar->interest, test_centre(28, 28), 3);
    assert_int_equal(world->first_loads_left, 100 - 8);
    stage_destroy(stage);
}

RUN_TESTS(cmocka_unit_test(test_stream_does_not_tell_whether_one_who_is_revealed_was_moving),
          cmocka_unit_test(test_interest_of_a_hidden_player_neither_delays_nor_hastens_others),
          cmocka_unit_test(test_stream_sends_outsiders_the_same_bytes_whatever_is_hidden))
