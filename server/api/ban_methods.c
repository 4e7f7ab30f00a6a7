#include "api/player_methods.h"
#include "api/watcher_methods.h"
#include "realm/presence.h"

enum { BANS_PER_PAGE = 1000 };

#define ADDRESS_PARAM                                                                              \
    { "address", TW_PARAM_TEXT, false, 1, 64, "Or an address, or a range such as 192.0.2.0/24." }

static tw_realm *realm_of(const tw_caller *caller) {
    return caller->realm;
}

/* The ban borrows from `params`. */
static tw_status read_subject(const json_t *params, tw_ban *ban, tw_error *err) {
    *ban = (tw_ban){.account = (char *)tw_rpc_text(params, "account", NULL)};
    const char *address = tw_rpc_text(params, "address", NULL);
    if (!ban->account == !address)
        return tw_fail(err, TW_ERR_ARGUMENT, "give either account or address");
    return address ? tw_range_parse(address, &ban->range, err) : TW_OK;
}

static tw_status run_add(void *context, const json_t *params, json_t **result, tw_error *err) {
    tw_realm *realm = realm_of(context);
    tw_ban ban;
    TW_TRY(read_subject(params, &ban, err));
    ban.reason = (char *)tw_rpc_text(params, "reason", "");
    if (tw_rpc_has(params, "seconds"))
        ban.until_ms = realm->time_ms + (int64_t)(tw_rpc_number(params, "seconds", 0) * 1000);
    TW_TRY(tw_bans_check_room(&realm->bans, &ban, err));
    size_t kicked;
    TW_TRY(tw_presence_ban(realm, &ban, &kicked, err));
    *result = json_pack("{s:I}", "kicked", (json_int_t)kicked);
    return TW_OK;
}

static tw_status run_remove(void *context, const json_t *params, json_t **result, tw_error *err) {
    (void)result;
    tw_bans *bans = &realm_of(context)->bans;
    tw_ban like;
    TW_TRY(read_subject(params, &like, err));
    tw_ban *ban = tw_bans_find(bans, &like);
    if (!ban) return tw_fail(err, TW_ERR_NOT_FOUND, "there is no such ban; see ban.list");
    tw_bans_lift(bans, ban);
    return TW_OK;
}

static json_t *describe(const tw_ban *ban) {
    char address[TW_RANGE_TEXT_BYTES];
    tw_range_format(ban->range, address);
    return json_pack("{s:s, s:s, s:o*}", ban->account ? "account" : "address",
                     ban->account ? ban->account : address, "reason", ban->reason, "until_ms",
                     ban->until_ms ? json_integer(ban->until_ms) : NULL);
}

static tw_status run_list(void *context, const json_t *params, json_t **result, tw_error *err) {
    (void)err;
    const tw_bans *bans = &realm_of(context)->bans;
    size_t first = (size_t)tw_rpc_number(params, "skip", 0);
    *result = json_array();
    for (size_t i = first; i < TW_MIN(bans->in_order.count, first + BANS_PER_PAGE); i++)
        json_array_append_new(*result, describe(bans->in_order.items[i]));
    return TW_OK;
}

static const tw_method ban_methods[] = {
    {.name = "ban.add",
     .summary = "Keep out an account or an address, in place of any ban that it has, and "
                "disconnect those whom that covers.",
     .example = "address=192.0.2.0/24 reason=Flooding seconds=3600",
     .returns = "{kicked: integer}",
     .params = {TW_ACCOUNT_PARAM("A ticket's `sub`."),
                ADDRESS_PARAM,
                {"reason", TW_PARAM_TEXT, false, 0, 500, "Shown to the player."},
                {"seconds", TW_PARAM_NUMBER, false, 0.001, TW_LONGEST_S, "By default, for ever."}},
     .run = run_add},
    {.name = "ban.list",
     .summary = "Up to 1,000 bans: those of accounts and then those of addresses, each sorted.",
     .example = "",
     .returns = "{account: string?, address: string?, reason: string, until_ms: integer?}[]",
     .effect = TW_READS,
     .params = {{"skip", TW_PARAM_INTEGER, false, 0, TW_BANS_MAX_COUNT, "How many to pass over."}},
     .run = run_list},
    {.name = "ban.remove",
     .summary = "Lift a ban, named as it was added.",
     .example = "address=192.0.2.0/24",
     .params = {TW_ACCOUNT_PARAM("A ticket's `sub`."), ADDRESS_PARAM},
     .run = run_remove},
    {0},
};

const tw_method *const tw_api_operator_groups[] = {ban_methods, tw_watcher_methods, NULL};
