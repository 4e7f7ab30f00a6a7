/* Has libFuzzer use a target's own mutations besides its own. */
#include "fuzz.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
    tw_random random = {seed};
    if (!size || tw_random_below(&random, 3) == 0) return LLVMFuzzerMutate(data, size, room);
    tw_buffer input = {0};
    tw_buffer_append(&input, data, size);
    fuzz_mutate(&input, &random);
    bool changed = input.count != size || memcmp(input.items, data, size) != 0;
    bool fits = input.count && input.count <= room;
    if (changed && fits) memcpy(data, input.items, input.count);
    size = changed && fits ? input.count : LLVMFuzzerMutate(data, size, room);
    tw_vec_clear(&input);
    return size;
}
