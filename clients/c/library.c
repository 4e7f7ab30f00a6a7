#include "c/facade.h"

enum { CACHED_TERRAINS = 256 };

_Static_assert(TILEWARD_ADMIN == (int)TILEWARD__ROLE__ROLE_ADMIN &&
                   TILEWARD_MAP == (int)TILEWARD__SCOPE__SCOPE_MAP &&
                   TILEWARD_ENEMY == (int)TILEWARD__RELATION__RELATION_ENEMY &&
                   TILEWARD_HEXAGONAL == (int)TILEWARD__ORIENTATION__ORIENTATION_HEXAGONAL &&
                   TILEWARD_NOT_YOURS == (int)TILEWARD__OUTCOME__OUTCOME_NOT_YOURS &&
                   TILEWARD_HALT == (int)TILEWARD__COMMAND__COMMAND_HALT &&
                   TILEWARD_IS_SOLID == (int)TILEWARD__STATUS__STATUS_SOLID,
               "the enums are the protocol's");

#define TELL(callback, ...)                                                                        \
    do {                                                                                           \
        const tileward_config *config = &((tileward_client *)client)->config;                      \
        if (config->callback) config->callback(config->context, __VA_ARGS__);                      \
    } while (0)

static void on_enter(void *client, const tw_mirror_entity *entity) {
    tileward_entity shown = tw_facade_occupant(client, entity);
    TELL(on_enter, &shown);
}

static void on_change(void *client, const tw_mirror_entity *entity, Tileward__Trait trait) {
    (void)trait;
    tileward_entity shown = tw_facade_occupant(client, entity);
    TELL(on_change, &shown);
}

static void on_leave(void *client, const tw_mirror_entity *entity) {
    TELL(on_leave, entity->id);
}

static void on_ground(void *client, tw_point chunk, const tw_ground *ground) {
    TELL(on_chunk, tw_facade_outer(chunk), ground != NULL);
}

static void on_land(void *client, tw_point chunk) {
    TELL(on_land, tw_facade_outer(chunk));
}

static void on_summary(void *client, tw_point chunk) {
    TELL(on_summary, tw_facade_outer(chunk));
}

static void on_deed(void *client, const tw_mirror_deed *deed) {
    TELL(on_deed, deed->ability, deed->impact, deed->actor, tw_facade_outer(deed->at));
}

static void on_result(void *client, const Tileward__Result *source) {
    tileward_result result = {.sequence = source->sequence,
                              .outcome = (tileward_outcome)source->outcome,
                              .reason = source->reason,
                              .hits = source->hits,
                              .damage = source->damage,
                              .ready_tick = source->ready_tick,
                              .gids = source->gids,
                              .gid_count = source->n_gids};
    TELL(on_result, &result);
}

static void on_chat(void *client, const Tileward__Chat *chat) {
    TELL(on_chat, (tileward_scope)chat->scope, chat->speaker, chat->name, chat->text);
}

static void on_custom(void *client, const char *name, const char *json) {
    TELL(on_custom, name, json);
}

static void on_notice(void *client, const char *text) {
    TELL(on_notice, text);
}

tileward_client *tileward_create(const tileward_config *config, uint64_t now_us) {
    tileward_client *client = tw_alloc(1, sizeof *client);
    *client = (tileward_client){.config = *config, .cache.size = CACHED_TERRAINS};
    tw_client_config inner = {
        .tether = {config->name, config->map, config->ticket, config->addresses, config->websocket},
        .cache = &client->cache,
        .hooks = {on_enter, on_leave, on_change, on_deed, on_ground, on_land, on_summary, client},
        .on_notice = on_notice,
        .on_result = on_result,
        .on_chat = on_chat,
        .on_custom = on_custom};
    client->inner = tw_client_create(&inner, now_us);
    return client;
}

void tileward_destroy(tileward_client *client) {
    if (!client) return;
    client->config = (tileward_config){0}; /* The game may have freed its context. */
    tw_client_destroy(client->inner);
    tw_terrain_cache_clear(&client->cache);
    free(client);
}

static bool is_in_play(const tw_client_state *state) {
    return state->joined && state->entity && !(state->status & TILEWARD__STATUS__STATUS_DEAD);
}

/* A resume, a teleport or a death halts the body, but the player is still holding the key. */
bool tileward_receive(tileward_client *client, const void *bytes, size_t size, uint64_t now_us) {
    const tw_client_state *state = tw_client_status(client->inner);
    bool was_in_play = is_in_play(state);
    uint32_t epoch = state->epoch;
    if (*client->error.message ||
        tw_client_receive(client->inner, (tw_bytes){bytes, size}, now_us, &client->error) != TW_OK)
        return false;
    bool was_halted = !was_in_play || state->epoch != epoch;
    if (was_halted && is_in_play(state) && (client->heading.x || client->heading.y))
        tileward_steer(client, client->heading, false, now_us);
    return true;
}

const char *tileward_error(const tileward_client *client) {
    return client->error.message;
}

bool tileward_update(tileward_client *client, uint64_t now_us) {
    if (*client->error.message) return false;
    return tw_client_update(client->inner, now_us, &client->error) == TW_OK;
}

const void *tileward_output(tileward_client *client, size_t *size) {
    const tw_buffer *output = tw_client_output(client->inner);
    *size = output->count;
    return output->items;
}

void tileward_sent(tileward_client *client, size_t size) {
    tw_buffer *output = tw_client_output(client->inner);
    size = TW_MIN(size, output->count);
    tw_vec_shift(output, size);
}

bool tileward_resume(tileward_client *client, uint64_t now_us, uint64_t *wait_us) {
    if (!tw_client_resume(client->inner, now_us, wait_us)) return false;
    *client->error.message = '\0';
    return true;
}

const char *tileward_address(const tileward_client *client) {
    return tw_client_tether(client->inner)->address;
}

void tileward_leave(tileward_client *client, uint64_t now_us) {
    tw_client_leave(client->inner, now_us);
}

static uint64_t input_tick(const tileward_client *client, uint64_t now_us) {
    return tw_clock_input_tick(&tw_client_status(client->inner)->clock, now_us);
}

void tileward_steer(tileward_client *client, tileward_point heading, bool jump, uint64_t now_us) {
    client->heading = heading;
    tw_client_steer(client->inner, tw_facade_inner(heading), jump, input_tick(client, now_us),
                    now_us);
}

uint32_t tileward_go(tileward_client *client, tileward_point destination, uint64_t now_us) {
    client->heading = (tileward_point){0};
    return tw_client_go(client->inner, tw_facade_inner(destination), input_tick(client, now_us),
                        now_us);
}

uint32_t tileward_act(tileward_client *client, const char *ability, uint64_t target,
                      tileward_point aim, uint64_t seen_tick, uint64_t now_us) {
    tw_client_action action = {
        .ability = ability, .target = target, .aim = tw_facade_inner(aim), .seen_tick = seen_tick};
    return tw_client_act(client->inner, &action, now_us);
}

uint32_t tileward_say(tileward_client *client, tileward_scope scope, const char *text,
                      uint64_t now_us) {
    return tw_client_say(client->inner, (Tileward__Scope)scope, text, now_us);
}

uint32_t tileward_send(tileward_client *client, const char *name, const char *json,
                       uint64_t now_us) {
    return tw_client_send(client->inner, name, json, now_us);
}

uint32_t tileward_command(tileward_client *client, const tileward_order *order, uint64_t now_us) {
    tw_client_order inner = {order->entity, (Tileward__Command)order->verb,
                             tw_facade_inner(order->cell), order->target, order->purpose};
    return tw_client_command(client->inner, &inner, now_us);
}

uint32_t tileward_look(tileward_client *client, const tileward_camera *camera, uint64_t now_us) {
    if (!camera) return tw_client_look(client->inner, NULL, now_us);
    tw_client_camera inner = {tw_facade_inner(camera->at), camera->span, camera->zoomed_out};
    return tw_client_look(client->inner, &inner, now_us);
}

/* One that no map could hold is sent as empty, for the server to refuse. */
static tw_rect rect_of(tileward_area area) {
    tw_rect rect = {area.x, area.y};
    bool fits = area.width > 0 && area.height > 0 &&
                !__builtin_add_overflow(area.x, area.width, &rect.right) &&
                !__builtin_add_overflow(area.y, area.height, &rect.bottom);
    return fits ? rect : (tw_rect){0};
}

uint32_t tileward_paint(tileward_client *client, uint32_t canvas, tileward_area cells, uint32_t gid,
                        uint64_t now_us) {
    return tw_client_paint(client->inner, canvas, rect_of(cells), gid, now_us);
}

uint32_t tileward_pick(tileward_client *client, uint32_t canvas, tileward_area cells,
                       uint64_t now_us) {
    return tw_client_pick(client->inner, canvas, rect_of(cells), now_us);
}

void tileward_request_check(tileward_client *client, uint64_t now_us) {
    tw_client_request_check(client->inner, now_us);
}

void tileward_request_figures(tileward_client *client, uint64_t now_us) {
    tw_client_request_figures(client->inner, now_us);
}

tileward_status tileward_get_status(const tileward_client *client, uint64_t now_us) {
    const tw_client_state *state = tw_client_status(client->inner);
    const Tileward__Player *player = state->briefing.player;
    return (tileward_status){
        .joined = state->joined,
        .role = (tileward_role)state->role,
        .entity = state->entity,
        .commander = player ? player->commander : 0,
        .guild = player ? player->guild : 0,
        .tick = state->tick,
        .input_tick = TW_MAX(input_tick(client, now_us), state->tick),
        .tick_rate = state->clock.tick_rate,
        .round_trip_us = tw_clock_round_trip_us(&state->clock),
        .roaming = state->roaming,
        .camera = {tw_facade_outer(state->camera), state->span, state->zoomed_out},
        .camera_puts = state->camera_puts,
        .widest_span = state->briefing.rights ? state->briefing.rights->camera_span : 0,
        .checks = state->checks,
        .mismatches = state->mismatches,
        .tick_us = state->figures.tick_us,
        .longest_tick_us = state->figures.longest_tick_us,
        .players = state->figures.players};
}
