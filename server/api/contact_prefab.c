#include "api/contact_methods.h"

#include "base/text.h"

#include <math.h>
#include <strings.h>

uint32_t tw_api_percent(const json_t *params, const char *name) {
    return (uint32_t)lround(100 * tw_rpc_number(params, name, 1));
}

static tw_status read_mask(const json_t *params, tw_layer_mask *mask, tw_error *err) {
    const json_t *names = json_object_get(params, "mask");
    if (json_array_size(names) > TW_LAYER_MASK_MAX)
        return tw_fail(err, TW_ERR_LIMIT, "`mask` may name at most %d layers", TW_LAYER_MASK_MAX);
    for (; mask->count < json_array_size(names); mask->count++) {
        const char *name = json_string_value(json_array_get(names, mask->count));
        bool left_out = *name == '!';
        mask->left_out |= (uint8_t)(left_out << mask->count);
        mask->layers[mask->count] = tw_name_of(name + left_out);
    }
    return TW_OK;
}

/* Tiled refers to an object by its id, and to none by 0. LDtk gives an entity's iid. */
static tw_status read_object(const json_t *to, tw_link *link, tw_error *err) {
    const json_t *iid = json_object_get(to, "entityIid");
    const char *name = json_string_value(iid ? iid : to);
    double id = json_number_value(to);
    link->on_any_map = iid != NULL;
    if (name && strlen(name) <= TW_LINK_MAX_NAME)
        tw_text_format(link->object, sizeof link->object, "%s", name);
    else if (json_is_number(to) && id == floor(id) && id >= 1 && id <= UINT32_MAX)
        tw_text_format(link->object, sizeof link->object, "#%.0f", id);
    else if (!json_is_number(to) || id != 0)
        return tw_fail(err, TW_ERR_ARGUMENT,
                       "`to` must be an object's id, a reference to one, or a name of at most %d "
                       "bytes",
                       TW_LINK_MAX_NAME);
    return TW_OK;
}

static tw_status read_destination(const json_t *params, tw_link *link, tw_error *err) {
    if (tw_rpc_has(params, "to")) TW_TRY(read_object(json_object_get(params, "to"), link, err));
    tw_text_format(link->map, sizeof link->map, "%s", tw_rpc_text(params, "to_map", ""));
    bool placed = tw_rpc_has(params, "to_x");
    if (placed != tw_rpc_has(params, "to_y"))
        return tw_fail(err, TW_ERR_ARGUMENT, "give both `to_x` and `to_y`, or neither");
    /* An editor's class gives each object every property, so a position may be there unmeant. */
    if (*link->object) {
        link->kind = TW_TO_OBJECT;
        link->at = (tw_pixels){0.5, 0.5};
    } else if (placed) {
        link->kind = TW_TO_POSITION;
        link->at = (tw_pixels){tw_rpc_number(params, "to_x", 0), tw_rpc_number(params, "to_y", 0)};
    } else if (*link->map) {
        link->kind = TW_TO_SPAWN;
    }
    return TW_OK;
}

static tw_status check_traits(const tw_prefab *prefab, tw_error *err) {
    const tw_contact_traits *traits = &prefab->contact;
    bool trigger = traits->collider == TW_COLLIDER_TRIGGER;
    if (traits->link.kind && !trigger)
        return tw_fail(err, TW_ERR_ARGUMENT,
                       "only a trigger can lead somewhere: set `collider` to \"trigger\"");
    if (traits->weather && !(trigger && prefab->fixed))
        return tw_fail(err, TW_ERR_ARGUMENT, "only a fixed trigger can have `weather`");
    return TW_OK;
}

tw_status tw_contact_read_prefab(const tw_world *world, const json_t *params, tw_prefab *prefab,
                                 tw_error *err) {
    (void)world;
    const char *kind = prefab->head.text, *layer = tw_rpc_text(params, "layer", NULL);
    bool region =
        !strcasecmp(kind, "region") || !strcasecmp(kind, "portal") || !strcasecmp(kind, "exit");
    const char *usual = region ? "trigger" : strcasecmp(kind, "gate") == 0 ? "block" : "none";
    tw_contact_traits *traits = &prefab->contact;
    *traits =
        (tw_contact_traits){.collider = (tw_collider_kind)tw_rpc_choice(
                                TW_COLLIDER_KINDS, tw_rpc_text(params, "collider", usual)),
                            .layer = layer ? tw_name_of(layer) : 0,
                            .round = strcmp(tw_rpc_text(params, "shape", "box"), "circle") == 0,
                            .open = tw_rpc_flag(params, "open", false),
                            .transparent = tw_rpc_flag(params, "transparent", false),
                            .matches_place = strcasecmp(kind, "exit") == 0,
                            .weather = tw_rpc_text(params, "weather", NULL),
                            .weather_percent = tw_api_percent(params, "weather_intensity")};
    prefab->hidden = tw_rpc_flag(params, "hidden", region || prefab->hidden);
    TW_TRY(read_mask(params, &traits->mask, err));
    TW_TRY(read_destination(params, &traits->link, err));
    return check_traits(prefab, err);
}
