"""The matcher must agree with `bash` on what ran and what was written."""

import os
import random
import subprocess

import pytest

from retest.config.guards import read_guards
from retest.hosts.guards.acts import Act
from retest.hosts.guards.clues import clues_of
from retest.hosts.guards.matcher import fires_before
from retest.hosts.guards.sieve import sifted
from tests.guards.shell_lines import Lines

LINES = 100
STAND_IN = '#!/bin/sh\nprintf \'%s\\0\' "${0##*/}" "$@" > "$CALLS/$$"\n'


def pushes(call):
    return call[0] == "git" and (call[1] == "push" or call[1:4] == ["-C", ".", "push"])


def forces(call):
    return bool({"-f", "-uf", "--force"} & set(call))


# Each guard, and what it means in terms of one recorded call.
GUARDS = [
    ({"runs": "git push"}, pushes),
    ({"runs": "git stash"}, lambda call: call[:2] == ["git", "stash"]),
    ({"runs": "rm", "with": ["-f", "--force"]}, lambda call: call[0] == "rm" and forces(call)),
    (
        {"runs": "git push", "with": ["--force", "-f"], "without": ["--dry-run"]},
        lambda call: pushes(call) and forces(call) and "--dry-run" not in call,
    ),
]


def fires(keys, line, root):
    (guard,), act = read_guards(keys, ("guard",)), Act("Bash", {"command": line}, str(root))
    return bool(sifted(clues_of(guard), act)) and fires_before(guard, act, str(root))


def under_bash(line, folder, programs):
    """The calls of the stand-ins. None if the line is not sound."""
    (folder / "project/sub/sub/sub").mkdir(parents=True)
    (folder / "calls").mkdir()
    done = subprocess.run(
        ["bash", "-c", f"trap '' PIPE\n{line}\nwait"],
        cwd=folder / "project",
        env={"PATH": f"{programs}:{os.defpath}", "CALLS": str(folder / "calls")},
        stdin=subprocess.DEVNULL,
        capture_output=True,
    )
    calls = [each.read_text().split("\0")[:-1] for each in (folder / "calls").iterdir()]
    return None if done.stderr else calls


@pytest.mark.parametrize("seed", range(3))
def test_the_matcher_agrees_with_bash(tmp_path, seed):
    programs = tmp_path / "bin"
    programs.mkdir()
    for name in ("git", "rm"):
        (programs / name).write_text(STAND_IN)
        (programs / name).chmod(0o755)
    lines, answers = Lines(random.Random(seed), programs), []
    for number in range(LINES):
        line, root = lines.line(), tmp_path / f"{number}/project"
        if (calls := under_bash(line, root.parent, programs)) is None:
            continue
        truth = [(keys, any(map(means, calls))) for keys, means in GUARDS]
        truth += [({"edits": name}, (root / name).exists()) for name in (".env", "sub/.env")]
        for keys, happened in truth:
            assert fires(keys, line, root) == happened, f"{keys} on:\n{line}"
            answers.append(happened)
    assert answers.count(True) > LINES / 2
    assert answers.count(False) > LINES * 3
