/* The records of the realm's own facts and its clock, as far as a cluster has to do with them. A
 * node's saver neither reads nor writes facts. */
#pragma once
#include "realm/facts.h"
#include "save/save.h"

/* Has an empty realm learn all that are saved, and note changes from then on. */
tw_status tw_save_read_facts(tw_realm *realm, tw_store *store, tw_error *err);

/* Puts or deletes the fact's record. */
void tw_save_fact(tw_commit *commit, const tw_fact *fact);

/* Gives the saver a clock record of its own, so that nodes never wait for one another's. */
void tw_save_sign(tw_saver *saver, const char *node);
