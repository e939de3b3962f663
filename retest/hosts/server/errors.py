"""Turning faults into replies that an agent can act on."""

from collections.abc import Iterator
from contextlib import contextmanager

from mcp.server.mcpserver.exceptions import ToolError

from retest.model.errors import CannotTell, RetestError
from retest.operations.run import NothingToRun
from retest.reports.wording import meaning


@contextmanager
def as_tool_errors() -> Iterator[None]:
    try:
        yield
    except NothingToRun as refusal:
        cause = refusal.state.directive.trouble or meaning(refusal.state)
        raise ToolError(f"{refusal}. {cause}") from None
    except (RetestError, CannotTell, OSError) as error:
        raise ToolError(str(error)) from None
