#include "world/archive.h"

#include "world/fog/fog.h"
#include "world/land/building.h"
#include "world/march/march.h"
#include "world/modules.h"
#include "world/quirks.h"
#include "world/world.h"

enum {
    ALL_STATUS = 2 * TW_STATUS_SOLID - 1,
    MAX_PLAYER_ID = INT32_MAX - 1,
};

#define MAX_ENTITY_ID (((int64_t)1 << 53) - 1)

/* A step, fall or push that is under way does not last, since the walls may differ. */
static void archive_stride(tw_archive *archive, tw_body *body) {
    tw_keep_point(archive, 1, &body->velocity, TW_BODY_MAX_SPEED);
    tw_keep_point(archive, 2, &body->leg, TW_BODY_MAX_LEG);
    TW_ARCHIVE_WITHIN(archive, 3, body->fall, -TW_BODY_MAX_SPEED, TW_BODY_MAX_SPEED);
    TW_ARCHIVE_WITHIN(archive, 4, body->jump_ticks, 0, UINT16_MAX);
    TW_ARCHIVE(archive, 5, body->hindrance.push_ticks);
    tw_keep_point(archive, 6, &body->hindrance.push, TW_BODY_MAX_PUSH);
}

static void archive_body(tw_archive *archive, const tw_keeping *keeping, tw_body *body) {
    tw_hindrance *hindrance = &body->hindrance;
    tw_keep_position(archive, 1, keeping, &body->position);
    TW_ARCHIVE_WITHIN(archive, 2, body->size.x, 1, TW_BODY_MAX_SIZE);
    TW_ARCHIVE_WITHIN(archive, 3, body->size.y, 1, TW_BODY_MAX_SIZE);
    tw_keep_speed(archive, 4, keeping, &body->speed);
    tw_keep_point(archive, 5, &body->heading, TW_HEADING_FULL);
    TW_KEEP_DURATION(archive, 6, keeping, hindrance->stun_ticks, UINT16_MAX);
    TW_KEEP_DURATION(archive, 7, keeping, hindrance->slow_ticks, UINT16_MAX);
    TW_ARCHIVE_WITHIN(archive, 8, hindrance->slow_percent, 0, 100);
    if (tw_archive_reads(archive)) tw_body_steer(body, body->heading);
    TW_ARCHIVE_PART (part, archive, 9, tw_keeping_is_exact(keeping)) archive_stride(part, body);
}

/* All that no module owns. */
static void archive_core(tw_archive *archive, const tw_keeping *keeping, tw_entity *entity) {
    TW_ARCHIVE_WITHIN(archive, 1, entity->id, 1, MAX_ENTITY_ID);
    TW_ARCHIVE(archive, 2, entity->serial);
    tw_keep_text(archive, 3, &entity->name);
    tw_keep_text(archive, 4, &entity->kind);
    TW_ARCHIVE_WITHIN(archive, 5, entity->status, 0, ALL_STATUS);
    TW_ARCHIVE_WITHIN(archive, 6, entity->guild, 0, INT32_MAX);
    TW_ARCHIVE_WITHIN(archive, 7, entity->owner, 0, MAX_PLAYER_ID);
    TW_ARCHIVE_WITHIN(archive, 8, entity->max_health, 0, INT32_MAX);
    TW_ARCHIVE_WITHIN(archive, 9, entity->health, 0, entity->max_health);
    TW_ARCHIVE(archive, 10, entity->lasting);
    tw_archive_json(archive, 11, &entity->fields.values);
    /* It is always written, and the check of its size fails if it is absent. */
    TW_ARCHIVE_PART (part, archive, 12, true) archive_body(part, keeping, &entity->body);
    TW_ARCHIVE_WITHIN(archive, 13, entity->sight_steps, 0, TW_FOG_MAX_SIGHT_STEPS);
    TW_ARCHIVE(archive, 14, entity->landmark);
    TW_ARCHIVE(archive, 15, entity->is_public);
    if (tw_keeping_is_exact(keeping)) TW_ARCHIVE(archive, 16, entity->withdrawn);
    TW_ARCHIVE_WITHIN(archive, 17, entity->march_speed, 0,
                      (int64_t)TW_MARCH_MAX_SPEED * TW_MARCH_SPEED_SCALE);
}

/* NULL if there was a problem. */
static tw_entity *read_core(tw_archive *archive, const tw_keeping *keeping) {
    tw_world *world = keeping->world;
    tw_entity read = {0};
    archive_core(archive, keeping, &read);
    bool has_guild = tw_guilds_get(world->guilds, read.guild);
    if (!has_guild && !tw_keeping_is_exact(keeping)) read.guild = 0;
    tw_archive_require(archive, has_guild || !read.guild, "an entity's guild does not exist");
    tw_archive_require(archive, read.body.size.x, "an entity has no body");
    tw_archive_require(archive, !read.fields.values || json_is_object(read.fields.values),
                       "an entity's fields are no object");
    tw_archive_require(archive, !tw_entity_get(world, read.id), "two entities have one id");
    if (tw_archive_require(archive, world->entities.count < TW_ENTITY_MAX_COUNT,
                           "there are too many entities"))
        return tw_entity_adopt(world, &read);
    free(read.name);
    free(read.kind);
    tw_fields_clear(&read.fields);
    return NULL;
}

void tw_input_archive(tw_archive *archive, tw_input *input) {
    TW_ARCHIVE(archive, 1, input->tick);
    TW_ARCHIVE(archive, 2, input->sequence);
    TW_ARCHIVE(archive, 3, input->epoch);
    TW_ARCHIVE_WITHIN(archive, 4, input->heading.x, INT32_MIN, INT32_MAX);
    TW_ARCHIVE_WITHIN(archive, 5, input->heading.y, INT32_MIN, INT32_MAX);
    TW_ARCHIVE(archive, 6, input->jump);
    TW_ARCHIVE(archive, 7, input->has_destination);
    TW_ARCHIVE_WITHIN(archive, 8, input->destination.x, INT32_MIN, INT32_MAX);
    TW_ARCHIVE_WITHIN(archive, 9, input->destination.y, INT32_MIN, INT32_MAX);
}

static void archive_avatar(tw_archive *archive, const tw_keeping *keeping, tw_entity *body) {
    tw_world *world = keeping->world;
    if (tw_archive_reads(archive)) {
        bool free = body->owner && !tw_avatar_of(world, body->owner);
        if (!tw_archive_require(archive, free && tw_keeping_is_exact(keeping),
                                "a body has no player of its own"))
            return;
        tw_avatar_attach(world, body, tw_alloc(1, sizeof *body->avatar), (tw_seat){0});
    }
    tw_avatar *avatar = body->avatar;
    TW_ARCHIVE(archive, 1, avatar->seat.index);
    TW_ARCHIVE(archive, 2, avatar->seat.serial);
    TW_ARCHIVE(archive, 3, avatar->sequence);
    TW_ARCHIVE(archive, 4, avatar->epoch);
    TW_ARCHIVE_EACH (part, archive, 5, input, &avatar->inputs) tw_input_archive(part, input);
    TW_ARCHIVE_WITHIN(archive, 6, avatar->quirks, 0, TW_ALL_QUIRKS);
}

void tw_entity_archive(tw_archive *archive, const tw_keeping *keeping, tw_entity **entity) {
    if (tw_archive_reads(archive))
        *entity = read_core(archive, keeping);
    else
        archive_core(archive, keeping, *entity);
    tw_entity *it = *entity;
    if (!it) return;
    TW_ARCHIVE_PART (part, archive, 20, it->avatar) archive_avatar(part, keeping, it);
    TW_ARCHIVE_PART (part, archive, 21, it->fighter) tw_combat_archive_entity(part, keeping, it);
    TW_ARCHIVE_PART (part, archive, 22, it->contact) tw_contact_archive_entity(part, keeping, it);
    TW_ARCHIVE_PART (part, archive, 23, it->monster) tw_monsters_archive_entity(part, keeping, it);
    TW_ARCHIVE_PART (part, archive, 24, it->route) tw_routes_archive_entity(part, keeping, it);
    TW_ARCHIVE_PART (part, archive, 25, it->building) tw_building_archive_entity(part, keeping, it);
    TW_ARCHIVE_PART (part, archive, 26, it->march) tw_marches_archive_entity(part, keeping, it);
    if (!tw_archive_require(archive, it->fighter || !it->max_health, "health has no fighter"))
        *entity = NULL;
}
