import doctest
import os
import re
import shlex
import subprocess
import sys
import tomllib
from itertools import takewhile
from pathlib import Path

import click
import pytest

from retest.cli.app import app
from retest.config.loading import load_config
from retest.repo.files import WorkTree
from tests.docs import reference
from tests.docs.examples import PAGES, ROOT, examples, fences
from tests.sandbox.servers import postgres_folder
from tests.support import RETEST

CONFIGS = [
    text
    for text in examples("toml")
    if tomllib.loads(text).keys() & {"retest", "directive", "claim", "sandbox", "audit"}
]
COMMAND_LINES = [
    line
    for text in examples("sh")
    for line in text.replace("\\\n", " ").splitlines()
    if line.startswith("retest ")
]


def test_the_command_reference_is_up_to_date():
    assert reference.PAGE.read_text() == reference.page(), "run `make docs`"


def links(page):
    """The file that each link leads to, and the heading that it names, if any."""
    prose = re.sub(r"(?s)```.*?```|`[^`]*`", "", page.read_text())
    for path, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        yield (page.parent / path).resolve() if path else page, heading


def headings(page):
    prose = re.sub(r"(?s)```.*?```", "", page.read_text())
    titles = re.findall(r"(?m)^#+ (.*)", prose)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for target, heading in links(page):
        assert target.exists()
        assert not heading or heading in headings(target)


def test_every_page_is_at_most_two_clicks_from_the_readme():
    listed = {target for target, _ in links(PAGES[0]) if target in PAGES}
    beyond = {target for page in listed for target, _ in links(page)}
    assert set(PAGES[1:]) - listed - beyond == set()


def test_every_configuration_loads(tmp_path):
    assert CONFIGS
    for text in CONFIGS:
        (tmp_path / "retest.toml").write_text(text)
        assert load_config(WorkTree(tmp_path)).problems == (), text


@pytest.mark.parametrize("line", COMMAND_LINES)
def test_every_command_line_has_real_commands_and_flags(line):
    typed = shlex.split(line, comments=True)[1:]
    words = list(takewhile(lambda word: word[0] not in "|>&", typed))
    command = app
    while command:
        context = click.Context(command)
        context.allow_interspersed_args = not isinstance(command, click.Group)
        _, words, _ = command.make_parser(context).parse_args(words)
        if not (words and isinstance(command, click.Group)):
            break
        command = command.get_command(context, words.pop(0))
    assert command


def test_the_python_example_runs(repo):
    repo.write({"retest.toml": '[directive.a]\nrule = "A."\nholds_while = { missing = "x" }'})
    (program,) = examples("python", [ROOT / "docs/evidence.md"])
    printed = subprocess.check_output([sys.executable, "-c", program], cwd=repo.root, text=True)
    assert printed.startswith("a holds")


@pytest.mark.docker
def test_the_walk_through_prints_what_it_says(repo):
    postgres_folder()
    env = os.environ | {"PATH": f"{Path(RETEST).parent}:{os.environ['PATH']}"}
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    for language, file, text in fences(ROOT / "docs/walk-through.md"):
        if file:  # a second example of a file is added to its end
            old = (repo.root / file).read_text() if (repo.root / file).exists() else ""
            repo.write({file: old + text})
        steps = re.findall(r"(?m)^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", text)
        for command, expected in steps if language == "console" else ():
            done = subprocess.run(
                command, shell=True, cwd=repo.root, env=env, capture_output=True, text=True
            )
            printed = done.stdout + done.stderr
            assert doctest.OutputChecker().check_output(expected, printed, flags), printed
    assert "withdraw" in (repo.root / ".retest/decisions.jsonl").read_text()
