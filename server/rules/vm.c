#include "rules/vm.h"

#include "base/log.h"
#include "base/text.h"
#include "base/time.h"

#include <inttypes.h>
#include <time.h>

enum {
    HOOK_INSTRUCTIONS = 128,
    ENTRY_INSTRUCTIONS = HOOK_INSTRUCTIONS / 2, /* Stands for those after the last hook. */
    /* Shorter strings are shared, so whether one is allocated depends on the collector. */
    LONG_STRING_BYTES = 128,
    STRING_HEAD_BYTES = 25,
    GC_PAUSE_PERCENT = 150,
};

/* Some single instructions, such as comparing long strings, take far longer than they are counted
 * for. The watchdog ends a turn that has had this much processor time, which no honest one has. */
enum { WATCHDOG_NS = 250 * TW_NS_PER_MS, WATCHDOG_NS_PER_INSTRUCTION = 500 };

static void count_instructions(lua_State *lua, lua_Debug *where) {
    (void)where;
    tw_vm_charge(lua, HOOK_INSTRUCTIONS);
}

static void hook_every(lua_State *lua, int instructions) {
    lua_sethook(lua, count_instructions, LUA_MASKCOUNT, instructions);
}

static bool is_bounded(const tw_vm *vm) {
    return vm->turn && vm->turn->phase != TW_VM_KEEPING;
}

static size_t allowed_bytes(const tw_vm *vm) {
    return vm->memory_limit_bytes + vm->spared_bytes;
}

/* Going over a limit is noted for the next charge, which knows the line and can first collect
 * garbage. Only what would go far over is refused here. */
static void *allocate(void *context, void *block, size_t old_size, size_t size) {
    tw_vm *vm = context;
    bool is_string = !block && old_size == LUA_TSTRING;
    if (!block) old_size = 0;
    size_t total = vm->memory_bytes - old_size + size;
    if (size > old_size && is_bounded(vm)) {
        if (total > allowed_bytes(vm) + vm->memory_limit_bytes) return NULL;
        vm->over_memory |= total > vm->collect_at_bytes;
        if (is_string && size > LONG_STRING_BYTES)
            vm->turn->spent += (int64_t)(size / TW_VM_BYTES_PER_INSTRUCTION);
        if (is_string && size > TW_VM_MAX_STRING_BYTES + STRING_HEAD_BYTES) {
            vm->over_length = true;
            hook_every(vm->lua, 1);
        }
    }
    vm->memory_bytes = total;
    if (size) return tw_allocated(realloc(block, size));
    free(block);
    return NULL;
}

void tw_vm_allow_growth(tw_vm *vm, size_t spared_bytes) {
    vm->spared_bytes = spared_bytes;
    vm->collect_at_bytes = TW_MAX(allowed_bytes(vm), vm->memory_bytes + vm->memory_limit_bytes / 8);
}

static void format_here(lua_State *lua, char *out, size_t room, const char *message) {
    enum { MAX_LEVELS = 16 };
    lua_Debug frame;
    for (int level = 0; level < MAX_LEVELS && lua_getstack(lua, level, &frame); level++) {
        lua_getinfo(lua, "Sl", &frame);
        if (frame.currentline <= 0) continue;
        tw_text_format(out, room, "%s:%d: %s", frame.short_src, frame.currentline, message);
        return;
    }
    tw_text_format(out, room, "%s", message);
}

static void locate(void *lua, tw_error *warning) {
    tw_error cause = *warning;
    format_here(lua, warning->message, sizeof warning->message, cause.message);
}

tw_vm *tw_vm_create(tw_caller caller, size_t memory_limit_bytes) {
    tw_vm *vm = tw_alloc(1, sizeof *vm);
    *vm = (tw_vm){.caller = caller, .memory_limit_bytes = memory_limit_bytes, .references = 1};
    tw_vm_allow_growth(vm, 0);
    vm->lua = tw_allocated(lua_newstate(allocate, vm));
    *(tw_vm **)lua_getextraspace(vm->lua) = vm;
    vm->caller.locate = locate;
    vm->caller.site = vm->lua;
    lua_gc(vm->lua, LUA_GCINC, GC_PAUSE_PERCENT, 0, 0);
    return vm;
}

tw_vm *tw_vm_retain(tw_vm *vm) {
    vm->references++;
    return vm;
}

void tw_vm_drop(tw_vm *vm) {
    if (--vm->references) return;
    lua_close(vm->lua);
    tw_vec_clear(&vm->held);
    free(vm);
}

static _Noreturn void raise_text(lua_State *lua, const char *text) {
    lua_checkstack(lua, 1);
    lua_pushstring(lua, text);
    lua_error(lua);
    abort();
}

void tw_vm_raise(lua_State *lua, const char *format, ...) {
    tw_error cause, placed;
    va_list args;
    va_start(args, format);
    vsnprintf(cause.message, sizeof cause.message, format, args);
    va_end(args);
    format_here(lua, placed.message, sizeof placed.message, cause.message);
    raise_text(lua, placed.message);
}

void tw_vm_blame(lua_State *lua, int index, const char *message) {
    lua_Debug function = {0};
    lua_pushvalue(lua, index);
    if (lua_isfunction(lua, -1)) lua_getinfo(lua, ">S", &function);
    if (function.linedefined <= 0) tw_vm_raise(lua, "%s", message);
    raise_text(
        lua, lua_pushfstring(lua, "%s:%d: %s", function.short_src, function.linedefined, message));
}

void tw_vm_check_length(lua_State *lua, size_t bytes) {
    if (bytes > TW_VM_MAX_STRING_BYTES)
        tw_vm_raise(lua, "a string is longer than the limit of %d bytes", TW_VM_MAX_STRING_BYTES);
}

/* The processor's clock takes a system call, so it is read only when a cheap one has moved. */
static bool is_stalled(tw_vm_turn *turn) {
    uint64_t now_ns = tw_time_ns(CLOCK_MONOTONIC_COARSE), seen_ns = turn->seen_ns;
    turn->seen_ns = now_ns;
    if (!seen_ns || now_ns == seen_ns) return false;
    uint64_t cpu_ns = tw_time_ns(CLOCK_THREAD_CPUTIME_ID);
    if (!turn->cpu_since_ns) turn->cpu_since_ns = cpu_ns;
    return (int64_t)(cpu_ns - turn->cpu_since_ns) >
           WATCHDOG_NS + WATCHDOG_NS_PER_INSTRUCTION * turn->budget;
}

static bool is_out_of_memory(tw_vm *vm) {
    lua_gc(vm->lua, LUA_GCCOLLECT);
    vm->over_memory = false;
    tw_vm_allow_growth(vm, vm->spared_bytes);
    return vm->memory_bytes > allowed_bytes(vm);
}

static void starve(tw_vm *vm, char *out, size_t room) {
    vm->starved = true;
    tw_text_format(out, room, "the rules need more than their %zu MB of memory (rules.memory_mb)",
                   vm->memory_limit_bytes >> 20);
}

static bool must_end(tw_vm *vm, bool watch, char *cause, size_t room) {
    if (vm->over_length)
        tw_text_format(cause, room, "a string is longer than the limit of %d bytes",
                       TW_VM_MAX_STRING_BYTES);
    else if (vm->turn->spent > vm->turn->budget)
        tw_text_format(cause, room, "the call has used up its %" PRId64 " instructions",
                       vm->turn->budget);
    else if (vm->over_memory && is_out_of_memory(vm))
        starve(vm, cause, room);
    else if (watch && is_stalled(vm->turn))
        tw_text_format(cause, room, "the call has held up the server for too long");
    else
        return false;
    return true;
}

void tw_vm_charge(lua_State *lua, uint64_t instructions) {
    tw_vm *vm = tw_vm_of(lua);
    tw_vm_turn *turn = vm->turn;
    if (turn->phase == TW_VM_KEEPING) return;
    if (!*turn->doom) {
        int64_t before = turn->spent;
        turn->spent += (int64_t)TW_MIN(instructions, (uint64_t)turn->budget + 1);
        bool watch = before / HOOK_INSTRUCTIONS != turn->spent / HOOK_INSTRUCTIONS;
        char cause[100];
        if (!must_end(vm, watch, cause, sizeof cause)) return;
        format_here(lua, turn->doom, sizeof turn->doom, cause);
        turn->spent = turn->budget;
        hook_every(lua, 1); /* So that no handler of the error gets anywhere. */
    }
    raise_text(lua, turn->doom);
}

bool tw_vm_names_a_line(const char *message) {
    const char *colon = strchr(message, ':');
    size_t digits = colon ? strspn(colon + 1, "0123456789") : 0;
    return digits && colon[digits + 1] == ':' && colon[digits + 2] == ' ';
}

/* Runs where the error was raised, before the stack unwinds. */
static int place_error(lua_State *lua) {
    const char *message = lua_isstring(lua, 1)
                              ? lua_tostring(lua, 1)
                              : lua_pushfstring(lua, "error of type %s", luaL_typename(lua, 1));
    if (tw_vm_names_a_line(message)) return 1;
    tw_error placed;
    format_here(lua, placed.message, sizeof placed.message, message);
    lua_pushstring(lua, placed.message);
    return 1;
}

typedef struct {
    void (*body)(lua_State *lua, void *context);
    void *context;
} errand;

static int run_errand(lua_State *lua) {
    const errand *job = lua_touserdata(lua, 1);
    lua_pop(lua, 1);
    job->body(lua, job->context);
    return 0;
}

tw_status tw_vm_run(tw_vm *vm, tw_vm_phase phase, int64_t budget,
                    void (*body)(lua_State *lua, void *context), void *context, int64_t *spent,
                    tw_error *err) {
    lua_State *lua = vm->lua;
    if (!lua_checkstack(lua, 3)) return tw_fail(err, TW_ERR_LIMIT, "stack overflow");
    int top = lua_gettop(lua);
    size_t held = vm->held.count;
    tw_vm_turn turn = {phase, budget, ENTRY_INSTRUCTIONS}, *outer = vm->turn;
    vm->turn = &turn;
    hook_every(lua, HOOK_INSTRUCTIONS); /* It counts afresh, so no turn depends on the last. */
    lua_pushcfunction(lua, place_error);
    lua_pushcfunction(lua, run_errand);
    lua_pushlightuserdata(lua, &(errand){body, context});
    uint64_t start_ns = tw_time_ns(CLOCK_MONOTONIC);
    int outcome = lua_pcall(lua, 1, 0, top + 1);
    if (!outer && !vm->apart)
        vm->caller.realm->scripts.time_ns += tw_time_ns(CLOCK_MONOTONIC) - start_ns;
    if (outcome == LUA_ERRMEM && !*turn.doom) {
        starve(vm, turn.doom, sizeof turn.doom);
        turn.spent = budget;
    }
    if (outcome != LUA_OK)
        tw_error_set(err, (tw_place){0}, "%s", *turn.doom ? turn.doom : lua_tostring(lua, -1));
    lua_settop(lua, top);
    tw_vm_release(vm, held);
    vm->over_length = false;
    vm->turn = outer;
    if (spent) *spent += turn.spent;
    if (outer) {
        outer->spent += turn.spent;
        hook_every(lua, HOOK_INSTRUCTIONS);
    } else if (vm->starved) {
        vm->starved = false;
        vm->exhausted = is_out_of_memory(vm);
    }
    return outcome == LUA_OK ? TW_OK : *turn.doom ? TW_ERR_LIMIT : TW_ERR_FORMAT;
}

json_t *tw_vm_hold(tw_vm *vm, json_t *json) {
    tw_vec_push(&vm->held, json);
    return json;
}

void tw_vm_release(tw_vm *vm, size_t count) {
    while (vm->held.count > count) json_decref(tw_vec_pop(&vm->held));
}

bool tw_vm_may_log(tw_vm_quota *quota, const tw_world *world) {
    enum { BURST_LINES = 50, LINES_PER_S = 5 };
    double seconds = (double)(world->tick - quota->tick) / world->config.tick_rate;
    quota->allowance = TW_MIN(quota->allowance + seconds * LINES_PER_S, 0);
    quota->tick = world->tick;
    if (quota->allowance - 1 < -BURST_LINES) {
        quota->withheld++;
        return false;
    }
    quota->allowance--;
    if (quota->withheld) {
        tw_log(TW_LOG_WARNING, "map %s: %" PRIu64 " lines from its rules were left out",
               world->map->name, quota->withheld);
        quota->allowance--;
    }
    quota->withheld = 0;
    return true;
}
