#include "base/archive.h"

#include "base/json.h"
#include "base/varint.h"

#include <assert.h>
#include <utf8proc.h>

static tw_archive *root_of(tw_archive *archive) {
    return archive->root ? archive->root : archive;
}

bool tw_archive_require(tw_archive *archive, bool holds, const char *problem) {
    tw_archive *root = root_of(archive);
    if (!holds && !root->problem) root->problem = problem;
    return !root->problem || !tw_archive_reads(archive);
}

static void add_key(tw_archive *archive, uint32_t tag, uint32_t type) {
    assert(tag >= archive->last_tag);
    archive->last_tag = tag;
    tw_varint_add(archive->out, tag << 3 | type);
}

static bool take_varint(tw_bytes *in, uint64_t *value) {
    size_t size = tw_varint_read(*in, value);
    *in = (tw_bytes){in->data + size, in->size - size};
    return size > 0;
}

/* Skips lower tags, and takes the field with this one if it comes next. `number` is then its value,
 * or its length if it is delimited, in which case it ends where the archive's input now starts. */
static bool take_field(tw_archive *archive, uint32_t tag, uint32_t type, uint64_t *number) {
    while (archive->in.size && !root_of(archive)->problem) {
        tw_bytes rest = archive->in;
        uint64_t key;
        bool whole = take_varint(&rest, &key) && take_varint(&rest, number);
        uint64_t length = (key & 7) == TW_DELIMITED_FIELD && whole ? *number : 0;
        if (!tw_archive_require(archive, whole && length <= rest.size, "it is cut short") ||
            key >> 3 > tag)
            break;
        archive->in = (tw_bytes){rest.data + length, rest.size - length};
        if (key >> 3 == tag)
            return tw_archive_require(archive, (key & 7) == type, "a member has the wrong type");
    }
    return false;
}

uint64_t tw_archive_unsigned(tw_archive *archive, uint32_t tag, uint64_t value) {
    if (tw_archive_reads(archive))
        return take_field(archive, tag, TW_VARINT_FIELD, &value) ? value : 0;
    if (value) {
        add_key(archive, tag, TW_VARINT_FIELD);
        tw_varint_add(archive->out, value);
    }
    return value;
}

int64_t tw_archive_signed(tw_archive *archive, uint32_t tag, int64_t value, int64_t low,
                          int64_t high) {
    uint64_t zigzag =
        tw_archive_unsigned(archive, tag, (uint64_t)value << 1 ^ (uint64_t)(value >> 63));
    value = (int64_t)(zigzag >> 1 ^ -(zigzag & 1));
    bool within = value >= low && value <= high;
    assert(within || tw_archive_reads(archive)); /* Or it could never be read again. */
    return tw_archive_require(archive, within, "a number is out of range") ? value
                                                                           : TW_CLAMP(0, low, high);
}

tw_bytes tw_archive_bytes(tw_archive *archive, uint32_t tag, tw_bytes value) {
    uint64_t size = 0;
    if (tw_archive_reads(archive))
        return take_field(archive, tag, TW_DELIMITED_FIELD, &size)
                   ? (tw_bytes){archive->in.data - size, size}
                   : (tw_bytes){0};
    if (value.data) {
        add_key(archive, tag, TW_DELIMITED_FIELD);
        tw_varint_add(archive->out, value.size);
        tw_buffer_append(archive->out, value.data, value.size);
    }
    return value;
}

static bool is_text(tw_bytes bytes) {
    for (utf8proc_int32_t code; bytes.size;) {
        utf8proc_ssize_t size = utf8proc_iterate(bytes.data, (utf8proc_ssize_t)bytes.size, &code);
        if (size <= 0 || code == 0) return false;
        bytes = (tw_bytes){bytes.data + size, bytes.size - (size_t)size};
    }
    return true;
}

void tw_archive_text(tw_archive *archive, uint32_t tag, char **text) {
    bool reads = tw_archive_reads(archive);
    tw_bytes bytes = tw_archive_bytes(
        archive, tag,
        reads || !*text ? (tw_bytes){0} : (tw_bytes){(uint8_t *)*text, strlen(*text)});
    if (!reads) return;
    bool good = bytes.data && tw_archive_require(archive, is_text(bytes), "text is not UTF-8");
    *text = good ? tw_allocated(strndup((const char *)bytes.data, bytes.size)) : NULL;
}

void tw_archive_json(tw_archive *archive, uint32_t tag, json_t **value) {
    if (tw_archive_reads(archive)) *value = NULL;
    TW_ARCHIVE_PART (part, archive, tag, *value != NULL) {
        if (!tw_archive_reads(part)) {
            tw_json_append(part->out, *value, JSON_ENCODE_ANY | JSON_COMPACT | JSON_SORT_KEYS);
            continue;
        }
        *value = json_loadb((const char *)part->in.data, part->in.size,
                            JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
        tw_archive_require(part, *value != NULL, "a value is not JSON");
    }
}

tw_archive *tw_archive_begin(tw_archive *archive, uint32_t tag, bool present, tw_archive *part) {
    *part = (tw_archive){.out = archive->out, .root = root_of(archive)};
    if (tw_archive_reads(archive)) {
        part->in = tw_archive_bytes(archive, tag, (tw_bytes){0});
        return part->in.data ? part : NULL;
    }
    if (!present) return NULL;
    add_key(archive, tag, TW_DELIMITED_FIELD);
    part->begun = tw_varint_begin(archive->out);
    return part;
}

tw_archive *tw_archive_end(tw_archive *part) {
    if (part->out) tw_varint_end(part->out, part->begun);
    return NULL;
}
