"""Take the census: `python -m benchmarks.census CLONES`."""

import argparse
import json
import os
import sys
import tempfile
from functools import cache
from pathlib import Path

import msgspec

from benchmarks.accuracy.clones import check_out, clone_of
from benchmarks.census import pinned, summary
from benchmarks.census.history import Spell, spells_in


def measure(sample, clones, work):
    """The counts and the spells of each repository, by name."""
    pins = {each["repo"]: (clone_of(each["repo"], clones), each["commit"]) for each in sample}
    swept = cache(lambda: pinned.sweep(pins, work / "fleet"))

    def count(name):
        return pinned.counts_of(swept()[name], work / "fleet" / name)

    def follow(name):
        with tempfile.TemporaryDirectory() as root:
            check_out(*pins[name], root)
            return spells_in(Path(root))

    return (
        {name: kept(work / "counts", name, pinned.Counts, count) for name in pins},
        {name: kept(work / "spells", name, list[Spell], follow) for name in pins},
    )


def kept(folder, name, kind, work_out):
    file = folder / f"{name.replace('/', '+')}.json"
    if not file.exists():
        print(f"{folder.name} of {name}", file=sys.stderr)
        folder.mkdir(parents=True, exist_ok=True)
        file.write_bytes(msgspec.json.encode(work_out(name)))
    return msgspec.json.decode(file.read_bytes(), type=kind)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("clones", help="a folder of clones named OWNER+NAME; missing ones are made")
parser.add_argument("--work", type=Path, help="keep results here, and reuse those already there")
parser.add_argument(
    "--sample",
    type=Path,
    default=Path(__file__).with_name("sample.json"),
    help="another file of repositories, in the same form",
)
options = parser.parse_args()
sample = json.loads(options.sample.read_text(encoding="utf-8"))
with tempfile.TemporaryDirectory() as scratch:
    os.environ["XDG_DATA_HOME"], os.environ["XDG_CACHE_HOME"] = (
        f"{scratch}/data",
        f"{scratch}/cache",
    )
    counts, spells = measure(sample, options.clones, (options.work or Path(scratch)).resolve())
labels = {each["repo"]: each.get("labels", {}) for each in sample}
print(*summary.of_counts(counts, labels), "", *summary.of_spells(spells, labels), sep="\n")
