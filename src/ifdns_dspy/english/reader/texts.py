"""A text's clauses as entries: formulas where the reader is sure of them, and open lines elsewhere."""

import re
from collections.abc import Sequence

from ifdns_dspy.documents.clause import Clause
from ifdns_dspy.english.dictionary import word_classes
from ifdns_dspy.english.grammar.tokens import Unread
from ifdns_dspy.english.lexicon import singular
from ifdns_dspy.english.reader import layout
from ifdns_dspy.english.reader.courtesies import pass_over_courtesies
from ifdns_dspy.english.reader.discourse import Discourse
from ifdns_dspy.english.reader.exceptions import Line, apply_to_previous, fold_opposites
from ifdns_dspy.english.reader.headings import is_neutral, open_under_headings, with_unmarked_headings, without_run_in
from ifdns_dspy.english.reader.kinds import add_implied_kinds, split_compounds
from ifdns_dspy.english.reader.loose_ends import doubt_loose_ends
from ifdns_dspy.english.reader.vocabulary import Vocabulary
from ifdns_dspy.logic.items import Entry
from ifdns_dspy.logic.operations import conjoin

_LOWER_CASE_WORD = re.compile(r"\b[a-z]+")


def read_text(clauses: Sequence[Clause], discourse: Discourse, known: Vocabulary) -> list[Entry]:
    lines = _read_lines(with_unmarked_headings(clauses), discourse)
    pass_over_courtesies(lines)
    open_under_headings(lines)
    split_compounds(lines, known.predicates)
    fold_opposites(lines, discourse.is_literal)
    add_implied_kinds(lines, known.predicates)
    entries = [_entry(line, known) for line in lines]
    return doubt_loose_ends(entries, lines) if discourse.is_literal else entries


def _read_lines(clauses: Sequence[Clause], discourse: Discourse) -> list[Line]:
    lines: list[Line] = []
    lead_ins = {clause.lead_in for clause in clauses}
    common = set(_LOWER_CASE_WORD.findall(" ".join(clause.text for clause in clauses)))
    for passage in layout.passages(clauses):
        first = passage.clauses[0]
        line: Line | None = Line(list(passage.clauses), problem=passage.scope)
        if first.kind == "heading" or first.number in lead_ins and is_neutral(passage.text):
            discourse.before = []
        elif first.kind == "sentence":
            line = _read_line(_with_common_opening(without_run_in(passage.text), common), line, lines, discourse)
        if line:
            lines.append(line)
    return lines


def _with_common_opening(sentence: str, common: set[str]) -> str:
    """In "Admins can …", Admins may be someone's name, unless the text also has "admins" or "an admin"."""
    first = sentence.partition(" ")[0].lower()
    is_kind = first.endswith("s") and not word_classes(first) and not common.isdisjoint([first, singular(first)])
    return first + sentence[len(first) :] if is_kind and singular(first) != first else sentence


def _read_line(text: str, line: Line, earlier: list[Line], discourse: Discourse) -> Line | None:
    try:
        reading = discourse.read(text)
        line.rules, line.statements, line.is_contrast = list(reading.rules), reading.statements, reading.is_contrast
        if not reading.rules and not line.problem:
            return apply_to_previous(reading, line, earlier)
    except Unread as unread:
        line.problem = line.problem or str(unread)
    return line


def _entry(line: Line, known: Vocabulary) -> Entry:
    sentence, *also = (clause.text for clause in line.clauses)
    numbers = tuple(clause.number for clause in line.clauses)
    formula = known.adopt(conjoin([rule.formula for rule in line.rules])) if line.rules else None
    if line.problem:
        return Entry(None, sentence, tuple(also), str(formula or ""), (line.problem,), numbers=numbers)
    return Entry(formula, sentence, tuple(also), no_logic=formula is None, numbers=numbers)
