#include "c/tether.h"

#include "base/text.h"
#include "base/time.h"

#include <inttypes.h>

enum {
    FIRST_RETRY_US = 100 * TW_US_PER_MS,
    LONGEST_RETRY_US = 1000 * TW_US_PER_MS,
    /* A server speaks once a second. With another to turn to, little is lost by giving up early. */
    NODE_SILENCE_US = 3000 * TW_US_PER_MS,
    SILENCE_US = 15000 * TW_US_PER_MS,
    QUIET_US = 1500 * TW_US_PER_MS,
    HELD_UP_US = 1000 * TW_US_PER_MS,
    SHUN_US = 5000 * TW_US_PER_MS,
    STRAYS_US = 10000 * TW_US_PER_MS,
    TAKEOVER_US = 30000 * TW_US_PER_MS, /* A body's grace begins only when its map runs again. */
    PROMPT_HOPS = 3,
    MAX_NODES = 1024,
};

static void replace(char **kept, const char *text) {
    char *old = *kept;
    *kept = tw_strdup_or_null(text);
    free(old);
}

static tw_tether_paper *shown(const tw_tether *tether) {
    return &tether->papers.items[tether->papers.count - 1];
}

/* Takes the place of any other of its kind, but for the one at the bottom. */
static void add_paper(tw_tether *tether, tw_tether_paper paper) {
    size_t kept = 0;
    TW_EACH (each, &tether->papers) {
        if (kept && each->kind == paper.kind)
            free(each->text);
        else
            tether->papers.items[kept++] = *each;
    }
    tether->papers.count = kept;
    tw_vec_push(&tether->papers, paper);
}

void tw_tether_end(tw_tether *tether) {
    while (tether->papers.count) free(tw_vec_pop(&tether->papers).text);
    replace(&tether->offered_key, NULL);
}

void tw_tether_init(tw_tether *tether, const tw_tether_config *config, uint64_t now_us) {
    *tether = (tw_tether){.name = tw_strdup_or_null(config->name),
                          .map = tw_strdup_or_null(config->map),
                          .websocket = config->websocket,
                          .heard_us = now_us,
                          .polled_us = now_us,
                          .random.state = now_us};
    for (const char *const *each = config->addresses; each && *each; each++)
        tw_vec_push(&tether->addresses, tw_strdup(*each));
    if (!tether->addresses.count) tw_vec_push(&tether->addresses, tw_strdup(""));
    tether->given = tether->addresses.count;
    tether->address = tw_strdup(tether->addresses.items[0]);
    add_paper(tether, (tw_tether_paper){TW_PAPER_FIRST, tw_strdup_or_null(config->ticket)});
}

void tw_tether_clear(tw_tether *tether) {
    tw_tether_end(tether);
    tw_vec_clear(&tether->papers);
    TW_EACH (address, &tether->addresses) free(*address);
    tw_vec_clear(&tether->addresses);
    free(tether->name);
    free(tether->map);
    free(tether->address);
    free(tether->shunned);
}

void tw_tether_introduce(const tw_tether *tether, Tileward__Hello *hello) {
    const tw_tether_paper *paper = shown(tether);
    *(paper->kind == TW_PAPER_KEY ? &hello->resume_key : &hello->ticket) = paper->text;
    if (paper->kind != TW_PAPER_FIRST) return;
    hello->name = tether->name;
    hello->map = tether->map;
}

static bool is_secure(const char *address) {
    return tw_text_starts_with(address, "wss://");
}

/* NULL if it has none of use. Papers that have gone over TLS are never sent without it. */
static const char *address_of(const tw_tether *tether, const Tileward__Node *node) {
    const char *address = !node ? "" : tether->websocket ? node->websocket : node->address;
    bool safe = is_secure(address) || !is_secure(tether->addresses.items[0]);
    return *address && safe && tw_text_is_plain(address) ? address : NULL;
}

static bool was_given(const tw_tether *tether, const char *address) {
    for (size_t i = 0; i < tether->given; i++)
        if (strcmp(tether->addresses.items[i], address) == 0) return true;
    return false;
}

static void take_welcome(tw_tether *tether, const Tileward__Welcome *welcome) {
    tether->grace_us = (uint64_t)welcome->grace_ms * TW_US_PER_MS;
    replace(&tether->offered_key, welcome->resume_key);
    /* So that the clients of a lost node turn to different ones, and at different times. */
    for (const char *at = welcome->resume_key; *at; at++)
        tether->random.state = tw_mix(tether->random.state + (uint8_t)*at);
    if (!welcome->n_nodes) return;
    tether->clustered = true;
    while (tether->addresses.count > tether->given) free(tw_vec_pop(&tether->addresses));
    for (size_t i = 0; i < TW_MIN(welcome->n_nodes, (size_t)MAX_NODES); i++) {
        const char *address = address_of(tether, welcome->nodes[i]);
        if (address && !was_given(tether, address))
            tw_vec_push(&tether->addresses, tw_strdup(address));
    }
}

static void arrive(tw_tether *tether, uint64_t now_us) {
    if (tether->away && tether->has_been_in) {
        tether->tally.handoffs += tether->handing_off;
        tether->tally.resumes += !tether->handing_off;
        tether->tally.failovers += !tether->handing_off && tether->clustered;
        tether->tally.gap_us = now_us - tether->gap_from_us;
    }
    tether->inside = tether->has_been_in = true;
    tether->away = false;
    tether->tries = tether->hops = 0;
    tether->turn = tw_random_below(&tether->random, (uint32_t)tether->addresses.count);
}

static void adopt_key(tw_tether *tether) {
    char *key = tw_strdup(tether->offered_key);
    tw_tether_end(tether);
    add_paper(tether, (tw_tether_paper){TW_PAPER_KEY, key});
}

static tw_status take_redirect(tw_tether *tether, const Tileward__Redirect *redirect,
                               uint64_t now_us, tw_error *err) {
    const char *address = redirect ? address_of(tether, redirect->node) : NULL;
    if (!address) {
        tw_tether_end(tether);
        return tw_fail(err, TW_ERR_SYSTEM, "redirected to a node that has no %s address",
                       !tether->websocket                      ? "TCP"
                       : is_secure(tether->addresses.items[0]) ? "wss://"
                                                               : "WebSocket");
    }
    tether->clustered = true;
    tether->ending = TW_TETHER_REDIRECTED;
    tether->tally.redirects++;
    replace(&tether->address, address);
    if (*redirect->ticket)
        add_paper(tether, (tw_tether_paper){TW_PAPER_PASS, tw_strdup(redirect->ticket)});
    if (tether->inside)
        tether->gap_from_us = now_us - TW_MIN(now_us, (uint64_t)redirect->waited_ms * TW_US_PER_MS);
    return TW_OK;
}

static bool will_pass(const tw_tether *tether, Tileward__Reason reason, uint64_t now_us) {
    switch (reason) {
    case TILEWARD__REASON__REASON_UNAVAILABLE: return true;
    case TILEWARD__REASON__REASON_SHUTDOWN:
        return tether->addresses.count > 1 && (tether->clustered || !tether->has_been_in);
    /* It may yet have room within the grace period. */
    case TILEWARD__REASON__REASON_FULL: return tether->away && tether->has_been_in;
    /* A node that thaws may read a Hello that was given up on, after the one that got in. If it was
     * another login, the key is refused. */
    case TILEWARD__REASON__REASON_REPLACED: return now_us < tether->strays_until_us;
    default: return tw_wire_may_resume(reason);
    }
}

static tw_status take_goodbye(tw_tether *tether, const Tileward__Goodbye *goodbye, uint64_t now_us,
                              tw_error *err) {
    Tileward__Reason reason = goodbye->reason;
    if (!tw_wire_may_resume(reason)) replace(&tether->offered_key, NULL);
    tether->clustered |= reason == TILEWARD__REASON__REASON_UNAVAILABLE;
    if (reason == TILEWARD__REASON__REASON_REDIRECTED) {
        TW_TRY(take_redirect(tether, goodbye->redirect, now_us, err));
    } else if (reason == TILEWARD__REASON__REASON_UNAUTHORIZED) {
        tether->ending = TW_TETHER_REFUSED;
        free(tw_vec_pop(&tether->papers).text);
    } else if (will_pass(tether, reason, now_us)) {
        tether->ending = TW_TETHER_SENT_AWAY;
    } else {
        tw_tether_end(tether);
    }
    return tw_fail(err, TW_ERR_SYSTEM, "the server said goodbye (%s): %s",
                   tw_wire_reason_name(reason), goodbye->text);
}

void tw_tether_hear(tw_tether *tether, uint64_t now_us) {
    tether->heard_us = now_us;
}

tw_status tw_tether_take(tw_tether *tether, const Tileward__Glance *message, uint64_t now_us,
                         tw_error *err) {
    if (!tether->papers.count)
        return message->goodbye ? tw_fail(err, TW_ERR_SYSTEM, "the client has left") : TW_OK;
    if (message->welcome) take_welcome(tether, message->welcome);
    if (message->reset) arrive(tether, now_us);
    if (tether->inside && tether->offered_key) adopt_key(tether);
    if (message->goodbye) return take_goodbye(tether, message->goodbye, now_us, err);
    if (message->advance || message->reset) tether->gap_from_us = now_us;
    return TW_OK;
}

tw_status tw_tether_poll(tw_tether *tether, uint64_t now_us, tw_error *err) {
    if (now_us > tether->polled_us + HELD_UP_US)
        tether->heard_us = TW_MAX(tether->heard_us, now_us);
    tether->polled_us = now_us;
    uint64_t limit_us = tether->addresses.count > 1 ? NODE_SILENCE_US : SILENCE_US;
    if (now_us <= tether->heard_us + limit_us) return TW_OK;
    if (!tether->inside) tether->strays_until_us = now_us + STRAYS_US;
    return tw_fail(err, TW_ERR_SYSTEM, "the server was silent for %" PRIu64 " ms",
                   limit_us / TW_US_PER_MS);
}

bool tw_tether_is_quiet(const tw_tether *tether, uint64_t now_us) {
    return now_us > tether->heard_us + QUIET_US;
}

static void turn_to_next(tw_tether *tether, uint64_t now_us) {
    const char *next = tether->addresses.items[++tether->turn % tether->addresses.count];
    if (now_us < tether->shunned_until_us && strcmp(next, tether->shunned) == 0)
        next = tether->addresses.items[++tether->turn % tether->addresses.count];
    replace(&tether->address, next);
}

/* None at first, and then from half to all of a span that doubles. */
static uint64_t back_off(tw_tether *tether) {
    uint32_t tries = tether->tries++;
    if (!tries) return 0;
    uint32_t span_us = TW_MIN((uint32_t)FIRST_RETRY_US << TW_MIN(tries - 1, 8), LONGEST_RETRY_US);
    return span_us - tw_random_below(&tether->random, span_us / 2);
}

static bool has_hope(const tw_tether *tether, uint64_t at_us) {
    if (shown(tether)->kind == TW_PAPER_KEY && !*shown(tether)->text) return false;
    if (tether->clustered) return at_us < tether->lost_us + tether->grace_us + TAKEOVER_US;
    if (shown(tether)->kind == TW_PAPER_KEY) return at_us < tether->lost_us + tether->grace_us;
    return tether->ending == TW_TETHER_REFUSED || tether->tries < tether->given;
}

/* The login may have been made, though the client was not told. */
static void keep_offered_key(tw_tether *tether) {
    const tw_tether_paper *last = shown(tether);
    if (tether->offered_key && (!last->text || strcmp(last->text, tether->offered_key) != 0))
        add_paper(tether, (tw_tether_paper){TW_PAPER_KEY, tw_strdup(tether->offered_key)});
    replace(&tether->offered_key, NULL);
}

bool tw_tether_retry(tw_tether *tether, uint64_t now_us, uint64_t *wait_us) {
    if (!tether->papers.count) return false;
    keep_offered_key(tether);
    if (!tether->away) {
        tether->away = true;
        tether->lost_us = now_us;
        tether->handing_off = tether->ending == TW_TETHER_REDIRECTED;
    }
    if (tether->ending == TW_TETHER_BROKEN) {
        tether->handing_off = false;
        replace(&tether->shunned, tether->address);
        tether->shunned_until_us = now_us + SHUN_US;
    }
    bool directed = tether->ending == TW_TETHER_REDIRECTED || tether->ending == TW_TETHER_REFUSED;
    tether->hops = directed ? tether->hops + 1 : 0;
    uint64_t delay_us = directed && tether->hops <= PROMPT_HOPS ? 0 : back_off(tether);
    if (!has_hope(tether, now_us + delay_us)) {
        tw_tether_end(tether);
        return false;
    }
    if (!directed) turn_to_next(tether, now_us);
    tether->inside = false;
    tether->ending = TW_TETHER_BROKEN; /* Unless it is told otherwise. */
    tether->heard_us = now_us + delay_us;
    *wait_us = delay_us;
    return true;
}
