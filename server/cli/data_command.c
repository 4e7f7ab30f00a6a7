#include "cli/command.h"

#include "store/place.h"
#include "store/store.h"

#include <inttypes.h>

tw_status tw_command_data(int argc, char **argv, tw_error *err) {
    /* No word is quoted in a complaint, since one may hold a password. */
    if (argc != 4 || strcmp(argv[1], "copy") != 0 || !*argv[2] || !*argv[3] || *argv[2] == '-' ||
        *argv[3] == '-')
        return tw_fail(err, TW_ERR_ARGUMENT,
                       "say `tileward data copy FROM TO`, each a folder or a postgresql:// URL");
    tw_copied copied;
    TW_TRY(tw_store_copy(argv[2], argv[3], &copied, err));
    char *shown = tw_place_shown(argv[3]);
    printf("copied %" PRIu64 " records and %" PRIu64 " events to %s\n", copied.records,
           copied.events, shown);
    free(shown);
    return TW_OK;
}
