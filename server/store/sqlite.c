#include "base/text.h"
#include "store/driver.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <poll.h>
#include <sqlite3.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define FILE_NAME "tileward.db"
#define DRAFT_NAME FILE_NAME ".new"
#define LOG_NAME FILE_NAME "-wal"
#define TALLY_NAME FILE_NAME "-tally"
#define NEXT_TALLY_NAME TALLY_NAME ".new"

enum { BUSY_TIMEOUT_MS = 5000 };

typedef struct {
    tw_claim base;
    int folder; /* Open and locked. The system unlocks it however the process ends. */
    int tally;  /* Open once a commit has been vouched for. */
    char file[PATH_MAX], draft[PATH_MAX];
} folder_claim;

typedef struct {
    const char *sql;
    sqlite3_stmt *prepared;
} statement;

typedef struct {
    tw_database base;
    sqlite3 *handle;
    TW_VEC(statement) statements;
} connection;

static tw_status fail(const connection *link, tw_error *err) {
    int code = sqlite3_errcode(link->handle), cause = sqlite3_system_errno(link->handle);
    tw_place place = {link->base.name};
    const char *message = sqlite3_errmsg(link->handle);
    if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_ERROR)
        return tw_fail_at(err, TW_ERR_FORMAT, place, "damaged, or not Tileward's: %s", message);
    if (cause && (code == SQLITE_IOERR || code == SQLITE_CANTOPEN))
        return tw_fail_at(err, TW_ERR_SYSTEM, place, "%s: %s", message, strerror(cause));
    return tw_fail_at(err, TW_ERR_SYSTEM, place, "%s", message);
}

static tw_status prepare_once(connection *link, const char *sql, sqlite3_stmt **out,
                              tw_error *err) {
    TW_EACH (known, &link->statements) {
        if (known->sql != sql || sqlite3_stmt_busy(known->prepared)) continue;
        *out = known->prepared;
        return TW_OK;
    }
    if (sqlite3_prepare_v2(link->handle, sql, -1, out, NULL) != SQLITE_OK) return fail(link, err);
    tw_vec_push(&link->statements, (statement){sql, *out});
    return TW_OK;
}

static int bind_value(sqlite3_stmt *prepared, int place, const tw_sql_value *value) {
    if (value->type == TW_SQL_INTEGER) return sqlite3_bind_int64(prepared, place, value->integer);
    /* SQLite takes a null pointer for NULL, whatever the size. */
    const char *data = value->bytes.size ? (const char *)value->bytes.data : "";
    if (value->type == TW_SQL_BYTES)
        return sqlite3_bind_blob64(prepared, place, data, value->bytes.size, SQLITE_STATIC);
    return sqlite3_bind_text64(prepared, place, data, value->bytes.size, SQLITE_STATIC,
                               SQLITE_UTF8);
}

static tw_sql_value read_column(sqlite3_stmt *prepared, int place) {
    int type = sqlite3_column_type(prepared, place);
    if (type == SQLITE_INTEGER)
        return (tw_sql_value){TW_SQL_INTEGER, sqlite3_column_int64(prepared, place)};
    if (type != SQLITE_TEXT && type != SQLITE_BLOB) return (tw_sql_value){0};
    const uint8_t *data = type == SQLITE_TEXT ? sqlite3_column_text(prepared, place)
                                              : sqlite3_column_blob(prepared, place);
    return (tw_sql_value){type == SQLITE_TEXT ? TW_SQL_TEXT : TW_SQL_BYTES,
                          .bytes = {data, (size_t)sqlite3_column_bytes(prepared, place)}};
}

static tw_status step_through(connection *link, sqlite3_stmt *prepared, const tw_query *query,
                              tw_error *err) {
    for (int i = 0; i < TW_SQL_MAX_VALUES && query->params[i].type; i++)
        if (bind_value(prepared, i + 1, &query->params[i]) != SQLITE_OK) return fail(link, err);
    int code;
    while ((code = sqlite3_step(prepared)) == SQLITE_ROW) {
        tw_sql_value row[TW_SQL_MAX_VALUES] = {0};
        for (int i = 0; i < TW_MIN(sqlite3_column_count(prepared), TW_SQL_MAX_VALUES); i++)
            row[i] = read_column(prepared, i);
        if (query->visit) TW_TRY(query->visit(query->context, row, err));
    }
    return code == SQLITE_DONE ? TW_OK : fail(link, err);
}

static tw_status run(tw_database *database, const tw_query *query, tw_error *err) {
    connection *link = (connection *)database;
    sqlite3_stmt *prepared;
    TW_TRY(prepare_once(link, query->sql, &prepared, err));
    tw_status status = step_through(link, prepared, query, err);
    sqlite3_reset(prepared);
    return status;
}

static tw_status commit(tw_database *database, tw_error *err) {
    return run(database, &(tw_query){"COMMIT"}, err);
}

/* Some failures have rolled it back already, and then this fails harmlessly. */
static void roll_back(tw_database *database) {
    run(database, &(tw_query){"ROLLBACK"}, &(tw_error){0});
}

/* A file sends no notifications. */
static bool await(tw_database *database, int wake, int timeout_ms) {
    (void)database;
    poll(&(struct pollfd){wake, POLLIN}, 1, timeout_ms);
    return false;
}

static void disconnect(tw_database *database) {
    connection *link = (connection *)database;
    TW_EACH (each, &link->statements) sqlite3_finalize(each->prepared);
    tw_vec_clear(&link->statements);
    sqlite3_close(link->handle);
    free(link);
}

static tw_status open_file(const char *path, int mode, const char *settings, tw_database **out,
                           tw_error *err) {
    connection *link = tw_alloc(1, sizeof *link);
    link->base = (tw_database){&tw_sqlite_driver, path};
    if (sqlite3_open_v2(path, &link->handle, mode | SQLITE_OPEN_NOMUTEX, NULL) == SQLITE_OK &&
        sqlite3_busy_timeout(link->handle, BUSY_TIMEOUT_MS) == SQLITE_OK &&
        sqlite3_exec(link->handle, settings, NULL, NULL, NULL) == SQLITE_OK) {
        *out = &link->base;
        return TW_OK;
    }
    tw_status status = fail(link, err);
    disconnect(&link->base);
    return status;
}

/* With a write-ahead log, readers and the writer never wait for each other. Only FULL syncs the log
 * at each commit. The limit gives back the room that the log takes during a long backup. */
static tw_status connect_to(const tw_claim *base, bool writes, tw_database **out, tw_error *err) {
    const folder_claim *claim = (const folder_claim *)base;
    if (!writes) return open_file(claim->file, SQLITE_OPEN_READONLY, "", out, err);
    return open_file(claim->file, SQLITE_OPEN_READWRITE,
                     "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
                     "PRAGMA journal_size_limit = 16777216; PRAGMA cache_size = -16384",
                     out, err);
}

static tw_status check_verdict(void *name, const tw_sql_value *row, tw_error *err) {
    const char *verdict = (const char *)row[0].bytes.data;
    if (strcmp(verdict, "ok") == 0) return TW_OK;
    const char *last_line = strrchr(verdict, '\n');
    return tw_fail_at(err, TW_ERR_FORMAT, (tw_place){name}, "damaged: %s",
                      last_line ? last_line + 1 : verdict);
}

static bool has(const folder_claim *claim, const char *name) {
    struct stat info;
    return fstatat(claim->folder, name, &info, AT_SYMLINK_NOFOLLOW) == 0 || errno != ENOENT;
}

/* SQLite takes a log that is damaged, cut short or missing for one whose commits were never made.
 * A count kept outside it tells the difference. That need not be synced, or even written: it may
 * lag the database, and can never lead it. Its complement shows whether it is whole. */
static tw_status vouch(tw_claim *base, int64_t commits, tw_error *err) {
    folder_claim *claim = (folder_claim *)base;
    if (!has(claim, FILE_NAME) || !has(claim, LOG_NAME)) /* Writes to them would still succeed. */
        return tw_fail(err, TW_ERR_SYSTEM, "%s or its log has been removed", claim->file);
    if (claim->tally < 0)
        claim->tally =
            openat(claim->folder, TALLY_NAME, O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    (void)!pwrite(claim->tally, (int64_t[]){commits, ~commits}, 2 * sizeof commits, 0);
    return TW_OK;
}

static int64_t vouched(const folder_claim *claim) {
    int64_t tally[2];
    int file = openat(claim->folder, TALLY_NAME, O_RDONLY | O_CLOEXEC);
    if (file < 0) return 0;
    bool whole = read(file, tally, sizeof tally) == sizeof tally && tally[0] == ~tally[1];
    close(file);
    return whole ? tally[0] : 0;
}

static tw_status check(const tw_claim *base, tw_database *database, int64_t commits,
                       tw_error *err) {
    const folder_claim *claim = (const folder_claim *)base;
    if (commits < vouched(claim))
        return tw_fail_at(err, TW_ERR_FORMAT, (tw_place){claim->file},
                          "its latest commits are missing, so " LOG_NAME " is damaged or gone; "
                          "restore a backup, or delete " TALLY_NAME " to go on without them");
    return tw_database_run(database, err, "PRAGMA integrity_check(1)", .visit = check_verdict,
                           .context = (void *)database->name);
}

static tw_status refused(const char *what, const char *path, tw_error *err) {
    return tw_fail(err, TW_ERR_SYSTEM, "cannot %s %s: %s", what, path, strerror(errno));
}

static bool sync_at(int folder, const char *name) {
    int file = openat(folder, name, O_RDONLY | O_CLOEXEC);
    if (file < 0) return false;
    bool synced = fsync(file) == 0;
    close(file);
    return synced;
}

/* Makes each folder on the way that is missing, and has its parent remember it. */
static tw_status make_folders(const char *place, tw_error *err) {
    char path[PATH_MAX], parent[PATH_MAX];
    for (size_t length = 1; length <= strlen(place); length++) {
        if (place[length] && place[length] != '/') continue;
        tw_text_format(path, sizeof path, "%.*s", (int)length, place);
        tw_text_format(parent, sizeof parent, "%s/..", path);
        if (mkdir(path, S_IRWXU) == 0 ? !sync_at(AT_FDCWD, parent) : errno != EEXIST)
            return refused("make the folder", path, err);
    }
    return TW_OK;
}

static void release(tw_claim *base) {
    folder_claim *claim = (folder_claim *)base;
    if (claim->tally >= 0) {
        if (!has(claim, LOG_NAME)) (void)!ftruncate(claim->tally, 0);
        close(claim->tally);
    }
    if (claim->folder >= 0) close(claim->folder);
    free(claim);
}

static tw_status lock_folder(const char *place, bool may_make, folder_claim *claim, tw_error *err) {
    claim->base.driver = &tw_sqlite_driver;
    claim->folder = claim->tally = -1;
    if (strlen(place) + sizeof "/./" DRAFT_NAME > PATH_MAX)
        return tw_fail(err, TW_ERR_LIMIT, "the path %.64s... is too long", place);
    /* To SQLite, a name that starts "file:" is a URI. */
    const char *start = *place == '/' ? "" : "./";
    tw_text_format(claim->file, sizeof claim->file, "%s%s/" FILE_NAME, start, place);
    tw_text_format(claim->draft, sizeof claim->draft, "%s%s/" DRAFT_NAME, start, place);
    if (may_make) TW_TRY(make_folders(place, err));
    claim->folder = open(place, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (claim->folder < 0) return refused("open the folder", place, err);
    if (flock(claim->folder, LOCK_EX | LOCK_NB) == 0) return TW_OK;
    if (errno != EWOULDBLOCK) return refused("lock", place, err);
    return tw_fail(err, TW_ERR_SYSTEM, "another server is using the data in %s", place);
}

/* A database gets its name only when it is whole, so an empty or partial one is always damage.
 * SQLite gives its other files the mode of this one. */
static tw_status begin_draft(const folder_claim *claim, tw_error *err) {
    if (has(claim, LOG_NAME) || vouched(claim))
        return tw_fail(err, TW_ERR_FORMAT, "%s is missing, though files that go with it are there",
                       claim->file);
    unlink(claim->draft);
    int file = open(claim->draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file < 0) return refused("make", claim->draft, err);
    close(file);
    return TW_OK;
}

static tw_status end_draft(const folder_claim *claim, tw_status status, tw_error *err) {
    if (status == TW_OK && (!sync_at(claim->folder, DRAFT_NAME) ||
                            rename(claim->draft, claim->file) != 0 || fsync(claim->folder) != 0))
        status = refused("write", claim->file, err);
    if (status != TW_OK) unlink(claim->draft);
    return status;
}

static tw_status make(const folder_claim *claim, tw_filler *fill, void *context, tw_error *err) {
    TW_TRY(begin_draft(claim, err));
    tw_database *draft = NULL;
    tw_status status =
        open_file(claim->draft, SQLITE_OPEN_READWRITE,
                  "PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF", &draft, err);
    if (draft) {
        draft->name = claim->file;
        status = fill(draft, context, err);
        disconnect(draft);
    }
    return end_draft(claim, status, err);
}

static tw_status claim_folder(const char *place, bool sole, tw_filler *prepare, tw_claim **out,
                              tw_error *err) {
    (void)sole;
    folder_claim *claim = tw_alloc(1, sizeof *claim);
    tw_status status = lock_folder(place, prepare, claim, err);
    if (status == TW_OK && !has(claim, FILE_NAME))
        status = prepare ? make(claim, prepare, NULL, err)
                         : tw_fail_at(err, TW_ERR_NOT_FOUND, (tw_place){place},
                                      "no game has been saved here");
    if (status == TW_OK)
        *out = &claim->base;
    else
        release(&claim->base);
    return status;
}

static tw_status create(const char *place, tw_filler *fill, void *context, tw_error *err) {
    folder_claim *claim = tw_alloc(1, sizeof *claim);
    tw_status status = lock_folder(place, true, claim, err);
    if (status == TW_OK && has(claim, FILE_NAME))
        status =
            tw_fail(err, TW_ERR_ARGUMENT, "%s exists, and a copy replaces nothing", claim->file);
    if (status == TW_OK) status = make(claim, fill, context, err);
    release(&claim->base);
    return status;
}

static tw_status clone_into(tw_database *from, tw_database *to, tw_error *err) {
    const char *name = from->name, *draft = sqlite3_db_filename(((connection *)to)->handle, "main");
    from->name = to->name; /* Which is where a failure is likely to be. */
    tw_status status = tw_database_run(from, err, "VACUUM INTO $1", {tw_sql_text(draft)});
    from->name = name;
    return status;
}

/* Appends what no copy of the file can be given. */
static bool identify(const folder_claim *claim, const char *name, char out[TW_HOME_BYTES]) {
    struct statx info = {0};
    if (statx(claim->folder, name, 0, STATX_INO | STATX_BTIME, &info) != 0) return false;
    size_t length = strlen(out);
    tw_text_format(out + length, TW_HOME_BYTES - length, "%" PRIu64 "@%" PRId64 ".%09" PRIu32 " ",
                   (uint64_t)info.stx_ino, (int64_t)info.stx_btime.tv_sec, info.stx_btime.tv_nsec);
    return true;
}

static bool name_home(const folder_claim *claim, const char *tally, char out[TW_HOME_BYTES]) {
    int file = openat(claim->folder, tally, O_RDONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file < 0) return false;
    close(file);
    *out = '\0';
    return identify(claim, FILE_NAME, out) && identify(claim, tally, out);
}

/* The database's file alone would not do, since an older copy may be written over it. So the home
 * is also the tally, which is replaced at every start, and deleted by whoever gives up commits. */
static tw_status locate(const tw_claim *base, tw_database *database, tw_home *out, tw_error *err) {
    const folder_claim *claim = (const folder_claim *)base;
    if (name_home(claim, TALLY_NAME, out->present) &&
        name_home(claim, NEXT_TALLY_NAME, out->next) && fsync(claim->folder) == 0)
        return TW_OK;
    return refused("make " TALLY_NAME " beside", database->name, err);
}

static tw_status move_in(const tw_claim *base, tw_error *err) {
    const folder_claim *claim = (const folder_claim *)base;
    if (renameat(claim->folder, NEXT_TALLY_NAME, claim->folder, TALLY_NAME) == 0 &&
        fsync(claim->folder) == 0)
        return TW_OK;
    return refused("replace " TALLY_NAME " beside", claim->file, err);
}

const tw_driver tw_sqlite_driver = {
    .claim = claim_folder,
    .release = release,
    .create = create,
    .connect = connect_to,
    .await = await,
    .disconnect = disconnect,
    .run = run,
    .send = run,
    .commit = commit,
    .roll_back = roll_back,
    .locate = locate,
    .move_in = move_in,
    .vouch = vouch,
    .check = check,
    .clone = clone_into,
};
