"""Rules that wait on an issue."""

import pytest

from tests.decisions.support import states

HUB = "https://github.com/acme/frob/issues/12"
LAB = "https://gitlab.example/acme/tools/frob/-/merge_requests/4"


def check_of(repo, rule, files=None):
    (state,) = states(
        repo.write({"AGENTS.md": f"## Rules\n\n- {rule}\n", **(files or {})})
    ).values()
    return state.directive.check.written().get("holds_while"), state.status


@pytest.mark.parametrize(
    ("rule", "url"),
    [
        ("Keep this hook until acme/frob#12 is fixed.", HUB),
        ("Keep this hook until `acme/frob#12` is fixed in a release.", HUB),
        (f"Never cache the index until {HUB}#issuecomment-7 is resolved.", HUB),
        (f"Do not use the pool until [that crash]({HUB}) has been fixed.", HUB),
        (f"Do not use the pool until [acme/frob#4]({LAB}) lands.", LAB),
        (f"Always retry twice until upstream fixes the race (<{HUB}>).", HUB),
        (f"Always retry twice until upstream fixes the race. See {HUB}.", HUB),
        ("Always retry twice until frob fixes `acme/frob#12`.", HUB),
        ("Always retry twice until this is fixed: acme/frob#12.", HUB),
        ("Always retry twice until the race is fixed upstream (acme/frob#12).", HUB),
        ("Always sleep first, to work around acme/frob#12.", HUB),
        ("Always sleep first. This is a workaround (see acme/frob#12).", HUB),
        ("Always sleep first, as a workaround for acme/frob#12.", HUB),
        ("Do not enable streaming; it is blocked on acme/frob#12.", HUB),
        ("Always use the shim. Remove it once acme/frob#12 is merged.", HUB),
    ],
)
def test_a_rule_that_waits_on_an_issue_gets_its_probe(repo, rule, url):
    assert check_of(repo, rule) == ({"issue": url}, "untested")


@pytest.mark.parametrize(
    "rule",
    [
        "Always use tabs, as decided in acme/frob#12.",
        f"Never log tokens; see {HUB} for the incident.",
        "Do not add the workaround back: acme/frob#12 was fixed.",
        "Always write `Fixes acme/frob#12` in the commit when the bug is fixed.",
        "Always say what a change is blocked on, for example acme/frob#12.",
        "Always wait until CI is done before you merge, as decided in acme/frob#12.",
        "Always wait until green; see acme/frob#12.",
        "Always delete the branch when it is merged. Background: acme/frob#12.",
        "Never merge until all comments are resolved (acme/frob#12).",
        "When a change resolves an issue elsewhere, always cite it as acme/frob#12.",
        "When you cite acme/frob#12, always check that the thread is resolved.",
        "Never add a workaround without a test; see acme/frob#12.",
        "Keep this hook until #12 is fixed.",
        "Keep this hook until acme/frob#12 and acme/frob#13 are fixed.",
        "Keep this hook until https://codeberg.example/acme/frob/issues/12 is fixed.",
        "Do not merge until the check in `src/gate.py#12` is fixed.",
    ],
)
def test_one_that_only_cites_an_issue_or_leaves_it_in_doubt_gets_none(repo, rule):
    assert check_of(repo, rule, {"src/gate.py": ""})[0] is None


def test_a_project_on_gitlab_is_not_taken_to_mean_github(repo):
    rule = "Keep this hook until acme/frob#12 is fixed."
    assert check_of(repo, rule, {".gitlab-ci.yml": ""})[0] is None
