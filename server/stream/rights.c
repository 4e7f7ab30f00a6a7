#include "stream/rights.h"

#include "wire.h"

static void add_canvases(const tw_world *world, tw_buffer *out) {
    for (size_t i = 0; i < world->map->layers.count; i++) {
        const tw_layer *layer = &world->map->layers.items[i];
        if (layer->kind != TW_LAYER_TILES) continue;
        Tileward__Canvas canvas = TILEWARD__CANVAS__INIT, *canvases[] = {&canvas};
        canvas.name = (char *)layer->path;
        canvas.layer = world->layers.items[i].number;
        canvas.solid = layer->solid;
        Tileward__Rights part = TILEWARD__RIGHTS__INIT;
        part.canvases = canvases;
        part.n_canvases = 1;
        tw_wire_add_fields(out, &part.base);
    }
}

static void add_rights(const tw_world *world, tw_rights rights, tw_buffer *out) {
    size_t begun = tw_wire_begin_field(out, TW_FIELD_RIGHTS);
    Tileward__Rights part = TILEWARD__RIGHTS__INIT;
    part.camera_speed = rights.roam ? (uint32_t)tw_camera_speed(world) : 0;
    tw_wire_add_fields(out, &part.base);
    if (rights.paint) add_canvases(world, out);
    tw_varint_end(out, begun);
}

static void add_view(const tw_camera *camera, tw_buffer *out) {
    Tileward__Point at = TILEWARD__POINT__INIT;
    at.x = camera->at.x;
    at.y = camera->at.y;
    Tileward__View view = TILEWARD__VIEW__INIT;
    view.at = camera->free ? &at : NULL;
    tw_wire_add_field(out, TW_FIELD_VIEW, &view.base);
}

void tw_rights_add(const tw_world *world, const tw_avatar *avatar, tw_buffer *out) {
    bool reset = avatar->news.reset;
    if (reset && (avatar->rights.roam || avatar->rights.paint))
        add_rights(world, avatar->rights, out);
    if (reset ? avatar->camera.free : avatar->news.view) add_view(&avatar->camera, out);
}
