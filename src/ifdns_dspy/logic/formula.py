"""Terms and formulas, as frozen values that print in a notation which `parse` reads back."""

import datetime
from dataclasses import dataclass
from decimal import Context
from fractions import Fraction
from typing import Literal

from ifdns_dspy.logic.tokens import reads_as_variable, written_name


class _Printable:
    __slots__ = ()

    def __str__(self) -> str:
        return _show(self, 0)


@dataclass(frozen=True, slots=True)
class Var(_Printable):
    name: str


@dataclass(frozen=True, slots=True)
class Const(_Printable):
    name: str


@dataclass(frozen=True, slots=True)
class Num(_Printable):
    value: Fraction


@dataclass(frozen=True, slots=True)
class Date(_Printable):
    value: datetime.date


@dataclass(frozen=True, slots=True)
class Func(_Printable):
    name: str
    args: tuple["Term", ...]


@dataclass(frozen=True, slots=True)
class Arith(_Printable):
    op: Literal["+", "-", "*", "/"]
    left: "Term"
    right: "Term"


@dataclass(frozen=True, slots=True)
class Span(_Printable):
    """The `30 days` in `d + 30 days`."""

    amount: "Term"
    unit: str


@dataclass(frozen=True, slots=True)
class Conditional(_Printable):
    condition: "Formula"
    then: "Term"
    otherwise: "Term"


@dataclass(frozen=True, slots=True)
class Each(_Printable):
    """`body for x in T if condition`, the one argument of count, sum, min, max or distinct."""

    body: "Term | Formula"
    ranges: tuple[tuple[str, "Domain"], ...]
    condition: "Formula"


@dataclass(frozen=True, slots=True)
class Atom(_Printable):
    name: str
    args: tuple["Term", ...] = ()


@dataclass(frozen=True, slots=True)
class Compare(_Printable):
    op: Literal["=", "!=", "<", "<=", ">", ">="]
    left: "Term"
    right: "Term"


@dataclass(frozen=True, slots=True)
class Member(_Printable):
    """`term in domain`. `∀x in T F` is `∀x (x in T → F)`, and `∃x in T F` is `∃x (x in T ∧ F)`."""

    term: "Term"
    domain: "Domain"


@dataclass(frozen=True, slots=True)
class Listing(_Printable):
    """`Bag = b1, b2`: all the members that a type has in one case."""

    type: str
    members: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Not(_Printable):
    body: "Formula"


@dataclass(frozen=True, slots=True)
class And(_Printable):
    parts: tuple["Formula", ...]


@dataclass(frozen=True, slots=True)
class Or(_Printable):
    parts: tuple["Formula", ...]


@dataclass(frozen=True, slots=True)
class Xor(_Printable):
    left: "Formula"
    right: "Formula"


@dataclass(frozen=True, slots=True)
class ExactlyOne(_Printable):
    """A chain of three or more parts joined by ⊕."""

    parts: tuple["Formula", ...]


@dataclass(frozen=True, slots=True)
class Implies(_Printable):
    left: "Formula"
    right: "Formula"


@dataclass(frozen=True, slots=True)
class Iff(_Printable):
    left: "Formula"
    right: "Formula"


@dataclass(frozen=True, slots=True)
class ForAll(_Printable):
    var: str
    body: "Formula"


@dataclass(frozen=True, slots=True)
class Exists(_Printable):
    var: str
    body: "Formula"


Term = Var | Const | Num | Date | Func | Arith | Span | Conditional | Each
Formula = Atom | Compare | Member | Listing | Not | And | Or | Xor | ExactlyOne | Implies | Iff | ForAll | Exists
Domain = str | tuple[Term, ...]  # the name of a type, or the terms in `{a, b}`

TRUE = And(())
FALSE = Or(())

# How tightly each operator binds, for the parser and the printer alike.
POWER = {"↔": 1, "→": 2, "⊕": 3, "∨": 4, "∧": 5, "¬": 6, "+": 8, "-": 8, "*": 9, "/": 9}
POWER |= dict.fromkeys(("=", "!=", "<", "<=", ">", ">=", "∈", "∉"), 7)
_SIGNS = {"!=": "≠", "<=": "≤", ">=": "≥"}


def ranged(formula: ForAll | Exists) -> tuple[Domain | None, Formula]:
    """What a quantifier ranges over, if it says so, and what it says of each member."""
    match formula:
        case ForAll(var, Implies(Member(Var(name), domain), body)) if name == var:
            return domain, body
        case Exists(var, And((Member(Var(name), domain), body))) if name == var:
            return domain, body
    return None, formula.body


def over(quantifier: type[ForAll | Exists], var: str, domain: Domain | None, body: Formula) -> Formula:
    """`body` under a quantifier that ranges over `domain`."""
    if domain is None:
        return quantifier(var, body)
    member = Member(Var(var), domain)
    return ForAll(var, Implies(member, body)) if quantifier is ForAll else Exists(var, And((member, body)))


def _show(node: _Printable, around: int) -> str:
    """The text of `node`, in brackets if it binds less tightly than `around`."""
    match node:
        case Atom(name, args) | Func(name, args):
            name = written_name(name, argument=bool(args) and not name.endswith("+"))
            return f"{name}({', '.join([_show(arg, 0) for arg in args])})" if args else name
        case Var(name) | Const(name):
            return written_name(name, argument=around == 0)
        case Num(value):
            return _show_number(value)
        case Not() | ForAll() | Exists() if 0 < around <= POWER["¬"] and _is_open_ended(node):
            return f"({_show(node, 0)})"
        case Not(body):
            return "¬" + _show_operand(body)
        case ForAll() | Exists():
            return _show_quantified(node)
        case And(()) | Or(()):
            return "⊤" if isinstance(node, And) else "⊥"
        case And(parts) | Or(parts):
            op = "∧" if isinstance(node, And) else "∨"
            text = f" {op} ".join([_show(part, POWER["¬"]) for part in parts])
        case Xor() | ExactlyOne():
            op = "⊕"
            parts = (node.left, node.right) if isinstance(node, Xor) else node.parts
            text = " ⊕ ".join([_show(part, POWER["¬"]) for part in parts])
        case Implies(left, right) | Iff(left, right):
            op = "→" if isinstance(node, Implies) else "↔"
            text = f"{_show(left, POWER['⊕'])} {op} {_show(right, POWER['⊕'])}"
        case Compare(op, left, right) | Arith(op, left, right):
            text = f"{_show(left, POWER[op])} {_SIGNS.get(op, op)} {_show(right, POWER[op] + 1)}"
        case Member(term, domain):
            op = "∈"
            text = f"{_show(term, POWER[op])} in {_show_domain(domain)}"
        case _:
            return _show_other(node, around)
    return f"({text})" if POWER[op] < around else text


def _show_other(node: _Printable, around: int) -> str:
    match node:
        case Date(value):
            return value.isoformat()
        case Span(amount, unit):
            return f"{_show(amount, POWER['*'])} {unit}"
        case Conditional(condition, then, otherwise):
            text = f"if {condition} then {_show(then, 1)} else "
            text += _show(otherwise, 0 if isinstance(otherwise, Conditional) else 1)
            return f"({text})" if around else text
        case Each(body, ranges, condition):
            loops = [f"for {var} in {_show_domain(domain)}" for var, domain in ranges]
            return " ".join(
                [
                    ranges[0][0] if body == TRUE else str(body),
                    *loops,
                    *([] if condition == TRUE else [f"if {condition}"]),
                ]
            )
        case Listing(name, members):
            names = ", ".join(written_name(member, argument=False) for member in members)
            return f"{_show_domain(name)} = {names if len(members) > 1 else '{' + names + '}'}"
    raise TypeError(f"not a formula or term: {node!r}")


def _show_quantified(formula: ForAll | Exists) -> str:
    start = f"{'∀' if isinstance(formula, ForAll) else '∃'}{formula.var}"
    domain, body = ranged(formula)
    if domain is not None:
        is_bracketed = isinstance(body, ForAll | Exists) and ranged(body)[0] is not None
        return f"{start} in {_show_domain(domain)} {body if is_bracketed else f'({body})'}"
    text = _show_operand(body)
    return f"{start} ({text})" if isinstance(body, Atom) and reads_as_variable(text) else f"{start} {text}"


def _show_domain(domain: Domain) -> str:
    if isinstance(domain, str):
        return written_name(domain, argument=False)
    return "{" + ", ".join([_show(term, 1) for term in domain]) + "}"


def _show_operand(body: Formula) -> str:
    return _show(body, POWER["="] + 1)


def _is_open_ended(formula: Formula) -> bool:
    """Whether `formula` ends in a quantifier without brackets, which could be read as covering what follows."""
    match formula:
        case Not(body):
            return _is_open_ended(body)
        case ForAll(_, body) | Exists(_, body):
            return isinstance(body, Atom | Not) or _is_open_ended(body)
    return False


def _show_number(value: Fraction) -> str:
    if value.denominator == 1:
        return str(value.numerator)
    decimal = Context(prec=200).divide(value.numerator, value.denominator)
    return f"{decimal:f}" if decimal == value else f"({value.numerator} / {value.denominator})"
