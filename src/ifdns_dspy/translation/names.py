"""The symbols of a formula, and the words that their names are made of."""

import functools
from collections.abc import Iterable, Iterator, Mapping
from typing import Literal, NamedTuple

from ifdns_dspy.english.lexicon import ARTICLES, HAVE, MODALS, singular, split_words, word_classes
from ifdns_dspy.logic import Arith, Atom, Compare, Const, Formula, Func, Term, map_atoms, subformulas, subterms
from ifdns_dspy.translation.reading import ANSWER


class Symbol(NamedTuple):
    kind: Literal["predicate", "function", "constant"]
    name: str
    arity: int

    def __str__(self) -> str:
        return f"{self.name}({', '.join('xyzuvw'[: self.arity])})" if self.arity else self.name


@functools.lru_cache(maxsize=1 << 13)
def symbols(formula: Formula) -> tuple[Symbol, ...]:
    """Each symbol once, predicates first."""
    found = [Symbol("predicate", part.name, len(part.args)) for part in subformulas(formula) if isinstance(part, Atom)]
    for term in subterms(formula):
        if isinstance(term, Func):
            found.append(Symbol("function", term.name, len(term.args)))
        elif isinstance(term, Const) and term.name != ANSWER:
            found.append(Symbol("constant", term.name, 0))
    return tuple(dict.fromkeys(found))


def symbols_of(formulas: Iterable[Formula | None]) -> Iterator[Symbol]:
    return (symbol for formula in formulas if formula is not None for symbol in symbols(formula))


@functools.lru_cache(maxsize=1 << 13)
def spelling_key(name: str) -> str:
    """Equal for names that differ only in case, separators, articles, a leading "is", or number.

    >>> spelling_key("IsPrimeNumbers") == spelling_key("prime_number")
    True
    """
    words = split_words(name)
    kept = [word for word in words[words[:1] in (["is"], ["are"]) :] if word not in ARTICLES or word == words[-1]]
    marks = "".join(character for character in name if character in "+#")
    return " ".join(map(singular, kept or words)) + marks


def is_noun(name: str, may_be_adjective: bool = False) -> bool:
    """Whether a predicate names a kind, as GoldMember does and neither Green nor PaysFee."""
    first, *_, last = split_words(name) * 2 or ["", ""]
    is_verb_phrase = first in MODALS | HAVE or (first.endswith("s") and "VERB" in word_classes(first))
    classes = word_classes(last)
    return not is_verb_phrase and "NOUN" in classes and (may_be_adjective or last not in classes.get("ADJ", ()))


def rename(formula: Formula, names: Mapping[Symbol, str]) -> Formula:
    def term(old: Term) -> Term:
        match old:
            case Const(name):
                return Const(names.get(Symbol("constant", name, 0), name))
            case Func(name, args):
                return Func(names.get(Symbol("function", name, len(args)), name), tuple(map(term, args)))
            case Arith(op, left, right):
                return Arith(op, term(left), term(right))
        return old

    def atom(old: Atom | Compare) -> Formula:
        if isinstance(old, Compare):
            return Compare(old.op, term(old.left), term(old.right))
        return Atom(names.get(Symbol("predicate", old.name, len(old.args)), old.name), tuple(map(term, old.args)))

    return formula if names.keys().isdisjoint(symbols(formula)) else map_atoms(formula, atom)
