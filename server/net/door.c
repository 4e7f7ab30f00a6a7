#include "net/door.h"

#include "base/random.h"
#include "base/table.h"
#include "base/time.h"
#include "net/allowance.h"

#include <uv.h>

_Static_assert(TW_ROLE_WATCHER == (int)TILEWARD__ROLE__ROLE_WATCHER &&
                   TW_ROLE_ADMIN == (int)TILEWARD__ROLE__ROLE_ADMIN,
               "roles are sent as they are");

/* Addresses that hash alike share a rate, so that no number of them takes more memory. */
enum { RATE_BUCKETS = 1 << 16 };

struct tw_door {
    tw_door_config config;
    struct {
        tw_pass_secret secret;
        uint64_t salt, login_salt, last_pass;
    } random;

    uv_rwlock_t keyring_lock; /* Guards the next two, and the secret and the last pass above. */
    tw_keyring keyring;
    bool in_cluster;

    uv_mutex_t crowd_lock;
    tw_table open; /* How many connections each household has, if any. */
    uint64_t allowances_us[RATE_BUCKETS];
};

tw_status tw_door_create(const tw_door_config *config, tw_door **out, tw_error *err) {
    tw_door *door = tw_alloc(1, sizeof *door);
    int failure = uv_random(NULL, NULL, &door->random, sizeof door->random, 0, NULL);
    if (failure) {
        free(door);
        return tw_fail(err, TW_ERR_SYSTEM, "no randomness: %s", uv_strerror(failure));
    }
    door->config = *config;
    door->config.audience = tw_strdup(config->audience);
    uv_rwlock_init(&door->keyring_lock);
    uv_mutex_init(&door->crowd_lock);
    *out = door;
    return TW_OK;
}

void tw_door_destroy(tw_door *door) {
    if (!door) return;
    free((char *)door->config.audience);
    tw_keyring_clear(&door->keyring);
    tw_table_clear(&door->open);
    uv_rwlock_destroy(&door->keyring_lock);
    uv_mutex_destroy(&door->crowd_lock);
    free(door);
}

void tw_door_set_keyring(tw_door *door, tw_keyring keyring) {
    uv_rwlock_wrlock(&door->keyring_lock);
    tw_keyring_clear(&door->keyring);
    door->keyring = keyring;
    uv_rwlock_wrunlock(&door->keyring_lock);
}

size_t tw_door_secret_count(tw_door *door) {
    uv_rwlock_rdlock(&door->keyring_lock);
    size_t count = door->keyring.count;
    uv_rwlock_rdunlock(&door->keyring_lock);
    return count;
}

void tw_door_join_cluster(tw_door *door, const tw_pass_secret *secret) {
    uv_rwlock_wrlock(&door->keyring_lock);
    door->random.secret = *secret;
    door->in_cluster = true;
    uv_rwlock_wrunlock(&door->keyring_lock);
}

/* The key of passes that goes with one of the tickets' secrets. Call with the lock held. */
static tw_pass_secret pass_secret(const tw_door *door, size_t index) {
    return tw_pass_derive(&door->random.secret, door->keyring.secrets[index]);
}

char *tw_door_make_pass(tw_door *door, const tw_login *login, bool unspent) {
    uv_rwlock_wrlock(&door->keyring_lock);
    tw_pass_secret secret = pass_secret(door, 0);
    uint64_t digest = tw_mix(++door->random.last_pass);
    uv_rwlock_wrunlock(&door->keyring_lock);
    int64_t now_ms = tw_time_now_ms();
    tw_login bearer = {login->name, login->map,  login->account, login->guild,
                       login->role, login->stub, login->resumes};
    if (!unspent) bearer.stub = (tw_stub){digest, now_ms + TW_PASS_LIFE_MS};
    return tw_pass_make(&secret, &bearer, now_ms);
}

bool tw_door_takes_guests(const tw_door *door) {
    return door->config.guests != TW_GUESTS_NEVER;
}

static bool is_unlimited(tw_peer peer) {
    return tw_peer_is_local(peer) || peer.is_proxy;
}

const char *tw_door_enter(tw_door *door, tw_peer peer, uint64_t now_ms) {
    if (is_unlimited(peer)) return NULL;
    uint64_t household = tw_peer_household(peer, door->random.salt);
    const char *refusal = NULL;
    uv_mutex_lock(&door->crowd_lock);
    uint32_t open = tw_table_get_number(&door->open, household);
    if (open >= door->config.connections_per_address)
        refusal = "this address has its limit of connections";
    else if (!tw_allowance_spend(&door->allowances_us[household % RATE_BUCKETS], 1,
                                 door->config.connects_per_address_s, now_ms, now_ms))
        refusal = "this address is connecting too often";
    else
        tw_table_put_number(&door->open, household, open + 1);
    uv_mutex_unlock(&door->crowd_lock);
    return refusal;
}

void tw_door_exit(tw_door *door, tw_peer peer) {
    if (is_unlimited(peer)) return;
    uint64_t household = tw_peer_household(peer, door->random.salt);
    uv_mutex_lock(&door->crowd_lock);
    uint32_t open = tw_table_get_number(&door->open, household);
    if (open > 1)
        tw_table_put_number(&door->open, household, open - 1);
    else
        tw_table_remove(&door->open, household);
    uv_mutex_unlock(&door->crowd_lock);
}

static tw_status read_ticket(tw_door *door, const char *text, tw_login *login, tw_error *err) {
    tw_ticket_terms terms = {door->config.audience, tw_time_now_ms(),
                             (int64_t)door->config.longest_ticket_s * 1000};
    tw_ticket ticket;
    uv_rwlock_rdlock(&door->keyring_lock);
    tw_status status = tw_ticket_read(text, &door->keyring, &terms, &ticket, err);
    uv_rwlock_rdunlock(&door->keyring_lock);
    TW_TRY(status);
    bool as_guest = ticket.name && tw_login_is_guest_name(ticket.name);
    *login = tw_login_copy(&(tw_login){.name = as_guest ? NULL : (char *)ticket.name,
                                       .map = (char *)ticket.map,
                                       .account = (char *)ticket.account,
                                       .guild = (char *)ticket.guild,
                                       .role = (tw_role)ticket.role,
                                       .stub = {ticket.digest, ticket.expires_ms}});
    json_decref(ticket.claims);
    return TW_OK;
}

static tw_status check_guest(const tw_door *door, tw_peer peer, tw_error *err) {
    enum tw_guest_policy guests = door->config.guests;
    if (guests == TW_GUESTS_NEVER || (guests == TW_GUESTS_LOCAL && !tw_peer_is_local(peer)))
        return tw_fail(err, TW_ERR_BLOCKED, "a ticket is needed");
    return TW_OK;
}

/* A pass gives no right that a Hello could not: to a new guest, or where there are no tickets. */
static tw_status read_pass(tw_door *door, const char *pass, tw_peer peer, tw_login *login,
                           tw_error *err) {
    tw_pass_secret secrets[TW_KEYRING_MAX_SECRETS];
    uv_rwlock_rdlock(&door->keyring_lock);
    bool has_tickets = door->keyring.count > 0;
    size_t count = TW_MAX(door->keyring.count, 1);
    for (size_t i = 0; i < count; i++) secrets[i] = pass_secret(door, i);
    uv_rwlock_rdunlock(&door->keyring_lock);
    TW_TRY(tw_pass_read(secrets, count, pass, tw_time_now_ms(), login, err));
    tw_status status = TW_OK;
    if (!has_tickets && !login->resumes && (login->account || login->role != TW_ROLE_PLAYER))
        status = tw_fail(err, TW_ERR_BLOCKED, "this node has no secret, and takes only guests");
    else if (!login->account && !login->resumes)
        status = check_guest(door, peer, err);
    if (status != TW_OK) tw_login_clear(login);
    return status;
}

static tw_status read_guest(tw_door *door, const Tileward__Hello *hello, tw_peer peer,
                            tw_login *login, tw_error *err) {
    TW_TRY(check_guest(door, peer, err));
    /* Where there are tickets, any name may be that of a player who has yet to come. */
    *login = tw_login_copy(
        &(tw_login){.name = tw_door_secret_count(door) ? NULL : hello->name, .map = hello->map});
    return TW_OK;
}

tw_status tw_door_identify(tw_door *door, const Tileward__Hello *hello, tw_peer peer, tw_seat seat,
                           tw_login *login, Tileward__Welcome *welcome, tw_error *err) {
    uv_rwlock_rdlock(&door->keyring_lock);
    tw_pass_secret secret = door->random.secret;
    bool in_cluster = door->in_cluster;
    uv_rwlock_rdunlock(&door->keyring_lock);
    const char *ticket = hello->ticket;
    TW_TRY(*hello->resume_key         ? tw_pass_read_key(&secret, hello->resume_key, login, err)
           : tw_pass_is_meant(ticket) ? read_pass(door, ticket, peer, login, err)
           : *ticket                  ? read_ticket(door, ticket, login, err)
                                      : read_guest(door, hello, peer, login, err));
    login->host = peer.host;
    /* Other nodes, and later runs of this one, have seats of the same numbers. */
    if (in_cluster) login->id = tw_mix(tw_login_id_of(seat) ^ door->random.login_salt);
    /* A key lasts as long as its login, or a client that missed a Welcome would be left with none.
     */
    welcome->resume_key = tw_pass_make_key(&secret, tw_login_id_in(login, seat), login->role);
    welcome->role = (Tileward__Role)login->role;
    welcome->grace_ms = door->config.grace_ms;
    return TW_OK;
}
