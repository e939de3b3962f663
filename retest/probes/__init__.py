"""What a check can ask of the world. To add a type of probe, write its module and list it here."""

from retest.probes.any_of import AnyOf
from retest.probes.base import Probe, Reach, Shell, observe_all
from retest.probes.code import Code
from retest.probes.command import Fails, Succeeds
from retest.probes.defines import Defines
from retest.probes.dependency import Dependency
from retest.probes.exists import Exists, Missing
from retest.probes.in_project import InProject
from retest.probes.installed import Installed, NotInstalled
from retest.probes.issue import Issue
from retest.probes.matches import Lacks, Matches
from retest.probes.names import Names
from retest.probes.operating_system import Os
from retest.probes.setting import SettingContains, SettingIs
from retest.probes.task import Task
from retest.probes.until import Until
from retest.probes.version import Version

# A table in retest.toml is of the first type whose key it has. A bare string is `Succeeds`.
BY_KEY: dict[str, type[Probe]] = {
    "fails": Fails,
    "exists": Exists,
    "missing": Missing,
    "matches": Matches,
    "lacks": Lacks,
    "contains": SettingContains,
    "key": SettingIs,
    "dependency": Dependency,
    "version": Version,
    "installed": Installed,
    "not_installed": NotInstalled,
    "os": Os,
    "task": Task,
    "defines": Defines,
    "code": Code,
    "names": Names,
    "until": Until,
    "issue": Issue,
    "any": AnyOf,
}

__all__ = [
    "BY_KEY",
    "AnyOf",
    "Code",
    "Defines",
    "Dependency",
    "Exists",
    "Fails",
    "InProject",
    "Installed",
    "Issue",
    "Lacks",
    "Matches",
    "Missing",
    "Names",
    "NotInstalled",
    "Os",
    "Probe",
    "Reach",
    "SettingContains",
    "SettingIs",
    "Shell",
    "Succeeds",
    "Task",
    "Until",
    "Version",
    "observe_all",
]
