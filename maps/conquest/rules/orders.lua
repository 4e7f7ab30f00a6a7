-- Armies' errands. The engine does the marching: these rules hear only of its start and its end.

local guilds = require "rules.guilds"
local land = require "rules.land"
local war = require "rules.war"

local LOAD = 10 -- Supplies that one army gathers.
local HASTE_COST = 5
local MUSTER_SECONDS = 10

---@type ConquestState
local state = tw.state

---@class Errand
---@field army integer
---@field guild string
---@field cell Cell
---@field target table? As `tw.entity.get` gives it.

---@param e table An order, or the end of a march.
---@param army table
---@return Errand
local function errand_of(e, army)
  return {army = army.id, guild = army.guild, cell = {x = e.x, y = e.y},
          target = e.target and tw.entity.get(e.target)}
end

---@param army table
local function send_home(army)
  local estate = state.players[army.owner]
  local city = estate and tw.entity.get(estate.city)
  local marching = city and tw.march.start(army.id, {target = city.id, purpose = "return"})
  -- An army that a lost pass has shut in slips home over the mountains.
  if city and not marching then tw.entity.teleport(army.id, city.x, city.y) end
  tw.field.set(army.id, "task", marching and "returning" or "idle")
end

---@param errand Errand
local function join_rally(errand)
  local rallies, target = guilds.get(errand.guild).rallies, errand.target.id
  if not rallies[target] then
    rallies[target] = {}
    tw.timer.after(MUSTER_SECONDS, "charge", {data = {guild = errand.guild, target = target}})
  end
  rallies[target][errand.army] = true
  tw.entity.set(errand.army, {fields = {task = "waiting", rally = target}})
end

function tw.timers.charge(e)
  local name, target = e.data.guild, e.data.target
  local rallies, host = state.guilds[name] and state.guilds[name].rallies or {}, {}
  for id in pairs(rallies[target] or {}) do
    local army = tw.entity.get(id)
    if army and army.fields.task == "waiting" and army.fields.rally == target then
      if army.guild == name then table.insert(host, id) end
      send_home(army)
    end
  end
  rallies[target] = nil
  local foe = tw.entity.get(target)
  if #host > 0 and not war.check_attack(name, foe) then war.strike(host, foe) end
end

---@param errand Errand
local function check_attack(errand)
  return war.check_attack(errand.guild, errand.target)
end

---By purpose. Each function may return a refusal. `check` is asked when the order is given, and
---again on arrival, as the world may have changed meanwhile.
---@type table<string, {check: (fun(errand: Errand): string?), run: (fun(errand: Errand): string?)}>
local ERRANDS = {
  found = {
    check = function(errand) return land.check_fortress(errand.guild) end,
    run = function(errand) return land.build_fortress(errand.guild, errand.cell) end,
  },
  flag = {
    check = function(errand) return land.check_flag(errand.guild, errand.cell) end,
    run = function(errand) return land.build_flag(errand.guild, errand.cell) end,
  },
  gather = {
    check = function(errand)
      local camp = errand.target
      if not camp or camp.kind ~= "camp" then return "Supplies are gathered at a camp." end
      if camp.guild ~= errand.guild then return check_attack(errand) end
    end,
    run = function(errand)
      local guild, camp = guilds.get(errand.guild), errand.target
      if camp.guild == errand.guild or war.strike({errand.army}, camp) then
        guilds.store(guild, LOAD)
      end
    end,
  },
  attack = {
    check = check_attack,
    run = function(errand) war.strike({errand.army}, errand.target) end,
  },
  rally = {check = check_attack, run = join_rally},
}

---@param army table
---@return string? refusal
local function check_haste(army)
  local march = tw.march.get(army.id)
  if not march then return "That army is not on the march." end
  if march.speed > 1.5 * army.speed then return "That army can go no faster." end
  if guilds.get(army.guild).supplies < HASTE_COST then
    return ("Haste costs %d supplies."):format(HASTE_COST)
  end
end

---@param e table
---@return string? refusal
local function check_order(e)
  local army = assert(tw.entity.get(e.entity))
  if army.kind ~= "army" then return "Only armies take orders." end
  if not state.guilds[army.guild] then return "You are in no guild that plays here." end
  if e.command == "rules" then
    if e.purpose ~= "hasten" then return "There is no such order." end
    return check_haste(army)
  end
  if army.marching and army.fields.task == "returning" then
    return "That army must rest in its city first."
  end
  if e.command ~= "march" or e.purpose == "" then return nil end
  if not ERRANDS[e.purpose] then return "There is no such errand." end
  return ERRANDS[e.purpose].check(errand_of(e, army))
end

function tw.on.can_order(e)
  local refusal = check_order(e)
  return not refusal, refusal
end

function tw.on.order(e)
  local army = tw.entity.get(e.entity)
  if not army or not army.guild then return end
  if e.command ~= "rules" then
    local errand = e.command == "march" and e.purpose ~= "" and e.purpose
    tw.field.set(army.id, "task", errand or "marching")
  elseif not check_haste(army) then -- Several orders of one tick may have counted on one purse.
    local guild = guilds.get(army.guild)
    guild.supplies = guild.supplies - HASTE_COST
    tw.march.set_speed(army.id, 2 * army.speed)
  end
end

function tw.on.march_end(e)
  local army = tw.entity.get(e.entity)
  if not army or army.kind ~= "army" or army.marching then return end
  local purpose = ERRANDS[e.purpose]
  if e.outcome == "blocked" and (purpose or e.purpose == "return") then return send_home(army) end
  if e.outcome ~= "arrived" or not purpose or not army.guild then
    tw.field.set(army.id, "task", "idle")
    return
  end
  local errand = errand_of(e, army)
  local refusal = purpose.check(errand) or purpose.run(errand)
  if refusal and army.owner then tw.chat.announce(refusal, {player = army.owner}) end
  if refusal or e.purpose ~= "rally" then send_home(army) end
end
