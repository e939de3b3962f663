"""Codex compresses its older transcripts."""

import sys
from typing import IO, cast

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd


class _File(zstd.ZstdFile):
    """Damage is an OSError, like any other failure to read."""

    def readline(self, size: int | None = -1) -> bytes:
        try:
            return super().readline(-1 if size is None else size)
        except (zstd.ZstdError, EOFError) as error:
            raise OSError(str(error)) from error


def decompressed(path: str) -> IO[bytes]:
    return cast(IO[bytes], _File(path))
