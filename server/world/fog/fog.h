/* Fog of war: what each audience sees, which is a guild or a player who is in none.
 *
 * Sight follows from the world's state and its tick, and is never saved. An audience sees within
 * `sight_steps` of each of its entities, and within the config's `land_sight_steps` of its land.
 * Marchers see from where they were on the chunk's last beat, which comes once a second.
 *
 * On a map without fog everything is seen, and the calls that note a change do nothing. */
#pragma once
#include "motion/march.h"
#include "world/fog/vision.h"
#include "world/world.h"

enum {
    TW_FOG_MAX_SIGHT_STEPS = 64,
    TW_FOG_BODY_SIGHT_STEPS = 12, /* Of a player's body, unless its prefab says otherwise. */
    TW_FOG_MARGIN_CELLS = 2,      /* As far as a march's step can lead out of a chunk. */
};

/* Whether only those who have it in sight may know of it; or, if it is hidden, only its side. */
static inline bool tw_fog_veils(const tw_world *world, const tw_entity *entity) {
    return world->config.fog && (!entity->is_public || entity->audience != TW_EVERYONE);
}

/* ---- Questions. They build no chunk. TW_EVERYONE, as a watcher is, sees no cell. ---- */

/* By the beat of the chunk that holds the cell's centre. */
bool tw_fog_sees(tw_world *world, tw_audience audience, tw_point cell);

/* The cell at a position, by the beat of the chunk that holds that position. */
bool tw_fog_sees_place(tw_world *world, tw_audience audience, tw_point position);

/* Whether the audience's channels would show the entity now, be it standing or on the march. That
 * takes in hiding, so this is the test to use with fog or without. Nobody else sees a commander. */
bool tw_fog_sees_entity(tw_world *world, tw_audience audience, const tw_entity *entity);

/* Under fog: replaces `out` with what the audience sees of a chunk's cells and their margin. The
 * margin is by this chunk's beat, so near a marcher it may differ from the next chunk's. It costs
 * two look-ups where the audience has nothing near. */
void tw_fog_survey(tw_world *world, tw_audience audience, tw_point chunk, tw_vision *out);

/* That of a channel, as its viewers have it; or NULL unless it is an audience's, held, and under
 * fog. It changes only just before fog has the land and marches on the channel reviewed. */
const tw_vision *tw_fog_vision(const tw_channel *channel);

/* By which a channel is shown others' marches. */
typedef struct tw_sight {
    const tw_vision *all;
    const tw_vision *steady; /* The part that no marcher is needed for. */
    /* What only marchers see is not worth showing from this beat on, since they will have moved. It
     * is two of the chunk's beats on from its last, unless the two visions are the same. */
    uint64_t horizon;
} tw_sight;

/* Both visions are blind where tw_fog_vision gives NULL. */
tw_sight tw_fog_sight(const tw_channel *channel);

/* ---- Changes ---- */

/* Call when a guild has gained or lost land within `cells`, on loading too. Keep them close, as a
 * page is: each chunk that they reach is worked out again. */
void tw_fog_note_land(tw_world *world, tw_guild_id guild, tw_rect cells);

/* Call when an entity sets out, on loading too, and whenever its way or its pace changes; and with
 * NULL when the march is over. The codes are borrowed until the next such call, or its removal. */
void tw_fog_note_march(tw_world *world, tw_entity *entity, const tw_stretch *way);

/* ---- For the world ---- */

/* Brings what held channels show up to date. Call after tw_post_gather, and before interests are
 * updated. */
void tw_fog_step(tw_world *world);
void tw_fog_forget_changes(tw_world *world);

/* Call before every chunk is dropped. All land must then be noted again. */
void tw_fog_drop_chunks(tw_world *world);

/* Call once every entity has gone. */
void tw_fog_clear(tw_world *world);
