"""However the data goes back in time, a backend that reads on from its last `seq` is told."""
import contextlib
import shutil
import sqlite3
import subprocess
import unittest

import postgres
from cluster import ClusterCase
from harness import RpcError, run, wait_for, write_map
from saved_game import SavedGame
from test_data import all_events, receive, request, send


def emit(server, count):
    for number in range(count):
        server.call("event.emit", type="paid", data=number)


def restores(server):
    return [event for event in all_events(server) if event["type"] == "events.restored"]


def answers(server, method, **params):
    """The result, or None from a node that cannot give it just now."""
    with contextlib.suppress(RpcError):
        return server.call(method, **params)


class Told:
    def assert_told(self, server, last, place):
        """The data had `last` events, and a backend has read up to `place`, which is further."""
        self.assertGreater(place, last)
        emit(server, 10)
        events = wait_for(lambda: len(got := server.call("event.list", after=place)) > 10 and got)
        notice = events[0]
        self.assertEqual((notice["type"], notice["data"]), ("events.restored", {"last": last}))
        self.assertEqual([event["seq"] - notice["seq"] for event in events], list(range(11)))
        self.assertLess(notice["seq"], 2 ** 53)
        behind = server.call("event.list", after=last - 1)
        self.assertEqual((behind[0]["seq"], behind[1:]), (last, events))
        with server.connect_control() as follower:
            send(follower, request(1, "event.subscribe", after=place))
            self.assertEqual(receive(follower)["result"], {"after": place})
            self.assertEqual(receive(follower)["params"], notice)


class Folder(Told, SavedGame):
    def stop(self):
        self.server.stop()
        self.server = None

    def go_on(self):
        emit(self.server, 3)
        place = self.call("status")["last_event"]
        self.stop()
        return place

    def test_one_backup_is_restored_twice_beside_its_original_and_over_it(self):
        self.start()
        emit(self.server, 2)
        backup = self.folder / "backup"
        self.assertEqual(self.call("backup", to=str(backup))["last_event"], 2)
        place = self.go_on()
        shutil.copyfile(backup / "tileward.db", self.data / "tileward.db")
        self.start()
        self.assert_told(self.server, 2, place)

        place = self.go_on()
        self.data.rename(self.folder / "old")
        shutil.copytree(backup, self.data)
        tape = self.folder / "game.tape"
        self.start(self.town, "--record", tape)
        self.assert_told(self.server, 2, place)
        self.stop()
        self.assertEqual(run("replay", tape).returncode, 0)

    def test_a_copy_of_the_folder_is_written_back_over_it(self):
        self.start()
        last = self.go_on()
        subprocess.run(["cp", "-a", self.data, self.folder / "copy"], check=True)
        self.start()
        place = self.go_on()
        subprocess.run(["cp", "-aT", self.folder / "copy", self.data], check=True)
        self.start()
        self.assert_told(self.server, last, place)

    def test_a_copy_from_while_the_server_ran_takes_the_place_of_the_database(self):
        self.start()
        emit(self.server, 2)
        file, copy = self.data / "tileward.db", self.folder / "copy.db"
        with contextlib.closing(sqlite3.connect(file)) as database:
            database.execute("VACUUM INTO ?", [str(copy)])
        place = self.go_on()
        copy.replace(file)
        self.start()
        self.assert_told(self.server, 2, place)

    def test_the_game_goes_on_without_the_commits_of_a_lost_log(self):
        self.start()
        emit(self.server, 2)
        with contextlib.closing(sqlite3.connect(self.data / "tileward.db", timeout=30)) as database:
            database.execute("PRAGMA wal_checkpoint(FULL)")
        emit(self.server, 3)
        self.kill()
        (self.data / "tileward.db-wal").unlink()
        with self.assertRaisesRegex(AssertionError, "delete tileward.db-tally to go on"):
            self.start()
        (self.data / "tileward.db-tally").unlink()
        self.start()
        self.assert_told(self.server, 2, 5)

    def test_numbers_run_on_through_restarts_crashes_and_a_renaming(self):
        self.start()
        self.go_on()
        self.start()
        emit(self.server, 3)
        self.kill()
        self.data = self.data.rename(self.folder / "renamed")
        self.start()
        emit(self.server, 3)
        self.assertEqual([event["seq"] for event in all_events(self.server)], list(range(1, 10)))
        with self.assertRaisesRegex(RpcError, "marks a gap"):
            self.call("event.emit", type="events.restored")


class Database(Told, ClusterCase):
    def begin(self, **options):
        self.nodes = self.cluster(write_map(self.folder / "town.tmx", 16), **options)
        self.a, self.b = self.nodes.nodes.values()
        emit(self.a, 2)

    def test_a_dump_is_restored(self):
        self.begin()
        self.assertEqual(self.b.call("backup", to=str(self.folder / "backup"))["last_event"], 2)
        dump = subprocess.check_output([postgres.PROGRAMS / "pg_dump", "-Fc", self.nodes.url])
        emit(self.b, 3)
        for node in (self.a, self.b):
            node.call("shutdown")
            node.wait()
        subprocess.run([postgres.PROGRAMS / "pg_restore", "--clean", "-d", self.nodes.url],
                       input=dump, check=True)
        self.nodes.sql("UPDATE nodes SET expires = now()")  # So as not to wait out their leases.
        a, b = self.nodes.start("a"), self.nodes.start("b")
        self.assert_told(a, 2, 5)
        self.assertEqual((len(restores(b)), all_events(b)), (1, all_events(a)))

    def test_numbers_run_on_through_a_restart_and_a_crash_of_the_database_and_a_new_node(self):
        database = postgres.Postgres()
        self.addCleanup(database.close)
        self.begin(database=database)
        for end in (database.stop, database.kill):
            end()
            database.start()
            wait_for(lambda: answers(self.a, "event.emit", type="paid",
                                     idempotency_key=end.__name__) is not None)
        newcomer = self.nodes.start("c")
        emit(newcomer, 1)
        self.assertEqual([event["seq"] for event in all_events(newcomer)], list(range(1, 6)))

    def begin_with_a_replica(self):
        """It has two events. The nodes run on through whatever becomes of the database."""
        database = postgres.Postgres()
        self.addCleanup(database.close)
        self.begin(database=database)
        database.make_replica()
        return database

    def await_failover(self, database):
        database.fail_over()
        for node in (self.a, self.b):
            # Only a commit shows a node that it has lost its own, so it may yet start afresh.
            wait_for(lambda: answers(node, "ban.add", account=f"enemy of {node.name}"))

    def test_a_replica_takes_over_without_events_that_both_nodes_have_read(self):
        database = self.begin_with_a_replica()
        emit(self.a, 3)
        self.assertEqual(len(all_events(self.b)), 5)
        self.await_failover(database)
        for node in (self.a, self.b):
            wait_for(lambda: len(answers(node, "event.list", after=0) or ()) == 3)
        self.assert_told(self.b, 2, 5)
        self.assertEqual(all_events(self.a), all_events(self.b))

    def test_a_replica_takes_over_without_a_ban_that_both_nodes_have_read(self):
        database = self.begin_with_a_replica()
        self.a.call("ban.add", account="eve")
        self.assertEqual(len(self.b.call("ban.list")), 1)
        self.await_failover(database)
        for node in (self.a, self.b):
            wait_for(lambda: sorted(ban["account"] for ban in answers(node, "ban.list") or ())
                     == ["enemy of a", "enemy of b"])

    def test_a_replica_that_lacks_nothing_takes_over_and_the_maps_run_on(self):
        database = self.begin_with_a_replica()
        database.stop()
        database.make_replica()
        self.await_failover(database)
        self.assertEqual([event["data"] for event in restores(self.a)], [{"last": 2}])
        self.assertNotIn("lost its place", self.nodes.logs())


if __name__ == "__main__":
    unittest.main()
