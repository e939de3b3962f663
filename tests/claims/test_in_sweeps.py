"""False claims in a sweep and in the reports, inside a rule or not."""

import json

import pytest

RULE = "- Never edit `src/prices.py` or `src/taxes.py` by hand."
FILES = {f"src/{name}.py": "" for name in ("oven", "till", "prices", "taxes", "main")}
OVEN = {"src/oven.py": None}


@pytest.fixture
def shop(repo):
    text = f"The oven is in `src/oven.py`.\n\nThe till is in `src/till.py`.\n\n{RULE}\n"
    repo.commit({"AGENTS.md": text, **FILES})
    assert repo.retest("sweep", "--audit").code == 0
    return repo


def test_a_dead_path_in_a_description_is_shown_and_fails_only_an_auditing_sweep(shop):
    plain = shop.write(OVEN).retest("sweep")
    assert plain.code == 0
    assert "AGENTS.md:1 src/oven.py" in plain.words
    assert shop.retest("sweep", "--audit").code == 1


def test_json_has_the_audits_findings_and_the_text_has_each_once(shop):
    shop.write(OVEN | {"src/prices.py": None})
    audited = [f for f in shop.retest("audit", "--json").json["findings"] if f["result"] == "false"]
    assert len(audited) == 2
    assert shop.retest("sweep", "--json").json["false_claims"] == audited
    for command in ("sweep", "report"):
        words = shop.retest(command).words.replace("`", "")
        assert [words.count(f["detail"].replace("`", "")) for f in audited] == [1, 1]


def test_a_quiet_sweep_tells_each_once_and_again_if_it_comes_back(shop):
    def night():
        return shop.retest("sweep", "--quiet", "--audit")

    shop.write(OVEN)
    assert "src/oven.py" in night().out
    assert (night().out, night().code) == ("", 1)

    text = (shop.root / "AGENTS.md").read_text()
    shop.write({"AGENTS.md": f"# Shop\n\n{text}", "src/till.py": None})
    told = night().out
    assert "src/till.py" in told
    assert "src/oven.py" not in told

    shop.write(FILES)
    assert (night().out, night().code) == ("", 0)
    shop.write(OVEN)
    assert "src/oven.py" in night().out


def test_a_quiet_sweep_tells_the_new_false_claim_of_a_rule_that_has_an_old_one(shop):
    assert "src/taxes.py" in shop.write({"src/taxes.py": None}).retest("sweep", "--quiet").out
    told = shop.write({"src/prices.py": None}).retest("sweep", "--quiet").out
    assert "src/prices.py" in told
    assert "src/taxes.py" not in told


def test_a_sweep_without_a_source_does_not_forget_what_was_told_of_it(shop, tmp_path):
    (notes := tmp_path / "notes.md").write_text("See [the plan](plan.md).\n")
    assert "plan.md" in shop.retest("sweep", "--quiet", "--source", notes).out
    shop.retest("sweep")
    assert shop.retest("sweep", "--quiet", "--source", notes).out == ""


def test_what_a_person_confirmed_or_silenced_fails_no_sweep(shop):
    assert shop.write(OVEN | {"src/prices.py": None}).retest("sweep").code == 1
    (id,) = shop.statuses()
    assert shop.retest("confirm", id, "--note", "It comes back.").code == 0
    assert shop.retest("sweep", "--audit").code == 1
    shop.write({"retest.toml": '[[audit.silence]]\nclaim = "src/oven.py"\nreason = "Soon."'})
    assert shop.retest("sweep", "--audit").code == 0


def test_a_project_with_no_rule_still_fails_on_a_false_claim(repo):
    repo.commit({"AGENTS.md": "The oven is in `src/oven.py`.", **FILES})
    assert repo.write(OVEN).retest("sweep").code == 3
    assert repo.retest("sweep", "--audit").code == 1


def test_every_format_has_it_with_its_place_even_before_a_sweep(shop, tmp_path):
    shop.write(OVEN | {"src/prices.py": None})
    assert shop.retest("report").out.startswith("# 2 claims are false")
    summary = tmp_path / "summary.md"
    actions = {"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": str(summary)}
    assert "::warning file=AGENTS.md,line=1," in shop.retest("sweep", env=actions).out
    assert "# 1 of 1 rule needs review, and 1 other claim is false" in summary.read_text()
    assert "`AGENTS.md:1`, `src/oven.py`" in summary.read_text()
    results = json.loads(shop.retest("report", "--format", "sarif").out)["runs"][0]["results"]
    lines = [each["locations"][0]["physicalLocation"]["region"]["startLine"] for each in results]
    assert (lines, {each["ruleId"] for each in results}) == ([5, 1], {"false-claim"})


@pytest.mark.parametrize("format", ["markdown", "html", "sarif"])
def test_a_report_only_counts_those_of_personal_files(shop, format):
    shop.write({"CLAUDE.local.md": "See [my diary](diary.md)."})
    report = shop.retest("report", "--format", format).out
    assert "diary" not in report
    assert "1 personal false claim is left out" in report
    assert "diary.md" in shop.retest("report", "--format", format, "--personal").out


def test_a_quiet_sweep_tells_a_new_claim_that_has_the_words_of_an_old_one(repo):
    files = dict.fromkeys(("api/x.py", "api/y.py", "web/x.ts", "web/y.ts"), "")
    repo.commit({"AGENTS.md": "`api/` holds 2 files.\n\n`web/` holds 2 files.\n", **files})
    repo.commit({"api/b.py": ""})
    assert "api/ holds 3" in repo.retest("sweep", "--quiet").out
    repo.commit({"web/b.ts": ""})
    assert "web/ holds 3" in repo.retest("sweep", "--quiet").out
    assert repo.retest("sweep", "--quiet").out == ""


def test_review_shows_the_false_claims_that_no_rule_stands_for(shop):
    assert shop.retest("review").words == "No rule needs review."
    swept = shop.write(OVEN).retest("sweep")
    reviewed = shop.retest("review")
    assert reviewed.code == 0
    for reply in (swept, reviewed):
        assert "False claims outside rules (1) AGENTS.md:1 src/oven.py" in reply.words
        assert "Correct each line by hand." in reply.words


def test_a_sweep_counts_the_claims_that_it_checked(shop):
    assert "claims in the text: 4 true." in shop.retest("sweep").words
    assert "claims in the text: 3 true, 1 false." in shop.write(OVEN).retest("sweep").words


def test_status_recalls_a_false_claim_until_a_sweep_finds_it_mended(shop):
    shop.write(OVEN).retest("sweep")
    assert "The last sweep found 1 false claim;" in shop.retest("status").words
    shop.write(FILES).retest("sweep")
    assert "false claim" not in shop.retest("status").words


def test_a_rule_can_be_named_by_its_place(shop):
    (id,) = shop.statuses()
    assert shop.retest("show", "./AGENTS.md:5", "--json").json["directive"]["id"] == id
    described = shop.retest("show", "AGENTS.md:1")
    assert (described.code, "no rule is at AGENTS.md:1" in described.words) == (2, True)

    entry = '[claim.{0}]\nsource = "AGENTS.md"\ntext = "{1}"\nholds_while = {{ exists = "src" }}\n'
    shop.write({"retest.toml": entry.format("a", "The oven") + entry.format("b", "src/oven.py")})
    assert "more than one entry (a, b)" in shop.retest("show", "AGENTS.md:1").words
