"""Branches that are said to be in this clone, or to have gone."""

from collections.abc import Iterator

from retest.derive.claims.claim import Claim
from retest.derive.claims.doubts import Doubt
from retest.derive.machine.remarks import Remark
from retest.instructions.personal import has_known_base
from retest.language.cues import cue
from retest.probes.this_machine import Branch
from retest.repo.view import Repo


def branch_claims(remark: Remark, repo: Repo) -> Iterator[Claim]:
    for found in cue("note_branches.name").finditer(remark.words):
        name = found["quoted"] or found["bare"]
        before, after = remark.clause(*found.span())
        if not _is_a_branch(name, bool(found["quoted"]), before, after, repo):
            continue
        span = found.span("quoted" if found["quoted"] else "bare")
        is_absent = cue("note_branches.absent_before").search(before) or cue(
            "note_branches.absent_after"
        ).match(after)
        doubt = remark.doubt_of_time(*found.span())
        if not has_known_base(remark.note):
            doubt = Doubt.NO_BASE
        elif cue("note_branches.of_another").search(f"{remark.earlier}\n{remark.words}"):
            doubt = Doubt.ELSEWHERE
        elif not is_absent and cue("note_branches.need_not_be").search(remark.words):
            doubt = doubt or Doubt.UNMADE
        elif not is_absent and cue("notes.denial").search(before):
            doubt = doubt or Doubt.AVOIDED
        yield remark.claim(span, "branch", Branch(name, not is_absent), doubt=doubt)


def _is_a_branch(name: str, is_quoted: bool, before: str, after: str, repo: Repo) -> bool:
    is_usual = cue("note_branches.usual_name").fullmatch(name)
    is_called = cue("note_branches.called_before").search(before) or cue(
        "note_branches.called_after"
    ).match(after)
    if cue("note_branches.stand_in").search(name) or cue("note_branches.in_code").search(
        f"{before} {after}"
    ):
        return False
    if is_called:
        return bool(is_usual or (is_quoted and not name[0].isupper() and "_" not in name[:1]))
    is_worked_on = is_quoted and is_usual and cue("note_branches.worked_on").search(before)
    return bool(is_worked_on) and not repo.paths.ending_in(name.partition("/")[0])
