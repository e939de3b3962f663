"""Notes as agents word them, against a made-up machine."""

import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from retest.repo.programs import known_programs

HEADER = "---\nname: a-note\ndescription: A thing to know\ntype: reference\n---\n\n"
IMPORT = re.compile(
    r"""\"\$\(python3 -c 'import sys; print\(sys.base_prefix\)'\)/bin/python3" -c 'import [\w.]+'"""
)
PIECES = [
    *(
        "git",
        "`jq`",
        "frobctl",
        "/usr/bin/git",
        "~/bin/git",
        "`node --version`",
        "$(touch x)",
        "; ",
    ),
    *(" here is 2.20", " is installed", "There is no ", "This is macOS", " on branch `a/b`"),
    *("The system python3 lacks ", "`os; touch x`", "`json`", "'", '"', "python 3.9", " --help"),
    *(" through 2020-02-30", " ends 13/13/2020", "~/", "`", "**", "\n", "\n```\n", ". ", " ", "İ"),
]


def sections():
    for section in Path(__file__).with_name("notes.txt").read_text().split("\n## ")[1:]:
        title, *lines = section.strip().split("\n")
        yield pytest.param([line.replace("\\n", "\n").split(" ", 1) for line in lines], id=title)


def verdict(findings):
    if any(finding.fails for finding in findings):
        return "stale"
    return "sound" if any(finding.result == "true" for finding in findings) else "quiet"


@pytest.mark.parametrize("notes", list(sections()))
@pytest.mark.parametrize("header", ["", HEADER], ids=["in a list of notes", "as one fact"])
def test_each_wording(machine, notes, header):
    wrong = []
    for expected, text in notes:
        findings = machine.findings(header + text)
        got = verdict(findings)
        if got != expected and (expected, got) != ("quiet", "sound"):
            wrong.append(f"{expected}, not {got}: {text} {[(f.claim, f.detail) for f in findings]}")
    assert not wrong, "\n".join(wrong)


def test_a_summary_is_checked_unless_it_repeats_the_text(machine):
    note = "---\ndescription: Data is in ~/data, and no jq here\ntype: user\n---\nSee `~/data`.\n"
    found = [(each.line, each.claim) for each in machine.findings(note) if each.fails]
    assert found == [(5, "~/data"), (2, "no jq here")]


def test_a_claim_is_given_as_written_and_on_its_own_line(machine):
    (found,) = machine.findings("Mind that\n**`jq`** is\nnot installed.")
    assert (found.line, found.claim, found.portable) == (2, "`jq`** is", False)


def test_a_branch_that_a_narrow_clone_never_fetched_is_unknown(machine):
    note = "The work is on branch `feat/search`."
    machine.repo.git("remote", "add", "origin", "nowhere")
    assert verdict(machine.findings(note)) == "stale"
    machine.repo.git("remote", "set-branches", "origin", "main")
    assert verdict(machine.findings(note)) == "quiet"
    machine.repo.git("update-ref", "refs/remotes/origin/feat/search", "HEAD")
    assert verdict(machine.findings(note)) == "sound"


def test_a_program_that_is_not_in_the_table_is_never_run(machine):
    machine.findings("frobctl here is 1.2. `frobctl --version` prints 1.2. `~/bin/git` is 2.20.")
    assert machine.commands == []


@settings(max_examples=150)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_no_note_breaks_the_reader_or_chooses_a_command(machine, text):
    machine.commands.clear()
    for finding in machine.findings(text):
        assert finding.claim in text.split("\n")[finding.line - 1]
    allowed = {f"{c} {p.asked}" for p in known_programs().values() if p.asked for c in p.commands}
    asked = (each for each in machine.commands if not IMPORT.fullmatch(each))
    assert {re.sub(r"^/usr/bin/", "", each) for each in asked} <= allowed


@pytest.mark.parametrize("module", ["`os; touch x`", "`os' ; touch x '`", "`$(touch x)`", "`a b`"])
def test_only_a_plain_name_is_imported(machine, module):
    machine.findings(f"The system python3 lacks {module}. The system node lacks {module}.")
    assert machine.commands == []


@pytest.mark.parametrize(
    ("note", "at_terminal"),
    [("uv is installed.", "sound"), ("There is no uv.", "stale"), ("jq here is 1.5.", "sound")],
)
def test_a_path_without_the_users_folders_gives_no_verdict(
    machine, home, monkeypatch, note, at_terminal
):
    short, machine.folder = machine.folder, home / ".local/bin"
    machine.folder.mkdir(parents=True)
    machine.install("uv", "uv 0.5.0")
    machine.install("jq", "jq-1.5")
    assert verdict(machine.findings(note)) == "quiet"
    monkeypatch.setenv("PATH", f"{machine.folder}:{short}")
    assert verdict(machine.findings(note)) == at_terminal


@pytest.mark.parametrize("note", ["`frobctl` is on PATH.", "There is no `frobctl` installed."])
def test_crons_path_shows_no_program_to_be_missing(machine, monkeypatch, note):
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    assert verdict(machine.findings(note)) == "quiet"


@pytest.mark.parametrize(
    ("note", "files"),
    [
        ("`pytest` is installed. Run `pytest -x`.", {".venv/bin/pytest": ""}),
        ("alembic is installed.", {"requirements.txt": "alembic\n"}),
        ("The client is in `~/trpc/react`.", {"package.json": "{}", "src/trpc/react.ts": ""}),
    ],
)
def test_what_the_project_has_is_not_sought_on_the_machine(machine, note, files):
    assert verdict(machine.findings(note)) == "stale"
    machine.repo.commit(files)
    assert verdict(machine.findings(note)) == "quiet"


def test_the_settings_of_the_projects_own_program_need_not_be_here(machine):
    for name, expected in ((machine.repo.root.name, "quiet"), ("other", "stale")):
        assert verdict(machine.findings(f"Settings are in `~/.config/{name}/a.toml`.")) == expected
