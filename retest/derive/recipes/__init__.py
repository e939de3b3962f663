"""One recipe for each family of rule whose reason can be probed.

A recipe reads a sentence and yields the conditions that it rests on. It yields one that fails
only if the project contradicts it, or once bore it out and has lost all trace of it.
"""

from collections.abc import Iterable, Iterator

from retest.derive.recipes import (
    absent_packages,
    automation,
    ci,
    code,
    generated,
    issues,
    libraries,
    machine,
    managers,
    minimum_versions,
    pins,
    settings,
    stated_versions,
    style,
    tasks,
    tools,
)
from retest.derive.recipes.recipe import ITS_WORDS, Finds, Recipe
from retest.language.prose import Passage
from retest.repo.view import Repo

# A rule that several recipes fit gets all their probes, and the first one's name.
RECIPES = (
    Recipe("not-installed", machine.not_installed, Finds.CAUSE, needs_project=False),
    Recipe("lacks-module", machine.lacks_module, Finds.CAUSE, needs_project=False),
    Recipe("lacks-package", absent_packages.lacks_package, Finds.PREMISE, "absence"),
    Recipe("generated", generated.generated_files, as_reason="generated.as_a_reason"),
    Recipe("changelog", generated.changelog, as_reason="generated.by_a_tool"),
    Recipe("regenerate", tasks.regenerate, as_reason="task_rules.generating"),
    Recipe("issue", issues.awaited_issue, Finds.CAUSE, needs_project=False),
    Recipe("upstream-bug", pins.upstream_bug, Finds.CAUSE),
    Recipe("pin", pins.pin, Finds.CAUSE, "version"),
    Recipe("major-version", pins.major_version, Finds.FACT, "version"),
    Recipe("floor", minimum_versions.oldest_supported, states="version", as_reason=ITS_WORDS),
    Recipe("toolchain", stated_versions.toolchain_version, Finds.FACT, "version"),
    Recipe("own-version", stated_versions.own_version, Finds.FACT, "version"),
    Recipe("style", style.style, states="setting", as_reason=ITS_WORDS),
    Recipe("setting", settings.setting, states="setting", as_reason=ITS_WORDS),
    Recipe("ci-gate", ci.enforced, as_reason="ci.gate"),
    Recipe("automation", automation.automation, Finds.PREMISE, "tool"),
    Recipe("platform", ci.platform, as_reason="ci.runs_on_windows"),
    Recipe("wrapper", tasks.wrapper),
    Recipe("named-task", tasks.named_task, Finds.FACT, "script"),
    Recipe("package-manager", managers.package_manager, states="tool"),
    Recipe("tool", tools.tool, Finds.PREMISE, "tool"),
    Recipe("helper", code.helper),
    Recipe("library", libraries.choice),
    Recipe("named-library", libraries.mention, Finds.FACT, "tool"),
    Recipe("variable", code.variable),
    Recipe("registry", code.registry),
    Recipe("lost-name", code.lost_symbol, Finds.PREMISE, "name"),
    Recipe("place", tasks.place, as_reason="task_rules.sought_there"),
)


def names_sought(sentences: Iterable[Passage], repo: Repo) -> Iterator[str]:
    """Every identifier that a recipe may look for in the project's code."""
    for sentence in sentences:
        yield from (*code.names_in(sentence), *libraries.names_in(sentence, repo))
