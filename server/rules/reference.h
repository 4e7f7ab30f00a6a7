/* What rules can use, written out from the rows of api.h and hooks.h. */
#pragma once
#include <stdio.h>

/* The whole of docs/lua.md. */
void tw_reference_print_manual(FILE *out);

/* The whole of docs/tileward.d.lua, for the Lua language server. */
void tw_reference_print_annotations(FILE *out);
