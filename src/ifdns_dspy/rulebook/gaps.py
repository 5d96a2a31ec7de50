"""Cases that answer every question, and for which no rule gives a value."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import timedelta
from fractions import Fraction
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple

from ifdns_dspy.checked.inputs import ANY_NAME, TRUTH, Inputs, Slot, conclusions
from ifdns_dspy.checked.trials import Interview, Trials, completed
from ifdns_dspy.errors import InputError
from ifdns_dspy.logic import Atom, Compare, Date, Formula, Not, Num, Term, subformulas
from ifdns_dspy.logic.items import Entry, Only
from ifdns_dspy.rulebook.slices import Slices, formulas_of, most_cases

if TYPE_CHECKING:
    from ifdns_dspy.rulebook.book import Rulebook

_MOST_CRACKS = 5  # for each outcome
_FEW_INPUTS = 20


class Gap(NamedTuple):
    """A `crack` is the one figure of the `case` that falls between two rules, such as 5 between `< 5` and `> 5`."""

    question: Formula | Term
    case: list[Formula]
    rules: list[Entry | Only]
    crack: Formula | None


def gaps(book: "Rulebook") -> Iterator[Gap]:
    """For each value, its cracks, or else one other gap. A gap that only echoes an earlier one is left out.

    A claim may well be left open, so for one that rules both grant and deny, only cracks count.
    """
    slices = Slices(book)
    found: dict[str, bool] = {}  # by name, whether its gaps are cracks
    outcomes = [slot for slot in slices.outcomes if slot.result != TRUTH or _may_have_a_crack(slot, slices)]
    for slot in sorted(outcomes, key=lambda slot: len(slices.behind(slot.name))):
        inputs = slices.inputs_for(slot.name)
        earlier = [found[name] for name, _ in inputs.slots if name in found]
        if any(earlier):
            continue
        rules = [slices.lines[index] for index in slices.giving[slot.name]]
        cracks, other = _search(book, slices, slot, inputs)
        if cracks or (other and not earlier):
            found[slot.name] = bool(cracks)
            yield from (gap._replace(rules=rules) for gap in cracks or other)


def _may_have_a_crack(slot: Slot, slices: Slices) -> bool:
    """Whether rules both grant and deny a claim, and they test for less and for more than the same figure."""
    own = formulas_of(slices.lines[index] for index in slices.giving[slot.name])
    granting = sum(name == slot.name for each in own for name, _ in conclusions(each, denials=False))
    if not 0 < granting < sum(name == slot.name for each in own for name, _ in conclusions(each)):
        return False
    parts = (part for each in formulas_of(slices.behind(slot.name)) for part in subformulas(each))
    tests = [part for part in parts if isinstance(part, Compare) and part.op in ("<", ">")]
    ordered = {(test.left, test.right) if test.op == "<" else (test.right, test.left) for test in tests}
    return not {low for low, _ in ordered if isinstance(low, Num | Date)}.isdisjoint(high for _, high in ordered)


def _search(book: "Rulebook", slices: Slices, slot: Slot, inputs: Inputs) -> tuple[list[Gap], list[Gap]]:
    """The cracks, and the first other gap."""
    trials, most = Trials(inputs), most_cases(inputs)
    cracks: dict[Formula, Gap] = {}
    others: list[Gap] = []
    has_figures = any(each.result not in (TRUTH, ANY_NAME) for each in inputs.slots.values() if each.name in inputs)
    for question, listings in slices.questions(slot):
        interview = Interview(inputs, question)
        for case in chain(_all_denied(interview, listings), completed([interview], trials, listings, most)):
            if case == listings or interview.glance(case).end.verdict != "unknown":  # A puzzle has no inputs.
                continue
            crack = next((fact for fact in case if _is_crack(fact, case, interview, trials, book)), None)
            is_new = crack not in cracks if crack else not others and slot.result != TRUTH
            if is_new and _is_left_open(book, question, case):
                if crack:
                    cracks[crack] = Gap(question, case, [], crack)
                else:
                    others.append(Gap(question, case, [], None))
            if len(cracks) == _MOST_CRACKS or (others and not has_figures):
                return list(cracks.values()), others
        most = max(most - interview.asked, most // 2)
    return list(cracks.values()), others


def _all_denied(interview: Interview, listings: list[Formula]) -> Iterator[list[Formula]]:
    """The likeliest gap among many yes-or-no inputs, which answering them one by one would be slow to reach."""
    needs = interview.needs(listings)
    denials = [Not(wanted) for wanted in needs if isinstance(wanted, Atom)]
    if len(denials) == len(needs) > _FEW_INPUTS and not interview.needs([*listings, *denials]):
        yield [*listings, *denials]


def _is_crack(fact: Formula, case: Sequence[Formula], interview: Interview, trials: Trials, book: "Rulebook") -> bool:
    """Whether rules cover the figures close by on both sides of this one."""
    if not isinstance(fact, Compare) or not isinstance(fact.right, Num | Date):
        return False
    rest = [other for other in case if other != fact]
    answers = trials.answers(fact.left, rest)
    place = answers.index(fact)
    if not 0 < place < len(answers) - 1:
        return False
    sides: list[Any] = [answers[place - 1], answers[place + 1]]
    figure, name = fact.right.value, getattr(fact.left, "name", "")
    distance = sides[1].right.value - sides[0].right.value
    is_close = distance <= (timedelta(2) if isinstance(fact.right, Date) else 2)
    if figure not in trials.thresholds(name):
        word = book.theory.signature.strict.get(name)
        may_be_whole = isinstance(figure, Fraction) and figure.denominator > 1 and not (word and word.line)
        if not is_close or may_be_whole:
            return False
    glances = (interview.glance([*rest, side]) for side in sides)
    return all(glance.needs or glance.end.verdict in ("true", "false") for glance in glances)


def _is_left_open(book: "Rulebook", question: Formula | Term, case: Sequence[Formula]) -> bool:
    """Whether the whole rulebook allows the case, and has no answer for it."""
    with suppress(InputError):
        return book.rule(question, case).verdict == "unknown"
    return False
