"""Re-test the rules in coding agents' instruction files and memory.

The names in `__all__` are the public API. Everything else in the package is internal.
"""

__version__ = "0.2.0"
__all__ = ["RetestError", "run", "status"]

TYPE_CHECKING = False  # importing `typing` would slow every hook and every `--help`
if TYPE_CHECKING:
    from retest.api import run, status
    from retest.model.errors import RetestError


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'retest' has no attribute {name!r}")
    from importlib import import_module

    module = import_module("retest.model.errors" if name == "RetestError" else "retest.api")
    return getattr(module, name)
