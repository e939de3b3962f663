import os
import unicodedata

import pytest

from retest.instructions.reader import LARGEST_DOCUMENT
from retest.model.errors import RetestError
from tests.instructions.support import paths, read

RULE = "- Never edit the lock file by hand.\n"

HOST_FILES = [
    ".claude/CLAUDE.md",
    ".claude/memory/MEMORY.md",
    ".claude/rules/web/style.md",
    ".cline/rules/a.md",
    ".clinerules/a.md",
    ".cursor/rules/a.mdc",
    ".cursorrules",
    ".devin/rules/a.md",
    ".github/copilot-instructions.md",
    ".github/instructions/go.instructions.md",
    ".kiro/steering/a.md",
    ".windsurf/rules/a.md",
    ".windsurfrules",
    "AGENTS.md",
    "AGENTS.override.md",
    "CLAUDE.local.md",
    "CLAUDE.md",
    "GEMINI.md",
    "tests/AGENTS.md",
    "web/.clinerules",
    "web/.cursor/rules/a.mdc",
    "web/CLAUDE.md",
]


def test_every_form_is_found_and_nothing_else(repo):
    others = ["README.md", "docs/agents.md", "MY_AGENTS.md", ".claude/plans/a.md"]
    repo.write(dict.fromkeys(HOST_FILES + others, RULE))
    assert paths(read(repo)) == HOST_FILES


def test_copies_are_skipped_and_counted(repo):
    copies = {f"tests/fixtures/case{n}/AGENTS.md": "fixture" for n in range(10)}
    copies |= {f"out/run{n}/AGENTS.md": "ignored" for n in range(9)}
    copies |= {"vendor/a/AGENTS.md": "vendored", "templates/app/AGENTS.md": "template"}
    repo.commit(dict.fromkeys([*copies, "AGENTS.md"], RULE) | {".gitignore": "out/\n"})
    found = read(repo)
    assert paths(found) == ["AGENTS.md"]
    assert {each.path: each.why for each in found.skipped} == copies


def test_ignored_personal_files_are_read_since_hosts_load_them(repo):
    personal = [".claude/rules/mine.md", "CLAUDE.local.md"]
    files = dict.fromkeys([*personal, ".claude/worktrees/a/CLAUDE.md"], RULE)
    repo.commit(files | {".gitignore": ".claude/\n*.local.md\n"})
    found = read(repo)
    assert paths(found) == personal
    assert [each.why for each in found.skipped] == ["ignored"]


def test_sources_add_files_and_exclude_drops_them(repo):
    files = ["docs/rules/a.md", "vendor/a/AGENTS.md", "old/AGENTS.md"]
    repo.write(dict.fromkeys(files, RULE))
    found = read(repo, sources=("docs/rules/*.md", "vendor/a/AGENTS.md", "no.md"), exclude=("old",))
    assert paths(found) == files[:2]
    assert [(each.path, each.why) for each in found.skipped] == [("old/AGENTS.md", "excluded")]
    assert found.notes == ("`sources` lists no.md, which matches no file.",)


def test_a_file_with_many_names_is_read_once(repo):
    repo.write({"shared/base.md": RULE, ".claude/settings.json": "{}"})
    (repo.root / "AGENTS.md").symlink_to("shared/base.md")
    (repo.root / "CLAUDE.md").symlink_to("AGENTS.md")
    (repo.root / ".claude/rules").symlink_to("../shared")
    (repo.root / "shared/loop").symlink_to(".")
    found = read(repo)
    assert [each.source.path for each in found.directives] == ["shared/base.md"]
    assert ".claude/rules/base.md" in found.names


def test_imports_are_followed_once_even_round_a_cycle(repo):
    repo.write(
        {
            "CLAUDE.md": "See @docs/a.md, @package.json, `@docs/no.md` and me@docs/no.md.\n",
            "docs/a.md": "@../CLAUDE.md\n@b.md\n" + RULE,
            "docs/b.md": "@a.md\n\n```\n@no.md\n```\n",
            "docs/no.md": RULE,
            "package.json": "{}",
            ".kiro/steering/a.md": "#[[file:docs/c.md]]\n",
            "docs/c.md": "Text\n",
        }
    )
    found = read(repo)
    assert paths(found) == [".kiro/steering/a.md", "CLAUDE.md", *(f"docs/{n}.md" for n in "abc")]
    assert len(found.directives) == 1


@pytest.mark.parametrize("way", ["symlink", "import", "sources"])
def test_a_file_outside_the_project_is_read_only_when_trusted(repo, home, way):
    outside = home.resolve() / "rules.md"
    outside.write_text(RULE)
    if way == "symlink":
        (repo.root / "AGENTS.md").symlink_to(outside)
    elif way == "import":
        repo.write({"CLAUDE.md": "@~/rules.md\n"})
    sources = ("~/rules.md",) if way == "sources" else ()

    refused = read(repo, sources=sources)
    assert (refused.untrusted, refused.directives) == ((str(outside),), ())
    allowed = read(repo, sources=sources, trusted=str(outside).__eq__)
    assert [each.source.path for each in allowed.directives] == [str(outside)]


def test_a_typed_folder_is_trusted_but_not_what_it_links_to(repo, home):
    memory = home.resolve() / "memory"
    memory.mkdir()
    (memory / "fact.md").write_text(RULE)
    (home / "private.md").write_text(RULE)
    (memory / "link.md").symlink_to(home / "private.md")
    found = read(repo, memory)
    assert paths(found) == [str(memory / "fact.md")]
    assert found.untrusted == (str(home.resolve() / "private.md"),)


def test_a_typed_path_must_exist(repo):
    with pytest.raises(RetestError, match="nowhere: no such file"):
        read(repo, repo.root / "nowhere")


def test_an_index_brings_its_memories_but_not_a_folder_of_docs(repo):
    memory = ["docs/MEMORY.md", "docs/listed.md", "memory/MEMORY.md", "memory/unlisted.md"]
    repo.write(dict.fromkeys([*memory, "docs/guide.md"], "- [A](listed.md): when to\n"))
    assert paths(read(repo)) == memory


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"x" * (LARGEST_DOCUMENT + 1), "larger than 1 MiB"),
        (b"- " * 500 + b"x", "line 1 is nested more than 20"),
        (b"PK\x03\x04 an archive \x00", "not text"),
    ],
    ids=["large", "deep", "binary"],
)
def test_a_file_past_a_limit_is_refused_by_name_and_the_rest_go_on(repo, content, cause):
    repo.write({"AGENTS.md": content, "CLAUDE.md": RULE})
    found = read(repo)
    (problem,) = found.problems
    assert problem.path == "AGENTS.md"
    assert cause in problem.cause
    assert len(found.directives) == 1


def test_a_check_that_is_not_yaml_is_not_lost_in_silence(repo):
    header = "---\nmetadata:\n  retest:\n    holds_while: [\n---\n"
    (problem,) = read(repo.write({".claude/memory/a.md": header + RULE})).problems
    assert str(problem).startswith(".claude/memory/a.md:3: the check under `retest:`")


def test_a_dead_link_and_a_pipe_are_named_not_waited_on(repo):
    (repo.root / "CLAUDE.md").symlink_to("AGENTS.md")
    os.mkfifo(repo.root / "pipe")
    (repo.root / "GEMINI.md").symlink_to("pipe")
    assert [each.cause for each in read(repo).problems] == ["not read: it is not a regular file"]
    assert read(repo).notes == (
        "CLAUDE.md was not read: it links to AGENTS.md, which is not there.",
    )


CLEAN = "# Rules\n\n- Don\u2019t edit `café.lock` by hand.\n- Always run the tests in the venv.\n"
SAVED = {
    "bom": CLEAN.encode("utf-8-sig"),
    "crlf": CLEAN.replace("\n", "\r\n").encode(),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 with no mark": CLEAN.encode("utf-16-le"),
    "windows-1252": CLEAN.encode("cp1252"),
    "indented": CLEAN.replace("# ", "    # ").replace("- ", "    - ").encode(),
    "decomposed accents": unicodedata.normalize("NFD", CLEAN).encode(),
    "pasted from a terminal": CLEAN.replace("Always", "\x1b[1mAlways\x1b[0m").encode(),
    "no final newline": CLEAN.rstrip().encode(),
    **{
        f"bullet {bullet!r}": CLEAN.replace("- ", bullet).encode()
        for bullet in ("* ", "+ ", "1. ", "1) ", "• ", "•", "\u2013 ", "-\xa0", "-\t", "- [ ] ")
    },
}


@pytest.mark.parametrize("way", SAVED)
def test_however_it_was_saved_a_file_gives_the_same_rules(repo, way):
    def rules(content):
        found = read(repo.write({"AGENTS.md": content})).directives
        return [(each.id, each.rule, each.kind, each.source) for each in found]

    clean = rules(CLEAN.encode())
    assert len(clean) == 2
    assert rules(SAVED[way]) == clean


def test_reading_changes_nothing_and_touching_changes_no_rule(repo):
    name, text = ".cursor/rules/a.mdc", "---\nglobs: *.json\n---\n" + RULE
    before = read(repo.write({name: text})).directives
    os.utime(repo.root / name, (1, 1))
    assert read(repo).directives == before != ()
    assert (repo.root / name).read_text() == text
