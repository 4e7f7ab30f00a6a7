"""Logging in, on the real server, with tickets that are made here from Python's hmac alone."""
import base64
import contextlib
import hashlib
import hmac
import json
import os
import select
import socket
import string
import threading
import time
import unittest
from pathlib import Path

import tileward_pb2 as pb
from harness import PATIENCE_S, Case, RpcError, Server, bots, run, wait_for, write_map
from stock_client import connect, frame, join

SECRET, NEXT_SECRET = "s3cret-" * 5, "an0ther-" * 5
ALPHABET = string.ascii_uppercase + string.ascii_lowercase + string.digits + "-_"


def encode(data):
    return base64.urlsafe_b64encode(data).rstrip(b"=").decode()


def signature(text, secret=SECRET, digest=hashlib.sha256):
    return encode(hmac.digest(secret.encode(), text.encode(), digest))


def ticket(sub, secret=SECRET, header=None, digest=hashlib.sha256, **claims):
    """A claim of None is left out. Fractions of a second tell one ticket from the next."""
    claims = {"sub": sub, "aud": "tileward", "exp": time.time() + 600, **claims}
    parts = (header or {"alg": "HS256", "typ": "JWT"},
             {name: value for name, value in claims.items() if value is not None})
    text = ".".join(encode(json.dumps(part).encode()) for part in parts)
    return f"{text}.{signature(text, secret, digest)}"


class LoginCase(Case):
    def setUp(self):
        super().setUp()
        self.secrets = self.folder / "secrets"
        self.secrets.write_text(SECRET + "\n")

    def serve_tickets(self, *settings):
        self.server = self.serve(f"auth.secret_file={self.secrets}", "data=none", *settings)
        return self.server

    def join(self, **hello):
        return join(self, self.server, **hello)

    def assert_goodbye(self, client, reason, part=""):
        goodbye = client.until(lambda it: it.HasField("goodbye") or it.HasField("reset")).goodbye
        self.assertEqual(goodbye.reason, reason, goodbye)
        self.assertIn(part, goodbye.text)

    def assert_refused(self, part, reason=pb.REASON_UNAUTHORIZED, **hello):
        client = connect(self, self.server, **hello)
        self.assert_goodbye(client, reason, part)
        self.assertIsNone(client.ack)

    def find(self, client):
        return self.server.call("player.find", id=client.player.id)

    def events(self):
        return [event["type"] for event in self.server.call("event.list", after=0)]


class TicketTest(LoginCase):
    def test_claims_decide_who_joins_and_where(self):
        maps = [write_map(self.folder / f"{name}.tmx", 8) for name in ("town", "cave")]
        self.server = self.serve_files(
            *maps, settings=[f"auth.secret_file={self.secrets}", "data=none"])
        ada = self.join(name="Other", map="town", ticket=ticket(
            "u-1", name="Ada", guild="Wolves", role="admin", map="cave", aud=["web", "tileward"]))
        found = self.find(ada)
        self.assertEqual([found[key] for key in ("account", "name", "guild", "role", "map")],
                         ["u-1", "Ada", "Wolves", "admin", "cave"])
        self.assertEqual(ada.welcome.role, pb.ROLE_ADMIN)
        plain = self.find(self.join(name="Ada", map="cave", ticket=ticket("u-2")))
        self.assertEqual([plain["name"], plain["map"]], ["player-2", "town"])

        watcher = self.join(ticket=ticket("u-3", role="watcher"))
        self.assertEqual(watcher.say("hello").outcome, pb.OUTCOME_VETOED)
        watcher = self.join(resume_key=watcher.welcome.resume_key)
        self.assertEqual(watcher.say("again").outcome, pb.OUTCOME_VETOED)

    def test_the_manuals_example_signs_a_good_ticket(self):
        manual = (Path(__file__).parents[2] / "docs" / "tickets.md").read_text()
        example = {}
        exec(manual.split("```python")[1].split("```")[0], example)
        self.serve_tickets()
        ada = self.join(ticket=example["ticket"](SECRET.encode(), "u-1", "Ada"))
        self.assertEqual(self.find(ada)["name"], "Ada")

    def test_a_faulty_ticket_is_refused_with_its_fault(self):
        self.serve_tickets()
        good, now = ticket("ada"), time.time()
        head, _, tail = good.split(".")
        for part, text in [
                ("a ticket is needed", ""), ("not a JWT", "a.b.c"), ("not a JWT", good + "="),
                ("not a JWT", ticket("ada", header={"alg": "none"}).rpartition(".")[0] + "."),
                ("HS256", ticket("ada", header={"alg": "none"})),
                ("HS256", ticket("ada", header={"alg": "HS512"}, digest=hashlib.sha512)),
                ("HS256", good[:-4]),
                ("crit", ticket("ada", header={"alg": "HS256", "crit": ["x"]})),
                ("wrong signature", ticket("ada", NEXT_SECRET)),
                ("wrong signature", f"{head}.{ticket('bob').split('.')[1]}.{tail}"),
                ("expired", ticket("ada", exp=now - 1)), ("exp", ticket("ada", exp=None)),
                ("exp", ticket("ada", exp="soon")), ("3600 s", ticket("ada", exp=now * 1000)),
                ("not valid yet", ticket("ada", nbf=now + 500)), ("aud", ticket("ada", aud=None)),
                ("aud", ticket("ada", aud=["web"])), ("no sub", ticket(None)),
                ("sub must be a string", ticket(7)), ("role", ticket("ada", role="king")),
                ("name", ticket("ada", name="a\nb")), ("longer", ticket("ada", pad="x" * 3100))]:
            with self.subTest(part):
                self.assert_refused(part, ticket=text)
        self.assertEqual(self.events(), [])
        self.join(ticket=good)

    def test_a_ticket_is_good_once_however_it_is_spelt(self):
        self.serve_tickets()
        text = ticket("ada")
        first = self.join(ticket=text)
        for spare_bits in range(4):
            respelt = text[:-1] + ALPHABET[ALPHABET.index(text[-1]) | spare_bits]
            self.assert_refused("has been used", ticket=respelt)
        first.steer(0, 0)
        self.join(ticket=ticket("bob", jti="1"))
        self.assert_refused("has been used", ticket=ticket("bob", jti="1", name="Bob"))
        self.join(ticket=ticket("cy", jti="1"))

    def test_spent_tickets_bans_and_members_outlast_a_crash(self):
        args = (write_map(self.folder / "test.tmx", 8), "--data", self.folder / "data", "--set",
                f"auth.secret_file={self.secrets}", "--set", "limits.shed_load=false")
        self.server = doomed = Server(self.folder, *args)
        text = ticket("ada", guild="Wolves")
        try:
            doomed.call("ban.add", account="bob", reason="cheating")
            self.join(ticket=ticket("cy", guild="Bears"))
            ada = self.join(ticket=text)
        finally:
            doomed.process.kill()
            doomed.process.wait()
            doomed.rpc.close()
        self.server = self.serve_files(*args)
        self.assert_refused("has been used", ticket=text)
        self.assert_refused("not from this run", resume_key=ada.welcome.resume_key)
        self.assert_refused("cheating", pb.REASON_BANNED, ticket=ticket("bob"))
        self.assertEqual(self.server.call("guild.members", guild="Bears")[0]["account"], "cy")
        self.assertEqual(self.join(ticket=ticket("ada")).player.id, ada.player.id)

    def test_keys_rotate_while_players_stay(self):
        self.serve_tickets()
        ada = self.join(ticket=ticket("ada"))
        self.secrets.write_text(f"\ufeff{NEXT_SECRET}\r\n\n{SECRET}")
        self.assertEqual(self.server.call("auth.reload"), {"secrets": 2})
        self.join(ticket=ticket("bob"))
        for text, cause in [(b"too-short", "secrets:1: a secret needs at least 32 bytes;"),
                            (f"\n# {SECRET}".encode(), "secrets:2: there can be no comments"),
                            (SECRET.encode("utf-16"), "secrets: is binary or UTF-16")]:
            self.secrets.write_bytes(text)
            with self.assertRaisesRegex(RpcError, cause):
                self.server.call("auth.reload")
        self.join(ticket=ticket("cy", NEXT_SECRET))
        self.secrets.write_text(NEXT_SECRET)
        self.server.call("auth.reload")
        self.assert_refused("wrong signature", ticket=ticket("di"))
        self.join(resume_key=ada.welcome.resume_key)

    def test_no_secret_is_logged_listed_saved_or_recorded(self):
        self.serve_tickets(f"data={self.folder / 'data'}", f"record={self.folder / 'recording'}")
        text = ticket("ada")
        key = self.join(ticket=text).welcome.resume_key
        self.join(resume_key=key)
        self.assert_refused("used", ticket=text)
        self.assert_refused("resume key", resume_key=key + "A")
        self.server.call("ban.add", account="bob")
        said = json.dumps([self.server.call(method) for method in
                           ("status", "config.get", "player.list", "event.list")]).encode()
        files = [path for path in self.folder.rglob("*") if path.is_file() and path != self.secrets]
        said += b"".join(path.read_bytes() for path in files)
        self.assertIn(b"ada", said)
        for secret in (SECRET, text.split(".")[2], key.split(".")[2]):
            self.assertNotIn(secret.encode(), said)

    def test_token_signs_what_python_can_check_and_bots_can_use(self):
        self.serve_tickets()
        made = run("token", "ada", "bob", "--guild", "Wolves",
                   env={**os.environ, "TILEWARD_SECRET": SECRET})
        for text in made.stdout.split():
            signed, _, tail = text.rpartition(".")
            self.assertEqual(tail, signature(signed))
        (self.folder / "tickets").write_text(made.stdout)
        config = self.folder / "bots.json"
        config.write_text(json.dumps({"auth": {"secret_file": str(self.secrets)}}))
        self.assert_one_line(run("bots", "--tickets", "a", "--secret-file", "b"), 2, "not both")
        result, _ = bots(self.server.address, 2, 0, "--tickets", self.folder / "tickets",
                         "--config", config)
        self.assertEqual(result.returncode, 0, result.stderr)
        for _ in range(2):
            result, _ = bots(self.server.address, 3, 0, "--secret-file", self.secrets)
            self.assertEqual(result.returncode, 0, result.stderr)
        self.assertEqual(self.server.call("guild.list"), [{"name": "Wolves", "members": 2}])
        self.assertEqual(self.join(ticket=ticket("last")).player.id, 6)
        self.assert_one_line(run("token", "ada"), 2, "--secret-file")
        self.assert_one_line(bots(self.server.address, 1, 0)[0], 1, "a ticket is needed")

    def test_unsafe_or_useless_settings_are_refused(self):
        path = write_map(self.folder / "test.tmx", 8)
        for setting, part in [(f"auth.secret_file={self.secrets}", "--data none"),
                              ("auth.guests=false", "nobody could join")]:
            result = run("serve", path, "--listen", "127.0.0.1:0", "--control",
                         self.folder / "control", "--set", setting)
            self.assert_one_line(result, 1, part)

    def test_a_guest_passes_for_nobody(self):
        self.server = self.serve()
        names = [self.find(self.join(name=name))["name"] for name in ("Ada", "ａda ", "Guest-1")]
        self.assertEqual(names, ["Ada", "guest-2", "guest-3"])
        self.assert_refused("takes no tickets", ticket=ticket("ada"))

    def test_guests_beside_tickets_get_the_servers_names(self):
        self.serve_tickets("auth.guests=true")
        guest = self.find(self.join(name="Ada"))
        self.assertEqual([guest["name"], guest.get("account")], ["guest-1", None])
        mimic = self.join(ticket=ticket("ada", name="guest-1"))
        self.assertEqual(self.find(mimic)["name"], "player-2")

    def test_a_second_login_takes_the_body_and_voids_the_first_key(self):
        self.serve_tickets()
        first = self.join(ticket=ticket("ada"))
        first.steer(0, 0)
        second = self.join(ticket=ticket("ada", guild="Wolves"))
        self.assert_goodbye(first, pb.REASON_REPLACED)
        self.assertEqual([second.me, second.ack.sequence, second.player.guild_name],
                         [first.me, 0, "Wolves"])
        self.assert_refused("nothing left", resume_key=first.welcome.resume_key)
        self.assertEqual(*second.check())

    def test_guilds_and_mutes_reach_those_who_are_offline(self):
        call = self.serve_tickets().call
        self.join(ticket=ticket("ada", name="Ada", guild="Wolves")).close()
        wait_for(lambda: not call("player.list"))
        call("guild.create", guild="Bears")
        call("guild.join", player=call("player.find", account="ada")["id"], guild="Bears")
        call("chat.mute", player=1)
        self.assertEqual(call("guild.members", guild="Bears"), [
            {"id": 1, "name": "Ada", "account": "ada", "guild": "Bears", "muted": True,
             "offline": True}])
        self.assertEqual([guild["members"] for guild in call("guild.list")], [0, 1])
        self.assertEqual([call("guild.count", guild=name) for name in ("Wolves", "Bears")], [0, 1])
        ada = self.join(ticket=ticket("ada"))
        self.assertEqual([ada.player.guild_name, ada.say("hello").reason], ["Bears", "muted"])
        ada.close()
        wait_for(lambda: not call("player.list"))
        call("guild.disband", guild="Bears")
        self.assertNotIn("guild", call("player.find", account="ada"))

    def test_bans_take_effect_at_once_and_end(self):
        call = self.serve_tickets().call
        ada, bob = self.join(ticket=ticket("ada")), self.join(ticket=ticket("bob"))
        self.assertEqual(call("ban.add", account="ada", reason="cheating"), {"kicked": 1})
        self.assert_goodbye(ada, pb.REASON_BANNED, "cheating")
        self.assert_refused("cheating", pb.REASON_BANNED, ticket=ticket("ada"))
        call("ban.add", address="127.1.2.3/8", seconds=3600)
        self.assert_goodbye(bob, pb.REASON_BANNED, "until 20")
        self.assert_refused("until", pb.REASON_BANNED, ticket=ticket("cy"))
        self.assertEqual([ban.get("address") for ban in call("ban.list")], [None, "127.0.0.0/8"])
        call("ban.remove", address="127.0.0.0/8")
        call("ban.add", account="ada", seconds=0.1)
        wait_for(lambda: not call("ban.list"))
        self.join(ticket=ticket("ada"))


class ResumeTest(LoginCase):
    def test_a_dropped_body_stops_and_stays_until_its_client_is_back(self):
        self.server = self.serve("auth.grace_ms=600000", "player.speed=0.2",
                                 "limits.silence_ms=60000", spawn=(3.5, 3.5))
        first = self.join()
        first.steer(127, 0)
        first.unplug()
        stopped = wait_for(lambda: (now := self.find(first)).get("away") and now)
        tick = self.server.call("status")["tick"]
        wait_for(lambda: self.server.call("status")["tick"] > tick + 3)
        self.assertEqual(self.find(first), stopped)
        second = self.join(resume_key=first.welcome.resume_key)
        self.assertEqual([second.me, second.welcome.resume_key],
                         [first.me, first.welcome.resume_key])
        self.assertEqual(*second.check())
        second.close()
        wait_for(lambda: not self.server.call("player.list"))
        self.assertEqual(self.events(),
                         ["player.joined", "player.away", "player.resumed", "player.left"])

    def test_the_grace_period_ends(self):
        self.server = self.serve("auth.grace_ms=200")
        client = self.join()
        client.unplug()
        wait_for(lambda: not self.server.call("player.list"))
        self.assert_refused("nothing left", resume_key=client.welcome.resume_key)

    def test_a_goodbye_escapes_no_fight(self):
        self.server = self.serve("auth.grace_ms=600000", spawn=(3.5, 3.5))
        call = self.server.call
        call("ability.define", name="slash", damage=60, range=2, cooldown=0)
        call("prefab.define", name="player", health=100, abilities=["slash"])
        call("guild.set_strangers", relation="enemy")
        red, blue = self.join(), self.join()
        red.act(name="slash", target=blue.me)
        blue.close()
        wait_for(lambda: self.find(blue).get("away"))
        self.assert_refused("nothing left", resume_key=blue.welcome.resume_key)
        red.act(name="slash", target=blue.me)
        self.assertIn("player.died", self.events())

    def test_bots_resume_when_their_connections_are_cut(self):
        self.serve_tickets()
        count, listener = 4, socket.create_server(("127.0.0.1", 0))
        self.addCleanup(listener.close)
        listener.settimeout(PATIENCE_S)

        def relay(near, cut):
            """A bot asks for a checksum once it has joined, and cannot end without the answer."""
            asking = frame(pb.ClientMessage(request=pb.REQUEST_CHECKSUM))
            with near, socket.create_connection(("127.0.0.1", self.server.port)) as far:
                with contextlib.suppress(OSError):
                    while source := select.select([near, far], [], [])[0][0]:
                        data = source.recv(1 << 16)
                        if not data or (cut and source is near and asking in data):
                            return
                        (far if source is near else near).sendall(data)

        def accept():
            for number in range(2 * count):
                threading.Thread(target=relay, args=(listener.accept()[0], number < count)).start()

        threading.Thread(target=accept).start()
        result, report = bots(f"127.0.0.1:{listener.getsockname()[1]}", count, 0.5, "--verify",
                              "--turn-ms", 50, "--secret-file", self.secrets)
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertEqual(report["resumes"], count)
        self.assertEqual(self.events().count("player.joined"), count)


if __name__ == "__main__":
    unittest.main()
