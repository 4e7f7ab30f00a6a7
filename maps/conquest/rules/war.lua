-- Strikes, what becomes of the fallen, and how a round is won.

local guilds = require "rules.guilds"
local kinds = require "rules.kinds"
local land = require "rules.land"

local MIGHT = 100 -- Of one army.
local HOLD_SECONDS = 120

---@type ConquestState
local state = tw.state

local war = {}

---@param name string The attacking guild.
---@param target table? As `tw.entity.get` gives it.
---@return string? refusal
function war.check_attack(name, target)
  local kind = target and kinds[target.kind]
  if not target or not kind or not kind.armour then return "There is nothing there to attack." end
  if target.guild and tw.guild.relation(name, target.guild) == "ally" then
    return "That is on your side."
  end
  if kind.reach and not tw.territory.touches(name, {id = target.id, radius = kind.reach}) then
    return ("Your guild's land must touch the %s's."):format(target.kind)
  end
end

---@param armies integer[] The first gets the credit.
---@param target table
---@return boolean fell
function war.strike(armies, target)
  if target.dead then return false end
  local blow = #armies * MIGHT - kinds[target.kind].armour
  return tw.combat.damage(target.id, blow, {attacker = armies[1]}) >= target.health
end

---@param site table A camp, a fort, a pass or a shrine.
---@param name string? Its new holder.
local function hand_over(site, name)
  tw.entity.set(site.id, {guild = name or ""})
  tw.combat.revive(site.id)
  if site.kind == "shrine" then tw.timer.cancel("shrine " .. site.id) end
end

---@param shrine integer
---@return number? seconds Until its holder wins.
function war.seconds_to_win(shrine)
  local timer = tw.timer.get("shrine " .. shrine)
  return timer and timer.seconds
end

---@param shrine integer
---@param seconds number
function war.count_down(shrine, seconds)
  tw.timer.after(seconds, "win", {id = "shrine " .. shrine, data = shrine})
end

function tw.on.death(e)
  local fallen = tw.entity.get(e.target)
  local kind = fallen and kinds[fallen.kind]
  if not kind then return end -- It was cut off by another that fell on the same tick.
  local cell = guilds.cell_of(fallen)
  tw.event.emit(fallen.kind .. (kind.claims and ".razed" or ".taken"), {
    data = {guild = e.guild, from = fallen.guild, x = cell.x, y = cell.y},
  })
  if not kind.claims then
    hand_over(fallen, e.guild)
  elseif fallen.kind == "flag" and fallen.guild then
    land.raze_flag(fallen)
  else
    land.raze_all(fallen.guild or "")
  end
  if fallen.kind == "shrine" and e.guild then
    war.count_down(fallen.id, HOLD_SECONDS)
    tw.chat.announce(("%s has taken the shrine."):format(e.guild))
  end
end

function tw.timers.win(e)
  local shrine = tw.entity.get(e.data)
  if not shrine or not shrine.guild then return end
  tw.event.emit("round.won", {data = {round = state.round, guild = shrine.guild}})
  tw.chat.announce(("%s has won round %d. Another begins."):format(shrine.guild, state.round))
  state.round = state.round + 1
  local turn = 0
  for name in pairs(state.guilds) do -- One at a time: a hook has only so many instructions.
    tw.timer.after(turn / 20, "dispossess", {data = name})
    turn = turn + 1
  end
end

function tw.timers.dispossess(e)
  if not tw.guild.get(e.data) then return end
  land.raze_all(e.data)
  for name, kind in pairs(kinds) do
    if kind.armour and not kind.claims then
      for _, site in ipairs(tw.entity.list({kind = name, guild = e.data})) do hand_over(site) end
    end
  end
  guilds.get(e.data).supplies = guilds.FIRST_SUPPLIES
end

return war
