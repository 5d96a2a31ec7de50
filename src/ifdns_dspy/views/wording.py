"""How an answer opens, in the words that the text and the HTML view share."""

from collections.abc import Sequence
from string import ascii_uppercase

from ifdns_dspy.evidence.records import Answer, ProofStep
from ifdns_dspy.views.readback import Readback

_OBSTACLES = {
    "contradictory": "the sentences, as they were read, contradict each other",
    "timeout": "the solver ran out of time",
    "untranslated": "part of the text is unread or in doubt",
}
_PLAIN_ANSWERS = {"true": "yes", "false": "no", "unknown": "it cannot be told"}
_BY_FAILURE = ("not derivable", "every individual")
_CLOSED_WORLD = "Under these rules, whatever cannot be shown to hold is taken as false."


def standing(answer: Answer) -> str:
    """Which of five kinds of answer it is: "proved", "refuted", "conditional", "guess" or "open"."""
    if answer.basis == "model":
        return "guess"
    if answer.basis == "none" or (answer.verdict == "unknown" and not _is_choice(answer)):
        return "open"
    if answer.basis == "conditional":
        return "conditional"
    return "refuted" if answer.verdict == "false" and not _is_choice(answer) else "proved"


def opening(answer: Answer, options: Sequence[str], readback: Readback) -> str:
    """The answer as a sentence, whose first words tell a proof, a conditional proof, a guess and no answer apart."""
    count = len(answer.assumptions)
    proviso = f"on {count} assumptions" if count > 1 else "on one assumption"
    match standing(answer):
        case "guess":
            chosen = _option(answer, options) or _PLAIN_ANSWERS.get(answer.answer or "", answer.answer)
            lead, claim = "A guess, not proved", chosen
        case "open":
            lead, claim = "Not settled", _obstacle(answer, readback)
        case "conditional":
            lead, claim = _conclusion(answer, options, readback)
            lead += f", but only {proviso}"
        case _:
            lead, claim = _conclusion(answer, options, readback)
    return f"{lead}: {claim}".removesuffix(".") + "."


def _conclusion(answer: Answer, options: Sequence[str], readback: Readback) -> tuple[str, str]:
    if _is_choice(answer) or answer.verdict not in ("true", "false"):
        return "Proved", _option(answer, options) or f"the answer is {answer.answer}"
    if answer.quantity:
        return "Proved", readback.value(answer.quantity, answer.answer or "")
    if answer.verdict == "true":
        return "Yes", readback.claim(holds=True) or "this follows from the text"
    return "No", readback.claim(holds=False) or "the text rules this out"


def _obstacle(answer: Answer, readback: Readback) -> str:
    if answer.verdict in _OBSTACLES:
        return _OBSTACLES[answer.verdict]
    if answer.verdict != "unknown":
        return "the notes say what could change the verdict" if answer.answer else "no answer could be given"
    if _is_choice(answer):
        return "the text does not single out one option"
    if answer.quantity:
        return f"what is known does not fix {readback.quantity(answer.quantity)}"
    claim = readback.claim(holds=True)
    return f"what is known does not decide whether {claim}" if claim else "what is known does not decide it"


def _is_choice(answer: Answer) -> bool:
    return any(reading["role"] == "option" for reading in answer.readings)


def _option(answer: Answer, options: Sequence[str]) -> str:
    texts = {reading["label"]: reading["text"] for reading in answer.readings if reading["role"] == "option"}
    chosen = (texts | dict(zip(ascii_uppercase, options, strict=False))).get(answer.answer or "")
    return f"{answer.answer}) {chosen}" if chosen else ""


def headline(answer: Answer, options: Sequence[str], heading: str) -> str:
    """The answer as a program would look for it, with the text of a chosen option."""
    return "No answer" if answer.answer is None else f"{heading}: {_option(answer, options) or answer.answer}"


def grounds(answer: Answer) -> list[str]:
    """What the answer rests on. A guess is always called one, and so is a proof that needs an assumption."""
    if answer.basis == "model":
        cause = _OBSTACLES.get(answer.verdict or "", "the sentences, as they were read, give none")
        return ["The model's own answer, not proved.", *([f"There is no proof: {cause}."] if answer.verdict else [])]
    if answer.basis == "none":
        return []
    proviso = ""
    if answer.basis == "conditional":
        proviso = f", but only if the {'assumptions hold' if answer.assumptions[1:] else 'assumption holds'}"
    if standing(answer) == "open":
        return [f"The sentences, as they were read, do not settle it{proviso}."]
    by_failure = [_CLOSED_WORLD] if any(step.rule in _BY_FAILURE for step in answer.proof) else []
    if cited := citations(answer.proof):
        return [f"Proved from {cited}{proviso}.", *by_failure]
    if by_failure:
        return [f"Proved by the lack of a rule or fact that says otherwise{proviso}.", *by_failure]
    return [f"Proved{' to be the only option that fits' if _is_choice(answer) else ''}{proviso}."]


def numbered(noun: str, numbers: Sequence[int | str]) -> str:
    """
    >>> numbered("step", [1, 4])
    'steps 1, 4'
    """
    if not numbers:
        return ""
    return f"{noun}{'s' if numbers[1:] else ''} {', '.join(map(str, numbers))}"


def citations(steps: Sequence[ProofStep]) -> str:
    """The document's own labels, and the numbers of the sentences that have none."""
    in_order = sorted(steps, key=lambda step: (not step.sentences, step.sentences))
    labels = list(dict.fromkeys(label for step in in_order for label in step.clauses))
    sentences = sorted({number for step in steps if not step.clauses for number in step.sentences})
    return " and ".join(filter(None, [numbered("clause", labels), numbered("sentence", sentences)]))
