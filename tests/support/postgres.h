/* Databases on the PostgreSQL that tests/e2e/postgres.py runs around a test program. */
#pragma once
#include <stdint.h>

/* Makes an empty database, and returns its URL, which lasts until the next call. */
const char *test_database(void);

/* Runs statements on a connection of their own, and returns the last one's first value, if any. */
int64_t test_sql(const char *url, const char *sql);
