"""Draws CPU and bytes against players, as SVG."""
import math

COLOURS = ["#1a7f5a", "#c2571a", "#7a5cc0"]
PANELS = [("core", "Share of one core", ".1f"), ("bytes", "Bytes per client per second", ",.0f")]
WIDTH, HEIGHT, LEFT, TOP, GAP = 330, 200, 56, 36, 84


def text(x, y, words, anchor="middle", colour="#333"):
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" fill="{colour}">{words}</text>'


def ticks(largest):
    """Round numbers from 0 that reach at least `largest`."""
    unit = 10 ** math.floor(math.log10(largest / 5))
    step = next(unit * times for times in (1, 2, 5, 10) if unit * times * 5 >= largest)
    return [step * i for i in range(math.ceil(largest / step) + 1)]


def panel(lines, left, key, title, form):
    across = ticks(max(count for points in lines.values() for count, _ in points))
    up = ticks(max(got[key] for points in lines.values() for _, got in points))

    def place(count, value):
        return left + count / across[-1] * WIDTH, TOP + HEIGHT - value / up[-1] * HEIGHT

    yield text(left, TOP - 16, title, "start")
    yield text(left + WIDTH / 2, TOP + HEIGHT + 36, "Players")
    for count in across:
        yield text(place(count, 0)[0], TOP + HEIGHT + 18, f"{count:,.0f}")
    for value in up:
        y = place(0, value)[1]
        yield f'<path d="M{left} {y:.0f}h{WIDTH}" stroke="#ddd"/>'
        yield text(left - 8, y + 4, f"{value:{form}}", "end")
    for colour, points in zip(COLOURS, lines.values()):
        placed = [place(count, got[key]) for count, got in points]
        path = " ".join(f"{x:.0f},{y:.0f}" for x, y in placed)
        yield f'<polyline points="{path}" fill="none" stroke="{colour}" stroke-width="2"/>'
        yield from (f'<circle cx="{x:.0f}" cy="{y:.0f}" r="3" fill="{colour}"/>' for x, y in placed)


def draw(lines):
    """`lines` maps each name to its (players, figures) pairs."""
    parts = [part for i, each in enumerate(PANELS)
             for part in panel(lines, LEFT + i * (WIDTH + GAP), *each)]
    parts += [text(LEFT + 110 + i * 230, TOP + HEIGHT + 62, f"&#9679; {name}", colour=colour)
              for i, (colour, name) in enumerate(zip(COLOURS, lines))]
    return (f'<svg xmlns="http://www.w3.org/2000/svg" width="{LEFT + 2 * WIDTH + GAP + 30}" '
            f'height="{TOP + HEIGHT + 76}" font-family="sans-serif" font-size="13">\n'
            '<rect width="100%" height="100%" fill="#fff"/>\n' + "\n".join(parts) + "\n</svg>\n")
