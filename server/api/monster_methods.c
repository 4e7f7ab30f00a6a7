#include "api/monster_methods.h"

tw_status tw_monster_read_prefab(const tw_world *world, const json_t *params, tw_prefab *prefab,
                                 tw_error *err) {
    (void)world, (void)params, (void)prefab, (void)err;
    return TW_OK;
}

const tw_method tw_monster_methods[] = {{0}};
