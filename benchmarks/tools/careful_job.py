"""The job as a careful person writes it by hand: content hashes, a recipe, and outputs that appear whole."""
import hashlib
import json
import os
import subprocess
from pathlib import Path

saved = Path("manifest.json")
known = json.loads(saved.read_text()) if saved.exists() else {}


def make(out, files, command, settings=b""):
    digest = hashlib.blake2b(settings + b"".join(Path(file).read_bytes() for file in files), digest_size=16).hexdigest()
    if known.get(out) != digest or not Path(out).exists():
        subprocess.run(command, check=True)
        Path("made.tmp").replace(out)
        known[out] = digest
        Path("manifest.tmp").write_text(json.dumps(known))
        Path("manifest.tmp").replace(saved)


recipe = ["work.sh", "level", *sorted(Path("lib").iterdir()), *sorted(Path("parts").iterdir()), *sorted(Path("rules").glob("*.txt"))]
settings = os.environb[b"UNITS"] + subprocess.check_output(["banner", "--version"])
members = []
for shp in sorted(Path("data").glob("*.shp")):
    members.append(f"output/{shp.stem}.txt")
    make(members[-1], [shp, shp.with_suffix(".shx"), shp.with_suffix(".dbf"), *recipe],
         ["sh", "work.sh", shp, "made.tmp", Path("level").read_text()], settings)
make("merged/all.txt", ["merge.sh", *members], ["sh", "merge.sh", "made.tmp", *members])
