"""Stage 2: the clauses as a typed theory, written by the reader or by a model."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal, get_args

import dspy

from ifdns_dspy.checked.decision import decide
from ifdns_dspy.checked.draft import Task
from ifdns_dspy.checked.labels import labelled
from ifdns_dspy.checked.question import answers, asks_for_judgement, choices, posed
from ifdns_dspy.checked.readings import readings_of
from ifdns_dspy.checked.translation import Translation, states_facts
from ifdns_dspy.checked.translator import UNCHECKED, Translator
from ifdns_dspy.checked.vetoes import solver_faults
from ifdns_dspy.checked.wordings import Wordings
from ifdns_dspy.documents.clauses import Clause
from ifdns_dspy.english.reader import read_clauses, read_question
from ifdns_dspy.english.taught import TaughtWordings
from ifdns_dspy.errors import InputError
from ifdns_dspy.logic.items import Entry, Item, Unreviewed
from ifdns_dspy.logic.names import names_in
from ifdns_dspy.logic.query import Query
from ifdns_dspy.models.kinds import is_chosen
from ifdns_dspy.pipeline.problem import Problem

Granularity = Literal["auto", "passage", "sentence"]


class Symbolize(dspy.Module):
    """Gives the `translation` and the `query`, and says which `translator` wrote them.

    If `extracted` has a `rulebook`, its clauses are the facts of a case to put to those rules. With
    `needs_proof`, a model that fails the probe is not asked to translate, since it could give only a guess.
    """

    def __init__(self, rounds: int = 3, granularity: Granularity = "auto", needs_proof: bool = False) -> None:
        super().__init__()
        if granularity not in get_args(Granularity):
            raise InputError(f"granularity must be one of {', '.join(get_args(Granularity))}, not {granularity!r}")
        self.granularity = granularity
        self.needs_proof = needs_proof
        self.wordings = Wordings()
        self.translator = Translator(rounds)

    def forward(self, problem: Problem, extracted: dspy.Prediction) -> dspy.Prediction:
        clauses, rulebook = extracted.clauses, extracted.get("rulebook")
        if asks_for_judgement(problem):
            return _symbolized(problem, clauses, Translation(), Query(), [], translator=None)
        if self.granularity == "passage":
            return self._by_model(problem, clauses, rulebook)
        read = self._by_reader(problem, clauses, rulebook)
        if not self.may_use_model() or _is_safe(problem, read):
            return read
        has_answer = decide(read.translation, read.query, answers(problem)).basis != "none"
        if has_answer and not self.translator.has_able_critic():
            return read
        return self._by_model(problem, clauses, rulebook)

    def may_use_model(self) -> bool:
        if self.granularity == "auto":
            return is_chosen(self.translator.translate.model())
        return self.granularity == "passage"

    def read(self, clauses: Sequence[Clause], literal: bool, known: Sequence[Item]) -> list[Entry]:
        """The reader's line for each clause, with the wordings that compiling has taught."""
        entries = read_clauses(clauses, literal=literal, taught=self._taught(), known=known)
        return labelled(entries, clauses)

    def try_reader(
        self, problem: Problem, clauses: Sequence[Clause], rulebook: Translation
    ) -> tuple[dspy.Prediction, bool]:
        """What the reader makes of a question to a rulebook, and whether a model could add nothing to that."""
        read = self._by_reader(problem, clauses, rulebook)
        return read, _is_safe(problem, read)

    def _taught(self) -> TaughtWordings | None:
        return self.wordings.taught(self.translator.translate.compiled_demos())

    def _by_reader(self, problem: Problem, clauses: Sequence[Clause], rulebook: Translation | None) -> dspy.Prediction:
        base = rulebook or Translation([] if problem.literal else [Unreviewed()], problem.semantics)
        entries = self.read(clauses, problem.literal, base.items)
        query = read_question(
            problem.question,
            choices(problem),
            [*base.items, *entries],
            asks_number=problem.answer_kind == "number",
            literal=problem.literal,
            taught=self._taught(),
        )
        if not rulebook:
            numbered = enumerate(query.given, len(clauses) + 1)
            query = replace(query, given=tuple(replace(entry, numbers=(number,)) for number, entry in numbered))
        return _symbolized(problem, clauses, base.extended(entries, query), query, entries, translator="reader")

    def _by_model(self, problem: Problem, clauses: Sequence[Clause], rulebook: Translation | None) -> dspy.Prediction:
        base = rulebook or Translation([], problem.semantics)
        if self.needs_proof and not self.translator.has_able_critic():
            refused = base.extended([], Query(), [UNCHECKED])
            return _symbolized(problem, clauses, refused, Query(), [], translator="model")
        may_close = not problem.literal and rulebook is None
        task = Task(clauses, posed(problem), base, may_close, base.shown_for_a_case(), is_for_one_answer=True)
        written = self.translator(task, lambda draft: solver_faults(draft, problem))
        draft = written.draft
        return _symbolized(
            problem,
            clauses,
            base.extended(draft.items, draft.query, written.objections),
            draft.query,
            draft.items,
            translator="model",
            **{name: written[name] for name in ("rounds", "notes", "traced", "is_unchecked")},
        )


def _symbolized(
    problem: Problem,
    clauses: Sequence[Clause],
    translation: Translation,
    query: Query,
    new_items: Sequence[Item],
    **fields: Any,
) -> dspy.Prediction:
    fields = {"traced": [], "is_unchecked": False} | fields
    output = readings_of(new_items, query, problem)
    return dspy.Prediction(clauses=clauses, translation=translation, query=query, output=output, **fields)


def _is_safe(problem: Problem, read: dspy.Prediction) -> bool:
    """Whether a model could add nothing to the reader's translation."""
    decision = decide(read.translation, read.query, answers(problem))
    if decision.basis != "proof":
        return False
    is_open = any(ruling.verdict == "unknown" for ruling in decision.rulings)
    if is_open and read.translation.semantics == "classical":
        return _uses_one_vocabulary(read.translation, read.query)
    return True


def _uses_one_vocabulary(translation: Translation, query: Query) -> bool:
    """Whether the rules have every word of the facts and the question, so that no link between words can be lacking."""
    formulas = [rule.formula for rule in translation.rules if rule.formula]
    in_rules = set(names_in(rule.formula for rule in translation.rules if rule.formula and not states_facts(rule)))
    asked = [modal.formula for modals in query.options.values() for modal in modals] or [query.claim]
    return all(name in in_rules or name.kind == "constant" for name in names_in([*formulas, *filter(None, asked)]))
