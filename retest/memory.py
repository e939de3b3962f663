"""A back end for Anthropic's memory tool, which tests its notes and keeps every version of them.

The names in `__all__` are public. They need the extra `[anthropic]`.
"""

try:
    from retest.hosts.memory.tools import AsyncMemoryTool, MemoryTool
except ImportError as error:
    if (error.name or "").partition(".")[0] != "anthropic":
        raise
    remedy = "install retest with it, as with `pip install '.[anthropic]'` in its checkout"
    raise ImportError(f"retest.memory needs the `anthropic` extra; {remedy}") from None

__all__ = ["AsyncMemoryTool", "MemoryTool"]
