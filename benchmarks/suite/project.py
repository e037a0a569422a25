"""One tool's copy of the job in peers.py, and the check of what a run leaves there."""
import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Optional, Union

from .workspace import Workspace, call
from .peers import GITIGNORE, Tool, commit, quiet_environment

NAMES = {"a", "b", "c"}
STALE = "**stale**"

# The hook lets a situation act once, after the command has read its input and begun its output.
WORK = """
basename "$1" .shp >> "$RUN_LOG"
. lib/heading.sh
text=$(cat "$1" "${1%.shp}.dbf" "parts/$(head -n 1 "${1%.shp}.shx")" rules/*.txt)
echo "first version, level $3, $heading, $UNITS, $(banner)" > "$2"
if [ -e "$HOOK" ]; then mv "$HOOK" "$HOOK.taken"; . "$HOOK.taken"; fi
echo "$text" >> "$2"
"""
MERGE = """
echo merge >> "$RUN_LOG"
out=$1; shift
cat "$@" > "$out"
"""
# The program and its library lie outside the project and outside the system's folders, as those of a conda environment do.
BANNER = """#!/bin/sh
if [ "$1" = --version ]; then echo "banner 1.0"; exit; fi
. "${0%/*}/../lib/font.sh"
echo "plain banner in $font"
"""


class Project:
    def __init__(self, workspace: Workspace, tool: Tool, home: Path) -> None:
        """Lays out the job, with files a day old, and runs it for the first time."""
        self.tool, self.home, self.root = tool, home, home / "job"
        self.log, self.hook = home / "log", home / "cache/hook"
        self.env = {**quiet_environment(workspace.scratch), "XDG_CACHE_HOME": str(self.hook.parent), "RUN_LOG": str(self.log), "HOOK": str(self.hook)}
        self.hook.parent.mkdir()
        self.env.update(UNITS="metres", PATH=f"{home}/opt/bin:{self.env['PATH']}")
        self.program, self.library = home / "opt/bin/banner", home / "opt/lib/font.sh"
        for file, text in (self.program, BANNER), (self.library, "font=roman\n"):
            file.parent.mkdir(parents=True)
            file.write_text(text)
        self.program.chmod(0o755)
        # Snakemake has no private cache. It uses this folder only if it is given --cache.
        self.shared = home / "shared"
        self.shared.mkdir()
        self.env["SNAKEMAKE_OUTPUT_CACHE"] = str(self.shared)
        for folder in "data", "output", "merged", "lib", "parts", "rules":
            (self.root / folder).mkdir(parents=True)
        for name in NAMES:
            for extension in "shp", "shx", "dbf":
                self.write(f"data/{name}.{extension}", f"{name}.txt\n" + f"{name}.{extension} as it was\n" * 10_000)
            self.write(f"parts/{name}.txt", "a part as it was\n")
        for module in "heading", "unused":
            self.write(f"lib/{module}.sh", f'{module}="as it was"\n')
        for rule in "first", "second":
            self.write(f"rules/{rule}.txt", f"the {rule} rule\n")
        self.write("work.sh", WORK)
        self.write("merge.sh", MERGE)
        self.write(".gitignore", GITIGNORE)
        self.set_level("low")
        for file in home.rglob("*"):
            os.utime(file, (time.time() - 86400,) * 2)
        self.git("init", "--initial-branch", "main")
        if tool.setup:
            call(tool.setup, self.root, self.env)
        if tool.trusts_ctime:
            # Without this wait the tool would read the new files again, and be right by luck.
            workspace.let_stamps_settle()
        self.prepare()

    def write(self, path: Union[str, Path], text: str) -> None:
        # File systems stamp by a coarse clock, and no person is quicker than this.
        time.sleep(0.02)
        (self.root / path).write_text(text)

    def edit(self, path: Union[str, Path], old: str, new: str) -> None:
        self.write(path, (self.root / path).read_text().replace(old, new))

    def delete_input(self, name: str) -> None:
        for file in self.root.glob(f"data/{name}.*"):
            file.unlink()

    def git(self, *words: Union[str, Path]) -> None:
        time.sleep(0.02)
        call(["git", *words], self.root, self.env)

    def commit(self) -> None:
        commit(self.root, self.env)

    def share_cache(self) -> None:
        """Gives the tool a cache outside the project, if it can have one, and fills that by a run that redoes everything."""
        self.env["STET_CACHE"] = str(self.shared)
        if self.tool.share:
            call([*self.tool.share, self.shared], self.root, self.env)
        self.set_level("shared")
        self.prepare()

    def make_outputs_temporary(self) -> None:
        """Has the tool remove the first step's outputs once they are merged, if it can, and redoes everything in that way."""
        self.set_level("temporary")
        for old, new in self.tool.temporary.items():
            self.edit(next(iter(self.tool.files)), old, new)
        for file in self.root.glob("output/*.txt"):
            file.unlink()
        self._expect(self._judge_merged(NAMES, True) if self.run() else "fails")

    def set_level(self, level: str) -> None:
        self.level = level
        for name, text in self.tool.files.items():
            if "@LEVEL@" in text or not (self.root / name).exists():
                self.write(name, text.replace("@LEVEL@", level))

    def start(self) -> "subprocess.Popen[bytes]":
        self.log.write_text("")
        with open(self.home / "said", "w") as said:
            return subprocess.Popen(
                self.tool.command, cwd=self.root, env=self.env, stdin=subprocess.DEVNULL, stdout=said, stderr=said, start_new_session=True)

    def run(self) -> bool:
        """Whether the tool reported success."""
        return self.start().wait() == 0

    def start_and_pause(self, seconds: int) -> "subprocess.Popen[bytes]":
        """Returns the tool's process once the command has paused half way through its output."""
        waiting = self.home / "waiting"
        self.hook.write_text(f"touch '{waiting}'; sleep {seconds}")
        process = self.start()
        while not waiting.exists():
            if process.poll() is not None:
                sys.exit(f"{self.tool.name} never ran the command")
            time.sleep(0.05)
        return process

    def run_and_kill(self) -> None:
        """Kills the tool and its children while the command is half way through its output."""
        process = self.start_and_pause(60)
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()

    def output(self, name: str) -> Optional[str]:
        file = self.root / f"output/{name}.txt"
        return file.read_text() if file.exists() else None

    def judge(self, needed: Iterable[str]) -> str:
        """Runs the tool, and compares its outputs with a full rebuild's. Only the inputs named need the command."""
        if not self.run():
            return "fails"
        if any(self.output(shp.stem) != self._rebuilt(shp) for shp in self.root.glob("data/*.shp")):
            return STALE
        return self._judge_work({*needed, "merge"})

    def prepare(self) -> None:
        """Runs the tool on the way to a situation."""
        self._expect(self.judge(NAMES))

    def judge_merge(self, needed: Iterable[str], merge_needed: bool) -> str:
        """As judge, and for the second step too."""
        verdict = self.judge(needed)
        return verdict if verdict in ("fails", STALE) else self._judge_merged(needed, merge_needed)

    def judge_temporary(self, needed: Iterable[str], merge_needed: bool) -> str:
        """As judge_merge, but the first step's outputs must be gone, also from any cache."""
        verdict = self._judge_merged(needed, merge_needed) if self.run() else "fails"
        if verdict in ("fails", STALE):
            return verdict
        output = self._rebuilt(self.root / "data/b.shp").encode()
        files = [file for folder in (self.root, self.shared) for file in folder.rglob("*") if file.is_file()]
        return "keeps" if any(file.read_bytes() == output for file in files) else verdict

    def _expect(self, verdict: str) -> None:
        """Every tool must get a preparing run right, or the verdict would be about something else."""
        if verdict != "right":
            sys.exit(f"{self.tool.name}, before the situation: {verdict}\n{(self.home / 'said').read_text()}")

    def _judge_merged(self, needed: Iterable[str], merge_needed: bool) -> str:
        whole = "".join(self._rebuilt(shp) for shp in sorted(self.root.glob("data/*.shp")))
        if (self.root / "merged/all.txt").read_text() != whole:
            return STALE
        return self._judge_work({*needed, "merge"} if merge_needed else set(needed))

    def _judge_work(self, needed: set[str]) -> str:
        return "redoes" if set(self.log.read_text().split()) - needed else "right"

    def _rebuilt(self, shp: Path) -> str:
        fresh = self.home / "rebuilt"
        call(["sh", "work.sh", shp, fresh, self.level], self.root, {**self.env, "RUN_LOG": os.devnull, "HOOK": ""})
        return fresh.read_text()
