-- What there is. A map object whose class is a kind's name becomes one of those.

---@class Kind
---@field prefab table
---@field armour integer? Taken off each strike. A kind with none cannot be attacked.
---@field reach integer? An attacker's land must touch the cells within this many steps.
---@field claims boolean? It holds those cells, and is razed when it falls. Others change hands.
---@field income integer? Supplies a second for the guild that holds it.

---@type table<string, Kind>
local kinds = {
  army = {prefab = {speed = 5, sight = 4, fields = {task = "idle"}}},
  city = {prefab = {footprint = 0, size = 2, sight = 4}},
  flag = {
    armour = 0, reach = 4, claims = true,
    prefab = {footprint = 0, size = 1, sight = 9, health = 300, regeneration = 5},
  },
  fortress = {
    armour = 50, reach = 6, claims = true, income = 5,
    prefab = {footprint = 1, size = 4, sight = 11, health = 10000, regeneration = 50,
              landmark = true},
  },
  camp = {armour = 0, prefab = {footprint = 1, sight = 3, health = 100}},
  fort = {
    armour = 60, income = 1,
    prefab = {footprint = 1, sight = 12, health = 400, regeneration = 10, landmark = true},
  },
  pass = {
    armour = 60,
    prefab = {footprint = 1, sight = 5, health = 600, regeneration = 10, landmark = true,
              pass = true},
  },
  shrine = {
    armour = 60, reach = 1,
    prefab = {footprint = 1, sight = 8, health = 2000, regeneration = 20, landmark = true,
              public = true},
  },
}

for name, kind in pairs(kinds) do tw.prefab.define(name, kind.prefab) end
tw.field.define("task", "owner")

return kinds
