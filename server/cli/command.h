/* The subcommands of `tileward`, and what their options have in common. */
#pragma once
#include "config/config.h"

#include <getopt.h>

/* `argv[0]` is the subcommand's name. TW_ERR_ARGUMENT means that the call itself was wrong. */
tw_status tw_command_serve(int argc, char **argv, tw_error *err);
tw_status tw_command_ctl(int argc, char **argv, tw_error *err);
tw_status tw_command_health(int argc, char **argv, tw_error *err);
tw_status tw_command_bots(int argc, char **argv, tw_error *err);
tw_status tw_command_token(int argc, char **argv, tw_error *err);
tw_status tw_command_replay(int argc, char **argv, tw_error *err);
tw_status tw_command_data(int argc, char **argv, tw_error *err);
tw_status tw_command_map(int argc, char **argv, tw_error *err);

/* Calls `take` with each option's `val` and argument, leaving the other words from argv[optind].
 * An option whose `val` is a letter may be given as that letter too. */
tw_status tw_command_options(int argc, char **argv, const struct option *options,
                             tw_status (*take)(void *context, int option, const char *value,
                                               tw_error *err),
                             void *context, tw_error *err);

/* Parses the value of a numeric option. */
tw_status tw_command_number(const char *option, const char *text, double low, double high,
                            double *out, tw_error *err);

/* The options that make a config. A `val` from TW_OPTION_KEY on sets the key that far past it. */
enum { TW_OPTION_CONFIG = 256, TW_OPTION_SET, TW_OPTION_KEY };
#define TW_CONFIG_OPTIONS                                                                          \
    {"config", required_argument, NULL, TW_OPTION_CONFIG}, {                                       \
        "set", required_argument, NULL, TW_OPTION_SET                                              \
    }

/* Applies --config to `config` and then, wherever they stand, the options that set keys. Others are
 * ignored. */
tw_status tw_command_config(int argc, char **argv, const struct option *options, tw_config *config,
                            tw_error *err);
