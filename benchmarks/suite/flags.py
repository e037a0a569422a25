"""What each group of the launcher's JVM flags buys. Flags that stet needs in order to work at all are not tried."""
import os
import re
import shutil
from pathlib import Path

from . import steps
from .workspace import ROOT, call, stet, timed
from .pages import Section, seconds, table
from .races import adopted

# C2 must stay off the Vector API's own methods, so the limit for all other code is replaced by one for those.
GROUPS = {
    "The collector and its sizes": ("SerialGC|RAMPercentage|-Xmn", []),
    "No bounds checks for vectors": ("OOB_CHECK", []),
    "The vector kernel compiled early": ("VectorKernel::compress", []),
    "No replay of training": ("AOTReplayTraining", []),
    "No profiling tier": ("-XX:Tier", []),
    "That, and C2 for listed code alone": ("-XX:Tier|MaxNodeLimit", ["-XX:CompileCommand=MaxNodeLimit,jdk.incubator.vector.*::*,1"]),
}
RECORD_JOB = '[records]\nfrom = "events.jsonl"\nto = "events.db"\ntable = "events"\nkey = ["id"]\n'


def without(workspace, pattern, added):
    """A copy of stet that lacks some flags, with a start-up cache of its own."""
    home = workspace.enter_context(workspace.folder()) / "stet"
    shutil.copytree(Path(stet()).parents[1], home, symlinks=True, ignore=shutil.ignore_patterns("*.aot"))
    options = home / "lib/jvm.options"
    flags = [line for line in options.read_text().splitlines() if line.startswith("-")]
    kept = [flag for flag in flags if not (pattern and re.search(pattern, flag))]
    if pattern and kept == flags:
        raise SystemExit(f"jvm.options has no flag like {pattern}")
    options.write_text("\n".join(kept + added) + "\n")
    call([ROOT / "cli/src/main/sh/train", home, home / "training.log"])
    return home / "bin/stet"


def lay_out(workspace):
    """Each run's title, folder, arguments and turns."""
    few, many, big, records, pipeline = (workspace.enter_context(workspace.folder()) for _ in range(5))
    files, mib, rows = workspace.size((100_000, 2048, 2_000_000), (20, 1, 100))
    adopted(workspace, few, workspace.size(900, 3), 4096, 6, "stat")
    adopted(workspace, many, files, 4096, 100, "stat")
    steps.lay_out(workspace, pipeline, *workspace.size((30_000, 300), (12, 3)))
    with open(big / "big", "wb") as file:
        file.writelines([os.urandom(1 << 20)] * mib)
    with open(records / "events.jsonl", "w") as file:
        file.writelines(f'{{"id": {n}, "amount": "{n % 997}.{n % 100:02}", "at": "2026-03-01T10:{n % 60:02}:00Z"}}\n' for n in range(rows))
    (records / "stet.toml").write_text(RECORD_JOB)
    return [
        ("Few files by `stat`", few, ["apply", "--check", "stat"], 15),
        (f"{files:,} by `stat`", many, ["apply", "--check", "stat"], 9),
        (f"{files:,} all read", many, ["apply", "--check", "hash"], 5),
        ("A pipeline after one edit", pipeline, ["apply", "--check", "stat"], 7),
        (f"Hash {mib:,} MiB", big, ["hash", "big"], 5),
        (f"{rows:,} records", records, ["apply"], 3)]


def run(workspace):
    groups = list(GROUPS)[:workspace.size(None, 1)]
    # The first is a copy too, so that it differs from the others in its flags alone.
    launchers = [without(workspace, None, []), *(without(workspace, *GROUPS[name]) for name in groups)]
    runs, columns = lay_out(workspace), []
    os.sync()

    def once(launcher, folder, words):
        for database in folder.glob("events.db*"):
            database.unlink()
        if (folder / "join").exists():
            steps.edit(folder)
        return timed([launcher, *words], folder)

    for _, folder, words, turns in runs:
        taken = [[once(launcher, folder, words) for launcher in launchers] for _ in range(workspace.size(turns, 1))]
        columns.append([min(each) for each in zip(*taken)])
    rows = [("Nothing", *(seconds(column[0].seconds) for column in columns), f"{columns[2][0].mib:.0f} MiB")]
    for n, name in enumerate(groups, 1):
        rows.append((name, *(f"{column[n].seconds / column[0].seconds:.2f}" for column in columns), f"{columns[2][n].mib / columns[2][0].mib:.2f}"))
    return Section(
        "### The JVM's flags\n\nThe best time without each group of flags, over that with all. The memory is that of the run that reads all files.\n\n"
        + table(["Left out", *(title for title, *_ in runs), "Memory"], rows))
