"""What a crowd in view costs the C client, the TypeScript client and the viewer."""
import contextlib
import subprocess

from common import (LOAD_CORE, ROOT, call, figures_of, map_object, print_table, scatter, serving,
                    write_cells)

SIDE = 64
RULES = """
tw.prefab.define("wolf", {speed = 3, health = 10, wander = 6, wander_pause = 0.5})
tw.method("breed", {}, function()
  for _ = 1, 100 do
    local wolf = tw.entity.spawn("wolf", math.random(62), math.random(62), {near = true})
    if math.random(4) == 1 then tw.combat.set_health(wolf, 5) end
  end
end)
"""


@contextlib.contextmanager
def crowded(folder, count):
    """Yields the status of a server whose whole map is in view, with monsters strolling on it."""
    path = write_cells(folder / "crowd.tmx", SIDE, scatter(SIDE, 0.05),
                       [map_object(SIDE // 2, SIDE // 2, 2, 2, name="spawn")])
    path.with_suffix(".lua").write_text(RULES)
    settings = ("http=127.0.0.1:0", "metrics=none", "auth.guests=true", "limits.shed_load=false",
                "limits.silence_ms=60000", "limits.handshake_ms=60000")
    with serving(folder, path, settings=settings) as (_, control):
        for _ in range(count // 100):
            call(control, "breed")
        yield call(control, "status")


def measure(folder, count, seconds):
    with crowded(folder, count) as status:
        return (figures_of("taskset", "-c", LOAD_CORE, ROOT / "build/client_times",
                           status["listen"].rpartition(":")[2], 20 * seconds),
                figures_of("node", ROOT / "clients/viewer/test/bench.js", status["http"], seconds))


def run(folder, options):
    if options.quick and not options.suites:
        return
    counts = (100, 1000) if options.quick else (100, 1000, 10_000)
    native, viewer = zip(*(measure(folder, count, min(options.seconds, 5)) for count in counts))
    print_table(["Entities in view", "C: joining, ms", "A tick", "Its bytes", "A frame"],
                [[f"{count:,}", f"{each['join_ms']:.1f}", f"{each['tick_ms']:.2f}",
                  f"{each['tick_bytes']:,}", f"{each['frame_ms']:.2f}"]
                 for count, each in zip(counts, native)])
    subprocess.run(["npm", "run", "--silent", "bench", "--workspace", "js"], cwd=ROOT / "clients",
                   check=True)
    print_table(["Entities in view", "Viewer: script a frame, ms", "Frames a second"],
                [[f"{count:,}", f"{each['frameMs']:.1f}",
                  f"{each['framesPerSecond']:.0f}"] for count, each in zip(counts, viewer)])
