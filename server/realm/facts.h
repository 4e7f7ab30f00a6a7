/* What a realm knows that is no one map's: guilds, accounts and bans, as facts that each change
 * alone. They are what is saved of those, and what a cluster's nodes tell one another.
 *
 * Learning a fact twice does no harm, and the last of a kind and key is the one that stands. A
 * guild that is retired stays so, and a fact that names it names none. So realms that learn the
 * same facts in the same order agree. */
#pragma once
#include "realm/realm.h"

typedef struct {
    tw_fact_kind kind;
    uint64_t key;
    tw_bytes value; /* Its `data` is NULL if the fact no longer holds. */
} tw_fact;

/* The kind of the records that hold such facts. Posts have none. */
const char *tw_fact_record_kind(tw_fact_kind kind);

/* Reading borrows from the input. */
void tw_fact_archive(tw_archive *archive, tw_fact *fact);

/* Visits each fact that has changed here since the last call, in an order fit to be learnt. The
 * fact is borrowed. `lasts` is false for a post, and for a guest's membership. */
typedef void tw_fact_visitor(void *context, const tw_fact *fact, bool lasts);
void tw_facts_take(tw_realm *realm, tw_fact_visitor *visit, void *context);

/* Whether that fact is among those to be taken. */
bool tw_facts_has_changed(const tw_realm *realm, tw_fact_kind kind, uint64_t key);

/* Between steps, makes a fact so on every map. That is no change, adds no event but those of land,
 * and is held to no limit of count. Fails if the fact is damaged. */
tw_status tw_facts_learn(tw_realm *realm, const tw_fact *fact, tw_error *err);
