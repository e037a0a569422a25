"""What a function, a sheet and fixed paths cost, each beside the other way to do the same job."""
import os
import shutil
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

from .pages import Section, figure, seconds, table
from .workspace import ROOT, Skipped, Workspace, call, fill, forget, stet, timed

PYTHON = "/usr/bin/python3"
# The outputs are adopted and not made, so the trial must accept any bytes.
SETTINGS = 'stdout = true\ncompare = "true"\n'
Row = tuple[str, ...]


def race(workspace: Workspace, case: str, peer: str, ours: Callable[[], float], theirs: Callable[[], float]) -> Row:
    turns = [(ours(), theirs()) for _ in range(workspace.size(3, 1))]
    stets, peers = (min(times) for times in zip(*turns))
    return case, peer, seconds(stets), seconds(peers), figure(peers / stets)


def first_run(folder: Path, command: list[str]) -> float:
    forget(folder)
    return float(timed(command, folder).seconds)


def function(workspace: Workspace) -> Row:
    if subprocess.run([PYTHON, "-c", "import fiona, geopandas"], capture_output=True).returncode:
        raise Skipped("python3-geopandas is not installed")
    count, example = workspace.size(120, 2), ROOT / "fixtures/geopandas"
    largest = max((example / "data").glob("*.gpkg"), key=lambda file: file.stat().st_size)
    with workspace.folder() as folder:
        for name in "stet.toml", "reproject.py", "checks.py":
            shutil.copy(example / name, folder)
        (folder / "data").mkdir()
        for n in range(count):
            shutil.copy(largest, folder / f"data/f{n}.gpkg")
        return race(
            workspace, f"{count} GeoPackages through `function`", "The script's own loop",
            lambda: first_run(folder, [stet(), "apply", "--quiet"]), lambda: first_run(folder, [PYTHON, "reproject.py"]))


def sheet(workspace: Workspace) -> list[Row]:
    count = workspace.size(100_000, 20)
    with workspace.folder() as folder:
        fill(folder / "data", count, 64, 100)
        lines = (f"d{n % 100}/f{n}.bin,reads/{n}.fq,{n % 60}\n" for n in range(count))
        (folder / "samples.csv").write_text("sample,fastq,score\n" + "".join(lines))
        # Only outputs that are newer than the sheet can be adopted.
        os.utime(folder / "samples.csv", (time.time() - 3600,) * 2)
        (folder / "rows.toml").write_text('rows = "samples.csv"\nout = "rows"\ncommand = "echo {fastq} {score}"\n' + SETTINGS)
        (folder / "files.toml").write_text('src = "data"\nout = "files"\ncommand = "echo {in}"\n' + SETTINGS)

        def both(case: str, command: str) -> Row:
            def once(job: str) -> float:
                return float(timed([stet(), command, "--quiet", "-f", job], folder).seconds)
            return race(workspace, case, "As many files of 64 bytes", lambda: once("rows.toml"), lambda: once("files.toml"))

        new = both(f"A plan of {count:,} new `rows`", "plan")
        for name in "rows", "files":
            fill(folder / name, count, 64, 100, age=0)
            # The first run after an adoption tries one item.
            for command in "adopt", "apply":
                call([stet(), command, "--quiet", "-f", name + ".toml"], folder)
        return [new, both(f"{count:,} unchanged `rows`", "plan")]


def fixed_paths(workspace: Workspace) -> Row:
    count = workspace.size(1000, 4)
    with workspace.folder() as folder:
        fill(folder / "data", count, 4096, 10)
        (folder / "makes.toml").write_text('src = "data"\nmakes = "output/{path}"\ncommand = "cp {in} output/{path}"\n')
        (folder / "out.toml").write_text('src = "data"\nout = "output"\ncommand = "cp {in} {out}"\n')
        return race(
            workspace, f"{count:,} new files through `cp`, with `makes`", "The same with `out`",
            lambda: first_run(folder, [stet(), "apply", "--quiet", "-f", "makes.toml"]),
            lambda: first_run(folder, [stet(), "apply", "--quiet", "-f", "out.toml"]))


def run(workspace: Workspace) -> Section:
    rows = [function(workspace), *sheet(workspace), fixed_paths(workspace)]
    figures = table(["Case", "Peer", "Time", "Peer's time", "Peer's time over it"], rows, left=2)
    return Section(f"### Functions, sheets and fixed paths\n\n{figures}\nWhole processes on a warm cache. Each time is the best of three turns.\n"
                   "The function is that of `fixtures/geopandas`, on copies of its largest file. Each row's command has two of its cells.\n")
