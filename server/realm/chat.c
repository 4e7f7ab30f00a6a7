#include "realm/chat.h"

#include "world/fog/fog.h"
#include "world/units.h"

static bool is_in_plain_view(const tw_world *world, const tw_entity *speaker) {
    return speaker->audience == TW_EVERYONE && !tw_fog_veils(world, speaker);
}

static void tell_here(tw_realm *realm, const tw_world *world, tw_guild_id guild, tw_chat chat) {
    tw_entity_id speaker = chat.speaker;
    TW_EACH (each, &realm->worlds) {
        chat.speaker = *each == world ? speaker : 0;
        /* On an empty map too, since a member may move there before the step. */
        tw_post_chat(*each, (tw_recipients){.guild = guild}, &chat);
    }
}

static void send_here(tw_realm *realm, tw_guild_id guild, const char *name, const json_t *data) {
    TW_EACH (world, &realm->worlds)
        tw_post_custom(*world, (tw_recipients){.guild = guild}, name, data);
}

static void pass_on(tw_realm *realm, tw_guild_id guild, const char *name, const char *text,
                    const json_t *data) {
    if (realm->roster.shared)
        tw_changes_post(&realm->changes,
                        json_pack("{s:I, s:s, s:s*, s:o*}", "guild", (json_int_t)guild, "name",
                                  name, "text", text, "data", json_deep_copy(data)));
}

void tw_chat_tell_guild(tw_realm *realm, const tw_world *world, tw_guild_id guild, tw_chat chat) {
    tell_here(realm, world, guild, chat);
    pass_on(realm, guild, chat.name, chat.text, NULL);
}

void tw_chat_send_guild(tw_realm *realm, tw_guild_id guild, const char *name, const json_t *data) {
    send_here(realm, guild, name, data);
    pass_on(realm, guild, name, NULL, data);
}

bool tw_chat_deliver(tw_realm *realm, json_t *post) {
    tw_chat chat = {.scope = TW_CHAT_GUILD};
    json_int_t id;
    json_t *data = NULL;
    if (json_unpack(post, "{s:I, s:s, s?s, s?o}", "guild", &id, "name", &chat.name, "text",
                    &chat.text, "data", &data) != 0)
        return false;
    const tw_guild *guild = tw_guilds_get(&realm->guilds, (tw_guild_id)id);
    if (guild && chat.text) tell_here(realm, NULL, guild->id, chat);
    if (guild && !chat.text) send_here(realm, guild->id, chat.name, data);
    return true;
}

static void mute(tw_realm *realm, tw_player_id id, int64_t until_ms, double seconds) {
    tw_player *player = tw_table_get(&realm->players, id);
    tw_account *account = tw_accounts_get(&realm->accounts, id);
    if (player) player->muted_until_tick = realm->tick + tw_ticks_of(player->world, seconds);
    if (account) account->muted_until_ms = until_ms;
}

void tw_chat_mute(tw_realm *realm, tw_player_id id, double seconds) {
    mute(realm, id, realm->time_ms + (int64_t)(seconds * 1000), seconds);
    if (tw_accounts_get(&realm->accounts, id))
        tw_changes_note(&realm->changes, TW_FACT_MUTE, id, 0);
}

void tw_chat_put_mute(tw_realm *realm, tw_player_id id, int64_t until_ms) {
    mute(realm, id, until_ms, (double)TW_MAX(until_ms - realm->time_ms, 0) / 1000);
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
