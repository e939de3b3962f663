"""Having the user's own agent write checks. It stores them through the MCP server, one by one."""

import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from retest.model.units import parse_duration
from retest.operations.author.agent import Agent, Assignment, Ending
from retest.operations.author.journal import AskedAbout, Event, Journal, JournalStep
from retest.operations.author.summary import AuthorResult, Spent, Stop, is_written, summarised
from retest.operations.author.task import task_for
from retest.operations.author.worklist import Part, in_parts, open_lines, spans_of, under_review
from retest.operations.job import JobResult, Listener, Location, Unread
from retest.operations.project import Project
from retest.operations.project.lines import Lines


class AuthorOptions(Struct, frozen=True, kw_only=True):
    places: tuple[str, ...] = ()  # FILE, FILE:LINE or FILE:FIRST-LAST
    most: int | None = None  # lines
    budget: str | None = None
    max_cost: float | None = None  # dollars


class AuthorPlan(JobResult, frozen=True, kw_only=True):
    parts: list[Part]
    tasks: list[str]  # one for each part
    unsettled: int  # lines, those past `most` too
    scope: AskedAbout


class AuthorListener(Listener):
    def planned(self, plan: AuthorPlan) -> None:
        """Nothing has been sent yet."""

    def event(self, event: Event) -> None:
        """The agent did something."""

    def part_done(self, number: int, spent: Spent) -> None:
        """From 1, with all that has been spent so far."""

    def interrupted(self, result: AuthorResult) -> None:
        """What was done before the interruption, which is then raised."""


def plan(root: Path, options: AuthorOptions, listener: Listener) -> AuthorPlan:
    """What `author` would ask. Nothing is run or written."""
    with Location(root, for_agent=True).read(listener) as project:
        return _plan(project, options)


def author(
    root: Path, agent: Agent, options: AuthorOptions, listener: AuthorListener
) -> AuthorResult:
    agent.ensure_usable(options.max_cost)
    location = Location(root, for_agent=True)
    with location.read(listener) as project:
        planned = _plan(project, options)
        before = {each.id: each.fingerprint for each in project.directives if is_written(each)}
    listener.planned(planned)
    with tempfile.TemporaryDirectory(prefix="retest-author-") as folder:
        sittings = _Sittings(root, Path(folder), agent, options, listener)
        try:
            sittings.hold(planned)
        except KeyboardInterrupt:
            done = summarised(location, options.places, before, sittings.spent, Stop.INTERRUPTED)
            listener.interrupted(done)
            raise
    asked = sum(len(part.asked) for part in planned.parts)
    stop = sittings.stop or (Stop.MAX if asked < planned.unsettled else None)
    return summarised(location, options.places, before, sittings.spent, stop, sittings.failure)


def _plan(project: Project, options: AuthorOptions) -> AuthorPlan:
    project.ensure_config_is_sound()  # every draft would be refused
    lines, within = Lines(project), spans_of(project, options.places)
    unsettled = open_lines(lines, within, named=bool(options.places))
    asked = unsettled[: options.most]
    room = None if options.most is None else options.most - len(asked)
    parts = in_parts(project, lines, asked, under_review(project, within)[:room])
    return AuthorPlan(
        parts=parts,
        tasks=[task_for(project, lines, part) for part in parts],
        unsettled=len(unsettled),
        scope=_scope(lines, parts),
        unread=Unread.of(project),
        exit_code=2 if project.problems else 0,
    )


class _Sittings:
    """The agent starts afresh for each part, so that its context stays small."""

    def __init__(
        self,
        root: Path,
        folder: Path,
        agent: Agent,
        options: AuthorOptions,
        listener: AuthorListener,
    ) -> None:
        self._root = root
        self._agent = agent
        self._options = options
        self._listener = listener
        self._journal = Journal(folder)
        # Without -P, a module in the project would be imported in place of one of ours.
        self._server = [sys.executable, "-P", "-m", "retest", "-C", str(root), "mcp"]
        self._server += ["--authoring", str(folder)]
        self._start = time.monotonic()
        self._calls = 0
        self.spent = Spent()
        self.stop: Stop | None = None
        self.failure: str | None = None

    def hold(self, planned: AuthorPlan) -> None:
        self._journal.begin(planned.scope)
        for number, task in enumerate(planned.tasks, 1):
            assignment = self._assignment(task)
            if assignment.seconds is not None and assignment.seconds <= 0:
                self.stop = Stop.BUDGET
            elif assignment.dollars is not None and assignment.dollars <= 0:
                self.stop = Stop.MAX_COST
            else:
                self._sit(assignment)
                self._listener.part_done(number, self.spent)
            if self.stop:
                return

    def _assignment(self, task: str) -> Assignment:
        budget, max_cost = self._options.budget, self._options.max_cost
        return Assignment(
            task=task,
            root=self._root,
            server=self._server,
            seconds=None if budget is None else parse_duration(budget) - self._elapsed(),
            dollars=None if max_cost is None else max_cost - (self.spent.dollars or 0),
        )

    def _sit(self, assignment: Assignment) -> None:
        self._calls, ending = 0, Ending()
        try:
            ending = self._agent.work(assignment, self._pass_on_news)
        finally:
            self._pass_on_news()
            self.spent = self.spent.plus(ending, self._elapsed())
        if ending.interruption:
            raise ending.interruption
        if ending.out_of_time or ending.out_of_money:
            self.stop = Stop.BUDGET if ending.out_of_time else Stop.MAX_COST
        elif ending.failure or not self._calls:
            said = f'; it said: "{ending.last_words[:300]}"' if ending.last_words else ""
            idle = f"{self._agent.name} ended without calling any of retest's tools{said}"
            self.stop, self.failure = Stop.FAILED, ending.failure or idle

    def _pass_on_news(self) -> None:
        for event in self._journal.news():
            if event.step is JournalStep.CALLED:
                self._calls += 1
            else:
                self._listener.event(event)

    def _elapsed(self) -> float:
        return time.monotonic() - self._start


def _scope(lines: Lines, parts: Sequence[Part]) -> AskedAbout:
    asked = {line.digest: line.span for part in parts for line in part.asked}
    return AskedAbout(
        spans=list(asked.values()),
        ids=[state.directive.id for part in parts for state in part.reviews],
        left_out=[line.span for line in lines.unsettled() if line.digest not in asked],
    )
