"""One small job, written for each tool as carefully as its manual teaches.

Each turns data/NAME.shp and its .shx and .dbf into output/NAME.txt by `sh work.sh IN OUT LEVEL`, where LEVEL is a parameter.
The script imports a module from lib/, and each input includes a file from parts/. The script also reads the variable UNITS
and the files rules/*.txt, and runs `banner`, a program that is installed outside the project. A second step merges all outputs.

stet is told only the commands and the parameter. Every peer is also told of the sidecars, the scripts, the variable, the rules, the
version of `banner`, and all of lib/ and parts/. Naming single files of those two folders would spare needless work, but would go
stale when an import is added. make, doit and the script write to a temporary name.
"""
import os
import sys
from typing import NamedTuple

from .workspace import TOOLS, call, stet


class Tool(NamedTuple):
    name: str
    command: list
    files: dict  # Its job files, in which @LEVEL@ stands for the parameter.
    setup: list = []  # Run once, before the first run.
    unlock: list = []  # What its manual says to run after a crash.
    share: list = []  # Run with a folder's path, to make that folder its cache. The others take it from a variable.
    temporary: dict = {}  # The edits of its job file that make the first step's outputs temporary, if it has such a feature.
    trusts_ctime: bool = False


def quiet_environment(scratch):
    """Keeps the tools' caches in the scratch folder, DVC off the network, and the user's settings away from git."""
    config = scratch / "dvc-config"
    if not config.exists():
        config.mkdir()
        (config / "config").write_text("[core]\nanalytics = false\ncheck_update = false\n")
    return {**os.environ, "DVC_NO_ANALYTICS": "1", "DVC_GLOBAL_CONFIG_DIR": str(config),
            "DVC_SITE_CACHE_DIR": str(scratch / "dvc-site"), "XDG_CACHE_HOME": str(scratch / "cache"),
            "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}


def commit(folder, env):
    call(["git", "add", "--all"], folder, env)
    call(["git", "-c", "user.name=benchmark", "-c", "user.email=", "commit", "--message", "Change the job"], folder, env)


# Outputs and the tools' own records stay out of git. DVC's lock file goes in, as its manual says.
GITIGNORE = "/output\n/merged\n/.stet\n/.snakemake\n/.doit.db*\n/__pycache__\n/manifest.json\n/*.stamp\n"

# With "delete", the results of a deleted input also leave the private cache. So they are redone when a git branch brings it back.
STET = """
on-delete = "delete"
# The hook is how a situation acts, and is no part of the job.
depends = ["!**/cache/hook*"]
[steps.all]
from = "one"
group = "all.txt"
out = "merged"
command = ["sh", "merge.sh", "{out}", "{in}"]
[steps.one]
src = "data"
include = ["*.shp"]
out = "output"
out-name = "{stem}.txt"
command = ["sh", "work.sh", "{in}", "{out}", "{level}"]
params = { level = "@LEVEL@" }
"""

# make compares only mtimes, so values and lists of names go into stamp files, which are rewritten when their text changes.
MAKEFILE = """
LEVEL = @LEVEL@
MEMBERS := $(patsubst data/%.shp,output/%.txt,$(sort $(wildcard data/*.shp)))
stamp = $(shell echo '$2' | cmp -s - $1.stamp || echo '$2' > $1.stamp)$1.stamp
SETTINGS := $(call stamp,settings,$(UNITS) $(shell banner --version) $(sort $(wildcard rules/*.txt)))
.DELETE_ON_ERROR:
merged/all.txt: $(MEMBERS) merge.sh $(call stamp,members,$(MEMBERS))
\tsh merge.sh $@.tmp $(filter output/%,$^)
\tmv $@.tmp $@
$(MEMBERS): output/%.txt: data/%.shp data/%.shx data/%.dbf work.sh Makefile $(SETTINGS) $(wildcard lib/* parts/* rules/*.txt)
\tsh work.sh $< $@.tmp $(LEVEL)
\tmv $@.tmp $@
"""

# Snakemake runs a job again when its params change, and `envvars` only demands that a variable is set. Version 7 compares the
# checksums of files under 100 kB, and these inputs have 160 kB. It has no cache unless it is given --cache, which turns each output
# into a link into the cache. An edit of an output then changes the cached result too.
SNAKEFILE = """
import os
from glob import glob
envvars: "UNITS"
BANNER = shell("banner --version", read=True)
MEMBERS = expand("output/{name}.txt", name=sorted(glob_wildcards("data/{name}.shp").name))
rule all:
    input: MEMBERS, "merged/all.txt"
rule merge:
    input: "merge.sh", members=MEMBERS
    output: "merged/all.txt"
    shell: "sh merge.sh {output} {input.members}"
rule one:
    input: multiext("data/{name}", ".shp", ".shx", ".dbf"), "work.sh", sorted(glob("lib/*") + glob("parts/*") + glob("rules/*.txt"))
    output: "output/{name}.txt"
    params: level="@LEVEL@", units=os.environ["UNITS"], banner=BANNER
    shell: "sh work.sh {input[0]} {output} {params.level}"
"""

# DVC's run cache is on by default, and `dvc cache dir` shares it.
DVC_STAGES = """
vars:
  - names.yaml
stages:
  one:
    foreach: ${names}
    do:
      cmd: sh work.sh data/${item}.shp output/${item}.txt ${level}
      deps:
        - data/${item}.shp
        - data/${item}.shx
        - data/${item}.dbf
        - work.sh
        - lib
        - parts
        - rules
      params:
        - settings.yaml: [units, banner]
      outs:
        - output/${item}.txt
  all:
    cmd: sh merge.sh merged/all.txt ${members}
    deps: [merge.sh, output]
    outs: [merged/all.txt]
"""

# DVC has no globs and reads no variables, so a nightly job lists the inputs for it, and writes the other values into a file of params.
DVC_NIGHT = """
echo "names: [$(ls data | sed -n 's/[.]shp$//p' | paste -sd, -)]" > names.yaml
echo "members: $(ls data | sed -n 's|\\(.*\\)[.]shp$|output/\\1.txt|p' | paste -sd' ' -)" >> names.yaml
printf 'units: %s\\nbanner: "%s"\\n' "$UNITS" "$(banner --version)" > settings.yaml
exec dvc repro
"""

DODO = """
import os
from pathlib import Path
from subprocess import getoutput
from doit.tools import config_changed
LEVEL = "@LEVEL@"
def task_one():
    shared = ["work.sh", *Path("lib").iterdir(), *Path("parts").iterdir(), *Path("rules").glob("*.txt")]
    settings = {"level": LEVEL, "units": os.environ["UNITS"], "banner": getoutput("banner --version")}
    for shp in sorted(Path("data").glob("*.shp")):
        out = f"output/{shp.stem}.txt"
        yield {
            "name": shp.stem,
            "file_dep": [shp, shp.with_suffix(".shx"), shp.with_suffix(".dbf"), *shared],
            "targets": [out],
            "uptodate": [config_changed(settings)],
            "actions": [f"sh work.sh {shp} {out}.tmp {LEVEL} && mv {out}.tmp {out}"],
        }
def task_all():
    members = [f"output/{shp.stem}.txt" for shp in sorted(Path("data").glob("*.shp"))]
    return {
        "file_dep": ["merge.sh", *members],
        "targets": ["merged/all.txt"],
        "actions": [f"sh merge.sh merged/all.tmp {' '.join(members)} && mv merged/all.tmp merged/all.txt"],
    }
"""


def tools():
    """Each tool, with the program that it needs."""
    def ours(name, check):
        return stet(), Tool(name, [stet(), "apply", "--yes", "--check", check], {"stet.toml": STET},
                            temporary={"[steps.one]": "[steps.one]\ntemporary = true"}, trusts_ctime=check == "stat")

    def snakemake(name, *flags):
        command = ["snakemake", "--cores", "1"]
        return "snakemake", Tool(name, [*command, "--rerun-incomplete", *flags], {"Snakefile": SNAKEFILE}, unlock=[*command, "--unlock"],
                                 temporary={"input: MEMBERS, ": "input: ", 'output: "output/{name}.txt"': 'output: temp("output/{name}.txt")'})

    return [
        ours("stet", "hash"), ours("stet `--check stat`", "stat"), ours("stet `--check mtime`", "mtime"),
        ("make", Tool("make", ["make", "-r"], {"Makefile": MAKEFILE}, temporary={".DELETE_ON_ERROR:": ".DELETE_ON_ERROR:\n.INTERMEDIATE: $(MEMBERS)"})),
        snakemake("Snakemake"), snakemake("Snakemake `--cache`", "--cache", "one", "merge"),
        ("dvc", Tool("DVC", ["sh", "night.sh"], {"dvc.yaml": DVC_STAGES, "params.yaml": "level: @LEVEL@\n", "night.sh": DVC_NIGHT},
                     setup=["dvc", "init"], share=["dvc", "cache", "dir"])),
        ("doit", Tool("doit", ["doit"], {"dodo.py": DODO})),
        (sys.executable, Tool("A script", [sys.executable, TOOLS / "careful_job.py"], {"level": "@LEVEL@"})),
    ]
