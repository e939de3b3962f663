"""`retest author`."""

import math
import os
from importlib.util import find_spec

import click
import msgspec

from retest.cli.options import Duration, here, json_option
from retest.cli.results import Printer, print_notes
from retest.cli.terminal import bold, coloured, dim, paragraph, print_json, say, shortened, width
from retest.hosts.agents import AGENTS, CommandAgent
from retest.model.errors import MissingExtra, RetestError
from retest.model.evidence import Outcome
from retest.model.status import State
from retest.model.units import counted, format_duration
from retest.operations import author as authoring
from retest.operations.author import AuthorListener, AuthorOptions, AuthorPlan
from retest.operations.author.agent import Agent
from retest.operations.author.journal import Event, JournalStep
from retest.operations.author.summary import AuthorResult, Spent, Stop, outcome_of
from retest.reports.objects import Json, directive_object, input_object
from retest.reports.wording import how_many

_LABEL_WIDTH = 10
_STOPS = {
    Stop.MAX: "It stopped at --max.",
    Stop.BUDGET: "It stopped at --budget.",
    Stop.MAX_COST: "It stopped at --max-cost.",
}


@click.command()
@click.argument("places", metavar="[FILE[:LINE[-LINE]]]...", nargs=-1)
@click.option("--agent", "host", type=click.Choice(list(AGENTS)), help="The agent to start.")
@click.option("--agent-command", metavar="CMD", help="Another agent, which gets the task on stdin.")
@click.option(
    "--max", "most", type=click.IntRange(0), metavar="N", help="Ask about N lines at most."
)
@click.option("--budget", type=Duration(), help="Stop the agent after this long, such as 20m.")
@click.option(
    "--max-cost",
    type=click.FloatRange(0, 1e6, min_open=True),
    metavar="DOLLARS",
    help="Stop once this is spent. Only Claude Code tells its cost.",
)
@click.option("--dry-run", is_flag=True, help="Print the work list and the task; start nothing.")
@json_option
def author(
    places: tuple[str, ...],
    host: str | None,
    agent_command: str | None,
    most: int | None,
    budget: str | None,
    max_cost: float | None,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Have your own agent write a check for each line of the instruction files.

    The agent can read the project, and store checks that pass vetting. It can edit nothing else.
    The project's text goes to the agent's provider. A second run asks only about new or changed
    lines, and for new wording where a line needs review.

    Exits 1 if a line is already false, and 2 if the agent fails.

    \b
    Examples:
      retest author --agent claude-code --max-cost 5
      retest author --agent codex --budget 20m AGENTS.md:40-80
      retest author --agent-command 'my-agent --mcp "$RETEST_MCP_CONFIG"'
      retest author --dry-run
    """
    if max_cost is not None and math.isnan(max_cost):  # which is inside any range, to click
        raise RetestError("--max-cost must be a number of dollars")
    root, absolute = here().own_root, tuple(map(os.path.abspath, places))
    options = AuthorOptions(places=absolute, most=most, budget=budget, max_cost=max_cost)
    if dry_run:
        plan = authoring.plan(root, options, Printer())
        _print_plan(plan, as_json)
        raise SystemExit(plan.exit_code)
    agent = _agent(host, agent_command)
    done = authoring.author(root, agent, options, _Progress(agent.name, as_json))
    _print_result(done, as_json)
    if done.failure:
        raise RetestError(done.failure)
    raise SystemExit(done.exit_code)


def _agent(host: str | None, command: str | None) -> Agent:
    if bool(host) == bool(command):
        choices = ", ".join(f"--agent {name}" for name in AGENTS)
        raise RetestError(f"name one agent to start: {choices}, or --agent-command CMD")
    if not find_spec("mcp"):
        raise MissingExtra("mcp")
    return AGENTS[host]() if host else CommandAgent(command or "")


class _Progress(AuthorListener, Printer):
    """On stderr, so that stdout holds only what the run came to."""

    def __init__(self, agent: str, as_json: bool) -> None:
        super().__init__()
        self._agent = agent
        self._as_json = as_json
        self._parts = 0

    def planned(self, plan: AuthorPlan) -> None:
        self._parts = len(plan.parts)
        if plan.parts:
            paragraph(
                f"Asking {self._agent} about {_work(plan)}. That text, and whatever the agent "
                "reads of this project, goes to the agent's provider. Ctrl-C keeps what is done.",
                err=True,
            )

    def event(self, event: Event) -> None:
        word = event.outcome or {JournalStep.REMARKED: "noted"}.get(event.step, event.step)
        room = max(width() - _LABEL_WIDTH - len(event.subject) - 2, 30)
        label = coloured(word, word.ljust(_LABEL_WIDTH))
        say(label, event.subject, dim(f"  {shortened(event.detail, room)}"), err=True)

    def part_done(self, number: int, spent: Spent) -> None:
        say(dim(f"Part {number} of {self._parts}: {_cost(spent)} so far."), err=True)

    def interrupted(self, result: AuthorResult) -> None:
        _print_result(result, self._as_json)


def _work(plan: AuthorPlan) -> str:
    lines = [line for part in plan.parts for line in part.asked]
    reviews = [state for part in plan.parts for state in part.reviews]
    files = counted(len({line.span.path for line in lines}), "file")
    things = [f"{counted(len(lines), 'line')} of {files}"] if lines else []
    things += [f"{how_many(reviews)} under review"] if reviews else []
    return f"{' and '.join(things)}, in {counted(len(plan.parts), 'part')}"


def _cost(spent: Spent) -> str:
    costs = [format_duration(spent.seconds)]
    costs += [] if spent.tokens is None else [counted(spent.tokens, "token")]
    costs += [] if spent.dollars is None else [f"${spent.dollars:,.2f}"]
    return ", ".join(costs)


def _print_plan(plan: AuthorPlan, as_json: bool) -> None:
    lines = [line for part in plan.parts for line in part.asked]
    reviews = [state.directive for part in plan.parts for state in part.reviews]
    if as_json:
        work = [{"source": line.span, "text": line.block.text} for line in lines]
        listed = {"lines": work, "reviews": [each.id for each in reviews], "tasks": plan.tasks}
        print_json({"checks": [], "left": plan.unsettled} | listed | input_object(plan.unread))
        return
    if not plan.parts:
        say("There is nothing to ask.")
    else:
        say(bold(f"Would ask about {_work(plan)}."))
    for place, text in [(e.span, e.block.text) for e in lines] + [(e.id, e.rule) for e in reviews]:
        say(f"  {place}  ", dim(shortened(text, max(width() - len(str(place)) - 4, 30))))
    print_notes(plan.unread)
    for number, task in enumerate(plan.tasks, 1):
        say("\n", bold(f"-- The task of part {number} ".ljust(width(), "-")), "\n")
        say(task.rstrip())


def _print_result(done: AuthorResult, as_json: bool) -> None:
    if as_json:
        print_json(_result_object(done))
        return
    false = [state for state in done.checks if outcome_of(state) is Outcome.LAPSED]
    if false:
        say("\n", coloured("false", f"Already false ({len(false):,})"))
    for state in false:
        say(f"  {state.directive.id}  ", dim(str(state.directive.source)))
        paragraph(shortened(state.directive.wording, 200), indent=6)
        if why := done.proposed.get(state.directive.id):
            paragraph(f"The agent says: {why}", indent=6)
        paragraph(dim(state.detail or ""), indent=6)
    if done.needless:
        say("\n", bold(f"Perhaps not worth keeping, says the agent ({len(done.needless):,})"))
    for each in done.needless:
        start = f"  {each.source}  {each.why}  "
        say(start, dim(shortened(each.text, max(width() - len(start), 30))))
    if done.spent.seconds or done.needless:
        say()
    for sentence in _summary(done):
        paragraph(sentence)
    print_notes(done.unread)


def _summary(done: AuthorResult) -> list[str]:
    said = []
    if done.checks:
        files = " and ".join(sorted({str(state.directive.declared_in) for state in done.checks}))
        said.append(f"Wrote the checks of {how_many(done.checks)} to {files}.")
    elif done.spent.seconds:
        said.append("Wrote no check.")
    if done.raised:
        said.append(f"Marked irreversible: {_ids(done.raised)}.")
    if done.unchecked:
        whys = ", ".join(f"{count:,} {why}" for why, count in sorted(done.unchecked.items()))
        said.append(
            f"{counted(sum(done.unchecked.values()), 'line has', 'lines have')} no check: {whys}."
        )
    if done.stop in _STOPS:
        said.append(_STOPS[done.stop])
    left = counted(done.left, "line is", "lines are")
    said.append(f"{left} left for the next run." if done.left else "No line is left to ask about.")
    if done.false_before:
        said.append(f"Still under review: {_ids(done.false_before)}.")
    if done.orphans:
        said.append(
            f"These no longer fit one place in their file: {_ids(done.orphans)}. Give each"
            " its new words with `retest amend`, or end it with `retest withdraw`."
        )
    if done.proposed:
        said.append(
            f"`retest review` shows {counted(len(done.proposed), 'proposal')} for new wording."
        )
    if done.proposed_guards:
        rules = counted(len(done.proposed_guards), "rule")
        said.append(f"`retest suggest` shows the guards proposed for {rules}; none is armed yet.")
    if done.checks or done.raised:
        said.append(dim("Read the diff, and commit it with .retest/authored.txt."))
    return said


def _ids(states: list[State]) -> str:
    return ", ".join(state.directive.id for state in states)


def _result_object(done: AuthorResult) -> Json:
    checks = [directive_object(state) | {"outcome": outcome_of(state)} for state in done.checks]
    return {
        "checks": checks,
        "left": done.left,
        "irreversible": [state.directive.id for state in done.raised],
        "orphans": [state.directive.id for state in done.orphans],
        "unchecked": done.unchecked,
        "needless": done.needless,
        "proposed": list(done.proposed),
        "proposed_guards": done.proposed_guards,
        "spent": msgspec.to_builtins(done.spent),
        "stopped": done.stop,
        "error": done.failure,
        **input_object(done.unread),
    }
