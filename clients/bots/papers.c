#include "bots/papers.h"

#include "base/text_file.h"
#include "base/time.h"

#include <inttypes.h>

#define SPACES " \t\r\n"

enum { MAX_FILE_BYTES = 1 << 29, TICKET_MS = 40 * 1000 };

tw_status tw_bot_papers_read(tw_bot_papers *papers, const char *path, uint32_t count,
                             tw_error *err) {
    tw_buffer text = {0};
    tw_status status = tw_text_file_read(path, MAX_FILE_BYTES, &text, err);
    tw_vec_push(&text, 0);
    char *rest;
    for (char *word = strtok_r((char *)text.items, SPACES, &rest);
         word && papers->tickets.count < count; word = strtok_r(NULL, SPACES, &rest))
        tw_vec_push(&papers->tickets, tw_strdup(word));
    tw_vec_clear(&text);
    if (status == TW_OK && papers->tickets.count < count)
        status = tw_fail_at(err, TW_ERR_FORMAT, ((tw_place){path, 0}),
                            "%" PRIu32 " bots need a ticket each, and there are %zu", count,
                            papers->tickets.count);
    if (status != TW_OK) tw_bot_papers_clear(papers);
    return status;
}

void tw_bot_papers_clear(tw_bot_papers *papers) {
    TW_EACH (ticket, &papers->tickets) free(*ticket);
    tw_vec_clear(&papers->tickets);
    tw_keyring_clear(&papers->keyring);
}

tw_status tw_bot_papers_issue(const tw_bot_papers *papers, uint32_t number, const char *name,
                              const char *map, char **out, tw_error *err) {
    if (!papers->keyring.count) {
        *out = papers->tickets.count ? tw_strdup(papers->tickets.items[number - 1]) : NULL;
        return TW_OK;
    }
    tw_ticket ticket = {
        .account = name, .name = name, .map = map, .expires_ms = tw_time_now_ms() + TICKET_MS};
    return tw_ticket_sign(&ticket, papers->audience, &papers->keyring, out, err);
}
