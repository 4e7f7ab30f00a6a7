"""Calls that read or write a file run among other clients' calls, and come out as if alone."""
import json
import unittest

from harness import Case, wait_for, write_map


class SlowCalls(Case):
    def setUp(self):
        super().setUp()
        self.large = str(write_map(self.folder / "large.tmx", 300))
        self.server = self.serve_files(write_map(self.folder / "test.tmx", 8),
                                       "--data", self.folder / "data")

    def send(self, *calls):
        """Pipelines (method, params) pairs on a new connection."""
        stream = self.server.connect_control()
        self.addCleanup(stream.close)
        for method, params in calls:
            stream.write(json.dumps({"jsonrpc": "2.0", "id": 1, "method": method,
                                     **({"params": params} if params else {})}).encode() + b"\n")
        stream.flush()
        return stream

    def test_each_client_gets_its_own_answers_in_order(self):
        def calls(name):
            return [("map.load", {"path": self.large, "name": name}),
                    ("tile.set", {"map": name, "layer": "walls", "x": 1, "y": 1, "gid": 3}),
                    ("map.reload", {"map": name}),
                    ("map.export", {"map": name, "path": str(self.folder / f"{name}.tmj")}),
                    ("map.unload", {"map": name})]
        for name, stream in [(name, self.send(*calls(name))) for name in "abc"]:
            load, _, reload, export, unload = (
                json.loads(stream.readline())["result"] for _ in range(5))
            self.assertEqual([load["name"], reload["edits_kept"], unload["name"]], [name, 1, name])
            with open(export["path"]) as file:
                self.assertEqual(json.load(file)["width"], 300)

    def test_a_key_that_comes_twice_at_once_loads_one_map(self):
        call = ("map.load", {"path": self.large, "idempotency_key": "k"})
        first, second = (json.loads(stream.readline())["result"]
                         for stream in [self.send(call), self.send(call)])
        self.assertEqual(first, second)

    def test_a_reload_never_gives_a_map_the_file_of_its_namesake(self):
        self.server.call("map.load", path=self.large)
        reloading = self.send(("map.reload", {"map": "large"}))
        self.server.call("map.unload", map="large", forget=True)
        self.server.call("instance.create", of="test", name="large")
        reloading.readline()
        self.assertEqual([each["width"] for each in self.server.call("map.list")], [8, 8])

    def test_a_call_outlasts_its_client_and_does_not_upset_a_shutdown(self):
        self.send(("map.reload", None), ("map.load", {"path": self.large})).close()
        wait_for(lambda: len(self.server.call("map.list")) == 2)
        self.send(*[("map.reload", {"map": "large"})] * 50).readline()


if __name__ == "__main__":
    unittest.main()
