"""Step-by-step proofs, read off the facts that a chainer has derived."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress

from ifdns_dspy.logic.budget import Meter
from ifdns_dspy.logic.chainer import Chainer
from ifdns_dspy.logic.comparisons import Comparison, Unsupported
from ifdns_dspy.logic.facts import (
    ASSUMED,
    FALSUM,
    INDIVIDUAL,
    Binding,
    Fact,
    Facts,
    Witness,
    fact_formula,
    fill,
    value_term,
)
from ifdns_dspy.logic.formula import (
    And,
    Atom,
    Compare,
    ExactlyOne,
    Exists,
    ForAll,
    Formula,
    Iff,
    Implies,
    Not,
    Or,
    Var,
    Xor,
)
from ifdns_dspy.logic.operations import conjuncts, is_literal, negate, signed, spelled_out, strip_universals, substitute
from ifdns_dspy.logic.outcome import Step
from ifdns_dspy.logic.rules import atom_pattern, literal_pattern
from ifdns_dspy.logic.statements import Statement
from ifdns_dspy.logic.steps import Inference, lay_out

Evidence = Inference | Fact | int  # an int is a premise


class Deriver:
    """Proves claims from `facts`. With `undefined`, the world is closed: any other fact is false."""

    def __init__(
        self,
        facts: Facts,
        statements: Sequence[Statement] | Mapping[int, Statement],
        numeric: Collection[str],
        meter: Meter,
        undefined: Collection[Fact] | None = None,
    ) -> None:
        self.facts = facts
        self.statements = statements
        self.numeric = numeric
        self.meter = meter
        self.undefined = undefined
        self.undefined_met: list[Fact] = []

    def prove(self, claim: Formula) -> list[Step] | None:
        evidence = self.establish(claim, True)
        if evidence is not None:
            return self._steps(evidence)
        if isinstance(self.facts, Chainer) and isinstance(claim, ForAll | Implies):
            return self._prove_by_assuming(claim, self.facts)
        return None

    def establish(self, formula: Formula, positive: bool) -> Evidence | None:
        """Evidence that `formula` holds, or with `positive` false that it does not."""
        self.meter.spend(1)
        match formula:
            case Not(body):
                return self.establish(body, not positive)
            case Atom():
                return self._atom(formula, positive)
            case Compare():
                return self._comparison(formula, positive)
            case And(parts) | Or(parts):
                every = isinstance(formula, And) == positive
            case ExactlyOne():
                parts, every = conjuncts(spelled_out(formula)), positive
            case Implies(left, right):
                parts, every = (Not(left), right), not positive
            case Iff(left, right) | Xor(left, right):
                other = right if isinstance(formula, Iff) else Not(right)
                parts, every = (And((left, other)), And((negate(left), negate(other)))), not positive
            case ForAll(var, body) | Exists(var, body):
                every = isinstance(formula, ForAll) == positive
                if every and self.undefined is None:
                    return None
                terms = [value_term(fact[1]) for fact in self.facts.order if fact[0] == INDIVIDUAL]
                instances = (substitute(body, {Var(var): term}) for term in terms)
                return self._combine(formula, positive, instances, every, "every individual" if every else "example")
            case _:
                raise Unsupported(str(formula))
        return self._combine(formula, positive, parts, every, "conjunction" if every else "disjunction")

    def _combine(
        self, whole: Formula, positive: bool, parts: Iterable[Formula], every: bool, rule: str
    ) -> Evidence | None:
        grounds = []
        for part in parts:
            evidence = self.establish(part, positive)
            if evidence is not None:
                grounds.append(evidence)
            if (evidence is None) == every:
                break
        else:
            return Inference(signed(whole, positive), rule, grounds) if every else None
        return None if every else Inference(signed(whole, positive), rule, grounds)

    def _atom(self, atom: Atom, positive: bool) -> Evidence | None:
        fact = atom_pattern(atom, positive, self.numeric)
        if fact in self.facts.reasons:
            return fact
        if positive or self.undefined is None:
            return None
        fact = atom_pattern(atom, True, self.numeric)
        return None if fact in self.facts.reasons else self._by_failure(atom, [fact] if fact in self.undefined else [])

    def _comparison(self, compare: Compare, positive: bool) -> Evidence | None:
        comparison = Comparison(compare, positive, self.numeric)
        known = self.facts.exact(comparison.quantities)
        reduced = comparison.reduce({}, known)
        if isinstance(reduced, tuple) and (bound := self.facts.entailing(reduced)):
            return _arithmetic(signed(compare, positive), [*known, bound])
        if reduced is True:
            return _arithmetic(signed(compare, positive), known)
        if positive or self.undefined is None or self._comparison(compare, True) is not None:
            return None
        return self._by_failure(compare, [fact for fact in self.undefined if fact[:-2] in comparison.quantities])

    def _by_failure(self, formula: Formula, undefined: list[Fact]) -> Evidence | None:
        self.undefined_met += undefined
        return None if undefined else Inference(Not(formula), "not derivable")

    def _prove_by_assuming(self, claim: Formula, chainer: Chainer) -> list[Step] | None:
        """Prove a rule: take any individuals that meet its conditions, and chain to its conclusion."""
        names, body = strip_universals(claim)
        body = substitute(body, {Var(name): Witness(name) for name in names})
        conditions, goal = (conjuncts(body.left), body.right) if isinstance(body, Implies) else ([], body)
        mark = chainer.mark()
        try:
            chainer.add_individuals(map(Witness, names))
            for condition in conditions:
                with suppress(Unsupported):  # a proof that does without a condition still holds
                    chainer.add(literal_pattern(condition, self.numeric), ASSUMED)
            chainer.run()
            evidence = None if FALSUM in chainer.reasons else self.establish(goal, True)
            return None if evidence is None else self._steps(Inference(claim, "conditional proof", [evidence]))
        finally:
            chainer.undo(mark)

    def _steps(self, goal: Evidence) -> list[Step]:
        return lay_out(goal, lambda index: self.statements[index].formula, self._inference)

    def _inference(self, fact: Fact) -> Inference:
        _, parents, rule, binding = self.facts.reasons[fact]
        if rule is None or binding is None:
            return Inference(fact_formula(fact), "assumption")
        grounds: list[Evidence] = [parent for parent in parents if parent[0][0] in "+-"]
        for comparison, supply in rule.tests:
            grounds.append(_arithmetic(_instance(comparison.formula, binding), [fill(p, binding) for p in supply]))
        grounds += [Inference(Not(_instance(formula, binding)), "not derivable") for _, formula in rule.absent]
        grounds += [fill(pattern, binding) for pattern in rule.inputs]
        is_equation = fact[0][0] == "#" and is_literal(self.statements[rule.premise].formula)
        return Inference(fact_formula(fact), "arithmetic" if is_equation else rule.law, [*grounds, rule.premise])


def _arithmetic(formula: Formula, known: list[Fact]) -> Inference:
    compare = formula.body if isinstance(formula, Not) else formula
    is_about_names = isinstance(compare, Compare) and any(isinstance(fact[-1], str) for fact in known)
    if not known and isinstance(compare, Compare):
        is_about_names = all(hasattr(side, "name") for side in (compare.left, compare.right))
    return Inference(formula, "distinct names" if is_about_names else "arithmetic", known)


def _instance(formula: Formula, binding: Binding) -> Formula:
    return substitute(formula, {Var(name): value_term(value) for (name,), value in binding.items() if name[0] != "#"})
