"""One small job, written for each tool as carefully as its manual teaches.

Each turns data/NAME.shp and its .shx and .dbf into output/NAME.txt by `sh work.sh IN OUT LEVEL`, where LEVEL is a parameter.
The script imports a module from lib/, and each input includes a file from parts/. A second step merges all outputs.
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
GITIGNORE = "/output\n/merged\n/.stet\n/.snakemake\n/.doit.db*\n/__pycache__\n/manifest.json\n"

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

MAKEFILE = """
LEVEL = @LEVEL@
.DELETE_ON_ERROR:
merged/all.txt: $(patsubst data/%.shp,output/%.txt,$(sort $(wildcard data/*.shp))) merge.sh
\tsh merge.sh $@.tmp $(filter output/%,$^)
\tmv $@.tmp $@
output/%.txt: data/%.shp data/%.shx data/%.dbf work.sh Makefile $(wildcard lib/* parts/*)
\tsh work.sh $< $@.tmp $(LEVEL)
\tmv $@.tmp $@
"""

SNAKEFILE = """
from glob import glob
MEMBERS = expand("output/{name}.txt", name=sorted(glob_wildcards("data/{name}.shp").name))
rule all:
    input: MEMBERS, "merged/all.txt"
rule merge:
    input: "merge.sh", members=MEMBERS
    output: "merged/all.txt"
    shell: "sh merge.sh {output} {input.members}"
rule one:
    input: multiext("data/{name}", ".shp", ".shx", ".dbf"), "work.sh", sorted(glob("lib/*") + glob("parts/*"))
    output: "output/{name}.txt"
    params: level="@LEVEL@"
    shell: "sh work.sh {input[0]} {output} {params.level}"
"""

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
      outs:
        - output/${item}.txt
  all:
    cmd: sh merge.sh merged/all.txt ${members}
    deps: [merge.sh, output]
    outs: [merged/all.txt]
"""

# DVC has no globs, so a nightly job lists the inputs for it.
DVC_NIGHT = """
echo "names: [$(ls data | sed -n 's/[.]shp$//p' | paste -sd, -)]" > names.yaml
echo "members: $(ls data | sed -n 's|\\(.*\\)[.]shp$|output/\\1.txt|p' | paste -sd' ' -)" >> names.yaml
exec dvc repro
"""

DODO = """
from pathlib import Path
from doit.tools import config_changed
LEVEL = "@LEVEL@"
def task_one():
    for shp in sorted(Path("data").glob("*.shp")):
        out = f"output/{shp.stem}.txt"
        yield {
            "name": shp.stem,
            "file_dep": [shp, shp.with_suffix(".shx"), shp.with_suffix(".dbf"), "work.sh", *Path("lib").iterdir(), *Path("parts").iterdir()],
            "targets": [out],
            "uptodate": [config_changed(LEVEL)],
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
        return stet(), Tool(name, [stet(), "apply", "--yes", "--check", check], {"stet.toml": STET}, trusts_ctime=check == "stat")

    def snakemake(name, *flags):
        command = ["snakemake", "--cores", "1"]
        return "snakemake", Tool(name, [*command, "--rerun-incomplete", *flags], {"Snakefile": SNAKEFILE}, unlock=[*command, "--unlock"])

    return [
        ours("stet", "hash"), ours("stet, `stat`", "stat"), ours("stet, `mtime`", "mtime"),
        ("make", Tool("make", ["make", "-r"], {"Makefile": MAKEFILE})),
        snakemake("Snakemake"), snakemake("Snakemake, `--cache`", "--cache", "one", "merge"),
        ("dvc", Tool("DVC", ["sh", "night.sh"], {"dvc.yaml": DVC_STAGES, "params.yaml": "level: @LEVEL@\n", "night.sh": DVC_NIGHT},
                     setup=["dvc", "init"], share=["dvc", "cache", "dir"])),
        ("doit", Tool("doit", ["doit"], {"dodo.py": DODO})),
        (sys.executable, Tool("A script", [sys.executable, TOOLS / "careful_job.py"], {"level": "@LEVEL@"})),
    ]
