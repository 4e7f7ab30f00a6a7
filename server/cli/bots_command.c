#include "app/print.h"
#include "base/text.h"
#include "bots/swarm.h"
#include "cli/command.h"
#include "net/address.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

enum {
    OPTION_CONNECT = 1,
    OPTION_COUNT,
    OPTION_SECONDS,
    OPTION_TURN,
    OPTION_PLAY,
    OPTION_PORTAL,
    OPTION_MAP,
    OPTION_SEED,
    OPTION_TICKETS,
    OPTION_VERIFY,
    OPTION_JSON
};

enum { OTHER_FILES = 32 };

typedef struct {
    TW_VEC(char *) addresses;
    TW_VEC(tw_bot_portal) portals;
    const char *map, *tickets;
    tw_config server; /* Where it listens, and what it wants of a ticket. */
    const tw_play *play;
    double count, seconds, turn_ms, seed;
    bool names_secret; /* On the command line. One in the config gives way to `tickets`. */
    bool verify, json;
} options;

static bool is_url(const char *address) {
    return strstr(address, "://") != NULL;
}

/* Takes HOST:PORT, or ws://HOST:PORT and perhaps a path. */
static tw_status locate(const char *text, tw_bot_place *out, tw_error *err) {
    static const char scheme[] = "ws://";
    tw_bot_place place = {0};
    if (is_url(text)) {
        if (!tw_text_starts_with(text, scheme) || strlen(text) >= sizeof place.host ||
            !tw_text_is_plain(text))
            return tw_fail(err, TW_ERR_ARGUMENT,
                           "--connect takes HOST:PORT or ws://HOST:PORT, with no TLS; not \"%s\"",
                           text);
        const char *host = text + strlen(scheme), *path = strchrnul(host, '/');
        tw_text_format(place.host, sizeof place.host, "%.*s", (int)(path - host), host);
        tw_text_format(place.path, sizeof place.path, "%s", *path ? path : "/");
    }
    tw_address address;
    TW_TRY(tw_address_parse(is_url(text) ? place.host : text, &address, err));
    place.socket = address.socket;
    *out = place;
    return TW_OK;
}

static void add_addresses(options *chosen, const char *list) {
    do {
        char *address = tw_strdup(list);
        *strchrnul(address, ',') = '\0';
        tw_vec_push(&chosen->addresses, address);
        list += strlen(address);
    } while (*list++);
}

/* A name that is not found is no fault, since that node may only be down. */
static tw_status check_addresses(const options *chosen, tw_error *err) {
    TW_EACH (address, &chosen->addresses) {
        if (is_url(*address) != is_url(chosen->addresses.items[0]))
            return tw_fail(err, TW_ERR_ARGUMENT, "--connect takes HOST:PORT or URLs, not both");
        tw_bot_place place;
        tw_status status = locate(*address, &place, err);
        if (status == TW_ERR_ARGUMENT) return status;
    }
    return TW_OK;
}

static tw_status add_portal(options *chosen, const char *text, tw_error *err) {
    char x[64];
    const char *comma = strchrnul(text, ',');
    tw_text_format(x, sizeof x, "%.*s", (int)(comma - text), text);
    tw_bot_portal portal;
    if (!*comma || !tw_text_to_number(x, &portal.x) || !tw_text_to_number(comma + 1, &portal.y))
        return tw_fail(err, TW_ERR_ARGUMENT, "--portal takes X,Y in tiles, not \"%s\"", text);
    tw_vec_push(&chosen->portals, portal);
    return TW_OK;
}

static tw_status find_play(const char *name, const tw_play **out, tw_error *err) {
    static const tw_play *const plays[] = {&tw_walk_play, &tw_siege_play, &tw_conquest_play,
                                           &tw_travel_play, NULL};
    for (const tw_play *const *play = plays; *play; play++) {
        if (strcmp((*play)->name, name) != 0) continue;
        *out = *play;
        return TW_OK;
    }
    return tw_fail(err, TW_ERR_ARGUMENT, "--play takes walk, siege, conquest or travel, not \"%s\"",
                   name);
}

static tw_status take_option(void *context, int option, const char *value, tw_error *err) {
    options *chosen = context;
    switch (option) {
    case OPTION_CONNECT: add_addresses(chosen, value); break;
    case OPTION_PORTAL: return add_portal(chosen, value, err);
    case OPTION_MAP: chosen->map = value; break;
    case OPTION_TICKETS: chosen->tickets = value; break;
    case OPTION_VERIFY: chosen->verify = true; break;
    case OPTION_JSON: chosen->json = true; break;
    case OPTION_COUNT: return tw_command_number("--count", value, 1, 1e6, &chosen->count, err);
    case OPTION_SECONDS:
        return tw_command_number("--seconds", value, 0, 1e7, &chosen->seconds, err);
    case OPTION_TURN: return tw_command_number("--turn-ms", value, 1, 1e9, &chosen->turn_ms, err);
    case OPTION_SEED: return tw_command_number("--seed", value, 0, UINT32_MAX, &chosen->seed, err);
    case OPTION_PLAY: return find_play(value, &chosen->play, err);
    case TW_OPTION_KEY + TW_KEY_AUTH_SECRET_FILE: chosen->names_secret = true; break;
    default: break; /* A setting. */
    }
    return TW_OK;
}

static void show_progress(const tw_swarm_report *so_far) {
    bool terminal = isatty(STDERR_FILENO);
    fprintf(stderr,
            "%s%" PRIu32 " joined, %" PRIu32 " dropped | %.0f s | %.1f ticks/s | %.0f B/s each | "
            "input p99 %.0f ms | %" PRIu64 " mismatches%s",
            terminal ? "\r\033[K" : "", so_far->joined, so_far->dropped, so_far->seconds,
            so_far->ticks_per_s, so_far->bytes_per_client_s, so_far->latency_p99_ms,
            so_far->mismatches, terminal ? "" : "\n");
}

static json_t *describe_travel(const tw_swarm_report *report) {
    return json_pack(
        "{s:I, s:I, s:I, s:{s:f, s:f, s:f}, s:I, s:f}", "moves", (json_int_t)report->moves,
        "redirects", (json_int_t)report->redirects, "handoffs", (json_int_t)report->handoffs,
        "handoff_ms", "p50", tw_print_rounded(report->handoff_p50_ms), "p99",
        tw_print_rounded(report->handoff_p99_ms), "max", tw_print_rounded(report->handoff_max_ms),
        "failovers", (json_int_t)report->failovers, "longest_gap_ms",
        tw_print_rounded(report->longest_gap_ms));
}

static void show_report(const tw_swarm_report *report, bool as_json) {
    json_t *result = json_pack(
        "{s:I, s:I, s:I, s:I, s:f, s:f, s:f, s:{s:f, s:f}, s:f, s:f, s:I, s:I, s:I, s:I, s:I, s:I, "
        "s:I, s:I, s:f, s:{s:f, s:f}, s:f}",
        "joined", (json_int_t)report->joined, "dropped", (json_int_t)report->dropped, "mismatches",
        (json_int_t)report->mismatches, "in_walls", (json_int_t)report->in_walls, "join_seconds",
        tw_print_rounded(report->join_seconds), "ticks_per_s",
        tw_print_rounded(report->ticks_per_s), "bytes_per_client_s",
        tw_print_rounded(report->bytes_per_client_s), "input_latency_ms", "p50",
        tw_print_rounded(report->latency_p50_ms), "p99", tw_print_rounded(report->latency_p99_ms),
        "join_latency_p99_ms", tw_print_rounded(report->join_latency_p99_ms), "inputs_per_client_s",
        tw_print_rounded(report->inputs_per_client_s), "checks", (json_int_t)report->checks,
        "resyncs", (json_int_t)report->resyncs, "resumes", (json_int_t)report->resumes, "actions",
        (json_int_t)report->actions, "hits", (json_int_t)report->hits, "deaths",
        (json_int_t)report->deaths, "orders", (json_int_t)report->orders, "orders_confirmed",
        (json_int_t)report->orders_confirmed, "orders_per_s",
        tw_print_rounded(report->orders_per_s), "order_latency_ms", "p50",
        tw_print_rounded(report->order_latency_p50_ms), "p99",
        tw_print_rounded(report->order_latency_p99_ms), "seconds",
        tw_print_rounded(report->seconds));
    json_object_update_new(result, describe_travel(report));
    if (as_json)
        tw_print_json(stdout, result);
    else
        tw_print_result(stdout, result);
    json_decref(result);
}

static tw_status read_options(int argc, char **argv, options *chosen, tw_error *err) {
    static const struct option known[] = {
        {"connect", required_argument, NULL, OPTION_CONNECT},
        {"count", required_argument, NULL, OPTION_COUNT},
        {"seconds", required_argument, NULL, OPTION_SECONDS},
        {"turn-ms", required_argument, NULL, OPTION_TURN},
        {"play", required_argument, NULL, OPTION_PLAY},
        {"portal", required_argument, NULL, OPTION_PORTAL},
        {"map", required_argument, NULL, OPTION_MAP},
        {"seed", required_argument, NULL, OPTION_SEED},
        {"secret-file", required_argument, NULL, TW_OPTION_KEY + TW_KEY_AUTH_SECRET_FILE},
        {"audience", required_argument, NULL, TW_OPTION_KEY + TW_KEY_AUTH_AUDIENCE},
        {"tickets", required_argument, NULL, OPTION_TICKETS},
        {"verify", no_argument, NULL, OPTION_VERIFY},
        {"json", no_argument, NULL, OPTION_JSON},
        TW_CONFIG_OPTIONS,
        {0}};
    TW_TRY(tw_command_options(argc, argv, known, take_option, chosen, err));
    if (optind < argc) return tw_fail(err, TW_ERR_ARGUMENT, "bots takes no \"%s\"", argv[optind]);
    if ((chosen->play == &tw_travel_play) != (chosen->portals.count > 0))
        return tw_fail(err, TW_ERR_ARGUMENT, "--play travel and --portal X,Y go together");
    if (chosen->tickets && chosen->names_secret)
        return tw_fail(err, TW_ERR_ARGUMENT, "give --tickets or --secret-file, not both");
    TW_TRY(tw_command_config(argc, argv, known, &chosen->server, err));
    if (!chosen->addresses.count)
        add_addresses(chosen, tw_config_text(&chosen->server, TW_KEY_LISTEN));
    return check_addresses(chosen, err);
}

static tw_status run(const options *chosen, tw_error *err) {
    uint64_t files = tw_sockets_prepare();
    if (chosen->count + OTHER_FILES > (double)files)
        return tw_fail(err, TW_ERR_LIMIT,
                       "%.0f bots need more than the limit of %" PRIu64
                       " open files; raise `ulimit -n`",
                       chosen->count, files);

    const char *secret_file = tw_config_text(&chosen->server, TW_KEY_AUTH_SECRET_FILE);
    tw_bot_papers papers = {.audience = tw_config_text(&chosen->server, TW_KEY_AUTH_AUDIENCE)};
    TW_TRY(chosen->tickets
               ? tw_bot_papers_read(&papers, chosen->tickets, (uint32_t)chosen->count, err)
               : tw_keyring_load(secret_file, &papers.keyring, err));
    tw_swarm_config config = {.addresses = (const char *const *)chosen->addresses.items,
                              .address_count = chosen->addresses.count,
                              .websocket = is_url(chosen->addresses.items[0]),
                              .locate = locate,
                              .portals = chosen->portals.items,
                              .portal_count = chosen->portals.count,
                              .map = chosen->map,
                              .papers = &papers,
                              .play = chosen->play,
                              .count = (uint32_t)chosen->count,
                              .seconds = chosen->seconds,
                              .turn_ms = chosen->turn_ms,
                              .seed = (uint64_t)chosen->seed,
                              .verify = chosen->verify,
                              .on_progress =
                                  !chosen->json || isatty(STDERR_FILENO) ? show_progress : NULL};
    tw_swarm_report report;
    tw_status status = tw_swarm_run(&config, &report, err);
    tw_bot_papers_clear(&papers);
    if (isatty(STDERR_FILENO)) fputs("\r\033[K", stderr);
    if (report.joined || chosen->json) show_report(&report, chosen->json);
    if (status == TW_OK || chosen->addresses.count > 1) return status;
    return tw_fail(err, status, "%s: %s", chosen->addresses.items[0], err->message);
}

tw_status tw_command_bots(int argc, char **argv, tw_error *err) {
    options chosen = {
        .play = &tw_walk_play, .count = 100, .seconds = 10, .turn_ms = 1000, .seed = 1};
    tw_config_init(&chosen.server);
    tw_status status = read_options(argc, argv, &chosen, err);
    if (status == TW_OK) status = run(&chosen, err);
    TW_EACH (address, &chosen.addresses) free(*address);
    tw_vec_clear(&chosen.addresses);
    tw_vec_clear(&chosen.portals);
    tw_config_clear(&chosen.server);
    return status;
}
