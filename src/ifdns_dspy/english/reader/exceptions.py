"""Folding an exception into the rule that it limits, which then applies only to a case known not to be one."""

from collections import defaultdict
from dataclasses import dataclass, field

from ifdns_dspy.documents.clause import Clause
from ifdns_dspy.english.grammar.rules import Rule, with_denial
from ifdns_dspy.english.grammar.sentences import Reading
from ifdns_dspy.english.grammar.statements import Statement
from ifdns_dspy.english.grammar.tokens import Unread
from ifdns_dspy.logic.formula import Formula
from ifdns_dspy.logic.operations import conjoin, conjuncts, is_literal, negate

_MOST_EXCEPTIONS = 20


@dataclass(slots=True)
class Line:
    """An entry in the making. With no rules and no `problem`, it has no logic of its own."""

    clauses: list[Clause]
    rules: list[Rule] = field(default_factory=list)
    statements: list[Statement] = field(default_factory=list)
    problem: str = ""
    is_contrast: bool = False


def apply_to_previous(reading: Reading, line: Line, earlier: list[Line]) -> Line | None:
    """For "This does not apply to interns" and "Interns do not". Gives the line that the sentence keeps, if any."""
    previous = earlier[-1] if earlier else None
    if previous is None or previous.problem or not previous.rules or not previous.rules[0].is_general:
        raise Unread(line.clauses[0].text.split()[0], "put it straight after the rule that it limits")
    rule = previous.rules[0]
    if any(other.conditions == rule.conditions for each in earlier[-2:-1] for other in each.rules):
        raise Unread(line.clauses[0].text.split()[0], 'it may limit either of two rules; use "except" in each')
    if reading.denied is not None:
        previous.rules[0], denial = with_denial(rule, reading.denied)
        line.rules = [denial]
    elif reading.exempt is not None:
        previous.rules[0] = rule.excepting(reading.exempt)
    own, limited = list(line.clauses), previous.clauses[0]
    previous.clauses += own
    line.clauses.append(limited)
    return line if line.rules else None


def fold_opposites(lines: list[Line], is_literal_text: bool) -> None:
    """A rule gives way to an opposite one that says "however", or in prose to one about a narrower group."""
    concluding: dict[Formula, list[Line]] = defaultdict(list)
    general = [line for line in lines if not line.problem and line.rules and line.rules[0].is_general]
    if is_literal_text and not any(line.is_contrast for line in general):
        return
    stated = {id(line): (line.rules[0], list(line.clauses)) for line in general}
    for line in general:
        for part in conjuncts(line.rules[0].conclusion):
            concluding[part].append(line)
    for line in general:
        exception, clauses = stated[id(line)]
        if not is_literal(exception.conclusion) or not exception.conditions:
            continue
        for limited in concluding.get(negate(exception.conclusion), ()):
            conditions = set(stated[id(limited)][0].conditions)
            is_narrower = not is_literal_text and conditions < set(exception.conditions)
            is_marked = line.is_contrast and limited.clauses[0].number < clauses[0].number
            is_apart = any(negate(part) in limited.rules[0].conditions for part in exception.conditions)
            if (is_narrower or is_marked) and not is_apart and not conditions >= set(exception.conditions):
                _fold(limited, line, exception, clauses)
            if line.problem:
                break


def _fold(limited: Line, line: Line, exception: Rule, clauses: list[Clause]) -> None:
    if len(limited.clauses) > _MOST_EXCEPTIONS:
        line.problem = f"it limits a rule that already has {_MOST_EXCEPTIONS} exceptions; group them under one name"
        return
    try:
        limited.rules[0] = limited.rules[0].excepting(conjoin(exception.conditions))
    except Unread as unread:
        line.problem = str(unread)
    else:
        limited.clauses += [clause for clause in clauses if clause not in limited.clauses]
