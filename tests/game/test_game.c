/* The realm, through a game with no sockets: methods go in, and ticks are taken by hand. */
#include "app/methods/methods.h"
#include "base/text.h"
#include "game/game.h"
#include "realm/chat.h"
#include "realm/travel.h"
#include "support/files.h"
#include "support/test.h"
#include "support/worlds.h"
#include "world/edit.h"

#include <unistd.h>

/* Cells are 16 pixels. The walls are at 0,0 and 1,0; `door` is at 5.5,2.5. */
static const char *map_file(const char *name) {
    return test_file(
        name, "<map width='8' height='4' tilewidth='16' tileheight='16'>"
              "<tileset firstgid='1' name='t' tilecount='4'><image source='t.png'/></tileset>"
              "<layer name='walls'><data encoding='csv'>"
              "2,2,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0</data></layer>"
              "<objectgroup><object name='spawn' x='24' y='40'/><object name='door' x='88' y='40'/>"
              "</objectgroup></map>");
}

typedef struct {
    tw_config config;
    tw_game game;
    tw_world *town, *crypt;
    tw_world *calling; /* Whose rules the next methods come from; NULL for an operator. */
    json_t *result;
    uint32_t seats;
} fixture;

static int set_up(void **state) {
    fixture *f = *state = tw_alloc(1, sizeof *f);
    tw_config_init(&f->config);
    const char *paths[] = {map_file("town.tmx"), map_file("crypt.tmx")};
    for (size_t i = 0; i < TW_COUNT(paths); i++)
        json_array_append_new(f->config.values[TW_KEY_MAPS], json_string(paths[i]));
    assert_ok(tw_config_set_text(&f->config, TW_KEY_INSTANCES, "8", &err));
    tw_game_init(&f->game, &f->config, tw_methods(NULL), 0);
    assert_ok(tw_game_load(&f->game, &f->config, &err));
    for (size_t i = 0; i < TW_COUNT(paths); i++) unlink(paths[i]);
    f->town = f->game.realm.worlds.items[0];
    f->crypt = f->game.realm.worlds.items[1];
    return 0;
}

static int tear_down(void **state) {
    fixture *f = *state;
    tw_game_clear(&f->game);
    tw_config_clear(&f->config);
    json_decref(f->result);
    free(f);
    return 0;
}

static void steps(fixture *f, int count) {
    while (count--) {
        tw_batch *batch = tw_batch_create(f->game.realm.tick + 1, 0, 0);
        tw_game_step(&f->game, (int64_t)batch->tick * 50, batch);
        tw_batch_release(batch);
    }
}

/* NULL if it is refused. */
static tw_player *join(fixture *f, const char *map) {
    tw_seat seat = {f->seats++, 1};
    tw_game_apply(&f->game, &(tw_event){TW_EVENT_JOIN, seat, .login.map = (char *)map});
    return tw_realm_seated(&f->game.realm, seat);
}

/* JSON in these tests has single quotes. */
static json_t *parse(const char *quoted) {
    char *text = tw_strdup(quoted);
    for (char *quote; (quote = strchr(text, '\''));) *quote = '"';
    json_t *value = json_loads(text, JSON_DECODE_ANY, NULL);
    require(value, "not JSON: %s", text);
    free(text);
    return value;
}

static tw_status try(fixture *f, const char *name, const char *quoted, tw_error *err) {
    tw_caller caller = {&f->game.realm, f->calling};
    const tw_method *method;
    TW_TRY(tw_rpc_find(&(tw_rpc){{{tw_api_groups}}}, name, &method, err));
    json_t *params = parse(quoted);
    json_decref(f->result);
    f->result = NULL;
    tw_status status = tw_rpc_check(method, params, err);
    if (status == TW_OK) status = method->run(&caller, params, &f->result, err);
    json_decref(params);
    return status;
}

static json_t *call(fixture *f, const char *name, const char *quoted) {
    assert_ok(try(f, name, quoted, &err));
    return f->result;
}

static void assert_json(const json_t *value, const char *quoted) {
    json_t *expected = parse(quoted);
    require(json_equal(value, expected), "got %s", json_dumps(value, JSON_ENCODE_ANY));
    json_decref(expected);
}

static void assert_last_event(fixture *f, const char *type, const char *data) {
    char params[64];
    tw_text_format(params, sizeof params, "{'after': %d}", (int)f->game.realm.journal.last_seq - 1);
    const json_t *event = json_array_get(call(f, "event.list", params), 0);
    assert_string_equal(json_string_value(json_object_get(event, "type")), type);
    if (data) assert_json(json_object_get(event, "data"), data);
}

static void assert_at(const tw_player *player, const char *map, int32_t x, int32_t y) {
    assert_string_equal(player->world->map->name, map);
    assert_point(tw_player_body(player)->body.position, test_centre(x, y).x, test_centre(x, y).y);
}

static tw_world *world_named(fixture *f, const char *name) {
    tw_world *world = NULL;
    tw_error missing;
    tw_realm_find_world(&f->game.realm, name, &world, &missing);
    return world;
}

#define GAME_TEST(name)                                                                            \
    static void name##_body(fixture *f);                                                           \
    TEST(name) {                                                                                   \
        name##_body(*state);                                                                       \
    }                                                                                              \
    static void name##_body(fixture *f)

GAME_TEST(test_game_guild_reaches_all_that_a_player_owns_on_every_map) {
    tw_player *player = join(f, "");
    call(f, "guild.create", "{'guild': 'Wolves'}");
    tw_entity_id pet = (tw_entity_id)json_integer_value(
        call(f, "entity.spawn", "{'map': 'crypt', 'kind': 'pet', 'x': 3, 'y': 3, 'owner': 1}"));
    tw_entity_id flag = (tw_entity_id)json_integer_value(call(
        f, "entity.spawn", "{'map': 'town', 'kind': 'flag', 'x': 3, 'y': 3, 'guild': 'wolves'}"));
    call(f, "guild.join", "{'player': 1, 'guild': 'WOLVES'}");
    assert_last_event(f, "guild.joined", "{'player': 1, 'name': 'guest-1', 'guild': 'Wolves'}");
    assert_int_equal(tw_player_body(player)->guild, 1);
    assert_int_equal(tw_entity_get(f->crypt, pet)->guild, 1);
    join(f, "");
    assert_json(call(f, "guild.list", "{}"), "[{'name': 'Wolves', 'members': 1}]");
    assert_int_equal(json_array_size(call(f, "guild.members", "{'guild': 'Wolves'}")), 1);
    assert_json(call(f, "guild.count", "{'guild': 'Wolves'}"), "1");

    call(f, "guild.join", "{'player': 2, 'guild': 'Wolves'}");
    assert_json(call(f, "guild.count", "{'guild': 'Wolves'}"), "2");
    tw_realm_leave(&f->game.realm, tw_table_get(&f->game.realm.players, 2));
    call(f, "guild.leave", "{'player': 1}");
    assert_json(call(f, "guild.count", "{'guild': 'Wolves'}"), "0");
    assert_int_equal(tw_entity_get(f->crypt, pet)->guild, 0);
    call(f, "guild.join", "{'player': 1, 'guild': 'Wolves'}");
    call(f, "guild.disband", "{'guild': 'Wolves'}");
    assert_false(player->guild || tw_player_body(player)->guild ||
                 tw_entity_get(f->crypt, pet)->guild || tw_entity_get(f->town, flag)->guild);
    assert_fails(try(f, "guild.get", "{'guild': 'Wolves'}", &err), TW_ERR_NOT_FOUND, "Wolves");
}

GAME_TEST(test_game_relations_span_maps_and_strangers_do_not) {
    call(f, "guild.create", "{'guild': 'a'}");
    call(f, "guild.create", "{'guild': 'b'}");
    call(f, "guild.set_strangers", "{'map': 'crypt', 'relation': 'enemy'}");
    const char *in_town = "{'map': 'town', 'guild': 'a', 'other': 'b'}";
    const char *in_crypt = "{'map': 'crypt', 'guild': 'a', 'other': 'b'}";
    assert_json(call(f, "guild.relation", in_town), "'neutral'");
    assert_json(call(f, "guild.relation", in_crypt), "'enemy'");
    call(f, "guild.relate", "{'guild': 'b', 'other': 'a', 'relation': 'ally'}");
    assert_json(call(f, "guild.relation", in_crypt), "'ally'");
    assert_json(call(f, "guild.get", "{'guild': 'A'}"),
                "{'name': 'a', 'relations': {'b': 'ally'}}");
    call(f, "guild.relate", "{'guild': 'b', 'other': 'a', 'relation': 'strangers'}");
    assert_json(call(f, "guild.relation", in_crypt), "'enemy'");
}

static tw_outcome say(fixture *f, tw_player *player, tw_chat_scope scope) {
    return tw_chat_say(&f->game.realm, player, scope, "hello", 1);
}

GAME_TEST(test_game_chat_is_earned_by_the_tick) {
    tw_player *player = join(f, "");
    steps(f, 500); /* Silence earns no more than a burst. */
    assert_int_equal(say(f, player, TW_CHAT_GUILD), TW_NO_GUILD);
    for (int i = 0; i < 5; i++) assert_int_equal(say(f, player, TW_CHAT_MAP), TW_DONE);
    call(f, "player.move", "{'id': 1, 'to': 'crypt'}");
    for (int tick = 0; tick <= 60; tick++, steps(f, 1))
        assert_int_equal(say(f, player, TW_CHAT_LOCAL),
                         tick && tick % 20 == 0 ? TW_DONE : TW_TOO_FAST);

    call(f, "chat.mute", "{'player': 1, 'seconds': 2}");
    steps(f, 39);
    assert_int_equal(say(f, player, TW_CHAT_LOCAL), TW_VETOED);
    steps(f, 1);
    assert_int_equal(say(f, player, TW_CHAT_LOCAL), TW_DONE);
}

GAME_TEST(test_game_hidden_chat_uses_none_of_the_crowds_share) {
    tw_player *spy = join(f, "");
    tw_entity_set_status(f->town, tw_player_body(spy), TW_STATUS_HIDDEN, true);
    assert_int_equal(say(f, spy, TW_CHAT_LOCAL), TW_DONE);
    for (int i = 0; i < TW_CHAT_PUBLIC_LINES_PER_TICK; i++)
        assert_int_equal(say(f, join(f, ""), TW_CHAT_LOCAL), TW_DONE);
    tw_player *late = join(f, "");
    assert_int_equal(say(f, late, TW_CHAT_MAP), TW_TOO_FAST);
    assert_int_equal(say(f, spy, TW_CHAT_LOCAL), TW_DONE);
    assert_int_equal(say(f, join(f, "crypt"), TW_CHAT_MAP), TW_DONE);
    steps(f, 1);
    assert_int_equal(say(f, late, TW_CHAT_MAP), TW_DONE);
}

GAME_TEST(test_game_move_answers_the_actions_that_it_drops) {
    call(f, "prefab.define", "{'map': 'town', 'name': 'player', 'health': 9}");
    tw_player *mover = join(f, ""), *other = join(f, "");
    tw_combat_order(f->town, mover->avatar, &(tw_action){.sequence = 7});
    tw_combat_order(f->town, other->avatar, &(tw_action){.sequence = 8});
    call(f, "player.move", "{'id': 1, 'to': 'crypt'}");
    const tw_post_item *item = tw_post_find(f->crypt, mover->avatar->news.post, TW_POST_RESULT);
    assert_non_null(item);
    assert_int_equal(item->result.sequence, 7);
    assert_int_equal(item->result.outcome, TW_STALE);
    tw_world_step(f->town);
    item = tw_post_find(f->town, other->avatar->news.post, TW_POST_RESULT);
    assert_non_null(item);
    assert_int_equal(item->result.outcome, TW_NO_SUCH_ABILITY);
}

GAME_TEST(test_game_move_keeps_the_player_and_voids_its_inputs) {
    tw_player *player = join(f, "");
    call(f, "guild.create", "{'guild': 'Wolves'}");
    call(f, "guild.join", "{'player': 1, 'guild': 'Wolves'}");
    call(f, "entity.set", "{'map': 'town', 'id': 1, 'fields': {'gold': 7}}");
    tw_event walk = {TW_EVENT_INPUT, player->avatar->seat,
                     .input = {.sequence = 9, .heading = {TW_HEADING_FULL, 0}}};
    tw_game_apply(&f->game, &walk);
    call(f, "player.move", "{'id': 1, 'to': 'crypt', 'object': 'door'}");
    tw_game_apply(&f->game, &walk);
    steps(f, 3);
    assert_at(player, "crypt", 5, 2);
    assert_int_equal(player->avatar->sequence, 9);
    assert_int_equal(tw_player_body(player)->guild, 1);
    assert_json(tw_player_body(player)->fields.values, "{'gold': 7}");
    assert_int_equal(f->town->entity_count, 0);
    assert_last_event(f, "player.moved",
                      "{'player': 1, 'name': 'guest-1', 'guild': 'Wolves', 'from': 'town'}");
    call(f, "player.move", "{'id': 1, 'x': 6.5, 'y': 1.5}");
    assert_at(player, "crypt", 6, 1);
    call(f, "player.move", "{'id': 1, 'to': 'town'}");
    assert_at(player, "town", 1, 2);
}

GAME_TEST(test_game_death_is_noted_even_if_the_player_goes_at_once) {
    call(f, "prefab.define", "{'map': 'town', 'name': 'player', 'health': 10}");
    tw_player *player = join(f, "");
    call(f, "combat.kill", "{'map': 'town', 'id': 1}");
    tw_realm_kick(&f->game.realm, player, "");
    steps(f, 1);
    assert_json(json_object_get(json_array_get(call(f, "event.list", "{'after': 1}"), 0), "type"),
                "'player.died'");
    assert_last_event(f, "player.left", "{'player': 1, 'name': 'guest-1'}");
}

GAME_TEST(test_game_failed_move_leaves_the_player_where_it_was) {
    tw_player *player = join(f, "");
    const tw_avatar *avatar = player->avatar;
    assert_fails(try(f, "player.move", "{'id': 1, 'to': 'moon'}", &err), TW_ERR_NOT_FOUND, "moon");
    assert_fails(try(f, "player.move", "{'id': 1, 'x': 3}", &err), TW_ERR_ARGUMENT, "both x and y");
    assert_fails(try(f, "player.move", "{'id': 1, 'to': 'crypt', 'x': 9, 'y': 1}", &err),
                 TW_ERR_BLOCKED, "9,1 is off map crypt");
    assert_fails(try(f, "player.move", "{'id': 1, 'to': 'crypt', 'object': 'gap'}", &err),
                 TW_ERR_NOT_FOUND, "no object named \"gap\"");

    /* Fields that are private here would be too many to show there. */
    char text[TW_FIELDS_MAX_SHOWN_BYTES + 1] = "";
    json_t *fields = json_pack("{s:s}", "tale", memset(text, 'x', sizeof text - 1));
    assert_ok(tw_fields_update(f->town, tw_player_body(player), fields, &err));
    json_decref(fields);
    call(f, "field.define", "{'map': 'crypt', 'name': 'tale', 'to': 'everyone'}");
    assert_fails(try(f, "player.move", "{'id': 1, 'to': 'crypt'}", &err), TW_ERR_LIMIT, "4096");
    assert_int_equal(f->crypt->entity_count, 0);

    assert_ok(tw_edit_fill(f->crypt, 0, f->crypt->map->cells, WALL_GID, &err));
    f->calling = f->town;
    call(f, "player.move", "{'id': 1, 'to': 'crypt', 'object': 'door'}");
    steps(f, 2);
    assert_last_event(f, "player.move_failed",
                      "{'player': 1, 'name': 'guest-1', 'to': 'crypt', "
                      "'reason': 'map crypt has no room for a player near 5.5,2.5'}");
    assert_ptr_equal(player->avatar, avatar);
    assert_at(player, "town", 1, 2);
}

GAME_TEST(test_game_rules_moves_and_kicks_wait_for_the_step_and_their_turn) {
    enum { COUNT = TW_TRAVEL_MOVES_PER_TICK + 10 };
    for (int i = 0; i < COUNT; i++) join(f, "");
    f->calling = f->town;
    call(f, "player.kick", "{'id': 1, 'reason': 'cheat'}");
    for (int id = COUNT; id > 0; id--) {
        char params[64];
        tw_text_format(params, sizeof params, "{'id': %d, 'to': 'crypt'}", id);
        call(f, "player.move", params);
    }
    tw_game_apply(&f->game, &(tw_event){TW_EVENT_LEAVE, {1, 1}});
    assert_int_equal(f->town->avatars.count, COUNT - 1);
    steps(f, 1);
    assert_int_equal(f->crypt->avatars.count, TW_TRAVEL_MOVES_PER_TICK);
    assert_true(tw_avatar_of(f->crypt, 11) && tw_avatar_of(f->town, 10));
    steps(f, 1);
    assert_int_equal(f->crypt->avatars.count, COUNT - 2);
    assert_int_equal(f->game.realm.dismissals.count, 1);
    assert_string_equal(f->game.realm.dismissals.items[0].text, "cheat");
}

static uint32_t wall_at(const tw_world *world, int32_t x, int32_t y) {
    return tw_tiles_get(world->map->layers.items[0].tiles, (tw_point){x, y});
}

GAME_TEST(test_game_instance_is_its_map_as_the_file_had_it) {
    call(f, "tile.set", "{'map': 'crypt', 'x': 0, 'y': 0, 'gid': 0}");
    assert_json(call(f, "instance.create", "{'of': 'crypt'}"), "'crypt#1'");
    call(f, "tile.set", "{'map': 'crypt#1', 'x': 7, 'y': 3, 'gid': 3}");
    assert_int_equal(wall_at(f->crypt, 7, 3), 0);
    assert_null(join(f, "crypt#1"));
    tw_game_remove_world(&f->game, f->crypt, false);
    assert_json(call(f, "instance.create", "{'of': 'crypt#1'}"), "'crypt#2'");
    steps(f, 1);
    const tw_world *first = world_named(f, "crypt#1"), *second = world_named(f, "crypt#2");
    assert_true(wall_at(first, 0, 0) == 2 && wall_at(first, 7, 3) == 3);
    assert_true(wall_at(second, 0, 0) == 2 && wall_at(second, 7, 3) == 0);
    assert_int_not_equal(first->config.seed, second->config.seed);
    assert_ptr_equal(world_named(f, NULL), f->town);
}

GAME_TEST(test_game_instances_open_in_turn_up_to_their_limit) {
    tw_player *player = join(f, "");
    f->calling = f->town;
    assert_fails(try(f, "instance.create", "{'of': 'crypt', 'name': 'town'}", &err), TW_ERR_BLOCKED,
                 "taken");
    call(f, "instance.create", "{'of': 'crypt', 'name': 'crypt#2'}");
    for (int i = 0; i < 7; i++) call(f, "instance.create", "{'of': 'crypt'}");
    assert_json(f->result, "'crypt#9'");
    assert_fails(try(f, "instance.create", "{'of': 'crypt'}", &err), TW_ERR_BLOCKED,
                 "limits.instances");
    call(f, "player.move", "{'id': 1, 'to': 'crypt#9'}");
    steps(f, 3);
    assert_int_equal(f->game.realm.worlds.count, 2 + 6);
    assert_at(player, "town", 1, 2);
    steps(f, 1);
    assert_at(player, "crypt#9", 1, 2);
}

GAME_TEST(test_game_instance_whose_map_has_gone_fails_aloud) {
    tw_player *player = join(f, "");
    f->calling = f->town;
    call(f, "instance.create", "{'of': 'crypt', 'name': 'a'}");
    call(f, "player.move", "{'id': 1, 'to': 'a'}");
    tw_game_remove_world(&f->game, f->crypt, false);
    steps(f, 1);
    assert_json(json_object_get(json_array_get(call(f, "event.list", "{'after': 1}"), 0), "type"),
                "'instance.failed'");
    assert_last_event(f, "player.move_failed", NULL);
    assert_json(call(f, "instance.list", "{}"), "[]");
    assert_at(player, "town", 1, 2);
}

GAME_TEST(test_game_ending_instance_sends_players_home_or_as_near_as_it_can) {
    tw_player *players[] = {join(f, ""), join(f, ""), join(f, "")};
    for (size_t i = 0; i < TW_COUNT(players); i++) {
        char params[100];
        tw_text_format(params, sizeof params,
                       "{'of': 'town', 'name': '%zu', 'home': 'crypt', 'home_object': 'door'}", i);
        call(f, "instance.create", params);
        tw_text_format(params, sizeof params, "{'id': %zu, 'to': '%zu'}", i + 1, i);
        call(f, "player.move", params);
    }
    call(f, "instance.destroy", "{'name': '0'}");
    assert_fails(try(f, "player.move", "{'id': 2, 'to': '0'}", &err), TW_ERR_NOT_FOUND, "ending");
    steps(f, 1);
    assert_at(players[0], "crypt", 5, 2);
    steps(f, 1);
    assert_null(world_named(f, "0"));

    tw_game_remove_world(&f->game, f->crypt, false);
    call(f, "instance.destroy", "{'name': '1'}");
    steps(f, 1);
    assert_at(players[1], "town", 1, 2);

    tw_game_remove_world(&f->game, f->town, false);
    call(f, "instance.destroy", "{'name': '2'}");
    steps(f, 2);
    assert_int_equal(f->game.realm.worlds.count, 0);
    assert_int_equal(f->game.realm.dismissals.count, 3);
}

GAME_TEST(test_game_instance_lingers_once_empty) {
    join(f, "");
    call(f, "instance.create", "{'of': 'crypt', 'name': 'unvisited', 'linger': 0}");
    call(f, "instance.create", "{'of': 'crypt', 'name': 'visited', 'linger': 1}");
    call(f, "instance.create", "{'of': 'crypt', 'name': 'lasting'}");
    for (int visit = 0; visit < 2; visit++) {
        f->calling = f->town; /* The second is asked for on the very tick that it would end. */
        call(f, "player.move", "{'id': 1, 'to': 'visited'}");
        steps(f, 30);
        f->calling = NULL;
        call(f, "player.move", "{'id': 1, 'to': 'town'}");
        steps(f, 20);
        assert_non_null(world_named(f, "visited"));
    }
    steps(f, 1);
    assert_null(world_named(f, "visited"));
    steps(f, 60 * 20 - (int)f->game.realm.tick);
    assert_non_null(world_named(f, "unvisited"));
    steps(f, 1);
    assert_null(world_named(f, "unvisited"));
    assert_non_null(world_named(f, "lasting"));
}

GAME_TEST(test_game_has_each_player_in_one_world_whatever_is_asked) {
    static const char *const maps[] = {"town", "crypt", "a", "b", "c"};
    static const struct {
        const char *method, *params;
    } asks[] = {{"player.move", "{'to': '%s', 'id': %u}"},
                {"player.move", "{'to': '%s', 'id': %u, 'object': 'door'}"},
                {"player.kick", "{'reason': '%s', 'id': %u}"},
                {"instance.create", "{'name': '%s', 'of': 'crypt', 'linger': 0.0%u}"},
                {"instance.create", "{'name': '%s', 'of': 'a', 'home': 'b', 'data': %u}"},
                {"instance.destroy", "{'name': '%s'}"},
                {"guild.create", "{'guild': '%s'}"},
                {"guild.join", "{'guild': '%s', 'player': %u}"},
                {"guild.disband", "{'guild': '%s'}"}};
    const tw_realm *realm = &f->game.realm;
    tw_random random = {1};
    size_t seen_in_instances = 0;
    for (int round = 0; round < 4000; round++) {
        if (realm->players.count < 8) join(f, "");
        uint32_t ask = tw_random_below(&random, TW_COUNT(asks));
        const char *name = maps[tw_random_below(&random, TW_COUNT(maps))];
        char params[100];
        tw_text_format(params, sizeof params, asks[ask].params, name,
                       realm->last_player_id - tw_random_below(&random, TW_MIN(f->seats, 8)));
        f->calling = tw_random_below(&random, 2) ? f->town : NULL;
        tw_error err;
        require(try(f, asks[ask].method, params, &err) != TW_ERR_ARGUMENT, "%s", err.message);
        steps(f, tw_random_below(&random, 3) == 0);

        size_t avatars = 0;
        TW_EACH (world, &realm->worlds) {
            TW_EACH (avatar, &(*world)->avatars) {
                const tw_player *player = tw_realm_seated(realm, (*avatar)->seat);
                require(player && player->world == *world && player->avatar == *avatar &&
                            tw_player_body(player)->guild == player->guild &&
                            (!player->guild || tw_guilds_get(&realm->guilds, player->guild)),
                        "round %d", round);
                seen_in_instances += *world != f->town && *world != f->crypt;
                avatars++;
            }
        }
        assert_int_equal(avatars, realm->players.count);
    }
    assert_true(seen_in_instances > 100);
}

#define WITH_GAME(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

RUN_TESTS(WITH_GAME(test_game_guild_reaches_all_that_a_player_owns_on_every_map),
          WITH_GAME(test_game_relations_span_maps_and_strangers_do_not),
          WITH_GAME(test_game_chat_is_earned_by_the_tick),
          WITH_GAME(test_game_hidden_chat_uses_none_of_the_crowds_share),
          WITH_GAME(test_game_move_answers_the_actions_that_it_drops),
          WITH_GAME(test_game_move_keeps_the_player_and_voids_its_inputs),
          WITH_GAME(test_game_death_is_noted_even_if_the_player_goes_at_once),
          WITH_GAME(test_game_failed_move_leaves_the_player_where_it_was),
          WITH_GAME(test_game_rules_moves_and_kicks_wait_for_the_step_and_their_turn),
          WITH_GAME(test_game_instance_is_its_map_as_the_file_had_it),
          WITH_GAME(test_game_instances_open_in_turn_up_to_their_limit),
          WITH_GAME(test_game_instance_whose_map_has_gone_fails_aloud),
          WITH_GAME(test_game_ending_instance_sends_players_home_or_as_near_as_it_can),
          WITH_GAME(test_game_instance_lingers_once_empty),
          WITH_GAME(test_game_has_each_player_in_one_world_whatever_is_asked))
