#include "support/frontier.h"

#include "support/files.h"
#include "support/test.h"
#include "support/worlds.h"
#include "world/reload.h"

enum { SIDE = 40 };

static const char rules[] =
    "local state = tw.state\n"
    "tw.ability.define('dart', {kind = 'projectile', damage = 9, range = 12, speed = 6,"
    "  cooldown = 0.5, homing = true})\n"
    "tw.prefab.define('player', {health = 60, sight = 3, corpse = 0.5, abilities = {'dart'}})\n"
    "tw.prefab.define('army', {health = 90, speed = 6, sight = 2, size = 0.5, corpse = 0.4,"
    "  fields = {load = 0, plan = 'none', banner = 1}})\n"
    "tw.prefab.define('tower', {health = 30, footprint = 1, sight = 5, landmark = true})\n"
    "tw.prefab.define('pass', {footprint = 1, sight = 2, pass = true})\n"
    "tw.prefab.define('rat', {health = 25, speed = 3, wander = 4, aggro = 6, corpse = 0.4,"
    "  abilities = {'dart'}})\n"
    "tw.field.define('load', 'owner')\n"
    "tw.field.define('plan', 'guild')\n"
    "tw.field.define('banner', 'everyone')\n"
    "function tw.on.load() state.count = 0 tw.guild.set_strangers('enemy') end\n"
    "function tw.on.join(e)\n"
    "  if #tw.entity.find({kind = 'army', owner = e.player}) > 0 then return end\n"
    "  tw.entity.spawn('army', 20.5, 15.5, {owner = e.player, near = true})\n"
    "end\n"
    "function tw.on.can_order(e) return e.purpose ~= 'idle' end\n"
    "function tw.on.order(e)\n"
    "  state.count = state.count + 1\n"
    "  if tw.entity.get(e.entity) then tw.field.set(e.entity, 'load', state.count) end\n"
    "end\n"
    "function tw.on.march_end(e)\n"
    "  local army, target = tw.entity.get(e.entity), e.target and tw.entity.get(e.target)\n"
    "  state[e.outcome] = (state[e.outcome] or 0) + 1\n"
    "  if not army or not army.guild or army.dead then return end\n"
    "  tw.territory.claim(army.guild, {x = e.x, y = e.y, radius = 1, force = true})\n"
    "  if target and target.kind == 'pass' then tw.entity.set(target.id, {guild = army.guild}) "
    "end\n"
    "  if e.purpose == 'raid' then tw.march.start(army.id, {x = 20, y = 15}) end\n"
    "end\n"
    "function tw.messages.enlist(e)\n"
    "  tw.guild.create('G' .. e.player % 3)\n"
    "  if tw.player.get(e.player) then tw.guild.join(e.player, 'G' .. e.player % 3) end\n"
    "end\n"
    "function tw.messages.roam(e) pcall(tw.player.move, e.player, {to = 'i0'}) end\n";

const test_call test_frontier_calls[] = {
    {"entity.spawn", "'kind': 'army', 'x': $x, 'y': $x, 'owner': $p"},
    {"entity.spawn", "'kind': 'army', 'x': $x, 'y': $x, 'guild': 'G$n'"},
    {"entity.spawn", "'kind': 'tower', 'x': $x, 'y': $x, 'guild': 'G$n'"},
    {"entity.spawn", "'kind': 'pass', 'x': $x, 'y': $x"},
    {"entity.spawn", "'kind': 'rat', 'x': $x, 'y': $x"},
    {"entity.remove", "'id': $e"},
    {"entity.remove", "'id': $m"},
    {"entity.set", "'id': $e, 'guild': 'G$n'"},
    {"entity.set", "'id': $m, 'guild': 'G$n', 'speed': 1$n"},
    {"entity.set", "'id': $m, 'hidden': true"},
    {"entity.set", "'id': $e, 'hidden': false"},
    {"entity.teleport", "'id': $e, 'x': $x, 'y': $x"},
    {"entity.teleport", "'id': $m, 'x': $x, 'y': $x, 'near': true"},
    {"entity.steer", "'id': $m, 'dx': 1, 'dy': 0"},
    {"entity.go", "'id': $m, 'x': $x, 'y': $x"},
    {"entity.go", "'id': $e, 'x': $x, 'y': $x"},
    {"field.set", "'id': $m, 'name': 'plan', 'value': $c"},
    {"field.set", "'id': $m, 'name': 'banner', 'value': $c"},
    {"combat.damage", "'id': $m, 'amount': 1$n, 'attacker': $e"},
    {"combat.hinder", "'id': $m, 'slow': 0.5, 'stun': 0.2"},
    {"combat.kill", "'id': $e"},
    {"combat.revive", "'id': $e"},
    {"monster.provoke", "'id': $e, 'target': $m"},
    {"march.start", "'id': $e, 'x': $c, 'y': $c"},
    {"march.start", "'id': $e, 'x': $c, 'y': $c, 'speed': 2$n, 'purpose': 'raid'"},
    {"march.start", "'id': $e, 'target': $e"},
    {"march.start", "'id': $m, 'target': $m"},
    {"march.recall", "'id': $m"},
    {"march.halt", "'id': $m"},
    {"march.set_speed", "'id': $m, 'speed': $c"},
    {"march.plan", "'x': $c, 'y': $c, 'to_x': $c, 'to_y': $c, 'guild': 'G$n'"},
    {"territory.claim", "'guild': 'G$n', 'x': $c, 'y': $c, 'radius': $n"},
    {"territory.claim", "'guild': 'G$n', 'id': $e, 'radius': 3, 'force': true"},
    {"territory.release", "'x': $c, 'y': $c, 'radius': $n"},
    {"territory.cut_off", "'guild': 'G$n', 'x': $c, 'y': $c, 'release': true"},
    {"building.find_site", "'kind': 'tower', 'x': $c, 'y': $c, 'spacing': $n"},
    {"fog.sees", "'guild': 'G$n', 'id': $e"},
    {"camera.move", "'player': $p, 'x': $x, 'y': $x"},
    {"camera.grant", "'player': $p"},
    {"camera.grant", "'player': $p, 'free': false"},
    {"gate.create", "'name': 'g$n', 'x': $x, 'y': $x, 'height': 4"},
    {"gate.open", "'gate': 'g$n'"},
    {"gate.close", "'gate': 'g$n'"},
    {"tile.fill", "'layer': 'walls', 'x': $c, 'y': $c, 'width': 2, 'height': 1, 'gid': $n"},
    {"guild.create", "'guild': 'G$n'"},
    {"guild.join", "'player': $p, 'guild': 'G$n'"},
    {"guild.leave", "'player': $p"},
    {"guild.relate", "'guild': 'G$n', 'other': 'G$n', 'relation': 'ally'"},
    {"guild.relate", "'guild': 'G$n', 'other': 'G$n', 'relation': 'enemy'"},
    {"guild.disband", "'guild': 'G0'"},
    {"instance.create", "'of': 'frontier', 'name': 'i0', 'linger': 1"},
    {0},
};

/* A broken wall runs across the middle. */
static const char *write_map(const char *grid) {
    char cells[2 * SIDE * SIDE];
    for (size_t i = 0; i < SIDE * SIDE; i++) {
        cells[2 * i] = i / SIDE == SIDE / 2 && i % 8 < 5 ? '1' : '0';
        cells[2 * i + 1] = i + 1 < SIDE * SIDE ? ',' : 0;
    }
    return test_file("frontier.tmx",
                     "<map width='%d' height='%d' %s><tileset firstgid='1' name='t' tilecount='4'>"
                     "<image source='t.png'/></tileset>"
                     "<layer name='walls'><data encoding='csv'>%s</data></layer></map>",
                     SIDE, SIDE, grid, cells);
}

void test_frontier_configure(tw_config *config, uint64_t seed) {
    static const char *const grids[TEST_FRONTIER_GRIDS] = {
        "orientation='hexagonal' tilewidth='28' tileheight='32' hexsidelength='16' "
        "staggeraxis='y' staggerindex='odd'",
        "orientation='isometric' tilewidth='32' tileheight='16'",
        "orientation='staggered' tilewidth='32' tileheight='16' staggeraxis='x' "
        "staggerindex='even'",
        "tilewidth='16' tileheight='24'", NULL};
    const char *grid = grids[seed % TEST_FRONTIER_GRIDS];
    const struct {
        tw_key key;
        const char *text;
    } settings[] = {{TW_KEY_MAPS, grid ? write_map(grid) : "generated"},
                    {TW_KEY_RULES_FILE, test_file("frontier.lua", "%s", rules)},
                    {TW_KEY_PLAYER_BODY, seed % 2 ? "true" : "false"},
                    {TW_KEY_FOG, seed % 4 == 3 ? "false" : "true"},
                    {TW_KEY_CHUNK_SIZE, "8"},
                    {TW_KEY_VIEW_RADIUS, "1"},
                    {TW_KEY_AUTH_GRACE_MS, "1000"}};
    for (size_t i = 0; i < TW_COUNT(settings); i++)
        assert_ok(tw_config_set_text(config, settings[i].key, settings[i].text, &err));
}

static tw_point any_cell(tw_random *random) {
    return (tw_point){tw_random_between(random, 8, 32), tw_random_between(random, 8, 32)};
}

static void give_order(tw_game *game, const tw_player *player, tw_random *random) {
    static char *const purposes[] = {"", "", "raid", "idle"};
    const tw_world *world = player->world;
    size_t count;
    const tw_entity_id *owned = tw_entity_owned_by(world, player->id, &count);
    uint32_t command = tw_random_below(random, 8);
    tw_unit_order order = {.command = command <= TW_COMMAND_HALT ? command : TW_COMMAND_MARCH,
                           .has_cell = true};
    order.entity = owned[tw_random_below(random, (uint32_t)count)];
    order.cell = any_cell(random);
    order.purpose = purposes[tw_random_below(random, TW_COUNT(purposes))];
    if (tw_random_below(random, 3) == 0) order.target = test_monkey_any_entity(world, random);
    tw_game_apply(game, &(tw_event){TW_EVENT_ORDER, player->avatar->seat, .order = order});
}

static void look(tw_game *game, const tw_player *player, tw_random *random) {
    tw_event event = {TW_EVENT_CAMERA, player->avatar->seat};
    event.camera.span = tw_random_below(random, 4);
    event.camera.zoomed_out = tw_random_below(random, 5) == 0;
    event.camera.free = tw_random_below(random, 8);
    event.camera.goal = tw_grid_centre(&player->world->map->grid, any_cell(random));
    tw_game_apply(game, &event);
}

void test_frontier_play(tw_game *game, const tw_player *player, tw_random *random) {
    uint32_t roll = tw_random_below(random, 16);
    if (roll > 11) give_order(game, player, random);
    if (roll == 2) look(game, player, random);
}

void test_frontier_reload(tw_game *game) {
    tw_world *world = game->realm.worlds.items[0], *fresh;
    assert_ok(tw_stage_read(&tw_game_stage(game, world)->config, world->map->path, world->map->name,
                            &fresh, &err));
    tw_reload_carry_edits(world, fresh, SIZE_MAX);
    test_adopt(world, fresh);
}
