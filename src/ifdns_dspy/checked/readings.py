"""What each sentence, and the question, was read as."""

from collections.abc import Sequence

from ifdns_dspy.checked.question import choices
from ifdns_dspy.checked.translation import clause_label
from ifdns_dspy.evidence.records import Reading, Role
from ifdns_dspy.logic.items import Entry, Item
from ifdns_dspy.logic.query import Query
from ifdns_dspy.pipeline.problem import Problem


def readings_of(items: Sequence[Item], query: Query, problem: Problem) -> list[Reading]:
    readings = [reading_of(item, "premise") for item in items if isinstance(item, Entry) and not item.assumed]
    readings += [reading_of(entry, "given") for entry in (*query.given, *query.supposed)]
    for letter, text in zip(problem.labels, choices(problem), strict=False):
        if modals := query.options.get(letter):
            readings.append(asked(letter, "option", text, "; ".join(f"{mode} {formula}" for mode, formula in modals)))
    if query.claim is not None:
        readings.append(asked("Q", "claim", problem.question, str(query.claim)))
    return readings


def reading_of(entry: Entry, role: Role) -> Reading:
    reading: Reading = {
        "label": str(entry.numbers[0]) if entry.numbers else "Q",
        "role": role,
        "sentences": list(entry.numbers),
        "text": entry.text,
        "formula": None if entry.formula is None else str(entry.formula),
        "status": "failed" if entry.is_open else "no-logic" if entry.no_logic else "passed",
        "findings": list(entry.reasons),
    }
    if clause_label(entry):
        reading["clause"] = entry.label
    if entry.overrides:
        reading["overrides"] = list(entry.overrides)
    return reading


def asked(label: str, role: Role, text: str, formula: str) -> Reading:
    return Reading(label=label, role=role, sentences=[], text=text, formula=formula, status="passed", findings=[])
