"""A result as text for a terminal."""

from collections.abc import Sequence

from ifdns_dspy.views.terminal import plain
from ifdns_dspy.views.wording import Json, grounds, headline, origin

_ASKED = ("claim", "option")


def terminal_text(result: Json) -> str:
    """The answer, the proof in the user's sentences with the formula under each, and whatever was not used."""
    readings = result.get("readings") or []
    passed = [reading for reading in readings if reading["status"] == "passed"]
    asked = [reading for reading in passed if reading["role"] in _ASKED]
    premises = [reading for reading in passed if reading["role"] == "premise"]
    rests_on_all = result.get("basis") == "proof" and not result["proof"]
    outputs = {stage["name"]: stage["output"] for stage in result.get("stages") or []}
    sections = {
        "Proof": [line for step in result["proof"] for line in _step(step)],
        "Why": _lines(result.get("explanation")),
        "The sentences were read as": _readings(premises if rests_on_all else []),
        "The facts were read as": _readings([reading for reading in passed if reading["role"] == "given"]),
        "The question was read as": _readings(asked),
        "Not translated": _readings([reading for reading in readings if reading["status"] == "failed"]),
        "No logic was found in": _readings([reading for reading in readings if reading["status"] == "no-logic"]),
        "Added to the passage, in the model's words": _lines(None if readings else outputs.get("verbalize")),
        "The model's reasoning": _lines((result.get("reasoning") or "").splitlines()),
        "Notes": _lines(result.get("notes")),
    }
    blocks = ["\n".join(_lines([headline(result), grounds(result)]))]
    blocks += ["\n  ".join([f"{title}:", *lines]) for title, lines in sections.items() if lines]
    return "\n\n".join(blocks)


def _step(step: Json) -> list[str]:
    wording = step["wording"] or step["formula"]
    below = [step["formula"]] if wording != step["formula"] else []
    return _entry(f"{step['number']}.", f"{wording}  ({origin(step)})", below)


def _readings(readings: list[Json]) -> list[str]:
    lines = []
    for reading in readings:
        below = [reading["formula"], *(f"! {finding}" for finding in reading["findings"])]
        lines += _entry(f"[{reading['label']}]", reading["text"], below)
    return lines


def _entry(label: str, text: str, below: list[str]) -> list[str]:
    indent = " " * (len(label) + 1)
    return [*_lines([f"{label} {text}"]), *(indent + line for line in _lines(below))]


def _lines(texts: Sequence[str] | None) -> list[str]:
    """Each text on one line, so that none can pose as a line of ours."""
    return [plain(" ".join(text.splitlines())) for text in texts or [] if text]
