"""The small part of a theory that can bear on one case, so that checking a rule does not take the whole rulebook."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Any

from ifdns_dspy.logic import Atom, Compare, ForAll, Formula, FragmentError, Func, Iff, Theory
from ifdns_dspy.logic.backward import clauses_of, subject
from ifdns_dspy.logic.clauses import Clause, Literal
from ifdns_dspy.logic.formula import Const, ranged
from ifdns_dspy.logic.items import Entry, Item, Only, Type, Word
from ifdns_dspy.logic.names import is_built_in, names_in
from ifdns_dspy.logic.typed.nodes import applications

_MOST_KEPT = 2  # Each may hold a z3 context, of some 25 MB.


class Parts:
    """A line that only works names out cannot rule a case out, unless the case or another line turns on those.

    Nor can a rule with a guard: a condition that no line makes true, and that the case does not mention.
    """

    def __init__(self, theory: Theory) -> None:
        self.theory = theory
        self._names = [_names([premise]) for premise in theory.expanded]
        self._concluded: dict[int, set[str]] = {}  # of the lines that are rules
        self._used = [set(names) for names in self._names]
        self._clauses = [clauses_of(premise, theory.semantics == "closed-world") for premise in theory.expanded]
        for index, clauses in enumerate(self._clauses):
            if rule := _as_rule(clauses):
                self._concluded[index], conditions = rule
                self._used[index] = (self._names[index] - rule[0]) | conditions
        self._theory_of = lru_cache(_MOST_KEPT)(self._built)

    @cached_property
    def final(self) -> frozenset[int]:
        """The rules whose conclusions nothing else turns on. They may clash, but they cannot rule a case out."""
        used = set().union(*self._used)
        return frozenset(index for index, names in self._concluded.items() if names.isdisjoint(used))

    def is_private(self, atom: Formula) -> bool:
        """Whether no other part of any line mentions its predicate."""
        return isinstance(atom, Atom) and not is_built_in(atom) and self._mentions[atom.name] == 1

    @cached_property
    def _mentions(self) -> Counter[str]:
        return Counter(part.name for premise in self.theory.expanded for part in applications(premise))

    def around(self, formulas: Iterable[Formula], left_out: Collection[int] = ()) -> Theory | None:
        """The lines that can bear on `formulas`, numbered anew, or None if that is much of the theory."""
        most = len(self.theory.lines) // 2
        found: set[int] = set()
        seen = _names(formulas)
        pending = [index for name in seen for index in (*self._giving.get(name, ()), *self._guarded.get(name, ()))]
        pending += self._core
        while pending and len(found) <= most:
            if (index := pending.pop()) not in found:
                found.add(index)
                pending += self._overriding.get(self.theory.lines[index].label, ())
                pending += [other for name in self._names[index] - seen for other in self._giving.get(name, ())]
                seen |= self._names[index]
        if len(found) > most:
            return None
        return self._theory_of(frozenset(found.difference(left_out)), frozenset(seen & self._words.keys()))

    @cached_property
    def _guards(self) -> dict[int, str]:
        """For each line that has one, the guard that the fewest lines share."""
        may_hold: set[str] = set()
        for names, clauses in zip(self._names, self._clauses, strict=True):
            others = [literal.atom for clause in clauses for literal in clause if not _required([literal])]
            may_hold |= _names(others) if clauses else names
        guards = {}
        for index, clauses in enumerate(self._clauses):
            if clauses and (names := set.intersection(*map(_required, clauses)) - may_hold):
                guards[index] = min(sorted(names), key=self._mentions.__getitem__)
        return guards

    @cached_property
    def _guarded(self) -> dict[str, list[int]]:
        return _grouped((name, index) for index, name in self._guards.items())

    @cached_property
    def _works_out(self) -> dict[int, set[str]]:
        """What each rule with no guard works out, and each definition of a name that nothing else concludes."""
        lines = self.theory.lines
        entries = {index: line for index, line in enumerate(lines) if isinstance(line, Entry)}
        defined = {index: name for index, line in entries.items() if (name := _defined(line.formula))}
        rules = {index: names for index, names in self._concluded.items() if index in entries and index not in defined}
        givers = Counter([*defined.values(), *(name for names in rules.values() for name in names)])
        rules |= {index: {name} for index, name in defined.items() if givers[name] == 1}
        return {index: names for index, names in rules.items() if index not in self._guards}

    @cached_property
    def _giving(self) -> dict[str, list[int]]:
        return _grouped((name, index) for index, names in self._works_out.items() for name in names)

    @cached_property
    def _overriding(self) -> dict[str, list[int]]:
        entries = [(index, line) for index, line in enumerate(self.theory.lines) if isinstance(line, Entry)]
        return _grouped((label, index) for index, line in entries for label in line.overrides)

    @cached_property
    def _core(self) -> set[int]:
        """What is left once each line that no remaining line turns on is taken away: facts, limits and their rules."""
        uses = [set(names) for names in self._used]
        for index, line in enumerate(self.theory.lines):
            if index in self._works_out and isinstance(line, Entry) and _defined(line.formula):
                uses[index] = self._names[index] - self._works_out[index]
        core, pending = set(range(len(uses))) - self._guards.keys(), list(self._works_out)
        users = Counter(name for index in core for name in uses[index])
        while pending:
            index = pending.pop()
            if index in core and not any(users[name] for name in self._works_out[index]):
                core.remove(index)
                users.subtract(uses[index])
                pending += [other for name in uses[index] if not users[name] for other in self._giving.get(name, ())]
        return core

    @cached_property
    def _words(self) -> dict[str, list[Word]]:
        return _grouped((item.name, item) for item in self.theory.items if isinstance(item, Word))

    @cached_property
    def _types(self) -> list[Type]:
        return [item for item in self.theory.items if isinstance(item, Type)]

    def _built(self, indexes: frozenset[int], declared: frozenset[str]) -> Theory | None:
        names = sorted(declared.union(*(self._names[index] for index in indexes)))
        items: list[Item] = [*self._types, *(word for name in names for word in self._words.get(name, ()))]
        with suppress(FragmentError):
            return Theory(
                [*items, *standing_alone([self.theory.lines[each] for each in sorted(indexes)])], self.theory.semantics
            )
        return None


def standing_alone(lines: list[Entry | Only]) -> list[Entry | Only]:
    """Some lines of a theory, overriding none of the others."""
    labels = {line.label for line in lines}
    return [
        replace(line, overrides=tuple(label for label in line.overrides if label in labels))
        if isinstance(line, Entry)
        else line
        for line in lines
    ]


def _grouped(pairs: Iterable[tuple[str, Any]]) -> dict[str, list[Any]]:
    groups = defaultdict(list)
    for name, member in pairs:
        groups[name].append(member)
    return dict(groups)


def _required(literals: Iterable[Literal]) -> set[str]:
    """The predicates that conditions among `literals` need to be true."""
    atoms = [each.atom for each in literals if each.condition and not each.positive]
    return {atom.name for atom in atoms if isinstance(atom, Atom) and not is_built_in(atom)}


def _names(formulas: Iterable[Formula]) -> set[str]:
    return {name.text for name in names_in(formulas)}


def _as_rule(clauses: list[Clause]) -> tuple[set[str], set[str]] | None:
    """The names in its conclusions and in its conditions, if each of its clauses has conditions and one conclusion."""
    heads = [[literal for literal in clause if not literal.condition] for clause in clauses]
    subjects = [subject(each[0].formula) if len(each) == 1 else None for each in heads]
    if not clauses or not all(subjects) or any(len(clause) == 1 for clause in clauses):
        return None
    conditions = _names(literal.atom for clause in clauses for literal in clause if literal.condition)
    return {found[0][1:].rpartition("/")[0] for found in subjects if found}, conditions


def _defined(formula: Formula | None) -> str:
    """The name that `∀x (A(x) ↔ …)` or `∀x (f(x) = …)` defines in terms of others, if it is one of those."""
    bound = set()
    while isinstance(formula, ForAll):
        bound.add(formula.var)
        formula = ranged(formula)[1]
    match formula:
        case Iff(Atom(name, args), meaning) | Compare("=", Func(name, args), meaning):
            is_general = set(map(str, args)) == bound and not any(isinstance(arg, Const) for arg in args)
            return name if is_general and name not in _names([meaning]) else ""  # type: ignore[list-item]
    return ""
