"""Splitting plain text and Markdown into clauses, each with its own words and its place."""

import re

from ifdns_dspy.documents.blocks import Block, plain_blocks
from ifdns_dspy.documents.clause import Clause
from ifdns_dspy.documents.items import split_items
from ifdns_dspy.documents.nesting import place_clauses
from ifdns_dspy.documents.outline import in_parts, outline
from ifdns_dspy.documents.quotations import mark_quotations

__all__ = ["Clause", "in_parts", "outline", "split_clauses"]

_MARKUP = re.compile(r"[#*_`~<>\[|\\&]")
_LINE_END = re.compile("\r\n?|[\x0b\x85\u2028\u2029]")
_INVISIBLE = re.compile(r"[\0\ufeff\u200b\u00ad\u2060]|\x1b\[[\d;]*m")


def split_clauses(text: str) -> list[Clause]:
    """Every sentence, heading and table row of `text`. No word is inserted or lost.

    >>> for clause in split_clauses("4. Dr. Lee pays $3.50. You may vote if you:\\n(a) are 18; and\\n(b) live here."):
    ...     print(clause.number, clause.label, clause.lead_in, clause.text)
    1 4 None Dr. Lee pays $3.50.
    2 4 None You may vote if you:
    3 4(a) 2 are 18; and
    4 4(b) 2 live here.
    """
    text = _INVISIBLE.sub("", _LINE_END.sub("\n", text)).replace("\u00a0", " ")
    clauses = place_clauses(split_items(_blocks(text)))
    if any(mark in text for mark in "\"'“‘«「"):
        return mark_quotations(clauses)
    return clauses


def _blocks(text: str) -> list[Block]:
    if not _MARKUP.search(text):
        return plain_blocks(text)
    from ifdns_dspy.documents.markdown import markdown_blocks

    return markdown_blocks(text)
