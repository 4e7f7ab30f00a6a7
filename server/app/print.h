/* Shows results to people. Whatever text they hold is made plain, so it cannot drive a terminal. */
#pragma once
#include <jansson.h>
#include <stdio.h>

/* A list of objects as a table, an object as named lines, and a list of lists as a grid. */
void tw_print_result(FILE *out, json_t *result);

/* One line of JSON, for scripts. */
void tw_print_json(FILE *out, const json_t *result);

/* What tw_rpc_describe gives, as Markdown that reads well as text. */
void tw_print_methods(FILE *out, json_t *methods);

/* A measured figure to two decimals, which is all that it means. */
double tw_print_rounded(double figure);
