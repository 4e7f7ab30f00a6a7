#include "map/walls/wall_rules.h"

#include "map/spawn_rule.h"

#include <ctype.h>
#include <strings.h>

static const struct {
    const char *name;
    tw_form form;
} named_forms[] = {
    {"solid", TW_FORM_IMAGE},
    {"none", TW_FORM_NONE},
    {"one_way", TW_FORM_IMAGE},
    {"slope_r", TW_FORM_SLOPE_R},
    {"slope_l", TW_FORM_SLOPE_L},
    {"slope_r_low", TW_FORM_SLOPE_R_LOW},
    {"slope_r_high", TW_FORM_SLOPE_R_HIGH},
    {"slope_l_low", TW_FORM_SLOPE_L_LOW},
    {"slope_l_high", TW_FORM_SLOPE_L_HIGH},
};

static tw_wall_answer flag_of(tw_properties properties, const char *name) {
    const tw_property *property = tw_properties_find(properties, name);
    if (!property) return TW_UNSAID;
    /* Before properties had types, people wrote these as text or numbers. */
    const char *value = property->value;
    if (!strcasecmp(value, "true") || !strcasecmp(value, "yes") || !strcmp(value, "1"))
        return TW_YES;
    return tw_properties_flag(properties, name) ? TW_UNSAID : TW_NO;
}

static void say(tw_wall_rule *rule, tw_form form, tw_reason reason) {
    rule->form = form;
    rule->reason = reason;
}

/* What the properties that layers, tiles and objects all have say. */
static tw_wall_rule properties_say(tw_properties properties) {
    tw_wall_rule rule = {.one_way = flag_of(properties, "one_way"),
                         .transparent = flag_of(properties, "transparent")};
    tw_wall_answer solid = flag_of(properties, "solid"), collides = flag_of(properties, "collides");
    if (solid)
        say(&rule, solid == TW_YES ? TW_FORM_WHOLE : TW_FORM_NONE, TW_BY_SOLID);
    else if (collides)
        say(&rule, collides == TW_YES ? TW_FORM_WHOLE : TW_FORM_NONE, TW_BY_COLLIDES);
    /* A platform is "not solid" to many who draw one. */
    if (rule.one_way == TW_YES) say(&rule, TW_FORM_WHOLE, TW_BY_ONE_WAY);
    return rule;
}

/* Whether the word just before `keyword` is a negation: "no collision", "NonSolid", "un_solid". */
static bool is_negated(const char *name, const char *keyword) {
    static const char *const negations[] = {"no", "non", "not", "un", "without"};
    const char *end = keyword;
    while (end > name && !isalnum((unsigned char)end[-1])) end--;
    for (size_t i = 0; i < TW_COUNT(negations); i++) {
        size_t length = strlen(negations[i]);
        if ((size_t)(end - name) < length) continue;
        const char *start = end - length;
        bool starts_word = start == name || !isalpha((unsigned char)start[-1]) ||
                           (isupper((unsigned char)start[0]) && islower((unsigned char)start[-1]));
        if (starts_word && strncasecmp(start, negations[i], length) == 0) return true;
    }
    return false;
}

const char *tw_wall_keyword(const char *name, bool *negated) {
    static const char *const keywords[] = {"collision", "collide", "solid", "wall", "blocking"};
    const char *found = NULL;
    *negated = false;
    for (size_t i = 0; i < TW_COUNT(keywords); i++) {
        const char *keyword = strcasestr(name, keywords[i]);
        if (!keyword) continue;
        *negated |= is_negated(name, keyword);
        if (!found) found = keywords[i];
    }
    return found;
}

tw_wall_rule tw_wall_rule_of_layer(const tw_layer *layer) {
    tw_wall_rule rule = properties_say(layer->properties);
    bool negated;
    if (!rule.form && tw_wall_keyword(layer->name, &negated))
        say(&rule, negated ? TW_FORM_NONE : TW_FORM_WHOLE, TW_BY_NAME);
    return rule;
}

static bool say_named_form(tw_wall_rule *rule, const char *name) {
    for (size_t i = 0; i < TW_COUNT(named_forms); i++) {
        if (strcasecmp(name, named_forms[i].name) != 0) continue;
        say(rule, named_forms[i].form, TW_BY_NAMED_SHAPE);
        if (strcasecmp(name, "one_way") == 0) rule->one_way = TW_YES;
        if (!rule->one_way) rule->one_way = TW_NO;
        return true;
    }
    return false;
}

static bool say_form_in(tw_wall_rule *rule, tw_properties properties, const char *name) {
    const tw_property *property = tw_properties_find(properties, name);
    return property && say_named_form(rule, property->value);
}

/* Before Tiled had points, a rectangle with no size served as one. */
static bool has_extent(const tw_object *object) {
    switch (object->shape) {
    case TW_SHAPE_POINT:
    case TW_SHAPE_TEXT: return false;
    case TW_SHAPE_POLYGON:
    case TW_SHAPE_POLYLINE: return object->point_count > 1;
    case TW_SHAPE_TILE: return true;
    default: return object->size.x != 0 || object->size.y != 0;
    }
}

tw_wall_rule tw_wall_rule_of_object(const tw_object *object) {
    tw_wall_rule rule = properties_say(object->properties);
    if (!rule.form && strcasecmp(object->class_name, "collision") == 0)
        say(&rule, TW_FORM_WHOLE, TW_BY_CLASS);
    if (!has_extent(object) || tw_spawn_rule_picks(TW_SPAWN_NAMED, object) ||
        tw_spawn_rule_picks(TW_SPAWN_CLASS, object))
        rule.form = TW_FORM_NONE;
    return rule;
}

tw_wall_rule tw_wall_rule_of_tile(const tw_tile *tile) {
    tw_wall_rule rule = properties_say(tile->properties);
    bool named = say_form_in(&rule, tile->properties, "collision") ||
                 say_form_in(&rule, tile->properties, "shape") ||
                 (rule.form != TW_FORM_NONE && say_named_form(&rule, tile->class_name));
    /* "one_way" alone says what kind of wall it is, and leaves room for a drawn shape. */
    bool platform = rule.form == TW_FORM_IMAGE && rule.one_way == TW_YES;
    if (rule.form == TW_FORM_NONE || (named && !platform)) return rule;
    for (size_t i = 0; i < tile->shape_count; i++)
        if (tw_wall_rule_of_object(&tile->shapes[i]).form != TW_FORM_NONE)
            say(&rule, TW_FORM_DRAWN, TW_BY_DRAWN_SHAPES);
    return rule;
}

tw_wall_rule tw_wall_rule_within(tw_wall_rule own, tw_wall_rule around) {
    if (!own.form) say(&own, around.form, around.reason);
    if (!own.one_way) own.one_way = around.one_way;
    if (!own.transparent) own.transparent = around.transparent;
    return own;
}

uint32_t tw_wall_rule_planes(tw_wall_rule rule) {
    if (rule.form == TW_FORM_UNSAID || rule.form == TW_FORM_NONE) return 0;
    if (rule.one_way == TW_YES) return TW_PLANES_ONE_WAY;
    return rule.transparent == TW_YES ? TW_PLANES_TRANSPARENT : TW_PLANES_WALL;
}
