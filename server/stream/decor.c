#include "stream/decor.h"

#include "map/privacy.h"
#include "map/projection.h"

static void add_object(tw_buffer *out, const tw_world *world, size_t layer, size_t order,
                       const tw_property_names *names, tw_arena *scratch) {
    const tw_layer *holder = &world->map->layers.items[layer];
    const tw_object *source = &holder->objects[order];
    tw_pixels anchor = tw_map_object_on_screen(world->map, holder, source);
    Tileward__Decoration *object = tw_wire_new(scratch, &tileward__decoration__descriptor);
    object->layer = (uint32_t)world->layers.items[layer].number;
    object->order = (uint32_t)order;
    object->name = (char *)source->name;
    object->x = anchor.x;
    object->y = anchor.y;
    object->width = source->size.x;
    object->height = source->size.y;
    object->rotation = source->rotation;
    object->gid = source->gid;
    object->text = (char *)source->text;
    object->text_style =
        tw_map_info_properties(source->text_style, NULL, &object->n_text_style, scratch);
    object->properties =
        tw_map_info_properties(source->properties, names, &object->n_properties, scratch);

    Tileward__TerrainData part = TILEWARD__TERRAIN_DATA__INIT;
    part.decorations = &object;
    part.n_decorations = 1;
    tw_wire_add_fields(out, &part.base);
}

static tw_buffer *bytes_for(tw_decor *decor, const tw_world *world, tw_rect box) {
    tw_point middle = {box.left / 2 + box.right / 2, box.top / 2 + box.bottom / 2};
    tw_point chunk = tw_rect_nearest(world->chunk_bounds, tw_chunk_at(world, middle));
    uint64_t key = tw_table_key(chunk.x, chunk.y);
    if (!tw_table_get(&decor->by_chunk, key))
        tw_table_put(&decor->by_chunk, key, tw_alloc(1, sizeof(tw_buffer)));
    return tw_table_get(&decor->by_chunk, key);
}

void tw_decor_init(tw_decor *decor, const tw_world *world, const tw_property_names *names) {
    *decor = (tw_decor){0};
    tw_arena scratch = {0};
    for (size_t i = 0; i < world->layers.count; i++) {
        const tw_layer *layer = &world->map->layers.items[i];
        for (size_t order = 0; world->layers.items[i].number >= 0 && order < layer->object_count;
             order++) {
            const tw_object *object = &layer->objects[order];
            /* One that has become an entity is sent as that, to those who may see it. */
            if (!tw_object_is_decoration(world->map, layer, object) ||
                tw_prefab_kind_of(world, object->class_name))
                continue;
            tw_rect box = tw_map_object_box(world->map, layer, object);
            add_object(bytes_for(decor, world, box), world, i, order, names, &scratch);
            tw_arena_reset(&scratch);
        }
    }
    tw_arena_clear(&scratch);
}

void tw_decor_clear(tw_decor *decor) {
    size_t cursor = 0;
    for (tw_buffer *bytes; (bytes = tw_table_next(&decor->by_chunk, &cursor)); free(bytes))
        tw_vec_clear(bytes);
    tw_table_clear(&decor->by_chunk);
}

void tw_decor_append(const tw_decor *decor, tw_point chunk, tw_buffer *out) {
    const tw_buffer *bytes = tw_table_get(&decor->by_chunk, tw_table_key(chunk.x, chunk.y));
    if (bytes) tw_buffer_append(out, bytes->items, bytes->count);
}

bool tw_decor_is_alike(const tw_decor *a, const tw_decor *b, tw_point chunk) {
    const tw_buffer *one = tw_table_get(&a->by_chunk, tw_table_key(chunk.x, chunk.y)),
                    *other = tw_table_get(&b->by_chunk, tw_table_key(chunk.x, chunk.y));
    return one && other ? tw_bytes_equal(tw_buffer_bytes(one), tw_buffer_bytes(other))
                        : one == other;
}
