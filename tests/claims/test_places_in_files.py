"""Line numbers and heading anchors."""

import pytest

from tests.claims.support import failing, findings, results
from tests.support import Repo

GUIDE = """\
# Set-up & `tools` (v2.1)

## 🚀 Déploiement

## 安装

## Notes

## Notes

## See [the FAQ](faq.md)

## Long title {#short}

<a name="by-hand"></a>

Underlined
----------

```sh
# Not a heading
```
"""


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    files = {
        "docs/guide.md": GUIDE,
        "docs/built.md": '--8<-- "guide.md"',
        "src/app.py": "pass\n" * 30,
        "a/index.ts": "",
        "b/index.ts": "",
    }
    return Repo(tmp_path_factory.mktemp("places")).write(files).root


@pytest.mark.parametrize(
    "anchor",
    [
        "set-up--tools-v21",
        "-déploiement",
        "deploiement",
        "%E5%AE%89%E8%A3%85",
        "notes-1",
        "see-the-faq",
        "short",
        "by-hand",
        "user-content-by-hand",
        "Underlined",
        "top",
        "L3",
    ],
)
def test_an_anchor_is_found_however_it_was_made(root, anchor):
    assert set(results(root, f"[a](docs/guide.md#{anchor})").values()) == {"true"}


@pytest.mark.parametrize("anchor", ["setup", "notes-2", "not-a-heading"])
def test_an_anchor_with_no_heading_is_false(root, anchor):
    (found,) = findings(root, f"[a](docs/guide.md#{anchor})")
    assert (found.kind, found.result) == ("anchor", "false")
    assert found.detail.startswith(f"docs/guide.md has no heading for #{anchor}")


def test_an_anchor_may_be_written_as_code(root):
    assert failing(root, "See `docs/guide.md#setup`.") == ["docs/guide.md#setup"]
    assert failing(root, "See `docs/guide.md#notes-1`.") == []
    assert failing(root, "Link to a heading, such as `docs/guide.md#setup`.") == []


@pytest.mark.parametrize("text", ["[a](docs/built.md#setup)", "[a](docs/guide.md#section-name)"])
def test_an_anchor_that_may_be_no_fault_is_unknown(root, text):
    assert list(results(root, text).values()) == ["unknown"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_link_may_lead_to_a_heading_of_its_own_file(repo, encoding):
    text = "# Testing\r\n\r\nSee [tests](#testing) and [releases](#releases).\r\n"
    (repo.root / "AGENTS.md").write_bytes(text.encode(encoding))
    found = repo.retest("audit", "--json").json["findings"]
    assert [each["claim"] for each in found if each["result"] == "false"] == ["#releases"]


@pytest.mark.parametrize(
    "text",
    ["It is at `src/app.py:31`.", "It is at app.py:90-95.", "[app.py:31](src/app.py#L31-L40)"],
)
def test_a_line_past_the_end_is_false(root, text):
    (found,) = [each for each in findings(root, text) if each.fails]
    assert (found.kind, found.detail) == ("line", "src/app.py has 30 lines")


@pytest.mark.parametrize(
    "text",
    [
        "It is at `src/app.py:30`.",
        "It is at `src/app.py:20-90`.",
        "It is at `index.ts:90`.",
        "Cite your source, e.g. `src/app.py:120`.",
        "It is at https://example.com/src/app.py#L90.",
        "```\nError at src/app.py:90\n```",
    ],
)
def test_a_line_that_may_be_right_is_not_false(root, text):
    assert failing(root, text) == []


@pytest.mark.parametrize(
    ("then", "now", "flagged"), [(5, 60, True), (5, 15, False), (40, 90, False), (5, None, True)]
)
def test_a_line_has_drifted_if_the_name_that_stood_there_is_far_off(repo, then, now, flagged):
    def source(line):
        return "".join("def enqueue(): ...\n" if n == line else "pass\n" for n in range(1, 100))

    text = "Jobs enter through `Queue.enqueue()` (`src/jobs.py:5`)."
    repo.commit({"AGENTS.md": text, "src/jobs.py": source(then)})
    repo.commit({"src/jobs.py": source(now)})
    assert failing(repo.root, text) == ["src/jobs.py:5"] * flagged
