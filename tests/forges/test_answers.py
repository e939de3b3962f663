"""What each reply of a forge means, and where a token may go."""

import pytest

from retest.model.errors import CannotTell
from retest.model.issue import Address
from retest.system.forges.asking import Forges
from retest.system.forges.client import LARGEST_REPLY
from retest.system.forges.servers import server_for
from tests.forges.server import FIXED, ISSUE, OPEN, PATH

DAY = "2026-03-01T10:00:00.123Z"
CLOSED = {"state": "closed"}
PLACES = {
    "issue": (ISSUE, PATH),
    "pull": ("https://github.com/acme/frob/pull/7/files", "/repos/acme/frob/pulls/7"),
    "lab": ("https://gitlab.com/a/b/c/-/issues/3", "/api/v4/projects/a%2Fb%2Fc/issues/3"),
    "merge": (
        "https://gitlab.com/a/b/-/merge_requests/4",
        "/api/v4/projects/a%2Fb/merge_requests/4",
    ),
}


@pytest.fixture
def ask(tmp_path):
    def ask(url=ISSUE, timeout=20, forges=None):
        try:
            answer = (forges or Forges(tmp_path)).ask(Address.of(url), timeout)
        except CannotTell as cause:
            return f"unknown: {cause}"
        return f"{'fixed' if answer.is_fixed else 'waiting'}: {answer.words}"

    return ask


@pytest.mark.parametrize(
    ("place", "body", "verdict", "words"),
    [
        ("issue", OPEN, "waiting", "still open"),
        ("issue", {"state": "open", "state_reason": "reopened"}, "waiting", "still open"),
        ("issue", FIXED, "fixed", "closed on 2026-03-01"),
        ("issue", CLOSED, "fixed", "closed"),
        ("issue", CLOSED | {"state_reason": "not_planned"}, "waiting", "not planned"),
        ("issue", FIXED | {"labels": [{"name": "wontfix"}]}, "waiting", "not planned"),
        ("issue", CLOSED | {"state_reason": "duplicate"}, "unknown", "duplicate"),
        ("issue", CLOSED | {"state_reason": "archived"}, "unknown", "does not know"),
        ("issue", {"state": "frozen"}, "unknown", "does not know"),
        ("issue", CLOSED | {"pull_request": {"merged_at": DAY}}, "fixed", "merged on 2026-03-01"),
        ("issue", FIXED | {"pull_request": {"merged_at": None}}, "waiting", "without being merged"),
        ("pull", OPEN | {"merged": False, "merged_at": None}, "waiting", "still open"),
        ("pull", CLOSED | {"merged": True, "merged_at": DAY}, "fixed", "merged"),
        ("pull", CLOSED | {"merged": False, "merged_at": None}, "waiting", "without being merged"),
        ("pull", CLOSED, "unknown", "whether it was merged"),
        ("lab", {"state": "opened"}, "waiting", "still open"),
        ("lab", CLOSED | {"closed_at": DAY, "moved_to_id": None}, "fixed", "closed on"),
        ("lab", CLOSED | {"labels": ["bug", "closed::won't fix"]}, "waiting", "not planned"),
        ("lab", CLOSED | {"moved_to_id": 9}, "unknown", "moved"),
        ("lab", CLOSED | {"_links": {"closed_as_duplicate_of": "x"}}, "unknown", "duplicate"),
        ("merge", {"state": "locked"}, "waiting", "still open"),
        ("merge", {"state": "merged", "merged_at": DAY}, "fixed", "merged"),
        ("merge", CLOSED, "waiting", "without being merged"),
        ("issue", b"<html>Sign in</html>", "unknown", "other than an issue"),
        ("issue", b'{"state": "\xff"}', "unknown", "other than an issue"),
        ("issue", [FIXED], "unknown", "other than an issue"),
        ("issue", {}, "unknown", "other than an issue"),
    ],
)
def test_what_a_reply_means(forge, ask, place, body, verdict, words):
    url, path = PLACES[place]
    forge.answer(path, body)
    seen = ask(url)
    assert (seen.partition(":")[0], words in seen) == (verdict, True), seen


@pytest.mark.parametrize(
    ("status", "words"),
    [(404, "private"), (410, "deleted"), (401, "set GITHUB_TOKEN"), (503, "503"), (304, "304")],
)
def test_a_refusal_is_no_answer_whatever_comes_with_it(forge, ask, status, words):
    forge.answer(PATH, FIXED, status)
    assert ask().startswith("unknown")
    assert words in ask()


def test_an_older_server_is_asked_again_whether_a_pull_request_was_merged(forge, ask):
    forge.answer(PATH, CLOSED | {"pull_request": {"url": "x"}})
    forge.answer("/repos/acme/frob/pulls/12", CLOSED | {"merged": True})
    assert ask() == "fixed: was merged"


def test_a_transferred_issue_is_followed_with_the_token(forge, ask, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", "planted")
    forge.answer(PATH, status=301, headers={"Location": f"{forge.url}/repositories/5/issues/1"})
    forge.answer("/repositories/5/issues/1", FIXED)
    assert ask().startswith("fixed")
    assert [headers["Authorization"] for _, headers in forge.requests] == ["Bearer planted"] * 2


def test_a_redirect_to_another_server_is_not_followed(forge, stranger, ask):
    stranger.answer(PATH, FIXED)
    forge.answer(PATH, status=302, headers={"Location": stranger.url + PATH})
    assert "redirects to another server" in ask()
    assert stranger.requests == []


def test_redirects_end(forge, ask):
    forge.answer(PATH, status=307, headers={"Location": PATH})
    assert "redirects more than" in ask()


@pytest.mark.parametrize(
    ("status", "headers"),
    [(403, {"X-RateLimit-Remaining": 0}), (403, {"Retry-After": 60}), (429, {})],
)
def test_after_a_rate_limit_that_server_is_left_alone(forge, ask, tmp_path, status, headers):
    forge.answer(PATH, {}, status, headers)
    forges = Forges(tmp_path)
    assert "rate limit" in ask(ISSUE, forges=forges)
    assert "rate limit" in ask(f"{ISSUE}3", forges=forges)
    assert len(forge.requests) == 1


def test_what_has_not_changed_is_not_sent_again(forge, ask):
    forge.answer(PATH, CLOSED | {"pull_request": {"merged_at": DAY}}, headers={"ETag": 'W/"1"'})
    assert ask() == ask() == "fixed: was merged on 2026-03-01"
    forge.answer(PATH, OPEN, headers={"ETag": 'W/"2"'})
    assert ask().startswith("waiting")
    assert forge.statuses == [200, 304, 200]
    forge.answer(PATH, status=503)
    assert ask().startswith("unknown")  # what was kept never stands in for an answer


@pytest.mark.parametrize("start", [b"", b"HTTP/1.1 200 OK\r\nX: ", b"HTTP/1.1 200 OK\r\n\r\n"])
def test_a_silent_or_trickling_server_is_given_up_on(forge, ask, start):
    def trickle(stream):
        stream.write(start)
        while not forge.closing.wait(0.05):
            stream.write(b" " if start else b"")

    forge.answer(PATH, trickle)
    assert "did not answer within" in ask(timeout=0.3)


def test_a_huge_a_broken_and_a_dropped_reply(forge, ask):
    forge.answer(PATH, FIXED | {"body": "x" * LARGEST_REPLY})
    assert "sent more than" in ask()
    for reply in (b"nonsense\r\n\r\n", b""):
        forge.answer(PATH, lambda stream, reply=reply: stream.write(reply))
        assert "could not be asked" in ask()


def test_each_token_goes_to_its_own_forge(forge, ask, monkeypatch):
    monkeypatch.setenv("GH_TOKEN", "planted-hub\n")
    monkeypatch.setenv("GITLAB_TOKEN", "planted-lab")
    ask(ISSUE), ask(PLACES["lab"][0])
    sent = [(headers["Authorization"], headers["PRIVATE-TOKEN"]) for _, headers in forge.requests]
    assert sent == [("Bearer planted-hub", None), (None, "planted-lab")]


def test_loopback_is_never_asked_through_a_proxy(forge, stranger, ask, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", "planted")
    monkeypatch.setenv("http_proxy", stranger.url)
    monkeypatch.setenv("no_proxy", "")
    forge.answer(PATH, OPEN)
    assert (ask(), stranger.requests) == ("waiting: is still open", [])


def test_a_spoilt_token_is_neither_sent_nor_shown(forge, ask, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", "planted\nX: y")
    assert ask().endswith("GITHUB_TOKEN has characters that no token has")
    assert forge.requests == []


OWN = "https://git.example/api/v3"


@pytest.mark.parametrize(
    ("api", "site", "host", "expected"),
    [
        ("", "", "github.com", ("https://api.github.com", True, False)),
        ("", "", "git.example", (OWN, False, True)),
        (OWN, "", "git.example", (OWN, True, False)),
        (OWN, "https://git.example", "github.com", ("https://api.github.com", False, False)),
        (OWN, "", "github.com", ("https://api.github.com", False, False)),
        (OWN, "https://github.com", "github.com", (OWN, True, False)),
        (OWN, "", "git.example.test", ("https://git.example.test/api/v3", False, True)),
        ("http://git.example", "", "git.example", ("http://git.example", False, False)),
    ],
)
def test_which_server_would_be_asked_with_a_token_or_on_trust(
    monkeypatch, api, site, host, expected
):
    """Nothing is sent here."""
    monkeypatch.setenv("GITHUB_API_URL", api)
    monkeypatch.setenv("GITHUB_SERVER_URL", site)
    server = server_for(Address.of(f"https://{host}/a/b/issues/1"))
    assert (server.api, bool(server.token_variables), server.is_stranger) == expected


@pytest.mark.parametrize(
    "url",
    [
        "acme/frob#12",
        "https://github.com/acme/frob",
        "https://github.com/acme/frob/discussions/12",
        "https://github.com/../user/issues/12",
        "https://github.com/acme/frob%2F../issues/12",
        "https://github.com@git.example/acme/frob/issues/12",
        "file:///acme/frob/issues/12",
    ],
)
def test_what_is_no_address(url):
    assert Address.of(url) is None


def test_spellings_of_one_address():
    assert Address.of("https://www.GitHub.com/acme/frob/issues/12#issuecomment-5").url == ISSUE
    assert Address.of("https://gitlab.com/a/b/c/issues/3").url == PLACES["lab"][0]
