#include "net/request.h"

#include "base/text.h"

uint32_t tw_request_sequence(const Tileward__ClientMessage *message) {
    switch (message->body_case) {
    case TILEWARD__CLIENT_MESSAGE__BODY_INPUT: return message->input->sequence;
    case TILEWARD__CLIENT_MESSAGE__BODY_ACTION: return message->action->sequence;
    case TILEWARD__CLIENT_MESSAGE__BODY_SAY: return message->say->sequence;
    case TILEWARD__CLIENT_MESSAGE__BODY_CAMERA: return message->camera->sequence;
    case TILEWARD__CLIENT_MESSAGE__BODY_PAINT: return message->paint->sequence;
    case TILEWARD__CLIENT_MESSAGE__BODY_PICK: return message->pick->sequence;
    case TILEWARD__CLIENT_MESSAGE__BODY_ORDER: return message->order->sequence;
    default: return message->custom->sequence;
    }
}

bool tw_request_is_for_game(const Tileward__ClientMessage *message) {
    return message->body_case == TILEWARD__CLIENT_MESSAGE__BODY_INPUT ||
           message->body_case >= TILEWARD__CLIENT_MESSAGE__BODY_ACTION;
}

/* An absent point is the origin. */
static tw_status read_point(const Tileward__Point *point, const char *what, tw_point *out,
                            tw_error *err) {
    tw_point at = tw_wire_read_point(point);
    if (!tw_rect_contains(tw_rect_grow((tw_rect){0}, TW_WORLD_UNITS), at))
        return tw_fail(err, TW_ERR_FORMAT, "%s is within %d units of the origin", what,
                       TW_WORLD_UNITS);
    *out = at;
    return TW_OK;
}

static tw_status check_text(const char *text, const char *what, size_t limit_bytes, tw_error *err) {
    if (*text && strlen(text) <= limit_bytes && tw_text_is_plain(text)) return TW_OK;
    return tw_fail(err, TW_ERR_FORMAT, "%s is 1 to %zu bytes of UTF-8, with no control character",
                   what, limit_bytes);
}

static tw_status read_input(const Tileward__Input *message, tw_event *out, tw_error *err) {
    tw_input input = {.tick = message->tick,
                      .sequence = message->sequence,
                      .epoch = message->epoch,
                      .heading = {message->x, message->y},
                      .jump = message->jump,
                      .has_destination = message->destination != NULL};
    TW_TRY(read_point(message->destination, "a destination", &input.destination, err));
    *out = (tw_event){.kind = TW_EVENT_INPUT, .input = input};
    return TW_OK;
}

static tw_status read_action(const Tileward__Action *message, tw_event *out, tw_error *err) {
    if (!message->ability_case) return tw_fail(err, TW_ERR_FORMAT, "an action needs an ability");
    bool named = message->ability_case == TILEWARD__ACTION__ABILITY_NAME;
    tw_action order = {.ability = named ? tw_name_of(message->name) : 0,
                       .target = message->target,
                       .seen_tick = message->seen_tick,
                       .sequence = message->sequence};
    TW_TRY(read_point(message->aim, "an aim", &order.aim, err));
    *out = (tw_event){.kind = TW_EVENT_ACTION,
                      .action = {order, named ? UINT32_MAX : message->number, message->epoch}};
    return TW_OK;
}

static tw_status read_say(const Tileward__Say *message, tw_event *out, tw_error *err) {
    if ((uint32_t)message->scope > TW_CHAT_MAP)
        return tw_fail(err, TW_ERR_FORMAT, "there is no scope %d", message->scope);
    TW_TRY(check_text(message->text, "what is said", TW_SAY_MAX_BYTES, err));
    *out = (tw_event){
        .kind = TW_EVENT_SAY,
        .say = {message->sequence, (tw_chat_scope)message->scope, tw_strdup(message->text)}};
    return TW_OK;
}

/* Whether no array or object in `value` is more than `levels` deep. */
static bool is_shallow(json_t *value, int levels) {
    if (!json_is_array(value) && !json_is_object(value)) return true;
    if (levels == 0) return false;
    for (size_t i = 0; i < json_array_size(value); i++)
        if (!is_shallow(json_array_get(value, i), levels - 1)) return false;
    for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at))
        if (!is_shallow(json_object_iter_value(at), levels - 1)) return false;
    return true;
}

static tw_status read_data(const char *text, json_t **out, tw_error *err) {
    if (strlen(text) > TW_CUSTOM_MAX_BYTES)
        return tw_fail(err, TW_ERR_FORMAT, "a custom message has up to %d bytes of JSON",
                       TW_CUSTOM_MAX_BYTES);
    json_error_t flaw;
    json_t *data = json_loads(text, JSON_DECODE_ANY | JSON_REJECT_DUPLICATES, &flaw);
    if (!data)
        return tw_fail(err, TW_ERR_FORMAT, "the JSON is wrong at byte %d: %s", flaw.position,
                       flaw.text);
    if (!is_shallow(data, TW_CUSTOM_MAX_DEPTH)) {
        json_decref(data);
        return tw_fail(err, TW_ERR_FORMAT, "the JSON is more than %d levels deep",
                       TW_CUSTOM_MAX_DEPTH);
    }
    *out = data;
    return TW_OK;
}

static tw_status read_custom(const Tileward__Custom *message, tw_event *out, tw_error *err) {
    TW_TRY(check_text(message->name, "a custom message's name", TW_CUSTOM_NAME_MAX_BYTES, err));
    json_t *data = NULL;
    if (*message->json) TW_TRY(read_data(message->json, &data, err));
    *out = (tw_event){.kind = TW_EVENT_CUSTOM,
                      .custom = {tw_strdup(message->name), data, message->sequence}};
    return TW_OK;
}

static tw_status read_camera(const Tileward__Camera *message, tw_event *out, tw_error *err) {
    tw_point goal;
    TW_TRY(read_point(message->at, "a camera", &goal, err));
    *out = (tw_event){.kind = TW_EVENT_CAMERA,
                      .camera = {message->sequence, message->span, message->zoomed_out,
                                 message->at != NULL, goal}};
    return TW_OK;
}

static tw_status read_order(const Tileward__Order *message, tw_event *out, tw_error *err) {
    _Static_assert(TW_COMMAND_HALT == (int)TILEWARD__COMMAND__COMMAND_HALT,
                   "commands are taken as they are");
    if ((uint32_t)message->command > TW_COMMAND_HALT)
        return tw_fail(err, TW_ERR_FORMAT, "there is no command %d", message->command);
    if (*message->purpose)
        TW_TRY(check_text(message->purpose, "an order's purpose", TW_PURPOSE_MAX_BYTES, err));
    *out = (tw_event){.kind = TW_EVENT_ORDER,
                      .order = {.sequence = message->sequence,
                                .command = (tw_command)message->command,
                                .entity = message->entity,
                                .target = message->target,
                                .has_cell = message->cell != NULL,
                                .cell = tw_wire_read_point(message->cell),
                                .purpose = tw_strdup(message->purpose)}};
    return TW_OK;
}

static tw_status read_stroke(tw_stroke stroke, const Tileward__Area *area, tw_event *out,
                             tw_error *err) {
    tw_rect near = tw_rect_grow((tw_rect){0}, TW_BRUSH_REACH - TW_BRUSH_MAX_CELLS);
    if (area && !tw_rect_contains(near, (tw_point){area->x, area->y}))
        return tw_fail(err, TW_ERR_FORMAT, "cell %d,%d is off the map", area->x, area->y);
    if (area && TW_MAX(area->width, area->height) <= TW_BRUSH_MAX_CELLS)
        stroke.cells = (tw_rect){area->x, area->y, area->x + (int32_t)area->width,
                                 area->y + (int32_t)area->height};
    if (!tw_brush_fits(stroke.cells))
        return tw_fail(err, TW_ERR_FORMAT, "a Paint or a Pick covers 1 to %d cells",
                       TW_BRUSH_MAX_CELLS);
    *out = (tw_event){.kind = TW_EVENT_STROKE, .stroke = stroke};
    return TW_OK;
}

static tw_status read_paint(const Tileward__Paint *message, tw_event *out, tw_error *err) {
    tw_stroke stroke = {message->sequence, message->layer, .gid = message->gid};
    return read_stroke(stroke, message->cells, out, err);
}

static tw_status read_pick(const Tileward__Pick *message, tw_event *out, tw_error *err) {
    tw_stroke stroke = {message->sequence, message->layer, .picks = true};
    return read_stroke(stroke, message->cells, out, err);
}

tw_status tw_request_read(const Tileward__ClientMessage *message, tw_event *out, tw_error *err) {
    switch (message->body_case) {
    case TILEWARD__CLIENT_MESSAGE__BODY_INPUT: return read_input(message->input, out, err);
    case TILEWARD__CLIENT_MESSAGE__BODY_ACTION: return read_action(message->action, out, err);
    case TILEWARD__CLIENT_MESSAGE__BODY_SAY: return read_say(message->say, out, err);
    case TILEWARD__CLIENT_MESSAGE__BODY_CAMERA: return read_camera(message->camera, out, err);
    case TILEWARD__CLIENT_MESSAGE__BODY_PAINT: return read_paint(message->paint, out, err);
    case TILEWARD__CLIENT_MESSAGE__BODY_PICK: return read_pick(message->pick, out, err);
    case TILEWARD__CLIENT_MESSAGE__BODY_ORDER: return read_order(message->order, out, err);
    default: return read_custom(message->custom, out, err);
    }
}
