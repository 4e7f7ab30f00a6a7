#include "api/combat_methods.h"

tw_status tw_combat_read_prefab(const tw_world *world, const json_t *params, tw_prefab *prefab,
                                tw_error *err) {
    (void)world, (void)params, (void)prefab, (void)err;
    return TW_OK;
}

const tw_method tw_combat_methods[] = {{0}};
