"""Which symbols stand for numbers or dates, and which names may stand for the same individual."""

from collections.abc import Collection, Hashable, Iterable, Mapping
from copy import copy

from ifdns_dspy.logic.formula import (
    Arith,
    Atom,
    Compare,
    Conditional,
    Const,
    Date,
    Domain,
    Each,
    Exists,
    ForAll,
    Formula,
    Func,
    Member,
    Num,
    Span,
    Term,
    Var,
)
from ifdns_dspy.logic.operations import children
from ifdns_dspy.logic.tokens import AGGREGATES, BUILT_IN, UNITS

NUMBER, DATE, THING = SORTS = ("number", "date", "thing")

Scope = dict[str, Hashable]


def symbol(node: Atom | Func | Const) -> str:
    return f"{node.name}/{0 if isinstance(node, Const) else len(node.args)}"


class Partition:
    """Groups of keys that grow by merging."""

    def __init__(self) -> None:
        self.parents: dict[Hashable, Hashable] = {}

    def find(self, key: Hashable) -> Hashable:
        while (parent := self.parents.setdefault(key, key)) != key:
            self.parents[key] = self.parents[parent]
            key = parent
        return key

    def merge(self, left: Hashable, right: Hashable) -> None:
        self.parents[self.find(left)] = self.find(right)


class Sorts(Partition):
    """A symbol has the sort of whatever it is equated with or put in the place of. One that is ordered is a number,
    unless it turns out to be a date or a member of a type. Where uses disagree, the first one counts.

    The keys are "age/1" for a function or name, ("Likes/2", 0) for an argument place, ("in", "Bag") for a type and
    (id(quantifier), "x") for a variable. `known` gives some their sorts, and no name in `own` is built in.
    """

    def __init__(
        self,
        formulas: Iterable[Formula | Term],
        known: Mapping[Hashable, str] | None = None,
        own: Collection[str] = (),
        members: Collection[str] = (),
    ) -> None:
        super().__init__()
        self.own = own
        self.members = members
        self.ordered: set[Hashable] = set()
        self.predicates: set[str] = set()
        self.arguments: set[str] = set()  # the names that something is said about
        self.built_in: set[int] = set()  # the id of each call that has its built-in meaning
        for key, sort in (known or {}).items():
            self.merge(key, sort)
        self._read_all(formulas)

    def extended(self, formulas: Iterable[Formula | Term]) -> tuple["Sorts", dict[Hashable, str]]:
        """These sorts with what `formulas` add, and the keys known here that they give another sort."""
        more = copy(self)
        more.parents, more.ordered, more.built_in = dict(self.parents), set(self.ordered), set(self.built_in)
        more.predicates, more.arguments = set(self.predicates), set(self.arguments)
        more._read_all(formulas)
        changed = [key for key in more._touched if key in self.parents and more.sort(key) != self.sort(key)]
        valued = [key for key in more._valued if key[1] in self.parents and key not in self.parents]
        return more, {key: more.sort(key) for key in [*changed, *valued]}

    def sort(self, key: Hashable) -> str:
        root = self.find(key) if key in self.parents else key
        if isinstance(root, str) and root in SORTS:
            return root
        return NUMBER if root in self.ordered else THING

    def has_value(self, name: str) -> bool:
        """Whether a bare name has a value, as `fee` and `status` do, and is not itself an individual."""
        return self.sort(f"{name}/0") != THING or ("valued", f"{name}/0") in self.parents

    def symbols(self) -> set[str]:
        return {key for key in self.parents if isinstance(key, str) and key not in SORTS}

    def merge(self, left: Hashable, right: Hashable) -> None:
        left, right = self.find(left), self.find(right)
        if left in SORTS:
            left, right = right, left
        if left != right and left not in SORTS:
            self.parents[left] = right
            if left in self.ordered:
                self.ordered.add(right)

    def _read_all(self, formulas: Iterable[Formula | Term]) -> None:
        self._touched: list[Hashable] = []
        self._valued: list[tuple[str, str]] = []
        self._calls: list[tuple[Atom | Func, list[Hashable]]] = []  # those that may be built in
        roots = [key for key, parent in self.parents.items() if key == parent]
        for formula in formulas:
            self._read(formula, {})
        while built_in := [call for call in self._calls if id(call[0]) not in self.built_in and self._fits(*call)]:
            for call in built_in:
                self._build_in(*call)
        for node, keys in self._calls:
            if id(node) not in self.built_in:
                self.merge(id(node), self._apply(node, keys))
        self._touched = [key for key in roots if self.parents[key] != key or key in self.ordered]

    def _read(self, node: Formula | Term, scope: Scope) -> Hashable:
        """Take in what `node` shows. For a term, return its key."""
        match node:
            case Var(name):
                return scope.get(name, name)
            case Const(name):
                return f"{name}/0"
            case Num():
                return NUMBER
            case Atom(name, args) | Func(name, args):
                keys = [self._read(arg, scope) for arg in args]
                if not args or name.lower() not in BUILT_IN:
                    return self._apply(node, keys)
                self._calls.append((node, keys))
                return id(node)
            case Compare(op, left, right):
                self.merge(key := self._read(left, scope), self._read(right, scope))
                if op not in ("=", "!="):
                    self.ordered.add(self.find(key))
                for one, other in ((left, right), (right, left)) if self.members else ():
                    if isinstance(other, Const) and other.name in self.members:
                        self._give_value(one)
            case Arith(_, left, right):
                self.merge(self._read(left, scope), DATE if isinstance(right, Span) else NUMBER)
                self.merge(self._read(right.amount if isinstance(right, Span) else right, scope), NUMBER)
                return DATE if isinstance(right, Span) else NUMBER
            case ForAll(var, body) | Exists(var, body):
                self._read(body, scope | {var: (id(node), var)})
            case Date():
                return DATE
            case Member(term, domain):
                self._range(self._read(term, scope), domain, scope)
                if isinstance(term, Const) and not isinstance(domain, str) and term not in domain:
                    self._give_value(None if term.name in self.arguments else term)
            case Conditional(condition, then, otherwise):
                self._read(condition, scope)
                self.merge(key := self._read(then, scope), self._read(otherwise, scope))
                return key
            case Each(body, ranges, condition):
                for var, domain in ranges:
                    self._range((id(node), var), domain, scope)
                    scope = scope | {var: (id(node), var)}
                self._read(condition, scope)
                return self._read(body, scope)
            case _:
                for part in children(node):
                    self._read(part, scope)
        return None

    def _range(self, key: Hashable, domain: Domain, scope: Scope) -> None:
        for other in [("in", domain)] if isinstance(domain, str) else [self._read(term, scope) for term in domain]:
            self.merge(key, other)

    def _give_value(self, term: Term | None) -> None:
        if isinstance(term, Const) and term.name not in self.members:
            self._valued.append(("valued", symbol(term)))
            self.find(self._valued[-1])

    def _apply(self, node: Atom | Func, keys: list[Hashable]) -> str:
        name = symbol(node)
        if isinstance(node, Atom):
            self.predicates.add(name)
        for place, (arg, key) in enumerate(zip(node.args, keys, strict=True)):
            self.find((name, place))
            if isinstance(arg, Const):
                self.arguments.add(arg.name)
            if not isinstance(arg, Num | Date):  # a year or a room number may be just a name
                self.merge((name, place), key)
        return name

    def _fits(self, node: Atom | Func, keys: list[Hashable]) -> bool:
        """Whether a call has the arguments that its built-in meaning takes."""
        name = node.name.lower()
        if isinstance(node.args[0], Each):
            return name in AGGREGATES
        if node.name in self.own or isinstance(node, Atom) != (name == "distinct") or name == "position":
            return False
        if name == "count":
            return all(isinstance(arg, Func | Const) and symbol(arg) in self.predicates for arg in node.args)
        if name == "distinct":
            are_typed = all(self.find(key) == THING for key in keys)
            if len(keys) > 1 and (are_typed or all(isinstance(arg, Func) for arg in node.args)):
                return True
        for arg, key in zip(node.args, keys, strict=True):
            is_individual = isinstance(arg, Var) or (isinstance(arg, Const) and arg.name in self.arguments)
            if self.find(key) == THING or (is_individual and self.sort(key) == THING):
                return False
        if name in UNITS:
            return len(keys) == 2 and any(self.sort(key) != THING and self.find(key) != NUMBER for key in keys)
        return (len(keys) > 1 or name not in AGGREGATES) and any(self.sort(key) != THING for key in keys)

    def _build_in(self, node: Atom | Func, keys: list[Hashable]) -> None:
        name = node.name.lower()
        self.built_in.add(id(node))
        if name in ("min", "max", "distinct"):
            for key in keys:
                self.merge(id(node), key)
            if name != "distinct":
                self.ordered.add(self.find(id(node)))
            return
        self.merge(id(node), NUMBER)
        for key in keys if name != "count" else ():
            self.merge(key, DATE if name in UNITS else NUMBER)


def aliases(equations: Iterable[Compare]) -> list[list[Const]]:
    """The groups of names that `equations` join directly, as `clark = superman` does."""
    linked = Partition()
    for equation in equations:
        if equation.op == "=" and isinstance(equation.left, Const) and isinstance(equation.right, Const):
            linked.merge(equation.left, equation.right)
    groups: dict[Hashable, list] = {}
    for term in list(linked.parents):
        groups.setdefault(linked.find(term), []).append(term)
    return [names for names in groups.values() if len(names) > 1]
