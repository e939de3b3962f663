"""The day, the machine and the forges: as they are, but for what a proof supposes."""

import platform
import shutil
from collections.abc import Callable, Mapping
from datetime import date

from msgspec import Struct

from retest.model.issue import Address, Answer
from retest.system import stamps


class Surroundings(Struct, frozen=True):
    day: date | None = None
    system: str | None = None
    programs: Mapping[str, str | None] = {}  # where each is
    ask_forge: Callable[[Address], Answer] | None = None  # None unless the user said --online

    def today(self) -> date:
        return self.day or stamps.today()

    def system_name(self) -> str:
        return self.system or platform.system()

    def which(self, program: str) -> str | None:
        return self.programs[program] if program in self.programs else shutil.which(program)

    def then(self, later: "Surroundings") -> "Surroundings":
        programs = {**self.programs, **later.programs}
        return Surroundings(
            later.day or self.day, later.system or self.system, programs, self.ask_forge
        )
