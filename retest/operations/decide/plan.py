"""An amendment, worked out in full and vetted. Nothing is written."""

from collections.abc import Iterator, Mapping
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from retest.instructions.cutting import swap_lines
from retest.instructions.fragments import Searchable
from retest.instructions.front_matter import nested_value
from retest.instructions.rewording import Rewording, own_words, reword, words_at
from retest.model.authorship import stamps
from retest.model.check import Check
from retest.model.config import SHARED_FILE, is_entry_file
from retest.model.decision import Swap
from retest.model.directive import Directive, Kind, plain
from retest.model.errors import RetestError
from retest.model.guard import guards_in_words
from retest.model.output import printable
from retest.model.status import State
from retest.operations.add.draft import Draft, ensure_writable
from retest.operations.add.quoting import file_for
from retest.operations.add.vetting import Verdict, vet
from retest.operations.decide.edits import Edit, unedited
from retest.operations.decide.entry_edits import EntryFiles, Keys
from retest.operations.decide.supposing import Supposed, contents_after
from retest.operations.project import Project

LONGEST_TEXT = 5_000  # characters


class Reworded(Struct, frozen=True):
    old: Directive
    new: Directive


class DecisionPlan:
    """Raises RetestError, with the cause, if the amendment can't be made.

    The keys in `check` take the place of the entry's, and None removes one.
    """

    def __init__(
        self,
        project: Project,
        state: State,
        text: str,
        check: Mapping[str, Any] | None = None,
        by_agent: bool = False,
    ) -> None:
        old = state.directive
        _ensure_amendable(project, state, check or {})
        self._project = project
        self.text = cleaned(text)
        self.entries = EntryFiles(project.root, project.memory.folder)
        self.remarks: list[str] = []
        self.swap: Swap | None = None
        self._rewording = _rewording(project, old, self.text)
        self.supposed = Supposed(project, self._rewording)
        self._edits = list(self._file_edits())
        words = " ".join((self._rewording.words if self._rewording else self.text).split())
        self.own = self._follow(old, words, check or {}, by_agent)
        self.along = list(self._others_followed())
        if not (self._edits or check or old.rule != self.own.new.rule) or not self.edits:
            raise RetestError(f"{old.id} already reads so; give other words, or another check")

    @property
    def edits(self) -> list[Edit]:
        """Entries first: a found rule would lose its id if a crash left only its line changed."""
        return [*self.entries.edits(), *self._edits]

    def vetted(self) -> Verdict:
        """The check that it would have, tried as `add` would after the edits. Raises if refused."""
        new = self.own.new
        draft = Draft(
            directive=new,
            keys={"text" if new.is_claim else "rule": new.rule} | new.check.written(),
            file=new.declared_in or SHARED_FILE,
            is_new=False,
            overrules_guess=bool(self.own.old.guess is None and not new.by_agent),
            amends=True,
        )
        verdict = vet(self._project, draft, contents_after(self._project, self.edits))
        if verdict.refusal:
            raise RetestError(f"the check of {new.id} was refused: {verdict.refusal}")
        return verdict

    def _file_edits(self) -> Iterator[Edit]:
        if rewording := self._rewording:
            edit = unedited(self._project, rewording.document.path)
            after, self.swap = swap_lines(edit.before or b"", rewording.span, rewording.lines)
            yield Edit(edit.path, edit.before, after)

    def _follow(
        self, old: Directive, words: str, check: Mapping[str, Any], by_agent: bool = False
    ) -> Reworded:
        """Make its entry quote the new words, and keep what the old ones used to imply."""
        has_entry = is_entry_file(old.declared_in)
        before = self.entries.keys_of(old) if has_entry else _first_entry(self._project, old)
        file = (has_entry and old.declared_in) or file_for(self._project, before)
        keys = before | {"text" if old.is_claim else "rule": words}
        if self._takes_out(keys.get("reason")):
            del keys["reason"]
            self.remarks.append(_reason_dropped(old, keeps_check=not check))
        if check:
            stale = {"lapses_after": None} if "holds_while" in check else {}
            keys = {k: v for k, v in (keys | stale | dict(check)).items() if v is not None}
        new = self.supposed.directive(old, keys, file)
        if old.source and not new.source:
            keys |= {"source": old.source.path}
        if check and old.check and not new.check:
            raise RetestError(f"that would leave {old.id} with no check")
        keys |= self._implied(old, self.supposed.directive(old, keys, file))
        if check:
            keys = _credited(keys, self.supposed.directive(old, keys, file), by_agent)
        new = self.supposed.directive(old, keys, file)
        if new.trouble:
            raise RetestError(_why_not(old, new, words))
        if has_entry:
            self.entries.update(old, keys)
        else:
            self.entries.add(old, file, before, keys)
        if old.guards and plain(old.rule) != plain(new.rule):
            self.remarks.append(f"{old.id} keeps its guard, which {guards_in_words(old.guards)}.")
        if old.declared_in and not (has_entry or old.guess):
            self.remarks.append(f"Its check is in {file} now, which wins over its file's header.")
        return Reworded(old, new)

    def _takes_out(self, words: str | None) -> bool:
        """Whether the file has these words, and would not have them afterwards."""
        if not (words and self._rewording):
            return False
        before = self._rewording.document
        after = replace(before, text=self._rewording.text)
        return bool(Searchable(before).find(words)) and not Searchable(after).find(words)

    def _implied(self, old: Directive, new: Directive) -> Keys:
        if old.kind is Kind.IRREVERSIBLE and new.kind is not Kind.IRREVERSIBLE:
            self.remarks.append(f"{old.id} stays irreversible; its entry now says so.")
            return {"kind": old.kind.value}
        is_written = new.check and not new.recipe
        if old.recipe and new.recipe != old.recipe and not is_written:
            if new.kind is Kind.IRREVERSIBLE:
                self.remarks.append(f"{old.id} now reads as irreversible, so it has no check.")
                return {}
            self.remarks.append(f"{old.id} keeps the check that was derived from its old words.")
            return old.check.written() | {"family": old.family}
        return {}

    def _others_followed(self) -> Iterator[Reworded]:
        """The other rules and claims whose words change too. One that can't follow is named."""
        if (rewording := self._rewording) is None:
            return
        after = Searchable(replace(rewording.document, text=rewording.text))
        for state in self._project.states():
            other, span = state.directive, state.directive.source
            if other.id == self.own.old.id or not span or span.path != rewording.span.path:
                continue
            places = after.find(other.rule) if is_entry_file(other.declared_in) else None
            if places and len(places) > 1:
                cause = f"the words that {other.id} quotes would stand twice in {span.path}"
                raise RetestError(f"{cause}; word it otherwise, or make that entry quote more")
            if span.overlaps(rewording.span) and not places and self._has_much_to_lose(state):
                quoted = own_words(rewording.document, other, span)
                words = rewording.words_after(quoted)
                if words and len(after.find(words)) == 1:
                    yield self._follow(other, words, {})
                elif not is_entry_file(other.declared_in):  # an entry stays, and says what it lacks
                    cause = f"the change runs over an end of the rule {other.id}"
                    raise RetestError(f"{cause}; amend that rule instead")

    def _has_much_to_lose(self, state: State) -> bool:
        """A found rule with no check and no past may as well take the id of its new words."""
        rule = state.directive
        is_plain = not (rule.declared_in or rule.check or rule.kind is Kind.IRREVERSIBLE)
        return not is_plain or bool(state.decisions or self._project.ledger.recent(rule.id, 1))


def current_words(project: Project, directive: Directive) -> str:
    """Those that an amendment would replace, as they are written."""
    if directive.source is None:
        return directive.rule
    document = project.rulebook.documents[directive.source.path]
    return words_at(document.text, own_words(document, directive, directive.source))


def cleaned(text: str) -> str:
    if len(text) > LONGEST_TEXT:
        raise RetestError(
            f"the new text is over {LONGEST_TEXT:,} characters; edit the file by hand"
        )
    text = text.replace("\r\n", "\n").strip()
    if not plain(text):
        raise RetestError("the new text is empty; to take the words out, use `retest withdraw`")
    if printable(text) != text or len(text.splitlines()) > text.count("\n") + 1:
        raise RetestError("the new text has a control character in it; take that out")
    return text


def _ensure_amendable(project: Project, state: State, check: Mapping[str, Any]) -> None:
    directive = state.directive
    project.ensure_config_is_sound()
    if state.retired:
        raise RetestError(f"{directive.id} is {state.standing}; `retest reinstate` it first")
    if directive.file:
        remedy = f"edit {directive.file.path}, whose earlier text is kept, or use `retest add`"
        raise RetestError(f"{directive.id} is a note of the memory tool's; {remedy}")
    if directive.trouble and not is_entry_file(directive.declared_in):
        raise RetestError(f"{directive.id} can't be amended: {directive.trouble}")
    if check and directive.kind is Kind.IRREVERSIBLE:
        raise RetestError(f"{directive.id} is irreversible, so nothing may run for it")
    if strange := sorted(check.keys() - {*Check.__struct_fields__}):
        known = ", ".join(Check.__struct_fields__)
        raise RetestError(f"a check has no `{strange[0]}`; its keys are {known}")
    ensure_writable(directive.id, check, "check")


def _rewording(project: Project, directive: Directive, text: str) -> Rewording | None:
    """None if no file changes: the words are in none, or are already these."""
    if directive.source is None:
        return None
    document = project.rulebook.documents[directive.source.path]
    unedited(project, document.path)
    rewording = reword(document, own_words(document, directive, directive.source), text)
    return None if rewording.text == document.text else rewording


def _first_entry(project: Project, directive: Directive) -> Keys:
    """For a found rule, or one whose check is in its file's header: its id is made of its words."""
    assert directive.source  # only an entry can be in no file
    header = project.rulebook.documents[directive.source.path].front_matter
    given = nested_value(header, "retest") if directive.declared_in else {}
    quoted = {"source": directive.source.path, "rule": current_words(project, directive)}
    left = (*quoted, "guard")  # a header's guards stay live where they are
    return quoted | {k: v for k, v in given.items() if k not in left and v is not None}


def _credited(keys: Keys, new: Directive, by_agent: bool) -> Keys:
    others = {part: stamp for part, stamp in keys.get("by_agent", {}).items() if part != "check"}
    credits = others | (stamps(new, ["check"]) if by_agent else {})
    rest = {key: value for key, value in keys.items() if key != "by_agent"}
    return rest | ({"by_agent": credits} if credits else {})


def _reason_dropped(old: Directive, keeps_check: bool) -> str:
    remark = f"{old.id} loses its `reason`, which was copied from words that are gone."
    if keeps_check and old.check and not old.recipe:
        remark += " Its check was written for the old reason; `--holds-while` gives it another."
    return remark


def _why_not(old: Directive, new: Directive, words: str) -> str:
    if old.source:
        return f'"{words[:100]}" can\'t be the words of {old.id}: {new.trouble}'
    if "no longer in" in (new.trouble or ""):
        return f"neither the old nor the new words of {old.id} are in its file: {old.trouble}"
    return f"{old.id} can't be amended: {new.trouble}"
