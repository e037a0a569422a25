"""Puts each tool through things that happen to a nightly job. A situation's first line is its title."""
import os
import shutil
import sys
import time
from concurrent.futures import ThreadPoolExecutor

from .workspace import call, installed, need, version
from .pages import Section, table
from .peers import quiet_environment, tools
from .project import NAMES, Project

SHP = "data/a.shp"


def unchanged(job):
    """Nothing changed"""
    return job.judge([])


def edited(job):
    """An input is edited"""
    job.edit(SHP, "as it was", "edited")
    return job.judge(["a"])


def edited_keeping_size_and_mtime(job):
    """An edit keeps size and mtime"""
    before = (job.root / SHP).stat()
    job.edit(SHP, "was", "now")
    os.utime(job.root / SHP, ns=(before.st_atime_ns, before.st_mtime_ns))
    return job.judge(["a"])


def restored(job):
    """An older file is restored, with its mtime"""
    job.edit(SHP, "as it was", "last week")
    os.utime(job.root / SHP, (time.time() - 7 * 86400,) * 2)
    return job.judge(["a"])


def touched(job):
    """An input is only touched"""
    job.edit(SHP, "", "")
    return job.judge([])


def sidecar_edited(job):
    """Only the `.dbf` changes"""
    job.edit("data/a.dbf", "as it was", "edited")
    return job.judge(["a"])


def edited_meanwhile(job):
    """An input is edited while it is processed"""
    job.edit(SHP, "as it was", "edited")
    process = job.start_and_pause(1)
    with open(job.root / SHP, "a") as file:
        file.write("more\n")
    process.wait()
    return job.judge(["a"])


def script_changed(job):
    """The script changes"""
    job.edit("work.sh", "first version", "second version")
    return job.judge(NAMES)


def script_commented(job):
    """The script gains a comment"""
    job.edit("work.sh", "text=", "# Both parts.\ntext=")
    return job.judge([])


def parameter_changed(job):
    """A parameter changes"""
    job.set_level("high")
    return job.judge(NAMES)


def parameter_restored(job):
    """A parameter goes back to an earlier value"""
    job.set_level("high")
    job.prepare()
    job.set_level("low")
    return job.judge_merge([], False)


def branch_restored(job):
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


def branch_restored_with_shared_cache(job):
    """A git branch goes back, with a shared cache"""
    job.share_cache()
    return branch_restored(job)


def cloned(job):
    """A colleague clones the project, with a shared cache"""
    job.share_cache()
    job.commit()
    job.git("clone", ".", job.home / "clone")
    shutil.rmtree(job.root)
    job.root = job.home / "clone"
    for folder in "output", "merged":
        (job.root / folder).mkdir()
    return job.judge_merge([], False)


def killed(job):
    """`kill -9` in the middle of a write"""
    job.edit(SHP, "as it was", "edited")
    job.run_and_kill()
    verdict = job.judge(["a"])
    if verdict == "fails" and job.tool.unlock:
        call(job.tool.unlock, job.root, job.env)
        return job.judge(["a"]) + ", once unlocked"
    return verdict


def command_failed(job):
    """The command fails in the middle of a write"""
    good = job.output("a")
    job.edit(SHP, "as it was", "edited")
    job.hook.write_text("exit 1")
    if job.run():
        return "reports success"
    left = job.output("a")
    verdict = job.judge(["a"])
    if verdict != "right" or left == good:
        return verdict
    return "no output until the next run" if left is None else "half an output until the next run"


def output_deleted(job):
    """An output is deleted"""
    (job.root / "output/a.txt").unlink()
    return job.judge(["a"])


def output_altered(job):
    """An output is altered"""
    job.edit("output/a.txt", "as it was", "scribbled on")
    return job.judge(["a"])


def copied(job):
    """The project is copied, without its mtimes"""
    copy = job.home / "copy"
    copy.mkdir()
    for entry in sorted(job.root.iterdir()):
        time.sleep(0.02)
        call(["cp", "-r", entry, copy])
    shutil.rmtree(job.root)
    job.root = copy
    return job.judge([])


def input_deleted(job):
    """An input is deleted"""
    job.delete_input("a")
    verdict = job.judge([])
    return "its output stays" if verdict == "right" and job.output("a") else verdict


def unmounted(job):
    """The source is unmounted for a night"""
    (job.root / "data").rename(job.home / "away")
    (job.root / "data").mkdir()
    succeeded = job.run()
    (job.home / "away").replace(job.root / "data")
    verdict = job.judge([])
    return "reports success" if succeeded and verdict == "right" else verdict


def import_edited(job):
    """A module that the script imports is edited"""
    job.edit("lib/heading.sh", "as it was", "edited")
    return job.judge(NAMES)


def other_module_edited(job):
    """A module that it does not import is edited"""
    job.edit("lib/unused.sh", "as it was", "edited")
    return job.judge([])


def include_edited(job):
    """A file that one input includes is edited"""
    job.edit("parts/a.txt", "as it was", "edited")
    return job.judge(["a"])


def undeclared_edited(job):
    """The module starts to read a table, which is later edited"""
    job.write("table.csv", "as it was")
    job.edit("lib/heading.sh", '"as it was"', "$(cat table.csv)")
    job.run()
    job.edit("table.csv", "as it was", "edited")
    return job.judge(NAMES)


def member_edited(job):
    """A member of the merge is edited"""
    job.edit(SHP, "as it was", "edited")
    return job.judge_merge(["a"], True)


def member_deleted(job):
    """A member of the merge is deleted"""
    job.delete_input("a")
    return job.judge_merge([], True)


def same_output(job):
    """An edit leaves the first step's output the same"""
    job.edit("data/a.shx", "as it was", "edited")
    return job.judge_merge(["a"], False)


SITUATIONS = [
    unchanged, edited, edited_keeping_size_and_mtime, restored, touched, sidecar_edited, edited_meanwhile, script_changed, script_commented,
    parameter_changed, parameter_restored, branch_restored, branch_restored_with_shared_cache, cloned,
    killed, command_failed, output_deleted, output_altered, copied, input_deleted, unmounted,
    import_edited, other_module_edited, include_edited, undeclared_edited, member_edited, member_deleted, same_output]


def run(workspace):
    need("git")
    present = [(program, tool) for program, tool in tools() if installed(program)]
    env = quiet_environment(workspace.scratch)

    def verdict(situation, tool):
        with workspace.folder() as home:
            return situation(Project(workspace, tool, home))

    # Under --brief stet is put through every situation, and its peers through only one.
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        cells = [[pool.submit(verdict, situation, tool) if not workspace.brief or situation is edited or tool.name == "stet" else None
                  for _, tool in present] for situation in SITUATIONS]
    rows = [[situation.__doc__, *(cell.result() if cell else "-" for cell in row)] for situation, row in zip(SITUATIONS, cells)]
    versions = {"Python" if program == sys.executable else tool.name.split(",")[0]: version(program, env) for program, tool in present}
    return Section(
        table(["Situation", *(tool.name for _, tool in present)], rows, left=len(present) + 1)
        + "\nVersions: " + ", ".join(f"{name} {number}" for name, number in versions.items()) + ".\n")
