"""The names that formulas use."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from ifdns_dspy.logic.formula import Atom, Const, Formula, Func
from ifdns_dspy.logic.operations import children


class Name(NamedTuple):
    kind: Literal["predicate", "function", "constant"]
    text: str
    arity: int = 0

    def __str__(self) -> str:
        places = "xyz"[: self.arity].ljust(self.arity, "_")
        return f"{self.text}({', '.join(places)})" if places else self.text


def names_in(formulas: Iterable[Formula]) -> list[Name]:
    """Each name, in order of first use."""
    found = {}
    pending: list = list(formulas)[::-1]
    while pending:
        node = pending.pop()
        if isinstance(node, Atom | Func):
            found[Name("predicate" if isinstance(node, Atom) else "function", node.name, len(node.args))] = None
        elif isinstance(node, Const):
            found[Name("constant", node.name)] = None
        pending += reversed(children(node))
    return list(found)
