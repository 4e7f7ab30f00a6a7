-- The rules of every map in ledger.py. Gold moves, on every tick, among holders that are each saved
-- in another way, and each move is an event, with a number of its map's.

local state = tw.state
local BANK, CHESTS = 1000000, 12

tw.prefab.define("player", {health = 100, fields = {gold = 0}})
tw.prefab.define("chest", {speed = 3, fields = {gold = 0}})

---A holder is the bank; a purse, which is a player's even while it is away; a player; or a chest.
local function holders()
  local list = {{name = "bank@" .. state.map}}
  for player in pairs(state.purses) do
    table.insert(list, {name = ("purse %d@%s"):format(player, state.map), purse = player})
  end
  for _, player in ipairs(tw.player.list()) do
    table.insert(list, {name = "player " .. player.id, body = player.entity})
  end
  for _, id in ipairs(tw.entity.find({kind = "chest"})) do
    table.insert(list, {name = ("chest %d@%s"):format(id, state.map), body = id, chest = true})
  end
  return list
end

local function gold_of(holder)
  if holder.body then return tw.field.get(holder.body, "gold") end
  return holder.purse and state.purses[holder.purse] or state.bank
end

local function add(holder, amount)
  local gold = gold_of(holder) + amount
  if holder.body then
    tw.field.set(holder.body, "gold", gold)
  elseif holder.purse then
    state.purses[holder.purse] = gold
  else
    state.bank = gold
  end
end

local function move(from, to, amount, write)
  add(from, -amount)
  add(to, amount)
  state.moves = state.moves + 1
  tw.event.emit("gold", {
    data = {from = from.name, to = to.name, amount = amount, write = write, number = state.moves},
  })
end

local function any(list)
  return list[math.random(#list)]
end

function tw.timers.trade()
  if not state.running then return end
  local all, chests = holders(), tw.entity.find({kind = "chest"})
  for _ = 1, 4 do
    local from = any(all)
    move(from, any(all), math.random(0, math.min(gold_of(from), 1000)))
  end
  local last = all[#all]
  if #chests < CHESTS then
    local chest = tw.entity.spawn("chest", 2.5, 2.5)
    tw.entity.steer(chest, math.random(-1, 1), math.random(-1, 1))
  elseif last.chest then
    move(last, all[1], gold_of(last))
    tw.entity.remove(last.body)
  end
  local players = tw.player.list()
  if #players > 0 and not state.steady and math.random() < 0.05 then
    tw.player.kick(any(players).id)
  end
end

function tw.on.load(e)
  if not state.steady then state.running = false end -- Until the audit is over.
  if not e.first then return end
  state.map, state.bank, state.purses, state.here, state.inside = e.map, BANK, {}, {}, {}
  state.moves = 0
  tw.timer.every(0.01, "trade")
end

function tw.on.can_travel()
  return state.running
end

function tw.on.join(e)
  state.purses[e.player] = state.purses[e.player] or 0
  state.here[e.entity] = true
end

function tw.on.leave(e)
  state.here[e.entity] = nil
end

function tw.on.enter(e)
  if e.player and e.name == "square" then state.inside[e.entity] = true end
end

function tw.on.exit(e)
  if e.name == "square" then state.inside[e.entity] = nil end
end

---Answers at once, so a client sees it if the map or its own body is ever set back.
function tw.messages.count(e)
  state.counted = (state.counted or 0) + 1
  tw.field.set(e.entity, "counted", (tw.field.get(e.entity, "counted") or 0) + 1)
  local data = {map = state.map, here = state.counted, own = tw.field.get(e.entity, "counted")}
  tw.message.send("counted", {player = e.player, data = data})
end

tw.method("go", {
  summary = "Start trade and travel.",
  params = {{name = "steady", type = "boolean", summary = "Kick nobody, and outlast a restart."}},
}, function(p)
  state.running, state.steady = true, p.steady
end)

tw.method("halt", {summary = "Stop trade and travel."}, function()
  state.running = false
end)

tw.method("pay", {
  summary = "Pay someone from the bank.",
  params = {{name = "write", type = "integer", required = true, summary = "The call's number."}},
}, function(p)
  local all = holders()
  move(all[1], any(all), 1, p.write)
end)

tw.method("audit", {summary = "Who has what, and the bodies that are listed but gone."}, function()
  local gold, ghosts = {}, 0
  for _, holder in ipairs(holders()) do gold[holder.name] = gold_of(holder) end
  for _, bodies in ipairs({state.here, state.inside}) do
    for body in pairs(bodies) do ghosts = ghosts + (tw.entity.get(body) and 0 or 1) end
  end
  tw.event.emit("audited")
  return {gold = gold, ghosts = ghosts}
end)
