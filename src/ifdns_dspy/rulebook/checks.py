"""Faults that a rulebook can have before any case is put to it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import islice
from typing import TYPE_CHECKING, Literal

from ifdns_dspy.english.names import alike_pairs
from ifdns_dspy.errors import InputError
from ifdns_dspy.logic import Formula, Term, Theory, disjoin
from ifdns_dspy.logic.backward import clauses_of, subject
from ifdns_dspy.logic.clauses import Clause
from ifdns_dspy.logic.facts import value_term
from ifdns_dspy.logic.formula import TRUE
from ifdns_dspy.logic.items import Entry, Expectation, Only
from ifdns_dspy.logic.operations import is_literal
from ifdns_dspy.rulebook.changes import changes
from ifdns_dspy.rulebook.clashes import Case, clashes, concrete, example, holds_in, lone_rules, try_case
from ifdns_dspy.rulebook.gaps import gaps
from ifdns_dspy.rulebook.parts import Parts

if TYPE_CHECKING:
    from ifdns_dspy.checked.ruling import Ruling
    from ifdns_dspy.rulebook.book import Rulebook

_FEW_CASES = 8

Kind = Literal[
    "contradiction",
    "clash",
    "gap",
    "changed",
    "never-fires",
    "redundant",
    "similar-names",
    "expectation",
    "open",
    "timeout",
]


@dataclass(frozen=True, slots=True)
class Finding:
    """Something about `lines`. Unless it `is_fault`, it is only a warning. `sentences` quote the lines."""

    kind: Kind
    lines: tuple[int, ...]
    message: str
    sentences: tuple[str, ...] = ()
    is_fault: bool = True


def check(book: "Rulebook", against: "Rulebook | None" = None) -> list[Finding]:
    findings = [*_rule_findings(book), *_similar_names(book), *_failed_expectations(book), *_open_lines(book)]
    findings += _changes(book, against) if against else []
    return sorted(dict.fromkeys(findings), key=lambda finding: finding.lines)


def _gaps(book: "Rulebook") -> Iterator[Finding]:
    """Only a figure that falls between two rules is plainly a slip. A text may mean to leave any other case open."""
    for gap in gaps(book):
        lacks = "no rule gives a value to" if isinstance(gap.question, Term) else "no rule decides"
        message = f"{lacks} {gap.question}{_for(gap.case)}"
        yield _citing("gap", gap.rules, message, is_fault=gap.crack is not None)


def _changes(book: "Rulebook", old: "Rulebook") -> Iterator[Finding]:
    for change in changes(book, old):
        message = f"{change.question} was {change.before} and is now {change.now}{_for(change.case)}"
        yield _citing("changed", change.rules, message, is_fault=False)


def _for(case: Case) -> str:
    return f" for a case with {'; '.join(map(str, case))}" if case else ""


def _citing(kind: Kind, rules: Sequence[Entry | Only], message: str, is_fault: bool = True) -> Finding:
    return Finding(kind, tuple(rule.line for rule in rules), message, tuple(rule.text for rule in rules), is_fault)


def _about(book: "Rulebook", kind: Kind, premises: tuple[int, ...], message: str) -> Finding:
    rules = [book.theory.lines[index] for index in premises if index < len(book.theory.lines)]
    return _citing(kind, rules, message)


def _rule_findings(book: "Rulebook") -> Iterator[Finding]:
    whole = book.outcome(TRUE, [])
    if whole.verdict == "timeout":
        yield Finding("timeout", (), f"could not tell within {whole.limit} whether the rules are consistent")
    elif whole.verdict == "contradictory":
        yield _about(book, "contradiction", whole.support, "these contradict each other")
    else:
        parts = Parts(book.theory)
        clashing = dict(clashes(parts))
        for premises, case in clashing.items():
            yield _about(book, "clash", premises, f"these clash{_for(case)}")
        dead = list(_never_firing(book, parts))
        for premises, message in dead:
            if not any(len(set(premises[1:]) & set(clash)) > 1 for clash in clashing):  # else it echoes that clash
                yield _about(book, "never-fires", premises, message)
        yield from _redundant(book, parts, {premises[0] for premises, _ in dead})
        yield from _gaps(book)


def _never_firing(book: "Rulebook", parts: Parts) -> Iterator[tuple[tuple[int, ...], str]]:
    """Each rule whose conditions cannot be met, followed by the premises that rule them out."""
    closed = book.semantics == "closed-world"
    cases = [
        [example([literal.denial for literal in clause if literal.condition]) for clause in clauses_of(premise, closed)]
        for premise in book.theory.premises
    ]
    lines = book.theory.lines
    cases = [
        [] if isinstance(line, Only) else _concrete(book.theory, each) for line, each in zip(lines, cases, strict=True)
    ]
    background = book.theory.without(parts.final)
    for index in _suspects(background, parts, [(index, each[0]) for index, each in enumerate(cases) if each]):
        if holds_in(parts.around(cases[index][0], parts.final), cases[index][0]):
            continue
        obstacles: set[int] = set()
        for case in cases[index]:
            outcome = try_case(background, case)
            if not outcome or outcome.verdict != "contradictory" or outcome.by_failure or index in outcome.support:
                break
            obstacles.update(other for other in outcome.support if other < len(lines))
        else:
            cause = "the others rule out its conditions" if obstacles else "its conditions exclude each other"
            yield (index, *sorted(obstacles)), f"line {lines[index].line} can never fire: {cause}"


def _concrete(theory: Theory, cases: list[Case]) -> list[Case]:
    """All the ways for `cases` to come about, or none if there are too many to try."""
    ways = list(islice((way for case in cases for way in concrete(theory, case)), max(len(cases), _FEW_CASES) + 1))
    return ways if len(ways) <= max(len(cases), _FEW_CASES) else []


def _suspects(theory: Theory, parts: Parts, cases: list[tuple[int, Case]]) -> list[int]:
    """The rules whose case may be impossible. Cases that are possible together are each so, which one solve shows."""
    if len(cases) <= _FEW_CASES:
        return [index for index, _ in cases]
    together = list(dict.fromkeys(fact for _, case in cases for fact in case))
    if holds_in(parts.around(together, parts.final) or theory, together):
        return []
    half = len(cases) // 2
    return _suspects(theory, parts, cases[:half]) + _suspects(theory, parts, cases[half:])


def _redundant(book: "Rulebook", parts: Parts, dropped: set[int]) -> Iterator[Finding]:
    """Rules that the others make unnecessary. They can all be removed together."""
    theory = book.theory
    clauses = [clauses_of(premise, book.semantics == "closed-world") for premise in theory.premises]
    subjects = [
        {found[0] for clause in each for literal in clause if (found := subject(literal.formula))} for each in clauses
    ]
    uses = Counter(key for keys in subjects for key in keys)
    lone = lone_rules(parts)
    is_proved = cache(partial(_may_be_proved, theory))
    overridden = {label for line in theory.lines if not isinstance(line, Only) for label in line.overrides}
    for index, line in reversed(list(enumerate(theory.lines))):
        if isinstance(line, Only) or line.overrides or line.label in overridden:
            continue  # it says more than its formula does
        heads = [[subject(part.formula) for part in clause if not part.condition] for clause in clauses[index]]
        has_own_conclusion = any(each and all(head and uses[head[0]] == 1 for head in each) for each in heads)
        if index in dropped or index in lone or has_own_conclusion or is_literal(theory.premises[index]):
            continue
        if theory.semantics == "classical" and not all(is_proved(_gist(each, parts)) for each in clauses[index]):
            continue
        part = parts.around([theory.premises[index]], {index, *dropped})
        if part and _follows(part, theory.premises[index]) is None:
            continue
        support = _follows(theory.without({index, *dropped}), theory.premises[index])
        if support is not None:
            dropped.add(index)
            cause = "it follows from the others" if support else "it says nothing"
            yield _about(book, "redundant", (index, *support), f"line {line.line} is redundant: {cause}")


def _gist(clause: Clause, parts: Parts) -> Formula:
    """What the others must prove of any individual for `clause` to follow, as they say nothing of its own names."""
    if not any(parts.is_private(literal.atom) for literal in clause) or parts.theory.signature.is_typed:
        return TRUE
    return disjoin(example([literal.formula for literal in clause if not parts.is_private(literal.atom)]))


def _may_be_proved(theory: Theory, claim: Formula) -> bool:
    outcome = try_case(theory, [], claim)
    return not outcome or outcome.verdict not in ("false", "unknown")


def _follows(theory: Theory, rule: Formula) -> list[int] | None:
    """The premises that give whatever `rule` would, or None."""
    if theory.semantics == "classical":
        outcome = try_case(theory, [], rule)
        return list(outcome.support) if outcome and outcome.verdict == "true" and not outcome.assumptions else None
    support: set[int] = set()
    for clause in clauses_of(rule, theory.semantics == "closed-world"):
        parts = example([literal.denial if literal.condition else literal.formula for literal in clause])
        conditions = [part for part, literal in zip(parts, clause, strict=True) if literal.condition]
        conclusion = disjoin(part for part, literal in zip(parts, clause, strict=True) if not literal.condition)
        outcome = try_case(theory, conditions, conclusion)
        if not outcome or outcome.verdict != "true":
            return None
        if any(step.rule == "not derivable" and step.formula not in conditions for step in outcome.proof):
            return None
        support.update(index for index in outcome.support if index < len(theory.premises))
    return sorted(support)


def _similar_names(book: "Rulebook") -> Iterator[Finding]:
    for first, second in alike_pairs(book.names):
        meanings = {book.glosses.get((name.text, name.arity), ((), ""))[1] for name in (first, second)}
        lines = tuple(dict.fromkeys([book.names[first], book.names[second]]))
        kinds = f" (a {first.kind} and a {second.kind})" if first.kind != second.kind else ""
        message = f"{first} and {second}{kinds} look like one name; use one, or tell them apart with @word"
        yield Finding("similar-names", lines, message, is_fault=len(meanings) == 1 or "" in meanings)


def _failed_expectations(book: "Rulebook") -> Iterator[Finding]:
    for expected in book.expectations:
        try:
            ruling = book.prove(expected.claim, expected.given)
        except InputError as error:
            yield Finding("expectation", (expected.line,), str(error))
            continue
        if message := _disappointment(expected, ruling):
            evidence = [f"Line {rule.line}: {rule.text}" for rule in ruling.cited] if ruling.proof else []
            yield Finding("expectation", (expected.line,), message, (*evidence, *ruling.explanation, *ruling.notes))


def _disappointment(expected: Expectation, ruling: "Ruling") -> str:
    wanted = expected.verdict if expected.value is None else expected.value
    found = ruling.verdict if expected.value is None or ruling.value is None else value_term(ruling.value)
    return "" if found == wanted else f"expected {expected.claim} to be {wanted}, but it is {found}"


def _open_lines(book: "Rulebook") -> Iterator[Finding]:
    if not book.entries:
        yield Finding("open", (), "there are no formulas to check", is_fault=False)
    for entry in book.marked:
        message = "; ".join([entry.state, *entry.reasons, *entry.doubts])
        yield Finding("open", (entry.line,), message, (entry.text,), is_fault=False)
