"""The one object through which a project is looked at."""

from functools import cached_property

from retest.repo.dependencies import Dependencies
from retest.repo.files import Tree


class Repo:
    """A project as it is on disk, or was at a commit. Each part is read once, if asked for."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree

    @cached_property
    def dependencies(self) -> Dependencies:
        return Dependencies(self.tree)
