"""Building, walking and rewriting formulas."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import combinations
from typing import Any, TypeVar

from ifdns_dspy.logic.formula import (
    And,
    Arith,
    Atom,
    Compare,
    Conditional,
    Const,
    Domain,
    Each,
    ExactlyOne,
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
    Xor,
)
from ifdns_dspy.logic.tokens import LOOKS_LIKE_VARIABLE

Node = TypeVar("Node", Formula, Term)
_LEAVES = (Var, Const, Num)
_LITERALS = (Atom, Compare, Member)


def negate(formula: Formula) -> Formula:
    """The negation of `formula`, without a double negation in front."""
    return formula.body if isinstance(formula, Not) else Not(formula)


def signed(formula: Formula, positive: bool) -> Formula:
    """`formula` or its negation."""
    return formula if positive else negate(formula)


def conclusion_of(formula: Formula) -> Formula:
    """What a rule concludes. Any other formula is its own conclusion, less its leading ∀."""
    body = strip_universals(formula)[1]
    if isinstance(body, Implies) and isinstance(body.left, Member) and isinstance(body.left.term, Var):
        return conclusion_of(body.right)
    return body.right if isinstance(body, Implies) else body


def is_literal(formula: Formula) -> bool:
    """Whether `formula` is an atom, a comparison, a membership, or the negation of one."""
    return isinstance(formula.body if isinstance(formula, Not) else formula, _LITERALS)


def conjoin(parts: Iterable[Formula]) -> Formula:
    """All of `parts`: the part itself if there is one, and ⊤ if there is none."""
    parts = tuple(parts)
    return parts[0] if len(parts) == 1 else And(parts)


def disjoin(parts: Iterable[Formula]) -> Formula:
    """Any of `parts`: the part itself if there is one, and ⊥ if there is none."""
    parts = tuple(parts)
    return parts[0] if len(parts) == 1 else Or(parts)


def conjuncts(formula: Formula) -> list[Formula]:
    """The parts of a conjunction, however it is bracketed; any other formula is its own only part."""
    if isinstance(formula, And):
        return [inner for part in formula.parts for inner in conjuncts(part)]
    return [formula]


def children(node: Formula | Term) -> tuple[Formula | Term, ...]:
    """The formulas or terms directly inside `node`."""
    match node:
        case Atom() | Func():
            return node.args
        case Var() | Const():
            return ()
        case Not() | ForAll() | Exists():
            return (node.body,)
        case And() | Or():
            return node.parts
        case Implies() | Iff() | Xor() | Compare() | Arith():
            return (node.left, node.right)
        case ExactlyOne():
            return node.parts
        case Member():
            return (node.term, *_listed(node.domain))
        case Span():
            return (node.amount,)
        case Conditional():
            return (node.condition, node.then, node.otherwise)
        case Each():
            return (node.body, *(term for _, domain in node.ranges for term in _listed(domain)), node.condition)
    return ()


def _listed(domain: Domain) -> tuple[Term, ...]:
    return () if isinstance(domain, str) else domain


def spelled_out(formula: ExactlyOne) -> Formula:
    """The same in plain connectives: one of the parts holds, and no two do."""
    return And((Or(formula.parts), *(Not(And(pair)) for pair in combinations(formula.parts, 2))))


def subformulas(formula: Formula) -> Iterator[Formula]:
    """`formula` and every formula inside it, outermost and leftmost first, leaving out those inside terms."""
    pending: list = [formula]
    while pending:
        part = pending.pop()
        yield part
        if not isinstance(part, _LITERALS):
            pending += reversed(children(part))


def subterms(node: Formula | Term) -> Iterator[Term]:
    """Every term in `node`, outermost and leftmost first."""
    pending = [node]
    while pending:
        part = pending.pop()
        if isinstance(part, Term):
            yield part
        pending += reversed(children(part))


def depth(node: Formula | Term) -> int:
    """How many levels lie below `node`."""
    levels = 0
    layer = children(node)
    while layer:
        levels += 1
        layer = [child for part in layer for child in children(part)]
    return levels


def map_atoms(formula: Formula, change: Callable[[Atom | Compare], Formula]) -> Formula:
    """`formula` with `change(atom)` in the place of each atom and comparison."""
    if isinstance(formula, Atom | Compare):
        return change(formula)
    if isinstance(formula, Member):
        return formula
    return map_children(formula, lambda part: map_atoms(part, change))


def map_children(node: Any, change: Callable[[Any], Any]) -> Any:
    """`node` with `change(child)` in the place of each of its `children`."""
    match node:
        case Atom(name, args) | Func(name, args):
            return type(node)(name, tuple(map(change, args)))
        case Compare(op, left, right) | Arith(op, left, right):
            return type(node)(op, change(left), change(right))  # type: ignore[arg-type]
        case Not(body):
            return Not(change(body))
        case And(parts) | Or(parts) | ExactlyOne(parts):
            return type(node)(tuple(map(change, parts)))
        case ForAll(var, body) | Exists(var, body):
            return type(node)(var, change(body))
        case Implies() | Iff() | Xor() | Conditional():
            return type(node)(*map(change, children(node)))
        case Member(term, domain):
            return Member(change(term), _map_domain(domain, change))
        case Span(amount, unit):
            return Span(change(amount), unit)
        case Each(body, ranges, condition):
            ranges = tuple((var, _map_domain(domain, change)) for var, domain in ranges)
            return Each(change(body), ranges, change(condition))
    return node


def _map_domain(domain: Domain, change: Callable[[Term], Term]) -> Domain:
    return domain if isinstance(domain, str) else tuple(map(change, domain))


def substitute(formula: Node, terms: Mapping[Term, Term]) -> Node:
    """`formula`, or a term, with each name or free variable in `terms` replaced."""
    node: Any = formula
    kind = type(node)
    if kind is Atom:  # by far the commonest, so it does without the general walk
        return Atom(node.name, tuple([_substituted(arg, terms) for arg in node.args]))  # type: ignore[return-value]
    if kind is Not:
        return Not(substitute(node.body, terms))  # type: ignore[return-value]
    if kind is ForAll or kind is Exists or kind is Each:
        bound = [Var(var) for var, _ in node.ranges] if kind is Each else [Var(node.var)]
        terms = {old: new for old, new in terms.items() if old not in bound}
    elif isinstance(node, _LEAVES):
        return terms.get(node, node)  # type: ignore[return-value]
    return map_children(node, lambda child: substitute(child, terms))


def _substituted(term: Term, terms: Mapping[Term, Term]) -> Term:
    return terms.get(term, term) if isinstance(term, _LEAVES) else substitute(term, terms)


def free_variables(formula: Formula) -> list[str]:
    """The names that look like variables (u to z, with up to two digits) but have no quantifier."""
    names = [term.name for term in subterms(formula) if isinstance(term, Const)]
    return [name for name in dict.fromkeys(names) if LOOKS_LIKE_VARIABLE.fullmatch(name)]


def strip_universals(formula: Formula) -> tuple[list[str], Formula]:
    """The variables of the leading ∀ quantifiers, and what follows them."""
    names = []
    while isinstance(formula, ForAll):
        names.append(formula.var)
        formula = formula.body
    return names, formula


def variables(node: Formula | Term) -> list[str]:
    """The variables in `node` that no quantifier inside it binds, in order of first use."""
    if isinstance(node, Var):
        return [node.name]
    names = dict.fromkeys(name for child in children(node) for name in variables(child))
    if isinstance(node, ForAll | Exists):
        names.pop(node.var, None)
    elif isinstance(node, Each):
        for var, _ in node.ranges:
            names.pop(var, None)
    return list(names)


def for_all(names: Iterable[str], body: Formula) -> Formula:
    """`body` under a ∀ for each of `names`."""
    for name in reversed(list(names)):
        body = ForAll(name, body)
    return body
