#include "base/text.h"
#include "store/dial.h"
#include "support/postgres.h"
#include "support/test.h"

#include <arpa/inet.h>
#include <sys/eventfd.h>
#include <sys/wait.h>
#include <unistd.h>

enum { AS_ASKED = 7, TORN_DOWN = 8, WRONG_OUTCOME = 9 };

static void tear_down(void) {
    _exit(TORN_DOWN);
}

/* The exit code of a program that dials, and whose libraries have something to tear down. */
static int exit_after_dialling(const char *url, bool interrupted) {
    fflush(NULL);
    pid_t child = fork();
    if (!child) {
        atexit(tear_down);
        tw_pipeline line = {{.name = url, .patience_ms = 60000},
                            .interruption = eventfd(interrupted, 0)};
        tw_error err;
        bool failed = tw_dial(&line, url, &err) != TW_OK;
        exit(failed == interrupted ? AS_ASKED : WRONG_OUTCOME);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFEXITED(status));
    return WEXITSTATUS(status);
}

TEST(test_dial_no_library_is_torn_down_around_an_abandoned_attempt) {
    int silent = socket(AF_INET, SOCK_STREAM, 0);
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    assert_int_equal(bind(silent, (struct sockaddr *)&address, size), 0);
    assert_int_equal(listen(silent, 1), 0);
    assert_int_equal(getsockname(silent, (struct sockaddr *)&address, &size), 0);
    char url[64];
    tw_text_format(url, sizeof url, "postgresql://127.0.0.1:%d/game", ntohs(address.sin_port));

    assert_int_equal(exit_after_dialling(url, true), AS_ASKED);
    close(silent);
}

TEST(test_dial_a_finished_attempt_leaves_the_exit_alone) {
    assert_int_equal(exit_after_dialling(test_database(), false), TORN_DOWN);
}

RUN_TESTS(cmocka_unit_test(test_dial_no_library_is_torn_down_around_an_abandoned_attempt),
          cmocka_unit_test(test_dial_a_finished_attempt_leaves_the_exit_alone))
