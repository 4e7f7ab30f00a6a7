#include "cluster/echoes.h"

#include "save/realm_records.h"

void tw_echoes_clear(tw_echoes *echoes) {
    for (tw_fact_kind kind = 0; kind < TW_FACT_POST; kind++) tw_table_clear(&echoes->awaited[kind]);
}

typedef struct {
    tw_echoes *echoes;
    tw_news_entry entry;
} sending;

static void add(void *context, const tw_fact *fact, bool lasts) {
    sending *job = context;
    tw_news_add_fact(&job->entry.news, fact);
    if (lasts) tw_save_fact(job->entry.records, fact);
    if (fact->kind == TW_FACT_POST) return;
    tw_table *awaited = &job->echoes->awaited[fact->kind];
    tw_table_put_number(awaited, fact->key, tw_table_get_number(awaited, fact->key) + 1);
}

tw_news_entry tw_echoes_send(tw_echoes *echoes, tw_realm *realm) {
    sending job = {echoes,
                   {.news.events = realm->journal.unnumbered, .records = tw_commit_create()}};
    realm->journal.unnumbered = (tw_event_texts){0};
    tw_facts_take(realm, add, &job);
    return job.entry;
}

bool tw_echoes_hear(tw_echoes *echoes, const tw_realm *realm, const tw_fact *fact, bool is_own) {
    if (fact->kind == TW_FACT_POST) return !is_own;
    tw_table *awaited = &echoes->awaited[fact->kind];
    uint32_t count = tw_table_get_number(awaited, fact->key);
    if (!is_own) return !count && !tw_facts_has_changed(realm, fact->kind, fact->key);
    if (count > 1)
        tw_table_put_number(awaited, fact->key, count - 1);
    else
        tw_table_remove(awaited, fact->key);
    return false;
}
