/* A view is the fog's part of an audience's channel, for as long as that is held: what the audience
 * sees of the chunk, and which entities are therefore in the channel's slots. */
#pragma once
#include "world/fog/state.h"

typedef struct {
    const tw_entity *entity;
    const tw_channel *from; /* Where the same audience was shown it until now, or NULL. */
} tw_view_newcomer;

struct tw_view {
    tw_channel *channel;
    tw_lookout *lookout;
    tw_vision vision, steady; /* The second is without what marchers see. */
    uint64_t horizon;         /* As in a tw_sight. */
    tw_table slot_of;         /* By entity index, one more than its slot. */
    TW_VEC(tw_view_newcomer) newcomers;
    uint32_t place;     /* In the fog's list for its phase. */
    bool sees_all;      /* Without marchers, so that it needs no beat. */
    bool stale, let_go; /* It is in the fog's list of that name. */
};

/* For an audience's channel under fog, when it gains its first viewer and loses its last. A view
 * outlasts its viewers until the changes are forgotten, since they may be owed its delta. */
void tw_view_hold(tw_world *world, tw_channel *channel);
void tw_view_let_go(tw_world *world, tw_channel *channel);

void tw_view_note_stale(tw_fog *fog, tw_view *view);

/* Works out again each vision that is stale, or whose beat has come. */
void tw_views_refresh(tw_world *world);

/* These close the views that nobody holds, and all of them. */
void tw_views_close_idle(tw_world *world);
void tw_views_close_all(tw_world *world);
