"""Reading rules backwards: the conditions under which they would give a literal."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice, product

from ifdns_dspy.logic.clauses import Clause, Literal, NormalForm
from ifdns_dspy.logic.comparisons import Unsupported
from ifdns_dspy.logic.formula import Atom, Compare, Const, Formula, Func, Not, Term, Var
from ifdns_dspy.logic.operations import substitute, variables

_MOST_INSTANCES = 30


def subject(literal: Formula) -> tuple[str, tuple[Term, ...]] | None:
    """The signed predicate of a literal, or the quantity on the left of a comparison, and its arguments."""
    match literal:
        case Atom(name, args):
            return f"+{name}/{len(args)}", args
        case Not(Atom(name, args)):
            return f"-{name}/{len(args)}", args
        case Compare(_, Func(name, args), _) | Not(Compare(_, Func(name, args), _)):
            return f"#{name}/{len(args)}", args
        case Compare(_, Const(name), _) | Not(Compare(_, Const(name), _)):
            return f"#{name}/0", ()
    return None


def unify(patterns: Sequence[Term], terms: Sequence[Term]) -> dict[Term, Term] | None:
    """Values for the variables among `patterns` that make them equal to `terms`."""
    binding: dict[Term, Term] = {}
    for pattern, term in zip(patterns, terms, strict=True):
        if (binding.setdefault(pattern, term) if isinstance(pattern, Var) else pattern) != term:
            return None
    return binding


def clauses_of(formula: Formula, closed: bool) -> list[Clause]:
    """The clauses of `formula`; none if it does not read as rules."""
    with suppress(Unsupported):
        form = NormalForm(formula, closed=closed)
        return [] if form.witnesses else form.clauses
    return []


def instances(formulas: list[Formula], individuals: Sequence[Term]) -> list[list[Formula]]:
    """The first few ways of putting `individuals` in the place of the variables in `formulas`."""
    free = list(dict.fromkeys(Var(name) for formula in formulas for name in variables(formula)))
    if not free:
        return [formulas]
    choices = islice(product(individuals, repeat=len(free)), _MOST_INSTANCES)
    return [[substitute(formula, dict(zip(free, choice, strict=True))) for formula in formulas] for choice in choices]


class Conclusions:
    """The clauses of some premises, by what they can conclude. With `reversible`, contrapositives count too."""

    def __init__(self, premises: Iterable[Formula], closed: bool, reversible: bool = False) -> None:
        self.clauses: dict[str, list[tuple[int, Clause, Literal, tuple[Term, ...]]]] = defaultdict(list)
        for index, premise in enumerate(premises):
            for clause in clauses_of(premise, closed):
                for head in clause if len(clause) > 1 else ():
                    if (reversible or not head.condition) and (found := subject(head.formula)):
                        self.clauses[found[0]].append((index, clause, head, found[1]))

    def ways(
        self, goal: Formula, individuals: Sequence[Term], as_written: bool = False
    ) -> Iterator[tuple[int, list[list[Formula]]]]:
        """Each premise that could give the ground literal `goal`, with its conditions for some `individuals`."""
        key, args = subject(goal) or ("", ())
        for index, clause, head, patterns in self.clauses.get(key, ()):
            if not (as_written and head.condition) and (binding := unify(patterns, args)) is not None:
                conditions = [substitute(other.denial, binding) for other in clause if other is not head]
                yield index, instances(conditions, individuals)
