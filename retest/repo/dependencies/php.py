"""PHP: composer.json and composer.lock."""

from collections.abc import Iterator

from retest.repo.dependencies.ranges import composer
from retest.repo.dependencies.reader import Files, Requirement, Resolved, checked
from retest.repo.ecosystems import ECOSYSTEMS
from retest.repo.settings_files import parse_settings, read_settings, table_at


def is_manifest(path: str) -> bool:
    return path.endswith("/composer.json")


def declared(files: Files, manifest: str) -> Iterator[Requirement]:
    data = read_settings(files.tree, manifest)
    for section in ("require", "require-dev"):
        for name, range in table_at(data, section).items():
            if "/" in name:  # the others are PHP itself and its extensions
                # In `1.2.0 as 2.0.0`, the first is what is installed.
                yield Requirement(name, str(range).partition(" as ")[0], manifest, composer)


def resolve(files: Files, required: Requirement) -> list[Resolved]:
    entries = [
        (version, path)
        for path in files.locks_over(required.folder, *ECOSYSTEMS["php"].lock_files)
        if (version := files.parsed(path, _versions).get(required.name.lower()))
    ]
    return [checked(required, entries)]


def _versions(path: str, text: str) -> dict[str, str]:
    data = table_at(parse_settings(path, text))
    lists = (data.get(section) for section in ("packages", "packages-dev"))
    packages = (table_at(each) for listed in lists if isinstance(listed, list) for each in listed)
    return {str(p.get("name")).lower(): str(p.get("version")).removeprefix("v") for p in packages}
