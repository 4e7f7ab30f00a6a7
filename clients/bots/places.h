/* Where the addresses that bots are given lead. Each is looked up for all of them, now and then. */
#pragma once
#include "base/error.h"
#include "base/vec.h"

#include <stdint.h>
#include <sys/socket.h>

enum { TW_BOT_ADDRESS_MAX_BYTES = 1024 };

typedef struct {
    struct sockaddr_storage socket;
    /* Of a WebSocket. Both are "" for plain TCP. */
    char host[TW_BOT_ADDRESS_MAX_BYTES], path[TW_BOT_ADDRESS_MAX_BYTES];
} tw_bot_place;

/* May block. */
typedef tw_status tw_bot_locate(const char *address, tw_bot_place *out, tw_error *err);

typedef struct tw_bot_lookup tw_bot_lookup;

/* Zeroed but for `locate`, it is ready. */
typedef struct {
    tw_bot_locate *locate;
    TW_VEC(tw_bot_lookup *) lookups;
} tw_bot_places;

/* The place lasts until `places` is cleared. Fails as `locate` last did for that address. */
tw_status tw_bot_places_find(tw_bot_places *places, const char *address, uint64_t now_us,
                             const tw_bot_place **out, tw_error *err);
void tw_bot_places_clear(tw_bot_places *places);
