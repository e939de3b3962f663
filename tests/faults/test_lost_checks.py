"""A rule that loses its check does not go quiet."""

import pytest

from tests.decisions.support import RULES, id_of

pytestmark = pytest.mark.slow

BODY = "Always keep the shim, because old clients call it.\n"
HEADER = "retest:\n  holds_while: {exists: clients/old.txt}\n"
MEMORY = f"---\nname: shim\ntype: feedback\n{HEADER}---\n\n{BODY}"
ENTRY = RULES["retest.toml"]
UNCHECKED = '[directive.shim]\nsource = "AGENTS.md"\nrule = "Always keep the shim"\n'
ALONE = '[directive.alone]\nrule = "Keep it."\nholds_while = { exists = "AGENTS.md" }\n'
DERIVED = {"AGENTS.md": "- Use pnpm, never npm.\n", "pnpm-lock.yaml": "", "package.json": "{}"}
IN_MEMORY = {"memory/shim.md": MEMORY, "clients/old.txt": "", "AGENTS.md": "- Prefer tabs.\n"}
SOURCE = ("--source", "memory")


@pytest.fixture
def project(repo, monkeypatch):
    monkeypatch.chdir(repo.root)
    return repo.write({"memory/MEMORY.md": ""})


def lost(project, command="sweep", *arguments):
    return project.retest(command, "--json", *arguments).json["lost_checks"]


LOSSES = {
    "a memory's header": (IN_MEMORY, {"memory/shim.md": MEMORY.replace(HEADER, "")}),
    "all its front matter": (IN_MEMORY, {"memory/shim.md": BODY}),
    "rewritten without it": (IN_MEMORY, {"memory/shim.md": "Never drop the old shim.\n"}),
    "an entry's check": (RULES, {"retest.toml": UNCHECKED}),
    "the whole entry": (RULES, {"retest.toml": ""}),
    "the whole file": (RULES, {"retest.toml": None}),
    "a rule that was only an entry": (RULES | {"retest.toml": ALONE}, {"retest.toml": ENTRY}),
    "reworded past deriving": (DERIVED, {"AGENTS.md": "- Use pnpx, never npq.\n"}),
    "made a preference": (RULES, {"retest.toml": UNCHECKED + 'kind = "preference"\n'}),
}


@pytest.mark.parametrize(("files", "edit"), LOSSES.values(), ids=LOSSES)
def test_the_sweep_says_that_a_check_was_lost(project, files, edit):
    assert project.write(files).retest("sweep", *SOURCE).code == 0
    project.write(edit)
    assert "check was lost" in project.retest("status", *SOURCE).words
    first, second = (project.retest("sweep", "--quiet", *SOURCE) for _ in range(2))
    assert (first.code, first.words.count("check was lost"), second.words) == (0, 1, "")
    assert "check was lost" in project.retest("sweep", *SOURCE).words
    assert len(lost(project, "sweep", *SOURCE)) == len(lost(project, "status", *SOURCE)) == 1


NO_LOSSES = {
    "an edited check": (RULES, {"retest.toml": ENTRY.replace("clients/old.txt", "clients")}),
    "a renamed entry": (RULES, {"retest.toml": ENTRY.replace(".shim]", ".adapter]")}),
    "renamed and edited": (
        RULES,
        {"retest.toml": ENTRY.replace(".shim]", ".adapter]").replace("/old.txt", "")},
    ),
    "a file that does not parse": (RULES, {"retest.toml": ENTRY + "[[["}),
    "a reworded memory": (IN_MEMORY, {"memory/shim.md": MEMORY.replace("Always", "Please do")}),
    "a deleted memory": (IN_MEMORY, {"memory/shim.md": None}),
    "a reworded derived rule": (DERIVED, {"AGENTS.md": "- Always use pnpm, not npm.\n"}),
    "a deleted derived rule": (DERIVED, {"AGENTS.md": "- Prefer tabs.\n"}),
}


@pytest.mark.parametrize(("files", "edit"), NO_LOSSES.values(), ids=NO_LOSSES)
def test_what_is_no_loss(project, files, edit):
    assert project.write(files).retest("sweep", "--json", *SOURCE).json["evidence"]
    assert lost(project.write(edit), "sweep", *SOURCE) == []


def test_a_memory_that_is_not_read_this_time_is_neither_lost_nor_forgotten(project):
    project.write(IN_MEMORY).retest("sweep", *SOURCE)
    assert lost(project) == []
    assert lost(project.write({"memory/shim.md": BODY}), "sweep", *SOURCE)


def test_a_withdrawn_rule_is_no_loss(project):
    project.write(RULES).retest("sweep")
    assert project.retest("withdraw", "shim", "--note", "done").code == 0
    assert lost(project.write({"retest.toml": ""})) == []


def test_a_derived_check_that_stops_deriving_is_lost(project):
    project.write(DERIVED).retest("sweep")
    project.write({"AGENTS.md": "# Never do these\n\n- Use pnpm, never npm.\n"})
    project.write({"pnpm-lock.yaml": None, "package.json": None})
    assert len(lost(project)) == 1


def test_the_loss_follows_the_rule_to_its_new_id_until_it_is_answered(project):
    project.write(RULES).retest("run", "shim")
    (loss,) = lost(project.write({"retest.toml": None}))
    assert (loss["was"], loss["directive"]) == ("shim", id_of(project, "keep the shim"))
    assert "check was lost" in project.retest("show", loss["directive"]).words
    assert "1 check was lost" in project.retest("report", "--format", "markdown").words
    assert lost(project.write(RULES)) == []
    assert "check was lost" in project.write({"retest.toml": None}).retest("sweep", "--quiet").words
    assert project.retest("confirm", loss["directive"], "--note", "needs none").code == 0
    assert lost(project) == []


def test_evidence_from_before_checks_were_listed_shows_a_loss(project):
    project.write(RULES).retest("sweep")
    records = project.retest("export").out
    project.write({".retest/evidence.db": None, "retest.toml": UNCHECKED})
    project.retest("import", "-", stdin=records)
    assert [loss["directive"] for loss in lost(project)] == ["shim"]
