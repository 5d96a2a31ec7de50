"""The one rule for what may be called proved."""

from collections.abc import Sequence
from typing import NamedTuple

from ifdns_dspy.checked.translation import Translation, place
from ifdns_dspy.english.concerns import Concern
from ifdns_dspy.english.wording import wording
from ifdns_dspy.evidence.records import Assumption, Basis
from ifdns_dspy.logic import Formula, Outcome
from ifdns_dspy.logic.items import Entry, Only


class Standing(NamedTuple):
    """`objections` say why the basis is "none". `notes` name the open lines that do not touch the verdict."""

    basis: Basis
    assumptions: list[Assumption]
    objections: list[str]
    notes: list[str]


def judge(translation: Translation, claim: Formula, given: Sequence[Entry], outcome: Outcome, assume: bool) -> Standing:
    """Whether the solver's `outcome` on the formulas is also a proof about the text that they came from."""
    if translation.objections:
        return Standing("none", [], list(translation.objections), [])
    lines = [*translation.theory.lines, *given]
    assumptions = [_stated(lines[index], translation) for index in outcome.assumptions]
    objections, notes = [], []
    if outcome.verdict == "unknown" or outcome.by_failure:
        objections += translation.strange_words
    else:
        notes += translation.strange_words
    for concern in translation.concerns.about(claim, given, outcome):
        if concern.effect == "harmless":
            notes.append(_worded(concern))
        elif concern.effect == "assumed" and assume and concern.entry:
            assumptions.append(_no_exception(concern.entry, concern.reason))
        else:
            objections.append(_worded(concern))
    gave_up = outcome.verdict == "timeout" or (outcome.verdict == "unknown" and bool(outcome.limit))
    if objections or gave_up or outcome.verdict == "contradictory":
        return Standing("none", [], objections, notes)
    return Standing("conditional" if assumptions else "proof", assumptions, [], notes)


def _stated(line: Entry | Only, translation: Translation) -> Assumption:
    """A link or a closure."""
    if isinstance(line, Only):
        meaning = next((word.meaning for word in translation.words if word.name == line.name), line.name)
        return Assumption(f"The rules give every case in which {meaning}.", f"only {line.name}", line.reason)
    assert line.formula is not None
    return Assumption(f"{wording(line.formula, glosses=translation.glosses)}.", str(line.formula), line.sentence)


def _no_exception(entry: Entry, reason: str) -> Assumption:
    return Assumption(f"{place(entry)} is no exception: {entry.text}", str(entry.formula or ""), f"It {reason}.")


def _worded(concern: Concern) -> str:
    if concern.entry is None:
        return f"{concern.reason[:1].upper()}{concern.reason[1:].removesuffix('.')}."
    return f"{place(concern.entry)} {concern.reason}: {concern.entry.text}"
