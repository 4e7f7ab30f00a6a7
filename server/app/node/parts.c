#include "app/node/parts.h"

#include "app/node/handoff.h"
#include "app/node/share.h"

const tw_part *const tw_parts[] = {&tw_share_part, &tw_handoff_part, NULL};
