"""Python: pyproject.toml, Pipfile, setup.cfg, setup.py and requirements files."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from retest.repo.dependencies.reader import locked_in_toml
from retest.repo.ecosystems import ECOSYSTEMS
from retest.repo.files import Tree
from retest.repo.settings_files import read_settings, setting, table_at

MANIFESTS = re.compile(
    r"/(?:pyproject\.toml|Pipfile|setup\.(?:cfg|py)|[\w.-]*requirements/?[\w.-]*\.(?:txt|in))$"
)
_REQUIREMENT = re.compile(r"\s*([A-Za-z0-9][\w.-]*)\s*(?:\[[^]]*\])?\s*\(?([<>=!~][^;#)\\]*)?")
_LISTS = ("project.dependencies", "build-system.requires", "tool.uv.dev-dependencies")
_TABLES_OF_LISTS = (
    "project.optional-dependencies",
    "dependency-groups",
    "tool.pdm.dev-dependencies",
)
_POETRY_TABLES = ("tool.poetry.dependencies", "tool.poetry.dev-dependencies")


def declared(tree: Tree, manifest: str) -> Iterator[tuple[str, str]]:
    if manifest.endswith((".toml", "Pipfile")):
        data = read_settings(tree, manifest)
        yield from _from_tables(data)
        lines = _listed(data)
    else:
        lines = _lines(manifest, tree.read(manifest) or "")
    for line in lines:
        if found := _REQUIREMENT.match(line):
            yield found[1], (found[2] or "").partition(" --")[0]


def lock_files(tree: Tree, folder: str) -> Sequence[str]:
    return *ECOSYSTEMS["python"].lock_files, *ECOSYSTEMS["python"].pins


def locked(lock_file: str, text: str, name: str) -> list[str]:
    if lock_file == "Pipfile.lock":
        return re.findall(rf'(?i)"{re.escape(name)}": \{{[^{{}}]*"version": "==([^"]+)"', text)
    if lock_file == "requirements.txt":
        return re.findall(rf"(?im)^{re.escape(name)}(?:\[[^]\n]*\])?==(\d[\w.]*)(?![\w.*])", text)
    return locked_in_toml(text, name)


def _listed(data: Any) -> list[str]:
    lists = [setting(data, key) for key in _LISTS]
    lists += [each for key in _TABLES_OF_LISTS for each in table_at(data, key).values()]
    for environment in table_at(data, "tool.hatch.envs").values():
        lists += [setting(environment, key) for key in ("dependencies", "extra-dependencies")]
    return [
        line for each in lists if isinstance(each, list) for line in each if isinstance(line, str)
    ]


def _from_tables(data: Any) -> Iterator[tuple[str, str]]:
    tables = [table_at(data, key) for key in (*_POETRY_TABLES, "packages", "dev-packages")]
    tables += [table_at(g, "dependencies") for g in table_at(data, "tool.poetry.group").values()]
    for table in tables:
        for name, value in table.items():
            if name != "python":
                yield (
                    name,
                    value if isinstance(value, str) else str(table_at(value).get("version", "")),
                )


def _lines(manifest: str, text: str) -> list[str]:
    if manifest.endswith("setup.py"):
        lists = re.findall(
            r"""(?i)(?:requires?\w*\s*=|["']\s*:)\s*\[((?:[^][]|\[[^][]*\])*+)\]""", text
        )
        return [line for each in lists for line in re.findall(r"""["']([^"'\n]+)["']""", each)]
    if manifest.endswith("setup.cfg"):
        lists = re.findall(r"(?m)^(?:install_requires|tests_require) *=(.*(?:\n[ \t].*)*)", text)
        lists += re.findall(r"(?m)^\[options\.extras_require\]((?:\n(?!\[).*)*)", text)
        return [re.sub(r"^[\w-]+ *=(?!=)", "", line) for each in lists for line in each.split("\n")]
    # pip-compile lists indirect packages too, each with a note of what asked for it.
    entries = re.split(r"\n(?![ \t])", text)
    return [each for each in entries if "# via" not in each or re.search(r"-r |\.toml\)", each)]
