/* Text that came from users. */
#pragma once
#include <stdbool.h>
#include <string.h>

static inline bool tw_text_starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

/* snprintf for text that may be cut short. */
__attribute__((format(printf, 3, 4))) void tw_text_format(char *out, size_t room,
                                                          const char *format, ...);

/* Plain text is UTF-8 with no control character, so it is one line wherever it is shown. */
bool tw_text_is_plain(const char *text);

/* Replaces each byte that keeps `text` from being plain with '?'. */
void tw_text_make_plain(char *text);

/* Parses all of `text` as a finite decimal number. Spaces around it are allowed. */
bool tw_text_to_number(const char *text, double *out);

/* Finds what a mistyped word was meant to be: set `typed`, offer each candidate, and then read
 * `best` or ask for a hint. */
typedef struct {
    const char *typed;
    const char *best; /* NULL until something is offered. */
    size_t distance;
    const char *mark; /* If set, a hint writes it before each candidate, as "--" before options. */
    char choices[256];
    size_t choices_length; /* That of all the candidates, which may not have fitted. */
} tw_suggestion;

void tw_suggestion_offer(tw_suggestion *suggestion, const char *candidate);

typedef struct {
    char text[288];
} tw_hint;

/* The end of a message: "; did you mean X?" if a candidate is like what was typed. A wild guess
 * would mislead, so otherwise it lists them all, or is empty if they are too many. */
tw_hint tw_suggestion_hint(const tw_suggestion *suggestion);
