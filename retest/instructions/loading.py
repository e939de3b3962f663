"""A project's instruction files, and the directives in them."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from msgspec import Struct

from retest.instructions.discovery import Skipped, discover, walk
from retest.instructions.forms import ON_DEMAND, TEXT_ENDINGS, form_of
from retest.instructions.ids import with_unique_ids
from retest.instructions.parsed import Parsed
from retest.instructions.personal import is_notes_project
from retest.instructions.reader import DocumentReader
from retest.language.languages import ENGLISH, UNKNOWN
from retest.model.config import Problem, Settings
from retest.model.directive import Directive
from retest.model.document import Document
from retest.model.errors import RetestError
from retest.model.units import counted
from retest.repo.files import OutsideProject, WorkTree
from retest.repo.files.globs import fixed_start


class Instructions(Struct, frozen=True, kw_only=True):
    documents: tuple[Document, ...] = ()
    directives: tuple[Directive, ...] = ()
    skipped: tuple[Skipped, ...] = ()
    untrusted: tuple[str, ...] = ()  # real paths that sandboxes hide, left unread
    notes: tuple[str, ...] = ()
    problems: tuple[Problem, ...] = ()
    names: dict[str, str] = {}  # the path under which a file was found, and its real one


def read_instructions(
    tree: WorkTree,
    settings: Settings,
    extra: Sequence[Path],
    trusted: Callable[[str], bool],
    memory: Sequence[Path] = (),
) -> Instructions:
    """`trusted` is asked about each real path outside the project, unless it lies in `extra`.

    `memory` has the files and folders of personal notes, which need not exist.
    """
    typed = [Path(os.path.abspath(os.path.expanduser(path))) for path in extra]
    for path in typed:
        if not path.exists():
            raise RetestError(f"--source {path}: no such file or folder")
    granted = [path.resolve() for path in typed]
    reader = DocumentReader(
        tree,
        trusted=lambda real: any(map(Path(real).is_relative_to, granted)) or trusted(real),
        excluded=matcher(settings.exclude),
    )
    found, copies = discover(tree, reader.may_open)
    configured, notes = _configured(tree, settings.sources, reader.may_open)
    reader.read(name for name in found if form_of(name) not in ON_DEMAND)
    reader.read(
        name
        for path in (*configured, *typed)
        for name in _files_at(tree.root, path, reader.may_open)
    )
    if is_notes_project(tree.root):
        reader.read(_notes_at(tree.root, tree.root, reader.may_open))
    # Ids are given in turns, so that the arrival of a skill or a note changes none before it.
    directives = with_unique_ids(reader.directives)
    notes_there = (
        n for p in memory if p.exists() for n in _notes_at(tree.root, p, reader.may_open)
    )
    for names in (found, notes_there):
        reader.read(names)
        if len(reader.directives) > len(directives):
            directives += with_unique_ids(reader.directives)[len(directives) :]

    skipped = [copy for copy in copies if copy.path not in reader.names]
    return Instructions(
        documents=tuple(file.document for file in reader.files),
        directives=directives,
        skipped=(*skipped, *(Skipped(path, "excluded") for path in sorted(reader.left_out))),
        untrusted=tuple(reader.untrusted),
        notes=(*notes, *reader.notes, *_language_notes(reader.files)),
        problems=tuple(reader.problems),
        names=reader.names,
    )


def read_only_these(tree: WorkTree, settings: Settings, paths: Sequence[str]) -> Instructions:
    """Plain files of the project's own, without what they import or list."""
    reader = DocumentReader(tree, trusted=lambda _: True, excluded=matcher(settings.exclude))
    reader.read(paths, follow=False)
    return Instructions(
        documents=tuple(file.document for file in reader.files),
        directives=with_unique_ids(reader.directives),
        problems=tuple(reader.problems),
        names=reader.names,
    )


def _language_notes(files: Sequence[Parsed]) -> list[str]:
    """One for each language in which some rules may have been missed."""
    in_doubt: dict[str, list[str]] = defaultdict(list)
    for file in files:
        if file.language == UNKNOWN.name or (file.language != ENGLISH.name and not file.directives):
            in_doubt[file.language].append(file.document.path)
    return [_language_note(language, paths) for language, paths in in_doubt.items()]


def _language_note(language: str, paths: list[str]) -> str:
    files = paths[0] + (f" and {counted(len(paths) - 1, 'other file')}" if paths[1:] else "")
    if language == UNKNOWN.name:
        return (
            f"retest has no cues for the language of {files}: every list item is taken as a "
            "rule, and rules in paragraphs are missed. `retest add` records one."
        )
    return (
        f"retest has few cues for {language}, the language of {files}, and may have "
        "missed rules there. `retest add` records one."
    )


def matcher(patterns: Sequence[str]) -> Callable[[str], bool]:
    if not patterns:
        return lambda _: False
    from pathspec import GitIgnoreSpec

    try:
        return GitIgnoreSpec.from_lines(
            os.path.expanduser(pattern.removeprefix("./")) for pattern in patterns
        ).match_file
    except ValueError as error:
        raise RetestError(f"`exclude` in retest.toml: {error}") from None


def _configured(
    tree: WorkTree, patterns: Sequence[str], may_open: Callable[[str], bool]
) -> tuple[list[Path], list[str]]:
    """What `sources` names, and a note for each pattern that names nothing."""
    paths: list[Path] = []
    notes = []
    for pattern in patterns:
        try:
            matches = tree.glob(pattern)
        except OutsideProject as way_out:
            start = fixed_start(pattern)
            if not may_open(start if tree.why_out_of_reach(start) else way_out.path):
                continue
            matches = WorkTree(tree.root, unconfined=True).glob(pattern)
        if not matches:
            notes.append(f"`sources` lists {pattern}, which matches no file.")
        paths += (tree.root / match for match in sorted(matches))
    return paths, notes


def _files_at(
    root: Path, path: Path, may_open: Callable[[str], bool], *, follow_links: bool = False
) -> Iterator[str]:
    """A file, or the text files in a folder."""
    name = (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()
    if not path.is_dir():
        yield name
        return
    for inner in sorted(walk(root, [name], may_open, follow_links=follow_links)):
        if (inner.endswith(TEXT_ENDINGS) or form_of(inner)) and not (root / inner).is_dir():
            yield inner.removeprefix("./")


def _notes_at(root: Path, place: Path, may_open: Callable[[str], bool]) -> Iterator[str]:
    """As `_files_at`, but for what is hidden: retest's own files, and an editor's."""

    def is_shown(name: str) -> bool:
        return not any(part.startswith(".") for part in (root / name).relative_to(place).parts)

    files = _files_at(
        root, place, lambda name: is_shown(name) and may_open(name), follow_links=True
    )
    return filter(is_shown, files)
