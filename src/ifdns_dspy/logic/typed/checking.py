"""The type checker. It refuses what is ill-typed, and resolves the rest as `nodes` describes."""

from ifdns_dspy.logic.formula import (
    TRUE,
    Arith,
    Atom,
    Compare,
    Conditional,
    Const,
    Date,
    Domain,
    Each,
    ExactlyOne,
    Exists,
    ForAll,
    Formula,
    Func,
    Iff,
    Listing,
    Member,
    Not,
    Num,
    Span,
    Term,
    Var,
    Xor,
    over,
    ranged,
)
from ifdns_dspy.logic.operations import conjoin, map_children, spelled_out
from ifdns_dspy.logic.signature import ANYTHING, UNBOUNDED, WHOLE, Signature
from ifdns_dspy.logic.sorts import DATE, NUMBER, THING, Sorts, symbol
from ifdns_dspy.logic.tokens import UNITS
from ifdns_dspy.logic.typed.fitting import Literal, Typed, Uses
from ifdns_dspy.logic.typed.nodes import ONE, ZERO, Call, Distinct, written
from ifdns_dspy.logic.typed.operators import Operators
from ifdns_dspy.logic.typed.sizes import Nest
from ifdns_dspy.logic.typed.variables import declared_type, without_named_value

Scope = dict[str, Domain]
_MOST_PLACES = 30  # to round to


class Checker(Operators):
    def __init__(self, signature: Signature, sorts: Sorts, uses: Uses) -> None:
        super().__init__(signature, uses)
        self.sorts = sorts
        self.nest = Nest((), (), ())  # around what is being checked

    def formula(self, node: Formula, scope: Scope) -> Formula:
        match node:
            case Atom() if id(node) in self.sorts.built_in:
                return Distinct("distinct", self._alike(node, scope)[0])
            case Atom(name):
                if result := self.signature.result(symbol(node)):
                    self.refuse(f"{node} gives {self.describe(result)}, so it must be compared with something", name)
                return Atom(name, self._arguments(node, scope))
            case Compare(op, left, right):
                return self._comparison(op, self.term(left, scope), self.term(right, scope))
            case Member(term, domain):
                return self._membership(self.term(term, scope), domain, scope)
            case ForAll() | Exists():
                return self._quantified(node, scope)
            case Xor(left, right):
                return Not(Iff(self.formula(left, scope), self.formula(right, scope)))
            case ExactlyOne(parts):
                return spelled_out(ExactlyOne(tuple(self.formula(part, scope) for part in parts)))
            case Listing():
                self.refuse(f"{node} lists a type, which is not a claim", node.type)
        return map_children(node, lambda part: self.formula(part, scope))

    def _quantified(self, node: ForAll | Exists, scope: Scope) -> Formula:
        domain, body = ranged(node)
        if domain is not None and (isinstance(domain, str) or all(isinstance(each, Literal) for each in domain)):
            domain = self._domain(domain, scope)
        else:
            body = node.body
            domain = declared_type(node.var, body, self.signature) or self._inferred((id(node), node.var))
        outer = self._enter(quantified=(domain,))
        resolved = over(type(node), node.var, domain, self.formula(body, scope | {node.var: domain}))
        self.nest = outer
        return without_named_value(resolved) if domain in (NUMBER, DATE) else resolved

    def _enter(self, own: tuple[Domain, ...] = (), quantified: tuple[Domain, ...] = ()) -> Nest:
        """Note more ranges inside the present ones, and return those."""
        outer = self.nest
        self.nest = Nest(own, outer.quantified + quantified, outer.totalled + outer.own)
        self.uses.nests.setdefault(self.nest, self.index)
        return outer

    def _domain(self, domain: Domain, scope: Scope) -> Domain:
        if isinstance(domain, str):
            if domain not in self.signature.types and domain not in UNBOUNDED:
                self.refuse(self.signature.unknown_type(domain), domain)
            return domain
        members = [self.term(term, scope) for term in dict.fromkeys(domain)]
        for member in members:
            if not isinstance(self.want_sort(member, self.sort(members[0][1])), Literal):
                self.refuse(f"a variable ranges over names, numbers or dates, not over {written(member[0])}", member[0])
        return tuple(term for term, _ in members)

    def place_type(self, symbol: str, place: int) -> str:
        """The type of an argument, as declared or else as used."""
        return self.signature.parameter(symbol, place) or self._inferred((symbol, place))

    def _inferred(self, key: object) -> str:
        sort = self.sorts.sort(key)
        return ANYTHING if sort == THING else sort

    def _membership(self, typed: Typed, domain: Domain, scope: Scope) -> Formula:
        if isinstance(domain, str):
            self.want_sort(typed, self.sort(self._domain(domain, scope)))
            if typed[1] == ANYTHING:
                self.spill((Var(""), domain), THING)
            return Member(typed[0], domain)
        members = [self.term(term, scope) for term in domain]
        for member in members:
            self._equate(typed, member)
        return Member(typed[0], tuple(term for term, _ in members))

    def term(self, node: Term, scope: Scope) -> Typed:  # noqa: RET503
        match node:
            case Var(name):
                return node, scope.get(name, ANYTHING)
            case Num() | Date():
                return node, self.literal_type(node)
            case Const():
                return self._name(node)
            case Func() if id(node) in self.sorts.built_in:
                return self._call(node, scope)
            case Func(name):
                return self._own_position(node, scope) or (Func(name, self._arguments(node, scope)), self._result(node))
            case Arith(op, left, Span(amount, unit)):
                day = self.want_sort(self.term(left, scope), DATE, f", as {unit} can only be added to a date")
                if isinstance(amount, Num) and amount.value.denominator != 1:
                    self.refuse(f"{amount} {unit} is not a whole number of {unit}", amount)
                return Arith(op, day, Span(self.want_sort(self.term(amount, scope), NUMBER), unit)), DATE
            case Arith(op, left, right):
                return self._arithmetic(node, self.term(left, scope), self.term(right, scope)), NUMBER
            case Conditional(condition, then, otherwise):
                first, second = self.term(then, scope), self.term(otherwise, scope)
                self.want_sort(second, self.sort(first[1]))
                return Conditional(self.formula(condition, scope), first[0], second[0]), self._either(first, second)
            case _:
                self.refuse(f"{node} cannot stand by itself", node)

    def _name(self, node: Const) -> Typed:
        name = node.name
        if self.sorts.has_value(name):
            if name[0].isdecimal() and symbol(node) not in self.signature.words:
                self.refuse(f"{node} is a name: write a number or a date such as 2025-03-31 without quotes", name)
            return Func(name, ()), self._result(node)
        word = self.signature.strict.get(name)
        if word and word.result and name not in self.signature.members and name not in self.sorts.arguments:
            self._check_arity(node)
        return node, ANYTHING

    def _result(self, node: Func | Const) -> str:
        self._check_arity(node)
        word = self.signature.strict.get(node.name)
        if word and not word.result and symbol(node) in self.sorts.predicates:
            self.refuse(f"{node} is true or false, and has no value to compare or compute with", node.name)
        return self.signature.result(symbol(node)) or self._inferred(symbol(node))

    def _check_arity(self, node: Atom | Func | Const) -> None:
        word = self.signature.strict.get(node.name)
        if word and symbol(node) not in self.signature.words:
            declared = Atom(word.name, tuple(map(Var, word.parameters)))
            self.refuse(f"{node} has the wrong number of arguments; did you mean {declared}?", node.name)

    def _arguments(self, node: Atom | Func, scope: Scope) -> tuple[Term, ...]:
        self._check_arity(node)
        args = [self.term(arg, scope) for arg in node.args]
        for place, arg in enumerate(args):
            if wanted := self.signature.parameter(symbol(node), place):
                self.fit(arg, wanted)
            sort = self.sorts.sort((symbol(node), place))
            if wanted in UNBOUNDED:
                if sort != THING or not isinstance(arg[0], Literal):
                    self.want_sort(arg, sort)
                self.spill(arg, sort)
        return tuple(term for term, _ in args)

    def _own_position(self, node: Func, scope: Scope) -> Typed | None:
        """`position` is built in for what a case lists, and for the value of a function into a type."""
        if node.name != "position" or len(node.args) != 1 or node.name in self.signature.names:
            return None
        term, type = typed = self.term(node.args[0], scope)
        listed = [name for name, members in self.signature.types.items() if members is None]
        if isinstance(term, Const):
            type = next((name for name in listed if term.name in self.uses.placed[name]), ANYTHING)
        if isinstance(type, str) and (type in listed or (isinstance(term, Func) and self.signature.types.get(type))):
            return self._position(typed, type), WHOLE
        if listed and isinstance(term, Var) and type == ANYTHING:
            advice = f"write {term} in {listed[0]} for its place in that list, or declare @word position({term})"
            self.refuse(f"{term} has no type, so {node} is unclear; {advice}", node.name)
        return None

    def _call(self, node: Func, scope: Scope) -> Typed:
        name = node.name.lower()
        if name == "count":
            return self._count(node, scope), WHOLE
        if name in ("min", "max"):
            args, sort = self._alike(node, scope)
            if sort == THING:
                self.refuse(f"{name} takes numbers or dates", node.name)
            return Call(name, args), sort
        if name == "sum" and isinstance(node.args[0], Each):
            each, typed = self._each(node.args[0], scope)
            self.want_sort(typed, NUMBER)
            return Call(name, (each,)), NUMBER
        args = tuple(self.want_sort(self.term(arg, scope), DATE if name in UNITS else NUMBER) for arg in node.args)
        match name, args:
            case "round", (_, Num(places)) if places.denominator == 1 and abs(places) <= _MOST_PLACES:
                pass
            case "round", (_, _, *_):
                self.refuse("round takes a number, and then perhaps how many decimal places, as in round(t, 2)", name)
            case "abs" | "floor" | "ceil", (_, _, *_):
                self.refuse(f"{name} takes one number", name)
        return Call(name, args), NUMBER

    def _count(self, node: Func, scope: Scope) -> Term:
        if isinstance(each := node.args[0], Each):
            condition = conjoin(part for part in (each.condition, each.body) if part != TRUE)  # type: ignore[misc]
            return Call("sum", (self._each(Each(ONE, each.ranges, condition), scope)[0],))
        atoms = [Atom(arg.name, getattr(arg, "args", ())) for arg in node.args if isinstance(arg, Func | Const)]
        return Call("sum", tuple(Conditional(self.formula(atom, scope), ONE, ZERO) for atom in atoms))

    def _alike(self, node: Atom | Func, scope: Scope) -> tuple[tuple[Term, ...], str]:
        """The arguments of min, max or distinct, and the sort that they share."""
        if isinstance(node.args[0], Each):
            each, (_, type) = self._each(node.args[0], scope)
            return (each,), self.sort(type)
        args = [self.term(arg, scope) for arg in node.args]
        sort = self.sort(args[0][1])
        return tuple(self.want_sort(arg, sort) for arg in args), sort

    def _each(self, node: Each, scope: Scope) -> tuple[Each, Typed]:
        ranges = tuple((var, self._domain(domain, scope)) for var, domain in node.ranges)
        if endless := [domain for _, domain in ranges if domain in UNBOUNDED]:
            self.refuse(f"'for' needs a finite type, and {endless[0]} is not one", "for")
        scope = scope | dict(ranges)
        outer = self._enter(own=tuple(domain for _, domain in ranges))
        body, condition = self.term(node.body, scope), self.formula(node.condition, scope)  # type: ignore[arg-type]
        self.nest = outer
        return Each(body[0], ranges, condition), body
