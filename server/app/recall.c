#include "app/recall.h"

struct tw_recall {
    tw_data *data;
    const tw_config *config;
    char *map;
    tw_world *world;  /* NULL once the game has it. */
    bool holds;       /* The store has been asked for the map's records. */
    tw_status status; /* Of reading those. */
    tw_error failure;
};

static void on_held(void *context, tw_status status, const tw_error *err) {
    tw_recall *recall = context;
    recall->status = status;
    if (status != TW_OK) recall->failure = *err;
    recall->data->ledger.resumptions++;
}

/* A map whose name is in use, or which has only just been closed, is refused as it is opened. */
static bool has_records_to_read(const tw_game *game, const char *map) {
    return game->saver && tw_save_has_map(game->saver, map) &&
           !tw_save_is_closing(game->saver, map) &&
           tw_realm_check_name(&game->realm, map, &(tw_error){0}) == TW_OK;
}

tw_recall *tw_recall_create(tw_data *data, const tw_config *config, tw_world *world) {
    tw_recall *recall = tw_alloc(1, sizeof *recall);
    *recall = (tw_recall){data, config, tw_strdup(world->map->name), world,
                          has_records_to_read(data->game, world->map->name)};
    if (!recall->holds) return recall;
    tw_status status = tw_store_hold(data->store, recall->map, on_held, recall, &recall->failure);
    recall->status = status == TW_OK ? TW_NOT_YET : status;
    return recall;
}

void tw_recall_destroy(tw_recall *recall) {
    if (!recall) return;
    if (recall->holds) {
        tw_game_drop_coming(recall->data->game, recall->map);
        tw_store_release(recall->data->store, recall->map, NULL);
    }
    tw_world_destroy(recall->world);
    free(recall->map);
    free(recall);
}

static tw_world *take_world(tw_recall *recall) {
    tw_world *world = recall->world;
    recall->world = NULL;
    return world;
}

tw_status tw_recall_collect(tw_recall *recall, tw_world **out, tw_error *err) {
    tw_game *game = recall->data->game;
    *err = recall->failure;
    TW_TRY(recall->status);
    if (recall->holds && recall->world && tw_save_is_bulky(game->saver, recall->map))
        TW_TRY(tw_game_unpack_world(game, recall->config, take_world(recall), NULL, err));
    if (tw_game_is_unpacking(game, recall->map)) return TW_NOT_YET;
    /* An instance may have been planned under that name meanwhile. */
    if (recall->holds) TW_TRY(tw_realm_check_name(&game->realm, recall->map, err));
    *out = recall->world ? take_world(recall) : tw_game_coming_world(game, recall->map);
    return TW_OK;
}
