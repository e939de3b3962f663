"""Whether a withdrawal's time grows faster than the number of those before it."""

from datetime import UTC, datetime

import msgspec

from benchmarks.harness import RETEST, make_repository, ratio, wall_seconds
from retest.instructions.placement import surroundings
from retest.model.decision import Action, Cut, Decision

WITHDRAWALS = 2000


def measure(scratch):
    large, small = (
        make_repository(scratch / str(count), _half_withdrawn(count))
        for count in (WITHDRAWALS, WITHDRAWALS // 10)
    )
    work = f"withdraw after {WITHDRAWALS:,} others from its file, against a tenth as many"
    yield ratio(work, lambda: _withdraw(large), lambda: _withdraw(small), bar=10, rounds=3)


def _half_withdrawn(count):
    """Every other line has been taken out."""
    lines = [f"- Always keep to rule {number} here.\n" for number in range(2 * count)]
    decisions = (_withdrawal(lines, index) for index in range(1, len(lines), 2))
    entry = f'[directive.next]\nsource = "AGENTS.md"\nrule = "{lines[count][2:-1]}"\n'
    return {
        "AGENTS.md": "".join(lines[::2]),
        "retest.toml": entry,
        ".retest/decisions.jsonl": msgspec.json.Encoder().encode_lines(decisions).decode(),
    }


def _withdrawal(lines, index):
    above, below = surroundings(lines[:index], lines[index + 1 :])
    text, line = lines[index], index // 2 + 2
    cut = Cut(path="AGENTS.md", line=line, text=text, above=above, below=below, encoding="utf-8")
    return Decision(
        id=f"{index:08}",
        time=datetime(2025, 1, 1, tzinfo=UTC),
        directive=f"rule-{index}",
        action=Action.WITHDRAW,
        who="Benchmark",
        note="done with",
        rule=text[2:-1],
        cuts=(cut,),
    )


def _withdraw(root):
    wall_seconds(["git", "checkout", "."], cwd=root)
    return wall_seconds([RETEST, "withdraw", "next", "--note", "done with"], cwd=root)
