#include "c/briefing.h"

/* Returns a copy of `fresh` in place of `old`, or `old` if there is nothing fresh. */
static void *renew(void *old, const void *fresh) {
    if (!fresh) return old;
    protobuf_c_message_free_unpacked(old, NULL);
    return tw_wire_copy(fresh);
}

void tw_briefing_clear(tw_briefing *briefing) {
    tileward__abilities__free_unpacked(briefing->abilities, NULL);
    tileward__player__free_unpacked(briefing->player, NULL);
    tileward__standing__free_unpacked(briefing->standing, NULL);
    tileward__weather__free_unpacked(briefing->weather, NULL);
    tileward__rights__free_unpacked(briefing->rights, NULL);
    *briefing = (tw_briefing){0};
}

void tw_briefing_take(tw_briefing *briefing, const Tileward__Glance *message) {
    briefing->abilities = renew(briefing->abilities, message->abilities);
    briefing->player = renew(briefing->player, message->player);
    briefing->standing = renew(briefing->standing, message->standing);
    briefing->weather = renew(briefing->weather, message->weather);
    if (!message->reset && !message->rights) return;
    tileward__rights__free_unpacked(briefing->rights, NULL);
    briefing->rights = message->rights ? tw_wire_copy(&message->rights->base) : NULL;
}

const Tileward__Ability *tw_briefing_ability(const tw_briefing *briefing, uint32_t number) {
    const Tileward__Abilities *abilities = briefing->abilities;
    return abilities && number < abilities->n_list ? abilities->list[number] : NULL;
}

Tileward__Relation tw_briefing_relation(const tw_briefing *briefing, uint32_t guild) {
    const Tileward__Standing *standing = briefing->standing;
    if (!standing || !briefing->player) return TILEWARD__RELATION__RELATION_NEUTRAL;
    if (guild && guild == briefing->player->guild) return TILEWARD__RELATION__RELATION_ALLY;
    for (size_t i = 0; i < standing->n_bonds; i++)
        if (standing->bonds[i]->guild == guild) return standing->bonds[i]->relation;
    return standing->strangers;
}
