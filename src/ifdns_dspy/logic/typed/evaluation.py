"""What checked formulas and terms come to, given the values known so far. None is "not known"."""

from collections.abc import Iterable
from math import inf
from typing import Any

from ifdns_dspy.logic.comparisons import MIRRORED
from ifdns_dspy.logic.facts import HOLDS, NEGATED, Fact, Value, bound_entails, plain_number
from ifdns_dspy.logic.formula import (
    And,
    Arith,
    Atom,
    Compare,
    Conditional,
    Const,
    Date,
    Each,
    Exists,
    ForAll,
    Formula,
    Func,
    Iff,
    Implies,
    Member,
    Not,
    Num,
    Or,
    Span,
    Term,
    Var,
)
from ifdns_dspy.logic.signature import UNBOUNDED, WHOLE
from ifdns_dspy.logic.typed.arithmetic import FUNCTIONS, combine, shift
from ifdns_dspy.logic.typed.fitting import is_among
from ifdns_dspy.logic.typed.ledger import Cell, Env, Failure, Ledger
from ifdns_dspy.logic.typed.nodes import ONE, Call, Distinct, range_of


class Evaluator(Ledger):
    def truth(self, formula: Formula, env: Env) -> bool | None:
        return _METHODS[type(formula)](self, formula, env)

    def value(self, term: Term, env: Env) -> Any:
        return _METHODS[type(term)](self, term, env)

    def cell(self, node: Atom | Func, env: Env) -> Cell | None:
        args = [env[arg.name] if type(arg) is Var else self.value(arg, env) for arg in node.args]
        return None if None in args else (f"{'+' if type(node) is Atom else '#'}{node.name}/{len(args)}", *args)

    def _look_up(self, node: Atom | Func, env: Env) -> Any:
        cell = self.cell(node, env)
        if cell is None:
            return None
        value = self.known.get(cell)
        if value is not None:
            self.used.append(cell)
        elif type(node) is Atom and self._cannot_be_derived(cell):
            self.used.append(Failure(node, env, [cell]))
            return False
        else:
            self.blocked.append(cell)
        return value

    def _some_is(self, wanted: bool, parts: Iterable[tuple[Formula, Env]]) -> bool | None:
        """`wanted` if one of `parts` is, which is then all that the answer rests on."""
        used, blocked = len(self.used), len(self.blocked)
        answer: bool | None = not wanted
        for part, env in parts:
            start = len(self.used)
            held = _METHODS[type(part)](self, part, env)
            if held is wanted:
                del self.used[used:start], self.blocked[blocked:]
                return wanted
            if held is None:
                answer = None
        return answer

    def _junction(self, formula: And | Or, env: Env) -> bool | None:
        """Of several parts that decide it, the answer rests on the one that is quickest to show."""
        decisive = type(formula) is Or
        used, blocked, undefined = len(self.used), len(self.blocked), len(self.undefined)
        answer: bool | None = not decisive
        lightest: list[Any] = []
        least = inf
        for part in formula.parts:
            start = len(self.used)
            held = _METHODS[type(part)](self, part, env)
            if held is decisive and (weight := self.weight(self.used[start:])) < least:
                lightest, least = self.used[start:], weight
                if least <= 1:
                    break
            elif held is None:
                answer = None
        if least == inf:
            return answer
        self.used[used:] = lightest
        del self.blocked[blocked:], self.undefined[undefined:]
        return decisive

    def _not(self, formula: Not, env: Env) -> bool | None:
        held = self.truth(formula.body, env)
        return None if held is None else not held

    def _implies(self, formula: Implies, env: Env) -> bool | None:
        return self._some_is(True, [(Not(formula.left), env), (formula.right, env)])

    def _iff(self, formula: Iff, env: Env) -> bool | None:
        left, right = self.truth(formula.left, env), self.truth(formula.right, env)
        return None if left is None or right is None else left == right

    def _quantified(self, formula: ForAll | Exists, env: Env) -> bool | None:
        domain, body = range_of(formula)
        decisive = type(formula) is Exists
        held = self._some_is(decisive, ((body, each) for each in self.instances([(formula.var, domain)], env)))
        if held is decisive:
            return held
        if not self._is_complete(domain):
            return None
        if held is not None and domain in UNBOUNDED:
            self.used.append(Failure(formula, env, [], held))
        return held

    def _member(self, formula: Member, env: Env) -> bool | None:
        term, domain = formula.term, formula.domain
        if not isinstance(domain, str):
            return self._is_listed(term, domain, env)
        value = self.value(term, env)
        if value is None:
            return None
        if domain in UNBOUNDED:
            return domain != WHOLE or (isinstance(value, int) and value >= 0)
        return is_among(value, self.case.members(domain)) or (False if self._is_complete(domain) else None)

    def _is_listed(self, term: Term, others: tuple[Term, ...], env: Env) -> bool | None:
        names = [other.name for other in others if type(other) is Const]
        if names and len(names) == len(others) and (value := self.value(term, env)) is not None:
            return value in names
        return self._some_is(True, [(Compare("=", term, other), env) for other in others])

    def _distinct(self, formula: Distinct, env: Env) -> bool | None:
        values, are_all = self._values(formula.args, env)
        if len(set(values)) < len(values):
            return False
        return True if are_all else None

    def _compare(self, formula: Compare, env: Env) -> bool | None:
        start, undefined = len(self.blocked), len(self.undefined)
        held = self.worked_out(formula, env)
        if held is None and self.derivable is not None and len(self.undefined) == undefined:
            cells = self.blocked[start:]
            if any(self._cannot_be_derived(cell) and cell not in self.bounds for cell in cells):
                self.used.append(Failure(formula, env, cells))
                del self.blocked[start:]
                return False
        return held

    def worked_out(self, formula: Compare, env: Env) -> bool | None:
        """The truth of a comparison, from the values of its sides, or from the bounds on one of them."""
        start = len(self.blocked)
        op, left, right = formula.op, self.value(formula.left, env), self.value(formula.right, env)
        if left is not None and right is not None:
            return HOLDS[op](left, right)
        if left is None and right is None:
            return None
        op, side, value = (op, formula.left, right) if left is None else (MIRRORED[op], formula.right, left)
        for bound, ground in self._bounds_on(side, env):
            for truth, wanted in ((True, op), (False, NEGATED[op])):
                if value is not None and bound_entails(bound, wanted, value):
                    self.used += ground
                    del self.blocked[start:]
                    return truth
        return None

    def _bounds_on(self, term: Term, env: Env) -> list[tuple[Fact, list[Fact]]]:
        """What is known of a term without a value, each with the stated bound that says so."""
        if type(term) is Func and self.bounds:
            return [(bound, [bound]) for bound in self.bounds.get(self.cell(term, env) or (), ())]
        match term:
            case Call("sum", (Each(body, ranges, condition),)) if body == ONE:
                truths = [self.truth(condition, each) for each in self.instances(ranges, env)]
                least, most = truths.count(True), len(truths) - truths.count(False)
                is_complete = all(self._is_complete(domain) for _, domain in ranges)
                return [((">=", least), []), *([(("<=", most), [])] if is_complete else [])]
        return []

    def _arith(self, term: Arith, env: Env) -> Any:
        op, span = term.op, term.right
        left, right = self.value(term.left, env), self.value(span.amount if type(span) is Span else span, env)
        if op == "/" and right == 0:
            return self._noting(None, term, env)
        if left is None or right is None:
            return None
        if type(span) is Span:
            return self._noting(shift(left, right if op == "+" else -right, span.unit), term, env)
        return combine(op, left, right)

    def _noting(self, value: Any, term: Term, env: Env) -> Any:
        if value is None:
            self.undefined.append((term, env))
        return value

    def _conditional(self, term: Conditional, env: Env) -> Any:
        held = self.truth(term.condition, env)
        if held is not None:
            return self.value(term.then if held else term.otherwise, env)
        then, otherwise = self.value(term.then, env), self.value(term.otherwise, env)
        return then if then == otherwise else None

    def _call(self, term: Call, env: Env) -> Any:
        if term.name == "position":
            value, type = self.value(term.args[0], env), self.value(term.args[1], env)
            if not self._is_complete(type) or value is None:
                return None
            members = self.case.members(type)
            return self._noting(members.index(value) + 1 if is_among(value, members) else None, term, env)
        values, are_all = self._values(term.args, env)
        return self._noting(FUNCTIONS[term.name](*values), term, env) if are_all else None

    def _values(self, args: tuple[Term, ...], env: Env) -> tuple[list[Value], bool]:
        """The values of the arguments that have one, with a `for` run through, and whether those are all."""
        each = args[0]
        if not isinstance(each, Each):
            values = [self.value(arg, env) for arg in args]
        else:
            values = [None for _, domain in each.ranges if not self._is_complete(domain)]
            for inner in self.instances(each.ranges, env):
                counts = self.truth(each.condition, inner)
                if counts is not False:
                    value = self.value(each.body, inner)  # type: ignore[arg-type]
                    values.append(value if counts else None)
        known = [value for value in values if value is not None]
        return known, len(known) == len(values)


_METHODS: dict[type, Any] = {
    Var: lambda _, term, env: env[term.name],
    Const: lambda _, term, env: term.name,
    Num: lambda _, term, env: plain_number(term.value),
    Date: lambda _, term, env: term.value,
    Func: Evaluator._look_up,
    Atom: Evaluator._look_up,
    Arith: Evaluator._arith,
    Conditional: Evaluator._conditional,
    Call: Evaluator._call,
    Compare: Evaluator._compare,
    Member: Evaluator._member,
    Distinct: Evaluator._distinct,
    Not: Evaluator._not,
    And: Evaluator._junction,
    Or: Evaluator._junction,
    Implies: Evaluator._implies,
    Iff: Evaluator._iff,
    ForAll: Evaluator._quantified,
    Exists: Evaluator._quantified,
}
