"""Doubts on a literal text whose formulas are right as far as they go, but may lack a link between two wordings."""

from dataclasses import replace

from ifdns_dspy.english.marks import ONLY_FOR_UNKNOWN
from ifdns_dspy.english.names import near_names
from ifdns_dspy.english.reader.exceptions import Line
from ifdns_dspy.logic.formula import Atom, Formula, Or
from ifdns_dspy.logic.items import Entry
from ifdns_dspy.logic.operations import subformulas


def doubt_loose_ends(entries: list[Entry], lines: list[Line]) -> list[Entry]:
    """An exercise may say "will win" in one sentence and "wins" in the next, and mean the same."""
    names = [_predicates(entry.formula) for entry in entries]
    near = dict(near_names(set().union(*names)))
    doubted = []
    for entry, line, own in zip(entries, lines, names, strict=True):
        doubts = [f"{name} may be linked to {near[name]}" for name in sorted(own.intersection(near))]
        if entry.formula is not None and any(_is_free_choice(rule.conclusion) for rule in line.rules):
            doubts.append("it may allow each of the choices")
        doubted.append(replace(entry, doubts=(doubts[0] + ONLY_FOR_UNKNOWN,)) if doubts else entry)
    return doubted


def _predicates(formula: Formula | None) -> set[str]:
    return {part.name for part in subformulas(formula) if isinstance(part, Atom)} if formula else set()


def _is_free_choice(formula: Formula) -> bool:
    return isinstance(formula, Or) and any(name.startswith("Can") for name in _predicates(formula))
