"""One recipe for each family of rule whose reason can be probed.

A recipe reads a sentence and yields the conditions that it rests on. It yields one that fails
only if the project contradicts it, or once bore it out and has lost all trace of it.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from retest.derive.recipes import (
    automation,
    ci,
    code,
    generated,
    libraries,
    machine,
    managers,
    minimum_versions,
    pins,
    settings,
    style,
    tasks,
    tools,
)
from retest.derive.recipes.condition import Condition
from retest.language.prose import Passage
from retest.repo.view import Repo


class Recipe(NamedTuple):
    name: str
    find: Callable[[Passage, Repo], Iterator[Condition]]
    states: str | None = None  # the kind of finding, if an audit checks it on any line
    derives: bool = True  # False if what it finds is never a rule's reason


# A rule that several recipes fit gets all their probes, and the first one's name.
RECIPES = (
    Recipe("not-installed", machine.not_installed),
    Recipe("lacks-module", machine.lacks_module),
    Recipe("generated", generated.generated_files),
    Recipe("changelog", generated.changelog),
    Recipe("regenerate", tasks.regenerate),
    Recipe("upstream-bug", pins.upstream_bug),
    Recipe("pin", pins.pin, "version"),
    Recipe("major-version", pins.major_version, "version", derives=False),
    Recipe("floor", minimum_versions.oldest_supported, "version"),
    Recipe("style", style.style, "setting"),
    Recipe("setting", settings.setting, "setting"),
    Recipe("ci-gate", ci.enforced),
    Recipe("automation", automation.automation, "tool"),
    Recipe("platform", ci.platform),
    Recipe("wrapper", tasks.wrapper),
    Recipe("named-task", tasks.named_task, "script", derives=False),
    Recipe("package-manager", managers.package_manager, "tool"),
    Recipe("tool", tools.tool, "tool"),
    Recipe("helper", code.helper),
    Recipe("library", libraries.choice),
    Recipe("named-library", libraries.mention, "tool", derives=False),
    Recipe("variable", code.variable),
    Recipe("registry", code.registry),
    Recipe("lost-name", code.lost_symbol),
    Recipe("place", tasks.place),
)


def names_sought(sentences: Iterable[Passage], repo: Repo) -> Iterator[str]:
    """Every identifier that a recipe may look for in the project's code."""
    for sentence in sentences:
        yield from (*code.names_in(sentence), *libraries.names_in(sentence, repo))
