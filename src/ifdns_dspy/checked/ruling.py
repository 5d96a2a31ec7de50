"""The verdict on one claim, or the value of one term."""

import re
from collections.abc import Sequence
from dataclasses import asdict, replace
from datetime import date
from fractions import Fraction
from functools import cached_property
from typing import Any

from ifdns_dspy.checked.inquiry import Inquiry
from ifdns_dspy.checked.proved import Standing, judge
from ifdns_dspy.checked.readings import asked, reading_of
from ifdns_dspy.checked.translation import Translation, clause_label, place, sources
from ifdns_dspy.english.interrogatives import Asker
from ifdns_dspy.english.lexicon import split_words
from ifdns_dspy.english.wording import Glosses
from ifdns_dspy.evidence.proofs import cite
from ifdns_dspy.evidence.records import Answer, Assumption, Basis, ProofStep, Reading
from ifdns_dspy.logic import Atom, Compare, Const, Formula, Func, Listing, Outcome, Term
from ifdns_dspy.logic.format import spell
from ifdns_dspy.logic.items import Entry, Only, Word
from ifdns_dspy.views import html_fragment, terminal_text
from ifdns_dspy.views.evidence import explained

Value = Fraction | date | str

CASE = Const("case")  # whoever a set of facts is about, where it names nobody
NOT_COVERED = "The rules do not cover this."


class Ruling:
    """The `verdict`, and for a term its `value`, with evidence that is worked out when it is first asked for.

    It is `settled` if it is "true" or "false" and nothing keeps that from being proved. `notes` say what does.
    """

    def __init__(
        self, translation: Translation, claim: Formula | Term, given: Sequence[Entry] = (), assume: bool = True
    ) -> None:
        theory, facts = translation.theory, [entry.formula for entry in given if entry.formula is not None]
        self.translation = translation
        self.claim = theory.as_term(claim) if theory.is_term(claim) else claim
        self.given = given
        self.assume = assume
        self.remarks: list[str] = []
        self.value: Value | None = None
        if isinstance(self.claim, Term):
            self.value, self.outcome = theory.value(self.claim, facts, assume)
        else:
            self.outcome = theory.prove(self.claim, facts, assume)
        self.verdict = self.outcome.verdict

    def __repr__(self) -> str:
        found = f"verdict={self.verdict!r}" if self.value is None else f"value={self.found}"
        return f"Ruling({found}, basis={self.basis!r}, lines={[rule.line for rule in self.cited]})"

    def __str__(self) -> str:
        return terminal_text(self.typed(), heading=self.heading)

    @property
    def heading(self) -> str:
        return "Verdict" if self.value is None else "Value"

    @cached_property
    def standing(self) -> Standing:
        claim = self.claim
        if isinstance(claim, Term):
            claim = self.outcome.proof[-1].formula if self.outcome.proof else Compare("=", claim, claim)
        return judge(self.translation, claim, self.given, self.outcome, self.assume)

    @property
    def basis(self) -> Basis:
        return self.standing.basis

    @property
    def assumptions(self) -> list[Assumption]:
        return self.standing.assumptions

    @property
    def settled(self) -> bool:
        return self.verdict in ("true", "false") and self.basis != "none"

    @property
    def found(self) -> str:
        """The value as text, or else the verdict."""
        if isinstance(self.value, Fraction) and self.value.denominator != 1:
            return f"{float(self.value):.15g}"
        return self.verdict if self.value is None else str(self.value)

    @property
    def notes(self) -> list[str]:
        return [*self.remarks, *self.standing.objections, *self.standing.notes]

    @property
    def cited(self) -> list[Entry]:
        """The rules in the proof, or those that clash."""
        lines = self.translation.theory.lines
        used = [lines[index] for index in self.outcome.support if index < len(lines)]
        return [line for line in used if isinstance(line, Entry)]

    @property
    def clauses(self) -> list[str]:
        """The lines of a rulebook that the verdict rests on, each after its place."""
        lines = self.translation.theory.lines
        used = [lines[index] for index in self.outcome.support if index < len(lines)]
        return [_quoted(line) for line in used if line.line and not line.assumed]

    @cached_property
    def proof(self) -> list[ProofStep]:
        lines = self.translation.theory.lines
        quoted = {index: sources(lines[index]) if index < len(lines) else [] for index in self.outcome.support}
        steps = cite(self.outcome, quoted, self._glosses)
        labels = {entry.numbers: clause_label(entry) for entry in self.cited if clause_label(entry)}
        premises = self.translation.theory.premises
        used = [(premises[index], lines[index]) for index in self.outcome.support if index < len(lines)]
        closures = {str(formula): line for formula, line in used if isinstance(line, Only) and not line.assumed}
        for index, step in enumerate(steps):
            if (line := closures.get(step.formula)) and line.label:
                steps[index] = replace(step, wording=line.reason or step.wording, rule="premise", clauses=[line.label])
            elif tuple(step.sentences) in labels:
                steps[index] = replace(step, clauses=[labels[tuple(step.sentences)]])
        return steps

    @cached_property
    def _glosses(self) -> Glosses:
        """Also for the names that a case makes up: `b2` in the list of a type Bag is "bag 2"."""
        glosses = {(CASE.name, 0): ((), "this case")}
        for formula in (entry.formula for entry in (*self.translation.rules, *self.given)):
            if isinstance(formula, Compare) and isinstance(formula.left, Const) and isinstance(formula.right, Const):
                is_type = formula.left.name in self.translation.theory.signature.types
                formula = Listing(formula.left.name, (formula.right.name,)) if is_type else None
            if isinstance(formula, Listing):
                noun = " ".join(split_words(formula.type))
                numbered = filter(None, (re.fullmatch(r"([a-z_]+?)_?(\d+)", name) for name in formula.members))
                own = (name for name in numbered if formula.type.lower().startswith(name[1]))
                glosses |= {(name[0], 0): ((), f"{noun} {name[2]}") for name in own}
        return {**glosses, **self.translation.glosses}

    @cached_property
    def _inquiry(self) -> Inquiry:
        facts = [entry.formula for entry in self.given if entry.formula is not None]
        return Inquiry(self.translation, self.claim, facts, self.outcome, self.assume)

    @cached_property
    def _asker(self) -> Asker:
        spans = {
            (unit, 2): (("d", "e"), f"the number of whole {unit} from d to e")
            for unit in ("days", "weeks", "months", "years")
            if self.translation.theory.signature.is_typed and self.translation.theory.is_built_in(unit)
        }
        return Asker(" ".join(rule.sentence for rule in self.translation.rules), {**spans, **self._glosses})

    @property
    def missing(self) -> dict[str, list[list[str]]]:
        """Under "true" and "false", the smallest sets of facts that would make an unproved claim so."""
        return {verdict: [list(map(str, facts)) for facts in sets] for verdict, sets in self._inquiry.missing.items()}

    @property
    def next_input(self) -> str | None:
        """What `next_question` asks for, in notation: an atom, a quantity, or a type to list."""
        return str(need.input) if (need := self._inquiry.need) else None

    @cached_property
    def next_question(self) -> str | None:
        """With "unknown", a question for the input that does most to settle it; None if no answer could."""
        match self._inquiry.need:
            case (Atom() as atom, _):
                return self._asker.whether(atom)
            case (Const(name), _) if self._inquiry.inputs.is_listed(name):
                return self._asker.how_many(name)
            case (Func() | Const() as term, _):
                slot = self._inquiry.inputs.slot(term)
                members = slot and self.translation.theory.signature.types.get(slot.result)
                return self._asker.what(term, slot.unit if slot else "", members or ())
        return None

    @property
    def needed_by(self) -> str | None:
        """The clause that needs the answer to `next_question`, after its place."""
        need = self._inquiry.need
        return _quoted(need.rule) if need and need.rule else None

    @property
    def explanation(self) -> list[str]:
        """The sentences that clash, or what is missing, or else the prover's own evidence."""
        if self.verdict == "contradictory":
            first = len(self.translation.theory.lines)
            given = [f"Given: {self.given[index - first].text}" for index in self.outcome.support if index >= first]
            return ["These cannot all hold:", *(f"{place(rule)}: {rule.text}" for rule in self.cited), *given]
        lines = [
            f"It would be {verdict} if {self._asker.conditions(facts)}."
            for verdict, sets in self._inquiry.missing.items()
            for facts in sets
        ]
        if self.outcome.cycle or self.outcome.undefined or not (lines or self.outcome.needs or self.next_question):
            lines += self.explained(self.outcome)
        if self.needed_by:
            lines.append(f"The next question is for {self.needed_by[0].lower()}{self.needed_by[1:]}")
        is_uncovered = self.verdict == "unknown" and self.next_question is None
        return [NOT_COVERED, *lines] if is_uncovered else lines

    def explained(self, outcome: Outcome) -> list[str]:
        return explained(outcome, self._asker.english)

    def typed(self) -> Answer:
        """What the views show."""
        is_in_doubt = bool(self.standing.objections)
        made_up = [spell(Word(name, (), words)) for (name, arity), (_, words) in self._glosses.items() if not arity]
        return Answer(
            f"not settled ({self.found} so far; see the notes)" if is_in_doubt else self.found,
            self.basis,
            self.verdict,
            proof=self.proof,
            assumptions=self.assumptions,
            explanation=self.explanation,
            missing=self.missing,
            next_question=self.next_question,
            needed_by=self.needed_by,
            readings=self._readings(),
            quantity=self.quantity,
            declarations=[*map(spell, self.translation.words), *made_up],
            notes=self.notes,
        )

    @property
    def quantity(self) -> str | None:
        return str(self.claim) if isinstance(self.claim, Term) else None

    def _readings(self) -> list[Reading]:
        """The rules that the verdict or the next question turns on, and the claim."""
        need = self._inquiry.need
        rules = [*self.cited, *([need.rule] if need and need.rule else [])]
        stated = [reading_of(rule, "premise") for rule in dict.fromkeys(rules) if not rule.assumed]
        return [*stated, asked("Q", "claim", str(self.claim), str(self.claim))]

    def as_json(self) -> dict[str, Any]:
        return {
            "verdict": self.verdict,
            "settled": self.settled,
            "basis": self.basis,
            "value": json_value(self.value),
            "exact": None if self.value is None else str(self.value),
            "proof": [asdict(step) for step in self.proof],
            "cited": [
                {"line": rule.line, "clause": clause_label(rule), "formula": str(rule.formula), "text": rule.text}
                for rule in self.cited
            ],
            "assumptions": [asdict(assumption) for assumption in self.assumptions],
            "by_failure": self.outcome.by_failure,
            "missing": self.missing,
            "next_question": self.next_question,
            "next_input": self.next_input,
            "needed_by": self.needed_by,
            "explanation": self.explanation,
            "notes": self.notes,
        }

    def _repr_html_(self) -> str:
        return html_fragment(self.typed(), str(self.claim), heading=self.heading)


def _quoted(line: Entry | Only) -> str:
    """A line's words, after the document's own label for it or else its place."""
    if isinstance(line, Only):
        return f"Clause {line.label}: {line.text}" if line.label else f"Line {line.line}: {line.text}"
    return f"Clause {line.label}: {line.text}" if clause_label(line) else f"{place(line)}: {line.text}"


def json_value(value: Value | None) -> int | float | str | None:
    if isinstance(value, Fraction):
        return int(value) if value.denominator == 1 else float(value)
    return None if value is None else str(value)
