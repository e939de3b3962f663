import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from retest.cli.add import entry_keys
from retest.config.editing import entry_text

EXISTING = '# Ours.\n[directive.old]  # keep me\nrule = "Old."\nkind = "preference"\n'
PROBE = ("--holds-while", '{ missing = "old.cfg" }')


@pytest.mark.parametrize(("encoding", "line_end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
def test_it_keeps_every_byte_and_runs_the_new_check_once(repo, encoding, line_end):
    before = EXISTING.replace("\n", line_end).encode(encoding)
    repo.write({"retest.toml": before})
    added = repo.retest("add", "new", "--rule", "Be new.", *PROBE, "--json")
    assert (added.code, [e["outcome"] for e in added.json["evidence"]]) == (0, ["holds"])
    assert (repo.root / "retest.toml").read_bytes().startswith(before)
    assert len(repo.retest("show", "new", "--json").json["evidence"]) == 1


def test_a_found_rule_takes_a_check_by_its_id(repo):
    repo.write({"AGENTS.md": "- Always read [the *guide*](AGENTS.md) before you start.\n"})
    repo.write({"retest.toml": ""})
    (id,) = repo.statuses()
    assert repo.retest("add", id[:4], *PROBE).code == 0
    assert repo.statuses() == {id: "holding"}


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("old", "--rule", "Again.", *PROBE), "already in retest.toml"),
        (("new", "--rule", "A.", "--kind", "irreversible", *PROBE), "nothing ever runs"),
        (("new", "--rule", "A.", "--obey", "true"), "both ways; add --violate"),
        (("new", "--rule", "A.", "--harm", "No such"), "add --obey and --violate"),
        (("new", "--rule", "A.", "--holds-while", "{ exists = a }"), "not a TOML table"),
        (("new", "--rule", "A.", "--holds-while", "[{ exists = a }]"), "not a TOML table or list"),
        (("new", "--rule", "Not there.", "--source", "AGENTS.md"), "AGENTS.md"),
        (("new", "--rule", "Never force-push to main", *PROBE), "irreversible"),
    ],
)
def test_a_bad_entry_is_refused_and_nothing_is_written(repo, arguments, words):
    repo.write({"retest.toml": EXISTING, "AGENTS.md": "- Never force-push to main.\n"})
    reply = repo.retest("add", *arguments)
    assert (reply.code, words in reply.words) == (2, True), reply.words
    assert (repo.root / "retest.toml").read_text() == EXISTING


@pytest.mark.parametrize(
    ("typed", "probes"),
    [
        (['[{ exists = "a" }, "make"]', "true"], [{"exists": "a"}, "make", "true"]),
        (['[\n  "make",\n  { exists = "a" },\n]'], ["make", {"exists": "a"}]),
        (['[ { exists = "a" } ]'], {"exists": "a"}),
        (['["make", "true"]'], ["make", "true"]),
    ],
)
def test_a_list_of_probes_is_typed_as_in_the_file(tmp_path, typed, probes):
    assert entry_keys(tmp_path, {"holds_while": typed}) == {"holds_while": probes}


@pytest.mark.parametrize(
    "command", ["[ -f a ]", '[ "$(ls)" ]', '[ "$a" = "b,c" ]', '[[ "$a" ]]', "{ a=1; true; }"]
)
def test_the_shells_own_brackets_are_still_a_command(tmp_path, command):
    assert entry_keys(tmp_path, {"only_if": [command]}) == {"only_if": command}


def test_a_trial_has_only_its_published_fields(repo):
    draft = repo.retest("add", "new", "--rule", "Be new.", *PROBE, "--json").json["draft"]
    fields = ["method", "proof", "outcome", "detail", "runs", "backend", "unenforced"]
    assert list(draft["trials"][0]) == fields


def test_an_entry_that_cannot_be_tried_here_is_printed_ready_to_paste(repo):
    arguments = ("add", "new", "--rule", "Be new.", "--holds-while", "test -f old")
    reply = repo.retest(*arguments, env={"RETEST_BACKEND": "none"})
    assert (reply.code, "paste the entry above" in reply.words, repo.statuses()) == (3, True, {})
    repo.write({"retest.toml": reply.out[reply.out.index("[directive") :]})
    assert repo.statuses() == {"new": "untested"}


@given(st.text(), st.text())
def test_any_text_stays_text(rule, command):
    keys = {"rule": rule, "holds_while": [command, {"fails": command, "saying": rule}]}
    assert tomllib.loads(entry_text("a.b", keys)) == {"directive": {"a.b": keys}}


@pytest.mark.parametrize(
    ("typed", "probe"),
    [
        ('exists = "uv.lock"', {"exists": "uv.lock"}),
        ("file = 'a.py', matches = 'b'", {"file": "a.py", "matches": "b"}),
        ('version="1" ./check.sh', 'version="1" ./check.sh'),
    ],
)
def test_a_probe_may_be_typed_without_its_braces(tmp_path, typed, probe):
    assert entry_keys(tmp_path, {"holds_while": (typed,)}) == {"holds_while": probe}
