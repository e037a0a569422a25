"""What temporary outputs save on disk, and batches in time."""
import os
import shutil
import subprocess
import sys
from pathlib import Path

from .pages import Section, figure, seconds, size, table
from .workspace import Workspace, call, fill, forget, need, stet, timed

PIPELINE = """jobs = 2
[steps.unpack]
src = "data"
out = "big"
shell = "head -c {bytes} /dev/zero | cat {in} - > {out}"
params = { bytes = "BYTES" }
temporary = true
[steps.shrink]
from = "unpack"
out = "output"
shell = "cksum < {in} > {out}"
"""
THUMBNAILS = 'src = "data"\nout = "output"\njobs = 2\ncommand = ["mogrify", "-path", "{outdir}", "-resize", "50%", "{in}"]\n'


def bytes_in(folder: Path) -> int:
    """The size of the files below a folder, with those that are being made. Any may go meanwhile."""
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            try:
                total += os.stat(os.path.join(parent, name)).st_size if name.endswith(".bin") else 0
            except FileNotFoundError:
                pass
    return total


def peak_disk(folder: Path, flags: list[str]) -> int:
    """The most that the intermediates of a first run took, in looks without a pause."""
    for name in "big", "output", ".stet":
        shutil.rmtree(folder / name, ignore_errors=True)
    peak = 0
    with subprocess.Popen([stet(), "apply", "--quiet", *flags], cwd=folder) as run:
        while run.poll() is None:
            peak = max(peak, bytes_in(folder / "big"))
    if run.returncode:
        sys.exit(f"stet apply exited {run.returncode}")
    return max(peak, bytes_in(folder / "big"))


def disk(workspace: Workspace) -> str:
    each = workspace.size(8_000_000, 1000)
    rows = []
    for count in workspace.size((50, 500), (2, 20)):
        with workspace.folder() as folder:
            fill(folder / "data", count, 64, 10)
            (folder / "stet.toml").write_text(PIPELINE.replace("BYTES", str(each)))
            kept, removed = peak_disk(folder, ["--keep-temporary"]), peak_disk(folder, [])
            rows.append((f"{count:,}", size(kept), size(removed)))
    figures = table(["Inputs", "`--keep-temporary`", "`temporary`"], rows)
    return f"The peak disk of a first run's intermediates, of {size(each)} each, with `jobs = 2`:\n\n{figures}"


def batches(workspace: Workspace) -> str:
    need("mogrify", "convert")
    count = workspace.size(1500, 6)
    with workspace.folder() as folder:
        (folder / "data").mkdir()
        call(["convert", "-size", "64x48", "plasma:", folder / "one.png"])
        for n in range(count):
            shutil.copy(folder / "one.png", folder / f"data/f{n}.png")
        (folder / "stet.toml").write_text(THUMBNAILS)

        def first_run(command: list[str]) -> float:
            forget(folder, "output")
            return float(timed(command, folder).seconds)

        rows = []
        for batch, trace in ("1", "true"), ("100", "true"), ("100", "false"):
            ours = [stet(), "apply", "--quiet", "--batch", batch, f"--trace={trace}"]
            peer = ["sh", "-c", f"find data -type f | xargs -P2 -n{batch} mogrify -path output -resize 50%"]
            turns = [(first_run(ours), first_run(peer)) for _ in range(workspace.size(3, 1))]
            stets, xargs = (min(times) for times in zip(*turns))
            rows.append((batch + ", untraced" * (trace == "false"), seconds(stets), seconds(xargs), figure(xargs / stets)))
    figures = table(["Files in a command", "stet", "xargs", "xargs / stet"], rows)
    return f"{count:,} thumbnails through `mogrify`, two commands at once. `xargs` records and syncs nothing.\n\n{figures}"


def run(workspace: Workspace) -> Section:
    return Section("### Temporary outputs and batches\n\n" + disk(workspace) + "\n" + batches(workspace))
