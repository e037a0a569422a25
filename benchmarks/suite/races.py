"""Whole processes against their peers, in turns."""
import hashlib
import json
import os
import shutil
import sys
from typing import NamedTuple

from . import chart
from .workspace import TOOLS, Skipped, call, fill, forget, installed, stet, timed, version
from .pages import Section, figure, seconds, size, table
from .peers import quiet_environment

SCRIPT = [sys.executable, TOOLS / "by_hand.py"]

# Where nothing has changed a peer's command is `false`, so one that does any work fails the race.
MAKEFILE = "all: $(patsubst data/%,output/%,$(wildcard data/*/*.bin))\noutput/%: data/%\n\t{command} $< $@\n"
# The rule of a generator goes by times alone, so ninja needs no log of a first run.
NINJA_RULE = "rule one\n  command = false\n  generator = 1\n"
COPY_JOB = 'src = "data"\nout = "output"\ncommand = ["cp", "{in}", "{out}"]\n'
SNAKEFILE = """
rule all:
    input: expand("output/{name}.bin", name=glob_wildcards("data/{name}.bin").name)
rule one:
    input: "data/{name}.bin"
    output: "output/{name}.bin"
    shell: "false {input} {output}"
"""
DODO = """
from glob import glob
def task_one():
    for name in glob("data/*/*.bin"):
        yield {"name": name, "file_dep": [name], "targets": ["output" + name[4:]], "actions": ["false"]}
"""

# A peer that takes this long is timed once: its noise is small beside its time.
SLOW_SECONDS = 3


class Result(NamedTuple):
    race: str
    peer: str
    ours: float
    theirs: float

    @property
    def ratio(self):
        return self.theirs / self.ours


def race(workspace, title, folder, ours, peers, rounds=3, before=lambda: None):
    """Takes each command's best time. A peer that is not installed is left out."""
    entrants = {"stet": ours, **{name: command for name, command in peers.items() if installed(command[0])}}
    best = {}
    os.sync()
    for _ in range(workspace.size(rounds, 1)):
        for name, command in entrants.items():
            if name == "stet" or best.get(name, 0) < SLOW_SECONDS:
                before()
                took = timed(command, folder, quiet_environment(workspace.scratch)).seconds
                best[name] = min(took, best.get(name, took))
    return [Result(title, name, best["stet"], best[name]) for name in entrants if name != "stet"]


def apply(check):
    return [stet(), "apply", "--quiet", "--check", check]


def adopted(workspace, folder, count, each, folders, check, src=None, backing=None):
    """A job whose outputs exist and are known to stet. They are what the command makes, since the first run tries one."""
    fill(backing or folder / "data", count, each, folders)
    fill(folder / "output", count, 8, folders, age=1800)
    if src:
        (folder / "data").symlink_to(src)
    (folder / "stet.toml").write_text('src = "data"\nout = "output"\nstdout = true\ncommand = ["head", "-c", "8", "{in}"]\n')
    (folder / "Makefile").write_text(MAKEFILE.format(command="false"))
    workspace.let_stamps_settle()
    call([stet(), "adopt", "--quiet", "--check", check], folder)
    if src:
        workspace.let_stamps_settle()
    assert json.loads(call([*apply(check), "--json"], folder).splitlines()[-1])["skipped"] == count


def big_file(workspace, folder):
    block, blocks = os.urandom(1 << 24), workspace.size(512, 1)
    with open(folder / "big", "wb") as file:
        for _ in range(blocks):
            file.write(block)
    peers = {"`b2sum`": ["b2sum", "big"], "`b3sum`": ["b3sum", "big"]}
    title = f"Hash one file of {size(blocks << 24)}"
    own = race(workspace, title, folder, [stet(), "hash", "big"], peers)
    return own + race(workspace, f"{title}, with `--plain`", folder, [stet(), "hash", "--plain", "big"], {"`b2sum`": peers["`b2sum`"]}, 2)


def all_read(workspace, folder):
    count = workspace.size(900, 3)
    adopted(workspace, folder, count, 9 << 20, 6, "hash")
    title = f"{count} unchanged files, {size(count * (9 << 20))}, all read"
    warm = race(workspace, title, folder, apply("hash"), {"the script": [*SCRIPT, "hash", "data"]})
    peers = {"`cat`": ["sh", "-c", "cat data/*/*"], **({"`b3sum`": ["sh", "-c", "b3sum data/*/*"]} if installed("b3sum") else {})}
    title += " from the disk"
    cold = race(workspace, title, folder, apply("hash"), peers, before=lambda: workspace.drop_from_cache(folder / "data"))
    return [*warm, *cold, Result(title, "stet on a warm cache", cold[0].ours, warm[0].ours)]


def record_for_dvc(folder, env):
    """Writes the lock file that a first run would. `dvc commit` rewrites it for each stage, which takes many minutes."""
    def record(path):
        content = (folder / path).read_bytes()
        return [{"path": path, "hash": "md5", "md5": hashlib.md5(content).hexdigest(), "size": len(content)}]

    names = {file.stem: str(file.relative_to(folder / "data")) for file in sorted(folder.glob("data/*/*.bin"))}
    stage = {"cmd": "false", "deps": ["data/${item}"], "outs": [{"output/${item}": {"cache": False}}]}
    done = {f"one@{key}": {"cmd": "false", "deps": record(f"data/{name}"), "outs": record(f"output/{name}")} for key, name in names.items()}
    call(["dvc", "init", "--no-scm"], folder, env)
    (folder / "dvc.yaml").write_text(json.dumps({"stages": {"one": {"foreach": names, "do": stage}}}, indent=1))
    (folder / "dvc.lock").write_text(json.dumps({"schema": "2.0", "stages": done}, indent=1))
    call(["dvc", "status"], folder, env)


def few_files(workspace, folder):
    count, env = workspace.size(900, 3), quiet_environment(workspace.scratch)
    adopted(workspace, folder, count, 4096, 6, "stat")
    (folder / "Snakefile").write_text(SNAKEFILE)
    (folder / "dodo.py").write_text(DODO)
    call([*SCRIPT, "mtime", "data"], folder)
    if shutil.which("doit"):
        call(["doit", "reset-dep"], folder)
    if shutil.which("dvc"):
        record_for_dvc(folder, env)
    peers = {
        "`make -r`": ["make", "-r"], "the script": [*SCRIPT, "mtime", "data"], "doit": ["doit"],
        "Snakemake": ["snakemake", "--cores", "all", "--quiet"], "DVC": ["dvc", "status", "--quiet"]}
    return race(workspace, f"{count} unchanged files, by `stat`", folder, apply("stat"), peers)


def many_files(workspace, folder):
    count = workspace.size(100_000, 50)
    adopted(workspace, folder, count, 4096, 100, "stat")
    title = f"{count:,} unchanged files of 4 KiB, "
    read = race(workspace, title + "all read", folder, apply("hash"), {"the script": [*SCRIPT, "hash", "data"]})
    names = (file.relative_to(folder / "data") for file in folder.glob("data/*/*"))
    (folder / "build.ninja").write_text(NINJA_RULE + "".join(f"build output/{name}: one data/{name}\n" for name in names))
    peers = {"`make -r`": ["make", "-r"], "ninja": ["ninja"], "the script": [*SCRIPT, "mtime", "data"]}
    return race(workspace, title + "by `stat`", folder, apply("stat"), peers) + read


def on_a_share(workspace, folder):
    count, (share, backing) = workspace.size(2000, 20), workspace.share()
    adopted(workspace, folder, count, 4096, 40, "mtime", share, backing)
    # The script's first run is on what the share serves, where that is quicker.
    with workspace.folder() as other:
        (other / "data").symlink_to(backing)
        call([*SCRIPT, "mtime", "data"], other)
        shutil.move(other / "manifest.json", folder)
    peers = {"`make -r`": ["make", "-r"], "the script": [*SCRIPT, "mtime", "data"]}
    return race(workspace, f"{count:,} unchanged files on a share, by `mtime`", folder, apply("mtime"), peers, 2, workspace.let_cached_stamps_expire)


def tiny_commands(workspace, folder):
    count, jobs = workspace.size(3000, 10), len(os.sched_getaffinity(0))
    fill(folder / "data", count, 4096, 1)
    (folder / "stet.toml").write_text(COPY_JOB)
    (folder / "Makefile").write_text(MAKEFILE.format(command="cp"))
    peers = {"`xargs -P`": ["sh", "-c", f"ls data/d0 | xargs -P{jobs} -I@ cp data/d0/@ output/d0/@"], "`make -rj`": ["make", "-r", f"-j{jobs}"]}
    return [result for how, trace in (("untraced", "false"), ("traced", "true")) for result in race(
        workspace, f"{count:,} new files, each through `cp`, {how}", folder, [*apply("hash"), f"--trace={trace}"], peers, 2, lambda: forget(folder, "output/d0"))]


def copied_once(workspace, folder, title, job):
    (folder / "stet.toml").write_text(job)
    peer = {"`cp -r`, then `sync`": ["sh", "-c", "cp -r data output && sync -f output"]}
    return race(workspace, title, folder, apply("hash"), peer, before=lambda: forget(folder))


def large_outputs(workspace, folder):
    count, each = workspace.size((32, 64 << 20), (2, 1 << 20))
    fill(folder / "data", count, each, 1)
    return copied_once(workspace, folder, f"{count} new files, {size(count * each)}, each through `cp`", COPY_JOB)


def folder_output(workspace, folder):
    count = workspace.size(3000, 10)
    fill(folder / "data", count, 4096, 1)
    return copied_once(workspace, folder, f"A new folder of {count:,} files, through `cp -r`", COPY_JOB.replace('"cp"', '"cp", "-r"') + 'include = "*/"\n')


def peers(workspace):
    results = []
    for each in big_file, all_read, few_files, many_files, on_a_share, tiny_commands, large_outputs, folder_output:
        try:
            with workspace.folder() as folder:
                results += each(workspace, folder)
        except Skipped as missing:
            print(f"skipped {each.__name__}: {missing}", flush=True)
    programs = [name for name in ("b2sum", "b3sum", "make", "ninja", "doit", "snakemake", "dvc", "python3") if shutil.which(name)]
    versions = ", ".join(f"{name} {version(name, quiet_environment(workspace.scratch))}" for name in programs)
    image = "images/races.svg"
    return Section(
        f"### Against its peers\n\n![The last column of the table below, as bars]({image})\n\n" + table(
            ["Race", "Peer", "stet", "Peer's time", "Peer's over stet's"],
            [(each.race, each.peer, seconds(each.ours), seconds(each.theirs), figure(each.ratio)) for each in results], left=2)
        + f"\nWhole processes, on a warm cache unless a race says otherwise. Each time is the best of two or three turns; a peer that takes over {SLOW_SECONDS} s has one.\n"
        f"The script is `benchmarks/tools/by_hand.py`. DVC runs `dvc status`, with a stage for each file. Versions: {versions}.\n",
        images={image: chart.draw(results)})
