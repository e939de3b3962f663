"""What is left for the next sweep: rules to test early, and changes that it has not told of.

The hook reads this as a guard fires, so it imports little.
"""

import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from retest.store.folder import FOLDER, handover_lock, save, stored_path

FILE = "next-sweep.json"
_KEPT_FOR = 30 * 86400  # seconds, after which a reason to hurry is none
_LONGEST_REASON = 200


class Move(msgspec.Struct, frozen=True):
    """A reason to test a rule early. Any test after `time` spends it."""

    reason: str
    time: float  # seconds since 1970
    pressing: bool = True  # it is about this rule, and not about all rules alike


class Before(msgspec.Struct, frozen=True):
    """A rule's status until something other than a sweep changed it, at `time`."""

    status: str
    time: float


class Handover(msgspec.Struct):
    """By the rules' ids."""

    version: int = 1
    moved: dict[str, Move] = {}
    untold: dict[str, Before] = {}

    def move(self, id: str, move: Move) -> None:
        """The later reason stands, but a pressing one gives way only to another."""
        held = self.moved.get(id)
        if not held or (move.pressing, move.time) > (held.pressing, held.time):
            self.moved[id] = move


def move_up(root: Path, ids: Iterable[str], reason: str, when: float | None = None) -> None:
    """Have the next sweep test these rules early, and give this reason. It is never evidence.

    `when` is the time of the cause, if that is past: a rule that was tested since stays put.
    """
    if ids := list(ids):
        move = Move(reason[:_LONGEST_REASON], min(when or time.time(), time.time()))
        with changing(root) as handover:
            for id in ids:
                handover.move(id, move)


def leave(root: Path, left: Mapping[str, str], occasion: str, pressing: bool = True) -> None:
    """Move up the rules that could not be tested on some occasion. `left` says why, for each."""
    if left := unmoved(root, left, pressing):
        with changing(root) as handover:
            for id, why in left.items():
                handover.move(id, Move(f"{occasion}, and {why}", time.time(), pressing))


def unmoved(root: Path, left: Mapping[str, str], pressing: bool) -> dict[str, str]:
    """Those that are not yet as far up as they would go."""
    moved = read(root).moved if left else {}
    return {id: why for id, why in left.items() if id not in moved or moved[id].pressing < pressing}


def read(root: Path) -> Handover:
    """One that is lost or damaged reads as empty, which costs no evidence."""
    with suppress(OSError, ValueError, RecursionError):
        handover = msgspec.json.decode(stored_path(root, FILE).read_bytes(), type=Handover)
        oldest = time.time() - _KEPT_FOR
        moved = {id: move for id, move in handover.moved.items() if move.time > oldest}
        return Handover(moved=moved, untold=handover.untold)
    return Handover()


@contextmanager
def changing(root: Path) -> Iterator[Handover]:
    """Nobody else changes it meanwhile. It is saved even if the block fails half way."""
    with handover_lock(root):
        handover = read(root)
        was = msgspec.json.encode(handover)
        try:
            yield handover
        finally:
            if (data := msgspec.json.encode(handover)) != was:
                save(stored_path(root, FILE), f"{FOLDER}/{FILE}", data)
