#include "base/text_file.h"

#include "base/file.h"

tw_status tw_text_file_read(const char *path, size_t limit_bytes, tw_buffer *out, tw_error *err) {
    TW_TRY(tw_file_read(path, limit_bytes, out, err));
    if (memchr(out->items, 0, out->count))
        return tw_fail_at(err, TW_ERR_FORMAT, ((tw_place){path, 0}),
                          "is binary or UTF-16, where text in UTF-8 is needed");
    if (out->count >= 3 && memcmp(out->items, "\xef\xbb\xbf", 3) == 0) tw_vec_shift(out, 3);
    return TW_OK;
}
