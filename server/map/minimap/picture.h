/* Pictures in memory, and as PNG. */
#pragma once
#include "base/buffer.h"
#include "base/error.h"
#include "motion/geometry.h"

enum { TW_PICTURE_MAX_SIDE = 16384, TW_PICTURE_MAX_PIXELS = 1 << 25 };

typedef struct {
    tw_rect bounds;   /* From 0,0. */
    uint32_t *pixels; /* 0xAARRGGBB, row by row. Release with free(). */
} tw_picture;

/* Starts transparent. */
tw_picture tw_picture_of_size(tw_point size);

/* False if there is no PNG at `path`, or it has more pixels than the limit. */
bool tw_picture_read(const char *path, tw_picture *out);

/* Appends the bytes of a PNG file to `out`. */
void tw_picture_encode(const tw_picture *picture, tw_buffer *out);

/* Writes the file whole or not at all. */
tw_status tw_picture_write(const tw_picture *picture, const char *path, tw_error *err);

/* `under` with `over` laid on it, as thickly as the alpha of `over` says. The result is opaque. */
static inline uint32_t tw_color_blend(uint32_t under, uint32_t over) {
    uint32_t alpha = over >> 24, mixed = 0xff000000U;
    for (int shift = 0; shift < 24; shift += 8)
        mixed |= ((under >> shift & 255) * (255 - alpha) + (over >> shift & 255) * alpha) / 255
                 << shift;
    return mixed;
}

static inline uint32_t tw_color_with_alpha(uint32_t color, uint32_t alpha) {
    return (color & 0xffffff) | alpha << 24;
}
