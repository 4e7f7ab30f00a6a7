"""What rules cost in a real server, in processor time and in the instructions that are charged."""
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "e2e"))
from harness import Server, write_map  # noqa: E402

CALLS, ENTRIES = 50_000, 20_000
BODIES = {
    "arithmetic": "n = n * 3 % 7 + i",
    "#list, of 100": "n = #list",
    "pairs, of 10 names": "for _ in pairs(names) do end",
    "string.match": "n = ('Wolves 12'):match('^(%a+) (%d+)$')",
    "tw.field.get": "n = tw.field.get(rat, 'gold')",
    "tw.field.set": "tw.field.set(rat, 'gold', i)",
    "tw.entity.get": "n = tw.entity.get(rat)",
    "tw.combat.use, cooling down": "n = tw.combat.use(rat, 'rest')",
    "tw.combat.use, refused by a veto": "n = tw.combat.use(rat, 'rest')",
}
RULES = """
tw.ability.define("rest", {kind = "area", radius = 1, healing = 1, cooldown = 0})
tw.prefab.define("rat", {health = 9, abilities = "rest", fields = {gold = 0}})
tw.method("fill", {}, function()
  for i = 1, %d do tw.state["player " .. i] = {gold = i, x = i / 2, guild = "Wolves"} end
end)
tw.method("run", {}, function()
  local rat, n, list, names = tw.entity.spawn("rat", 2, 2), 0, {}, {}
  for i = 1, 100 do list[i], names["n" .. i %% 10] = i, i end
  for i = 1, %d do %s end
  tw.entity.remove(rat)
end)
"""


def cpu_ns(server, method):
    """The least of five calls, on the thread that ticks."""
    def spent():
        return int(Path(f"/proc/{server.process.pid}/schedstat").read_text().split()[0])

    def once():
        before = spent()
        server.exchange(b'{"jsonrpc": "2.0", "id": 1, "method": "%s"}' % method.encode())
        server.call("status")
        return spent() - before
    return min(once() for _ in range(5))


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        rules = folder / "bench.lua"
        rules.write_text("")
        server = Server(folder, write_map(folder / "bench.tmx", 8),
                        "--set", "rules.instructions=1000000000")
        print("| Lua | ns | Instructions |\n| --- | --- | --- |")
        for title, body in BODIES.items():
            veto = "function tw.on.can_act() return false end" if "veto" in title else ""
            rules.write_text(RULES % (ENTRIES, CALLS, body) + veto)
            before = server.call("rules.reload")["instructions"]
            ns = cpu_ns(server, "run") / CALLS
            charged = (server.call("rules.status")["instructions"] - before) / CALLS / 5
            assert server.call("rules.status")["errors"] == 0, server.log()
            print(f"| {title} | {ns:.0f} | {charged:.0f} |")
        for entries in (0, ENTRIES):
            print(f"rules.reload with {entries} records in the state: "
                  f"{cpu_ns(server, 'rules.reload') / 1e6:.1f} ms")
            server.call("fill")
        rules.write_text("error()")  # A reload dumps the state before it runs the file.
        print(f"Dumping them: {cpu_ns(server, 'rules.reload') / 1e6:.1f} ms")
        server.stop()


if __name__ == "__main__":
    main()
