#include "cli/command.h"

#include "base/time.h"
#include "ticket.h"

enum { OPTION_NAME = 1, OPTION_GUILD, OPTION_ROLE, OPTION_MAP, OPTION_SECONDS };

typedef struct {
    tw_ticket ticket;
    double seconds;
} options;

static tw_status take_option(void *context, int option, const char *value, tw_error *err) {
    options *chosen = context;
    switch (option) {
    case OPTION_NAME: chosen->ticket.name = value; break;
    case OPTION_GUILD: chosen->ticket.guild = value; break;
    case OPTION_MAP: chosen->ticket.map = value; break;
    case OPTION_ROLE: return tw_ticket_find_role(value, &chosen->ticket.role, err);
    case OPTION_SECONDS:
        return tw_command_number("--seconds", value, 1, 604800, &chosen->seconds, err);
    default: break; /* A setting. */
    }
    return TW_OK;
}

static tw_status print_tickets(const tw_config *config, options *chosen, char **accounts,
                               tw_error *err) {
    tw_keyring keyring;
    TW_TRY(tw_keyring_load(tw_config_text(config, TW_KEY_AUTH_SECRET_FILE), &keyring, err));
    if (!keyring.count)
        return tw_fail(err, TW_ERR_ARGUMENT, "give --secret-file, or set " TW_SECRET_VARIABLE);
    chosen->ticket.expires_ms = tw_time_now_ms() + (int64_t)(chosen->seconds * 1000);
    tw_status status = TW_OK;
    for (; *accounts && status == TW_OK; accounts++) {
        char *text = NULL;
        chosen->ticket.account = *accounts;
        status = tw_ticket_sign(&chosen->ticket, tw_config_text(config, TW_KEY_AUTH_AUDIENCE),
                                &keyring, &text, err);
        if (text) puts(text);
        free(text);
    }
    tw_keyring_clear(&keyring);
    return status;
}

tw_status tw_command_token(int argc, char **argv, tw_error *err) {
    static const struct option known[] = {
        {"name", required_argument, NULL, OPTION_NAME},
        {"guild", required_argument, NULL, OPTION_GUILD},
        {"role", required_argument, NULL, OPTION_ROLE},
        {"map", required_argument, NULL, OPTION_MAP},
        {"seconds", required_argument, NULL, OPTION_SECONDS},
        {"secret-file", required_argument, NULL, TW_OPTION_KEY + TW_KEY_AUTH_SECRET_FILE},
        {"audience", required_argument, NULL, TW_OPTION_KEY + TW_KEY_AUTH_AUDIENCE},
        TW_CONFIG_OPTIONS,
        {0}};
    options chosen = {.seconds = 300};
    TW_TRY(tw_command_options(argc, argv, known, take_option, &chosen, err));
    if (optind == argc)
        return tw_fail(err, TW_ERR_ARGUMENT, "say whose ticket, as in `tileward token ada`");
    tw_config config;
    tw_config_init(&config);
    tw_status status = tw_command_config(argc, argv, known, &config, err);
    if (status == TW_OK) status = print_tickets(&config, &chosen, argv + optind, err);
    tw_config_clear(&config);
    return status;
}
