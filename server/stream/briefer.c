#include "stream/briefer.h"

#include "stream/posts.h"
#include "world/combat/ability.h"
#include "world/combat/combat.h"

_Static_assert(TW_AREA == (int)TILEWARD__ABILITY_KIND__ABILITY_KIND_AREA &&
                   TW_ENEMY == (int)TILEWARD__RELATION__RELATION_ENEMY,
               "kinds and relations are sent as they are");

/* What has been encoded for a guild on this tick. */
typedef struct {
    tw_span standing, posts;
} guild_mail;

void tw_briefer_clear(tw_briefer *briefer) {
    tw_vec_clear(&briefer->abilities);
    tw_vec_clear(&briefer->weather);
    tw_table_clear(&briefer->guilds);
    tw_arena_clear(&briefer->scratch);
}

static void add_abilities(const tw_world *world, tw_buffer *out) {
    size_t begun = tw_wire_begin_field(out, TW_FIELD_ABILITIES);
    TW_EACH (each, &world->catalog.shelves[TW_ABILITIES].in_order) {
        const tw_ability *source = (const tw_ability *)*each;
        Tileward__Ability ability = TILEWARD__ABILITY__INIT, *list[] = {&ability};
        ability.name = (char *)source->head.text;
        ability.kind = (Tileward__AbilityKind)source->kind;
        ability.range = (uint32_t)source->range;
        ability.cooldown = source->cooldown_ticks;
        ability.radius = (uint32_t)source->radius;
        ability.speed = (uint32_t)source->speed;
        Tileward__Abilities part = TILEWARD__ABILITIES__INIT;
        part.list = list;
        part.n_list = 1;
        tw_wire_add_fields(out, &part.base);
    }
    tw_varint_end(out, begun);
}

/* A region's id is left out, since the region itself may be hidden. */
static void add_weather(const tw_world *world, tw_buffer *out) {
    _Static_assert(sizeof(tw_point) == 2 * sizeof(int32_t), "an outline is sent as it is");
    size_t begun = tw_wire_begin_field(out, TW_FIELD_WEATHER);
    TW_EACH (source, &world->weather) {
        Tileward__Front front = TILEWARD__FRONT__INIT, *fronts[] = {&front};
        front.name = source->name;
        front.percent = source->percent;
        front.outline = (int32_t *)source->outline.items;
        front.n_outline = 2 * source->outline.count;
        Tileward__Weather part = TILEWARD__WEATHER__INIT;
        part.fronts = fronts;
        part.n_fronts = 1;
        tw_wire_add_fields(out, &part.base);
    }
    tw_varint_end(out, begun);
}

/* Appends what `add` encodes, and keeps it as `known`, unless it is that already. */
static bool renew(tw_buffer *known, void (*add)(const tw_world *, tw_buffer *),
                  const tw_world *world, tw_buffer *out) {
    size_t start = out->count;
    add(world, out);
    size_t size = out->count - start;
    if (known->items && size == known->count &&
        memcmp(known->items, out->items + start, size) == 0) {
        out->count = start;
        return false;
    }
    known->count = 0;
    tw_buffer_append(known, out->items + start, size);
    return true;
}

void tw_briefer_begin(tw_briefer *briefer, const tw_world *world, tw_buffer *out) {
    bool first = !briefer->abilities.count;
    briefer->new_abilities = (first || world->catalog.revision != briefer->catalog_revision) &&
                             renew(&briefer->abilities, add_abilities, world, out);
    if (first || world->changes.weather) renew(&briefer->weather, add_weather, world, out);
    briefer->new_strangers = world->strangers != briefer->strangers;
    briefer->told_revision = briefer->guilds_revision;

    briefer->catalog_revision = world->catalog.revision;
    briefer->strangers = world->strangers;
    briefer->guilds_revision = tw_guilds_revision(world->guilds);
    briefer->has_news = briefer->new_abilities || briefer->new_strangers ||
                        briefer->guilds_revision != briefer->told_revision ||
                        (world->post && world->post->for_guilds.count);
    briefer->opening = (tw_span){0};
    tw_table_clear(&briefer->guilds);
    tw_arena_reset(&briefer->scratch);
}

static tw_span opening_of(tw_briefer *briefer, tw_buffer *out) {
    if (briefer->opening.count) return briefer->opening;
    size_t start = out->count;
    tw_buffer_append(out, briefer->abilities.items, briefer->abilities.count);
    tw_buffer_append(out, briefer->weather.items, briefer->weather.count);
    return briefer->opening = tw_span_between(start, out->count);
}

static tw_span add_standing(const tw_world *world, const tw_guild *guild, tw_buffer *out) {
    size_t start = out->count, begun = tw_wire_begin_field(out, TW_FIELD_STANDING);
    Tileward__Standing part = TILEWARD__STANDING__INIT;
    part.strangers = (Tileward__Relation)world->strangers;
    tw_wire_add_fields(out, &part.base);
    for (size_t i = 0; guild && i < guild->ties.count; i++) {
        Tileward__Bond bond = TILEWARD__BOND__INIT, *bonds[] = {&bond};
        bond.guild = guild->ties.items[i].other;
        bond.name = (char *)tw_guilds_name(world->guilds, bond.guild);
        bond.relation = (Tileward__Relation)guild->ties.items[i].relation;
        part = (Tileward__Standing)TILEWARD__STANDING__INIT;
        part.bonds = bonds;
        part.n_bonds = 1;
        tw_wire_add_fields(out, &part.base);
    }
    tw_varint_end(out, begun);
    return tw_span_between(start, out->count);
}

static guild_mail *mail_of(tw_briefer *briefer, const tw_world *world, tw_guild_id guild,
                           tw_buffer *out) {
    guild_mail *mail = tw_table_get(&briefer->guilds, guild);
    if (mail) return mail;
    mail = tw_arena_alloc(&briefer->scratch, 1, sizeof *mail);
    tw_table_put(&briefer->guilds, guild, mail);
    size_t start = out->count;
    if (world->post) tw_posts_add(world, tw_table_get_number(&world->post->for_guilds, guild), out);
    mail->posts = tw_span_between(start, out->count);
    return mail;
}

static void add_player(const tw_world *world, const tw_entity *body, tw_buffer *out) {
    Tileward__Player player = TILEWARD__PLAYER__INIT;
    player.id = body->owner;
    player.commander = body->withdrawn ? body->id : 0;
    player.guild = body->guild;
    player.guild_name = (char *)tw_guilds_name(world->guilds, body->guild);
    player.max_health = (uint32_t)body->max_health;
    uint32_t numbers[TW_MAX_ABILITIES], count;
    const tw_name *names = tw_combat_abilities(body, &count);
    player.abilities = numbers;
    for (uint32_t i = 0; i < count; i++) {
        const tw_definition *ability = tw_catalog_get(&world->catalog, TW_ABILITIES, names[i]);
        if (ability) numbers[player.n_abilities++] = ability->number;
    }
    tw_wire_add_field(out, TW_FIELD_PLAYER, &player.base);
}

void tw_briefer_address(tw_briefer *briefer, const tw_world *world, const tw_avatar *avatar,
                        tw_batch *batch, tw_letter *letter) {
    tw_buffer *out = &batch->bytes;
    const tw_entity *body = tw_avatar_entity(world, avatar);
    bool due = avatar->news.reset || tw_post_find(world, avatar->news.post, TW_POST_BRIEFING);
    if (avatar->news.reset) letter->opening = opening_of(briefer, out);
    if (due || briefer->has_news) {
        const tw_guild *guild = tw_guilds_get(world->guilds, body->guild);
        guild_mail *mail = mail_of(briefer, world, body->guild, out);
        letter->guild_posts = mail->posts;
        if (due || briefer->new_strangers || (guild && guild->revision > briefer->told_revision)) {
            if (!mail->standing.count) mail->standing = add_standing(world, guild, out);
            letter->standing = mail->standing;
        }
    }
    letter->bytes.start = (uint32_t)out->count;
    if (due || briefer->new_abilities) add_player(world, body, out);
}
