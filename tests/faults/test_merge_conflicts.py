"""A file that a merge has left unfinished."""

import subprocess

import pytest

from tests.decisions.support import RULES, decide, id_of, logged, read

pytestmark = pytest.mark.slow

OURS, THEIRS, SHARED = "Always use tabs.", "Always use spaces.", "Never log tokens."


def conflicted(size=7, base="", end="\n"):
    lines = ["# Rules", "", f"- {SHARED}", "<" * size + " HEAD", f"- {OURS}"]
    lines += ["|" * size + " parent", base] if base else []
    lines += ["=" * size, f"- {THEIRS}", ">" * size + " topic", ""]
    return end.join(lines).encode()


def rules(repo):
    listed = repo.retest("status", "--json").json["directives"]
    return sorted(directive["rule"] for directive in listed)


@pytest.mark.parametrize(
    "data",
    [conflicted(), conflicted(base="- Always indent."), conflicted(end="\r\n"), conflicted(64)],
    ids=["plain", "diff3", "crlf", "long"],
)
def test_the_file_is_named_and_the_rules_of_both_sides_are_listed(repo, data):
    reply = repo.write({"AGENTS.md": data}).retest("status")
    assert reply.code == 2
    assert "AGENTS.md:4: this is a merge conflict's marker" in reply.words
    assert rules(repo) == sorted([OURS, THEIRS, SHARED])


@pytest.mark.parametrize(
    ("text", "line"),
    [
        (f"- {SHARED}\n>>>>>>> topic\n", 2),
        (f"- {SHARED}\n=======\n", 2),
        (f"<<<<<<< HEAD\n- {SHARED}\n", 1),
        (f"<<<<<<< HEAD\n- {SHARED}\n=======\n- {SHARED}\n>>>>>>> topic\n", 1),
        (f"```\n<<<<<<< HEAD\na\n```\n=======\nb\n```\n>>>>>>> topic\n\n- {SHARED}\n", 2),
        (f"---\n<<<<<<< HEAD\nglobs: a\n=======\nglobs: b\n>>>>>>> topic\n---\n- {SHARED}\n", 2),
    ],
    ids=["last left", "middle left", "first left", "same on both", "across a fence", "header"],
)
def test_an_awkward_conflict_neither_hides_nor_doubles_a_rule(repo, text, line):
    assert f"AGENTS.md:{line}: this is a" in repo.write({"AGENTS.md": text}).retest("status").words
    assert rules(repo) == [SHARED]


@pytest.mark.parametrize(
    "text",
    [
        "Testing\n=======\n",
        "```\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> topic\n```\n",
        "````md\n```\n<<<<<<< SEARCH\n````\n",
        "<<<<<<< READ THIS >>>>>>>\n",
        ">>>>>>>>>>>>\n",
    ],
)
def test_what_only_looks_like_a_conflict(repo, text):
    assert repo.write({"AGENTS.md": f"{text}\n- {SHARED}\n"}).retest("status").code == 0


def test_a_rule_keeps_its_history_and_no_decision_edits_the_file(repo):
    repo.commit(RULES)
    repo.retest("sweep")
    gone = id_of(repo, "force-push")
    decide(repo, "withdraw", gone)
    repo.commit()
    text = read(repo)
    for branch in ("topic", "other"):
        repo.git("switch", "--quiet", "--create", branch, "main")
        repo.commit({"AGENTS.md": text.replace(b"short", branch.encode())})
    with pytest.raises(subprocess.CalledProcessError):
        repo.git("merge", "--quiet", "topic")
    before = read(repo)

    assert repo.statuses()["shim"] == "holding"
    for action, id in (("withdraw", "shim"), ("reinstate", gone)):
        reply = repo.retest(action, id, "--note", "why not")
        assert (reply.code, "merge conflict at line 4" in reply.words) == (2, True)
    assert (read(repo), len(logged(repo))) == (before, 1)


@pytest.mark.parametrize(
    "lines",
    [
        "<<<<<<< HEAD\n{0}{1}=======\n- Always keep the shim for now.\n>>>>>>> b\n",
        "<<<<<<< HEAD\n{0}=======\n- Always keep the shim, since\n>>>>>>> b\n{1}",
        "{0}<<<<<<< HEAD\n{1}=======\n  new clients call it.\n>>>>>>> b\n",
    ],
    ids=["whole", "first line", "last line"],
)
def test_a_rule_that_the_other_side_rewords_stays_as_it_was(repo, lines):
    rule = "- Always keep the shim, because\n", "  old clients call it.\n"
    repo.commit(RULES | {"AGENTS.md": "".join(rule)})
    repo.retest("sweep")
    repo.write({"AGENTS.md": lines.format(*rule)})
    assert repo.statuses()["shim"] == "holding"
    repo.write({"retest.toml": None})
    assert "Always keep the shim, because old clients call it." in rules(repo)


@pytest.mark.parametrize("name", ["retest.toml", ".retest/decisions.jsonl"])
def test_our_own_files_name_a_marker_for_what_it_is(repo, name):
    reply = repo.write({name: b"\n<<<<<<< HEAD\n=======\n>>>>>>> topic\n"}).retest("status")
    assert reply.code == 2
    assert f"{name}:2: this is a merge conflict's marker" in reply.words
