/* Runs a target with no libFuzzer: on each input, and then on seeded mutations of them.
 *
 *   fuzz.NAME MUTATIONS PATTERN...     from the top of the checkout
 *   fuzz.NAME 0 FILE                   to repeat a finding */
#include "base/file.h"
#include "fuzz.h"
#include "mutations.h"

#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <unistd.h>

enum { MAX_INPUT_BYTES = 1 << 20, MAX_RUN_BYTES = 64, MAX_CHANGES = 3 };

typedef TW_VEC(tw_buffer) input_list;

/* For the handler of SIGABRT. */
static tw_bytes running;
static char kept_path[64];

static void keep_running_input(int signal_number) {
    (void)signal_number;
    static const char preface[] = "The input is kept in ";
    if (!running.data) return;
    int file = open(kept_path, O_WRONLY | O_CREAT | O_EXCL, S_IRUSR | S_IWUSR);
    bool told = write(file, running.data, running.size) >= 0 &&
                write(STDERR_FILENO, preface, strlen(preface)) >= 0 &&
                write(STDERR_FILENO, kept_path, strlen(kept_path)) >= 0 &&
                write(STDERR_FILENO, "\n", 1) >= 0;
    (void)told; /* The process is ending either way. */
}

/* The target gets a block of just its size, so that a read past the end is caught. Returns whether
 * it reached the game. */
static bool run(const tw_buffer *input) {
    uint8_t *copy = tw_alloc(input->count, 1);
    if (input->count) memcpy(copy, input->items, input->count);
    running = (tw_bytes){copy, input->count};
    fuzz_reached = false;
    LLVMFuzzerTestOneInput(copy, input->count);
    running = (tw_bytes){0};
    free(copy);
    return fuzz_reached;
}

static void change(tw_buffer *input, const tw_buffer *other, tw_random *random) {
    size_t at = tw_random_below(random, (uint32_t)input->count);
    size_t from = tw_random_below(random, (uint32_t)other->count);
    size_t size = 1 + tw_random_below(random, MAX_RUN_BYTES);
    switch (tw_random_below(random, 12)) {
    case 0: input->items[at] ^= (uint8_t)(1U << tw_random_below(random, 8)); break;
    case 1: input->items[at] = (uint8_t)tw_random_next(random); break;
    case 2: fuzz_splice(input, at, TW_MIN(size, input->count - at), (tw_bytes){0}); break;
    case 3:
        fuzz_splice(input, at, 0,
                    (tw_bytes){other->items + from, TW_MIN(size, other->count - from)});
        break;
    default: fuzz_mutate(input, random);
    }
}

static bool run_mutation(const input_list *seeds, tw_random *random) {
    const tw_buffer *seed = &seeds->items[tw_random_below(random, (uint32_t)seeds->count)];
    tw_buffer input = {0};
    tw_buffer_append(&input, seed->items, seed->count);
    for (uint32_t left = 1 + tw_random_below(random, MAX_CHANGES); left && input.count; left--)
        change(&input, &seeds->items[tw_random_below(random, (uint32_t)seeds->count)], random);
    bool reached = run(&input);
    tw_vec_clear(&input);
    return reached;
}

static void read_seeds(const char *pattern, input_list *seeds) {
    glob_t found = {0};
    glob(pattern, 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        tw_buffer seed = {0};
        fuzz_require_ok(tw_file_read(found.gl_pathv[i], MAX_INPUT_BYTES, &seed, &err));
        tw_vec_push(seeds, seed);
    }
    globfree(&found);
}

int main(int argc, char **argv) {
    fuzz_require(argc > 2, "usage: %s MUTATIONS PATTERN...", argv[0]);
    unsigned long mutations = strtoul(argv[1], NULL, 10);
    input_list seeds = {0};
    for (int i = 2; i < argc; i++) read_seeds(argv[i], &seeds);
    fuzz_require(seeds.count, "there are no inputs");
    snprintf(kept_path, sizeof kept_path, "/tmp/tileward-finding-%d", getpid());
    signal(SIGABRT, keep_running_input);
    TW_EACH (seed, &seeds) run(seed);
    tw_random random = {1};
    unsigned long reached = 0;
    for (unsigned long i = 0; i < mutations; i++) reached += run_mutation(&seeds, &random);
    printf("%zu inputs, and %lu mutations of which %lu reached the game\n", seeds.count, mutations,
           reached);
    TW_EACH (seed, &seeds) tw_vec_clear(seed);
    tw_vec_clear(&seeds);
    return reached >= mutations / 20 ? 0 : 1;
}
