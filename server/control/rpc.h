/* Tables of methods. Checking, dispatch and help all come from the rows. */
#pragma once
#include "base/buffer.h"
#include "base/error.h"

#include <jansson.h>
#include <stdbool.h>

typedef enum {
    TW_PARAM_TEXT,
    TW_PARAM_PATH,  /* Text, which `ctl` makes absolute. */
    TW_PARAM_TEXTS, /* A list of such text, or one text with commas between the items. */
    TW_PARAM_INTEGER,
    TW_PARAM_NUMBER,
    TW_PARAM_BOOL,
    TW_PARAM_OBJECT,
    TW_PARAM_ANY
} tw_param_type;

/* What people call those, as choices. */
#define TW_PARAM_TYPE_NAMES "text|path|list|integer|number|boolean|object|any"

typedef struct {
    const char *name;
    tw_param_type type;
    bool required;
    double low, high; /* Bounds on a number, or on the bytes of text, which is one plain line. */
    const char *summary;
    const char *choices; /* All that text may be, such as "ally|enemy". NULL for anything. */
    bool nullable;       /* Though it is required, it may be given as null. */
} tw_param;

enum { TW_METHOD_MAX_PARAMS = 48 };

typedef enum {
    TW_CHANGES, /* The game. It is answered once that is saved. */
    TW_READS,
    TW_DEFINES,   /* A change that rules may make only as they load. */
    TW_OPERATES,  /* The process, and nothing that is saved. */
    TW_PROMISES,  /* The same, slowly. Its result is an empty object, for tw_promise_settle. */
    TW_SUBSCRIBES /* The connection then follows the feed, from the result's `after`. */
} tw_effect;

typedef struct {
    const char *name, *summary;
    const char *example; /* Its parameters, as `tileward ctl` takes them. */
    const char *returns; /* Its result's type, as LuaLS spells it. NULL if it has none. */
    tw_effect effect;
    tw_param params[TW_METHOD_MAX_PARAMS];
    /* `params` has been checked against the row. *result, if set, passes to the caller. */
    tw_status (*run)(void *context, const json_t *params, json_t **result, tw_error *err);
} tw_method;

#define TW_EACH_PARAM(param, method)                                                               \
    for (const tw_param *param = (method)->params;                                                 \
         param < (method)->params + TW_METHOD_MAX_PARAMS && param->name; param++)

typedef TW_VEC(const tw_method *) tw_method_list;

typedef struct {
    struct tw_rpc_table {
        const tw_method *const *groups; /* Ends with NULL, and each group with a nameless row. */
        void *context;
    } tables[3];
    /* Methods that come and go while the program runs. May be zeroed. */
    struct {
        void *context;
        /* Appends their rows, each name once. */
        void (*list)(void *context, tw_method_list *out);
        /* Runs one of those. It checks `params` itself, which may be NULL. */
        tw_status (*run)(void *context, const char *name, json_t *params, json_t **result,
                         tw_error *err);
    } added;
    /* Told of each call once it has run. May be zeroed. */
    struct {
        void *context;
        void (*after)(void *context, const tw_method *method, const json_t *params,
                      tw_status status);
    } witness;
} tw_rpc;

/* Fails, suggesting the nearest, if no method has that name. */
tw_status tw_rpc_find(const tw_rpc *rpc, const char *name, const tw_method **out, tw_error *err);

/* The row of that name in a group, or NULL. */
const tw_method *tw_rpc_row(const tw_method *group, const char *name);

/* NULL if the method has no such parameter. */
const tw_param *tw_rpc_param(const tw_method *method, const char *name);

/* Fails unless `params` are as the row says. Where it has TW_PARAM_TEXTS, they are then a list. */
tw_status tw_rpc_check(const tw_method *method, json_t *params, tw_error *err);

/* Checks `params`, which may be NULL, and runs a method that tw_rpc_find gave. */
tw_status tw_rpc_run(const tw_rpc *rpc, const tw_method *method, json_t *params, json_t **result,
                     tw_error *err);

/* Describes every method, or just `only`. The caller owns the list. */
json_t *tw_rpc_describe(const tw_rpc *rpc, const tw_method *only);

/* Each reads a checked parameter, or gives `absent`. */
const char *tw_rpc_text(const json_t *params, const char *name, const char *absent);
double tw_rpc_number(const json_t *params, const char *name, double absent);
bool tw_rpc_flag(const json_t *params, const char *name, bool absent);

/* Whether the parameter is there, and is not null. */
bool tw_rpc_has(const json_t *params, const char *name);

/* Where `text` stands among `choices`, from 0; or -1. */
int tw_rpc_choice(const char *choices, const char *text);

/* The parameter that every method which changes the game takes, besides those of its row. */
#define TW_RPC_KEY "idempotency_key"

enum { TW_RPC_NO_METHOD = -32601, TW_RPC_BAD_PARAMS = -32602 };

/* Enough digits for any position, and few enough that 0.1 is written so. */
#define TW_RPC_JSON_FLAGS (JSON_ENCODE_ANY | (size_t)JSON_REAL_PRECISION(15))
