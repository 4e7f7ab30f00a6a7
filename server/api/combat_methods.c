#include "api/combat_methods.h"

#include "world/combat/fighter.h"
#include "world/combat/health.h"
#include "world/quirks.h"
#include "world/units.h"

#include <inttypes.h>

#define KINDS "melee|projectile|area"
#define HITS "neutral|ally|enemy|self" /* In the order of their bits. */

enum { LONGEST_FLIGHT_S = 30, WORK_PER_SHARE = 50 };

static int32_t whole(const json_t *params, const char *name, int32_t absent) {
    return (int32_t)tw_rpc_number(params, name, absent);
}

/* Definitions. */

static tw_status read_abilities(const json_t *params, tw_combat_traits *traits, tw_error *err) {
    const json_t *names = json_object_get(params, "abilities");
    if (json_array_size(names) > TW_MAX_ABILITIES)
        return tw_fail(err, TW_ERR_LIMIT, "abilities has %zu names, and the limit is %d",
                       json_array_size(names), TW_MAX_ABILITIES);
    traits->ability_count = (uint32_t)json_array_size(names);
    for (size_t i = 0; i < traits->ability_count; i++)
        traits->abilities[i] = tw_name_of(json_string_value(json_array_get(names, i)));
    return TW_OK;
}

static tw_status check_abilities(const tw_catalog *catalog, const json_t *params, tw_error *err) {
    const json_t *names = json_object_get(params, "abilities");
    for (size_t i = 0; i < json_array_size(names); i++)
        if (!tw_catalog_find(catalog, TW_ABILITIES, json_string_value(json_array_get(names, i)),
                             err))
            return TW_ERR_ARGUMENT;
    return TW_OK;
}

tw_status tw_combat_check_prefab(const tw_catalog *catalog, const tw_prefab *prefab,
                                 tw_error *err) {
    if (check_abilities(catalog, prefab->head.source, err) == TW_OK) return TW_OK;
    return tw_fail(err, TW_ERR_ARGUMENT, "prefab %s: %s", prefab->head.text, err->message);
}

tw_status tw_combat_read_prefab(const tw_world *world, const json_t *params, tw_prefab *prefab,
                                tw_error *err) {
    int fate = tw_rpc_choice("remove|respawn|stay", tw_rpc_text(params, "death", ""));
    tw_combat_traits traits = {
        .health = whole(params, "health", 0),
        .regeneration = whole(params, "regeneration", 0),
        .regeneration_delay_ticks = tw_api_ticks(world, params, "regeneration_delay", 5),
        .corpse_ticks = tw_api_ticks(world, params, "corpse", TW_USUAL_CORPSE_S),
        .fate = (tw_fate)(TW_FATE_REMOVE + fate),
        .invulnerable = tw_rpc_flag(params, "invulnerable", false),
        .unstoppable = tw_rpc_flag(params, "unstoppable", false)};
    if (traits.fate == TW_FATE_REMOVE && strcmp(prefab->head.text, "player") == 0)
        return tw_fail(err, TW_ERR_ARGUMENT, "death must be respawn or stay for players");
    TW_TRY(read_abilities(params, &traits, err));
    prefab->combat = traits;
    return TW_OK;
}

static uint16_t effect_ticks(const tw_world *world, const json_t *params, const char *name,
                             double absent) {
    return (uint16_t)TW_MIN(tw_api_ticks(world, params, name, absent), UINT16_MAX);
}

static tw_status read_effects(const tw_world *world, const json_t *params, tw_effects *out,
                              tw_error *err) {
    if (tw_rpc_has(params, "slow_seconds") && !tw_rpc_has(params, "slow"))
        return tw_fail(err, TW_ERR_ARGUMENT, "slow_seconds needs slow, the share of speed lost");
    uint8_t percent = (uint8_t)(tw_rpc_number(params, "slow", 0) * 100 + 0.5);
    *out = (tw_effects){effect_ticks(world, params, "stun", 0),
                        percent ? effect_ticks(world, params, "slow_seconds", 2) : 0, percent,
                        tw_api_distance(world, params, "knockback", 0)};
    return TW_OK;
}

static uint32_t read_hits(const json_t *params, uint32_t absent) {
    if (!tw_rpc_has(params, "hits")) return absent;
    const json_t *names = json_object_get(params, "hits");
    uint32_t hits = 0;
    for (size_t i = 0; i < json_array_size(names); i++)
        hits |= 1U << tw_rpc_choice(HITS, json_string_value(json_array_get(names, i)));
    return hits;
}

/* What would be ignored is refused, since it is a mistake. NULL if all is well. */
static const char *fault_of(const tw_world *world, const tw_ability *ability,
                            const json_t *params) {
    bool flies = ability->kind == TW_PROJECTILE;
    if (!ability->hits) return "hits must name someone";
    if (ability->damage && ability->healing) return "it may have damage or healing, but not both";
    if (ability->kind == TW_MELEE && ability->radius) return "melee has a range, but no radius";
    if (ability->kind == TW_AREA && !ability->radius) return "an area needs a radius";
    if (!flies && (tw_rpc_has(params, "speed") || tw_rpc_has(params, "homing")))
        return "speed and homing are only for projectiles";
    if (flies && !ability->range) return "a projectile needs a range";
    if (flies && !ability->radius && ability->max_targets > 1)
        return "a projectile needs a radius to hit more than one";
    if (flies &&
        (uint64_t)ability->range / (uint64_t)ability->speed > tw_ticks_of(world, LONGEST_FLIGHT_S))
        return "a projectile must cover its range within 30 seconds";
    return NULL;
}

static tw_status run_define(void *context, const json_t *params, json_t **result, tw_error *err) {
    (void)result;
    static const double usual_range[] = {[TW_MELEE] = 1.5, [TW_PROJECTILE] = 10, [TW_AREA] = 0};
    tw_world *world;
    TW_TRY(tw_api_world(context, params, &world, err));
    tw_ability_kind kind =
        (tw_ability_kind)tw_rpc_choice(KINDS, tw_rpc_text(params, "kind", "melee"));
    tw_ability ability = {.kind = kind,
                          .range = tw_api_distance(world, params, "range", usual_range[kind]),
                          .radius = tw_api_distance(world, params, "radius", 0),
                          .speed =
                              kind != TW_PROJECTILE
                                  ? 0
                                  : tw_units_of_speed(&world->map->grid, world->config.tick_rate,
                                                      tw_rpc_number(params, "speed", 15)),
                          .cooldown_ticks = TW_MAX(tw_api_ticks(world, params, "cooldown", 1), 1),
                          .damage = whole(params, "damage", 0),
                          .healing = whole(params, "healing", 0),
                          .terrain_damage = whole(params, "terrain_damage", 0),
                          .homing = kind == TW_PROJECTILE && tw_rpc_flag(params, "homing", true),
                          .reveals = tw_rpc_flag(params, "reveals", true)};
    ability.hits = read_hits(params, ability.healing ? TW_HITS_ALLY | TW_HITS_SELF : TW_HITS_ENEMY);
    ability.max_targets = (uint32_t)whole(params, "max_targets", ability.radius ? 16 : 1);
    TW_TRY(read_effects(world, params, &ability.effects, err));
    const char *fault = fault_of(world, &ability, params);
    if (fault)
        return tw_fail(err, TW_ERR_ARGUMENT, "ability %s: %s", tw_rpc_text(params, "name", ""),
                       fault);
    return tw_api_define(context, world, TW_ABILITIES, params, &ability, sizeof ability, err);
}

/* Fighters. */

/* The entity that the parameter names, or NULL if that is absent. */
static tw_status find_other(const tw_world *world, const json_t *params, const char *name,
                            tw_entity **out, tw_error *err) {
    *out = NULL;
    if (!tw_rpc_has(params, name)) return TW_OK;
    return tw_entity_find(world, (tw_entity_id)tw_rpc_number(params, name, 0), out, err);
}

/* Leaves *out alone if there are no `x` and `y`. */
static tw_status read_point(const tw_world *world, const json_t *params, tw_point *out,
                            tw_error *err) {
    if (tw_rpc_has(params, "x") != tw_rpc_has(params, "y"))
        return tw_fail(err, TW_ERR_ARGUMENT, "give both x and y, or neither");
    if (tw_rpc_has(params, "x")) *out = tw_api_position(world, params);
    return TW_OK;
}

static tw_status find_ability(const tw_world *world, const json_t *params, tw_name *out,
                              tw_error *err) {
    const tw_ability *ability =
        tw_catalog_find(&world->catalog, TW_ABILITIES, tw_rpc_text(params, "ability", ""), err);
    if (!ability) return TW_ERR_ARGUMENT;
    *out = ability->head.name;
    return TW_OK;
}

static tw_status find_mortal(void *context, const json_t *params, tw_world **world,
                             tw_entity **entity, tw_error *err) {
    TW_TRY(tw_api_entity(context, params, world, entity, err));
    if ((*entity)->max_health) return TW_OK;
    return tw_fail(err, TW_ERR_ARGUMENT,
                   "entity %" PRIu64
                   " has no health; its prefab or combat.set_health can give it some",
                   (*entity)->id);
}

static double seconds_until(const tw_world *world, uint64_t tick) {
    return tw_ticks_to_seconds(world, tick - TW_MIN(tick, world->tick));
}

static tw_status run_set_health(void *context, const json_t *params, json_t **result,
                                tw_error *err) {
    (void)result;
    tw_world *world;
    tw_entity *entity;
    TW_TRY(tw_api_entity(context, params, &world, &entity, err));
    int32_t health = whole(params, "health", 0),
            most = whole(params, "max", entity->max_health ? entity->max_health : health);
    bool sets_most = tw_rpc_has(params, "max") || !entity->max_health;
    tw_health_set(world, entity, tw_min(health, most), most);
    if (sets_most) tw_quirks_review(world, entity, TW_QUIRK_MAX_HEALTH);
    return TW_OK;
}

static tw_status run_set_abilities(void *context, const json_t *params, json_t **result,
                                   tw_error *err) {
    (void)result;
    tw_world *world;
    tw_entity *entity;
    TW_TRY(tw_api_entity(context, params, &world, &entity, err));
    TW_TRY(check_abilities(&world->catalog, params, err));
    tw_combat_traits traits;
    TW_TRY(read_abilities(params, &traits, err));
    tw_fighter_set_abilities(world, entity, traits.abilities, traits.ability_count);
    tw_quirks_review(world, entity, TW_QUIRK_ABILITIES);
    return TW_OK;
}

static tw_status run_use(void *context, const json_t *params, json_t **result, tw_error *err) {
    tw_world *world;
    tw_entity *actor;
    TW_TRY(tw_api_entity(context, params, &world, &actor, err));
    tw_action action = {.target = (tw_entity_id)tw_rpc_number(params, "target", 0),
                        .aim = actor->body.position};
    TW_TRY(find_ability(world, params, &action.ability, err));
    TW_TRY(read_point(world, params, &action.aim, err));
    tw_combat *combat = tw_combat_of(world);
    combat->work = 0;
    tw_result done = tw_combat_act(world, actor, &action);
    ((tw_caller *)context)->work += 2 * combat->work;
    *result = json_pack("{s:s, s:i, s:I, s:f, s:s*}", "outcome", tw_outcome_name(done.outcome),
                        "hits", (int)done.hits, "damage", (json_int_t)done.damage, "cooldown",
                        seconds_until(world, done.ready_tick), "reason", done.reason);
    return TW_OK;
}

static tw_status run_set_cooldown(void *context, const json_t *params, json_t **result,
                                  tw_error *err) {
    (void)result;
    tw_world *world;
    tw_entity *entity;
    tw_name ability;
    TW_TRY(tw_api_entity(context, params, &world, &entity, err));
    TW_TRY(find_ability(world, params, &ability, err));
    tw_fighter_set_ready_tick(world, entity, ability,
                              world->tick + tw_api_ticks(world, params, "seconds", 0));
    return TW_OK;
}

static tw_status run_damage(void *context, const json_t *params, json_t **result, tw_error *err) {
    tw_world *world;
    tw_entity *entity, *attacker;
    TW_TRY(tw_api_entity(context, params, &world, &entity, err));
    TW_TRY(find_other(world, params, "attacker", &attacker, err));
    *result = json_integer(tw_health_damage(world, entity, whole(params, "amount", 0), attacker,
                                            tw_rpc_text(params, "ability", NULL)));
    return TW_OK;
}

static tw_status run_credit(void *context, const json_t *params, json_t **result, tw_error *err) {
    tw_world *world;
    tw_entity *entity;
    TW_TRY(find_mortal(context, params, &world, &entity, err));
    const tw_credit *credit = &entity->fighter->credit;
    ((tw_caller *)context)->work += WORK_PER_SHARE * (credit->players.count + credit->guilds.count);
    *result = tw_credit_describe(world, credit);
    return TW_OK;
}

static tw_status run_heal(void *context, const json_t *params, json_t **result, tw_error *err) {
    tw_world *world;
    tw_entity *entity;
    TW_TRY(tw_api_entity(context, params, &world, &entity, err));
    *result = json_integer(tw_health_heal(world, entity, whole(params, "amount", INT32_MAX)));
    return TW_OK;
}

static tw_status run_hinder(void *context, const json_t *params, json_t **result, tw_error *err) {
    (void)result;
    tw_world *world;
    tw_entity *entity;
    tw_effects effects;
    TW_TRY(tw_api_entity(context, params, &world, &entity, err));
    TW_TRY(read_effects(world, params, &effects, err));
    if (effects.knockback && !tw_rpc_has(params, "x"))
        return tw_fail(err, TW_ERR_ARGUMENT, "knockback needs x and y, to push away from");
    tw_point from = entity->body.position;
    TW_TRY(read_point(world, params, &from, err));
    tw_health_hinder(world, entity, &effects, tw_point_subtract(entity->body.position, from));
    return TW_OK;
}

static tw_status run_cleanse(void *context, const json_t *params, json_t **result, tw_error *err) {
    (void)result;
    tw_world *world;
    tw_entity *entity;
    TW_TRY(tw_api_entity(context, params, &world, &entity, err));
    tw_health_cleanse(world, entity);
    return TW_OK;
}

static tw_status run_set_invulnerable(void *context, const json_t *params, json_t **result,
                                      tw_error *err) {
    (void)result;
    tw_world *world;
    tw_entity *entity;
    TW_TRY(tw_api_entity(context, params, &world, &entity, err));
    uint64_t until = tw_rpc_has(params, "seconds")
                         ? world->tick + tw_api_ticks(world, params, "seconds", 0)
                         : UINT64_MAX;
    tw_fighter_of(world, entity)->vulnerable_tick = tw_rpc_flag(params, "on", true) ? until : 0;
    tw_quirks_review(world, entity, TW_QUIRK_INVULNERABLE);
    return TW_OK;
}

static tw_status run_set_respawn(void *context, const json_t *params, json_t **result,
                                 tw_error *err) {
    (void)result;
    tw_world *world;
    tw_entity *entity;
    TW_TRY(tw_api_entity(context, params, &world, &entity, err));
    tw_fighter *fighter = tw_fighter_of(world, entity);
    TW_TRY(read_point(world, params, &fighter->respawn_point, err));
    fighter->has_respawn_point = tw_rpc_has(params, "x");
    return TW_OK;
}

static tw_status run_kill(void *context, const json_t *params, json_t **result, tw_error *err) {
    (void)result;
    tw_world *world;
    tw_entity *entity, *attacker;
    TW_TRY(find_mortal(context, params, &world, &entity, err));
    TW_TRY(find_other(world, params, "attacker", &attacker, err));
    tw_health_kill(world, entity, attacker);
    return TW_OK;
}

static tw_status run_revive(void *context, const json_t *params, json_t **result, tw_error *err) {
    (void)result;
    tw_world *world;
    tw_entity *entity;
    TW_TRY(find_mortal(context, params, &world, &entity, err));
    tw_health_set(world, entity, entity->max_health, entity->max_health);
    return TW_OK;
}

static json_t *describe_abilities(const tw_world *world, const tw_entity *entity) {
    json_t *list = json_array();
    for (uint32_t i = 0; entity->fighter && i < entity->fighter->traits.ability_count; i++) {
        tw_name name = entity->fighter->traits.abilities[i];
        const tw_ability *ability = tw_catalog_get(&world->catalog, TW_ABILITIES, name);
        if (ability)
            json_array_append_new(
                list, json_pack("{s:s, s:f}", "name", ability->head.text, "cooldown",
                                seconds_until(world, tw_fighter_ready_tick(entity, name))));
    }
    return list;
}

static tw_status run_get(void *context, const json_t *params, json_t **result, tw_error *err) {
    tw_world *world;
    tw_entity *entity;
    TW_TRY(tw_api_entity(context, params, &world, &entity, err));
    const tw_hindrance *left = &entity->body.hindrance;
    *result =
        json_pack("{s:i, s:i, s:b, s:b, s:f, s:f, s:f, s:o}", "health", entity->health,
                  "max_health", entity->max_health, "dead", entity->status & TW_STATUS_DEAD,
                  "invulnerable", tw_fighter_is_invulnerable(world, entity), "stun",
                  tw_ticks_to_seconds(world, left->stun_ticks), "slow", left->slow_percent / 100.0,
                  "slow_seconds", tw_ticks_to_seconds(world, left->slow_ticks), "abilities",
                  describe_abilities(world, entity));
    return TW_OK;
}

// clang-format off
#define FIGHTER TW_MAP_PARAM, TW_ENTITY_PARAM
#define ABILITY TW_NAME_PARAM("ability", true, "The ability.")
#define ATTACKER TW_ID_PARAM("attacker", false, "The entity to credit.")
#define AMOUNT(name, required, least, summary)                                                     \
    {name, TW_PARAM_INTEGER, required, least, TW_MOST_HEALTH, summary}
#define POINT(summary)                                                                             \
    TW_COORDINATE_PARAM("x", false, summary), TW_COORDINATE_PARAM("y", false, "Likewise.")
#define EFFECTS                                                                                    \
    {"stun", TW_PARAM_NUMBER, false, 0, 60, "Seconds in which it can neither move nor act."},      \
    {"slow", TW_PARAM_NUMBER, false, 0, 1, "The share of its speed that it loses."},               \
    {"slow_seconds", TW_PARAM_NUMBER, false, 0, 60, "For how long. By default 2."},                \
    {"knockback", TW_PARAM_NUMBER, false, 0, 32, "How many tiles it is pushed."}
// clang-format on

const tw_method tw_combat_methods[] = {
    {.name = "ability.define",
     .summary = "Define an ability. Those who have it use the new definition at once.",
     .example = "name=slash damage=10 range=1.5 cooldown=0.8",
     .effect = TW_DEFINES,
     .params = {TW_MAP_PARAM,
                TW_NAME_PARAM("name", true, "What prefabs and clients call it."),
                {"kind", TW_PARAM_TEXT, false, 1, 16, "By default melee.", KINDS},
                {"range", TW_PARAM_NUMBER, false, 0, 64,
                 "Tiles from the actor's centre. By default 1.5 for melee and 10 for a projectile; "
                 "an area with none lies around the actor."},
                TW_SECONDS_PARAM("cooldown", false, "Seconds between uses. By default 1."),
                AMOUNT("damage", false, 0, "Health taken from each that is hit."),
                AMOUNT("healing", false, 0, "Or given."),
                {"hits", TW_PARAM_TEXTS, false, 1, 16,
                 "Whom it hits. By default enemy; or, if it heals, ally and self.", HITS},
                {"radius", TW_PARAM_NUMBER, false, 0, 32,
                 "Of an area, or of a projectile's burst, in tiles."},
                {"max_targets", TW_PARAM_INTEGER, false, 1, TW_ABILITY_MAX_TARGETS,
                 "The nearest are hit. By default 16 with a radius, else 1."},
                {"speed", TW_PARAM_NUMBER, false, 0.1, 1000,
                 "Of a projectile, in tiles a second. By default 15."},
                {"homing", TW_PARAM_BOOL, false, 0, 0,
                 "A projectile follows the target that it is used on. By default true."},
                EFFECTS,
                AMOUNT("terrain_damage", false, 0, "To each breakable cell that it reaches."),
                {"reveals", TW_PARAM_BOOL, false, 0, 0,
                 "By default, using it ends an actor's hiding. If false, a hidden actor stays so, "
                 "and it reaches only those who are hidden with the actor."}},
     .run = run_define},
    {.name = "combat.set_health",
     .summary = "Set an entity's health, crediting nobody. The dead come back where they lie.",
     .example = "id=1 health=80 max=100",
     .params = {FIGHTER, AMOUNT("health", true, 1, "Held to its maximum."),
                AMOUNT("max", false, 1, "A new maximum. For an entity that had none, `health`.")},
     .run = run_set_health},
    {.name = "combat.set_abilities",
     .summary = "Replace an entity's abilities. Cooldowns run on.",
     .example = "id=1 abilities=slash",
     .params = {FIGHTER, {"abilities", TW_PARAM_TEXTS, true, 1, 64, "Up to 16."}},
     .run = run_set_abilities},
    {.name = "combat.use",
     .summary = "Have an entity use one of its abilities now, with every check that a client's "
                "action gets.",
     .example = "id=1 ability=slash x=6 y=6",
     .returns =
         "{outcome: string, hits: integer, damage: integer, cooldown: number, reason: string?}",
     .params = {FIGHTER, ABILITY, TW_ID_PARAM("target", false, "On whom."),
                POINT("Or where to aim. With neither, at its own feet.")},
     .run = run_use},
    {.name = "combat.set_cooldown",
     .summary = "Set how long an entity must wait to use an ability.",
     .example = "id=1 ability=slash seconds=0",
     .params = {FIGHTER, ABILITY, TW_SECONDS_PARAM("seconds", true, "0 makes it ready.")},
     .run = run_set_cooldown},
    {.name = "combat.damage",
     .summary =
         "Take health, unless the entity is invulnerable. No veto is asked. Returns how much "
         "was lost.",
     .example = "id=1 amount=25",
     .returns = "integer",
     .params = {FIGHTER, AMOUNT("amount", true, 0, "How much."), ATTACKER,
                TW_NAME_PARAM("ability", false, "Any name, which the hooks are given.")},
     .run = run_damage},
    {.name = "combat.credit",
     .summary = "Who has damaged an entity since it was last at full health, most first.",
     .example = "id=1",
     .returns = "{players: {player: integer, damage: integer}[], guilds: {guild: string, damage: "
                "integer}[]}",
     .effect = TW_READS,
     .params = {FIGHTER},
     .run = run_credit},
    {.name = "combat.heal",
     .summary = "Give health to the living. Returns how much was gained.",
     .example = "id=1 amount=10",
     .returns = "integer",
     .params = {FIGHTER, AMOUNT("amount", false, 0, "By default, all that it lacks.")},
     .run = run_heal},
    {.name = "combat.hinder",
     .summary = "Stun, slow or knock back an entity, unless it is dead, fixed or unstoppable.",
     .example = "id=1 slow=0.5 slow_seconds=3",
     .params = {FIGHTER, EFFECTS, POINT("What the knockback is away from.")},
     .run = run_hinder},
    {.name = "combat.get",
     .summary = "An entity's health, and the seconds left of its effects and cooldowns.",
     .example = "id=1",
     .returns =
         "{health: integer, max_health: integer, dead: boolean, invulnerable: boolean, stun: "
         "number, slow: number, slow_seconds: number, abilities: {name: string, cooldown: "
         "number}[]}",
     .effect = TW_READS,
     .params = {FIGHTER},
     .run = run_get},
    {.name = "combat.cleanse",
     .summary = "End an entity's stun, slow and knockback.",
     .example = "id=1",
     .params = {FIGHTER},
     .run = run_cleanse},
    {.name = "combat.set_invulnerable",
     .summary = "Shield an entity from damage and from harmful abilities, or stop doing so.",
     .example = "id=1 on=true seconds=5",
     .params = {FIGHTER,
                {"on", TW_PARAM_BOOL, true, 0, 0, "Whether it is shielded."},
                TW_SECONDS_PARAM("seconds", false, "By default, until it is set again.")},
     .run = run_set_invulnerable},
    {.name = "combat.set_respawn",
     .summary = "Set where an entity respawns, or as near as there is room.",
     .example = "id=1 x=5.5 y=5.5",
     .params = {FIGHTER, POINT("Without it, at the map's spawn.")},
     .run = run_set_respawn},
    {.name = "combat.kill",
     .summary = "Take all of an entity's health, even if it is invulnerable.",
     .example = "id=1",
     .params = {FIGHTER, ATTACKER},
     .run = run_kill},
    {.name = "combat.revive",
     .summary = "Give an entity all its health. The dead come back where they lie.",
     .example = "id=1",
     .params = {FIGHTER},
     .run = run_revive},
    {0},
};
