/* Telling whether two nodes would run a map alike. */
#pragma once
#include "config/config.h"
#include "rules/rules.h"

/* As text, its three parts in hexadecimal, with dashes between them. */
typedef struct {
    char text[3 * 17];
} tw_fingerprint;

/* Of a map's own fingerprint; the text of its rules, which may be NULL; and the settings that it is
 * played by. No file's folder is part of it. */
tw_fingerprint tw_fingerprint_of(uint64_t map, const tw_rules *rules, const tw_config *config);

/* What differs between two, such as "file and rules". */
const char *tw_fingerprint_difference(const char *one, const char *other);
