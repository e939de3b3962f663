"""What a person's decisions do to the memory tool's notes, each of which is a whole file."""

from collections.abc import Sequence

from retest.model.decision import Decision
from retest.model.errors import RetestError
from retest.operations.decide.note_changes import NoteChanges, changing
from retest.operations.decide.recording import Decided, person, why
from retest.operations.project import Project
from retest.operations.project.note_history import Maker
from retest.store.decisions import SHARED


def confirm_note(project: Project, confirmation: Decision) -> Decided:
    """This also accepts the model's edits of the confirmed versions that it comes from."""
    id = confirmation.directive
    overruled = [state.directive.id for state in project.states() if state.overruled]
    with changing(project.root, Maker(confirmation.who)) as changes:
        if id not in changes.history.present.values():
            raise RetestError(f"{id} has just been changed or deleted, and was not confirmed")
        decision = changes.history.add(confirmation)
        earlier = [each for each in overruled if changes.history.heir_of(each) == id]
        for each in earlier:
            changes.retire(each, decision.note, by=id)
    return _decided(decision, changes, [f"That accepts it in place of {each}." for each in earlier])


def withdraw_note(project: Project, id: str, note: str) -> Decided:
    with changing(project.root, Maker(person(project))) as changes:
        decision = changes.retire(_known(id, changes), why(note))
    return _decided(decision, changes)


def reinstate_note(project: Project, id: str, note: str) -> Decided:
    with changing(project.root, Maker(person(project))) as changes:
        before = changes.history.present.values()
        if _known(id, changes) in before:
            raise RetestError(f"{id} is already in its file")
        decision = changes.restore(id, why(note))
    replaced = set(before).difference(changes.history.present.values())
    remarks = [f"It supersedes {each}, which can be reinstated in turn." for each in replaced]
    return _decided(decision, changes, remarks)


def _known(id: str, changes: NoteChanges) -> str:
    if id not in changes.history.versions:
        raise RetestError(f"the file of {id} changed while retest was reading it")
    return id


def _decided(decision: Decision, changes: NoteChanges, remarks: Sequence[str] = ()) -> Decided:
    return Decided(decision, changes.edits, [SHARED], is_ignored=False, remarks=remarks)
