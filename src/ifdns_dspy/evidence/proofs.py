"""Proofs for people: steps that cite sentences."""

from collections.abc import Mapping, Sequence

from ifdns_dspy.english.wording import English, Glosses
from ifdns_dspy.evidence.records import ProofStep
from ifdns_dspy.logic import Outcome

Sources = Sequence[tuple[int | None, str]]


def cite(
    outcome: Outcome, sentences: Sequence[Sources] | Mapping[int, Sources], glosses: Glosses | None = None
) -> list[ProofStep]:
    """The proof in `outcome`. `sentences[i]` holds the (number, text) pairs that premise i came from.

    A premise is worded by its sentences. One with no numbered sentence is a "given".
    """
    text = " ".join(text for premise in outcome.support for _, text in sentences[premise])
    english = English(text, glosses or {})
    steps = []
    for number, step in enumerate(outcome.proof, 1):
        sources = [] if step.premise is None else sentences[step.premise]
        numbers = [sentence for sentence, _ in sources if sentence is not None]
        words = " ".join(text for _, text in sources if text) or english.sentence(step.formula) + "."
        rule = "given" if step.rule == "premise" and not numbers else step.rule
        steps.append(ProofStep(number, str(step.formula), words, rule, numbers, [each + 1 for each in step.parents]))
    return steps
