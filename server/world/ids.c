#include "world/ids.h"

#include "world/world.h"

#include <openssl/sha.h>

/* The keys of tw_world.born are audiences; or under fog, this and the hashes of a tick's births. */
#define BIRTH_TICK ((uint64_t)1 << 32)
#define A_BIRTH ((uint64_t)1 << 62)

static uint32_t count_one(tw_world *world, uint64_t key) {
    uint32_t count = tw_table_get_number(&world->born, key) + 1;
    tw_table_put_number(&world->born, key, TW_MAX(count, 1));
    return count;
}

static void forget_earlier_births(tw_world *world) {
    uint32_t mark = (uint32_t)world->tick | 1U << 31;
    if (tw_table_get_number(&world->born, BIRTH_TICK) == mark) return;
    tw_table kept = {0};
    void *count;
    for (size_t cursor = 0; (count = tw_table_next(&world->born, &cursor));)
        if (world->born.rows[cursor - 1].key < BIRTH_TICK)
            tw_table_put(&kept, world->born.rows[cursor - 1].key, count);
    tw_table_put_number(&kept, BIRTH_TICK, mark);
    tw_table_clear(&world->born);
    world->born = kept;
}

/* Under fog any count would take in entities that some viewer has not seen. So an id is a hash of
 * the entity's own birth, and only those born alike on one tick are counted. Where it was born
 * is part of that only if it stays there. */
static uint64_t birth_of(const tw_world *world, const tw_entity *made) {
    tw_point place = made->status & TW_STATUS_FIXED ? made->body.position : (tw_point){0};
    const uint64_t facts[] = {world->tick,
                              tw_name_of(made->kind),
                              tw_name_of(made->name),
                              (uint64_t)made->guild << 32 | made->owner,
                              tw_table_key(place.x, place.y),
                              made->status};
    uint64_t hash = 0;
    for (size_t i = 0; i < TW_COUNT(facts); i++) hash = tw_mix(hash + facts[i]);
    return A_BIRTH | hash % A_BIRTH;
}

/* A player knows all about its own entities' births, so a mix that can be undone would give away
 * the key. */
static uint64_t scramble(const tw_world *world, uint64_t number) {
    const uint64_t words[] = {world->config.id_key, world->config.seed, number};
    uint8_t digest[SHA256_DIGEST_LENGTH];
    tw_allocated(SHA256((const uint8_t *)words, sizeof words, digest));
    memcpy(&number, digest, sizeof number);
    return number;
}

/* Entities that start in plain view are counted. The rest get ids of another kind, counted among
 * their like and then scrambled. */
tw_entity_id tw_ids_next(tw_world *world, const tw_entity *made, tw_audience audience) {
    bool fog = world->config.fog;
    if (audience == TW_EVERYONE && (!fog || made->is_public)) return ++world->born_public;
    if (fog) forget_earlier_births(world);
    const uint64_t unseen = TW_FIRST_UNSEEN_ID, key = fog ? birth_of(world, made) : audience;
    for (;;) {
        uint64_t nth = (fog ? key : key << 32) ^ count_one(world, key);
        tw_entity_id id = unseen | scramble(world, nth) % unseen;
        if (!tw_entity_get(world, id)) return id;
    }
}
