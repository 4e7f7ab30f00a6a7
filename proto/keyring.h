/* The secrets that tickets are signed with. No message quotes one. */
#pragma once
#include "base/buffer.h"
#include "base/error.h"

#define TW_SECRET_VARIABLE "TILEWARD_SECRET"

enum { TW_SECRET_MIN_BYTES = 32, TW_KEYRING_MAX_SECRETS = 8 };

/* The first signs, and any will do for checking. A zeroed one has none. */
typedef struct {
    tw_buffer text;
    tw_bytes secrets[TW_KEYRING_MAX_SECRETS];
    size_t count;
} tw_keyring;

/* Reads a secret from each line of a file that is not blank, less the spaces around it. If `path`
 * is "", it reads the environment instead, and gives none if the variable is unset. */
tw_status tw_keyring_load(const char *path, tw_keyring *out, tw_error *err);

void tw_keyring_clear(tw_keyring *keyring);
