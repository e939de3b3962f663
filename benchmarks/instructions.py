"""Reading instruction files takes time in proportion to their text, whatever its shape."""

import time
from functools import partial

from benchmarks.harness import make_repository, ratio
from retest.derive.advice import advise
from retest.instructions.loading import read_instructions
from retest.model.config import AuditSettings, Settings
from retest.repo.files import WorkTree

SHAPES = {
    "rules": "- Always run `tool{0} --check` before changing module {0}, since it is generated.\n",
    "sentences on one line": "Never call `helper{0}` (see [the guide, unless *a_{0} is set. ",
}


def seconds_to_read(root):
    start = time.process_time()
    tree = WorkTree(root)
    advise(read_instructions(tree, Settings(), (), lambda _: False), tree, AuditSettings())
    return time.process_time() - start


def measure(scratch):
    for name, shape in SHAPES.items():
        large, small = (
            make_repository(
                scratch / f"{name} {count}", {"AGENTS.md": "".join(map(shape.format, range(count)))}
            )
            for count in (8_000, 1_000)
        )
        yield ratio(
            f"read 8,000 {name}, against 1,000",
            partial(seconds_to_read, large),
            partial(seconds_to_read, small),
            bar=12,
            rounds=3,
        )
