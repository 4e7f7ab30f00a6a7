#include "api/player_methods.h"
#include "realm/membership.h"

enum { WORK_PER_GUILD = 60, WORK_PER_TIE = 20, WORK_PER_WORLD = 3, WORK_PER_CHANGE = 500 };
enum { MEMBERS_PER_PAGE = 5000 };

#define GUILD_PARAM TW_NAME_PARAM("guild", true, "The guild's name, in any case.")
#define OTHER_PARAM TW_NAME_PARAM("other", true, "The other guild's.")
#define RELATION_TYPE "\"neutral\"|\"ally\"|\"enemy\""

static tw_relation relation_named(const char *name) {
    return (tw_relation)tw_rpc_choice(TW_RELATION_CHOICES, name);
}

static tw_status run_create(void *context, const json_t *params, json_t **result, tw_error *err) {
    tw_caller *caller = context;
    const char *name = tw_rpc_text(params, "guild", "");
    tw_guild_id guild;
    caller->work += WORK_PER_CHANGE;
    TW_TRY(tw_membership_found(caller->realm, name, &guild, err));
    *result = json_string(name);
    return TW_OK;
}

static tw_status run_disband(void *context, const json_t *params, json_t **result, tw_error *err) {
    (void)result;
    tw_caller *caller = context;
    tw_realm *realm = caller->realm;
    tw_guild_id guild;
    TW_TRY(tw_api_guild(caller, params, "guild", &guild, err));
    caller->work += WORK_PER_CHANGE + realm->guilds.in_order.count;
    caller->work += tw_membership_count(realm, guild) * WORK_PER_TIE;
    TW_EACH (world, &realm->worlds) caller->work += (*world)->entities.count;
    tw_membership_disband(realm, guild);
    return TW_OK;
}

/* With no guild, this is guild.leave. */
static tw_status run_join(void *context, const json_t *params, json_t **result, tw_error *err) {
    (void)result;
    tw_caller *caller = context;
    tw_player_id player;
    tw_guild_id guild;
    TW_TRY(tw_api_member(caller, params, "player", &player, err));
    TW_TRY(tw_api_guild(caller, params, "guild", &guild, err));
    caller->work += WORK_PER_CHANGE + caller->realm->worlds.count * WORK_PER_WORLD;
    tw_membership_set(caller->realm, player, guild);
    return TW_OK;
}

static tw_status run_list(void *context, const json_t *params, json_t **result, tw_error *err) {
    (void)params, (void)err;
    tw_caller *caller = context;
    const tw_realm *realm = caller->realm;
    *result = json_array();
    TW_EACH (guild, &realm->guilds.in_order)
        json_array_append_new(*result,
                              json_pack("{s:s, s:I}", "name", (*guild)->name, "members",
                                        (json_int_t)tw_membership_count(realm, (*guild)->id)));
    caller->work += realm->guilds.in_order.count * WORK_PER_GUILD;
    return TW_OK;
}

static tw_status run_get(void *context, const json_t *params, json_t **result, tw_error *err) {
    tw_caller *caller = context;
    const tw_guilds *guilds = &caller->realm->guilds;
    tw_guild_id id;
    TW_TRY(tw_api_guild(caller, params, "guild", &id, err));
    const tw_guild *guild = tw_guilds_get(guilds, id);
    json_t *relations = json_object();
    TW_EACH (tie, &guild->ties)
        json_object_set_new(relations, tw_guilds_name(guilds, tie->other),
                            json_string(tw_relation_name(tie->relation)));
    caller->work += guild->ties.count * WORK_PER_TIE;
    *result = json_pack("{s:s, s:o}", "name", guild->name, "relations", relations);
    return TW_OK;
}

static tw_status run_count(void *context, const json_t *params, json_t **result, tw_error *err) {
    const tw_caller *caller = context;
    tw_guild_id guild;
    TW_TRY(tw_api_guild(caller, params, "guild", &guild, err));
    *result = json_integer((json_int_t)tw_membership_count(caller->realm, guild));
    return TW_OK;
}

static tw_status run_members(void *context, const json_t *params, json_t **result, tw_error *err) {
    tw_caller *caller = context;
    tw_guild_id guild;
    TW_TRY(tw_api_guild(caller, params, "guild", &guild, err));
    tw_members members = tw_membership_list(caller->realm, guild);
    caller->work += members.count * WORK_PER_TIE;
    double after = tw_rpc_number(params, "after", 0);
    *result = json_array();
    TW_EACH (id, &members)
        if (*id > after && json_array_size(*result) < MEMBERS_PER_PAGE)
            json_array_append_new(*result, tw_api_describe_member(caller, *id));
    tw_vec_clear(&members);
    return TW_OK;
}

static tw_status find_pair(const tw_caller *caller, const json_t *params, tw_guild_id pair[2],
                           tw_error *err) {
    TW_TRY(tw_api_guild(caller, params, "guild", &pair[0], err));
    return tw_api_guild(caller, params, "other", &pair[1], err);
}

static tw_status run_relate(void *context, const json_t *params, json_t **result, tw_error *err) {
    (void)result;
    tw_caller *caller = context;
    const char *name = tw_rpc_text(params, "relation", "");
    bool unties = strcmp(name, "strangers") == 0;
    tw_relation relation = unties ? TW_NEUTRAL : relation_named(name);
    tw_guild_id pair[2];
    TW_TRY(find_pair(caller, params, pair, err));
    caller->work += WORK_PER_CHANGE;
    return tw_membership_relate(caller->realm, pair[0], pair[1], unties ? NULL : &relation, err);
}

static tw_status run_relation(void *context, const json_t *params, json_t **result, tw_error *err) {
    tw_world *world;
    tw_guild_id pair[2];
    TW_TRY(tw_api_world(context, params, &world, err));
    TW_TRY(find_pair(context, params, pair, err));
    *result = json_string(
        tw_relation_name(tw_guilds_relation(world->guilds, pair[0], pair[1], world->strangers)));
    return TW_OK;
}

static tw_status run_strangers(void *context, const json_t *params, json_t **result,
                               tw_error *err) {
    (void)result;
    tw_world *world;
    TW_TRY(tw_api_world(context, params, &world, err));
    world->strangers = relation_named(tw_rpc_text(params, "relation", ""));
    return TW_OK;
}

const tw_method tw_guild_methods[] = {
    {.name = "guild.create",
     .summary = "Found a guild, for all maps, and return its name. Refused if one has the same "
                "name in any case or Unicode form.",
     .example = "guild=Wolves",
     .returns = "string",
     .params = {TW_NAME_PARAM("guild", true, "Its name.")},
     .run = run_create},
    {.name = "guild.join",
     .summary = "Put a player, and all that it owns, in a guild, in place of any other.",
     .example = "player=1 guild=Wolves",
     .params = {TW_MEMBER_PARAM, GUILD_PARAM},
     .run = run_join},
    {.name = "guild.list",
     .summary = "The guilds, oldest first, with how many members each has, online or not.",
     .example = "",
     .returns = "{name: string, members: integer}[]",
     .effect = TW_READS,
     .run = run_list},
    {.name = "guild.get",
     .summary = "A guild's name as it was founded, and the relations that have been set for it.",
     .example = "guild=wolves",
     .returns = "{name: string, relations: table<string, " RELATION_TYPE ">}",
     .effect = TW_READS,
     .params = {GUILD_PARAM},
     .run = run_get},
    {.name = "guild.count",
     .summary = "How many members a guild has, online or not.",
     .example = "guild=wolves",
     .returns = "integer",
     .effect = TW_READS,
     .params = {GUILD_PARAM},
     .run = run_count},
    {.name = "guild.members",
     .summary =
         "A guild's members, online or not, by id, as `player.find` gives them. Up to 5,000.",
     .example = "guild=Wolves",
     .returns = TW_MEMBER_TYPE "[]",
     .effect = TW_READS,
     .params = {GUILD_PARAM, TW_ID_PARAM("after", false, "Only those with a higher id.")},
     .run = run_members},
    {.name = "guild.relate",
     .summary = "Set how two guilds stand to one another, both ways and on every map.",
     .example = "guild=Wolves other=Wolves relation=strangers",
     .params = {GUILD_PARAM,
                OTHER_PARAM,
                {"relation", TW_PARAM_TEXT, true, 1, 16, "`strangers` leaves it to each map.",
                 TW_RELATION_CHOICES "|strangers"}},
     .run = run_relate},
    {.name = "guild.relation",
     .summary = "How two guilds stand to one another on a map.",
     .example = "guild=Wolves other=Wolves",
     .returns = RELATION_TYPE,
     .effect = TW_READS,
     .params = {TW_MAP_PARAM, GUILD_PARAM, OTHER_PARAM},
     .run = run_relation},
    {.name = "guild.set_strangers",
     .summary = "Set how guilds with no relation, and players with no guild, stand on a map.",
     .example = "relation=enemy",
     .params = {TW_MAP_PARAM,
                {"relation", TW_PARAM_TEXT, true, 1, 16, "At first it is `neutral`.",
                 TW_RELATION_CHOICES}},
     .run = run_strangers},
    {.name = "guild.leave",
     .summary = "Take a player, and all that it owns, out of any guild.",
     .example = "player=1",
     .params = {TW_MEMBER_PARAM},
     .run = run_join},
    {.name = "guild.disband",
     .summary = "End a guild. Its members and other entities are left in none.",
     .example = "guild=Wolves",
     .params = {GUILD_PARAM},
     .run = run_disband},
    {0},
};
