"""What it costs to know the files that commands read."""
import json
import sys

from .workspace import TOOLS, call, fill, need, stet, timed
from .pages import Section, figure, seconds, table

GDAL_JOB = 'src = "data"\nout = "output"\ncommand = ["ogr2ogr", "-t_srs", "EPSG:3857", "{out}", "{in}"]\n'
PYTHON_JOB = f'src = "data"\nout = "output"\ncommand = {json.dumps([sys.executable, "work.py", "{in}", "{out}"])}\n'


def best(workspace, *runs):
    """Each run is a command and its folder. They take turns."""
    turns = [[timed(*each).seconds for each in runs] for _ in range(workspace.size(5, 1))]
    return [min(times) for times in zip(*turns)]


def cost_of_a_trace(workspace, folder, what, job):
    (folder / "stet.toml").write_text(job)
    without, traced = best(workspace, *(([stet(), "apply", "--force", f"--trace={on}"], folder) for on in ("false", "true")))
    return [(f"{what}, traced", seconds(without), seconds(traced), figure(traced / without, 3))]


def traced_gdal(workspace, folder):
    need("ogr2ogr")
    count = workspace.size(12, 1)
    call([TOOLS / "make-volume", folder / "data", "--files", str(count), "--mb", workspace.size("20", "1")])
    return cost_of_a_trace(workspace, folder, f"{count} GeoPackages through `ogr2ogr`", GDAL_JOB)


def traced_python(workspace, folder):
    count = workspace.size(200, 2)
    fill(folder / "data", count, 64, 1)
    (folder / "work.py").write_text("import csv, json, shutil, sys\nshutil.copy(*sys.argv[1:])\n")
    return cost_of_a_trace(workspace, folder, f"{count} short Python commands", PYTHON_JOB)


def shared_by_all(workspace, folder):
    count, shared = workspace.size((100_000, 2000), (20, 5))
    fill(folder / "data", count, 64, 100)
    fill(folder / "library", shared, 64, 10)
    workspace.let_stamps_settle()
    runs, sizes = [], []
    for name, arguments in ("without", []), ("with", ["reads", "../library"]):
        (folder / name).mkdir()
        command = json.dumps([sys.executable, str(TOOLS / "copying_worker.py"), *arguments])
        (folder / name / "stet.toml").write_text(f'src = "../data"\nout = "output"\ncheck = "stat"\nworker = true\ntrace = false\ncommand = {command}\n')
        runs.append(([stet(), "apply", "--quiet"], folder / name))
        call(*runs[-1])
        sizes.append(sum(file.stat().st_size for file in (folder / name).glob("output/.stet/manifest.*")) / 1e6)
    times = best(workspace, *runs)
    return [
        (f"The manifest of {count:,} items that share {shared:,} dependencies", *(figure(each, 3) + " MB" for each in sizes), figure(sizes[1] / sizes[0], 3)),
        ("Their idle night, by `stat`", *map(seconds, times), figure(times[1] / times[0], 3))]


def run(workspace):
    rows = []
    for case in traced_gdal, traced_python, shared_by_all:
        with workspace.folder() as folder:
            rows += case(workspace, folder)
    return Section("### Dependencies\n\n" + table(["Case", "Without", "With", "Ratio"], rows))
