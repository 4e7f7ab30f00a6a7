#include "api/player_methods.h"
#include "realm/chat.h"

enum { MAX_TEXT_BYTES = 1000, WORK_PER_LINE = 200 };

#define TEXT_PARAM                                                                                 \
    { "text", TW_PARAM_TEXT, true, 1, MAX_TEXT_BYTES, "One line of plain text." }

static tw_status run_announce(void *context, const json_t *params, json_t **result, tw_error *err) {
    (void)result;
    tw_caller *caller = context;
    tw_chat chat = {.scope = TW_CHAT_MAP,
                    .name = tw_rpc_text(params, "name", ""),
                    .text = tw_rpc_text(params, "text", "")};
    tw_guild_id guild;
    TW_TRY(tw_api_guild(caller, params, "guild", &guild, err));
    if (guild && tw_rpc_has(params, "player"))
        return tw_fail(err, TW_ERR_ARGUMENT, "give a guild or a player, not both");
    caller->work += WORK_PER_LINE * (guild ? caller->realm->worlds.count : 1);
    if (guild) {
        chat.scope = TW_CHAT_GUILD;
        tw_chat_tell_guild(caller->realm, NULL, guild, chat);
    } else if (tw_rpc_has(params, "player")) {
        tw_player *player;
        TW_TRY(tw_api_player(caller, params, "player", &player, err));
        tw_post_chat(player->world, (tw_recipients){.avatar = player->avatar}, &chat);
    } else {
        tw_world *world;
        TW_TRY(tw_api_world(caller, params, &world, err));
        tw_post_chat(world, (tw_recipients){0}, &chat);
    }
    return TW_OK;
}

static tw_status run_say(void *context, const json_t *params, json_t **result, tw_error *err) {
    (void)result;
    tw_caller *caller = context;
    tw_world *world;
    tw_entity *speaker;
    TW_TRY(tw_api_entity(caller, params, &world, &speaker, err));
    tw_chat chat = {.scope = (tw_chat_scope)tw_rpc_choice(TW_CHAT_SCOPE_CHOICES,
                                                          tw_rpc_text(params, "scope", "local")),
                    .name = *speaker->name ? speaker->name : speaker->kind,
                    .text = tw_rpc_text(params, "text", "")};
    bool to_guild = chat.scope == TW_CHAT_GUILD;
    if (to_guild && !speaker->guild)
        return tw_fail(err, TW_ERR_NOT_FOUND, "the speaker is in no guild");
    caller->work += WORK_PER_LINE * (to_guild ? caller->realm->worlds.count : 1);
    tw_chat_speak(caller->realm, world, speaker, chat);
    return TW_OK;
}

static tw_status run_mute(void *context, const json_t *params, json_t **result, tw_error *err) {
    (void)result;
    tw_realm *realm = ((const tw_caller *)context)->realm;
    tw_player_id id;
    TW_TRY(tw_api_member(context, params, "player", &id, err));
    tw_chat_mute(realm, id, tw_rpc_number(params, "seconds", TW_LONGEST_S));
    return TW_OK;
}

const tw_method tw_chat_methods[] = {
    {.name = "chat.announce",
     .summary = "Send a line of chat with no speaker to a map, a guild or one player.",
     .example = "text=\"The gates are open\" name=Herald",
     .params = {TW_MAP_PARAM, TEXT_PARAM, TW_NAME_PARAM("name", false, "Whom it is from."),
                TW_NAME_PARAM("guild", false, "Only to this guild, on every map."),
                TW_ID_PARAM("player", false, "Only to this player.")},
     .run = run_announce},
    {.name = "chat.say",
     .summary = "Have an entity speak. No limit of rate applies, and no hook is called.",
     .example = "id=1 text=\"Who goes there?\"",
     .params = {TW_MAP_PARAM,
                TW_ENTITY_PARAM,
                TEXT_PARAM,
                {"scope", TW_PARAM_TEXT, false, 1, 16, "By default, `local`.",
                 TW_CHAT_SCOPE_CHOICES}},
     .run = run_say},
    {.name = "chat.mute",
     .summary = "Refuse all that a player says, on every map. An account's mute lasts from one "
                "login to the next.",
     .example = "player=1 seconds=600",
     .params = {TW_MEMBER_PARAM, TW_SECONDS_PARAM("seconds", false,
                                                  "By default, ten years. 0 lets it speak again.")},
     .run = run_mute},
    {0},
};
