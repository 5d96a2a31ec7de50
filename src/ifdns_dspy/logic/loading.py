"""A theory's lines made ready for the engine that suits them, and what they show of each name."""

from collections.abc import Collection, Hashable, Iterable, Sequence
from functools import cached_property
from threading import RLock
from typing import TYPE_CHECKING, Self

from ifdns_dspy.errors import InputError
from ifdns_dspy.logic.facts import Value
from ifdns_dspy.logic.formula import TRUE, Atom, Const, Formula, Func, Term
from ifdns_dspy.logic.items import Entry, Item, Only, Setting, Type, Word
from ifdns_dspy.logic.lines import Line, locate, read_lines
from ifdns_dspy.logic.naming import names_with_values, refuse_free_variables, unexplained_capitals
from ifdns_dspy.logic.operations import children
from ifdns_dspy.logic.outcome import SEMANTICS, FragmentError
from ifdns_dspy.logic.parser import parse_term
from ifdns_dspy.logic.plain import Plain
from ifdns_dspy.logic.signature import Signature
from ifdns_dspy.logic.sorts import NUMBER, THING, Sorts, symbol
from ifdns_dspy.logic.statements import Statement
from ifdns_dspy.logic.tokens import BUILT_IN

if TYPE_CHECKING:
    from ifdns_dspy.logic.typed.lowering import Lowered

BUDGET = 5_000_000
SECONDS = 30.0
_MOST_KEPT = 32  # theories without some of the assumptions

Lines = Iterable[Line] | str


class Loaded:
    def __init__(
        self, premises: Lines, semantics: str | None = None, budget: int = BUDGET, seconds: float = SECONDS
    ) -> None:
        self._set_up(read_lines(premises), semantics, budget, seconds)
        try:
            self._load([Statement(self._formula(line), index) for index, line in enumerate(self.lines)])
        except FragmentError as error:
            raise locate(error, self.lines) from None

    def _set_up(self, items: list[Item], semantics: str | None, budget: int, seconds: float) -> None:
        self.items = items
        self.lines: list[Entry | Only] = []
        declarations: list[Item] = []
        for item in items:
            if (isinstance(item, Entry) and item.formula is not None) or isinstance(item, Only):
                self.lines.append(item)
            elif isinstance(item, Type | Word):
                declarations.append(item)
            elif isinstance(item, Setting) and item.name == "semantics":
                semantics = semantics or item.value
        self.semantics = "classical" if semantics is None else semantics
        if self.semantics not in SEMANTICS:
            raise InputError(f"unknown semantics {semantics!r}; use one of {', '.join(SEMANTICS)}")
        if budget < 1 or seconds <= 0:
            raise InputError("the budget and the seconds must be positive")
        self.budget, self.seconds = budget, seconds
        try:
            self.signature = Signature(declarations)
        except FragmentError as error:
            raise locate(error, ()) from None
        self._assumed = [index for index, line in enumerate(self.lines) if line.assumed]
        self._has_labels = any(line.label for line in self.lines)
        self._has_exceptions = any(isinstance(line, Only) or line.overrides for line in self.lines)
        self._less: dict[frozenset[int], Self] = {}
        self._lock = RLock()

    def _formula(self, line: Entry | Only) -> Formula:
        return (line.formula if isinstance(line, Entry) else None) or TRUE

    def _take(self, statements: list[Statement], like: Self | None = None) -> None:
        """A theory that is `like` another, less some lines, reads its names as that one does."""
        self._statements = statements
        self._like = like
        self._capitals = {} if like else unexplained_capitals(statements, self.signature.members)
        self._valued = like._valued if like else names_with_values(statements)
        self._has_calls = any(statement.calls for statement in statements)
        self._plain: Plain | None = like._plain.with_statements(statements) if like and like._plain else None

    def _load(self, statements: list[Statement]) -> None:
        """Plain facts and rules go to the engines that are quickest on them, and all else is lowered."""
        self._take(statements)
        if self._is_plain():
            self._plain = Plain(statements, self.semantics)
        else:
            self._lowered  # noqa: B018 - lowering checks the types
        refuse_free_variables(statements, self._is_known)

    def _is_plain(self) -> bool:
        signature, statements = self.signature, self._statements
        if signature.is_typed or self._has_exceptions or self._valued or not all(each.is_plain for each in statements):
            return False
        if signature.inputs and self.semantics == "closed-world":  # where a missing input is not false
            return False
        compared = (side for each in statements for compare in each.comparisons for side in children(compare))
        if signature.inputs and any(isinstance(side, Const) and side.name in signature.inputs for side in compared):
            return False
        return not (self._has_calls and self._plain_sorts.built_in)

    @cached_property
    def _plain_sorts(self) -> Sorts:
        """The sorts of a theory that may never need lowering."""
        if self._like:
            return self._like._plain_sorts
        return Sorts([each.formula for each in self._statements], self.signature.sorts, self.signature.names)

    def _calls_built_in(self, case: Sequence[Statement]) -> bool:
        """Whether a case uses a built-in function, or shows that the theory does."""
        if not self._has_calls and not any(statement.calls for statement in case):
            return False
        formulas = [statement.formula for statement in case]
        sorts, news = self._plain_sorts.extended(formulas)
        if news and self._has_calls:
            sorts = Sorts([*(each.formula for each in self._statements), *formulas], own=self.signature.names)
        return bool(sorts.built_in)

    def _is_known(self, name: str, statement: Statement) -> bool:
        """Whether a name that looks like a variable is a member of a type, or a number as in `max(x, y)`."""
        return name in self.signature.members or (statement.calls and self.is_numeric(name, 0))

    @cached_property
    def _lowered(self) -> "Lowered":
        from ifdns_dspy.logic.typed.lowering import Lowered

        hints: dict[Hashable, str] = {("valued", f"{name}/0"): THING for name in self._valued}
        like = self._like and self._like._lowered
        return Lowered(self.lines, self.items, self.signature, self.semantics, hints, like)

    @cached_property
    def premises(self) -> list[Formula]:
        """The formula of each of `lines`. For @only, that the name implies the conditions of one of its rules."""
        return [
            self._lowered.spelt_out(index) if isinstance(line, Only) else self._formula(line)
            for index, line in enumerate(self.lines)
        ]

    @cached_property
    def expanded(self) -> list[Formula]:
        """`premises`, with each rule's exceptions among its conditions, for reading the rules backwards."""
        if not self._has_exceptions:
            return self.premises
        overridden = {rule.premise for rule in self._lowered.rules if rule.exceptions}
        return [
            self._lowered.spelt_out(index) if index in overridden else each for index, each in enumerate(self.premises)
        ]

    def __reduce__(self) -> tuple:
        """A copy starts afresh, since a lock cannot be copied."""
        return type(self), (self.items, self.semantics, self.budget, self.seconds)

    def is_term(self, question: Formula | Term) -> bool:
        """Whether `question` asks for a value. `parse_question` reads `tax(ann)` as an atom, and cannot tell."""
        if not isinstance(question, Atom):
            return isinstance(question, Term)
        if self.signature.result(symbol(question)):
            return True
        if self._plain and not self._plain.may_have_value(question.name):
            return False
        sorts = self._plain_sorts if self._plain else self._lowered.sorts
        if symbol(question) in sorts.predicates:
            return False
        if symbol(question) in sorts.parents and (question.args or sorts.has_value(question.name)):
            return True
        term = self.as_term(question)
        is_position = question.name == "position" and None in self.signature.types.values()
        return is_position or id(term) in sorts.extended([term])[0].built_in

    def as_term(self, question: str | Formula | Term) -> Term:
        """The term that `question` is, though it may have been read as an atom."""
        question = parse_term(question) if isinstance(question, str) else question
        if isinstance(question, Atom):
            return Func(question.name, question.args) if question.args else Const(question.name)
        if not isinstance(question, Term):
            raise InputError(f"{question} is true or false, and has no value")
        return question

    def is_numeric(self, name: str, arity: int) -> bool:
        """Whether the premises use a function, or with arity 0 a name, as a number."""
        if self._plain:
            return f"{name}/{arity}" in self._plain.numeric
        return self._lowered.sorts.sort(f"{name}/{arity}") == NUMBER

    def sort_of(self, name: str, arity: int) -> str:
        """What the premises use a function, or with arity 0 a name, as: a "number", a "date" or a "thing"."""
        return self._lowered.sorts.sort(f"{name}/{arity}")

    def is_built_in(self, name: str) -> bool:
        """Whether the premises call `name` with its built-in meaning."""
        if name.lower() not in BUILT_IN:
            return False
        from ifdns_dspy.logic.typed.nodes import applications

        uses = (use for rule in self._lowered.rules for use in applications(rule.formula))
        return name not in self.signature.names and all(use.name != name for use in uses)

    def is_input(self, name: str) -> bool:
        """Whether a case supplies `name`: it is an @input, or there are none and no rule concludes it."""
        return self._lowered.is_input(name)

    def members(self, type: str) -> Sequence[Value] | None:
        """The names or whole numbers in a type, or None if each case lists its own."""
        if type not in self.signature.types:
            raise InputError(self.signature.unknown_type(type))
        return self.signature.types[type]

    def extended(self, items: Sequence[Item]) -> Self:
        """This theory with further lines. Plain ones leave its engine as it is, which is quicker than loading anew."""
        more = object.__new__(type(self))
        more._set_up([*self.items, *items], self.semantics, self.budget, self.seconds)
        numbered = enumerate(more.lines[len(self.lines) :], len(self.lines))
        added = [Statement(more._formula(line), index) for index, line in numbered]
        more._take([*self._statements, *added])
        if self._plain and self.semantics == "classical" and more._is_plain():
            more._plain = self._plain.with_more(added)
        if not more._plain:
            return type(self)(more.items, self.semantics, self.budget, self.seconds)
        more._lock = self._lock  # They share an engine.
        try:
            refuse_free_variables(more._statements, more._is_known)
        except FragmentError as error:
            raise locate(error, more.lines) from None
        return more

    def without(self, indexes: Collection[int]) -> Self:
        """This theory less some premises; the others keep their numbers. Much quicker than loading them anew."""
        lines = [Entry(TRUE, label=line.label) if index in indexes else line for index, line in enumerate(self.lines)]
        others = [item for item in self.items if not isinstance(item, Only) and not getattr(item, "formula", None)]
        rest = object.__new__(type(self))
        rest._set_up([*others, *lines], self.semantics, self.budget, self.seconds)
        rest._lock = self._lock  # They share z3.
        rest._take([Statement(TRUE, each.index) if each.index in indexes else each for each in self._statements], self)
        return rest

    def _without_assumptions(self, indexes: Collection[int]) -> Self:
        if not indexes:
            return self
        if frozenset(indexes) not in self._less:
            if len(self._less) >= _MOST_KEPT:
                del self._less[next(iter(self._less))]
            self._less[frozenset(indexes)] = self.without(indexes)
        return self._less[frozenset(indexes)]
