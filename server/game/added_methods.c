#include "game/added_methods.h"

#include "game/game.h"
#include "realm/instance.h"

void tw_game_list_added(void *context, tw_method_list *out) {
    const tw_game *game = context;
    tw_table listed = {0};
    TW_EACH (stage, &game->stages) {
        if (!*stage || !(*stage)->rules) continue;
        for (const tw_method *row = tw_rules_added_methods((*stage)->rules); row->name; row++) {
            tw_name name = tw_name_of(row->name);
            if (!tw_table_get(&listed, name)) tw_vec_push(out, row);
            tw_table_put_number(&listed, name, 1);
        }
    }
    tw_table_clear(&listed);
}

static const tw_method *added_row(const tw_stage *stage, const char *name) {
    return stage && stage->rules ? tw_rpc_row(tw_rules_added_methods(stage->rules), name) : NULL;
}

/* The stage whose rules have the method, if that is so of just one besides instances. */
static tw_stage *only_owner(const tw_game *game, const char *name) {
    tw_stage *owner = NULL;
    TW_EACH (stage, &game->stages) {
        if (!added_row(*stage, name) || tw_instance_named(&game->realm, (*stage)->world->map->name))
            continue;
        if (owner) return NULL;
        owner = *stage;
    }
    return owner;
}

tw_status tw_game_run_added(void *context, const char *name, json_t *params, json_t **result,
                            tw_error *err) {
    const tw_game *game = context;
    tw_stage *stage = tw_rpc_has(params, "map") ? NULL : only_owner(game, name);
    if (!stage) TW_TRY(tw_game_find_stage(game, params, &stage, err));
    const tw_method *row = added_row(stage, name);
    if (row) return tw_rules_call(stage->rules, row, params, result, err);
    return tw_fail(err, TW_ERR_NOT_FOUND, "the rules of map %s have no method %s",
                   stage->world->map->name, name);
}
