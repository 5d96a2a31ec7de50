"""Doubts on a literal text whose formulas are right as far as they go, but may lack a link between two wordings."""

from collections import Counter
from dataclasses import replace

from ifdns_dspy.english.grammar.rules import Rule
from ifdns_dspy.english.marks import ONLY_FOR_UNKNOWN
from ifdns_dspy.english.names import near_names
from ifdns_dspy.english.reader.exceptions import Line
from ifdns_dspy.english.reader.kinds import predicates_in
from ifdns_dspy.logic.formula import Atom, Exists, Or, Xor
from ifdns_dspy.logic.items import Entry
from ifdns_dspy.logic.names import names_in


def doubt_loose_ends(entries: list[Entry], lines: list[Line]) -> list[Entry]:
    """An exercise may say "will win" in one sentence and "wins" in the next, and mean the same."""
    found = [names_in([entry.formula] if entry.formula else []) for entry in entries]
    names = [{name.text for name in own} for own in found]
    individuals = {name.text for own in found for name in own if name.kind == "constant"}
    uses = Counter(name for own in names for name in own - individuals)
    near = dict(near_names(uses)) | dict(near_names(individuals))
    unlinked = _unlinked_fact(lines, uses)
    concluded = predicates_in(rule.conclusion for line in lines for rule in line.rules)
    doubted = []
    for entry, line, own in zip(entries, lines, names, strict=True):
        doubts = [f"{name} may be linked to {near[name]}" for name in sorted(own.intersection(near))]
        if unlinked in own:
            doubts.append(f"no other sentence says {unlinked} in these words")
        if entry.formula is not None and individuals and (kind := _setting(line)) and kind not in concluded:
            doubts.append(f"the text may take {kind} for granted")
        if entry.formula is not None:
            doubts += filter(None, (_other_reading(rule, entry.sentence) for rule in line.rules))
        doubted.append(replace(entry, doubts=(doubts[0] + ONLY_FOR_UNKNOWN,)) if doubts else entry)
    return doubted


def _unlinked_fact(lines: list[Line], uses: Counter[str]) -> str | None:
    """The first name that only one fact has. One is enough to show that the text keeps to no one vocabulary."""
    facts = [rule.conclusion for line in lines for rule in line.rules if not rule.conditions]
    return min((name for name in predicates_in(facts) if uses[name] == 1), default=None)


def _setting(line: Line) -> str:
    """The kind that only sets the scene in "If a cat is …" and "Every cat is either … or …"."""
    subject = next((each.subject for each in line.statements if each.subject.quantifier), None)
    if subject is None or subject.words[0].tag == "indefinite" or not line.rules or not line.rules[0].conditions:
        return ""
    kind, *others = line.rules[0].conditions
    is_choice = isinstance(line.rules[0].conclusion, Or | Xor)
    return kind.name if isinstance(kind, Atom) and (others or is_choice) else ""


def _other_reading(rule: Rule, sentence: str) -> str:
    """A reading that says more than the formula."""
    if isinstance(rule.conclusion, Or) and any(name.startswith("Can") for name in predicates_in([rule.conclusion])):
        return "it may allow each of the choices"
    if isinstance(rule.conclusion, Exists) and sentence.startswith(("Someone", "Something")):
        return "it may speak of anyone"
    if isinstance(rule.conclusion, Or) and not rule.conditions and "either" in sentence and "both" not in sentence:
        return "it may rule out both"
    return ""
