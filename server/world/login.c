#include "world/login.h"

#include "base/text.h"
#include "world/catalog.h"

#include <utf8proc.h>

tw_rights tw_role_rights(tw_role role) {
    return (tw_rights){.roam = role != TW_ROLE_PLAYER, .paint = role == TW_ROLE_ADMIN};
}

const char *tw_role_name(tw_role role) {
    static const char *const names[] = {"player", "watcher", "admin"};
    return names[role];
}

static char *fold(const char *name) {
    char *folded = (char *)utf8proc_NFKC_Casefold((const utf8proc_uint8_t *)name), *end = folded;
    if (!folded) return tw_strdup(name);
    for (const char *each = folded; *each; each++)
        if (*each != ' ') *end++ = *each;
    *end = '\0';
    return folded;
}

bool tw_login_is_guest_name(const char *name) {
    char *folded = fold(name);
    bool reserved = tw_text_starts_with(folded, TW_GUEST_PREFIX);
    free(folded);
    return reserved;
}

tw_name tw_login_name_key(const char *name) {
    char *folded = fold(name);
    tw_name key = tw_name_of(folded);
    free(folded);
    return key;
}

tw_login tw_login_copy(const tw_login *login) {
    tw_login copy = *login;
    copy.name = tw_strdup_or_null(login->name);
    copy.map = tw_strdup_or_null(login->map);
    copy.account = tw_strdup_or_null(login->account);
    copy.guild = tw_strdup_or_null(login->guild);
    return copy;
}

void tw_login_clear(tw_login *login) {
    free(login->name);
    free(login->map);
    free(login->account);
    free(login->guild);
    *login = (tw_login){0};
}

void tw_stub_archive(tw_archive *archive, tw_stub *stub) {
    TW_ARCHIVE(archive, 1, stub->digest);
    TW_ARCHIVE_WITHIN(archive, 2, stub->expires_ms, 0, INT64_MAX);
}

static void archive_text(tw_archive *archive, uint32_t tag, char **text) {
    enum { LONGEST_BYTES = 255 };
    tw_archive_text(archive, tag, text);
    tw_archive_require(archive, !*text || strlen(*text) <= LONGEST_BYTES, "a login is too long");
}

void tw_login_archive(tw_archive *archive, tw_login *login) {
    archive_text(archive, 1, &login->name);
    archive_text(archive, 2, &login->map);
    archive_text(archive, 3, &login->account);
    archive_text(archive, 4, &login->guild);
    TW_ARCHIVE_WITHIN(archive, 5, login->role, 0, TW_ROLE_ADMIN);
    TW_ARCHIVE_PART (part, archive, 6, login->stub.expires_ms || login->stub.digest)
        tw_stub_archive(part, &login->stub);
    TW_ARCHIVE(archive, 7, login->resumes);
    tw_host_archive(archive, 8, &login->host);
    TW_ARCHIVE(archive, 9, login->id);
    TW_ARCHIVE_WITHIN(archive, 10, login->player, 0, INT32_MAX - 1);
    TW_ARCHIVE(archive, 11, login->returns);
}
