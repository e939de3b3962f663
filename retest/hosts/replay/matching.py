"""Sending transcripts through the matcher, as the hook would have."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from retest.hosts.guards import matcher
from retest.hosts.guards.acts import Act
from retest.hosts.guards.clues import clues_of
from retest.hosts.guards.effects import effects_of
from retest.hosts.guards.sieve import SAYS, fold, has_words, sifted
from retest.hosts.replay.checkouts import Checkouts
from retest.hosts.replay.debts import Debts
from retest.hosts.replay.results import Counts
from retest.hosts.transcripts.events import (
    CallResult,
    Compacted,
    Event,
    Said,
    ToolCall,
    TurnEnd,
    TurnStart,
    Unreplayed,
    Where,
)
from retest.hosts.transcripts.turn import joined
from retest.language.shell import read_script
from retest.model.directive import Directive
from retest.model.errors import CannotTell
from retest.model.guard import Guard

_LONGEST_DRAFT = 1000  # characters of a command that is worth keeping in mind
# A parsed command takes about a kilobyte for each word.
_LONGEST_CACHED = 2000  # characters
_MOST_WORDS = 50_000
_MOST_PIPES = 5_000  # the grammar takes quadratic time over a broken pipeline


class Firing(NamedTuple):
    """One rule, on one call or in one turn."""

    directive: str
    guards: tuple[Guard, ...]
    transcript: str
    root: str | None  # of the worktree, unless the agent was in some other project
    where: Where
    result: CallResult  # the end of a turn that was not refused has succeeded
    call: str | None = None  # None at the end of a turn
    command: str = ""
    is_unsure: bool = False  # the hook may have been shown something else

    @property
    def is_unpunished(self) -> bool:
        """It broke this project's rule, and the call succeeded."""
        return bool(self.root) and self.call is not None and self.result is CallResult.SUCCEEDED


class _Turn:
    def __init__(self, transcript: str, start: Where) -> None:
        self.transcript, self.start, self.home = transcript, start.at, start.folder
        self.ends: list[tuple[TurnEnd, list[int]]] = []  # with the guards that its text fired


class Matching:
    """Give it each transcript's events in turn. Guards go by their place in one list."""

    def __init__(self, rules: Sequence[Directive], checkouts: Checkouts, counts: Counts) -> None:
        self.quoted: Counter[str] = Counter()
        self.turn_ids: set[str] = set()
        self._checkouts, self._counts = checkouts, counts
        self._guards = [(rule.id, guard) for rule in rules for guard in rule.guards]
        clues = [(at, clue) for at, (_, each) in enumerate(self._guards) for clue in clues_of(each)]
        self._on_text = [(at, words) for at, (subject, words) in clues if subject == SAYS]
        self._owners = [at for at, (subject, _) in clues if subject != SAYS]
        self._clues = [clue for _, clue in clues if clue[0] != SAYS]
        self._firings: list[Firing] = []
        self._turns: list[_Turn] = []
        self._said: list[str] = []
        self._debts: dict[str, Debts] = defaultdict(Debts)  # by session

    def begin(self, transcript: str, start: Where | None = None) -> None:
        self._turns.append(_Turn(transcript, start or Where()))
        self._said = []

    def take(self, event: Event) -> None:
        turn = self._turns[-1]
        match event:
            case ToolCall():
                self._counts.calls += 1
                self._match_call(event)
                if len(event.act.command) > _LONGEST_CACHED:
                    effects_of.cache_clear()
                    read_script.cache_clear()
            case Said() if self._on_text:
                self._said.append(event.text)
            case Compacted() if self._said and event.has_summary(self._said[-1]):
                del self._said[-1]
            case TurnStart():
                self._debts[event.where.session].note_turns_edge(event.where)
                self.begin(turn.transcript, event.where)
            case TurnEnd():
                self._debts[event.where.session].note_turns_edge(event.where)
                self._counts.turns += not turn.ends
                self.turn_ids.add(event.where.turn)
                turn.ends.append((event, self._fired_by_text()))
            case Unreplayed():
                self._counts.unreplayed_scripts += 1
                self._debts[event.where.session].note_gap(event.where)

    def firings(self) -> list[Firing]:
        """Turns are judged last, since a slow command is recorded after its turn has ended."""
        ends = (each for turn in self._turns for each in self._at_end_of(turn))
        return sorted([*self._firings, *ends], key=lambda each: (each.where.at, each.where.line))

    def _match_call(self, call: ToolCall) -> None:
        places = dict.fromkeys(self._owners[at] for at in sifted(self._clues, call.act))
        if not places:
            return
        act, turn = call.act, self._turns[-1]
        worktree = self._checkouts.root_for(act.folder, turn.home)
        root = worktree or self._checkouts.root
        guards = [(at, self._guards[at][1]) for at in places]
        if any(not guard.tool for _, guard in guards) and _is_too_long(act.command):
            guards = [each for each in guards if each[1].tool]
            self._counts.unfinished_matches += 1
            self._debts[call.where.session].note_gap(call.where)
        fired = [at for at, g in guards if self._asks(partial(matcher.fires_before, g, act, root))]
        by_rule = self._by_rule(fired)
        command = act.command if len(act.command) <= _LONGEST_DRAFT else ""
        for id, its in by_rule.items():
            is_unsure = call.is_rebuilt and all(guard.matches for guard in its)
            firing = Firing(id, its, turn.transcript, worktree, call.where, call.result, call.id)
            self._firings.append(firing._replace(command=command, is_unsure=is_unsure))
        quoted = {self._guards[at][0] for at, g in guards if matcher.is_only_quoted(g, act)}
        self.quoted.update(quoted - by_rule.keys())
        self._counts.quotations += bool(quoted and not by_rule)
        if call.result is not CallResult.INVALID:
            self._note_debts(call, [each for each in guards if each[1].then], root)

    def _note_debts(self, call: ToolCall, guards: list[tuple[int, Guard]], root: str) -> None:
        def is_owed(guard: Guard, act: Act, was_owed: bool) -> bool:
            return self._asks(partial(matcher.is_owed_after, guard, act, root, was_owed))

        owed = tuple(at for at, guard in guards if is_owed(guard, call.act, False))
        settled = tuple(at for at, guard in guards if not is_owed(guard, call.act, True))
        # The hook counts a call before it knows the result. A doubt must not become a miss.
        is_unmade = call.result in (CallResult.REFUSED, CallResult.DECLINED, CallResult.QUEUED)
        self._debts[call.where.session].note_call(call.where, () if is_unmade else owed, settled)

    def _fired_by_text(self) -> list[int]:
        text = joined(self._said)
        folded = fold(text)
        likely = (at for at, words in self._on_text if has_words(folded, words))
        asks = ((at, partial(matcher.fires_on_text, self._guards[at][1], text)) for at in likely)
        return [at for at, question in asks if self._asks(question)]

    def _at_end_of(self, turn: _Turn) -> Iterator[Firing]:
        """Each rule once, at the first end at which it fired."""
        seen: set[str] = set()
        for end, by_text in turn.ends:
            where, root = end.where, self._checkouts.root_for(end.where.folder, turn.home)
            result = CallResult.REFUSED if end.was_refused else CallResult.SUCCEEDED
            debts = self._debts[where.session]
            has_gap = debts.has_gap(turn.start, where)
            for id, its in self._by_rule([*by_text, *debts.owed(turn.start, where)]).items():
                if id not in seen:
                    seen.add(id)
                    is_unsure = has_gap and all(guard.then for guard in its)
                    yield Firing(id, its, turn.transcript, root, where, result, is_unsure=is_unsure)

    def _by_rule(self, places: list[int]) -> dict[str, tuple[Guard, ...]]:
        by_rule: dict[str, tuple[Guard, ...]] = {}
        for id, guard in (self._guards[at] for at in places):
            by_rule[id] = (*by_rule.get(id, ()), guard)
        return by_rule

    def _asks(self, question: Callable[[], bool]) -> bool:
        try:
            return question()
        except CannotTell:
            self._counts.unfinished_matches += 1
            return False


def _is_too_long(command: str) -> bool:
    words = sum(map(command.count, " \t\n;|&<>()$`'\""))
    return words > _MOST_WORDS or command.count("|") > _MOST_PIPES
