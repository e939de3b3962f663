"""Guides that are written for any project name much that this one never had."""

import pytest

PROJECT = {
    "app/page.tsx": "",
    "app/error.tsx": "",
    "lib/dates.ts": "",
    "public/logo.svg": "",
    "bin/set-up.sh": "",
    ".github/workflows/ci.yml": "",
    "package.json": '{"devDependencies": {"vitest": "3"}}',
    "package-lock.json": "{}",
}
FOLDERS = "- `app/`: routes\n- `lib/`: helpers\n- `public/`: images\n- `{}/`: the rest\n"
FILES = "- `page.tsx`: the page\n- `error.tsx`: its faults\n- `dates.ts`: dates\n- `{}`: the rest\n"


def false_claims(repo, text, project=PROJECT):
    repo.commit({"AGENTS.md": text, **project})
    findings = repo.retest("audit", "--json").json["findings"]
    return [each["claim"] for each in findings if each["result"] == "false"]


@pytest.mark.parametrize(
    ("general", "particular", "claim"),
    [
        (FOLDERS.format("hooks"), FOLDERS.format("billing"), "billing/"),
        (FILES.format("loading.tsx"), FILES.format("checkout.tsx"), "checkout.tsx"),
        ("Prompts are in `.github/prompts/`.", "Forms are in `.github/forms/`.", ".github/forms/"),
        ("Test with Jest or Cypress.", "Test with Jest.", "Jest"),
        ("Use bun when the project has its lock file.", "Use bun.", "bun"),
        ("It needs `tag-release.sh`.", "It needs `tag-release.ts`.", "tag-release.ts"),
    ],
)
def test_what_any_guide_may_say_is_not_false(repo, general, particular, claim):
    assert false_claims(repo, general) == []
    assert false_claims(repo, particular) == [claim]


def test_npm_is_not_expected_in_a_project_with_no_javascript(repo):
    assert false_claims(repo, "Run `npm test`.", {"main.go": ""}) == []
    assert false_claims(repo, "Run `npm test`.", {"main.js": ""}) == ["npm test"]
