-- Guilds contend for a world of hexagons. docs/conquest.md says how it plays.
--
-- This file lets players in. All that changes is in `tw.state` or the engine, so the rules can be
-- reloaded, and the server killed, in the middle of a round.

local council = require "rules.council"
local guilds = require "rules.guilds"
local war = require "rules.war"
require "rules.orders"

local MAX_GUILDS = 32
local FIRST_GUILD = "Ember"

---@type ConquestState
local state = tw.state

function tw.on.load(e)
  if not e.first then return end
  state.round, state.founded, state.guilds, state.players = 1, 0, {}, {}
  tw.guild.set_strangers("enemy")
end

---@param id integer A player, who may have left since it asked.
local function welcome(id)
  local player = tw.player.get(id)
  if not player or not player.guild then return end
  guilds.settle(player)
  council.report(player.guild, id)
end

function tw.on.join(e)
  welcome(e.player)
end

function tw.on.leave(e)
  if not (e.account or e.to or e.handover) then guilds.abandon(e.player) end
end

---A client asks to join a guild, which is founded if it is new. A real game would ask its backend.
function tw.messages.enlist(e)
  local player, name = tw.player.get(e.player), type(e.data) == "table" and e.data.guild
  if not player or player.guild then return welcome(e.player) end
  if type(name) ~= "string" or #name > 24 or not name:match("^%a%w* ?%w+$") then
    tw.chat.announce("A guild's name is one or two words, of 2 to 24 letters and digits.",
                     {player = e.player})
  elseif not tw.guild.get(name) and #tw.guild.list() >= MAX_GUILDS then
    tw.chat.announce("No more guilds can be founded.", {player = e.player})
  else
    tw.guild.create(name)
    tw.guild.join(e.player, name)
    welcome(e.player)
  end
end

---The viewer sends this whenever it starts afresh. It cannot ask to enlist, so it is given a side.
function tw.messages.ready(e)
  local player = tw.player.get(e.player)
  if player and not player.guild then
    local smallest
    for _, each in ipairs(tw.guild.list()) do
      if not smallest or each.members < smallest.members then smallest = each end
    end
    tw.guild.join(e.player, smallest and smallest.name or tw.guild.create(FIRST_GUILD))
  end
  welcome(e.player)
end

---------------------------------------------------------------------------------------------------
-- For operators: `tileward ctl conquest.status`.

tw.method("conquest.status", {summary = "The round, and what each guild has."}, function()
  local standings, shrines = {}, {}
  for name, guild in pairs(state.guilds) do
    standings[name] = {
      land = tw.territory.count(name), flags = guild.flags, supplies = guild.supplies,
      income = guild.income, fortress = guild.fortress,
    }
  end
  for i, each in ipairs(tw.entity.list({kind = "shrine"})) do
    shrines[i] = {id = each.id, guild = each.guild, seconds_left = war.seconds_to_win(each.id)}
  end
  return {round = state.round, guilds = standings, shrines = shrines}
end)

tw.method("conquest.hold", {
  summary = "Change how much longer a shrine must be held.",
  params = {
    {name = "shrine", type = "integer", required = true, summary = "Its entity."},
    {name = "seconds", type = "number", required = true, min = 0.1, max = 86400},
  },
}, function(p)
  if not war.seconds_to_win(p.shrine) then return nil, "nobody holds that shrine" end
  war.count_down(p.shrine, p.seconds)
end)
