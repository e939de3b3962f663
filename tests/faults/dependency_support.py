import shutil
from pathlib import Path

from retest.probes import Dependency
from retest.probes.base import observe_all
from retest.repo.files import Listing, WorkTree
from retest.repo.view import Repo

LOCKS = Path(__file__).with_name("fixtures") / "locks"


class Texts(Listing):
    """Files in memory, for tests that look at hundreds of projects."""

    def __init__(self, files):
        super().__init__(Path(), files)
        self.texts = files

    def read_bytes(self, path):
        return self.texts[path].encode() if path in self.texts else None


def locked_by(tool, repo):
    shutil.copytree(LOCKS / tool, repo.root, dirs_exist_ok=True)
    return repo


def edit(repo, path, old, new):
    file = repo.root / path
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


def seen(repo, name, range=None):
    return observe_all([Dependency(name, range)], Repo(WorkTree(repo.root)))


def outcomes(repo, name, *ranges):
    return " ".join(seen(repo, name, range).outcome for range in ranges or [None])


def pyproject(*lines, more=""):
    return f'[project]\nname = "app"\ndependencies = {list(lines)!r}\n{more}'
