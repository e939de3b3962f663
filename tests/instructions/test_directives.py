import re
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from retest.instructions.ids import directive_id, with_unique_ids
from tests.instructions.support import read, rules_in


def spans(text):
    return [(each.source.line, each.source.end_line) for each in rules_in(text)]


def wordings(text, path="AGENTS.md"):
    return [each.rule for each in rules_in(text, path)]


@pytest.mark.parametrize(
    "line",
    [
        "Never force-push.",
        "Always pass `--frozen` to `uv run`, so that `uv.lock` stays as it is.",
        "**Errors**: wrap them with context.",
        "When you add a route, register it in `routes.py`.",
        "Public functions must have docstrings.",
        "`schema.sql` is generated; do not edit it.",
        "No default exports.",
        "Refrain from using yarn.",
        "Prohibited: `yarn install`.",
        "Stay away from globals.",
        "Most importantly, run the tests first.",
        "The watcher tests do not work in a container.",
        "Migrations go in `db/migrations/`.",
        "Quarantine any flaky test.",
        "⚠️ Don\u2019t touch the vendored code.",
        "A new queue? → `workers/`",
    ],
)
def test_an_order_is_a_rule(line):
    assert len(rules_in(f"- {line}")) == 1


@pytest.mark.parametrize(
    "line",
    [
        "Helpers live in `src/util.py`.",
        "`make test` - run the tests",
        "Run the tests: `make test`",
        "Test files are named after their modules.",
        "Import order is checked by a tool.",
        "The parser never throws.",
        "Other modules almost never need to change.",
        "Always runs in English.",
        "May not exist on a fresh clone.",
        "Imports don't need an extension.",
        "Use cases are listed in the wiki.",
        "See `docs/` for more.",
        "Should we cache this?",
        "Example: `never(x)`",
        "[Never do this](#never)",
    ],
)
def test_a_description_is_not(line):
    assert rules_in(f"- {line}") == []


def test_a_section_vouches_for_its_fragments_or_against_its_steps():
    assert wordings("""
        # Project
        ## Code style
        - Four spaces, double quotes
        ## Features
        - Four themes, many languages
        ## Request flow
        1. Parse the body
        ## Roadmap
        - Use a faster parser
    """) == ["Four spaces, double quotes"]


def test_an_item_takes_its_sense_from_the_line_above_its_list():
    assert wordings("""
        **Never:**
        - Edit the lock file

        ## Don't
        - Default exports
        - Don't use globals

        ## Docs
        - When you add a page:
          - List it in the menu
    """) == [
        "Never: Edit the lock file",
        "Don't: Default exports",
        "Don't use globals",
        "When you add a page: List it in the menu",
    ]


def test_a_span_takes_the_code_and_the_list_that_complete_a_rule():
    assert spans("""
        Always format before you commit:

        ```sh
        make format
        ```

        Every commit must name:
        - its ticket
        - its reviewer

        Follow these rules:
        - Keep it short.
        - Prefer plain words.
    """) == [(1, 5), (7, 9), (12, 12), (13, 13)]


def test_rules_on_bare_lines_are_parted_and_wrapped_prose_is_not():
    assert spans("Use tabs\nNever use globals\nThey leak\n") == [(1, 1), (2, 3)]
    assert spans("Use tabs, and\nnever use globals.\n") == [(1, 2)]


def test_rules_are_found_in_tables_and_headings_but_not_in_code_or_comments():
    assert wordings("""
        ## Never log a request body

        | Folder | Note |
        |---|---|
        | `gen/` | Never edit by hand |
        | `src/` | Add a route |

        ```
        Never run this.
        ```
        <!-- Never mind this. -->
    """) == ["Never log a request body", "`gen/` | Never edit by hand"]


def test_a_rule_reads_without_markup_but_keeps_its_code():
    line = "- **Never** import _from_ `**/*_pb2.py` or __init__.py; see [the guide](docs/a.md)."
    assert wordings(line) == ["Never import from `**/*_pb2.py` or __init__.py; see the guide."]


@pytest.mark.parametrize(
    ("kind", "line"),
    [
        ("irreversible", "Never force-push to a shared branch."),
        ("irreversible", "Do not commit `.env`."),
        ("irreversible", "**NO force pushes**: `git push --force`, `git push -f`"),
        ("irreversible", "Keep API keys out of logs."),
        ("irreversible", "Never run the seed script against production; it is slow."),
        ("irreversible", "Do not edit a migration that has shipped."),
        ("irreversible", "Never run `npm publish`."),
        ("checkable", "Do not edit `api.py`; it is generated."),
        ("checkable", "Do not use `frob`, it is not installed."),
        ("checkable", "Use pnpm, not npm."),
        ("checkable", "Sort imports; CI rejects the change otherwise."),
        ("checkable", "Put new handlers in `src/handlers/`."),
        ("checkable", "No `console.log` \u2014 use the `log` object."),
        ("checkable", "No prefixes in titles; the title workflow rejects them."),
        ("violation", "Must run `make` before running the tests."),
        ("violation", "Never run the tests in parallel."),
        ("violation", "Rebuild first, or you test stale output."),
        ("violation", "Always pass `--no-cache`."),
        ("preference", "Keep functions short."),
        ("preference", "Don't crash the host, and do not add workarounds."),
        ("preference", "Inline a method unless it is used 2+ times."),
        ("preference", "Keep a change under 400 lines, generated ones aside."),
        ("preference", "Use `.github/PULL_REQUEST_TEMPLATE.md`."),
        ("preference", "Write labels such as `not found`, or `pages deploy failed`."),
        ("preference", "Prefer `const` rather than `let`."),
        ("preference", "Do not leave TODOs in production code."),
        ("preference", "Do not write case-sensitive comparisons."),
    ],
)
def test_a_kind_is_guessed_and_says_why(kind, line):
    (rule,) = rules_in(f"- {line}")
    assert rule.kind == kind
    assert rule.guess


@pytest.mark.parametrize(
    ("heading", "kind"),
    [("Style", "preference"), ("Style (via Prettier)", "checkable"), ("Gotchas", "violation")],
)
def test_a_heading_gives_the_kind_that_the_words_do_not(heading, kind):
    assert [each.kind for each in rules_in(f"## {heading}\n\n- Keep `id` first.")] == [kind]


def test_a_choice_of_name_is_no_choice_of_tool():
    assert rules_in("## Naming\n\n- Use `count`, not `n`.")[0].kind == "preference"


def test_what_a_tool_will_do_is_no_rule():
    lead = "When a pull request with a version bump is merged to the trunk, the release job will:"
    assert rules_in(f"{lead}\n\n- Update the versions\n- Publish the packages") == []


def test_a_guess_quotes_the_words_that_decided():
    assert '"force-push"' in rules_in("Never force-push.")[0].guess


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("Use the venv, because the system Python lacks `yaml`.", "the system Python lacks `yaml`"),
        ("The cache is shared, so never clear it.", "The cache is shared"),
        ("Do not use `frob`, it is not installed.", "it is not installed"),
        ("Never edit `api.py`. It is generated.", "It is generated"),
        ("Close the pool to avoid a hang.", "to avoid a hang"),
        (
            "Never mock it.\n\n**Why:** Mocks hid a bug.\n\n**How to apply:** Tests.",
            "Mocks hid a bug.",
        ),
        ("Keep functions short. Prefer early returns.", None),
    ],
)
def test_a_reason_is_in_the_authors_words(text, reason):
    assert [each.reason for each in rules_in(text)] == [reason]


@pytest.mark.parametrize(
    "header", ["type: feedback", "metadata:\n  type: feedback", "metadata:\n  retest: {weight: 2}"]
)
def test_a_one_fact_memory_is_one_rule(header):
    body = "Real databases, please.\n\n**Why:** Mocks hid a bug.\n\n- Never mock\n- Use Docker"
    (rule,) = rules_in(f"---\n{header}\n---\n{body}\n", "memory/tests.md")
    assert (rule.rule, rule.reason) == ("Real databases, please.", "Mocks hid a bug.")
    assert rule.text == body


@pytest.mark.parametrize(
    ("filler", "rules"), [(0, ["Never amend."]), (20, ["Never amend.", "Always sign."])]
)
def test_a_memory_that_has_grown_into_a_page_is_many_rules(filler, rules):
    body = "**Commits:**\n\nNever amend.\n\n" + "It is so.\n\n" * filler + "Always sign.\n"
    assert wordings(f"---\ntype: feedback\n---\n{body}", "memory/git.md") == rules


def test_a_memory_of_a_plain_fact_and_an_index_line_are_no_rules():
    assert wordings("---\ntype: user\n---\nSam is new to Go.\n", "memory/sam.md") == []
    index = "- [Tests](tests.md): never mock\n- Never use tabs\n"
    assert wordings(index, "memory/MEMORY.md") == ["Never use tabs"]


@pytest.mark.parametrize(
    ("rule", "harmful", "fact"),
    [
        ("絵文字を使わないこと", "機密情報をコミットしないこと", "これは小さなツールです"),
        ("必须使用中文注释", "禁止提交密钥", "这是一个小工具"),
        ("항상 테스트를 작성하세요", "비밀 키를 절대 커밋하지 마세요", "작은 도구입니다"),
        ("Всегда пишите тесты", "Никогда не храните пароли в коде", "Это маленький проект"),
        ("Escribe siempre los tests", "Nunca subas credenciales", "El proyecto es pequeño"),
        ("Não use abreviações", "Nunca envie senhas ao servidor", "Este é um projeto"),
        ("Écrivez toujours des tests", "Ne jamais publier les secrets", "Le projet est petit"),
        ("Schreibe immer Tests", "Niemals Zugangsdaten einchecken", "Das Projekt ist klein"),
    ],
)
def test_rules_are_told_from_facts_in_other_languages(rule, harmful, fact):
    found = rules_in(f"- {rule}\n- {harmful}\n\n{fact}\n")
    assert [(each.rule, each.kind) for each in found] == [
        (rule, "preference"),
        (harmful, "irreversible"),
    ]


@pytest.mark.parametrize(
    "items",
    [
        ["Älä koskaan muokkaa tiedostoa käsin", "Aja testit aina ennen muutoksia"],
        ["Gebruik altijd de virtuele omgeving", "Bewerk nooit bestanden met de hand"],
        ["Jangan pernah mengubah berkas ini", "Selalu jalankan tes sebelum mengirim"],
        ["Ποτέ μην αλλάζεις το αρχείο", "Τρέξε πάντα τις δοκιμές"],
    ],
)
def test_a_language_without_cues_is_named_and_its_items_are_listed(repo, items):
    found = read(repo.write({"AGENTS.md": "".join(f"- {item}\n" for item in items)}))
    assert [each.rule for each in found.directives] == items
    (note,) = found.notes
    assert note.startswith("retest has no cues for the language of AGENTS.md")


def test_finding_no_rules_is_remarked_on_unless_the_file_is_english(repo):
    files = {"AGENTS.md": "これは小さなツールです。\n", "CLAUDE.md": "React, Vite, Tailwind\n"}
    (note,) = read(repo.write(files)).notes
    assert note.startswith("retest has few cues for Japanese, the language of AGENTS.md")


def test_an_id_is_readable_and_typeable():
    assert re.fullmatch(r"never-force-push-main-\w{4}", directive_id("Never force-push to `main`."))
    assert re.fullmatch(r"rule-[0-9a-f]{4}", directive_id("絵文字を使わないこと"))


RULES = [
    "Never edit `src/api.py` by hand, since it is generated. It will be overwritten.",
    "Always run the **whole** suite in the venv before you push a branch.",
    "Keep `click` <8.2 for now.",
    "Keep `click` >8.2 for now.",
]


@given(st.permutations(RULES), st.sampled_from(["- ", "* ", "1. "]), st.integers(20, 90))
def test_ids_survive_moving_rewrapping_and_other_bullets(order, bullet, width):
    def ids(text):
        return {each.rule: each.id for each in with_unique_ids(rules_in(text))}

    def item(rule):
        indents = {"initial_indent": bullet, "subsequent_indent": " " * len(bullet)}
        return textwrap.fill(rule.replace(" >", "\0>"), width, **indents).replace("\0", " ")

    before = ids("".join(f"- {rule}\n" for rule in RULES))
    assert len(set(before.values())) == len(RULES)
    assert ids("# Moved\n\n" + "\n".join(map(item, order))) == before


def test_the_same_rule_many_times_has_an_id_for_each(repo):
    text = "- Never use tabs.\n" * 3
    found = read(repo.write({"AGENTS.md": text, "web/AGENTS.md": text})).directives
    assert len({each.id for each in found}) == 6
    assert found[0].id == directive_id("Never use tabs.")
