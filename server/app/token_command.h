/* Making tickets from the command line. */
#pragma once
#include "app/command.h"

tw_status tw_command_token(int argc, char **argv, tw_error *err);
