import pytest

from retest.repo.code import comments
from retest.repo.code.languages import language_of, languages


def said(path, text):
    return [text[start:end].strip() for start, end in comments(path, text)]


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("a.py", '"""Doc."""\nx = "# é😀"  # one\nf("a")\n"a", 1', ['"""Doc."""', "# one"]),
        ("a.ts", "let u = 'http://x' // one\n/* two */", ["// one", "/* two */"]),
        ("a.rs", "/// one\nfn f() { /* a /* b */ */ }", ["/// one", "/* a /* b */ */"]),
        ("a.kt", "/** one */\nval x = 1 // two", ["/** one */", "// two"]),
        ("a.dart", "/// one\nvar x = 1; /* two */", ["/// one", "/* two */"]),
        ("a.php", "<?php # one\n$x = '# no';", ["# one"]),
        ("a.sh", 'echo "$# a" ${#b} # one', ["# one"]),
        ("ci.yml", "a: b#c # one\nd: |\n  # text\n", ["# one"]),
        ("a.toml", 'a = "x # y" # it\'s one\r\n# two\r\n', ["# it's one", "# two"]),
        ("sub/Makefile", "a: # one\n\techo $$#", ["# one"]),
        ("Dockerfile.dev", "  # one\nRUN a # b", ["# one"]),
        ("tox.ini", "; one\na = b ; c", ["; one"]),
        ("a.sql", "select ' -- no' -- one\n/* two\n*/", ["-- one", "/* two\n*/"]),
        ("pom.xml", "<a>it's <!-- one --> Bo's</a>", ["<!-- one -->"]),
        ("README.md", "# Title\n<!-- one -->", ["<!-- one -->"]),
        ("notes.unknown", "# one // two", []),
    ],
)
def test_comments_are_told_from_code_and_strings(path, text, expected):
    assert said(path, text) == expected


@pytest.mark.parametrize("language", languages(), ids=lambda language: language.name)
def test_every_language_can_be_read(language):
    for pattern in language.files:
        if "[" not in pattern:
            path = pattern.replace("*", "x")
            assert language_of(path) is language
            assert comments(path, "x\n") == []
