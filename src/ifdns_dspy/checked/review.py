"""The two halves of the feedback loop on a draft: finding its faults, and mending them."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import dspy

from ifdns_dspy.checked.critic import Critique, faults_in, numbered, says_nothing
from ifdns_dspy.checked.draft import Draft, Fault, Task, read_draft
from ifdns_dspy.checked.notation import CONVENTIONS, NOTATION, clauses_cited, is_declaration, program_lines
from ifdns_dspy.checked.vetoes import takes_judgement
from ifdns_dspy.documents.clauses import Clause, outline
from ifdns_dspy.english.lexicon import split_words
from ifdns_dspy.evidence.records import FULL_MARKS, METRICS
from ifdns_dspy.pipeline.feedback import Scores
from ifdns_dspy.pipeline.predictor import Predictor

Lines = tuple[str, ...]
Vet = Callable[[Draft], list[Fault]]

VETOED_SCORE = 2
KNOWN_CHARACTERS = 16_000

_GOES_ON = "(The text goes on. Keep whatever the rest may need, and leave ask and the options for its last part.)"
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
    """One part of the text under review. In a draft, its lines follow the `earlier` ones of other parts.

    It remembers what has been said of each draft, so that nothing is asked or sent twice.
    """

    task: Task
    clauses: Sequence[Clause]
    earlier: Lines
    is_last: bool
    vet: Vet
    critiques: dict[tuple[Lines, str], tuple[Scores, list[Fault]]] = field(default_factory=dict)
    answered: set[str] = field(default_factory=set)
    declined: dict[Lines, str] = field(default_factory=dict)
    defended: set[Lines] = field(default_factory=set)

    def own(self, lines: Lines) -> Lines:
        """`lines`, with a blank for each that is still as another part's critic saw it."""
        changed = ("" if now == then else now for now, then in zip(lines, self.earlier, strict=False))
        return (*changed, *lines[len(self.earlier) :])

    def text(self, lines: Lines) -> str:
        """Its clauses, and any others whose lines it has written, changed or deleted."""
        undone = [then for now, then in zip(lines, self.earlier, strict=False) if now != then]
        numbers = {number for line in [*self.own(lines), *undone] for number in clauses_cited(line)}
        numbers |= {clause.number for clause in self.clauses}
        text = outline([clause for clause in self.task.clauses if clause.number in numbers])
        return text if self.is_last else f"{text}\n{_GOES_ON}"

    def known(self, lines: Lines) -> str:
        """The lines in force that are not its own."""
        kept = [then for now, then in zip(lines, self.earlier, strict=False) if now and now == then]
        return _nearest_lines([*self.task.known, *kept], f"{outline(self.clauses)} {self.task.question}")

    def inputs(self, lines: Lines) -> dict[str, str]:
        own, known = numbered(self.own(lines)), self.known(lines)
        program = f"# Written before, and in force:\n{known}\n# For this text:\n{own}" if known else own
        return {"text": self.text(lines), "question": self.task.question, "program": program}


class Review(dspy.Module):
    """The solver's vetoes come first, since they cost no call. A draft that clears them goes to the critic."""

    def __init__(self) -> None:
        super().__init__()
        self.critique = Predictor(Critique)

    def forward(self, draft: Lines, part: Part) -> dspy.Prediction:
        read = read_draft(draft, part.task)
        vetoes = _vetoes(read, draft, part)
        faults = [fault for fault in vetoes if fault.is_certain or fault.message not in part.answered]
        is_left_to_judgement = part.task.is_for_one_answer and part.is_last and takes_judgement(read)
        if faults or is_left_to_judgement:
            faulted = {fault.metric for fault in faults}
            scores = Scores(**{metric: VETOED_SCORE if metric in faulted else FULL_MARKS for metric in METRICS})
        else:
            scores, faults = self.criticised(draft, part)
        feedback = [_worded(fault, draft, part) for fault in faults]
        return dspy.Prediction(scores=scores, feedback=feedback, faults=faults, approved=not faults)

    def criticised(self, lines: Lines, part: Part) -> tuple[Scores, list[Fault]]:
        """The critic's view, whatever the solver vetoes. It costs a call only for lines that it has not seen."""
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
        if was_criticised and (revised == draft or not says_nothing(revision.declined)):
            reason = " ".join(revision.declined.split())
            part.declined[revised] = f"An earlier check found: {' '.join(feedback)} The author disagrees: {reason}"
        return dspy.Prediction(revised=revised)


def _vetoes(read: Draft, lines: Lines, part: Part) -> list[Fault]:
    """Another part's faults are left to it, unless they would spoil the answer."""
    if part.is_last and part.task.is_for_one_answer:
        return list(read.faults) or part.vet(read)
    own = part.own(lines)
    faults = [fault for fault in read.faults if fault.line is None or own[fault.line - 1]]
    if faults or not part.is_last:
        return faults
    return part.vet(read)


def _worded(fault: Fault, lines: Lines, part: Part) -> str:
    """Another part's line is quoted, since the reviser sees it with no number."""
    if fault.line is None:
        return fault.message
    line = lines[fault.line - 1]
    quoted = f" ({line.replace(': ', ' ')})" if line != part.own(lines)[fault.line - 1] else ""
    return f"L{fault.line}{quoted}: {fault.message}"


def _nearest_lines(lines: Sequence[str], text: str) -> str:
    """As many of `lines` as fit, in order. Types go first, then names, and of each those with the words of `text`."""
    words = set(split_words(text))

    def rank(place: int) -> tuple[bool, bool, float]:
        own = set(split_words(lines[place]))
        return lines[place].startswith("@type"), is_declaration(lines[place]), len(own & words) / (len(own) or 1)

    kept: list[int] = []
    room = KNOWN_CHARACTERS
    for place in sorted(range(len(lines)), key=rank, reverse=True):
        room -= len(lines[place]) + 1
        if room < 0:
            break
        kept.append(place)
    return "\n".join(lines[place] for place in sorted(kept))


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
