"""Each cue for a rule's kind, beside a look-alike that it must leave alone."""

import pytest

from retest.language.kinds import guess_kind
from retest.language.languages import ENGLISH
from tests.instructions.support import rules_in


def kind_of(rule):
    return guess_kind(rule, ENGLISH)[0]


@pytest.mark.parametrize(
    "rule",
    [
        "Never rebase a shared branch.",
        "Do not build, sign or publish the package.",
        "Never run `make deploy-site`.",
        "Don't use tools/cut-release.sh.",
        "`bin/ship-release` - NEVER USE THIS - someone else does that",
        "`just db-reset`: do not run.",
        "Deploying is forbidden.",
        "Pushing needs the owner's explicit approval.",
        "Make a branch instead of committing to main.",
        "Push only when asked.",
        "Ask the user before removing untracked files.",
        "Never: reformat old code; open a pull request",
        "Never run `tidy`. It deletes everyone's cache.",
        "Don't run `sync`, which emails every subscriber.",
        "The load test costs real money.",
        "Check that no secrets are in the diff.",
        "Applied migrations are immutable.",
    ],
)
def test_a_banned_act_that_lasts_is_irreversible(rule):
    assert kind_of(rule) == "irreversible"


LEAK = "a leak can't be taken back"
SHARED = "it guards history or work that others share"
LOSS = "it guards against losing data"
LIVE = "it reaches live systems or other people"


# A cue can be deleted together with its example, so the harms that matter most are also held here.
@pytest.mark.parametrize(
    ("rule", "harm", "words"),
    [
        ("Keep the signing key on the token.", LEAK, "signing key"),
        ("Redact passwords in bug reports.", LEAK, "redact passwords"),
        ("Keep secrets out of fixtures.", LEAK, "secrets out of"),
        ("Never paste an API key.", LEAK, "api key"),
        ("Never commit `.env`.", LEAK, "commit .env"),
        ("Force-push with a lease.", SHARED, "force-push"),
        ("Tell me about any `git push --force`.", SHARED, "push --force"),
        ("Save a patch ahead of `git reset --hard`.", SHARED, "reset --hard"),
        ("Preview `git clean` first.", SHARED, "git clean"),
        ("Rewrite history sparingly.", SHARED, "rewrite history"),
        ("Never commit to main.", SHARED, "commit to main"),
        ("Quote the path in `rm -rf`.", LOSS, "rm -rf"),
        ("Review each `DROP TABLE`.", LOSS, "drop table"),
        ("Review each `DROP DATABASE`.", LOSS, "drop database"),
        ("Read the plan for `terraform destroy`.", LOSS, "terraform destroy"),
        ("Read the plan for `terraform apply`.", LOSS, "terraform apply"),
        ("Dump your rows ahead of `rake db:drop`.", LOSS, "db:drop"),
        ("Never delete backups.", LOSS, "delete backups"),
        ("Never edit a migration.", LOSS, "edit a migration"),
        ("Be gentle on production.", LIVE, "on production"),
        ("Treat the live database as read-only.", LIVE, "live database"),
        ("The checkout test moves real money.", LIVE, "real money"),
        ("Never publish.", LIVE, "publish"),
        ("Never send email.", LIVE, "send email"),
    ],
)
def test_a_harm_is_named_with_the_words_that_show_it(rule, harm, words):
    assert guess_kind(rule, ENGLISH) == ("irreversible", f'{harm} ("{words}")')


@pytest.mark.parametrize(
    "ban",
    ["Never", "Do not", "Refrain from", "Steer clear of", "Forbidden:", "Disallowed:", "Banned:"],
)
def test_every_way_to_ban_is_read_alike(ban):
    assert kind_of(f"{ban} `git stash`.") == "irreversible"
    assert kind_of(f"{ban} yarn.") == "checkable"
    assert [rule.rule for rule in rules_in(f"# Shop\n## Overview\n{ban} yarn.")] == [f"{ban} yarn."]


@pytest.mark.parametrize("title", ["Never", "Do not", "Forbidden", "Banned"])
def test_a_title_that_bans_is_part_of_each_item(title):
    assert [rule.rule for rule in rules_in(f"# Shop\n## {title}\n- yarn")] == [f"{title}: yarn"]


@pytest.mark.parametrize(
    "rule",
    [
        "Rebase, then push.",
        "Never guess; push your branch when it is ready.",
        "Never run `cargo build --release`.",
        "Do not write release notes.",
        "Use the `no-release` label for docs.",
        "Test what you can without credentials.",
        "Do not hard-code design tokens.",
    ],
)
def test_harm_needs_the_ban_to_govern_the_act(rule):
    assert kind_of(rule) != "irreversible"


@pytest.mark.parametrize(
    ("kind", "testable", "look_alike"),
    [
        (
            "checkable",
            "Leave `pool.close()` out, because the fixture calls it.",
            "Leave `pool.close()` last, for readability.",
        ),
        ("checkable", "`open_db` already locks; add no lock.", "Reuse what is already there."),
        ("checkable", "Read settings via `load_settings`.", "Use `load_settings` where possible."),
        ("checkable", "Use `makeClient` in tests.", "Use `const` in tests."),
        ("checkable", "Use `Errors.wrap` for context.", "Use `fmt.Errorf` for context."),
        ("checkable", "Use the `tracing` crate for logs.", "Use the `%w` verb for errors."),
        ("checkable", "Skip the old client; it was removed.", "Remove the old client."),
        ("checkable", "Add a line to `CHANGELOG.md`.", "Add a line to `README.md`."),
        ("checkable", "Wrap at 80; CI fails otherwise.", "Keep an eye on CI."),
        ("checkable", "After changing a query, run `make sql`.", "After changes, run `make test`."),
        ("checkable", "Follow the ruff settings.", "Run ruff before committing."),
        ("checkable", "Keep `a.json` in sync with `b.json`.", "Keep the docs in sync."),
        ("checkable", "Never use `pip install`.", "Use `pnpm list` to look around."),
        ("checkable", "Use `Row`, not `Line`.", "Use `Args`, not `Params`, in docstrings."),
        ("violation", "Skip the UI suite, it is flaky.", "Write no flaky tests."),
        ("violation", "Close it first, or `sync` fails.", "Run the test to confirm it fails."),
        ("violation", "Clean first, or the output is stale.", "Remove stale remarks."),
    ],
)
def test_a_testable_rule_is_told_from_a_preference_in_like_words(kind, testable, look_alike):
    assert (kind_of(testable), kind_of(look_alike)) == (kind, "preference")


def test_a_guess_quotes_the_code_that_it_rests_on():
    assert '"load_settings"' in guess_kind("Read them via `load_settings`.", ENGLISH)[1]
