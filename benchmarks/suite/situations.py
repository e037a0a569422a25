"""Puts each tool through things that happen to a nightly job. A situation's docstring is its title.

peers.py says how each tool is set up. Each project is a git repository that holds the inputs, the scripts, the job files and DVC's
lock file, and no outputs.
"""
import os
import shutil
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from .workspace import Workspace, call, installed, need, version
from .pages import Section, table
from .peers import Tool, quiet_environment, tools
from .project import NAMES, STALE, Project

SHP = "data/a.shp"


def unchanged(job: Project) -> str:
    """Nothing changed"""
    return job.judge([])


def edited(job: Project) -> str:
    """An input is edited"""
    job.edit(SHP, "as it was", "edited")
    return job.judge(["a"])


def edited_keeping_size_and_mtime(job: Project) -> str:
    """An edit keeps size and mtime"""
    before = (job.root / SHP).stat()
    job.edit(SHP, "was", "now")
    os.utime(job.root / SHP, ns=(before.st_atime_ns, before.st_mtime_ns))
    return job.judge(["a"])


def restored(job: Project) -> str:
    """An older backup replaces an input"""
    job.edit(SHP, "as it was", "last week")
    os.utime(job.root / SHP, (time.time() - 7 * 86400,) * 2)
    return job.judge(["a"])


def touched(job: Project) -> str:
    """An input is only touched"""
    job.edit(SHP, "", "")
    return job.judge([])


def sidecar_edited(job: Project) -> str:
    """Only the `.dbf` changes"""
    job.edit("data/a.dbf", "as it was", "edited")
    return job.judge(["a"])


def edited_meanwhile(job: Project) -> str:
    """An input changes during its command"""
    job.edit(SHP, "as it was", "edited")
    process = job.start_and_pause(1)
    with open(job.root / SHP, "a") as file:
        file.write("more\n")
    process.wait()
    return job.judge(["a"])


def script_changed(job: Project) -> str:
    """The script changes"""
    job.edit("work.sh", "first version", "second version")
    return job.judge(NAMES)


def script_commented(job: Project) -> str:
    """The script gains a comment"""
    job.edit("work.sh", "text=", "# Both parts.\ntext=")
    return job.judge([])


def parameter_changed(job: Project) -> str:
    """A parameter changes"""
    job.set_level("high")
    return job.judge(NAMES)


def parameter_restored(job: Project) -> str:
    """A parameter goes back"""
    job.set_level("high")
    job.prepare()
    job.set_level("low")
    return job.judge_merge([], False)


def branch_restored(job: Project) -> str:
    """A git branch goes back"""
    job.commit()
    job.git("switch", "--create", "other")
    job.edit("work.sh", "first version", "second version")
    job.edit(SHP, "as it was", "edited")
    job.delete_input("c")
    job.prepare()
    job.commit()
    job.git("switch", "main")
    return job.judge_merge([], False)


def branch_restored_with_shared_cache(job: Project) -> str:
    """A git branch goes back (shared cache)"""
    job.share_cache()
    return branch_restored(job)


def cloned(job: Project) -> str:
    """A colleague clones (shared cache)"""
    job.share_cache()
    job.commit()
    job.git("clone", ".", job.home / "clone")
    shutil.rmtree(job.root)
    job.root = job.home / "clone"
    for folder in "output", "merged":
        (job.root / folder).mkdir()
    return job.judge_merge([], False)


def killed(job: Project) -> str:
    """`kill -9` interrupts a write"""
    job.edit(SHP, "as it was", "edited")
    job.run_and_kill()
    verdict = job.judge(["a"])
    if verdict == "fails" and job.tool.unlock:
        call(job.tool.unlock, job.root, job.env)
        return "locked" if (verdict := job.judge(["a"])) == "right" else verdict
    return verdict


def command_failed(job: Project) -> str:
    """The command fails while writing"""
    good = job.output("a")
    job.edit(SHP, "as it was", "edited")
    job.hook.write_text("exit 1")
    if job.run():
        return "silent"
    left = job.output("a")
    verdict = job.judge(["a"])
    if verdict != "right" or left == good:
        return verdict
    return "missing" if left is None else "partial"


def output_deleted(job: Project) -> str:
    """An output is deleted"""
    (job.root / "output/a.txt").unlink()
    return job.judge(["a"])


def output_altered(job: Project) -> str:
    """An output is altered"""
    job.edit("output/a.txt", "as it was", "scribbled on")
    return job.judge(["a"])


def copied(job: Project) -> str:
    """The project is copied without mtimes"""
    # Copying in the order of the names leaves the script newer than the outputs.
    copy = job.home / "copy"
    copy.mkdir()
    for entry in sorted(job.root.iterdir()):
        time.sleep(0.02)
        call(["cp", "-r", entry, copy])
    shutil.rmtree(job.root)
    job.root = copy
    return job.judge([])


def input_deleted(job: Project) -> str:
    """An input is deleted"""
    job.delete_input("a")
    verdict = job.judge([])
    return "keeps" if verdict == "right" and job.output("a") else verdict


def unmounted(job: Project) -> str:
    """The source is unmounted"""
    (job.root / "data").rename(job.home / "away")
    (job.root / "data").mkdir()
    succeeded = job.run()
    (job.home / "away").replace(job.root / "data")
    verdict = job.judge([])
    return "silent" if succeeded and verdict == "right" else verdict


def import_edited(job: Project) -> str:
    """An imported module is edited"""
    job.edit("lib/heading.sh", "as it was", "edited")
    return job.judge(NAMES)


def other_module_edited(job: Project) -> str:
    """An unused module is edited"""
    job.edit("lib/unused.sh", "as it was", "edited")
    return job.judge([])


def include_edited(job: Project) -> str:
    """One input's include file is edited"""
    job.edit("parts/a.txt", "as it was", "edited")
    return job.judge(["a"])


def undeclared_edited(job: Project) -> str:
    """An undeclared table is edited"""
    job.write("table.csv", "as it was")
    job.edit("lib/heading.sh", '"as it was"', "$(cat table.csv)")
    job.run()
    job.edit("table.csv", "as it was", "edited")
    return job.judge(NAMES)


def member_edited(job: Project) -> str:
    """A merged input is edited"""
    job.edit(SHP, "as it was", "edited")
    return job.judge_merge(["a"], True)


def member_deleted(job: Project) -> str:
    """A merged input is deleted"""
    job.delete_input("a")
    return job.judge_merge([], True)


def same_output(job: Project) -> str:
    """An edit leaves the intermediate unchanged"""
    job.edit("data/a.shx", "as it was", "edited")
    return job.judge_merge(["a"], False)


def variable_changed(job: Project) -> str:
    """A variable that the script reads changes"""
    job.env["UNITS"] = "feet"
    return job.judge(NAMES)


def other_variable_changed(job: Project) -> str:
    """An unrelated variable changes"""
    job.env["EDITOR"] = "another editor"
    return job.judge([])


def undeclared_variable_changed(job: Project) -> str:
    """A module's undeclared variable changes"""
    job.env["REGION"] = "north"
    job.edit("lib/heading.sh", "as it was", "$REGION")
    job.prepare()
    job.env["REGION"] = "south"
    return job.judge(NAMES)


def hidden_variable_changed(job: Project) -> str:
    """An undeclared variable that only a compiled program reads changes"""
    # GNU du reads this variable, and no file of the project names it.
    job.env["DU_BLOCK_SIZE"] = "1024"
    job.edit("lib/heading.sh", '"as it was"', "$(du --apparent-size merge.sh)")
    job.prepare()
    job.env["DU_BLOCK_SIZE"] = "1"
    return job.judge(NAMES)


def program_upgraded(job: Project) -> str:
    """A program's upgrade changes results"""
    job.edit(job.program, "1.0", "2.0")
    job.edit(job.program, "plain", "bold")
    return job.judge(NAMES)


def program_upgraded_harmlessly(job: Project) -> str:
    """A program's upgrade changes no result"""
    job.edit(job.program, "1.0", "1.1")
    return job.judge([])


def library_upgraded(job: Project) -> str:
    """A library's upgrade changes results"""
    # The program prints the same version as before.
    job.edit(job.library, "roman", "italic")
    return job.judge(NAMES)


def glob_gained(job: Project) -> str:
    """The script's glob gains a file"""
    job.write("rules/third.txt", "the third rule\n")
    return job.judge(NAMES)


def glob_lost(job: Project) -> str:
    """The script's glob loses a file"""
    (job.root / "rules/second.txt").unlink()
    return job.judge(NAMES)


def glob_unmatched(job: Project) -> str:
    """A new file misses the script's glob"""
    job.write("rules/README.md", "One rule in each file.\n")
    return job.judge([])


def temporary_unchanged(job: Project) -> str:
    """Temporary intermediates: nothing changed"""
    job.make_outputs_temporary()
    return job.judge_temporary([], False)


def temporary_edited(job: Project) -> str:
    """Temporary intermediates: an input is edited"""
    job.make_outputs_temporary()
    job.edit(SHP, "as it was", "edited")
    # The merge needs all of its members again.
    return job.judge_temporary(NAMES, True)


def temporary_same_output(job: Project) -> str:
    """Temporary intermediates: an edit leaves them unchanged"""
    job.make_outputs_temporary()
    job.edit("data/a.shx", "as it was", "edited")
    return job.judge_temporary(["a"], False)


SITUATIONS = [
    unchanged, edited, edited_keeping_size_and_mtime, restored, touched, sidecar_edited, edited_meanwhile, script_changed, script_commented,
    parameter_changed, parameter_restored, branch_restored, branch_restored_with_shared_cache, cloned,
    killed, command_failed, output_deleted, output_altered, copied, input_deleted, unmounted,
    import_edited, other_module_edited, include_edited, undeclared_edited, member_edited, member_deleted, same_output,
    variable_changed, other_variable_changed, undeclared_variable_changed, hidden_variable_changed,
    program_upgraded, program_upgraded_harmlessly, library_upgraded, glob_gained, glob_lost, glob_unmatched,
    temporary_unchanged, temporary_edited, temporary_same_output]


def listed(titles: list[str]) -> str:
    return "; ".join(title[0].lower() + title[1:] for title in titles)


def describe(verdicts: dict[str, dict[str, str]]) -> str:
    """Takes each tool's verdicts by title. The table has the situations in which the tools differ, and sentences have the rest."""
    ours = verdicts["stet"]
    columns = {name: column for name, column in verdicts.items() if not name.startswith("stet ")}
    alike = [title for title in ours if all(column[title] == ours[title] for column in columns.values())]
    rows = [[title, *(column[title] for column in columns.values())] for title in ours if title not in alike]
    for label, verdict in ("Right", "right"), ("Stale", STALE):
        rows.append([f"**{label}, of all {len(ours)}**", *(str(list(column.values()).count(verdict)) for column in columns.values())])
    text: str = table(["Situation", *columns], rows, left=len(columns) + 1) + "\n"
    for verdict in dict.fromkeys(ours[title] for title in alike):
        text += f'- Every tool gets "{verdict}" when: {listed([title for title in alike if ours[title] == verdict])}.\n'
    for name, column in verdicts.items():
        if name not in columns:
            others = [f"{title} ({verdict})" for title, verdict in column.items() if verdict != ours[title]]
            text += f"- {name} gets the same results as stet{', except when ' + listed(others) if others else ''}.\n"
    return text


def run(workspace: Workspace) -> Section:
    need("git")
    present = [(program, tool) for program, tool in tools() if installed(program)]
    env = quiet_environment(workspace.scratch)

    def verdict(situation: Callable[[Project], str], tool: Tool) -> str:
        with workspace.folder() as home:
            return situation(Project(workspace, tool, home))

    # Under --brief stet is put through every situation, and its peers through only one.
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        cells = {tool.name: {
            str(situation.__doc__): pool.submit(verdict, situation, tool) if not workspace.brief or situation is edited or tool.name == "stet" else None
            for situation in SITUATIONS} for _, tool in present}
    verdicts = {name: {title: cell.result() if cell else "-" for title, cell in column.items()} for name, column in cells.items()}
    versions = {"Python" if program == sys.executable else tool.name.split()[0]: version(program, env) for program, tool in present}
    return Section(describe(verdicts) + "\nVersions: " + ", ".join(f"{name} {number}" for name, number in versions.items()) + ".\n")
