"""The commit at which a change began, and what the project's instructions said there."""

from contextlib import suppress
from functools import cached_property

from retest.config.entries import read_entry
from retest.config.toml_file import TomlFile
from retest.instructions.forms import TEXT_ENDINGS, form_of
from retest.instructions.parsed import Parsed, parsed
from retest.instructions.reader import LARGEST_DOCUMENT
from retest.model.config import SHARED_FILE
from retest.model.directive import Directive, plain
from retest.model.errors import CannotTell, RetestError, Unseen
from retest.model.tables import Invalid
from retest.operations.project import Project
from retest.repo.commits import is_shallow
from retest.repo.files import CommitTree
from retest.system.git import GitError, git, in_repository
from retest.system.text import decode

_DEEPEN = "run `git fetch --unshallow`, or check out with `fetch-depth: 0`"


class Base:
    """The merge base of a ref and HEAD. All since then is the change, committed or not."""

    def __init__(self, project: Project, ref: str) -> None:
        self.project = project
        self.ref = ref
        try:
            self.commit = self._merge_base()
            self.tree = CommitTree(project.root, self.commit)
            self._gone = self.tree.files - project.tree.files
        except GitError as failure:
            raise self.refusal(str(failure)) from None

    def refusal(self, cause: str) -> RetestError:
        return RetestError(f"--since {self.ref[:100]}: {cause}")

    @cached_property
    def files(self) -> list[Parsed]:
        """Today's instruction files as they were, and those that they may have come from."""
        today = self.project.rulebook.documents
        local = self.project.tree.local(today)  # which no commit can have changed
        # An imported file can have any name, so any prose that went may have become a new one.
        any_new = not self.tree.files.issuperset(today.keys() - local)
        gone = {p for p in self._gone if form_of(p) or (any_new and p.endswith(TEXT_ENDINGS))}
        # A file may since have become a link to another.
        paths = (gone | today.keys() | self._replaced_by_links()) - local
        self.tree.prefetch(paths & self.tree.files)
        unchanged = [parsed(self.project.root, path, today[path].text) for path in sorted(local)]
        return [*filter(None, map(self._read, sorted(paths))), *unchanged]

    def said(self, words: str) -> bool:
        """Whether any instruction file had these words."""
        return plain(words) in self._text

    def entry(self, directive: Directive) -> Directive | None:
        """What `retest.toml` had under its id, or else with its words."""
        same_words = (d for d in self._entries.values() if plain(d.rule) == plain(directive.rule))
        return self._entries.get(directive.id) or next(same_words, None)

    def _merge_base(self) -> str:
        root, ref = self.project.root, self.ref
        if not ref.strip() or ref.startswith("-"):
            raise self.refusal("name a branch, a tag or a commit, such as origin/main")
        if not in_repository(root):
            raise self.refusal("this project is not in a git repository")
        if not self._commit_at("HEAD"):
            raise self.refusal("this branch has no commit yet")
        if not (other := self._commit_at(ref)):
            remedy = f", and this clone is shallow; {_DEEPEN}" if is_shallow(root) else ""
            raise self.refusal(f"git knows no such branch, tag or commit{remedy}")
        if base := git(root, "merge-base", other, "HEAD", no=[1]):
            return base
        if is_shallow(root):
            raise self.refusal(f"this shallow clone lacks the commit where HEAD left it; {_DEEPEN}")
        raise self.refusal("it has no commit in common with HEAD")

    def _commit_at(self, ref: str) -> str:
        name = f"{ref}^{{commit}}"
        found = git(self.project.root, "rev-parse", "--verify", "--quiet", name, no=[1])
        return found if found.isalnum() else ""  # `^main` gives `^HASH`

    def _replaced_by_links(self) -> set[str]:
        names = self.project.instructions.names.items()
        linked = ((name, real) for name, real in names if name != real and name in self.tree.files)
        return {name for name, real in linked if self._bytes(name) != self._bytes(real)}

    def _bytes(self, path: str) -> bytes | None:
        try:
            return self.tree.read_bytes(path)
        except Unseen as cause:
            raise self.refusal(str(cause)) from None

    def _read(self, path: str) -> Parsed | None:
        data = self._bytes(path)
        with suppress(CannotTell):  # it was past a limit, and so said nothing
            if data is not None and len(data) <= LARGEST_DOCUMENT:
                return parsed(self.project.root, path, decode(data))
        return None

    @cached_property
    def _text(self) -> str:
        rules = (rule.rule for file in self.files for rule in file.directives)
        return "\n".join(map(plain, (*rules, *(file.document.text for file in self.files))))

    @cached_property
    def _entries(self) -> dict[str, Directive]:
        tables = TomlFile(SHARED_FILE, decode(self._bytes(SHARED_FILE) or b"")).tables
        entries = {}
        for section in ("directive", "claim"):
            listed = tables.get(section)
            for id, table in listed.items() if isinstance(listed, dict) else ():
                with suppress(Invalid):
                    entries[id] = read_entry(id, table, SHARED_FILE, section).directive
        return entries
