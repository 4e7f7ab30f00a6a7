#include "cli/command.h"

#include "base/text.h"

#include <string.h>

tw_status tw_command_options(int argc, char **argv, const struct option *options,
                             tw_status (*take)(void *context, int option, const char *value,
                                               tw_error *err),
                             void *context, tw_error *err) {
    char letters[32] = ":";
    for (const struct option *each = options; each->name; each++) {
        size_t used = strlen(letters);
        if (each->val >= 'a' && each->val <= 'z')
            tw_text_format(letters + used, sizeof letters - used, "%c%s", each->val,
                           each->has_arg ? ":" : "");
    }
    optind = 0; /* Starts afresh. */
    for (int option; (option = getopt_long(argc, argv, letters, options, NULL)) != -1;) {
        const char *word = argv[optind - 1];
        if (option == ':') return tw_fail(err, TW_ERR_ARGUMENT, "%s needs a value", word);
        if (option != '?') {
            TW_TRY(take(context, option, optarg, err));
            continue;
        }
        if (strncmp(word, "--", 2) != 0)
            return tw_fail(err, TW_ERR_ARGUMENT, "unknown option -%c", optopt);
        tw_suggestion suggestion = {.typed = word + 2, .mark = "--"};
        for (const struct option *each = options; each->name; each++)
            tw_suggestion_offer(&suggestion, each->name);
        return tw_fail(err, TW_ERR_ARGUMENT, "unknown option %s%s", word,
                       tw_suggestion_hint(&suggestion).text);
    }
    return TW_OK;
}

tw_status tw_command_number(const char *option, const char *text, double low, double high,
                            double *out, tw_error *err) {
    double value;
    if (!tw_text_to_number(text, &value) || value < low || value > high)
        return tw_fail(err, TW_ERR_ARGUMENT, "%s takes a number from %.10g to %.10g, not \"%s\"",
                       option, low, high, text);
    *out = value;
    return TW_OK;
}

static tw_status take_file(void *config, int option, const char *value, tw_error *err) {
    return option == TW_OPTION_CONFIG ? tw_config_read(config, value, err) : TW_OK;
}

static tw_status take_setting(void *config, int option, const char *value, tw_error *err) {
    if (option >= TW_OPTION_KEY)
        return tw_config_set_text(config, (tw_key)(option - TW_OPTION_KEY), value, err);
    if (option != TW_OPTION_SET) return TW_OK;
    const char *equals = strchr(value, '=');
    if (!equals) return tw_fail(err, TW_ERR_ARGUMENT, "--set takes KEY=VALUE, not \"%s\"", value);
    char name[128];
    tw_text_format(name, sizeof name, "%.*s", (int)(equals - value), value);
    tw_key key;
    TW_TRY(tw_config_find(name, &key, err));
    return tw_config_set_text(config, key, equals + 1, err);
}

tw_status tw_command_config(int argc, char **argv, const struct option *options, tw_config *config,
                            tw_error *err) {
    TW_TRY(tw_command_options(argc, argv, options, take_file, config, err));
    return tw_command_options(argc, argv, options, take_setting, config, err);
}
