#include "world/guilds.h"

#include "base/random.h"
#include "base/text.h"
#include "world/keeping_parts.h"
#include "world/world.h"

#include <utf8proc.h>

static void destroy(tw_guild *guild) {
    tw_vec_clear(&guild->ties);
    free(guild->name);
    free(guild->folded);
    free(guild);
}

void tw_guilds_clear(tw_guilds *guilds) {
    TW_EACH (guild, &guilds->in_order) destroy(*guild);
    tw_vec_clear(&guilds->in_order);
    tw_table_clear(&guilds->by_id);
    tw_table_clear(&guilds->by_name);
    tw_table_clear(&guilds->retired);
}

/* Whether plain text has a character that breaks a line, or turns or hides what is around it. The
 * two joiners are let through, since Persian and emoji need them. */
static bool has_formatting(const char *text) {
    enum { NON_JOINER = 0x200c, JOINER = 0x200d };
    for (utf8proc_int32_t code; *text;) {
        text += utf8proc_iterate((const utf8proc_uint8_t *)text, -1, &code);
        utf8proc_category_t category = utf8proc_category(code);
        if (category == UTF8PROC_CATEGORY_ZL || category == UTF8PROC_CATEGORY_ZP ||
            (category == UTF8PROC_CATEGORY_CF && code != NON_JOINER && code != JOINER))
            return true;
    }
    return false;
}

/* NULL unless `name` is UTF-8. */
static char *fold(const char *name) {
    return (char *)utf8proc_NFKC_Casefold((const utf8proc_uint8_t *)name);
}

static tw_status check_name(const char *name, const char *folded, tw_error *err) {
    if (strlen(name) > TW_GUILD_MAX_NAME_BYTES)
        return tw_fail(err, TW_ERR_ARGUMENT, "a guild's name may be at most %d bytes long",
                       TW_GUILD_MAX_NAME_BYTES);
    if (!folded || !tw_text_is_plain(name) || has_formatting(name))
        return tw_fail(err, TW_ERR_ARGUMENT,
                       "a guild's name must be UTF-8, with no control or formatting characters");
    if (!*folded || *folded == ' ' || folded[strlen(folded) - 1] == ' ' || strstr(folded, "  "))
        return tw_fail(err, TW_ERR_ARGUMENT,
                       "a guild's name must be words with single spaces between, unlike \"%s\"",
                       name);
    return TW_OK;
}

static bool is_older(const tw_guild *a, const tw_guild *b) {
    return a->rank != b->rank ? a->rank < b->rank : a->id < b->id;
}

static void list(tw_guilds *guilds, tw_guild *guild) {
    size_t at = tw_vec_bisect(other, &guilds->in_order, is_older(*other, guild));
    tw_vec_insert(&guilds->in_order, at, guild);
    tw_table_put(&guilds->by_id, guild->id, guild);
    tw_table_put(&guilds->by_name, tw_name_of(guild->folded), guild);
}

static void unlist(tw_guilds *guilds, const tw_guild *guild) {
    size_t kept = 0;
    TW_EACH (each, &guilds->in_order)
        if (*each != guild) guilds->in_order.items[kept++] = *each;
    guilds->in_order.count = kept;
    tw_table_remove(&guilds->by_id, guild->id);
    tw_table_remove(&guilds->by_name, tw_name_of(guild->folded));
}

/* The caller owns *folded, which no guild has but perhaps `own`. */
static tw_status vet_name(const tw_guilds *guilds, const char *name, tw_guild_id own, char **folded,
                          tw_error *err) {
    char *text = fold(name);
    tw_status status = check_name(name, text, err);
    const tw_guild *namesake = text ? tw_table_get(&guilds->by_name, tw_name_of(text)) : NULL;
    if (status == TW_OK && namesake && namesake->id != own)
        status =
            tw_fail(err, TW_ERR_BLOCKED, "there is already a guild named \"%s\"", namesake->name);
    if (status == TW_OK)
        *folded = text;
    else
        free(text);
    return status;
}

/* Takes over `folded`. */
static void put(tw_guilds *guilds, tw_guild_id id, const char *name, char *folded, uint32_t rank) {
    tw_guild *old = tw_table_get(&guilds->by_id, id), *guild = tw_alloc(1, sizeof *guild);
    *guild = (tw_guild){id, rank, tw_strdup(name), .revision = ++guilds->revision};
    guild->folded = folded;
    if (old) {
        guild->ties = old->ties;
        memset(&old->ties, 0, sizeof old->ties);
        unlist(guilds, old);
        destroy(old);
    }
    list(guilds, guild);
    if (id < TW_GUILD_FIRST_DERIVED_ID) guilds->last_id = TW_MAX(guilds->last_id, id);
}

tw_guilds tw_guilds_copy_untied(const tw_guilds *guilds) {
    tw_guilds copy = {0};
    TW_EACH (it, &guilds->in_order)
        put(&copy, (*it)->id, (*it)->name, tw_strdup((*it)->folded), (*it)->rank);
    return copy;
}

tw_status tw_guilds_put(tw_guilds *guilds, tw_guild_id id, const char *name, uint32_t rank,
                        tw_error *err) {
    char *folded;
    TW_TRY(vet_name(guilds, name, id, &folded, err));
    put(guilds, id, name, folded, rank);
    return TW_OK;
}

/* Each name has an endless row of ids. */
static tw_guild_id nth_id(tw_name name, uint64_t place) {
    return TW_GUILD_FIRST_DERIVED_ID +
           (tw_guild_id)(tw_mix(name + tw_mix(place)) % TW_GUILD_FIRST_DERIVED_ID);
}

static bool is_used(const tw_guilds *guilds, tw_guild_id id) {
    return tw_table_get(&guilds->retired, id) || tw_guilds_get(guilds, id);
}

/* A name's ids are used up from the start of its row, so the first that is free is found by
 * halving, however often a game founds that name. */
static tw_guild_id derive_id(const tw_guilds *guilds, tw_name name) {
    uint64_t low = 0, high = 0;
    for (; is_used(guilds, nth_id(name, high)); high = 2 * high + 1) low = high + 1;
    while (low < high) {
        uint64_t middle = low + (high - low) / 2;
        if (is_used(guilds, nth_id(name, middle)))
            low = middle + 1;
        else
            high = middle;
    }
    return nth_id(name, high);
}

static tw_status found(tw_guilds *guilds, const char *name, bool derives, tw_guild_id *out,
                       tw_error *err) {
    size_t count = guilds->in_order.count;
    char *folded;
    TW_TRY(vet_name(guilds, name, 0, &folded, err));
    if (count >= TW_GUILDS_MAX_COUNT) {
        free(folded);
        return tw_fail(err, TW_ERR_LIMIT, "there may be at most %d guilds", TW_GUILDS_MAX_COUNT);
    }
    *out = derives ? derive_id(guilds, tw_name_of(folded)) : guilds->last_id + 1;
    const tw_guild *youngest = count ? guilds->in_order.items[count - 1] : NULL;
    put(guilds, *out, name, folded, youngest ? youngest->rank + (youngest->id > *out) : 0);
    return TW_OK;
}

tw_status tw_guilds_found(tw_guilds *guilds, const char *name, tw_guild_id *out, tw_error *err) {
    if (guilds->last_id == TW_GUILD_FIRST_DERIVED_ID - 1)
        return tw_fail(err, TW_ERR_LIMIT, "all guild ids have been used");
    return found(guilds, name, false, out, err);
}

tw_status tw_guilds_found_derived(tw_guilds *guilds, const char *name, tw_guild_id *out,
                                  tw_error *err) {
    return found(guilds, name, true, out, err);
}

void tw_guilds_disband(tw_guilds *guilds, tw_guild_id id) {
    tw_guild *guild = tw_table_get(&guilds->by_id, id);
    while (guild->ties.count)
        tw_guilds_untie(guilds, id, guild->ties.items[guild->ties.count - 1].other);
    unlist(guilds, guild);
    destroy(guild);
    guilds->revision++;
}

tw_status tw_guilds_find(const tw_guilds *guilds, const char *name, tw_guild_id *out,
                         tw_error *err) {
    char *folded = guilds ? fold(name) : NULL;
    const tw_guild *guild = folded ? tw_table_get(&guilds->by_name, tw_name_of(folded)) : NULL;
    bool found = guild && strcmp(guild->folded, folded) == 0;
    free(folded);
    if (!found) return tw_fail(err, TW_ERR_NOT_FOUND, "no guild is named \"%s\"", name);
    *out = guild->id;
    return TW_OK;
}

const tw_guild *tw_guilds_get(const tw_guilds *guilds, tw_guild_id guild) {
    return guilds ? tw_table_get(&guilds->by_id, guild) : NULL;
}

const char *tw_guilds_name(const tw_guilds *guilds, tw_guild_id guild) {
    const tw_guild *found = tw_guilds_get(guilds, guild);
    return found ? found->name : NULL;
}

uint64_t tw_guilds_revision(const tw_guilds *guilds) {
    return guilds ? guilds->revision : 0;
}

/* Whether the guild has a tie to `other`. *at is where that is, or would go. */
static bool find_tie(const tw_guild *guild, tw_guild_id other, size_t *at) {
    *at = tw_vec_bisect(tie, &guild->ties, tie->other < other);
    return *at < guild->ties.count && guild->ties.items[*at].other == other;
}

static void put_tie(tw_guilds *guilds, tw_guild *guild, tw_tie tie) {
    size_t at;
    if (!find_tie(guild, tie.other, &at)) {
        tw_vec_insert(&guild->ties, at, tie);
    } else if (guild->ties.items[at].relation == tie.relation) {
        return;
    }
    guild->ties.items[at] = tie;
    guild->revision = ++guilds->revision;
}

static void drop_tie(tw_guilds *guilds, tw_guild *guild, tw_guild_id other) {
    size_t at;
    if (!find_tie(guild, other, &at)) return;
    tw_vec_remove(&guild->ties, at);
    guild->revision = ++guilds->revision;
}

void tw_guilds_put_tie(tw_guilds *guilds, tw_guild_id a, tw_guild_id b, tw_relation relation) {
    put_tie(guilds, tw_table_get(&guilds->by_id, a), (tw_tie){b, relation});
    put_tie(guilds, tw_table_get(&guilds->by_id, b), (tw_tie){a, relation});
}

const tw_tie *tw_guilds_get_tie(const tw_guilds *guilds, tw_guild_id a, tw_guild_id b) {
    const tw_guild *guild = tw_guilds_get(guilds, a);
    size_t at;
    return guild && find_tie(guild, b, &at) ? &guild->ties.items[at] : NULL;
}

tw_status tw_guilds_tie(tw_guilds *guilds, tw_guild_id a, tw_guild_id b, tw_relation relation,
                        tw_error *err) {
    tw_guild *first = tw_table_get(&guilds->by_id, a), *second = tw_table_get(&guilds->by_id, b);
    if (a == b) return tw_fail(err, TW_ERR_ARGUMENT, "\"%s\" is always its own ally", first->name);
    const tw_guild *busier = first->ties.count > second->ties.count ? first : second;
    if (busier->ties.count >= TW_GUILD_MAX_TIES && !tw_guilds_get_tie(guilds, a, b))
        return tw_fail(err, TW_ERR_LIMIT, "\"%s\" has its limit of %d relations", busier->name,
                       TW_GUILD_MAX_TIES);
    tw_guilds_put_tie(guilds, a, b, relation);
    return TW_OK;
}

void tw_guilds_untie(tw_guilds *guilds, tw_guild_id a, tw_guild_id b) {
    drop_tie(guilds, tw_table_get(&guilds->by_id, a), b);
    drop_tie(guilds, tw_table_get(&guilds->by_id, b), a);
}

tw_relation tw_guilds_relation(const tw_guilds *guilds, tw_guild_id a, tw_guild_id b,
                               tw_relation strangers) {
    if (!a || !b) return strangers;
    if (a == b) return TW_ALLY;
    const tw_tie *tie = tw_guilds_get_tie(guilds, a, b);
    return tie ? tie->relation : strangers;
}

tw_relation tw_relation_between(const tw_world *world, const tw_entity *a, const tw_entity *b) {
    bool a_is_wild = !a->guild && !a->owner, b_is_wild = !b->guild && !b->owner;
    if (a_is_wild || b_is_wild) return a_is_wild == b_is_wild ? TW_ALLY : TW_ENEMY;
    if (a->owner && a->owner == b->owner) return TW_ALLY;
    return tw_guilds_relation(world->guilds, a->guild, b->guild, world->strangers);
}

const char *tw_relation_name(tw_relation relation) {
    static const char *const names[] = {"neutral", "ally", "enemy"};
    return names[relation];
}

/* A tie is kept by both its guilds, and made when the second of them is read. */
static void read_tie(tw_archive *archive, tw_guilds *guilds, tw_guild_id id, tw_tie tie) {
    if (tw_archive_require(archive, tie.other != id, "a guild is related to itself") &&
        tw_guilds_get(guilds, tie.other))
        tw_guilds_put_tie(guilds, id, tie.other, tie.relation);
}

static void archive_members(tw_archive *archive, tw_guild *guild) {
    TW_ARCHIVE_WITHIN(archive, 1, guild->id, 1, INT32_MAX);
    tw_archive_text(archive, 2, &guild->name);
    TW_ARCHIVE_EACH (part, archive, 3, tie, &guild->ties) {
        TW_ARCHIVE(part, 1, tie->other);
        TW_ARCHIVE_WITHIN(part, 2, tie->relation, TW_NEUTRAL, TW_ENEMY);
    }
    TW_ARCHIVE(archive, 4, guild->rank);
}

void tw_guild_archive(tw_archive *archive, tw_guilds *guilds, const tw_guild *guild) {
    if (!tw_archive_reads(archive)) {
        archive_members(archive, (tw_guild *)guild);
        return;
    }
    tw_guild read = {0};
    archive_members(archive, &read);
    tw_error err;
    tw_archive_require(archive, read.name, "a guild has no name");
    if (read.name &&
        tw_archive_require(archive, !tw_guilds_get(guilds, read.id), "two guilds have one id") &&
        tw_archive_require(archive,
                           tw_guilds_put(guilds, read.id, read.name, read.rank, &err) == TW_OK,
                           "a guild's name will not do"))
        TW_EACH (tie, &read.ties) read_tie(archive, guilds, read.id, *tie);
    tw_vec_clear(&read.ties);
    free(read.name);
}

void tw_guilds_archive(tw_archive *archive, tw_guilds *guilds) {
    TW_ARCHIVE_WITHIN(archive, 1, guilds->last_id, guilds->last_id, TW_GUILD_FIRST_DERIVED_ID - 1);
    tw_keep_numbers(archive, 2, &guilds->retired);
}
