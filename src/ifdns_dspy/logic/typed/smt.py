"""Classical logic on z3, for what chaining cannot decide."""

import datetime
from collections.abc import Iterable
from fractions import Fraction
from itertools import islice, product
from time import monotonic
from typing import Any, NamedTuple, Self

from ifdns_dspy.logic.budget import Meter, OutOfBudget
from ifdns_dspy.logic.comparisons import MAX_BITS
from ifdns_dspy.logic.facts import Fact, Value, Witness, plain_number
from ifdns_dspy.logic.formula import Iff, Term
from ifdns_dspy.logic.outcome import Situation
from ifdns_dspy.logic.rules import AUXILIARY
from ifdns_dspy.logic.session import Isolated
from ifdns_dspy.logic.sorts import DATE, THING
from ifdns_dspy.logic.typed.code import junction
from ifdns_dspy.logic.typed.lowering import Case
from ifdns_dspy.logic.typed.script import Script
from ifdns_dspy.logic.typed.symbols import NeedsQuantifiers

_MOST_FACTS_READ = 300  # of functions under quantifiers
_MOST_APPLICATIONS_READ = 2000
_LAST_DAY = datetime.date.max.toordinal()
_GLANCE = 25  # a first look at a theory with quantifiers takes this many times less than the budget


class _Rules(NamedTuple):
    """A case's rules as text, each premise behind its switch."""

    script: Script
    assertions: list[str]
    listings: dict[int | None, set[int]]  # the premises that list a type, by what uses them

    @classmethod
    def of(cls, case: Case, meter: Meter, names_only: bool) -> Self:
        script = Script(case, meter.renewed(), names_only)
        parts: dict[int, list] = {index: [] for index in range(case.size)}
        assertions, listings = [], {}
        for rule in case.rules:
            script.listings_used = listings.setdefault(rule.premise, set())
            parts[rule.premise].append(script.formula(rule.formula, {}, True))
            if rule.flag:
                assertions.append(script.code(script.formula(rule.closed(Iff(rule.flag, rule.guard)), {}, True)))
        assertions += [f"(=> p{index} {script.code(junction(False, each))})" for index, each in parts.items()]
        del script.case  # or the theory would refer to itself, and z3's memory would wait for the garbage collector
        return cls(script, assertions, listings)


class Smt:
    """One case on z3, with a switch for each premise and for each side of the claim. Use it in a `with` block."""

    def __init__(self, case: Case, meter: Meter) -> None:
        self.case = case
        self.meter = meter
        try:
            assertions = self._write(names_only=True)
        except NeedsQuantifiers:
            assertions = self._write(names_only=False)
        self.session: Any = Isolated(meter.seconds) if self.script.is_nonlinear else case.theory.session
        switches = [*(f"p{index}" for index in range(case.size)), "holds", "fails"]
        self._call("open", self.script.declarations() + "".join(f"(declare-const {name} Bool)" for name in switches))
        self._call("add", assertions)
        self.trusted = list(range(case.size))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.session.close()

    def _write(self, names_only: bool) -> list[str]:
        case = self.case
        if not case.has_rules_as_loaded:
            rules = _Rules.of(case, self.meter, names_only)
        else:  # as for each option of a puzzle
            rules = case.theory.written = case.theory.written or _Rules.of(case, self.meter, names_only)
        self.script = script = rules.script.continued(case, self.meter.renewed(), names_only)
        self.listings, assertions = dict(rules.listings), list(rules.assertions)
        script.listings_used = self.listings.setdefault(None, set())
        if isinstance(case.question, Term):
            self.asked = script.term(case.question, {})
            script.code(self.asked)  # so that an individual in it is declared
        else:
            assertions += self._sides(script.code(script.formula(case.question, {}, None)))
        return assertions + script.axioms()

    def _sides(self, claim: str) -> list[str]:
        return [f"(=> holds {claim})", f"(=> fails (not {claim}))"]

    def _call(self, method: str, *args: Any) -> Any:
        try:
            return getattr(self.session, method)(*args)
        except TimeoutError:
            raise OutOfBudget(f"{self.meter.seconds:g} seconds") from None

    def check(self, premises: Iterable[int] | None, claim: bool | None) -> list[int] | None:
        """Those of `premises` (None for all) that rule out this truth value of the claim, or None if they allow it.

        Some theories have only endless situations, which z3 never finds. A proof stands beside such a theory, provided
        that a short search finds no conflict, and the premises of the proof have a situation of their own.
        """
        if premises is None and self.script.has_quantifiers and len(self.trusted) == self.case.size:
            answer, core = self._run(self.trusted, claim, _GLANCE)
            if answer != "unknown":
                return core
            if claim is not None and (other := self._run(self.trusted, not claim, _GLANCE))[0] == "unsat":
                self.trusted = other[1]
        answer, core = self._run(self.trusted if premises is None else premises, claim, 1)
        if answer != "unknown":
            return core
        self.meter.spend(0)
        raise OutOfBudget("what z3 can decide" if "incomplete" in core else f"the budget of {self.meter.work:,} steps")

    def _run(self, premises: Iterable[int], claim: bool | None, divisor: int) -> tuple[str, Any]:
        self.meter.spend(0)
        switches = [f"p{index}" for index in premises] + {True: ["holds"], False: ["fails"], None: []}[claim]
        seconds = (self.meter.deadline - monotonic()) / min(divisor, 8)
        answer, detail = self._call("check", switches, max(self.meter.work // divisor, 1), seconds)
        return answer, sorted(int(name[1:]) for name in detail if name[0] == "p") if answer == "unsat" else detail

    def with_what_they_use(self, premises: Iterable[int]) -> list[int]:
        """`premises` with the rules that they refer to, and the listings of the types that any of these range over."""
        found = set(premises)
        pending = [rule for rule in self.case.rules if rule.premise in found]
        seen = set(pending)
        while pending:
            for rule in set(pending.pop().cites) - seen:
                seen.add(rule)
                pending.append(rule)
        found |= {rule.premise for rule in seen}
        return sorted(found.union(*(self.listings.get(index, ()) for index in [*found, None])))

    def propose(self) -> Value | None:
        """The value of the asked term in the situation just found. That it has this value becomes the claim."""
        asked = self.script.code(self.asked)
        names = list(self.script.individuals.items()) if self.case.sort == THING else []
        text, *elements = self._read([asked, *(name for _, name in names)])
        individuals = {element: value for element, (value, _) in reversed(list(zip(elements, names, strict=True)))}
        value = _value(text, self.case.sort == DATE, individuals)
        if value is None or isinstance(value, Witness):
            return None
        script = self.script
        if choice := script.choice(self.asked):
            claim = script.code(choice[value])
        else:
            claim = f"(= {self.asked} {script.individual(value) if self.case.sort == THING else script.code(value)})"
        self._call("add", self._sides(claim))
        return value

    def _read(self, terms: list[str]) -> list[str]:
        return self._call("read", self.script.declarations(), [self.script.readable(term) for term in terms])

    def situation(self) -> Situation:
        """The situation that the last check found, as far as its first few hundred facts."""
        script = self.script
        facts: list[Fact] = []
        individuals: dict[str, Value] = {}
        elements = list(script.individuals.values())
        texts = dict(zip(elements, self._read(elements), strict=True))
        for value, element in zip(script.individuals, texts.values(), strict=True):
            if (first := individuals.setdefault(element, value)) != value and not isinstance(value, Witness):
                facts.append((f"#{value}/0", "=", first))
        for number, element in enumerate(self._call("universe")):
            if element not in individuals:
                individuals[element] = Witness(f"someone{len(individuals) + 1}")
                elements.append(f"e{number}")
        applied = dict(islice(script.applied.items(), _MOST_APPLICATIONS_READ))
        for name, function in script.functions.items():
            if name in script.generic and set(function.domain) == {"U"}:
                every = product(elements, repeat=len(function.domain))
                for args in islice(every, max(1, _MOST_FACTS_READ // len(script.generic))):
                    applied[f"({function.name} {' '.join(args)})"] = name, list(args)
        applied = {text: each for text, each in applied.items() if each[0][1] != AUXILIARY}
        terms = list(dict.fromkeys([*applied, *(arg for _, args in applied.values() for arg in args)]))
        terms = [term for term in terms if term not in texts]
        texts |= zip(terms, self._read(terms), strict=True)
        order = {name: place for place, name in enumerate(script.functions)}
        for text, (name, args) in sorted(applied.items(), key=lambda each: order[each[1][0]]):
            are_dates = [self.case.sorts.sort((name[1:], place)) == DATE for place in range(len(args))]
            values = [_value(texts[arg], is_date, individuals) for arg, is_date in zip(args, are_dates, strict=True)]
            if name[0] == "#":
                values += ["=", _value(texts[text], self.case.sorts.sort(name[1:]) == DATE, individuals)]
            if None not in values and texts[text] != "false":
                facts.append((name, *values))
        return Situation(tuple(dict.fromkeys(facts)))


def _value(text: str, is_date: bool, individuals: dict[str, Value]) -> Value | None:
    if text[0] not in "-0123456789":
        return individuals.get(text)
    if len(text) > MAX_BITS:
        raise OutOfBudget(f"the limit of {MAX_BITS:,} bits for a number")
    number = plain_number(Fraction(text))
    if not is_date:
        return number
    return datetime.date.fromordinal(number) if isinstance(number, int) and 1 <= number <= _LAST_DAY else None
