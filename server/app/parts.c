#include "app/parts.h"

const tw_part *const tw_parts[] = {NULL};
