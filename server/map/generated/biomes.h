/* The rules that choose a generated world's terrain; docs/generated.md describes them. */
#pragma once
#include "base/arena.h"
#include "base/error.h"

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

enum { TW_MAX_BIOMES = 64 };

/* From `low` up to, but not including, `high`. */
typedef struct {
    double low, high;
} tw_band;

typedef struct {
    const char *name;
    tw_band height, moisture;
    double density;
    bool solid, transparent;
    uint32_t color;     /* 0xAARRGGBB, or 0. */
    int32_t spawn_side; /* In cells. 0 unless players start in this biome. */
} tw_biome;

typedef struct {
    const tw_biome *items;
    size_t count;
} tw_biomes;

/* Reads the value of `generate.biomes`, or gives the defaults for NULL. */
tw_status tw_biomes_read(const json_t *rules, tw_arena *arena, tw_biomes *out, tw_error *err);
