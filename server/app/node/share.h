/* The part of a node that keeps its realm the same as every other node's, through cluster/news.h:
 * guilds, accounts, bans, guild chat, broadcasts and events. */
#pragma once
#include "app/node/parts.h"

extern const tw_part tw_share_part;

/* Whether the game and the directory have all that any node had saved at that time, by uv_hrtime.
 * If not, it soon will have, unless the database is out of reach; ask again. */
bool tw_share_is_current(tw_server *server, uint64_t since_ns);

/* Has the other nodes show a notice. It does nothing on a server that is no node. */
void tw_share_broadcast(tw_server *server, const char *text);

/* Call as a commit that changes leases is taken. Other nodes then read the directory before they
 * learn of that commit or any later, so none is told of a map that it does not know. */
void tw_share_note_leases(tw_server *server);

/* The instance of that number, which was planned here, will not open. Whoever asked is told why. */
void tw_share_note_failure(tw_server *server, uint64_t instance, tw_status status,
                           const tw_error *why);

/* For app/node/relay.h. */

/* Whether the last attempt to read the feed failed. */
bool tw_share_is_deaf(const tw_server *server);

/* Takes over a letter, which goes to a session with the next commit, and asks for that. */
void tw_share_send(tw_server *server, int64_t recipient, json_t *letter);
