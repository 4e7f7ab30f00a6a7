-- Each guild's income, and what its members are told. None of it is anything that fog hides.

local guilds = require "rules.guilds"
local land = require "rules.land"
local war = require "rules.war"

local MAX_RALLIES_TOLD = 8

local FOES = {"flag", "fortress", "camp", "fort", "pass", "shrine"}
local FOUND = {purpose = "found", on = "cell", unit = "army", text = "Found the fortress",
               hint = "It claims the land around it."}
local FLAG = {purpose = "flag", on = "cell", unit = "army", text = "Plant a flag",
              hint = ("On your border, for %d supplies."):format(land.FLAG_COST)}
local ACTIONS = {
  {purpose = "gather", on = "target", unit = "army", kinds = {"camp"}, text = "Gather supplies"},
  {purpose = "attack", on = "target", unit = "army", kinds = FOES, hostile = true, text = "Attack"},
  {purpose = "rally", on = "target", unit = "army", kinds = FOES, hostile = true, text = "Rally",
   hint = "Wait there for others, and strike as one."},
  {purpose = "hasten", on = "self", unit = "army", text = "Hasten", hint = "Twice the speed."},
}

---@type ConquestState
local state = tw.state

local council = {}

---@param guild Guild
---@return table[]
local function rallies_of(guild)
  local list = {}
  for id in pairs(guild.rallies) do
    local target = #list < MAX_RALLIES_TOLD and tw.entity.get(id)
    if target then
      local cell = guilds.cell_of(target)
      table.insert(list, {target = id, x = cell.x, y = cell.y})
    end
  end
  return list
end

---@param guild Guild
---@param rallies table[]
---@return table[] objectives
---@return string digest
local function objectives_of(guild, rallies)
  local list, digest = {}, ""
  local function add(text, cell)
    table.insert(list, {text = text, x = cell.x + 0.5, y = cell.y + 0.5, radius = 2})
    digest = ("%s %s %d,%d"):format(digest, text, cell.x, cell.y)
  end
  add(guild.fortress and "Your fortress" or "Found a fortress", guild.fortress or guild.home)
  add("Take the shrine", guild.shrine)
  if rallies[1] then add("Join the rally", rallies[1]) end
  return list, digest
end

---@param name string
---@param guild Guild
---@param cells integer
---@return string
local function briefing_of(name, guild, cells)
  local shrine = tw.entity.get(tw.building.at(guild.shrine.x, guild.shrine.y) or 0)
  local seconds = shrine and shrine.guild and war.seconds_to_win(shrine.id)
  local advice = guild.fortress and "Plant flags towards the shrine, and take a pass."
    or "Send an army to found a fortress."
  if seconds then
    advice = ("%s has the shrine, and wins in %d s."):format(shrine.guild, math.ceil(seconds))
  end
  return ("%s has %d cells and %d supplies. %s"):format(name, cells, guild.supplies, advice)
end

---@param name string
---@param player integer? A newcomer to tell everything. Without one, the guild hears what is new.
function council.report(name, player)
  local guild = guilds.get(name)
  local function tell(message, data, digest)
    if player then
      tw.message.send(message, {player = player, data = data})
    elseif not digest or digest ~= guild.told[message] then
      tw.message.send(message, {guild = name, data = data})
      guild.told[message] = digest
    end
  end
  local cells, rallies = tw.territory.count(name), rallies_of(guild)
  local briefing, building = briefing_of(name, guild, cells), guild.fortress and FLAG or FOUND
  tell("briefing", briefing, briefing)
  tell("objectives", objectives_of(guild, rallies))
  tell("actions", {building, table.unpack(ACTIONS)}, building.purpose)
  tell("council", {
    supplies = guild.supplies, land = cells, home = guild.home, shrine = guild.shrine,
    fortress = guild.fortress and guilds.cell_of(guild.fortress), rallies = rallies[1] and rallies,
  })
  if player then guild.told = {} end -- Or it would miss a change back to what the others last got.
end

function tw.timers.council(e)
  local name = e.data
  if tw.guild.get(name) then
    land.check_seat(name)
    guilds.take_stock(name)
    local guild = guilds.get(name)
    guilds.store(guild, guild.income * guilds.COUNCIL_SECONDS)
    council.report(name)
  else
    state.guilds[name] = nil
    tw.timer.cancel(e.id)
    land.raze_all("")
  end
end

return council
