"""Any exception, in the words that a user gets for it."""

from retest.model.errors import CannotTell, RetestError, StorageError
from retest.model.output import masked


def explained(error: Exception) -> RetestError | None:
    """As a user is told of it. None if it is a fault in retest itself."""
    match error:
        case RetestError():
            return error
        case CannotTell():
            return StorageError(str(error))
        case OSError():
            place = f"{error.filename}: " if error.filename else ""
            return StorageError(f"{place}{error.strerror or error}")
    return None


def own_fault(error: Exception) -> str:
    fault = f"{type(error).__name__}: {masked(str(error))[:300]}"
    return f"this is a fault in retest itself ({fault}); --verbose shows where"
