"""Against rclone, on one MinIO server on this machine."""
import json
import os
import subprocess
import urllib.request

from .workspace import ROOT, call, fill, need, stet, timed, version
from .pages import Section, figure, seconds, table

JOB = 'src = "s3://{0}/in"\nout = "s3://{0}/out"\ncommand = ["cp", "{{in}}", "{{out}}"]\n'


def start_server(workspace):
    """Returns the variables by which stet and rclone find it. It runs until its command's input is closed."""
    server = subprocess.Popen(
        [ROOT / "cli/src/test/sh/with-s3", "sh", "-c", "echo $(env | grep ^AWS_); cat"], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
        text=True, env={**os.environ, "TMPDIR": str(workspace.scratch), "MINIO_PROMETHEUS_AUTH_TYPE": "public"})
    workspace.callback(server.communicate)
    env = {**os.environ, **dict(word.split("=", 1) for word in server.stdout.readline().split())}
    env.pop("AWS_CA_BUNDLE", None)
    remote = {"TYPE": "s3", "PROVIDER": "Minio", "ENV_AUTH": "true", "ENDPOINT": env["AWS_ENDPOINT_URL"]}
    return {**env, "RCLONE_CONFIG": os.devnull, **{f"RCLONE_CONFIG_{name}_{key}": value for name in "AB" for key, value in remote.items()}}


def requests_so_far(env):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with opener.open(env["AWS_ENDPOINT_URL"] + "/minio/metrics/v3/api/requests") as answer:
        return sum(float(line.split()[-1]) for line in answer.read().decode().splitlines() if line.startswith("minio_api_requests_total"))


def upload(folder, env, bucket, count, size, *prefixes):
    fill(folder / "files", count, size, 100)
    call(["rclone", "mkdir", f"a:{bucket}"], env=env)
    for prefix in prefixes:
        call(["rclone", "copy", "--transfers", "16", "--no-check-dest", "--s3-no-head", "--s3-no-check-bucket", folder / "files", f"a:{bucket}/{prefix}"], env=env)
    (folder / "stet.toml").write_text(JOB.format(bucket))


def measure(command, folder, env):
    before = requests_so_far(env)
    return timed(command, folder, env), int(requests_so_far(env) - before)


def idle_night(workspace, folder, env):
    count = workspace.size(100_000, 10)
    upload(folder, env, "idle", count, 64, "in", "out")
    for command in "adopt", "apply":
        call([stet(), command, "--quiet"], folder, env)
    # With these flags rclone too goes by the listings alone.
    entrants = [stet(), "apply", "--quiet"], ["rclone", "sync", "--fast-list", "--checksum", "a:idle/in", "b:idle/out"]
    turns = [[measure(command, folder, env) for command in entrants] for _ in range(workspace.size(2, 1))]
    assert json.loads(call([stet(), "report", "--json"], folder, env).splitlines()[-1])["skipped"] == count
    return f"An idle night over {count:,} objects", *map(min, zip(*turns))


def first_run(workspace, folder, env):
    count = workspace.size(200, 2)
    upload(folder, env, "first", count, 16 << 20, "in")
    # Between two remotes, rclone copies through this machine.
    entrants = [stet(), "apply", "--quiet"], ["rclone", "copy", "a:first/in", "b:first/copy"]
    return f"A first run on {count} objects of 16 MiB, with `cp`", *(measure(command, folder, env) for command in entrants)


def run(workspace):
    need("minio", "rclone")
    env, rows = start_server(workspace), []
    for case in first_run, idle_night:
        with workspace.folder() as folder:
            title, (ours, our_requests), (theirs, their_requests) = case(workspace, folder, env)
        rows.append((title, seconds(ours.seconds), seconds(theirs.seconds), figure(theirs.seconds / ours.seconds), f"{our_requests:,} and {their_requests:,}", f"{ours.mib:.0f} MiB"))
    return Section(
        "### Buckets\n\n" + table(["Race", "stet", "rclone", "Peer's over stet's", "Their requests", "stet's memory"], rows)
        + f"\nThe server is MinIO, on the same cores. rclone {version('rclone')} runs `copy`, and `sync --fast-list --checksum`.\n")
