import random

import pytest

from retest.repo.code.languages import language_of, languages
from retest.repo.code.shapes import is_pattern, search, shapes_of

# A file's ending, a pattern as one would first write it, and code that it must find.
NATURAL = [
    ("py", "requests.get($$$, timeout=$T)", "r = requests.get(url, timeout=3)"),
    ("py", "def load($$$)", "class A:\n  def load(self, a):\n    x = 1\n    return x"),
    ("py", "def load($$$):", "async def load(a):\n  pass"),
    ("py", "def load($$$)", "def load(a) -> int:\n  pass"),
    ("py", "class $A(Base)", "class Cart(Base):\n  x = 1"),
    ("py", "class Cart", "class Cart(Base):\n  x = 1"),
    ("py", "@app.route($$$)", "@app.route('/')\ndef f(): pass"),
    ("py", "f($$$, last=1, $$$)", "f(1, 2, last=1, more=2)"),
    ("py", "f($$$, last=1, $$$)", "f(1, last=1)"),
    ("py", "open('a')", 'open("a")'),
    ("ts", "f({ $$$, strict: true, $$$ })", "f({ a: 1, strict: true })"),
    ("ts", 'import $A from "react"', "import React from 'react'"),
    ("py", "timeout=30", "f(a, timeout=30)"),
    ("py", '"debug": True', 'x = {"a": 1, "debug": True}'),
    ("py", "from os import $$$", "from os import a, b"),
    ("py", "except KeyError", "try: f()\nexcept KeyError: pass"),
    ("js", "require('fs')", "const fs = require('fs');"),
    ("js", "render() { $$$ }", "class A { render() { return 1 } }"),
    ("js", "import $A from 'react'", "import React from 'react';"),
    ("js", "import { $$$ } from '$M'", "import { a, b } from 'react';"),
    ("ts", "strict: true", "export default { a: 1, strict: true }"),
    ("ts", "title: string", "interface A { title: string; b: 1 }"),
    ("ts", "private cache = $A", "class A { private cache = new Map(); }"),
    ("ts", "async load($$$)", "class A { async load(a: 1): Promise<X> { f() } }"),
    ("ts", "function load($$$)", "export async function load(a: 1): X { f() }"),
    ("ts", "class $A extends Base", "export class Cart extends Base { x = 1 }"),
    ("ts", "interface Props { $$$ }", "export interface Props { x: 1 }"),
    ("ts", "@Injectable()", "@Injectable()\nexport class A {}"),
    ("tsx", "<Button $$$ />", "const a = <p><Button x='1' /></p>"),
    ("tsx", "useState($A)", "const [a, b] = useState(0)"),
    ("go", "fmt.Println($A)", 'package a\nfunc f() { fmt.Println("x") }'),
    ("go", "errors.New($$$)", 'package a\nvar e = errors.New("x")'),
    ("go", "panic($A)", "package a\nfunc f() { panic(err) }"),
    ("go", "Timeout time.Duration", "package a\ntype T struct {\n Timeout time.Duration\n}"),
    ("go", "func Load($$$)", "package a\nfunc Load(a int) (int, error) { return 1, nil }"),
    ("go", "func Load($$$) error { $$$ }", "package a\nfunc Load(a int) error { f(); return nil }"),
    ("go", "func ($R *Cart) Total($$$) $T", "package a\nfunc (c *Cart) Total() int { return 1 }"),
    ("go", "type Cart struct { $$$ }", "package a\ntype Cart struct {\n a int\n b int\n}"),
    ("go", "Timeout: $A", "package a\nvar c = T{A: 1, Timeout: 3}"),
    ("rs", "$A.unwrap()", "fn f() { g().unwrap(); }"),
    ("rs", "pub fn load($$$)", "pub fn load(a: u8) -> u8 { 1 }"),
    ("rs", "pub width: u8", "struct S { a: u8, pub width: u8 }"),
    ("rs", "impl Draw for $T", "impl Draw for Shape { fn f() {} }"),
    ("rs", "#![forbid(unsafe_code)]", "#![forbid(unsafe_code)]\nfn f() {}"),
    ("rs", "use serde::Serialize", "use serde::Serialize;"),
    ("rs", "println!($$$)", 'fn f() { println!("a", 1); }'),
    ("rb", "has_many :items", "class A\n  has_many :items\nend"),
    ("rb", "def total", "class A\n  def total\n    1\n  end\nend"),
    ("rb", "class Cart < Base", "class Cart < Base\n  X = 1\nend"),
    ("java", "System.out.println($A)", "class A { void f() { System.out.println(1); } }"),
    ("java", "private int width", "class A { private int width; }"),
    ("java", "public int area($$$)", "class A { public int area(int a) { return 1; } }"),
    ("java", "@Transactional", "class A { @Transactional void f() {} }"),
    ("kt", "fun load($$$)", "class A {\n fun load(a: Int): Int { return 1 }\n}"),
    ("kt", "launch { $$$ }", "fun f() { launch { g() } }"),
    ("scala", "def load($$$): Int", "object A { def load(a: Int): Int = 1 }"),
    ("swift", "func load($$$)", "class A { func load(a: Int) { f() } }"),
    ("c", "malloc($A)", "void f() { char *p = malloc(3); }"),
    ("c", "free($A)", "void f() { free(p); }"),
    ("c", "#include <stdio.h>", "#include <stdio.h>\nint x;"),
    ("cpp", "std::move($A)", "void f() { g(std::move(a)); }"),
    ("cs", "Console.WriteLine($A)", "class A { void F() { Console.WriteLine(1); } }"),
    ("cs", "public int Area($$$)", "class A { public int Area(int a) { return 1; } }"),
    ("php", "$this->load($$$)", "<?php class A { function f() { $this->load(1); } }"),
    ("php", "public function load($$$)", "<?php class A { public function load($a) { f(); } }"),
    ("sh", "set -euo pipefail", "#!/bin/sh\nset -euo pipefail\n"),
    ("ex", "Repo.get($$$)", "def f, do: Repo.get(A, 1)"),
    ("lua", "vim.keymap.set($$$)", "vim.keymap.set('n', 'x')"),
    ("dart", "Navigator.push($$$)", "void f() { Navigator.push(a, b); }"),
    ("css", "color: $A", "a { color: red; }"),
    ("json", '"strict": true', '{"a": {"strict": true}}'),
    ("yml", "runs-on: $A", "jobs:\n  a:\n    runs-on: x\n    b: 1\n"),
]


@pytest.mark.parametrize(("ending", "pattern", "code"), NATURAL)
def test_natural_patterns_match(ending, pattern, code):
    language = language_of(f"a.{ending}")
    assert is_pattern(pattern, language)
    assert search(code, language, pattern).line


@pytest.mark.parametrize(
    ("ending", "pattern", "code"),
    [
        ("py", "eval($A)", "# eval(a)\nx = 'eval(a)'\nliteral.eval(a)"),
        ("py", "def load($$$)", "load(1)\ndef unload(): pass"),
        ("py", "def load($A)", "def load(a, b): pass"),
        ("py", "def load($$$) -> int", "def load() -> str: pass"),
        ("py", "class Cart(Base)", "class Cart(Other): pass"),
        ("go", "fmt.Println($A)", "package a\nfunc f() { fmt.Println(1, 2) }"),
        ("rs", "pub fn load($$$)", "fn load() {}"),
        ("rs", "async fn load($$$)", "fn load() {}"),
        ("ts", "async function load($$$)", "function load() {}"),
        ("ts", "load($$$)", "class A { load(a) {} }\ninterface B { load(a) }"),
        ("ts", "strict: true", "x = { strict: false }"),
        ("java", "private int width", "class A { public int width; }"),
    ],
)
def test_other_code_does_not(ending, pattern, code):
    assert not search(code, language_of(f"a.{ending}"), pattern).line


@pytest.mark.parametrize("ending", ["py", "ts", "go", "rs", "java", "php", "rb", "c"])
@pytest.mark.parametrize("pattern", ["load(", "load($A))", "load(.*\\)", "load\\s*\\("])
def test_broken_patterns_are_known_as_such(ending, pattern):
    assert not is_pattern(pattern, language_of(f"a.{ending}"))


@pytest.mark.parametrize("language", [each for each in languages() if shapes_of(each).example])
def test_the_example_in_error_messages_works(language):
    assert is_pattern(shapes_of(language).example, language)


@pytest.mark.parametrize("seed", range(3))
def test_any_text_is_a_pattern_or_is_known_not_to_be(seed):
    chance = random.Random(seed)
    pieces = [*"(){},;.='\"#é😀µ<> \n$", "$A", "$$$", "$$$B", "$_", "load", "//"]
    for language in (each for each in languages() if each.grammar):
        pattern = "".join(chance.choices(pieces, k=chance.randint(1, 5)))
        if is_pattern(pattern, language):
            assert search("load(1)\n", language, pattern).line in (None, 1)
