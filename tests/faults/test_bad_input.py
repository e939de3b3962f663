"""A fault costs only its entry, and no input gives a traceback."""

import os
import random
import subprocess

import pytest
from click.testing import CliRunner

from retest.cli.app import app
from retest.config.editing import entry_text
from retest.operations.project import Project
from retest.probes import BY_KEY
from tests.loop.entries import declare, swept
from tests.support import RETEST

SOUND = {"holds_while": {"exists": "retest.toml"}}


@pytest.mark.parametrize("glob", ["{" * 2000 + "a,b" + "}" * 2000, "{a,b}" * 30, "a/" * 5000])
@pytest.mark.parametrize("key", ["exists", "watch", "sources", "globs"])
@pytest.mark.slow
def test_a_monstrous_glob_fails_alone(repo, glob, key):
    bad = {"exists": {"holds_while": {"exists": glob}}, "watch": SOUND | {"watch": [glob]}}
    settings = f'[retest]\nsources = ["{glob}"]' if key == "sources" else ""
    declare(repo, settings, sound=SOUND, bad=bad.get(key, SOUND))
    if key == "globs":
        repo.write(
            {".cursor/rules/a.mdc": f"---\nglobs: {glob}\n---\n- Never edit `{glob[:300]}`."}
        )
    assert swept(repo)["sound"]["outcome"] == "holds"
    assert repo.retest("audit").code in (0, 2)


def test_a_slow_pattern_gets_the_timeout_once_and_not_for_each_file(repo):
    slow = {"holds_while": {"file": "*.txt", "lacks": "(a|aa)+$"}, "timeout": "100ms"}
    repo.write({f"{n}.txt": "a" * 80 + "b" for n in range(12)})
    evidence = swept(declare(repo, slow=slow, sound=SOUND))
    assert (evidence["slow"]["outcome"], evidence["sound"]["outcome"]) == ("inconclusive", "holds")
    assert "stopped at the check's `timeout`" in evidence["slow"]["detail"]


@pytest.mark.parametrize("opening", ["[", "[\n", "{a = "])
def test_a_value_nested_too_deeply_fails_alone(repo, opening):
    bad = f'[directive.bad]\nrule = "Bad."\nholds_while = {opening * 3000}\n'
    repo.write({"retest.toml": bad + entry_text("sound", {"rule": "Sound."} | SOUND)})
    assert swept(repo)["sound"]["outcome"] == "holds"
    assert "nested too deeply" in repo.retest("status").words


def test_a_closed_pipe_does_not_read_as_needs_review(repo):
    reading, writing = os.pipe()
    os.close(reading)
    command = [RETEST, "-C", declare(repo, sound=SOUND).root, "sweep"]
    done = subprocess.run(command, stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (141, b"")


def test_a_crash_has_an_exit_code_of_its_own(repo, monkeypatch):
    monkeypatch.chdir(repo.root)
    monkeypatch.setattr(Project, "states", lambda *_: 1 / 0)
    result = CliRunner().invoke(app, ["sweep"])
    assert result.exit_code == 70
    assert "a fault in retest itself (ZeroDivisionError" in result.output


STRINGS = [
    *("", " ", ".", "..", "/", "~", "~nobody/x", "*", "**", "[", "{", "{1..99999999}", "(", "\\"),
    *("a\nb", "\0", "é\u202e", "a" * 300, "AGENTS.md", "retest.toml", ".git", "make x", "<2", "1s"),
    *("linux", "a.b", "(?<", "cd .. && make x", "//", "-x", ":(top)", "loop/x", "violation"),
]
KEYS = [
    *("rule", "source", "reason", "kind", "family", "watch", "weight", "holds_while", "only_if"),
    *("violation", "lapses_after", "timeout", "sandbox", "on_host"),
]
MARKDOWN = [
    *(
        "\n",
        "\n\n",
        "\n- ",
        "\n  - ",
        "\n# ",
        "\n> ",
        "\n```\n",
        "\n```sh\n",
        "\n| a | b |\n|-|-|\n",
    ),
    *(
        "---\n",
        "retest: ",
        "type: feedback\n",
        "holds_while: ",
        "`",
        "**",
        "[",
        "](",
        ")",
        "[[",
        "]]",
    ),
    *("@", "<!--", "-->", "Never ", "Always use ", "there is no ", "until 2020-02-30", "cd ", "&&"),
    *(
        "make ",
        "pnpm -F ",
        "├── ",
        "src/",
        "../",
        "a.py",
        "{a,b}",
        "$(",
        "<<E",
        "Python 3.9+",
        "\r",
    ),
    *(f"`{each}`" for each in STRINGS if each != "\0"),
    " ",
]


def random_value(chance, depth=0):
    match chance.randrange(8 if depth < 2 else 6):
        case 0:
            return chance.choice([True, 0, -1, 1.5, 2**62, float("inf")])
        case 6:
            return [random_value(chance, depth + 1) for _ in range(chance.randrange(3))]
        case 7:
            return random_probe(chance, depth + 1)
    return chance.choice(STRINGS)


def random_probe(chance, depth=0):
    kind = chance.choice(list(BY_KEY.values()))
    keys = [key for key in kind.__struct_encode_fields__ if key not in kind.unwritten]
    return {key: random_value(chance, depth) for key in keys}


def random_settings(chance):
    entries = [
        {"rule": "Never guess.", "holds_while": random_probe(chance)}
        | {key: random_value(chance) for key in chance.sample(KEYS, chance.choice([0, 0, 1, 2]))}
        for _ in range(12)
    ]
    text = "\n".join(entry_text(f"r{n}", keys) for n, keys in enumerate(entries))
    key = chance.choice(["sources", "exclude", "policy", "sandbox", "budget"])
    setting = entry_text("x", {key: chance.choice([[s := chance.choice(STRINGS)], s])}).split(
        "\n", 1
    )[1]
    text = f"[retest]\n{setting}\n{text}"
    at = chance.randrange(len(text))
    return text[:at] + chance.choice(["", "", "", '"', "[", "\n", "="]) + text[at:]


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.slow
def test_no_settings_or_text_give_a_traceback(repo, seed):
    """`Repo.retest` fails on a traceback, and on the exit code of a crash."""
    chance = random.Random(seed)
    (repo.root / "loop").symlink_to("loop")
    for _ in range(5):
        files = {
            name: "".join(chance.choices(MARKDOWN, k=150))
            for name in ("AGENTS.md", "memory/MEMORY.md")
        }
        files["retest.toml"] = random_settings(chance)
        repo.commit({name: text.encode() for name, text in files.items()})
        for command in ("sweep", "audit --all", "trust", "suggest", "when r0"):
            reply = repo.retest(*command.split(), env={"RETEST_BACKEND": "none"})
            assert "fault in retest" not in reply.words
