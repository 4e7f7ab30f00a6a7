#include "store/place.h"

#include "base/text.h"
#include "store/driver.h"

bool tw_place_is_shared(const char *place) {
    return tw_text_starts_with(place, "postgresql://") || tw_text_starts_with(place, "postgres://");
}

/* Where an @ or ? is out of place there is no telling which part is secret, so none is shown. */
char *tw_place_shown(const char *place) {
    char *shown = tw_strdup(place), *host = strstr(shown, "://");
    if (!host) return shown;
    host += strlen("://");
    const char *at = strrchr(host, '@'), *rest = at ? at + 1 : host;
    size_t length = at && at != strpbrk(host, "@/?") ? 0 : strcspn(rest, "?&; ");
    memmove(host, rest, length);
    host[length] = 0;
    return shown;
}

tw_status tw_driver_for(const char *place, const tw_driver **out, tw_error *err) {
    if (strstr(place, "://") && !tw_place_is_shared(place))
        return tw_fail(err, TW_ERR_UNSUPPORTED, "data must be a folder or a postgresql:// URL");
    /* libpq's other form would be taken for a folder's name, password and all. */
    if (!tw_place_is_shared(place) && (strstr(place, "host=") || strstr(place, "dbname=")))
        return tw_fail(err, TW_ERR_UNSUPPORTED, "give the database as a postgresql:// URL");
    *out = tw_place_is_shared(place) ? &tw_postgres_driver : &tw_sqlite_driver;
    return TW_OK;
}
