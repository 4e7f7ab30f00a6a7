"""Players with no body on the real server: cameras, holdings, orders and their saving."""
import json
import resource
import unittest

import tileward_pb2 as pb
from harness import RpcError, run, wait_for
from saved_game import SavedGame
from stock_client import frame, join
from test_data import limit_files
from test_tickets import ticket

FAR = 60 * 256 + 128


class Commanders(SavedGame):
    SIZE = 64
    RULES = """
    tw.field.define("gold", "owner")
    tw.prefab.define("player", {health = 10, fields = {gold = 5}})
    tw.prefab.define("army", {speed = 2})
    function tw.on.load() tw.state.orders = tw.state.orders or {} end
    function tw.on.can_order(e)
      if e.purpose == "treason" then return false, "not in my name" end
    end
    function tw.on.order(e) table.insert(tw.state.orders, e) end
    tw.method("orders", {summary = "Lists them."}, function() return tw.state.orders end)
    """

    def start(self, *args):
        super().start(self.town, self.crypt, "--set", "player.body=false", "--set", "chunk.size=8",
                      *args)

    def enter(self, account="ann"):
        return join(self, self.server, ticket=ticket(account, secret=self.secret.read_text()))

    def raise_army(self, client, x=4.5):
        army = self.call("entity.spawn", map="town", kind="army", x=x, y=4.5,
                         owner=client.player.id)
        self.assertEqual(*client.check())
        self.assertIn(army, client.holdings)
        return army

    def test_a_commander_keeps_its_camera_and_fields_wherever_it_goes(self):
        self.start()
        ann, bob = self.enter(), self.enter("bob")
        player, commander = ann.player.id, ann.player.commander
        self.assertEqual((ann.me, ann.ack, ann.camera, ann.entities), (0, None, [640, 640], {}))
        self.assertEqual(self.call("player.get", id=player)["entity"], commander)
        self.assertEqual(ann.fields(commander), {"gold": 5})
        self.assertEqual(ann.say("hi").outcome, pb.OUTCOME_VETOED)
        ann.say("hail", pb.SCOPE_MAP)
        bob.until(lambda _: bob.chats)
        self.call("field.set", map="town", id=commander, name="gold", value=9)

        self.call("camera.move", player=player, x=20.5, y=30.5)
        self.assertTrue(ann.wait("view").put)
        self.assertEqual(ann.camera, [20 * 256 + 128, 30 * 256 + 128])
        with self.assertRaisesRegex(RpcError, "no body"):
            self.call("camera.move", player=player)
        self.call("player.move", id=player, to="crypt", x=7.5, y=8.5)
        ann.wait("reset")
        self.assertEqual((ann.map.name, ann.camera), ("crypt", [7 * 256 + 128, 8 * 256 + 128]))

        ann.look(FAR, FAR, zoomed_out=True)
        self.assertEqual(ann.channels, {})
        ann.unplug()
        ann = join(self, self.server, resume_key=ann.welcome.resume_key)
        self.assertEqual((ann.camera, ann.view.zoomed_out), ([FAR, FAR], True))
        self.call("map.reload", map="crypt")
        ann = self.enter()
        self.assertEqual((ann.camera, ann.view.zoomed_out), ([FAR, FAR], False))
        self.assertEqual(*ann.check())
        ann.look(FAR, 900)
        self.server.stop()
        self.server = None
        self.start()
        ann = self.enter()
        self.assertEqual((ann.map.name, ann.camera), ("crypt", [FAR, 900]))
        self.assertEqual(ann.fields(ann.player.commander), {"gold": 9})

    def test_a_granted_camera_outlasts_a_restart(self):
        super().start()
        self.call("camera.grant", player=self.enter().player.id)
        super().start()
        ann = self.enter()
        ann.look(FAR, FAR, span=3)
        self.assertEqual(self.call("camera.get", player=ann.player.id),
                         {"x": 60.5, "y": 60.5, "free": True, "span": 3, "zoomed_out": False})

    def test_the_rules_judge_orders_and_hear_of_them_and_a_recording_has_them(self):
        self.start()
        ann, bob, tape = self.enter(), self.enter("bob"), self.folder / "game.rec"
        army, foe = self.raise_army(ann), self.raise_army(bob, x=9.5)
        ann.look(FAR, FAR)
        self.call("record.start", path=str(tape))
        veto = ann.order(army, cell=(20, 4), purpose="treason")
        self.assertEqual((veto.outcome, veto.reason), (pb.OUTCOME_VETOED, "not in my name"))
        self.assertEqual(ann.order(foe, cell=(20, 4)).outcome, pb.OUTCOME_NOT_YOURS)
        self.assertEqual(ann.order(army, purpose="a\nb").outcome, pb.OUTCOME_INVALID)
        self.assertEqual(ann.order(army, target=foe, purpose="raid").outcome, pb.OUTCOME_DONE)
        self.assertTrue(ann.holdings[army].march.steps)
        self.assertEqual(ann.order(army, pb.COMMAND_RULES).outcome, pb.OUTCOME_DONE)
        ann.look(900, 900, span=1)
        self.assertEqual(*ann.check())
        bob.check()
        self.assertEqual(bob.results, {})
        common = {"player": ann.player.id, "entity": army}
        self.assertEqual(self.call("orders", map="town"), [
            {**common, "command": "march", "x": 9, "y": 4, "target": foe, "purpose": "raid"},
            {**common, "command": "rules", "purpose": ""}])
        last_tick = self.call("record.stop")["last_tick"]
        replay = run("replay", tape, "--json")
        self.assertEqual(replay.returncode, 0, replay.stdout + replay.stderr)
        self.assertEqual(json.loads(replay.stdout)["last_tick"], last_tick)

    def test_an_order_is_confirmed_only_once_it_is_on_disk(self):
        self.start()
        ann = self.enter()
        army = self.raise_army(ann)
        limit_files(self.server.process, 4096)
        order = ann.post("order", pb.Order(entity=army, command=pb.COMMAND_MARCH,
                                           cell=pb.Point(x=8, y=4)))
        ann.until(lambda message: message.holdings)
        wait_for(lambda: self.call("status")["saving"] == "failing")
        self.assertEqual(*ann.check())
        self.assertEqual(ann.results, {})
        limit_files(self.server.process, resource.RLIM_INFINITY)
        self.assertEqual(ann.result(order).outcome, pb.OUTCOME_DONE)
        self.start()
        self.assertEqual(len(self.call("orders", map="town")), 1)
        wait_for(lambda: self.call("entity.get", map="town", id=army)["x"] == 8.5)

    def test_each_of_a_flood_of_orders_is_answered_and_some_are_refused(self):
        server = self.serve_files(self.town, settings=["player.body=false"])
        self.call = server.call
        ann = join(self, server)
        army, sequences = self.raise_army(ann), range(1, 81)
        ann.socket.sendall(b"".join(
            frame(pb.ClientMessage(order=pb.Order(sequence=each, entity=army)))
            for each in sequences))
        outcomes = [ann.result(each).outcome for each in sequences]
        self.assertEqual(set(outcomes), {pb.OUTCOME_DONE, pb.OUTCOME_TOO_FAST})
        self.assertEqual(outcomes[:30], [pb.OUTCOME_DONE] * 30)
        self.assertEqual(len(self.call("orders")), outcomes.count(pb.OUTCOME_DONE))


if __name__ == "__main__":
    unittest.main()
