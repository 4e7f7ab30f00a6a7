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

typedef struct {
    tw_guild_id other;
    tw_relation relation;
} tw_tie;

typedef struct {
    tw_guild_id id;
    char *name;
    char *folded;        /* Its name, with no differences of case or Unicode form left. */
    uint64_t revision;   /* That of the guilds when it was founded, or its ties last changed. */
    TW_VEC(tw_tie) ties; /* By id. The other guild has the same tie to this one. */
} tw_guild;

/* Zeroed, there are none. */
typedef struct tw_guilds {
    TW_VEC(tw_guild *) in_order;
    tw_table by_id, by_name;
    tw_guild_id last_id;
    uint64_t revision;
} tw_guilds;

void tw_guilds_clear(tw_guilds *guilds);

/* Fails with TW_ERR_BLOCKED if the name is taken, and TW_ERR_ARGUMENT if it will not do. */
tw_status tw_guilds_found(tw_guilds *guilds, const char *name, tw_guild_id *out, tw_error *err);

/* The guild must exist. Its members are the caller's concern. */
void tw_guilds_disband(tw_guilds *guilds, tw_guild_id id);

/* Ignores case and Unicode form. Fails with TW_ERR_NOT_FOUND. */
tw_status tw_guilds_find(const tw_guilds *guilds, const char *name, tw_guild_id *out,
                         tw_error *err);

/* Each is NULL if there is no such guild. */
const tw_guild *tw_guilds_get(const tw_guilds *guilds, tw_guild_id guild);
const char *tw_guilds_name(const tw_guilds *guilds, tw_guild_id guild);

/* By id. Valid until the next change. */
tw_guild *const *tw_guilds_all(const tw_guilds *guilds, size_t *count);

/* Grows with each change of names or ties. */
uint64_t tw_guilds_revision(const tw_guilds *guilds);

/* Writes `guild`; or ignores that, and adds the guild that it reads. They may come in any order,
 * and then what is no one guild's. Revisions are not kept. */
void tw_guild_archive(tw_archive *archive, tw_guilds *guilds, const tw_guild *guild);
void tw_guilds_archive(tw_archive *archive, tw_guilds *guilds);

/* Sets how two guilds, which must exist, stand to one another. */
tw_status tw_guilds_tie(tw_guilds *guilds, tw_guild_id a, tw_guild_id b, tw_relation relation,
                        tw_error *err);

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
