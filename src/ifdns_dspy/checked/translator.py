"""The model's translation of a text into the rule language, under the five-metric feedback."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, cast

import dspy

from ifdns_dspy.checked.critic import passes_probe
from ifdns_dspy.checked.demos import PRESETS, gold_demo, nearest_demos, preset_for
from ifdns_dspy.checked.draft import Fault, Task, read_draft
from ifdns_dspy.checked.notation import CONVENTIONS, NOTATION, is_declaration, program_lines
from ifdns_dspy.checked.review import Lines, Part, Review, Reviser, Vet
from ifdns_dspy.documents.clauses import Clause, in_parts
from ifdns_dspy.evidence.records import Round
from ifdns_dspy.models.adapters import CutOffError
from ifdns_dspy.pipeline.feedback import Feedback
from ifdns_dspy.pipeline.predictor import Demo, Predictor
from ifdns_dspy.pipeline.program import progress

PART_CHARACTERS = 16_000
SMALLEST_HALVED = 400  # A reply to less text than this is cut off because it rambles, and halving would not help.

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
    unread: dict[int, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    traced: list[dspy.Prediction] = field(default_factory=list)

    def give_up(self, part: Part, metric: str, reason: str) -> None:
        self.faults.append(Fault(None, metric, reason))
        self.unread |= {clause.number: reason for clause in part.clauses}


class Translator(dspy.Module):
    """Gives the `draft`, and `objections` unless the solver and a critic that passed the probe both accept it.

    A long text goes in parts, each of which is shown the lines written so far. `unread` says, by number, why
    each clause of a part that failed has no line.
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
            elif not task.is_for_one_answer:
                work.faults += _unvouched(part.own(work.lines), "no critic could vouch for it")
            translation.program = "\n".join(_shown(part.own(work.lines)))  # What an optimizer keeps as a demo.
            work.traced.append(translation)
        draft = read_draft(work.lines, task, [fault for fault in work.faults if fault.line])
        faults = dict.fromkeys([*draft.faults, *work.faults])
        objections = [f"The translation is in doubt: {_quoted(fault, work.lines)}" for fault in faults]
        return dspy.Prediction(
            draft=draft,
            faults=list(faults),
            objections=objections if is_checked else [UNCHECKED, *objections],
            is_unchecked=not is_checked and not faults,
            lines=work.lines,
            unread=work.unread,
            rounds=work.rounds,
            notes=work.notes,
            traced=work.traced,
        )

    def _translations(self, work: _Work, vet: Vet) -> Iterator[tuple[Part, dspy.Prediction]]:
        """Each part of the text with its first draft. A part whose reply is cut off is halved."""
        task = work.task
        pending = [part for part in in_parts(task.clauses, PART_CHARACTERS) or [[]] if _is_wanted(part, task)][::-1]
        while pending:
            clauses = pending.pop()
            progress.info("translating %d clauses", len(clauses))
            part = Part(task, clauses, work.lines, is_last=not pending, vet=vet)
            text, known = part.text(work.lines), part.known(work.lines)
            shown = f"{text}\n\nWritten before, and in force:\n{known}" if known else text
            try:
                translation = self.translate(text=shown, question=task.question)
            except CutOffError:
                if len(clauses) > 1 and len(text) >= SMALLEST_HALVED:
                    pending += _halves(clauses)[::-1]
                else:
                    work.give_up(part, "completeness", "the model's reply was cut off at its limit")
            except dspy.AdapterParseError:
                work.give_up(part, "clarity", "the model's reply could not be parsed")
            else:
                yield part, translation

    def _refine(self, work: _Work, part: Part) -> None:
        refined = self.feedback(draft=work.lines, part=part)
        work.lines = refined.draft
        work.rounds += refined.rounds
        work.notes += refined.notes
        review = cast(Review, self.feedback.critic)
        try:
            # This costs a call only if the last round changed the draft.
            work.faults += review(draft=work.lines, part=part).faults
            if not work.task.is_for_one_answer:  # A veto keeps a draft from the critic, but spares its other lines.
                work.faults += review.criticised(work.lines, part)[1]
        except dspy.AdapterParseError:
            reason = "the critic's reply could not be parsed"
            if work.task.is_for_one_answer:
                work.faults.append(Fault(None, "clarity", reason))
            else:
                work.faults += _unvouched(part.own(work.lines), reason)
                work.unread |= {clause.number: reason for clause in part.clauses}


def _unvouched(lines: Lines, reason: str) -> list[Fault]:
    """A fault in each line but the declarations, which prove nothing alone."""
    stating = (number for number, line in enumerate(lines, 1) if line and not is_declaration(line))
    return [Fault(number, "faithfulness", reason) for number in stating]


def _is_wanted(clauses: Sequence[Clause], task: Task) -> bool:
    return task.wanted is None or any(clause.number in task.wanted for clause in clauses)


def _halves(clauses: Sequence[Clause]) -> list[list[Clause]]:
    halves = in_parts(clauses, sum(len(clause.text) + 1 for clause in clauses) * 2 // 3)
    middle = len(clauses) // 2
    return halves if len(halves) > 1 else [list(clauses[:middle]), list(clauses[middle:])]


def _shown(lines: Sequence[str]) -> list[str]:
    return [line for line in lines if line]


def _quoted(fault: Fault, lines: Lines) -> str:
    return fault.message if fault.line is None else f"{fault.message} ({lines[fault.line - 1]})"
