"""The phrases that the text and the HTML view share."""

from collections.abc import Sequence
from string import ascii_uppercase

from ifdns_dspy.evidence.records import Answer, ProofStep

_VERDICTS = {
    "unknown": "The sentences, as they were read, do not settle it.",
    "contradictory": "The sentences, as they were read, contradict each other.",
    "timeout": "The solver ran out of time.",
    "untranslated": "The text could not all be turned into logic.",
}


def headline(answer: Answer, options: Sequence[str], heading: str) -> str:
    """The answer, with the text of a chosen option."""
    if answer.answer is None:
        return "No answer"
    chosen = dict(zip(ascii_uppercase, options, strict=False)).get(answer.answer)
    return f"{heading}: {answer.answer}" + (f") {chosen}" if chosen else "")


def grounds(answer: Answer) -> str:
    """What the answer rests on. A guess is always called one, and so is a proof that needs an assumption."""
    verdict = _VERDICTS.get(answer.verdict or "", "")
    if answer.basis == "model":
        return f"The model's own answer, not proved. {verdict}".strip()
    if answer.basis == "none" or (verdict and not answer.proof):
        return verdict
    cited = _citations(answer.proof)
    proved = f"Proved from {cited}" if cited else "Proved"
    if answer.basis == "conditional":
        return f"{proved}, but only if the {'assumptions hold' if answer.assumptions[1:] else 'assumption holds'}."
    return f"{proved}."


def origin(step: ProofStep) -> str:
    """Where a step of a proof comes from."""
    sources = list(filter(None, [_citations([step]), numbered("step", step.steps)]))
    if step.rule == "premise" and sources:
        return ", ".join(sources)
    return f"{step.rule}, from {' and '.join(sources)}" if sources else step.rule


def numbered(noun: str, numbers: Sequence[int | str]) -> str:
    """
    >>> numbered("step", [1, 4])
    'steps 1, 4'
    """
    if not numbers:
        return ""
    return f"{noun}{'s' if numbers[1:] else ''} {', '.join(map(str, numbers))}"


def _citations(steps: Sequence[ProofStep]) -> str:
    """The document's own labels, and the numbers of the sentences that have none."""
    in_order = sorted(steps, key=lambda step: step.sentences)
    labels = list(dict.fromkeys(label for step in in_order for label in step.clauses))
    sentences = sorted({number for step in steps if not step.clauses for number in step.sentences})
    return " and ".join(filter(None, [numbered("clause", labels), numbered("sentence", sentences)]))
