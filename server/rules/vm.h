/* One Lua interpreter, held to budgets. It is entered only through tw_vm_run, so any function of
 * this folder that takes a lua_State may raise a Lua error, which skips all C cleanup. */
#pragma once
#include "api/api.h"

#include <lauxlib.h>
#include <lua.h>

enum {
    TW_VM_MAX_STRING_BYTES = 1 << 18,
    TW_VM_BYTES_PER_INSTRUCTION = 8, /* What copying or scanning text is charged. */
};

typedef enum {
    TW_VM_LOADING, /* The top level, which may only define. */
    TW_VM_PLAYING,
    TW_VM_ASKED,   /* A veto, which may only read. */
    TW_VM_KEEPING, /* Our own work on the state, which no budget binds. */
} tw_vm_phase;

/* One entry into the interpreter. They nest, when a row that Lua has called asks for a veto. */
typedef struct {
    tw_vm_phase phase;
    int64_t budget, spent; /* In instructions. */
    char doom[200];        /* Unless "", why it must end, whatever Lua does to go on. */
    uint64_t seen_ns, cpu_since_ns;
} tw_vm_turn;

/* Lets through so many lines of the log, and counts the rest. */
typedef struct {
    double allowance; /* Below zero by the lines that time has not yet paid for. */
    uint64_t tick, withheld;
} tw_vm_quota;

typedef struct {
    lua_State *lua;
    tw_caller caller;
    tw_vm_turn *turn;
    size_t memory_bytes, memory_limit_bytes;
    size_t spared_bytes;     /* Allowed on top of the limit, for the time being. */
    size_t collect_at_bytes; /* Past the limit, if need be, so that collections stay far apart. */
    bool apart;     /* It may be on another thread, so its time is not added to the realm's. */
    bool starved;   /* A turn under way has run out of memory. */
    bool exhausted; /* It is over the limit even between turns. */
    bool over_memory, over_length; /* The allocator may not raise, so it leaves these. */
    TW_VEC(json_t *) held;
    tw_vm_quota printed;
    uint32_t references;
} tw_vm;

/* The interpreter has no globals yet, and one reference. */
tw_vm *tw_vm_create(tw_caller caller, size_t memory_limit_bytes);
tw_vm *tw_vm_retain(tw_vm *vm);
void tw_vm_drop(tw_vm *vm);

static inline tw_vm *tw_vm_of(lua_State *lua) {
    return *(tw_vm **)lua_getextraspace(lua);
}

/* Calls `body` on an empty stack, and adds the instructions that it took to *spent, if given. Any
 * Lua error becomes a failure, with the file and line at which Lua stood. */
tw_status tw_vm_run(tw_vm *vm, tw_vm_phase phase, int64_t budget,
                    void (*body)(lua_State *lua, void *context), void *context, int64_t *spent,
                    tw_error *err);

/* Lets what is in memory now grow a little before it is held against the limit, and adds
 * `spared_bytes` to the limit until the next call. */
void tw_vm_allow_growth(tw_vm *vm, size_t spared_bytes);

/* Counts work done in C as instructions, of about 10 ns each. Raises if the turn must end. */
void tw_vm_charge(lua_State *lua, uint64_t instructions);

static inline void tw_vm_charge_bytes(lua_State *lua, size_t bytes) {
    tw_vm_charge(lua, 1 + bytes / TW_VM_BYTES_PER_INSTRUCTION);
}

/* Raises an error at the innermost line of Lua. */
__attribute__((format(printf, 2, 3))) _Noreturn void tw_vm_raise(lua_State *lua, const char *format,
                                                                 ...);

/* Raises an error at the line where the function at `index` was defined, if it is Lua's. */
_Noreturn void tw_vm_blame(lua_State *lua, int index, const char *message);

/* Whether a message starts as "file:12: " does. */
bool tw_vm_names_a_line(const char *message);

/* Raises unless `bytes` may be the length of a string. */
void tw_vm_check_length(lua_State *lua, size_t bytes);

/* Takes over `json`, so that an error cannot leak it, until the turn ends or tw_vm_release is
 * given a count of `held` from before. Returns it. */
json_t *tw_vm_hold(tw_vm *vm, json_t *json);
void tw_vm_release(tw_vm *vm, size_t count);

/* Whether a line may be logged now. Says how many were not, when one next may. */
bool tw_vm_may_log(tw_vm_quota *quota, const tw_world *world);
