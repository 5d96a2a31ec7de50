"""A theory's lines as rules, and those together with one case's facts and question."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ifdns_dspy.logic.facts import Value, Witness, value_term
from ifdns_dspy.logic.formula import TRUE, Compare, Const, Domain, Formula, Implies, Listing, Term
from ifdns_dspy.logic.items import Entry, Item, Only
from ifdns_dspy.logic.operations import conjoin, negate
from ifdns_dspy.logic.outcome import FragmentError
from ifdns_dspy.logic.signature import ANYTHING, UNBOUNDED, WHOLE, Signature
from ifdns_dspy.logic.slips import did_you_mean
from ifdns_dspy.logic.sorts import Sorts, aliases
from ifdns_dspy.logic.typed.checking import Checker
from ifdns_dspy.logic.typed.exceptions import Linker, overridden, without_flags
from ifdns_dspy.logic.typed.fitting import Uses, literal_value, not_a_member
from ifdns_dspy.logic.typed.fragment import unsupported
from ifdns_dspy.logic.typed.nodes import nodes_in, written
from ifdns_dspy.logic.typed.rules import Rule, split
from ifdns_dspy.logic.typed.sizes import refuse_too_large

if TYPE_CHECKING:
    from ifdns_dspy.logic.session import Session

_MOST_READINGS = 16  # kept, of a theory whose sorts depend on the case
_MOST_SPILLED = 1_000_000  # more than any budget reaches


class _Premises:
    """Checked formulas: their rules, the types that they list, and their equations between names."""

    def __init__(self, checker: Checker, semantics: str, formulas: Mapping[int, Formula]) -> None:
        self.rules: dict[int, list[Rule]] = {}
        self.listings: list[tuple[int, Listing]] = []
        self.equations: list[Compare] = []
        for index, formula in formulas.items():
            if listing := _as_listing(formula, index, checker.signature):
                self.listings.append((index, listing))
                checker.uses.placed[listing.type] |= dict.fromkeys(listing.members, index)
        listed = dict(self.listings)
        for index, formula in formulas.items():
            checker.index = index
            resolved = TRUE if index in listed else checker.formula(formula, {})
            self.rules[index] = split(index, resolved, checker.signature)
            if semantics == "classical":
                self.equations += [part for part in nodes_in(resolved) if _joins_names(part, checker.signature)]  # type: ignore[misc]
                continue
            for rule in self.rules[index]:
                for part in unsupported(rule, semantics == "closed-world"):
                    raise FragmentError(
                        f"{semantics} rules cannot take {part}, as in {formula}; use classical semantics", index
                    )


def _joins_names(node: Formula | Term, signature: Signature) -> bool:
    match node:
        case Compare("=", Const(left), Const(right)):
            return left not in signature.members and right not in signature.members
    return False


def _as_listing(formula: Formula, index: int, signature: Signature) -> Listing | None:
    match formula:
        case Compare("=", Const(name), Const(member)) if name in signature.types and name not in signature.names:
            formula = Listing(name, (member,))
    if not isinstance(formula, Listing):
        return None
    name, members = formula.type, formula.members
    if name not in signature.types:
        hint = did_you_mean(name, signature.types) or f"; declare it with @type {name}"
        raise FragmentError(f"{name} is not a type, so it has no members to list{hint}", index, near=name)
    if signature.types[name] is not None:
        raise FragmentError(f"the members of {name} are declared, so a case cannot list them", index, near=name)
    if len(set(members)) < len(members):
        raise FragmentError(f"a member of {name} is listed twice", index, near=name)
    return formula


class Lowered:
    """`lines` as rules. `items` are all the theory's lines, and `hints` the sorts that only a case has shown.

    A theory that is `like` another, less some lines, keeps its sorts.
    """

    def __init__(
        self,
        lines: Sequence[Entry | Only],
        items: Sequence[Item],
        signature: Signature,
        semantics: str,
        hints: Mapping[Hashable, str] | None = None,
        like: "Lowered | None" = None,
    ) -> None:
        self.lines, self.items, self.signature, self.semantics = lines, items, signature, semantics
        self.hints = hints or {}
        formulas = {index: line.formula for index, line in enumerate(lines) if isinstance(line, Entry) and line.formula}
        self.like = like
        self.formulas: list[Formula] = like.formulas if like else list(formulas.values())
        if like and like.hints == self.hints:
            self.sorts: Sorts = like.sorts
        else:
            self.sorts = Sorts(self.formulas, signature.sorts | dict(self.hints), signature.names, signature.members)
        self.uses = Uses()
        checker = Checker(signature, self.sorts, self.uses)
        self.premises = _Premises(checker, semantics, formulas)
        refuse_too_large(self.uses.nests, self.size, semantics)
        stated = [rule for rules in self.premises.rules.values() for rule in rules]
        linker = Linker(checker)
        for index, line in enumerate(lines):
            if isinstance(line, Only):
                self.premises.rules[index] = linker.only(index, line, stated)
        for winner, losers in overridden(lines, items).items():
            for loser in (rule for index in losers for rule in self.premises.rules[index] if not rule.closes):
                for rule in self.premises.rules[winner]:
                    linker.override(rule, loser)
        self.flags = linker.flags
        self.rules = [rule for rules in self.premises.rules.values() for rule in rules]
        self.written: Any = None  # the rules as text for z3, once a case `has_rules_as_loaded`
        self._readings: dict[Hashable, Lowered] = {}

    def size(self, domain: Domain) -> int:
        return len(self.signature.types.get(domain) or [None]) if isinstance(domain, str) else len(domain)

    @cached_property
    def session(self) -> "Session":
        """Starting z3 takes longer than most questions do, so they share one start."""
        from ifdns_dspy.logic.session import Session

        return self.like.session if self.like else Session()

    @cached_property
    def concluded(self) -> set[str]:
        return {name for rule in self.rules if not rule.closes for name in rule.concluded}

    def is_input(self, name: str) -> bool:
        """Whether a case supplies `name`: it is declared so, or nothing is and no rule concludes it."""
        if self.signature.types.get(name, ()) is None:
            return True
        if self.signature.inputs:
            return name in self.signature.inputs
        return name not in self._concluded_names

    @cached_property
    def _concluded_names(self) -> set[str]:
        return {name[1:].rpartition("/")[0] for name in self.concluded}

    def spelt_out(self, index: int) -> Formula:
        """What a line says once its exceptions are written in. For @only, that the name implies a rule's conditions."""
        formulas = [
            rule.closed(Implies(negate(rule.conclusion), negate(rule.guard))) if rule.closes else rule.formula
            for rule in self.premises.rules[index]
        ]
        return written(without_flags(conjoin(formulas), self.flags, self.lines))

    def case(self, given: Sequence[Formula], question: Formula | Term) -> "Case":
        sorts, news = self.sorts.extended([*given, question])
        if not news.keys() - self.hints.keys():
            return Case(self, sorts, given, question)
        reading = frozenset(news.items())
        if reading not in self._readings:
            if len(self._readings) >= _MOST_READINGS:
                self._readings.clear()
            hints = {**self.hints, **news}
            self._readings[reading] = Lowered(self.lines, self.items, self.signature, self.semantics, hints, self.like)
        return self._readings[reading].case(given, question)


class Case:
    """A theory's rules with the `given` facts, what each type has in it here, and the checked `question`."""

    def __init__(self, theory: Lowered, sorts: Sorts, given: Sequence[Formula], question: Formula | Term) -> None:
        self.theory, self.sorts, self.given = theory, sorts, given
        self.signature = theory.signature
        self.size = len(theory.lines) + len(given)
        self.uses = Uses(theory.uses)
        checker = Checker(self.signature, sorts, self.uses)
        facts = _Premises(checker, theory.semantics, dict(enumerate(given, len(theory.lines))))
        self.rules = [*(rule for rules in facts.rules.values() for rule in rules), *theory.rules]
        self.aliases = aliases(theory.premises.equations + facts.equations)
        checker.index = None
        self.question: Formula | Term
        if isinstance(question, Term):
            self.question, type = checker.term(question, {})
            self.sort = checker.sort(type)
        else:
            self.question = checker.formula(question, {})
        self.listings = self._listings(theory.premises.listings + facts.listings)
        self._members: dict[Domain, Sequence[Value]] = {}
        refuse_too_large(self.uses.nests, self._size_of, theory.semantics)

    def _size_of(self, domain: Domain) -> int:
        return len(self.listings[domain][1].members) if domain in self.listings else self.theory.size(domain)  # type: ignore[index]

    def _listings(self, listings: Iterable[tuple[int, Listing]]) -> dict[str, tuple[int, Listing]]:
        found: dict[str, tuple[int, Listing]] = {}
        for index, listing in listings:
            if found.setdefault(listing.type, (index, listing))[1] != listing:
                raise FragmentError(f"{listing.type} is listed twice, with other members", index, near=listing.type)
            for name, place in self.uses.placed[listing.type].items():
                if name not in listing.members and not any(name in other.members for _, other in listings):
                    reason = not_a_member(value_term(name), listing.type, listing.members)
                    raise FragmentError(reason, place, near=str(name))
        return found

    @property
    def has_rules_as_loaded(self) -> bool:
        """Whether the rules say the same as in any other such case: it has no facts, and all types are fixed."""
        domains = [domain for nest in self.theory.uses.nests for domain in (*nest.own, *nest.quantified)]
        domains += [domain for rule in self.rules for _, domain in rule.variables]
        return not self.given and not self.aliases and all(map(self.is_finite, [*domains, *self.signature.types]))

    def premise(self, index: int) -> Formula:
        for place, listing in self.listings.values():
            if place == index:
                return listing
        if index >= len(self.theory.lines):
            return self.given[index - len(self.theory.lines)]
        line = self.theory.lines[index]
        return self.theory.spelt_out(index) if isinstance(line, Only) else line.formula or TRUE

    def is_finite(self, domain: Domain) -> bool:
        """Whether `members` gives all there are."""
        return not isinstance(domain, str) or domain in self.listings or self.signature.types.get(domain) is not None

    def members(self, domain: Domain) -> Sequence[Value]:
        """The members of `domain` that are known by name."""
        if domain not in self._members:
            self._members[domain] = self._find_members(domain)
        return self._members[domain]

    def _find_members(self, domain: Domain) -> Sequence[Value]:
        if not isinstance(domain, str):
            return [literal_value(term) for term in domain]
        if domain in self.listings:
            return self.listings[domain][1].members
        if domain not in UNBOUNDED:
            return self.signature.types[domain] or list(self.uses.placed[domain])
        sort = UNBOUNDED[domain]
        values = [value for kind, value in self.uses.named if kind == sort]
        for type in self.uses.spilled:
            values += self.members(type)[:_MOST_SPILLED] if self.signature.sort(type) == sort else []
        if domain == WHOLE:
            values = [value for value in values if isinstance(value, int) and value >= 0]
        if domain == ANYTHING and not values and self.theory.semantics == "classical":
            return [Witness("anyone")]
        return list(dict.fromkeys(values))
