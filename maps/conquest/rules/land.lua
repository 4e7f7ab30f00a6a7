-- Fortresses and flags, and the rule that all of a guild's land is joined to its fortress.

local guilds = require "rules.guilds"
local kinds = require "rules.kinds"

local FLAG_COST = 10
local MAX_FLAGS = 1000 -- So that one hook can raze them all.
local FLAG_GAP_TILES = 2
local KEPT_STEPS = 2 -- Less than a flag's reach, so that the fall of one can break a chain.
local FLAG_SEARCH_STEPS, FORTRESS_SEARCH_STEPS = 2, 8

local land = {FLAG_COST = FLAG_COST}

---@param name string The guild.
---@param building {x: number, y: number}
---@param steps integer
local function claim(name, building, steps)
  tw.territory.claim(name, {x = building.x, y = building.y, radius = steps})
end

---Gives up the land and the flags that are not joined to the fortress. Even a claim can leave some,
---where it reaches across a strip of a rival's land.
---@param name string
local function prune(name)
  local guild = guilds.get(name)
  if not guild.fortress then return end
  local lost = tw.territory.cut_off(name, guild.fortress.x, guild.fortress.y, {release = true})
  for _, id in ipairs(lost.buildings) do
    if tw.entity.get(id).kind == "flag" then tw.entity.remove(id) end
  end
end

---@param name string
---@return string? refusal
function land.check_fortress(name)
  if guilds.get(name).fortress then return "Your guild has a fortress already." end
end

---@param name string
---@param cell Cell
---@return string? refusal
function land.build_fortress(name, cell)
  local site = tw.building.find_site(cell.x, cell.y, {
    kind = "fortress", within = FORTRESS_SEARCH_STEPS, land = "free",
  })
  if not site then return "There is no free land here for a fortress." end
  local guild = guilds.get(name)
  local id = tw.entity.spawn("fortress", site.x + 0.5, site.y + 0.5, {guild = name, name = name})
  guild.fortress = {id = assert(id), x = site.x, y = site.y}
  claim(name, site, kinds.fortress.reach)
  prune(name)
  tw.event.emit("fortress.founded", {data = {guild = name, x = site.x, y = site.y}})
end

---This asks only about the guild's own land, so a refusal tells nothing of what fog hides.
---@param name string
---@param cell Cell
---@return string? refusal
function land.check_flag(name, cell)
  local guild = guilds.get(name)
  if not guild.fortress then return "Your guild must found a fortress first." end
  if guild.supplies < FLAG_COST then return ("A flag costs %d supplies."):format(FLAG_COST) end
  if guild.flags >= MAX_FLAGS then return "Your guild can have no more flags." end
  if not tw.territory.touches(name, {x = cell.x, y = cell.y}) then
    return "A flag must stand on your guild's land."
  end
end

---@param name string
---@param cell Cell
---@return string? refusal
function land.build_flag(name, cell)
  local function find_site(spacing)
    return tw.building.find_site(cell.x, cell.y, {
      kind = "flag", within = FLAG_SEARCH_STEPS, land = "own", guild = name, spacing = spacing,
    })
  end
  local site = find_site(FLAG_GAP_TILES) or find_site(0) -- Among cities, there is no such room.
  if not site then return "There is no room here for a flag." end
  local x, y = site.x + 0.5, site.y + 0.5
  if tw.entity.nearest(x, y, FLAG_GAP_TILES, {kind = "flag", guild = name}) then
    return "Your guild has a flag here already."
  end
  local guild = guilds.get(name)
  assert(tw.entity.spawn("flag", x, y, {guild = name}))
  guild.supplies, guild.flags = guild.supplies - FLAG_COST, guild.flags + 1
  claim(name, site, kinds.flag.reach)
  prune(name)
end

---Has a guild claim again around its fortress and some of its flags.
---@param name string
---@param near table[] The flags there, of any guild.
---@param steps integer Around each of its own.
local function reclaim(name, near, steps)
  local fortress = guilds.get(name).fortress
  if not fortress then return end
  claim(name, fortress, kinds.fortress.reach)
  for _, flag in ipairs(near) do
    if flag.guild == name then claim(name, flag, steps) end
  end
  prune(name)
end

---The loser keeps what is close to its other flags. Then rivals' flags take what they reach.
---@param flag table As `tw.entity.get` gives it.
function land.raze_flag(flag)
  local reach = kinds.flag.reach
  tw.entity.remove(flag.id)
  tw.territory.release({guild = flag.guild, x = flag.x, y = flag.y, radius = reach})
  local near = tw.entity.list({kind = "flag", x = flag.x, y = flag.y, radius = 2 * reach})
  reclaim(flag.guild, near, KEPT_STEPS)
  local done = {[flag.guild] = true}
  for _, other in ipairs(near) do
    if other.guild and not done[other.guild] then
      done[other.guild] = true
      reclaim(other.guild, near, reach)
    end
  end
end

---@param name string A guild; or empty, for what disbanded guilds have left standing.
function land.raze_all(name)
  for _, kind in ipairs({"flag", "fortress"}) do
    for _, id in ipairs(tw.entity.find({kind = kind, guild = name})) do tw.entity.remove(id) end
  end
  if name == "" then return end
  guilds.get(name).fortress = nil
  tw.territory.release({guild = name})
end

---A fortress can also be lost to an operator, or with a guild that is then founded again.
---@param name string
function land.check_seat(name)
  local fortress = guilds.get(name).fortress
  if not fortress or (tw.entity.get(fortress.id) or {}).guild == name then return end
  land.raze_all(name)
  land.raze_all("")
end

return land
