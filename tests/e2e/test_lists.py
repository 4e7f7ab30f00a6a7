"""Long lists come whole and in order, however they are paged."""
import random
import unittest

from harness import Case, write_map
from stock_client import join


class Lists(Case):
    def pages(self, server, method, limit, **query):
        ids = []
        while page := server.call(method, limit=limit, after=ids[-1] if ids else 0, **query):
            self.assertLessEqual(len(page), limit)
            ids += [each["id"] for each in page]
        return ids

    def test_pages_of_entities_miss_none(self):
        server, rng, kinds = self.serve(), random.Random(3), {}
        for _ in range(600):
            kind = rng.choices(["sheep", "wolf"], [9, 1])[0]
            kinds[server.call("entity.spawn", kind=kind, x=5, y=5,
                              **{"with": {"hidden": rng.random() < 0.1}})] = kind
            if rng.random() < 0.3:
                gone = rng.choice(list(kinds))
                server.call("entity.remove", id=gone)
                del kinds[gone]
        for limit in (3, 20, 50, 1000):
            self.assertEqual(self.pages(server, "entity.list", limit), sorted(kinds))
            self.assertEqual(self.pages(server, "entity.list", limit, kind="wolf"),
                             sorted(id for id in kinds if kinds[id] == "wolf"))

    def test_pages_of_players_miss_none(self):
        server = self.serve()
        for _ in range(3):
            join(self, server)
        self.assertEqual(self.pages(server, "player.list", 2), [1, 2, 3])

    def test_rules_can_list_the_first_of_a_great_many(self):
        (self.folder / "test.lua").write_text("""
            tw.prefab.define("stone", {})
            function tw.on.load()
              for i = 1, 3000 do
                tw.entity.spawn("stone", 1, 1)
                tw.timer.after(1000 + i * 1009 % 3000, "t", {id = "t" .. i * 1009 % 3000})
              end
            end
            tw.method("first", {}, function()
              for _ = 1, 500 do tw.entity.find{limit = 5} end
              return tw.entity.find{limit = 3, after = 7}
            end)""")
        server = self.serve_files(write_map(self.folder / "test.tmx", 8))
        self.assertEqual(server.call("first"), [8, 9, 10])
        self.assertEqual([timer["id"] for timer in server.call("timer.list")],
                         [f"t{i}" for i in range(1000)])


if __name__ == "__main__":
    unittest.main()
