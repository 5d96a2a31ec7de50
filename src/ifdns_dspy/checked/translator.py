"""The model's translation of a text into the rule language, under the five-metric feedback."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, cast

import dspy

from ifdns_dspy.checked.critic import passes_probe
from ifdns_dspy.checked.demos import PRESETS, gold_demo, nearest_demos, preset_for
from ifdns_dspy.checked.draft import Fault, Task, read_draft
from ifdns_dspy.checked.notation import CONVENTIONS, NOTATION, program_lines
from ifdns_dspy.checked.review import Lines, Part, Review, Reviser, Vet
from ifdns_dspy.documents.clauses import Clause, in_parts, outline
from ifdns_dspy.english.lexicon import split_words
from ifdns_dspy.evidence.records import Round
from ifdns_dspy.models.adapters import CutOffError
from ifdns_dspy.pipeline.feedback import Feedback
from ifdns_dspy.pipeline.predictor import Demo, Predictor
from ifdns_dspy.pipeline.program import progress

PART_CHARACTERS = 16_000
SMALLEST_HALVED = 400  # A reply to less text than this is cut off because it rambles, and halving would not help.
KNOWN_CHARACTERS = 16_000

UNCHECKED = "The model failed a test of finding planted faults, so its approval cannot make a translation a proof."


class Translate(dspy.Signature):
    """Write what the text means as a logic program. A solver answers from it, so do not work out the answer.
    Translate each clause that bears on the question or limits one that does, and skip the rest. Use one name for \
one idea. A cited line says only what its clauses say; anything else is an @assume. State the asker's facts in the \
rules' names where the story plainly gives them. Close a policy's test with only or enough."""

    text: str = dspy.InputField(desc=CONVENTIONS)
    question: str = dspy.InputField()
    program: str = dspy.OutputField(desc=NOTATION)


class TranslatePredictor(Predictor):
    """Shows the preset of the question's own kind, and the few compiled demos that are nearest in wording."""

    def compiled_demos(self) -> list[dict[str, Any]]:
        """An optimizer's trace counts only if a proof confirmed it. A labelled row counts if it has `formulas`."""
        written = [demo for demo in self.demos if demo.get("verified") or not demo.get("augmented")]
        return [*self.complete_demos(written), *filter(None, map(gold_demo, self.demos))]

    def choose_demos(self, inputs: Mapping[str, Any]) -> Sequence[Demo]:
        return [preset_for(inputs["question"], self.presets), *nearest_demos(inputs["text"], self.compiled_demos())]


@dataclass
class _Work:
    """The program so far, and what has been said of it."""

    task: Task
    lines: Lines = ()
    faults: list[Fault] = field(default_factory=list)
    rounds: list[Round] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    traced: list[dspy.Prediction] = field(default_factory=list)


class Translator(dspy.Module):
    """Gives the `draft`, and `objections` unless the solver and a critic that passed the probe both accept it.

    A long text goes in parts, each of which is shown the lines written so far.
    """

    def __init__(self, rounds: int = 3) -> None:
        super().__init__()
        self.translate = TranslatePredictor(Translate, PRESETS)
        self.feedback = Feedback(Review(), Reviser(), _shown, rounds, stop_early=True)

    def has_able_critic(self) -> bool:
        return passes_probe(cast(Review, self.feedback.critic).critique)

    def forward(self, task: Task, vet: Vet) -> dspy.Prediction:
        """`vet` finds the faults that only the whole program can show."""
        is_checked = self.has_able_critic()
        work = _Work(task)
        for part, translation in self._translations(work, vet):
            work.lines += program_lines(translation.program)
            if is_checked:
                self._refine(work, part)
            translation.program = "\n".join(_shown(work.lines[part.start :]))  # What an optimizer keeps as a demo.
            work.traced.append(translation)
        draft = read_draft(work.lines, task, [fault for fault in work.faults if fault.line])
        faults = dict.fromkeys([*draft.faults, *work.faults])
        objections = [f"The translation is in doubt: {_quoted(fault, work.lines)}" for fault in faults]
        return dspy.Prediction(
            draft=draft,
            faults=list(faults),
            objections=objections if is_checked else [UNCHECKED, *objections],
            is_unchecked=not is_checked and not faults,
            **{name: getattr(work, name) for name in ("rounds", "notes", "traced")},
        )

    def _translations(self, work: _Work, vet: Vet) -> Iterator[tuple[Part, dspy.Prediction]]:
        """Each part of the text with its first draft. A part whose reply is cut off is halved."""
        task = work.task
        pending = [part for part in in_parts(task.clauses, PART_CHARACTERS) or [[]] if _is_wanted(part, task)][::-1]
        while pending:
            clauses = pending.pop()
            progress.info("translating %d clauses", len(clauses))
            part = _part(work, clauses, vet, is_last=not pending)
            text = f"{part.text}\n\nWritten before, and in force:\n{part.known}" if part.known else part.text
            try:
                translation = self.translate(text=text, question=task.question)
            except CutOffError:
                if len(clauses) > 1 and len(part.text) >= SMALLEST_HALVED:
                    pending += _halves(clauses)[::-1]
                else:
                    work.faults.append(Fault(None, "completeness", "the model's reply was cut off at its limit"))
            except dspy.AdapterParseError:
                work.faults.append(Fault(None, "clarity", "the model's reply could not be parsed"))
            else:
                yield part, translation

    def _refine(self, work: _Work, part: Part) -> None:
        refined = self.feedback(draft=work.lines, part=part)
        work.lines = refined.draft
        work.rounds += refined.rounds
        work.notes += refined.notes
        try:
            # This costs a call only if the last round changed the draft.
            work.faults += self.feedback.critic(draft=work.lines, part=part).faults
        except dspy.AdapterParseError:
            work.faults.append(Fault(None, "clarity", "the critic's reply could not be parsed"))


def _part(work: _Work, clauses: Sequence[Clause], vet: Vet, is_last: bool) -> Part:
    text = outline(clauses)
    known = _nearest_lines([*work.task.known, *_shown(work.lines)], f"{text} {work.task.question}")
    if is_last:
        return Part(work.task, text, known, len(work.lines), vet)
    text += "\n(The text goes on. Keep whatever the rest may need, and leave ask and the options for its last part.)"
    return Part(work.task, text, known, len(work.lines), lambda _: [])


def _is_wanted(clauses: Sequence[Clause], task: Task) -> bool:
    return task.wanted is None or any(clause.number in task.wanted for clause in clauses)


def _halves(clauses: Sequence[Clause]) -> list[list[Clause]]:
    halves = in_parts(clauses, sum(len(clause.text) + 1 for clause in clauses) * 2 // 3)
    middle = len(clauses) // 2
    return halves if len(halves) > 1 else [list(clauses[:middle]), list(clauses[middle:])]


def _nearest_lines(lines: Sequence[str], text: str) -> str:
    """As many of `lines` as fit, in order. Types go first, then names, and of each those with the words of `text`."""
    words = set(split_words(text))

    def rank(place: int) -> tuple[bool, bool, float]:
        own = set(split_words(lines[place]))
        is_declaration = lines[place].startswith(("@input", "@word"))
        return lines[place].startswith("@type"), is_declaration, len(own & words) / (len(own) or 1)

    kept: list[int] = []
    room = KNOWN_CHARACTERS
    for place in sorted(range(len(lines)), key=rank, reverse=True):
        room -= len(lines[place]) + 1
        if room < 0:
            break
        kept.append(place)
    return "\n".join(lines[place] for place in sorted(kept))


def _shown(lines: Sequence[str]) -> list[str]:
    return [line for line in lines if line]


def _quoted(fault: Fault, lines: Lines) -> str:
    return fault.message if fault.line is None else f"{fault.message} ({lines[fault.line - 1]})"
