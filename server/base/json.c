#include "base/json.h"

#include "base/text.h"
#include "base/text_file.h"

tw_status tw_json_read(const char *path, size_t limit_bytes, size_t flags, json_t **out,
                       tw_error *err) {
    tw_buffer text = {0};
    tw_status status = tw_text_file_read(path, limit_bytes, &text, err);
    if (status == TW_OK) {
        json_error_t problem;
        json_t *root = json_loadb((const char *)text.items, text.count, flags, &problem);
        if (root)
            *out = root;
        else
            status = tw_fail_at(err, TW_ERR_FORMAT, ((tw_place){path, problem.line}),
                                "not valid JSON in UTF-8: %s", problem.text);
    }
    tw_vec_clear(&text);
    return status;
}

json_t *tw_json_plain(const char *text) {
    char *copy = tw_strdup(text);
    tw_text_make_plain(copy);
    json_t *string = json_string(copy);
    free(copy);
    return string;
}

static int append_text(const char *text, size_t size, void *out) {
    tw_buffer_append(out, text, size);
    return 0;
}

void tw_json_append(tw_buffer *out, const json_t *value, size_t flags) {
    json_dump_callback(value, append_text, out, flags);
}
