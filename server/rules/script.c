#include "rules/script.h"

#include "base/text.h"
#include "base/text_file.h"

#include <lauxlib.h>
#include <limits.h>
#include <utf8proc.h>

void tw_script_init(tw_script *script, const char *path) {
    const char *slash = strrchr(path, '/');
    *script = (tw_script){tw_strdup(path), slash ? (size_t)(slash + 1 - path) : 0};
}

void tw_script_copy(tw_script *copy, const tw_script *script) {
    tw_script_init(copy, script->path);
    copy->complete = script->complete;
    TW_EACH (file, &script->files) {
        tw_script_file twin = {tw_strdup(file->name)};
        tw_buffer_append(&twin.text, file->text.items, file->text.count);
        tw_vec_push(&copy->files, twin);
    }
}

void tw_script_clear(tw_script *script) {
    TW_EACH (file, &script->files) {
        free(file->name);
        tw_vec_clear(&file->text);
    }
    tw_vec_clear(&script->files);
    free(script->path);
}

static void archive_file(tw_archive *archive, tw_script_file *file) {
    tw_archive_text(archive, 1, &file->name);
    tw_bytes text = tw_archive_bytes(archive, 2, tw_buffer_bytes(&file->text));
    if (tw_archive_reads(archive)) tw_buffer_append(&file->text, text.data, text.size);
    tw_archive_require(archive, file->name && text.size && !text.data[text.size - 1],
                       "a file of the rules is cut short");
}

void tw_script_archive(tw_archive *archive, tw_script *script) {
    /* A path need not be UTF-8. */
    const char *path = tw_archive_reads(archive) ? "" : script->path;
    tw_bytes kept = tw_archive_bytes(archive, 1, (tw_bytes){(uint8_t *)path, strlen(path)});
    if (tw_archive_reads(archive)) {
        char *read = tw_allocated(strndup(kept.size ? (const char *)kept.data : "", kept.size));
        tw_script_init(script, read);
        script->complete = true;
        free(read);
    }
    TW_ARCHIVE_EACH (part, archive, 2, file, &script->files) archive_file(part, file);
}

/* Lua takes any bytes, so text in another encoding would fail only once the game used it. */
static tw_status check_encoding(const tw_buffer *text, tw_place place, tw_error *err) {
    for (size_t at = 0; at < text->count;) {
        utf8proc_int32_t point;
        utf8proc_ssize_t size =
            utf8proc_iterate(text->items + at, (ssize_t)(text->count - at), &point);
        if (size < 0)
            return tw_fail_at(err, TW_ERR_FORMAT, place, "is not UTF-8; save the file as that");
        place.line += point == '\n';
        at += (size_t)size;
    }
    return TW_OK;
}

/* Leaves the text terminated. */
static tw_status read_text(const char *path, tw_buffer *text, tw_error *err) {
    TW_TRY(tw_text_file_read(path, TW_SCRIPT_MAX_FILE_BYTES, text, err));
    TW_TRY(check_encoding(text, (tw_place){path, 1}, err));
    tw_vec_push(text, 0);
    if (strncmp((const char *)text->items, "#!", 2) == 0) memset(text->items, '-', 2);
    return TW_OK;
}

static tw_status find_text(tw_script *script, const char *name, const char **out, tw_error *err) {
    TW_EACH (file, &script->files) {
        if (strcmp(file->name, name) != 0) continue;
        *out = (const char *)file->text.items;
        return TW_OK;
    }
    if (script->complete) return tw_fail(err, TW_ERR_NOT_FOUND, "there is no %s", name);
    if (script->files.count == TW_SCRIPT_MAX_FILES)
        return tw_fail(err, TW_ERR_LIMIT, "rules have at most %d files", TW_SCRIPT_MAX_FILES);
    char path[PATH_MAX];
    tw_text_format(path, sizeof path, "%.*s%s", (int)script->folder_length, script->path, name);
    tw_buffer text = {0};
    tw_status status = read_text(path, &text, err);
    if (status != TW_OK) {
        tw_vec_clear(&text);
        return status;
    }
    tw_vec_push(&script->files, (tw_script_file){tw_strdup(name), text});
    *out = (const char *)text.items;
    return TW_OK;
}

/* What follows the long bracket, such as [==[ ... ]==], that opens here. NULL if none does. */
static const char *after_long_bracket(const char *at) {
    if (*at != '[') return NULL;
    size_t level = strspn(at + 1, "=");
    if (at[level + 1] != '[') return NULL;
    for (at += level + 2; *at; at++)
        if (*at == ']' && strspn(at + 1, "=") == level && at[level + 1] == ']')
            return at + level + 2;
    return at;
}

/* What follows the comment, string or single character that starts here. */
static const char *after_piece(const char *at) {
    if (at[0] == '-' && at[1] == '-') {
        const char *end = after_long_bracket(at + 2);
        return end ? end : at + strcspn(at, "\r\n");
    }
    if (*at == '"' || *at == '\'') {
        char quote = *at++;
        while (*at && *at != quote) at += at[0] == '\\' && at[1] ? 2 : 1;
        return at + (*at == quote);
    }
    const char *end = after_long_bracket(at);
    return end ? end : at + 1;
}

static void respell_lengths(const char *text, tw_buffer *out) {
    static const char spelling[] = " true^";
    for (const char *end; *text; text = end) {
        end = after_piece(text);
        if (*text == '#')
            tw_buffer_append(out, spelling, sizeof spelling - 1);
        else
            tw_buffer_append(out, text, (size_t)(end - text));
    }
}

tw_status tw_script_compile(tw_script *script, const char *name, lua_State *lua, tw_error *err) {
    const char *text;
    TW_TRY(find_text(script, name, &text, err));
    char label[PATH_MAX];
    tw_text_format(label, sizeof label, "@%s", name);
    tw_buffer code = {0};
    respell_lengths(text, &code);
    int outcome = luaL_loadbufferx(lua, (const char *)code.items, code.count, label, "t");
    tw_vec_clear(&code);
    if (outcome == LUA_OK) return TW_OK;
    /* The message should quote what its author wrote. */
    if (luaL_loadbufferx(lua, text, strlen(text), label, "t") == LUA_OK) lua_insert(lua, -2);
    tw_error_set(err, (tw_place){0}, "%s", lua_tostring(lua, -1));
    lua_pop(lua, 2);
    return TW_ERR_FORMAT;
}
