"""From a text to a rulebook, through the Extract and Symbolize stages of `CheckedIFDNS`."""

import functools
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import dspy

from ifdns_dspy.documents.limits import MAX_SENTENCES
from ifdns_dspy.english.lexicon import split_words
from ifdns_dspy.errors import InputError
from ifdns_dspy.logic import conjoin, conjuncts
from ifdns_dspy.logic.items import Entry
from ifdns_dspy.logic.operations import conclusion_of
from ifdns_dspy.models.usage import metered
from ifdns_dspy.pipeline.problem import Problem
from ifdns_dspy.pipeline.program import Pipeline, progress
from ifdns_dspy.rulebook.book import Rulebook
from ifdns_dspy.rulebook.revision import Revision
from ifdns_dspy.translation.exceptions import RULE_APPLIES, SAME_AS_BEFORE, fold_exceptions, is_exception
from ifdns_dspy.translation.names import symbols_of
from ifdns_dspy.translation.reading import Finding, Reading
from ifdns_dspy.verdicts.doubts import threats
from ifdns_dspy.verdicts.query import Query

_OPAQUE = "the formula may say less than the sentence, whose wording is loose or hides a logical word in a name"
_EXEMPTION = "it may be an exception to another rule; if so, add it to that rule's conditions"
_EDITED_RULE = "it is an exception to a line that you edited, which was left as it is; take it in there with @also"


class Formalized(NamedTuple):
    """`translated` counts the sentences that were read in this run."""

    book: Rulebook
    translated: int
    usage: dict[str, Any]


def formalize(text: str, previous: Rulebook, semantics: str | None, program: Pipeline) -> Formalized:
    """Bring `previous`, which may be empty, up to date with `text`. `program` is a `CheckedIFDNS`."""
    problem = Problem.of(text, "?", semantics=semantics or previous.semantics)
    sentences = [sentence for sentence in program.extract(problem).sentences if sentence.text]
    if not sentences:
        raise InputError("the text has no sentences")
    previous = Rulebook(previous.items, problem.semantics, previous.name)
    revision = Revision(previous, sentences)
    standing = Rulebook(revision.standing(), name=previous.name).under(problem.semantics)
    fixed = [Reading("0", "", formula=formula, plain=True) for formula in standing.theory.premises]
    # Symbolize leaves headings blank. Blanking the unchanged sentences too keeps each next to its true neighbours.
    numbered = [
        replace(sentence, number=place + 1, heading=sentence.heading or place not in revision.stale)
        for place, sentence in enumerate(sentences)
    ]
    count = sum(not sentence.heading for sentence in numbered)
    progress.info("translating %d of %d sentences", count, sum(not sentence.heading for sentence in sentences))
    with metered() as usage:
        extracted = dspy.Prediction(sentences=numbered, query=Query("open"), fixed=fixed)
        symbolized = program.symbolize(replace(problem, question=""), extracted)
    readings = symbolized.assessment.decision.readings[len(fixed) :]
    for doubt in symbolized.assessment.doubts:  # The second look failed, so what needed one is unchecked.
        readings = [r.faulted(Finding("clarity", doubt)) if r.formula and not r.plain else r for r in readings]
    items = revision.apply(_entries(revision, readings), text)
    return Formalized(Rulebook(items, name=previous.name), count, usage)


def _entries(revision: Revision, translated: Sequence[Reading]) -> dict[int, Entry | None]:
    """The new line of each sentence that gets one, by its place."""
    before = [r if place in revision.stale else _standing(revision, place) for place, r in enumerate(translated)]
    readings = _fold_across(before, revision.stale)
    changed = [place for place, r in enumerate(readings) if place in revision.stale or r != before[place]]
    edited = [place for place in changed if revision.is_edited(place)]
    not_taken_in = {
        number - 1
        for place in edited
        for number in readings[place].numbers[1:]
        if all(readings[number - 1].text not in entry.also for entry in revision.entries_of(place))
    }
    entries = {place: _entry(readings[place], readings) for place in changed if place not in edited}
    for place, entry in entries.items():
        rule = next((r for r in readings if readings[place].label in r.also), None)
        if place in not_taken_in:
            entries[place] = Entry(None, readings[place].text, reasons=(_EDITED_RULE,))
        elif entry and rule and rule.findings and readings[place].also:  # It borrows that rule's conclusion.
            entries[place] = replace(entry, formula=None, draft=str(entry.formula), reasons=("its rule failed",))
    return entries


def _standing(revision: Revision, place: int) -> Reading:
    """An unchanged sentence with the formula that it has in the rulebook."""
    entry = next(iter(revision.entries_of(place)), Entry(None))
    also = tuple(str(revision.texts.index(text) + 1) for text in entry.also if text in revision.texts)
    return Reading(str(place + 1), revision.texts[place], formula=entry.formula, also=also)


def _fold_across(readings: Sequence[Reading], stale: set[int]) -> list[Reading]:
    """Fold the exceptions that Symbolize could not, because it saw only one of the exception and its rule."""
    readings = list(readings)
    taken_in = {label for reading in readings for label in reading.also}
    for place, reading in enumerate(readings):
        if reading.label in taken_in or not is_exception(reading.text):
            continue
        # Without their text, the earlier exceptions are not folded a second time.
        folded = fold_exceptions([*(replace(earlier, text="") for earlier in readings[:place]), reading])
        for target, rule in enumerate(folded[:place]):
            if reading.label in rule.also and (target in stale or place in stale) and not _only_limits(reading):
                readings[target] = replace(readings[target], formula=rule.formula, also=rule.also)
    return readings


def _only_limits(reading: Reading) -> bool:
    """Whether the sentence says only that a rule does not apply, which that rule's formula now says."""
    return any(symbol.name in (RULE_APPLIES, SAME_AS_BEFORE) for symbol in symbols_of([reading.formula]))


def _entry(reading: Reading, readings: Sequence[Reading]) -> Entry | None:
    also = tuple(readings[number - 1].text for number in reading.numbers[1:])
    if reading.findings:
        reasons = tuple(dict.fromkeys(finding.message for finding in reading.findings))
        return Entry(None, reading.text, also, "" if _only_limits(reading) else str(reading.formula or ""), reasons)
    if reading.formula is None:
        return Entry(None, reading.text, no_logic=True)
    if _only_limits(reading):
        return None
    parts = [readings[number - 1] for number in reading.numbers]
    if failed := [part for part in parts if part.findings]:
        return Entry(None, reading.text, also, str(reading.formula), (f"it takes in a failed line: {failed[0].text}",))
    if any(part.opaque for part in parts):
        return Entry(reading.formula, reading.text, also, doubts=(_OPAQUE,))
    return Entry(reading.formula, reading.text, also, doubts=(_EXEMPTION,) if _exempts(reading, readings) else ())


def _exempts(reading: Reading, readings: Sequence[Reading]) -> bool:
    """Whether it concludes something like "exempt from the fee", where another rule concludes "pays the fee"."""
    own = _conclusion(reading)
    if not any(threats([replace(own, text="")], [own])):  # It has no such word, so no rule need be tried.
        return False
    others = (rule for rule in readings if rule.formula and rule is not reading and reading.label not in rule.also)
    return any(any(threats([_conclusion(rule)], [own])) for rule in others)


@functools.lru_cache(maxsize=MAX_SENTENCES)
def _conclusion(reading: Reading) -> Reading:
    formula = conjoin(map(conclusion_of, conjuncts(reading.formula) if reading.formula else ()))
    return Reading(reading.label, " ".join(split_words(str(formula))), formula=formula)
