#include "base/text.h"

#include "base/alloc.h"

#include <math.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <utf8proc.h>

void tw_text_format(char *out, size_t room, const char *format, ...) {
    va_list args;
    va_start(args, format);
    vsnprintf(out, room, format, args);
    va_end(args);
}

/* The number of bytes at the start of `text` that are plain. */
static size_t plain_prefix(const char *text) {
    size_t length = 0;
    for (;;) {
        utf8proc_int32_t point;
        utf8proc_ssize_t size = utf8proc_iterate((const uint8_t *)text + length, -1, &point);
        if (size <= 0) return length;
        utf8proc_category_t kind = utf8proc_category(point);
        if (kind == UTF8PROC_CATEGORY_CC || kind == UTF8PROC_CATEGORY_ZL ||
            kind == UTF8PROC_CATEGORY_ZP)
            return length;
        length += (size_t)size;
    }
}

bool tw_text_is_plain(const char *text) {
    return text[plain_prefix(text)] == '\0';
}

void tw_text_make_plain(char *text) {
    for (text += plain_prefix(text); *text; text += plain_prefix(text)) *text = '?';
}

bool tw_text_to_number(const char *text, double *out) {
    char *end;
    double value = strtod(text, &end);
    if (end == text || end[strspn(end, " \t\r\n")] || !isfinite(value)) return false;
    *out = value;
    return true;
}

/* Edit distance over the first 63 bytes, which is longer than any name we offer. */
static size_t edit_distance(const char *a, const char *b) {
    size_t row[64];
    size_t a_length = strnlen(a, 63), b_length = strnlen(b, 63);
    for (size_t j = 0; j <= b_length; j++) row[j] = j;
    for (size_t i = 1; i <= a_length; i++) {
        size_t diagonal = row[0];
        row[0] = i;
        for (size_t j = 1; j <= b_length; j++) {
            size_t replaced = diagonal + (a[i - 1] != b[j - 1]);
            diagonal = row[j];
            row[j] = TW_MIN(replaced, TW_MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[b_length];
}

static const char *mark_of(const tw_suggestion *suggestion) {
    return suggestion->mark ? suggestion->mark : "";
}

static void add_choice(tw_suggestion *suggestion, const char *candidate) {
    size_t used = suggestion->choices_length;
    if (used >= sizeof suggestion->choices) return;
    suggestion->choices_length +=
        (size_t)snprintf(suggestion->choices + used, sizeof suggestion->choices - used, "%s%s%s",
                         used ? ", " : "", mark_of(suggestion), candidate);
}

void tw_suggestion_offer(tw_suggestion *suggestion, const char *candidate) {
    add_choice(suggestion, candidate);
    /* A word that is part of a name ("rate" for "tick.rate") beats all but a one-letter slip. */
    bool part = strlen(suggestion->typed) > 2 && strstr(candidate, suggestion->typed);
    size_t distance = part ? 3 : 2 * edit_distance(suggestion->typed, candidate);
    if (suggestion->best && distance >= suggestion->distance) return;
    suggestion->best = candidate;
    suggestion->distance = distance;
}

tw_hint tw_suggestion_hint(const tw_suggestion *suggestion) {
    tw_hint hint = {0};
    if (!suggestion->best) return hint;
    /* An edit counts as two, so this allows half of the letters to differ. */
    if (suggestion->distance <= TW_MAX(strnlen(suggestion->typed, 63), strlen(suggestion->best)))
        tw_text_format(hint.text, sizeof hint.text, "; did you mean %s%s?", mark_of(suggestion),
                       suggestion->best);
    else if (suggestion->choices_length < sizeof suggestion->choices)
        tw_text_format(hint.text, sizeof hint.text, "; the choices are: %s", suggestion->choices);
    return hint;
}
