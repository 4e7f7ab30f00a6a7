---@meta
-- Annotations for the Lua language server, which `tileward help luals` prints.

---@class tw.e.load
---@field first boolean # True on a fresh map, with an empty state.
---@field map string # This map's name.
---@field data any # What an instance was made with.

---@class tw.e.join
---@field entity integer # The player's body, or its commander.
---@field player integer # The player.
---@field name string # The player's name.
---@field from string? # The map that it has left, if any.
---@field account string? # Its ticket's `sub`. A guest has none.
---@field role string? # `admin`, if it is one.
---@field handover boolean? # True if the map is only changing nodes, and the player with it.

---@class tw.e.leave
---@field entity integer # The player's body, or its commander.
---@field player integer # The player.
---@field name string # The player's name.
---@field to string? # The map that it has gone to, if any.
---@field guild string? # Its guild.
---@field x number # Where it was.
---@field y number # Likewise.
---@field fields table<string, any> # Its body's fields.
---@field account string? # Its ticket's `sub`. A guest has none.
---@field handover boolean? # True if the map is only changing nodes, and the player with it.

---@class tw.e.enter
---@field entity integer # The body.
---@field region integer # The region or trigger.
---@field player integer? # Its player, if it is one.
---@field name string # Its name.

---@class tw.e.exit
---@field entity integer # The body.
---@field region integer # The region or trigger.
---@field player integer? # Its player, if it is one.
---@field name string # Its name.

---@class tw.e.arrive
---@field entity integer # The body.
---@field player integer? # Its player, if it is one.
---@field outcome string # `arrived`, or why not.

---@class tw.e.action
---@field entity integer # Who acts.
---@field target integer? # On whom.
---@field player integer? # The actor's owner.
---@field ability string? # The ability used, if one was.
---@field x number # Where it was aimed.
---@field y number # Likewise.

---@class tw.e.damage
---@field target integer # Who is hit.
---@field attacker integer? # By whom.
---@field player integer? # The attacker's owner.
---@field amount integer # How much.
---@field ability string? # The ability used, if one was.

---@class tw.e.death
---@field target integer # Who is hit.
---@field attacker integer? # By whom.
---@field player integer? # The attacker's owner.
---@field ability string? # The ability used, if one was.
---@field kind string # The target's kind.
---@field guild string? # The attacker's guild.
---@field players {player: integer, damage: integer}[] # Who did the damage, most first.
---@field guilds {guild: string, damage: integer}[] # Likewise.

---@class tw.e.respawn
---@field entity integer # The body.
---@field player integer? # Its player, if it is one.

---@class tw.e.spawn
---@field entity integer # The new entity.
---@field spawner integer # The spawner.
---@field kind string # Its prefab.

---@class tw.e.broken
---@field attacker integer? # By whom.
---@field player integer? # The attacker's owner.
---@field terrain string # The terrain's name.
---@field x integer # The cell's column.
---@field y integer # Its row.
---@field layer string # Its layer.

---@class tw.e.regrown
---@field terrain string # The terrain's name.
---@field x integer # The cell's column.
---@field y integer # Its row.
---@field layer string # Its layer.

---@class tw.e.timer
---@field name string # The handler's name.
---@field data any # What the timer was given.
---@field id string # The timer.
---@field due number? # When it fell due, in seconds since 1970, if it goes by the calendar.

---@class tw.e.message
---@field entity integer # The player's body, or its commander.
---@field player integer # The player.
---@field name string # The message's name.
---@field data any # Whatever the client sent. Trust none of it.

---@class tw.e.chat
---@field entity integer # The player's body, or its commander.
---@field player integer # The player.
---@field text string # What is said.
---@field scope "local"|"guild"|"map" # To whom.

---@class tw.e.order
---@field entity integer # Which of its entities is ordered.
---@field target integer? # An entity that the player can see, if it named one.
---@field player integer # The player.
---@field purpose string # Whatever the client sent, or empty.
---@field command "march"|"recall"|"halt"|"rules" # What it is to do.
---@field x integer? # The column of the cell that was named, or of the target's.
---@field y integer? # Its row.

---@class tw.e.march_end
---@field entity integer # Who marched.
---@field target integer? # The entity that it was sent to, if any.
---@field player integer? # Its owner, who may be offline.
---@field outcome "arrived"|"returned"|"blocked"|"halted" # How the march ended.
---@field x integer # The column of the cell where it now stands.
---@field y integer # Its row.
---@field purpose string # What the march was given, or empty.

---@class tw.e.can_act
---@field entity integer # Who acts.
---@field target integer? # On whom.
---@field player integer? # The actor's owner.
---@field ability string? # The ability used, if one was.

---@class tw.e.can_attack
---@field target integer # Who is hit.
---@field attacker integer? # By whom.
---@field player integer? # The attacker's owner.
---@field ability string? # The ability used, if one was.

---@class tw.e.can_break
---@field attacker integer? # By whom.
---@field player integer? # The attacker's owner.
---@field terrain string # The terrain's name.
---@field x integer # The cell's column.
---@field y integer # Its row.
---@field layer string # Its layer.

---@class tw.e.can_travel
---@field entity integer # The body.
---@field region integer # The region or trigger.
---@field player integer? # Its player, if it is one.
---@field name string # Its name.

---@class tw.e.can_chat
---@field entity integer # The player's body, or its commander.
---@field player integer # The player.
---@field text string # What is said.
---@field scope "local"|"guild"|"map" # To whom.

---@class tw.e.can_order
---@field entity integer # Which of its entities is ordered.
---@field target integer? # An entity that the player can see, if it named one.
---@field player integer # The player.
---@field purpose string # Whatever the client sent, or empty.
---@field command "march"|"recall"|"halt"|"rules" # What it is to do.
---@field x integer? # The column of the cell that was named, or of the target's.
---@field y integer? # Its row.

---@class tw.e.adjust_damage
---@field target integer # Who is hit.
---@field attacker integer? # By whom.
---@field player integer? # The attacker's owner.
---@field amount integer # The ability's damage.
---@field ability string? # The ability used, if one was.

---@class tw.hooks
---The map has started, or its rules have been reloaded.
---@field load? fun(e: tw.e.load)
---A player has come to this map.
---@field join? fun(e: tw.e.join)
---A player has gone from this map, and its body is no more.
---@field leave? fun(e: tw.e.leave)
---A body has come into a region or trigger.
---@field enter? fun(e: tw.e.enter)
---A body has left a region or trigger, or either is gone.
---@field exit? fun(e: tw.e.exit)
---A body that was sent somewhere has got there, or cannot.
---@field arrive? fun(e: tw.e.arrive)
---An ability has been used.
---@field action? fun(e: tw.e.action)
---An entity has lost health.
---@field damage? fun(e: tw.e.damage)
---An entity has died. Its body is still there.
---@field death? fun(e: tw.e.death)
---A dead entity is back.
---@field respawn? fun(e: tw.e.respawn)
---A spawner has made an entity.
---@field spawn? fun(e: tw.e.spawn)
---A cell of terrain has been destroyed.
---@field broken? fun(e: tw.e.broken)
---A cell of terrain has grown back.
---@field regrown? fun(e: tw.e.regrown)
---A timer is due, and `tw.timers` has no handler of its name.
---@field timer? fun(e: tw.e.timer)
---A client has sent a custom message, and `tw.messages` has no handler of its name.
---@field message? fun(e: tw.e.message)
---A player has spoken.
---@field chat? fun(e: tw.e.chat)
---A player's order has been obeyed.
---@field order? fun(e: tw.e.order)
---An entity is no longer on the march.
---@field march_end? fun(e: tw.e.march_end)
---May the entity use this ability?
---@field can_act? fun(e: tw.e.can_act): (boolean?, string?)
---May this harmful ability hit this target?
---@field can_attack? fun(e: tw.e.can_attack): (boolean?, string?)
---May this cell of terrain be damaged?
---@field can_break? fun(e: tw.e.can_break): (boolean?, string?)
---May the body go through this portal?
---@field can_travel? fun(e: tw.e.can_travel): (boolean?, string?)
---May the player say this?
---@field can_chat? fun(e: tw.e.can_chat): (boolean?, string?)
---May the player give this order?
---@field can_order? fun(e: tw.e.can_order): (boolean?, string?)
---Return the damage to do in place of `amount`.
---@field adjust_damage? fun(e: tw.e.adjust_damage): number?

---@class tw.parameter
---@field name string
---@field type "text"|"path"|"list"|"integer"|"number"|"boolean"|"object"|"any"
---@field required? boolean
---@field summary? string
---@field min? number # Of a number, or of the bytes of text.
---@field max? number
---@field choices? string # All that text may be, such as "red|blue".

tw = {}

---@type tw.hooks
tw.on = {}

---@type table<string, fun(e: tw.e.timer)>
tw.timers = {}

---@type table<string, fun(e: tw.e.message)>
tw.messages = {}

---All that lasts: plain data only.
---@type table
tw.state = {}

---Add a control method. It fails if `run` returns nil and a message.
---@param name string
---@param description {summary?: string, example?: string, params?: tw.parameter[]}
---@param run fun(params: table<string, any>): any, string?
function tw.method(name, description, run) end

tw.field = {}

---Say who is sent a field. One that is not defined is sent to nobody.
---@param name string # The field.
---@param to "everyone"|"guild"|"owner"|"nobody" # Who is sent it. The owner of an entity that is in no guild stands for its guild.
---@return true result
---@return string? failure
function tw.field.define(name, to) end

---Set a field of an entity.
---@param id integer # The entity.
---@param name string # The field.
---@param value any # Any plain data. Null, or `nil`, removes the field.
---@return true result
---@return string? failure
function tw.field.set(id, name, value) end

---A field of an entity, or null.
---@param id integer # The entity.
---@param name string # The field.
---@return any result
---@return string? failure
function tw.field.get(id, name) end

---Remove a field from an entity, if it has it.
---@param id integer # The entity.
---@param name string # The field.
---@return true result
---@return string? failure
function tw.field.remove(id, name) end

tw.prefab = {}

---@class tw.options.prefab.define
---@field size? number # The side of its box, in tiles. By default, a player's.
---@field width? number # In place of `size`.
---@field height? number # Likewise.
---@field speed? number # Tiles a second. By default 0, or `player.speed` for players.
---@field fixed? boolean # It never moves, and may stand in a wall. By default, true if it has no speed.
---@field hidden? boolean # Only its guild or owner knows of it.
---@field lasting? boolean # Whether its entities are [saved](saving.md). By default, true.
---@field fields? table<string, any> # The fields that it starts with.
---@field sight? integer # Under [fog](fog.md), how many steps around it its guild sees.
---@field public? boolean # Under fog, everyone knows of it.
---@field landmark? boolean # It is shown to a [camera](cameras.md) that is zoomed out.
---@field footprint? integer # It is a [building](territory.md#buildings), on the cells within so many steps of its own.
---@field pass? boolean # It is a building that only its guild and their allies may cross.
---@field health? integer # Without any, it cannot be hit.
---@field abilities? string[]|string # Up to 16. A monster prefers the first.
---@field regeneration? integer # Health regained each second.
---@field regeneration_delay? number # Seconds without damage before that begins. By default 5.
---@field death? "remove"|"respawn"|"stay" # What becomes of its corpse. By default players respawn, what is fixed stays, and the rest are removed.
---@field corpse? number # Seconds until then. By default 3.
---@field invulnerable? boolean # Nothing harms it until the rules say so.
---@field unstoppable? boolean # It cannot be slowed, stunned or knocked back.
---@field collider? "none"|"block"|"trigger" # Whether it stops bodies, or tells of those in it.
---@field shape? "box"|"circle" # Of its collider, where that would be a box.
---@field layer? string # What masks call it. By default, its kind, or `player`.
---@field mask? string[]|string # The layers that it acts on, or with `!` those that it does not. By default, all.
---@field open? boolean # A blocker starts open.
---@field transparent? boolean # A gate does not block sight.
---@field to? any # The map object that it leads to: a name, an id or a reference.
---@field to_map? string # The map that it leads to. By itself, to the spawn.
---@field to_x? number # In place of `to`: a position in tiles.
---@field to_y? number # Likewise.
---@field weather? string # The weather in a region.
---@field weather_intensity? number # How strong the weather is. By default 1.
---@field aggro? number # A monster attacks enemies that it sees within this many tiles. At 0 it only hits back.
---@field wander? number # A monster strolls this many tiles from home.
---@field wander_pause? number # Seconds between its strolls, on average; 3 by default.
---@field leash? number # A monster fights up to this many tiles from home. By default, `wander` + `aggro` + 16.
---@field spawns? string # It is a spawner of this prefab: by default fixed and hidden.
---@field spawn_count? integer # How many it keeps alive; 1 by default.
---@field spawn_delay? number # Seconds until one is replaced; 30 by default.
---@field spawn_radius? number # Tiles within which they appear, unless its object has an area; 3 by default.

---Define a kind of entity. Map objects of that class become one, and the prefab named `player` is what players are. Entities that exist already stay as they are.
---@param name string # The kind, which tells clients what to draw.
---@param options? tw.options.prefab.define
---@return true result
---@return string? failure
function tw.prefab.define(name, options) end

tw.catalog = {}

---All that has been defined, as it was given.
---@return {prefabs: table[], abilities: table[], fields: table[], terrains: table[]} result
---@return string? failure
function tw.catalog.list() end

tw.entity = {}

---@class tw.options.entity.spawn
---@field name? string # Shown to players.
---@field guild? string # The guild that it is in.
---@field owner? integer # The player who owns it, and whose guild it is in.
---@field dx? number # Its heading, from -1 to 1.
---@field dy? number # Likewise.
---@field near? boolean # If a wall is there, take the nearest room.
---@field with? table<string, any> # Parameters of `prefab.define` that differ for this one.

---Add an entity, and give its id. Refused if a wall is there.
---@param kind string # A prefab. An operator may also make a kind up.
---@param x number # In tiles: 3.5 is the middle of cell 3.
---@param y number # Likewise.
---@param options? tw.options.entity.spawn
---@return integer? result
---@return string? failure
function tw.entity.spawn(kind, x, y, options) end

---Describe an entity.
---@param id integer # The entity.
---@return {id: integer, kind: string, name: string, x: number, y: number, width: number, height: number, speed: number, guild: string?, owner: integer?, health: integer?, max_health: integer?, dead: boolean, hidden: boolean, marching: boolean, fields: table<string, any>}? result
---@return string? failure
function tw.entity.get(id) end

---@class tw.options.entity.set
---@field hidden? boolean # Only its guild or owner knows of it.
---@field speed? number # Tiles a second.
---@field guild? string # Its guild, or empty for none. Not for an entity with an owner.
---@field fields? table<string, any> # Fields to set. The others stay.

---Change an entity.
---@param id integer # The entity.
---@param options? tw.options.entity.set
---@return true result
---@return string? failure
function tw.entity.set(id, options) end

---Give an entity a heading, which holds until it gets another.
---@param id integer # The entity.
---@param dx number # Its heading, from -1 to 1.
---@param dy number # Likewise.
---@return true result
---@return string? failure
function tw.entity.steer(id, dx, dy) end

---@class tw.options.entity.teleport
---@field near? boolean # If a wall is there, take the nearest room.

---Put an entity elsewhere on its map, and say where. Refused if a wall is there.
---@param id integer # The entity.
---@param x number # In tiles: 3.5 is the middle of cell 3.
---@param y number # Likewise.
---@param options? tw.options.entity.teleport
---@return {x: number, y: number}? result
---@return string? failure
function tw.entity.teleport(id, x, y, options) end

---@class tw.options.entity.list
---@field x? number # The centre of a circle, in tiles.
---@field y? number # Likewise.
---@field radius? number # Only those that reach into the circle.
---@field kind? string # Only those of this prefab, or `player`.
---@field name? string # Only those with this name.
---@field guild? string # Only those in this guild, or in none if it is empty.
---@field owner? integer # Only those that this player owns.
---@field living? boolean # Leave out the dead.
---@field marching? boolean # Only those on the march, or only others. By default, a circle leaves them out.
---@field after? integer # Only those with a greater id, for the next page.
---@field limit? integer # How many. By default, 1000.

---Describe a map's entities in order of id, a page at a time.
---@param options? tw.options.entity.list
---@return {id: integer, kind: string, name: string, x: number, y: number, width: number, height: number, speed: number, guild: string?, owner: integer?, health: integer?, max_health: integer?, dead: boolean, hidden: boolean, marching: boolean, fields: table<string, any>}[] result
---@return string? failure
function tw.entity.list(options) end

---@class tw.options.entity.find
---@field x? number # The centre of a circle, in tiles.
---@field y? number # Likewise.
---@field radius? number # Only those that reach into the circle.
---@field kind? string # Only those of this prefab, or `player`.
---@field name? string # Only those with this name.
---@field guild? string # Only those in this guild, or in none if it is empty.
---@field owner? integer # Only those that this player owns.
---@field living? boolean # Leave out the dead.
---@field marching? boolean # Only those on the march, or only others. By default, a circle leaves them out.
---@field after? integer # Only those with a greater id, for the next page.
---@field limit? integer # How many, at most.

---The ids of entities, in order, hidden ones included.
---@param options? tw.options.entity.find
---@return integer[] result
---@return string? failure
function tw.entity.find(options) end

---@class tw.options.entity.nearest
---@field kind? string # Only those of this prefab, or `player`.
---@field name? string # Only those with this name.
---@field guild? string # Only those in this guild, or in none if it is empty.
---@field owner? integer # Only those that this player owns.
---@field living? boolean # Leave out the dead.
---@field marching? boolean # Only those on the march, or only others. By default, a circle leaves them out.

---The id of the nearest entity, or null.
---@param x number # The centre of a circle, in tiles.
---@param y number # Likewise.
---@param radius number # Only those that reach into the circle.
---@param options? tw.options.entity.nearest
---@return integer? result
---@return string? failure
function tw.entity.nearest(x, y, radius, options) end

---Remove an entity that is not a player.
---@param id integer # The entity.
---@return true result
---@return string? failure
function tw.entity.remove(id) end

---@class tw.options.entity.go
---@field within? number # Anywhere this many tiles from the goal will do.

---Have an entity find its way to a place. The hook `arrive` says how that ends.
---@param id integer # The entity.
---@param x number # In tiles: 3.5 is the middle of cell 3.
---@param y number # Likewise.
---@param options? tw.options.entity.go
---@return true result
---@return string? failure
function tw.entity.go(id, x, y, options) end

---Have an entity stand still, and forget where it was going.
---@param id integer # The entity.
---@return true result
---@return string? failure
function tw.entity.stop(id) end

tw.object = {}

---@class tw.options.object.find
---@field name? string # Only those with this name.
---@field class? string # Only those of this class.
---@field layer? string # Only those on this layer.
---@field skip? integer # How many to pass over.

---Up to 2,000 of the objects drawn on the map. `x` and `y` are the middle of each.
---@param options? tw.options.object.find
---@return {id: integer, name: string, class: string, layer: string, x: number, y: number, width: number, height: number, properties: table<string, any>}[] result
---@return string? failure
function tw.object.find(options) end

---The first object with a name.
---@param name string # Its name.
---@return {id: integer, name: string, class: string, layer: string, x: number, y: number, width: number, height: number, properties: table<string, any>}? result
---@return string? failure
function tw.object.get(name) end

tw.map = {}

---A map's name, its cells and its properties.
---@return {name: string, x: integer, y: integer, width: integer, height: integer, properties: table<string, any>} result
---@return string? failure
function tw.map.info() end

---@class tw.options.map.raycast
---@field solid? boolean # Stop at transparent walls too.

---Whether the line of sight between two points is `clear`, and the `x` and `y` where it ends.
---@param x number # Where it starts, in tiles.
---@param y number # Likewise.
---@param to_x number # Where it goes, up to 1,024 tiles away.
---@param to_y number # Likewise.
---@param options? tw.options.map.raycast
---@return {clear: boolean, x: number, y: number} result
---@return string? failure
function tw.map.raycast(x, y, to_x, to_y, options) end

tw.tile = {}

---@class tw.options.tile.get
---@field layer? string # A tile layer's name, `group/name` or `#number`, if there are several.

---A cell's `gid` on one layer, and whether any layer makes any of it `solid`. Null off the map.
---@param x number # The cell's column, as Tiled shows it. A position gives the cell it is in.
---@param y number # Its row.
---@param options? tw.options.tile.get
---@return {gid: integer, solid: boolean}? result
---@return string? failure
function tw.tile.get(x, y, options) end

---@class tw.options.tile.set
---@field layer? string # A tile layer's name, `group/name` or `#number`, if there are several.

---Change one cell. Bodies meet it on the next tick, and any that it covers are moved out.
---@param x number # The cell's column, as Tiled shows it. A position gives the cell it is in.
---@param y number # Its row.
---@param gid integer # The tile's global id, with any flip bits. 0 erases.
---@param options? tw.options.tile.set
---@return true result
---@return string? failure
function tw.tile.set(x, y, gid, options) end

---@class tw.options.tile.fill
---@field layer? string # A tile layer's name, `group/name` or `#number`, if there are several.

---Change a rectangle of up to 1,048,576 cells and 65,536 on a side, all on the map.
---@param x number # The cell's column, as Tiled shows it. A position gives the cell it is in.
---@param y number # Its row.
---@param width integer # Columns, from x.
---@param height integer # Rows, from y.
---@param gid integer # The tile's global id, with any flip bits. 0 erases.
---@param options? tw.options.tile.fill
---@return true result
---@return string? failure
function tw.tile.fill(x, y, width, height, gid, options) end

---@class tw.options.tile.revert
---@field layer? string # A tile layer's name, `group/name` or `#number`, if there are several.

---Put a rectangle, as large as a fill, back as the map's file has it, and forget its damage and its edits that have no place. With no `layer`, on every layer.
---@param x number # The cell's column, as Tiled shows it. A position gives the cell it is in.
---@param y number # Its row.
---@param width integer # Columns, from x.
---@param height integer # Rows, from y.
---@param options? tw.options.tile.revert
---@return true result
---@return string? failure
function tw.tile.revert(x, y, width, height, options) end

---@class tw.options.tile.query
---@field layer? string # A tile layer's name, `group/name` or `#number`, if there are several.

---Rows of `gids` and `solid` for the part of a rectangle that is on the map, up to 65,536 cells. Null if none is.
---@param x number # The cell's column, as Tiled shows it. A position gives the cell it is in.
---@param y number # Its row.
---@param width integer # Columns, from x.
---@param height integer # Rows, from y.
---@param options? tw.options.tile.query
---@return {x: integer, y: integer, width: integer, height: integer, gids: integer[][], solid: boolean[][]}? result
---@return string? failure
function tw.tile.query(x, y, width, height, options) end

tw.layer = {}

---A map's layers, from the bottom up.
---@return {number: integer, path: string, kind: string, visible: boolean, solid: boolean, private: boolean}[] result
---@return string? failure
function tw.layer.list() end

---@class tw.options.layer.show
---@field visible? boolean # By default, true.

---Have clients show or hide a layer. Walls are not affected.
---@param layer string # Its name, `group/name` or `#number`.
---@param options? tw.options.layer.show
---@return true result
---@return string? failure
function tw.layer.show(layer, options) end

tw.path = {}

---@class tw.options.path.find
---@field size? number # The body's side. By default, a player's.
---@field guild? string # The body's guild, which decides the passes that it may cross.
---@field within? number # Anywhere this many tiles from the goal will do.

---The shortest path between two places, as the points where it turns; or null.
---@param x number # In tiles: 3.5 is the middle of cell 3.
---@param y number # Likewise.
---@param to_x number # The goal.
---@param to_y number # Likewise.
---@param options? tw.options.path.find
---@return {length: number, complete: boolean, points: {x: number, y: number}[]}? result
---@return string? failure
function tw.path.find(x, y, to_x, to_y, options) end

tw.ability = {}

---@class tw.options.ability.define
---@field kind? "melee"|"projectile"|"area" # By default melee.
---@field range? number # Tiles from the actor's centre. By default 1.5 for melee and 10 for a projectile; an area with none lies around the actor.
---@field cooldown? number # Seconds between uses. By default 1.
---@field damage? integer # Health taken from each that is hit.
---@field healing? integer # Or given.
---@field hits? ("neutral"|"ally"|"enemy"|"self")[]|string # Whom it hits. By default enemy; or, if it heals, ally and self.
---@field radius? number # Of an area, or of a projectile's burst, in tiles.
---@field max_targets? integer # The nearest are hit. By default 16 with a radius, else 1.
---@field speed? number # Of a projectile, in tiles a second. By default 15.
---@field homing? boolean # A projectile follows the target that it is used on. By default true.
---@field stun? number # Seconds in which it can neither move nor act.
---@field slow? number # The share of its speed that it loses.
---@field slow_seconds? number # For how long. By default 2.
---@field knockback? number # How many tiles it is pushed.
---@field terrain_damage? integer # To each breakable cell that it reaches.
---@field reveals? boolean # By default, using it ends an actor's hiding. If false, a hidden actor stays so, and it reaches only those who are hidden with the actor.

---Define an ability. Those who have it use the new definition at once.
---@param name string # What prefabs and clients call it.
---@param options? tw.options.ability.define
---@return true result
---@return string? failure
function tw.ability.define(name, options) end

tw.combat = {}

---@class tw.options.combat.set_health
---@field max? integer # A new maximum. For an entity that had none, `health`.

---Set an entity's health, crediting nobody. The dead come back where they lie.
---@param id integer # The entity.
---@param health integer # Held to its maximum.
---@param options? tw.options.combat.set_health
---@return true result
---@return string? failure
function tw.combat.set_health(id, health, options) end

---Replace an entity's abilities. Cooldowns run on.
---@param id integer # The entity.
---@param abilities string[]|string # Up to 16.
---@return true result
---@return string? failure
function tw.combat.set_abilities(id, abilities) end

---@class tw.options.combat.use
---@field target? integer # On whom.
---@field x? number # Or where to aim. With neither, at its own feet.
---@field y? number # Likewise.

---Have an entity use one of its abilities now, with every check that a client's action gets.
---@param id integer # The entity.
---@param ability string # The ability.
---@param options? tw.options.combat.use
---@return {outcome: string, hits: integer, damage: integer, cooldown: number, reason: string?} result
---@return string? failure
function tw.combat.use(id, ability, options) end

---Set how long an entity must wait to use an ability.
---@param id integer # The entity.
---@param ability string # The ability.
---@param seconds number # 0 makes it ready.
---@return true result
---@return string? failure
function tw.combat.set_cooldown(id, ability, seconds) end

---@class tw.options.combat.damage
---@field attacker? integer # The entity to credit.
---@field ability? string # Any name, which the hooks are given.

---Take health, unless the entity is invulnerable. No veto is asked. Returns how much was lost.
---@param id integer # The entity.
---@param amount integer # How much.
---@param options? tw.options.combat.damage
---@return integer result
---@return string? failure
function tw.combat.damage(id, amount, options) end

---Who has damaged an entity since it was last at full health, most first.
---@param id integer # The entity.
---@return {players: {player: integer, damage: integer}[], guilds: {guild: string, damage: integer}[]} result
---@return string? failure
function tw.combat.credit(id) end

---@class tw.options.combat.heal
---@field amount? integer # By default, all that it lacks.

---Give health to the living. Returns how much was gained.
---@param id integer # The entity.
---@param options? tw.options.combat.heal
---@return integer result
---@return string? failure
function tw.combat.heal(id, options) end

---@class tw.options.combat.hinder
---@field stun? number # Seconds in which it can neither move nor act.
---@field slow? number # The share of its speed that it loses.
---@field slow_seconds? number # For how long. By default 2.
---@field knockback? number # How many tiles it is pushed.
---@field x? number # What the knockback is away from.
---@field y? number # Likewise.

---Stun, slow or knock back an entity, unless it is dead, fixed or unstoppable.
---@param id integer # The entity.
---@param options? tw.options.combat.hinder
---@return true result
---@return string? failure
function tw.combat.hinder(id, options) end

---An entity's health, and the seconds left of its effects and cooldowns.
---@param id integer # The entity.
---@return {health: integer, max_health: integer, dead: boolean, invulnerable: boolean, stun: number, slow: number, slow_seconds: number, abilities: {name: string, cooldown: number}[]} result
---@return string? failure
function tw.combat.get(id) end

---End an entity's stun, slow and knockback.
---@param id integer # The entity.
---@return true result
---@return string? failure
function tw.combat.cleanse(id) end

---@class tw.options.combat.set_invulnerable
---@field seconds? number # By default, until it is set again.

---Shield an entity from damage and from harmful abilities, or stop doing so.
---@param id integer # The entity.
---@param on boolean # Whether it is shielded.
---@param options? tw.options.combat.set_invulnerable
---@return true result
---@return string? failure
function tw.combat.set_invulnerable(id, on, options) end

---@class tw.options.combat.set_respawn
---@field x? number # Without it, at the map's spawn.
---@field y? number # Likewise.

---Set where an entity respawns, or as near as there is room.
---@param id integer # The entity.
---@param options? tw.options.combat.set_respawn
---@return true result
---@return string? failure
function tw.combat.set_respawn(id, options) end

---@class tw.options.combat.kill
---@field attacker? integer # The entity to credit.

---Take all of an entity's health, even if it is invulnerable.
---@param id integer # The entity.
---@param options? tw.options.combat.kill
---@return true result
---@return string? failure
function tw.combat.kill(id, options) end

---Give an entity all its health. The dead come back where they lie.
---@param id integer # The entity.
---@return true result
---@return string? failure
function tw.combat.revive(id) end

tw.monster = {}

---What a monster is doing, where its home is, and whom it fights.
---@param id integer # The entity.
---@return {state: "asleep"|"idle"|"marching"|"fighting"|"returning"|"dead", home: {x: number, y: number}, target: integer?, spawner: integer?} result
---@return string? failure
function tw.monster.get(id) end

---@class tw.options.monster.provoke
---@field threat? integer # As much as this damage; 1 by default.

---Have a monster hate an entity, as if that had hurt it.
---@param id integer # The entity.
---@param target integer # Whom. An ally or a hidden entity is ignored.
---@param options? tw.options.monster.provoke
---@return true result
---@return string? failure
function tw.monster.provoke(id, target, options) end

---Have a monster give up any fight, recover and go home.
---@param id integer # The entity.
---@return true result
---@return string? failure
function tw.monster.calm(id) end

---Give a monster a new home. It marches there, watched or not, and fights on the way.
---@param id integer # The entity.
---@param x number # In tiles: 3.5 is the middle of cell 3.
---@param y number # Likewise.
---@return true result
---@return string? failure
function tw.monster.send(id, x, y) end

---A map's monsters and spawners now, and how many `attacks` those have made and how many have been `spawned` in all.
---@return {monsters: integer, awake: integer, fighting: integer, spawners: integer, vacancies: integer, spawned: integer, attacks: integer} result
---@return string? failure
function tw.monster.count() end

tw.spawner = {}

---What a spawner has `alive`, the seconds until it next spawns, and any `trouble` that it had on its last try.
---@param id integer # The entity.
---@return {kind: string?, count: integer, delay: number, alive: integer[], next_in: number?, trouble: string?} result
---@return string? failure
function tw.spawner.get(id) end

---@class tw.options.spawner.set
---@field count? integer # How many it keeps alive.
---@field delay? number # Seconds until one that dies from now on is replaced.

---Change a spawner. Any that it no longer needs live on, and are not replaced.
---@param id integer # The entity.
---@param options? tw.options.spawner.set
---@return true result
---@return string? failure
function tw.spawner.set(id, options) end

---@class tw.options.spawner.fill
---@field afresh? boolean # Remove and replace the living too.

---Have a spawner replace its dead without delay.
---@param id integer # The entity.
---@param options? tw.options.spawner.fill
---@return true result
---@return string? failure
function tw.spawner.fill(id, options) end

tw.region = {}

---@class tw.options.region.create
---@field width? number # Of a box around that position, in tiles. By default 1.
---@field height? number # Likewise.
---@field radius? number # Of a circle, in place of the box.
---@field mask? string[]|string # The layers that it acts on, or with `!` those that it does not. By default, all.

---Make a region, and return its id. It is an entity, so `entity.remove` ends it.
---@param name string # What hooks and methods call it.
---@param x number # In tiles: 3.5 is the middle of cell 3.
---@param y number # Likewise.
---@param options? tw.options.region.create
---@return integer result
---@return string? failure
function tw.region.create(name, x, y, options) end

---The id of the oldest region with this name.
---@param region any # Its name.
---@return integer result
---@return string? failure
function tw.region.find(region) end

---@class tw.options.region.occupants
---@field players? boolean # Only players' bodies.

---The ids of the bodies in a region or trigger, in order.
---@param region any # Its name or id.
---@param options? tw.options.region.occupants
---@return integer[] result
---@return string? failure
function tw.region.occupants(region, options) end

---Whether a body is in a region or trigger.
---@param region any # Its name or id.
---@param id integer # The entity.
---@return boolean result
---@return string? failure
function tw.region.contains(region, id) end

---The regions and triggers that cover a point, in order of id.
---@param x number # In tiles: 3.5 is the middle of cell 3.
---@param y number # Likewise.
---@return {id: integer, name: string, kind: string}[] result
---@return string? failure
function tw.region.at(x, y) end

tw.portal = {}

---@class tw.options.portal.create
---@field width? number # Of a box around that position, in tiles. By default 1.
---@field height? number # Likewise.
---@field radius? number # Of a circle, in place of the box.
---@field mask? string[]|string # The layers that it acts on, or with `!` those that it does not. By default, all.
---@field to? any # The map object that it leads to: a name, an id or a reference.
---@field to_map? string # The map that it leads to. By itself, to the spawn.
---@field to_x? number # In place of `to`: a position in tiles.
---@field to_y? number # Likewise.

---Make a portal, and return its id. It is an entity, so `entity.remove` ends it.
---@param name string # What hooks and methods call it.
---@param x number # In tiles: 3.5 is the middle of cell 3.
---@param y number # Likewise.
---@param options? tw.options.portal.create
---@return integer result
---@return string? failure
function tw.portal.create(name, x, y, options) end

tw.gate = {}

---@class tw.options.gate.create
---@field width? number # Of a box around that position, in tiles. By default 1.
---@field height? number # Likewise.
---@field radius? number # Of a circle, in place of the box.
---@field mask? string[]|string # The layers that it acts on, or with `!` those that it does not. By default, all.
---@field open? boolean # A blocker starts open.
---@field transparent? boolean # A gate does not block sight.

---Make a gate, of the prefab `gate` if there is one, and return its id.
---@param name string # What hooks and methods call it.
---@param x number # In tiles: 3.5 is the middle of cell 3.
---@param y number # Likewise.
---@param options? tw.options.gate.create
---@return integer result
---@return string? failure
function tw.gate.create(name, x, y, options) end

---Have a gate, or any other blocker, let bodies through.
---@param gate any # Its name or id.
---@return true result
---@return string? failure
function tw.gate.open(gate) end

---Have it block again, unless it is dead or hidden. A gate moves out those in it.
---@param gate any # Its name or id.
---@return true result
---@return string? failure
function tw.gate.close(gate) end

tw.weather = {}

---@class tw.options.weather.set
---@field intensity? number # How strong the weather is. By default 1.
---@field region? any # A region's name or id. By default, the whole map.

---Set the weather of the map, or of a region, where it prevails over the map's.
---@param name string # Any name that clients know to draw.
---@param options? tw.options.weather.set
---@return true result
---@return string? failure
function tw.weather.set(name, options) end

---The weather at a point. Where there is none, its name is empty.
---@param x number # In tiles: 3.5 is the middle of cell 3.
---@param y number # Likewise.
---@return {name: string, intensity: number, region: integer?} result
---@return string? failure
function tw.weather.at(x, y) end

---The weather at an entity's centre.
---@param id integer # The entity.
---@return {name: string, intensity: number, region: integer?} result
---@return string? failure
function tw.weather.of(id) end

---All the weather on the map. Where two overlap, the later prevails.
---@return {name: string, intensity: number, region: integer?}[] result
---@return string? failure
function tw.weather.list() end

---@class tw.options.weather.clear
---@field region? any # A region's name or id. By default, the whole map.

---End the weather of the map, or of a region.
---@param options? tw.options.weather.clear
---@return true result
---@return string? failure
function tw.weather.clear(options) end

tw.terrain = {}

---@class tw.options.terrain.define
---@field class? string # Tiles of this class.
---@field property? string # Tiles with this property, unless false or 0.
---@field gids? any # Tiles in this list, however flipped.
---@field layer? string # Tiles on layers of this name or path.
---@field health? integer # Of each cell; 1 by default.
---@field becomes? any # The gid, or class of tile, that it breaks into; by default, none.
---@field regrow? number # From the last blow until it is whole; by default, never.

---Make tiles breakable: those that pass each of the tests `class`, `property`, `gids` and `layer` that is given, or else those whose class is its name.
---@param name string # The terrain.
---@param options? tw.options.terrain.define
---@return true result
---@return string? failure
function tw.terrain.define(name, options) end

---@class tw.options.terrain.damage
---@field width? integer # Columns, from x; 1 by default.
---@field height? integer # Rows, from y; likewise.
---@field attacker? integer # The entity to name in the `broken` hook.

---Damage the top breakable tile in each of up to 4,096 cells. Gives how many were.
---@param x number # The cell's column, as Tiled shows it. A position gives the cell it is in.
---@param y number # Its row.
---@param amount integer # To each.
---@param options? tw.options.terrain.damage
---@return integer result
---@return string? failure
function tw.terrain.damage(x, y, amount, options) end

---@class tw.options.terrain.get
---@field layer? string # Look only at this layer.

---The top terrain that a cell has or has lost. Null if there is none.
---@param x number # The cell's column, as Tiled shows it. A position gives the cell it is in.
---@param y number # Its row.
---@param options? tw.options.terrain.get
---@return {terrain: string, layer: string, x: integer, y: integer, health: integer, max_health: integer, broken: boolean, regrows_in: number?}? result
---@return string? failure
function tw.terrain.get(x, y, options) end

---@class tw.options.terrain.list
---@field x? number # The cell's column, as Tiled shows it. A position gives the cell it is in.
---@field y? number # Its row.
---@field width? integer # Columns, from x; 1 by default.
---@field height? integer # Rows, from y; likewise.
---@field terrain? string # Only cells that are of this terrain when whole.

---The first 4,096 cells that are damaged or broken, by layer, row and column. With no `x` and `y`, on the whole map.
---@param options? tw.options.terrain.list
---@return {terrain: string, layer: string, x: integer, y: integer, health: integer, max_health: integer, broken: boolean, regrows_in: number?}[] result
---@return string? failure
function tw.terrain.list(options) end

---@class tw.options.terrain.repair
---@field x? number # The cell's column, as Tiled shows it. A position gives the cell it is in.
---@field y? number # Its row.
---@field width? integer # Columns, from x; 1 by default.
---@field height? integer # Rows, from y; likewise.
---@field terrain? string # Only cells that are of this terrain when whole.

---Make cells whole: 1,024 at once, and 128 more on each tick. Gives how many. With no `x` and `y`, on the whole map.
---@param options? tw.options.terrain.repair
---@return integer result
---@return string? failure
function tw.terrain.repair(options) end

tw.timer = {}

---@class tw.options.timer.after
---@field data? any # Plain data for the handler.
---@field id? string # Replaces the timer that has this id. By default a new id is made.

---Call a handler once, after some time in play. Gives the timer's id.
---@param seconds number # At least one tick.
---@param name string # Its handler, in `tw.timers`.
---@param options? tw.options.timer.after
---@return string result
---@return string? failure
function tw.timer.after(seconds, name, options) end

---@class tw.options.timer.every
---@field data? any # Plain data for the handler.
---@field id? string # Replaces the timer that has this id. By default a new id is made.
---@field first? number # Until the first call; one period by default.

---Call a handler again and again. Gives the timer's id.
---@param seconds number # The period: at least one tick.
---@param name string # Its handler, in `tw.timers`.
---@param options? tw.options.timer.every
---@return string result
---@return string? failure
function tw.timer.every(seconds, name, options) end

---@class tw.options.timer.at
---@field data? any # Plain data for the handler.
---@field id? string # Replaces the timer that has this id. By default a new id is made.

---Call a handler once, at a time by the calendar. Gives the timer's id.
---@param time number # In seconds since 1970, in UTC.
---@param name string # Its handler, in `tw.timers`.
---@param options? tw.options.timer.at
---@return string result
---@return string? failure
function tw.timer.at(time, name, options) end

---@class tw.options.timer.schedule
---@field data? any # Plain data for the handler.
---@field id? string # Replaces the timer that has this id. By default a new id is made.
---@field at? string # The time of day, such as `20:00` or `20:00:30`.
---@field days? string[]|string # Days of the week, such as `sat` or `mon-fri`; every day by default.
---@field cron? string # Five fields as in a crontab, in place of those two.
---@field utc_offset? number # Hours ahead of UTC; 0 by default.

---Call a handler at set times by the calendar. Gives the timer's id.
---@param name string # Its handler, in `tw.timers`.
---@param options? tw.options.timer.schedule
---@return string result
---@return string? failure
function tw.timer.schedule(name, options) end

---A timer, with the `seconds` until it is next due and the `time` that will be.
---@param id string # The timer.
---@return {id: string, name: string, data: any, seconds: number, time: number, repeats: boolean} result
---@return string? failure
function tw.timer.get(id) end

---@class tw.options.timer.list
---@field name? string # Only those with this handler.

---The 1,000 timers that are due soonest, without their data.
---@param options? tw.options.timer.list
---@return {id: string, name: string, data: any, seconds: number, time: number, repeats: boolean}[] result
---@return string? failure
function tw.timer.list(options) end

---Stop a timer. Gives whether there was one.
---@param id string # The timer.
---@return boolean result
---@return string? failure
function tw.timer.cancel(id) end

tw.time = {}

---@class tw.options.time.now
---@field utc_offset? number # Hours ahead of UTC; 0 by default.

---The `time` in seconds since 1970, its date, and the map's `tick`, which is also given in `seconds` of play.
---@param options? tw.options.time.now
---@return {time: number, tick: integer, seconds: number, year: integer, month: integer, day: integer, weekday: string, hour: integer, minute: integer, second: integer} result
---@return string? failure
function tw.time.now(options) end

---@class tw.options.time.due
---@field at? string # The time of day, such as `20:00` or `20:00:30`.
---@field days? string[]|string # Days of the week, such as `sat` or `mon-fri`; every day by default.
---@field cron? string # Five fields as in a crontab, in place of those two.
---@field utc_offset? number # Hours ahead of UTC; 0 by default.
---@field time? number # As of this time, and not now.

---When a schedule is `next` due, and when it `last` was, in seconds since 1970.
---@param options? tw.options.time.due
---@return {next: integer, last: integer} result
---@return string? failure
function tw.time.due(options) end

tw.guild = {}

---Found a guild, for all maps, and return its name. Refused if one has the same name in any case or Unicode form.
---@param guild string # Its name.
---@return string result
---@return string? failure
function tw.guild.create(guild) end

---Put a player, and all that it owns, in a guild, in place of any other.
---@param player integer # The player, who may be offline.
---@param guild string # The guild's name, in any case.
---@return true result
---@return string? failure
function tw.guild.join(player, guild) end

---The guilds, oldest first, with how many members each has, online or not.
---@return {name: string, members: integer}[] result
---@return string? failure
function tw.guild.list() end

---A guild's name as it was founded, and the relations that have been set for it.
---@param guild string # The guild's name, in any case.
---@return {name: string, relations: table<string, "neutral"|"ally"|"enemy">} result
---@return string? failure
function tw.guild.get(guild) end

---How many members a guild has, online or not.
---@param guild string # The guild's name, in any case.
---@return integer result
---@return string? failure
function tw.guild.count(guild) end

---@class tw.options.guild.members
---@field after? integer # Only those with a higher id.

---A guild's members, online or not, by id, as `player.find` gives them. Up to 5,000.
---@param guild string # The guild's name, in any case.
---@param options? tw.options.guild.members
---@return ({id: integer, name: string, account: string?, role: string?, map: string, x: number, y: number, entity: integer, guild: string?, muted: boolean?, away: boolean?, address: string?}|{id: integer, name: string, account: string, guild: string?, muted: boolean?, offline: true?, absent: true?})[] result
---@return string? failure
function tw.guild.members(guild, options) end

---Set how two guilds stand to one another, both ways and on every map.
---@param guild string # The guild's name, in any case.
---@param other string # The other guild's.
---@param relation "neutral"|"ally"|"enemy"|"strangers" # `strangers` leaves it to each map.
---@return true result
---@return string? failure
function tw.guild.relate(guild, other, relation) end

---How two guilds stand to one another on a map.
---@param guild string # The guild's name, in any case.
---@param other string # The other guild's.
---@return "neutral"|"ally"|"enemy" result
---@return string? failure
function tw.guild.relation(guild, other) end

---Set how guilds with no relation, and players with no guild, stand on a map.
---@param relation "neutral"|"ally"|"enemy" # At first it is `neutral`.
---@return true result
---@return string? failure
function tw.guild.set_strangers(relation) end

---Take a player, and all that it owns, out of any guild.
---@param player integer # The player, who may be offline.
---@return true result
---@return string? failure
function tw.guild.leave(player) end

---End a guild. Its members and other entities are left in none.
---@param guild string # The guild's name, in any case.
---@return true result
---@return string? failure
function tw.guild.disband(guild) end

tw.chat = {}

---@class tw.options.chat.announce
---@field name? string # Whom it is from.
---@field guild? string # Only to this guild, on every map.
---@field player? integer # Only to this player.

---Send a line of chat with no speaker to a map, a guild or one player.
---@param text string # One line of plain text.
---@param options? tw.options.chat.announce
---@return true result
---@return string? failure
function tw.chat.announce(text, options) end

---@class tw.options.chat.say
---@field scope? "local"|"guild"|"map" # By default, `local`.

---Have an entity speak. No limit of rate applies, and no hook is called.
---@param id integer # The entity.
---@param text string # One line of plain text.
---@param options? tw.options.chat.say
---@return true result
---@return string? failure
function tw.chat.say(id, text, options) end

---@class tw.options.chat.mute
---@field seconds? number # By default, ten years. 0 lets it speak again.

---Refuse all that a player says, on every map. An account's mute lasts from one login to the next.
---@param player integer # The player, who may be offline.
---@param options? tw.options.chat.mute
---@return true result
---@return string? failure
function tw.chat.mute(player, options) end

tw.message = {}

---@class tw.options.message.send
---@field data? any # Any plain data, up to 16 kB as JSON.
---@field player? integer # Only to this player.
---@field guild? string # Only to this guild, on every map.
---@field near? integer # Only to those who see this entity.

---Send a game's own message to the clients on a map, or to some of them.
---@param name string # What clients know it by.
---@param options? tw.options.message.send
---@return true result
---@return string? failure
function tw.message.send(name, options) end

tw.event = {}

---@class tw.options.event.emit
---@field data? any # Up to 64 kB as JSON.

---Add an event to the backend's log, and return its `seq`; or 0 in a cluster, where it is numbered only as it is saved.
---@param type string # Such as `boss.killed`.
---@param options? tw.options.event.emit
---@return integer result
---@return string? failure
function tw.event.emit(type, options) end

---@class tw.options.event.list
---@field after? integer # The last `seq` that was read; 0 for the start.
---@field limit? integer # At most this many.

---The next [events](events.md), oldest first. Call again until none come. If some have been dropped, the first is of type `events.lost`; and one of type `events.restored` says that the game has gone back to a backup.
---@param options? tw.options.event.list
---@return {seq: integer, type: string, tick: integer?, time_ms: integer, map: string?, data: any}[] result
---@return string? failure
function tw.event.list(options) end

tw.player = {}

---@class tw.options.player.list
---@field after? integer # Only those with a greater id, for the next page.
---@field limit? integer # How many. By default, all.

---The players in play, by id. Rules get those on their own map.
---@param options? tw.options.player.list
---@return {id: integer, name: string, account: string?, role: string?, map: string, x: number, y: number, entity: integer, guild: string?, muted: boolean?, away: boolean?, address: string?}[] result
---@return string? failure
function tw.player.list(options) end

---One player, on whichever map it is.
---@param id integer # The player.
---@return {id: integer, name: string, account: string?, role: string?, map: string, x: number, y: number, entity: integer, guild: string?, muted: boolean?, away: boolean?, address: string?} result
---@return string? failure
function tw.player.get(id) end

---@class tw.options.player.find
---@field id? integer # The player.
---@field account? string # Or its account.

---A player, or one with an account who is offline.
---@param options? tw.options.player.find
---@return ({id: integer, name: string, account: string?, role: string?, map: string, x: number, y: number, entity: integer, guild: string?, muted: boolean?, away: boolean?, address: string?}|{id: integer, name: string, account: string, guild: string?, muted: boolean?, offline: true?, absent: true?}) result
---@return string? failure
function tw.player.find(options) end

---Put a player elsewhere on its map, standing still. Refused if a wall is there.
---@param id integer # The player.
---@param x number # In tiles: 3.5 is the middle of cell 3.
---@param y number # Likewise.
---@return true result
---@return string? failure
function tw.player.teleport(id, x, y) end

---@class tw.options.player.move
---@field to? string # The map or instance. By default, its own.
---@field object? string # The name of an object there.
---@field x? number # A position there, in tiles.
---@field y? number # Likewise.

---Send a player to an object, a position or the spawn of any map, or as near as there is room. Rules' moves happen after the step.
---@param id integer # The player.
---@param options? tw.options.player.move
---@return true result
---@return string? failure
function tw.player.move(id, options) end

---@class tw.options.player.kick
---@field reason? string # Shown to the player.

---Disconnect a player. Rules' kicks happen after the step.
---@param id integer # The player.
---@param options? tw.options.player.kick
---@return true result
---@return string? failure
function tw.player.kick(id, options) end

tw.instance = {}

---@class tw.options.instance.create
---@field name? string # By default, the map's and a number: `crypt#7`.
---@field data? any # For its `load` hook. Up to 64 kB as JSON.
---@field home? string # Where its players go when it ends. By default, the map of the rules that made it, or else the one that it is a copy of.
---@field home_object? string # An object there, in place of the spawn.
---@field linger? number # End it once it has been empty this long. Its first player has at least a minute to come. By default, it stays.

---Make a fresh copy of a map, as its file had it, and return the copy's name. Rules' instances open after the step, and players may be sent to them at once.
---@param of string # The map to copy, which must be in play.
---@param options? tw.options.instance.create
---@return string result
---@return string? failure
function tw.instance.create(of, options) end

---The instances, oldest first; then any that are on other nodes.
---@return {name: string, of: string, home: string?, node: string?, state: "opening"|"open"|"ending"|"elsewhere", players: integer?}[] result
---@return string? failure
function tw.instance.list() end

---End an instance. Its players go home after the step, and it closes a step later.
---@param name string # The instance.
---@return true result
---@return string? failure
function tw.instance.destroy(name) end

tw.camera = {}

---Where a player is looking, and how many chunks across it sees.
---@param player integer # The player.
---@return {x: number, y: number, free: boolean, span: integer, zoomed_out: boolean} result
---@return string? failure
function tw.camera.get(player) end

---@class tw.options.camera.move
---@field x? number # The place, in tiles.
---@field y? number # Likewise.

---Zoom a player's camera in on a place at once, or send it back to the body.
---@param player integer # The player.
---@param options? tw.options.camera.move
---@return true result
---@return string? failure
function tw.camera.move(player, options) end

---@class tw.options.camera.grant
---@field free? boolean # False takes that back.

---Let a player who has a body move its camera, for as long as it is on this map.
---@param player integer # The player.
---@param options? tw.options.camera.grant
---@return true result
---@return string? failure
function tw.camera.grant(player, options) end

tw.march = {}

---@class tw.options.march.start
---@field x? number # The cell to go to: 3 and 3.5 both name cell 3.
---@field y? number # Likewise.
---@field target? integer # Or an entity, to go to where it now is.
---@field speed? number # Tiles a second on plain ground. By default, that of its present march, or else its own.
---@field purpose? string # For the hook `march_end`.

---Send an entity on the march, or redirect it. Refused if there is no way.
---@param id integer # The entity.
---@param options? tw.options.march.start
---@return {id: integer, x: number, y: number, to: {x: number, y: number}, home: {x: number, y: number}, target: integer?, purpose: string, speed: number, steps: integer, seconds: number, complete: boolean, outcome: string}? result
---@return string? failure
function tw.march.start(id, options) end

---Describe an entity's march; or null, if it is on none.
---@param id integer # The entity.
---@return {id: integer, x: number, y: number, to: {x: number, y: number}, home: {x: number, y: number}, target: integer?, purpose: string, speed: number, steps: integer, seconds: number, complete: boolean, outcome: string}? result
---@return string? failure
function tw.march.get(id) end

---@class tw.options.march.list
---@field guild? string # Only those of this guild, or of none if it is empty.
---@field owner? integer # Only those of this player.
---@field target? integer # Only those that were sent to this entity.
---@field purpose? string # Only those with this purpose.
---@field after? integer # Only those with a greater id, for the next page.
---@field limit? integer # How many. By default, 1000.

---Describe a map's marches in order of id, a page at a time.
---@param options? tw.options.march.list
---@return {id: integer, x: number, y: number, to: {x: number, y: number}, home: {x: number, y: number}, target: integer?, purpose: string, speed: number, steps: integer, seconds: number, complete: boolean, outcome: string}[] result
---@return string? failure
function tw.march.list(options) end

---Change a march's speed, from its next step on.
---@param id integer # The entity.
---@param speed number # Tiles a second on plain ground.
---@return {id: integer, x: number, y: number, to: {x: number, y: number}, home: {x: number, y: number}, target: integer?, purpose: string, speed: number, steps: integer, seconds: number, complete: boolean, outcome: string}? result
---@return string? failure
function tw.march.set_speed(id, speed) end

---Send a marcher back to where it set out from. Refused if there is no way.
---@param id integer # The entity.
---@return {id: integer, x: number, y: number, to: {x: number, y: number}, home: {x: number, y: number}, target: integer?, purpose: string, speed: number, steps: integer, seconds: number, complete: boolean, outcome: string}? result
---@return string? failure
function tw.march.recall(id) end

---Have a marcher stop at the end of the step that it is on.
---@param id integer # The entity.
---@return {id: integer, x: number, y: number, to: {x: number, y: number}, home: {x: number, y: number}, target: integer?, purpose: string, speed: number, steps: integer, seconds: number, complete: boolean, outcome: string}? result
---@return string? failure
function tw.march.halt(id) end

---@class tw.options.march.plan
---@field speed? number # Tiles a second on plain ground. By default, 1.
---@field guild? string # The marcher's guild, which decides the passes that it may cross.

---How long a march between two cells would be; or null, if there is no way.
---@param x number # The cell to start from.
---@param y number # Likewise.
---@param to_x number # The cell to go to.
---@param to_y number # Likewise.
---@param options? tw.options.march.plan
---@return {steps: integer, seconds: number, complete: boolean}? result
---@return string? failure
function tw.march.plan(x, y, to_x, to_y, options) end

tw.territory = {}

---@class tw.options.territory.claim
---@field x? number # The cell's column, as Tiled shows it. A position gives the cell it is in.
---@field y? number # Its row.
---@field id? integer # In place of those: an entity's cell, or all of a building's.
---@field radius? integer # With all cells within so many steps.
---@field cells? any # Or a list of up to 65,536 cells, each with `x` and `y`.
---@field force? boolean # Take those of other guilds too.

---Give a guild those of some cells that are free, and return how many it gained.
---@param guild string # The guild's name.
---@param options? tw.options.territory.claim
---@return integer result
---@return string? failure
function tw.territory.claim(guild, options) end

---The guild that owns a cell.
---@param x number # The cell's column, as Tiled shows it. A position gives the cell it is in.
---@param y number # Its row.
---@return string? result
---@return string? failure
function tw.territory.get(x, y) end

---How many cells a guild owns.
---@param guild string # The guild's name.
---@return integer result
---@return string? failure
function tw.territory.count(guild) end

---@class tw.options.territory.list
---@field x? number # The cell's column, as Tiled shows it. A position gives the cell it is in.
---@field y? number # Its row.
---@field id? integer # In place of those: an entity's cell, or all of a building's.
---@field radius? integer # With all cells within so many steps.
---@field cells? any # Or a list of up to 65,536 cells, each with `x` and `y`.

---The guilds that own any of some cells, or of the whole map, with how many. The largest comes first.
---@param options? tw.options.territory.list
---@return {guild: string, cells: integer}[] result
---@return string? failure
function tw.territory.list(options) end

---@class tw.options.territory.touches
---@field x? number # The cell's column, as Tiled shows it. A position gives the cell it is in.
---@field y? number # Its row.
---@field id? integer # In place of those: an entity's cell, or all of a building's.
---@field radius? integer # With all cells within so many steps.
---@field cells? any # Or a list of up to 65,536 cells, each with `x` and `y`.

---Whether a guild owns any of some cells, or one that shares an edge with any.
---@param guild string # The guild's name.
---@param options? tw.options.territory.touches
---@return boolean result
---@return string? failure
function tw.territory.touches(guild, options) end

---@class tw.options.territory.border
---@field other? string # Only those next to this guild's land.
---@field after? table<string, any> # Only those that come after this cell.

---A guild's cells that share an edge with one that is not its own, in rows from the top. Up to 4,096.
---@param guild string # The guild's name.
---@param options? tw.options.territory.border
---@return {x: integer, y: integer}[] result
---@return string? failure
function tw.territory.border(guild, options) end

---Whether two cells are a guild's, and are joined edge to edge through its land.
---@param guild string # The guild's name.
---@param x number # The cell's column, as Tiled shows it. A position gives the cell it is in.
---@param y number # Its row.
---@param to_x number # The other cell's column.
---@param to_y number # Its row.
---@return boolean result
---@return string? failure
function tw.territory.connected(guild, x, y, to_x, to_y) end

---@class tw.options.territory.cut_off
---@field release? boolean # Free that land. The buildings stay.

---A guild's land that is not connected to a cell: how much, its first 4,096 cells, and the guild's buildings whose own cells are among it, oldest first. If the cell is not the guild's, that is all of its land.
---@param guild string # The guild's name.
---@param x number # The cell's column, as Tiled shows it. A position gives the cell it is in.
---@param y number # Its row.
---@param options? tw.options.territory.cut_off
---@return {count: integer, cells: {x: integer, y: integer}[], buildings: integer[]} result
---@return string? failure
function tw.territory.cut_off(guild, x, y, options) end

---@class tw.options.territory.release
---@field guild? string # Only those that are this guild's.
---@field x? number # The cell's column, as Tiled shows it. A position gives the cell it is in.
---@field y? number # Its row.
---@field id? integer # In place of those: an entity's cell, or all of a building's.
---@field radius? integer # With all cells within so many steps.
---@field cells? any # Or a list of up to 65,536 cells, each with `x` and `y`.

---Free some cells, or all of a guild's land, and return how many were owned.
---@param options? tw.options.territory.release
---@return integer result
---@return string? failure
function tw.territory.release(options) end

tw.building = {}

---The id of the building that occupies a cell.
---@param x number # The cell's column, as Tiled shows it. A position gives the cell it is in.
---@param y number # Its row.
---@return integer? result
---@return string? failure
function tw.building.at(x, y) end

---The cells that an entity occupies, in rows from the top. Only a building has any.
---@param id integer # The entity.
---@return {x: integer, y: integer}[] result
---@return string? failure
function tw.building.cells(id) end

---@class tw.options.building.fits
---@field kind? string # The building's prefab.
---@field footprint? integer # In place of `kind`.
---@field land? "any"|"own"|"free"|"open" # Whose each of its cells must be. `open` is the guild's own or free. By default `any`.
---@field guild? string # For `own` and `open`.
---@field spacing? integer # So many steps around its cells must have no other building either.

---Whether a building could stand on a cell: on the map, and clear of walls and of other buildings.
---@param x number # The cell's column, as Tiled shows it. A position gives the cell it is in.
---@param y number # Its row.
---@param options? tw.options.building.fits
---@return boolean result
---@return string? failure
function tw.building.fits(x, y, options) end

---@class tw.options.building.find_site
---@field kind? string # The building's prefab.
---@field footprint? integer # In place of `kind`.
---@field land? "any"|"own"|"free"|"open" # Whose each of its cells must be. `open` is the guild's own or free. By default `any`.
---@field guild? string # For `own` and `open`.
---@field spacing? integer # So many steps around its cells must have no other building either.
---@field within? integer # How many steps away it may be. By default 16.

---The nearest cell on which it fits, if there is one.
---@param x number # The cell's column, as Tiled shows it. A position gives the cell it is in.
---@param y number # Its row.
---@param options? tw.options.building.find_site
---@return {x: integer, y: integer}? result
---@return string? failure
function tw.building.find_site(x, y, options) end

tw.fog = {}

---@class tw.options.fog.sees
---@field guild? string # The guild that looks.
---@field player? integer # Or a player, who sees what its guild does.
---@field x? number # The cell's column, as Tiled shows it.
---@field y? number # Its row.
---@field id? integer # Or an entity, which may be hidden or on the march.

---Whether a guild or a player sees a cell, or an entity.
---@param options? tw.options.fog.sees
---@return boolean result
---@return string? failure
function tw.fog.sees(options) end
