"""Time and memory for a million inputs."""
import os

from .pages import Section, seconds, table
from .races import adopted, apply
from .steps import edit, lay_out
from .workspace import Workspace, timed

Row = tuple[str, ...]


def idle(workspace: Workspace, count: int) -> Row:
    with workspace.folder() as folder:
        adopted(workspace, folder, count, 64, 1000, "stat")
        os.sync()
        turns = [timed(apply("stat"), folder) for _ in range(workspace.size(3, 1))]
    return "One step, unchanged", f"{count:,}", seconds(min(turns).seconds), f"{max(turn.mib for turn in turns):.0f} MiB"


def pipeline(workspace: Workspace, count: int) -> Row:
    with workspace.folder() as folder:
        lay_out(workspace, folder, count, workspace.size(1000, 3))
        edit(folder)
        took = timed(apply("stat"), folder)
    return "The three steps of [the pipeline](#pipelines), one input edited", f"{count:,}", seconds(took.seconds), f"{took.mib:.0f} MiB"


def run(workspace: Workspace) -> Section:
    few, many = workspace.size((100_000, 1_000_000), (10, 100))
    rows = [idle(workspace, few), idle(workspace, many), pipeline(workspace, many)]
    return Section("### Scale\n\nInputs and their outputs, by `stat`, on a warm cache.\n\n" + table(["Job", "Inputs", "Time", "Peak memory"], rows))
