#include "config/keys.h"

#include "wire.h"
#include "world/world.h"

const tw_key_row tw_key_rows[TW_KEY_COUNT] = {
    [TW_KEY_MAPS] = {"maps", TW_TAKES_PATHS, "[]",
                     .summary = "The maps to serve, if the command names none. Players join the "
                                "first unless they name another."},
    [TW_KEY_LISTEN] = {"listen", TW_TAKES_TEXT, "\"127.0.0.1:7400\"",
                       .summary = "The game's address. Port 0 takes any free port."},
    [TW_KEY_HTTP] = {"http", TW_TAKES_TEXT, "\"\"",
                     .summary = "The address of the viewer and of [WebSocket](websocket.md), or "
                                "`none`. Empty means `127.0.0.1:7401`, if that is free."},
    [TW_KEY_HTTP_VIEWER] =
        {"http.viewer", TW_TAKES_PATH, "\"\"",
         .summary =
             "The folder of the viewer's files. Empty means the one that came with the program."},
    [TW_KEY_HTTP_ORIGINS] =
        {"http.origins", TW_TAKES_TEXTS, "[]",
         .summary = "The origins of other pages that may connect, such as `https://game.example`."},
    [TW_KEY_HTTP_ASSET_ROOT] = {"http.asset_root", TW_TAKES_PATH, "\"\"",
                                .summary = "Of the images that a map names, those in this folder "
                                           "are served. Empty means the map's own.",
                                .per_map = true},
    [TW_KEY_PROXY_TRUSTED] =
        {"proxy.trusted", TW_TAKES_TEXTS, "[]",
         .summary = "The addresses or ranges of proxies, whose PROXY headers are believed."},
    [TW_KEY_METRICS] = {"metrics", TW_TAKES_TEXT, "\"\"",
                        .summary = "The address of [metrics and health checks](operations.md), or "
                                   "`none`. Empty means `127.0.0.1:7402`, if that is free."},
    [TW_KEY_HEALTH_STALL_MS] = {"health.stall_ms", TW_TAKES_INTEGER, "5000", 100, 600000,
                                "`/healthz` fails once no tick has ended for this long."},
    [TW_KEY_SHUTDOWN_DRAIN_S] = {"shutdown.drain_s", TW_TAKES_INTEGER, "0", 0, 86400,
                                 "How long SIGTERM [drains](operations.md#stopping) the server "
                                 "for. 0 stops it at once."},
    [TW_KEY_LOG_FORMAT] = {"log.format", TW_TAKES_TEXT, "\"text\"",
                           .summary = "How the log is written.", .choices = "`text` or `json`"},
    [TW_KEY_CONTROL] = {"control", TW_TAKES_PATH, "\"\"",
                        .summary =
                            "The control socket. Empty means `/tmp/tileward-UID/control.sock`."},
    [TW_KEY_DATA] = {"data", TW_TAKES_PATH, "\"\"",
                     .summary = "The folder that the game is [saved](saving.md) in, or the "
                                "`postgresql://` URL of a [cluster](cluster.md). Empty or `none` "
                                "means that it is not saved."},
    [TW_KEY_CLUSTER_NODE] = {"cluster.node", TW_TAKES_TEXT, "\"\"",
                             .summary = "This node's name, which no other may have. Empty means "
                                        "its address."},
    [TW_KEY_CLUSTER_ADDRESS] = {"cluster.address", TW_TAKES_TEXT, "\"\"",
                                .summary = "The `HOST:PORT` that clients are sent to, for this "
                                           "node. Empty means that of `listen`."},
    [TW_KEY_CLUSTER_WEBSOCKET] = {"cluster.websocket", TW_TAKES_TEXT, "\"\"",
                                  .summary = "The `ws://` or `wss://` URL that browsers are sent "
                                             "to. Empty means that of `http`."},
    [TW_KEY_CLUSTER_LEASE_MS] = {"cluster.lease_ms", TW_TAKES_INTEGER, "6000", 1000, 600000,
                                 "How long after a node's last word with the database others may "
                                 "take its maps."},
    [TW_KEY_RECORD] = {"record", TW_TAKES_PATH, "\"\"",
                       .summary = "A file to [record](replay.md) the game to, from the start."},
    [TW_KEY_AUTH_GUESTS] = {"auth.guests", TW_TAKES_FLAG, "null",
                            .summary =
                                "Whether players may join with no [ticket](tickets.md). By default "
                                "only from loopback, and only if there is no secret."},
    [TW_KEY_AUTH_SECRET_FILE] = {"auth.secret_file", TW_TAKES_PATH, "\"\"",
                                 .summary =
                                     "A file of the secrets that tickets are signed with. Empty "
                                     "means `TILEWARD_SECRET` in the environment, if that is set."},
    [TW_KEY_AUTH_AUDIENCE] = {"auth.audience", TW_TAKES_TEXT, "\"tileward\"",
                              .summary = "What a ticket's `aud` must be."},
    [TW_KEY_AUTH_LONGEST_S] = {"auth.longest_ticket_s", TW_TAKES_INTEGER, "3600", 10, 604800,
                               "A ticket that expires later than this is refused."},
    [TW_KEY_AUTH_GRACE_MS] = {"auth.grace_ms", TW_TAKES_INTEGER, "30000", 0, 3600000,
                              "How long a dropped player's body stays, and its client may resume."},
    [TW_KEY_SEED] = {"seed", TW_TAKES_INTEGER, "1", 0, UINT32_MAX, "Seeds the world's randomness.",
                     .per_map = true},
    [TW_KEY_ID_KEY] = {"id_key", TW_TAKES_TEXT, "\"\"",
                       .summary = "Scrambles the ids of entities that are hidden or under "
                                  "[fog](fog.md). Empty means a random one for each run."},
    [TW_KEY_MAP_LEVEL] = {"map.level", TW_TAKES_TEXT, "\"\"",
                          .summary = "The one level of an LDtk project to load. Empty means all, "
                                     "at their places in the world.",
                          .per_map = true},
    [TW_KEY_COLLISION_LAYERS] =
        {"collision.layers", TW_TAKES_TEXTS, "null",
         .summary = "The solid layers, in place of guessing them from their names.",
         .per_map = true},
    [TW_KEY_COLLISION_TILES] = {"collision.tiles", TW_TAKES_INTEGERS, "null", 0, TW_GID_TILE,
                                "Tiles that are solid on any layer, by gid.", .per_map = true},
    [TW_KEY_COLLISION_PROPERTY] = {"collision.property", TW_TAKES_TEXT, "\"\"",
                                   .summary = "A property of your own that makes a tile solid.",
                                   .per_map = true},
    [TW_KEY_EMPTY_IS_SOLID] = {"collision.empty_is_solid", TW_TAKES_FLAG, "false",
                               .summary = "Make a wall of each cell that has no tile on any layer.",
                               .per_map = true},
    [TW_KEY_GRID_LEGEND] = {"grid.legend", TW_TAKES_OBJECT, "null",
                            .summary = "What each character of a [text map](grids.md) means.",
                            .per_map = true},
    [TW_KEY_GENERATE_SIZE] = {"generate.size", TW_TAKES_SIZE, "null", 1,
                              2.0 * TW_WORLD_UNITS / TW_TILE_UNITS,
                              "A [generated world's](generated.md) size in tiles. By default it "
                              "reaches the limit of the coordinates.",
                              .per_map = true},
    [TW_KEY_GENERATE_SCALE] = {"generate.scale", TW_TAKES_NUMBER, "96", 4, 65536,
                               "About how many tiles across its lakes and mountains are.",
                               .per_map = true},
    [TW_KEY_GENERATE_BIOMES] = {"generate.biomes", TW_TAKES_OBJECTS, "null",
                                .summary = "The rules that choose its terrain.", .per_map = true},
    [TW_KEY_TICK_RATE] = {"tick.rate", TW_TAKES_INTEGER, "20", 1, 240, "Ticks a second."},
    [TW_KEY_CHUNK_SIZE] = {"chunk.size", TW_TAKES_INTEGER, "32", TW_CHUNK_MIN_SIZE,
                           TW_CHUNK_MAX_SIZE, "The side of a chunk, in tiles.", .per_map = true},
    [TW_KEY_VIEW_RADIUS] = {"view.radius", TW_TAKES_INTEGER, "1", 0, TW_VIEW_MAX_RADIUS,
                            "How many chunks a player sees beyond its own.", .per_map = true},
    [TW_KEY_VIEW_MARGIN] = {"view.margin_tiles", TW_TAKES_NUMBER, "4", 0, 64,
                            "How far past a border a player must go before the chunks behind are "
                            "unloaded. Held to under half a chunk.",
                            .per_map = true},
    [TW_KEY_LOD_NEAR] =
        {"lod.near_tiles", TW_TAKES_NUMBER, "16", 0, 2048,
         "A change this close to a player is sent on its own tick, unless its client can [foresee "
         "it](performance.md#what-the-level-of-detail-trades-away).",
         .live = true},
    [TW_KEY_LOD_DELAY] = {"lod.delay_ms", TW_TAKES_INTEGER, "200", 0, 1000,
                          "How long other changes may wait. 0 sends every change on its own tick.",
                          .live = true},
    [TW_KEY_CAMERA_SPEED] =
        {"camera.speed", TW_TAKES_INTEGER, "4", 1, 64,
         "How many chunks a second a free camera may [keep panning](cameras.md#cameras).",
         .per_map = true},
    [TW_KEY_FOG] = {"fog.enabled", TW_TAKES_FLAG, "false",
                    .summary = "Whether each guild is sent only [what it sees](fog.md).",
                    .per_map = true},
    [TW_KEY_FOG_LAND] = {"fog.land_tiles", TW_TAKES_INTEGER, "2", 0, 16,
                         "How far a guild sees beyond its land.", .per_map = true},
    [TW_KEY_PLAYER_BODY] = {"player.body", TW_TAKES_FLAG, "true",
                            .summary = "If false, a player has [a camera](cameras.md) and no body.",
                            .per_map = true},
    [TW_KEY_PLAYER_SPEED] = {"player.speed", TW_TAKES_NUMBER, "5", 0, 1000,
                             "Tiles a second, rounded to 1/256 of a tile a tick.", .per_map = true},
    [TW_KEY_PLAYER_SIZE] = {"player.size", TW_TAKES_SIZE, "0.75", 0.0625, 8,
                            "A player's box in tiles: one number, or `[width, height]`.",
                            .per_map = true},
    [TW_KEY_PLAYER_JUMP] = {"player.jump", TW_TAKES_NUMBER, "3.25", 0, 64,
                            "How many tiles high a jump goes, in side view.", .per_map = true},
    [TW_KEY_MOVEMENT_MODE] = {"movement.mode", TW_TAKES_TEXT, "\"auto\"",
                              .summary = "[How bodies move](movement.md). `auto` follows the map's "
                                         "property `movement`, and is otherwise `free`.",
                              .choices = "`auto`, `free`, `cells` or `side`", .per_map = true},
    [TW_KEY_DIAGONALS] = {"movement.diagonals", TW_TAKES_FLAG, "true",
                          .summary =
                              "Cell by cell, whether there are 8 neighbours or 4. Hexagons have 6.",
                          .per_map = true},
    [TW_KEY_GRAVITY] = {"movement.gravity", TW_TAKES_NUMBER, "50", 0.1, 1000,
                        "Tiles a second gained in each second of falling, in side view.",
                        .per_map = true},
    [TW_KEY_FALL_SPEED] = {"movement.fall_speed", TW_TAKES_NUMBER, "25", 0.1, 1000,
                           "The fastest fall, in tiles a second.", .per_map = true},
    [TW_KEY_CLIENT_PROPERTIES] = {"client.properties", TW_TAKES_TEXTS, "[]",
                                  .summary = "The custom properties that clients are sent.",
                                  .per_map = true},
    [TW_KEY_RULES_FILE] = {"rules.file", TW_TAKES_PATH, "\"\"",
                           .summary = "The [rules](rules.md). Empty means the `.lua` file beside "
                                      "the map that has its name, if there is one.",
                           .per_map = true},
    [TW_KEY_RULES_INSTRUCTIONS] =
        {"rules.instructions", TW_TAKES_INTEGER, "1000000", 1000, 1e9,
         "Lua instructions for one hook, and for all the hooks of one tick; the rest wait.",
         .per_map = true},
    [TW_KEY_RULES_MEMORY_MB] = {"rules.memory_mb", TW_TAKES_INTEGER, "64", 1, 16384,
                                "Memory for one map's Lua.", .per_map = true},
    [TW_KEY_REWIND_MS] = {"combat.rewind_ms", TW_TAKES_INTEGER, "200", 0, 200,
                          "How far back an attacker may have seen its target.", .per_map = true},
    [TW_KEY_PATH_NODES] = {"paths.nodes_per_tick", TW_TAKES_INTEGER, "50000", 100, 1e8,
                           "The budget for finding [paths](paths.md) on one map.", .per_map = true},
    [TW_KEY_CHAT_BURST] = {"chat.burst", TW_TAKES_INTEGER, "5", 1, 1000,
                           "Lines of chat that a player may send at once."},
    [TW_KEY_CHAT_INTERVAL] = {"chat.interval_ms", TW_TAKES_INTEGER, "1000", 0, 600000,
                              "The time that each further line takes to earn."},
    [TW_KEY_EVENTS_KEPT] = {"events.kept", TW_TAKES_INTEGER, "100000", 100, 1e8,
                            "How many of the latest events can be read."},
    [TW_KEY_PUBLIC_FIGURES] =
        {"client.figures", TW_TAKES_FLAG, "false",
         .summary = "Tell every client the tick time and the number of players, and not only "
                    "watchers and admins. Both can show that hidden players are active."},
    [TW_KEY_IO_THREADS] =
        {"io.threads", TW_TAKES_INTEGER, "0", 0, 64,
         "Threads that serve sockets. 0 means one fewer than the cores, from 1 to 16."},
    [TW_KEY_IO_URING] = {"io.uring", TW_TAKES_FLAG, "true",
                         .summary = "Send through io_uring where the system allows it."},
    [TW_KEY_SHED_LOAD] = {"limits.shed_load", TW_TAKES_FLAG, "true",
                          .summary =
                              "[When the machine cannot keep up](performance.md#overload), delay "
                              "far changes and refuse joins, so that ticks need not slow."},
    [TW_KEY_CONNECTIONS] = {"limits.connections", TW_TAKES_INTEGER, "50000", 1, 1000000,
                            "Open game connections. Lowered to fit the limit on open files."},
    [TW_KEY_PER_ADDRESS] = {"limits.connections_per_address", TW_TAKES_INTEGER, "64", 1, 1000000,
                            "Open connections from one address. Direct loopback is spared."},
    [TW_KEY_ADDRESS_JOINS_PER_S] = {"limits.connects_per_address_s", TW_TAKES_INTEGER, "20", 1,
                                    1000000,
                                    "New connections a second from one address. Likewise."},
    [TW_KEY_JOINS_PER_TICK] = {"limits.joins_per_tick", TW_TAKES_INTEGER, "50", 1, 10000,
                               "Players let in on one tick. The rest wait their turn."},
    [TW_KEY_ENTITIES] = {"limits.entities", TW_TAKES_INTEGER, "1000000", 1, 16000000,
                         "Entities on one map, players included.", .per_map = true},
    [TW_KEY_INSTANCES] = {"limits.instances", TW_TAKES_INTEGER, "256", 0, 4096,
                          "Instances of maps at one time."},
    [TW_KEY_MESSAGE_BYTES] = {"limits.message_bytes", TW_TAKES_INTEGER, "16384", 256, 65536,
                              "The longest message from a client."},
    [TW_KEY_MESSAGES_PER_S] = {"limits.messages_per_s", TW_TAKES_INTEGER, "300", 20, 10000,
                               "Messages a second from one client, with three seconds' worth as a "
                               "burst. Each 256 bytes count as one more."},
    [TW_KEY_BACKLOG_BYTES] =
        {"limits.backlog_bytes", TW_TAKES_INTEGER, "1048576", 4096, 1 << 30,
         "Unsent bytes past which a client is sent no more until it has caught up."},
    [TW_KEY_UNSAVED_BYTES] = {"limits.unsaved_bytes", TW_TAKES_INTEGER, "268435456", 65536, 1 << 30,
                              "Bytes of changes that may wait for a [failing "
                              "disk](backup.md#when-the-disk-is-full-or-failing). Past this, the "
                              "game pauses."},
    [TW_KEY_HANDSHAKE_MS] = {"limits.handshake_ms", TW_TAKES_INTEGER, "5000", 100, 600000,
                             "How long a client has to say Hello."},
    [TW_KEY_SILENCE_MS] = {"limits.silence_ms", TW_TAKES_INTEGER, "3000", 100, 600000,
                           "How long a client may be silent before its body stops."},
    [TW_KEY_IDLE_MS] = {"limits.idle_ms", TW_TAKES_INTEGER, "30000", 100, 86400000,
                        "How long a client may be silent before it is dropped."},
    [TW_KEY_STALL_MS] = {"limits.stall_ms", TW_TAKES_INTEGER, "10000", 100, 600000,
                         "How long a client has to catch up before it is dropped."},
};
