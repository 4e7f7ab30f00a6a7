#include "api/page.h"

#include "base/shortlist.h"
#include "world/world.h"

static int lowest_id_first(const void *a, const void *b) {
    return (*(tw_entity *const *)a)->id < (*(tw_entity *const *)b)->id ? -1 : 1;
}

void tw_api_keep_page(tw_found *found, size_t most) {
    tw_vec_shortlist(found, most, lowest_id_first);
}
