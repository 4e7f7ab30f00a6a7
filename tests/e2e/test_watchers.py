"""What an operator can see of watchers, and do about them."""
import unittest

import tileward_pb2 as pb
from harness import wait_for
from test_roles import RoleCase


class Watchers(RoleCase):
    def test_watchers_are_listed_and_kicked(self):
        call = self.start()
        player = self.enter("player", account="ada")
        ada, bob = (self.enter("watcher", account=name) for name in ("ada", "bob"))
        bob.unplug()
        listed = [{"account": "ada", "address": "127.0.0.1"},
                  {"account": "bob", "address": "127.0.0.1", "away": True}]
        wait_for(lambda: call("watcher.list") == listed)
        for kicked in (1, 0):
            self.assertEqual(call("watcher.kick", account="ada", reason="Bye"), {"kicked": kicked})
        self.assert_goodbye(ada, pb.REASON_KICKED, "Bye")
        self.assert_refused("nothing left", resume_key=ada.welcome.resume_key)
        self.assertEqual(call("watcher.list"), listed[1:])
        self.assert_sound(player)


if __name__ == "__main__":
    unittest.main()
