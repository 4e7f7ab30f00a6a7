"""Data in PostgreSQL, as an operator meets it: copies, backups, passwords and wrong addresses."""
import json
import unittest

import postgres
from harness import RpcError, run
from saved_game import SavedGame
from stock_client import join
from test_replay import unpack

RULES = """
tw.prefab.define("player", {fields = {gold = 0}})
function tw.on.load(e) if e.first then tw.state.notes = {} end end
tw.method("note", {params = {{name = "text", type = "any", required = true}}}, function(p)
  for n = 1, 100 do tw.state.notes[n] = n end
  tw.state.notes[p.text] = (tw.state.notes[p.text] or 0) + 1
  return tw.state.notes[p.text]
end)
"""
# As a key in a large table, this is in a record's key, and too long for PostgreSQL to index.
LONG = "".join(str(pow(7, n, 1000003)) for n in range(1000))


class Postgres(SavedGame):
    RULES = RULES

    def start(self, *args):
        super().start(self.town, *args)

    def stop(self):
        self.server.stop()
        self.server = None

    def copy_to(self, place):
        result = run("data", "copy", self.data, place)
        self.assertRegex(result.stdout, r"^copied \d+ records and \d+ events to ", result.stderr)
        self.assertNotIn(postgres.shared().password, result.stdout)
        self.data = place

    def log_in(self, name):
        ticket = run("token", "--secret-file", self.secret, "--name", name, "--guild", name, name)
        client = join(self, self.server, ticket=ticket.stdout.strip())
        return self.call("player.find", id=client.player.id)

    def play_round(self, number, players):
        """Checks what each earlier round left, and adds to it."""
        self.start()
        self.assertEqual(self.call("note", text=LONG, idempotency_key=str(number)), number + 1)
        for earlier in range(number):
            self.assertEqual(self.call("note", text=LONG, idempotency_key=str(earlier)),
                             earlier + 1)
            self.assertTrue(self.call("tile.get", layer="walls", x=9, y=earlier)["solid"])
            back = self.log_in(f"p{earlier}")
            self.assertEqual((back["id"], back["guild"]), (players[earlier], f"p{earlier}"))
            self.assertEqual(self.call("field.get", id=back["entity"], name="gold"), earlier + 5)
        new = self.log_in(f"p{number}")
        self.assertNotIn(new["id"], players)
        players.append(new["id"])
        self.call("field.set", id=new["entity"], name="gold", value=number + 5)
        self.call("tile.set", layer="walls", x=9, y=number, gid=2)
        self.call("ban.add", account=f"cheat{number}")
        self.call("event.emit", type="round", data=number)
        events = self.call("event.list", after=0)
        self.assertEqual([event["data"]["last"] if event["type"] == "events.restored"
                          else event["seq"] - 1 for event in events],
                         [0, *(event["seq"] for event in events[:-1])])
        self.assertEqual([event["data"] for event in events if event["type"] == "round"],
                         list(range(number + 1)))
        self.assertEqual(len(self.call("ban.list")), number + 1)

    def test_a_game_goes_into_postgres_and_out_again_by_copy_and_by_backup(self):
        players, url = [], postgres.shared().database()
        self.play_round(0, players)
        self.assert_one_line(run("data", "copy", self.data, url), 1, "another server is using")
        self.kill()
        self.copy_to(url)

        self.play_round(1, players)
        self.assert_one_line(run("data", "copy", url, self.folder / "out"), 1, "another server")
        with self.assertRaisesRegex(RpcError, "goes to a folder"):
            self.call("backup", to=url)
        self.call("backup", to=str(self.folder / "backup"))
        self.stop()
        self.assert_one_line(run("data", "copy", self.folder / "data", url), 2, "replaces nothing")
        self.copy_to(self.folder / "out")
        self.play_round(2, list(players))

        self.stop()
        self.data = self.folder / "backup"
        self.play_round(2, players)
        self.stop()
        self.copy_to(postgres.shared().database())
        self.play_round(3, players)

    def test_the_password_is_in_nothing_that_the_server_writes(self):
        server = postgres.shared()
        self.data, tape = server.database(), self.folder / "game.tape"
        self.start("--record", tape)
        self.commit()
        answers = [self.call(method) for method in ("status", "config.get", "cluster.status")]
        answers.append(self.call("config.get", key="data"))
        log = self.server.log
        self.stop()
        self.assertIn(f"postgresql://127.0.0.1:{server.port}/game", log())
        self.assertNotIn(server.password, log() + json.dumps(answers))
        self.assertIn(b"tick.rate", unpack(tape))
        self.assertNotIn(server.password.encode(), unpack(tape))

    def test_a_database_that_cannot_be_used_is_named_with_the_cause(self):
        server = postgres.shared()
        latin = server.database("TEMPLATE template0 ENCODING LATIN1")
        for url, status, cause in (
                (server.url("absent"), 1, '/absent: .*database "absent" does not exist'),
                (server.url().replace("@", "x@"), 1, "password authentication failed"),
                (latin, 1, "encoding is LATIN1"),
                (server.url() + "?options=-csearch_path%3Dabsent", 1, "no schema"),
                (server.url() + "?pasword=" + server.password, 2, "URL must be")):
            for command in (("serve", self.town, "--listen", "127.0.0.1:0", "--control",
                             self.folder / "control.sock", "--data", url),
                            ("data", "copy", url, self.folder / "out")):
                result = run(*command)
                self.assertEqual(result.returncode, status, result.stderr)
                self.assertRegex(result.stderr.splitlines()[-1], cause)
                self.assertNotIn(server.password, result.stderr)
        self.assert_one_line(run("data", "copy", self.folder / "absent", latin), 1, "No such file")
        self.assert_one_line(run("data", "cpy", latin), 2, "data copy FROM TO")
        self.assertFalse((self.folder / "absent").exists() or (self.folder / "out").exists())


if __name__ == "__main__":
    unittest.main()
