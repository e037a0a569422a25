"""The job as a careful person writes it by hand: content hashes, a recipe, and outputs that appear whole."""
import hashlib
import json
import subprocess
from pathlib import Path


def digest(*files):
    return hashlib.blake2b(b"".join(Path(file).read_bytes() for file in files), digest_size=16).hexdigest()


saved = Path("manifest.json")
known = json.loads(saved.read_text()) if saved.exists() else {}
for shp in sorted(Path("data").glob("*.shp")):
    out = Path("output", shp.stem + ".txt")
    entry = {"hash": digest(shp, shp.with_suffix(".shx"), shp.with_suffix(".dbf")), "recipe": digest("work.sh", "level")}
    if known.get(str(shp)) != entry or not out.exists():
        subprocess.run(["sh", "work.sh", shp, f"{out}.tmp", Path("level").read_text()], check=True)
        Path(f"{out}.tmp").replace(out)
        known[str(shp)] = entry
        Path("manifest.tmp").write_text(json.dumps(known))
        Path("manifest.tmp").replace(saved)
