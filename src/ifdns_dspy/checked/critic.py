"""The critic, which judges whether a program means what its text means, and the probe that it must pass to count."""

import re
import threading
from collections.abc import Sequence
from weakref import WeakKeyDictionary

import dspy

from ifdns_dspy.checked.draft import Fault
from ifdns_dspy.checked.notation import CONVENTIONS, NOTATION
from ifdns_dspy.checked.probes import PROBES, Probe
from ifdns_dspy.models.usage import probing
from ifdns_dspy.pipeline.feedback import Scores
from ifdns_dspy.pipeline.predictor import Predictor

PASSING_SCORE = 4

_LINES_FIRST = re.compile(r"[\W\d]*(L\d{1,6}(?:(?:[\s,/&*–-]|and|to)+L\d{1,6}|[,–-]\d{1,6})*)\b[:.*\s]*(.*)")
_SPAN = re.compile(r"(\d+)(?:\s*(?:[–-]|to)\s*L?(\d+))?")
_NOTHING = re.compile(r"\W*(?:(?:none|no faults?)(?: found)?\W*)?", re.IGNORECASE)
_lock = threading.Lock()
_passed: WeakKeyDictionary[dspy.BaseLM, dict[str, bool]] = WeakKeyDictionary()


class Critique(dspy.Signature):
    """Check each line of a logic program against its text and question. A solver will work out the answer.
    A fault is: a formula that says more or less than its clauses; a clause left out that bears on the question or \
limits a rule; a fact that the text does not give; an assumption that a sensible reader would dispute, or that nothing \
in the text suggests; a missing link or closure that the rules plainly need; a misread question or option.
    Report what could change an answer, never style. Each score is 5 unless a fault lowers it. A last comment \
may answer an earlier check: weigh it on its merits."""

    text: str = dspy.InputField(desc=CONVENTIONS)
    question: str = dspy.InputField()
    program: str = dspy.InputField(desc=NOTATION)
    faults: str = dspy.OutputField(desc='one a line, as "L4: what is wrong" or "missing: what"; or none')
    scores: Scores = dspy.OutputField()


def numbered(lines: Sequence[str]) -> str:
    """The lines as the critic and the reviser see them. One that is blank keeps its number."""
    return "\n".join(f"L{number} {line}" for number, line in enumerate(lines, 1) if line)


def faults_in(critique: dspy.Prediction, lines: int) -> list[Fault]:
    """What a critique of so many lines finds. A low score that names no fault is one too."""
    scores = critique.scores.model_dump()
    weakest = min(scores, key=scores.__getitem__)
    faults = []
    for text in critique.faults.splitlines():
        if says_nothing(text):
            continue
        opening = _LINES_FIRST.fullmatch(text)
        named = _lines_in(opening[1], lines) if opening else []
        if opening and named:
            faults += [Fault(line, weakest, opening[2].strip(), is_certain=False) for line in named]
        else:
            faults.append(Fault(None, weakest, text.strip(), is_certain=False))
    if not faults and scores[weakest] < PASSING_SCORE:
        faults.append(Fault(None, weakest, f"the critic gives {weakest} {scores[weakest]} of 5", is_certain=False))
    return faults


def says_nothing(text: str) -> bool:
    """Whether it is "none" and no more.

    >>> says_nothing("None."), says_nothing("None of the lines covers clause 3.")
    (True, False)
    """
    return _NOTHING.fullmatch(text) is not None


def _lines_in(names: str, lines: int) -> list[int]:
    """The numbers in "L2, L4-L6" that a program of so many lines has."""
    spans = [(int(first), int(last or first)) for first, last in _SPAN.findall(names)]
    return [line for line in range(1, lines + 1) if any(min(span) <= line <= max(span) for span in spans)]


def passes_probe(critic: Predictor) -> bool:
    """Whether the critic finds the faults that we planted in a program, and leaves the rest alone.

    A second probe gives it another chance. Each model is probed once, out of the sight of optimizers.
    """
    model = critic.model()
    if model is None:
        return any(_finds(critic, probe) for probe in PROBES)  # The call says that no model is set.
    with _lock, probing(), dspy.context(trace=None):
        known = _passed.setdefault(model, {})
        if critic.signature.instructions not in known:
            known[critic.signature.instructions] = any(_finds(critic, probe) for probe in PROBES)
        return known[critic.signature.instructions]


def _finds(critic: Predictor, probe: Probe) -> bool:
    try:
        critique = critic(text=probe.text, question=probe.question, program=numbered(probe.lines))
    except dspy.AdapterParseError:
        return False
    named = {fault.line for fault in faults_in(critique, len(probe.lines)) if fault.line}
    return probe.planted <= named and len(named - probe.planted) <= 1
