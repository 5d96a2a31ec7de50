"""The faults of a draft that the solver shows for certain, without a look at any meaning."""

from collections.abc import Iterator
from dataclasses import replace

from ifdns_dspy.checked.decision import Decision, decide
from ifdns_dspy.checked.draft import Draft, Fault
from ifdns_dspy.checked.notation import Ask, Enough
from ifdns_dspy.checked.question import answers, choices
from ifdns_dspy.checked.ruling import Ruling
from ifdns_dspy.checked.translation import states_facts
from ifdns_dspy.logic import Arith, Atom, Term, subterms
from ifdns_dspy.logic.items import Entry, Only
from ifdns_dspy.logic.names import names_in
from ifdns_dspy.pipeline.problem import Problem

_ANYTHING = Atom("anything at all")  # No line settles it, so the solver takes in every assumption.


def solver_faults(draft: Draft, problem: Problem) -> list[Fault]:
    if takes_judgement(draft):
        return []
    letters = problem.labels if choices(problem) else ()
    if set(draft.query.options) != set(letters):
        wanted = f"an option line for each of {', '.join(letters)}" if letters else "an ask line, and no option"
        return [Fault(None, "completeness", f"the program needs {wanted}")]
    if not letters and draft.query.claim is None:
        return [Fault(None, "completeness", "the program needs an ask line")]
    if any(line.assumed for line in draft.translation.theory.lines):
        whole = decide(draft.translation, replace(draft.query, claim=_ANYTHING), {})
        if whole.verdict == "contradictory":
            return [_conflict(draft, whole.rulings[0])]
    decision = decide(draft.translation, draft.query, answers(problem))
    return [*_no_answer(decision, draft, problem), *_handed_over(decision, draft)]


def takes_judgement(draft: Draft) -> bool:
    return draft.query.claim is None and not draft.query.options and Ask(None) in draft.said.values()


def _conflict(draft: Draft, ruling: Ruling) -> Fault:
    lines = [*ruling.translation.theory.lines, *ruling.given]
    lines = [lines[index] for index in ruling.outcome.support]
    named = [f"L{number}" if (number := draft.line_of(line)) else f"the rule {_shown(line)}" for line in lines]
    return Fault(None, "consistency", f"these cannot all hold: {', '.join(named)}")


def _no_answer(decision: Decision, draft: Draft, problem: Problem) -> Iterator[Fault]:
    ruling = next(iter(decision.rulings), None)
    is_for_value = ruling is not None and isinstance(ruling.claim, Term)
    if ruling and decision.verdict == "contradictory":
        yield _conflict(draft, ruling)
    elif decision.verdict == "timeout":
        yield Fault(None, "clarity", "the solver ran out of time; use finite types and fewer nested quantifiers")
    elif decision.verdict == "untranslated":
        yield Fault(None, "consistency", " ".join(decision.reasons))
    elif problem.answer_kind == "number" and not is_for_value:
        yield Fault(None, "relevance", "the question is for a number, so ask for a term")
    elif decision.found is None and not (ruling and ruling.outcome.needs):
        # The text itself may leave it open, so this is put to the reviser only once.
        yield Fault(None, "completeness", f"{' '.join(decision.reasons)} Look for a misread clause.", False)


def _handed_over(decision: Decision, draft: Draft) -> Iterator[Fault]:
    """Assumptions that give the answer from the facts, with no rule of the text."""
    for ruling in decision.rulings:
        lines = ruling.translation.theory.lines
        assumed = [lines[index] for index in ruling.outcome.assumptions]
        if assumed and not _uses_a_rule(ruling, assumed, draft):
            for line in assumed:
                message = "this assumption gives the answer with no rule of the text; delete it"
                yield Fault(draft.line_of(line), "faithfulness", message)
            return


def _uses_a_rule(ruling: Ruling, assumed: list[Entry | Only], draft: Draft) -> bool:
    """A closure counts as the rules that it closes, and a sum that is asked for as the question's own rule."""
    asks_for_sum = isinstance(ruling.claim, Term) and any(isinstance(part, Arith) for part in subterms(ruling.claim))
    if asks_for_sum or any(map(_is_rule, ruling.cited)):
        return True
    rules = [rule.formula for rule in draft.translation.rules if rule.formula and _is_rule(rule)]
    in_rules = {name.text for name in names_in(rules)}
    closes_rules = any(isinstance(line, Only) and line.name in in_rules for line in assumed)
    enough = [draft.numbered[number] for number, line in draft.said.items() if isinstance(line, Enough)]
    return closes_rules or any(line in enough for line in assumed)


def _is_rule(entry: Entry) -> bool:
    return not entry.assumed and not states_facts(entry)


def _shown(line: Entry | Only) -> str:
    return f"only {line.name}" if isinstance(line, Only) else str(line.formula)
