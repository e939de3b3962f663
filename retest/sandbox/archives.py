"""Folders into and out of a sandbox, where they can't be mounted."""

import os
import tarfile
from pathlib import Path
from typing import IO

from retest.sandbox.plan import Layer, User
from retest.sandbox.protocol import Unavailable


def pack(layer: Layer, file: IO[bytes], user: User) -> None:
    """Write a layer's content as the user's own, with stand-ins for its secret files."""
    stand_ins = {path.relative_to(layer.target): s for path, s in layer.stand_ins().items()}

    def owned(member: tarfile.TarInfo) -> tarfile.TarInfo:
        member.uid, member.gid, member.uname, member.gname = user.uid, user.gid, "", ""
        return member

    def shown(member: tarfile.TarInfo) -> tarfile.TarInfo | None:
        path = Path(member.name)
        leads_to = Path(os.path.normpath(layer.target / path.parent / member.linkname))
        if member.issym() and not leads_to.is_relative_to(layer.target):
            member.linkname = str(leads_to)  # the engine refuses a relative link that leads out
        return None if path in stand_ins or member.isdev() else owned(member)

    def add(archive: tarfile.TarFile, folder: Path) -> None:
        # An emptied folder is not even listed: the ledger's side files come and go as we read.
        for name in sorted(os.listdir(layer.source / folder)):
            path = folder / name
            leads_to_emptied = any(each.is_relative_to(path) for each in layer.emptied)
            archive.add(layer.source / path, str(path), not leads_to_emptied, filter=shown)
            if leads_to_emptied and path not in layer.emptied:
                add(archive, path)

    with tarfile.open(fileobj=file, mode="w") as archive:
        add(archive, Path())
        for path, stand_in in stand_ins.items():
            archive.add(stand_in, str(path), filter=owned)


def unpack(file: IO[bytes], folder: Path, user: User) -> None:
    """Extract an archive that a sandbox made, and so might try to write anywhere."""
    with tarfile.open(fileobj=file, mode="r:") as archive:
        # Symlinks last, so that nothing is written through one.
        for member in sorted(archive, key=tarfile.TarInfo.issym):
            path = _inside(folder, member.name)
            path.parent.mkdir(parents=True, exist_ok=True)
            if member.isdir():
                path.mkdir(exist_ok=True)
            elif member.issym():
                path.symlink_to(member.linkname)
            elif member.islnk():
                path.hardlink_to(_inside(folder, member.linkname))
            elif member.isreg():
                archive.makefile(member, str(path))
                path.chmod(member.mode & 0o755 | 0o600)
            else:
                continue
            if user.uid != os.geteuid():
                os.lchown(path, user.uid, user.gid)


def _inside(folder: Path, name: str) -> Path:
    path = folder / name
    if (
        ".." in path.parts
        or not path.is_relative_to(folder)
        or any(map(os.path.islink, path.parents))
    ):
        raise Unavailable(f"what was fetched has a path that leads out of its folder: {name}")
    return path
