/* Contacts in checkpoints and saves. Both hold who is inside which trigger, so that the rules are
 * not told of it twice. A save drops journeys that are under way. */
#include "world/contact/trigger.h"
#include "world/edit.h"
#include "world/keeping_parts.h"
#include "world/modules.h"

static void archive_name(tw_archive *archive, uint32_t tag, char name[TW_LINK_MAX_NAME + 1]) {
    char *text = *name ? name : NULL;
    tw_archive_text(archive, tag, &text);
    if (!tw_archive_reads(archive) || !text) return;
    if (tw_archive_require(archive, strlen(text) <= TW_LINK_MAX_NAME, "a link's name is too long"))
        memcpy(name, text, strlen(text) + 1);
    free(text);
}

void tw_link_archive(tw_archive *archive, tw_link *link) {
    TW_ARCHIVE_WITHIN(archive, 1, link->kind, TW_TO_NOWHERE, TW_TO_EDGE);
    archive_name(archive, 2, link->map);
    archive_name(archive, 3, link->object);
    TW_ARCHIVE(archive, 4, link->on_any_map);
    tw_keep_pixels(archive, 5, &link->at);
    TW_ARCHIVE_WITHIN(archive, 6, link->side, TW_NORTH, TW_WEST);
}

static void archive_figure(tw_archive *archive, tw_figure *figure) {
    tw_rect *box = &figure->slab.box;
    tw_keep_rect(archive, 1, box, TW_WORLD_UNITS - 1);
    TW_ARCHIVE_WITHIN(archive, 2, figure->slab.radius, 0, TW_WORLD_UNITS);
    TW_ARCHIVE(archive, 3, figure->open);
    TW_ARCHIVE_EACH (part, archive, 4, corner, &figure->corners)
        tw_keep_point(part, 1, corner, TW_WORLD_UNITS - 1);
    if (!tw_archive_reads(archive)) return;
    figure->slab.radius = tw_clamp(figure->slab.radius, 0, tw_slab_of(*box, true).radius);
    tw_figure_index(figure);
}

static void archive_mask(tw_archive *archive, tw_layer_mask *mask) {
    TW_ARCHIVE_WITHIN(archive, 1, mask->count, 0, TW_LAYER_MASK_MAX);
    TW_ARCHIVE(archive, 2, mask->left_out);
    for (int i = 0; i < mask->count; i++)
        TW_ARCHIVE_PART (part, archive, 3, true) TW_ARCHIVE(part, 1, mask->layers[i]);
}

static void archive_collider(tw_archive *archive, tw_world *world, tw_entity *entity) {
    bool reads = tw_archive_reads(archive);
    tw_collider made = {0}, *collider = reads ? &made : tw_collider_of(entity);
    bool is_trigger = tw_archive_unsigned(archive, 1, tw_collider_is_trigger(collider));
    TW_ARCHIVE_PART (part, archive, 2, true) archive_figure(part, &collider->figure);
    TW_ARCHIVE_PART (part, archive, 3, collider->mask.count) archive_mask(part, &collider->mask);
    tw_keep_point(archive, 4, &collider->anchor, TW_WORLD_UNITS - 1);
    TW_ARCHIVE(archive, 5, collider->round);
    TW_ARCHIVE(archive, 6, collider->open);
    TW_ARCHIVE(archive, 7, collider->transparent);
    TW_ARCHIVE(archive, 8, collider->rank);
    TW_ARCHIVE(archive, 9, collider->area);
    TW_ARCHIVE(archive, 10, collider->matches_place);
    TW_ARCHIVE_PART (part, archive, 11, collider->link != NULL) {
        if (!collider->link) collider->link = tw_alloc(1, sizeof *collider->link);
        tw_link_archive(part, collider->link);
    }
    if (reads) tw_collider_restore(world, entity, &made, is_trigger);
}

static void archive_ids(tw_archive *archive, uint32_t tag, tw_ids *ids) {
    TW_ARCHIVE_EACH (part, archive, tag, id, ids) TW_ARCHIVE(part, 1, *id);
}

void tw_contact_archive_entity(tw_archive *archive, const tw_keeping *keeping, tw_entity *entity) {
    tw_world *world = keeping->world;
    tw_contact *contact = tw_contact_of(entity);
    TW_ARCHIVE(archive, 1, contact->layer);
    TW_ARCHIVE_PART (part, archive, 2, contact->collider != NULL)
        archive_collider(part, world, entity);
    tw_ids around = tw_triggers_around(entity);
    archive_ids(archive, 3, &around);
    if (tw_archive_reads(archive))
        TW_EACH (id, &around) {
            tw_contacts *contacts = tw_contacts_of(world);
            tw_vec_push(&contacts->promised, (tw_membership){entity->id, *id});
        }
    tw_vec_clear(&around);
    if (!tw_keeping_is_exact(keeping)) return;
    tw_keep_ticks(archive, 4, keeping, &contact->travel_tick);
    for (uint32_t side = 0; side < TW_SIDE_COUNT; side++)
        TW_ARCHIVE(archive, 5 + side, contact->leaving[side]);
}

/* A trigger that was not saved is left without a word. */
static void keep_promises(tw_world *world) {
    TW_EACH (promise, &world->contacts->promised) {
        tw_entity *body = tw_entity_get(world, promise->body);
        const tw_entity *owner = tw_entity_get(world, promise->trigger);
        if (body && owner && tw_contact_kind(owner) == TW_COLLIDER_TRIGGER &&
            tw_collider_acts_on(tw_collider_of(owner), body) &&
            !tw_table_get(&tw_collider_of(owner)->members, body->id))
            tw_trigger_admit(tw_collider_of(owner), body);
    }
    tw_vec_clear(&world->contacts->promised);
}

/* Chunks may have been built before the gates that stand on them were read. */
static void paint_gates(tw_world *world) {
    tw_contacts *contacts = world->contacts;
    TW_EACH (each, &world->chunks) {
        tw_chunk *chunk = *each;
        tw_box_index_search(&contacts->indexes[TW_GATE], chunk->box, &contacts->hits);
        if (!contacts->hits.count) continue;
        tw_sheet old = tw_chunk_repaint(world, chunk);
        tw_sheet_clear(&old);
    }
}

/* Bodies and colliders were saved at different times, and may since have been moved onto the map.
 */
static void review_saved(tw_world *world) {
    TW_EACH (entity, &world->entities) {
        const tw_collider *collider = tw_collider_of(entity);
        if (entity->alive) tw_vec_push(&world->contacts->unsure, entity->id);
        if (collider) tw_vec_push(&world->contacts->moved, entity->id);
        if (collider && collider->role == TW_GATE) tw_edit_note_walls(world, collider->filed);
    }
}

/* Their order is of no account, and nor are those who have gone. */
static void archive_entities(tw_archive *archive, uint32_t tag, const tw_world *world, tw_ids *ids,
                             bool have_colliders) {
    tw_ids present = {0};
    if (tw_archive_reads(archive)) {
        tw_vec_clear(ids);
        archive_ids(archive, tag, ids);
    }
    TW_EACH (id, ids) {
        const tw_entity *entity = tw_entity_get(world, *id);
        if (entity && (!have_colliders || tw_collider_of(entity))) tw_vec_push(&present, *id);
    }
    tw_ids_sort(&present);
    if (tw_archive_reads(archive))
        tw_archive_require(archive, present.count == ids->count, "a contact is with nobody");
    else
        archive_ids(archive, tag, &present);
    tw_vec_clear(&present);
}

static void archive_journey(tw_archive *archive, tw_world *world, tw_journey *journey) {
    journey->from = world;
    TW_ARCHIVE(archive, 1, journey->entity);
    TW_ARCHIVE(archive, 2, journey->player);
    TW_ARCHIVE_WITHIN(archive, 3, journey->size.x, 1, TW_BODY_MAX_SIZE);
    TW_ARCHIVE_WITHIN(archive, 4, journey->size.y, 1, TW_BODY_MAX_SIZE);
    TW_ARCHIVE_WITHIN(archive, 5, journey->fall, -TW_WORLD_UNITS, TW_WORLD_UNITS);
    TW_ARCHIVE_PART (part, archive, 6, true) tw_link_archive(part, &journey->link);
}

void tw_contact_archive(tw_archive *archive, const tw_keeping *keeping) {
    tw_world *world = keeping->world;
    bool exact = tw_keeping_is_exact(keeping);
    if (tw_archive_reads(archive) && world->contacts) {
        keep_promises(world);
        (exact ? paint_gates : review_saved)(world);
    }
    TW_ARCHIVE_PART (whole, archive, 1, exact && world->contacts) {
        tw_contacts *contacts = tw_contacts_of(world);
        archive_entities(whole, 1, world, &contacts->moved, true);
        archive_entities(whole, 2, world, &contacts->unsure, false);
        TW_ARCHIVE_EACH (part, whole, 3, journey, &contacts->journeys)
            archive_journey(part, world, journey);
        TW_ARCHIVE_WITHIN(whole, 4, contacts->journeys_taken, 0, (int64_t)contacts->journeys.count);
    }
}
