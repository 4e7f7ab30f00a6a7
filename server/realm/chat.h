/* What players say, and who hears it. */
#pragma once
#include "realm/realm.h"

/* The names of the tw_chat_scope values, in order. */
#define TW_CHAT_SCOPE_CHOICES "local|guild|map"

/* Everyone in a crowd is sent what anyone says there, so the crowd has a limit too. */
enum { TW_CHAT_PUBLIC_LINES_PER_TICK = 16 };

/* Passes on a client's line, which must be plain text, unless something forbids it; and posts the
 * client the result under `sequence`. */
tw_outcome tw_chat_say(tw_realm *realm, tw_player *player, tw_chat_scope scope, const char *text,
                       uint32_t sequence);

/* Posts a line to a guild's players on every map, other nodes' too. Its speaker, if it has one, is
 * in `world`. */
void tw_chat_tell_guild(tw_realm *realm, const tw_world *world, tw_guild_id guild, tw_chat chat);

/* The same for a game's own message, whose `data` may be NULL. */
void tw_chat_send_guild(tw_realm *realm, tw_guild_id guild, const char *name, const json_t *data);

/* Posts what one of those two has noted on another node. False if it is no such thing. */
bool tw_chat_deliver(tw_realm *realm, json_t *post);

/* Silences a player or an account, which must exist, for so long from now. */
void tw_chat_mute(tw_realm *realm, tw_player_id id, double seconds);

/* The same for a mute that is on record already, until a time since 1970. */
void tw_chat_put_mute(tw_realm *realm, tw_player_id id, int64_t until_ms);

/* Posts a line for an entity, to those of its scope. The entity must be in a guild to speak to one.
 */
void tw_chat_speak(tw_realm *realm, tw_world *world, const tw_entity *speaker, tw_chat chat);
