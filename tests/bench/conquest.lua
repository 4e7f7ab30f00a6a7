-- The rules of conquest.py: guilds on a lattice, their cities and land, and armies that march out.
-- An army that arrives is put back in its city, so each order makes one march and one arrival.
-- Sight is as in maps/conquest. Every order and arrival passes through hooks, and changes a field.

local PROVINCE, LAND_STEPS = 120, 45 -- The side of a guild's square, and the radius of its land.
local ARMIES, SPEED = 15, 1.0
local WANDER = 128 -- Bots send an army up to so many columns and rows.
local CLAIM_EVERY = 50 -- Of the arrivals.
local state = tw.state

tw.prefab.define("army", {speed = SPEED, sight = 4, fields = {task = "idle"}})
tw.prefab.define("city", {footprint = 0, size = 2, sight = 4})
tw.prefab.define("camp", {footprint = 1, health = 100})
tw.prefab.define("fort", {footprint = 1, health = 400, landmark = true})
tw.prefab.define("pass", {footprint = 1, health = 600, landmark = true, pass = true})
tw.prefab.define("shrine", {footprint = 1, health = 2000, landmark = true, public = true})
tw.field.define("task", "owner")

local function guild_of(number)
  return state.guilds[number % #state.guilds + 1]
end

local function near(middle, reach)
  middle = math.floor(middle)
  return math.random(math.max(0, middle - reach), math.min(state.side - 1, middle + reach))
end

local function build_city(guild, options)
  local site
  repeat
    site = tw.building.find_site(near(guild.x, LAND_STEPS), near(guild.y, LAND_STEPS),
                                 {kind = "city", within = 4})
  until site
  local place = {x = site.x + 0.5, y = site.y + 0.5}
  assert(tw.entity.spawn("city", place.x, place.y, options))
  return place
end

---Sends an army from its city as a bot would. With `midway`, it is put part of the way along.
local function send_off(army, city, midway)
  for _ = 1, 50 do
    local dx, dy = near(city.x, WANDER) - city.x, near(city.y, WANDER) - city.y
    local done = midway and math.random() or 0
    -- A longer march is the likelier to be caught under way.
    if (not midway or math.random(WANDER) <= math.max(math.abs(dx), math.abs(dy)))
      and tw.entity.teleport(army, city.x + dx * done, city.y + dy * done)
      and tw.march.start(army, {x = city.x + dx, y = city.y + dy}) then
      return true
    end
  end
end

function tw.on.join(e)
  if state.mustered then return end
  state.players[#state.players + 1] = e.player
  local guild = guild_of(#state.players)
  tw.guild.join(e.player, guild.name)
  local city = build_city(guild, {owner = e.player})
  state.city_of[e.player] = city
  for _ = 1, ARMIES do assert(tw.entity.spawn("army", city.x, city.y, {owner = e.player})) end
  tw.camera.move(e.player, city)
end

function tw.on.can_order(e)
  return tw.field.get(e.entity, "task") ~= nil
end

function tw.on.order(e)
  tw.field.set(e.entity, "task", "marching")
  state.orders = state.orders + 1
end

function tw.on.march_end(e)
  local city = state.city_of[e.player]
  if not tw.player.get(e.player) then return send_off(e.entity, city) end -- Until its bot joins.
  assert(tw.entity.teleport(e.entity, city.x, city.y))
  tw.field.set(e.entity, "task", "idle")
  if e.outcome ~= "arrived" then return end
  state.arrivals = state.arrivals + 1
  if state.arrivals % CLAIM_EVERY == 0 then
    tw.territory.claim(tw.entity.get(e.entity).guild, {x = e.x, y = e.y, radius = 2, force = true})
  end
end

local function method(name, summary, params, handler)
  for i, param in ipairs(params) do params[i] = {name = param, type = "integer"} end
  tw.method(name, {summary = summary, params = params}, handler)
end

method("found", "Found the guilds, and cities that no bot will own.", {"side", "cities"},
       function(p)
  state.side, state.orders, state.arrivals = p.side, 0, 0
  state.guilds, state.players, state.city_of = {}, {}, {}
  for y = PROVINCE // 2, p.side, PROVINCE do
    for x = PROVINCE // 2, p.side, PROVINCE do
      local name = tw.guild.create("Guild " .. #state.guilds + 1)
      state.guilds[#state.guilds + 1] = {name = name, x = x, y = y}
      tw.territory.claim(name, {x = x, y = y, radius = LAND_STEPS})
    end
  end
  for i = 1, p.cities do build_city(guild_of(i), {guild = guild_of(i).name}) end
end)

method("muster", "Put so many of the armies on the march.", {"marches"}, function(p)
  local left, wanted = #state.players * ARMIES, p.marches
  for _, player in ipairs(state.players) do
    for _, army in ipairs(tw.entity.find({kind = "army", owner = player})) do
      if math.random(left) <= wanted and send_off(army, state.city_of[player], true) then
        wanted = wanted - 1
      end
      left = left - 1
    end
  end
  state.mustered = true
end)

method("tally", "Counters that only grow.", {}, function()
  return {orders = state.orders, arrivals = state.arrivals}
end)

method("cameras", "Those of 500 players, from the first given.", {"first"}, function(p)
  local cameras = {}
  for i = p.first, math.min(p.first + 499, #state.players) do
    local camera = tw.camera.get(state.players[i])
    if camera then camera.player, cameras[#cameras + 1] = i, camera end
  end
  return cameras
end)
