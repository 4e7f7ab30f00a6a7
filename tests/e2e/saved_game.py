"""A game of two maps that is saved, for tests that kill its server and start it again."""
import postgres
from harness import Case, Server, write_map


def thing(number, name, kind, x, y, size=0):
    return (f'<object id="{number}" name="{name}" type="{kind}" x="{x * 16}" y="{y * 16}" '
            f'width="{size * 16}" height="{size * 16}"/>')


class SavedGame(Case):
    RULES, SIZE = "", 16

    def setUp(self):
        super().setUp()
        self.data, self.secret = self.place(), self.folder / "secret"
        self.secret.write_text("0123456789abcdef" * 4)
        self.secret.chmod(0o600)
        self.town = self.write("town", thing(1, "yard", "region", 1, 1, 3),
                               thing(2, "well", "", 12.5, 3.5))
        self.crypt = self.write("crypt")
        self.server = None
        self.addCleanup(lambda: self.server and self.server.stop())

    def place(self):
        return self.folder / "data"

    def write(self, name, *objects):
        path = write_map(self.folder / f"{name}.tmx", self.SIZE, spawn=(2.5, 2.5))
        path.write_text(path.read_text().replace("</objectgroup>",
                                                 "".join(objects) + "</objectgroup>"))
        path.with_suffix(".lua").write_text(self.RULES)
        return path

    def kill(self):
        if self.server:
            self.server.process.kill()
            self.server.process.wait()
            self.server.rpc.close()
            if str(self.data).startswith("postgresql:"):  # So as not to wait out its lease.
                postgres.query(self.data, "UPDATE nodes SET expires = now()")
        self.server = None

    def start(self, *args):
        self.kill()
        settings = (f"data={self.data}", f"auth.secret_file={self.secret}", "auth.guests=true",
                    "io.threads=1", "limits.shed_load=false", "cluster.lease_ms=60000")
        self.server = Server(self.folder, *(args or (self.town, self.crypt)),
                             *(word for each in settings for word in ("--set", each)))
        self.call = self.server.call

    def commit(self):
        """A change is answered only once it, and so all before it, has been saved."""
        self.call("event.emit", type="saved")
