#include "recording/tape.h"

#include "base/text.h"
#include "base/varint.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>
#include <uv.h>
#include <xxhash.h>
#include <zstd.h>

static const char heading[] = "Tileward recording, format 1\n";

enum { MAX_NAMESAKES = 100000, PIECE_BYTES = 1 << 16, WINDOW_LOG = 21 };

/* Entries as the file has them, and then perhaps one that is still being made. */
typedef struct {
    tw_buffer framed;
    tw_aside *aside;
} stretch;

struct tw_tape {
    char path[PATH_MAX + sizeof ".100000"];
    FILE *file;
    uv_thread_t thread;
    uv_mutex_t lock; /* For all that follows. */
    uv_cond_t wake;
    TW_VEC(stretch) waiting;
    size_t waiting_bytes;
    size_t aside_count; /* With those that the thread has taken and not finished. */
    bool closing;
    tw_status status;
    tw_error failure; /* The thread's alone, until `status` is a failure. */
};

static tw_status fail_to_write(const char *path, const char *cause, tw_error *err) {
    return tw_fail_at(err, TW_ERR_SYSTEM, ((tw_place){path, 0}), "cannot record: %s", cause);
}

static XXH32_canonical_t checksum_of(tw_bytes entry) {
    XXH32_canonical_t checksum;
    XXH32_canonicalFromHash(&checksum, XXH32(entry.data, entry.size, 0));
    return checksum;
}

/* Appends what goes before an entry. */
static tw_status add_head(const tw_tape *tape, tw_bytes entry, tw_buffer *out, tw_error *err) {
    if (entry.size > TW_TAPE_MAX_ENTRY_BYTES)
        return tw_fail_at(err, TW_ERR_LIMIT, ((tw_place){tape->path, 0}),
                          "cannot record more than %d MiB in one tick",
                          TW_TAPE_MAX_ENTRY_BYTES >> 20);
    XXH32_canonical_t checksum = checksum_of(entry);
    tw_varint_add(out, entry.size);
    tw_buffer_append(out, &checksum, sizeof checksum);
    return TW_OK;
}

static tw_status write_out(const tw_tape *tape, ZSTD_CCtx *packer, const tw_buffer *plain,
                           bool last, tw_error *err) {
    ZSTD_inBuffer in = {plain->items, plain->count, 0};
    uint8_t piece[PIECE_BYTES];
    for (size_t left = 1; left;) {
        ZSTD_outBuffer out = {piece, sizeof piece, 0};
        left = ZSTD_compressStream2(packer, &out, &in, last ? ZSTD_e_end : ZSTD_e_flush);
        if (ZSTD_isError(left)) return fail_to_write(tape->path, ZSTD_getErrorName(left), err);
        if (fwrite(piece, 1, out.pos, tape->file) != out.pos)
            return fail_to_write(tape->path, strerror(errno), err);
    }
    if (fflush(tape->file) != 0 || (last && fsync(fileno(tape->file)) != 0))
        return fail_to_write(tape->path, strerror(errno), err);
    return TW_OK;
}

/* Takes its aside out of it, unless what comes before that cannot be written. */
static tw_status write_stretch(const tw_tape *tape, ZSTD_CCtx *packer, stretch *it, tw_error *err) {
    TW_TRY(write_out(tape, packer, &it->framed, false, err));
    if (!it->aside) return TW_OK;
    tw_buffer head = {0}, entry = {0};
    tw_status status = tw_aside_finish(it->aside, &entry, err);
    it->aside = NULL;
    if (status != TW_OK) fail_to_write(tape->path, err->message, err);
    if (status == TW_OK) status = add_head(tape, tw_buffer_bytes(&entry), &head, err);
    if (status == TW_OK) status = write_out(tape, packer, &head, false, err);
    if (status == TW_OK) status = write_out(tape, packer, &entry, false, err);
    tw_vec_clear(&head);
    tw_vec_clear(&entry);
    return status;
}

/* Waits for the oldest. False once the tape is closing and there is none. */
static bool take_stretch(tw_tape *tape, stretch *out) {
    uv_mutex_lock(&tape->lock);
    while (!tape->waiting.count && !tape->closing) uv_cond_wait(&tape->wake, &tape->lock);
    bool any = tape->waiting.count;
    if (any) {
        *out = tape->waiting.items[0];
        tw_vec_shift(&tape->waiting, 1);
        tape->waiting_bytes -= out->framed.count;
    }
    uv_mutex_unlock(&tape->lock);
    return any;
}

/* After a failure it goes on, to drop what is waiting. */
static void keep_writing(void *context) {
    tw_tape *tape = context;
    ZSTD_CCtx *packer = tw_allocated(ZSTD_createCCtx());
    ZSTD_CCtx_setParameter(packer, ZSTD_c_windowLog, WINDOW_LOG);
    tw_status status = TW_OK;
    for (stretch taken; take_stretch(tape, &taken);) {
        bool has_aside = taken.aside;
        if (status == TW_OK) status = write_stretch(tape, packer, &taken, &tape->failure);
        tw_aside_cancel(taken.aside);
        tw_vec_clear(&taken.framed);
        uv_mutex_lock(&tape->lock);
        tape->aside_count -= has_aside;
        tape->status = status;
        uv_mutex_unlock(&tape->lock);
    }
    if (status == TW_OK)
        tape->status = write_out(tape, packer, &(tw_buffer){0}, true, &tape->failure);
    ZSTD_freeCCtx(packer);
}

/* Only its owner may read it, since it holds all that players say and all that is hidden. */
static tw_status open_new(tw_tape *tape, const char *path, tw_error *err) {
    tw_text_format(tape->path, sizeof tape->path, "%s", path);
    for (int number = 2;; number++) {
        int descriptor =
            open(tape->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
        if (descriptor >= 0) {
            tape->file = tw_allocated(fdopen(descriptor, "wb"));
            return TW_OK;
        }
        if (errno != EEXIST || number > MAX_NAMESAKES)
            return fail_to_write(path, strerror(errno), err);
        struct stat taken;
        if (stat(path, &taken) == 0 && !S_ISREG(taken.st_mode))
            return fail_to_write(path, "it is not a regular file", err);
        tw_text_format(tape->path, sizeof tape->path, "%s.%d", path, number);
    }
}

static void destroy(tw_tape *tape) {
    if (tape->file) fclose(tape->file);
    uv_cond_destroy(&tape->wake);
    uv_mutex_destroy(&tape->lock);
    tw_vec_clear(&tape->waiting);
    free(tape);
}

tw_status tw_tape_create(const char *path, tw_tape **out, tw_error *err) {
    tw_tape *tape = tw_alloc(1, sizeof *tape);
    uv_mutex_init(&tape->lock);
    uv_cond_init(&tape->wake);
    tw_status status = open_new(tape, path, err);
    if (status == TW_OK) {
        fputs(heading, tape->file);
        int failure = uv_thread_create(&tape->thread, keep_writing, tape);
        if (failure) status = fail_to_write(path, uv_strerror(failure), err);
    }
    if (status == TW_OK)
        *out = tape;
    else
        destroy(tape);
    return status;
}

const char *tw_tape_path(const tw_tape *tape) {
    return tape->path;
}

/* With the lock held: the stretch that what comes next is added to. */
static tw_status find_room(tw_tape *tape, stretch **out, tw_error *err) {
    if (tape->status != TW_OK) {
        *err = tape->failure;
        return tape->status;
    }
    if (tape->waiting_bytes > TW_TAPE_MAX_BACKLOG_BYTES)
        return tw_fail_at(err, TW_ERR_LIMIT, ((tw_place){tape->path, 0}),
                          "cannot record: the disk is %d MiB behind",
                          TW_TAPE_MAX_BACKLOG_BYTES >> 20);
    if (!tape->waiting.count || tape->waiting.items[tape->waiting.count - 1].aside)
        tw_vec_push(&tape->waiting, (stretch){0});
    *out = &tape->waiting.items[tape->waiting.count - 1];
    uv_cond_signal(&tape->wake);
    return TW_OK;
}

tw_status tw_tape_add(tw_tape *tape, tw_bytes entry, tw_error *err) {
    uv_mutex_lock(&tape->lock);
    stretch *last;
    tw_status status = find_room(tape, &last, err);
    if (status == TW_OK) {
        size_t before = last->framed.count;
        status = add_head(tape, entry, &last->framed, err);
        if (status == TW_OK) tw_buffer_append(&last->framed, entry.data, entry.size);
        tape->waiting_bytes += last->framed.count - before;
    }
    uv_mutex_unlock(&tape->lock);
    return status;
}

tw_status tw_tape_add_aside(tw_tape *tape, tw_aside *aside, tw_error *err) {
    uv_mutex_lock(&tape->lock);
    stretch *last;
    tw_status status = find_room(tape, &last, err);
    if (status == TW_OK) {
        last->aside = aside;
        tape->aside_count++;
    }
    uv_mutex_unlock(&tape->lock);
    if (status != TW_OK) tw_aside_cancel(aside);
    return status;
}

size_t tw_tape_count_asides(tw_tape *tape) {
    uv_mutex_lock(&tape->lock);
    size_t count = tape->aside_count;
    uv_mutex_unlock(&tape->lock);
    return count;
}

tw_status tw_tape_close(tw_tape *tape, tw_error *err) {
    uv_mutex_lock(&tape->lock);
    tape->closing = true;
    uv_cond_signal(&tape->wake);
    uv_mutex_unlock(&tape->lock);
    uv_thread_join(&tape->thread);
    tw_status status = tape->status;
    if (status != TW_OK) *err = tape->failure;
    destroy(tape);
    return status;
}

typedef struct {
    tw_tape_listener *take;
    void *context;
    ZSTD_DCtx *unpacker;
    tw_buffer plain; /* From the start of an entry. */
    bool more;
    bool at_end; /* Of the stream, if the file ends here. */
} reading;

static tw_status fail_as_damaged(const char *cause, tw_error *err) {
    return tw_fail(err, TW_ERR_FORMAT, "the recording is damaged: %s", cause);
}

static tw_status take_entries(reading *job, tw_error *err) {
    size_t used = 0;
    while (job->more) {
        tw_bytes rest = {job->plain.items + used, job->plain.count - used};
        uint64_t size = 0;
        size_t prefix = tw_varint_read(rest, &size), start = prefix + sizeof(XXH32_canonical_t);
        if (prefix ? size > TW_TAPE_MAX_ENTRY_BYTES : rest.size >= TW_VARINT_MAX_BYTES)
            return fail_as_damaged("an entry is too long", err);
        if (!prefix || rest.size < start + size) break;
        tw_bytes entry = {rest.data + start, size};
        XXH32_canonical_t checksum = checksum_of(entry);
        if (memcmp(rest.data + prefix, &checksum, sizeof checksum) != 0)
            return fail_as_damaged("a checksum is wrong", err);
        TW_TRY(job->take(job->context, entry, &job->more, err));
        used += start + size;
    }
    tw_vec_shift(&job->plain, used);
    return TW_OK;
}

static tw_status unpack(reading *job, ZSTD_inBuffer in, tw_error *err) {
    for (bool full = false; job->more && (in.pos < in.size || (full && !job->at_end));) {
        ZSTD_outBuffer out = {tw_buffer_add(&job->plain, PIECE_BYTES), PIECE_BYTES, 0};
        size_t left = ZSTD_decompressStream(job->unpacker, &out, &in);
        job->plain.count -= out.size - out.pos;
        if (ZSTD_isError(left)) return fail_as_damaged(ZSTD_getErrorName(left), err);
        job->at_end = left == 0;
        full = out.pos == out.size;
        TW_TRY(take_entries(job, err));
    }
    return TW_OK;
}

static tw_status check_heading(FILE *file, tw_error *err) {
    char line[sizeof heading] = "";
    if (fread(line, 1, sizeof line - 1, file) && strcmp(line, heading) == 0) return TW_OK;
    if (strncmp(line, heading, sizeof heading - sizeof "1\n") == 0)
        return tw_fail(err, TW_ERR_UNSUPPORTED, "was recorded by another version of Tileward");
    return tw_fail(err, TW_ERR_FORMAT, "is not a recording");
}

tw_status tw_tape_read(FILE *file, tw_tape_listener *take, void *context, bool *cut,
                       tw_error *err) {
    TW_TRY(check_heading(file, err));
    reading job = {take, context, tw_allocated(ZSTD_createDCtx()), .more = true};
    ZSTD_DCtx_setParameter(job.unpacker, ZSTD_d_windowLogMax, WINDOW_LOG);
    tw_status status = TW_OK;
    /* Small, since a call that meets damage gives nothing of what came before it. */
    uint8_t piece[1 << 10];
    for (size_t size; status == TW_OK && job.more && (size = fread(piece, 1, sizeof piece, file));)
        status = unpack(&job, (ZSTD_inBuffer){piece, size, 0}, err);
    if (status == TW_OK && ferror(file))
        status = tw_fail(err, TW_ERR_SYSTEM, "%s", strerror(errno));
    if (status == TW_OK) *cut = job.more && (!job.at_end || job.plain.count);
    ZSTD_freeDCtx(job.unpacker);
    tw_vec_clear(&job.plain);
    return status;
}
