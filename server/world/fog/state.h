/* What the parts of the fog share. None of it is saved: it all follows from the world. */
#pragma once
#include "world/fog/fog.h"

typedef struct tw_lookout tw_lookout;
typedef struct tw_view tw_view;

/* What the fog knows of an entity. */
typedef struct tw_presence {
    uint32_t index;          /* The entity's; 0 once that is gone. */
    bool unsettled, stirred; /* It is in the fog's list of that name. */

    /* As it was when last settled. */
    tw_audience side;
    int32_t sight_steps;
    tw_point cell; /* Unless it is withdrawn. */
    tw_rect reach; /* The chunks that it stands in sight of; empty if it is on the march. */
    TW_VEC(tw_lookout *) lookouts; /* Those that list it. */
    tw_stretch way;                /* With no codes unless it is on the march. */

    /* As it was at the end of the last step. */
    tw_chunk *shown_in; /* NULL unless it was veiled, and on a channel. */
    tw_point shown_at;

    /* Since then. */
    bool doubtful;    /* Others may see it now than did. */
    bool transferred; /* It has left its channel, if only for the same. */
    bool moved;
    bool foreseen; /* Of either. */
    tw_move move;
} tw_presence;

typedef TW_VEC(tw_view *) tw_views;

typedef struct {
    uint64_t chunk; /* As a table's key. */
    tw_view *view;
} tw_due_view;

typedef struct tw_fog {
    tw_table sides;                  /* By audience, its lookouts. */
    TW_VEC(tw_presence *) unsettled; /* Their lookouts may be out of date. */
    TW_VEC(tw_presence *) stirred;   /* So may the channels that show them. */

    tw_views *by_phase; /* All views, by when in the second their chunk's beat comes. */
    tw_views stale;     /* Their visions may be out of date. */
    tw_views receiving; /* They have newcomers. */
    tw_views let_go;    /* They have been left with no viewer. */

    /* Scratch. */
    TW_VEC(tw_due_view) due;
    tw_vision old_vision, old_steady;
} tw_fog;

/* Made if need be. */
tw_fog *tw_fog_of(tw_world *world);
