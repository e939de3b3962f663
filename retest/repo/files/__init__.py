"""The one way that a project's files are read. Paths are POSIX, from the root, which is ""."""

from retest.repo.files.commit import CommitTree
from retest.repo.files.disk import WorkTree
from retest.repo.files.overlay import Overlay
from retest.repo.files.reach import OutOfReach, OutsideProject, Secret
from retest.repo.files.tree import Listing, Tree

__all__ = [
    "CommitTree",
    "Listing",
    "OutOfReach",
    "OutsideProject",
    "Overlay",
    "Secret",
    "Tree",
    "WorkTree",
]
