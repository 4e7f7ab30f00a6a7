#include "c/looks.h"

tw_mirror_entity *tw_looks_create(const Tileward__Look *look) {
    if (look->width > TW_BODY_MAX_SIZE || look->height > TW_BODY_MAX_SIZE) return NULL;
    tw_mirror_entity *entity = tw_alloc(1, sizeof *entity);
    *entity = (tw_mirror_entity){.id = look->entity,
                                 .name = tw_strdup(look->name),
                                 .kind = tw_strdup(look->kind),
                                 .size = {(int32_t)look->width, (int32_t)look->height},
                                 .guild_name = tw_strdup(""),
                                 .fields = tw_strdup("")};
    return entity;
}

void tw_looks_destroy(tw_mirror_entity *entity) {
    free(entity->name);
    free(entity->kind);
    free(entity->guild_name);
    free(entity->fields);
    free(entity);
}

/* These two return whether the value is new. */
static bool set_number(uint32_t *number, uint32_t value) {
    bool differs = *number != value;
    *number = value;
    return differs;
}

static bool set_text(char **text, const char *value) {
    if (strcmp(*text, value) == 0) return false;
    free(*text);
    *text = tw_strdup(value);
    return true;
}

bool tw_looks_set(const tw_mirror_hooks *hooks, tw_mirror_entity *entity, Tileward__Trait trait,
                  uint32_t value, const char *text) {
    bool differs = false;
    switch (trait) {
    case TILEWARD__TRAIT__TRAIT_HEALTH: differs = set_number(&entity->health, value); break;
    case TILEWARD__TRAIT__TRAIT_MAX_HEALTH: differs = set_number(&entity->max_health, value); break;
    case TILEWARD__TRAIT__TRAIT_STATUS: differs = set_number(&entity->status, value); break;
    case TILEWARD__TRAIT__TRAIT_FIELDS: differs = set_text(&entity->fields, text); break;
    case TILEWARD__TRAIT__TRAIT_SPEED:
        if (value > TW_BODY_MAX_SPEED) return false;
        differs = entity->speed != (int32_t)value;
        entity->speed = (int32_t)value;
        break;
    case TILEWARD__TRAIT__TRAIT_GUILD:
        differs = set_number(&entity->guild, value);
        differs |= set_text(&entity->guild_name, text);
        break;
    default: return false;
    }
    if (differs && entity->announced && hooks->on_change)
        hooks->on_change(hooks->context, entity, trait);
    return true;
}

bool tw_looks_update(const tw_mirror_hooks *hooks, tw_mirror_entity *entity,
                     const Tileward__Look *look) {
    for (Tileward__Trait trait = 0; trait <= TILEWARD__TRAIT__TRAIT_FIELDS; trait++) {
        tw_trait_value value = tw_wire_trait(look, trait);
        if (!tw_looks_set(hooks, entity, trait, value.number, value.text)) return false;
    }
    return true;
}

Tileward__Look tw_looks_of(const tw_mirror_entity *entity) {
    Tileward__Look look = TILEWARD__LOOK__INIT;
    look.entity = entity->id;
    look.name = entity->name;
    look.kind = entity->kind;
    look.width = (uint32_t)entity->size.x;
    look.height = (uint32_t)entity->size.y;
    look.speed = (uint32_t)entity->speed;
    look.health = entity->health;
    look.max_health = entity->max_health;
    look.status = entity->status;
    look.guild = entity->guild;
    look.guild_name = entity->guild_name;
    look.fields = entity->fields;
    return look;
}
