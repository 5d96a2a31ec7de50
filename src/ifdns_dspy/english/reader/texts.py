"""A text's clauses as entries: formulas where the reader is sure of them, and open lines elsewhere."""

from collections import defaultdict
from collections.abc import Sequence

from ifdns_dspy.documents.clause import Clause
from ifdns_dspy.english.grammar.tokens import Unread
from ifdns_dspy.english.lexicon import split_words, stem
from ifdns_dspy.english.reader import layout
from ifdns_dspy.english.reader.discourse import Discourse
from ifdns_dspy.english.reader.exceptions import Line, apply_to_previous, fold_opposites
from ifdns_dspy.english.reader.kinds import add_implied_kinds, predicates_in, split_compounds
from ifdns_dspy.english.reader.loose_ends import doubt_loose_ends
from ifdns_dspy.english.reader.vocabulary import Vocabulary
from ifdns_dspy.logic.items import Entry
from ifdns_dspy.logic.operations import conjoin


def read_text(clauses: Sequence[Clause], discourse: Discourse, known: Vocabulary) -> list[Entry]:
    lines = _read_lines(clauses, discourse)
    _open_under_headings(lines)
    split_compounds(lines, known.predicates)
    fold_opposites(lines, discourse.is_literal)
    add_implied_kinds(lines, known.predicates)
    entries = [_entry(line, known) for line in lines]
    return doubt_loose_ends(entries, lines) if discourse.is_literal else entries


def _read_lines(clauses: Sequence[Clause], discourse: Discourse) -> list[Line]:
    lines: list[Line] = []
    lead_ins = {clause.lead_in for clause in clauses}
    for passage in layout.passages(clauses):
        first = passage.clauses[0]
        line: Line | None = Line(list(passage.clauses), problem=passage.scope)
        if first.kind == "heading" or first.number in lead_ins and layout.is_neutral(passage.text):
            discourse.before = []
        elif first.kind == "sentence":
            line = _read_line(passage.text, line, lines, discourse)
        if line:
            lines.append(line)
    return lines


def _read_line(text: str, line: Line, earlier: list[Line], discourse: Discourse) -> Line | None:
    try:
        reading = discourse.read(text)
        line.rules, line.statements, line.is_contrast = list(reading.rules), reading.statements, reading.is_contrast
        if not reading.rules and not line.problem:
            return apply_to_previous(reading, line, earlier)
    except Unread as unread:
        line.problem = line.problem or str(unread)
    return line


def _open_under_headings(lines: list[Line]) -> None:
    """A heading that may limit a sentence leaves it open, and is open itself."""
    headings = {line.clauses[0].text: line for line in lines if line.clauses[0].kind == "heading"}
    if not headings:
        return
    concluded: dict[str, set[str]] = defaultdict(set)
    for line in lines:
        for heading in line.clauses[0].headings:
            concluded[heading] |= _stems(predicates_in(rule.conclusion for rule in line.rules if rule.is_general))
    kinds = _stems(predicates_in(rule.conditions[0] for line in lines for rule in line.rules if rule.conditions))
    topic = _stems(predicates_in(rule.formula for line in lines for rule in line.rules if rule.is_general))
    first = lines[0].clauses[0]
    title = first.text if all(line.clauses[0].headings[:1] == (first.text,) for line in lines[1:]) else None
    for line in lines:
        clause = line.clauses[0]
        for heading in clause.headings if line.rules and not line.problem else ():
            if heading == title:
                narrows = layout.title_narrows(heading, clause.text, kinds, topic)
            else:
                narrows = layout.narrows(heading, clause.text, concluded[heading])
            if narrows:
                line.problem = f'the heading "{heading}" may limit it; say in the sentence whom and when it is for'
    covering = {heading for line in lines for heading in line.clauses[0].headings}
    for text, line in headings.items():
        if text not in covering and layout.title_narrows(text, "", kinds, topic):
            line.problem = "it is a heading with nothing under it; write it as a sentence, or remove it"


def _stems(names: set[str]) -> set[str]:
    return {stem(word) for name in names for word in split_words(name)}


def _entry(line: Line, known: Vocabulary) -> Entry:
    sentence, *also = (clause.text for clause in line.clauses)
    numbers = tuple(clause.number for clause in line.clauses)
    formula = known.adopt(conjoin([rule.formula for rule in line.rules])) if line.rules else None
    if line.problem:
        return Entry(None, sentence, tuple(also), str(formula or ""), (line.problem,), numbers=numbers)
    return Entry(formula, sentence, tuple(also), no_logic=formula is None, numbers=numbers)
