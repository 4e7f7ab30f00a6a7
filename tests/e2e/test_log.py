"""A log that nobody reads holds no tick, and whatever it drops is counted."""
import contextlib
import json
import os
import pty
import re
import socket
import subprocess
import unittest

from harness import PATIENCE_S, SIDE_PORTS, TILEWARD, Case, run, wait_for, write_map
from test_data import limit_files
from test_operations import scrape

MAPS, BURST = 40, 40  # Each map's rules may print only so much at once.
RULES = """
tw.method("shout", {params = {{name = "first", type = "integer", required = true}}}, function(p)
  for n = p.first, p.first + 39 do print("line " .. n .. " " .. ("x"):rep(1000)) end
end)
"""


def socket_pair():
    return [end.detach() for end in socket.socketpair()]


class Log(Case):
    def flood(self, make_channel, *args):
        """Starts a server, and has it log far more than it may keep."""
        self.control = self.folder / "control.sock"
        maps = [write_map(self.folder / f"m{number}.tmx", 8) for number in range(MAPS)]
        for path in maps:
            path.with_suffix(".lua").write_text(RULES)
        reader, writer = make_channel()
        self.process = subprocess.Popen(
            [TILEWARD, "serve", *maps, "--listen", "127.0.0.1:0",
             *SIDE_PORTS, "--control", self.control, *args,
             "--set", "limits.shed_load=false"],  # Or a busy machine would add lines.
            stderr=writer)
        os.close(writer)
        self.addCleanup(self.process.wait)
        self.addCleanup(self.process.kill)
        self.log = self.enterContext(open(reader, "rb"))
        metrics = re.search(r"metrics at http://(.*)/", self.read_until("listening on"))[1]
        for number in range(MAPS):
            self.call("shout", map=f"m{number}", first=number * BURST)
        tick = self.call("status")["tick"]
        wait_for(lambda: self.call("status")["tick"] > tick + 2)
        return scrape(metrics)["tileward_log_dropped_lines_total"]

    def call(self, method, **params):
        with socket.socket(socket.AF_UNIX) as link:
            link.settimeout(PATIENCE_S)
            link.connect(str(self.control))
            link.sendall(json.dumps({"jsonrpc": "2.0", "id": 1, "method": method,
                                     "params": params}).encode() + b"\n")
            with link.makefile() as answers:
                return json.loads(answers.readline())["result"]

    def read_until(self, part):
        text = ""
        with contextlib.suppress(OSError):  # So a terminal ends.
            for line in self.log:
                text += line.decode()
                if part.encode() in line:
                    return text
        self.fail(f"no {part!r} in {text[-2000:]}")

    def test_ticks_go_on_and_every_line_is_either_written_or_counted(self):
        for make_channel in (os.pipe, socket_pair, pty.openpty):
            with self.subTest(make_channel.__name__):
                dropped = self.flood(make_channel)
                self.assertGreater(dropped, 0)
                text = self.read_until("were dropped")
                written = [int(number) for number in re.findall(r"line (\d+) x{1000}\r?\n", text)]
                self.assertEqual(written, list(range(len(written))))
                self.assertEqual(len(written) + dropped, MAPS * BURST)
                self.assertIn(f"warning: {dropped:.0f} lines of the log were dropped", text)
                self.process.terminate()
                self.read_until("shutting down")
                self.assertEqual(self.process.wait(PATIENCE_S), 0)

    def test_last_words_come_after_all_that_was_kept(self):
        self.flood(os.pipe, "--data", self.folder / "data", "--set", "log.format=json")
        limit_files(self.process, 4096)
        self.assertNotEqual(
            run("ctl", "--control", self.control, "event.emit", "type=lost").returncode, 0)
        self.process.terminate()
        wait_for(lambda: not self.control.exists())
        *_, gap, last = (json.loads(line)["message"] for line in self.log)
        self.assertIn("were dropped", gap)
        self.assertIn("the latest changes are lost", last)
        self.assertEqual(self.process.wait(PATIENCE_S), 1)


if __name__ == "__main__":
    unittest.main()
