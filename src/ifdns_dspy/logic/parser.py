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
    Compare,
    Const,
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
    Xor,
    over,
)
from ifdns_dspy.logic.operations import conjoin, depth
from ifdns_dspy.logic.scanner import CLOSERS, MAX_DEPTH, NAMES, TOO_DEEP, ParseError
from ifdns_dspy.logic.terms import TermParser
from ifdns_dspy.logic.tokens import UNITS

__all__ = ["ParseError", "Parser", "as_formula", "parse", "parse_question", "parse_term"]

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


class Parser(TermParser):
    """Terms and formulas share one climb, since `(` and a name can begin either."""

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
