"""Finding the sentences inside quotation marks that span more than one."""

import re
from dataclasses import replace

from ifdns_dspy.documents.clause import Clause

# A straight mark opens before a word and closes after one, so 5" and Ann's open nothing.
_MARK = re.compile(r"""(?P<open>[“«「]|(?<![^\s(\[:—])["'‘](?=[^\s\d]|\d(?!\ds)))|[”»」]|(?<=\S)["'’](?!\w)""")
_CLOSER = {"“": '”"', "«": "»", "「": "」", '"': '"”', "'": "'’", "‘": "’'"}


def mark_quotations(clauses: list[Clause]) -> list[Clause]:
    """The clauses, with `quoted` set from each opening mark to a closing mark in a later clause."""
    quoted: set[int] = set()
    closers, first = "", 0
    for index, clause in enumerate(clauses):
        if clause.kind != "sentence":
            closers = ""
            continue
        for mark in _MARK.finditer(clause.text):
            if mark["open"] and not closers:
                closers, first = _CLOSER[mark[0]], index
            elif not mark["open"] and mark[0] in closers and not _is_possessive(clause.text, mark.start()):
                if index > first:
                    quoted.update(range(first, index + 1))
                closers = ""
            elif mark["open"] and "'" in closers and mark[0] in "'‘":
                first = index
        if "'" in closers and first == index and re.search(r"s['’](?!\w)", clause.text):
            closers = ""
    return [replace(clause, quoted=True) if index in quoted else clause for index, clause in enumerate(clauses)]


def _is_possessive(text: str, position: int) -> bool:
    return text[position] in "'’" and text[position - 1] == "s"
