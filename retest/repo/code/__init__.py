"""Reading source code by its grammar."""

from retest.repo.code.commentary import comments

__all__ = ["comments"]
