"""One pipeline of three steps: against make and Snakemake after one edit, and its memory for a million inputs."""
import time

from .workspace import call, fill, stet, timed
from .pages import Section, figure, seconds, table
from .peers import quiet_environment
from .races import apply, race

JOB = """
[steps.copy]
src = "data"
out = "copy"
command = ["cp", "{in}", "{out}"]
[steps.join]
from = "copy"
group = "{dir}"
out = "join"
stdout = true
command = ["cat", "{in}"]
[steps.all]
from = "join"
group = "all"
out = "all"
stdout = true
command = ["cat", "{in}"]
"""
MAKEFILE = """
make/all/all: $(patsubst data/%,make/join/%,$(wildcard data/*))
\tcat $^ > $@
.SECONDARY:
.SECONDEXPANSION:
make/join/%: $$(subst data/,make/copy/,$$(wildcard data/$$*/*))
\tcat $^ > $@
make/copy/%: data/%
\tcp $< $@
"""
SNAKEFILE = """
from os import listdir
rule all:
    input: expand("snake/join/{folder}", folder=sorted(listdir("data")))
    output: "snake/all/all"
    shell: "cat {input} > {output}"
rule join:
    input: lambda w: [f"snake/copy/{w.folder}/{name}" for name in sorted(listdir(f"data/{w.folder}"))]
    output: "snake/join/{folder}"
    shell: "cat {input} > {output}"
rule copy:
    input: "data/{folder}/{name}"
    output: "snake/copy/{folder}/{name}"
    shell: "cp {input} {output}"
"""


def lay_out(workspace, folder, count, folders, *copies):
    """Inputs, and the outputs of all steps for stet and in each of the named folders. Each step's are newer than its inputs."""
    fill(folder / "data", count, 8, folders)
    for top in folder, *(folder / name for name in copies):
        fill(top / "copy", count, 8, folders, age=1800)
        # The first run tries an item of each step, so the outputs are what the commands make.
        for step, groups in ("join", {each.name: each for each in (top / "copy").iterdir()}), ("all", {"all": top / "join"}):
            (top / step).mkdir()
            for name, members in groups.items():
                (top / step / name).write_bytes(b"".join(member.read_bytes() for member in sorted(members.iterdir())))
    (folder / "stet.toml").write_text(JOB)
    workspace.let_stamps_settle()
    call([stet(), "adopt", "--quiet", "--check", "stat"], folder)
    call([stet(), "apply", "--quiet", "--check", "stat"], folder)


def edit(folder):
    time.sleep(0.02)
    (folder / "data/d0/f0.bin").write_text(str(time.time()))


def alone(workspace, folder):
    """The seconds of the first step alone, which no saving in the later ones can go below."""
    edit(folder)
    return timed([*apply("stat"), "--step", "copy"], folder, quiet_environment(workspace.scratch)).seconds


def run(workspace):
    count, many = workspace.size((30_000, 1_000_000), (12, 24))
    with workspace.folder() as folder:
        lay_out(workspace, folder, count, workspace.size(300, 3), "make", "snake")
        (folder / "Makefile").write_text(MAKEFILE)
        (folder / "Snakefile").write_text(SNAKEFILE)
        peers = {"`make -r`": ["make", "-r"], "Snakemake": ["snakemake", "--cores", "all", "--quiet"]}
        results = race(workspace, "", folder, apply("stat"), peers, 5, lambda: edit(folder))
        first = min(alone(workspace, folder) for _ in range(workspace.size(5, 1)))
    with workspace.folder() as folder:
        lay_out(workspace, folder, many, workspace.size(1000, 3))
        edit(folder)
        large = timed(apply("stat"), folder, quiet_environment(workspace.scratch))
    return Section(
        f"### A pipeline\n\nThree steps copy {count:,} files, join them by folder, and join those. One input is edited.\n\n"
        + table(["Peer", "stet", "Peer's time", "Peer's over stet's"], [(each.peer, seconds(each.ours), seconds(each.theirs), figure(each.ratio)) for each in results])
        + f"\nThe first step alone takes {seconds(first)}. With {many:,} inputs, all three take {seconds(large.seconds)} and {large.mib:.0f} MiB.\n")
