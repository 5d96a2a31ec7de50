"""The small part of a theory that can bear on one case, so that checking a rule does not take the whole rulebook."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, lru_cache

from ifdns_dspy.logic import Atom, Compare, ForAll, Formula, FragmentError, Func, Iff, Theory
from ifdns_dspy.logic.backward import clauses_of, subject
from ifdns_dspy.logic.formula import Const, ranged
from ifdns_dspy.logic.items import Entry, Item, Only, Type, Word
from ifdns_dspy.logic.names import is_built_in, names_in
from ifdns_dspy.logic.typed.nodes import applications

_MOST_KEPT = 64


class Parts:
    """A line that only works names out cannot rule a case out, unless the case or another line turns on those."""

    def __init__(self, theory: Theory) -> None:
        self.theory = theory
        self._names = [_names([premise]) for premise in theory.expanded]
        self._concluded: dict[int, set[str]] = {}  # of the lines that are rules
        self._used = [set(names) for names in self._names]
        for index, premise in enumerate(theory.expanded):
            if rule := _as_rule(premise, theory.semantics == "closed-world"):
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
        if len(self._core) > most:
            return None
        found, seen = set(self._core), _names(formulas)
        pending = [index for name in seen for index in self._giving.get(name, ())]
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
    def _works_out(self) -> dict[int, set[str]]:
        """The rules, and the definitions of names that nothing else concludes, each with what it works out."""
        lines = self.theory.lines
        entries = {index: line for index, line in enumerate(lines) if isinstance(line, Entry)}
        defined = {index: name for index, line in entries.items() if (name := _defined(line.formula))}
        rules = {index: names for index, names in self._concluded.items() if index in entries and index not in defined}
        givers = Counter([*defined.values(), *(name for names in rules.values() for name in names)])
        return rules | {index: {name} for index, name in defined.items() if givers[name] == 1}

    @cached_property
    def _giving(self) -> dict[str, list[int]]:
        giving = defaultdict(list)
        for index, names in self._works_out.items():
            for name in names:
                giving[name].append(index)
        return dict(giving)

    @cached_property
    def _overriding(self) -> dict[str, list[int]]:
        overriding = defaultdict(list)
        for index, line in enumerate(self.theory.lines):
            for label in line.overrides if isinstance(line, Entry) else ():
                overriding[label].append(index)
        return dict(overriding)

    @cached_property
    def _core(self) -> set[int]:
        """What is left once each line that no remaining line turns on is taken away: facts, limits and their rules."""
        uses = [set(names) for names in self._used]
        for index, line in enumerate(self.theory.lines):
            if index in self._works_out and isinstance(line, Entry) and _defined(line.formula):
                uses[index] = self._names[index] - self._works_out[index]
        users = Counter(name for names in uses for name in names)
        core, pending = set(range(len(uses))), list(self._works_out)
        while pending:
            index = pending.pop()
            if index in core and not any(users[name] for name in self._works_out[index]):
                core.remove(index)
                users.subtract(uses[index])
                pending += [other for name in uses[index] if not users[name] for other in self._giving.get(name, ())]
        labels = {self.theory.lines[index].label for index in core}
        is_whole = all(index in core for label in labels for index in self._overriding.get(label, ()))
        return core if is_whole else set(range(len(uses)))

    @cached_property
    def _words(self) -> dict[str, list[Word]]:
        words = defaultdict(list)
        for item in self.theory.items:
            if isinstance(item, Word):
                words[item.name].append(item)
        return dict(words)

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


def _names(formulas: Iterable[Formula]) -> set[str]:
    return {name.text for name in names_in(formulas)}


def _as_rule(premise: Formula, closed: bool) -> tuple[set[str], set[str]] | None:
    """The names in its conclusions and in its conditions, if each of its clauses has conditions and one conclusion."""
    clauses = clauses_of(premise, closed)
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
