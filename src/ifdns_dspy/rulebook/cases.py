"""Putting one claim to every row of a table of cases."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import cached_property, partial
from pathlib import Path
from typing import Any, TextIO

from ifdns_dspy.checked.ruling import Ruling
from ifdns_dspy.documents.rows import Batch
from ifdns_dspy.errors import InputError
from ifdns_dspy.logic import Const, Formula, Term, substitute
from ifdns_dspy.rulebook.book import Rulebook, read_question
from ifdns_dspy.rulebook.tables import output
from ifdns_dspy.rulebook.tables.bands import Bands
from ifdns_dspy.rulebook.tables.columns import ROW, Columns, stated
from ifdns_dspy.rulebook.tables.figures import INPUT, Figure
from ifdns_dspy.rulebook.tables.reading import Amounts, Read, Reader, keys_of
from ifdns_dspy.rulebook.tables.sharing import Decision, Proofs
from ifdns_dspy.rulebook.tables.sources import file_batches, is_workbook, record_batches
from ifdns_dspy.rulebook.tables.subjects import Subjects

Source = str | Path | Iterable[Mapping[str, Any]]

_SUMMARY_ROWS = {"total", "totals", "grand total", "subtotal", "sum", "average"}
_MOST_NOTES = 100


class Case:
    """The result for one row. `label` is the row's id or name, or else its number."""

    def __init__(self, label: str, line: int, decision: Decision, value: Any, rule: Callable[[], Ruling]) -> None:
        self.label, self.line = label, line
        self.verdict, self.settled, self.basis = decision.verdict, decision.settled, decision.basis
        self.cited, self.assumptions = decision.cited, decision.assumptions
        self.value = Fraction(value) if isinstance(value, Decimal | int) else value
        self._decision, self._rule = decision, rule

    def __repr__(self) -> str:
        return f"Case({self.label!r}, verdict={self.verdict!r}, value={self.value}, basis={self.basis!r})"

    @cached_property
    def ruling(self) -> Ruling:
        """The row's own proof, step by step, and its next question. This asks the prover."""
        return self._rule()

    def as_json(self) -> dict[str, Any]:
        return output.as_json(self.label, self._decision, self.value)


class CaseTable:
    """Each row describes one case, which is `x` in the formula or term `claim`. Each column is a word of the rulebook.

    `notes` collects, once each, the columns and words that the rulebook does not know, and its open lines.
    `proofs` counts the rows for which the prover was asked; the others shared their proofs.
    """

    def __init__(
        self, book: Rulebook, claim: str | Formula | Term, given: Iterable[str | Formula] = (), assume: bool = True
    ) -> None:
        self.book, self.assume = book, assume
        question, self.given = read_question(claim, given)
        self.claim = book.theory.as_term(question) if book.theory.is_term(question) else question
        self.proofs = 0
        self.notes = dict.fromkeys(book.unknown_words(self.claim, self.given, refuse=True))
        for entry in book.marked:
            self.notes[f"Line {entry.line} is still open, so some verdicts may not be settled: {entry.text}"] = None
        self._most_notes = len(self.notes) + _MOST_NOTES
        self._columns = Columns(book, [self.claim, *self.given])
        self.subjects = Subjects(book, self.claim, self.given, self._columns.names)

    def decide(self, source: Source) -> Iterator[Case]:
        """The result for each row of a CSV, JSON Lines or Excel file, or for each of some dicts."""
        for rows, results in self._decide(source):
            for row, (line, label, decision, value) in enumerate(zip(rows.read.lines, *results, strict=True)):
                yield Case(label, line, decision, value, partial(rows.rule, row))

    def write_csv(self, source: Source, file: TextIO) -> None:
        """Write the results as they come, so an error in a late row leaves the earlier ones in `file`."""
        output.write_csv((results for _, results in self._decide(source)), file, isinstance(self.claim, Term))

    def write_json(self, source: Source, file: TextIO) -> None:
        output.write_json((results for _, results in self._decide(source)), file)

    def note(self, text: str) -> None:
        self.notes[text if len(self.notes) < self._most_notes or text in self.notes else "And so on."] = None

    def _decide(self, source: Source) -> Iterator[tuple["_Rows", output.Results]]:
        batches, place = self._open(source)
        bands = partial(Bands, formulas=[*self.book.inputs.formulas, self.claim, *self.given])
        reader = Reader(self._columns, bands, place, self.note)
        proofs = Proofs(self._may_share)
        count = 0
        for batch in batches:
            rows = _Rows(self, reader.read(batch), reader)
            asked = proofs.count
            results = output.Results(self._labels(rows.read, count), *proofs.decide(rows))
            self.proofs += proofs.count - asked
            count += len(batch.lines)
            yield rows, results

    def _open(self, source: Source) -> tuple[Iterator[Batch], Callable[[int], str]]:
        """The batches, and how to word a place in them."""
        if not isinstance(source, str | Path):
            return record_batches(source), lambda line: f"row {line}"
        batches = file_batches(source, lambda cells: sum(self._columns.is_known(cell.strip()) for cell in cells))
        return batches, lambda line: f"{source}, {'row' if is_workbook(source) else 'line'} {line}"

    def _labels(self, read: Read, earlier_rows: int) -> Sequence[str]:
        labels = next(iter(read.labels.values()), [""] * len(read.lines))
        if not _SUMMARY_ROWS.isdisjoint(map(str.lower, labels)):
            for line, label in zip(read.lines, labels, strict=True):
                if label.lower() in _SUMMARY_ROWS:
                    self.note(f"Line {line} looks like a summary row, but was decided as a case.")
        if all(labels):
            return labels
        return [label or str(number) for number, label in enumerate(labels, earlier_rows + 1)]

    def _may_share(self, ruling: Ruling) -> bool:
        """Whether a verdict stands can turn on the draft of an open line, whose comparisons are not traced."""
        return not self.compares_in_drafts or ruling.basis == "none"

    @cached_property
    def compares_in_drafts(self) -> bool:
        return any(re.search("[<>=≤≥≠]", entry.draft.replace("->", "")) for entry in self.book.marked)


class _Rows:
    """One batch, as `Proofs` needs it."""

    def __init__(self, table: CaseTable, read: Read, reader: Reader) -> None:
        self.table, self.read, self._place = table, read, reader.place
        self._names = table.subjects.of(read, reader)
        self.keys = keys_of(read, self._names)
        self._has_formulas = table.compares_in_drafts or any(facts.is_written for facts in read.facts.values())
        self._note_empty_rows()

    def _note_empty_rows(self) -> None:
        if any(None not in column.keys for column in (*self.read.facts.values(), *self.read.amounts.values())):
            return
        for line, (_, _, *keys) in zip(self.read.lines, self.keys, strict=True):  # type: ignore[misc]
            if keys.count(None) == len(keys):
                self.table.note(f"Line {line} states no fact about its case.")

    def _facts(self, row: int) -> Iterator[tuple[Formula, Amounts | None]]:
        """What a row states, in the order of its cells. A quantity comes with its column."""
        for title in self.read.titles:
            if facts := self.read.facts.get(title):
                yield from ((fact, None) for fact in facts.meanings[facts.keys[row]])
            elif (amounts := self.read.amounts.get(title)) and amounts.keys[row] is not None:
                yield stated(amounts.slot, amounts.values[amounts.cells[row]]), amounts

    def _individual(self, row: int) -> Const:
        return self.table.subjects.individual(self._names[row] if self._names else None)

    def rule(self, row: int) -> Ruling:
        table, book = self.table, self.table.book
        facts = [*(fact for fact, _ in self._facts(row)), *table.given]
        individual = self._individual(row)
        terms: dict[Term, Term] = {table.subjects.in_claim: individual, ROW: individual}
        terms = {} if (ROW.name, 0) in book.inputs.slots else terms
        claim, facts = substitute(table.claim, terms), [substitute(fact, terms) for fact in facts]  # type: ignore[arg-type]
        try:
            for note in book.unknown_words(claim, facts, refuse=True) if self._has_formulas else ():
                table.note(note)
            return book.rule(claim, facts, table.assume)
        except InputError as error:
            raise InputError(f"{self._place(self.read.lines[row])}: {error}") from error

    def inputs(self, row: int) -> dict[int, Figure]:
        return {
            place: amounts.figure
            for place, (_, amounts) in enumerate(self._facts(row))
            if amounts and (self._has_formulas or not amounts.bands.only_compared)
        }

    def values(self, column: str, rows: list[int]) -> Sequence[Any]:
        amounts = self.read.amounts[column]
        return list(map(amounts.values.__getitem__, map(amounts.cells.__getitem__, rows)))

    def is_in_key(self, test: Figure) -> bool:
        match test.args:
            case (Figure(op=op, args=(str() as title,)), edge) if op == INPUT:
                return (test.op, edge) in self.read.amounts[title].bands.comparisons
        return False
