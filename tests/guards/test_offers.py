"""The guards that `suggest` reads from a rule's words."""

import tomllib

import pytest

from retest.config.guards import read_guards
from retest.hosts.guards.acts import Act
from retest.hosts.guards.matcher import fires_before
from retest.operations.job import Location
from retest.operations.suggest import suggest
from tests.docs.examples import ROOT, examples

FILES = {"gen/api.ts": "", "gen/spec.yml": "", "schema.sql": "", "web/src/a.pb.go": ""}
FORCE = {"runs": "git push", "with": ["--force", "-f"]}
REMIND = {"action": "remind"}


def offered(repo, text, file="AGENTS.md"):
    repo.write(FILES | {file: text})
    found = [each.entry.get("guard", []) for each in suggest(Location(repo.root)).suggestions]
    return [guard for each in found for guard in (each if isinstance(each, list) else [each])]


@pytest.mark.parametrize(
    ("rule", "guards"),
    [
        ("Never run `npm install` or `yarn`.", [{"runs": "npm install"}, {"runs": "yarn"}]),
        ("Always use `uv`, not `pip`.", [{"runs": "pip"}]),
        ("**Do NOT run `frob sync`** because it hangs.", [{"runs": "frob sync"}]),
        ("Never use `--no-verify`.", [{"runs": "git", "with": ["--no-verify"]}]),
        ("Never run `git push -f`.", [FORCE]),
        ("Never force-push.", [FORCE]),
        ("Never force-push to `main`.", [FORCE | {"runs": "git push origin main"}, FORCE | REMIND]),
        ("Never run `git push` unless the user asks.", [{"runs": "git push"} | REMIND]),
        ("Do not edit files in `gen/`; they are generated.", [{"edits": "gen"}]),
        ("Never edit `*.pb.go` files by hand.", [{"edits": "**/*.pb.go"}]),
        ("`api.ts` is generated from the spec. Never edit it.", [{"edits": "**/api.ts"}]),
        (
            "After changing `schema.sql`, run `make db`.",
            [{"edits": "schema.sql", "then": "make db"}],
        ),
        ("Always run `make db` after editing `gen/`.", [{"edits": "gen", "then": "make db"}]),
    ],
)
def test_a_plain_rule_is_offered_its_guard(repo, rule, guards):
    assert offered(repo, f"- {rule}\n") == guards


@pytest.mark.parametrize(
    "text",
    [
        "- Never run `npm install` on CI.",
        "- In CI, never run `npm install`.",
        "- Never run `make deploy` without `make check`.",
        "- Don't forget to run `make test`.",
        "- Avoid `npm install`.",
        "- Never use `any`.",
        "- Never run `npm install <package>`.",
        "- Never run `npm test | tail`.",
        "- Never run `cargo test`; it is slow, so pick a single crate.",
        "- Never run `git stash`. The exception is a rebase.",
        "- Never force-push to a branch that is in review.",
        "- Never edit `gone/`.",
        "- Never edit `schema.sql` to add an index.",
        "- Never edit `gen/`; edit `gen/spec.yml`.",
        "# Shop\n\n## While releasing\n\n- Never run `git pull`.",
        "- Use `pnpm`, not `npm`.\n\n```sh\nnpm publish\n```",
        "- Never use `sudo`.\n- Restart it with `sudo systemctl restart shop`.",
    ],
)
def test_any_doubt_means_no_offer(repo, text):
    assert offered(repo, text) == []


@pytest.mark.parametrize("wording", ["Never run `{0}`; use `{1}`.", "Use `{1}`, not `{0}`."])
def test_no_offer_stops_what_its_rule_recommends(repo, wording):
    pairs = [
        ("pytest", ".venv/bin/pytest"),
        ("pytest", "pytest tests/unit"),
        ("pytest", "uv run pytest"),
        ("pytest", "python -m pytest"),
        ("ruff check", "uv run ruff check"),
        ("make test", "CI=1 make -j4 lint test"),
        ("git push", "git -C web push"),
        ("rm -rf", "rm -fr build"),
        ("npm install", "sh -c 'npm install --frozen'"),
        ("python", "timeout 5 python a.py"),
        ("npm", "pnpm"),
    ]
    spared = 0
    for banned, advised in pairs:
        guards = read_guards(offered(repo, f"- {wording.format(banned, advised)}"), ("guard",))
        call = Act("shell", advised, str(repo.root))
        assert not any(fires_before(each, call, str(repo.root)) for each in guards), advised
        spared += bool(guards)
    assert spared == 2


@pytest.mark.parametrize(
    ("file", "header", "guards"),
    [
        ("web/AGENTS.md", "", [{"edits": "web/src"}]),
        (".cursor/rules/go.mdc", "---\nglobs: *.go\n---\n", []),
        (".claude/skills/ship/SKILL.md", "", []),
    ],
)
def test_a_rule_for_a_part_of_the_work_guards_no_command(repo, file, header, guards):
    assert offered(repo, f"{header}- Never run `yarn`.\n- Never edit `src/`.\n", file) == guards


def test_an_entry_that_quotes_a_ban_without_its_condition_gets_no_offer(repo):
    repo.write({"retest.toml": '[directive.a]\nrule = "Never run `yarn`"\nkind = "preference"\n'})
    assert offered(repo, "- Never run `yarn` on Fridays.\n") == []
    assert offered(repo, "- Never run `yarn`.\n") == [{"runs": "yarn"}]


def test_an_offer_arms_nothing_until_accepted_and_then_changes_nothing_else(repo):
    repo.commit({"AGENTS.md": "- Never force-push.\n"})
    (before,) = repo.retest("status", "--json").json["directives"]
    printed = tomllib.loads(repo.retest("suggest").out)
    assert (before["kind"], before["guards"]) == ("irreversible", [])
    assert repo.git("status", "--porcelain") == ""

    assert "Its guard refuses `git push`" in repo.retest("suggest", "--accept", "never").words
    assert tomllib.loads((repo.root / "retest.toml").read_text()) == printed
    assert repo.retest("status", "--json").json["directives"] == [before | {"guards": [FORCE]}]
    assert "Nothing to suggest" in repo.retest("suggest").words


def test_the_manual_shows_what_is_printed(repo):
    repo.write({"AGENTS.md": "- Never use `git commit --no-verify`.\n"})
    shown = "".join(examples("console", [ROOT / "docs/guards.md"]))
    assert repo.retest("suggest").out.strip() in shown
