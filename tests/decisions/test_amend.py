import json

import pytest

from retest.model.decision import Action
from retest.model.errors import RetestError
from retest.operations.decide import decide as deciding
from retest.operations.decide.edits import Edit
from retest.operations.job import Location
from retest.operations.losses import find_losses
from tests.decisions.support import (
    LOCALES,
    RULES,
    clone,
    decide,
    id_of,
    jsonl,
    load,
    logged,
    read,
    record,
    states,
    sweep,
)

EIGHT = {"holds_while": {"names": "locales/*.json", "count": 8}}
PNPM = {"package.json": "{}", "pnpm-lock.yaml": "lockfileVersion: '9.0'\n"}
LOG = ".retest/decisions.jsonl"


def amend(repo, id, text, check=None):
    return deciding(Location(repo.root), Action.AMEND, id, "a reason", text=text, check=check)


def entry(id, words, key="text", check='holds_while = { exists = "AGENTS.md" }'):
    section = "claim" if key == "text" else "directive"
    return f'[{section}.{id}]\nsource = "AGENTS.md"\n{key} = "{words}"\n{check}\n'


def files(repo):
    paths = (path for path in repo.root.rglob("*") if path.suffix in (".md", ".toml"))
    return {path.name: path.read_bytes() for path in paths}


@pytest.fixture
def stale(repo):
    repo.commit(LOCALES)
    assert sweep(repo) == 1
    return repo


def test_the_words_and_the_check_are_corrected_and_put_back(stale):
    stale.commit({"CLAUDE.md": "Mind that there are 7 locales.\n\nThere are 7 dwarfs.\n"})
    before, check = files(stale), '{ names = "locales/*.json", count = 8 }'
    reply = stale.retest(
        "amend",
        "locales",
        "--text",
        "There are 8 locales",
        "--holds-while",
        check,
        "-m",
        "Welsh",
        "--json",
    ).json
    assert "+There are **8** locales in all." in reply["diff"]
    assert (reply["directive"]["status"], reply["decision"]["text"]) == (
        "holding",
        "There are 8 locales",
    )
    assert [twin["source"]["line"] for twin in reply["twins"]] == [1]
    assert [line["version"] for line in logged(stale)] == [2]
    shown = stale.retest("show", "locales").words
    assert all(words in shown for words in ("amended by", "it was: There are 7", "lapsed"))
    assert stale.retest("report", "-o", "out.html").code == 0
    assert b"<b>Amended</b>" in read(stale, "out.html")

    stale.commit()
    for each in (clone(stale), stale):
        assert each.retest("reinstate", "locales", "-m", "too soon").code == 0
        assert (files(each), sweep(each)) == (before, 1)


def test_new_words_alone_leave_a_failing_check_failing(stale):
    since = states(stale)["locales"].lapses[0].since
    reply = stale.retest("amend", "locales", "--text", "There are 8 locales", "-m", "Welsh")
    assert "still needs review" in reply.words
    assert [lapse.since for lapse in states(stale)["locales"].lapses] == [since]
    assert amend(stale, "locales", None, EIGHT).state.status == "holding"


def test_new_words_do_not_close_a_lapse_that_another_machine_saw(repo):
    fingerprint = states(repo.write(RULES))["shim"].directive.fingerprint
    lapse = record("a", "2026-01-01T00:00:00Z", fingerprint=fingerprint, outcome="lapsed")
    repo.write({"ci.jsonl": jsonl([lapse])}).retest("import", "ci.jsonl")
    for words in ("Always keep the adapter", "Always keep the bridge"):
        state = amend(repo, "shim", words).state
        assert (state.latest.outcome, state.status) == ("holds", "needs-review")


def test_a_found_rule_keeps_its_id_and_its_derived_check(repo):
    repo.commit(PNPM | {"AGENTS.md": "- Use pnpm, never npm.\n"})
    before, id = files(repo), id_of(repo, "pnpm")
    old = states(repo)[id].directive
    assert (old.recipe, sweep(repo)) == ("package-manager", 0)
    new = amend(repo, id, "Always stick to the usual installer.").state
    assert (new.directive.check.written(), new.status) == (old.check.written(), "holding")
    assert list(states(repo)) == [id]
    decide(repo, "reinstate", id)
    with load(repo) as project:
        assert (files(repo), find_losses(project).checks) == (before, [])


def test_a_derived_check_follows_words_that_the_same_recipe_reads(repo):
    repo.commit({"package.json": "{}", "yarn.lock": "", "AGENTS.md": "- Use yarn, never npm.\n"})
    repo.commit(PNPM | {"yarn.lock": None})
    assert sweep(repo) == 1
    id = id_of(repo, "yarn")
    assert amend(repo, id, "Always stick to the usual installer.").state.status == "needs-review"
    decide(repo, "reinstate", id)
    assert amend(repo, id, "Use pnpm, never npm.").state.status == "holding"


def test_rewording_never_makes_an_irreversible_rule_testable(repo):
    id = id_of(repo.write(RULES), "force-push")
    assert amend(repo, id, "Prefer tidy branches.").state.status == "unverifiable"
    with pytest.raises(RetestError, match="nothing may run"):
        amend(repo, id, "Prefer neat branches.", {"holds_while": "make"})


def test_a_memory_keeps_its_id_and_the_check_in_its_header(repo):
    check = "retest:\n  holds_while: {exists: old}\n"
    header = f"---\ndescription: Keep the shim\ntype: feedback\n{check}---\n"
    body = "\nAlways keep the {}.\n\n**Why:** old clients call it.\n"
    index = "- [Shim](shim.md) - keep it\n"
    repo.write(
        {"memory/MEMORY.md": index, "memory/shim.md": header + body.format("shim"), "old": ""}
    )
    before, id = files(repo), id_of(repo, "keep the shim")
    done = amend(repo, id, "Always keep the adapter.")
    assert read(repo, "memory/shim.md").decode() == header + body.format("adapter")
    assert (list(states(repo)), done.state.status) == ([id], "holding")
    assert {str(t.source) for t in done.decided.twins} == {"memory/MEMORY.md:1", "memory/shim.md:2"}
    decide(repo, "reinstate", id)
    assert files(repo) == before


def test_an_entry_in_no_file_is_reworded_where_it_is(repo):
    config = "[directive.a]\nrule = 'Always rest.'  # ours\n"
    repo.write({"retest.toml": config})
    assert amend(repo, "a", "Always nap.").state.directive.rule == "Always nap."
    decide(repo, "reinstate", "a")
    assert read(repo, "retest.toml").decode() == config


def test_a_line_that_was_corrected_by_hand_is_followed(stale):
    corrected = read(stale).replace(b"**7**", b"eight")
    stale.write({"AGENTS.md": corrected})
    with pytest.raises(RetestError, match="neither the old nor the new"):
        amend(stale, "locales", "There are 8 locales")
    assert amend(stale, "locales", "There are eight locales", EIGHT).state.status == "holding"
    assert read(stale) == corrected


@pytest.fixture
def crowded(repo):
    rule = entry("rule", "Always update all 7 locales before Friday", "rule")
    entries = rule + entry("count", "7 locales") + entry("day", "before Friday")
    return repo.write(
        {"AGENTS.md": "- Always update all 7 locales before Friday.\n", "retest.toml": entries}
    )


def test_an_entry_that_quotes_the_changed_words_follows(crowded):
    before = files(crowded)
    assert [each.directive for each in amend(crowded, "count", "8 locales").decided.along] == [
        "rule"
    ]
    assert "all 8 locales" in states(crowded)["rule"].directive.rule
    assert sweep(crowded) == 0
    decide(crowded, "reinstate", "rule")
    assert files(crowded) == before
    assert {state.decision.action for state in states(crowded).values() if state.decision} == {
        "reinstate"
    }


def test_an_entry_that_cannot_follow_is_named(crowded):
    reply = crowded.retest("amend", "rule", "--text", "Translate it before Friday", "-m", "why")
    assert "count can't be tested now" in reply.words
    assert "day can't" not in reply.words


def test_a_found_rule_around_a_claim_keeps_its_id_and_kind(repo):
    repo.write(
        {
            "AGENTS.md": "- Never force-push to the 2 mirrors.\n",
            "retest.toml": entry("n", "2 mirrors"),
        }
    )
    id = id_of(repo, "force-push")
    amend(repo, "n", "3 mirrors")
    state = states(repo)[id]
    assert (state.directive.rule, state.status) == (
        "Never force-push to the 3 mirrors.",
        "unverifiable",
    )


def test_amendments_are_undone_one_by_one_and_later_edits_stay(stale):
    amend(stale, "locales", "There are 8 locales", EIGHT)
    amend(stale, "locales", "We have 8 locales")
    later = {
        "AGENTS.md": b"Intro.\n\n" + read(stale).replace(b"in all", b"so far"),
        "retest.toml": read(stale, "retest.toml") + b"weight = 2\n",
    }
    stale.write(later)
    for words in ("There are 8 locales", "There are 7 locales"):
        decide(stale, "reinstate", "locales")
        assert states(stale)["locales"].directive.rule == words
    assert b"There are **7** locales so far" in read(stale)
    directive = states(stale)["locales"].directive
    assert (directive.weight, directive.check.written()["holds_while"]["count"]) == (2, 7)
    with pytest.raises(RetestError, match="nor amended"):
        decide(stale, "reinstate", "locales")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_the_encoding_and_line_ends_stay(repo, encoding):
    text = "# Café\r\n\r\n  * Always brew\r\n    the old blend.\r\n  * Never rush."
    repo.write({"AGENTS.md": text.encode(encoding)})
    id = id_of(repo, "brew")
    amend(repo, id, "Always brew the crème blend.")
    assert read(repo) == text.replace("old", "crème").encode(encoding)
    decide(repo, "reinstate", id)
    assert files(repo) == {"AGENTS.md": text.encode(encoding)}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" ** ", "is empty"),
        ("force-push", "fits both lines"),
        ("Do this: Always keep the shim", "shim quotes would stand twice"),
        ("Never \x1b[8mmind", "control character"),
        ("x" * 6000, "over 5,000"),
        ("Never force-push to main.", "already reads so"),
        ("# Pushing", "structure"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_words_are_refused_and_nothing_changes(repo, text, cause):
    repo.write(RULES | {"CLAUDE.md": "Hello.\n"})
    repo.write({"AGENTS.md": read(repo) + b"\nA force-push loses work.\n"})
    before = files(repo)
    with pytest.raises(RetestError, match=cause):
        amend(repo, id_of(repo, "Never force-push"), text)
    assert (files(repo), logged(repo)) == (before, [])


def test_a_check_that_cannot_fail_is_refused(stale):
    before = files(stale)
    reply = stale.retest(
        "amend", "locales", "--text", "We have 8", "--holds-while", "true", "-m", "x"
    )
    assert (reply.code, "was refused" in reply.words, files(stale)) == (2, True, before)


@pytest.mark.parametrize("written", [0, 1])
@pytest.mark.parametrize("finish", [True, False])
def test_after_a_crash_it_can_be_finished_or_undone(repo, monkeypatch, written, finish):
    before, id = files(repo.write(RULES)), id_of(repo, "Prefer")
    apply, allowed = Edit.apply, iter(range(written))
    with monkeypatch.context() as patch:
        patch.setattr(Edit, "apply", lambda *given: (next(allowed), apply(*given)))
        with pytest.raises(StopIteration):
            amend(repo, id, "Prefer long commit messages.")
    if finish:
        assert amend(repo, id, "Prefer long commit messages.").state.directive.source
        assert (b"long" in read(repo), len(logged(repo))) == (True, 1)
    decide(repo, "reinstate", id)
    assert files(repo) == before


def test_a_personal_entry_never_reaches_the_shared_log(repo):
    local = entry("mine", "Prefer short commit messages", "rule")
    repo.write(RULES | {"retest.local.toml": local})
    amend(repo, "mine", "Prefer long commit messages")
    assert (logged(repo), b"long" in read(repo, "retest.local.toml")) == ([], True)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"path": "AGENTS.md"', '"path": "../AGENTS.md"', "outside the project"),
        ('"path": "AGENTS.md"', '"path": ".git/config"', "edits nothing"),
        ('"path": "AGENTS.md"', '"path": "locales/a.json"', "not an instruction file"),
        ('"file": "retest.toml"', '"file": "retest.local.toml"', "is personal"),
    ],
)
def test_a_committed_amendment_writes_only_where_it_may(stale, old, new, cause):
    amend(stale, "locales", "There are 8 locales")
    before = files(stale.write({LOG: read(stale, LOG).decode().replace(old, new)}))
    with pytest.raises(RetestError, match=cause):
        decide(stale, "reinstate", "locales")
    assert files(stale) == before


def test_recorded_lines_that_say_more_than_the_entry_are_not_written(stale):
    amend(stale, "locales", "There are 8 locales")
    (line,) = logged(stale)
    line["amendment"]["layout"][0]["old"]["text"] += "on_host = true\n"
    decide(stale.write({LOG: json.dumps(line)}), "reinstate", "locales")
    assert b"on_host" not in read(stale, "retest.toml")
    assert states(stale)["locales"].directive.rule == "There are 7 locales"


def test_claims_go_and_come_back_with_the_rule_that_they_are_in(crowded):
    before = files(crowded.write({"AGENTS.md": read(crowded) + b"- Always smile.\n"}))
    for id in ("rule", "count"):
        reply = crowded.retest("withdraw", "rule", "-m", "why")
        assert "So are count, day" in reply.words
        assert (read(crowded), sweep(crowded)) == (b"- Always smile.\n", 0)
        decide(crowded, "reinstate", id)
        assert files(crowded) == before
        assert not any(state.retired for state in states(crowded).values())


def test_a_claim_is_withdrawn_only_if_it_is_all_of_its_line(stale):
    with pytest.raises(RetestError, match="retest amend"):
        decide(stale, "withdraw", "locales")
    before = files(stale.write({"AGENTS.md": read(stale).replace(b" in all", b"")}))
    decide(stale, "withdraw", "locales")
    assert (b"locales" in read(stale), sweep(stale)) == (False, 0)
    assert states(stale)["locales"].directive.is_claim
    decide(stale, "reinstate", "locales")
    assert (files(stale), sweep(stale)) == (before, 1)


def test_a_claim_is_confirmed_and_superseded_like_a_rule(stale):
    decide(stale, "confirm", "locales")
    assert (sweep(stale), states(stale)["locales"].status) == (0, "kept")
    assert stale.retest("supersede", "locales", "--by", "never-force", "-m", "why").code == 0
    assert stale.retest("status", "--json").json["claims"] == []


@pytest.mark.parametrize(
    ("reason", "stays"), [("the port is shared", False), ("it is flaky", True)]
)
def test_a_reason_goes_with_the_words_that_it_was_copied_from(repo, reason, stays):
    rule = "Run the tests one by one, because the port is shared."
    keys = f'reason = "{reason}"\nholds_while = {{ exists = "AGENTS.md" }}'
    repo.commit({"AGENTS.md": f"- {rule}\n", "retest.toml": entry("serial", rule, "rule", keys)})
    before = files(repo)
    done = amend(repo, "serial", "Run the tests one by one, because the database is shared.")
    assert ("written for the old reason" in " ".join(done.decided.remarks)) != stays
    assert (reason.encode() in read(repo, "retest.toml")) == stays
    decide(repo, Action.REINSTATE, "serial")
    assert files(repo) == before


@pytest.mark.parametrize(
    ("steps", "standing"),
    [
        ("confirm amend reinstate", "confirmed"),
        ("confirm amend amend reinstate", "unconfirmed"),
        ("confirm amend amend reinstate reinstate", "confirmed"),
        ("confirm amend withdraw reinstate reinstate", "confirmed"),
        ("amend confirm reinstate", "unconfirmed"),  # other words were confirmed
        ("confirm withdraw reinstate", "unconfirmed"),
    ],
)
def test_undoing_an_amendment_gives_back_the_standing_before_it(repo, steps, standing):
    words = "Keep it warm"
    repo.commit({"AGENTS.md": f"- {words}\n", "retest.toml": entry("warm", words, "rule")})
    for number, step in enumerate(steps.split()):
        if step == "amend":
            amend(repo, "warm", f"Keep it at {number} degrees")
        else:
            decide(repo, Action(step), "warm")
    assert states(repo)["warm"].standing == standing


HELPER = {
    "AGENTS.md": "The helper old_rows reads rows.\n",
    "retest.toml": entry(
        "h", "The helper old_rows reads rows", check='holds_while = { exists = "db.py" }'
    ),
    "db.py": "def new_rows(): ...\n",
}


def anywhere(name, *but):
    return {"file": "**", "matches": name} | ({"except": list(but)} if but else {})


@pytest.mark.parametrize(
    ("name", "probe", "cause"),
    [
        ("new_rows", anywhere("new_rows", "retest.toml"), "go on holding through AGENTS.md"),
        ("no_rows", anywhere("no_rows", "retest.toml"), "holds only through AGENTS.md"),
        ("no_rows", anywhere("no_rows", "retest.toml", "AGENTS.md"), "only through CLAUDE.md"),
        ("no_rows", anywhere(r"no_r\w+", "*.md"), "only through its entry"),
        *(
            pytest.param("no_rows", search, "only through instruction", marks=pytest.mark.sandbox)
            for search in ("grep -q no_rows *.md db.py", "grep -q old_rows *.md db.py")
        ),
    ],
)
def test_a_new_check_may_not_rest_on_the_new_words_or_the_old(repo, name, probe, cause):
    (repo.root / "CLAUDE.md").symlink_to("AGENTS.md")
    repo.commit(HELPER)
    with pytest.raises(RetestError, match=cause):
        amend(repo, "h", f"The helper {name} reads rows", {"holds_while": probe})


def test_a_new_check_does_not_lapse_on_the_words_that_go(repo):
    repo.commit(HELPER)
    check = {"holds_while": {"file": "**", "lacks": "old_rows", "except": "retest.toml"}}
    assert amend(repo, "h", "The helper new_rows reads rows", check).state.status == "holding"


def test_vettings_warnings_are_passed_on(repo):
    repo.commit(HELPER | {"db.py": "# new_rows reads them\ndef new_rows(): ...\n"})
    check = ("--holds-while", '{ file = "db.py", matches = "new_rows" }', "-m", "why")
    assert "Warning: /new_rows/ also matches comments" in repo.retest("amend", "h", *check).words
    decide(repo, Action.REINSTATE, "h")
    reply = repo.retest("amend", "h", *check, "--json").json
    assert reply["warnings"] == reply["draft"]["warnings"] != []


def test_a_reworded_rule_keeps_its_place_in_the_queue(repo):
    repo.commit(
        {"AGENTS.md": "- Mind the gap.\n", "retest.toml": entry("a", "Mind the gap.", "rule")}
    )
    sweep(repo)
    amend(repo, "a", "Mind the step.")
    (pick,) = repo.retest("sweep", "--dry-run", "--json").json["picks"]
    assert pick["why"].startswith("tested ")
