"""A result as HTML. It has no script, so Jupyter shows it whole, and it takes its colours from its surroundings."""

import functools
from collections import defaultdict
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import TYPE_CHECKING, Any

from ifdns_dspy.evidence.records import FULL_MARKS, METRICS, Answer, ProofStep, Reading
from ifdns_dspy.views.graph import lay_out
from ifdns_dspy.views.wording import grounds, headline, origin

if TYPE_CHECKING:
    import jinja2

MAX_TRACED_STEPS = 300


def html_fragment(answer: Answer, question: str = "", options: Sequence[str] = (), heading: str = "Answer") -> str:
    """The answer, the proof beside its sentences, and every stage with its rounds."""
    return _render("fragment.html", answer, question, headline(answer, options, heading))


def html_page(answer: Answer, question: str = "", options: Sequence[str] = (), heading: str = "Answer") -> str:
    """`html_fragment` as one self-contained page."""
    return _render("page.html", answer, question, headline(answer, options, heading))


def _render(template: str, answer: Answer, question: str, title: str) -> str:
    listed = {number for reading in answer.readings for number in reading["sentences"]}
    readings = [*(cited for cited in _cited(answer.proof) if listed.isdisjoint(cited["sentences"])), *answer.readings]
    shown = {"r": answer, "question": question, "title": title, "readings": readings, "users": _users(answer.proof)}
    return _templates().get_template(template).render(shown)


@functools.cache
def _templates() -> "jinja2.Environment":
    import jinja2  # Late, so that the terminal view starts quickly.

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__ or "", "templates"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    helpers: dict[str, Any] = {f.__name__: f for f in (changes, grounds, lay_out, origin)}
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


def _users(proof: list[ProofStep]) -> dict[int, list[int]]:
    """For each sentence, the steps that rest on it. In a very long proof, only those that cite it themselves."""
    support: dict[int, set[int]] = {}
    users = defaultdict(list)
    for step in proof:
        earlier = step.steps if len(proof) <= MAX_TRACED_STEPS else []
        support[step.number] = set(step.sentences).union(*(support.get(number, ()) for number in earlier))
        for sentence in support[step.number]:
            users[sentence].append(step.number)
    return users


def _cited(proof: list[ProofStep]) -> list[Reading]:
    """The sentences that the proof quotes. A rulebook's own are not among an answer's readings."""
    quoted = {tuple(step.sentences): step for step in reversed(proof) if step.sentences}
    return [
        {
            "label": ", ".join(step.clauses or map(str, numbers)),
            "role": "premise",
            "sentences": step.sentences,
            "text": step.wording,
            "formula": step.formula,
            "status": "passed",
            "findings": [],
        }
        for numbers, step in sorted(quoted.items())
    ]
