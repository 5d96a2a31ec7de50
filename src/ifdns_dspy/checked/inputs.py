"""The names that a case supplies, as against those that the rules work out."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from ifdns_dspy.english.glosses import gloss
from ifdns_dspy.logic import (
    And,
    Atom,
    Compare,
    Const,
    Exists,
    ForAll,
    Formula,
    Func,
    Iff,
    Implies,
    Not,
    Term,
    Theory,
    conjuncts,
    subterms,
)
from ifdns_dspy.logic.items import Entry, Word
from ifdns_dspy.logic.names import Name, names_in
from ifdns_dspy.logic.operations import children
from ifdns_dspy.logic.sorts import DATE, NUMBER, THING
from ifdns_dspy.logic.typed.nodes import nodes_in

TRUTH = "truth"  # the `result` of a name that is true or false
ANY_NAME = "any name"  # the `result` of a function whose values are individuals of no type


class Slot(NamedTuple):
    """A predicate, a function or a name with a value. `types` has the type of each argument, or "" for none."""

    name: str
    types: tuple[str, ...]
    result: str
    unit: str = ""
    meaning: str = ""

    def of(self, *args: Term) -> Atom | Func | Const:
        if self.result == TRUTH:
            return Atom(self.name, args)
        return Func(self.name, args) if args else Const(self.name)


class Inputs:
    """With no @input, the inputs are the names that no rule concludes."""

    def __init__(self, theory: Theory) -> None:
        self.theory = theory
        self.formulas = [line.formula for line in theory.lines if isinstance(line, Entry) and line.formula]

    def __contains__(self, name: str) -> bool:
        signature = self.theory.signature
        if self.is_listed(name):
            return True
        return name in signature.inputs if signature.inputs else not self.is_concluded(name)

    def is_concluded(self, name: str) -> bool:
        """One that rules only deny, and build on where it holds, is not: nothing but a case can say that it does."""
        return name in self._granted or (name in self._conditions and name not in self._built_on)

    def is_listed(self, type: str) -> bool:
        """Whether each case lists the members of `type`."""
        return self.theory.signature.types.get(type, ()) is None

    def required_for(self, name: str) -> set[str]:
        """What a rule such as `CanVote(x) → Member(x)` requires for `name`, which no rule grants.

        It stands as a conclusion, but is for the case to say.
        """
        if self.theory.signature.inputs or name in self._granted:
            return set()
        return {
            other
            for other, conditions in self._conditions.items()
            if all(isinstance(each, Atom) and each.name == name for each in conditions)
        }

    @cached_property
    def _conditions(self) -> dict[str, list[Formula]]:
        """For each name that is concluded, the conditions of the rules that conclude it."""
        conditions = defaultdict(list)
        for formula in self.formulas:
            for name, condition in conclusions(formula):
                conditions[name].append(condition)
        return dict(conditions)

    @cached_property
    def _built_on(self) -> set[str]:
        parts = (part for conditions in self._conditions.values() for each in conditions for part in conjuncts(each))
        return {part.name for part in parts if isinstance(part, Atom)}

    @cached_property
    def _granted(self) -> set[str]:
        return {name for formula in self.formulas for name, _ in conclusions(formula, denials=False)}

    @cached_property
    def slots(self) -> dict[tuple[str, int], Slot]:
        """Every word that is declared or used, input or not, by name and number of arguments."""
        words = self.theory.signature.words.values()
        declared = {(word.name, len(word.parameters)): word for word in words}
        used = {(name.text, name.arity): name for name in names_in(self.formulas)}
        slots = {}
        for key in declared | used:
            word = declared.get(key) or Word(key[0], ("x",) * key[1], "")
            if result := word.result or self._result(used.get(key)):
                slots[key] = Slot(word.name, word.types or ("",) * key[1], result, word.unit, word.meaning)
        return slots

    def _result(self, name: Name | None) -> str:
        """What an undeclared name gives, to judge by its use. An individual gives nothing."""
        if name and name.arity and self.theory.is_built_in(name.text):
            return ""
        if name is None or name.kind == "predicate":
            return TRUTH
        if name.kind == "constant" and not self.theory.is_term(Atom(name.text)):
            return ""
        sort = self.theory.sort_of(name.text, name.arity)
        return ANY_NAME if sort == THING else sort

    def slot(self, part: Formula | Term) -> Slot | None:
        match part:
            case Atom(name, args) | Func(name, args):
                return self.slots.get((name, len(args)))
            case Const(name):
                return self.slots.get((name, 0))
        return None

    def parts_of(self, literal: Formula) -> list[Atom | Func | Const]:
        """The atom that a literal is about, or the quantities that it compares."""
        body = literal.body if isinstance(literal, Not) else literal
        if isinstance(body, Atom):
            return [body]
        return [term for term in dict.fromkeys(subterms(body)) if isinstance(term, Func | Const) and self.slot(term)]


def with_numbers_left_open(theory: Theory) -> Theory:
    """A closed world makes false what cannot be derived, but a number or date that a case leaves out is unknown."""
    if theory.semantics != "closed-world":
        return theory
    inputs = Inputs(theory)
    if not any(isinstance(part, Compare) for formula in inputs.formulas for part in nodes_in(formula)):
        return theory
    declared = []
    for (name, arity), slot in inputs.slots.items():
        is_typed = name in theory.signature.strict
        if slot.result in (NUMBER, DATE) and not is_typed and not inputs.is_concluded(name):
            word = theory.signature.words.get(f"{name}/{arity}") or gloss(Name("function", name, arity), "")
            declared.append(replace(word, result=slot.result))
    return Theory([*theory.items, *declared], theory.semantics) if declared else theory


def conclusions(
    formula: Formula, condition: Formula | None = None, denials: bool = True
) -> Iterator[tuple[str, Formula]]:
    """The names that `formula` works out from something else, each with its innermost condition.

    A bound works nothing out, and `A ↔ …` defines A.

    >>> from ifdns_dspy.logic import parse
    >>> [name for name, _ in conclusions(parse("∀x (Adult(x) ↔ age(x) > 17) ∧ (A → fee = 2 ∧ age(bob) > 3)"))]
    ['Adult', 'fee']
    """
    match formula:
        case Implies(left, right):
            yield from conclusions(right, left, denials)
        case Iff(left, right):
            is_reversed = isinstance(right, Atom) and not isinstance(left, Atom | Not | Compare)
            is_reversed |= isinstance(right, Atom) and isinstance(left, Compare) and left.op != "="
            defined, meaning = (right, left) if is_reversed else (left, right)
            yield from conclusions(defined, meaning, denials)
        case ForAll(_, body):
            yield from conclusions(body, condition or And(()), denials)
        case Atom(name) if condition:
            yield name, condition
        case Compare("=", Func(name) | Const(name), right):
            if condition or (children(right) and names_in([right])):
                yield name, condition or And(())
        case Compare() | Exists():
            return
        case Not() if not denials:
            return
        case _:
            for part in children(formula):
                if isinstance(part, Formula):
                    yield from conclusions(part, condition, denials)
