"""The classes that the SDK's tool runner takes."""

import os
from pathlib import Path

from anthropic import BaseModel
from anthropic.lib.tools import ToolError
from anthropic.tools.memory import BetaAbstractMemoryTool, BetaAsyncAbstractMemoryTool
from anthropic.types.beta import BetaCacheControlEphemeralParam
from anyio.to_thread import run_sync

from retest.hosts.memory.commands import MemoryCommands
from retest.model.errors import RetestError


class MemoryTool(BetaAbstractMemoryTool):
    """Keeps `/memories/a.md` as `folder/a.md`. Threads and processes may share a folder."""

    def __init__(
        self,
        folder: str | os.PathLike[str],
        *,
        cache_control: BetaCacheControlEphemeralParam | None = None,
    ) -> None:
        super().__init__(cache_control=cache_control)
        self._commands = MemoryCommands(Path(folder))

    def call(self, input: object) -> str:
        return _answer(self._commands, input)

    def _do(self, command: BaseModel) -> str:
        return self.call(command.to_dict(warnings=False))

    view = create = str_replace = insert = delete = rename = _do

    def clear_all_memory(self) -> str:
        """Withdraw every note. Each can be reinstated."""
        return self._commands.clear()


class AsyncMemoryTool(BetaAsyncAbstractMemoryTool):
    """`MemoryTool` for the async client. Each command runs in a worker thread."""

    def __init__(
        self,
        folder: str | os.PathLike[str],
        *,
        cache_control: BetaCacheControlEphemeralParam | None = None,
    ) -> None:
        super().__init__(cache_control=cache_control)
        self._commands = MemoryCommands(Path(folder))

    async def call(self, input: object) -> str:
        return await run_sync(_answer, self._commands, input)

    async def _do(self, command: BaseModel) -> str:
        return await self.call(command.to_dict(warnings=False))

    view = create = str_replace = insert = delete = rename = _do

    async def clear_all_memory(self) -> str:
        """Withdraw every note. Each can be reinstated."""
        return await run_sync(self._commands.clear)


def _answer(commands: MemoryCommands, request: object) -> str:
    try:
        return commands.answer(request)
    except RetestError as refusal:
        raise ToolError(str(refusal).encode(errors="replace").decode()) from None
