#include "stream/summaries.h"

#include "wire.h"

enum {
    /* Under fog each audience has reports of its own, so it is allowed only so many a second. */
    FOG_DISTRICTS_PER_S = 10,
};

/* A district in a client's view. */
typedef struct {
    tw_point at;
    uint64_t distance; /* Squared, from the camera's, when the view last moved. */
    tw_report *report; /* NULL until its turn comes. */
    tw_told told;
} leaf;

/* A client that is zoomed out. */
typedef struct tw_reader {
    uint32_t serial; /* Its seat's. */
    uint64_t tick;   /* The last on which it was there. */
    uint64_t next_tick;
    tw_audience audience;
    tw_rect view;        /* In districts. */
    TW_VEC(leaf) leaves; /* Nearest first. */
    bool loading;        /* It has yet to be told of some. */
    size_t cursors[2];   /* The leaf that is next to be told of all, and of its ground. */
    size_t debt_bytes;
    tw_table named; /* The guilds whose banners it has. */
} reader;

static void close_reader(reader **slot) {
    reader *r = *slot;
    if (!r) return;
    TW_EACH (each, &r->leaves) tw_report_release(each->report);
    tw_vec_clear(&r->leaves);
    tw_table_clear(&r->named);
    free(r);
    *slot = NULL;
}

void tw_summarist_clear(tw_summarist *summarist) {
    TW_EACH (slot, &summarist->readers) close_reader(slot);
    tw_vec_clear(&summarist->readers);
    tw_reports_clear(&summarist->reports);
    tw_vec_clear(&summarist->bytes);
}

static tw_point district_of(const tw_world *world, tw_point chunk) {
    tw_point corner = {world->chunk_bounds.left, world->chunk_bounds.top};
    return tw_point_floor_div(tw_point_subtract(chunk, corner), TW_DISTRICT_SIDE);
}

/* The districts around one, moved so that as many as can be are on the map. */
static tw_rect view_around(const tw_world *world, tw_point middle) {
    enum { SIDE = TW_VIEW_DISTRICTS };
    tw_rect bounds = world->chunk_bounds;
    tw_point last = district_of(world, (tw_point){bounds.right - 1, bounds.bottom - 1});
    int32_t left = tw_max(tw_min(middle.x - SIDE / 2, last.x + 1 - SIDE), 0);
    int32_t top = tw_max(tw_min(middle.y - SIDE / 2, last.y + 1 - SIDE), 0);
    return (tw_rect){left, top, tw_min(left + SIDE, last.x + 1), tw_min(top + SIDE, last.y + 1)};
}

void tw_summarist_begin(tw_summarist *summarist, tw_world *world) {
    if (world->changes.map) tw_summarist_clear(summarist);
    TW_EACH (slot, &summarist->readers)
        if (*slot && (*slot)->tick + 1 != world->tick) close_reader(slot);
    uint64_t seconds = 1;
    if (world->config.fog)
        seconds = TW_MAX(tw_rect_area(view_around(world, (tw_point){0})) / FOG_DISTRICTS_PER_S, 1);
    tw_reports_step(&summarist->reports, world, seconds * world->config.tick_rate);
}

static void add_area(tw_rect chunks, tw_buffer *out) {
    Tileward__Area area = tw_wire_area(chunks);
    Tileward__Summaries part = TILEWARD__SUMMARIES__INIT;
    part.chunks = &area;
    tw_wire_add_fields(out, &part.base);
}

static int compare_leaves(const void *a, const void *b) {
    const leaf *left = a, *right = b;
    if (left->distance != right->distance) return TW_ORDER(left->distance, right->distance);
    return left->at.y != right->at.y ? left->at.y - right->at.y : left->at.x - right->at.x;
}

static void move_view(reader *r, tw_rect view, tw_point middle) {
    size_t kept = 0;
    TW_EACH (each, &r->leaves) {
        if (tw_rect_contains(view, each->at))
            r->leaves.items[kept++] = *each;
        else
            tw_report_release(each->report);
    }
    r->leaves.count = kept;
    for (uint32_t i = 0; i < tw_rect_area(view); i++)
        if (!tw_rect_contains(r->view, tw_rect_cell(view, i)))
            tw_vec_push(&r->leaves, (leaf){tw_rect_cell(view, i)});
    TW_EACH (each, &r->leaves) each->distance = tw_distance_squared(each->at, middle);
    tw_vec_sort(&r->leaves, compare_leaves);
    r->view = view;
    r->loading = true;
}

/* Asks for one more district, and tells of those asked for that have their beat. To tell of one
 * sooner, because it was ready, would show that someone else had been looking. */
static void load(tw_summarist *summarist, const tw_world *world, reader *r) {
    bool asked = false;
    r->loading = false;
    TW_EACH (each, &r->leaves) {
        if (each->told.all) continue;
        if (each->report && tw_report_has_beat(each->report, world)) {
            tw_report_tell(each->report, world, false, &each->told, &r->named, &summarist->bytes);
            continue;
        }
        r->loading = true;
        if (each->report || asked) continue;
        each->report = tw_report_hold(&summarist->reports, world, each->at, r->audience);
        asked = true;
    }
}

/* Goes on round the leaves from where it last stopped, until it is `allowed` no more debt. */
static void tell_changes(reader *r, const tw_world *world, bool ground_only, size_t allowed,
                         tw_buffer *out) {
    for (size_t left = r->leaves.count; left && r->debt_bytes < allowed; left--) {
        leaf *each = &r->leaves.items[r->cursors[ground_only]++ % r->leaves.count];
        if (!each->told.all) continue;
        size_t start = out->count;
        tw_report_tell(each->report, world, ground_only, &each->told, &r->named, out);
        r->debt_bytes += out->count - start;
    }
}

static void serve(tw_summarist *summarist, const tw_world *world, reader *r, tw_point camera) {
    tw_point middle = district_of(world, tw_chunk_at(world, camera));
    tw_rect view = view_around(world, middle);
    if (memcmp(&view, &r->view, sizeof view) != 0) {
        move_view(r, view, middle);
        add_area(tw_district_chunks(world, view), &summarist->bytes);
    }
    if (r->loading) load(summarist, world, r);
    r->tick = world->tick;
    if (world->tick < r->next_tick) return;
    r->next_tick = world->tick + world->config.tick_rate;
    r->debt_bytes -= TW_MIN(r->debt_bytes, TW_SUMMARIES_BYTES_PER_S);
    tell_changes(r, world, true, TW_SUMMARIES_BYTES_PER_S, &summarist->bytes);
    tell_changes(r, world, false, TW_SUMMARIES_BYTES_PER_S, &summarist->bytes);
}

tw_bytes tw_summarist_write(tw_summarist *summarist, const tw_world *world,
                            const tw_avatar *avatar) {
    tw_seat seat = avatar->seat;
    bool zoomed_out = avatar->camera.zoomed_out;
    if (zoomed_out) tw_vec_extend(&summarist->readers, seat.index + 1);
    if (seat.index >= summarist->readers.count) return (tw_bytes){0};
    reader **slot = &summarist->readers.items[seat.index];
    if (*slot && (avatar->news.reset || (*slot)->serial != seat.serial)) close_reader(slot);
    if (!*slot && !zoomed_out) return (tw_bytes){0};

    tw_buffer *out = &summarist->bytes;
    out->count = 0;
    size_t begun = tw_wire_begin_field(out, TW_FIELD_SUMMARIES), bare = out->count;
    /* Without fog one picture serves all, and nobody sees what is hidden in it. */
    tw_audience audience = world->config.fog ? avatar->interest.audience : TW_EVERYONE;
    if (*slot && (!zoomed_out || (*slot)->audience != audience)) {
        close_reader(slot);
        add_area((tw_rect){0}, out);
    } else {
        if (!*slot) {
            *slot = tw_alloc(1, sizeof **slot);
            **slot = (reader){seat.serial, .audience = audience};
        }
        serve(summarist, world, *slot, avatar->camera.at);
    }
    if (out->count == bare) return (tw_bytes){0};
    tw_varint_end(out, begun);
    return tw_buffer_bytes(out);
}
