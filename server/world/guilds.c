#include "world/guilds.h"

#include "base/text.h"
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

static tw_status check_room(const tw_guilds *guilds, const char *folded, tw_error *err) {
    const tw_guild *namesake = tw_table_get(&guilds->by_name, tw_name_of(folded));
    if (namesake)
        return tw_fail(err, TW_ERR_BLOCKED, "there is already a guild named \"%s\"",
                       namesake->name);
    if (guilds->in_order.count == TW_GUILDS_MAX_COUNT)
        return tw_fail(err, TW_ERR_LIMIT, "there may be at most %d guilds", TW_GUILDS_MAX_COUNT);
    return TW_OK;
}

static tw_status add(tw_guilds *guilds, tw_guild_id id, const char *name, tw_error *err) {
    char *folded = fold(name);
    tw_status status = check_name(name, folded, err);
    if (status == TW_OK) status = check_room(guilds, folded, err);
    if (status != TW_OK) {
        free(folded);
        return status;
    }
    tw_guild *guild = tw_alloc(1, sizeof *guild);
    *guild = (tw_guild){
        .id = id, .name = tw_strdup(name), .folded = folded, .revision = ++guilds->revision};
    tw_vec_push(&guilds->in_order, guild);
    tw_table_put(&guilds->by_id, guild->id, guild);
    tw_table_put(&guilds->by_name, tw_name_of(folded), guild);
    guilds->last_id = TW_MAX(guilds->last_id, id);
    return TW_OK;
}

tw_status tw_guilds_found(tw_guilds *guilds, const char *name, tw_guild_id *out, tw_error *err) {
    if (guilds->last_id == INT32_MAX) /* Audiences above this are players. */
        return tw_fail(err, TW_ERR_LIMIT, "all guild ids have been used");
    TW_TRY(add(guilds, guilds->last_id + 1, name, err));
    *out = guilds->last_id;
    return TW_OK;
}

void tw_guilds_disband(tw_guilds *guilds, tw_guild_id id) {
    tw_guild *guild = tw_table_get(&guilds->by_id, id);
    while (guild->ties.count)
        tw_guilds_untie(guilds, id, guild->ties.items[guild->ties.count - 1].other);
    size_t kept = 0;
    TW_EACH (each, &guilds->in_order)
        if (*each != guild) guilds->in_order.items[kept++] = *each;
    guilds->in_order.count = kept;
    tw_table_remove(&guilds->by_id, id);
    tw_table_remove(&guilds->by_name, tw_name_of(guild->folded));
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

tw_guild *const *tw_guilds_all(const tw_guilds *guilds, size_t *count) {
    *count = guilds ? guilds->in_order.count : 0;
    return guilds ? guilds->in_order.items : NULL;
}

uint64_t tw_guilds_revision(const tw_guilds *guilds) {
    return guilds ? guilds->revision : 0;
}

/* Whether the guild has a tie to `other`. *at is where that is, or would go. */
static bool find_tie(const tw_guild *guild, tw_guild_id other, size_t *at) {
    size_t low = 0, high = guild->ties.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (guild->ties.items[middle].other < other)
            low = middle + 1;
        else
            high = middle;
    }
    *at = low;
    return low < guild->ties.count && guild->ties.items[low].other == other;
}

static void put_tie(tw_guilds *guilds, tw_guild *guild, tw_tie tie) {
    size_t at;
    if (!find_tie(guild, tie.other, &at)) {
        tw_vec_push(&guild->ties, tie);
        tw_tie *place = guild->ties.items + at;
        memmove(place + 1, place, (guild->ties.count - 1 - at) * sizeof *place);
    } else if (guild->ties.items[at].relation == tie.relation) {
        return;
    }
    guild->ties.items[at] = tie;
    guild->revision = ++guilds->revision;
}

static void drop_tie(tw_guilds *guilds, tw_guild *guild, tw_guild_id other) {
    size_t at;
    if (!find_tie(guild, other, &at)) return;
    tw_tie *place = guild->ties.items + at;
    memmove(place, place + 1, (--guild->ties.count - at) * sizeof *place);
    guild->revision = ++guilds->revision;
}

tw_status tw_guilds_tie(tw_guilds *guilds, tw_guild_id a, tw_guild_id b, tw_relation relation,
                        tw_error *err) {
    tw_guild *first = tw_table_get(&guilds->by_id, a), *second = tw_table_get(&guilds->by_id, b);
    if (a == b) return tw_fail(err, TW_ERR_ARGUMENT, "\"%s\" is always its own ally", first->name);
    const tw_guild *busier = first->ties.count > second->ties.count ? first : second;
    size_t at;
    if (busier->ties.count == TW_GUILD_MAX_TIES && !find_tie(first, b, &at))
        return tw_fail(err, TW_ERR_LIMIT, "\"%s\" has its limit of %d relations", busier->name,
                       TW_GUILD_MAX_TIES);
    put_tie(guilds, first, (tw_tie){b, relation});
    put_tie(guilds, second, (tw_tie){a, relation});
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
    const tw_guild *guild = tw_guilds_get(guilds, a);
    size_t at;
    return guild && find_tie(guild, b, &at) ? guild->ties.items[at].relation : strangers;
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
    tw_error err;
    if (tw_guilds_get(guilds, tie.other))
        tw_archive_require(archive,
                           tw_guilds_tie(guilds, id, tie.other, tie.relation, &err) == TW_OK,
                           "a guild has a relation that it may not");
}

static void archive_members(tw_archive *archive, tw_guild *guild) {
    TW_ARCHIVE_WITHIN(archive, 1, guild->id, 1, INT32_MAX);
    tw_archive_text(archive, 2, &guild->name);
    TW_ARCHIVE_EACH (part, archive, 3, tie, &guild->ties) {
        TW_ARCHIVE(part, 1, tie->other);
        TW_ARCHIVE_WITHIN(part, 2, tie->relation, TW_NEUTRAL, TW_ENEMY);
    }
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
        tw_archive_require(archive, add(guilds, read.id, read.name, &err) == TW_OK,
                           "a guild's name will not do"))
        TW_EACH (tie, &read.ties) read_tie(archive, guilds, read.id, *tie);
    tw_vec_clear(&read.ties);
    free(read.name);
}

static int compare_ids(const void *a, const void *b) {
    tw_guild_id left = (*(tw_guild *const *)a)->id, right = (*(tw_guild *const *)b)->id;
    return (left > right) - (left < right);
}

void tw_guilds_archive(tw_archive *archive, tw_guilds *guilds) {
    TW_ARCHIVE_WITHIN(archive, 1, guilds->last_id, guilds->last_id, INT32_MAX);
    if (tw_archive_reads(archive)) tw_vec_sort(&guilds->in_order, compare_ids);
}
