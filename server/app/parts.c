#include "app/parts.h"

#include "app/handoff.h"
#include "app/share.h"

const tw_part *const tw_parts[] = {&tw_share_part, &tw_handoff_part, NULL};
