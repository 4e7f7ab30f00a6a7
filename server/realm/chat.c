#include "realm/chat.h"

#include "world/fog/fog.h"

static bool is_in_plain_view(const tw_world *world, const tw_entity *speaker) {
    return speaker->audience == TW_EVERYONE && !tw_fog_veils(world, speaker);
}

void tw_chat_tell_guild(tw_realm *realm, const tw_world *world, tw_guild_id guild, tw_chat chat) {
    tw_entity_id speaker = chat.speaker;
    TW_EACH (each, &realm->worlds) {
        chat.speaker = *each == world ? speaker : 0;
        /* On an empty map too, since a member may move there before the step. */
        tw_post_chat(*each, (tw_recipients){.guild = guild}, &chat);
    }
}

void tw_chat_speak(tw_realm *realm, tw_world *world, const tw_entity *speaker, tw_chat chat) {
    bool all_see_it = chat.scope != TW_CHAT_MAP || is_in_plain_view(world, speaker);
    bool is_commander = speaker->avatar && speaker->avatar->commander;
    chat.speaker = all_see_it && !is_commander ? speaker->id : 0;
    if (chat.scope == TW_CHAT_GUILD)
        tw_chat_tell_guild(realm, world, speaker->guild, chat);
    else
        tw_post_chat(world, (tw_recipients){.near = chat.scope == TW_CHAT_LOCAL ? speaker : NULL},
                     &chat);
}

/* Each line costs an interval, and a player may owe all but one line of a burst. */
static bool pay_for_line(const tw_realm *realm, tw_player *player) {
    uint64_t interval = realm->config.chat_interval_ticks;
    uint64_t paid_tick = TW_MAX(player->chat_paid_tick, realm->tick) + interval;
    if (paid_tick > realm->tick + interval * realm->config.chat_burst) return false;
    player->chat_paid_tick = paid_tick;
    return true;
}

static uint32_t public_lines(tw_realm *realm, tw_name map) {
    if (realm->chat.tick != realm->tick) tw_table_clear(&realm->chat.lines);
    realm->chat.tick = realm->tick;
    return tw_table_get_number(&realm->chat.lines, map);
}

static tw_happening speech(const tw_player *player, tw_hook hook, const tw_chat *chat) {
    static const char *const scopes[] = {"local", "guild", "map"};
    return (tw_happening){.hook = hook,
                          .entity = tw_player_body(player)->id,
                          .player = player->id,
                          .name = chat->text,
                          .more = json_pack("{s:s}", "scope", scopes[chat->scope])};
}

static tw_outcome say(tw_realm *realm, tw_player *player, tw_chat chat, tw_verdict *verdict) {
    tw_world *world = player->world;
    const tw_entity *body = tw_player_body(player);
    if (realm->tick < player->muted_until_tick) {
        *verdict = (tw_verdict){.reason = "muted"};
        return TW_VETOED;
    }
    if (chat.scope == TW_CHAT_LOCAL && player->avatar->commander) {
        *verdict = (tw_verdict){.reason = "nobody is near a player who has no body"};
        return TW_VETOED;
    }
    if (chat.scope == TW_CHAT_GUILD && !player->guild) return TW_NO_GUILD;

    /* What outsiders cannot hear must not use up their share, or they could tell that it was said.
     */
    bool is_public =
        chat.scope == TW_CHAT_MAP || (chat.scope == TW_CHAT_LOCAL && is_in_plain_view(world, body));
    tw_name map = tw_name_of(world->map->name);
    uint32_t lines = public_lines(realm, map);
    if ((is_public && lines == TW_CHAT_PUBLIC_LINES_PER_TICK) || !pay_for_line(realm, player))
        return TW_TOO_FAST;

    *verdict = tw_hooks_ask(&world->hooks, speech(player, TW_CAN_CHAT, &chat));
    if (verdict->refused) return TW_VETOED;
    if (is_public) tw_table_put_number(&realm->chat.lines, map, lines + 1);
    tw_chat_speak(realm, world, body, chat);
    tw_hooks_tell(&world->hooks, speech(player, TW_ON_CHAT, &chat));
    return TW_DONE;
}

tw_outcome tw_chat_say(tw_realm *realm, tw_player *player, tw_chat_scope scope, const char *text,
                       uint32_t sequence) {
    tw_verdict verdict = {0};
    tw_chat chat = {.scope = scope, .name = tw_player_body(player)->name, .text = text};
    tw_result result = {.sequence = sequence, .outcome = say(realm, player, chat, &verdict)};
    if (result.outcome == TW_VETOED && *verdict.reason) result.reason = verdict.reason;
    tw_post_result(player->world, player->avatar, &result);
    return result.outcome;
}
