/* The server's movement code, as src/motion.ts calls it. Each instance serves one map.
 *
 * Arguments are plain numbers, and results of more than one are left in `answer`. A track's tick is
 * 0, so the ticks that are asked about are its age. */
#include "motion/arrival.h"
#include "motion/screen.h"

#include <stddef.h>

#define EXPORT(name) __attribute__((export_name(name)))

/* The sheet of a chunk, or NULL if the client does not hold it. */
__attribute__((import_module("client"), import_name("findSheet"))) const tw_sheet *
find_chunk(int32_t x, int32_t y);

static tw_physics physics;
static int32_t chunk_size;
static tw_body body;
static union {
    tw_point points[TW_GRID_MAX_NEIGHBOURS];
    tw_rect rect;
    tw_screen_axes axes;
} answer;

static const tw_sheet *find_sheet(void *context, tw_point block) {
    (void)context;
    tw_point chunk = tw_point_floor_div(block, chunk_size);
    return find_chunk(chunk.x, chunk.y);
}

static tw_walls held_walls(void) {
    return (tw_walls){.find = find_sheet};
}

EXPORT("answer") void *answer_address(void) {
    return &answer;
}

EXPORT("setGrid")
bool set_grid(tw_orientation orientation, int32_t width, int32_t height, int32_t hex_side,
              bool stagger_x, bool stagger_even) {
    physics.grid = (tw_grid){.orientation = orientation,
                             .tile_px = {width, height},
                             .hex_side_px = hex_side,
                             .stagger_x = stagger_x,
                             .stagger_even = stagger_even};
    return orientation < TW_OBLIQUE && tw_grid_init(&physics.grid);
}

EXPORT("setPhysics")
void set_physics(int32_t chunk_blocks, tw_gait gait, bool diagonals, int32_t pull, int32_t terminal,
                 int32_t jump_speed) {
    chunk_size = chunk_blocks;
    physics = (tw_physics){gait, physics.grid, diagonals, {pull, terminal}, jump_speed};
}

/* ---- The grid ---- */

EXPORT("tileUnits") int32_t tile_units(void) {
    return tw_grid_tile_units(&physics.grid);
}

EXPORT("cellPixels") void cell_pixels(void) {
    answer.points[0] = physics.grid.box_px;
}

EXPORT("screenAxes") void screen_axes(void) {
    answer.axes = tw_screen_axes_of(&physics.grid);
}

EXPORT("centre") void centre(int32_t x, int32_t y) {
    answer.points[0] = tw_grid_centre(&physics.grid, (tw_point){x, y});
}

EXPORT("cellAt") void cell_at(int32_t x, int32_t y) {
    answer.points[0] = tw_grid_cell_at(&physics.grid, (tw_point){x, y});
}

EXPORT("outline") int outline(int32_t x, int32_t y) {
    return tw_grid_outline(&physics.grid, (tw_point){x, y}, answer.points);
}

EXPORT("neighbours") int neighbours(int32_t x, int32_t y) {
    return tw_grid_neighbours(&physics.grid, (tw_point){x, y}, answer.points);
}

EXPORT("extent") void extent(int32_t left, int32_t top, int32_t right, int32_t bottom) {
    answer.rect = tw_grid_extent(&physics.grid, (tw_rect){left, top, right, bottom});
}

/* ---- Walls ---- */

EXPORT("sheetBytes") size_t sheet_bytes(void) {
    return sizeof(tw_sheet);
}

EXPORT("setSheet")
void set_sheet(tw_sheet *sheet, int32_t x, int32_t y, uint16_t *masks, tw_mask *palette,
               uint32_t palette_count) {
    sheet->blocks = tw_rect_scale(tw_rect_at((tw_point){x, y}), chunk_size);
    sheet->masks = masks;
    sheet->palette = palette;
    sheet->palette_count = palette_count;
}

EXPORT("overlaps") bool overlaps(int32_t left, int32_t top, int32_t right, int32_t bottom) {
    tw_walls walls = held_walls();
    return tw_walls_overlap(&walls, (tw_rect){left, top, right, bottom});
}

/* ---- Tracks ---- */

static tw_track track;

EXPORT("setTrack")
void set_track(int32_t x, int32_t y, int32_t step_x, int32_t step_y, bool falls) {
    track = (tw_track){0, {x, y}, {step_x, step_y}, falls ? physics.gravity : (tw_gravity){0}};
}

EXPORT("trackPosition") void track_position(uint32_t age) {
    answer.points[0] = tw_track_position(&track, age);
}

EXPORT("moveValues") int move_values(uint32_t code) {
    return tw_move_value_count(code);
}

/* Answers with the new track's position and velocity, and whether it falls. */
EXPORT("trackMove")
bool track_move(uint32_t age, int32_t speed, uint32_t code, int32_t a, int32_t b, int32_t c) {
    if (!tw_track_apply(&track, age, speed, physics.gravity, &(tw_move){code, {a, b, c}}))
        return false;
    answer.points[0] = track.position;
    answer.points[1] = track.velocity;
    answer.points[2].x = track.gravity.pull != 0;
    return true;
}

/* Takes a box by the track's step of one tick, but against the walls. */
EXPORT("trackGlide")
void track_glide(uint32_t age, int32_t x, int32_t y, int32_t width, int32_t height) {
    tw_rect speeds = tw_rect_grow(tw_rect_at((tw_point){0}), TW_BODY_MAX_SPEED);
    tw_body glider = {.position = {x, y},
                      .size = {width, height},
                      .velocity = tw_rect_nearest(speeds, tw_track_step(&track, age))};
    tw_walls walls = held_walls();
    tw_body_step(&glider, &(tw_physics){.gait = TW_GAIT_FREE}, &walls);
    answer.points[0] = glider.position;
}

/* ---- The client's own body. Its position comes first, so that the client can read and set it. */

_Static_assert(offsetof(tw_body, position) == 0, "the position comes first");

EXPORT("body") tw_body *body_address(void) {
    return &body;
}

EXPORT("bodyBytes") size_t body_bytes(void) {
    return sizeof body;
}

EXPORT("setBody")
void set_body(int32_t x, int32_t y, int32_t width, int32_t height, int32_t speed, int32_t leg_x,
              int32_t leg_y, int32_t fall, int32_t jump_ticks) {
    body = (tw_body){.position = {x, y},
                     .size = {width, height},
                     .speed = speed,
                     .leg = {leg_x, leg_y},
                     .fall = fall,
                     .jump_ticks = jump_ticks};
}

EXPORT("hinder")
void hinder(uint16_t stun_ticks, uint16_t slow_ticks, uint8_t slow_percent, uint8_t push_ticks,
            int32_t push_x, int32_t push_y) {
    body.hindrance =
        (tw_hindrance){stun_ticks, slow_ticks, push_ticks, slow_percent, {push_x, push_y}};
}

EXPORT("steer") void steer(int32_t x, int32_t y) {
    tw_body_steer(&body, (tw_point){x, y});
}

EXPORT("jump") void jump(void) {
    tw_body_jump(&body, &physics);
}

EXPORT("step") void step(void) {
    tw_walls walls = held_walls();
    tw_body_step(&body, &physics, &walls);
}

EXPORT("hasArrived") bool has_arrived(int32_t x, int32_t y) {
    return tw_body_has_arrived(&body, &physics, (tw_point){x, y});
}
