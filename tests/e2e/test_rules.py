"""Rules in the real server, starting with the very code of docs/rules.md."""
import json
import re
import shlex
import unittest
from pathlib import Path

from harness import Case, RpcError, run, wait_for, write_map
from stock_client import join

PAGE = Path("docs/rules.md").read_text()
WHOAMI = """
function tw.on.load(e) tw.state.load = e end
tw.method("who.am_i", {params = {{name = "tag", type = "text"}}}, function(p)
  return {tw.state.load, p.tag}
end)
"""


def blocks(language):
    return "\n".join(re.findall(f"```{language}\n(.*?)```", PAGE, re.DOTALL))


class WalkThrough(Case):
    def setUp(self):
        super().setUp()
        (self.folder / "hill.tmx").write_text(blocks("xml"))
        (self.folder / "hill.lua").write_text(blocks("lua"))
        self.server = self.serve_files(self.folder / "hill.tmx")

    def tearDown(self):
        self.assertEqual(self.server.call("rules.status")["errors"], 0, self.server.log())

    def test_its_commands(self):
        shown = [self.server.ctl(*shlex.split(line)[2:]) for line in blocks("sh").splitlines()]
        self.assertEqual([result.returncode for result in shown], [0] * 4)
        self.assertEqual(shown[2].stdout, "Blue  0\nRed   3\n")
        self.assertIn("### hill.award\n\nGive a team points.", self.server.ctl("help").stdout)
        self.assert_one_line(self.server.ctl("hill.award", "team=Green"), 2, "one of Red|Blue")
        self.assert_one_line(self.server.ctl("hill.awrd"), 2, "did you mean hill.award?")
        self.assertEqual(len(self.server.call("timer.list")), 1)

    def test_its_game(self):
        call = self.server.call
        red, blue = (join(self, self.server, name=name) for name in ("Ann", "Bo"))
        red.until(lambda _: "Bo joins Blue." in [chat.text for chat in red.chats])
        self.assertEqual(red.act(name="shove", target=blue.me).reason, "Fight on the hill.")
        wait_for(lambda: call("entity.find", kind="wolf"))

        call("hill.award", team="Red", points=8)
        call("player.teleport", id=2, x=10, y=4)
        call("player.teleport", id=1, x=9, y=4)
        call("combat.set_health", id=blue.me, health=25)

        def shove():
            red.tell("points", None)
            red.until(lambda message: message.customs)
            return red.act(name="shove", target=blue.me).damage == 25
        wait_for(shove)
        blue.until(lambda _: blue.fields(red.me).get("kills") == 1)
        blue.until(lambda _: any(points["Red"] == 10 for _, points in blue.customs))
        events = call("event.list")
        self.assertIn(("hill.won", {"team": "Red"}), [(e["type"], e.get("data")) for e in events])


class Rules(Case):
    def write(self, name, code):
        (self.folder / f"{name}.lua").write_text(code)
        return write_map(self.folder / f"{name}.tmx", 12)

    def test_the_docs_hold_the_current_rows(self):
        for topic, path in (("lua", "docs/lua.md"), ("luals", "docs/tileward.d.lua")):
            self.assertTrue(run("help", topic).stdout == Path(path).read_text(),
                            f"run: tileward help {topic} > {path}")

    def test_rules_that_do_not_load_keep_the_server_from_starting(self):
        def serve(*args):
            return run("serve", self.write("a", "\nlocal x = = 1"), "--listen", "127.0.0.1:0",
                       "--control", self.folder / "control.sock", *args)
        self.assert_one_line(serve(), 1, f"{self.folder}/a.lua:2: unexpected symbol")
        self.assert_one_line(serve("--set", f"rules.file={self.folder}/b.lua"), 1,
                             f"tileward: {self.folder}/b.lua: No such file")

    def test_errors_are_counted_and_logged_at_a_bounded_rate(self):
        server = self.serve_files(self.write("a", """
            function tw.on.load() for _ = 1, 100 do tw.timer.every(0, "fail") end end
            function tw.timers.fail() print("one\\nline") return nil + 1 end"""))
        wait_for(lambda: "lines from its rules were left out" in server.log())
        wait_for(lambda: server.call("status")["script_errors"] >= 1000)
        log = server.log()
        most = 50 + server.call("status")["tick"] / 4
        self.assertTrue(50 <= log.count("map a: a.lua:3: attempt to perform arithmetic") <= most)
        self.assertTrue(50 <= log.count("info: map a: one?line\n") <= most)

    def test_reload_finds_a_new_file_and_keeps_old_rules_that_work(self):
        server = self.serve_files(write_map(self.folder / "a.tmx", 12))
        self.assert_one_line(server.ctl("rules.reload"), 1, "map a has no rules")
        self.write("a", WHOAMI)
        server.call("rules.reload")
        self.write("a", "\n\noops(")
        self.assert_one_line(server.ctl("rules.reload"), 1, "a.lua:3: unexpected symbol")
        self.assertTrue(server.call("who.am_i")[0]["first"])
        self.write("a", WHOAMI)
        server.call("rules.reload")
        self.assertEqual(json.loads(server.ctl("--json", "who.am_i", "tag=007").stdout),
                         [{"first": False, "map": "a"}, "007"])
        server.call("rules.reload", reset=True)
        self.assertTrue(server.call("rules.state", path="load.first"))

    def test_each_map_and_instance_has_rules_of_its_own(self):
        server = self.serve_files(self.write("a", ""), self.write("b", WHOAMI))
        (self.folder / "b.lua").unlink()
        server.call("instance.create", of="b", name="copy", data=[7])
        wait_for(lambda: server.call("rules.state", map="copy"))
        self.assertEqual(server.call("who.am_i"), [{"first": True, "map": "b"}])
        self.assertEqual(server.call("who.am_i", map="copy"),
                         [{"first": True, "map": "copy", "data": [7]}])
        with self.assertRaisesRegex(RpcError, "the rules of map a have no method who.am_i"):
            server.call("who.am_i", map="a")
        server.call("map.load", path=str(self.write("c", WHOAMI)))
        with self.assertRaisesRegex(RpcError, "which"):
            server.call("who.am_i")
        server.call("map.unload", map="c")
        self.assertEqual(server.call("who.am_i")[0]["map"], "b")


if __name__ == "__main__":
    unittest.main()
