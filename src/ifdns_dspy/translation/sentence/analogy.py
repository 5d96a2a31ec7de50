"""Learning from sentences whose formulas are known, as a training file's or a teacher model's are."""

import functools
import itertools
from collections.abc import Container, Sequence
from contextlib import suppress

from ifdns_dspy.english.lexicon import (
    FUNCTION_WORDS,
    may_be_verb,
    normalize,
    split_words,
    stem,
    word_classes,
    word_keys,
)
from ifdns_dspy.errors import InputError
from ifdns_dspy.logic import Atom, Const, Formula, Implies, Var, conjuncts, parse, prove, subformulas
from ifdns_dspy.logic.operations import strip_universals
from ifdns_dspy.translation.names import rename, symbols
from ifdns_dspy.translation.reading import Misreading
from ifdns_dspy.translation.sentence.demos import Pair
from ifdns_dspy.translation.sentence.notation import CLAUSE, read_notation
from ifdns_dspy.translation.sentence.outline import TOKEN
from ifdns_dspy.translation.sentence.verify import verifier

_MOST_READINGS_TRIED = 50
_PERSONAL = {"he": "he", "she": "he", "his": "his", "her": "his", "him": "his", "himself": "self", "herself": "self"}


@functools.lru_cache(maxsize=1 << 13)
def reading_for(sentence: str, formula_text: str) -> str | None:
    """The bracket reading of `sentence` that means the formula, or else one made of the formula's own words."""
    try:
        formula = parse(formula_text)
    except InputError:
        return None
    for reading in itertools.islice(verifier(normalize(sentence)).acceptable(), _MOST_READINGS_TRIED):
        with suppress(Misreading):
            if equivalent(read_notation(reading).formula, formula):
                return reading
    return _spell_out(sentence, formula)


def equivalent(ours: Formula, theirs: Formula) -> bool:
    """Whether two formulas say the same, once names made of the same words are identified."""
    by_keys = {(s.kind, s.arity, frozenset(word_keys(s.name))): s.name for s in symbols(theirs)}
    ours = rename(
        ours, {s: by_keys.get((s.kind, s.arity, frozenset(word_keys(s.name))), s.name) for s in symbols(ours)}
    )
    if set(symbols(ours)) != set(symbols(theirs)):
        return False
    return ours == theirs or prove([ours], theirs).verdict == prove([theirs], ours).verdict == "true"


def _spell_out(sentence: str, formula: Formula) -> str | None:
    """Facts about one individual, or a plain rule about x, where each name is one word of the sentence.

    There must be no negation, under which dropping a word says more: "not a wild horse" is not "not wild".
    """
    _, body = strip_universals(formula)
    sides = [conjuncts(side) for side in ([body.left, body.right] if isinstance(body, Implies) else [body])]
    stems = [stem(word) for word in split_words(sentence)]
    if not all(isinstance(part, Atom) and _is_quality(part.name, stems) for side in sides for part in side):
        return None
    match list({part.args for part in subformulas(body) if isinstance(part, Atom)}):
        case [(Var(),)] if len(sides) == 2:
            subject = "x"
        case [(Const(name),)] if len(sides) == 1 and stem(name.lower()) in stems:
            subject = name.capitalize()
        case [(Const(),)] if len(sides) == 1 and not _PERSONAL.keys().isdisjoint(split_words(sentence)):
            subject = "he"  # Whoever the sentence before is about.
        case _:
            return None

    def phrases(side: Sequence[Formula]) -> str:
        names = [part.name.lower() for part in side if isinstance(part, Atom)]
        return "] and [".join(f"is {name}" for name in sorted(names, key=lambda name: stems.index(stem(name))))

    return f"{'if ' * (subject == 'x')}[{subject}: {'] then ['.join(map(phrases, sides))}]"


def _is_quality(name: str, stems: Container[str]) -> bool:
    """Whether "is" and the name make a phrase, and the sentence has the word."""
    word = name.lower()
    return stem(word) in stems and ("ADJ" in word_classes(word) or not may_be_verb(word))


class Analogies:
    """Demos that leave out words of their sentence. Each vouches for sentences that differ only in the words it kept.

    From "Omar has felt tired all week" read as [Omar: is tired], "Ines has felt ill all week" may be [Ines: is ill].
    """

    def __init__(self, pairs: Sequence[Pair] = ()) -> None:
        self._by_length: dict[int, list[tuple[list[str], Pair]]] = {}
        for pair in pairs:
            self.add(pair)

    def add(self, pair: Pair) -> bool:
        """Take in a demo, unless its reading is word for word and so needs no vouching."""
        if _passes_unaided(*pair):
            return False
        tokens = _tokens(pair[0])
        self._by_length.setdefault(len(tokens), []).append((tokens, pair))
        return True

    def of(self, sentence: str) -> list[tuple[Pair, str]]:
        """The demos that fit `sentence` with the fewest changes, each with the reading that it vouches for."""
        tokens = _tokens(sentence)
        fitting: dict[int, list[tuple[Pair, str]]] = {}
        for theirs, pair in self._by_length.get(len(tokens), ()):
            changes = {old: new for old, new in zip(theirs, tokens, strict=True) if old != new}
            if [changes.get(word, word) for word in theirs] == tokens and _may_change(pair[1], changes):
                reading = TOKEN.sub(lambda word, changes=changes: changes.get(word[0], word[0]), pair[1])
                fitting.setdefault(len(changes), []).append((pair, reading))
        return fitting[min(fitting)] if fitting else []


def _may_change(reading: str, changes: dict[str, str]) -> bool:
    """Only a word that the reading kept may change: a name for a name, or one content word for another."""
    kept = {word for clause in CLAUSE.finditer(reading) for word in f"{clause['subject']} {clause['phrase']}".split()}
    return all(
        old in kept
        and new.isalpha()
        and FUNCTION_WORDS.isdisjoint([old.lower(), new.lower()])
        and old.istitle() == new.istitle()
        for old, new in changes.items()
    )


@functools.lru_cache(maxsize=1 << 13)
def _passes_unaided(sentence: str, reading: str) -> bool:
    with suppress(Misreading):
        return bool(verifier(sentence).accept(reading))
    return False


def _tokens(sentence: str) -> list[str]:
    return [_PERSONAL.get(token.lower()) or token for token in TOKEN.findall(sentence.replace("'s ", " s "))]
