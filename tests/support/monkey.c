#include "support/monkey.h"

#include "app/methods/methods.h"
#include "base/text.h"
#include "base/varint.h"
#include "realm/travel.h"
#include "support/files.h"
#include "support/frontier.h"
#include "support/test.h"

#include <inttypes.h>

enum { SIDE = 40, MAX_CALLS = 64, TICKS_PER_RELOAD = 100 };

static const char rules[] =
    "local state = tw.state\n"
    "tw.ability.define('hit', {damage = 9, range = 3, cooldown = 0.3, terrain_damage = 20})\n"
    "tw.ability.define('dart', {kind = 'projectile', damage = 7, range = 12, speed = 6,"
    "  cooldown = 0.5, slow = 0.5, homing = true})\n"
    "tw.ability.define('boom', {kind = 'area', damage = 12, range = 8, radius = 3, cooldown = 1,"
    "  knockback = 2, stun = 0.3, terrain_damage = 30})\n"
    "tw.prefab.define('player', {health = 60, regeneration = 4, corpse = 0.5, fields = {gold = 9},"
    "  abilities = {'hit', 'dart', 'boom'}})\n"
    "tw.prefab.define('rat', {health = 25, speed = 3, wander = 4, aggro = 6, corpse = 0.4,"
    "  abilities = {'hit', 'dart'}})\n"
    "tw.prefab.define('nest', {spawns = 'rat', spawn_count = 3, spawn_delay = 1})\n"
    "tw.prefab.define('cart', {health = 40, speed = 2, collider = 'block'})\n"
    "tw.prefab.define('aura', {speed = 2, size = 3, collider = 'trigger'})\n"
    "tw.prefab.define('gate', {health = 40})\n"
    "tw.field.define('gold', 'owner')\n"
    "tw.terrain.define('rubble', {layer = 'walls', health = 40, regrow = 2})\n"
    "local function note(e)\n"
    "  state.count = state.count + 1\n"
    "  state.log[state.count % 150] = {e.entity or e.target, math.random(1000)}\n"
    "end\n"
    "for _, hook in ipairs({'join', 'leave', 'enter', 'exit', 'arrive', 'action', 'damage',"
    "  'respawn', 'spawn', 'broken', 'regrown', 'chat'}) do tw.on[hook] = note end\n"
    "tw.timers.note = note\n"
    "function tw.on.load() state.count, state.log = 0, {} tw.timer.every(0.7, 'note') end\n"
    "function tw.on.death(e) tw.event.emit('died', {data = {e.target, state.count}}) end\n"
    "function tw.on.adjust_damage(e) return e.amount + state.count % 3 end\n"
    "function tw.messages.flood() for _ = 1, 8 do tw.timer.after(0, 'toil') end end\n"
    "function tw.timers.toil(e) for _ = 1, 6000 do end note(e) end\n"
    "function tw.messages.roam(e)\n"
    "  local all = tw.instance.list()\n"
    "  pcall(tw.player.move, e.player, {to = #all > 0 and all[#all].name or 'town'})\n"
    "end\n"
    "function tw.messages.enlist(e) if e.player % 5 == 0 then tw.player.kick(e.player) end end\n";

static const test_call medley_calls[] = {
    {"entity.spawn", "'kind': 'rat', 'x': $x, 'y': $x"},
    {"entity.spawn", "'kind': 'cart', 'x': $x, 'y': $x, 'dx': 1, 'owner': $p"},
    {"entity.spawn", "'kind': 'aura', 'x': $x, 'y': $x, 'dy': -1, 'with': {'hidden': true}"},
    {"entity.spawn", "'kind': 'kind$n', 'x': $x, 'y': $x, 'guild': 'G$n'"},
    {"entity.spawn", "'kind': 'nest', 'x': $x, 'y': $x"},
    {"entity.remove", "'id': $e"},
    {"entity.remove", "'id': $e"},
    {"entity.set", "'id': $e, 'hidden': true"},
    {"entity.set", "'id': $e, 'hidden': false, 'speed': $n"},
    {"entity.set", "'id': $e, 'guild': 'G$n'"},
    {"entity.steer", "'id': $e, 'dx': -1, 'dy': 0.$n"},
    {"entity.teleport", "'id': $e, 'x': $x, 'y': $x, 'near': true"},
    {"entity.go", "'id': $e, 'x': $x, 'y': $x"},
    {"entity.stop", "'id': $e"},
    {"field.define", "'name': 'f$n', 'to': 'guild'"},
    {"field.set", "'id': $e, 'name': 'f$n', 'value': {'z': $x, 'a': ['é']}"},
    {"prefab.define", "'name': 'kind$n', 'health': 1$n, 'speed': $n"},
    {"ability.define", "'name': 'spell$n', 'damage': 1$n, 'range': 9"},
    {"combat.set_abilities", "'id': $e, 'abilities': ['boom', 'spell$n']"},
    {"combat.set_health", "'id': $e, 'health': 1$n, 'max': 50"},
    {"combat.set_cooldown", "'id': $e, 'ability': 'hit', 'seconds': $n"},
    {"combat.set_invulnerable", "'id': $e, 'on': true, 'seconds': 1"},
    {"combat.set_respawn", "'id': $e, 'x': $x, 'y': $x"},
    {"combat.use", "'id': $e, 'ability': 'dart', 'x': $x, 'y': $x"},
    {"combat.damage", "'id': $e, 'amount': 1$n, 'attacker': $e"},
    {"combat.heal", "'id': $e, 'amount': 5"},
    {"combat.hinder", "'id': $e, 'slow': 0.5, 'stun': 0.2"},
    {"combat.cleanse", "'id': $e"},
    {"combat.kill", "'id': $e"},
    {"combat.revive", "'id': $e"},
    {"monster.provoke", "'id': $e, 'target': $e"},
    {"monster.calm", "'id': $e"},
    {"monster.send", "'id': $e, 'x': $x, 'y': $x"},
    {"spawner.set", "'id': $e, 'count': $n, 'delay': 0.5"},
    {"spawner.fill", "'id': $e"},
    {"region.create", "'name': 'r$n', 'x': $x, 'y': $x, 'width': 9, 'height': 7"},
    {"portal.create", "'name': 'p', 'x': $x, 'y': $x, 'to_x': $x, 'to_y': $x"},
    {"gate.create", "'name': 'g$n', 'x': $x, 'y': $x, 'height': 4"},
    {"gate.open", "'gate': 'g$n'"},
    {"gate.close", "'gate': 'g$n'"},
    {"weather.set", "'name': 'rain$n'"},
    {"weather.set", "'name': 'fog', 'region': 'r$n', 'intensity': 0.$n"},
    {"tile.fill", "'layer': 'walls', 'x': $c, 'y': $c, 'width': 3, 'height': 2, 'gid': $n"},
    {"terrain.damage", "'x': $c, 'y': 20, 'amount': 2$n"},
    {"layer.show", "'layer': 'walls', 'visible': false"},
    {"timer.after", "'seconds': $n, 'name': 'note', 'id': 't$n', 'data': [$x]"},
    {"timer.schedule", "'name': 'note', 'cron': '* * * * *', 'id': 's$n'"},
    {"timer.at", "'time': 180000000$c, 'name': 'note'"},
    {"timer.cancel", "'id': 't$n'"},
    {"guild.set_strangers", "'relation': 'enemy'"},
    {"guild.create", "'guild': 'G$n'"},
    {"guild.create", "'guild': 'G$n'"},
    {"guild.join", "'player': $p, 'guild': 'G$n'"},
    {"guild.relate", "'guild': 'G$n', 'other': 'G$n', 'relation': 'ally'"},
    {"guild.disband", "'guild': 'G0'"},
    {"chat.mute", "'player': $p, 'seconds': 1"},
    {"instance.create", "'of': 'crypt', 'name': 'i$n', 'linger': 1, 'data': {'level': $n}"},
    {"instance.destroy", "'name': 'i0'"},
    {"player.move", "'id': $p, 'to': 'i$n'"},
    {"player.move", "'id': $p, 'to': 'crypt', 'x': $x, 'y': $x"},
    {0},
};

static bool succeeded[TEST_FRONTIER + 1][MAX_CALLS];

static const test_call *calls_of(test_scene scene, uint32_t *count) {
    const test_call *calls = scene == TEST_FRONTIER ? test_frontier_calls : medley_calls;
    for (*count = 0; calls[*count].method;) ++*count;
    assert_true(*count <= MAX_CALLS);
    return calls;
}

void test_monkey_require_coverage(test_scene scene) {
    uint32_t count;
    const test_call *calls = calls_of(scene, &count);
    for (size_t i = 0; i < count; i++)
        require(succeeded[scene][i], "%s {%s} never succeeded", calls[i].method, calls[i].members);
}

uint64_t test_setting(const char *name, uint64_t usual) {
    const char *text = getenv(name);
    return text ? strtoull(text, NULL, 10) : usual;
}

/* A broken wall runs across the middle. The portal is beside the spawn. */
static const char *medley_map(const char *file, const char *neighbour) {
    char cells[2 * SIDE * SIDE];
    for (size_t i = 0; i < SIDE * SIDE; i++) {
        cells[2 * i] = (i / SIDE == SIDE / 2 && i % 8 < 6) || i % 53 == 0 ? '1' : '0';
        cells[2 * i + 1] = i + 1 < SIDE * SIDE ? ',' : 0;
    }
    return test_file(
        file,
        "<map width='%d' height='%d' tilewidth='16' tileheight='16'>"
        "<tileset firstgid='1' name='t' tilecount='4'><image source='t.png'/></tileset>"
        "<layer name='walls'><data encoding='csv'>%s</data></layer><objectgroup>"
        "<object id='1' name='spawn' x='240' y='240' width='96' height='64'/>"
        "<object id='2' name='yard' type='region' x='200' y='200' width='120' height='200'/>"
        "<object id='3' type='nest' x='330' y='230' width='60' height='60'/>"
        "<object id='4' name='g0' type='gate' x='352' y='320' width='32' height='16'/>"
        "<object id='5' type='portal' x='190' y='240' width='16' height='80'><properties>"
        "<property name='to_map' value='%s'/></properties></object></objectgroup></map>",
        SIDE, SIDE, cells, neighbour);
}

static void set(test_monkey *monkey, tw_key key, const char *text) {
    assert_ok(tw_config_set_text(&monkey->config, key, text, &err));
}

static void set_medley(test_monkey *monkey) {
    static const char *const gaits[] = {"free", "cells", "free", "side"};
    json_t *maps = monkey->config.values[TW_KEY_MAPS];
    json_array_append_new(maps, json_string(medley_map("town.tmx", "crypt")));
    json_array_append_new(maps, json_string(medley_map("crypt.tmx", "town")));
    set(monkey, TW_KEY_RULES_FILE, test_file("medley.lua", "%s", rules));
    set(monkey, TW_KEY_MOVEMENT_MODE, gaits[monkey->seed % TW_COUNT(gaits)]);
    /* So that hooks and routes have to wait, and chunks are many. */
    set(monkey, TW_KEY_RULES_INSTRUCTIONS, "20000");
    set(monkey, TW_KEY_PATH_NODES, "1000");
    set(monkey, TW_KEY_CHUNK_SIZE, "8");
    set(monkey, TW_KEY_AUTH_GRACE_MS, "1000");
}

test_monkey *test_monkey_create(test_scene scene, uint64_t seed) {
    test_monkey *monkey = tw_alloc(1, sizeof *monkey);
    *monkey = (test_monkey){.scene = scene, .seed = seed};
    tw_config_init(&monkey->config);
    set(monkey, TW_KEY_SEED, "7");
    if (scene == TEST_MEDLEY)
        set_medley(monkey);
    else if (scene == TEST_FRONTIER)
        test_frontier_configure(&monkey->config, seed);
    else
        set(monkey, TW_KEY_MAPS, "maps/castle/castle.tmx");
    tw_game_init(&monkey->game, &monkey->config, tw_methods(NULL), 1799999995000);
    assert_ok(tw_game_load(&monkey->game, &monkey->config, &err));
    return monkey;
}

void test_monkey_destroy(test_monkey *monkey) {
    tw_game_clear(&monkey->game);
    tw_config_clear(&monkey->config);
    free(monkey);
}

tw_entity_id test_monkey_any_entity(const tw_world *world, tw_random *random) {
    return world->entities.items[tw_random_below(random, (uint32_t)world->entities.count)].id;
}

static tw_entity_id any_marcher(const tw_world *world, tw_random *random) {
    size_t count = world->entities.count, at = tw_random_below(random, (uint32_t)count);
    for (size_t left = count; left && !world->entities.items[at].march; left--)
        at = (at + 1) % count;
    return world->entities.items[at].id;
}

static void fill_in(const char *pattern, const tw_realm *realm, const tw_world *world,
                    tw_random *random, char *out, size_t room) {
    for (const char *end = out + room; *pattern; pattern++, out += strlen(out)) {
        size_t left = (size_t)(end - out);
        if (*pattern != '$')
            tw_text_format(out, left, "%c", *pattern == '\'' ? '"' : *pattern);
        else if (*++pattern == 'e')
            tw_text_format(out, left, "%" PRIu64, test_monkey_any_entity(world, random));
        else if (*pattern == 'm')
            tw_text_format(out, left, "%" PRIu64, any_marcher(world, random));
        else if (*pattern == 'p')
            tw_text_format(out, left, "%u", 1 + tw_random_below(random, realm->last_player_id));
        else if (*pattern == 'n')
            tw_text_format(out, left, "%u", tw_random_below(random, 3));
        else
            tw_text_format(out, left, *pattern == 'x' ? "%d.5" : "%d",
                           tw_random_between(random, 10, 30));
    }
}

static bool call(tw_game *game, const tw_world *world, const char *name, const char *pattern,
                 tw_random *random) {
    char members[256], text[sizeof members + 2];
    fill_in(pattern, &game->realm, world, random, members, sizeof members);
    tw_text_format(text, sizeof text, "{%s}", members);
    const tw_method *method;
    assert_ok(tw_rpc_find(&(tw_rpc){{{tw_api_groups}}}, name, &method, &err));
    json_t *params = json_loads(text, 0, NULL), *result = NULL;
    if (tw_rpc_param(method, "map") && !tw_rpc_has(params, "map"))
        json_object_set_new(params, "map", json_string(world->map->name));
    assert_ok(tw_rpc_check(method, params, &err));
    tw_error refusal;
    bool done = method->run(&game->caller, params, &result, &refusal) == TW_OK;
    json_decref(params);
    json_decref(result);
    return done;
}

static void join(test_monkey *monkey, uint32_t index, tw_random *random) {
    tw_game *game = &monkey->game;
    char account[16];
    tw_text_format(account, sizeof account, "account%u", index);
    tw_event event = {TW_EVENT_TICKET, {index, (uint32_t)game->realm.tick + 1}};
    if (index % 2) {
        event.login = (tw_login){.account = account,
                                 .name = account,
                                 .stub = {tw_random_next(random), game->realm.time_ms + 5000}};
        tw_game_apply(game, &event);
    }
    event.kind = TW_EVENT_JOIN;
    tw_game_apply(game, &event);
}

static void send_custom(tw_game *game, const tw_player *player, const char *name, json_t *data) {
    tw_game_apply(
        game, &(tw_event){TW_EVENT_CUSTOM, player->avatar->seat, .custom = {(char *)name, data}});
    json_decref(data);
}

static bool is_prey(const tw_entity *entity, void *hunter) {
    return entity != hunter && entity->health > 0;
}

static void fight(tw_game *game, const tw_player *player, tw_random *random) {
    tw_entity *body = tw_player_body(player);
    const tw_entity *prey =
        tw_space_nearest(player->world, body->body.position, 12 * TW_TILE_UNITS, is_prey, body);
    uint32_t count;
    const tw_name *abilities = tw_combat_abilities(body, &count);
    if (!prey || !count) return;
    tw_action order = {abilities[tw_random_below(random, count)],
                       tw_random_below(random, 4) ? prey->id : 0, prey->body.position,
                       game->realm.tick - TW_MIN(game->realm.tick, tw_random_below(random, 4))};
    tw_game_apply(game, &(tw_event){TW_EVENT_ACTION, player->avatar->seat,
                                    .action = {order, .epoch = player->avatar->epoch}});
}

static void walk(tw_game *game, const tw_player *player, tw_random *random) {
    tw_point way = {tw_random_between(random, -127, 128), tw_random_between(random, -127, 128)};
    tw_point from = tw_player_body(player)->body.position;
    tw_input input = {
        .tick = game->realm.tick + tw_random_below(random, 5),
        .sequence = (uint32_t)game->realm.tick,
        .epoch = player->avatar->epoch,
        .heading = way,
        .jump = way.y < 0,
        .has_destination = tw_random_below(random, 2),
        .destination = {from.x + way.x * TW_TILE_UNITS / 10, from.y + way.y * TW_TILE_UNITS / 10}};
    tw_game_apply(game, &(tw_event){TW_EVENT_INPUT, player->avatar->seat, .input = input});
}

static void play(test_monkey *monkey, tw_player *player, tw_random *random) {
    tw_game *game = &monkey->game;
    tw_seat seat = player->avatar->seat;
    if (monkey->scene == TEST_FRONTIER) test_frontier_play(game, player, random);
    uint32_t roll = tw_random_below(random, 400);
    if (roll < 100)
        fight(game, player, random);
    else if (roll < 140)
        walk(game, player, random);
    else if (roll < 142)
        tw_game_apply(game, &(tw_event){TW_EVENT_LEAVE, seat, .dropped = roll % 2});
    else if (roll < 146)
        tw_game_apply(game, &(tw_event){TW_EVENT_SAY, seat, .say = {1, TW_CHAT_MAP, "Hail"}});
    else if (roll < 148)
        send_custom(game, player, roll % 2 ? "roam" : "flood", NULL);
    else if (roll == 399)
        tw_travel_plan_move(&game->realm, player, &(tw_destination){"town", "spawn"},
                            &(tw_error){0});
    else if (roll < 152)
        send_custom(game, player, "enlist",
                    json_pack("{s:s}", "guild", seat.index % 3 ? "Red" : "Blue"));
}

/* Puts a player beside something that can be fought. */
static void throw_in(tw_game *game, tw_random *random) {
    tw_world *world = game->realm.worlds.items[0];
    const tw_entity *foe = tw_entity_get(world, test_monkey_any_entity(world, random));
    if (!foe || !foe->health || foe->avatar || !world->avatars.count) return;
    tw_entity *body = tw_avatar_entity(
        world, world->avatars.items[tw_random_below(random, (uint32_t)world->avatars.count)]);
    tw_point place = foe->body.position;
    if (tw_entity_find_room(world, body->body.size, &place))
        assert_ok(tw_entity_teleport(world, body, place, &err));
}

void test_monkey_meddle(test_monkey *monkey) {
    tw_game *game = &monkey->game;
    const tw_realm *realm = &game->realm;
    tw_random random = {tw_mix(tw_mix(monkey->seed) + realm->tick)};
    for (uint32_t index = 0; index < TEST_MONKEY_SEATS; index++) {
        tw_player *player = index < realm->seats.count ? realm->seats.items[index] : NULL;
        if (player)
            play(monkey, player, &random);
        else if (tw_random_below(&random, 15) == 0)
            join(monkey, index, &random);
    }
    if (monkey->scene == TEST_CASTLE && tw_random_below(&random, 2)) throw_in(game, &random);
    if (monkey->scene == TEST_FRONTIER && tw_random_below(&random, TICKS_PER_RELOAD) == 0)
        test_frontier_reload(game);
    uint32_t count;
    const test_call *calls = calls_of(monkey->scene, &count);
    for (int left = monkey->scene == TEST_CASTLE ? 0 : 4; left; left--) {
        size_t which = tw_random_below(&random, count);
        const tw_world *world =
            realm->worlds.items[tw_random_below(&random, (uint32_t)realm->worlds.count)];
        succeeded[monkey->scene][which] |=
            call(game, world, calls[which].method, calls[which].members, &random);
    }
}

tw_batch *test_monkey_run(test_monkey *monkey) {
    tw_realm *realm = &monkey->game.realm;
    tw_batch *batch = tw_batch_create(realm->tick + 1, 0, 0);
    tw_game_step(&monkey->game, realm->time_ms + 50, batch);
    realm->dismissals.count = 0;
    return batch;
}

void test_monkey_step(test_monkey *monkey) {
    tw_batch_release(test_monkey_run(monkey));
}

typedef struct {
    uint64_t key, number;
    tw_bytes body;
} field;

static bool take_field(tw_bytes *in, field *out) {
    *out = (field){0};
    size_t head = tw_varint_read(*in, &out->key);
    if (!head) return false;
    size_t size = tw_varint_read((tw_bytes){in->data + head, in->size - head}, &out->number);
    size_t length = (out->key & 7) == TW_DELIMITED_FIELD ? out->number : 0;
    if (!size || length > in->size - head - size) return false;
    out->body = (tw_bytes){in->data + head + size, length};
    *in = (tw_bytes){out->body.data + length, in->size - head - size - length};
    return true;
}

static void describe_difference(tw_bytes a, tw_bytes b, char *out, size_t room) {
    field left, right;
    uint64_t last_key = 0;
    for (unsigned like = 0;; last_key = left.key) {
        bool has_left = take_field(&a, &left), has_right = take_field(&b, &right);
        if (!has_left && !has_right) return;
        like = left.key == last_key ? like + 1 : 0;
        if (left.key == right.key && left.number == right.number &&
            (!left.body.size || !memcmp(left.body.data, right.body.data, left.body.size)))
            continue;
        if (left.key != right.key || (left.key & 7) != TW_DELIMITED_FIELD) {
            tw_text_format(out, room, "%u = %llu, or %u = %llu", (unsigned)(left.key >> 3),
                           (unsigned long long)left.number, (unsigned)(right.key >> 3),
                           (unsigned long long)right.number);
            return;
        }
        tw_text_format(out, room, "%u[%u] ", (unsigned)(left.key >> 3), like);
        describe_difference(left.body, right.body, out + strlen(out), room - strlen(out));
        return;
    }
}

const char *test_archive_difference(tw_bytes a, tw_bytes b) {
    static char text[512];
    *text = 0;
    describe_difference(a, b, text, sizeof text);
    return text;
}
