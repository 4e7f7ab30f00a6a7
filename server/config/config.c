#include "config/config.h"

#include "base/file.h"
#include "base/json.h"
#include "base/text.h"
#include "wire.h"
#include "world/world.h"

#include <math.h>

typedef enum {
    INTEGER,
    NUMBER,
    SIZE,
    FLAG,
    TEXT,
    PATH,
    OBJECT,
    INTEGERS,
    TEXTS,
    PATHS,
    OBJECTS
} type;

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): in the order that a row reads best.
typedef struct {
    const char *name;
    type type;
    const char *initial; /* As JSON. */
    double low, high;
    const char *summary;
    bool live, per_map;
    const char *choices; /* For text: all that it may be, each between backquotes. */
} row;

static const row rows[TW_KEY_COUNT] = {
    [TW_KEY_MAPS] = {"maps", PATHS, "[]",
                     .summary = "The maps to serve, if the command names none. Players join the "
                                "first unless they name another."},
    [TW_KEY_LISTEN] = {"listen", TEXT, "\"127.0.0.1:7400\"",
                       .summary = "The game's address. Port 0 takes any free port."},
    [TW_KEY_HTTP] = {"http", TEXT, "\"\"",
                     .summary = "The address of the viewer and of [WebSocket](websocket.md), or "
                                "`none`. Empty means `127.0.0.1:7401`, if that is free."},
    [TW_KEY_HTTP_VIEWER] =
        {"http.viewer", PATH, "\"\"",
         .summary =
             "The folder of the viewer's files. Empty means the one that came with the program."},
    [TW_KEY_HTTP_ORIGINS] =
        {"http.origins", TEXTS, "[]",
         .summary = "The origins of other pages that may connect, such as `https://game.example`."},
    [TW_KEY_HTTP_ASSET_ROOT] = {"http.asset_root", PATH, "\"\"",
                                .summary = "Of the images that a map names, those in this folder "
                                           "are served. Empty means the map's own.",
                                .per_map = true},
    [TW_KEY_PROXY_TRUSTED] =
        {"proxy.trusted", TEXTS, "[]",
         .summary = "The addresses or ranges of proxies, whose PROXY headers are believed."},
    [TW_KEY_METRICS] = {"metrics", TEXT, "\"\"",
                        .summary = "The address of [metrics and health checks](operations.md), or "
                                   "`none`. Empty means `127.0.0.1:7402`, if that is free."},
    [TW_KEY_HEALTH_STALL_MS] = {"health.stall_ms", INTEGER, "5000", 100, 600000,
                                "`/healthz` fails once no tick has ended for this long."},
    [TW_KEY_SHUTDOWN_DRAIN_S] = {"shutdown.drain_s", INTEGER, "0", 0, 86400,
                                 "How long SIGTERM [drains](operations.md#stopping) the server "
                                 "for. 0 stops it at once."},
    [TW_KEY_LOG_FORMAT] = {"log.format", TEXT, "\"text\"", .summary = "How the log is written.",
                           .choices = "`text` or `json`"},
    [TW_KEY_CONTROL] = {"control", PATH, "\"\"",
                        .summary =
                            "The control socket. Empty means `/tmp/tileward-UID/control.sock`."},
    [TW_KEY_DATA] = {"data", PATH, "\"\"",
                     .summary = "The folder that the game is [saved](saving.md) in, or the "
                                "`postgresql://` URL of a [cluster](cluster.md). Empty or `none` "
                                "means that it is not saved."},
    [TW_KEY_CLUSTER_NODE] = {"cluster.node", TEXT, "\"\"",
                             .summary = "This node's name, which no other may have. Empty means "
                                        "its address."},
    [TW_KEY_CLUSTER_ADDRESS] = {"cluster.address", TEXT, "\"\"",
                                .summary = "The `HOST:PORT` that clients are sent to, for this "
                                           "node. Empty means that of `listen`."},
    [TW_KEY_CLUSTER_WEBSOCKET] = {"cluster.websocket", TEXT, "\"\"",
                                  .summary = "The `ws://` or `wss://` URL that browsers are sent "
                                             "to. Empty means that of `http`."},
    [TW_KEY_CLUSTER_LEASE_MS] = {"cluster.lease_ms", INTEGER, "6000", 1000, 600000,
                                 "How long after a node's last word with the database others may "
                                 "take its maps."},
    [TW_KEY_RECORD] = {"record", PATH, "\"\"",
                       .summary = "A file to [record](replay.md) the game to, from the start."},
    [TW_KEY_AUTH_GUESTS] = {"auth.guests", FLAG, "null",
                            .summary =
                                "Whether players may join with no [ticket](tickets.md). By default "
                                "only from loopback, and only if there is no secret."},
    [TW_KEY_AUTH_SECRET_FILE] = {"auth.secret_file", PATH, "\"\"",
                                 .summary =
                                     "A file of the secrets that tickets are signed with. Empty "
                                     "means `TILEWARD_SECRET` in the environment, if that is set."},
    [TW_KEY_AUTH_AUDIENCE] = {"auth.audience", TEXT, "\"tileward\"",
                              .summary = "What a ticket's `aud` must be."},
    [TW_KEY_AUTH_LONGEST_S] = {"auth.longest_ticket_s", INTEGER, "3600", 10, 604800,
                               "A ticket that expires later than this is refused."},
    [TW_KEY_AUTH_GRACE_MS] = {"auth.grace_ms", INTEGER, "30000", 0, 3600000,
                              "How long a dropped player's body stays, and its client may resume."},
    [TW_KEY_SEED] = {"seed", INTEGER, "1", 0, UINT32_MAX, "Seeds the world's randomness.",
                     .per_map = true},
    [TW_KEY_ID_KEY] = {"id_key", TEXT, "\"\"",
                       .summary = "Scrambles the ids of entities that are hidden or under "
                                  "[fog](fog.md). Empty means a random one for each run."},
    [TW_KEY_MAP_LEVEL] = {"map.level", TEXT, "\"\"",
                          .summary = "The one level of an LDtk project to load. Empty means all, "
                                     "at their places in the world.",
                          .per_map = true},
    [TW_KEY_COLLISION_LAYERS] =
        {"collision.layers", TEXTS, "null",
         .summary = "The solid layers, in place of guessing them from their names.",
         .per_map = true},
    [TW_KEY_COLLISION_TILES] = {"collision.tiles", INTEGERS, "null", 0, TW_GID_TILE,
                                "Tiles that are solid on any layer, by gid.", .per_map = true},
    [TW_KEY_COLLISION_PROPERTY] = {"collision.property", TEXT, "\"\"",
                                   .summary = "A property of your own that makes a tile solid.",
                                   .per_map = true},
    [TW_KEY_EMPTY_IS_SOLID] = {"collision.empty_is_solid", FLAG, "false",
                               .summary = "Make a wall of each cell that has no tile on any layer.",
                               .per_map = true},
    [TW_KEY_GRID_LEGEND] = {"grid.legend", OBJECT, "null",
                            .summary = "What each character of a [text map](grids.md) means.",
                            .per_map = true},
    [TW_KEY_GENERATE_SIZE] = {"generate.size", SIZE, "null", 1,
                              2.0 * TW_WORLD_UNITS / TW_TILE_UNITS,
                              "A [generated world's](generated.md) size in tiles. By default it "
                              "reaches the limit of the coordinates.",
                              .per_map = true},
    [TW_KEY_GENERATE_SCALE] = {"generate.scale", NUMBER, "96", 4, 65536,
                               "About how many tiles across its lakes and mountains are.",
                               .per_map = true},
    [TW_KEY_GENERATE_BIOMES] = {"generate.biomes", OBJECTS, "null",
                                .summary = "The rules that choose its terrain.", .per_map = true},
    [TW_KEY_TICK_RATE] = {"tick.rate", INTEGER, "20", 1, 240, "Ticks a second."},
    [TW_KEY_CHUNK_SIZE] = {"chunk.size", INTEGER, "32", TW_CHUNK_MIN_SIZE, TW_CHUNK_MAX_SIZE,
                           "The side of a chunk, in tiles.", .per_map = true},
    [TW_KEY_VIEW_RADIUS] = {"view.radius", INTEGER, "1", 0, TW_VIEW_MAX_RADIUS,
                            "How many chunks a player sees beyond its own.", .per_map = true},
    [TW_KEY_VIEW_MARGIN] = {"view.margin_tiles", NUMBER, "4", 0, 64,
                            "How far past a border a player must go before the chunks behind are "
                            "unloaded. Held to under half a chunk.",
                            .per_map = true},
    [TW_KEY_LOD_NEAR] =
        {"lod.near_tiles", NUMBER, "16", 0, 2048,
         "A change this close to a player is sent on its own tick, unless its client can [foresee "
         "it](performance.md#what-the-level-of-detail-trades-away).",
         .live = true},
    [TW_KEY_LOD_DELAY] = {"lod.delay_ms", INTEGER, "200", 0, 1000,
                          "How long other changes may wait. 0 sends every change on its own tick.",
                          .live = true},
    [TW_KEY_CAMERA_SPEED] =
        {"camera.speed", INTEGER, "4", 1, 64,
         "How many chunks a second a free camera may [keep panning](cameras.md#cameras).",
         .per_map = true},
    [TW_KEY_FOG] = {"fog.enabled", FLAG, "false",
                    .summary = "Whether each guild is sent only [what it sees](fog.md).",
                    .per_map = true},
    [TW_KEY_FOG_LAND] = {"fog.land_tiles", INTEGER, "2", 0, 16,
                         "How far a guild sees beyond its land.", .per_map = true},
    [TW_KEY_PLAYER_BODY] = {"player.body", FLAG, "true",
                            .summary = "If false, a player has [a camera](cameras.md) and no body.",
                            .per_map = true},
    [TW_KEY_PLAYER_SPEED] = {"player.speed", NUMBER, "5", 0, 1000,
                             "Tiles a second, rounded to 1/256 of a tile a tick.", .per_map = true},
    [TW_KEY_PLAYER_SIZE] = {"player.size", SIZE, "0.75", 0.0625, 8,
                            "A player's box in tiles: one number, or `[width, height]`.",
                            .per_map = true},
    [TW_KEY_PLAYER_JUMP] = {"player.jump", NUMBER, "3.25", 0, 64,
                            "How many tiles high a jump goes, in side view.", .per_map = true},
    [TW_KEY_MOVEMENT_MODE] = {"movement.mode", TEXT, "\"auto\"",
                              .summary = "[How bodies move](movement.md). `auto` follows the map's "
                                         "property `movement`, and is otherwise `free`.",
                              .choices = "`auto`, `free`, `cells` or `side`", .per_map = true},
    [TW_KEY_DIAGONALS] = {"movement.diagonals", FLAG, "true",
                          .summary =
                              "Cell by cell, whether there are 8 neighbours or 4. Hexagons have 6.",
                          .per_map = true},
    [TW_KEY_GRAVITY] = {"movement.gravity", NUMBER, "50", 0.1, 1000,
                        "Tiles a second gained in each second of falling, in side view.",
                        .per_map = true},
    [TW_KEY_FALL_SPEED] = {"movement.fall_speed", NUMBER, "25", 0.1, 1000,
                           "The fastest fall, in tiles a second.", .per_map = true},
    [TW_KEY_CLIENT_PROPERTIES] = {"client.properties", TEXTS, "[]",
                                  .summary = "The custom properties that clients are sent.",
                                  .per_map = true},
    [TW_KEY_RULES_FILE] = {"rules.file", PATH, "\"\"",
                           .summary = "The [rules](rules.md). Empty means the `.lua` file beside "
                                      "the map that has its name, if there is one.",
                           .per_map = true},
    [TW_KEY_RULES_INSTRUCTIONS] =
        {"rules.instructions", INTEGER, "1000000", 1000, 1e9,
         "Lua instructions for one hook, and for all the hooks of one tick; the rest wait.",
         .per_map = true},
    [TW_KEY_RULES_MEMORY_MB] = {"rules.memory_mb", INTEGER, "64", 1, 16384,
                                "Memory for one map's Lua.", .per_map = true},
    [TW_KEY_REWIND_MS] = {"combat.rewind_ms", INTEGER, "200", 0, 200,
                          "How far back an attacker may have seen its target.", .per_map = true},
    [TW_KEY_PATH_NODES] = {"paths.nodes_per_tick", INTEGER, "50000", 100, 1e8,
                           "The budget for finding [paths](paths.md) on one map.", .per_map = true},
    [TW_KEY_CHAT_BURST] = {"chat.burst", INTEGER, "5", 1, 1000,
                           "Lines of chat that a player may send at once."},
    [TW_KEY_CHAT_INTERVAL] = {"chat.interval_ms", INTEGER, "1000", 0, 600000,
                              "The time that each further line takes to earn."},
    [TW_KEY_EVENTS_KEPT] = {"events.kept", INTEGER, "100000", 100, 1e8,
                            "How many of the latest events can be read."},
    [TW_KEY_PUBLIC_FIGURES] =
        {"client.figures", FLAG, "false",
         .summary = "Tell every client the tick time and the number of players, and not only "
                    "watchers and admins. Both can show that hidden players are active."},
    [TW_KEY_IO_THREADS] =
        {"io.threads", INTEGER, "0", 0, 64,
         "Threads that serve sockets. 0 means one fewer than the cores, from 1 to 16."},
    [TW_KEY_IO_URING] = {"io.uring", FLAG, "true",
                         .summary = "Send through io_uring where the system allows it."},
    [TW_KEY_SHED_LOAD] = {"limits.shed_load", FLAG, "true",
                          .summary =
                              "[When the machine cannot keep up](performance.md#overload), delay "
                              "far changes and refuse joins, so that ticks need not slow."},
    [TW_KEY_CONNECTIONS] = {"limits.connections", INTEGER, "50000", 1, 1000000,
                            "Open game connections. Lowered to fit the limit on open files."},
    [TW_KEY_PER_ADDRESS] = {"limits.connections_per_address", INTEGER, "64", 1, 1000000,
                            "Open connections from one address. Direct loopback is spared."},
    [TW_KEY_ADDRESS_JOINS_PER_S] = {"limits.connects_per_address_s", INTEGER, "20", 1, 1000000,
                                    "New connections a second from one address. Likewise."},
    [TW_KEY_JOINS_PER_TICK] = {"limits.joins_per_tick", INTEGER, "50", 1, 10000,
                               "Players let in on one tick. The rest wait their turn."},
    [TW_KEY_ENTITIES] = {"limits.entities", INTEGER, "1000000", 1, 16000000,
                         "Entities on one map, players included.", .per_map = true},
    [TW_KEY_INSTANCES] = {"limits.instances", INTEGER, "256", 0, 4096,
                          "Instances of maps at one time."},
    [TW_KEY_MESSAGE_BYTES] = {"limits.message_bytes", INTEGER, "16384", 256, 65536,
                              "The longest message from a client."},
    [TW_KEY_MESSAGES_PER_S] = {"limits.messages_per_s", INTEGER, "300", 20, 10000,
                               "Messages a second from one client, with three seconds' worth as a "
                               "burst. Each 256 bytes count as one more."},
    [TW_KEY_BACKLOG_BYTES] =
        {"limits.backlog_bytes", INTEGER, "1048576", 4096, 1 << 30,
         "Unsent bytes past which a client is sent no more until it has caught up."},
    [TW_KEY_UNSAVED_BYTES] = {"limits.unsaved_bytes", INTEGER, "268435456", 65536, 1 << 30,
                              "Bytes of changes that may wait for a [failing "
                              "disk](backup.md#when-the-disk-is-full-or-failing). Past this, the "
                              "game pauses."},
    [TW_KEY_HANDSHAKE_MS] = {"limits.handshake_ms", INTEGER, "5000", 100, 600000,
                             "How long a client has to say Hello."},
    [TW_KEY_SILENCE_MS] = {"limits.silence_ms", INTEGER, "3000", 100, 600000,
                           "How long a client may be silent before its body stops."},
    [TW_KEY_IDLE_MS] = {"limits.idle_ms", INTEGER, "30000", 100, 86400000,
                        "How long a client may be silent before it is dropped."},
    [TW_KEY_STALL_MS] = {"limits.stall_ms", INTEGER, "10000", 100, 600000,
                         "How long a client has to catch up before it is dropped."},
};

void tw_config_init(tw_config *config) {
    for (tw_key key = 0; key < TW_KEY_COUNT; key++)
        config->values[key] = tw_allocated(json_loads(rows[key].initial, JSON_DECODE_ANY, NULL));
}

void tw_config_copy(tw_config *copy, const tw_config *config) {
    for (tw_key key = 0; key < TW_KEY_COUNT; key++)
        copy->values[key] = json_incref(config->values[key]);
}

void tw_config_clear(tw_config *config) {
    for (tw_key key = 0; key < TW_KEY_COUNT; key++) json_decref(config->values[key]);
    *config = (tw_config){0};
}

tw_status tw_config_find(const char *name, tw_key *out, tw_error *err) {
    tw_suggestion suggestion = {.typed = name};
    for (tw_key key = 0; key < TW_KEY_COUNT; key++) {
        tw_suggestion_offer(&suggestion, rows[key].name);
        if (strcmp(rows[key].name, name) != 0) continue;
        *out = key;
        return TW_OK;
    }
    return tw_fail(err, TW_ERR_ARGUMENT, "unknown key \"%.64s\"; did you mean %s?", name,
                   suggestion.best);
}

static bool is_list(type kind) {
    return kind >= INTEGERS;
}

static bool is_text(type kind) {
    return kind == TEXT || kind == PATH || kind == TEXTS || kind == PATHS;
}

static bool item_fits(const row *key, const json_t *value) {
    if (key->choices && json_is_string(value)) {
        char quoted[64];
        tw_text_format(quoted, sizeof quoted, "`%s`", json_string_value(value));
        return !strpbrk(json_string_value(value), " `") && strstr(key->choices, quoted);
    }
    if (is_text(key->type)) return json_is_string(value);
    if (key->type == FLAG) return json_is_boolean(value);
    if (key->type == OBJECT || key->type == OBJECTS) return json_is_object(value);
    double number = json_number_value(value);
    return json_is_number(value) && number >= key->low && number <= key->high &&
           (key->type == NUMBER || key->type == SIZE || number == floor(number));
}

static bool fits(const row *key, const json_t *value) {
    if (json_is_null(value)) return strcmp(key->initial, "null") == 0;
    if (!json_is_array(value)) return !is_list(key->type) && item_fits(key, value);
    bool all = is_list(key->type) || (key->type == SIZE && json_array_size(value) == 2);
    for (size_t i = 0; i < json_array_size(value); i++)
        all &= item_fits(key, json_array_get(value, i));
    return all;
}

static void describe(const row *key, char *out, size_t room) {
    static const char *const names[] = {[INTEGER] = "a whole number",
                                        [NUMBER] = "a number",
                                        [SIZE] = "one or two numbers",
                                        [FLAG] = "true or false",
                                        [TEXT] = "text",
                                        [PATH] = "a path",
                                        [OBJECT] = "an object",
                                        [INTEGERS] = "a list of whole numbers",
                                        [TEXTS] = "a list of names",
                                        [PATHS] = "a list of paths",
                                        [OBJECTS] = "a list of objects"};
    if (key->high > key->low)
        tw_text_format(out, room, "%s from %.10g to %.10g", names[key->type], key->low, key->high);
    else
        tw_text_format(out, room, "%s", key->choices ? key->choices : names[key->type]);
}

tw_status tw_config_set(tw_config *config, tw_key key, json_t *value, tw_error *err) {
    /* One item stands for a list of one. */
    value = is_list(rows[key].type) && !json_is_array(value) && !json_is_null(value)
                ? json_pack("[O]", value)
                : json_incref(value);
    if (fits(&rows[key], value)) {
        json_decref(config->values[key]);
        config->values[key] = value;
        return TW_OK;
    }
    char expected[96],
        *given = tw_allocated(json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15)));
    describe(&rows[key], expected, sizeof expected);
    tw_error_set(err, (tw_place){0}, "%s must be %s, not %.64s", rows[key].name, expected, given);
    free(given);
    json_decref(value);
    return TW_ERR_ARGUMENT;
}

/* As JSON if it can be read so and is not wanted as text. NULL if it is not UTF-8. */
static json_t *parse_item(const row *key, const char *text, size_t length) {
    json_t *value = is_text(key->type) ? NULL : json_loadb(text, length, JSON_DECODE_ANY, NULL);
    return value ? value : json_stringn(text, length);
}

static json_t *parse_list(const row *key, const char *text) {
    json_t *list = json_array();
    for (const char *at = text; *at; at += *at == ',') {
        size_t length = strcspn(at, ",");
        json_t *item = parse_item(key, at, length);
        json_array_append_new(list, item ? item : json_null());
        at += length;
    }
    return list;
}

tw_status tw_config_set_text(tw_config *config, tw_key key, const char *text, tw_error *err) {
    const row *wanted = &rows[key];
    bool several = is_list(wanted->type) || (wanted->type == SIZE && strchr(text, ','));
    json_t *value = several && *text == '[' ? json_loads(text, 0, NULL) : NULL;
    if (!value) value = several ? parse_list(wanted, text) : parse_item(wanted, text, strlen(text));
    if (!value) return tw_fail(err, TW_ERR_ARGUMENT, "%s is not UTF-8", wanted->name);
    tw_status status = tw_config_set(config, key, value, err);
    json_decref(value);
    return status;
}

typedef struct {
    tw_config *config;
    const char *path; /* NULL if the settings are for one map. */
    bool seen[TW_KEY_COUNT];
    tw_arena scratch;
} file_reader;

static void resolve_paths(file_reader *reader, json_t *value) {
    for (size_t i = 0; i < json_array_size(value); i++)
        resolve_paths(reader, json_array_get(value, i));
    const char *path = json_string_value(value);
    if (path && *path && strcmp(path, "none") != 0 && !tw_map_is_generated(path) &&
        !strstr(path, "://"))
        json_string_set_nocheck(value, tw_file_resolve(&reader->scratch, reader->path, path));
}

static tw_status read_object(file_reader *reader, const char *prefix, json_t *object,
                             tw_error *err) {
    const char *part;
    json_t *value;
    json_object_foreach (object, part, value) {
        char name[128];
        tw_text_format(name, sizeof name, "%s%s%s", prefix, *prefix ? "." : "", part);
        tw_key key = 0;
        tw_status status = tw_config_find(name, &key, err);
        /* `http` is both a key and the start of others. */
        if (json_is_object(value) && (status != TW_OK || key == TW_KEY_HTTP)) {
            TW_TRY(read_object(reader, name, value, err));
            continue;
        }
        TW_TRY(status);
        if (reader->seen[key]) return tw_fail(err, TW_ERR_ARGUMENT, "%s is set twice", name);
        reader->seen[key] = true;
        if (!reader->path && !rows[key].per_map)
            return tw_fail(err, TW_ERR_ARGUMENT, "%s cannot differ from map to map", name);
        if (rows[key].type == PATH || rows[key].type == PATHS) resolve_paths(reader, value);
        TW_TRY(tw_config_set(reader->config, key, value, err));
    }
    return TW_OK;
}

tw_status tw_config_read(tw_config *config, const char *path, tw_error *err) {
    json_t *root;
    TW_TRY(tw_json_read(path, 1 << 20, JSON_REJECT_DUPLICATES, &root, err));
    file_reader reader = {.config = config, .path = path};
    tw_status status = json_is_object(root)
                           ? read_object(&reader, "", root, err)
                           : tw_fail(err, TW_ERR_FORMAT, "expected an object of settings");
    json_decref(root);
    tw_arena_clear(&reader.scratch);
    if (status == TW_OK) return TW_OK;
    return tw_fail_at(err, TW_ERR_FORMAT, ((tw_place){path, 0}), "%s", err->message);
}

tw_status tw_config_override(tw_config *config, json_t *settings, tw_error *err) {
    if (settings && !json_is_null(settings) && !json_is_object(settings))
        return tw_fail(err, TW_ERR_ARGUMENT, "expected an object of settings");
    return read_object(&(file_reader){.config = config}, "", settings, err);
}

const char *tw_config_name(tw_key key) {
    return rows[key].name;
}

bool tw_config_is_live(tw_key key) {
    return rows[key].live;
}

bool tw_config_is_per_map(tw_key key) {
    return rows[key].per_map;
}

double tw_config_number(const tw_config *config, tw_key key) {
    return json_number_value(config->values[key]);
}

uint32_t tw_config_count(const tw_config *config, tw_key key) {
    return (uint32_t)tw_config_number(config, key);
}

bool tw_config_flag(const tw_config *config, tw_key key) {
    return json_is_true(config->values[key]);
}

const char *tw_config_text(const tw_config *config, tw_key key) {
    return json_string_value(config->values[key]);
}

double tw_config_side(const tw_config *config, tw_key key, size_t axis) {
    const json_t *value = config->values[key];
    return json_number_value(json_is_array(value) ? json_array_get(value, axis) : value);
}

void tw_config_print_reference(FILE *out) {
    fputs("| Key | Default | Takes | Meaning |\n| --- | --- | --- | --- |\n", out);
    for (const row *key = rows; key < rows + TW_KEY_COUNT; key++) {
        char takes[96];
        describe(key, takes, sizeof takes);
        fprintf(out, "| `%s` | `%s` | %s | %s%s |\n", key->name, key->initial, takes, key->summary,
                key->live      ? " (Live.)"
                : key->per_map ? " (Per map.)"
                               : "");
    }
}
