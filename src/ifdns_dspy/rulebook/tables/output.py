"""The results for a table, as CSV or JSON."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple, TextIO

from ifdns_dspy.checked.ruling import json_value
from ifdns_dspy.checked.translation import clause_label
from ifdns_dspy.rulebook.tables.figures import EXACT, as_decimal
from ifdns_dspy.rulebook.tables.sharing import Decision
from ifdns_dspy.views.terminal import plain, spreadsheet_cell

_COLUMNS = ["verdict", "settled", "lines", "rules", "basis", "clauses", "assumptions"]
_PLAIN_LABELS = re.compile(r"[\w .#'/:()-]*")


class Results(NamedTuple):
    """For each row of a batch."""

    labels: Sequence[str]
    decisions: Sequence[Decision]
    values: Sequence[Any]


def as_json(label: str, decision: Decision, value: Any) -> dict[str, Any]:
    value = Fraction(value) if isinstance(value, Decimal | int) else value
    return {
        "case": label,
        "verdict": decision.verdict,
        "settled": decision.settled,
        "basis": decision.basis,
        "value": json_value(value),
        "exact": None if value is None else str(value),
        "lines": [rule.line for rule in decision.cited],
        "clauses": _clauses(decision),
        "rules": [rule.text for rule in decision.cited],
        "assumptions": [asdict(assumption) for assumption in decision.assumptions],
    }


def _clauses(decision: Decision) -> list[str]:
    return list(dict.fromkeys(filter(None, map(clause_label, decision.cited))))


def write_json(batches: Iterable[Results], file: TextIO) -> None:
    """One object, with each of its `cases` on a line."""
    file.write('{"cases": [')
    separator = "\n"
    for results in batches:
        file.write(separator + ",\n".join(map(json.dumps, map(as_json, *results))))
        separator = ",\n"
    file.write("\n]}\n")


def write_csv(batches: Iterable[Results], file: TextIO, has_values: bool) -> None:
    file.write(",".join(["case", "value", *_COLUMNS] if has_values else ["case", *_COLUMNS]) + "\n")
    for labels, decisions, values in batches:
        endings = {decision: _ending(decision) for decision in set(decisions)}
        columns: list[Iterable[str]] = [_labels(labels)]
        if has_values:
            columns.append(_values(values))
        file.write("".join(map(",".join, zip(*columns, map(endings.__getitem__, decisions), strict=True))))


def _labels(labels: Sequence[str]) -> Sequence[str]:
    """Most need no care, and a hyphen needs it only at the start."""
    joined = " ".join(["", *labels])
    if _PLAIN_LABELS.fullmatch(joined) and " -" not in joined:
        return labels
    return list(map(_cell, labels))


def _ending(decision: Decision) -> str:
    cells = [
        decision.verdict,
        "yes" if decision.settled else "no",
        " ".join(str(rule.line) for rule in decision.cited),
        " | ".join(rule.text for rule in decision.cited),
        decision.basis,
        " | ".join(_clauses(decision)),
        " | ".join(assumption.wording for assumption in decision.assumptions),
    ]
    return ",".join(map(_cell, cells)) + "\n"


def _cell(text: str) -> str:
    text = spreadsheet_cell(plain(text))
    return '"' + text.replace('"', '""') + '"' if re.search('[",\n]', text) else text


def _values(values: Sequence[Any]) -> list[str]:
    """Most are decimals that need only lose the zeros at their end."""
    return [
        text.rstrip("0").rstrip(".")
        if type(value) is Decimal and "." in (text := str(value)) and "E" not in text and text[0] != "-"
        else _value(value)
        for value in values
    ]


def _value(value: Any) -> str:
    """A number has all its decimals, or 15 digits if they never end."""
    if type(value) is Decimal:
        return f"{EXACT.normalize(EXACT.plus(value)):f}"
    if isinstance(value, int | Fraction):
        decimal = as_decimal(value)
        return f"{float(value):.15g}" if decimal is None else _value(decimal)
    return "" if value is None else _cell(str(value))
