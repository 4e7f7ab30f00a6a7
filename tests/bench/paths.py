"""Finding paths: uniform squares, weighted hexagons, wide bodies, edits and marches."""
import gzip
import random
import subprocess
import sys

from common import ROOT, SERVER_CORE, figures_of, interleaved, print_table

MOVING_AI = ROOT.parent / "shared/paths"
HEXAGONS = 'orientation="hexagonal" hexsidelength="16" staggeraxis="y" staggerindex="odd"'
COSTS = {"~": 3, "%": 8}
SIDE, QUERIES = 512, 500


def write_case(folder, name, rows, ends, attributes=""):
    """In `rows`, '#' is a wall, and the keys of COSTS are terrain."""
    def layer(title, gids):
        cells = ",".join(gids.get(cell, "0") for row in rows for cell in row)
        return f'<layer name="{title}"><data encoding="csv">{cells}</data></layer>'

    used = [(cell, cost) for cell, cost in COSTS.items() if any(cell in row for row in rows)]
    tiles = "".join(f'<tile id="{i}"><properties><property name="cost" value="{cost}"/>'
                    '</properties></tile>' for i, (_, cost) in enumerate(used, 1))
    path, queries = folder / f"{name}.tmx", folder / f"{name}.txt"
    path.write_text(
        f'<map width="{len(rows[0])}" height="{len(rows)}" tilewidth="32" tileheight="32" '
        f'{attributes}><tileset firstgid="1" name="t" tilecount="4"><image source="t.png"/>{tiles}'
        '</tileset>' + layer("ground", {cell: str(i) for i, (cell, _) in enumerate(used, 2)})
        + layer("walls", {"#": "1"}) + "</map>")
    queries.write_text("".join(" ".join(map(str, each)) + "\n" for each in ends))
    return path, queries


def town(rng, terrain):
    """Blocks of wall on a fifth of the cells, among patches of each kind of `terrain`."""
    rows = [["."] * SIDE for _ in range(SIDE)]
    for cell in terrain + "#":
        for _ in range(SIDE * SIDE // 400):
            x, y, width = rng.randrange(SIDE), rng.randrange(SIDE), rng.randrange(2, 18)
            for row in rows[y:y + rng.randrange(2, 18)]:
                row[x:x + width] = cell * len(row[x:x + width])
    return rows


def random_ends(rng, rows):
    """Pairs of cells from all over the map, each with room around it for the widest body."""
    ends = []
    while len(ends) < 2 * QUERIES:
        x, y = rng.randrange(2, SIDE - 2), rng.randrange(2, SIDE - 2)
        if not any("#" in row[x - 2:x + 3] for row in rows[y - 2:y + 3]):
            ends.append((x, y))
    return [a + b for a, b in zip(ends[::2], ends[1::2])]


def own_cases(folder):
    rng = random.Random(1)
    plain, weighted = town(rng, ""), town(rng, "~%")
    squares = write_case(folder, "squares", plain, random_ends(rng, plain))
    ends = random_ends(rng, weighted)
    hexagons = write_case(folder, "hexagons", weighted, ends, HEXAGONS)
    return {"Squares": (*squares, 0.75),
            "Squares, a body 2 tiles wide": (*squares, 2),
            "Squares, a body 3 tiles wide": (*squares, 3),
            "Weighted squares": (*write_case(folder, "weighted", weighted, ends), 0.75),
            "Weighted hexagons": (*hexagons, 0.75),
            "Weighted hexagons, a body 3 tiles wide": (*hexagons, 3)}


def moving_ai_cases(folder):
    def lines_of(path):
        return gzip.decompress(path.read_bytes()).decode().splitlines()

    for path in sorted(MOVING_AI.glob("*.map.gz")):
        name = path.name.removesuffix(".map.gz")
        rows = ["".join("." if cell in ".GS" else "#" for cell in row)
                for row in lines_of(path)[4:]]
        ends = [line.split()[4:8] for line in lines_of(path.with_name(f"{name}.scen.gz"))[1:]
                if line]
        yield f"`{name}`", (*write_case(folder, name, rows, ends), 0.75)


def measure(program, *args):
    return figures_of("taskset", "-c", SERVER_CORE, ROOT / "build" / program, *args)


def time_armies(world):
    cases = {"No cameras and no fog": (0, "false"), "5,000 cameras, and fog": (5000, "true")}
    got = {title: measure("march_times", world, 50_000, *args) for title, args in cases.items()}
    print_table(["50,000 marches", "Mean tick", "Worst tick", "Worst after passes are built"],
                [[title, *(f"{us / 1000:.1f} ms" for us in (
                    each["steady"]["tick_us"], each["steady"]["worst_tick_us"],
                    each["after_closure"]["worst_tick_us"]))] for title, each in got.items()])


def time_marches(folder, rounds):
    world = folder / "provinces.tmx"
    subprocess.run([sys.executable, "-B", ROOT / "maps/conquest/source/draw.py", "--size", "1200",
                    "--output", world], check=True)
    got = interleaved({"ways": (measure, "way_times", world)}, rounds)["ways"]
    cases = {"near": "100 steps apart", "cold": "The same, with nothing read",
             "far": "Anywhere", "far_cold": "The same, with nothing read",
             "barred": "Anywhere, with every pass closed"}
    print_table(
        ["Ends", "Found", "Steps", "Mean, µs", "Worst"],
        [[title, f"{got[f'{name}_found']:.0%}",
          *(f"{got[f'{name}_{key}']:,.0f}" for key in ("steps", "us", "worst_us"))]
         for name, title in cases.items()])
    print(f"Reading the map takes {got['prepare_us'] / 1000:.0f} ms. Ways are "
          f"{got['excess_percent']}% slower than the best, and {got['worst_excess_percent']}% "
          "at worst.\n")
    time_armies(world)


def run(folder, options):
    if options.quick and not options.suites:
        return
    cases = dict(moving_ai_cases(folder)) | own_cases(folder)
    got = interleaved({name: (measure, "path_times", *args) for name, args in cases.items()},
                      options.rounds)
    print_table(
        ["Map", "First pass, µs a query", "Second pass", "Nodes", "Edit, µs", "Worst edit"],
        [[name, *(f"{each[key]:,.0f}" for key in
                  ("first_us", "again_us", "work", "edit_us", "worst_edit_us"))]
         for name, each in got.items()])
    time_marches(folder, options.rounds)
