import pytest
from hypothesis import given
from hypothesis import strategies as st

from retest.language.shell import commands_in, read_script, scripts_in


def read(script):
    return [" ".join(word.text for word in command.words) for command in commands_in(script)]


@pytest.mark.parametrize(
    ("script", "commands"),
    [
        ("make api & make web", ["make api", "make web"]),
        ("a && b || c | d; e", ["a", "b", "c", "d", "e"]),
        ("cat x|grep y", ["cat x", "grep y"]),
        ("if [ -f x ]; then\n  make a\nelse make b; fi", ["[ -f x ]", "make a", "make b"]),
        ("for x in 1 2; do make $x; done", ["make $x"]),
        ("while a; do (b; c); done", ["a", "b", "c"]),
        ("case $x in a|b) make a;; esac", ["make a"]),
        ("f() { make a; }", ["make a"]),
        ('echo "$(make a)" `b`', ['echo "$(make a)" `b`', "make a", "b"]),
        ("X=$(make a)", ["make a"]),
        ("export X=1", ["export X=1"]),
        ("make \\\n  a b\\\nc", ["make a b\\\nc"]),
        ("a\n\\ls", ["a", "\\ls"]),
        ("a | b | c\nd > x", ["a", "b", "c", "d"]),
        ("make >log 2>&1 a", ["make a"]),
        ("a # b; c\necho 'd; $(e)'", ["a", "echo 'd; $(e)'"]),
        ("cat <<E\nmake a\n  $(make b) `c`\nE\nd", ["cat", "make b", "c", "d"]),
        ("cat <<'E' | a\n$(make b)\nE", ["cat", "a"]),
        ("X=1 sudo -u me env Y=2 timeout -s 9 5 time git push", ["git push"]),
        ("corepack pnpm test; corepack enable", ["pnpm test", "corepack enable"]),
        ("env | sort; command -v x", ["env", "sort", "command -v x"]),
        ("", []),
    ],
)
def test_commands_are_found_wherever_they_stand(script, commands):
    assert read(script) == commands


@pytest.mark.parametrize(
    "line",
    [
        "make <target>",
        "pnpm --filter <pkg name> test",
        "foo [options] [a|b] ...",
        "pnpm run build|test",
        "echo don't",
        "cat src/<name>/é.py",
    ],
)
def test_a_placeholder_stays_a_word(line):
    assert read(f"{line}\nmake a\n{line}") == [line, "make a", line]


@pytest.mark.parametrize(
    "broken", ["echo 'open", 'echo "open', "Done (3 files)", "if x; then", "f(a, b) {", "a `b", ")"]
)
def test_a_broken_line_spoils_no_other(broken):
    after = "make a\nfor x in 1; do\n  make b\ndone\ncat <<E\nmake c\nE\nmake \\\n d"
    assert read(f"{broken}\n{after}")[-4:] == ["make a", "make b", "cat", "make d"]


def test_a_prompt_is_no_word():
    assert read("$ make a\n% make b") == ["make a", "make b"]


def test_a_word_has_its_place_in_characters_and_its_value():
    script = """echo é😀 'a b'"c \\" \\d"\\ e"""
    [command] = commands_in(script)
    assert [word.value for word in command.words] == ["echo", "é😀", 'a bc " \\d e']
    assert all(script[word.start : word.end] == word.text for word in command.words)


def test_a_redirection_belongs_to_its_own_command():
    found = [
        [(each.operator, each.target.value) for each in command.redirections]
        for command in commands_in("a && b 2>> 'x y' <in; { c; } >z")
    ]
    assert found == [[], [(">>", "x y"), ("<", "in")], [(">", "z")]]


def test_a_real_script_has_no_placeholders():
    script = read_script("sort <in>out a|wc")
    assert [command.program for command in script.commands] == ["sort", "wc"]
    assert [each.target.value for each in script.redirections] == ["in", "out"]


def test_variables_are_told_from_text():
    script = read_script("A=$B; env C=1 x '$D' \"${E:-$F}\" \\$G; read -r H; cat <<X\n$I \\$J\nX")
    assert script.variables_read == ["B", "E", "F", "I"]
    assert script.variables_set >= {"A", "C", "H"}


@pytest.mark.parametrize(
    "script", ["sh -c 'git push'", "/bin/bash -lc \"sh -c 'git push'\"", "bash <<E\ngit push\nE"]
)
def test_a_script_for_another_shell_is_read_too(script):
    assert list(scripts_in(script))[-1].commands[0].program == "git"


@pytest.mark.parametrize(
    "script",
    ["$(a " * 3000 + ")" * 3000, "a && " * 3000 + "a", "( " * 3000, "cat <<E\n$(" * 500],
    ids=["substitutions", "list", "brackets", "documents"],
)
def test_depth_does_not_exhaust_the_stack(script):
    assert all(command.program[0] in "ac$" for command in commands_in(script))


@given(st.lists(st.sampled_from([*"ab '\"\\\n$(){}[]<>|&;#`=é\0\udcff", "<<E\n", "\nE\n", "if "])))
def test_any_text_gives_words_that_are_in_it(pieces):
    script = "".join(pieces)
    for command in (*commands_in(script), *read_script(script).commands):
        assert all(word.text == script[word.start : word.end] != "" for word in command.words)
