"""Real projects, and the real command run in them."""

import json
import os
import subprocess
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path

from tests import warm_start

RETEST = str(Path(sys.executable).with_name("retest"))


@dataclass
class Reply:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def words(self):
        """All that was printed, on one line, so that wrapping can't break an assertion."""
        return " ".join((self.out + self.err).split())


class Repo:
    """A git repository in a temporary folder."""

    def __init__(self, root):
        self.root = root
        root.mkdir(parents=True, exist_ok=True)
        self.git("init", "--quiet", "--initial-branch=main")

    def write(self, files):
        """Write each file, dedented; bytes go as they are, and None deletes."""
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                path.unlink()
            elif isinstance(content, bytes):
                path.write_bytes(content)
            else:
                path.write_bytes(textwrap.dedent(content).lstrip("\n").encode())
        return self

    def git(self, *arguments, env=None):
        command = ["git", "-C", str(self.root), *arguments]
        environment = os.environ | (env or {})
        return subprocess.check_output(command, text=True, env=environment).strip()

    def commit(self, files=None, date=None):
        self.write(files or {})
        self.git("add", "--all")
        dates = {"GIT_AUTHOR_DATE": date, "GIT_COMMITTER_DATE": date} if date else {}
        self.git("commit", "--quiet", "--allow-empty", "--message=change", env=dates)
        return self.git("rev-parse", "HEAD")

    def retest(self, *arguments, env=None, stdin=""):
        command = [RETEST, "-C", str(self.root), *map(str, arguments)]
        done = warm_start.run(command, stdin, os.environ | (env or {}))
        assert 'retest/cli/__init__.py", line' not in done.stderr, done.stderr  # a traceback
        assert done.returncode != 70, done.stderr  # a crash
        return Reply(done.returncode, done.stdout, done.stderr)

    def statuses(self, *arguments):
        listed = self.retest("status", "--json", *arguments).json["directives"]
        return {directive["id"]: directive["status"] for directive in listed}
