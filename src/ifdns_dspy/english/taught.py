"""Wordings that compiling teaches: a sentence and its formula vouch for the sentences that are worded alike."""

import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from ifdns_dspy.english.grammar.rules import Rule
from ifdns_dspy.english.grammar.sentences import read_sentence
from ifdns_dspy.english.grammar.statements import Scope, about
from ifdns_dspy.english.grammar.subjects import X
from ifdns_dspy.english.grammar.tokens import Unread, tokenize
from ifdns_dspy.english.lexicon import FUNCTION_WORDS, normalize, stem
from ifdns_dspy.errors import InputError
from ifdns_dspy.logic.formula import Atom, Const, Implies, Term, Var
from ifdns_dspy.logic.operations import conjoin, conjuncts, strip_universals
from ifdns_dspy.logic.parser import parse

_TOKEN = re.compile(r"[^\W_]+|[^\s.]")
_PERSONAL = {"he": "he", "she": "he", "his": "his", "her": "his", "him": "his", "himself": "self", "herself": "self"}
_PRONOUN = Const("he")


class _Wording(NamedTuple):
    """The `tokens` of a sentence, and its formula in those tokens. The `subject` is a name, "he", or "" for anyone."""

    tokens: tuple[str, ...]
    subject: str
    conditions: tuple[str, ...]
    conclusions: tuple[str, ...]


class TaughtWordings:
    """Only a word that the formula kept may differ: a name for a name, or one content word for another.

    >>> taught = TaughtWordings([("Omar has felt tired all week.", "Tired(omar)")])
    >>> str(taught.read("Ines has felt ill all week.", None).formula), taught.read("Ines has felt ill all day.", None)
    ('Ill(ines)', None)
    """

    def __init__(self, pairs: Iterable[tuple[str, str]] = ()) -> None:
        self._by_length: dict[int, list[_Wording]] = defaultdict(list)
        for sentence, formula in pairs:
            self.add(sentence, formula)

    def add(self, sentence: str, formula: str) -> bool:
        """Whether the pair teaches a wording that is new and that the reader lacks."""
        wording = _wording(sentence, formula)
        if wording is None:
            return False
        meant = _rule(wording, {}, _PRONOUN)
        if _is_same(meant, self.read(sentence, _PRONOUN) or _read_unaided(sentence)):
            return False
        self._by_length[len(wording.tokens)].append(wording)
        return True

    def read(self, sentence: str, referent: Term | None) -> Rule | None:
        """What the nearest wording says of `sentence`. `referent` is whoever "he" or "she" would mean."""
        tokens = _tokens(sentence)
        fitting = []
        for wording in self._by_length.get(len(tokens), ()):
            changes = _changes(wording, tokens)
            if changes is not None and (referent or wording.subject != "he"):
                fitting.append((len(changes), len(fitting), _rule(wording, changes, referent or _PRONOUN)))
        return min(fitting)[2] if fitting else None


def _tokens(sentence: str) -> tuple[str, ...]:
    return tuple(_PERSONAL.get(token.lower()) or token for token in _TOKEN.findall(normalize(sentence)))


def _wording(sentence: str, text: str) -> _Wording | None:
    """Facts about one individual, or a plain rule, where each name is one word of the sentence.

    There must be no negation, under which dropping a word says more: "not a wild horse" is not "not wild".
    """
    try:
        _, body = strip_universals(parse(text))
    except InputError:
        return None
    sides = [conjuncts(body.left), conjuncts(body.right)] if isinstance(body, Implies) else [[], conjuncts(body)]
    atoms = [[part for part in side if isinstance(part, Atom)] for side in sides]
    tokens = _tokens(sentence)
    stems = {stem(token.lower()) for token in tokens}
    if atoms != sides or not all(stem(atom.name.lower()) in stems for side in atoms for atom in side):
        return None
    match list({atom.args for side in atoms for atom in side}):
        case [(Var(),)] if sides[0]:
            subject = ""
        case [(Const(name),)] if not sides[0] and name.lower() in map(str.lower, tokens):
            subject = name.lower()
        case [(Const(),)] if not sides[0] and not set(_PERSONAL.values()).isdisjoint(tokens):
            subject = "he"
        case _:
            return None
    conditions, conclusions = (tuple(atom.name.lower() for atom in side) for side in atoms)
    return _Wording(tokens, subject, conditions, conclusions)


def _changes(wording: _Wording, tokens: tuple[str, ...]) -> dict[str, str] | None:
    kept = (wording.subject, *wording.conditions, *wording.conclusions)
    changes: dict[str, str] = {}
    for old, new in zip(wording.tokens, tokens, strict=True):
        if old.lower() not in kept:
            if old != new:
                return None
        elif changes.setdefault(old.lower(), new.lower()) != new.lower() or old != new and not _may_replace(old, new):
            return None
    return {old: new for old, new in changes.items() if old != new}


def _may_replace(old: str, new: str) -> bool:
    return new.isalpha() and old.istitle() == new.istitle() and FUNCTION_WORDS.isdisjoint([old.lower(), new.lower()])


def _rule(wording: _Wording, changes: dict[str, str], referent: Term) -> Rule:
    named = Const(changes.get(wording.subject, wording.subject))
    term = {"": X, "he": referent}.get(wording.subject, named)

    def atoms(words: tuple[str, ...]) -> tuple[Atom, ...]:
        return tuple(Atom(changes.get(word, word).title(), (term,)) for word in words)

    return Rule(atoms(wording.conditions), conjoin(atoms(wording.conclusions)), is_general=not wording.subject)


def _read_unaided(sentence: str) -> Rule | None:
    with suppress(Unread):
        rules = read_sentence(tokenize(sentence), Scope(is_literal=True, before=[about(_PRONOUN)])).rules
        return rules[0] if len(rules) == 1 else None
    return None


def _is_same(rule: Rule, other: Rule | None) -> bool:
    if other is None or set(rule.conditions) != set(other.conditions):
        return False
    return set(conjuncts(rule.conclusion)) == set(conjuncts(other.conclusion))
