"""Which other rows one row's proof holds for.

The clerk works the row out. Each number that it finds is then written as a figure of the row's inputs, and each
comparison in the rules as a test on such figures. A row that passes and fails the same tests has the same proof.
Where the clerk's work does not show that, the proof holds only for equal inputs.
"""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from ifdns_dspy.checked.ruling import Ruling
from ifdns_dspy.logic.budget import Meter, OutOfBudget
from ifdns_dspy.logic.formula import (
    Arith,
    Compare,
    Conditional,
    Each,
    Exists,
    ForAll,
    Formula,
    Func,
    Member,
    Span,
    Term,
)
from ifdns_dspy.logic.operations import children
from ifdns_dspy.logic.signature import WHOLE
from ifdns_dspy.logic.sorts import DATE, NUMBER
from ifdns_dspy.logic.typed.clerk import Clerk, Conflict
from ifdns_dspy.logic.typed.completions import completed, two_completions
from ifdns_dspy.logic.typed.ledger import Cell, Env
from ifdns_dspy.logic.typed.lowering import Case
from ifdns_dspy.logic.typed.nodes import Call, Distinct, range_of
from ifdns_dspy.rulebook.tables.figures import Figure, Figures

_HIGHEST_DEGREE = 6  # so that no row reaches the prover's limit on the size of a number
_ENDLESS = (NUMBER, WHOLE, DATE)


class _Unshared(Exception):
    pass


class Trace(NamedTuple):
    """`value` is the answer, if it is a figure and not the same for all the rows. If the `tests` are not
    `enough`, they still tell the row from others whose proofs can be shared."""

    tests: list[Figure]
    value: Figure | None = None
    enough: bool = False


def trace(ruling: Ruling, inputs: Mapping[int, Figure], figures: Figures) -> Trace:
    """The `inputs` are the quantities that differ from row to row, by the place of their fact among those given."""
    theory, outcome = ruling.translation.theory, ruling.outcome
    facts = [entry.formula for entry in ruling.given if entry.formula is not None]
    if outcome.verdict == "timeout":
        return Trace([])
    assumed = frozenset(index for index, line in enumerate(theory.lines) if line.assumed)
    tried = [assumed - set(outcome.assumptions), *([assumed, frozenset()] if ruling.assume else [])]
    cells = {_cell_stated(facts[place]): figure for place, figure in inputs.items()}
    premises = {len(theory.lines) + place for place in inputs}
    tracer = _Tracer(cells, premises, figures, Meter(theory.budget, theory.seconds))
    try:
        cases = [theory.case(ruling.claim, facts, left_out) for left_out in dict.fromkeys(tried)]
        value, *_ = [tracer.answer(case) for case in cases]
        if outcome.support and not outcome.by_failure:  # The cited lines alone must give it, too.
            tracer.answer(cases[0], {*outcome.support, *range(len(theory.lines), cases[0].size)})
    except (_Unshared, OutOfBudget, RecursionError):
        return Trace(list(tracer.tests))
    return Trace(list(tracer.tests), value if isinstance(value, Figure) and ruling.value is not None else None, True)


def _cell_stated(fact: Any) -> Cell:
    args = getattr(fact.left, "args", ())
    return (f"#{fact.left.name}/{len(args)}", *(arg.name for arg in args))


class _Tracer:
    """`premises` are the facts that state the `inputs`."""

    def __init__(self, inputs: Mapping[Cell, Figure], premises: set[int], figures: Figures, meter: Meter) -> None:
        self.inputs, self.premises, self.figures, self.meter = inputs, premises, figures, meter
        self.tests: dict[Figure, None] = {}
        self.stated: Clerk | None = None  # under classical semantics, one that knows only the facts of the case

    def test(self, op: str, left: Any, right: Any) -> None:
        if left is not right and (isinstance(left, Figure) or isinstance(right, Figure)):
            self.tests[self.figures.of(op, left, right)] = None

    def answer(self, case: Case, active: Collection[int] | None = None) -> Any:
        """Note the tests on which the answer from the `active` premises turns, and give that answer."""
        if case.aliases:
            raise _Unshared
        is_classical = case.theory.semantics == "classical"
        if is_classical:
            self.stated = Clerk(case, self.meter.renewed(), range(len(case.theory.lines), case.size))
            _runs(self.stated)
        clerk = Clerk(case, self.meter.renewed(), active)
        is_consistent = _runs(clerk)
        if not clerk.known.keys() >= self.inputs.keys():
            raise _Unshared
        walk = _Walk(self, clerk)
        if not walk.loose:
            return walk.answer
        is_clerks_alone = case.signature.is_typed or isinstance(case.question, Term)
        if is_consistent and not is_classical and is_clerks_alone:
            return walk.answer
        if not is_consistent or not is_classical:
            raise _Unshared
        # A figure meets an unknown. One way to fill in the unknowns shows that the rules are consistent, so that
        # an answer stands. Two ways with different answers show that there is none.
        if walk.answer is not None:
            self._filled_in(completed(clerk, list))
            return walk.answer
        trials = two_completions(clerk) if active is None else {}
        answers = [self._filled_in(trial) for trial in trials.values()]
        if not answers:
            raise _Unshared
        self.test("=", *answers)
        return None

    def _filled_in(self, trial: Clerk | None) -> Any:
        if trial is None or (walk := _Walk(self, trial)).loose:
            raise _Unshared
        return walk.answer


def _runs(clerk: Clerk) -> bool:
    try:
        clerk.run()
    except Conflict:
        return False
    return True


class _Walk:
    """Goes through the rules with what `clerk` knows. A term comes to a Figure, a constant, or None if it is unknown.

    `loose` says whether a figure meets an unknown in the question, or in a rule that may apply.
    """

    def __init__(self, tracer: _Tracer, clerk: Clerk) -> None:
        self.tracer, self.clerk = tracer, clerk
        self.cells: dict[Cell, Any] = dict(tracer.inputs)
        self.started: set[Cell] = set()
        self.loose = False
        for cell in clerk.known:
            self._cell(cell)
        for fact, reason in clerk.reasons.items():
            is_solved_for = fact[0][0] == "#" and reason.working is None and fact not in tracer.inputs
            if is_solved_for and any(isinstance(self.cells.get(ground), Figure) for ground in reason.grounds):
                raise _Unshared
        self.loose = False
        for rule in clerk.case.rules:
            if clerk.active is None or rule.premise in clerk.active or rule.flag:
                self._rule(rule)
        question: Any = clerk.case.question
        if isinstance(question, Term):
            self.answer = self._term(question, {})
        else:
            self._formula(question, {})
            self.answer = clerk.truth(question, {})

    def _rule(self, rule: Any) -> None:
        clerk = self.clerk
        for env in self._instances(rule.variables, {}):
            was_loose = self.loose
            self._formula(rule.guard, env)
            may_apply = clerk.truth(rule.guard, env) is not False
            may_be_reversed = self.tracer.stated and self.tracer.stated.truth(rule.guard, env) is not False
            if (may_apply or may_be_reversed) and rule.premise not in self.tracer.premises:
                self._formula(rule.conclusion, env)
            if not may_apply:
                self.loose = was_loose

    def _instances(self, ranges: Sequence[tuple[str, Any]], env: Env) -> list[Env]:
        if any(domain in _ENDLESS for _, domain in ranges):
            raise _Unshared
        return list(self.clerk.instances(ranges, env))

    def _cell(self, cell: Cell) -> Any:
        reason = self.clerk.reasons.get(cell)
        if cell in self.cells or reason is None or reason.working is None:
            return self.cells.get(cell, self.clerk.known.get(cell))
        if cell in self.started:
            raise _Unshared
        self.started.add(cell)
        self.cells[cell] = value = self._term(*reason.working)
        type = self.clerk.case.signature.result(cell[0][1:])
        if type == WHOLE:
            self._test_whole(value)
        elif type not in ("", NUMBER, DATE):
            self._constant(value)
        return value

    def _test_whole(self, value: Any) -> None:
        if isinstance(value, Figure):
            self.tracer.test("=", self.tracer.figures.of("floor", value), value)
            self.tracer.test(">=", value, 0)

    def _constant(self, value: Any) -> None:
        if isinstance(value, Figure):
            raise _Unshared

    def _formula(self, formula: Formula, env: Env) -> None:
        match formula:
            case Compare():
                self._compare(formula, env)
            case Member(term, tuple() as others):
                for other in others:
                    self._compare(Compare("=", term, other), env)
            case ForAll(var) | Exists(var):
                domain, body = range_of(formula)
                for inner in self._instances([(var, domain)], env):
                    self._formula(body, inner)
            case Distinct(_, args):
                for value in self._arguments(args, env):
                    self._constant(value)
            case _:
                for part in children(formula):
                    if isinstance(part, Formula):
                        self._formula(part, env)
                    else:
                        self._constant(self._term(part, env))

    def _compare(self, formula: Compare, env: Env) -> None:
        left, right = self._term(formula.left, env), self._term(formula.right, env)
        if left is not None and right is not None:
            self.tracer.test(formula.op, left, right)
        elif isinstance(left, Figure) or isinstance(right, Figure):
            unknown = formula.left if left is None else formula.right
            if type(unknown) is not Func or self.clerk.bounds:  # The clerk may bound it, or solve for it.
                raise _Unshared
            self.loose = True

    def _term(self, term: Any, env: Env) -> Any:
        match term:
            case Call("position", args):
                self._constant(self._term(args[0], env))
            case Call(name, args):
                return self._operation(name, self._arguments(args, env), term, env)
            case Func(_, args):
                for arg in args:
                    self._constant(self._term(arg, env))
                cell = self.clerk.cell(term, env)
                return self._cell(cell) if cell else None
            case Arith(op, left, Span(amount, unit)):
                day, count = self._term(left, env), self._term(amount, env)
                if op == "-" and count is not None:
                    count = self.tracer.figures.of("-", 0, count) if isinstance(count, Figure) else -count
                shifted = self._operation(f"plus {unit}", [day, count], term, env)
                if isinstance(shifted, Figure):  # It has no value outside the calendar.
                    self.tracer.tests[self.tracer.figures.of("=", shifted, shifted)] = None
                return shifted
            case Arith(op, left, right):
                parts = [self._term(left, env), self._term(right, env)]
                for part in parts if op == "/" or (op == "*" and None in parts) else ():
                    self.tracer.test("=", part, 0)
                return self._operation(op, parts, term, env)
            case Conditional():
                return self._conditional(term, env)
        return self.clerk.value(term, env)

    def _operation(self, op: str, parts: list[Any], term: Term, env: Env) -> Any:
        value = self.clerk.value(term, env)
        if not any(isinstance(part, Figure) for part in parts):
            return value
        if value is None:
            if op.startswith("plus") and None not in parts:
                raise _Unshared
            self.loose = True
            return None
        figure = self.tracer.figures.of(op, *parts)
        if figure.degree > _HIGHEST_DEGREE:
            raise _Unshared
        return figure

    def _conditional(self, term: Conditional, env: Env) -> Any:
        self._formula(term.condition, env)
        held = self.clerk.truth(term.condition, env)
        was_loose = self.loose
        untaken = self._term(term.then if held is False else term.otherwise, env)
        if held is not None:
            self.loose = was_loose
        taken = self._term(term.otherwise if held is False else term.then, env)
        if taken is not None and untaken is not None:  # Equal branches give a value before the condition is known.
            self.tracer.test("=", taken, untaken)
        if held is None and (isinstance(taken, Figure) or isinstance(untaken, Figure)):
            self.loose = True
        return None if self.clerk.value(term, env) is None else taken

    def _arguments(self, args: Sequence[Any], env: Env) -> list[Any]:
        """With a `for` run through."""
        if not isinstance(each := args[0], Each):
            return [self._term(arg, env) for arg in args]
        values = []
        for inner in self._instances(each.ranges, env):
            self._formula(each.condition, inner)
            if self.clerk.truth(each.condition, inner) is not False:
                values.append(self._term(each.body, inner))
        return values
