"""Stage 4: the decision and its evidence in English. No model is called."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TypeVar

import dspy

from ifdns_dspy.checked.decision import Decision
from ifdns_dspy.checked.ruling import Ruling
from ifdns_dspy.evidence.records import Answer, ProofStep
from ifdns_dspy.logic import Term
from ifdns_dspy.logic.format import spell
from ifdns_dspy.pipeline.problem import Problem

T = TypeVar("T")


class Verbalize(dspy.Module):
    """Gives the `answer`. The output is the wording of each step that the proof derives."""

    def forward(self, problem: Problem, deduced: dspy.Prediction) -> dspy.Prediction:
        symbolized = deduced.symbolized
        declarations = list(map(spell, symbolized.translation.words))
        read = {"translator": symbolized.translator, "readings": symbolized.output, "declarations": declarations}
        answer = replace(worded(deduced.decision), **read)
        derived = [step.wording for step in answer.proof if not step.sentences]
        return dspy.Prediction(answer=answer, clauses=symbolized.clauses, output=derived)


def worded(decision: Decision) -> Answer:
    """A verdict that may not be called proved is withheld, with the reasons."""
    rulings = decision.rulings
    notes = [*decision.notes, *_once(note for ruling in rulings for note in ruling.standing.notes)]
    objections = _once(objection for ruling in rulings for objection in ruling.standing.objections)
    quantity = rulings[0].quantity if rulings else None
    if objections and decision.verdict not in ("contradictory", "timeout"):
        return Answer(None, "none", "untranslated", explanation=objections, quantity=quantity, notes=notes)
    answer = Answer(
        decision.found,
        decision.basis,
        decision.verdict,
        proof=_joined(rulings),
        assumptions=_once(assumption for ruling in rulings for assumption in ruling.assumptions),
        quantity=quantity,
        notes=notes,
    )
    if len(rulings) != 1:
        return replace(answer, explanation=[*decision.reasons, *_once(map(_arrangement, _open(rulings)))])
    (ruling,) = rulings
    explanation = [*decision.reasons, *ruling.explanation]
    lacking = {"missing": ruling.missing, "next_question": ruling.next_question, "needed_by": ruling.needed_by}
    return replace(answer, explanation=explanation, **lacking)


def _joined(rulings: Sequence[Ruling]) -> list[ProofStep]:
    """The proofs one after another. There are several where an option is chosen by ruling out the rest."""
    steps = list(rulings[0].proof) if rulings else []
    for ruling in rulings[1:]:
        shift = len(steps)
        for step in ruling.proof:
            steps.append(replace(step, number=step.number + shift, steps=[number + shift for number in step.steps]))
    return steps


def _open(rulings: Sequence[Ruling]) -> list[Ruling]:
    return [ruling for ruling in rulings if ruling.verdict == "unknown"]


def _arrangement(ruling: Ruling) -> str:
    """A case in which a claim that could be true is so."""
    theory, claim = ruling.translation.theory, ruling.claim
    if theory.semantics != "classical" or isinstance(claim, Term):
        return f"Nothing settles {claim}."
    given = [entry.formula for entry in ruling.given if entry.formula is not None]
    return " ".join(ruling.explained(theory.could(claim, given, ruling.assume)))


def _once(values: Iterable[T]) -> list[T]:
    return list(dict.fromkeys(values))
