"""Recording a server, and `tileward replay`."""
import ctypes
import json
import shutil
import subprocess
import unittest
from pathlib import Path

from harness import TILEWARD, Case, RpcError, Server, run, wait_for, write_map
from stock_client import join
from test_tickets import SECRET, ticket

CASTLE = Path(__file__).parents[2] / "maps/castle"
AUDIT_TICKS = 1200

RULES = """
local state = tw.state
tw.prefab.define("player", {health = 100})
tw.prefab.define("crate", {health = 50})
tw.method("pay", {summary = "Pays."}, function()
  state.gold = (state.gold or 0) + 1
  return {gold = state.gold}
end)
tw.method("smash", {summary = "Smashes."}, function() tw.combat.damage(state.crate, 5) end)
function tw.on.load(e)
  if e.first then state.crate = tw.entity.spawn("crate", 9, 9) end
end
function tw.on.message(e) state.heard = e.data end
"""


def unpack(tape):
    packed, plain = tape.read_bytes().partition(b"\n")[2], ctypes.create_string_buffer(1 << 24)
    size = ctypes.CDLL("libzstd.so.1").ZSTD_decompress(plain, ctypes.c_size_t(len(plain)), packed,
                                                       ctypes.c_size_t(len(packed)))
    return plain.raw[:max(size, 0)]


class Replay(Case):
    def setUp(self):
        super().setUp()
        self.tape = self.folder / "game.rec"
        self.rules = self.folder / "test.lua"
        self.rules.write_text(RULES)

    def record(self, *args):
        self.server = self.serve_files(*args or [write_map(self.folder / "test.tmx", 32)],
                                       "--record", self.tape)
        return self.server.call

    def pass_tick(self):
        tick = self.server.call("status")["tick"]
        wait_for(lambda: self.server.call("status")["tick"] > tick)
        return tick

    def finish(self):
        self.pass_tick()
        return self.server.call("record.stop")["last_tick"]

    def replay(self, *options, status=0):
        result = run("replay", self.tape, "--json", *options)
        self.assertEqual(result.returncode, status, result.stderr)
        return json.loads(result.stdout)

    def refuse(self, part, *options):
        result = run("replay", self.tape, *options)
        self.assertEqual(result.returncode, 1, result.stderr)
        self.assertIn(part, result.stderr.splitlines()[-1])

    def other_rules(self, text, old, new):
        self.assertIn(old, text)
        path = self.folder / "other.lua"
        path.write_text(text.replace(old, new))
        return path

    def test_terrain_that_a_reload_has_left_with_no_layer_is_reported_and_replays(self):
        self.rules.write_text(RULES + 'tw.terrain.define("rampart", {layer = "walls"})')
        call, path = self.record(), self.folder / "test.tmx"
        call("terrain.define", name="turf", layer="ground")
        (self.folder / "old").mkdir()
        shutil.copy(path, self.folder / "old")
        path.write_text(path.read_text().replace('"walls"', '"a"').replace('"ground"', '"b"'))
        self.assertIn("terrain rampart no longer fits", call("map.reload")["warning"])
        self.finish()
        self.assertEqual(self.replay("--maps", self.folder / "old")["checkpoints"], 2)

    def test_a_siege_replays_from_its_start_and_from_its_middle(self):
        call = self.record("--config", CASTLE / "tileward.json", "--set", "player.speed=20")
        bots = self.enterContext(subprocess.Popen(
            [TILEWARD, "bots", "--connect", self.server.address, "--count", "24", "--seconds",
             "240", "--play", "siege"], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL))
        self.addCleanup(bots.kill)

        def fight_on():
            before = call("monster.count")["attacks"]
            wolf = call("entity.list", kind="wolf")[0]
            for player in (bait.player.id, *(each["id"] for each in call("player.list")[:6])):
                call("player.teleport", id=player, x=wolf["x"], y=wolf["y"])
            wait_for(lambda: call("monster.count")["attacks"] > before + 2)
            call("tile.set", x=3, y=3, gid=1, layer="#0")
            call("castle.status")
            return self.finish()

        wait_for(lambda: sum("guild" in each for each in call("player.list")) == 24)
        bait = join(self, self.server)
        self.pass_tick()
        fight_on()
        middle = call("record.start", path=str(self.tape))
        self.assertEqual(middle["path"], f"{self.tape}.2")
        last = fight_on()
        bots.kill()

        self.assertGreater(self.replay()["client_inputs"], 24)
        harder = self.other_rules((CASTLE / "castle.lua").read_text(), "damage = ",
                                  "damage = 1 + ")
        # A harder blow shows first in health or, if that was to run out anyway, in a grudge.
        self.assertRegex(self.replay("--rules", harder, status=1)["difference"], "health|mind")
        self.tape = middle["path"]
        found = self.replay()
        self.assertEqual((found["first_tick"], found["last_tick"], found["cut_off"]),
                         (middle["first_tick"], last, False))

    def test_a_large_state_is_checked_in_its_turn(self):
        rules = RULES.replace("if e.first then", 'state.lore = ("x"):rep(200000) if e.first then')
        self.rules.write_text(rules)
        call = self.record()
        before = self.pass_tick()
        call("pay")
        after = self.pass_tick()
        wait_for(lambda: call("status")["tick"] > after + 30)
        self.finish()
        found = self.replay("--rules", self.other_rules(rules, "+ 1", "+ 2"), status=1)
        self.assertIn(found["differing_tick"], range(before + 2, after + 28))
        self.assertEqual(found["difference"], "the tw.state on map test")

    def test_a_vast_state_is_checked_by_audits_and_at_the_end(self):
        rules = RULES.replace("if e.first then", """state.lore = {}
            for i = 1, 8 do state.lore[i] = ("x"):rep(100000) end if e.first then""")
        self.rules.write_text(rules)
        richer = self.other_rules(rules, "+ 1", "+ 2")
        call = self.record(write_map(self.folder / "test.tmx", 32), "--set", "tick.rate=240")
        call("pay")
        paid = self.pass_tick()
        wait_for(lambda: call("status")["tick"] > paid + AUDIT_TICKS + 1)
        self.finish()
        self.replay()
        found = self.replay("--rules", richer, status=1)
        self.assertEqual((found["differing_tick"] % AUDIT_TICKS, found["difference"]),
                         (0, "the tw.state on map test"))

        self.tape = call("record.start", path=str(self.tape))["path"]
        call("pay")
        self.finish()
        self.replay()
        self.assertIn("tw.state", self.replay("--rules", richer, status=1)["difference"])

    def test_edits_that_are_only_on_disk_are_in_a_checkpoint(self):
        self.rules.write_text("""tw.method("look", {summary = "Looks."}, function()
          tw.state.seen = tw.tile.get(9600, 9600).gid end)""")
        secrets = self.folder / "secrets"
        secrets.write_text(SECRET)
        options = ("generated", "--data", self.folder / "data", "--set", f"rules.file={self.rules}",
                   "--set", f"auth.secret_file={secrets}")
        first = Server(self.folder, *options)
        self.addCleanup(first.process.kill)
        first.call("tile.fill", gid=5, x=9000, y=9000, width=640, height=640)
        first.stop()

        self.server = self.serve_files(*options)
        self.server.call("record.start", path=str(self.tape))
        self.assertLess(self.server.call("map.edits")["pages_in_memory"], 10)
        self.server.call("look")
        self.finish()
        self.assertEqual(self.replay("--show")["maps"]["generated"]["state"], {"seen": 5})

    def test_other_rules_differ_on_the_first_tick_that_they_matter(self):
        call = self.record()
        spans = {}
        for method in ("pay", "smash"):
            before = self.pass_tick()
            call(method)
            spans[method] = range(before + 2, self.pass_tick() + 2)
        crate = call("rules.state", path="crate")
        last = self.finish()

        self.assertTrue(self.replay("--rules", self.rules)["matches"])
        richer = self.other_rules(RULES, "+ 1", "+ 2")
        found = self.replay("--rules", richer, status=1)
        tick = found["differing_tick"]
        self.assertIn(tick, spans["pay"])
        self.assertEqual(found["difference"], "the tw.state on map test")
        self.refuse(f"tick {tick} is the first that differs", "--rules", richer)
        earlier = self.replay("--show", "--until", tick - 1)
        self.assertNotIn("gold", earlier["maps"]["test"]["state"])
        self.assertEqual(self.replay("--show", "--until", tick)["maps"]["test"]["state"]["gold"], 1)
        found = self.replay("--rules", richer, "--keep-going", "--show", status=1)
        self.assertEqual((found["last_tick"], found["maps"]["test"]["state"]["gold"]), (last, 2))

        found = self.replay("--rules", self.other_rules(RULES, "crate, 5", "crate, 6"), status=1)
        self.assertIn(found["differing_tick"], spans["smash"])
        self.assertIn(f"of entity {crate} (crate)", found["difference"])
        found = self.replay("--rules", self.other_rules(RULES, '"pay"', '"owe"'), status=1)
        self.assertIn("a call of pay, which now fails", found["difference"])
        self.refuse("no such map", "--rules", richer, "--map", "nowhere")
        self.refuse(f"ends at tick {last}", "--until", last + 1)

    def test_calls_that_read_files_replay_and_those_that_write_them_do_not(self):
        call = self.record()
        client = join(self, self.server)
        client.tell("note", {"b": 0.1, "a": [1, "é"]})
        wait_for(lambda: "heard" in call("rules.state"))
        call("pay")
        self.rules.write_text(RULES.replace("+ 1", "+ 10"))
        call("rules.reload")
        call("pay")
        call("map.export", path=str(self.folder / "out.tmj"))
        old = self.folder / "old"
        old.mkdir()
        shutil.copy(self.folder / "test.tmx", old)
        write_map(self.folder / "test.tmx", 32, seed=2)
        call("map.reload")
        call("map.load", path=str(write_map(self.folder / "arena.tmx", 16)))
        call("tile.set", map="arena", layer="walls", x=1, y=1, gid=2)
        self.assertRaises(RpcError, call, "entity.remove", map="test", id=999)
        self.pass_tick()
        call("map.unload", map="arena")
        self.finish()
        self.rules.unlink()
        (self.folder / "out.tmj").unlink()

        self.refuse("is not as it was when map test was recorded; use --maps DIR")
        found = self.replay("--maps", old, "--show")
        self.assertEqual(found["maps"]["test"]["state"], call("rules.state"))
        self.assertEqual(found["maps"]["test"]["state"]["gold"], 11)
        self.assertEqual(len(found["players"]), 1)
        self.assertFalse((self.folder / "out.tmj").exists())

    def test_saved_players_and_bans_replay_without_the_secret(self):
        secrets, data = self.folder / "secrets", self.folder / "data"
        secrets.write_text(SECRET)
        options = (write_map(self.folder / "test.tmx", 32), "--data", data, "--set",
                   f"auth.secret_file={secrets}")
        first = Server(self.folder, *options)
        self.addCleanup(first.process.kill)
        ann = join(self, first, ticket=ticket("ann"))
        first.call("player.teleport", id=ann.player.id, x=20.5, y=7.5)
        first.call("pay")
        first.stop()

        call = self.record(*options)
        tickets = [ticket("ann"), ticket("bob")]
        keys = [join(self, self.server, ticket=each).welcome.resume_key for each in tickets]
        join(self, self.server, resume_key=keys[0])
        self.assertEqual(call("ban.add", account="bob")["kicked"], 1)
        for _ in range(2):
            call("pay", idempotency_key="once")
        self.finish()
        plain = unpack(self.tape)
        self.assertIn(b"bob", plain)
        for secret in (SECRET, *(text.rpartition(".")[2] for text in tickets + keys)):
            self.assertNotIn(secret.encode(), plain)
        secrets.unlink()
        found = self.replay("--show")
        self.assertEqual([(each["account"], each["x"]) for each in found["players"]],
                         [("ann", 20.5)])
        self.assertEqual((found["checkpoints"], found["maps"]["test"]["state"]["gold"]), (1, 2))

    def test_a_killed_server_leaves_a_recording_that_replays(self):
        server = Server(self.folder, write_map(self.folder / "test.tmx", 32), "--record", self.tape)
        self.addCleanup(server.process.kill)
        server.call("pay")
        wait_for(lambda: '"gold":1' in run("replay", self.tape, "--show").stdout.replace(" ", ""))
        server.process.kill()
        server.process.wait()
        server.rpc.close()
        found = self.replay("--show")
        self.assertTrue(found["cut_off"])
        self.assertEqual(found["maps"]["test"]["state"]["gold"], 1)

    def test_mistakes_are_named(self):
        call = self.record()
        self.assertEqual(call("status")["recording"]["path"], str(self.tape))
        self.assertRaisesRegex(RpcError, "already", call, "record.start", path=str(self.tape))
        self.finish()
        self.assertEqual(self.tape.stat().st_mode & 0o077, 0)
        self.assertRaisesRegex(RpcError, "nothing is being", call, "record.stop")
        self.assertRaisesRegex(RpcError, "not a regular file", call, "record.start",
                               path=str(self.folder))
        whole = self.tape.read_bytes()
        self.tape.write_bytes(whole[:60])
        self.refuse("ends before its checkpoint")
        self.tape.write_bytes(whole[:29] + b"?" + whole[30:])
        self.refuse("damaged")
        self.tape.write_bytes(whole.replace(b"format 1", b"format 2"))
        self.refuse("another version")
        self.tape = self.rules
        self.refuse("test.lua: is not a recording")


if __name__ == "__main__":
    unittest.main()
