/* A record for each page of a map's territory. */
#include "save/saver.h"
#include "world/land/territory.h"

static void read_page(tw_archive *archive, void *keeping) {
    tw_territory_archive_page(archive, keeping, (tw_point){0});
}

tw_status tw_save_read_land(tw_records from, tw_world *world, tw_error *err) {
    return tw_save_read_from(from, world->map->name, "land", read_page,
                             &(tw_keeping){world, TW_SAVING}, err);
}

void tw_save_write_land(tw_saver *saver, tw_world *world) {
    for (tw_point at; tw_territory_take_unsaved(world, &at);) {
        tw_archive archive = tw_save_begin(saver);
        bool has_land = tw_territory_archive_page(&archive, &(tw_keeping){world, TW_SAVING}, at);
        tw_save_numbered(saver, world->map->name, "land", tw_table_key(at.x, at.y), has_land);
    }
}
