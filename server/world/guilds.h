/* Guilds and how they stand to one another. The realm owns them, and its worlds read them. A call
 * that only reads takes NULL for no guilds. */
#pragma once
#include "base/archive.h"
#include "base/error.h"
#include "base/table.h"
#include "base/vec.h"
#include "world/types.h"

#include <stdbool.h>

typedef enum { TW_NEUTRAL, TW_ALLY, TW_ENEMY } tw_relation;

/* Their names, in that order. */
#define TW_RELATION_CHOICES "neutral|ally|enemy"

enum { TW_GUILDS_MAX_COUNT = 1 << 14, TW_GUILD_MAX_TIES = 1024, TW_GUILD_MAX_NAME_BYTES = 64 };

/* Ids from here up are derived from names, and those below are given out in turn. Audiences above
 * INT32_MAX are players. */
enum { TW_GUILD_FIRST_DERIVED_ID = 1 << 30 };

typedef struct {
    tw_guild_id other;
    tw_relation relation;
} tw_tie;

typedef struct {
    tw_guild_id id;
    uint32_t rank; /* By this and then by id, the older come first. */
    char *name;
    char *folded;        /* Its name, with no differences of case or Unicode form left. */
    uint64_t revision;   /* That of the guilds when it was founded, or its ties last changed. */
    TW_VEC(tw_tie) ties; /* By id. The other guild has the same tie to this one. */
} tw_guild;

/* Zeroed, there are none. */
typedef struct tw_guilds {
    TW_VEC(tw_guild *) in_order;
    tw_table by_id, by_name;
    tw_guild_id last_id; /* Of those that were not derived. */
    tw_table retired;    /* Its keys are ids that may never be derived again. */
    uint64_t revision;
} tw_guilds;

void tw_guilds_clear(tw_guilds *guilds);

/* The same guilds, but with no ties. */
tw_guilds tw_guilds_copy_untied(const tw_guilds *guilds);

/* Fails with TW_ERR_BLOCKED if the name is taken, and TW_ERR_ARGUMENT if it will not do. */
tw_status tw_guilds_found(tw_guilds *guilds, const char *name, tw_guild_id *out, tw_error *err);

/* The same, with an id that depends only on the name and on how often it has been retired. So nodes
 * that found a name at once found one guild. */
tw_status tw_guilds_found_derived(tw_guilds *guilds, const char *name, tw_guild_id *out,
                                  tw_error *err);

/* Adds or renames a guild, however many there are. Fails as founding does for the name. */
tw_status tw_guilds_put(tw_guilds *guilds, tw_guild_id id, const char *name, uint32_t rank,
                        tw_error *err);

/* The guild must exist. Its members are the caller's concern. */
void tw_guilds_disband(tw_guilds *guilds, tw_guild_id id);

/* Ignores case and Unicode form. Fails with TW_ERR_NOT_FOUND. */
tw_status tw_guilds_find(const tw_guilds *guilds, const char *name, tw_guild_id *out,
                         tw_error *err);

/* Each is NULL if there is no such guild. */
const tw_guild *tw_guilds_get(const tw_guilds *guilds, tw_guild_id guild);
const char *tw_guilds_name(const tw_guilds *guilds, tw_guild_id guild);

/* Grows with each change of names or ties. */
uint64_t tw_guilds_revision(const tw_guilds *guilds);

/* Writes `guild`; or ignores that, and adds the guild that it reads. They may come in any order,
 * and then what is no one guild's. Revisions are not kept. */
void tw_guild_archive(tw_archive *archive, tw_guilds *guilds, const tw_guild *guild);
void tw_guilds_archive(tw_archive *archive, tw_guilds *guilds);

/* Sets how two guilds, which must exist, stand to one another. */
tw_status tw_guilds_tie(tw_guilds *guilds, tw_guild_id a, tw_guild_id b, tw_relation relation,
                        tw_error *err);

/* The same for two that differ, however many ties they have. */
void tw_guilds_put_tie(tw_guilds *guilds, tw_guild_id a, tw_guild_id b, tw_relation relation);

/* NULL if they have none, or either does not exist. Valid until the next change. */
const tw_tie *tw_guilds_get_tie(const tw_guilds *guilds, tw_guild_id a, tw_guild_id b);

/* Names a pair, whichever way round. */
static inline uint64_t tw_tie_key(tw_guild_id a, tw_guild_id b) {
    return (uint64_t)TW_MIN(a, b) << 32 | TW_MAX(a, b);
}

/* Makes them strangers again. */
void tw_guilds_untie(tw_guilds *guilds, tw_guild_id a, tw_guild_id b);

/* A guild is its own ally. Either id may be 0, for a player who is in none. */
tw_relation tw_guilds_relation(const tw_guilds *guilds, tw_guild_id a, tw_guild_id b,
                               tw_relation strangers);

/* An entity is an ally of itself, its owner's other entities and its guild. One with no guild and
 * no owner is wild: an ally of the wild, and an enemy of all else. Guilds are as they have been
 * related, and everyone else is as the world's `strangers` says. */
tw_relation tw_relation_between(const tw_world *world, const tw_entity *a, const tw_entity *b);

const char *tw_relation_name(tw_relation relation);
