"""An entry of the cache that several runs of the hook may want to change at once."""

from retest.hosts.hook.cache.entries import Cache, name_for

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Self


class SharedEntry:
    """Its fields are changed inside a `with`, which keeps other runs out and then saves them.

    Where the cache can't be written, all of that works, and nothing is remembered.
    """

    SUBJECT = ""
    DAYS_KEPT = 7

    def __init__(self, name: str) -> None:
        self._cache, self._name = Cache(self.SUBJECT), name_for(name)
        self.is_saved = False
        self.is_new = not self._load()

    def blank(self) -> dict[str, object]:
        """The fields, as they are in a new entry."""
        raise NotImplementedError

    def __enter__(self) -> "Self":
        try:
            self._lock = self._cache.lock()
            self._lock.__enter__()
        except OSError:
            return self
        if not self._load():
            self._cache.forget_older_than(self.DAYS_KEPT * 86400)
        return self

    def __exit__(self, *_: object) -> None:
        if lock := vars(self).pop("_lock", None):
            values = {name: getattr(self, name) for name in self.blank()}
            self.is_saved = self._cache.write(self._name, **values)
            lock.__exit__(None, None, None)

    def _load(self) -> bool:
        entry = self._cache.read(self._name)
        for name, blank in self.blank().items():
            setattr(self, name, entry[name] if type(entry.get(name)) is type(blank) else blank)
        return bool(entry)
