"""The reasons for which a verdict on the formulas is not yet a proof about the sentences."""

import re
from collections.abc import Iterator, Sequence

from ifdns_dspy.english.lexicon import NEGATORS, split_words, word_keys, word_set
from ifdns_dspy.logic.operations import is_literal
from ifdns_dspy.translation.exceptions import is_exception
from ifdns_dspy.translation.names import symbols_of
from ifdns_dspy.translation.reading import Reading
from ifdns_dspy.verdicts.decision import Trial
from ifdns_dspy.verdicts.near_misses import near_misses

_LIMITING = NEGATORS | word_set("unless except only but however otherwise until instead")
_EXEMPTING = re.compile(
    r"\b(?:exempt|exclu[ds]|exception|waive|overrid|overrul|supersed|notwithstanding|disqualif|revoke|forfeit|cancel"
    r"|prohibit|forbid|barred|banned|ineligib|denied|los(?:es?|t)\b|repeal|withdrawn|suspend|void\b|false\b|untrue\b)",
    re.I,
)
_FUTURE = re.compile(r" will |\w['’]ll ")
_POINTS_BACK = word_set("this these that such above it they he she rule rules policy")


def doubts(trial: Trial, readings: Sequence[Reading]) -> Iterator[str]:
    """Each reason in a sentence. There are none if the verdict can be called proved."""
    premises = [reading for reading in readings if reading.is_premise]
    rests_on = [trial.claim, *(premises if trial.rests_on_absence else trial.support)]
    for reading in rests_on:
        if reading.findings:
            yield f"{_name(reading)} failed the checks, and the verdict could rest on it."
        elif reading.opaque and trial.rests_on_absence:
            yield f"{_name(reading)} may say more than its formula, and the verdict could rest on that."
    for fact in (reading for reading in trial.support if _FUTURE.search(reading.text)):
        others = (r for r in rests_on if r is not fact and _predicates(r) & _predicates(fact))
        if fact.formula and is_literal(fact.formula) and any("will" not in split_words(other.text) for other in others):
            yield f"{_name(fact)} speaks of the future, and the proof takes it as so already."
    if not trial.rests_on_absence:
        used = {label for reading in rests_on for label in (reading.label, *reading.also)}
        yield from threats(rests_on, [reading for reading in premises if reading.label not in used])
    if trial.outcome.verdict != "contradictory":
        yield from near_misses(trial, prose=not all(reading.plain for reading in rests_on if reading.formula))


def threats(proof: Sequence[Reading], others: Sequence[Reading]) -> Iterator[str]:
    """Sentences outside a proof that could overturn it."""
    proof_text = " ".join(reading.text for reading in proof)
    involved = _keys(proof_text)
    # A sentence can also bring into force another one that denies something in the proof.
    deniers = [_keys(r.text) for r in others if not r.findings and _limits(r.text) and _keys(r.text) & involved]
    triggers = set().union(*deniers) - involved
    for reading in others:
        keys, words = _keys(reading.text), set(split_words(reading.text))
        exempts = any(word.lower() not in proof_text.lower() for word in _EXEMPTING.findall(reading.text))
        if reading.status == "passed" and not reading.opaque:
            # Its formula is among the premises, but no formula ties "exempt from the fee" to "pays the fee".
            if exempts and (keys & _predicate_keys(proof) or words & {"rule", "rules", "policy"}):
                yield f"{_name(reading)} may be an exception to the proof, which its formula does not capture."
            continue
        touches = bool(keys & involved or words & _POINTS_BACK) or is_exception(reading.text) or exempts
        limits = exempts or _limits(reading.text)
        if (limits and touches) or (reading.findings and (keys & triggers or not reading.text.isascii())):
            yield f"{_name(reading)} was not fully translated, and could overturn the proof."


def _limits(text: str) -> bool:
    return not _LIMITING.isdisjoint(split_words(text))


def _keys(text: str) -> set[str]:
    return set(word_keys(text))


def _predicates(reading: Reading) -> set[str]:
    return {symbol.name for symbol in symbols_of([reading.formula]) if symbol.arity}


def _predicate_keys(readings: Sequence[Reading]) -> set[str]:
    return {key for reading in readings for name in _predicates(reading) for key in word_keys(name)}


def _name(reading: Reading) -> str:
    if reading.is_premise:
        return f"Sentence {reading.label}"
    return "The question" if reading.role == "claim" else f"Option {reading.label}"
