"""What a formula says, laid out for someone who knows no logic: a line for each condition, in labelled groups."""

import copy
import re
from collections.abc import Sequence
from typing import NamedTuple, Self

from ifdns_dspy.english.lexicon import FUNCTION_WORDS, singular, split_words
from ifdns_dspy.english.wording import English
from ifdns_dspy.logic import (
    And,
    Arith,
    Atom,
    Compare,
    Conditional,
    Const,
    Date,
    Each,
    ExactlyOne,
    Exists,
    ForAll,
    Formula,
    Func,
    Iff,
    Implies,
    Not,
    Num,
    Or,
    Span,
    Term,
    Var,
    Xor,
    conjuncts,
)
from ifdns_dspy.logic.formula import FALSE, POWER, TRUE, Domain, ranged
from ifdns_dspy.logic.items import Type, Word
from ifdns_dspy.logic.operations import children, is_literal, negate, subformulas, subterms

_KIND = re.compile(r"\S+ is an? ((?:[\w-]+ ){0,2}[\w-]+)")


class Line(NamedTuple):
    """Some words, and the `parts` of the group that they open."""

    words: str
    parts: tuple["Line", ...] = ()

    def after(self, opening: str) -> "Line":
        return Line(f"{opening} {self.words}", self.parts)

    def capitalized(self) -> "Line":
        return Line(self.words[:1].upper() + self.words[1:], self.parts)


def indented(lines: Sequence[Line], depth: int = 0) -> list[str]:
    """The lines as plain text."""
    bullet = "    " * (depth - 1) + "  - " if depth else ""
    return [text for line in lines for text in (bullet + line.words, *indented(line.parts, depth + 1))]


class Outliner(English):
    """Words clauses by the declared `words`, with the articles that their source `text` has.

    A variable is "this member" where the formula says what it is, and otherwise goes by its letter.

    >>> from ifdns_dspy.logic import parse
    >>> rule = parse("∀x (Student(x) ∨ age(x) < 26 → MayApply(x))")
    >>> print(*indented(Outliner("Students", []).understood(rule)), sep="\\n")
    For any person or thing X:
    If at least one of these holds:
      - X is a student
      - or the age of X is less than 26
    then X may apply.
    """

    def __init__(self, text: str, words: Sequence[Word]) -> None:
        self.words = {(word.name, len(word.parameters)): word for word in reversed(words)}
        super().__init__(text, {key: (word.parameters, word.meaning) for key, word in self.words.items()})
        self.nouns: dict[str, str] = {}

    def term(self, term: Term) -> str:
        if isinstance(term, Var):
            return f"this {self.nouns[term.name]}" if term.name in self.nouns else term.name.upper()
        return super().term(term)

    def clause(self, formula: Formula) -> str:
        """A figure gets the unit of the quantity that it is compared with, unless the gloss has already named it."""
        words = super().clause(formula)
        match formula.body if isinstance(formula, Not) else formula:
            case Compare(_, Const() | Func() as quantity, Num(value)):
                word = self.words.get((quantity.name, len(children(quantity))))
                if word and word.unit and set(split_words(word.unit)).isdisjoint(split_words(word.meaning)):
                    return f"{words} {singular(word.unit) if value == 1 else word.unit}"
        return words

    def operand(self, term: Term, power: int) -> str:
        """Brackets go round each phrase in a sum, and round a product in it, so that no order of signs is needed."""
        words = self.term(term).removesuffix(",")
        continues_sum = isinstance(term, Arith) and POWER[term.op] == power == POWER["+"]
        is_plain = " " not in words or isinstance(term, Span | Date | Conditional)
        return words if continues_sum or is_plain else f"({words})"

    def ranging(self, var: str, domain: Domain | None) -> str:
        return super().ranging(var.upper(), domain)

    def understood(self, formula: Formula, over: Sequence[str] = ()) -> list[Line]:
        """A whole clause: whom it is about, its conditions, its outcome, and the clauses that it rules `over`."""
        inner, subjects, body = self._under_universals(formula, "any")
        clauses = f"clause{'s' if over[1:] else ''} {', '.join(over)}"
        if over and isinstance(body, Implies) and body.right == TRUE:
            lines = inner._if_then(body.left, Line(f"{clauses} {'do' if over[1:] else 'does'} not apply"))
        else:
            lines = inner._statement(body) + ([Line(f"This takes priority over {clauses}.")] if over else [])
        first, *rest = lines
        if not subjects:
            return [first.capitalized(), *rest]
        kind = subjects.removeprefix("any ")
        if isinstance(body, Atom) and first.words.startswith(f"this {kind} "):
            return [Line(f"Every {first.words.removeprefix('this ')}"), *rest]
        if is_literal(body):
            return [first.after(f"For {subjects},"), *rest]
        return [Line(f"For {subjects}:"), first.capitalized(), *rest]

    def closure(self, name: str) -> list[Line]:
        """That `name` holds only where a rule concludes it."""
        parameters = next((word.parameters for word in self.words.values() if word.name == name), None)
        atom = Atom(name, tuple(map(Var, ["x"] if parameters is None else parameters)))
        return [Line(f"{self.clause(atom)} only where a clause says so.").capitalized()]

    def meaning(self, word: Word) -> str:
        """What an input asks for."""
        outliner = copy.copy(self)
        outliner.nouns = {name: _noun(type) for name, type in zip(word.parameters, word.types, strict=False) if type}
        places = tuple(map(Var, word.parameters))
        if not word.result:
            return f"Whether {outliner.clause(Atom(word.name, places))}"
        words = outliner.term(Func(word.name, places) if places else Const(word.name))
        return Line(f"{words}, in {word.unit}" if word.unit else words).capitalized().words

    def members(self, type: Type) -> str:
        """The values that a type allows."""
        if isinstance(type.members, range):
            return f"{_noun(type.name).capitalize()}: {type.members[0]} to {type.members[-1]}"
        listed = ", ".join(str(member).replace("_", " ") for member in type.members or ())
        return f"{_noun(type.name).capitalize()}: {listed}"

    def _statement(self, formula: Formula) -> list[Line]:
        match formula:
            case Implies(condition, outcome):
                return self._if_then(condition, self.line(outcome))
            case Iff(outcome, condition) | Iff(condition, outcome) if is_literal(outcome):
                otherwise = Line(f"Otherwise, {self.clause(negate(outcome))}.")
                return [*self._if_then(condition, self.line(outcome)), otherwise]
        return [_closed(self.line(formula))]

    def _if_then(self, condition: Formula, outcome: Line) -> list[Line]:
        test, then = self.line(condition).after("if"), _closed(outcome.after("then"))
        return [test, then] if test.parts else [then.after(f"{test.words},")]

    def line(self, formula: Formula) -> Line:
        """One condition, or a group of them."""
        match formula:
            case And(parts) | Or(parts) if len(parts) == 1:
                return self.line(parts[0])
            case And(parts) if parts:
                parts = conjuncts(formula)
                return self._group("all of these hold:" if parts[2:] else "both of these hold:", "and", parts)
            case Or(parts) if parts:
                return self._group("at least one of these holds:", "or", parts)
            case Xor(left, right):
                return self.line(ExactlyOne((left, right)))
            case ExactlyOne(parts):
                return self._group("exactly one of these holds:", "or", parts)
            case Iff(left, right):
                return self._group("either both of these hold, or neither does:", "and", (left, right))
            case Implies(left, right):
                return self._nested_rule(left, right)
            case Not(body):
                return self._denial(body)
            case ForAll():
                inner, subjects, body = self._under_universals(formula, "every")  # "if any" would mean some
                return inner.line(body).after(f"for {subjects},")
            case Exists():
                return self._existence("at least one", formula)
            case Compare("=", left, Conditional() as choice):
                return Line(f"{self.term(left)} is:", tuple(self._branches(choice)))
        return Line(self.clause(formula))

    def _group(self, opening: str, joiner: str, parts: Sequence[Formula]) -> Line:
        first, *rest = map(self.line, parts)
        return Line(opening, (first, *(line.after(joiner) for line in rest)))

    def _nested_rule(self, condition: Formula, outcome: Formula) -> Line:
        test, then = self.line(condition).after("if"), self.line(outcome).after("then")
        return Line("this rule holds:", (test, then)) if test.parts else then.after(f"{test.words},")

    def _denial(self, body: Formula) -> Line:
        match body:
            case Not(inner):
                return self.line(inner)
            case Or(parts) if parts[1:]:
                return self._group("none of these holds:", "or", parts)
            case And(parts) if parts[1:]:
                return self._group("these do not all hold at once:", "and", parts)
            case Exists():
                return self._existence("no", body)
        if is_literal(body) or body in (TRUE, FALSE):
            return Line(self.clause(Not(body)))
        return Line("the following is false:", (self.line(body),))

    def _branches(self, choice: Term) -> list[Line]:
        lines = []
        while isinstance(choice, Conditional):
            branch = self.line(choice.condition).after(f"{self.term(choice.then)}, if")
            lines.append(branch.after("otherwise") if lines else branch)
            choice = choice.otherwise
        return [*lines, Line(f"otherwise {self.term(choice)}")]

    def _existence(self, amount: str, formula: Exists) -> Line:
        domain, body = ranged(formula)
        inner, subject, parts = self._introduce(formula.var, domain, conjuncts(body), body)
        if not parts:
            return Line(f"there is {amount} {subject}")
        line = inner.line(And(tuple(parts)))
        if len(parts) == 1 and isinstance(parts[0], Atom) and line.words.startswith(f"this {subject} "):
            return Line(f"{amount} {line.words.removeprefix('this ')}")
        return line.after(f"there is {amount} {subject} for which")

    def _under_universals(self, formula: Formula, determiner: str) -> tuple[Self, str, Formula]:
        """A wording for what the leading ∀ cover, whom they are about, and what they say."""
        inner, subjects = self, []
        while isinstance(formula, ForAll):
            var, (domain, formula) = formula.var, ranged(formula)
            conditions = conjuncts(formula.left) if isinstance(formula, Implies) and formula.right != TRUE else []
            inner, subject, others = inner._introduce(var, domain, conditions, formula)
            subjects.append(f"{determiner} {subject}")
            if isinstance(formula, Implies) and len(others) < len(conditions):
                formula = Implies(And(tuple(others)), formula.right) if others else formula.right
        return inner, " and ".join(subjects), formula

    def _introduce(
        self, var: str, domain: Domain | None, conditions: list[Formula], scope: Formula
    ) -> tuple[Self, str, list[Formula]]:
        """A wording that knows `var`, what to call it, and the `conditions` less one that only gave its kind."""
        noun, others = "", conditions
        domain = self._declared_type(var, scope) if domain is None else domain
        if isinstance(domain, str):
            noun = _noun(domain)
        elif domain is None and conditions:
            noun, others = self._kind(var, conditions[0]), conditions[1:]
        if not noun or noun in self.nouns.values() or _binds(scope, var):
            unnamed = f"person or thing {var.upper()}" if domain is None else self.ranging(var, domain)
            return self, unnamed, conditions
        inner = copy.copy(self)
        inner.nouns = {**self.nouns, var: noun}
        return inner, noun, others

    def _declared_type(self, var: str, scope: Formula) -> str | None:
        for node in (*subformulas(scope), *subterms(scope)):
            if isinstance(node, Atom | Func) and (word := self.words.get((node.name, len(node.args)))):
                for argument, type in zip(node.args, word.types, strict=False):
                    if type and argument == Var(var):
                        return type
        return None

    def _kind(self, var: str, condition: Formula) -> str:
        """The noun in a condition that says no more than "X is a member"."""
        if not isinstance(condition, Atom) or condition.args != (Var(var),):
            return ""
        found = _KIND.fullmatch(self.clause(condition))
        is_plain = found and found[0].startswith(f"{var.upper()} ") and FUNCTION_WORDS.isdisjoint(found[1].split())
        return found[1] if found and is_plain else ""


def _noun(type: str) -> str:
    return " ".join(split_words(type)) or type


def _binds(formula: Formula, var: str) -> bool:
    """Whether something inside gives `var` a new meaning."""
    loops = [name for term in subterms(formula) if isinstance(term, Each) for name, _ in term.ranges]
    return var in loops or any(isinstance(part, ForAll | Exists) and part.var == var for part in subformulas(formula))


def _closed(line: Line) -> Line:
    return line if line.parts else Line(line.words.rstrip(",.") + ".")
