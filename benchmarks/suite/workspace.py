"""What every part needs: a scratch folder, a share, cold caches and a stopwatch."""
import functools
import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
TOOLS = ROOT / "benchmarks/tools"


class Skipped(Exception):
    """Something that a benchmark needs is not installed."""


class Timing(NamedTuple):
    seconds: float
    mib: float


def need(*programs):
    for program in programs:
        if not shutil.which(program):
            raise Skipped(f"{program} is not installed")


def installed(program):
    if not shutil.which(program):
        print(f"skipped {program}: it is not installed", flush=True)
    return bool(shutil.which(program))


def call(command, folder=ROOT, env=None, timeout=None):
    """Runs a command that must succeed, and returns its output."""
    done = subprocess.run(command, cwd=folder, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=timeout)
    if done.returncode:
        sys.exit(f"{' '.join(map(str, command))} exited {done.returncode}:\n{done.stdout[-3000:]}{done.stderr[-3000:]}")
    return done.stdout


@functools.cache
def stet():
    """The launcher, freshly built, unless STET names another."""
    if "STET" in os.environ:
        return os.path.abspath(os.environ["STET"])
    call([ROOT / "stet", "--version"])
    return str(ROOT / "cli/target/stet/bin/stet")


def timed(command, folder, env=None):
    with tempfile.TemporaryFile("w+") as errors:
        began = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, env=env, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - began
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            errors.seek(0)
            sys.exit(f"{command} exited {process.returncode}:\n{errors.read()[-3000:]}")
    return Timing(seconds, usage.ru_maxrss / 1024)


def fill(folder, count, size, folders, age=3600):
    """Makes files that differ from each other, and were last written so many seconds ago."""
    content, then = os.urandom(size), int(time.time()) - age
    for n in range(min(count, folders)):
        (folder / f"d{n}").mkdir(parents=True)
    for n in range(count):
        name = f"{folder}/d{n % folders}/f{n}.bin"
        with open(name, "wb") as file:
            file.write(b"%08d" % n)
            file.write(memoryview(content)[8:])
        os.utime(name, (then, then))


def forget(folder, *outputs):
    """Leaves a job as it was before its first run. These folders are then there, and empty."""
    for name in "output", ".stet":
        shutil.rmtree(folder / name, ignore_errors=True)
    for name in outputs:
        (folder / name).mkdir(parents=True)


def version(program, env=None):
    return re.search(r"\d+(\.\d+)+", call([program, "--version"], env=env))[0]


class Workspace(ExitStack):
    """The folders and mounts that one part uses. They are removed when the part ends."""

    def __init__(self, options):
        super().__init__()
        self.options = options
        self.brief = options.brief
        self.scratch = self._temporary(options.scratch)
        self.used_share = False

    def size(self, full, brief):
        return brief if self.brief else full

    @contextmanager
    def folder(self):
        with tempfile.TemporaryDirectory(dir=self.scratch) as name:
            yield Path(name)

    def share(self):
        """An empty folder on a share, and the quickest way to write to it."""
        self.used_share = True
        if self.options.share:
            folder = self._temporary(self.options.share)
            return folder, folder
        need("sshfs", "fusermount3")
        backing, mount = self._temporary(self.scratch), self._temporary(self.scratch)
        # The share stays mounted until its command's input is closed.
        server = subprocess.Popen([TOOLS / "slow-share", backing, mount, "sh", "-c", "echo; cat"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.callback(server.communicate)
        if not server.stdout.readline():
            raise Skipped("FUSE cannot mount here")
        return mount, backing

    def let_cached_stamps_expire(self):
        """Waits until FUSE has forgotten the stamps, which it keeps for a second."""
        time.sleep(self.size(1.2, 0))

    def let_stamps_settle(self):
        """Waits until stet trusts the stamps, which must be older than a coarse clock's tick."""
        time.sleep(self.size(2.2, 0))

    def drop_from_cache(self, folder):
        """Puts the files under a folder out of the cache."""
        os.sync()
        if self.options.drop_caches:
            Path("/proc/sys/vm/drop_caches").write_text("3")
            return
        for file in filter(Path.is_file, folder.rglob("*")):
            with open(file) as opened:
                os.posix_fadvise(opened.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)

    def meaning_of_cold(self):
        if self.options.drop_caches:
            return "Cold means that all of the machine's caches were dropped, folders and programs too."
        return "Cold means that the files' content was put out of the page cache. Folders and programs stayed cached."

    def provenance(self, part):
        """The command and the hardware, to stand under a table."""
        options = self.options
        flags = ["--brief"] * options.brief + ["--drop-caches"] * options.drop_caches + ["--share DIR"] * bool(options.share)
        flags += [f"--night-mb {options.night_mb:g}"] * (part == "night" and options.night_mb != 45)
        cpu = Path("/proc/cpuinfo").read_text()
        model = re.search(r"model name\s*: (.*)", cpu)
        vectors = ", AVX-512" if "avx512f" in cpu else ", AVX2" if "avx2" in cpu else ""
        memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
        share = file_system(options.share) if options.share else "sshfs with each reply delayed by 1.2 ms"
        return (
            f"`{' '.join(['benchmarks/run', *flags, part])}` on {len(os.sched_getaffinity(0))} "
            f"{'virtual ' * ('hypervisor' in cpu)}cores ({model[1] if model else platform.machine()}{vectors}), "
            f"{memory:.0f} GiB of memory and {file_system(self.scratch)}." + f" The share is {share}." * self.used_share)

    def _temporary(self, parent):
        return Path(self.enter_context(tempfile.TemporaryDirectory(prefix="stet-benchmark-", dir=parent))).resolve()


def file_system(folder):
    return call(["df", "--output=fstype", folder]).split()[-1]
