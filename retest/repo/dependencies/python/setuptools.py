"""setup.cfg, and setup.py as far as it can be read without being run."""

import ast
import builtins
import posixpath
import re
import sys
import warnings
from collections import defaultdict
from collections.abc import Iterator

from retest.model.errors import CannotTell
from retest.repo.dependencies.python import pip
from retest.repo.dependencies.reader import Files, Gap, Requirement

_KEYS = ("install_requires", "extras_require", "tests_require", "setup_requires")
_READERS_OF_FILES = {*sys.stdlib_module_names, "setuptools", "pkg_resources", "pip", "packaging"}


def in_setup_cfg(files: Files, manifest: str) -> Iterator[Requirement | Gap]:
    import configparser

    parser = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        parser.read_string(files.text(manifest))
    except configparser.Error:
        raise CannotTell(f"{manifest} is not a valid INI file") from None
    for section in filter(parser.has_section, ("options", "options.extras_require", "extras")):
        for key, value in parser.items(section):
            if section == "options" and key.replace("-", "_") not in _KEYS:
                continue
            if value.strip().startswith("file:"):
                yield from pip.included(files, manifest, re.findall(r"[^\s,]+", value.strip()[5:]))
            elif "%(" in value:
                yield Gap(
                    manifest, f"{manifest} fills in {key} from elsewhere", files.text(manifest)
                )
            else:
                # On one line, a semicolon parts two requirements unless a marker follows it.
                lines = re.split(r"\n|;(?![^;\n]*[\"'])", value)
                yield from pip.listed(files, manifest, lines)


def in_setup_py(files: Files, manifest: str) -> Iterator[Requirement | Gap]:
    text = files.text(manifest)
    if not re.search(rf"setuptools|distutils|{'|'.join(_KEYS)}", text):  # a module with that name
        return
    try:
        with warnings.catch_warnings(action="ignore"):
            script = _Script(ast.parse(text))
        lists = [(key, value, list(script.strings(value, set()))) for key, value in script.lists]
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise CannotTell(f"{manifest} is not valid Python") from None
    for key, value, strings in lists:
        lines = (line for each in strings if each for line in each.splitlines())
        yield from pip.listed(files, manifest, lines)
        if None in strings:
            names = _files_named(files, manifest, script.sources(value))
            yield from pip.included(files, manifest, names)
            # A list that is read from a file may still be added to by the script itself.
            cause = f"{manifest} works out {key} by running code"
            yield Gap(manifest, cause, text if names else None)
    if script.has_unknown_arguments:
        yield Gap(manifest, f"{manifest} works out the arguments of setup() by running code")


def _files_named(files: Files, manifest: str, strings: list[str]) -> list[str]:
    """The requirements files that strings name, whole or as a folder and a name."""
    folder = posixpath.dirname(manifest)
    words = [each for each in dict.fromkeys(strings) if re.fullmatch(r"[\w./-]+", each)][:50]
    paths = {posixpath.join(start, word) for start in ("", *words) for word in words}
    likely = (posixpath.normpath(p) for p in paths if p.endswith((".txt", ".in", ".pip")))
    return sorted(path for path in likely if posixpath.join(folder, path) in files.tree.files)


class _Script:
    def __init__(self, module: ast.Module) -> None:
        self.lists: list[tuple[str, ast.AST]] = []  # each of the keys, and its value
        self._given: dict[str, list[ast.AST]] = defaultdict(list)  # all that goes into a name
        self._spread: list[ast.AST] = []  # as in setup(**arguments)
        for node in ast.walk(module):
            self._note_list(node)
            self._note_names(node)

    @property
    def has_unknown_arguments(self) -> bool:
        if any(key == "install_requires" for key, _ in self.lists):
            return False
        names = [_name(each) for each in self._spread if _name(each) not in ("", "dict")]
        if not all(name in self._given for name in names):
            return True
        values = (value for name in names for value in self._given[name])
        computed = ast.Call | ast.alias | ast.FunctionDef
        return any(isinstance(each, computed) and _name(each) != "dict" for each in values)

    def strings(self, node: ast.AST, seen: set[str]) -> Iterator[str | None]:
        """Each string that a value may hold, and None for a part that takes running."""
        parts: list[ast.AST] | list[ast.expr]
        match node:
            case ast.Constant(value):
                yield value if isinstance(value, str) else ""
                return
            case ast.List(parts) | ast.Tuple(parts) | ast.Set(parts) | ast.Dict(_, parts):
                pass
            case ast.BinOp(left, ast.Add(), right) if not isinstance(left, ast.Constant):
                parts = [left, right]
            case ast.IfExp(_, left, right):
                parts = [left, right]
            case ast.Starred(inner) | ast.Subscript(inner, ast.Constant()):
                parts = [inner]
            case ast.Call(ast.Name("dict" | "list" | "tuple" | "set" | "sorted"), given, named):
                parts = [*given, *(each.value for each in named)]
            case ast.Name(name) if name in self._given:
                parts = [] if name in seen else self._given[name]
                seen.add(name)
            case _:
                yield None
                return
        for part in parts:
            yield from self.strings(part, seen)

    def sources(self, value: ast.AST) -> list[str]:
        """The strings that a value is made from; none if the project's code has a hand in it."""
        strings, waiting, seen = [], [value], set()
        for node in (inner for each in waiting for inner in ast.walk(each)):
            match node:
                case ast.Constant(str(text)):
                    strings.append(text)
                case ast.alias(module) if module.partition(".")[0] not in _READERS_OF_FILES:
                    return []
                case ast.Name(name) if name not in seen:
                    seen.add(name)
                    waiting += self._given.get(name, ())
        return strings

    def _note_list(self, node: ast.AST) -> None:
        match node:
            case ast.keyword(str(key), value) if key in _KEYS:
                self.lists.append((key, value))
            case ast.Assign([ast.Subscript(_, ast.Constant(str(key)))], value) if key in _KEYS:
                self.lists.append((key, value))
            case ast.Dict(keys, values):
                names = (each.value if isinstance(each, ast.Constant) else None for each in keys)
                self.lists += (
                    (str(k), v) for k, v in zip(names, values, strict=True) if k in _KEYS
                )
            case ast.Call(_, _, named) if _name(node) == "setup":
                self._spread += (each.value for each in named if each.arg is None)

    def _note_names(self, node: ast.AST) -> None:
        match node:
            case ast.Assign(targets, value):
                for target in targets:
                    self._given[_name(target)].append(value)
            case ast.AugAssign(target, _, value) | ast.AnnAssign(target, _, ast.expr() as value):
                self._given[_name(target)].append(value)
            case ast.For(target, value) | ast.withitem(value, ast.expr() as target):
                self._given[_name(target)].append(value)
            case ast.Call(ast.Attribute(target, "append" | "extend" | "insert" | "add" | "update")):
                self._given[_name(target)] += (*node.args, *(k.value for k in node.keywords))
            case ast.Call(ast.Name(function), given) if not hasattr(builtins, function):
                for argument in given:  # which the function may add to
                    if isinstance(argument, ast.Name):
                        self._given[argument.id].append(node)
            case ast.FunctionDef(name):
                self._given[name].append(node)
            case ast.Import(names) | ast.ImportFrom(_, names):
                for each in names:
                    module = getattr(node, "module", None) or each.name
                    self._given[each.asname or each.name.split(".")[0]].append(ast.alias(module))


def _name(node: ast.AST) -> str:
    """The name that an expression calls, indexes or is."""
    match node:
        case ast.Name(name) | ast.Attribute(_, name):
            return name
        case ast.Call(inner) | ast.Subscript(inner):
            return _name(inner)
    return ""
