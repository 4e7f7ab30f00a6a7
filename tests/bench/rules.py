"""What rules cost in a real server, in processor time and in the instructions that are charged."""
import contextlib

from common import call, print_table, serving, thread_cpu_ms, write_map

CALLS, TRIES = 50_000, 5
BODIES = {
    "arithmetic": "n = n * 3 % 7 + i",
    "`#list`, of 100": "n = #list",
    "`pairs`, of 10 names": "for _ in pairs(names) do end",
    "`string.match`": "n = ('Wolves 12'):match('^(%a+) (%d+)$')",
    "`tw.field.get`": "n = tw.field.get(rat, 'gold')",
    "`tw.field.set`": "tw.field.set(rat, 'gold', i)",
    "`tw.entity.get`": "n = tw.entity.get(rat)",
    "`tw.combat.use`, cooling down": "n = tw.combat.use(rat, 'rest')",
    "`tw.combat.use`, refused by a veto": "n = tw.combat.use(rat, 'rest')",
}
RULES = """
tw.ability.define("rest", {kind = "area", radius = 1, healing = 1, cooldown = 0})
tw.prefab.define("rat", {health = 9, abilities = "rest", fields = {gold = 0}})
tw.method("run", {}, function()
  local rat, n, list, names = tw.entity.spawn("rat", 2, 2), 0, {}, {}
  for i = 1, 100 do list[i], names["n" .. i %% 10] = i, i end
  for i = 1, %d do %s end
  tw.entity.remove(rat)
end)
"""


class Ruled:
    """A server whose rules are replaced for each case, and have a method `run`."""

    def __init__(self, pid, control, rules):
        self.pid, self.control, self.rules = pid, control, rules

    def call(self, method):
        return call(self.control, method)

    def load(self, text):
        self.rules.write_text(text)
        return self.call("rules.reload")

    def run_ns(self):
        """The least of several runs, on the thread that ticks."""
        def once():
            before = thread_cpu_ms(self.pid)
            self.call("run")
            self.call("status")
            return (thread_cpu_ms(self.pid) - before) * 1e6
        return min(once() for _ in range(TRIES))


@contextlib.contextmanager
def ruling(folder, path):
    rules = path.with_suffix(".lua")
    rules.write_text("")
    with serving(folder, path, settings=["rules.instructions=1000000000"]) as (server, control):
        yield Ruled(server.pid, control, rules)


def run(folder, options):
    rows = []
    with ruling(folder, write_map(folder / "rules.tmx", 8, 0)) as game:
        for title, body in BODIES.items():
            veto = "function tw.on.can_act() return false end" if "veto" in title else ""
            before = game.load(RULES % (CALLS, body) + veto)["instructions"]
            ns = game.run_ns() / CALLS
            charged = (game.call("rules.status")["instructions"] - before) / CALLS / TRIES
            rows.append([title, f"{ns:,.0f}", f"{charged:.0f}"])
    print_table(["Lua", "ns", "Instructions"], rows)
