#include "world/guilds.h"

#include "world/world.h"

const char *tw_guilds_name(const tw_guilds *guilds, tw_guild_id guild) {
    (void)guilds, (void)guild;
    return (const char *){0};
}

tw_relation tw_relation_between(const tw_world *world, const tw_entity *a, const tw_entity *b) {
    (void)world, (void)a, (void)b;
    return (tw_relation){0};
}
