"""How a rule's condition is tested. Fields are named after their keys in `retest.toml`."""

import re
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec.structs import replace

from retest.model.tables import Table
from retest.model.units import parse_duration

if TYPE_CHECKING:  # a probe knows how to look at the world, and a check only carries it
    from retest.probes.base import Probe

TIMING_NOISE = 0.25  # seconds by which two runs of one command may differ


class Violation(Table, frozen=True):
    """A controlled experiment: `obey` is the control arm, `violate` breaks the rule."""

    obey: str
    violate: str
    fetch: str | None = None
    setup: str | None = None
    verify: str | None = None
    harm: str | None = None
    slower_than: str | None = None
    trials: int = 3


class Service(Table, frozen=True):
    """`[service.NAME]`: a server that runs beside a check's commands, in their sandbox."""

    unwritten = ("name",)

    start: str
    ready: str
    name: str = ""

    def written(self) -> dict[str, str]:
        return {"start": self.start, "ready": self.ready}


Services = Mapping[str, Service | None]  # by name; None for one whose table has a fault
NO_SERVICES: Services = {}


class Check(Table, frozen=True):
    """Everything that decides what a test of a rule does. An empty check tests nothing."""

    holds_while: tuple["Probe", ...] = ()
    violation: Violation | None = None
    only_if: tuple["Probe", ...] = ()
    lapses_after: str | None = None
    timeout: str = "5m"
    sandbox: str | None = None
    on_host: bool = False
    services: tuple[Service, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.holds_while or self.violation)

    @property
    def probes(self) -> tuple["Probe", ...]:
        """Each probe that may look or run, out of any `any`. Those of `only_if` too."""
        return tuple(leaf for probe in self.only_if for leaf in probe.leaves) + self.leaves

    @property
    def leaves(self) -> tuple["Probe", ...]:
        """Those of `holds_while` alone."""
        return tuple(leaf for probe in self.holds_while for leaf in probe.leaves)

    @property
    def has_command_probe(self) -> bool:
        return any(probe.command for probe in self.probes)

    @property
    def seconds(self) -> float:
        return parse_duration(self.timeout)

    def written(self) -> dict[str, Any]:
        """The keys and values that a user would write for this check."""
        return self._keys(lambda probe: probe.written(), lambda service: service.name)

    def fingerprinted(self) -> dict[str, Any]:
        """A service counts by what it runs, so that one can be renamed."""
        return self._keys(lambda probe: probe.fingerprinted(), Service.written)

    def _keys(
        self, spelt: Callable[["Probe"], Any], spelt_service: Callable[[Service], Any]
    ) -> dict[str, Any]:
        keys: dict[str, Any] = msgspec.to_builtins(replace(self, holds_while=(), only_if=()))
        for key in ("holds_while", "only_if"):
            if probes := list(map(spelt, getattr(self, key))):
                keys[key] = probes[0] if len(probes) == 1 else probes
        if self.services:
            keys["services"] = list(map(spelt_service, self.services))
        return {key: keys[key] for key in self.__struct_fields__ if key in keys}


def slowness(slower_than: str, control_seconds: float) -> float:
    """The seconds at which a violation is too slow: `30s`, or `3x` its control."""
    if ratio := re.fullmatch(r"(\d{1,6}(?:\.\d+)?) ?[xX]", slower_than.strip()):
        if float(ratio[1]) <= 1:
            raise ValueError(f'"{slower_than}" is no slower than the control; try "3x"')
        return max(float(ratio[1]) * control_seconds, control_seconds + TIMING_NOISE)
    try:
        return parse_duration(slower_than)
    except ValueError as error:
        raise ValueError(f'{error}, or as a ratio like "3x"') from None
