/* What the store needs of a kind of database. */
#pragma once
#include "store/sql.h"

/* The right to write to a place. Each driver's own struct starts with this. */
typedef struct {
    const struct tw_driver *driver;
    char identity[40]; /* What a shared database calls all of this claim's connections. */
} tw_claim;

typedef tw_status tw_filler(tw_database *database, void *context, tw_error *err);

enum { TW_HOME_BYTES = 128 };

/* Names of a place that differ from those of any copy, for home.h. Neither is empty. */
typedef struct {
    char present[TW_HOME_BYTES], next[TW_HOME_BYTES];
} tw_home;

typedef struct tw_driver {
    bool is_shared; /* Whether several servers may write to one place. */

    /* If there is no data there, it makes some, which exists only once `prepare` succeeds; or fails
     * if that is NULL. A claim that is `sole` fails if there is another, and keeps others out. */
    tw_status (*claim)(const char *place, bool sole, tw_filler *prepare, tw_claim **out,
                       tw_error *err);
    void (*release)(tw_claim *claim);

    /* Has `fill` write to a place that nobody is using. Fails if that is a folder with data in it.
     */
    tw_status (*create)(const char *place, tw_filler *fill, void *context, tw_error *err);

    /* Unless it is shared, only one connection may write. Any thread may call this. */
    tw_status (*connect)(const tw_claim *claim, bool writes, tw_database **out, tw_error *err);
    void (*disconnect)(tw_database *database);

    /* As sql.h has them. */
    tw_status (*run)(tw_database *database, const tw_query *query, tw_error *err);
    tw_status (*send)(tw_database *database, const tw_query *query, tw_error *err);
    /* Returns once the transaction would survive a power cut. */
    tw_status (*commit)(tw_database *database, tw_error *err);
    void (*roll_back)(tw_database *database);

    /* Where the next name is not the present one, `move_in` makes it so. Otherwise that is NULL. */
    tw_status (*locate)(const tw_claim *claim, tw_database *database, tw_home *out, tw_error *err);
    tw_status (*move_in)(const tw_claim *claim, tw_error *err);

    void (*interrupt)(tw_database *database); /* Only a shared driver has it. */
    /* Waits until a notification has come, the connection breaks, `wake` can be read or the time is
     * up; and is true for the first two. */
    bool (*await)(tw_database *database, int wake, int timeout_ms);

    /* Only one that is not shared has these three.
     * Notes that the database has had at least so many commits. Fails if the claim is lost. */
    tw_status (*vouch)(tw_claim *claim, int64_t commits, tw_error *err);
    /* Fails if the structure is damaged, or more than `commits` have been vouched for. */
    tw_status (*check)(const tw_claim *claim, tw_database *database, int64_t commits,
                       tw_error *err);
    /* Fills what `create` gives with one moment of another database of this driver's. */
    tw_status (*clone)(tw_database *from, tw_database *to, tw_error *err);
} tw_driver;

/* A place is a folder, with one database file in it. Every claim is sole. */
extern const tw_driver tw_sqlite_driver;

/* A place is a URL as libpq takes it. A connection is made by its first statement. */
extern const tw_driver tw_postgres_driver;

/* Fails if the place is a URL of another kind. */
tw_status tw_driver_for(const char *place, const tw_driver **out, tw_error *err);
