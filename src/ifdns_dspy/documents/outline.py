"""Clauses as a model should see them, whole or in parts."""

from collections.abc import Sequence
from itertools import accumulate

from ifdns_dspy.documents.clause import Clause, continues


def outline(clauses: Sequence[Clause]) -> str:
    """One clause a line, as Markdown after its number.

    The headings, lead-ins and table header that a clause stands under are repeated, with no number,
    if they are not among `clauses`.

    >>> from ifdns_dspy.documents.clauses import split_clauses
    >>> clauses = split_clauses("# Voting\\n4.1 You may vote if you:\\n- are 18, and\\n- live here.")
    >>> print(outline(clauses))
    [1] # Voting
    [2] 4.1 You may vote if you:
    [3]   - are 18, and
    [4]   - live here.
    >>> print(outline(clauses[3:]))
    (continued) # Voting
    (continued) You may vote if you:
    [4]   - 4.1 live here.
    """
    lines = []
    previous = Clause(0, "", 0)
    for clause in clauses:
        follows = previous.number == clause.number - 1
        if not follows:
            lines += [f"(continued) {line}" for line in _context(clause, previous)]
        lines.append(f"[{clause.number}] {_shown(clause, previous)}")
        previous = clause
    return "\n".join(lines)


def _context(clause: Clause, previous: Clause) -> list[str]:
    """What `clause` stands under and `previous` does not."""
    headings = previous.headings + ((previous.text,) if previous.kind == "heading" else ())
    lead_ins = (*previous.lead_ins, previous.text)
    lines = [
        f"{'#' * depth} {heading}"
        for depth, heading in enumerate(clause.headings, 1)
        if clause.headings[:depth] != headings[:depth]
    ]
    lines += [
        "  " * depth + lead_in
        for depth, lead_in in enumerate(clause.lead_ins)
        if clause.lead_ins[: depth + 1] != lead_ins[: depth + 1]
    ]
    if any(clause.columns) and clause.columns not in (clause.cells, previous.columns):
        lines.append(f"| {' | '.join(clause.columns)} | (header)")
    return lines


def _shown(clause: Clause, previous: Clause) -> str:
    quote = "> " if clause.quoted else ""
    if clause.kind == "row":
        return f"{quote}| {clause.text} |" + (" (header)" if clause.cells == clause.columns else "")
    has_new_label = clause.label != previous.label and not _is_within(previous.label, clause.label)
    label = _written(clause.label) if clause.label and has_new_label else ""
    if clause.kind == "heading":
        return f"{quote}{'#' * (len(clause.headings) + 1)} {label}{clause.text}"
    indent = "  " * len(clause.lead_ins)
    if clause.item is None:
        bullet = ""
    elif clause.item != clause.number:
        bullet = "  "
    else:
        bullet = "- " if clause.lead_in or not label else ""
    return f"{quote}{indent}{bullet}{label}{clause.text}"


def _written(label: str) -> str:
    """A bare number gets a stop, so that it is not taken for an amount."""
    return f"{label}. " if label.isalnum() else f"{label} "


def _is_within(label: str, outer: str) -> bool:
    return label.startswith((f"{outer}(", f"{outer}."))


def in_parts(clauses: Sequence[Clause], size: int) -> list[list[Clause]]:
    """Consecutive parts with about `size` characters of text each, cut where a cut parts the least."""
    ends = [0, *accumulate(len(clause.text) + 1 for clause in clauses)]
    parts = []
    start = 0
    while start < len(clauses):
        stop = start + 1
        while stop < len(clauses) and (ends[stop + 1] - ends[start] <= size or _only_opens(clauses, stop)):
            stop += 1
        if stop < len(clauses):
            half = ends[start] + size // 2
            stop = min(range(stop, start, -1), key=lambda cut, half=half: _cost(clauses, cut, ends[cut] < half))
            stop = _finish_list(clauses, ends, start, stop, size)
        parts.append(list(clauses[start:stop]))
        start = stop
    return parts


def _finish_list(clauses: Sequence[Clause], ends: list[int], start: int, cut: int, size: int) -> int:
    """The end of the list or table that `cut` is in, if only the headings above it keep it from fitting."""
    first = next((at for at in range(start, cut) if clauses[at].kind != "heading"), cut)
    for stop in range(cut, len(clauses) + 1):
        if ends[stop] - ends[first] > size:
            break
        if stop == len(clauses) or not continues(clauses[stop], clauses[stop - 1]):
            return stop
    return cut


def _only_opens(clauses: Sequence[Clause], cut: int) -> bool:
    """Whether the clause before `cut` is the heading, lead-in or header row of the one after it."""
    before, after = clauses[cut - 1], clauses[cut]
    is_header = before.kind == "row" and before.cells == before.columns == after.columns != after.cells
    is_heading = before.kind == "heading" and len(after.headings) > len(before.headings)
    return is_header or is_heading or after.lead_in == before.number


def _cost(clauses: Sequence[Clause], cut: int, is_early: bool) -> tuple[int, bool, int]:
    """How much a cut parts: least before an outer heading, most just after a lead-in."""
    before, after = clauses[cut - 1], clauses[cut]
    if _only_opens(clauses, cut):
        return 4, is_early, 0
    in_item = after.item not in (None, after.number)
    if continues(after, before):
        return 3, is_early, 2 * len(after.lead_ins) + (1 if in_item else 0)
    if after.kind == "heading":
        return 0, is_early, len(after.headings)
    return (2 if in_item or after.line == before.line else 1), is_early, 0
