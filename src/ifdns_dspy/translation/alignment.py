"""Matching formulas that come without their sentences to the sentences of a passage."""

from collections.abc import Sequence

from ifdns_dspy.english.lexicon import word_keys
from ifdns_dspy.logic import Formula, conjuncts
from ifdns_dspy.logic.operations import is_literal
from ifdns_dspy.translation.checks import CHECKS, Pairing
from ifdns_dspy.translation.names import symbols


def align(formulas: Sequence[Formula], sentences: Sequence[str]) -> list[int | None]:
    """For each formula, the index of the sentence that it fits best, or None if no sentence has its words.

    A rule takes a sentence for itself; facts may share one.
    """
    keys = [set(word_keys(sentence)) for sentence in sentences]
    candidates = []
    for number, formula in enumerate(formulas):
        names = {key for symbol in symbols(formula) for key in word_keys(symbol.name)}
        for index, sentence in enumerate(sentences):
            if 2 * len(names & keys[index]) > len(names):
                faults = sum(1 for check in CHECKS for _ in check(Pairing(sentence, formula, frozenset())))
                candidates.append((len(names - keys[index]), len(keys[index] - names) + faults, number, index))
    places: list[int | None] = [None] * len(formulas)
    holds_facts: dict[int, bool] = {}
    for _, _, number, index in sorted(candidates):
        is_fact = all(map(is_literal, conjuncts(formulas[number])))
        if places[number] is None and (index not in holds_facts or (is_fact and holds_facts[index])):
            places[number], holds_facts[index] = index, is_fact
    return places
