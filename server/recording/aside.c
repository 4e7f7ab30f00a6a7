#include "recording/aside.h"

#include "base/log.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/single_threaded.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    NICENESS = 10,    /* On a core that they share, ticks come first. */
    PATIENCE_S = 300, /* For a maker that hangs, and so would keep its reader waiting for ever. */
};

struct tw_aside {
    pid_t process;
    FILE *pipe; /* It carries the size of the bytes, and then them. */
};

/* A sanitizer's allocator, unlike glibc's, may be left locked by a thread that the fork has not
 * copied. */
static bool can_allocate_after_fork(void) {
#ifdef TW_SANITIZED
    return __libc_single_threaded;
#else
    return true;
#endif
}

/* All signals are blocked, and stay so: their handlers are the parent's, and Ctrl-C, which goes to
 * both, must leave this to finish what the parent waits for as it shuts down. */
static _Noreturn void be_child(pid_t parent, int pipe_end, tw_aside_maker *make, void *context) {
    if (dup2(pipe_end, STDOUT_FILENO) < 0) _exit(EXIT_FAILURE);
    /* Or sockets and locks would outlast the parent's closing. It comes before any way of ending,
     * since that lets go of them only once all memory has been freed. */
    closefrom(STDERR_FILENO + 1);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent) _exit(EXIT_FAILURE);
    setpriority(PRIO_PROCESS, 0, TW_MAX(NICENESS, getpriority(PRIO_PROCESS, 0)));
    sigset_t all_but_alarm;
    sigfillset(&all_but_alarm);
    sigdelset(&all_but_alarm, SIGALRM);
    pthread_sigmask(SIG_SETMASK, &all_but_alarm, NULL);

    tw_buffer made = {0};
    alarm(PATIENCE_S);
    make(context, &made);
    alarm(0);
    FILE *out = tw_allocated(fdopen(STDOUT_FILENO, "wb"));
    fwrite(&made.count, sizeof made.count, 1, out);
    if (made.count) fwrite(made.items, 1, made.count, out);
    fclose(out);
    _exit(EXIT_SUCCESS); /* Not exit, which would flush the parent's files. */
}

static tw_aside *complain(int failure) {
    tw_log(TW_LOG_WARNING, "the recording holds up a tick, as it cannot start a process: %s",
           strerror(failure));
    return NULL;
}

tw_aside *tw_aside_start(tw_aside_maker *make, void *context) {
    if (!can_allocate_after_fork()) return NULL;
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) return complain(errno);
    sigset_t all, usual;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &usual);
    pid_t parent = getpid(), child = fork();
    if (child == 0) be_child(parent, ends[1], make, context);
    int failure = errno;
    pthread_sigmask(SIG_SETMASK, &usual, NULL);
    close(ends[1]);
    if (child < 0) {
        close(ends[0]);
        return complain(failure);
    }
    tw_aside *aside = tw_alloc(1, sizeof *aside);
    *aside = (tw_aside){child, tw_allocated(fdopen(ends[0], "rb"))};
    return aside;
}

/* Returns the signal that ended its process, or 0. */
static int destroy(tw_aside *aside) {
    int ending = 0;
    fclose(aside->pipe);
    TEMP_FAILURE_RETRY(waitpid(aside->process, &ending, 0));
    free(aside);
    return WIFSIGNALED(ending) ? WTERMSIG(ending) : 0;
}

static bool receive(FILE *pipe, tw_buffer *out) {
    size_t size;
    return fread(&size, sizeof size, 1, pipe) == 1 &&
           (!size || fread(tw_buffer_add(out, size), size, 1, pipe) == 1);
}

tw_status tw_aside_finish(tw_aside *aside, tw_buffer *out, tw_error *err) {
    size_t start = out->count;
    bool whole = receive(aside->pipe, out);
    int signal_number = destroy(aside);
    if (whole) return TW_OK;
    out->count = start;
    return tw_fail(err, TW_ERR_SYSTEM, "the process that copies the game has ended: %s",
                   signal_number ? strsignal(signal_number) : "it gave no cause");
}

void tw_aside_cancel(tw_aside *aside) {
    if (!aside) return;
    kill(aside->process, SIGKILL);
    destroy(aside);
}
