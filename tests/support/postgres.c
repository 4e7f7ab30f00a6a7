#include "support/postgres.h"

#include "base/text.h"
#include "support/test.h"

#include <libpq-fe.h>

int64_t test_sql(const char *url, const char *sql) {
    PGconn *connection = PQconnectdb(url);
    PGresult *result = PQexec(connection, sql);
    ExecStatusType status = PQresultStatus(result);
    require(status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK, "%s",
            PQerrorMessage(connection));
    int64_t value = PQntuples(result) ? strtoll(PQgetvalue(result, 0, 0), NULL, 10) : 0;
    PQclear(result);
    PQfinish(connection);
    return value;
}

/* Its collation is a language's, as most are, so that nothing relies on the order of bytes. */
const char *test_database(void) {
    static char url[256];
    static unsigned count;
    const char *server = getenv("TILEWARD_TEST_POSTGRES");
    require(server, "run this by ctest, or as an argument of tests/e2e/postgres.py");
    char sql[128];
    tw_text_format(sql, sizeof sql,
                   "CREATE DATABASE test%u TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE en",
                   ++count);
    test_sql(server, sql);
    tw_text_format(url, sizeof url, "%.*s/test%u", (int)(strrchr(server, '/') - server), server,
                   count);
    return url;
}
