"""Signs that a project still uses a library that its manifests no longer require."""

import re

from retest.repo.copies import is_ours
from retest.repo.paths import by_depth
from retest.repo.view import Repo

MOST_FILES = 40  # that are read for one library


def has_left_a_trace(package: str, name: str, repo: Repo) -> bool:
    """`name` is how the text spells it."""
    return (
        any(package in each.name.lower() for each in repo.dependencies)  # `redis` and `ioredis`
        or bool(repo.paths.ending_in(package))  # a folder of the project, such as a skill
        or _is_in_code(package, repo)
        or (name.isalnum() and _is_in_code(name, repo))
        or _is_on_a_page(package, repo)
    )


def import_name(package: str) -> str:
    return max(re.findall(r"[A-Za-z0-9_]+", package), key=len, default="_")


def _is_in_code(name: str, repo: Repo) -> bool:
    """Comments don't count, nor does a proper name in the middle of a message."""
    whole = re.escape(name) if _is_imported_whole(name, repo) else import_name(name)
    used = re.compile(rf"(?<![a-z] )\b{whole}\b|\b{whole}\b(?! [a-z])" if name.istitle() else whole)
    lines = repo.symbols.lines_with(import_name(name))
    files = {line.path for line in lines if used.search(line.text)}
    if not repo.symbols.can_search or len(files) > MOST_FILES:
        return True
    return any(used.search(repo.symbols.code_of(path)) for path in files)


def _is_imported_whole(package: str, repo: Repo) -> bool:
    """As Node's are. In Python, `python-dotenv` is imported as `dotenv`."""
    required = (each for then in repo.landmarks for each in then.dependencies.named(package))
    return any(each.manifest.endswith("package.json") for each in required)


def _is_on_a_page(package: str, repo: Repo) -> bool:
    """A page may load it from a CDN, or from a copy."""
    pages = sorted(filter(is_ours, repo.paths.files_matching("**/*.html")), key=by_depth)
    loads = re.compile(rf"[/.]{re.escape(package)}[/.@-]")
    return any(loads.search(repo.paths.read(page) or "") for page in pages[:MOST_FILES])
