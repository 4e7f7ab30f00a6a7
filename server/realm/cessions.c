#include "realm/cessions.h"

#include "world/land/territory.h"

void tw_cessions_note(tw_realm *realm, tw_world *world) {
    tw_cessions cessions = tw_territory_take_cessions(world);
    TW_EACH (it, &cessions)
        tw_realm_note(realm, world, "territory.changed",
                      json_pack("{s:s*, s:s*, s:I, s:i, s:i, s:i, s:i}", "guild",
                                tw_guilds_name(&realm->guilds, it->to), "from",
                                tw_guilds_name(&realm->guilds, it->from), "cells",
                                (json_int_t)it->count, "x", it->bounds.left, "y", it->bounds.top,
                                "width", tw_rect_width(it->bounds), "height",
                                tw_rect_height(it->bounds)));
    tw_vec_clear(&cessions);
}

void tw_cessions_forfeit(tw_realm *realm, tw_guild_id guild) {
    TW_EACH (world, &realm->worlds) {
        tw_territory_release(*world, guild, NULL);
        tw_cessions_note(realm, *world);
    }
}
