#include "game/share_inputs.h"

#include "game/game.h"

/* JSON has no bytes, so a fact's archive is written in hexadecimal. */
static const char DIGITS[] = "0123456789abcdef";

json_t *tw_share_fact_params(const tw_fact *fact) {
    tw_fact copy = *fact;
    tw_buffer bytes = {0}, text = {0};
    tw_archive archive = tw_archive_writer(&bytes);
    tw_fact_archive(&archive, &copy);
    TW_EACH (byte, &bytes)
        tw_buffer_append(&text, (char[]){DIGITS[*byte >> 4], DIGITS[*byte & 15]}, 2);
    tw_vec_push(&text, 0);
    json_t *params = json_pack("{s:s}", "fact", (const char *)text.items);
    tw_vec_clear(&bytes);
    tw_vec_clear(&text);
    return params;
}

static int digit_of(char letter) {
    return (letter <= '9' ? letter - '0' : letter - 'a' + 10) & 15;
}

static tw_status run_fact(void *context, const json_t *params, json_t **result, tw_error *err) {
    (void)result;
    tw_buffer bytes = {0};
    for (const char *text = tw_rpc_text(params, "fact", ""); text[0] && text[1]; text += 2)
        tw_vec_push(&bytes, (uint8_t)(digit_of(text[0]) << 4 | digit_of(text[1])));
    tw_fact fact = {0};
    tw_archive archive = tw_archive_reader(tw_buffer_bytes(&bytes));
    tw_fact_archive(&archive, &fact);
    tw_status status = archive.problem ? tw_fail(err, TW_ERR_FORMAT, "%s", archive.problem)
                                       : tw_facts_learn(&((tw_game *)context)->realm, &fact, err);
    tw_vec_clear(&bytes);
    return status;
}

static tw_status run_events(void *context, const json_t *params, json_t **result, tw_error *err) {
    (void)result;
    tw_journal *journal = &((tw_game *)context)->realm.journal;
    const json_t *texts = json_object_get(params, "texts");
    uint64_t first = (uint64_t)tw_rpc_number(params, "first", 0);
    for (size_t i = 0; i < json_array_size(texts); i++) {
        const char *text = json_string_value(json_array_get(texts, i));
        TW_TRY(tw_journal_restore(journal, first + i, text ? text : "", err));
    }
    return TW_OK;
}

const tw_method tw_share_inputs[] = {
    {.name = "share.fact",
     .summary = "Another node has changed a guild, an account or a ban, or has a post for a guild.",
     .example = "",
     .params = {{"fact", TW_PARAM_ANY, true}},
     .run = run_fact},
    {.name = "share.events",
     .summary = "The database has numbered these events.",
     .example = "",
     .params = {TW_ID_PARAM("first", true, NULL), {"texts", TW_PARAM_ANY, true}},
     .run = run_events},
    {0},
};
