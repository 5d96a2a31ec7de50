"""A context as the list of sentences that the stages count and reorder."""

from ifdns_dspy.documents.clause import Clause, continues
from ifdns_dspy.documents.clauses import split_clauses


def sentences_of(context: str) -> list[str]:
    """Sentences that can stand in any order. A lead-in with its list, or a table, is one, since its parts cannot.

    >>> sentences_of("Ann is 20. You may vote if you:\\n- are 18, and\\n- live here.")
    ['Ann is 20.', 'You may vote if you: - are 18, and - live here.']
    """
    units: list[list[str]] = []
    previous = None
    for clause in split_clauses(context):
        if previous and continues(clause, previous):
            units[-1].append(_marked(clause, previous))
        else:
            units.append([_marked(clause, None)])
        previous = clause
    return [" ".join(unit) for unit in units]


def _marked(clause: Clause, previous: Clause | None) -> str:
    """The clause's words, with the marks that show where an item or a row starts within a unit."""
    if clause.kind == "row":
        return f"| {clause.text} |"
    if previous is None or clause.item != clause.number:
        return clause.text
    marker = clause.label if clause.label and clause.label != previous.label else "-" * len(clause.lead_ins)
    return f"{marker} {clause.text}"
