"""A result as text for a terminal."""

from collections.abc import Sequence

from ifdns_dspy.english.understood import indented
from ifdns_dspy.evidence.records import Answer
from ifdns_dspy.views.layout import Layout, Row, Section
from ifdns_dspy.views.terminal import plain


def terminal_text(answer: Answer, options: Sequence[str] = (), heading: str = "Answer", formulas: bool = False) -> str:
    """The answer as a sentence, then why, with what each clause was understood as, and with `formulas` its formula."""
    layout = Layout(answer, options, heading)
    first = "\n".join(_lines([layout.opening, layout.headline, *layout.grounds]))
    return "\n\n".join([first, *(section_text(section, formulas) for section in layout.sections())])


def section_text(section: Section, formulas: bool = False) -> str:
    lines = [*_lines(section.lines), *(line for row in section.rows for line in _row(row, formulas))]
    return "\n  ".join([*_lines([f"{section.title}:"]), *lines])


def _row(row: Row, formulas: bool) -> list[str]:
    label = "-" if row.number is None else f"{row.number}."
    understood = indented(row.understood)
    if understood[1:]:
        below = ["Understood as:", *(f"  {line}" for line in understood)]
    else:
        below = [f"Understood as: {line}" for line in understood]
    below += row.remarks
    if formulas and row.formula != row.text:
        below.append(row.formula)
    indent = " " * (len(label) + 1)
    first = f"{label} {row.text}  ({row.source})" if row.source else f"{label} {row.text}"
    return [*_lines([first]), *(indent + line for line in _lines(below))]


def _lines(texts: Sequence[str]) -> list[str]:
    """Each text on one line, so that none can pose as a line of ours."""
    return [plain(" ".join(text.splitlines())) for text in texts if text]
