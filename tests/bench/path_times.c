/* What paths cost on one map, in CPU time. Prints one JSON object.
 *
 *   path_times MAP QUERIES BODY_TILES
 *
 * The queries are asked of a new finder, and then again. Then each is asked after an edit to the
 * map's last layer, which must be its walls. */
#include "base/random.h"
#include "map/load.h"
#include "map/walls/collision.h"
#include "path/finder.h"

#include <stdio.h>
#include <time.h>

enum { EDITS = 500, WALL_GID = 1 };

typedef struct {
    tw_map *map;
    tw_finder *finder;
    TW_VEC(tw_question) questions;
    double work, found;
} bench;

static double now_us(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static void read_questions(bench *b, FILE *file, const tw_lattice *lattice, tw_point size) {
    for (char line[128]; fgets(line, sizeof line, file);) {
        char *rest = line;
        tw_point ends[2];
        for (int i = 0; i < 2; i++) {
            int32_t x = (int32_t)strtol(rest, &rest, 10), y = (int32_t)strtol(rest, &rest, 10);
            ends[i] = tw_lattice_node_of_cell(lattice, (tw_point){x, y});
        }
        tw_vec_push(&b->questions, (tw_question){size, ends[0], ends[1], .limits = {1 << 23}});
    }
}

static double ask_all(bench *b) {
    double start = now_us(), count = (double)b->questions.count;
    b->work = b->found = 0;
    TW_EACH (question, &b->questions) {
        tw_path path = tw_finder_find(b->finder, question);
        b->work += path.work / count;
        b->found += (path.outcome == TW_PATH_FOUND) / count;
    }
    return (now_us() - start) / count;
}

/* Puts up a wall, or takes one down. */
static void toggle(bench *b, tw_point cell) {
    const tw_layer *walls = &b->map->layers.items[b->map->layers.count - 1];
    uint32_t gid = tw_tiles_get(walls->tiles, cell) ? 0 : WALL_GID;
    tw_tiles_write(walls->tiles, tw_rect_at(cell), &gid);
    tw_finder_forget(b->finder, tw_collision_reach(b->map, walls, tw_rect_at(cell)));
}

/* Repairs are put off until a search needs them, so an edit costs what it adds to the next search:
 * and it is made on that search's path, where it adds the most. */
static void time_edits(bench *b, const tw_lattice *lattice) {
    tw_random random = {1};
    double total_us = 0, worst_us = 0;
    for (int done = 0; done < EDITS;) {
        const tw_question *question =
            &b->questions.items[tw_random_below(&random, (uint32_t)b->questions.count)];
        tw_path path = tw_finder_find(b->finder, question);
        if (path.outcome != TW_PATH_FOUND) continue;
        tw_point cell = tw_lattice_cell(lattice, path.nodes[path.node_count / 2]);
        for (int i = 0; i < 2; i++, done++) {
            double start = now_us();
            toggle(b, cell);
            tw_finder_find(b->finder, question);
            double repaired = now_us();
            tw_finder_find(b->finder, question);
            double added_us = (repaired - start) - (now_us() - repaired);
            total_us += added_us;
            worst_us = TW_MAX(worst_us, added_us);
        }
    }
    printf("\"edit_us\": %.1f, \"worst_edit_us\": %.1f", total_us / EDITS, worst_us);
}

int main(int argc, char **argv) {
    bench b = {0};
    tw_error err = {"usage: path_times MAP QUERIES BODY_TILES"};
    FILE *file = argc == 4 ? fopen(argv[2], "r") : NULL;
    if (!file || tw_map_load(argv[1], &(tw_map_options){0}, &b.map, &err) != TW_OK) {
        fprintf(stderr, "%s\n", err.message);
        exit(EXIT_FAILURE);
    }
    int32_t side = (int32_t)(strtod(argv[3], NULL) * TW_TILE_UNITS);
    tw_physics physics = {.grid = b.map->grid};
    tw_lattice lattice = tw_lattice_of(&physics, (tw_point){side, side});
    read_questions(&b, file, &lattice, (tw_point){side, side});
    fclose(file);
    b.finder = tw_finder_create(b.map, &physics, (tw_wall_source){0});

    double first_us = ask_all(&b), again_us = ask_all(&b);
    printf("{\"first_us\": %.1f, \"again_us\": %.1f, \"work\": %.0f, \"found\": %.3f, ", first_us,
           again_us, b.work, b.found);
    if (b.found > 0) time_edits(&b, &lattice);
    puts("}");
    tw_finder_destroy(b.finder);
    tw_vec_clear(&b.questions);
    tw_map_destroy(b.map);
}
