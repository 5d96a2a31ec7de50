"""Telling from a sentence's wording on which side of an implication its parts belong."""

import re
from collections.abc import Iterator

from ifdns_dspy.english.lexicon import NEGATORS, PREPOSITIONS, split_words, word_keys, word_set
from ifdns_dspy.logic import And, Atom, Exists, ForAll, Formula, Iff, Implies, Not, Or, Xor

BOTH_WAYS = re.compile(r"\b(?:and only (?:if|when)|iff|vice versa|exactly (?:if|when)|just in case|otherwise|else)\b")

_CONDITION = re.compile(
    r"\b(?<!even )(?<!as )(?P<cue>only (?:\w+ ){0,4}?(?:if|when)|unless|except (?:if|when)|if|whenever|when"
    r"|as long as|provided(?= that)) (?P<clause>.+?)(?=,? then\b|,|;| unless | except | but | if |$)"
)
_UNCLEAR_SIGN = word_set("no none neither nor without either both all every only")
_REORDERS = PREPOSITIONS | word_set("if when whenever unless only because except no required necessary needed so")


def misplaced(lower: str, formula: Formula, word_for_word: bool) -> str | None:
    """The cue ("if", "only if", "unless"...) whose clause the formula has the wrong way round, if the wording shows.

    What follows "if" must count against the formula, as a condition does, and what follows "only if" or "unless" for
    it. That holds for a contrapositive or a disjunction as well.

    >>> from ifdns_dspy.logic import parse
    >>> misplaced("ann dives only if she swims", parse("Swims(ann) → Dives(ann)"), True)
    'only if'
    """
    if BOTH_WAYS.search(lower):
        return None
    signs: dict[Atom, set[bool]] = {}
    for atom, sign in _polarities(formula, True):
        signs.setdefault(atom, set()).add(sign)
    for cue, clause, wanted, elsewhere in _clauses(lower, word_for_word):
        if not _UNCLEAR_SIGN.isdisjoint(split_words(clause)) or re.search(r"\bnot\b.*\b(?:and|or)\b", clause):
            continue
        votes = [
            (wanted == NEGATORS.isdisjoint(split_words(piece))) in signs[atom]
            for piece in re.split(r"\b(?:and|or)\b", clause)
            for atom in signs
            if _is_about(atom, set(word_keys(piece)), elsewhere)
        ]
        if 2 * sum(votes) < len(votes):
            return cue
    return None


def has_condition(lower: str) -> bool:
    return any(match["cue"].endswith(("if", "unless")) for match in _CONDITION.finditer(lower))


def _clauses(lower: str, word_for_word: bool) -> Iterator[tuple[str, str, bool, set[str]]]:
    """Each cue, its clause, whether that counts for the formula, and the keys of the rest of the sentence."""
    matches = list(_CONDITION.finditer(lower))
    for match in matches:
        cue, rest = match["cue"], f"{lower[: match.start('clause')]} {lower[match.end() :]}"
        is_exception = cue.startswith(("unless", "except"))
        if (len(matches) == 1 or is_exception) and ("only" not in rest or cue.startswith("only") or is_exception):
            wanted = is_exception or cue.startswith("only")
            yield re.sub(r" .* ", " ", cue), match["clause"], wanted, set(word_keys(rest))
    words = split_words(lower)
    first = next((index for index, word in enumerate(words) if word_keys(word)), None)
    if matches or first is None or NEGATORS.intersection(words[: first + 1]):
        return
    rest = set(word_keys(" ".join(words[first + 1 :])))
    if words[0] == "only":
        yield "only", words[first], True, rest
    elif word_for_word and _REORDERS.isdisjoint(words) and not {"is", "are"}.isdisjoint(words):
        yield words[first], words[first], False, rest


def _is_about(atom: Atom, piece: set[str], elsewhere: set[str]) -> bool:
    keys = set(word_keys(atom.name))
    return bool(keys & piece - elsewhere) and keys.isdisjoint(elsewhere - piece) and not _is_denial(atom)


def _is_denial(atom: Atom) -> bool:
    return not NEGATORS.isdisjoint(split_words(atom.name))


def _polarities(formula: Formula, sign: bool) -> Iterator[tuple[Atom, bool]]:
    """Each atom, and whether its being true helps to make the formula true."""
    match formula:
        case Atom():
            yield formula, sign
        case Not(body):
            yield from _polarities(body, not sign)
        case ForAll(_, body) | Exists(_, body):
            yield from _polarities(body, sign)
        case And(parts) | Or(parts):
            for part in parts:
                yield from _polarities(part, sign)
        case Implies(left, right):
            yield from _polarities(left, not sign)
            yield from _polarities(right, sign)
        case Iff(left, right) | Xor(left, right):
            for atom, _ in _polarities(And((left, right)), sign):
                yield from ((atom, True), (atom, False))
