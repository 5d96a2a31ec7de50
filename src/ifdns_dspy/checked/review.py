"""The two halves of the feedback loop on a draft: finding its faults, and mending them."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import dspy

from ifdns_dspy.checked.critic import NOTHING, Critique, faults_in, numbered
from ifdns_dspy.checked.draft import Draft, Fault, Task, read_draft
from ifdns_dspy.checked.notation import CONVENTIONS, NOTATION, program_lines
from ifdns_dspy.checked.vetoes import takes_judgement
from ifdns_dspy.evidence.records import FULL_MARKS, METRICS
from ifdns_dspy.pipeline.feedback import Scores
from ifdns_dspy.pipeline.predictor import Predictor

Lines = tuple[str, ...]
Vet = Callable[[Draft], list[Fault]]

VETOED_SCORE = 2

_CHANGE = re.compile(r"(?:L(\d{1,6})|new)\b[:.]?\s*(.*)")


class Revise(dspy.Signature):
    """Mend a logic program so that it says just what the text says, and do not work out the answer.
    Change only what the faults concern. If a fault is mistaken, change nothing for it and say why."""

    text: str = dspy.InputField(desc=CONVENTIONS)
    question: str = dspy.InputField()
    program: str = dspy.InputField(desc=NOTATION)
    faults: str = dspy.InputField()
    changes: str = dspy.OutputField(desc='one a line: "L4 its new text", "L4 delete" or "new a line to add"; or none')
    declined: str = dspy.OutputField(desc="why a fault is mistaken; or none")


@dataclass
class Part:
    """One part of the text under review. Its own lines follow the first `start` of a draft.

    It remembers what has been said of each draft, so that nothing is asked or sent twice.
    """

    task: Task
    text: str
    known: str
    start: int
    vet: Vet
    critiques: dict[tuple[Lines, str], tuple[Scores, list[Fault]]] = field(default_factory=dict)
    answered: set[str] = field(default_factory=set)
    declined: dict[Lines, str] = field(default_factory=dict)
    defended: set[Lines] = field(default_factory=set)

    def inputs(self, lines: Lines) -> dict[str, str]:
        own = numbered(lines[self.start :], self.start + 1)
        program = f"# Written before, and in force:\n{self.known}\n# For this text:\n{own}" if self.known else own
        return {"text": self.text, "question": self.task.question, "program": program}


class Review(dspy.Module):
    """The solver's vetoes come first, since they cost no call. A draft that clears them goes to the critic."""

    def __init__(self) -> None:
        super().__init__()
        self.critique = Predictor(Critique)

    def forward(self, draft: Lines, part: Part) -> dspy.Prediction:
        read = read_draft(draft, part.task)
        own = [fault for fault in read.faults if fault.line is None or fault.line > part.start]
        faults = [fault for fault in own or part.vet(read) if fault.is_certain or fault.message not in part.answered]
        if faults or takes_judgement(read):
            faulted = {fault.metric for fault in faults}
            scores = Scores(**{metric: VETOED_SCORE if metric in faulted else FULL_MARKS for metric in METRICS})
        else:
            scores, faults = self._criticised(draft, part)
        feedback = [_worded(fault, draft, part) for fault in faults]
        return dspy.Prediction(scores=scores, feedback=feedback, faults=faults, approved=not faults)

    def _criticised(self, lines: Lines, part: Part) -> tuple[Scores, list[Fault]]:
        declined = part.declined.get(lines, "")
        if (lines, declined) not in part.critiques:
            inputs = part.inputs(lines)
            if declined:
                inputs["program"] += f"\n# {declined}"
            critique = self.critique(**inputs)
            part.critiques[lines, declined] = critique.scores, faults_in(critique, len(lines))
        return part.critiques[lines, declined]


class Reviser(dspy.Module):
    """Changes single lines. If it changes none, the critic hears why and looks once more; after that it is stuck."""

    def __init__(self) -> None:
        super().__init__()
        self.revise = Predictor(Revise)

    def forward(self, draft: Lines, feedback: list[str], part: Part) -> dspy.Prediction:
        was_criticised = any(lines == draft for lines, _ in part.critiques)
        if draft in part.defended or (not was_criticised and part.answered.issuperset(feedback)):
            return dspy.Prediction(revised=draft, stuck=True)
        revision = self.revise(**part.inputs(draft), faults="\n".join(feedback))
        part.answered.update([*feedback, *(text.partition(": ")[2] for text in feedback)])
        revised = _changed(draft, revision.changes)
        if was_criticised and revised == draft:
            part.defended.add(draft)
        if was_criticised and (revised == draft or not NOTHING.match(revision.declined)):
            reason = " ".join(revision.declined.split())
            part.declined[revised] = f"An earlier check found: {' '.join(feedback)} The author disagrees: {reason}"
        return dspy.Prediction(revised=revised)


def _worded(fault: Fault, lines: Sequence[str], part: Part) -> str:
    if fault.line is None:
        return fault.message
    quoted = f" ({lines[fault.line - 1].replace(': ', ' ')})" if fault.line <= part.start else ""
    return f"L{fault.line}{quoted}: {fault.message}"


def _changed(lines: Lines, changes: str) -> Lines:
    """`lines` with the changes made. A deleted line is left blank, so that the others keep their numbers.

    >>> _changed(("1: A", "2: B", "ask B"), "L1 1: A → B\\nL2 delete\\nnew 2: A")
    ('1: A → B', '', 'ask B', '2: A')
    """
    revised, replaced = list(lines), set()
    for change in filter(None, map(_CHANGE.fullmatch, program_lines(changes))):
        place = int(change[1] or 0) - 1
        text = "" if change[2].lower() == "delete" else change[2]
        if 0 <= place < len(lines) and place not in replaced:
            revised[place] = text
            replaced.add(place)
        elif text and text not in revised:
            revised.append(text)
    return tuple(revised)
