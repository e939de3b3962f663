"""A path that git never knew is false only on a strong sign."""

import pytest

from tests.claims.support import failing, findings, results
from tests.support import Repo

FILES = [
    "src/app.py",
    "src/api/users.py",
    "src/jobs/send_mail.py",
    "web/lib/cart.ts",
    "android/build.gradle",
    "android/src/main/kotlin/Shop.kt",
    "config/default.yml",
    "tests/test_app.py",
    "docs/guide.md",
    ".claude/skills/ship/SKILL.md",
    ".claude/skills/ship/scripts/tag.sh",
]
SKILL = ".claude/skills/ship/SKILL.md"


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return Repo(tmp_path_factory.mktemp("signs")).write(dict.fromkeys(FILES, "")).root


@pytest.mark.parametrize(
    "text",
    [
        "Создать папку `src/views/` для экранов.",
        "Dodaj nowy moduł i nazwij go tak jak plik `src/gracz.py` w tym projekcie.",
        "# Próximos passos do projeto\n\nNão mexa em nada sem pedir.\n\n- `src/cobranca.py`",
        "The screens start in `android/Shop.kt`.",
        "All routes sit under `/api/v2/`, beside `src/api`.",
        "The `src/health` endpoint answers at once.",
        "Your own values go in `config/local.yml`.",
        "Progress is kept in `src/progress.json`.",
        "- [ ] Split out `src/billing.py`",
        "# Shop\n\n## Roadmap\n\n### Billing\n\n`src/billing.py` takes payments.",
        "Layers: `src/ui/a.py`, `src/db/b.py`, `src/net/c.py`, `src/io/d.py`.",
        "```\nsrc/\n├── app.py\n├── api/\n├── jobs/\n├── uploads/\n└── db.py  # 待实现\n```",
    ],
)
def test_a_weak_sign_is_not_enough(root, text):
    assert set(results(root, text).values()) - {"true"} == {"unknown"}


@pytest.mark.parametrize(
    ("text", "claim"),
    [
        ("Почту отправляет `src/send_mail.py`, и только он.", "src/send_mail.py"),
        ("支付逻辑详见 `src/billing.py`。", "src/billing.py"),
        ("The limits are in `config/limits.yml`.", "config/limits.yml"),
        ("## Changelog\n\nPaid features go in `/CHANGELOG_PAID.md`.", "/CHANGELOG_PAID.md"),
        ("```sh\npytest tests/unit/\n```", "tests/unit/"),
        ("| File |\n|-|\n| `app.py` |\n| `src/api/users.py`, `orders.py` |", "orders.py"),
    ],
)
def test_a_strong_sign_is(root, text, claim):
    assert failing(root, text) == [claim]


@pytest.mark.parametrize("path", ["lib/cart.js", "../../lib/cart.js", "cart.js"])
def test_typescript_is_imported_by_the_name_of_its_output(root, path):
    assert results(root, f"Import it from `{path}`.", "web/app/AGENTS.md") == {path: "true"}


@pytest.mark.parametrize("path", [SKILL, ".claude/agents/review.md", ".claude/commands/fix.md"])
def test_what_is_called_on_demand_may_speak_of_other_projects(root, path):
    diagram = "```\nsrc/\n├── app.py\n├── api/\n└── db.py\n```"
    text = f"See `src/gone.py` and [the plan](docs/plan.md).\n\n{diagram}"
    seen = results(root, text, path)
    assert {seen["src/gone.py"], seen["docs/plan.md"], seen["db.py"]} == {"unknown"}


@pytest.mark.parametrize(
    "text", ["[a](references/a.md)", "[a](forms.md)", "See `references/a.md`.", "`scripts/push.sh`"]
)
def test_a_skill_answers_for_its_own_files(root, text):
    (found,) = findings(root, text, SKILL)
    assert found.fails
    assert found.detail.endswith("under .claude/skills/ship/")


@pytest.mark.parametrize("written_before", [True, False])
def test_a_skill_answers_for_what_was_here_when_it_was_written(repo, written_before):
    text = "Read `src/main.py` and [the plan](docs/plan.md)."
    repo.commit({SKILL: text if written_before else "Hi.", "src/main.py": "", "docs/plan.md": ""})
    repo.commit({SKILL: text, "src/main.py": None, "docs/plan.md": None})
    assert len(failing(repo.root, text, SKILL)) == 2 * written_before


def test_a_common_name_in_a_skill_is_not_this_projects(repo):
    text = "Helpers go under `scripts/`."
    repo.commit({SKILL: text, "scripts/a.sh": ""})
    repo.commit({"scripts/a.sh": None})
    assert failing(repo.root, text, SKILL) == []


def test_a_path_may_start_in_a_submodule(repo, tmp_path):
    inner = Repo(tmp_path / "inner")
    commit = inner.commit({"src/app/theme.css": ""})
    repo.write({"src/main.py": ""})
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{commit},site")
    (repo.root / "site").mkdir()
    text = "The look is set by `src/app/theme.css`. Helpers live in `src/gone.py`."
    assert results(repo.root, text) == {"src/app/theme.css": "unknown", "src/gone.py": "false"}
    repo.git("clone", "--quiet", str(inner.root), "site")
    assert results(repo.root, text)["src/app/theme.css"] == "true"


@pytest.mark.parametrize(
    "text",
    [
        "The schema is served at `/openapi.json`.",
        "Never commit or stage:\n\n- `exports/`",
        "```\ndocs/\n├── guide.md\n└── openapi.json  # not written yet\n```",
    ],
)
def test_a_deleted_namesake_proves_nothing(repo, text):
    repo.commit({"AGENTS.md": text, "docs/guide.md": "", "docs/openapi.json": "", "exports/a": ""})
    repo.commit({"docs/openapi.json": None, "exports/a": None})
    assert failing(repo.root, text) == []


def test_words_of_the_past_that_came_after_a_deletion_are_about_it(repo):
    text = "The `src/v1/` layout is deprecated."
    repo.commit({"AGENTS.md": "Be brief.", "src/v1/a.py": "", "src/app.py": ""})
    repo.commit({"AGENTS.md": text, "src/v1/a.py": None})
    assert results(repo.root, text) == {"src/v1/": "unknown"}


def test_a_remark_in_a_diagram_may_name_a_folder_that_has_gone(repo):
    text = "```\nsrc/      # holds api/, alerts/, made-up/, and so on\ndocs/\n```"
    repo.commit({"AGENTS.md": text, "src/api/a": "", "src/alerts/a": "", "docs/a.md": ""})
    repo.commit({"src/alerts/a": None})
    assert failing(repo.root, text) == ["alerts/"]


def test_a_remark_that_runs_on_is_no_entry(root):
    text = "```\nsrc/\n├── app.py   # loads each of\n│              views/\n└── api/\n```"
    assert "views/" not in results(root, text)


def test_a_string_of_the_code_is_a_name_and_no_missing_folder(repo):
    text = "The engine answers `tools/call` and `tools/list`."
    repo.write({"tools/engine.py": "if method == 'tools/call':\n    run('tools/list_all')\n"})
    assert results(repo.root, text) == {"tools/call": "unknown", "tools/list": "false"}


def test_a_deleted_folder_is_false_though_the_code_still_names_it(repo):
    repo.commit({"tools/engine.py": "load('tools/call')\n", "tools/call/a.py": ""})
    repo.commit({"tools/call/a.py": None})
    assert failing(repo.root, "The handlers are in `tools/call`.") == ["tools/call"]


def test_an_export_of_the_package_is_no_missing_file(repo):
    manifest = '{"exports": {"./test-kit.js": "./dist/kit.js"}, "bin": "./run-kit.js"}'
    repo.write({"package.json": manifest, "index.js": ""})
    text = "See `./test-kit.js`, and see `./run-kit.js`."
    assert results(repo.root, text) == {"./test-kit.js": "unknown", "./run-kit.js": "false"}
