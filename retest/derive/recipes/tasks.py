"""Rules that rest on what a task runner or a script does."""

import posixpath
import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from retest.derive.recipes.condition import Condition, Probes, in_code, still_has
from retest.language.cues import cue
from retest.language.prose import Mention, Passage
from retest.language.shell import commands_in
from retest.language.stance import Stance
from retest.probes import Exists, Task
from retest.probes.task import as_a_search
from retest.repo.code.commentary import without_comments
from retest.repo.tasks.runners import PACKAGE, RUNNERS, TaskRunner, call_in
from retest.repo.tools import KNOWN, OtherTaskRunner
from retest.repo.view import Repo
from retest.system.patterns import word


class _Definition(NamedTuple):
    file: str
    name: str
    probes: Probes


def regenerate(sentence: Passage, repo: Repo) -> Iterator[Condition]:
    generates = sentence.says("task_rules.generating")
    for span in sentence.code_spans:
        is_generator = generates or cue("task_rules.generator").search(span.text)
        if not (is_generator and Stance(span).is_asserted):
            continue
        if task := _task(span, repo):
            yield Condition(span.text, f"`{span.text}` is there to generate it", task.probes)
            return


def named_task(sentence: Passage, repo: Repo) -> Iterator[Condition]:
    """A task of a runner that the audit has no reader for, or one named without its runner."""
    for span in sentence.code_spans:
        named = cue("task_rules.task").fullmatch(span.text)
        if named and cue("task_rules.called_a_task").match(sentence.text, span.closing):
            found = [_defined(each, named[1], None, span, repo) for each in RUNNERS]
        else:
            found = [_of_another_runner(each, span, repo) for each in KNOWN.other_task_runners]
        for file, name, probes in filter(None, found):
            if Stance(span).is_asserted:
                seen = f"{file} no longer defines {name}"
                yield Condition(span.text, f"{file} defines {name}", probes, seen)


def wrapper(sentence: Passage, repo: Repo) -> Iterator[Condition]:
    """Ordering `make test` over `pytest` has a reason while the one still wraps the other."""
    around = sentence.surroundings
    directly = around.says("task_rules.directly")
    raw = [
        found[1]
        for span in around.code_spans
        if (Stance(span).is_banned or directly)
        and (found := cue("task_rules.raw_command").fullmatch(span.text))
    ]
    for span in sentence.code_spans if raw else ():
        if Stance(span).is_banned or Stance(span).is_past:
            continue
        file, _, probes = _task(span, repo) or ("", "", ())
        file = file or _task_file(span.text, sentence.folder, repo)
        others = (each for each in raw if each.split()[0] not in span.text.split()[:1])
        for command in others if file else ():
            gone = partial(_is_in_no_tooling, command.split()[0], repo)
            if wraps := repo.now_or_earlier(command, partial(_runs, file, command), gone):
                yield Condition(span.text, f"{file} wraps `{command}`", (*probes, *wraps))
                break


def place(sentence: Passage, repo: Repo) -> Iterator[Condition]:
    """A folder matters while the tooling singles it out. That it exists is no reason."""
    if not (sentence.says("task_rules.goes_in") and sentence.says("task_rules.sought_there")):
        return
    for span in sentence.code_spans:
        folder = span.text.strip("/")
        if not cue("task_rules.inner_folder").fullmatch(folder) or Stance(span).is_banned:
            continue
        if not cue("task_rules.inside").search(sentence.prose, 0, span.opening):
            continue
        gone = partial(_is_in_no_tooling, folder.rpartition("/")[2], repo)
        if probes := repo.now_or_earlier(folder, partial(_singled_out, folder), gone):
            yield Condition(span.text, f"the tooling looks in `{folder}`", probes)


def _task(span: Mention, repo: Repo) -> _Definition | None:
    """The task that a code span opens by calling, with no flags before it."""
    commands = commands_in(span.text)
    call = call_in(commands[0]) if commands and commands[0].words[0].start == 0 else None
    if not (call and call.names and cue("task_rules.task").fullmatch(call.names[0].text)):
        return None
    command = span.text[: call.names[0].end]
    return (
        None if " -" in command else _defined(call.runner, call.names[0].text, command, span, repo)
    )


def _defined(
    runner: TaskRunner, name: str, command: str | None, span: Mention, repo: Repo
) -> _Definition | None:
    # A script of that name, or another runner, may have taken over.
    found = repo.now_or_earlier(
        span.text,
        lambda then: then.tasks.nearest(runner, span.passage.folder, name),
        partial(_is_in_no_tooling, name, repo),
    )
    if found is None:
        return None
    file = min(found.files, key=lambda path: posixpath.basename(path) not in runner.files)
    was = as_a_search(runner, name, file)
    probe = Task.inside(found.folder, command or f"{runner.command} {name}", fingerprinted_as=was)
    return _Definition(file, name, (Exists(file), probe))


def _of_another_runner(runner: OtherTaskRunner, span: Mention, repo: Repo) -> _Definition | None:
    called = re.match(rf"(?:{runner.command}) ", span.text)
    if not (called and (found := cue("task_rules.task").fullmatch(span.text, called.end()))):
        return None
    name, files = found[1], runner.files
    pattern = runner.definition.replace("{}", name)

    def look(then: Repo) -> str | None:
        nearest = then.paths.nearest(span.passage.folder, *files)
        return next((f for f in nearest if re.search(pattern, then.tooling.text(f), re.M)), None)

    def gone() -> bool:
        return not any(file.endswith(files) for file in repo.tooling.naming(name))

    file = repo.now_or_earlier(span.text, look, gone)
    return _Definition(file, name, still_has(file, pattern, f"a task {name}")) if file else None


def _task_file(command: str, folder: str, repo: Repo) -> str:
    """The file behind a script's path, or behind a runner that is named without a task."""
    if script := cue("task_rules.script").fullmatch(command):
        return next(repo.paths.nearest(folder, script[1]), "")
    runners = (each for each in RUNNERS if command in (each.command, each.command.split()[0]))
    names = (name for runner in runners if runner is not PACKAGE for name in runner.files)
    return next(repo.paths.nearest(folder, *names), "")


def _runs(file: str, command: str, repo: Repo) -> Probes | None:
    found = re.search(word(command), without_comments(file, repo.tooling.text(file)))
    return (in_code(file, word(command), f"`{command}`"),) if found else None


def _singled_out(folder: str, repo: Repo) -> Probes | None:
    pattern = rf"^[^#\n]*{word(folder)}(?![\w-]|/\w)"
    for file in repo.tooling.naming(folder):
        if re.search(pattern, repo.tooling.text(file), re.MULTILINE):
            return still_has(file, pattern, f"`{folder}`, outside comments")
    return None


def _is_in_no_tooling(name: str, repo: Repo) -> bool:
    return not repo.tooling.naming(name)
