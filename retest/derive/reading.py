"""One reading of a project's instructions, which gives both its rules' checks and its claims."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import chain

from retest.derive.claims import claims_in
from retest.derive.claims.claim import Claim
from retest.derive.claims.credentials import Resolver
from retest.derive.derived_check import Derivation, DerivedCheck, may_get_a_check
from retest.derive.recipes import RECIPES, names_sought
from retest.derive.recipes.condition import Condition, narrowed
from retest.derive.recipes.recipe import Finds, Recipe
from retest.instructions.personal import has_known_base, is_personal
from retest.language.disowning import is_disowned
from retest.language.inline import readable
from retest.language.prose import Mention, Passage
from retest.model.directive import Directive, Span, plain
from retest.model.document import Block, Document, Shape
from retest.model.errors import CannotTell
from retest.model.finding import Finding, in_order
from retest.probes import Reach
from retest.repo.view import Repo

_LONGEST_COMMAND = 300
_OF_A_MACHINE = (Reach.MACHINE, Reach.COMMAND)

_Found = tuple[Recipe, Condition]


class Reading:
    """No recipe is asked twice about one sentence."""

    def __init__(
        self,
        documents: Sequence[Document],
        directives: Sequence[Directive],
        repo: Repo,
        focus: Collection[str] | None = None,
    ) -> None:
        """With a `focus`, the other files are there only for those to refer to."""
        self._all_documents = documents
        self._documents = [d for d in documents if focus is None or d.path in focus]
        self._directives = [
            d for d in directives if focus is None or d.source is None or d.source.path in focus
        ]
        self._repo = repo
        self._notes = {each.path: each for each in documents if is_personal(each)}
        self._conditions: dict[tuple[Recipe, Passage], list[Condition]] = {}

    @cached_property
    def derivations(self) -> dict[str, Derivation]:
        """By id, for each rule that a recipe fits."""
        return {rule.id: _derivation(rule, found) for rule, found in self._in_rules if found}

    def findings(self, resolve: Resolver | None = None) -> list[Finding]:
        """One for each claim on each line, true ones included, in the order of the text."""
        return in_order(claim.judged(self._repo) for claim in self.claims(resolve))

    def claims(self, resolve: Resolver | None = None) -> list[Claim]:
        # Always in one order, so that the limit on history never makes two runs disagree.
        _ = self._in_rules
        self._repo.allow_more_history()
        claims = [*claims_in(self._documents, self._all_documents, self._repo, resolve)]
        self._repo.allow_more_history()
        return [*claims, *self.stated_facts(), *self._premises()]

    def stated_facts(self) -> Iterator[Claim]:
        """What any line says of versions, tools and their settings."""
        stating = [(recipe, recipe.states) for recipe in RECIPES if recipe.states]
        passages = (Passage.of(block, d.path) for d in self._documents for block in d.blocks)
        said = [(sentence, passage) for passage in passages for sentence in _sentences_in(passage)]
        self._repo.symbols.expect(names_sought((sentence for sentence, _ in said), self._repo))
        for sentence, passage in said:
            for recipe, kind in stating:
                for each in self._found(recipe, sentence):
                    # In "Don't use X, it is not installed", the ban rests on the absence.
                    if kind == "absence" or not is_disowned(
                        _as_said(each.claim, sentence, passage)
                    ):
                        words = _as_written(each.claim, sentence, passage)
                        yield Claim(words, kind, each.probes, each.seen)

    def _premises(self) -> Iterator[Claim]:
        """What rules take for granted. It can lapse, but its being so tests no reason."""
        for rule, found in self._in_rules:
            path = rule.source.path if rule.source else ""
            blocks = [Passage.of(block, path) for block in self._blocks_of(rule)]
            for recipe, each in found if blocks else ():
                if not (recipe.states or recipe.earns_holding(each, rule)):
                    block = next((b for b in blocks if each.claim in b.text), blocks[0])
                    words = _as_written(each.claim, Passage(""), block)
                    probes = tuple(narrowed(probe, self._repo) for probe in each.probes)
                    yield Claim(words, "premise", probes, each.seen)

    @cached_property
    def _in_rules(self) -> list[tuple[Directive, list[_Found]]]:
        rules = filter(may_get_a_check, self._directives)
        said = [(rule, list(_sentences_of(rule, self._blocks_of(rule)))) for rule in rules]
        sentences = chain.from_iterable(sentences for _, sentences in said)
        self._repo.symbols.expect(names_sought(sentences, self._repo))
        return [(rule, list(self._in_sentences(sentences))) for rule, sentences in said]

    def _in_sentences(self, sentences: list[Passage]) -> Iterator[_Found]:
        for sentence in sentences:
            for recipe in RECIPES:
                if recipe.finds is not Finds.FACT:
                    yield from ((recipe, each) for each in self._found(recipe, sentence))

    def _blocks_of(self, rule: Directive) -> list[Block]:
        span = rule.source or Span("", 0, 0)
        starts = ((span.path, line) for line in range(span.line, span.end_line + 1))
        return [self._blocks[start] for start in starts if start in self._blocks]

    @cached_property
    def _blocks(self) -> dict[tuple[str, int], Block]:
        return {(d.path, block.line): block for d in self._documents for block in d.blocks}

    def _found(self, recipe: Recipe, sentence: Passage) -> list[Condition]:
        note = self._notes.get(sentence.path)
        if recipe.needs_project and note and not has_known_base(note):
            return []
        if (recipe, sentence) not in self._conditions:
            found = self._conditions[recipe, sentence] = []
            with suppress(CannotTell):  # a recipe that can't see the project has nothing to say
                conditions = recipe.find(sentence, self._repo)
                found.extend(each for each in conditions if self._stands(each, sentence))
        return self._conditions[recipe, sentence]

    def _stands(self, condition: Condition, sentence: Passage) -> bool:
        """A note is often about a server, and then what is missing there may well be here."""
        note = self._notes.get(sentence.path)
        if note is None or all(p.reach not in _OF_A_MACHINE for p in condition.probes):
            return True
        from retest.derive.machine import is_in_doubt  # slow to import, and only notes need it

        return not is_in_doubt(note, condition.claim)


def _derivation(rule: Directive, found: list[_Found]) -> Derivation:
    premises = tuple(dict.fromkeys(each.claim for _, each in found))
    earned = [(recipe, each) for recipe, each in found if recipe.earns_holding(each, rule)]
    if not earned:
        untested = next((each.premise for _, each in found if each.is_reason), None)
        return Derivation(premises, untested=untested)
    # A probe may hold a list, which has no hash.
    probes = {repr(p.fingerprinted()): p for _, each in earned for p in each.probes}
    condition = " and ".join(dict.fromkeys(each.premise for _, each in earned))
    name = min((recipe for recipe, _ in earned), key=RECIPES.index).name
    return Derivation(premises, DerivedCheck.of(name, condition, probes.values()))


def _sentences_of(rule: Directive, own: list[Block]) -> Iterator[Passage]:
    path = rule.source.path if rule.source else ""
    # An entry may quote only a fragment of its rule, and a note's words are only its opening.
    prose = (readable(block.text) for block in own if block.shape is not Shape.CODE)
    text = ("\n\n".join(prose) if rule.declared_in or rule.file else "") or rule.rule
    if rule.reason and plain(rule.reason) not in plain(text):
        text += f"\n\n{rule.reason}"
    setting = Passage.of(own[0], path) if own else Passage("", path)
    yield from replace(setting, text=text, language=None).sentences()


def _sentences_in(block: Passage) -> Iterator[Passage]:
    """Without emphasis, as a rule's are. In a shell fence, each command is read as a sentence."""
    if not block.is_code:
        yield from replace(block, text=readable(block.text)).sentences()
    elif block.is_shell or not block.language:
        lines = block.text.split("\n")
        for n, line in enumerate(lines):
            command, _, comment = line.replace("`", " ").removeprefix("$ ").partition("#")
            if re.match(r"[a-z]", command := command.strip()) and len(line) < _LONGEST_COMMAND:
                context = "\n".join(lines[max(n - 4, 0) : n + 5])
                text = f"`{command}` {comment}"
                yield replace(block, text=text, language=None, context=context, line=block.line + n)


def _as_said(claim: str, sentence: Passage, block: Passage) -> Mention:
    """A claim among the words that bear on it: in a fence, those are the comments on its line."""
    if block.is_code:
        return Mention(block, block.start_of(sentence.line), "")
    return Mention(sentence, max(sentence.text.find(claim), 0), claim)


def _as_written(claim: str, sentence: Passage, block: Passage) -> Mention:
    """Where a sentence's words stand in their block, with whatever emphasis they have there."""
    if block.is_code:
        return Passage(claim, block.path, line=sentence.line).at(0, len(claim))
    before = sentence.text.partition(claim)[0]
    pattern = r"[*_]*".join(r"\s+" if char == " " else re.escape(char) for char in claim)
    # The same words may stand earlier in the block, so the sentence's own opening is sought first.
    opening = re.search(r"\W+".join(re.findall(r"\w+", before)[-3:]), block.text)
    found = re.compile(pattern).search(block.text, opening.end() if opening else 0)
    return block.at(*found.span()) if found else Mention(block, 0, claim)
