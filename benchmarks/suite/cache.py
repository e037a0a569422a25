"""What the cache saves against DVC and a plain copy, what it costs a run that it cannot serve, and how it grows."""
import itertools
import json
import os
import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Callable, NamedTuple

from .jmh import java
from .pages import Section, figure, seconds, size, table
from .peers import GITIGNORE, commit, quiet_environment
from .workspace import Workspace, call, fill, installed, need, stet, timed, version

# One turn in a race prepares, runs and checks a command, and returns the seconds that the command took.
Turn = Callable[[], float]

LEVELS = "low", "high"
WORK = 'echo "$1" >> ../ran.log\necho "$3" | cat - "$1" > "$2"\n'
STET = 'src = "../data"\nout = "output"\ncheck = "stat"\ncommand = ["sh", "work.sh", "{in}", "{out}", "{level}"]\nparams = { level = "@LEVEL@" }\n'
PHASES = {"store": "Store", "hit": "Look up, and find", "miss": "Look up, and miss", "shared": "Evict, shared", "private": "Evict, private"}
DVC_STAGE = {"cmd": "sh work.sh ../data/${item} output/${item} ${level}", "deps": ["../data/${item}", "work.sh"], "outs": ["output/${item}"]}
COPIES = 'src = "../../data"\nout = "output"\ncheck = "stat"\ncommand = ["cp", "{in}", "{out}"]\nparams = { level = "@LEVEL@" }\n'


class Entrant(NamedTuple):
    """One way to bring a job's outputs up to date. The inputs lie beside the job's git repository, as do its clones."""
    repository: Path
    command: list[str]
    env: dict[str, str]
    setup: list[str] = []  # Run once in each clone.

    def create(self, name: str, text: str) -> None:
        """Makes a tagged commit for each level, which is written into the file of this name. Running each one warms the shared cache."""
        (self.repository / "output/d0").mkdir(parents=True)
        (self.repository / ".gitignore").write_text(GITIGNORE)
        (self.repository / "work.sh").write_text(WORK)
        for level in LEVELS:
            (self.repository / name).write_text(text.replace("@LEVEL@", level))
            call(self.command, self.repository, self.env)
            commit(self.repository, self.env)
            call(["git", "tag", level], self.repository, self.env)
        shutil.rmtree(self.repository / "output")

    def clone(self) -> Path:
        folder = Path(tempfile.mkdtemp(dir=self.repository.parent))
        call(["git", "clone", self.repository, folder], env=self.env)
        if self.setup:
            call(self.setup, folder, self.env)
        return folder

    def restore(self, clone: Path, level: str) -> float:
        """Times the command at this level's commit, where it must make every output without running the script."""
        log, data = clone.parent / "ran.log", clone.parent / "data"
        call(["git", "checkout", "--force", level], clone, self.env)
        log.write_text("")
        took = synced_and_timed(self.command, clone, self.env)
        for file in data.glob("*/*"):
            if log.stat().st_size or (clone / "output" / file.relative_to(data)).read_bytes() != f"{level}\n".encode() + file.read_bytes():
                sys.exit(f"{self.command} did not take the outputs of the level {level} from its cache")
        return took

    def going_back(self) -> Turn:
        """One clone has had both levels, and each turn goes back to the other one."""
        clone, levels = self.clone(), itertools.cycle(LEVELS)
        for level in LEVELS:
            call(["git", "checkout", "--force", level], clone, self.env)
            call(self.command, clone, self.env)
        return lambda: self.restore(clone, next(levels))

    def fresh_clone(self) -> float:
        clone = self.clone()
        took = self.restore(clone, LEVELS[-1])
        shutil.rmtree(clone)
        return took


def synced_and_timed(command: list[str], folder: Path, env: dict[str, str]) -> float:
    """Times a command that does not have to wait for the writes of the command before it."""
    os.sync()
    return float(timed(command, folder, env).seconds)


def best(rounds: int, turns: dict[str, Turn]) -> dict[str, float]:
    times = [[turn() for turn in turns.values()] for _ in range(rounds)]
    return dict(zip(turns, map(min, zip(*times))))


def stet_entrants(folder: Path, env: dict[str, str]) -> tuple[Entrant, Entrant]:
    """stet with its private cache, and with a shared one."""
    private = Entrant(folder / "stet", [stet(), "apply", "--quiet", "--yes"], env)
    shared = private._replace(command=[*private.command, "--cache", str(folder / "stet-cache")])
    call(["git", "init", private.repository], env=env)
    shared.create("stet.toml", STET)
    return private, shared


def dvc_entrants(folder: Path, env: dict[str, str]) -> dict[str, Entrant]:
    repro = Entrant(folder / "dvc", ["dvc", "repro", "--quiet"], env)
    call(["git", "init", repro.repository], env=env)
    call(["dvc", "init"], repro.repository, env)
    call(["dvc", "cache", "dir", folder / "dvc-cache"], repro.repository, env)
    names = {file.stem: f"d0/{file.name}" for file in sorted(folder.glob("data/d0/*"))}
    (repro.repository / "dvc.yaml").write_text(json.dumps({"stages": {"one": {"foreach": names, "do": DVC_STAGE}}}))
    repro.create("params.yaml", "level: @LEVEL@\n")
    checkout = repro._replace(command=["dvc", "checkout", "--quiet"])
    linked = checkout._replace(setup=["dvc", "config", "--local", "cache.type", "hardlink"])
    return {"`dvc repro`": repro, "`dvc checkout`": checkout, "`dvc checkout`, with hard links": linked}


def savings(workspace: Workspace, folder: Path) -> str:
    (count, each), rounds = workspace.size(((50, 16 << 20), 3), ((2, 1024), 1))
    env = quiet_environment(workspace.scratch)
    fill(folder / "data", count, each, 1)
    workspace.let_stamps_settle()
    private, shared = stet_entrants(folder, env)
    dvc = dvc_entrants(folder, env) if installed("dvc") else {}

    def copy(line: str) -> float:
        shutil.rmtree(folder / "copy", ignore_errors=True)
        return synced_and_timed(["sh", "-ec", line], folder, env)

    back = {name: entrant.going_back() for name, entrant in {"stet": private, "stet, with a shared cache": shared, **dvc}.items()}
    back |= {"`cp -r`": partial(copy, "cp -r data copy"), "`cp -r`, then `sync`": partial(copy, "cp -r data copy; sync -f copy")}
    cloned: dict[str, Turn] = {name: entrant.fresh_clone for name, entrant in {"stet": shared, **dvc}.items()}
    rows = []
    for title, turns in ("Back to an earlier param", back), ("A fresh clone", cloned):
        times = best(rounds, turns)
        rows += [(title, name, seconds(took), figure(took / times["stet"])) for name, took in times.items()]
    return (
        f"{count} outputs, {size(count * each)} in all, come back from a warm cache, and no command runs.\n\n"
        + str(table(["Race", "Tool", "Time", "Over stet's"], rows, left=2)) + (f"\nDVC is {version('dvc', env)}.\n" if dvc else ""))


def costs(workspace: Workspace, folder: Path) -> str:
    count, rounds = workspace.size((1000, 3), (5, 1))
    env = quiet_environment(workspace.scratch)
    fill(folder / "data", count, 4096, 10)
    workspace.let_stamps_settle()
    caches: dict[str, list[str]] = {"off": ["--cache", "off"], "private": [], "shared": ["--cache", "../cache"]}
    levels = itertools.count()

    def apply(name: str, processed: int) -> float:
        job = folder / name / "job"
        took = synced_and_timed([stet(), "apply", "--quiet", "--yes", *caches[name]], job, env)
        run = json.loads(call([stet(), "report", "--json"], job).splitlines()[-1])
        if (run["processed"], run["todo"]) != (processed, processed):
            sys.exit(f"With the cache {name}, stet should have run {processed} commands: {run}")
        return took

    def new_param(name: str) -> float:
        (folder / name / "job/stet.toml").write_text(COPIES.replace("@LEVEL@", str(next(levels))))
        return apply(name, count)

    def first_run(name: str) -> float:
        shutil.rmtree(folder / name, ignore_errors=True)
        (folder / name / "job").mkdir(parents=True)
        return new_param(name)

    def row(title: str, case: Callable[[str], float], turns: int) -> list[str]:
        times = best(turns, {name: partial(case, name) for name in caches})
        return [title, seconds(times["off"]), *(figure(times[name] / times["off"], 3) for name in ("private", "shared"))]

    rows = [row("A first run", first_run, rounds), row("A new param replaces every output", new_param, rounds)]
    workspace.let_stamps_settle()
    rows.append(row("An idle night, by `stat`", partial(apply, processed=0), 3 * rounds))
    figures = table(["Case", '`cache = "off"`', "The private cache, over that", "A shared cache, over that"], rows)
    return f"{count:,} files of 4 KiB go through `cp`, and the cache can serve none of them.\n\n{figures}"


def run(workspace: Workspace) -> Section:
    need("git")
    texts = []
    for case in savings, costs:
        with workspace.folder() as folder:
            texts.append(case(workspace, folder))
    return Section("### The cache\n\n" + "\n".join(texts))


def entries(workspace: Workspace) -> Section:
    counts = workspace.size([10_000, 100_000, 1_000_000], [50, 100])
    # The smallest cache is made twice, and the first time only warms the JVM.
    lines = call([*java(), "dev.stet.cache.CacheGrowth", workspace.scratch, *map(str, [counts[0], *counts])]).splitlines()
    cells = {
        (phase, int(count)): f"{figure(int(nanos) / 1000)} µs, {int(heap) / 2**20:.0f} MiB" for count, phase, nanos, heap in map(str.split, lines)}
    rows = [[title, *(cells[phase, count] for count in counts)] for phase, title in PHASES.items()]
    return Section(
        "### A large cache\n\nThe CPU time for each result in the cache, and the heap's peak. With linear growth, the time is the same across a row.\n\n"
        + table(["Phase", *(f"{count:,} results" for count in counts)], rows))
