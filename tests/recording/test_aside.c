/* No test here starts a thread, since a build with a sanitizer would then fork no more. */
#include "game/checkpoint.h"
#include "recording/aside.h"
#include "support/monkey.h"
#include "support/test.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static tw_aside *start(tw_aside_maker *make, void *context) {
    tw_aside *aside = tw_aside_start(make, context);
    require(aside, "nothing was forked");
    return aside;
}

static void require_no_child(void) {
    assert_int_equal(waitpid(-1, NULL, WNOHANG), -1);
    assert_int_equal(errno, ECHILD);
}

static void write_checkpoint(void *context, tw_buffer *out) {
    test_monkey *monkey = context;
    tw_checkpoint_write(&monkey->game, &monkey->config, out);
}

/* The game that forks must also run on as one does that writes its checkpoints itself. */
static void compare_checkpoints(test_scene scene) {
    enum { ROUNDS = 4, TICKS = 15 };
    test_monkey *forking = test_monkey_create(scene, 1), *plain = test_monkey_create(scene, 1);
    for (int round = 0; round < ROUNDS; round++) {
        tw_buffer made = {0}, expected = {0};
        tw_checkpoint_begin(&forking->game);
        tw_aside *aside = start(write_checkpoint, forking);
        tw_checkpoint_end(&forking->game);
        write_checkpoint(plain, &expected);
        for (int tick = 0; tick < TICKS; tick++) {
            test_monkey_step(forking);
            test_monkey_step(plain);
            test_monkey_meddle(forking);
            test_monkey_meddle(plain);
        }
        assert_ok(tw_aside_finish(aside, &made, &err));
        assert_int_equal(made.count, expected.count);
        assert_memory_equal(made.items, expected.items, made.count);
        tw_vec_clear(&made);
        tw_vec_clear(&expected);
    }
    test_monkey_destroy(forking);
    test_monkey_destroy(plain);
}

TEST(test_aside_has_the_game_as_it_was_while_that_goes_on) {
    compare_checkpoints(TEST_MEDLEY);
    compare_checkpoints(TEST_FRONTIER);
    require_no_child();
}

static void raise_and_answer(void *number, tw_buffer *out) {
    raise(*(int *)number);
    tw_vec_push(out, 7);
}

TEST(test_aside_outlasts_a_signal_to_stop_and_says_when_it_is_killed) {
    tw_buffer made = {0};
    assert_ok(tw_aside_finish(start(raise_and_answer, &(int){SIGINT}), &made, &err));
    assert_ok(tw_aside_finish(start(raise_and_answer, &(int){SIGTERM}), &made, &err));
    assert_fails(tw_aside_finish(start(raise_and_answer, &(int){SIGKILL}), &made, &err),
                 TW_ERR_SYSTEM, "has ended: Killed");
    assert_int_equal(made.count, 2);
    tw_vec_clear(&made);
    require_no_child();
}

static void hang(void *context, tw_buffer *out) {
    (void)context, (void)out;
    for (;;) pause();
}

TEST(test_aside_keeps_nothing_open_and_can_be_cancelled) {
    int ends[2];
    assert_int_equal(pipe2(ends, O_CLOEXEC), 0);
    tw_aside *aside = start(hang, NULL);
    close(ends[1]);
    assert_int_equal(read(ends[0], &(char){0}, 1), 0);
    close(ends[0]);
    tw_aside_cancel(aside);
    require_no_child();
}

static void kill_parent_and_hang(void *context, tw_buffer *out) {
    kill(getppid(), SIGKILL);
    hang(context, out);
}

TEST(test_aside_ends_with_its_parent) {
    assert_int_equal(prctl(PR_SET_CHILD_SUBREAPER, 1), 0);
    if (fork() == 0) {
        if (tw_aside_start(kill_parent_and_hang, NULL)) hang(NULL, NULL);
        _exit(EXIT_FAILURE);
    }
    for (int i = 0, ending; i < 2; i++) {
        assert_true(wait(&ending) > 0);
        assert_true(WIFSIGNALED(ending) && WTERMSIG(ending) == SIGKILL);
    }
}

TEST(test_aside_that_cannot_start_says_so) {
    struct rlimit usual;
    getrlimit(RLIMIT_NOFILE, &usual);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, usual.rlim_max});
    tw_aside *aside = tw_aside_start(hang, NULL);
    setrlimit(RLIMIT_NOFILE, &usual);
    assert_null(aside);
}

RUN_TESTS(cmocka_unit_test(test_aside_has_the_game_as_it_was_while_that_goes_on),
          cmocka_unit_test(test_aside_outlasts_a_signal_to_stop_and_says_when_it_is_killed),
          cmocka_unit_test(test_aside_keeps_nothing_open_and_can_be_cancelled),
          cmocka_unit_test(test_aside_ends_with_its_parent),
          cmocka_unit_test(test_aside_that_cannot_start_says_so))
