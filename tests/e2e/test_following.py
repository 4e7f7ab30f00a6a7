"""The bots, and through them the C client, in a cluster."""
import unittest

from cluster import ClusterCase
from harness import bots, run, write_map


def write_room(path, leads_to):
    """Players start in cell 3, 3, and cell 5, 3 is a portal."""
    portal = ('<object type="portal" x="80" y="48" width="16" height="16"><properties>'
              f'<property name="to_map" value="{leads_to}"/></properties></object>')
    text = write_map(path, 16, spawn=(3.5, 3.5)).read_text()
    path.write_text(text.replace("<objectgroup>", f"<objectgroup>{portal}"))
    return path


class Following(ClusterCase):
    def test_bots_cross_between_nodes_over_both_transports(self):
        cluster = self.cluster(write_room(self.folder / "east.tmx", "west"),
                               write_room(self.folder / "west.tmx", "east"))
        nodes = cluster.settle(2).values()
        urls = ",".join(f"ws://{node.call('status')['http']}" for node in nodes)
        for addresses in cluster.addresses(), urls:
            result, report = bots(addresses, 6, 3, "--play", "travel", "--portal", "5.5,3.5",
                                  "--turn-ms", 50, "--verify")
            self.assertEqual(result.returncode, 0, result.stderr + cluster.logs())
            self.assertGreater(report["redirects"], report["handoffs"])
            self.assertGreater(report["handoffs"], 0)
            self.assertEqual(report["moves"], 0)
            self.assertTrue(0 < report["handoff_ms"]["p50"] <= report["handoff_ms"]["max"]
                            <= report["longest_gap_ms"], report)

    def test_options_that_make_no_sense_are_refused(self):
        for words, cause in ((("--play", "travel"), "go together"),
                             (("--portal", "1,2"), "go together"),
                             (("--play", "travel", "--portal", "1"), 'X,Y in tiles, not "1"'),
                             (("--connect", "127.0.0.1:1,"), '"" is not HOST:PORT'),
                             (("--connect", "127.0.0.1:1,ws://127.0.0.1:1"), "not both")):
            self.assert_one_line(run("bots", *words), 2, cause)


if __name__ == "__main__":
    unittest.main()
