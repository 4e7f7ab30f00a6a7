#include "map/minimap/picture.h"

#include "base/file.h"
#include "base/output.h"

#include <png.h>

#define PIXEL_FORMAT (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? PNG_FORMAT_BGRA : PNG_FORMAT_ARGB)

tw_picture tw_picture_of_size(tw_point size) {
    tw_rect bounds = {0, 0, size.x, size.y};
    return (tw_picture){bounds, tw_alloc(tw_rect_area(bounds), sizeof(uint32_t))};
}

bool tw_picture_read(const char *path, tw_picture *out) {
    FILE *file;
    if (tw_file_open(path, &file, &(tw_error){0}) != TW_OK) return false;
    png_image image = {.version = PNG_IMAGE_VERSION};
    bool read = png_image_begin_read_from_stdio(&image, file) &&
                (uint64_t)image.width * image.height <= TW_PICTURE_MAX_PIXELS;
    if (read) {
        tw_picture picture =
            tw_picture_of_size((tw_point){(int32_t)image.width, (int32_t)image.height});
        image.format = PIXEL_FORMAT;
        read = png_image_finish_read(&image, NULL, picture.pixels, 0, NULL);
        if (read)
            *out = picture;
        else
            free(picture.pixels);
    }
    png_image_free(&image);
    fclose(file);
    return read;
}

void tw_picture_encode(const tw_picture *picture, tw_buffer *out) {
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = (uint32_t)picture->bounds.right,
                       .height = (uint32_t)picture->bounds.bottom,
                       .format = PIXEL_FORMAT};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
    tw_vec_reserve(out, out->count + size);
    uint8_t *end = out->items + out->count;
    /* With room for the worst case, only a lack of memory can stop it. */
    tw_allocated(png_image_write_to_memory(&image, end, &size, 0, picture->pixels, 0, NULL) ? end
                                                                                            : NULL);
    out->count += size;
}

static void write_png(FILE *file, void *picture) {
    tw_buffer png = {0};
    tw_picture_encode(picture, &png);
    fwrite(png.items, 1, png.count, file);
    tw_vec_clear(&png);
}

tw_status tw_picture_write(const tw_picture *picture, const char *path, tw_error *err) {
    tw_picture borrowed = *picture;
    return tw_output_write(path, write_png, &borrowed, err);
}
