"""The repositories at their pinned commits: what `retest fleet` finds, and since when."""

import json
import subprocess

from msgspec import Struct

from benchmarks.accuracy.clones import check_out
from benchmarks.harness import RETEST
from retest.operations.project import Project
from retest.operations.when import WhenAnswer, date_lapse
from retest.repo.commits import describe


class StaleRule(Struct, kw_only=True):
    id: str
    path: str
    line: int
    answer: WhenAnswer
    days: int | None  # from its lapse to the pinned commit, if git can date it


class Counts(Struct, kw_only=True):
    rules: int
    with_reason: int
    checkable: int  # by their wording, with or without a violation
    with_check: int
    holding: int
    false_claims: int  # outside any rule
    stale: list[StaleRule]


def sweep(pins, work):
    """The fleet's projects, by name. `pins` has a clone and a commit for each name."""
    for name, (clone, commit) in pins.items():
        if not (work / name).exists():
            (work / name).mkdir(parents=True)
            check_out(clone, commit, work / name)
    listed = work / "list.txt"
    listed.write_text("".join(f"{name}\n" for name in pins), encoding="utf-8")
    options = ["--json", "--state", work / "state", "--output", work / "fleet.html"]
    done = subprocess.run([RETEST, "fleet", listed, *options], stdout=subprocess.PIPE)
    if not done.stdout:
        raise SystemExit(f"retest fleet exited {done.returncode}")
    return {each["name"]: each for each in json.loads(done.stdout)["projects"]}


def counts_of(swept, root):
    rules = swept["directives"]
    if swept["error"] and not rules:
        raise SystemExit(f"{swept['name']} was not swept: {swept['error']}")
    return Counts(
        rules=len(rules),
        with_reason=sum(bool(rule["reason"]) for rule in rules),
        checkable=sum(rule["kind"] in ("checkable", "violation") for rule in rules),
        with_check=sum(bool(rule["check"]) for rule in rules),
        holding=sum(rule["status"] == "holding" for rule in rules),
        false_claims=len(swept["false_claims"]),
        stale=[*_dated([rule for rule in rules if rule["status"] == "needs-review"], root)],
    )


def _dated(rules, root):
    with Project(root) as project:
        pinned = describe(root, "HEAD").time
        for rule in rules:
            state = project.state_of(rule["id"])
            dating, at = date_lapse(project, state), rule["source"]
            days = max((pinned - dating.commit.time).days, 0) if dating.commit else None
            yield StaleRule(
                id=rule["id"], path=at["path"], line=at["line"], answer=dating.answer, days=days
            )
