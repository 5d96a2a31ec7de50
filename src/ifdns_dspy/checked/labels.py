"""Giving lines the document's own labels."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ifdns_dspy.checked.translation import MADE_UP_LABEL
from ifdns_dspy.documents.clauses import Clause
from ifdns_dspy.logic.items import Entry


def labelled(entries: Sequence[Entry], clauses: Sequence[Clause]) -> list[Entry]:
    """Each formula under the label of the last clause that it cites and that has one."""
    labels = {clause.number: clause.label for clause in clauses if clause.label}
    if not labels:
        return list(entries)
    return [replace(entry, label=_label(entry, labels)) if entry.formula else entry for entry in entries]


def told_apart(entries: Sequence[Entry], overridden: set[int], taken: set[str]) -> list[Entry]:
    """`entries`, with a label of its own for each whose place is in `overridden`, and none that is `taken`."""
    uses = Counter([*taken, *(entry.label for entry in entries)])
    distinct = list(entries)
    for place in sorted(overridden):
        entry = entries[place]
        if entry.label and uses[entry.label] == 1:
            continue
        label = stem = entry.label or f"{MADE_UP_LABEL}{entry.numbers[-1]}"
        count = 0
        while uses[label]:
            count += 1
            label = f"{stem}/{count}"
        uses[label] += 1
        distinct[place] = replace(entry, label=label)
    return distinct


def _label(entry: Entry, labels: Mapping[int, str]) -> str:
    return next((labels[number] for number in reversed(entry.numbers) if number in labels), "")
