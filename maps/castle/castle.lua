-- A castle siege, with monster camps and a world boss. docs/castle.md says how it plays.
--
-- Every place comes from the map, by its object's name or class, so the castle can be redrawn
-- without touching this file. All that changes is in `state`, so the file can be reloaded in a war.

local WAR_HOURS = {days = {"wed", "sat"}, at = "20:00", id = "war hours"}
local WAR_SECONDS = 3600
local MAX_GUILDS = 32
local FIRST_GUILD = "Ember"
local MUSTER_TILES = 8 -- How far from a gate a newcomer starts.
local SHELTER_SECONDS = 30 -- How long rivals must leave it alone.
local EVICTIONS_PER_TICK = 40
local HOARD_GOLD = 1000
local BOUNTIES = {slime = 1, wolf = 2, goblin = 3, skeleton = 5, guardian = 20}

---@class CastleState
---@field war boolean
---@field holder string? The guild that has the castle.
---@field crystal integer
---@field truce table<integer, boolean> For each player's body: is it where players keep the peace?
---@field sheltered table<integer, boolean> The bodies of newcomers, whom no player may strike.
---@field unchecked integer[] Bodies that were in the castle when it was last restored.
---@field published table<string, string> A digest of the objectives that each guild last got.
local state = tw.state

---------------------------------------------------------------------------------------------------
-- What there is. A map object whose class is a prefab's name becomes one of those.

tw.ability.define("bash", {damage = 20, range = 2, cooldown = 8, stun = 0.6, knockback = 1.5})
tw.ability.define("slash", {damage = 14, range = 2, cooldown = 1, terrain_damage = 14})
tw.ability.define("firebomb", {
  kind = "projectile", damage = 12, range = 7, radius = 1.5, max_targets = 4, cooldown = 6,
  terrain_damage = 30,
})
tw.ability.define("whirl", {kind = "area", damage = 8, radius = 2, max_targets = 4, cooldown = 5})
tw.ability.define("arrow", {kind = "projectile", damage = 8, range = 9, cooldown = 1.5})
tw.ability.define("bite", {damage = 9})
tw.ability.define("ooze", {damage = 4, slow = 0.4})
tw.ability.define("halberd", {damage = 30, range = 2.5, cooldown = 1.2})
tw.ability.define("breath", {kind = "area", damage = 45, range = 9, radius = 3, cooldown = 5})
tw.ability.define("tail", {kind = "area", damage = 15, radius = 4, cooldown = 7, knockback = 4})

tw.prefab.define("player", {
  health = 300, regeneration = 10, corpse = 5, fields = {gold = 0},
  abilities = {"bash", "slash", "firebomb", "whirl", "arrow"},
})
tw.field.define("gold", "owner")

tw.prefab.define("gate", {health = 8000})
tw.prefab.define("crystal", {health = 12000, size = 1.5})
tw.prefab.define("guardian", {
  health = 900, speed = 4, aggro = 6, leash = 10, abilities = {"halberd"}, unstoppable = true,
})
tw.prefab.define("post", {spawns = "guardian", spawn_radius = 0, spawn_delay = 120})
tw.terrain.define("cracked", {health = 150})

tw.prefab.define("slime", {health = 60, speed = 2, wander = 4, abilities = {"ooze"}})
tw.prefab.define("wolf", {health = 90, speed = 5.5, wander = 6, aggro = 6, abilities = {"bite"}})
tw.prefab.define("goblin", {health = 120, speed = 4, wander = 4, aggro = 7, abilities = {"arrow"}})
tw.prefab.define("skeleton", {health = 200, speed = 3, aggro = 7, abilities = {"slash"}})
tw.prefab.define("den", {spawns = "wolf", spawn_count = 8}) -- Each den's own `spawns` says which.

tw.prefab.define("dragon", {
  health = 40000, size = 3, speed = 3, wander = 3, aggro = 10, leash = 20, unstoppable = true,
  abilities = {"breath", "tail", "halberd"},
})
tw.prefab.define("lair", {spawns = "dragon", spawn_radius = 0, spawn_delay = 600})

---------------------------------------------------------------------------------------------------
-- Guilds and their camps.

---The camps are dealt out in the order that the guilds were founded.
---@param guild string?
---@return table place The map object where that guild's members start.
local function camp_of(guild)
  local camps = tw.object.find({class = "camp"})
  for i, each in ipairs(tw.guild.list()) do
    if each.name == guild then return camps[(i - 1) % #camps + 1] end
  end
  return assert(tw.object.get("spawn"))
end

---@param player integer
local function send_home(player)
  local guild = tw.player.get(player).guild
  local defending = guild ~= nil and guild == state.holder
  tw.player.move(player, {object = defending and "barracks" or camp_of(guild).name})
end

---@param player integer
---@param gold integer
local function pay(player, gold)
  local earner = tw.player.get(player)
  if earner and earner.entity then -- It may have left since it struck its blows.
    tw.field.set(earner.entity, "gold", tw.field.get(earner.entity, "gold") + gold)
  end
end

---------------------------------------------------------------------------------------------------
-- Objectives: what each guild could be doing, for a quest log or for `bots --play siege`.

---@param from {x: number, y: number}
---@param class string
---@param except string? The name of one to pass over.
---@return table object The nearest on the map of that class.
local function nearest(from, class, except)
  local best, least = nil, math.huge
  for _, object in ipairs(tw.object.find({class = class})) do
    local distance = (object.x - from.x) ^ 2 + (object.y - from.y) ^ 2
    if distance < least and object.name ~= except then best, least = object, distance end
  end
  return assert(best)
end

---@param name string Of a gate, a breach or the crystal.
---@param verb string What to do to it.
---@return table objective To stand before it.
local function front_of(name, verb)
  local front, text = tw.object.find({class = "front", name = name})[1], verb .. " the " .. name
  return {name = name, text = text, x = front.x, y = front.y, radius = 1.5, share = 6}
end

---@param name string Of a gate or the crystal.
---@return table objective
local function assault(name)
  local objective = front_of(name, "Break")
  objective.target = tw.entity.find({name = name})[1]
  return objective
end

---Asking for a path finds a way in however it was made, through a gate or through a wall.
---@return string? name The innermost defence that attackers can walk up to, if they are inside.
local function deepest_reached()
  local outside = tw.object.find({class = "camp"})[1]
  for _, name in ipairs({"crystal", "keep gate"}) do
    local front = front_of(name, "Reach")
    local path = tw.path.find(outside.x, outside.y, front.x, front.y)
    if path and path.complete then return name end
  end
end

---@param guild string
---@param reached string? See deepest_reached.
---@return table[]
local function objectives_of(guild, reached)
  local camp, list = camp_of(guild), {}
  if not state.war then
    local den = nearest(camp, "den")
    list[1] = {name = den.name, x = den.x, y = den.y, radius = 6, share = 1}
    list[1].text = "Hunt for gold"
  elseif guild == state.holder then
    list[1] = front_of(reached or "keep gate", "Defend")
    list[1].radius = 4
  elseif reached then
    list[1] = assault(reached)
  else
    local breach = nearest(camp, "breach")
    list = {assault(nearest(camp, "gate", "keep gate").name), front_of(breach.name, "Breach")}
    list[2].aim, list[2].share = {x = breach.x, y = breach.y - breach.height / 2}, 1
  end
  local dragon = tw.entity.list({kind = "dragon", living = true})[1]
  if dragon then
    local x, y = math.floor(dragon.x), math.floor(dragon.y)
    table.insert(list, {name = "dragon", x = x, y = y, radius = 4, share = 3, target = dragon.id})
    list[#list].text = "Slay the dragon"
  end
  return list
end

---@param guild string
---@return string
local function briefing_of(guild)
  if not state.war then return "There is peace, and gold to be had in the wilds." end
  if guild == state.holder then return guild .. " holds the castle. Keep the crystal whole." end
  return ("You fight for %s. Break in and shatter the crystal to take the castle."):format(guild)
end

function tw.timers.publish()
  local reached, published = state.war and deepest_reached() or nil, {}
  for _, guild in ipairs(tw.guild.list()) do
    local objectives, digest = objectives_of(guild.name, reached), ""
    for _, each in ipairs(objectives) do
      digest = ("%s %s %s,%s,%s"):format(digest, each.text, each.x, each.y, each.radius)
    end
    if digest ~= state.published[guild.name] then
      tw.message.send("objectives", {guild = guild.name, data = objectives})
      tw.message.send("briefing", {guild = guild.name, data = briefing_of(guild.name)})
    end
    published[guild.name] = digest
  end
  state.published = published
end

---A client asks to join a guild, which is founded if it is new. A real game would ask its backend.
function tw.messages.enlist(e)
  local name = type(e.data) == "table" and e.data.guild
  local refusal
  if tw.player.get(e.player).guild then
    refusal = "You are in a guild already."
  elseif type(name) ~= "string" or #name > 24 or not name:match("^%a[%w ]*%w$") then
    refusal = "A guild's name is 2 to 24 letters, digits and spaces."
  elseif not tw.guild.get(name) and #tw.guild.list() >= MAX_GUILDS then
    refusal = "No more guilds can be founded."
  end
  if refusal then
    tw.chat.announce(refusal, {player = e.player})
    return
  end
  tw.guild.create(name)
  tw.guild.join(e.player, name)
  send_home(e.player)
  state.published[tw.guild.get(name).name] = nil -- The recruit has yet to hear them.
end

---@return string guild The one with the fewest members, of those that have a castle to win.
local function neediest_guild()
  local best
  for _, each in ipairs(tw.guild.list()) do
    if not best or best.name == state.holder
      or (each.name ~= state.holder and each.members < best.members) then
      best = each
    end
  end
  return best and best.name or tw.guild.create(FIRST_GUILD)
end

---Puts a player on the road to the gate that its guild attacks, which saves it the march.
---@param player integer
---@param guild string
local function send_to_front(player, guild)
  local gate = nearest(camp_of(guild), "gate", "keep gate")
  local front = front_of(gate.name, "Reach")
  local dx, dy = front.x - gate.x, front.y - gate.y
  local stretch = MUSTER_TILES / math.sqrt(dx * dx + dy * dy)
  tw.player.move(player, {x = gate.x + dx * stretch, y = gate.y + dy * stretch})
end

---Gives a newcomer time to find the keys.
---@param player integer
local function shelter(player)
  local body = tw.player.get(player).entity
  state.sheltered[body] = true
  tw.timer.after(SHELTER_SECONDS, "expose", {data = body})
  local welcome = "Welcome to the siege. Rivals cannot strike you for %d seconds."
  tw.chat.announce(welcome:format(SHELTER_SECONDS), {player = player})
end

function tw.timers.expose(e)
  state.sheltered[e.data] = nil
end

---The viewer sends this whenever it starts afresh. It cannot ask to enlist, so it is given a side.
function tw.messages.ready(e)
  local guild = tw.player.get(e.player).guild
  if not guild then
    guild = neediest_guild()
    tw.guild.join(e.player, guild)
    if state.war and guild ~= state.holder then
      send_to_front(e.player, guild)
      shelter(e.player)
    else
      send_home(e.player)
    end
  end
  state.published[guild] = nil
end

---------------------------------------------------------------------------------------------------
-- The war.

---@return integer[] ids The gates and the crystal.
local function defences()
  local ids = tw.entity.find({kind = "gate"})
  table.insert(ids, state.crystal)
  return ids
end

---Puts out all but the holder's members. A hook has only so many instructions and there may be
---thousands inside, so it takes a few on each tick, and the defences are shielded until it is done.
function tw.timers.evict()
  for _ = 1, math.min(#state.unchecked, EVICTIONS_PER_TICK) do
    local body = tw.entity.get(table.remove(state.unchecked))
    if body and (not state.holder or body.guild ~= state.holder) then send_home(body.owner) end
  end
  if #state.unchecked > 0 then
    tw.timer.after(0, "evict", {id = "evict"})
    return
  end
  for _, id in ipairs(defences()) do tw.combat.set_invulnerable(id, not state.war) end
end

---Mends the castle, hands it to the holder, and has everyone else put out.
local function restore_castle()
  state.unchecked = tw.region.occupants("castle", {players = true})
  state.crystal = tw.entity.find({kind = "crystal"})[1]
  for _, id in ipairs(defences()) do
    tw.entity.set(id, {guild = state.holder or ""})
    tw.combat.revive(id)
    tw.combat.set_invulnerable(id, true)
  end
  for _, gate in ipairs(tw.entity.find({kind = "gate"})) do
    if state.war then tw.gate.close(gate) else tw.gate.open(gate) end
  end
  for _, post in ipairs(tw.entity.find({kind = "post"})) do
    tw.entity.set(post, {guild = state.holder or ""})
    tw.spawner.fill(post, {afresh = true})
  end
  tw.terrain.repair({terrain = "cracked"})
  tw.timers.evict()
end

---@param seconds number
local function start_war(seconds)
  tw.timer.after(seconds, "end_war", {id = "war"})
  if state.war then return end -- It only goes on for longer.
  state.war = true
  tw.guild.set_strangers("enemy")
  restore_castle()
  tw.chat.announce("The war for the castle has begun.")
  tw.event.emit("war.started", {data = {holder = state.holder}})
end

function tw.timers.start_war()
  start_war(WAR_SECONDS)
end

function tw.timers.end_war()
  state.war = false
  tw.guild.set_strangers("neutral")
  restore_castle()
  tw.chat.announce(("The war is over. %s keeps the castle."):format(state.holder or "Nobody"))
  tw.event.emit("war.ended", {data = {holder = state.holder}})
end

---@param e table The crystal's death.
local function capture(e)
  if state.war and e.guild then
    tw.event.emit("castle.captured", {
      data = {guild = e.guild, player = e.player, from = state.holder},
    })
    tw.chat.announce(e.guild .. " has taken the castle!")
    state.holder = e.guild
  end
  restore_castle()
end

---This is asked of every blow, so it looks in `state` before it asks the engine anything.
function tw.on.can_attack(e)
  if not e.player then return true end
  local on_player = state.truce[e.target] ~= nil
  if on_player and (state.truce[e.target] or state.truce[e.attacker]) then
    return false, "There is a truce here."
  end
  if state.sheltered[e.target] then return false, "That one has only just arrived." end
  if e.target == state.crystal and not tw.player.get(e.player).guild then
    return false, "Only a guild can take the castle."
  end
  return true
end

function tw.on.can_break()
  return state.war, "The walls can be broken only in a war."
end

function tw.on.can_travel(e)
  local guild = tw.entity.get(e.entity).guild
  return guild ~= nil and guild == state.holder, "The postern opens only to the castle's holders."
end

---------------------------------------------------------------------------------------------------
-- The wilds.

---@param e table The dragon's death.
local function share_hoard(e)
  local total, rewards = 0, {}
  for _, share in ipairs(e.players) do total = total + share.damage end
  for _, share in ipairs(e.players) do
    local gold = HOARD_GOLD * share.damage // total
    if gold == 0 then break end -- They come with the greatest first.
    pay(share.player, gold)
    table.insert(rewards, {player = share.player, damage = share.damage, gold = gold})
  end
  tw.chat.announce("The dragon is slain.")
  tw.event.emit("boss.killed", {data = {damage = total, guilds = e.guilds, rewards = rewards}})
end

function tw.timers.weather()
  if math.random() < 0.3 then tw.weather.set("rain") else tw.weather.clear() end
end

function tw.on.adjust_damage(e)
  if e.ability == "firebomb" and tw.weather.of(e.target).name == "rain" then
    return e.amount // 2
  end
end

---------------------------------------------------------------------------------------------------
-- Comings and goings.

function tw.on.load(e)
  -- A timer replaces the one with its id, so a reload takes up new war hours.
  tw.timer.schedule("start_war", WAR_HOURS)
  tw.timer.every(1, "publish", {id = "publish"})
  tw.timer.every(240, "weather", {id = "weather"})
  if not e.first then return end
  state.truce, state.sheltered, state.published = {}, {}, {}
  start_war(WAR_SECONDS)
end

---@param e table A join, or a crossing of some region's edge.
local function review_truce(e)
  if not e.player or not tw.entity.get(e.entity) then return end
  state.truce[e.entity] = tw.region.contains("village", e.entity)
    or tw.region.contains("wastes", e.entity)
end

tw.on.join, tw.on.enter, tw.on.exit = review_truce, review_truce, review_truce

function tw.on.leave(e)
  state.truce[e.entity] = nil
end

function tw.on.death(e)
  if e.kind == "crystal" then
    capture(e)
  elseif e.kind == "dragon" then
    share_hoard(e)
  elseif e.kind == "gate" then
    tw.chat.announce(("The %s has fallen."):format(tw.entity.get(e.target).name))
  elseif BOUNTIES[e.kind] and e.player then
    pay(e.player, BOUNTIES[e.kind])
  end
end

function tw.on.respawn(e)
  if e.player then send_home(e.player) end
end

---------------------------------------------------------------------------------------------------
-- For operators: `tileward ctl castle.status`.

tw.method("castle.status", {summary = "Who holds the castle, and how it stands."}, function()
  local health, war = {}, tw.timer.get("war")
  for _, kind in ipairs({"gate", "crystal", "dragon"}) do
    for _, each in ipairs(tw.entity.list({kind = kind})) do
      health[kind == "gate" and each.name or kind] = each.health
    end
  end
  return {holder = state.holder, war_seconds_left = war and war.seconds, health = health}
end)

tw.method("castle.war", {
  summary = "Start a war now, or change how long this one has left.",
  params = {{name = "seconds", type = "number", required = true, min = 0.1, max = 86400,
             summary = "Until it ends."}},
}, function(p)
  start_war(p.seconds)
end)
