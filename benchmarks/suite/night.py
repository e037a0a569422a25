"""The job that stet is made for: 900 GeoPackages, nothing changed, nothing cached."""
import json
import shutil

from .workspace import TOOLS, Skipped, call, need, stet, timed
from .pages import Section, figure, seconds, size, table

JOB = 'src = "data"\ninclude = ["*.gpkg"]\nout = "output"\nstdout = true\ncommand = ["head", "-c", "100", "{in}"]\n'
CAT = ["sh", "-c", "cat data/*/*.gpkg > /dev/null"]


def run(workspace):
    need("ogr2ogr")
    folder, count = workspace.scratch, workspace.size(900, 6)
    fitting = 0.9 * shutil.disk_usage(folder).free / count / 1e6
    if fitting < 1:
        raise Skipped(f"{folder} has no room")
    call([TOOLS / "make-volume", folder / "data", "--files", str(count), "--mb", str(min(workspace.size(workspace.options.night_mb, 1), fitting))])
    total = sum(file.stat().st_size for file in folder.glob("data/*/*"))
    (folder / "stet.toml").write_text(JOB)
    workspace.let_stamps_settle()

    def cold(command):
        workspace.drop_from_cache(folder)
        return timed(command, folder)

    def night(check, what):
        took = cold([stet(), "apply", "--check", check])
        last = json.loads(call([stet(), "report", "--json"], folder).splitlines()[-1])
        return what, took.seconds, f"{last['processed']} of {last['inputs']}", size(last["bytes_read"]), f"{took.mib:.0f} MiB"

    rows = [night("stat", "The first run, with `head` for a command"), night("stat", "A night by `stat`"), night("hash", "A night by `hash`")]
    cat = cold(CAT).seconds
    rows.append(("`cat` of the same files", cat, "-", size(total), "-"))
    return Section(
        f"### A night\n\n{count} GeoPackages, {size(total)} in all, with one cold run each. The runs follow each other, so the audit adds almost no time.\n"
        f"{workspace.meaning_of_cold()}\n\n" + table(
            ["Run", "Time", "`cat`'s time over it", "Processed", "Read", "Peak memory"],
            [(what, seconds(took), figure(cat / took), *rest) for what, took, *rest in rows]))
