#include "mutations.h"

#include "base/varint.h"
#include "fuzz.h"

#include <ctype.h>

enum { MAX_DEPTH = 16, MAX_TAG = 64 };

void fuzz_splice(tw_buffer *input, size_t at, size_t dropped, tw_bytes added) {
    tw_buffer out = {0};
    size_t after = input->count - at - dropped;
    tw_buffer_append(&out, input->items, at);
    tw_buffer_append(&out, added.data, added.size);
    if (after) tw_buffer_append(&out, input->items + at + dropped, after);
    tw_vec_clear(input);
    *input = out;
}

void fuzz_change_part(tw_buffer *input, const char *separator, size_t kept,
                      void (*change)(tw_buffer *part, tw_random *random), tw_random *random) {
    tw_bytes chosen = {0};
    uint32_t seen = 0;
    for (tw_bytes rest = {input->items, input->count}; rest.size;) {
        tw_bytes part = fuzz_cut(&rest, separator);
        if (part.size > kept && tw_random_below(random, ++seen) == 0)
            chosen = (tw_bytes){part.data + kept, part.size - kept};
    }
    if (!seen) return;
    tw_buffer copy = {0};
    tw_buffer_append(&copy, chosen.data, chosen.size);
    change(&copy, random);
    fuzz_splice(input, (size_t)(chosen.data - input->items), chosen.size, tw_buffer_bytes(&copy));
    tw_vec_clear(&copy);
}

const char *fuzz_some_number(tw_random *random) {
    static const char *const numbers[] = {"0",
                                          "1",
                                          "2",
                                          "3",
                                          "4",
                                          "5",
                                          "6",
                                          "7",
                                          "11",
                                          "-1",
                                          "-9",
                                          "0.5",
                                          "1e-9",
                                          "64",
                                          "255",
                                          "1000",
                                          "65536",
                                          "1000000",
                                          "4194303",
                                          "-4194304",
                                          "2147483647",
                                          "-2147483648",
                                          "4294967295",
                                          "9007199254740991",
                                          "9223372036854775807",
                                          "1e300"};
    return numbers[tw_random_below(random, TW_COUNT(numbers))];
}

void fuzz_change_number(tw_buffer *text, tw_random *random) {
    size_t start = tw_random_below(random, (uint32_t)text->count);
    while (start < text->count && !isdigit(text->items[start])) start++;
    if (start == text->count) return;
    size_t end = start;
    while (start && isdigit(text->items[start - 1])) start--;
    while (end < text->count && isdigit(text->items[end])) end++;
    const char *number = fuzz_some_number(random);
    fuzz_splice(text, start, end - start, (tw_bytes){(const uint8_t *)number, strlen(number)});
}

typedef struct {
    uint64_t key, number;
    tw_bytes content; /* If it is delimited. */
} field;

static bool is_delimited(const field *it) {
    return (it->key & 7) == TW_DELIMITED_FIELD;
}

static bool take_field(tw_bytes *rest, field *out) {
    size_t used = tw_varint_read(*rest, &out->key);
    if (!used || out->key >> 3 > MAX_TAG) return false;
    size_t more = tw_varint_read((tw_bytes){rest->data + used, rest->size - used}, &out->number);
    used += more;
    uint64_t size = is_delimited(out) ? out->number : 0;
    if (!more || size > rest->size - used) return false;
    out->content = (tw_bytes){rest->data + used, size};
    *rest = (tw_bytes){rest->data + used + size, rest->size - used - size};
    return is_delimited(out) || (out->key & 7) == TW_VARINT_FIELD;
}

static void add_field(tw_buffer *out, const field *it) {
    tw_varint_add(out, it->key);
    tw_varint_add(out, is_delimited(it) ? it->content.size : it->number);
    if (is_delimited(it)) tw_buffer_append(out, it->content.data, it->content.size);
}

/* Nothing says which bytes are messages, so any that read as one are taken to be. */
static size_t count_fields(tw_bytes bytes, int depth) {
    size_t count = 0;
    for (field it; bytes.size; count += 1 + count_fields(it.content, depth + 1))
        if (depth == MAX_DEPTH || !take_field(&bytes, &it)) return 0;
    return count;
}

/* Signed members are zigzag, so a power of two, less 0, 1 or 2, is an edge either way. */
static uint64_t some_varint(uint64_t old, tw_random *random) {
    static const uint32_t bits[] = {8, 16, 24, 30, 31, 32, 33, 53, 63, 64, 64};
    switch (tw_random_below(random, 4)) {
    case 0: return tw_random_below(random, 16);
    case 1: return old + tw_random_below(random, 5) - 2;
    case 2: return old ^ UINT64_C(1) << tw_random_below(random, 36);
    default:
        return (UINT64_C(2) << (bits[tw_random_below(random, TW_COUNT(bits))] - 1)) -
               tw_random_below(random, 3);
    }
}

static void add_changed(tw_buffer *out, field it, tw_random *random) {
    tw_buffer content = {0};
    switch (tw_random_below(random, 8)) {
    case 0: return;
    case 1: add_field(out, &it); break;
    case 2:
    case 3: /* Members that are zero are not written, and most of those come next to others. */
        add_field(out, &it);
        it = (field){((it.key >> 3) + 1 + tw_random_below(random, 3)) << 3, some_varint(0, random)};
        break;
    default:
        it.number = some_varint(it.number, random);
        tw_buffer_append(&content, it.content.data, it.content.size);
        fuzz_change_number(&content, random);
        it.content = tw_buffer_bytes(&content);
    }
    add_field(out, &it);
    tw_vec_clear(&content);
}

/* Copies a message but for the field at `index`, counting each before those inside it. */
static void rewrite(tw_buffer *out, tw_bytes message, size_t index, int depth, tw_random *random) {
    for (field it; take_field(&message, &it);) {
        size_t inside = count_fields(it.content, depth + 1);
        if (index > inside) {
            add_field(out, &it);
            index -= 1 + inside;
            continue;
        }
        if (index == 0) {
            add_changed(out, it, random);
        } else {
            tw_varint_add(out, it.key);
            size_t begun = tw_varint_begin(out);
            rewrite(out, it.content, index - 1, depth + 1, random);
            tw_varint_end(out, begun);
        }
        tw_buffer_append(out, message.data, message.size);
        return;
    }
}

void fuzz_change_field(tw_buffer *message, tw_random *random) {
    tw_bytes old = {message->items, message->count};
    size_t count = count_fields(old, 0);
    if (!count) return;
    tw_buffer out = {0};
    rewrite(&out, old, tw_random_below(random, (uint32_t)count), 0, random);
    tw_vec_clear(message);
    *message = out;
}
