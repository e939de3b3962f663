"""Each cue for a rule's kind, beside a look-alike that it must leave alone."""

import pytest

from retest.language.kinds import guess_kind
from retest.language.languages import ENGLISH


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
