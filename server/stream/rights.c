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

static void add_rights(const tw_world *world, const tw_avatar *avatar, tw_buffer *out) {
    size_t begun = tw_wire_begin_field(out, TW_FIELD_RIGHTS);
    Tileward__Rights part = TILEWARD__RIGHTS__INIT;
    if (tw_camera_may_roam(avatar)) {
        part.camera_speed = (uint32_t)tw_camera_speed(world);
        part.camera_span = (uint32_t)tw_camera_widest_span(world);
    }
    tw_wire_add_fields(out, &part.base);
    if (avatar->rights.paint) add_canvases(world, out);
    tw_varint_end(out, begun);
}

static void add_view(const tw_world *world, const tw_avatar *avatar, tw_buffer *out) {
    const tw_camera *camera = &avatar->camera;
    Tileward__Point at = tw_wire_point(camera->at);
    Tileward__View view = TILEWARD__VIEW__INIT;
    if (camera->free) {
        view.at = &at;
        view.span = (uint32_t)tw_camera_span(world, camera);
        view.zoomed_out = camera->zoomed_out;
        view.put = avatar->news.put;
    }
    tw_wire_add_field(out, TW_FIELD_VIEW, &view.base);
}

void tw_rights_add(const tw_world *world, const tw_avatar *avatar, tw_buffer *out) {
    const struct tw_avatar_news *news = &avatar->news;
    if (news->reset ? tw_camera_may_roam(avatar) || avatar->rights.paint : news->rights)
        add_rights(world, avatar, out);
    if (news->reset ? avatar->camera.free : news->view) add_view(world, avatar, out);
}
