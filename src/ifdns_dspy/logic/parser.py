"""Reading a formula. A precedence-climbing parser: it starts and runs faster than a generated one."""

import re
from fractions import Fraction
from typing import Any

from ifdns_dspy.logic.formula import (
    FALSE,
    POWER,
    TRUE,
    And,
    Arith,
    Atom,
    Compare,
    Conditional,
    Const,
    Date,
    Domain,
    Each,
    ExactlyOne,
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
    Xor,
    over,
)
from ifdns_dspy.logic.operations import conjoin, depth
from ifdns_dspy.logic.scanner import CLOSERS, MAX_DEPTH, NAMES, TOO_DEEP, ParseError, Scanner
from ifdns_dspy.logic.tokens import AGGREGATES, TRUTH_WORDS, UNITS, reads_as_arithmetic

__all__ = ["ParseError", "Parser", "as_formula", "parse", "parse_question", "parse_term"]

_LARGEST_TYPE = 10**15
_LONGEST_RANGE = 1000  # written inside a formula

_COMPARISON = POWER["="]


def parse(text: str) -> Formula:
    """Read a formula in Unicode, ASCII or NLTK notation.

    >>> print(parse("all x. (Cat(x) & age(x) >= 2 -> -Kitten(x))"))
    ∀x (Cat(x) ∧ age(x) ≥ 2 → ¬Kitten(x))
    """
    parser = Parser(text)
    return parser.finish(parser.listing() or parser.formula(0))


def parse_term(text: str) -> Term:
    """Read a name, a number, a function or a sum, such as `age(ann) + 1`."""
    parser = Parser(text)
    return parser.finish(parser.term(0))


def parse_question(text: str) -> Formula | Term:
    """Read a formula or a term. What could be either, such as `tax(ann)`, is read as an atom."""
    parser = Parser(text)
    node = parser.climb(parser.operand("a formula"), 0, 0)
    is_total = isinstance(node, Func) and isinstance(node.args[0], Each) and node.name != "distinct"
    return parser.finish(parser.to_formula(node, 0) if isinstance(node, Func | Const) and not is_total else node)


def as_formula(formula: str | Formula) -> Formula:
    """`formula` itself, parsed first if it is text."""
    return parse(formula) if isinstance(formula, str) else formula


class Parser(Scanner):
    """Terms and formulas share one climb, since `(` and a name can begin either."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.bound: list[str] = []

    def finish(self, node: Any) -> Any:
        self.take(".")
        if self.tokens[self.at].kind != "end":
            self.expected("a connective (∧ ∨ ⊕ → ↔) or the end of the formula")
        if len(self.tokens) + len(self.text) // 2 > MAX_DEPTH and depth(node) > MAX_DEPTH:
            self.fail(TOO_DEEP, 0)
        return node

    def formula(self, power: int) -> Formula:
        start = self.at
        return self.to_formula(self.climb(self.operand("a formula"), power, start), start)

    def term(self, power: int) -> Term:
        start = self.at
        return self.to_term(self.climb(self.operand("a name or a number"), max(power, _COMPARISON + 1), start), start)

    def climb(self, left: Any, power: int, start: int) -> Any:
        """Extend `left`, which began at token `start`, over the operators that bind at least as tightly as `power`."""
        while (op := self.operator()) in POWER and POWER[op] >= power:
            self.descend()
            if POWER[op] > _COMPARISON:
                left = self.arithmetic(op, self.quantity(left, start))
            elif op in ("∈", "∉"):
                left = self.membership(op, self.quantity(left, start))
            elif POWER[op] == _COMPARISON:
                left = self.comparisons(self.quantity(left, start))
            else:
                left = self.connect(op, self.to_formula(left, start))
            self.level -= 1
        return left

    def connect(self, op: str, left: Formula) -> Formula:
        if op in ("→", "↔"):
            self.at += 1
            right = self.formula(POWER[op])
            return Implies(left, right) if op == "→" else Iff(left, right)
        parts = [left]
        while self.take(op):
            parts.append(self.formula(POWER[op] + 1))
        if op == "⊕":
            return Xor(*parts) if len(parts) == 2 else ExactlyOne(tuple(parts))
        return And(tuple(parts)) if op == "∧" else Or(tuple(parts))

    def arithmetic(self, op: Any, left: Term) -> Term:
        self.at += 1
        right = self.next_quantity(POWER[op] + 1)
        if op in "+-" and self.tokens[self.at].text in UNITS:
            right = Span(right, UNITS[self.name("a unit")])
        return Arith(op, left, right)

    def membership(self, op: str, term: Term) -> Formula:
        self.take("¬")
        self.at += 1
        member = Member(term, self.domain())
        return member if op == "∈" else Not(member)

    def domain(self) -> Domain:
        """The name of a type, `{a, b}` or `1..8`."""
        if self.ahead(0).kind == "number":
            numbers = self.range()
            if len(numbers[: _LONGEST_RANGE + 1]) > _LONGEST_RANGE:
                self.fail(f"a range of more than {_LONGEST_RANGE:,} numbers needs a @type", self.at - 1)
            return tuple(Num(Fraction(number)) for number in numbers)
        if not self.take("{"):
            return self.name("a type, or members in braces such as {a, b}")
        terms = [] if self.ahead(0).kind == "}" else self.terms()
        self.close("}", "',' or '}'")
        return tuple(terms)

    def range(self) -> range:
        start = self.at
        first = self.operand("a whole number")
        self.close("..", "'..', as in 1..8")
        ends = [end.value for end in (first, self.operand("a whole number")) if isinstance(end, Num)]
        if len(ends) < 2 or ends[0] > ends[1] or any(end.denominator != 1 for end in ends):
            self.fail("expected two whole numbers, the lesser first, as in 1..8", start)
        if ends[1] - ends[0] >= _LARGEST_TYPE:
            self.fail(f"a range may have at most {_LARGEST_TYPE:,} numbers; use the type whole", start)
        return range(int(ends[0]), int(ends[1]) + 1)

    def comparisons(self, left: Term) -> Formula:
        """One comparison, or a run such as `18 ≤ age(x) < 26`."""
        parts = []
        while (op := self.tokens[self.at].kind) in ("=", "!=", "<", "<=", ">", ">="):
            self.at += 1
            right = self.next_quantity(_COMPARISON + 1)
            for side in (left, right) if op[0] in "<>" else ():
                if isinstance(side, Const) and re.fullmatch(r"[0-9]+([-/.][0-9]+)+", side.name):
                    self.fail(f"{side} is a name and has no order: write a date as 2025-03-31, unquoted", self.at - 1)
            parts.append(Compare(op, left, right))  # type: ignore[arg-type]
            left = right
        return conjoin(parts)

    def operand(self, wanted: str) -> Any:
        kind = self.tokens[self.at].kind
        if kind in NAMES:
            return self.conditional() if self.starts_conditional() else self.named()
        if kind == "number":
            return self.number()
        if kind == "date":
            return self.date()
        if kind not in ("(", "[", "¬", "-", "quantifier", "⊤", "⊥"):
            self.expected(wanted)
        self.descend()
        self.at += 1
        if kind in CLOSERS:
            start = self.at
            node = self.climb(self.operand(wanted), 0, start)
            self.close(CLOSERS[kind], f"a connective or '{CLOSERS[kind]}'")
        elif kind == "¬":
            node = Not(self.formula(POWER["¬"]))
        elif kind == "-":
            node = self.minus(wanted)
        elif kind == "quantifier":
            node = self.quantified()
        else:
            node = TRUE if kind == "⊤" else FALSE
        self.level -= 1
        return node

    def conditional(self) -> Term:
        self.descend()
        self.at += 1
        condition = self.formula(0)
        if not self.take_word("then"):
            self.expected("a connective or 'then'")
        then = self.next_quantity(0)
        if not self.take_word("else"):
            self.expected("'else' ('if' chooses between two values; a rule is written A → B)")
        otherwise = self.next_quantity(0)
        self.level -= 1
        return Conditional(condition, then, otherwise)

    def named(self) -> Term:
        name = self.name("a name")
        if not self.take("("):
            return Var(name) if name in self.bound else Const(name)
        if self.take(")"):
            return Const(name)
        self.descend()
        if name.lower() in AGGREGATES and (names := self.looped_over()):
            name, args = name.lower(), [self.each(name.lower(), names)]
        else:
            args = self.terms()
        self.close(")", "',' or ')'")
        self.level -= 1
        return Func(name, tuple(args))

    def terms(self) -> list[Term]:
        terms = [self.term(0)]
        while self.take(","):
            terms.append(self.term(0))
        return terms

    def each(self, aggregate: str, names: list[str]) -> Each:
        self.bound += names
        if aggregate != "count":
            body = self.next_quantity(0)
        elif self.ahead(0).text in names and self.ahead(1).text == "for":  # count(x for x in T if F)
            self.at += 1
            body = TRUE
        else:
            body = self.formula(0)
        ranges = []
        while self.take_word("for"):
            var = self.name("a variable")
            if not self.take_in():
                self.expected("'in'")
            ranges.append((var, self.domain()))
        if not ranges:
            self.expected("'for'")
        condition = self.formula(0) if self.take_word("if") else TRUE
        del self.bound[-len(names) :]
        return Each(body, tuple(ranges), condition)

    def minus(self, wanted: str) -> Any:
        """A leading `-` is a sign on a number, and NLTK's negation on a formula."""
        start = self.at
        node = self.operand(wanted)
        if isinstance(node, Num):
            return Num(-node.value)
        if wanted != "a formula":
            return Arith("*", Num(Fraction(-1)), self.to_term(node, start))
        if POWER.get(self.tokens[self.at].kind, 0) >= _COMPARISON:
            self.fail("'-' could mean 'not' or 'minus' here: write ¬(...) or -1 * ...", start - 1)
        return Not(self.to_formula(node, start))

    def quantified(self) -> Formula:
        """Quantifiers cover the next operand, and reach past it only as `reaches_on` says."""
        self.at -= 1
        prefix: list[tuple[Any, str, Domain | None]] = []
        dotted = False
        while (token := self.tokens[self.at]).kind == "quantifier" and token.match:
            quantifier = ForAll if token.match["kind"].lower() in ("∀", "forall", "all") else Exists
            names = token.match["variables"].replace(",", " ").split()
            dotted = bool(token.match["dot"])
            self.at += 1
            while names:
                domain = self.domain() if not dotted and self.take_in() else None
                prefix += [(quantifier, name, domain) for name in names]
                self.bound += names
                names = []
                if domain is not None and self.ahead(2).text in ("in", "∈") and self.take(","):  # ∀x in T, y in U
                    names = [self.name("a variable")]
                elif domain is not None:
                    dotted = self.take(".") or self.take(":") or self.take(",")
        start = self.at
        body = self.formula(POWER["¬"])
        if (dotted or self.tokens[start].kind not in CLOSERS) and self.reaches_on({name for _, name, _ in prefix}):
            body = self.climb(body, 0, start)
        del self.bound[-len(prefix) :]
        for quantifier, name, domain in reversed(prefix):
            body = over(quantifier, name, domain, body)
        return body

    def to_formula(self, node: Any, start: int) -> Formula:
        match node:
            case Func(name, args):
                return Atom(name, args)
            case Const(name):
                if name.lower() in TRUTH_WORDS and self.tokens[start].kind != "quoted":
                    return TRUE if name.lower() == "true" else FALSE
                return Atom(name)
            case Var() | Num() | Date() | Arith() | Conditional():
                self.expected("a comparison (= ≠ < ≤ > ≥) after a number or variable")
        return node

    def to_term(self, node: Any, start: int) -> Term:
        if not isinstance(node, Term):
            self.fail("expected a name or a number, found a formula", start)
        return node

    def next_quantity(self, power: int) -> Term:
        start = self.at
        return self.quantity(self.term(power), start)

    def quantity(self, node: Any, start: int) -> Term:
        """One side of a comparison or a sum."""
        if isinstance(node, Const) and self.tokens[start].kind == "name":
            if node.name.lower() in TRUTH_WORDS:
                self.fail(f"expected P(x) or ¬P(x), not a comparison with '{node.name}'", start)
            if reads_as_arithmetic(node.name):
                self.fail(f"'{node.name}' is ambiguous: put spaces around an operator, or quotes around a name", start)
        return self.to_term(node, start)
