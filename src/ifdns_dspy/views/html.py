"""A result as HTML. It has no script, so Jupyter shows it whole, and it takes its colours from its surroundings."""

import functools
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import TYPE_CHECKING, Any

from ifdns_dspy.evidence.records import FULL_MARKS, METRICS, Answer
from ifdns_dspy.views.graph import lay_out
from ifdns_dspy.views.layout import Layout

if TYPE_CHECKING:
    import jinja2


def html_fragment(answer: Answer, question: str = "", options: Sequence[str] = (), heading: str = "Answer") -> str:
    """The answer and why, each clause beside what it was understood as. Formulas and stages open on a click."""
    return _render("fragment.html", answer, question, options, heading)


def html_page(answer: Answer, question: str = "", options: Sequence[str] = (), heading: str = "Answer") -> str:
    """`html_fragment` as one self-contained page."""
    return _render("page.html", answer, question, options, heading)


def _render(template: str, answer: Answer, question: str, options: Sequence[str], heading: str) -> str:
    claim = next((each for each in answer.readings if each["role"] == "claim"), None)
    question = question or (claim["text"] if claim else "")
    is_formula = claim is not None and question == claim["formula"]
    layout = Layout(answer, options, heading)
    return templates().get_template(template).render(layout=layout, question=question, is_formula=is_formula)


@functools.cache
def templates() -> "jinja2.Environment":
    import jinja2  # Late, so that the terminal view starts quickly.

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__ or "", "templates"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    helpers: dict[str, Any] = {f.__name__: f for f in (changes, lay_out)}
    environment.globals |= helpers | {"METRICS": METRICS, "FULL_MARKS": FULL_MARKS}
    return environment


def changes(before: list[str], after: list[str]) -> list[tuple[str, str]]:
    """The lines that a revision took out ("del") and put in ("ins").

    >>> changes(["a", "b"], ["a", "c"])
    [('del', 'b'), ('ins', 'c')]
    """
    lines = []
    for operation, old_start, old_end, new_start, new_end in SequenceMatcher(None, before, after).get_opcodes():
        if operation != "equal":
            lines += [("del", line) for line in before[old_start:old_end]]
            lines += [("ins", line) for line in after[new_start:new_end]]
    return lines
