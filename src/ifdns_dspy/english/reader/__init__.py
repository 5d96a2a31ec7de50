"""The reader: a parser from a small English to formulas, with no model. docs/reader.md states what it accepts."""

from collections.abc import Sequence

from ifdns_dspy.documents.clause import Clause
from ifdns_dspy.english.reader.discourse import Discourse
from ifdns_dspy.english.reader.questions import read_query
from ifdns_dspy.english.reader.texts import read_text
from ifdns_dspy.english.reader.vocabulary import Vocabulary
from ifdns_dspy.english.taught import TaughtWordings
from ifdns_dspy.logic.items import Entry, Item
from ifdns_dspy.logic.query import Query


def read_clauses(
    clauses: Sequence[Clause], *, literal: bool, taught: TaughtWordings | None = None, known: Sequence[Item] = ()
) -> list[Entry]:
    """An entry for every clause, in order: a formula, a line with no logic, or an open line that says why.

    The names in `known` are reused. `literal` says that the text is a logic exercise, and not ordinary prose.

    >>> from ifdns_dspy.documents.clauses import split_clauses
    >>> [str(entry.formula) for entry in read_clauses(split_clauses("Only members can vote."), literal=False)]
    ['∀x (CanVote(x) → Member(x))']
    """
    return read_text(clauses, Discourse(literal, taught), Vocabulary(known)) if clauses else []


def read_question(
    question: str,
    options: Sequence[str],
    known: Sequence[Item],
    *,
    asks_number: bool,
    literal: bool,
    taught: TaughtWordings | None = None,
) -> Query:
    """What `question` asks of the text or rulebook whose items are `known`. What is not read is in `problems`."""
    return read_query(question, options, asks_number, Discourse(literal, taught), Vocabulary(known))
