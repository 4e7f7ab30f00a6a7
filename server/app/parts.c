#include "app/parts.h"

#include "app/handoff.h"

const tw_part *const tw_parts[] = {&tw_handoff_part, NULL};
