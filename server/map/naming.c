#include "map/naming.h"

#include <ctype.h>

/* Spells "OneWay2" as "_one_way_", so that a search can ask for the start or end of a word. */
static void split_words(const char *name, char *out, size_t room) {
    size_t length = 0;
    out[length++] = '_';
    for (const unsigned char *at = (const unsigned char *)name; *at && length + 4 < room; at++) {
        if (out[length - 1] != '_' && (!isalpha(*at) || (isupper(*at) && islower(at[-1]))))
            out[length++] = '_';
        if (isalpha(*at)) out[length++] = (char)tolower(*at);
    }
    if (out[length - 1] != '_') out[length++] = '_';
    out[length] = '\0';
}

const char *tw_naming_collision(const char *name) {
    /* The first row with a match wins, so "background wall" is open and "water wall" is not. */
    static const struct {
        const char *collision, *words[12];
    } rows[] = {
        {"none", {"_none_", "_no_", "_non_", "_not_", "_without_", "_nonsolid", "_unsolid"}},
        {"none", {"_background", "_bg_", "_shadow", "_deco", "_wallpaper"}},
        {"slope_r_low", {"_slope_r_low_", "_slope_right_low_"}},
        {"slope_r_high", {"_slope_r_high_", "_slope_right_high_"}},
        {"slope_l_low", {"_slope_l_low_", "_slope_left_low_"}},
        {"slope_l_high", {"_slope_l_high_", "_slope_left_high_"}},
        {"slope_r", {"_slope_r_", "_slope_right_"}},
        {"slope_l", {"_slope_l_", "_slope_left_"}},
        {"one_way", {"_one_way", "_oneway", "_semi_solid", "_semisolid", "_jump_thr"}},
        {"solid", {"_wall", "wall_", "walls_", "_solid", "_collision", "_collide", "_blocking"}},
        {"none",
         {"_ladder", "_rope", "_vine", "_water", "_lava", "_spike", "_hazard", "_trigger", "_air_",
          "_empty", "_walkable"}},
    };
    char words[256];
    split_words(name, words, sizeof words);
    for (size_t i = 0; i < TW_COUNT(rows); i++)
        for (const char *const *word = rows[i].words; *word; word++)
            if (strstr(words, *word)) return rows[i].collision;
    return NULL;
}

bool tw_naming_blocks(const char *collision) {
    return collision && strcmp(collision, "none") != 0;
}

void tw_naming_apply(tw_arena *arena, tw_tile *tile, const char *name) {
    const char *collision = tw_naming_collision(name);
    if (!collision) return;
    tw_property said = tw_property_of("collision", "string", collision);
    const tw_property *earlier = tw_properties_find(tile->properties, "collision");
    if (!earlier) {
        tw_properties_add(arena, &tile->properties, said);
    } else if (tw_naming_blocks(collision) &&
               (!tw_naming_blocks(earlier->value) || strcmp(earlier->value, "solid") == 0)) {
        tile->properties.items[earlier - tile->properties.items] = said;
    }
}
