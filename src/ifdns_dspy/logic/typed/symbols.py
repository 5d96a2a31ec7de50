"""The sorts, individuals and functions of an SMT-LIB script."""

import datetime
from collections.abc import Hashable, Sequence
from copy import copy
from itertools import count
from typing import Any, NamedTuple, Self

from ifdns_dspy.logic.budget import Meter
from ifdns_dspy.logic.facts import Value, Witness
from ifdns_dspy.logic.formula import Atom, Domain, Func
from ifdns_dspy.logic.signature import ANYTHING, UNBOUNDED, WHOLE
from ifdns_dspy.logic.sorts import DATE, NUMBER, THING, symbol
from ifdns_dspy.logic.typed.choices import MOST_VALUES, Choice, at_most_one
from ifdns_dspy.logic.typed.code import CALENDAR, Code, junction
from ifdns_dspy.logic.typed.fitting import is_among
from ifdns_dspy.logic.typed.lowering import Case
from ifdns_dspy.logic.typed.nodes import key

_SORTS = {THING: "U", NUMBER: "Real", DATE: "Int"}
_LONGEST_CHOICE = 2000  # in characters; each use repeats its conditions
_MOST_INSTANCES = 20_000  # in place of quantifiers over individuals


class NeedsQuantifiers(Exception):
    """A verdict may turn on individuals that have no name."""


class Function(NamedTuple):
    name: str
    domain: list[str]
    range: str
    type: str  # as declared


class Symbols:
    """With `names_only`, ∀ ranges over the named individuals. That loses nothing unless NeedsQuantifiers is raised."""

    def __init__(self, case: Case, meter: Meter, names_only: bool) -> None:
        self.case = case
        self.meter = meter
        self.names_only = names_only
        self.names_made = 0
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
        self.counts: dict[str, list[Code]] = {}  # the conditions that each count is of
        self._choices: dict[str, Choice] = {}
        self._picked: dict[str, Code] = {}  # the applications that are written as a choice instead
        self._computed: set[str] = set()  # the keys of the functions that have other applications
        self._instances_left = _MOST_INSTANCES

    def continued(self, case: Case, meter: Meter, names_only: bool) -> Self:
        """A copy to write more with, which leaves this one as it is."""
        more = copy(self)
        vars(more).update(
            {name: copy(part) for name, part in vars(self).items() if isinstance(part, dict | list | set)}
        )
        more.case, more.meter, more.names_only = case, meter, names_only
        return more

    def number(self) -> int:
        """One that no name has yet."""
        self.names_made += 1
        return self.names_made - 1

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
            name = f"u{self.number()}"
            self._declarations.append(f"(declare-fun {name} ({' '.join(self.bound.values())}) {sort})")
            if self.bound:
                return Code(f"({name} {' '.join(self.bound)})")
            self._unknowns[identity] = Code(name)
        return self._unknowns[identity]

    def define(self, fact: str) -> None:
        """Assert a fact about the calendar, for all the variables in scope."""
        self.has_calendar = True
        bound = " ".join(f"({var} {sort})" for var, sort in self.bound.items())
        self._definitions[f"(forall ({bound}) {fact})" if bound and "?" in fact else fact] = None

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
        if text in self._picked:
            return self._picked[text]
        members = self.members(function.type) if self.case.is_finite(function.type) else ()
        if members and not members[MOST_VALUES:] and not self.case.aliases and Code not in map(type, args):
            return self._picked.setdefault(text, self._pick(members))
        self._computed.add(name)
        return Code(text)

    def _pick(self, members: Sequence[Value]) -> Code:
        number = self.number()
        choice = {member: Code(f"b{number}_{place}") for place, member in enumerate(members)}
        self._declarations += [f"(declare-const {name} Bool)" for name in choice.values()]
        self._definitions[junction(False, [junction(True, choice.values()), at_most_one([*choice.values()])])] = None
        return self.chosen(choice)

    def chosen(self, choice: Choice) -> Code:
        """The term that has each value of `choice` under its condition."""
        *others, (last, _) = choice.items()
        text = "".join(f"(ite {self.code(condition)} {self.code(value)} " for value, condition in others)
        term = Code(text + self.code(last) + ")" * len(others))
        self._choices[term] = choice
        return term

    def choice(self, value: Any) -> Choice | None:
        if type(value) is Code and len(value) > _LONGEST_CHOICE:
            return None
        return self._choices.get(value) if type(value) is Code else {value: True}

    def readable(self, application: str) -> str:
        return self._picked.get(application, application)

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
            if text in self._picked:
                axioms += [Code(f"(= {text} {self._picked[text]})")] if name in self._computed else []
            elif name not in self.generic:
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
        return "".join([CALENDAR if self.has_calendar else "", *functions, *individuals, *self._declarations])
