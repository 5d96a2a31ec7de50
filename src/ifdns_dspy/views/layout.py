"""What is shown of an answer, and in what order. The terminal and the pages only set it out."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from ifdns_dspy.english.understood import Line
from ifdns_dspy.evidence.records import Answer, Assumption, ProofStep, Reading
from ifdns_dspy.views.readback import Readback
from ifdns_dspy.views.wording import citations, grounds, headline, numbered, opening, standing

_CLOSURE = re.compile(r"(?:∀\w+ \(?)*(\w+)(?:\([\w, ]*\))? → ")
_WITHOUT_SOURCE = {"assumption": "supposed, for the sake of argument", "not derivable": "nothing shows otherwise"}


@dataclass(frozen=True)
class Row:
    """Some `text`, where it comes from, and what it was `understood` as. `formula` is for those who ask for it."""

    text: str
    source: str = ""
    understood: Sequence[Line] = ()
    formula: str = ""
    remarks: Sequence[str] = ()
    number: int | None = None
    is_quoted: bool = True


@dataclass(frozen=True)
class Section:
    title: str
    lines: Sequence[str] = ()
    rows: Sequence[Row] = ()


@dataclass
class Layout:
    answer: Answer
    options: Sequence[str] = ()
    heading: str = "Answer"
    readback: Readback = field(init=False)

    def __post_init__(self) -> None:
        self.readback = Readback(self.answer)
        self.standing = standing(self.answer)
        self.opening = opening(self.answer, self.options, self.readback)
        self.headline = headline(self.answer, self.options, self.heading)
        self.grounds = grounds(self.answer)

    def sections(self) -> list[Section]:
        answer = self.answer
        added = [stage.output for stage in answer.stages if stage.name == "verbalize" and answer.verdict is None]
        why = "Why" if answer.basis in ("proof", "conditional") else "Why there is no proof"
        steps = [self._step(step) for step in answer.proof]
        is_proof = answer.basis != "none"
        sections = [
            Section("To find out next", [answer.next_question] if answer.next_question else []),
            Section(why, answer.explanation, steps if is_proof else []),
            Section("Steps so far, which are not a proof", rows=[] if is_proof else steps),
            Section("Assumed", rows=[self._assumption(each) for each in answer.assumptions]),
            Section("Not translated", rows=[self._reading(each) for each in answer.readings if _failed(each)]),
            Section("The sentences were read as", rows=self._rest if self._rests_on_all else []),
            Section("The facts were read as", rows=self._read_as("given")),
            Section("The question was read as", rows=self._read_as("claim", "option")),
            Section("Added to the passage, in the model's words", added[0] if added and _is_text(added[0]) else []),
            Section("The model's reasoning", list(filter(None, (answer.reasoning or "").splitlines()))),
            Section("Notes", answer.notes),
        ]
        return [section for section in sections if section.lines or section.rows]

    def others(self) -> list[Row]:
        """The sentences that no section shows."""
        unused = [each for each in self.answer.readings if each["status"] == "no-logic"]
        return [*([] if self._rests_on_all else self._rest), *map(self._reading, unused)]

    @property
    def _rests_on_all(self) -> bool:
        """Whether a misreading of any sentence could be why there are no steps."""
        return self.answer.basis in ("proof", "conditional") and not self.answer.proof

    @cached_property
    def _rest(self) -> list[Row]:
        return self._read_as("premise")

    def _read_as(self, *roles: str) -> list[Row]:
        """The readings in these roles, less the sentences that the proof quotes and claims that came as formulas."""
        quoted = {(tuple(step.sentences), step.formula) for step in self.answer.proof if step.sentences}
        return [
            self._reading(each)
            for each in self.answer.readings
            if each["role"] in roles and each["status"] == "passed"
            if (tuple(each["sentences"]), each["formula"]) not in quoted
            if each["role"] != "claim" or each["text"] != each["formula"]
        ]

    def _reading(self, reading: Reading) -> Row:
        remarks = ["No rule or fact was found in it."] if reading["status"] == "no-logic" else reading["findings"]
        understood = self.readback.reading(reading) if reading["status"] == "passed" else []
        return quoting(reading["text"], _source(reading), understood, reading["formula"] or "", remarks)

    def _step(self, step: ProofStep) -> Row:
        text = step.wording or step.formula
        if step.sentences or step.clauses:
            understood = self.readback.clause(step.formula, self._overrides.get(step.formula, ()))
            return quoting(text, citations([step]), understood, step.formula, number=step.number)
        source = f"from {numbered('step', step.steps)}" if step.steps else _WITHOUT_SOURCE.get(step.rule, step.rule)
        if step.rule == "given" and self._is_assumed(step.formula):
            source = "assumed"
        formula = f"{step.formula}  (by {step.rule})" if step.steps else step.formula
        return Row(text, source, formula=formula, number=step.number, is_quoted=False)

    def _is_assumed(self, formula: str) -> bool:
        """A closure is listed as "only Name", and stands in a proof as a rule from `Name` to its grounds."""
        closed = _CLOSURE.match(formula)
        return any(each.formula in (formula, closed and f"only {closed[1]}") for each in self.answer.assumptions)

    @cached_property
    def _overrides(self) -> dict[str | None, list[str]]:
        return {each["formula"]: each["overrides"] for each in self.answer.readings if "overrides" in each}

    def _assumption(self, assumption: Assumption) -> Row:
        reason = [f"Reason: {assumption.reason}"] if assumption.reason else []
        return Row(assumption.wording, formula=assumption.formula, remarks=reason, is_quoted=False)


def quoting(
    text: str, source: str, understood: list[Line], formula: str, remarks: Sequence[str] = (), number: int | None = None
) -> Row:
    """A row for a clause. It does not say the same words twice, nor quote a formula that has words."""
    if len(understood) == 1 and not understood[0].parts:
        if text == formula:
            text = understood[0].words
        if text.rstrip(".?") == understood[0].words[:-1]:
            understood = []
    elif understood and text == formula:
        text = "Stated as a formula."
    return Row(text, source, understood, formula, remarks, number)


def _source(reading: Reading) -> str:
    if "clause" in reading:
        return f"clause {reading['clause']}"
    return f"option {reading['label']}" if reading["role"] == "option" else numbered("sentence", reading["sentences"])


def _failed(reading: Reading) -> bool:
    return reading["status"] == "failed"


def _is_text(output: object) -> bool:
    return isinstance(output, list) and all(isinstance(line, str) for line in output)
