"""A case as SMT-LIB, which z3 reads much faster than it builds expressions. No user's name appears in it."""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from typing import Any

from ifdns_dspy.logic.facts import HOLDS, plain_number
from ifdns_dspy.logic.formula import (
    And,
    Arith,
    Atom,
    Compare,
    Conditional,
    Const,
    Date,
    Each,
    Exists,
    ForAll,
    Formula,
    Func,
    Iff,
    Implies,
    Member,
    Not,
    Num,
    Or,
    Span,
    Term,
    Var,
)
from ifdns_dspy.logic.operations import variables
from ifdns_dspy.logic.signature import ANYTHING
from ifdns_dspy.logic.sorts import THING
from ifdns_dspy.logic.typed.arithmetic import FUNCTIONS, combine, shift
from ifdns_dspy.logic.typed.choices import all_different, combined, compared, counted
from ifdns_dspy.logic.typed.code import Code, junction, negation
from ifdns_dspy.logic.typed.ledger import Env
from ifdns_dspy.logic.typed.nodes import ONE, Call, Distinct, range_of
from ifdns_dspy.logic.typed.sizes import LONGEST_SPELT_OUT
from ifdns_dspy.logic.typed.symbols import NeedsQuantifiers, Symbols

Sign = bool | None  # whether a formula is asserted, denied, or may be either
_CALLS = {
    "abs": "(abs {})",
    "floor": "(to_int {})",
    "ceil": "(- (to_int (- {})))",
    "days": "(- {1} {0})",
    "weeks": "(div (- {1} {0}) 7)",
    "months": "(months {} {})",
    "years": "(div (months {} {}) 12)",
}
_TEXT_COST = 20  # in steps, of each comparison that is written out


class Script(Symbols):
    """Finite types are spelt out, and whatever has a value by then is worked out. All else comes back as Code."""

    def formula(self, node: Formula, env: Env, sign: Sign) -> Any:
        opposite = None if sign is None else not sign
        match node:
            case Compare(op, left, right):
                return self._compare(op, self.term(left, env), self.term(right, env))
            case Distinct():
                return self._distinct(node, env)
            case Atom(_, args):
                return self.apply(node, [self.term(arg, env) for arg in args])
            case Not(body):
                return negation(self.formula(body, env, opposite))
            case And(parts) | Or(parts):
                return junction(isinstance(node, Or), (self.formula(part, env, sign) for part in parts))
            case Implies(left, right):
                return self.formula(Or((Not(left), right)), env, sign)
            case Iff(left, right):
                return self._compare("=", self.formula(left, env, None), self.formula(right, env, None))
            case Member(term, str() as type):
                return self.within(self.term(term, env), type)
            case Member(term, others):
                value = self.term(term, env)
                return junction(True, (self._compare("=", value, self.term(other, env)) for other in others))  # type: ignore[arg-type]
            case ForAll() | Exists():
                return self._quantified(node, env, sign)
        raise TypeError(f"not a checked formula: {node!r}")

    def _compare(self, op: str, left: Any, right: Any) -> Any:
        are_known = type(left) is not Code and type(right) is not Code
        if are_known and (left == right or not (self.case.aliases and isinstance(left, str))):
            return HOLDS[op](left, right)
        if type(left) is Code and left in self.counts and type(right) is int:
            return counted(op, self.counts[left], right)
        if not self.case.aliases and (first := self.choice(left)) and (second := self.choice(right)):
            return compared(HOLDS[op], first, second)
        return Code(f"({'distinct' if op == '!=' else op} {self.code(left)} {self.code(right)})")

    def _quantified(self, node: ForAll | Exists, env: Env, sign: Sign) -> Any:
        domain, body = range_of(node)
        is_some = isinstance(node, Exists)
        if self.case.is_finite(domain) and len(self.case.members(domain)) <= LONGEST_SPELT_OUT:
            return junction(
                is_some, (self.formula(body, each, sign) for each in self._instances([(node.var, domain)], env))
            )
        sort = self.case.signature.sort(domain) if isinstance(domain, str) else THING
        if self.names_only and sort == THING:
            if sign is not (not is_some) or domain != ANYTHING:
                raise NeedsQuantifiers
            self.has_ranged_over_names = True
            return junction(
                is_some, (self.formula(body, each, sign) for each in self._instances([(node.var, domain)], env))
            )
        self.has_quantifiers = True
        var = Code(f"?{self.number()}")
        self.bound[var] = self.z3_sort(domain)  # type: ignore[arg-type]
        guard, inner = self.within(var, domain), self.formula(body, env | {node.var: var}, sign)  # type: ignore[arg-type]
        whole = junction(False, [guard, inner]) if is_some else junction(True, [negation(guard), inner])
        return Code(f"({'exists' if is_some else 'forall'} (({var} {self.bound.pop(var)})) {self.code(whole)})")

    def _instances(self, ranges: Any, env: Env) -> Iterator[Env]:
        if not ranges:
            yield env
            return
        (var, domain), *rest = ranges
        for value in self.members(domain):
            self.spend()
            is_plain = domain != ANYTHING or isinstance(value, str)
            yield from self._instances(rest, env | {var: value if is_plain else Code(self.individual(value))})

    def _items(self, node: Atom | Func, env: Env) -> list[tuple[Any, Any]] | None:
        """Each argument, with a `for` run through, after the condition for it to count. None if they are not known."""
        each = node.args[0]
        if not isinstance(each, Each):
            return [(True, self.term(arg, env)) for arg in node.args]
        if not all(self.case.is_finite(domain) for _, domain in each.ranges):
            return None
        conditions = [(self.formula(each.condition, inner, None), inner) for inner in self._instances(each.ranges, env)]
        return [(held, self.term(each.body, inner)) for held, inner in conditions if held is not False]  # type: ignore[arg-type]

    def _unlisted(self, node: Atom | Func, env: Env, sort: str) -> Code:
        """A total over a type whose members are unknown: some value, but the same wherever it is written."""
        return self.unknown(sort, (node, *(env[name] for name in variables(node))))

    def _distinct(self, node: Distinct, env: Env) -> Any:
        items = self._items(node, env)
        if items is None:
            return self._unlisted(node, env, "Bool")
        choices = [choice for held, value in items if held is True and (choice := self.choice(value))]
        if len(choices) == len(items) and not self.case.aliases:
            return all_different(choices)
        if all(held is True and type(value) is Code for held, value in items) and len(items) > 1:
            return Code(f"(distinct {' '.join(value for _, value in items)})")
        self.meter.spend(_TEXT_COST * len(items) ** 2)
        pairs = [(one, other) for place, one in enumerate(items) for other in items[:place]]
        clashes = (junction(False, [one[0], other[0], self._compare("=", one[1], other[1])]) for one, other in pairs)
        return negation(junction(True, clashes))

    def term(self, node: Term, env: Env) -> Any:
        match node:
            case Var(name):
                return env[name]
            case Const(name):
                return name
            case Num(value):
                return plain_number(value)
            case Call():
                return self._call(node, env)
            case Func(_, args):
                return self.apply(node, [self.term(arg, env) for arg in args])
            case Arith(op, left, Span(amount, unit)):
                return self._shift(self.term(left, env), self._arith(op, 0, self.term(amount, env)), unit)
            case Arith(op, left, right):
                return self._arith(op, self.term(left, env), self.term(right, env))
            case Conditional(condition, then, otherwise):
                return self._choice(self.formula(condition, env, None), self.term(then, env), self.term(otherwise, env))
            case Date(value):
                return value
        raise TypeError(f"not a checked term: {node!r}")

    def _choice(self, condition: Any, then: Any, otherwise: Any) -> Any:
        if type(condition) is not Code:
            return then if condition else otherwise
        return Code(f"(ite {condition} {self.code(then)} {self.code(otherwise)})")

    def _arith(self, op: str, left: Any, right: Any) -> Any:
        """Each division by zero is a value of its own that nothing is known of, so no verdict can rest on one."""
        if op == "/" and right == 0:
            return self.unknown("Real")
        if type(left) is not Code and type(right) is not Code:
            return combine(op, left, right)
        if choice := combined(partial(combine, op), [self.choice(left), self.choice(right)]):
            return self.chosen(choice)
        if type(right) is Code and (op == "/" or (op == "*" and type(left) is Code)):
            self.is_nonlinear = True
        if op == "/" and type(right) is Code:
            return Code(f"(let ((n {self.code(left)}) (d {right})) (ite (= d 0) {self.unknown('Real')} (/ n d)))")
        return Code(f"({op} {self.code(left)} {self.code(right)})")

    def _shift(self, day: Any, amount: Any, unit: str) -> Any:
        if type(amount) is not Code and (amount.denominator != 1 or type(day) is not Code):
            return (amount.denominator == 1 and shift(day, amount, unit)) or self.unknown("Int")
        whole = f"(to_int {amount})" if type(amount) is Code else self.code(amount)
        if unit in ("days", "weeks"):
            shifted = Code(f"(+ {self.code(day)} (* {7 if unit == 'weeks' else 1} {whole}))")
        else:
            shifted = self.unknown("Int", (day, amount, unit))
            months = f"(* {12 if unit == 'years' else 1} {whole})"
            self.define(f"(is-shifted {self.split(day)} {months} {self.split(shifted)})")
        return (
            self._choice(Code(f"(is_int {amount})"), shifted, self.unknown("Int")) if type(amount) is Code else shifted
        )

    def _call(self, node: Call, env: Env) -> Any:
        name = node.name
        if name == "position":
            return self._position(node, env)
        items = self._items(node, env)
        if items is None:
            is_count = isinstance(node.args[0], Each) and node.args[0].body == ONE
            return Code(f"(abs {self._unlisted(node, env, 'Int')})") if is_count else self._unlisted(node, env, "Real")
        values = [value for _, value in items]
        if all(held is True and type(value) is not Code for held, value in items):
            result = FUNCTIONS[name](*values)
            return self.unknown("Real") if result is None else result
        if all(held is True for held, _ in items) and (
            choice := combined(FUNCTIONS[name], [*map(self.choice, values)])
        ):
            return self.chosen(choice)
        if name == "sum":
            total = Code(f"(+ 0 {' '.join(self.code(self._choice(held, value, 0)) for held, value in items)})")
            if all(type(held) is Code and value == 1 for held, value in items):
                self.counts[total] = [held for held, _ in items]
            return total
        if name in ("min", "max"):
            return self._extreme("<" if name == "min" else ">", items)
        if name == "round":
            scale = self.code(Fraction(10) ** (values[1] if values[1:] else 0))
            size = f"(/ (to_int (+ (* (abs t) {scale}) 0.5)) {scale})"
            return Code(f"(let ((t {values[0]})) (ite (< t 0) (- {size}) {size}))")
        return Code(_CALLS[name].format(*map(self.split if name in ("months", "years") else self.code, values)))

    def _extreme(self, beats: str, items: list[tuple[Any, Any]]) -> Code:
        """Start from the first item that counts, and let each one that counts and beats it take its place."""
        self.meter.spend(len(items) ** 2)  # the text so far is copied for each
        best = self.unknown("Real") if all(held is not True for held, _ in items) else None
        for held, value in reversed(items):
            best = value if best is None else self._choice(held, value, best)
        for held, value in items:
            wins = junction(False, [held, Code(f"({beats} t best)")])
            best = Code(f"(let ((best {self.code(best)}) (t {self.code(value)})) (ite {wins} t best))")
        return Code(best)

    def _position(self, node: Call, env: Env) -> Any:
        value, type = self.term(node.args[0], env), self.term(node.args[1], env)
        if not self.case.is_finite(type):
            return Code(f"(+ 1 (abs {self._unlisted(node, env, 'Int')}))")
        if isinstance(members := self.members(type), range):
            return self._arith("-", value, members[0] - 1)
        places = {member: number for number, member in enumerate(members, 1)}
        if choice := combined(places.get, [self.choice(value)]):
            return self.chosen(choice)
        place = self.unknown("Int")
        for member, number in places.items():
            place = self._choice(self._compare("=", value, member), number, place)
        return place
