"""What git remembers turns a doubt into a finding, and its absence breaks nothing."""

import pytest

from retest.derive.reading import Reading
from retest.instructions.markdown import parse_document
from retest.repo import history, view
from retest.repo.files import CommitTree
from tests.claims.support import failing, findings, results
from tests.support import Repo

RULE = "Use `logger.ts`, not `console.log`."


def test_a_bare_name_is_true_wherever_it_moves_and_false_once_deleted(repo):
    repo.commit({"AGENTS.md": RULE, "logger.ts": ""})
    last = repo.commit({"logger.ts": None, "src/logger.ts": ""})
    assert results(repo.root, RULE) == {"logger.ts": "true"}
    repo.commit({"src/logger.ts": None})
    (found,) = findings(repo.root, RULE)
    assert found.fails
    assert f"commit {last[:8]} still had src/logger.ts" in found.detail


@pytest.mark.parametrize(("moved_to", "flagged"), [("app/cli", []), ("tests/data", ["commands/"])])
def test_a_folder_name_alone_survives_a_move_within_the_project(repo, moved_to, flagged):
    text = "Subcommands go in `commands/`."
    repo.commit({"AGENTS.md": text, "commands/a.ts": ""})
    repo.commit({"commands/a.ts": None, f"{moved_to}/commands/a.ts": ""})
    assert failing(repo.root, text) == flagged


def test_a_deletion_counts_before_it_is_committed(repo):
    repo.commit({"AGENTS.md": RULE, "src/logger.ts": ""})
    repo.git("rm", "--quiet", "src/logger.ts")
    assert failing(repo.root, RULE) == ["logger.ts"]


@pytest.mark.parametrize(("written_before", "flagged"), [(True, ["lib/io.py"]), (False, [])])
def test_a_match_deeper_down_hides_no_move_that_the_text_missed(repo, written_before, flagged):
    text = "Reading is done by `lib/io.py`."
    repo.commit({"lib/io.py": "", "AGENTS.md": text if written_before else "Be brief."})
    repo.commit({"lib/io.py": None, "core/lib/io.py": "", "AGENTS.md": text})
    assert failing(repo.root, text) == flagged


def test_an_example_that_was_real_is_false_but_a_naming_pattern_is_not(repo):
    text = "Copy a command (e.g. `cmd/list.go`).\n\nNaming: `cmd/stop.go`."
    repo.commit({"CLAUDE.md": text, "cmd/list.go": "", "cmd/stop.go": "", "cmd/run.go": ""})
    repo.commit({"cmd/list.go": None, "cmd/stop.go": None})
    assert failing(repo.root, text, "AGENTS.md") == ["cmd/list.go"]


def test_a_comment_in_sample_code_is_checked_and_a_string_is_not(repo):
    text = "```js\n// src/a.js\nload('src/b.js')\n```"
    repo.commit({"AGENTS.md": text, "src/a.js": "", "src/b.js": ""})
    repo.commit({"src/a.js": None, "src/b.js": None})
    assert failing(repo.root, text) == ["src/a.js"]


def test_foreign_words_written_after_a_deletion_may_be_about_it(repo):
    stale, aware = "Запросы живут в `src/query.py`.", "Файл `src/query.py` мы давно убрали."
    repo.commit({"AGENTS.md": stale, "src/query.py": "", "src/app.py": ""})
    repo.commit({"src/query.py": None})
    assert results(repo.root, stale) == {"src/query.py": "false"}
    assert results(repo.root, aware) == {"src/query.py": "unknown"}


def test_an_old_deletion_is_found_between_strides(repo, monkeypatch):
    monkeypatch.setattr(history, "RECENT_COMMITS", 1)
    monkeypatch.setattr(history, "STRIDE", 3)
    repo.commit({"openapi/gen.go": "", "go.mod": ""})
    repo.commit({"openapi/gen.go": None})
    for _ in range(4):
        repo.commit()
    assert failing(repo.root, "The generator is `openapi/`.") == ["openapi/"]


def test_a_shallow_clone_says_unknown_where_only_history_could_tell(repo, tmp_path):
    repo.commit({"AGENTS.md": RULE, "src/logger.ts": "", "src/app.ts": ""})
    repo.commit({"src/logger.ts": None})
    repo.git("clone", "--quiet", "--depth=1", f"file://{repo.root}", str(tmp_path / "shallow"))
    assert results(tmp_path / "shallow", f"{RULE} Call `src/gone.ts`.") == {
        "logger.ts": "unknown",
        "src/gone.ts": "false",
    }


def test_a_path_in_a_submodule_that_is_not_checked_out_is_unknown(repo, tmp_path):
    commit = Repo(tmp_path / "inner").commit()
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{commit},lib/inner")
    (repo.root / "lib/inner").mkdir(parents=True)
    assert results(repo.root, "See `lib/inner/api.c`.") == {"lib/inner/api.c": "unknown"}


def test_an_old_commit_is_judged_by_its_own_past(repo):
    before = repo.commit({"AGENTS.md": RULE})
    repo.commit({"logger.ts": ""})
    after = repo.commit({"logger.ts": None})
    document = parse_document("AGENTS.md", RULE)
    seen = [
        Reading([document], [], view.Repo(CommitTree(repo.root, commit))).findings()[0].result
        for commit in (before, after)
    ]
    assert seen == ["unknown", "false"]


def test_a_script_that_left_the_root_is_false_though_a_package_has_its_name(repo):
    text = "Run `npm run dev`."
    package = '{"scripts": {"dev": "vite"}}'
    repo.commit({"AGENTS.md": "Be brief.", "package.json": "{}", "demo/package.json": package})
    assert results(repo.root, text) == {"npm run dev": "unknown"}
    repo.commit({"AGENTS.md": text, "package.json": package})
    repo.commit({"package.json": "{}"})
    assert results(repo.root, text) == {"npm run dev": "false"}


def test_a_remark_on_the_past_and_a_file_meant_for_other_projects_are_not_false(repo):
    past = "The rewrite was completed as laid out in PLAN.md."
    shipped = "Read `docs/brief.md` first."
    repo.commit({"AGENTS.md": past, "PLAN.md": "", "assets/AGENTS.md": shipped, "docs/a.md": ""})
    repo.commit({"PLAN.md": None})
    assert repo.retest("audit", "--json").json["counts"]["false"] == 0


@pytest.mark.parametrize(
    ("text", "gone"),
    [
        ("Settings go in `.eslintrc.json`.", ".eslintrc.json"),
        ("Shared types belong in packages/types.", "packages/types/a.ts"),
    ],
)
def test_a_dotfile_and_an_unquoted_folder_are_paths_too(repo, text, gone):
    repo.commit({"AGENTS.md": text, gone: "", "packages/ui/a.ts": ""})
    assert repo.retest("audit").code == 0
    repo.commit({gone: None})
    assert repo.retest("audit").code == 1


@pytest.mark.parametrize(
    ("code", "gone", "flagged"),
    [
        ('import { a } from "../../lib/keys.js";', "src/lib/keys.ts", ["../../lib/keys.js"]),
        ("import a from '@/lib/keys'", "src/lib/keys/index.ts", ["@/lib/keys"]),
        ("from shop.keys import load", "src/shop/keys.py", ["shop.keys"]),
        ("import a from '@/lib/keys'", "src/lib/other.ts", []),
        ("import a from './utils'", "src/utils.ts", []),
        ("// Wrong\nimport a from '@/lib/keys'", "src/lib/keys.ts", []),
    ],
)
def test_sample_code_may_not_import_what_was_deleted(repo, code, gone, flagged):
    text = f"```\n{code}\n```"
    repo.commit({"AGENTS.md": text, gone: ""})
    assert failing(repo.root, text) == []
    repo.commit({gone: None})
    assert failing(repo.root, text) == flagged


@pytest.mark.parametrize(
    "text", ["Run `{} -v`.", "Run `{}`.", "```cmd\n{} /q\n```", "```powershell\n{} -v\n```"]
)
def test_a_windows_script_is_a_path(repo, text):
    script = r".\tools\make.cmd"
    text = text.format(script)
    repo.commit({"AGENTS.md": text, "tools/make.cmd": ""})
    assert results(repo.root, text) == {script: "true"}
    repo.commit({"tools/make.cmd": None})
    assert results(repo.root, text) == {script: "false"}
