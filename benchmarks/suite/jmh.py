"""Runs the JMH benchmarks, and lays out their scores."""
import functools
import json
import subprocess
import sys
from pathlib import Path

from .workspace import ROOT, TOOLS, Skipped, call, installed
from .pages import Section, figure, table

KERNELS = {
    "vector512": "stet's digest, 512-bit vectors",
    "vector256": "stet's digest, 256-bit vectors",
    "scalar": "stet's digest, scalar",
    "plainVector": "stet's plain BLAKE2b, 128-bit vectors",
    "plainScalar": "stet's plain BLAKE2b, scalar",
    "peerBouncyCastleBlake2b": "Bouncy Castle's BLAKE2b",
    "peerJdkSha256": "The JDK's SHA-256",
    "peerCommonsCodecBlake3": "commons-codec's BLAKE3",
    "peerLz4XxHash64": "lz4-java's xxHash64, which is not cryptographic",
}
CPU_FLAGS = {"vector512": "avx512f", "vector256": "avx2", "plainVector": "avx2"}
IO = {
    "oneThread": "Hash one file on one thread",
    "allCores": "Hash 128 MiB on all cores",
    "hash": "Hash a set of files",
    "walk": "List and stamp many files",
    "stamp": "Stamp many files",
    "load": "Load a manifest",
    "find": "Find entries in a manifest",
    "append": "Record 256 items, with 16 syncs",
    "plan": "Plan many unchanged files",
}
PROFILES = ["WARM", "COLD", "SHARE"]
ONCE = ["-wi", "0", "-i", "1", "-r", "10ms"]


@functools.cache
def java():
    """Builds the benchmarks, and gives a JVM with the launcher's options."""
    build = "mvn -B -q -pl benchmarks -am -Dmaven.test.skip=true package >&2"
    program = call(["sh", "-ec", f". .mvn/find-jdk.sh; find_jdk; {build}; command -v java"]).strip()
    target = ROOT / "benchmarks/target"
    launcher = ROOT / "cli/target/stet/lib"
    return [program, f"@{launcher}/jvm.options", "--sun-misc-unsafe-memory-access=allow", f"-Xbootclasspath/a:{launcher}/boot/vector.jar",
            "-cp", f"{target}/classes:{(target / 'runtime.classpath').read_text()}"]


def jmh(workspace, places, words):
    # JMH's lock only keeps two runs from disturbing each other's times.
    properties = {"jmh.ignoreLock": workspace.brief, "stet.benchmark.brief": workspace.brief, "stet.benchmark.dropCaches": workspace.options.drop_caches}
    properties.update({f"stet.benchmark.{name}": path for name, path in places.items()})
    return [*java(), *(f"-D{name}={value}" for name, value in properties.items()), "org.openjdk.jmh.Main", "-foe", "true", *words]


def folders(workspace):
    """The profiles' folders, and the options that leave out a share which cannot be had."""
    try:
        share, backing = workspace.share()
        return {"local": workspace.scratch, "share": share, "backing": backing}, []
    except Skipped as missing:
        print(f"skipped the share: {missing}", flush=True)
        return {"local": workspace.scratch}, ["-p", "profile=WARM,COLD"]


def scores(workspace, places, words):
    saved = workspace.scratch / "scores.json"
    call(jmh(workspace, places, [*words, "-rf", "json", "-rff", saved]))
    return [(each["benchmark"].split(".")[-1], each.get("params", {}), each["primaryMetric"]["score"]) for each in json.loads(saved.read_text())]


def direct(workspace, words):
    places, limits = folders(workspace)
    if subprocess.call(jmh(workspace, places, limits + ONCE * workspace.brief + words)):
        sys.exit("JMH failed")


def kernels(workspace):
    rounds = workspace.size(["-wi", "2", "-w", "700ms", "-i", "3", "-r", "400ms"], ONCE)
    # The JVM emulates vectors that the CPU lacks, and stet never chooses those.
    lacking = [name for name, flag in CPU_FLAGS.items() if flag not in Path("/proc/cpuinfo").read_text().split()]
    left_out = [word for name in lacking for word in ("-e", name)]
    speeds = {name: score for name, _, score in scores(workspace, {}, ["KernelBenchmark", *left_out, *rounds])}
    rows = [(title, speeds[name]) for name, title in KERNELS.items() if name not in lacking]
    if installed("cc"):
        call(["cc", "-O3", "-march=native", TOOLS / "limit.c", "-o", workspace.scratch / "limit"])
        rows.insert(0, ("stet's digest in C, built for this CPU", float(call([workspace.scratch / "limit"]))))
    return Section("### Kernels\n\nOne core, on one cached MiB, once compiled.\n\n" + table(
        ["Hash", "GB/s", "Against the first"], [(title, figure(speed, 3), figure(speed / rows[0][1])) for title, speed in rows]))


def io(workspace):
    places, limits = folders(workspace)
    few = [word for each in ["kib=256", "windowMib=4", "path=IN_PLACE", "readers=8", "files=small", "grain=4", "entries=1000"] for word in ("-p", each)]
    rounds = workspace.size(["-wi", "1", "-w", "200ms", "-i", "2", "-r", "200ms", "-p", "kib=4,2048,32768", "-p", "windowMib=4,32", "-p", "readers=2,8,32"], ONCE + few)
    common = ["-e", "KernelBenchmark", "-f", "0", *limits, *rounds]
    rows = {}
    for name, params, score in scores(workspace, places, common):
        profile = params.pop("profile")
        setting = ", ".join(f"{key} = {value.lower().replace('_', ' ')}" for key, value in params.items())
        rows.setdefault((name, setting), {})[profile] = figure(score, 3 if score >= 10 else 2)
    ordered = sorted(rows, key=lambda row: list(IO).index(row[0]))
    return Section(
        "### Reads, scans and the manifest\n\n"
        "Milliseconds a call, as the mean of two short rounds in one JVM, so small differences are noise. \"Many\" is 10,000 files of 4 KiB,\n"
        "or 500 on the share. A small set is a fifth of those, and a large one is 32 files of 4 MiB.\n" + workspace.meaning_of_cold() + "\n\n" + table(
            ["Benchmark", "Setting", "Local, warm", "Local, cold", "Share"],
            [(IO[name], setting, *(rows[name, setting].get(each, "-") for each in PROFILES)) for name, setting in ordered], left=2))
