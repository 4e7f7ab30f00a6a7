#include "app/inputs.h"

const tw_method *const tw_input_groups[] = {tw_roster_inputs, NULL};
