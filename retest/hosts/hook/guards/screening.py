"""Guards at each event, as far as the sieve. Only a call that fits a clue imports the matcher."""

import os

from retest.hosts.guards.acts import Act
from retest.hosts.guards.sieve import RUNS, SAYS, fold, has_words, sifted
from retest.hosts.hook.events import Call, Reply, joined
from retest.hosts.hook.evidence.reads import instructions_read
from retest.hosts.hook.guards import cached
from retest.hosts.hook.guards.cached import ProjectGuards
from retest.hosts.hook.guards.session import Session
from retest.system.root import has_used_retest, is_top, project_root

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator


def before_tool(call: Call, reply: Reply, session: Session) -> None:
    if not (act := call.act):
        raise ValueError("the payload names no tool")
    for each in guards_of_projects(call, reply, session):
        if keys := _fitting(each, act, session):
            from retest.hosts.hook.guards.judging import Judge

            Judge(call, reply, session).before_tool(act, [(each, keys)])
        if reply.refusal:
            return
        if not call.is_self_test and (paths := instructions_read(act, each.files)):
            from retest.hosts.hook.evidence.at_use import on_read

            session.tell(reply, on_read(call, each.root, paths))


def at_stop(call: Call, reply: Reply, session: Session) -> None:
    if call.is_housekeeping:
        return
    projects = [] if call.was_cut_short else list(guards_of_projects(call, reply, session))
    text = _text_of_turn(call, session, projects)
    suspects = [(each, keys) for each in projects if (keys := _due(each, text, call, session))]
    if suspects:
        from retest.hosts.hook.guards.judging import Judge

        Judge(call, reply, session).at_stop(text, suspects)
    elif not call.agent:
        with session:
            session.first_refusals([])


def projects_of(call: Call, session: Session) -> list[str]:
    """The session's own, and then any that the agent has moved into, if retest is used there."""
    homes = filter(is_top, map(project_root, call.homes))
    own = [*homes, *filter(os.path.isdir, (session.root, *session.owed))]
    here = project_root(call.folder)
    is_wanted = not own or has_used_retest(here) or (is_top(here) and not session.root)
    return list(dict.fromkeys([*own, here] if is_wanted else own))


def guards_of_projects(call: Call, reply: Reply, session: Session) -> "Iterator[ProjectGuards]":
    """One by one, so that a project that is broken or slow to read does not disarm another."""
    for root in projects_of(call, session):
        try:
            guards = cached.current(root)
        except Exception as error:
            from retest.hosts.hook.guards.hit_log import log_fault

            _warn(f"retest is not guarding this project: {error}", reply, session)
            log_fault(call, root)
            continue
        if guards.trouble:
            _warn(guards.trouble, reply, session)
        yield guards


def _warn(trouble: str, reply: Reply, session: Session) -> None:
    """It is recorded each time, and told once in a session."""
    reply.faults.append(trouble)
    if trouble not in session.warned:
        with session:
            session.warned.append(trouble)
        reply.notice = joined(reply.notice, trouble)
        session.tell(reply, trouble)


def _fitting(guards: ProjectGuards, act: Act, session: Session) -> list[str]:
    """The command of a `then` matters only while it is owed."""
    idle = set(guards.with_then).difference(session.owed.get(guards.root, ()))
    fits = ((guards.keys[at], guards.clues[at][0]) for at in sifted(guards.clues, act))
    return list(dict.fromkeys(key for key, subject in fits if subject != RUNS or key not in idle))


def _due(guards: ProjectGuards, text: str, call: Call, session: Session) -> list[str]:
    """An agent answers for its subagents' edits too."""
    debts = session.owed.get(guards.root, {})
    due = [key for key in guards.with_then if key in debts and call.agent in ("", debts[key])]
    folded = fold(text)
    clues = zip(guards.keys, guards.clues, strict=True) if text else ()
    return due + [key for key, (on, words) in clues if on == SAYS and has_words(folded, words)]


def _text_of_turn(call: Call, session: Session, projects: list[ProjectGuards]) -> str:
    if not any(subject == SAYS for each in projects for subject, _ in each.clues):
        return ""
    from retest.hosts.transcripts.turn import text_of_turn

    return joined("" if call.agent else session.said, text_of_turn(call.transcript, call.said))
