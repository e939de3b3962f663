"""Skills that were installed from elsewhere, and so are not this project's to keep true."""

import posixpath
import re
from collections.abc import Iterable

from retest.instructions.forms import scope_of
from retest.instructions.front_matter import nested_value, split_front_matter
from retest.model.errors import CannotTell
from retest.repo.files import Tree
from retest.repo.settings_files import read_settings, table_at

_LICENCE = re.compile(r"LICEN[CS]E(?:\.\w+)?")
_SOURCE_KEY = "github-repo"  # `gh skill install` adds it to the header


def installed_among(skills: Iterable[str], tree: Tree) -> set[str]:
    scopes = {skill: scope_of(skill) for skill in skills}
    locked = {scope: locked_skills(scope, tree) for scope in set(scopes.values())}
    return {
        skill
        for skill, scope in scopes.items()
        if skill.split("/")[-2] in locked[scope] or _bears_its_origin(skill, tree)
    }


def locked_skills(folder: str, tree: Tree) -> set[str]:
    """Those that `npx skills add` fetched."""
    try:
        listed = table_at(read_settings(tree, posixpath.join(folder, "skills-lock.json")), "skills")
    except CannotTell:
        return set()
    return {name for name, entry in listed.items() if table_at(entry).get("sourceType") != "local"}


def _bears_its_origin(skill: str, tree: Tree) -> bool:
    try:
        if any(map(_LICENCE.fullmatch, tree.names_in(posixpath.dirname(skill)))):
            return True
        text = tree.read(skill) or ""
    except CannotTell:
        return False  # the reader will say why
    header = split_front_matter(skill, text)[0] if _SOURCE_KEY in text else {}
    return nested_value(header, _SOURCE_KEY) is not None
