/* How bots get in: with tickets that they are given, with ones that they sign, or as guests. */
#pragma once
#include "ticket.h"

/* Zeroed, they are guests. */
typedef struct {
    TW_VEC(char *) tickets;
    tw_keyring keyring;
    const char *audience;
} tw_bot_papers;

/* Reads a ticket from each line. Fails if there are fewer than `count`. */
tw_status tw_bot_papers_read(tw_bot_papers *papers, const char *path, uint32_t count,
                             tw_error *err);
void tw_bot_papers_clear(tw_bot_papers *papers);

/* The ticket of a bot, counting from 1, which the caller frees; or NULL for a guest. One that is
 * signed here has `name` as its account too. `map` may be NULL. */
tw_status tw_bot_papers_issue(const tw_bot_papers *papers, uint32_t number, const char *name,
                              const char *map, char **out, tw_error *err);
