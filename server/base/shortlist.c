#include "base/shortlist.h"

#include "base/alloc.h"

#include <string.h>

/* Each round sorts the front, and then refills its second half with items that beat the first. */
size_t tw_shortlist(void *items, size_t count, size_t item_size, size_t most,
                    int (*compare)(const void *, const void *)) {
    most = TW_MIN(most, count);
    if (most == 0) return 0;
    char *bytes = items;
    const char *last = bytes + (most - 1) * item_size;
    size_t room = TW_MIN(2 * most, count);
    for (size_t kept = room, next = room;;) {
        qsort(items, kept, item_size, compare);
        for (kept = most; next < count && kept < room; next++)
            if (compare(bytes + next * item_size, last) < 0)
                memcpy(bytes + kept++ * item_size, bytes + next * item_size, item_size);
        if (kept == most) break;
    }
    return most;
}
