"""A piece of a document that can be cited."""

from dataclasses import dataclass, field
from typing import Literal

Kind = Literal["sentence", "heading", "row"]


@dataclass(frozen=True, slots=True)
class Clause:
    """A sentence, a heading or a table's row, in its own words and with its place in the document."""

    number: int
    """From 1, in order. Headings count."""
    text: str
    """Its own words, without Markdown marks or its list marker."""
    line: int
    """The line on which it starts."""
    kind: Kind = "sentence"
    label: str = ""
    """The document's own name for its paragraph or section, such as `4.2` or `(c)(1)(B)`."""
    headings: tuple[str, ...] = ()
    """The headings above it, outermost first."""
    lead_in: int | None = None
    """The number of the clause that introduces its list or table."""
    item: int | None = None
    """The number of the first clause of the list item that it is in."""
    quoted: bool = False
    """Whether it is in a block quote, a code block, or quotation marks that span sentences."""
    columns: tuple[str, ...] = ()
    """For a row, the cells of its table's header row."""
    cells: tuple[str, ...] = ()
    lead_ins: tuple[str, ...] = field(default=(), compare=False, repr=False)
    """The texts along the chain of `lead_in`, outermost first."""


def continues(clause: Clause, previous: Clause) -> bool:
    """Whether `clause` goes on with a lead-in's list, or with the table of the clause before it."""
    in_table = clause.kind == "row" and clause.columns == previous.columns and clause.cells != clause.columns
    return in_table or clause.lead_in is not None
