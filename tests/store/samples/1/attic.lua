tw.prefab.define("chest", {})

function tw.on.load(e)
  if e.first then tw.state.bank = {gold = 12, owners = {"ann", "bob"}} end
end

function tw.on.leave(e)
  tw.event.emit("left", {data = e.player})
end

function tw.timers.end_season() end
