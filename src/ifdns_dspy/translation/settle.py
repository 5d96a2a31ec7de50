"""The checks and repairs that need the whole passage."""

from collections import defaultdict
from collections.abc import Sequence

from ifdns_dspy.english.lexicon import NEGATORS, QUANTIFIERS, split_words, word_keys, word_set
from ifdns_dspy.translation import vocabulary
from ifdns_dspy.translation.checks import check_formula, is_latin
from ifdns_dspy.translation.compounds import split_compounds
from ifdns_dspy.translation.exceptions import fold_exceptions
from ifdns_dspy.translation.names import Symbol, symbols, symbols_of
from ifdns_dspy.translation.reading import NO_LOGIC, Finding, Reading

_LOGICAL_WORDS = NEGATORS | QUANTIFIERS | word_set("if unless only except must")

_Names = dict[str, set[frozenset[str]]]  # The keys of each name, filed under one of them.


def settle(readings: Sequence[Reading], word_for_word: bool, known: Sequence[Symbol] = ()) -> list[Reading]:
    """The readings in one vocabulary, with exceptions folded in and every finding of the program attached.

    Readings that are `word_for_word` have had their own, stricter check. A question in the passage states nothing.
    """
    readings = [r.blank() if r.is_premise and r.text.endswith(("?", "？")) else r for r in readings]
    if word_for_word:
        readings = vocabulary.resolve_pronouns(readings)
        readings = vocabulary.merge_variants(readings, known, among_themselves=False)
        readings = split_compounds(vocabulary.merge_measures(readings, known), known)
        readings = vocabulary.add_kinds(readings, known)
    else:
        readings = vocabulary.merge_variants(readings, known, among_themselves=True)
        names: _Names = defaultdict(set)
        for symbol in dict.fromkeys([*known, *symbols_of(reading.formula for reading in readings)]):
            if keys := frozenset(word_keys(symbol.name)):
                names[max(keys)].add(keys)
        one_word_names = frozenset(key for key, filed in names.items() if frozenset([key]) in filed)
        readings = [check_formula(reading, one_word_names) for reading in readings]
        said = frozenset(word_keys(" ".join([*(r.text for r in readings), *(symbol.name for symbol in known)])))
        readings = [_check_grounding(reading, said) for reading in readings]
        readings = [_check_omission(reading, names) for reading in vocabulary.check_usage(readings, known)]
    return [_require_claim(reading) for reading in fold_exceptions(readings)]


def _check_grounding(reading: Reading, said: frozenset[str]) -> Reading:
    """A name may stand for a synonym, but some predicate must be made of words that the passage or question has."""
    if reading.formula is None or reading.findings or reading.plain:
        return reading
    names = symbols(reading.formula)
    predicates = [symbol.name for symbol in names if symbol.kind == "predicate"]
    letters = "".join(split_words(reading.text))
    keys = word_keys(" ".join(predicates))
    is_grounded = any(key in said or (len(key) > 2 and key in letters) for key in keys)
    has_only_relations = all(symbol.arity != 1 for symbol in names if symbol.kind == "predicate")
    is_anchored = any(not said.isdisjoint(word_keys(symbol.name)) for symbol in names)
    if is_grounded or (has_only_relations and is_anchored) or (names and not is_latin(reading.text)):
        return reading
    return reading.faulted(Finding("relevance", "the formula's names are not made of the passage's words"))


def _check_omission(reading: Reading, names: _Names) -> Reading:
    """A sentence does carry logic if it speaks of two things that formulas name, or of one with a logical word."""
    if reading.written.lower() != NO_LOGIC:
        return reading
    keys = set(word_keys(reading.text))
    mentions = sum(name <= keys for key in keys for name in names.get(key, ()))
    if not is_latin(reading.text):  # Its words cannot be told apart, but a name in its script can be found in it.
        own_script = [key for key in names if not is_latin(key)]
        mentions = 2 * (not own_script or any(key in reading.text for key in own_script))
    if mentions + (not _LOGICAL_WORDS.isdisjoint(split_words(reading.text))) >= 2:
        return reading.faulted(Finding("completeness", "the sentence says something about the others' names"))
    return reading


def _require_claim(reading: Reading) -> Reading:
    if reading.is_premise or reading.status != "no-logic":
        return reading
    return reading.faulted(Finding("completeness", "what is asked needs a formula"))
