"""Whether a term fits the type that its place wants, and who is named along the way."""

from collections import defaultdict
from typing import NoReturn

from ifdns_dspy.logic.facts import Value, plain_number
from ifdns_dspy.logic.formula import Const, Date, Domain, Formula, Num, Term
from ifdns_dspy.logic.outcome import FragmentError
from ifdns_dspy.logic.signature import ANYTHING, UNBOUNDED, WHOLE, Signature
from ifdns_dspy.logic.slips import did_you_mean
from ifdns_dspy.logic.sorts import DATE, NUMBER, THING
from ifdns_dspy.logic.typed.nodes import written
from ifdns_dspy.logic.typed.sizes import Nest

Literal = Const | Num | Date
Typed = tuple[Term, Domain]
_MOST_SHOWN = 12


def literal_value(term: Term) -> Value:
    match term:
        case Const(name):
            return name
        case Num(value):
            return plain_number(value)
        case Date(value):
            return value
    raise TypeError(f"not a name, number or date: {term}")


class Uses:
    """What formulas name. A variable without a type ranges over the `named` values of its sort, and over the members
    of the types that are `spilled` into places without a type. `placed` are the names taken as members of a type that
    a case lists, each with a premise that does so. `nests` are the ranges within ranges, likewise.
    """

    def __init__(self, earlier: "Uses | None" = None) -> None:
        self.named: dict[tuple[str, Value], None] = dict(earlier.named) if earlier else {}
        self.spilled: dict[str, None] = dict(earlier.spilled) if earlier else {}
        self.nests: dict[Nest, int | None] = dict(earlier.nests) if earlier else {}
        self.placed: dict[str, dict[Value, int | None]] = defaultdict(dict)
        for type, names in earlier.placed.items() if earlier else ():
            self.placed[type] = dict(names)


class Fitting:
    """Checks the terms of the premise `index`."""

    def __init__(self, signature: Signature, uses: Uses) -> None:
        self.signature = signature
        self.uses = uses
        self.index: int | None = None

    def refuse(self, reason: str, near: Formula | Term | str) -> NoReturn:
        raise FragmentError(reason, self.index, near=near if isinstance(near, str) else str(written(near)))

    def sort(self, type: Domain) -> str:
        if isinstance(type, str):
            return self.signature.sort(type)
        return {Num: NUMBER, Date: DATE}.get(type[0].__class__, THING) if type else THING

    def describe(self, type: Domain) -> str:
        if isinstance(type, str) and type not in UNBOUNDED:
            return f"a member of {type}"
        return {NUMBER: "a number", DATE: "a date", THING: "an individual"}[self.sort(type)]

    def want_sort(self, typed: Typed, sort: str, advice: str = "") -> Term:
        term, type = typed
        if self.sort(type) != sort:
            wanted = self.describe(ANYTHING if sort == THING else sort)
            advice = advice or self._advice(typed, sort)
            self.refuse(f"{written(term)} is {self.describe(type)}, where {wanted} is needed{advice}", term)
        return term

    def _advice(self, typed: Typed, sort: str) -> str:
        term, type = typed
        if sort == DATE:
            return "; a date is written as 2025-03-31"
        if sort == NUMBER and self.sort(type) == DATE:
            return "; did you mean days(d, e), years(d, e) or d + 30 days?"
        if sort == NUMBER and type not in UNBOUNDED and not isinstance(term, Const):
            return f"; did you mean position({written(term)}), its place in the type?"
        return ""

    def fit(self, typed: Typed, wanted: str) -> None:
        """Refuse a term that cannot be of the `wanted` type."""
        term, type = typed
        if not isinstance(type, str):
            for member in type:
                self.fit((member, self.literal_type(member)), wanted)
            return
        if wanted not in UNBOUNDED and self.sort(type) != self.sort(wanted):
            self.refuse(f"{written(term)} is {self.describe(type)}, where {self.describe(wanted)} is needed", term)
        self.want_sort(typed, self.sort(wanted))
        if isinstance(term, Literal):
            self._fit_value(term, literal_value(term), wanted)
        elif wanted == ANYTHING:
            self.spill(typed, THING)
        elif not self.overlap(type, wanted):
            self.refuse(f"{written(term)} is a member of {type}, where a member of {wanted} is needed", term)

    def _fit_value(self, term: Term, value: Value, wanted: str) -> None:
        if wanted == ANYTHING:
            self.uses.named[THING, value] = None
        elif wanted == WHOLE and not (isinstance(value, int) and value >= 0):
            self.refuse(f"{term} is not a whole number (0, 1, 2 and so on)", term)
        elif wanted not in UNBOUNDED and (members := self.signature.types[wanted]) is None:
            self.uses.placed[wanted].setdefault(value, self.index)
        elif wanted not in UNBOUNDED and not is_among(value, members := self.signature.types[wanted] or ()):
            self.refuse(not_a_member(term, wanted, members), term)

    def overlap(self, one: str, other: str) -> bool:
        """Whether two types of one sort may share a member."""
        if one == other or one in UNBOUNDED or other in UNBOUNDED or self.sort(one) == NUMBER:
            return True
        first, second = self.signature.types[one], self.signature.types[other]
        if first is None or second is None:
            return first is second
        return not set(first).isdisjoint(second)

    def spill(self, typed: Typed, sort: str) -> None:
        """Note that variables of `sort` without a type must range over whatever this term can be."""
        term, type = typed
        for each in [term] if isinstance(type, str) else type:
            if isinstance(each, Literal):
                self.uses.named[sort, literal_value(each)] = None
        if isinstance(type, str) and type not in UNBOUNDED:
            self.uses.spilled[type] = None

    def literal_type(self, term: Term) -> str:
        return {Num: NUMBER, Date: DATE}.get(term.__class__, ANYTHING)


def is_among(value: object, members: object) -> bool:
    """`value in members`, without walking a long range in search of a fraction."""
    return (isinstance(value, int) or not isinstance(members, range)) and value in members  # type: ignore[operator]


def not_a_member(term: Term, type: str, members: object) -> str:
    if isinstance(members, range):
        return f"{term} is outside {type}, which is {members[0]}..{members[-1]}"
    names = list(map(str, members))  # type: ignore[arg-type]
    shown = ", ".join(names[:_MOST_SHOWN]) + (" and more" if len(names) > _MOST_SHOWN else "")
    hint = did_you_mean(term.name, names) if isinstance(term, Const) else ""
    return f"{term} is not a member of {type} ({shown or 'which has none'}){hint}"
