"""Rules that rest on what a task runner or a script does."""

import re
from collections.abc import Iterator
from functools import partial

from retest.derive.derived.statement import Condition, Statement, word
from retest.derive.derived.survey import Survey
from retest.probes import Exists, Matches, Probe

_PYTHON_TASKS = ("pyproject.toml", "pixi.toml", "hatch.toml", "poe_tasks.toml")
# A runner, the names of its file, and a pattern for a task's definition there.
_RUNNERS = (
    ("make", ("Makefile", "GNUmakefile", "makefile"), r"^{}\s*:"),
    ("just", ("justfile", "Justfile", ".justfile"), r"^@?{}( [^\n]*)?:"),
    ("task", ("Taskfile.yml", "Taskfile.yaml"), r"^  {}:"),
    ("mise(?: run)?", ("mise.toml", ".mise.toml"), r'^\[tasks\."?{}"?\]'),
    ("(?:npm|pnpm|yarn|bun)(?: run)?", ("package.json",), r'"{}":'),
)
# These also run built-in commands and inherited tasks, so only history shows that one is lost.
_OTHER_RUNNERS = (
    ("composer(?: run| run-script)?", ("composer.json",), r'"{}":'),
    ("deno task", ("deno.json", "deno.jsonc"), r'"{}":'),
    ("(?:(?:uv|poetry) run )?poe|(?:pdm|hatch|pixi) run", _PYTHON_TASKS, r'^"?{}"? *=|\.{}\]'),
    ("(?:uv run |uvx )?tox(?: run)? -e", ("tox.ini",), r"^\[testenv:{}\]"),
    ("(?:uv run |uvx )?nox -s", ("noxfile.py",), r"^def {}\("),
)
_TASK_IN_PROSE = re.compile(r" (?:(?:npm|pnpm|yarn|make|just) )?(?:script|target|recipe|task)\b")
_TASK = r"([a-z][\w:-]*)(?: .*)?"
_SCRIPT = re.compile(r"(?:\./)?((?:[\w.-]+/)+[\w.-]+|[\w-]+\.sh)(?: .*)?")
_RAW_COMMAND = re.compile(
    r"(?:(?:uv run|npx|python3? -m|bundle exec) )?([a-z][\w-]+(?: [a-z]+)?)(?: .*)?"
)
_GOES_IN = (
    r"\b(?:go(?:es)?|belongs?|lives?|put|place[ds]?|add|create)\b[^.;]{0,60}\b(?:in|under|into) \0"
)
_IS_SOUGHT_THERE = (
    r"loade[dr]|discover|picked up|scann?|collect|automatic|\bruns?\b|because|so that"
)


def regenerate(statement: Statement, survey: Survey) -> Iterator[Condition]:
    generates = statement.says(r"regenerate|generated\b|\bto generate")
    for span in statement.spans:
        is_generator = generates or re.search(r"codegen|generate|[ :-]gen\b", span.text)
        if not (is_generator and statement.asserts(span.start, span.end)):
            continue
        if task := _task(span.text, statement.folder, survey):
            yield Condition(span.text, f"`{span.text}` is there to generate it", task[1])
            return


def named_task(statement: Statement, survey: Survey) -> Iterator[Condition]:
    """A task of a runner that the audit has no reader for, or one named without its runner."""
    for span in statement.spans:
        in_prose = _TASK_IN_PROSE.match(statement.text, span.end)
        for runner, names, definition in _RUNNERS if in_prose else _OTHER_RUNNERS:
            found = re.fullmatch(_TASK if in_prose else rf"(?:{runner}) {_TASK}", span.text)
            if not (found and statement.asserts(span.start, span.end)):
                continue
            pattern = definition.replace("{}", found[1])
            look = partial(_defining, names, pattern, statement.folder)
            gone = partial(_is_in_none_of, names, found[1], survey)
            if in_prose:
                gone = partial(_is_in_no_tooling, found[1], survey)
            if file := survey.anchored(span.text, look, gone):
                probes = Exists(file), Matches(file, pattern)
                seen = None if look(survey) else f"{file} no longer defines {found[1]}"
                yield Condition(span.text, f"{file} defines {found[1]}", probes, seen)


def wrapper(statement: Statement, survey: Survey) -> Iterator[Condition]:
    """Ordering `make test` over `pytest` has a reason while the one still wraps the other."""
    around = statement.passage
    directly = around.says(r"\bdirectly\b")
    raw = [
        found[1]
        for span in around.spans
        if (around.forbids(span.start) or directly) and (found := _RAW_COMMAND.fullmatch(span.text))
    ]
    for span in statement.spans if raw else ():
        if statement.forbids(span.start) or statement.recalls(span.end):
            continue
        file, probes = _task(span.text, statement.folder, survey) or ("", ())
        file = file or _task_file(span.text, statement.folder, survey)
        for command in (
            each for each in raw if file and each.split()[0] not in span.text.split()[:1]
        ):
            gone = partial(_is_in_no_tooling, command.split()[0], survey)
            if wraps := survey.anchored(command, partial(_runs, file, command), gone):
                yield Condition(span.text, f"{file} wraps `{command}`", (*probes, *wraps))
                break


def place(statement: Statement, survey: Survey) -> Iterator[Condition]:
    """A folder matters while the tooling singles it out. That it exists is no reason."""
    if not (statement.says(_GOES_IN) and statement.says(_IS_SOUGHT_THERE)):
        return
    for span in statement.spans:
        folder = span.text.strip("/")
        if not re.fullmatch(r"[\w-]+(?:/[\w-]+)+", folder) or statement.forbids(span.start):
            continue
        if not re.search(r"\b(?:in|under|into) $", statement.prose[: span.start]):
            continue
        gone = partial(_is_in_no_tooling, folder.rpartition("/")[2], survey)
        if probes := survey.anchored(folder, partial(_singled_out, folder), gone):
            yield Condition(span.text, f"the tooling looks in `{folder}`", probes)


def _task(command: str, folder: str, survey: Survey) -> tuple[str, tuple[Probe, ...]] | None:
    """The file that defines a command's task, and probes that hold while it does."""
    for runner, names, definition in _RUNNERS:
        if found := re.fullmatch(rf"{runner} {_TASK}", command):
            pattern = definition.format(re.escape(found[1]).replace(r"\-", "-"))
            look = partial(_defining, names, pattern, folder)
            # An alias, an included file or a script of that name may have taken over.
            file = survey.anchored(command, look, partial(_is_in_no_tooling, found[1], survey))
            return (file, (Exists(file), Matches(file, pattern))) if file else None
    return None


def _defining(names: tuple[str, ...], pattern: str, folder: str, survey: Survey) -> str | None:
    files = survey.nearest(folder, *names)
    return next(
        (f for f in files if re.search(pattern, survey.tooling.get(f, ""), re.MULTILINE)), None
    )


def _task_file(command: str, folder: str, survey: Survey) -> str:
    """The file behind a script's path, or behind a runner that is named without a task."""
    if script := _SCRIPT.fullmatch(command):
        return next(survey.nearest(folder, script[1]), "")
    names = (
        name for runner, names, _ in _RUNNERS[:4] if re.fullmatch(runner, command) for name in names
    )
    return next(survey.nearest(folder, *names), "")


def _runs(file: str, command: str, survey: Survey) -> tuple[Probe, ...] | None:
    found = re.search(word(command), survey.tooling.get(file, ""))
    return (Matches(file, word(command)),) if found else None


def _singled_out(folder: str, survey: Survey) -> tuple[Probe, ...] | None:
    pattern = rf"^[^#\n]*{word(folder)}(?![\w-]|/\w)"
    for file in survey.tooling_with(folder):
        if re.search(pattern, survey.tooling[file], re.MULTILINE):
            return Exists(file), Matches(file, pattern)
    return None


def _is_in_none_of(files: tuple[str, ...], name: str, survey: Survey) -> bool:
    return not any(file.endswith(files) for file in survey.tooling_with(name))


def _is_in_no_tooling(name: str, survey: Survey) -> bool:
    return not survey.tooling_with(name)
