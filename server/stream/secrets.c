#include "stream/secrets.h"

#include "checksum.h"

/* Each is NULL if there are none. */
static char *guild_fields(const tw_world *world, const tw_channel *channel, tw_entity_id id) {
    uint32_t index = tw_table_get_number(&channel->notes, id);
    return index ? world->entities.items[index].fields.shown[TW_SHOWN_TO_GUILD] : NULL;
}

static char *owner_fields(const tw_world *world, tw_entity_id id) {
    const tw_entity *entity = tw_entity_get(world, id);
    return entity ? entity->fields.shown[TW_SHOWN_TO_OWNER] : NULL;
}

static Tileward__Note note_of(tw_entity_id id, char *fields) {
    Tileward__Note note = TILEWARD__NOTE__INIT;
    note.entity = id;
    note.fields = fields;
    return note;
}

/* In the order of their ids, since that of their changes may tell of an owner's. */
static Tileward__Note **notes_on(const tw_world *world, const tw_channel *channel,
                                 tw_entity_id *ids, size_t count, tw_arena *scratch) {
    qsort(ids, count, sizeof *ids, tw_compare_u64);
    Tileward__Note *notes = tw_arena_alloc(scratch, count, sizeof *notes);
    Tileward__Note **list = tw_arena_alloc(scratch, count, sizeof *list);
    for (size_t i = 0; i < count; i++) {
        notes[i] = note_of(ids[i], guild_fields(world, channel, ids[i]));
        list[i] = &notes[i];
    }
    return list;
}

void tw_secrets_delta(const tw_world *world, const tw_channel *channel, Tileward__Delta *delta,
                      tw_batch *batch, tw_arena *scratch) {
    if (!channel->renoted.count) return;
    tw_entity_id *ids = tw_arena_alloc(scratch, channel->renoted.count, sizeof *ids);
    TW_EACH (each, &channel->renoted) {
        ids[delta->n_notes++] = each->entity;
        tw_vec_push(&batch->spots, each->place);
    }
    delta->notes = notes_on(world, channel, ids, delta->n_notes, scratch);
}

void tw_secrets_snapshot(const tw_world *world, const tw_channel *channel,
                         Tileward__Snapshot *snapshot, tw_arena *scratch) {
    if (!channel->notes.count) return;
    tw_entity_id *ids = tw_arena_alloc(scratch, channel->notes.count, sizeof *ids);
    for (size_t cursor = 0; tw_table_next(&channel->notes, &cursor);)
        ids[snapshot->n_notes++] = channel->notes.rows[cursor - 1].key;
    snapshot->notes = notes_on(world, channel, ids, snapshot->n_notes, scratch);
}

uint32_t tw_secrets_checksum(const tw_world *world, const tw_channel *channel) {
    uint32_t sum = 0;
    for (size_t cursor = 0; tw_table_next(&channel->notes, &cursor);) {
        tw_entity_id id = channel->notes.rows[cursor - 1].key;
        const char *fields = guild_fields(world, channel, id);
        if (fields) sum = tw_checksum_note(sum, id, fields);
    }
    return sum;
}

void tw_secrets_add_owned(const tw_world *world, tw_entity_id id, tw_buffer *out) {
    Tileward__Note note = note_of(id, owner_fields(world, id));
    tw_wire_add_field(out, TW_FIELD_OWNED, &note.base);
}

void tw_secrets_add_all_owned(const tw_world *world, tw_player_id owner, tw_buffer *out) {
    size_t count;
    const tw_entity_id *owned = tw_entity_owned_by(world, owner, &count);
    for (size_t i = 0; i < count; i++)
        if (owner_fields(world, owned[i])) tw_secrets_add_owned(world, owned[i], out);
}

uint32_t tw_secrets_owned_checksum(const tw_world *world, tw_player_id owner) {
    uint32_t sum = 0;
    size_t count;
    const tw_entity_id *owned = tw_entity_owned_by(world, owner, &count);
    for (size_t i = 0; i < count; i++) {
        const char *fields = owner_fields(world, owned[i]);
        if (fields) sum = tw_checksum_note(sum, owned[i], fields);
    }
    return sum;
}
