#include "recording/entry.h"

#include "base/text.h"
#include "game/added_methods.h"
#include "game/inputs.h"
#include "world/archive.h"
#include "world/keeping_parts.h"

enum { MAX_SEATS = 1 << 20 };

#define MAX_TIME_MS 253402300799999 /* The end of the year 9999. */

/* Unlike tw_archive_json, this keeps the order of keys, which the game may go by. */
static void archive_json(tw_archive *archive, uint32_t tag, json_t **value) {
    char *text = *value ? json_dumps(*value, JSON_ENCODE_ANY | JSON_COMPACT) : NULL;
    tw_archive_text(archive, tag, &text);
    if (tw_archive_reads(archive) && text) {
        *value = json_loads(text, JSON_DECODE_ANY, NULL);
        tw_archive_require(archive, *value != NULL, "a value is not JSON");
    }
    free(text);
}

/* A path need not be UTF-8. */
static void archive_path(tw_archive *archive, uint32_t tag, char **path) {
    tw_bytes bytes =
        tw_archive_bytes(archive, tag, (tw_bytes){(uint8_t *)*path, *path ? strlen(*path) : 0});
    if (tw_archive_reads(archive))
        *path = tw_allocated(strndup(bytes.data ? (const char *)bytes.data : "", bytes.size));
}

static void archive_line(tw_archive *archive, uint32_t tag, char **text) {
    tw_keep_text(archive, tag, text);
    if (tw_archive_reads(archive))
        tw_archive_require(archive, tw_text_is_plain(*text), "text is not one plain line");
}

static void archive_stroke(tw_archive *archive, tw_stroke *stroke) {
    TW_ARCHIVE(archive, 1, stroke->sequence);
    TW_ARCHIVE(archive, 2, stroke->canvas);
    tw_keep_rect(archive, 3, &stroke->cells, TW_BRUSH_REACH);
    TW_ARCHIVE(archive, 4, stroke->picks);
    TW_ARCHIVE(archive, 5, stroke->gid);
}

static void archive_event(tw_archive *archive, tw_event *event) {
    TW_ARCHIVE_WITHIN(archive, 1, event->kind, TW_EVENT_JOIN, TW_EVENT_ORDER);
    TW_ARCHIVE_WITHIN(archive, 2, event->seat.index, 0, MAX_SEATS);
    TW_ARCHIVE_WITHIN(archive, 3, event->seat.serial, 0, UINT32_MAX);
    switch (event->kind) {
    case TW_EVENT_JOIN:
    case TW_EVENT_TICKET:
        TW_ARCHIVE_PART (part, archive, 4, true) tw_login_archive(part, &event->login);
        event->saved = tw_archive_bytes(archive, 5, event->saved);
        break;
    case TW_EVENT_INPUT:
        TW_ARCHIVE_PART (part, archive, 4, true) tw_input_archive(part, &event->input);
        break;
    case TW_EVENT_ACTION:
        TW_ARCHIVE_PART (part, archive, 4, true) tw_action_archive(part, &event->action.order);
        TW_ARCHIVE(archive, 5, event->action.number);
        TW_ARCHIVE(archive, 6, event->action.epoch);
        break;
    case TW_EVENT_SAY:
        TW_ARCHIVE(archive, 4, event->say.sequence);
        TW_ARCHIVE_WITHIN(archive, 5, event->say.scope, TW_CHAT_LOCAL, TW_CHAT_MAP);
        archive_line(archive, 6, &event->say.text);
        break;
    case TW_EVENT_CUSTOM:
        archive_line(archive, 4, &event->custom.name);
        archive_json(archive, 5, &event->custom.data);
        break;
    case TW_EVENT_LEAVE: TW_ARCHIVE(archive, 4, event->dropped); break;
    case TW_EVENT_CAMERA:
        TW_ARCHIVE(archive, 4, event->camera.sequence);
        TW_ARCHIVE(archive, 5, event->camera.free);
        tw_keep_point(archive, 6, &event->camera.goal, TW_WORLD_UNITS);
        TW_ARCHIVE(archive, 7, event->camera.span);
        TW_ARCHIVE(archive, 8, event->camera.zoomed_out);
        break;
    case TW_EVENT_STROKE:
        TW_ARCHIVE_PART (part, archive, 4, true) archive_stroke(part, &event->stroke);
        tw_archive_require(archive, tw_brush_fits(event->stroke.cells), "a stroke is too large");
        break;
    case TW_EVENT_ORDER:
        TW_ARCHIVE_PART (part, archive, 4, true) tw_unit_order_archive(part, &event->order);
        tw_archive_require(archive, event->order.purpose, "an order is missing");
        break;
    case TW_EVENT_OVERVIEW:
    case TW_EVENT_SILENCE:
    case TW_EVENT_CHECK:
    case TW_EVENT_RESYNC: break;
    }
}

static void archive_taken(tw_archive *archive, tw_taken *taken) {
    TW_ARCHIVE_WITHIN(archive, 1, taken->kind, TW_TAKEN_CHECKPOINT, TW_TAKEN_AUDIT);
    switch (taken->kind) {
    case TW_TAKEN_CHECKPOINT:
        TW_ARCHIVE_EACH (part, archive, 2, map, &taken->maps) {
            tw_keep_text(part, 1, &map->name);
            archive_path(part, 2, &map->path);
            TW_ARCHIVE(part, 3, map->fingerprint);
        }
        taken->checkpoint = tw_archive_bytes(archive, 3, taken->checkpoint);
        break;
    case TW_TAKEN_EVENT:
        TW_ARCHIVE_PART (part, archive, 2, true) archive_event(part, &taken->event);
        tw_archive_require(archive,
                           taken->event.seat.serial ||
                               (taken->event.kind == TW_EVENT_JOIN && taken->event.login.player),
                           "an event has no seat");
        break;
    case TW_TAKEN_CALL:
        tw_keep_text(archive, 2, &taken->method);
        archive_json(archive, 3, &taken->params);
        TW_ARCHIVE(archive, 4, taken->failed);
        break;
    case TW_TAKEN_STEP:
    case TW_TAKEN_AUDIT:
        TW_ARCHIVE_WITHIN(archive, 2, taken->time_ms, 0, MAX_TIME_MS);
        TW_ARCHIVE_EACH (part, archive, 3, check, &taken->checks) {
            TW_ARCHIVE_WITHIN(part, 1, check->aspect, 0, TW_ASPECT_COUNT - 1);
            TW_ARCHIVE(part, 2, check->world);
            TW_ARCHIVE(part, 3, check->hash);
            TW_ARCHIVE(part, 4, check->locator);
            TW_ARCHIVE(part, 5, check->first);
            TW_ARCHIVE(part, 6, check->count);
        }
        break;
    }
}

void tw_entry_add(tw_buffer *entry, tw_taken *taken) {
    tw_archive archive = tw_archive_writer(entry);
    TW_ARCHIVE_PART (part, &archive, 1, true) archive_taken(part, taken);
}

bool tw_entry_next(tw_archive *entry, tw_taken *out) {
    bool found = false;
    *out = (tw_taken){0};
    TW_ARCHIVE_PART (part, entry, 1, true) {
        archive_taken(part, out);
        found = true;
    }
    if (found && !entry->problem) return true;
    tw_taken_clear(out);
    return false;
}

static void clear_maps(tw_needed_maps *maps) {
    TW_EACH (map, maps) {
        free(map->name);
        free(map->path);
    }
    tw_vec_clear(maps);
}

void tw_taken_clear(tw_taken *taken) {
    clear_maps(&taken->maps);
    tw_event_clear(&taken->event);
    free(taken->method);
    json_decref(taken->params);
    tw_vec_clear(&taken->checks);
}

tw_rpc tw_entry_methods(tw_game *game) {
    return (tw_rpc){{{tw_api_groups, &game->caller},
                     {tw_api_operator_groups, &game->caller},
                     {tw_input_groups, game}},
                    {game, tw_game_list_added, tw_game_run_added}};
}
