"""Why a verdict that rests on an absence may not be the text's: a reader of English might see a link that it lacks."""

import re
from collections.abc import Iterator

from ifdns_dspy.english.concerns.cases import Case, properties
from ifdns_dspy.english.lexicon import split_words
from ifdns_dspy.english.names import look_alike, near_names
from ifdns_dspy.english.signs import topics
from ifdns_dspy.logic.formula import Atom, Compare, Const, Exists, Func, Not, Or
from ifdns_dspy.logic.names import Name
from ifdns_dspy.logic.operations import conjuncts, subformulas

_STATE_THE_LINK = 'use one wording throughout, or state the link ("Gold members are members.")'
_ABOUT_ANYONE = re.compile(r"(?:if )?(?:(?:any|every|some|no) ?(?:one|body|thing)|those|people)\b", re.I)


def near_misses(case: Case) -> Iterator[str]:
    """In prose, any word that leads nowhere may be another wording of what is missing."""
    yield from likely_misses(case)
    yield from _unused_words(case)


def likely_misses(case: Case) -> Iterator[str]:
    """The links for which the words themselves give a reason. These count in a literal text too."""
    relevant = linked_names(case)
    yield from _near_names(case, relevant)
    yield from _near_individuals(case, relevant)
    for name in sorted(case.asked - case.stated):
        yield f"the text never says {_quoted(name)}, but may say it in other words; ask in the text's own words"
    yield from _overlapping_names(case, relevant)
    yield from _loose_numbers(case, relevant)
    yield from _loose_rules(case, relevant)


def _quoted(name: str) -> str:
    return f'"{" ".join(split_words(name))}"'


def _may_be_linked(first: str, second: str) -> str:
    return f"the verdict might change if {_quoted(first)} and {_quoted(second)} are linked; {_STATE_THE_LINK}"


def linked_names(case: Case) -> frozenset[str]:
    """The claim's names, and those that rules and choices link to them."""
    linking = [line.names for line in case.lines if line.is_rule or _has_choice(line.parts[0].conclusion)]
    linked, size = set(case.asked), 0
    while len(linked) > size:
        size = len(linked)
        for names in [*linking, *reversed(linking)]:
            if not linked.isdisjoint(names):
                linked |= names
    return frozenset(linked)


def _has_choice(formula: object) -> bool:
    return not isinstance(formula, Atom | Compare | Not)


def _near_names(case: Case, relevant: frozenset[str]) -> Iterator[str]:
    for longer, name in near_names(case.asked | case.stated):
        if name in relevant or longer in relevant:
            yield _may_be_linked(name, longer)


def _overlapping_names(case: Case, relevant: frozenset[str]) -> Iterator[str]:
    """A name that nothing leads to, and one that leads nowhere, may be one thing if they share a word."""
    conditions = properties([part.condition for line in case.lines for part in line.parts])
    idle = {topic: name for name in sorted(case.concluded - conditions - relevant) for topic in topics(name)}
    for name in sorted(relevant - case.concluded):
        for topic in sorted(topics(name).intersection(idle)):
            yield _may_be_linked(name, idle[topic])


def _near_individuals(case: Case, relevant: frozenset[str]) -> Iterator[str]:
    known = frozenset().union(*(line.individuals for line in case.lines))
    for individual in sorted(known | case.individuals):
        for name in (name for name in sorted(relevant) if topics(individual) & topics(name)):
            is_its_kind = topics(name) <= topics(individual) and individual in case.individuals
            is_kind_itself = topics(name) == topics(individual)
            if (is_its_kind or is_kind_itself) and case.verdict(Atom(name, (Const(individual),))) != "true":
                yield (
                    f"the verdict might change if {_quoted(individual)} and {_quoted(name)} speak of the same thing;"
                    ' state the kind ("The taxi claim is a claim.")'
                )
    for asked in sorted(case.individuals):
        for other in sorted(known - {asked}):
            shorter, longer = sorted((set(split_words(asked)), set(split_words(other))), key=len)
            is_inside = shorter <= longer
            if is_inside or look_alike(Name("constant", asked), Name("constant", other)):
                yield f'the verdict might change if "{asked}" and "{other}" are the same; use one name'


def _unused_words(case: Case) -> Iterator[str]:
    linking = case.in_rules.union(*(line.names for line in case.lines if _has_choice(line.parts[0].conclusion)))
    for line in case.lines:
        is_mentioned = any(topics(name) & topics(line.entry.sentence) for name in case.individuals)
        is_about = line.individuals & case.individuals or is_mentioned
        for name in sorted(line.names - linking - case.asked) if is_about and not line.is_rule else ():
            yield f"no rule uses {_quoted(name)}, which may be another wording of what is missing; {_STATE_THE_LINK}"
    if case.asked.isdisjoint(case.in_rules):
        return
    conditions = properties([part.condition for line in case.lines for part in line.parts])
    for line in case.lines:
        for part in case.instances(line, case.individuals) if line.is_rule else ():
            idle = properties([part.conclusion]) - conditions - case.asked
            if idle and not line.names & case.asked and case.verdict(part.condition) == "true":
                decided = _quoted(min(idle))
                yield f"a rule decides {decided}, which may be another wording of what is missing; {_STATE_THE_LINK}"


def _loose_numbers(case: Case, relevant: frozenset[str]) -> Iterator[str]:
    """A bare number in a rule may be a minimum, and a bound on things that are counted may fix their number."""
    for line in case.lines:
        for part in line.parts:
            for each in subformulas(part.condition if line.is_rule else part.conclusion):
                if isinstance(each, Compare) and isinstance(each.left, Func) and each.left.name in relevant:
                    if line.is_rule and each.op == "=":
                        yield f'{each} may be meant as a limit; say "at least", "at most" or "exactly"'
                    elif not line.is_rule and each.op in ("<", ">"):
                        yield f"{each} may say more, if {each.left.name} is a whole number"


def _loose_rules(case: Case, relevant: frozenset[str]) -> Iterator[str]:
    for line in case.lines:
        for part in case.instances(line, case.individuals) if line.names & relevant else ():
            kind, *others = conjuncts(part.condition) or [part.condition]
            is_kind = isinstance(kind, Atom) and not _ABOUT_ANYONE.match(line.entry.sentence)
            is_met = is_kind and others and all(case.verdict(each) == "true" for each in others)
            if is_met and case.verdict(kind) == "unknown":
                yield f'the text may take {kind} for granted; state it ("Ann is a member.")'
            choice = part.conclusion.body if isinstance(part.conclusion, Exists) else part.conclusion
            if isinstance(choice, Or) and any(case.verdict(each) == "true" for each in choice.parts):
                yield f'{choice} may rule out both; add "but not both" if it does'
