"""ShARC: rules from government sites, and someone's question about their own case."""

from collections.abc import Iterator

import dspy

from ifdns_dspy.datasets import fields as read
from ifdns_dspy.datasets.fields import Fields, make_example

# Of the top level, so that the case does not stand under the last heading or lead-in of the rules.
_CASE_HEADING = "# My situation"


def sharc(row: Fields) -> Iterator[dspy.Example]:
    """The rules, the scenario and the follow-up questions already answered. The gold `evidence` is left out."""
    scenario = read.text(row, "scenario") if read.optional(row, "scenario") else ""
    history = " ".join(map(_answered, read.objects(read.optional(row, "history") or [], "history")))
    case = [paragraph for paragraph in (scenario, history) if paragraph]
    rules = read.text(row, "snippet")
    answer, follow_up = _answer(read.text(row, "answer"))
    yield make_example(
        id=read.optional(row, "utterance_id", "id"),
        context="\n\n".join([rules, _CASE_HEADING, *case]) if case else rules,
        question=read.text(row, "question"),
        answer=answer,
        answer_kind="three-way",
        semantics=None,
        follow_up=follow_up,
    )


def _answered(turn: Fields) -> str:
    """One sentence, so that a question is never read or cited without its answer."""
    question = read.text(turn, "follow_up_question", "followup_question")
    answer = read.text(turn, "follow_up_answer", "followup_answer")
    return f'Asked "{question}", I answered {answer.lower().rstrip(".")}.'


def _answer(label: str) -> tuple[str, str | None]:
    """The answer, and the follow-up question where that is the label."""
    name = label.lower().rstrip(".?")
    if name in ("yes", "no"):
        return read.truth(name), None
    return "unknown", None if name == "irrelevant" else label
