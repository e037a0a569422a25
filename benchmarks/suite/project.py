"""One tool's copy of the job in peers.py, and the check of what a run leaves there."""
import os
import signal
import subprocess
import sys
import time

from .workspace import call
from .peers import GITIGNORE, commit, quiet_environment

NAMES = {"a", "b", "c"}

# The hook lets a situation act once, after the command has read its input and begun its output.
WORK = """
basename "$1" .shp >> "$RUN_LOG"
. lib/heading.sh
text=$(cat "$1" "${1%.shp}.dbf" "parts/$(head -n 1 "${1%.shp}.shx")")
echo "first version, level $3, $heading" > "$2"
if [ -e "$HOOK" ]; then mv "$HOOK" "$HOOK.taken"; . "$HOOK.taken"; fi
echo "$text" >> "$2"
"""
MERGE = """
echo merge >> "$RUN_LOG"
out=$1; shift
cat "$@" > "$out"
"""


class Project:
    def __init__(self, workspace, tool, home):
        """Lays out the job, with files a day old, and runs it for the first time."""
        self.tool, self.home, self.root = tool, home, home / "job"
        self.log, self.hook = home / "log", home / "cache/hook"
        self.env = {**quiet_environment(workspace.scratch), "XDG_CACHE_HOME": str(self.hook.parent), "RUN_LOG": str(self.log), "HOOK": str(self.hook)}
        self.hook.parent.mkdir()
        # Snakemake has no private cache. It uses this folder only if it is given --cache.
        self.shared = home / "shared"
        self.shared.mkdir()
        self.env["SNAKEMAKE_OUTPUT_CACHE"] = str(self.shared)
        for folder in "data", "output", "merged", "lib", "parts":
            (self.root / folder).mkdir(parents=True)
        for name in NAMES:
            for extension in "shp", "shx", "dbf":
                self.write(f"data/{name}.{extension}", f"{name}.txt\n" + f"{name}.{extension} as it was\n" * 10_000)
            self.write(f"parts/{name}.txt", "a part as it was\n")
        for module in "heading", "unused":
            self.write(f"lib/{module}.sh", f'{module}="as it was"\n')
        self.write("work.sh", WORK)
        self.write("merge.sh", MERGE)
        self.write(".gitignore", GITIGNORE)
        self.set_level("low")
        for file in self.root.rglob("*"):
            os.utime(file, (time.time() - 86400,) * 2)
        self.git("init", "--initial-branch", "main")
        if tool.setup:
            call(tool.setup, self.root, self.env)
        if tool.trusts_ctime:
            # Without this wait the tool would read the new files again, and be right by luck.
            workspace.let_stamps_settle()
        self.prepare()

    def write(self, path, text):
        # File systems stamp by a coarse clock, and no person is quicker than this.
        time.sleep(0.02)
        (self.root / path).write_text(text)

    def edit(self, path, old, new):
        self.write(path, (self.root / path).read_text().replace(old, new))

    def delete_input(self, name):
        for file in self.root.glob(f"data/{name}.*"):
            file.unlink()

    def git(self, *words):
        time.sleep(0.02)
        call(["git", *words], self.root, self.env)

    def commit(self):
        commit(self.root, self.env)

    def share_cache(self):
        """Gives the tool a cache outside the project, if it can have one, and fills that by a run that redoes everything."""
        self.env["STET_CACHE"] = str(self.shared)
        if self.tool.share:
            call([*self.tool.share, self.shared], self.root, self.env)
        self.set_level("shared")
        self.prepare()

    def set_level(self, level):
        self.level = level
        for name, text in self.tool.files.items():
            if "@LEVEL@" in text or not (self.root / name).exists():
                self.write(name, text.replace("@LEVEL@", level))

    def start(self):
        self.log.write_text("")
        with open(self.home / "said", "w") as said:
            return subprocess.Popen(
                self.tool.command, cwd=self.root, env=self.env, stdin=subprocess.DEVNULL, stdout=said, stderr=said, start_new_session=True)

    def run(self):
        """Whether the tool reported success."""
        return self.start().wait() == 0

    def start_and_pause(self, seconds):
        """Returns the tool's process once the command has paused half way through its output."""
        waiting = self.home / "waiting"
        self.hook.write_text(f"touch '{waiting}'; sleep {seconds}")
        process = self.start()
        while not waiting.exists():
            if process.poll() is not None:
                sys.exit(f"{self.tool.name} never ran the command")
            time.sleep(0.05)
        return process

    def run_and_kill(self):
        """Kills the tool and its children while the command is half way through its output."""
        process = self.start_and_pause(60)
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()

    def output(self, name):
        file = self.root / f"output/{name}.txt"
        return file.read_text() if file.exists() else None

    def judge(self, needed):
        """Runs the tool, and compares its outputs with a full rebuild's. Only the inputs named need the command."""
        if not self.run():
            return "fails"
        ran = set(self.log.read_text().split()) - {"merge"}
        if any(self.output(shp.stem) != self._rebuilt(shp) for shp in self.root.glob("data/*.shp")):
            return "**stale**"
        return "redoes" if ran - set(needed) else "right"

    def prepare(self):
        """Runs the tool on the way to a situation. Every tool must get this run right, or the verdict would be about something else."""
        if (verdict := self.judge(NAMES)) != "right":
            sys.exit(f"{self.tool.name}, before the situation: {verdict}\n{(self.home / 'said').read_text()}")

    def judge_merge(self, needed, merge_needed):
        """As judge, and for the second step too."""
        verdict = self.judge(needed)
        whole = "".join(self._rebuilt(shp) for shp in sorted(self.root.glob("data/*.shp")))
        if verdict != "fails" and (self.root / "merged/all.txt").read_text() != whole:
            return "**stale**"
        return "redoes" if verdict == "right" and not merge_needed and "merge" in self.log.read_text().split() else verdict

    def _rebuilt(self, shp):
        fresh = self.home / "rebuilt"
        call(["sh", "work.sh", shp, fresh, self.level], self.root, {**self.env, "RUN_LOG": os.devnull, "HOOK": ""})
        return fresh.read_text()
