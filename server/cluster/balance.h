/* Which node each map should go to. Every node works this out from its own directory, and does its
 * part: it takes the free maps that fall to it, and hands over those of its own that are to move.
 * A plan that has been partly carried out leads to the rest of itself, so nodes that read the
 * directory at different moments do not work against each other. */
#pragma once
#include "cluster/directory.h"

enum { TW_DRAINED_AT_ONCE = 8 };

typedef struct {
    const tw_lease *lease;
    const tw_node *to;
} tw_transfer;

typedef TW_VEC(tw_transfer) tw_transfers;

/* The caller clears the list. It has:
 * - each free map, for its heir; or else for the node with the fewest, of those that agree with its
 *   last holder or joined after one that drained, if there are any;
 * - each held map that has an heir;
 * - some of a draining node's;
 * - and if nothing else is moving, one map from a node that has two more than another which agrees
 *   with it. Instances and pinned maps are never moved for that. */
tw_transfers tw_balance_plan(const tw_directory *directory);

/* Whether the node may be given that map, were it free. */
bool tw_balance_may_give(const tw_node *node, const tw_lease *lease);
