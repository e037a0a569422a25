"""Results as Markdown, and their places in the manual."""
import math
import re
import sys
from typing import NamedTuple


class Section(NamedTuple):
    text: str
    images: dict = {}


def table(head, rows, left=1):
    """The first few columns are aligned left, and the rest right."""
    rule = ["---"] * left + ["--:"] * (len(head) - left)
    return "".join("| " + " | ".join(map(str, row)) + " |\n" for row in [head, rule, *rows])


def figure(number, digits=2):
    """Rounded to so many significant digits, but never beyond the units."""
    return f"{number:,.{max(0, digits - 1 - math.floor(math.log10(number)))}f}" if number else "0"


def seconds(number):
    return figure(number, 3 if number >= 1 else 2) + " s"


def size(count):
    return figure(count / 1e9) + " GB" if count >= 1e9 else figure(count / 1e6) + " MB"


def publish(root, part, section, provenance):
    """Replaces what stands between the part's two marks, in whichever page has them."""
    opening, closing = f"<!-- {part}: written by benchmarks/run -->", f"<!-- end of {part} -->"
    block = f"{opening}\n{section.text}\n{provenance}\n{closing}"
    for page in [*root.glob("docs/*.md"), root / "benchmarks/README.md"]:
        text, found = re.subn(re.escape(opening) + ".*" + re.escape(closing), lambda _: block, page.read_text(), flags=re.S)
        if found:
            for name, image in section.images.items():
                (page.parent / name).parent.mkdir(exist_ok=True)
                (page.parent / name).write_text(image)
            page.write_text(text)
            return
    sys.exit(f"No page has a place for these results. Add the lines {opening} and {closing}")
