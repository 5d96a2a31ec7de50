"""Proofs for people: steps that cite sentences."""

from collections.abc import Mapping, Sequence

from ifdns_dspy.english.wording import English, Glosses
from ifdns_dspy.evidence.records import ProofStep
from ifdns_dspy.logic import Compare, Outcome, Step

Sources = Sequence[tuple[int | None, str]]


def cite(
    outcome: Outcome, sentences: Sequence[Sources] | Mapping[int, Sources], glosses: Glosses | None = None
) -> list[ProofStep]:
    """The proof in `outcome`. `sentences[i]` holds the (number, text) pairs that premise i came from.

    A premise is worded by its sentences. One with no numbered sentence is a "given". A calculation shows its figures.
    """
    text = " ".join(text for premise in outcome.support for _, text in sentences[premise])
    english = English(text, glosses or {})
    steps = []
    for number, step in enumerate(outcome.proof, 1):
        sources = [] if step.premise is None else sentences[step.premise]
        numbers = [sentence for sentence, _ in sources if sentence is not None]
        words = " ".join(text for _, text in sources if text) or _words(step, outcome.proof, english) + "."
        rule = "given" if step.rule == "premise" and not numbers else step.rule
        steps.append(ProofStep(number, str(step.formula), words, rule, numbers, [each + 1 for each in step.parents]))
    return steps


def _words(step: Step, proof: list[Step], english: English) -> str:
    if step.rule == "overridden":
        loser, winner = (_clause(parent, proof) for parent in step.parents[:2])
        winner = "its own exception" if winner == loser else winner
        return f"{loser[0].upper()}{loser[1:]} gives way to {winner}"
    words = english.sentence(step.formula)
    if step.working is not None and isinstance(step.formula, Compare):
        return f"{words}: {english.term(step.working)}"
    return f"{words}, as no rule for it applies" if step.rule == "no rule applies" else words


def _clause(place: int, proof: list[Step]) -> str:
    return f"clause {proof[place].label}" if proof[place].label else f"the rule in step {place + 1}"
