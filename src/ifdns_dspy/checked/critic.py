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

_LINE = re.compile(r"\bL(\d{1,6})\b")
NOTHING = re.compile(r"\W*(?:$|none\b|no faults?\b)", re.IGNORECASE)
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


def numbered(lines: Sequence[str], first: int = 1) -> str:
    """The lines as the critic and the reviser see them. One that was deleted keeps its number."""
    return "\n".join(f"L{number} {line}" for number, line in enumerate(lines, first) if line)


def faults_in(critique: dspy.Prediction, lines: int) -> list[Fault]:
    """What a critique of so many lines finds. A low score that names no fault is one too."""
    scores = critique.scores.model_dump()
    weakest = min(scores, key=scores.__getitem__)
    faults = []
    for text in critique.faults.splitlines():
        named = _LINE.search(text)
        if named or not NOTHING.match(text):
            line = int(named[1]) if named and named.start() < 8 and 0 < int(named[1]) <= lines else None
            message = text[named.end() :].lstrip(":.* ") if named and line else text
            faults.append(Fault(line, weakest, message.strip(), is_certain=False))
    if not faults and scores[weakest] < PASSING_SCORE:
        faults.append(Fault(None, weakest, f"the critic gives {weakest} {scores[weakest]} of 5", is_certain=False))
    return faults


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
