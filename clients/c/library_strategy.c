/* The installed interface to marches, holdings, land and summaries. */
#include "c/facade.h"

_Static_assert((int)TILEWARD_SUMMARY_PARTS == TW_MIRROR_SUMMARY_PARTS &&
                   (int)TILEWARD_BEATS_PER_TICK == TW_BEATS_PER_TICK,
               "the constants are the protocol's");

static const tw_table *holdings_of(const tileward_client *client) {
    return &tw_client_status(client->inner)->belongings.by_id;
}

bool tileward_next_holding(const tileward_client *client, size_t *cursor, tileward_entity *out) {
    const tw_mirror *mirror = tw_facade_mirror(client);
    const tw_held *held = mirror->map ? tw_table_next(holdings_of(client), cursor) : NULL;
    if (!held) return false;
    *out = tw_facade_entity(client, held->sent->look,
                            tw_held_position(held, &mirror->physics.grid, mirror->tick));
    out->marching = held->sent->march;
    return true;
}

bool tileward_next_marcher(const tileward_client *client, size_t *cursor, tileward_entity *out) {
    const tw_mirror *mirror = tw_facade_mirror(client);
    uint64_t beat = tw_beat_of(mirror->tick);
    for (const tw_mirror_march *first; (first = tw_table_next(&mirror->marches, cursor));) {
        tw_march_step step;
        const tw_mirror_march *part = tw_mirror_march_step(first, beat, &step);
        if (!part) continue;
        *out = tw_facade_entity(client, part->shown->look,
                                tw_march_step_position(&mirror->physics.grid, &step, beat));
        out->marching = true;
        return true;
    }
    return false;
}

bool tw_facade_locate(const tileward_client *client, uint64_t id, uint64_t tick, tw_point *out) {
    const tw_mirror *mirror = tw_facade_mirror(client);
    const tw_held *held = tw_table_get(holdings_of(client), id);
    if (!mirror->map) return false;
    uint64_t beat = tw_beat_of(tick);
    tw_march_step step;
    if (tw_mirror_march_step(tw_table_get(&mirror->marches, id), beat, &step) && step.start <= beat)
        *out = tw_march_step_position(&mirror->physics.grid, &step, beat);
    else if (held)
        *out = tw_held_position(held, &mirror->physics.grid, tick);
    else
        return false;
    return true;
}

static bool find_step(const tileward_client *client, uint64_t id, uint64_t beat,
                      tw_march_step *out) {
    const tw_mirror *mirror = tw_facade_mirror(client);
    const tw_held *held = tw_table_get(holdings_of(client), id);
    tw_stretch way;
    if (!held || !mirror->map || !tw_held_way(held, &mirror->physics.grid, &way))
        return tw_mirror_march_step(tw_table_get(&mirror->marches, id), beat, out);
    *out = tw_stretch_step_at(&way, beat);
    return out->end > beat;
}

bool tileward_next_step(const tileward_client *client, uint64_t id, uint64_t *beat,
                        tileward_step *out) {
    tw_march_step step;
    if (!find_step(client, id, *beat, &step)) return false;
    *out =
        (tileward_step){tw_facade_outer(step.from), tw_facade_outer(step.to), step.start, step.end};
    *beat = step.end;
    return true;
}

uint32_t tileward_owner(const tileward_client *client, tileward_point cell) {
    return tw_mirror_owner(tw_facade_mirror(client), tw_facade_inner(cell));
}

bool tileward_sees(const tileward_client *client, tileward_point cell) {
    return tw_mirror_sees(tw_facade_mirror(client), tw_facade_inner(cell));
}

const char *tileward_guild_name(const tileward_client *client, uint32_t guild) {
    return tw_facade_text(tw_notes_get(&tw_facade_mirror(client)->banners, guild));
}

static const tw_mirror_summary *summary_of(const tileward_client *client, tileward_point chunk) {
    return tw_mirror_summaries_find(&tw_facade_mirror(client)->summaries, tw_facade_inner(chunk));
}

bool tileward_get_summary(const tileward_client *client, tileward_point chunk,
                          tileward_summary *out) {
    const tw_mirror_summary *found = summary_of(client, chunk);
    if (!found) return false;
    *out = (tileward_summary){found->terrain, found->owners, found->summary->unseen,
                              found->summary->crowds, found->summary->n_crowds / 2};
    return true;
}

bool tileward_get_landmark(const tileward_client *client, tileward_point chunk, size_t number,
                           tileward_landmark *out) {
    const tw_mirror_summary *found = summary_of(client, chunk);
    if (!found || number >= found->summary->n_landmarks) return false;
    const Tileward__Landmark *landmark = found->summary->landmarks[number];
    int64_t side = (int64_t)tw_facade_mirror(client)->map->chunk_size * TW_BLOCK_UNITS;
    tw_point at = tw_wire_read_point(landmark->at);
    *out =
        (tileward_landmark){landmark->entity,
                            landmark->name,
                            landmark->kind,
                            landmark->guild,
                            {(int32_t)(chunk.x * side + at.x), (int32_t)(chunk.y * side + at.y)}};
    return true;
}
