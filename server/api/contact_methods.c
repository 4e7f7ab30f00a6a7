#include "api/contact_methods.h"

tw_status tw_contact_read_prefab(const tw_world *world, const json_t *params, tw_prefab *prefab,
                                 tw_error *err) {
    (void)world, (void)params, (void)prefab, (void)err;
    return TW_OK;
}

bool tw_contact_is_built_in(const char *class_name) {
    return tw_rpc_choice("region|portal|exit", class_name) >= 0;
}

const tw_method tw_contact_methods[] = {{0}};
