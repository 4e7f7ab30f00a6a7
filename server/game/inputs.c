#include "game/inputs.h"

#include "game/share_inputs.h"

const tw_method *const tw_input_groups[] = {tw_roster_inputs, tw_handoff_inputs, tw_share_inputs,
                                            NULL};
