"""Two pipelines of three steps, against make: one after an edit, and one whose items take uneven times."""
import time

from .workspace import call, fill, forget, stet, timed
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


def one_edit(workspace, folder):
    count = workspace.size(30_000, 12)
    lay_out(workspace, folder, count, workspace.size(300, 3), "make", "snake")
    (folder / "Makefile").write_text(MAKEFILE)
    (folder / "Snakefile").write_text(SNAKEFILE)
    peers = {"`make -r`": ["make", "-r"], "Snakemake": ["snakemake", "--cores", "all", "--quiet"]}
    results = race(workspace, f"{count:,} files, one edited", folder, apply("stat"), peers, 5, lambda: edit(folder))
    return results, min(alone(workspace, folder) for _ in range(workspace.size(5, 1)))


def uneven(workspace, folder):
    """Each input says how long each step sleeps over it. The slow ones are also the largest."""
    naps = workspace.size(["4 0.1 0.1 the largest", "0.1 2 0.1 large", *["0.1 0.1 0.1"] * 11], ["0 0 0"] * 3)
    (folder / "data").mkdir()
    for n, text in enumerate(naps):
        (folder / f"data/f{n:02}").write_text(text)
    (folder / "nap.sh").write_text('sleep "$(cut -d" " -f"$1" "$2")" && cp "$2" "$3"\n')
    job, makefile = "jobs = 2\n", "all: $(patsubst data/%,output/3/%,$(wildcard data/*))\n.SECONDARY:\n"
    for n in 1, 2, 3:
        source, key = ("data", 'src = "data"') if n == 1 else (f"output/{n - 1}", f'from = "s{n - 1}"')
        job += f'[steps.s{n}]\n{key}\nout = "output/{n}"\ncommand = "sh nap.sh {n} {{in}} {{out}}"\n'
        makefile += f"output/{n}/%: {source}/%\n\tsh nap.sh {n} $< $@\n"
    (folder / "stet.toml").write_text(job)
    (folder / "Makefile").write_text(makefile)
    return race(
        workspace, f"{len(naps)} new files, uneven", folder, apply("hash"), {"`make -rj2`": ["make", "-rj2"]}, 2,
        lambda: forget(folder, "output/1", "output/2", "output/3"))


def run(workspace):
    with workspace.folder() as folder:
        results, first = one_edit(workspace, folder)
    with workspace.folder() as folder:
        results += uneven(workspace, folder)
    rows = [(each.race, each.peer, seconds(each.ours), seconds(each.theirs), figure(each.ratio)) for each in results]
    return Section(
        "### Pipelines\n\n" + table(["Race", "Peer", "stet", "Peer's time", "Peer's over stet's"], rows, left=2)
        + f"\nIn the first race, three steps copy the files, join them by folder, and join those. The first step alone takes {seconds(first)}.\n"
        "In the second, the commands of three steps only sleep, two at once. One input is slow in the first step, and another in the second.\n")
