"""What an operator gets: the files that CMake installs, the .deb, and the set-ups that we ship."""
import json
import os
import re
import subprocess
import unittest
import urllib.request
from pathlib import Path

from harness import PATIENCE_S, TILEWARD, Case, run, wait_for

BUILD = Path(TILEWARD).parent
CHECKOUT = Path(__file__).resolve().parents[2]
ANY_PORTS = [word for name in ("listen", "http", "metrics")
             for word in (f"--{name}", "127.0.0.1:0")]


def output(*command, **options):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True,
                            timeout=4 * PATIENCE_S, **options)
    if result.returncode:
        raise AssertionError(f"{command}: {result.stdout}{result.stderr}")
    return result.stdout


def fetch(address, path):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(f"http://{address}{path}", timeout=PATIENCE_S) as answer:
        return answer.read()


class Installed(Case):
    def check_serves(self, prefix, arguments, papers=()):
        """Has the program in `prefix` serve the castle, and watches which files it asks for."""
        program, share = prefix / "bin/tileward", prefix / "share/tileward"
        control, log, trace = (self.folder / name for name in ("control.sock", "log", "trace"))
        # LeakSanitizer cannot run in a traced process.
        environment = {"PATH": os.environ["PATH"], "ASAN_OPTIONS": "detect_leaks=0"}
        with open(log, "w") as errors:
            # With -D it is the server that is our child, and so the server that is signalled.
            server = subprocess.Popen(
                ["strace", "-D", "-f", "--seccomp-bpf", "-e", "trace=%file", "-o", trace, program,
                 *arguments, *ANY_PORTS, "--control", control, "--set", "limits.shed_load=false"],
                stderr=errors, cwd="/", env=environment)
        self.addCleanup(server.wait)
        self.addCleanup(server.kill)
        wait_for(lambda: "listening on" in log.read_text() or server.poll() is not None)
        self.assertIsNone(server.poll(), log.read_text())

        status = json.loads(output(program, "ctl", "--control", control, "--json", "status"))
        page = fetch(status["http"], "/").decode()
        parts = re.findall(r'(?:src|href)="([\w.]+)"', page)
        self.assertIn("viewer.js", parts)
        for part in parts:
            self.assertEqual(fetch(status["http"], f"/{part}"),
                             (BUILD / "viewer" / part).read_bytes())
        self.assertEqual(fetch(status["http"], "/assets/castle/terrain.png"),
                         (CHECKOUT / "maps/castle/terrain.png").read_bytes())
        output(program, "health", "--ready", "--metrics", status["metrics"])
        bots = [program, "bots", "--connect", status["listen"], "--count", "4", "--seconds", "0.5",
                "--play", "siege", "--json"]
        self.assertEqual(json.loads(output(*bots, *papers))["joined"], 4)
        if papers:
            self.assertEqual(json.loads(run(*bots[1:]).stdout)["joined"], 0)
        server.terminate()
        self.assertEqual(server.wait(PATIENCE_S), 0, log.read_text())

        asked = [Path(path) for path in re.findall(r'"(/[^"]*)"', trace.read_text())]
        self.assertIn(share / "maps/castle/castle.lua", asked)
        self.assertEqual([path for path in asked if {CHECKOUT, BUILD} & {*path.parents}], [])

    def test_a_prefix_serves_the_castle_even_when_moved(self):
        first, prefix = self.folder / "first", self.folder / "moved"
        output("cmake", "--install", BUILD, "--prefix", first)
        written = (BUILD / "install_manifest.txt").read_text().splitlines()
        self.assertEqual([path for path in written if first not in Path(path).parents], [])
        first.rename(prefix)
        self.check_serves(prefix, ["serve", "--config",
                                   prefix / "share/tileward/maps/castle/tileward.json"])

    def test_the_package_serves_the_castle_as_its_unit_says(self):
        output("cpack", "-B", self.folder, cwd=BUILD)
        [package] = self.folder.glob("tileward_*.deb")
        root = self.folder / "root"
        output("dpkg-deb", "--raw-extract", package, root)

        depends = {item.split()[0]
                   for item in output("dpkg-deb", "--field", package, "Depends").split(",")}
        self.assertLessEqual({"adduser", "libcjose0", "liblua5.4-0", "libwslay1"}, depends)
        for line in output("dpkg-deb", "--contents", package).splitlines():
            self.assertRegex(line, r"^(.rw.r-.r-.|l\w+) root/root")
        self.assertEqual((root / "DEBIAN/conffiles").read_text().split(),
                         [f"/{path.relative_to(root)}" for path in root.glob("etc/*/*")])
        self.assertTrue((root / "usr/share/man/man1/tileward.1.gz").exists())

        config = root / "etc/tileward/tileward.json"
        config.write_text(config.read_text().replace('"/', f'"{root}/'))
        unit = (root / "usr/lib/systemd/system/tileward.service").read_text()
        arguments = re.search(r"^ExecStart=tileward (.*)", unit, re.M)[1]
        arguments = arguments.replace(" /", f" {root}/").split()
        (root / "var/lib").mkdir(parents=True)
        secret = root / "etc/tileward/secret"
        self.assert_one_line(run(*arguments, *ANY_PORTS), 1, str(secret))
        secret.write_text(os.urandom(32).hex())
        self.check_serves(root / "usr", arguments, ["--secret-file", secret])
        self.assertTrue((root / "var/lib/tileward/tileward.db").exists())


class SetUps(Case):
    def test_the_container_does_not_start_without_a_secret(self):
        result = run("serve", "maps/castle/castle.tmx", "--config", "docker/tileward.json",
                     *ANY_PORTS, "--data", self.folder, "--control", self.folder / "control.sock")
        self.assertNotEqual(result.returncode, 0)
        self.assertIn("secret", result.stderr)

    def test_systemd_accepts_the_unit_and_finds_it_confined(self):
        unit = self.folder / "tileward.service"
        text = (CHECKOUT / "deploy/systemd/tileward.service").read_text()
        unit.write_text(text.replace("=tileward ", f"={TILEWARD} "))
        # It only warns of a setting that it does not know.
        verdict = subprocess.run(["systemd-analyze", "verify", "--man=no", unit], text=True,
                                 capture_output=True, check=True)
        self.assertNotIn(unit.name, verdict.stderr)
        output("systemd-analyze", "security", "--offline=yes", "--threshold=15", unit)

    def test_the_manual_has_every_command_and_each_option_of_serve(self):
        shown = subprocess.run(["man", "--warnings", "--local-file", "docs/tileward.1"], text=True,
                               capture_output=True, check=True, env={"PATH": os.environ["PATH"]})
        self.assertEqual(shown.stderr, "")
        commands = re.findall(r"^tileward (\w+)", run("help").stdout, re.M)
        options = re.findall(r"--\w+", run("help", "serve").stdout)
        self.assertIn("serve", commands)
        for word in commands + options:
            self.assertRegex(shown.stdout, rf"(?m)^ {{7}}{word}\b")


if __name__ == "__main__":
    unittest.main()
