"""The names that formulas use."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from ifdns_dspy.logic.formula import Atom, Const, Formula, Func, Listing, Term, Var
from ifdns_dspy.logic.operations import children
from ifdns_dspy.logic.tokens import BUILT_IN


class Name(NamedTuple):
    kind: Literal["predicate", "function", "constant"]
    text: str
    arity: int = 0

    def __str__(self) -> str:
        places = "xyz"[: self.arity].ljust(self.arity, "_")
        return f"{self.text}({', '.join(places)})" if places else self.text


def names_in(formulas: Iterable[Formula | Term]) -> list[Name]:
    """Each name, in order of first use. Types are left out, and so is a function that is plainly built in."""
    found = {}
    pending: list = list(formulas)[::-1]
    while pending:
        node = pending.pop()
        if isinstance(node, Atom | Func) and not is_built_in(node):
            found[Name("predicate" if isinstance(node, Atom) else "function", node.name, len(node.args))] = None
        elif isinstance(node, Const):
            found[Name("constant", node.name)] = None
        elif isinstance(node, Listing):
            found |= dict.fromkeys(Name("constant", member) for member in node.members)
        pending += reversed(children(node))
    return list(found)


def is_built_in(node: Atom | Func) -> bool:
    """Whether a call is built in, as far as that shows without the types of its arguments."""
    if node.name.lower() not in BUILT_IN or (isinstance(node, Atom) and node.name.lower() != "distinct"):
        return False
    return any(is_built_in(arg) if isinstance(arg, Func) else not isinstance(arg, Const | Var) for arg in node.args)
