"""A public repository at one commit, and what retest flags there."""

import json
import subprocess
import tempfile
from functools import cache
from pathlib import Path
from typing import NamedTuple

from benchmarks.harness import RETEST

FORGE = "https://github.com"


class Flag(NamedTuple):
    path: str
    line: int
    end_line: int
    claim: str  # or the id of a rule whose derived check lapsed


@cache
def flags_at(clones, repo, commit):
    """Each false or expired claim, and each lapsed check that no such claim already explains."""
    with tempfile.TemporaryDirectory() as root:
        check_out(clone_of(repo, clones), commit, root)
        findings = _retest(root, "audit")["findings"]
        _retest(root, "sweep")
        rules = _retest(root, "status")["directives"]
    false = [each for each in findings if each["result"] in ("false", "expired")]
    flags = [Flag(each["path"], each["line"], each["line"], each["claim"]) for each in false]
    for rule in rules:
        if rule["status"] == "needs-review" and (at := rule["source"]):
            lapse = Flag(at["path"], at["line"], at["end_line"], rule["id"])
            if not any(covers(lapse, flag.path, flag.line) for flag in flags):
                flags.append(lapse)
    return flags


def covers(flag, path, line):
    return flag.path == path and flag.line <= line <= flag.end_line


def clone_of(repo, clones):
    folder = Path(clones, repo.replace("/", "+")).resolve()
    if not folder.exists():
        subprocess.run(["git", "clone", "--bare", f"{FORGE}/{repo}", folder], check=True)
    return folder / "repo" if (folder / "repo").is_dir() else folder


def check_out(clone, commit, root):
    _git(root, "clone", "--shared", "--no-checkout", clone, ".")
    move_to(root, commit)


def move_to(root, commit):
    _git(root, "update-ref", "--no-deref", "HEAD", commit)
    _git(root, "read-tree", "--reset", commit)
    _git(root, "clean", "-ffdx")
    # A mirror may lack the largest files.
    _git(root, "checkout-index", "--all", "--force", "--index", check=False)


def _git(root, *arguments, check=True):
    subprocess.run(["git", "-C", root, *arguments], check=check, capture_output=True)


def _retest(root, command):
    done = subprocess.run([RETEST, "-C", root, command, "--json"], capture_output=True, text=True)
    if not done.stdout:
        raise SystemExit(f"retest {command} failed: {done.stderr}")
    return json.loads(done.stdout)
