/* All of a store's records as one input. */
#pragma once
#include "store/store.h"

void fuzz_records_write(tw_store *store, tw_buffer *out);

/* Commits as many as can be read, and waits for that. */
void fuzz_records_read(tw_store *store, tw_bytes records);
