#include "app/assets.h"

#include "base/log.h"
#include "base/text.h"
#include "http/files.h"
#include "stream/map_info.h"

enum { MAX_LOGGED_IMAGES = 10 }; /* For each map. */

typedef struct {
    const char *name; /* What clients know it by. */
    const char *file;
} picture;

/* A map's images, which its instances share. Constant, but for the count. */
typedef struct {
    uint32_t references;
    const char *map, *root;
    TW_VEC(picture) pictures; /* By name, each once. */
    tw_arena arena;
    uv_work_t review;
} gallery;

/* What a stage held when it was last seen. The map is only compared, since it may have gone. */
typedef struct {
    const tw_map *original;
    char *name;
    gallery *images;
} showing;

struct tw_assets {
    uv_loop_t *loop;
    uv_mutex_t lock; /* Held to change `showings`, and to read it on another thread. */
    TW_VEC(showing) showings;
};

static int compare_names(const void *a, const void *b) {
    return strcmp(((const picture *)a)->name, ((const picture *)b)->name);
}

static bool is_image(const char *path) {
    return tw_text_starts_with(tw_http_file_type(path), "image/");
}

static void release(gallery *images) {
    if (!images || --images->references) return;
    tw_vec_clear(&images->pictures);
    tw_arena_clear(&images->arena);
    free(images);
}

static void review(uv_work_t *work) {
    const gallery *images = work->data;
    size_t faults = 0;
    TW_EACH (each, &images->pictures) {
        tw_http_file file;
        tw_error err;
        tw_status status = is_image(each->file)
                               ? tw_http_file_open(images->root, each->file, &file, &err)
                               : tw_fail(&err, TW_ERR_UNSUPPORTED,
                                         "%s is not of a kind that browsers show", each->file);
        if (status == TW_OK)
            fclose(file.stream);
        else if (faults++ < MAX_LOGGED_IMAGES)
            tw_log(status == TW_ERR_BLOCKED ? TW_LOG_WARNING : TW_LOG_INFO,
                   "map %s: an image will not be served: %s%s", images->map, err.message,
                   status == TW_ERR_BLOCKED ? "; set http.asset_root to a folder that holds it"
                                            : "");
    }
    if (faults > MAX_LOGGED_IMAGES)
        tw_log(TW_LOG_INFO, "map %s: nor will %zu more", images->map, faults - MAX_LOGGED_IMAGES);
}

static void on_reviewed(uv_work_t *work, int status) {
    (void)status;
    release(work->data);
}

static void hang(gallery *images, const tw_map *map, const tw_image *image) {
    if (!*image->path) return;
    const char *file = tw_arena_strdup(&images->arena, image->path);
    tw_vec_push(&images->pictures, (picture){tw_map_info_image_path(map, file), file});
}

static gallery *collect(uv_loop_t *loop, const tw_stage *stage) {
    const tw_map *map = stage->world->map;
    const char *root = tw_config_text(&stage->config, TW_KEY_HTTP_ASSET_ROOT);
    gallery *images = tw_alloc(1, sizeof *images);
    images->map = tw_arena_strdup(&images->arena, map->name);
    images->root = *root ? tw_arena_strdup(&images->arena, root)
                         : tw_file_resolve(&images->arena, map->path, ".");
    TW_EACH (layer, &map->layers) hang(images, map, &layer->image);
    TW_EACH (tileset, &map->tilesets) {
        hang(images, map, &tileset->image);
        for (size_t i = 0; i < tileset->tile_count; i++)
            hang(images, map, &tileset->tiles[i].image);
    }
    tw_vec_sort(&images->pictures, compare_names);
    size_t kept = 0;
    TW_EACH (each, &images->pictures)
        if (!kept || compare_names(each, &images->pictures.items[kept - 1]) != 0)
            images->pictures.items[kept++] = *each;
    images->pictures.count = kept;
    images->references = 1;
    images->review.data = images;
    uv_queue_work(loop, &images->review, review, on_reviewed);
    return images;
}

static showing show(tw_assets *assets, const tw_stage *stage) {
    const tw_map *map = stage->world->map;
    showing result = {map->original, tw_strdup(map->name)};
    TW_EACH (other, &assets->showings)
        if (other->original == map->original) result.images = other->images;
    if (!result.images) result.images = collect(assets->loop, stage);
    result.images->references++;
    return result;
}

static void replace(tw_assets *assets, showing *place, showing next) {
    showing last = *place;
    uv_mutex_lock(&assets->lock);
    *place = next;
    uv_mutex_unlock(&assets->lock);
    free(last.name);
    release(last.images);
}

void tw_assets_update(tw_assets *assets, const tw_game *game) {
    size_t count = game->stages.count;
    if (assets->showings.count < count) {
        uv_mutex_lock(&assets->lock);
        tw_vec_extend(&assets->showings, count);
        uv_mutex_unlock(&assets->lock);
    }
    /* Those that have gone go first, since a new map may be where one of them was in memory. */
    for (size_t i = 0; i < count; i++) {
        showing *seen = &assets->showings.items[i];
        const tw_map *map = game->stages.items[i] ? game->stages.items[i]->world->map : NULL;
        if (seen->name &&
            (!map || map->original != seen->original || strcmp(map->name, seen->name) != 0))
            replace(assets, seen, (showing){0});
    }
    for (size_t i = 0; i < count; i++)
        if (game->stages.items[i] && !assets->showings.items[i].name)
            replace(assets, &assets->showings.items[i], show(assets, game->stages.items[i]));
}

void tw_assets_answer(tw_assets *assets, const char *map, const char *path,
                      tw_http_answer *answer) {
    uv_mutex_lock(&assets->lock);
    TW_EACH (each, &assets->showings) {
        if (!each->name || strcmp(each->name, map) != 0 || !each->images->pictures.count) continue;
        const picture *found = bsearch(&(picture){path}, each->images->pictures.items,
                                       each->images->pictures.count, sizeof *found, compare_names);
        if (!found || !is_image(found->file)) break;
        answer->file = tw_strdup(found->file);
        answer->root = tw_strdup(each->images->root);
        answer->type = tw_http_file_type(found->file);
        break;
    }
    uv_mutex_unlock(&assets->lock);
    if (!answer->file) tw_http_answer_text(answer, 404, "no map in play names such an image");
}

tw_assets *tw_assets_create(uv_loop_t *loop) {
    tw_assets *assets = tw_alloc(1, sizeof *assets);
    assets->loop = loop;
    uv_mutex_init(&assets->lock);
    return assets;
}

void tw_assets_destroy(tw_assets *assets) {
    if (!assets) return;
    TW_EACH (each, &assets->showings) replace(assets, each, (showing){0});
    tw_vec_clear(&assets->showings);
    uv_mutex_destroy(&assets->lock);
    free(assets);
}
