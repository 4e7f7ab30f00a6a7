-- What the game keeps of each guild, and its players' cities and armies.

local kinds = require "rules.kinds"

local COUNCIL_SECONDS = 2
local FIRST_SUPPLIES, MAX_SUPPLIES = 200, 1000
local ARMIES = 3
local SUBURB_STEPS = 8
-- Cities gather round these offsets from the homeland. None reaches its middle, which is left for
-- the fortress however many come.
local SUBURBS = {{11, 0}, {6, -11}, {-6, 11}, {-6, -11}, {6, 11}, {-11, 0}}
local ABANDON_SECONDS = 30

---@alias Cell {x: integer, y: integer}

---@class Guild
---@field home Cell
---@field shrine Cell The nearest to its home.
---@field supplies integer
---@field income integer Supplies a second, as of its last council.
---@field flags integer Those that it had then, and has built since.
---@field fortress {id: integer, x: integer, y: integer}?
---@field settlers integer How many cities it has ever had.
---@field rallies table<integer, table<integer, true>> For each target, the armies that came to it.
---@field told table<string, string> A digest of each message that it was last sent.

---@class ConquestState
---@field round integer
---@field founded integer How many homelands have been dealt out.
---@field guilds table<string, Guild>
---@field players table<integer, {city: integer, armies: integer[]}>
local state = tw.state

local guilds = {COUNCIL_SECONDS = COUNCIL_SECONDS, FIRST_SUPPLIES = FIRST_SUPPLIES}

---@param place {x: number, y: number}
---@return Cell
function guilds.cell_of(place)
  return {x = math.floor(place.x), y = math.floor(place.y)}
end

---@param home Cell
---@return Cell
local function shrine_near(home)
  local best, least = nil, math.huge
  for _, shrine in ipairs(tw.object.find({class = "shrine"})) do
    local distance = math.abs(shrine.x - home.x) + math.abs(shrine.y - home.y)
    if distance < least then best, least = shrine, distance end
  end
  return guilds.cell_of(assert(best, "the map has no shrine"))
end

---A guild may come from a ticket or an operator, so its record is made on first use.
---@param name string
---@return Guild
function guilds.get(name)
  if not state.guilds[name] then
    local homelands = tw.object.find({class = "homeland"})
    local home = guilds.cell_of(homelands[state.founded % #homelands + 1])
    state.founded = state.founded + 1
    state.guilds[name] = {
      home = home, shrine = shrine_near(home), supplies = FIRST_SUPPLIES, income = 0, flags = 0,
      settlers = 0, rallies = {}, told = {},
    }
    tw.timer.every(COUNCIL_SECONDS, "council", {id = "council " .. name, data = name})
  end
  return state.guilds[name]
end

---Counts afresh, since an operator may remove or hand over anything, and no hook tells of that.
---@param name string
function guilds.take_stock(name)
  local function count(kind) return #tw.entity.find({kind = kind, guild = name}) end
  local guild = guilds.get(name)
  guild.flags = count("flag")
  guild.income = count("fort") * kinds.fort.income + (guild.fortress and kinds.fortress.income or 0)
end

---@param guild Guild
---@param supplies integer
function guilds.store(guild, supplies)
  guild.supplies = math.min(guild.supplies + supplies, MAX_SUPPLIES)
end

---@param guild Guild
---@return Cell? site
local function site_for_city(guild)
  guild.settlers = guild.settlers + 1
  for _, spacing in ipairs({1, 0}) do
    for turn = 1, #SUBURBS do
      local offset = SUBURBS[(guild.settlers + turn) % #SUBURBS + 1]
      local site = tw.building.find_site(guild.home.x + offset[1], guild.home.y + offset[2],
                                         {kind = "city", within = SUBURB_STEPS, spacing = spacing})
      if site then return site end
    end
  end
end

---Gives a member of a guild its city and armies, unless it has them, and shows it the city.
---@param player table As `tw.player.get` gives it.
function guilds.settle(player)
  if state.players[player.id] then return end
  local site = site_for_city(guilds.get(player.guild))
  if not site then
    tw.chat.announce("Your homeland has no room for another city.", {player = player.id})
    return
  end
  local x, y, armies = site.x + 0.5, site.y + 0.5, {}
  local city = assert(tw.entity.spawn("city", x, y, {owner = player.id, name = player.name}))
  for i = 1, ARMIES do
    armies[i] = assert(tw.entity.spawn("army", x, y, {owner = player.id, name = "Army " .. i}))
  end
  state.players[player.id] = {city = city, armies = armies}
  tw.camera.move(player.id, {x = x, y = y})
end

---A guest never comes back, so its city is cleared away, once its armies have done their errands.
---@param player integer
function guilds.abandon(player)
  tw.timer.after(ABANDON_SECONDS, "abandon", {data = player})
end

function tw.timers.abandon(e)
  local estate = state.players[e.data]
  if not estate then return end
  for _, army in ipairs(estate.armies) do
    if tw.march.get(army) then return guilds.abandon(e.data) end
  end
  for _, army in ipairs(estate.armies) do tw.entity.remove(army) end
  tw.entity.remove(estate.city)
  state.players[e.data] = nil
end

return guilds
