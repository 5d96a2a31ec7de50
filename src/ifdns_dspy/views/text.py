"""A result as text for a terminal."""

from collections.abc import Sequence

from ifdns_dspy.evidence.records import Answer, Assumption, ProofStep, Reading
from ifdns_dspy.views.terminal import plain
from ifdns_dspy.views.wording import grounds, headline, origin


def terminal_text(answer: Answer, options: Sequence[str] = (), heading: str = "Answer") -> str:
    """The answer, the proof in the user's sentences with the formula under each, and whatever was not read."""
    passed = [reading for reading in answer.readings if reading["status"] == "passed"]
    rests_on_all = answer.basis in ("proof", "conditional") and not answer.proof
    premises = [reading for reading in passed if reading["role"] == "premise" and rests_on_all]
    added = [stage.output for stage in answer.stages if stage.name == "verbalize" and answer.verdict is None]
    sections = {
        "Assumed": [line for each in answer.assumptions for line in _assumption(each)],
        "To find out next": _lines([answer.next_question or ""]),
        "Proof": [line for step in answer.proof for line in _step(step)],
        "Why": _lines(answer.explanation),
        "The sentences were read as": _readings(premises),
        "The facts were read as": _readings([each for each in passed if each["role"] == "given"]),
        "The question was read as": _readings([each for each in passed if each["role"] in ("claim", "option")]),
        "Not translated": _readings([each for each in answer.readings if each["status"] == "failed"]),
        "Added to the passage, in the model's words": _lines(added[0] if added else []),
        "The model's reasoning": _lines((answer.reasoning or "").splitlines()),
        "Notes": _lines(answer.notes),
    }
    blocks = ["\n".join(_lines([headline(answer, options, heading), grounds(answer)]))]
    blocks += ["\n  ".join([f"{title}:", *lines]) for title, lines in sections.items() if lines]
    return "\n\n".join(blocks)


def _assumption(assumption: Assumption) -> list[str]:
    return _entry("-", assumption.wording, [assumption.reason, assumption.formula])


def _step(step: ProofStep) -> list[str]:
    wording = step.wording or step.formula
    below = [step.formula] if wording != step.formula else []
    return _entry(f"{step.number}.", f"{wording}  ({origin(step)})", below)


def _readings(readings: list[Reading]) -> list[str]:
    lines = []
    for reading in readings:
        below = [reading["formula"] or "", *(f"! {finding}" for finding in reading["findings"])]
        lines += _entry(f"[{reading['label']}]", reading["text"], below)
    return lines


def _entry(label: str, text: str, below: list[str]) -> list[str]:
    indent = " " * (len(label) + 1)
    return [*_lines([f"{label} {text}"]), *(indent + line for line in _lines(below))]


def _lines(texts: Sequence[str]) -> list[str]:
    """Each text on one line, so that none can pose as a line of ours."""
    return [plain(" ".join(text.splitlines())) for text in texts if text]
