"""The part of a rulebook that one outcome turns on, in which many cases can be tried quickly."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice, product
from typing import TYPE_CHECKING

from ifdns_dspy.checked.inputs import ANY_NAME, TRUTH, Inputs, Slot, conclusions
from ifdns_dspy.checked.ruling import CASE
from ifdns_dspy.logic import Const, Formula, Listing, Member, Term, Theory, Var
from ifdns_dspy.logic.facts import value_term
from ifdns_dspy.logic.items import Entry, Item, Only, Type, Word
from ifdns_dspy.logic.names import names_in
from ifdns_dspy.logic.signature import UNBOUNDED
from ifdns_dspy.logic.typed.nodes import applications, nodes_in
from ifdns_dspy.rulebook.parts import standing_alone

if TYPE_CHECKING:
    from ifdns_dspy.rulebook.book import Rulebook

_MOST_QUESTIONS = 12  # for an outcome that takes members of finite types
_MOST_FOLLOWED = 50
_WORK = 200_000  # for each outcome, in cases times the parts of its formulas
_FEWEST_CASES, _MOST_CASES = 100, 1_000


class Slices:
    def __init__(self, book: "Rulebook") -> None:
        self.book = book
        self.lines = book.theory.lines
        self.giving: dict[str, list[int]] = defaultdict(list)  # by name, the lines that conclude or limit it
        self._overriding: dict[str, list[int]] = defaultdict(list)
        self._names = [{name.text for name in names_in(formulas_of([line]))} for line in self.lines]
        for index, line in enumerate(self.lines):
            for name in self._about(index):
                self.giving[name].append(index)
            for label in line.overrides if isinstance(line, Entry) else ():
                self._overriding[label].append(index)

    def _about(self, index: int) -> set[str]:
        line = self.lines[index]
        if isinstance(line, Only):
            return {line.name}
        concluded = {name for formula in formulas_of([line]) for name, _ in conclusions(formula)}
        return concluded or (set() if line.overrides else self._names[index])

    @cached_property
    def outcomes(self) -> list[Slot]:
        """What the rules work out."""
        inputs = self.book.inputs
        return [slot for slot in inputs.slots.values() if slot.name not in inputs and inputs.is_concluded(slot.name)]

    def behind(self, name: str) -> list[Entry | Only]:
        """The lines that `name` turns on, exceptions included."""
        found: set[int] = set()
        seen, pending = {name}, list(self.giving.get(name, ()))
        while pending:
            if (index := pending.pop()) not in found:
                found.add(index)
                pending += self._overriding.get(self.lines[index].label, ())
                pending += [other for each in self._names[index] - seen for other in self.giving.get(each, ())]
                seen |= self._names[index]
        return [self.lines[index] for index in sorted(found)]

    def inputs_for(self, name: str) -> Inputs:
        """The theory of the lines behind `name`, with its inputs declared, so that a closed world asks for them too."""
        lines, whole = self.behind(name), self.book.inputs
        items: list[Item] = [item for item in self.book.items if isinstance(item, Type)]
        for used in names_in(formulas_of(lines)):
            if slot := whole.slots.get((used.text, used.arity)):
                result = "" if slot.result in (TRUTH, ANY_NAME) else slot.result
                types = slot.types if any(slot.types) else ()
                parameters = tuple(f"x{place}" for place in range(used.arity))
                items.append(Word(slot.name, parameters, "", slot.name in whole, result, types=types))
        return Inputs(Theory([*items, *standing_alone(lines)], self.book.semantics))

    def questions(self, slot: Slot) -> Iterator[tuple[Formula | Term, list[Formula]]]:
        """`slot` as asked of a case, with the lists that that takes."""
        choices: list[list[Term]] = []
        listings: dict[str, Formula] = {}
        for place, declared in enumerate(slot.types):
            type = declared or self._type_in_rules(slot, place, set())
            if self.book.inputs.is_listed(type):
                listings[type] = Listing(type, (f"{type.lower()}1",))
                choices.append([Const(f"{type.lower()}1")])
            elif type in UNBOUNDED:
                choices.append([] if type else [Const(f"other{place}") if place else CASE])
            else:
                choices.append(list(map(value_term, (self.book.theory.members(type) or ())[:_MOST_QUESTIONS])))
        for args in islice(product(*choices), _MOST_QUESTIONS):
            yield slot.of(*args), list(listings.values())

    def _type_in_rules(self, slot: Slot, place: int, seen: set[Slot]) -> str:
        """The type of the variable that rules put in an argument that has none declared."""
        inputs = self.book.inputs
        seen.add(slot)
        for formula in formulas_of(self.lines[index] for index in self.giving[slot.name]):
            uses = applications(formula)
            own = [use.args[place] for use in uses if inputs.slot(use) == slot and isinstance(use.args[place], Var)]
            for part in nodes_in(formula):
                if isinstance(part, Member) and part.term in own and isinstance(part.domain, str):
                    return part.domain
            for other, at in [(inputs.slot(use), at) for use in uses for at, arg in enumerate(use.args) if arg in own]:
                is_new = other not in seen and len(seen) < _MOST_FOLLOWED
                if other and is_new and (type := other.types[at] or self._type_in_rules(other, at, seen)):
                    return type
        return ""


def most_cases(inputs: Inputs) -> int:
    """How many cases to try on a slice."""
    size = sum(1 for formula in formulas_of(inputs.theory.lines) for _ in nodes_in(formula))
    return min(max(_WORK // (size or 1), _FEWEST_CASES), _MOST_CASES)


def formulas_of(lines: Iterable[Entry | Only]) -> list[Formula]:
    return [line.formula for line in lines if isinstance(line, Entry) and line.formula]
