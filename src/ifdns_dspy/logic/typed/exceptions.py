"""@overrides and @only, lowered to conditions on the flags that say which rules apply."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import Any

from ifdns_dspy.logic.formula import Atom, Compare, Const, Exists, Formula, Member, Not, Term, Var, over
from ifdns_dspy.logic.items import Entry, Item, Only
from ifdns_dspy.logic.operations import conjoin, disjoin, map_children, substitute, variables
from ifdns_dspy.logic.outcome import FragmentError
from ifdns_dspy.logic.rules import AUXILIARY
from ifdns_dspy.logic.signature import ANYTHING, UNBOUNDED
from ifdns_dspy.logic.slips import did_you_mean
from ifdns_dspy.logic.sorts import THING, symbol
from ifdns_dspy.logic.typed.checking import Checker
from ifdns_dspy.logic.typed.nodes import key
from ifdns_dspy.logic.typed.rules import Rule

Pairs = list[tuple[Term, Term]]  # a term of the rule that is referred to, and what it must equal
_DEEPEST_SPELT = 3


def overridden(lines: Sequence[Entry | Only], unused: Iterable[Item]) -> dict[int, list[int]]:
    """For each line with @overrides, the lines that give way to it. A label may also be that of an `unused` line."""
    labelled: dict[str, list[int]] = {item.label: [] for item in unused if isinstance(item, Entry)}
    for index, line in enumerate(lines):
        labelled.setdefault(line.label, []).append(index)
    labelled.pop("", None)
    losers: dict[int, list[int]] = defaultdict(list)
    for index, line in enumerate(lines):
        for label in line.overrides if isinstance(line, Entry) else ():
            if label not in labelled:
                hint = did_you_mean(label, labelled) or "; give the rule that it overrides a @clause"
                raise FragmentError(f"no formula has the label {label}{hint}", index, near=label)
            losers[index] += [other for other in labelled[label] if other != index or len(labelled[label]) == 1]
    try:
        TopologicalSorter(losers).prepare()
    except CycleError as error:
        circle = error.args[1][::-1]
        names = " overrides ".join(lines[index].label for index in circle)
        raise FragmentError(f"a circle of overrides: {names}", circle[0], near=lines[circle[1]].label) from None
    return losers


class Linker:
    """Lets rules refer to one another."""

    def __init__(self, checker: Checker) -> None:
        self.checker = checker
        self.flags: dict[str, Rule] = {}

    def override(self, winner: Rule, loser: Rule) -> None:
        """The two are about the same individuals: those in what both conclude, or else those with the same variable."""
        self._flag(loser)
        shared = [
            list(zip(mine.args, theirs.args, strict=True))
            for mine, _ in winner.heads
            for theirs, _ in loser.heads
            if key(mine) == key(theirs)
        ]
        for pairs in shared or [self._by_variable(winner, loser)]:
            exception = self._applies(winner, pairs, loser)
            if exception not in loser.exceptions:
                loser.exceptions.append(exception)

    def _by_variable(self, winner: Rule, loser: Rule) -> Pairs:
        theirs = dict(loser.variables)
        sort = self.checker.sort
        names = [(name, name) for name, type in winner.variables if name in theirs and sort(type) == sort(theirs[name])]
        for name, type in winner.variables if not names else ():
            if other := next((other for other in theirs if theirs[other] == type), None):
                names.append((name, other))
                del theirs[other]
        if winner.variables and loser.variables and not names:
            reason = f"it is unclear whom this exception is for; use the variable {loser.names[0]} of the rule it lifts"
            raise FragmentError(reason, winner.premise, near=winner.names[0])
        return [(Var(mine), Var(other)) for mine, other in names]

    def only(self, premise: int, line: Only, rules: Sequence[Rule]) -> list[Rule]:
        """`Name` fails unless one of the `rules` that conclude it applies."""
        signature, sorts = self.checker.signature, self.checker.sorts
        predicates = sorts.predicates | {name for name, word in signature.words.items() if not word.result}
        known = {name: name.rpartition("/") for name in sorted(predicates)}
        arities = [int(arity) for name, _, arity in known.values() if name == line.name]
        if not arities:
            hint = did_you_mean(line.name, [name for name, _, _ in known.values()])
            reason = f"@only takes a name that is true or false, and no formula uses {line.name} so{hint}"
            raise FragmentError(reason, premise, near=line.name)
        return [self._closing(premise, Atom(line.name, _parameters(arity)), rules) for arity in arities]

    def _closing(self, premise: int, atom: Atom, rules: Sequence[Rule]) -> Rule:
        types = [self.checker.place_type(symbol(atom), place) for place in range(len(atom.args))]
        closing = Rule(premise, tuple(zip(map(str, atom.args), types, strict=True)), [], Not(atom))
        closing.closes = True
        ways = [
            self._applies(rule, list(zip(head.args, atom.args, strict=True)), closing)
            for rule in rules
            for head, sign in rule.heads
            if key(head) == key(atom) and sign is not False
        ]
        closing.conditions.append(Not(disjoin(dict.fromkeys(ways))))
        return closing

    def _flag(self, rule: Rule) -> Atom:
        if rule.flag is None:
            rule.flag = Atom(f"{AUXILIARY}{len(self.flags)}", tuple(map(Var, rule.names)))
            self.flags[key(rule.flag)] = rule
        return rule.flag

    def _applies(self, rule: Rule, pairs: Pairs, user: Rule) -> Formula:
        """That `rule` applies in some way that makes `pairs` equal, in terms of the variables of `user`."""
        flag = self._flag(rule)
        user.cites.append(rule)
        types = dict(rule.variables)
        pairs = [pair for pair in pairs if {*variables(pair[0])} <= {*types} and {*variables(pair[1])} <= {*user.names}]
        binding: dict[Term, Term] = {}
        conditions: list[Formula] = []
        for mine, theirs in pairs:
            if isinstance(mine, Var) and mine not in binding:
                binding[mine] = theirs
                conditions += self._within(theirs, types[mine.name], user)
        others = {name: f"{name}_{flag.name.strip()}" for name in types if Var(name) not in binding}
        binding |= {Var(name): Var(other) for name, other in others.items()}
        equations = [Compare("=", theirs, substitute(mine, binding)) for mine, theirs in pairs]
        conditions += [equation for equation in equations if equation.left != equation.right]
        formula = conjoin([*conditions, substitute(flag, binding)])
        for name, other in reversed(others.items()):
            formula = over(Exists, other, types[name], formula)
        return formula

    def _within(self, term: Term, type: Any, user: Rule) -> list[Formula]:
        """What it takes for a variable of `type` to stand for `term`."""
        own = dict(user.variables).get(term.name, ANYTHING) if isinstance(term, Var) else ANYTHING
        if type in UNBOUNDED:
            self.checker.spill((term, own), THING if type == ANYTHING else self.checker.sort(type))
        return [] if type in UNBOUNDED or type == own else [Member(term, type)]


def _parameters(arity: int) -> tuple[Term, ...]:
    return tuple(map(Var, "xyz"[:arity] if arity <= 3 else [f"x{place + 1}" for place in range(arity)]))


def without_flags(node: Any, flags: Mapping[str, Rule], lines: Sequence[Entry | Only], depth: int = 0) -> Any:
    """`node` with the conditions of each rule in the place of its flag, down to a depth that can still be read."""
    if isinstance(node, Atom) and (rule := flags.get(key(node))):
        if depth >= _DEEPEST_SPELT:
            return applies_atom(rule, node.args, lines)
        guard = without_flags(rule.guard, flags, lines, depth + 1)
        return substitute(guard, dict(zip(map(Var, rule.names), node.args, strict=True)))
    return map_children(node, lambda part: without_flags(part, flags, lines, depth))


def applies_atom(rule: Rule, args: Iterable[Term], lines: Sequence[Entry | Only]) -> Atom:
    """How a proof says that a rule applies: `Applies("4.1", ann)`."""
    return Atom("Applies", (Const(lines[rule.premise].label or f"premise {rule.premise + 1}"), *args))
