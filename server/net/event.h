/* What a client has done, checked on an I/O thread and on its way to the tick. */
#pragma once
#include "world/avatar.h"
#include "world/brush.h"
#include "world/combat/combat.h"
#include "world/login.h"
#include "world/orders.h"

typedef enum {
    TW_EVENT_JOIN, /* A seat's first from an I/O thread, unless it goes before it is let in. */
    TW_EVENT_INPUT,
    TW_EVENT_ACTION, /* For tw_event_act. */
    TW_EVENT_SAY,    /* It is owed a result. */
    TW_EVENT_CUSTOM,
    TW_EVENT_SILENCE,
    TW_EVENT_CHECK,
    TW_EVENT_RESYNC,
    TW_EVENT_LEAVE,  /* Follows every join, and comes before the seat's next one. */
    TW_EVENT_TICKET, /* Made of a join that has a ticket, and applied some ticks before it. */
    TW_EVENT_CAMERA,
    TW_EVENT_STROKE, /* It is owed a result. */
    TW_EVENT_OVERVIEW,
    TW_EVENT_ORDER, /* It is owed a result. */
} tw_event_kind;

/* An event owns what it points to. */
typedef struct {
    tw_event_kind kind;
    tw_seat seat;
    union {
        struct {
            tw_login login; /* Of a join or a ticket. */
            tw_bytes saved; /* Borrowed: the record of its account's body, if there is one. */
        };
        bool dropped; /* A leaver did not choose to go, and may resume. */
        tw_input input;
        tw_stroke stroke;
        tw_unit_order order;
        struct {
            uint32_t sequence, span;
            bool zoomed_out;
            bool free; /* Otherwise it goes back to the body, if there is one. */
            tw_point goal;
        } camera;
        struct {
            tw_action order; /* If that names no ability, `number` does. */
            uint32_t number, epoch;
        } action;
        struct {
            uint32_t sequence;
            tw_chat_scope scope;
            char *text; /* Plain, and not empty. */
        } say;
        struct {
            char *name;
            json_t *data; /* NULL if the client sent none. */
            uint32_t sequence;
        } custom;
    };
} tw_event;

typedef TW_VEC(tw_event) tw_events;

/* A Result that is no part of any frame. */
typedef struct {
    tw_seat seat;
    uint32_t sequence;
    tw_outcome outcome;
    const char *reason; /* NULL, or plain text. Between threads it must be constant. */
} tw_answer;

/* For an event from a client that is not in play: gives the refusal, if it is owed one. */
bool tw_event_is_untimely(const tw_event *event, tw_answer *out);

/* Frees what the event owns. */
void tw_event_clear(tw_event *event);

/* Frees what the events own, and empties the list but keeps its room. */
void tw_events_reset(tw_events *events);

/* Has the world take an action, or refuse it if there is no body, or that has been teleported
 * since it was sent. */
void tw_event_act(const tw_event *event, tw_world *world, tw_avatar *avatar);
