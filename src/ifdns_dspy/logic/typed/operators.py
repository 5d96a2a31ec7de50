"""The types that comparisons, sums and choices between values take, and what they are resolved to."""

from ifdns_dspy.logic.formula import (
    Arith,
    Compare,
    Const,
    Domain,
    Formula,
    Term,
)
from ifdns_dspy.logic.signature import ANYTHING
from ifdns_dspy.logic.sorts import DATE, NUMBER, THING
from ifdns_dspy.logic.typed.fitting import Fitting, Literal, Typed
from ifdns_dspy.logic.typed.nodes import Call, written


class Operators(Fitting):
    def _comparison(self, op: str, left: Typed, right: Typed) -> Formula:
        if op in ("=", "!="):
            self._equate(left, right)
        elif self.sort(left[1]) != THING:
            self.want_sort(right, self.sort(left[1]))
        elif self.sort(right[1]) != THING:
            self.want_sort(left, self.sort(right[1]))
        else:
            type = self._ordering(left, right)
            return Compare(op, self._position(left, type), self._position(right, type))  # type: ignore[arg-type]
        return Compare(op, left[0], right[0])  # type: ignore[arg-type]

    def _equate(self, left: Typed, right: Typed) -> None:
        """Each side must be able to have the other's value."""
        if isinstance(left[0], Literal) or not isinstance(left[1], str):
            left, right = right, left
        if isinstance(left[1], str) and not isinstance(left[0], Literal):
            self.fit(right, left[1] if isinstance(right[0], Literal) or isinstance(right[1], str) else self._wide(left))
        else:
            self.want_sort(right, self.sort(left[1]))
        if right[1] == ANYTHING and not isinstance(right[0], Literal):
            self.spill(left, THING)
        elif isinstance(left[0], Const):
            self.spill(left, THING)
            self.spill(right, THING)

    def _wide(self, typed: Typed) -> str:
        return ANYTHING if self.sort(typed[1]) == THING else self.sort(typed[1])

    def _ordering(self, *sides: Typed) -> str:
        """The type whose order compares `sides`."""
        types = [type for _, type in sides if isinstance(type, str) and type != ANYTHING]
        if not types:
            names = {term.name for term, _ in sides if isinstance(term, Const)}
            types = [name for name, members in self.signature.types.items() if names and names <= set(members or ())]
        if not types:
            advice = "only numbers, dates and members of one type have an order; declare it with -> and a type"
            self.refuse(f"{written(sides[0][0])} cannot be ordered: {advice}", sides[0][0])
        return types[0]

    def _position(self, typed: Typed, type: str) -> Term:
        self.fit(typed, type)
        return Call("position", (typed[0], Const(type)))

    def _either(self, *options: Typed) -> Domain:
        """The type of a term that is one of `options`."""
        if self.sort(options[0][1]) != THING:
            return self._wide(options[0])
        members = [[term] if isinstance(term, Const) else type for term, type in options]
        types = [type for type in members if isinstance(type, str)]
        if not types:
            return tuple(member for listed in members for member in listed if not isinstance(member, str))
        for option in options:
            self.fit(option, types[0])
        return types[0]

    def _arithmetic(self, node: Arith, left: Typed, right: Typed) -> Term:
        if self.sort(left[1]) == DATE and node.op in "+-":
            if self.sort(right[1]) == NUMBER:
                self.refuse(f"{node} has no unit; did you mean {node} days?", node.right)
            if node.op == "-":
                self.refuse(f"{node} subtracts dates; did you mean days({node.right}, {node.left})?", node.left)
            self.refuse(f"{node} adds a date to a date; did you mean a span, as in {node.left} + 30 days?", node.right)
        return Arith(node.op, self.want_sort(left, NUMBER), self.want_sort(right, NUMBER))
