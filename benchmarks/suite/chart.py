"""Draws the races as bars on a logarithmic axis, which start at the peer's speed."""
import math
from html import escape
from itertools import groupby

from .pages import figure

WIDTH, LEFT, RIGHT, ROW = 760, 190, 700, 22
INK, FAINT, FASTER, SLOWER = "#1f2328", "#d8dee4", "#1f6feb", "#d1571a"


def text(x, y, words, style=""):
    return f'<text x="{x:.0f}" y="{y}" {style}>{escape(words)}</text>'


def draw(results):
    powers = [math.log10(result.ratio) for result in results]
    low, high = math.floor(min(*powers, 0) - 0.15), math.ceil(max(*powers, 0.1))

    def place(power):
        return LEFT + (RIGHT - LEFT) * (power - low) / (high - low)

    title = "How many times as fast stet is as each peer"
    marks, y, level = [text(16, 26, title, 'font-size="16" font-weight="bold"')], 40, place(0)
    for race, group in groupby(results, lambda result: result.race):
        y += ROW + 6
        marks.append(f'<rect y="{y - 15}" width="{WIDTH}" height="21" fill="#f3f5f8"/>')
        marks.append(text(16, y, race.replace("`", ""), 'font-weight="bold"'))
        for result in group:
            y += ROW
            end, faster = place(math.log10(result.ratio)), result.ratio >= 1
            marks += [
                text(28, y, result.peer.replace("`", "")),
                f'<rect x="{min(level, end):.1f}" y="{y - 12}" width="{max(1, abs(end - level)):.1f}" height="15" fill="{FASTER if faster else SLOWER}"/>',
                text(end + (6 if faster else -6), y, figure(result.ratio) + "×", "" if faster else 'text-anchor="end"'),
            ]
    grid = []
    for power in range(low, high + 1):
        grid.append(f'<path d="M{place(power):.1f} 52V{y + 10}" stroke="{FAINT if power else INK}"/>')
        grid.append(text(place(power), y + 28, f"{10 ** power:g}×" if power else "as fast", 'text-anchor="middle"'))
    return "\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {y + 44}" width="{WIDTH}" role="img" font-family="sans-serif" font-size="13" fill="{INK}">',
        f"<title>{title}</title>", '<rect width="100%" height="100%" fill="#fff"/>', *grid, *marks, "</svg>\n"])
