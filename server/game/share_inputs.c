#include "game/share_inputs.h"

#include "game/game.h"

#include <openssl/crypto.h>

/* JSON has no bytes, so a fact's archive is written in hexadecimal. */
json_t *tw_share_fact_params(const tw_fact *fact) {
    tw_fact copy = *fact;
    tw_buffer bytes = {0};
    tw_archive archive = tw_archive_writer(&bytes);
    tw_fact_archive(&archive, &copy);
    char *text = tw_allocated(OPENSSL_buf2hexstr(bytes.items, (long)bytes.count));
    json_t *params = json_pack("{s:s}", "fact", text);
    tw_vec_clear(&bytes);
    OPENSSL_free(text);
    return params;
}

static tw_status run_fact(void *context, const json_t *params, json_t **result, tw_error *err) {
    (void)result;
    long size = 0;
    uint8_t *bytes = OPENSSL_hexstr2buf(tw_rpc_text(params, "fact", ""), &size);
    if (!bytes) return tw_fail(err, TW_ERR_FORMAT, "the fact is not in hexadecimal");
    tw_fact fact = {0};
    tw_archive archive = tw_archive_reader((tw_bytes){bytes, (size_t)size});
    tw_fact_archive(&archive, &fact);
    tw_status status = archive.problem ? tw_fail(err, TW_ERR_FORMAT, "%s", archive.problem)
                                       : tw_facts_learn(&((tw_game *)context)->realm, &fact, err);
    OPENSSL_free(bytes);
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
