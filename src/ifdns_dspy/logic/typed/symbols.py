"""The sorts, individuals and functions of an SMT-LIB script."""

import datetime
from collections.abc import Hashable, Iterable, Sequence
from itertools import count
from typing import Any, NamedTuple

from ifdns_dspy.logic.budget import Meter
from ifdns_dspy.logic.facts import Value, Witness
from ifdns_dspy.logic.formula import Atom, Domain, Func
from ifdns_dspy.logic.signature import ANYTHING, UNBOUNDED, WHOLE
from ifdns_dspy.logic.sorts import DATE, NUMBER, THING, symbol
from ifdns_dspy.logic.typed.fitting import is_among
from ifdns_dspy.logic.typed.lowering import Case
from ifdns_dspy.logic.typed.nodes import key

_SORTS = {THING: "U", NUMBER: "Real", DATE: "Int"}
_MOST_INSTANCES = 20_000  # in place of quantifiers over individuals

# A date is its ordinal. It splits into eras of 400 years, centuries, four-year cycles, years, months and days, counted
# from March of the year 0 so that a leap day ends its year. z3 solves such a sum far faster than it divides.
_PARTS = {"era": None, "century": 3, "cycle": 24, "year": 3, "month": 11, "day": 30}
_LENGTHS = (31, 30, 31, 30, 31, 31, 30, 31, 30, 31, 31)


def _by_month(values: Sequence[int], last: str) -> str:
    return (
        "".join(f"(ite (= (month n) {month}) {value} " for month, value in enumerate(values)) + last + ")" * len(values)
    )


_CALENDAR = (
    "".join(f"(declare-fun {part} (Int) Int)" for part in _PARTS)
    + f"""
(define-fun leap ((n Int)) Bool (and (= (year n) 3) (or (< (cycle n) 24) (= (century n) 3))))
(define-fun last-day ((n Int)) Int (- {_by_month(_LENGTHS, "(ite (leap n) 29 28)")} 1))
(define-fun is-split ((n Int)) Bool (and (<= (day n) (last-day n))
  {" ".join(f"(<= 0 ({part} n) {most})" for part, most in _PARTS.items() if most)}
  (= (+ n 305) (+ (* 146097 (era n)) (* 36524 (century n)) (* 1461 (cycle n)) (* 365 (year n))
                  {_by_month([sum(_LENGTHS[:month]) for month in range(11)], str(sum(_LENGTHS)))} (day n)))))
(define-fun all-months ((n Int)) Int (+ (* 4800 (era n)) (* 1200 (century n)) (* 48 (cycle n)) (* 12 (year n)) (month n)))
(define-fun same-day ((d Int) (e Int)) Int (ite (<= (day d) (last-day e)) (day d) (last-day e)))
(define-fun is-shifted ((d Int) (j Int) (e Int)) Bool (and (= (all-months e) (+ (all-months d) j)) (= (day e) (same-day d e))))
(define-fun months ((d Int) (e Int)) Int (- (all-months e) (all-months d) (ite (<= (same-day d e) (day e)) 0 1)))
"""
)


class Code(str):
    """SMT-LIB text, as against the name of an individual."""

    __slots__ = ()


class NeedsQuantifiers(Exception):
    """A verdict may turn on individuals that have no name."""


class Function(NamedTuple):
    name: str
    domain: list[str]
    range: str
    type: str  # as declared


def negation(formula: Any) -> Any:
    return Code(f"(not {formula})") if type(formula) is Code else not formula


def junction(decisive: bool, parts: Iterable[Any]) -> Any:
    """The ∨ of `parts` if one that is true is `decisive`, and otherwise their ∧."""
    undecided = []
    for part in parts:
        if part is decisive:
            return decisive
        if type(part) is Code:
            undecided.append(part)
    if len(undecided) > 1:
        return Code(f"({'or' if decisive else 'and'} {' '.join(undecided)})")
    return undecided[0] if undecided else not decisive


class Symbols:
    """With `names_only`, ∀ ranges over the named individuals. That loses nothing unless NeedsQuantifiers is raised."""

    def __init__(self, case: Case, meter: Meter, names_only: bool) -> None:
        self.case = case
        self.meter = meter
        self.names_only = names_only
        self.numbers = count()
        self.individuals: dict[Value, str] = {}
        self.functions: dict[str, Function] = {}
        self.applied: dict[str, tuple[str, list[str]]] = {}  # each application without variables: its key and arguments
        self.generic: set[str] = set()  # the keys of the functions that are also applied to variables
        self.bound: dict[str, str] = {}  # the variables in scope, and their sorts
        self.listings_used: set[int] = set()
        self.is_nonlinear = self.has_quantifiers = self.has_calendar = self.has_ranged_over_names = False
        self._unknowns: dict[Hashable, Code] = {}
        self._declarations: list[str] = []
        self._definitions: dict[str, None] = {}
        self._instances_left = _MOST_INSTANCES

    def spend(self) -> None:
        self.meter.spend(1)
        self._instances_left -= 1
        if self._instances_left < 0 and self.has_ranged_over_names:
            raise NeedsQuantifiers

    def members(self, domain: Domain) -> Sequence[Value]:
        if isinstance(domain, str) and domain in self.case.listings:
            self.listings_used.add(self.case.listings[domain][0])
        return self.case.members(domain)

    def z3_sort(self, type: Domain) -> str:
        if not isinstance(type, str):
            return "U" if isinstance(self.case.members(type)[0], str) else "Real"
        sort = self.case.signature.sort(type)
        return "Int" if sort == NUMBER and type != NUMBER else _SORTS[sort]

    def individual(self, value: Value) -> str:
        return self.individuals.setdefault(value, f"c{len(self.individuals)}")

    def code(self, value: Any) -> str:
        if type(value) is Code:
            return value
        if isinstance(value, bool):
            return "true" if value else "false"
        if isinstance(value, str):
            return self.individual(value)
        if isinstance(value, datetime.date):
            return str(value.toordinal())
        size = str(abs(value.numerator))
        size = size if value.denominator == 1 else f"(/ {size}.0 {value.denominator}.0)"
        return size if value >= 0 else f"(- {size})"

    def unknown(self, sort: str, identity: Hashable = None) -> Code:
        """A value that nothing is known of. It is a new one each time, unless it has an `identity`."""
        if identity is None or self.bound or identity not in self._unknowns:
            name = f"u{next(self.numbers)}"
            self._declarations.append(f"(declare-fun {name} ({' '.join(self.bound.values())}) {sort})")
            if self.bound:
                return Code(f"({name} {' '.join(self.bound)})")
            self._unknowns[identity] = Code(name)
        return self._unknowns[identity]

    def define(self, fact: str) -> None:
        """Assert a fact about the calendar, for all the variables in scope."""
        self.has_calendar = True
        bound = " ".join(f"({var} {sort})" for var, sort in self.bound.items())
        self._definitions[f"(forall ({bound}) {fact})" if "?" in fact else fact] = None

    def split(self, day: Any) -> str:
        """The code of a date whose month and day are needed."""
        self.define(f"(is-split {self.code(day)})")
        return self.code(day)

    def apply(self, node: Atom | Func, args: list[Any]) -> Code:
        name = key(node)
        function = self.functions.get(name) or self.functions.setdefault(name, self._declare(node))
        written = [
            self.individual(arg) if sort == "U" and type(arg) is not Code else self.code(arg)
            for arg, sort in zip(args, function.domain, strict=True)
        ]
        text = f"({function.name} {' '.join(written)})" if args else function.name
        if "?" in text:
            self.generic.add(name)
        else:
            self.applied[text] = name, written
        return Code(text)

    def _declare(self, node: Atom | Func) -> Function:
        case, name = self.case, symbol(node)
        if rule := case.theory.flags.get(key(node)):
            domain = [{"Int": "Real"}.get(sort := self.z3_sort(type), sort) for _, type in rule.variables]
        else:
            domain = [_SORTS[case.sorts.sort((name, place))] for place in range(len(node.args))]
        type = case.signature.result(name)
        result = self.z3_sort(type) if type else _SORTS[case.sorts.sort(name)]
        return Function(f"f{len(self.functions)}", domain, "Bool" if isinstance(node, Atom) else result, type)

    def within(self, value: Any, type: str) -> Any:
        """That `value` is of `type`."""
        if type == WHOLE:
            return Code(f"(let ((n {self.code(value)})) (and (is_int n) (>= n 0)))")
        if type in UNBOUNDED:
            return True
        members = self.members(type)
        if not self.case.is_finite(type):
            if value in members:
                return True
            predicate = self.apply(Atom(f"\n{type}", (Func("", ()),)), [value])
            return junction(True, [predicate, *(Code(f"(= {self.code(value)} {self.code(each)})") for each in members)])
        if not isinstance(value, Code) and not self.case.aliases:
            return is_among(value, members)
        if isinstance(members, range):
            low, high = self.code(members[0]), self.code(members[-1])
            return Code(f"(let ((n {self.code(value)})) (and (is_int n) (<= {low} n {high})))")
        return junction(True, [Code(f"(= {self.code(value)} {self.code(member)})") for member in members])

    def axioms(self) -> list[str]:
        """That each function keeps to its type, and that names differ unless an equation joins them."""
        axioms: list[Any] = [Code(fact) for fact in self._definitions]
        for text, (name, _) in list(self.applied.items()):
            if name not in self.generic:
                axioms.append(self._in_range(Code(text), self.functions[name]))
        for name, function in list(self.functions.items()):
            if function.range == "U" and self.has_ranged_over_names and not self.case.is_finite(function.type):
                raise NeedsQuantifiers
            if name in self.generic:
                places = [f"?a{place}" for place in range(len(function.domain))]
                bound = " ".join(f"({place} {sort})" for place, sort in zip(places, function.domain, strict=True))
                fact = self._in_range(Code(f"({function.name} {' '.join(places)})"), function)
                axioms.append(fact if fact is True else Code(f"(forall ({bound}) {self.code(fact)})"))
        return [self.code(axiom) for axiom in [*axioms, *self._distinctions()] if axiom is not True]

    def _in_range(self, value: Code, function: Function) -> Any:
        members = self.case.signature.types.get(function.type)
        if isinstance(members, range):
            return Code(f"(<= {self.code(members[0])} {value} {self.code(members[-1])})")
        if function.type == WHOLE:
            return Code(f"(>= {value} 0)")
        if function.range == "Int" and function.type in (DATE, ANYTHING):
            return Code(f"(<= 1 {value} {datetime.date.max.toordinal()})")
        return self.within(value, function.type)

    def _distinctions(self) -> list[Code]:
        numbers = {name.name: number for number, group in enumerate(self.case.aliases) for name in group}
        named = {value: name for value, name in self.individuals.items() if not isinstance(value, Witness)}
        if not numbers:
            return [Code(f"(distinct {' '.join(named.values())})")] if len(named) > 1 else []
        self._declarations.append("(declare-fun group (U) Int)")
        others = count(len(self.case.aliases))
        return [Code(f"(= (group {name}) {numbers.get(value, next(others))})") for value, name in named.items()]  # type: ignore[arg-type]

    def declarations(self) -> str:
        functions = [
            f"(declare-fun {each.name} ({' '.join(each.domain)}) {each.range})" for each in self.functions.values()
        ]
        individuals = [f"(declare-const {name} U)" for name in self.individuals.values()]
        return "".join([_CALENDAR if self.has_calendar else "", *functions, *individuals, *self._declarations])
