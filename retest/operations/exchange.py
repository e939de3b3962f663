"""Carrying evidence between machines.

The project's rules are not read, so that a fault in those can't hold evidence hostage.
"""

import io
import os
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import BinaryIO

from msgspec import Struct

from retest.model.errors import RetestError
from retest.operations.job import Location
from retest.store.exchange import Import, write_export
from retest.store.folder import refuse_to_replace_records
from retest.store.ledger import Ledger
from retest.system.text import replacing


class ImportResult(Struct, frozen=True):
    added: int
    known: int


def export_evidence(location: Location, output: Path | BinaryIO) -> int:
    """Write every record to a file or a stream, and return how many there were."""
    with closing(Ledger(location.own_root)) as ledger:
        if isinstance(output, Path):
            return _export_to(ledger, output)
        return write_export(ledger, output)


def import_evidence(location: Location, files: Sequence[str]) -> ImportResult:
    """Merge every record of these exports, or none. `-` is stdin."""
    with closing(Ledger(location.own_root)) as ledger:
        merging = Import(ledger)
        merging.merge(_opened(files))
    return ImportResult(merging.added, merging.known)


def _opened(names: Sequence[str]) -> Iterator[tuple[str, io.BufferedReader]]:
    for name in names:
        with open(0 if name == "-" else name, "rb", closefd=name != "-") as file:
            yield "stdin" if name == "-" else name, file


def _export_to(ledger: Ledger, output: Path) -> int:
    """An earlier export is replaced only by a whole one."""
    if output.exists() and not output.is_file():  # a pipe or a device
        with output.open("wb") as file:
            return write_export(ledger, file)
    refuse_to_replace_records(output)
    target = Path(os.path.realpath(output))
    if not target.parent.is_dir():
        raise RetestError(f"{output} can't be written: there is no folder {output.parent}")
    with replacing(target) as draft:
        return write_export(ledger, draft)
