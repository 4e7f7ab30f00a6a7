-- The rules of battle.py. Four guilds are at war, and every blow and death passes through a hook.
-- Bots make for the map's gate if it has one, and otherwise roam where they are.

tw.ability.define("whirl", {kind = "area", radius = 2.5, damage = 6, cooldown = 4, max_targets = 8})
tw.ability.define("slash", {range = 1.5, damage = 12, cooldown = 1})
tw.ability.define("bolt", {kind = "projectile", range = 8, damage = 8, cooldown = 2})
tw.ability.define("bite", {range = 1.2, damage = 3, cooldown = 1})

tw.prefab.define("player", {health = 300, abilities = {"whirl", "slash", "bolt"}})
tw.prefab.define("gate", {health = 2000000000, collider = "block"})
tw.prefab.define("wolf", {speed = 3, health = 18, abilities = {"bite"}, aggro = 6, wander = 6})
tw.prefab.define("den", {spawns = "wolf", spawn_count = 80, spawn_delay = 2})

function tw.on.load()
  tw.guild.set_strangers("enemy")
  tw.state.gate = tw.entity.list({kind = "gate"})[1]
  tw.state.tally = {blows = 0, gate_blows = 0, deaths = 0, kills = 0}
end

function tw.messages.enlist(e)
  if not tw.guild.get(e.data.guild) then tw.guild.create(e.data.guild) end
  tw.guild.join(e.player, e.data.guild)
  local gate, body = tw.state.gate, tw.entity.get(e.entity)
  local objectives = gate and {
    {x = gate.x, y = gate.y + 1.5, radius = 0.5, target = gate.id},
    {x = gate.x, y = gate.y + 6, radius = 5, share = 3},
  } or {{x = body.x, y = body.y, radius = 24}}
  tw.message.send("objectives", {player = e.player, data = objectives})
end

function tw.on.damage(e)
  local tally, gate = tw.state.tally, tw.state.gate
  tally.blows = tally.blows + 1
  if gate and e.target == gate.id then tally.gate_blows = tally.gate_blows + 1 end
end

function tw.on.death(e)
  local key = e.kind == "wolf" and "kills" or "deaths"
  tw.state.tally[key] = tw.state.tally[key] + 1
end

tw.method("tally", {summary = "The fight so far."}, function()
  local gate, tally = tw.state.gate, tw.state.tally
  tally.at_gate = gate and #tw.entity.find({x = gate.x, y = gate.y, radius = 12}) - 1 or 0
  return tally
end)
