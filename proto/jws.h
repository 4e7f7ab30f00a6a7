/* Signed text: JSON Web Signatures in compact form, with HS256 alone. Any thread may call. */
#pragma once
#include "base/buffer.h"
#include "base/error.h"

enum { TW_JWS_MAX_BYTES = 4096 };

/* The caller frees the result. */
char *tw_jws_sign(tw_bytes key, tw_bytes payload);

/* Appends the payload. Fails with TW_ERR_BLOCKED if another key signed it, and else with
 * TW_ERR_FORMAT. The cause quotes nothing, and is worded to follow "the ticket". */
tw_status tw_jws_open(tw_bytes key, const char *text, tw_buffer *payload, tw_error *err);
