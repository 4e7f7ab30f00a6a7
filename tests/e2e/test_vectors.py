"""The stock client gets from proto/vectors/streams.json what that says it should."""
import io
import json
import unittest
from types import SimpleNamespace

from stock_client import SUMS, Client, read_message
from vectors import FOLDER, mirror_of


class VectorTest(unittest.TestCase):
    def test_each_message_gives_its_mirror_and_each_check_agrees(self):
        fields, patches = set(), set()
        for case in json.loads((FOLDER / "streams.json").read_text()):
            stream = io.BytesIO(bytes.fromhex("".join(it.pop("bytes") for it in case["messages"])))
            client = Client(SimpleNamespace(makefile=lambda _: stream), hello=False)
            for expected in case["messages"]:
                client.apply(message := read_message(stream))
                self.assertEqual(mirror_of(client), expected, case["case"])
                for sums in message.check.channels:
                    self.assertEqual(client.checksums(client.channels[sums.channel]),
                                     tuple(getattr(sums, name) for name in SUMS))
                for part in message, *message.deltas:
                    fields |= {field.name for field, _ in part.ListFields()}
                patches |= {(bool(layer.cells), bool(layer.lengths))
                            for delta in message.deltas for layer in delta.patch.layers}
        self.assertEqual(patches, {(False, False), (True, False), (True, True)})
        self.assertLessEqual({"looks", "unloads", "toggled_layers", "owned", "view", "check",
                              "departures", "arrivals", "traits", "texts", "moves", "notes",
                              "patch", "deeds", "marches", "land", "holdings", "summaries"}, fields)


if __name__ == "__main__":
    unittest.main()
