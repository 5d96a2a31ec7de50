"""Cases that a revision of a rulebook decides differently."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from ifdns_dspy.checked.inputs import conclusions
from ifdns_dspy.checked.trials import Interview, Trials, completed
from ifdns_dspy.errors import InputError
from ifdns_dspy.logic import Formula, Term, disjoin
from ifdns_dspy.logic.backward import clauses_of
from ifdns_dspy.logic.items import Entry, Only
from ifdns_dspy.rulebook.clashes import example
from ifdns_dspy.rulebook.slices import Slices, most_cases

if TYPE_CHECKING:
    from ifdns_dspy.rulebook.book import Rulebook

_MOST_CHANGES = 5  # for each outcome
_MOST_COMPARED = 200
_VERDICTS = ("true", "false", "unknown", "contradictory", "timeout", "refused")


class Change(NamedTuple):
    """What `question` came to `before` and does `now`. `rules` are the new or changed lines that have a part in it."""

    question: Formula | Term
    case: list[Formula]
    before: str
    now: str
    rules: list[Entry | Only]


def changes(new: "Rulebook", old: "Rulebook") -> Iterator[Change]:
    """For each outcome that differs, a case for each changed rule that is found to have a part in that."""
    mine, theirs = Slices(new), Slices(old)
    known = set(map(_meaning, theirs.lines))
    outcomes = {slot.name: (slot, slices) for slices in (theirs, mine) for slot in slices.outcomes}
    for name, (slot, slices) in outcomes.items():
        same_lines = set(map(_meaning, mine.behind(name))) == set(map(_meaning, theirs.behind(name)))
        if same_lines and new.semantics == old.semantics and new.theory.signature.types == old.theory.signature.types:
            continue
        found: dict[object, Change] = {}
        for question, case in islice(_differing(mine, theirs, name, list(slices.questions(slot))), _MOST_COMPARED):
            if change := _compared(new, old, question, case, known):
                verdicts = [each if each in _VERDICTS else "a value" for each in (change.before, change.now)]
                found.setdefault((*verdicts, *change.rules), change)
        yield from islice(found.values(), _MOST_CHANGES)
    for question, case in _limits(new, old):
        if change := _compared(new, old, question, case, known):
            yield change


def _meaning(line: Entry | Only) -> tuple[object, ...]:
    """What a line says, whatever its sentence and its place."""
    if isinstance(line, Only):
        return line.name, line.assumed
    return line.formula, line.overrides, line.assumed


def _differing(
    mine: Slices, theirs: Slices, name: str, questions: list[tuple[Formula | Term, list[Formula]]]
) -> Iterator[tuple[Formula | Term, list[Formula]]]:
    both = mine.inputs_for(name), theirs.inputs_for(name)
    trials, most = Trials(*both), min(map(most_cases, both))
    for question, listings in questions:
        interviews = [Interview(inputs, question) for inputs in both]
        for case in completed(interviews, trials, listings, most):
            if len({interview.glance(case).end for interview in interviews}) > 1:
                yield question, case


def _limits(new: "Rulebook", old: "Rulebook") -> Iterator[tuple[Formula, list[Formula]]]:
    """What each fact or bound that only one version has says, with its conditions. These conclude no name."""
    ours, others = (dict.fromkeys(book.inputs.formulas) for book in (new, old))
    for formula in [*(each for each in ours if each not in others), *(each for each in others if each not in ours)]:
        for clause in [] if any(conclusions(formula)) else clauses_of(formula, closed=False)[:1]:
            parts = example([literal.denial if literal.condition else literal.formula for literal in clause])
            conditions = [part for part, literal in zip(parts, clause, strict=True) if literal.condition]
            yield disjoin(part for part in parts if part not in conditions), conditions


def _compared(
    new: "Rulebook", old: "Rulebook", question: Formula | Term, case: list[Formula], known: set[tuple[object, ...]]
) -> Change | None:
    """The change, if the whole rulebooks show one for a case that is possible under either."""
    (before, _), (now, cited) = _ruled(old, question, case), _ruled(new, question, case)
    if before == now or {before, now} <= {"contradictory", "refused"}:
        return None
    return Change(question, case, before, now, [rule for rule in cited if _meaning(rule) not in known])


def _ruled(book: "Rulebook", question: Formula | Term, case: Sequence[Formula]) -> tuple[str, list[Entry]]:
    with suppress(InputError):
        ruling = book.rule(question, case)
        return ruling.found, ruling.cited
    return "refused", []
