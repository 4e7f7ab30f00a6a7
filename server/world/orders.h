/* What players tell the entities that they own to do. */
#pragma once
#include "base/archive.h"
#include "world/post.h"

/* As the protocol numbers them. */
typedef enum { TW_COMMAND_RULES, TW_COMMAND_MARCH, TW_COMMAND_RECALL, TW_COMMAND_HALT } tw_command;

typedef struct {
    uint32_t sequence;
    tw_command command;
    tw_entity_id entity;
    tw_entity_id target; /* If this is not 0, it overrules the cell. */
    bool has_cell;
    tw_point cell;
    char *purpose; /* Plain text, which may be empty. */
} tw_unit_order;

/* Obeys at once, unless the order or the rules forbid it, and queues the `order` hook. Call between
 * steps. A refusal is posted to the client; telling it of TW_DONE is the caller's business. */
tw_outcome tw_orders_give(tw_world *world, tw_avatar *avatar, const tw_unit_order *order);

/* Takes up a whole archive or part. The caller frees a `purpose` that has been read. */
void tw_unit_order_archive(tw_archive *archive, tw_unit_order *order);
