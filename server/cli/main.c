#include "app/methods/methods.h"
#include "app/print.h"
#include "base/log.h"
#include "base/text.h"
#include "cli/command.h"
#include "rules/reference.h"

#include <errno.h>

static tw_status run_help(int argc, char **argv, tw_error *err);

static const struct command {
    const char *name;
    tw_status (*run)(int argc, char **argv, tw_error *err);
    const char *usage;
} commands[] = {
    {"serve", tw_command_serve,
     "tileward serve [MAP...] [--config FILE] [--set KEY=VALUE]... [--listen HOST:PORT]\n"
     "               [--http HOST:PORT] [--metrics HOST:PORT] [--control PATH]\n"
     "               [--data DIR | postgresql://...] [--record FILE]\n"
     "    Run maps, on 127.0.0.1:7400 unless told otherwise.\n"},
    {"ctl", tw_command_ctl,
     "tileward ctl [--control PATH] [--config FILE] [--json] METHOD [KEY=VALUE]...\n"
     "    Call a running server, as in `tileward ctl status`.\n"},
    {"health", tw_command_health,
     "tileward health [--metrics HOST:PORT] [--ready] [--config FILE] [--set KEY=VALUE]...\n"
     "    Exit with 0 if a running server is healthy or, with --ready, takes players.\n"},
    {"bots", tw_command_bots,
     "tileward bots [--connect HOST:PORT,...] [--count 100] [--seconds 10] [--turn-ms 1000]\n"
     "              [--play walk|siege|conquest|travel] [--portal X,Y]... [--map NAME] [--seed 1]\n"
     "              [--secret-file FILE] [--audience tileward] [--tickets FILE]\n"
     "              [--config FILE] [--verify] [--json]\n"
     "    Load a server with players, and check what it tells them.\n"},
    {"replay", tw_command_replay,
     "tileward replay FILE [--maps DIR]... [--rules FILE [--map NAME]] [--until TICK] [--show]\n"
     "                [--keep-going] [--json]\n"
     "    Run a recording again, and name the first tick that differs.\n"},
    {"map", tw_command_map,
     "tileward map check MAP [--json]\n"
     "tileward map export MAP [-o FILE.tmj]\n"
     "tileward map render MAP -o FILE.png [--area X,Y,WxH] [--scale PIXELS]\n"
     "tileward map path MAP --queries FILE\n"
     "tileward map generate --seed N --size WxH [--area X,Y,WxH] -o FILE.tmx\n"
     "    Inspect, convert, draw, search or make a map. Each also takes --config, --set and "
     "--level "
     "NAME.\n"},
    {"token", tw_command_token,
     "tileward token ACCOUNT... [--name NAME] [--guild NAME] [--role player|watcher|admin]\n"
     "               [--map NAME] [--seconds 300] [--secret-file FILE] [--audience tileward]\n"
     "    Print a ticket for each account. It also takes --config and --set.\n"},
    {"data", tw_command_data,
     "tileward data copy FROM TO\n"
     "    Copy a saved game that is not being served. Each place is a folder or a postgresql:// "
     "URL.\n"},
    {"help", run_help,
     "tileward help [config | control | metrics | lua | luals]\n"
     "    Show this, the settings, the control methods, the metrics, or what rules can use.\n"},
};

static void print_usage(FILE *out) {
    fputs("Tileward " TW_VERSION ", a game server for large tile worlds\n", out);
    for (size_t i = 0; i < TW_COUNT(commands); i++) fprintf(out, "\n%s", commands[i].usage);
}

static tw_status find_command(const char *name, const struct command **out, tw_error *err) {
    tw_suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < TW_COUNT(commands); i++) {
        tw_suggestion_offer(&suggestion, commands[i].name);
        if (strcmp(commands[i].name, name) != 0) continue;
        *out = &commands[i];
        return TW_OK;
    }
    return tw_fail(err, TW_ERR_ARGUMENT, "unknown command \"%s\"%s", name,
                   tw_suggestion_hint(&suggestion).text);
}

static tw_status run_help(int argc, char **argv, tw_error *err) {
    if (argc < 2) {
        print_usage(stdout);
    } else if (strcmp(argv[1], "config") == 0) {
        tw_config_print_reference(stdout);
    } else if (strcmp(argv[1], "control") == 0) {
        tw_rpc rpc = tw_methods(NULL);
        json_t *methods = tw_rpc_describe(&rpc, NULL);
        tw_print_methods(stdout, methods);
        json_decref(methods);
    } else if (strcmp(argv[1], "metrics") == 0) {
        tw_metrics_print_reference(stdout);
    } else if (strcmp(argv[1], "lua") == 0) {
        tw_reference_print_manual(stdout);
    } else if (strcmp(argv[1], "luals") == 0) {
        tw_reference_print_annotations(stdout);
    } else {
        const struct command *command;
        TW_TRY(find_command(argv[1], &command, err));
        fputs(command->usage, stdout);
    }
    return TW_OK;
}

static bool asks_for_help(const char *word) {
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

static tw_status run(int argc, char **argv, tw_error *err) {
    if (asks_for_help(argv[0])) return run_help(1, argv, err);
    if (strcmp(argv[0], "--version") == 0) {
        puts("tileward " TW_VERSION);
        return TW_OK;
    }
    const struct command *command;
    TW_TRY(find_command(argv[0], &command, err));
    for (int i = 1; i < argc; i++) {
        if (!asks_for_help(argv[i])) continue;
        fputs(command->usage, stdout);
        return TW_OK;
    }
    return command->run(argc, argv, err);
}

int main(int argc, char **argv) {
    enum { WRONG_CALL = 2 };
    if (argc < 2) {
        print_usage(stderr);
        return WRONG_CALL;
    }
    tw_error err;
    tw_status status = run(argc - 1, argv + 1, &err);
    if ((fflush(stdout) != 0 || ferror(stdout)) && status == TW_OK)
        status = tw_fail(&err, TW_ERR_SYSTEM, "cannot write the output: %s", strerror(errno));
    if (status == TW_OK) {
        tw_log_finish();
        return EXIT_SUCCESS;
    }
    tw_log_last_words(err.message);
    return status == TW_ERR_ARGUMENT ? WRONG_CALL : EXIT_FAILURE;
}
