#include "world/space.h"

#include "world/world.h"

/* An entity is listed in the bucket that holds its centre, so a search must look as much further as
 * half the largest size. There are two lattices, so that a few large bodies do not widen every
 * search through a crowd of small ones. Each wraps around, and so has a fixed size on any map. */
typedef struct {
    int32_t largest, cell_bits;
} lattice;

static const lattice lattices[] = {{3 * TW_TILE_UNITS / 2, 9}, {TW_BODY_MAX_SIZE, 11}};

enum { MAX_SIDE_BITS = 9 };

static uint32_t bucket_of(const tw_space *space, uint32_t level, tw_point cell) {
    uint32_t bits = space->side_bits, mask = (1U << bits) - 1;
    return 1 + ((level << bits | ((uint32_t)cell.y & mask)) << bits | ((uint32_t)cell.x & mask));
}

static tw_point cell_of(uint32_t level, tw_point position) {
    return (tw_point){position.x >> lattices[level].cell_bits,
                      position.y >> lattices[level].cell_bits};
}

void tw_space_remove(tw_world *world, tw_entity *entity) {
    tw_space_link link = entity->link;
    if (!link.bucket) return;
    tw_entity *entities = world->entities.items;
    *(link.previous ? &entities[link.previous].link.next : &world->space.heads[link.bucket]) =
        link.next;
    if (link.next) entities[link.next].link.previous = link.previous;
    entity->link = (tw_space_link){0};
}

void tw_space_place(tw_world *world, tw_entity *entity) {
    if (!world->space.heads || entity->withdrawn) return;
    const tw_body *body = &entity->body;
    uint32_t level = tw_max(body->size.x, body->size.y) > lattices[0].largest;
    uint32_t bucket = bucket_of(&world->space, level, cell_of(level, body->position));
    if (bucket == entity->link.bucket) return;
    tw_space_remove(world, entity);
    uint32_t *head = &world->space.heads[bucket],
             index = (uint32_t)(entity - world->entities.items);
    entity->link = (tw_space_link){.bucket = bucket, .next = *head};
    if (*head) world->entities.items[*head].link.previous = index;
    *head = index;
}

static void build(tw_world *world) {
    tw_space *space = &world->space;
    int64_t across =
        (int64_t)tw_max(tw_rect_width(world->chunk_bounds), tw_rect_height(world->chunk_bounds)) *
        world->config.chunk_size * TW_BLOCK_UNITS;
    while (space->side_bits < MAX_SIDE_BITS &&
           (int64_t)1 << (space->side_bits + (uint32_t)lattices[0].cell_bits) < across)
        space->side_bits++;
    space->heads = tw_alloc(1 + (TW_COUNT(lattices) << 2 * space->side_bits), sizeof *space->heads);
    TW_EACH (entity, &world->entities)
        if (entity->alive) tw_space_place(world, entity);
}

typedef void visitor(tw_entity *entity, void *context);

static inline __attribute__((always_inline)) void
visit_lattice(tw_world *world, uint32_t level, tw_rect box, visitor *visit, void *context) {
    const tw_space *space = &world->space;
    tw_rect centres = tw_rect_grow(box, lattices[level].largest / 2 + 1);
    tw_point first = cell_of(level, (tw_point){centres.left, centres.top}),
             last = cell_of(level, (tw_point){centres.right, centres.bottom});
    last.x = tw_min(last.x, first.x + (1 << space->side_bits) - 1); /* No bucket twice. */
    last.y = tw_min(last.y, first.y + (1 << space->side_bits) - 1);
    for (tw_point cell = first; cell.y <= last.y; cell.y++) {
        for (cell.x = first.x; cell.x <= last.x; cell.x++) {
            for (uint32_t index = space->heads[bucket_of(space, level, cell)]; index;) {
                tw_entity *entity = &world->entities.items[index];
                index = entity->link.next;
                if (tw_rect_overlaps(tw_body_box(&entity->body), box)) visit(entity, context);
            }
        }
    }
}

static inline __attribute__((always_inline)) void visit_box(tw_world *world, tw_rect box,
                                                            visitor *visit, void *context) {
    if (!world->space.heads) build(world);
    box = tw_rect_intersect(box, tw_rect_grow((tw_rect){0}, TW_WORLD_UNITS + TW_BODY_MAX_SIZE));
    if (tw_rect_is_empty(box)) return;
    /* Looking at every entity is quicker than at more buckets than there are of those. */
    if (tw_rect_area(box) >> 2 * lattices[0].cell_bits > 4 * world->entities.count) {
        TW_EACH (entity, &world->entities)
            if (entity->alive && !entity->withdrawn &&
                tw_rect_overlaps(tw_body_box(&entity->body), box))
                visit(entity, context);
        return;
    }
    for (uint32_t level = 0; level < TW_COUNT(lattices); level++)
        visit_lattice(world, level, box, visit, context);
}

typedef struct {
    tw_filter *filter;
    void *context;
    tw_found *found;
    tw_point point;
    uint64_t least;
    tw_entity *nearest;
} search;

static void collect(tw_entity *entity, void *context) {
    const search *all = context;
    if (!all->filter || all->filter(entity, all->context)) tw_vec_push(all->found, entity);
}

static int compare_ids(const void *a, const void *b) {
    tw_entity_id left = (*(tw_entity *const *)a)->id, right = (*(tw_entity *const *)b)->id;
    return TW_ORDER(left, right);
}

/* A crowd is sorted a byte of its ids at a time, so that each entity is read only once. */
static void sort_crowd(tw_found *found) {
    typedef struct {
        tw_entity_id id;
        tw_entity *entity;
    } keyed;
    size_t count = found->count;
    keyed *both = tw_alloc(2 * count, sizeof *both), *from = both, *to = both + count;
    uint64_t varied = 0;
    for (size_t i = 0; i < count; i++) {
        from[i] = (keyed){found->items[i]->id, found->items[i]};
        varied |= from[i].id ^ from[0].id;
    }
    for (uint32_t shift = 0; shift < 64 && varied >> shift; shift += 8) {
        size_t starts[UINT8_MAX + 2] = {0};
        for (size_t i = 0; i < count; i++) starts[1 + (uint8_t)(from[i].id >> shift)]++;
        for (size_t byte = 1; byte <= UINT8_MAX; byte++) starts[byte] += starts[byte - 1];
        for (size_t i = 0; i < count; i++) to[starts[(uint8_t)(from[i].id >> shift)]++] = from[i];
        keyed *sorted = to;
        to = from;
        from = sorted;
    }
    for (size_t i = 0; i < count; i++) found->items[i] = from[i].entity;
    free(both);
}

void tw_space_sort(tw_found *found) {
    enum { CROWD = 256 };
    if (found->count < CROWD)
        tw_vec_sort(found, compare_ids);
    else
        sort_crowd(found);
}

static int compare_ages(const void *a, const void *b) {
    return TW_ORDER((*(tw_entity *const *)a)->serial, (*(tw_entity *const *)b)->serial);
}

void tw_space_sort_by_age(tw_found *found) {
    tw_vec_sort(found, compare_ages);
}

void tw_space_search(tw_world *world, tw_rect box, tw_filter *filter, void *context,
                     tw_found *found) {
    found->count = 0;
    visit_box(world, box, collect, &(search){filter, context, found});
    tw_space_sort(found);
}

static void keep_if_nearer(tw_entity *entity, void *context) {
    search *best = context;
    uint64_t distance = tw_space_distance_squared(entity, best->point);
    if (distance > best->least) return;
    if (distance == best->least && best->nearest && best->nearest->id < entity->id) return;
    if (best->filter && !best->filter(entity, best->context)) return;
    best->least = distance;
    best->nearest = entity;
}

tw_entity *tw_space_nearest(tw_world *world, tw_point point, int32_t reach, tw_filter *filter,
                            void *context) {
    search best = {filter, context, .point = point, .least = (uint64_t)reach * (uint64_t)reach};
    visit_box(world, tw_rect_grow(tw_rect_at(point), reach), keep_if_nearer, &best);
    return best.nearest;
}

uint64_t tw_space_distance_squared(const tw_entity *entity, tw_point point) {
    return tw_distance_squared(tw_rect_nearest(tw_body_box(&entity->body), point), point);
}

void tw_space_clear(tw_space *space) {
    free(space->heads);
    *space = (tw_space){0};
}
