"""What a variable ranges over, where its quantifier does not say."""

from ifdns_dspy.logic.formula import (
    Atom,
    Compare,
    Each,
    Exists,
    ForAll,
    Formula,
    Func,
    Implies,
    Term,
    Var,
    over,
    ranged,
)
from ifdns_dspy.logic.operations import children, conjuncts, substitute, variables
from ifdns_dspy.logic.signature import ANYTHING, Signature
from ifdns_dspy.logic.sorts import THING, symbol


def declared_type(var: str, node: Formula | Term, signature: Signature) -> str:
    """The type of the first typed argument that `var` is put in, or of a function that it is equated with."""
    match node:
        case _ if not signature.is_typed:
            return ANYTHING
        case ForAll() | Exists() if node.var == var:
            return ANYTHING
        case Each(_, ranges) if var in dict(ranges):
            return ANYTHING
        case Atom(_, args) | Func(_, args):
            for place, arg in enumerate(args):
                if arg == Var(var) and (type := signature.parameter(symbol(node), place)):
                    return type
        case Compare("=", Var(name), Func() as other) | Compare("=", Func() as other, Var(name)) if name == var:
            type = signature.result(symbol(other))
            if type in signature.types and signature.sort(type) == THING:
                return type
    return next(filter(None, (declared_type(var, child, signature) for child in children(node))), ANYTHING)


def without_named_value(formula: Formula) -> Formula:
    """`∀y (age(x) = y ∧ F(y) → G)` as `age(x) = age(x) ∧ F(age(x)) → G`, with no variable over all numbers."""
    if not isinstance(formula, ForAll | Exists):
        return formula
    var, quantifier = Var(formula.var), type(formula)
    inner = []
    body = ranged(formula)[1]
    while isinstance(body, ForAll | Exists) and type(body) is quantifier and body.var != var.name:
        inner.append((body.var, ranged(body)[0]))
        body = ranged(body)[1]
    if quantifier is ForAll and not isinstance(body, Implies):
        return formula
    for condition in conjuncts(body.left if quantifier is ForAll and isinstance(body, Implies) else body):
        if isinstance(condition, Compare) and condition.op == "=" and var in (condition.left, condition.right):
            value = condition.right if condition.left == var else condition.left
            if var.name not in variables(value) and not _binds_any(body, variables(value)):
                body = substitute(body, {var: value})
                for name, domain in reversed(inner):
                    body = over(quantifier, name, domain, body)
                return body
    return formula


def _binds_any(node: Formula | Term, names: list[str]) -> bool:
    if isinstance(node, ForAll | Exists) and node.var in names:
        return True
    if isinstance(node, Each) and any(var in names for var, _ in node.ranges):
        return True
    return any(_binds_any(child, names) for child in children(node))
