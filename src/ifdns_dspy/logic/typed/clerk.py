"""Working a case out as a clerk would: apply each rule whose figures are known, until none is left."""

from collections import defaultdict, deque
from collections.abc import Collection
from typing import Any, NamedTuple

from ifdns_dspy.logic.budget import Meter
from ifdns_dspy.logic.comparisons import MIRRORED
from ifdns_dspy.logic.facts import NEGATED, Fact, bound_entails
from ifdns_dspy.logic.formula import (
    TRUE,
    And,
    Arith,
    Atom,
    Compare,
    Exists,
    ForAll,
    Formula,
    Func,
    Iff,
    Implies,
    Member,
    Not,
    Or,
    Span,
    Term,
)
from ifdns_dspy.logic.operations import variables
from ifdns_dspy.logic.signature import UNBOUNDED, WHOLE
from ifdns_dspy.logic.typed.arithmetic import combine
from ifdns_dspy.logic.typed.evaluation import Evaluator
from ifdns_dspy.logic.typed.fitting import is_among
from ifdns_dspy.logic.typed.ledger import Cell, Env, Failure
from ifdns_dspy.logic.typed.lowering import Case
from ifdns_dspy.logic.typed.nodes import ZERO, key, range_of
from ifdns_dspy.logic.typed.rules import Rule

Instance = tuple[Rule, tuple]  # a rule, and the values of its variables
_STEP_COST = 5


class Reason(NamedTuple):
    """The rule that gave a cell or bound, what else it rests on, and the term that was worked out for it."""

    instance: Instance
    grounds: list[Any]
    law: str
    working: tuple[Term, Env] | None = None


class Conflict(Exception):
    """The rules cannot all hold."""

    def __init__(self, reason: Reason) -> None:
        self.reason = reason


class Clerk(Evaluator):
    """Draws the conclusions of the premises in `active`, or of all. Under classical semantics it also reads a rule
    backwards, where that leaves no choice.
    """

    def __init__(self, case: Case, meter: Meter, active: Collection[int] | None = None) -> None:
        super().__init__(case, meter)
        self.active = active
        self.reverses_definitions = case.theory.semantics == "classical"
        self.reverses_all = False
        self.reasons: dict[Fact, Reason] = {}
        self.pending: dict[Instance, list[Cell]] = {}  # those not yet done with, and the cells that they wait for
        self.watchers: dict[Cell, list[Instance]] = defaultdict(list)
        self.queue: deque[Instance] = deque()
        self.current: Instance = Rule(-1, (), [], TRUE), ()  # none yet
        self.law = ""

    def run(self) -> None:
        """Raises Conflict."""
        is_closed = self.case.theory.semantics == "closed-world"
        self.all_named = UNBOUNDED if is_closed else ()
        for rule in self.case.rules:
            if self.active is None or rule.premise in self.active or rule.flag:
                for env in self.instances(rule.variables, {}):
                    self._try((rule, tuple(env.values())))
        self.propagate()
        if self.reverses_definitions:  # last, so that a receipt reads forwards wherever it can
            self.reverses_all = True
            self.queue += self.pending
            self.propagate()
        while is_closed:
            progress = len(self.reasons), len(self.pending)
            self._find_derivable()
            self.queue += self.pending
            self.propagate()
            is_closed = progress != (len(self.reasons), len(self.pending))

    def propagate(self) -> None:
        while self.queue:
            instance = self.queue.popleft()
            if instance in self.pending:
                self._try(instance)

    def start(self, instance: Instance) -> Env:
        self.used, self.blocked = [], []
        self.current = instance
        return dict(zip(instance[0].names, instance[1], strict=True))

    def _try(self, instance: Instance) -> None:
        self.meter.spend(_STEP_COST)
        rule, env = instance[0], self.start(instance)
        progress = len(self.reasons)
        is_active = self.active is None or rule.premise in self.active
        applies = self.truth(rule.guard, env)
        is_done = applies is not None
        self.law = "modus ponens"
        if rule.flag and applies is not None:
            self.record((key(rule.flag), *instance[1]), applies)
        if applies and is_active:
            is_done = self._enforce(rule.conclusion, True, env)
        elif applies is None and is_active and (self.reverses_all or (self.reverses_definitions and rule.defines)):
            self.used = []
            if self.truth(rule.conclusion, env) is False:
                self.law = "contraposition"
                self._enforce(rule.guard, False, env)
        if is_done:
            self.pending.pop(instance, None)
            return
        waited_for = self.pending.get(instance, ())
        self.pending[instance] = self.blocked
        for cell in set(self.blocked).difference(waited_for):
            self.watchers[cell].append(instance)
        if len(self.reasons) > progress:
            self.queue.append(instance)

    def _enforce(self, formula: Formula, truth: bool, env: Env) -> bool:
        """Record what it takes for `formula` to have this `truth`. Returns whether that is all there is to it."""
        match formula:
            case Compare(op, left, right):
                return self._enforce_comparison(Compare(op if truth else NEGATED[op], left, right), env)  # type: ignore[arg-type]
            case Not(body):
                return self._enforce(body, not truth, env)
            case Atom() if type(formula) is Atom and key(formula) not in self.case.theory.flags:
                if cell := self.cell(formula, env):
                    self.record(cell, truth)
                return cell is not None
            case And(parts) | Or(parts):
                return self._enforce_parts([(part, env) for part in parts], truth, isinstance(formula, And) == truth)
            case Implies(left, right):
                return self._enforce(Or((Not(left), right)), truth, env)
            case Iff(left, right):
                return self._enforce(And((Implies(left, right), Implies(right, left))), truth, env)
            case Member(term, tuple() as others):
                return self._enforce(Or(tuple(Compare("=", term, other) for other in others)), truth, env)
            case ForAll(var) | Exists(var) if isinstance(formula, ForAll) == truth:
                domain, body = range_of(formula)
                is_done = self._enforce_parts(
                    [(body, each) for each in self.instances([(var, domain)], env)], truth, True
                )
                return is_done and (self.case.is_finite(domain) or domain in self.all_named)
        held = self.truth(formula, env)
        if held is (not truth):
            raise Conflict(self._reason())
        return held is not None

    def _enforce_parts(self, parts: list[tuple[Formula, Env]], truth: bool, of_all: bool) -> bool:
        """Give `truth` to all of `parts`, or else to the only one that can have it."""
        self.meter.spend(len(parts))
        start, law = len(self.used), self.law
        if of_all:
            done = []
            for part, env in parts:
                done.append(self._enforce(part, truth, env))
                del self.used[start:]
                self.law = law
            return all(done)
        undecided = []
        for part, env in parts:
            before = len(self.used)
            held = self.truth(part, env)
            if held is truth:
                return True
            if held is None:
                undecided.append((part, truth, env))
                del self.used[before:]
        if not undecided:
            raise Conflict(self._reason())
        self.law = "disjunctive syllogism" if law == "modus ponens" else law
        return len(undecided) == 1 and self._enforce(*undecided[0])

    def _enforce_comparison(self, formula: Compare, env: Env) -> bool:
        start = len(self.used)
        held = self.worked_out(formula, env)
        if held is False:
            raise Conflict(self._reason())
        if held is None:
            for op, side, other in (
                (formula.op, formula.left, formula.right),
                (MIRRORED[formula.op], formula.right, formula.left),
            ):
                del self.used[start:]
                if (value := self.value(other, env)) is not None:
                    return self._solve(side, op, value, env, (other, env))
        return bool(held)

    def _solve(self, term: Term, op: str, value: Any, env: Env, working: tuple[Term, Env] | None) -> bool:
        """Record what `term op value` says of the one unknown in `term`, if it can be got at by undoing sums."""
        if type(term) is Func:
            cell = self.cell(term, env)
            if cell and op == "=":
                self.record(cell, value, working)
            elif cell:
                self._bound(cell, op, value)
            return cell is not None
        if not isinstance(term, Arith) or isinstance(term.right, Span):
            return False
        left, right = self.value(term.left, env), self.value(term.right, env)
        known, unknown = (right, term.left) if left is None else (left, term.right)
        if known is None or (known == 0 and term.op in "*/"):
            return False
        if term.op == "/" and left is not None:  # the unknown is the divisor
            is_safe = op == "=" and value != 0 and self.worked_out(Compare("!=", unknown, ZERO), env)
            return bool(is_safe) and self._solve(unknown, op, combine("/", known, value), env, None)
        if term.op == "-" and left is not None:
            return self._solve(unknown, MIRRORED[op], combine("-", known, value), env, None)
        op = MIRRORED[op] if term.op in "*/" and known < 0 else op
        inverse = {"+": "-", "-": "+", "*": "/", "/": "*"}[term.op]
        return self._solve(unknown, op, combine(inverse, value, known), env, None)

    def _reason(self, *more: Fact, working: tuple[Term, Env] | None = None) -> Reason:
        return Reason(self.current, [*self.used, *more], self.law, working)

    def record(self, cell: Cell, value: Any, working: tuple[Term, Env] | None = None) -> None:
        if cell in self.known:
            if self.known[cell] != value:
                raise Conflict(self._reason(cell))
            return
        if cell[0][0] == "#" and not self.is_possible(cell, value):
            raise Conflict(self._reason(*self._ruling_out(cell, value)[:1]))
        self.known[cell] = value
        self.reasons[cell] = self._reason(working=working)
        self.weights[cell] = 1 + self.weight(self.used)
        self.queue += self.watchers.pop(cell, ())

    def is_possible(self, cell: Cell, value: Any) -> bool:
        """Whether `value` is within the type of `cell`, and its bounds."""
        type = self.case.signature.result(cell[0][1:])
        if type == WHOLE and not (isinstance(value, int) and value >= 0):
            return False
        if type and self.case.is_finite(type) and not is_among(value, self.case.members(type)):
            return False
        return not self._ruling_out(cell, value)

    def _ruling_out(self, cell: Cell, value: Any) -> list[Fact]:
        return [bound for bound in self.bounds.get(cell, ()) if not bound_entails(("=", value), *bound[-2:])]

    def _bound(self, cell: Cell, op: str, value: Any) -> None:
        bound = (*cell, op, value)
        if bound not in self.reasons:
            self.bounds[cell] = [*self.bounds.get(cell, ()), bound]
            self.reasons[bound] = self._reason()
            self.queue += self.watchers[cell]

    def head_cell(self, head: Atom | Func, env: Env) -> Cell | str:
        """The cell that a conclusion is about, or its name if it could be about any."""
        return (env.keys() >= set(variables(head)) and self.cell(head, env)) or key(head)

    def awaiting_lists(self) -> list[tuple[str, Cell]]:
        """What a rule could conclude from any member of a type that the case has not listed, each with that type."""
        return [
            (key(head), (f"#{type}/0",))
            for rule in self.case.rules
            for var, type in rule.variables
            if type not in UNBOUNDED and not self.case.is_finite(type)
            for head, _ in rule.heads
            if var not in variables(head)
        ]

    def _find_derivable(self) -> None:
        """What the pending rules could still give if all that is undecided went their way. The rest is unfounded."""
        derivable: set[Cell | str] = {name for name, _ in self.awaiting_lists()}
        self.derivable = derivable
        waiting: dict[Cell | str, list[Instance]] = defaultdict(list)
        ready, fired = list(self.pending), set()
        while ready:
            instance = ready.pop()
            if instance in fired:
                continue
            self.meter.spend(_STEP_COST)
            env = self.start(instance)
            if self.truth(instance[0].guard, env) is False:
                for cell in (cell for ground in self.used if isinstance(ground, Failure) for cell in ground.cells):
                    waiting[cell].append(instance)
                    waiting[cell[0]].append(instance)
                continue
            fired.add(instance)
            for head in instance[0].derivable:
                derivable.add(cell := self.head_cell(head, env))
                ready += waiting.pop(cell, ())
