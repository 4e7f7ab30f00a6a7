/* Preloaded into a sanitized server by soak.py. It keeps the number of bytes that are allocated and
 * not yet freed in the file that TILEWARD_HEAP_FILE names. Resident memory would hide a leak, since
 * the sanitizer holds on to hundreds of megabytes that have been freed. */
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

enum { PERIOD_US = 100 * 1000 };

size_t __sanitizer_get_current_allocated_bytes(void);

static void *keep_reporting(void *path) {
    int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    for (;; usleep(PERIOD_US)) {
        size_t bytes = __sanitizer_get_current_allocated_bytes();
        if (pwrite(file, &bytes, sizeof bytes, 0) < 0) abort();
    }
}

__attribute__((constructor)) static void start(void) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, keep_reporting, getenv("TILEWARD_HEAP_FILE")) != 0) abort();
}
