"""The C library as a game gets it: installed, moved elsewhere, and used on the real server."""
import os
import re
import subprocess
import unittest
from pathlib import Path

from harness import PATIENCE_S, TILEWARD, Case

BUILD = Path(TILEWARD).parent
EXAMPLES = Path(__file__).parents[2] / "clients/c/examples"


def output_of(*command, **environment):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True,
                            timeout=4 * PATIENCE_S, env={**os.environ, **environment})
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


class LibraryTest(Case):
    def setUp(self):
        super().setUp()
        output_of("cmake", "--install", BUILD, "--component", "client", "--prefix",
                  self.folder / "first")
        self.prefix = (self.folder / "first").rename(self.folder / "moved")
        self.library = next(self.prefix.rglob("libtileward-client.so"))
        cache = dict(re.findall(r"^(\w+):\w+=(.*)$", (BUILD / "CMakeCache.txt").read_text(), re.M))
        self.compiler, sanitizers = cache["CMAKE_C_COMPILER"], cache["TILEWARD_SANITIZE"]
        self.flags = ["-Wall", "-Werror"] + [f"-fsanitize={sanitizers}"] * bool(sanitizers)

    def assert_walks(self, program):
        server = self.serve(size=512, spawn=(2.5, 2.5))
        said = output_of(program, server.port, LD_LIBRARY_PATH=str(self.library.parent))
        self.assertGreaterEqual(int(said.split()[1]), 256, said)
        self.assertEqual(server.call("event.list", after=0)[0]["data"]["name"], "walker")

    def test_the_example_builds_with_pkg_config(self):
        flags = output_of("pkg-config", "--cflags", "--libs", "tileward-client",
                          PKG_CONFIG_PATH=str(self.library.parent / "pkgconfig")).split()
        output_of(self.compiler, *self.flags, EXAMPLES / "walk.c", *flags, "-o",
                  self.folder / "walk")
        self.assert_walks(self.folder / "walk")

    def test_the_example_builds_with_cmake(self):
        output_of("cmake", "-S", EXAMPLES, "-B", self.folder / "build",
                  f"-DCMAKE_PREFIX_PATH={self.prefix}", CC=self.compiler,
                  CFLAGS=" ".join(self.flags))
        output_of("cmake", "--build", self.folder / "build")
        self.assert_walks(self.folder / "build/walk")

    def test_it_exports_its_one_header_and_needs_little(self):
        [header] = (self.prefix / "include").iterdir()
        output_of(self.compiler, "-std=c99", "-pedantic-errors", "-fsyntax-only", header)
        exported = output_of("nm", "-D", "--defined-only", self.library).split()[2::3]
        self.assertEqual(set(exported), set(re.findall(r"\b(tileward_\w+)\(", header.read_text())))
        needed = re.findall(r"NEEDED +lib([\w-]+)", output_of("objdump", "-p", self.library))
        self.assertEqual(set(needed) - {"c", "m", "asan", "ubsan", "tsan"},
                         {"protobuf-c", "utf8proc", "z"})


if __name__ == "__main__":
    unittest.main()
