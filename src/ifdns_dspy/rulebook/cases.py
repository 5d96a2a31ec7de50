"""Putting one claim to every row of a table of cases."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from ifdns_dspy.checked.ruling import Ruling
from ifdns_dspy.documents.files import read_text
from ifdns_dspy.documents.rows import Row
from ifdns_dspy.english.names import look_alike, plain_key
from ifdns_dspy.errors import InputError
from ifdns_dspy.logic import Atom, Compare, Const, Formula, Func, Num, free_variables, parse, substitute
from ifdns_dspy.logic.format import read_formulas
from ifdns_dspy.logic.names import Name, names_in
from ifdns_dspy.logic.operations import signed
from ifdns_dspy.rulebook.book import Rulebook, read_question
from ifdns_dspy.rulebook.tables import is_empty, read_number, read_rows, read_truth

MAX_BYTES = 100_000_000
_LABELS = {"id", "case", "caseid", "name"}
_GIVEN = {"given", "fact"}
_SUMMARY_ROWS = {"total", "grand total", "sum", "average"}
_ROW = Const("x")


class Case(NamedTuple):
    """`label` is the row's id or name, or else its number."""

    label: str
    line: int
    ruling: Ruling

    def as_json(self) -> dict[str, Any]:
        cited = self.ruling.cited
        return {
            "case": self.label,
            "verdict": self.ruling.verdict,
            "settled": self.ruling.settled,
            "basis": self.ruling.basis,
            "lines": [rule.line for rule in cited],
            "rules": [rule.text for rule in cited],
        }


class CaseTable:
    """Each row describes one individual, which is `x` in `claim`. Each column is a word of the rulebook.

    `notes` collects, once each, the columns and words that the rulebook does not know, and its open lines.
    """

    def __init__(self, book: Rulebook, claim: str | Formula, given: Iterable[str | Formula] = ()) -> None:
        self.book = book
        self.claim, self.given = read_question(claim, given)
        self._subject = _subject(self.claim, book)
        self._columns: dict[str, Name | Formula | str | None] = {}
        self._known: dict[tuple[str, str, str], list[Formula]] = {}
        self._constants = {_folded(name.text): Const(name.text) for name in book.names if name.kind == "constant"}
        self._words: dict[str, list[Name]] = {}
        for name in dict.fromkeys([*book.names, *names_in([self.claim])]):
            if name.kind != "constant" or book.theory.is_numeric(name.text, 0):
                self._words.setdefault(_folded(plain_key(name.text)), []).append(name)
        self.notes = dict.fromkeys(book.unknown_words(self.claim, self.given, refuse=True))
        for entry in book.marked:
            self.notes[f"Line {entry.line} is still open, so some verdicts may not be settled: {entry.text}"] = None

    def decide(self, path: str | Path) -> Iterator[Case]:
        rows = read_rows(read_text(path, MAX_BYTES), str(path), self._is_column)
        for number, row in enumerate(rows, 1):
            try:
                label, ruling = self._decide(row)
            except InputError as error:
                raise InputError(f"{path}, line {row.line}: {error}") from error
            yield Case(label or str(number), row.line, ruling)

    def _decide(self, row: Row) -> tuple[str, Ruling]:
        labels, facts, written = [], list(self.given), []
        for title, value in row.cells.items():
            column = self._column(title)
            if column == "label":
                labels.append(_text(value))
            elif column is None:
                if value not in ("", None):
                    self.notes[f"The column {title!r} is not a word of the rulebook, and was ignored."] = None
            else:
                for cell in map(_text, value if isinstance(value, list) else [value]):
                    (written if column == "given" else facts).extend(self._facts(title, cell, row.separator))
        label = labels[0] if labels else ""
        if len(facts) == len(self.given) and not written:
            self.notes[f"Line {row.line} states no fact about its case."] = None
        if label.lower() in _SUMMARY_ROWS:
            self.notes[f"Line {row.line} looks like a summary row, but was decided as a case."] = None
        subject = self._subject
        if free_variables(Atom("", (subject,))):
            named = {_folded(name.text): Const(name.text) for name in names_in(written) if name.kind == "constant"}
            subject = named.get(_folded(label)) or self._constants.get(_folded(label)) or Const("case")
        terms = {_ROW: subject, self._subject: subject}
        formulas = [substitute(formula, terms) for formula in [self.claim, *facts, *written]]  # type: ignore[arg-type]
        claim, *facts = formulas
        if written:
            self.notes |= dict.fromkeys(self.book.unknown_words(claim, facts, refuse=True))
        return label, self.book.rule(claim, facts)

    def _is_column(self, title: str) -> bool:
        key = _folded(plain_key(title))
        return key in self._words or key in _GIVEN or key in _LABELS or self._formula(title) is not None

    def _formula(self, title: str) -> Formula | None:
        """A title such as `Owns(x, car)`."""
        with suppress(InputError):
            formula = parse(title)
            if "(" in title and all(name in self.book.names or name.kind == "constant" for name in names_in([formula])):
                return formula
        return None

    def _column(self, title: str) -> Name | Formula | str | None:
        if title not in self._columns:
            self._columns[title] = self._formula(title) or self._word(title)
        return self._columns[title]

    def _word(self, title: str) -> Name | str | None:
        bare = re.sub(r"\s*\(.*\)$", "", title)  # `age(x)`, or `age (years)`
        key = _folded(plain_key(bare))
        names = self._words.get(key, [])
        names = [name for name in names if _folded(name.text) == _folded(bare)] or names
        if len(names) > 1:
            raise InputError(f"the column {title!r} could be {' or '.join(map(str, names))}")
        if names:
            return names[0]
        if key in _LABELS or key in _GIVEN:
            return "label" if key in _LABELS else "given"
        for name in self.book.names:
            if bare and name.kind != "constant" and look_alike(name._replace(text=bare), name):
                raise InputError(f"the rulebook does not know the column {title!r}; did you mean {name.text}?")
        return None

    def _facts(self, title: str, cell: str, separator: str) -> list[Formula]:
        if (title, cell, separator) not in self._known:
            try:
                self._known[title, cell, separator] = [] if is_empty(cell) else self._read(title, cell, separator)
            except InputError as error:
                raise InputError(f"column {title!r}: {error}") from error
        return self._known[title, cell, separator]

    def _read(self, title: str, cell: str, separator: str) -> list[Formula]:
        match self._column(title):
            case Name("predicate", text, 0 | 1 as arity):
                return [signed(Atom(text, (_ROW,) * arity), read_truth(cell))]
            case Name("predicate", text, 2):
                return [Atom(text, (_ROW, self._value(cell, separator)))]
            case Name("function" | "constant", text, 0 | 1 as arity):
                is_number = self.book.theory.is_numeric(text, arity)
                value = Num(read_number(cell, separator)) if is_number else self._value(cell, separator)
                return [Compare("=", Func(text, (_ROW,)) if arity else Const(text), value)]
            case Name() as name:
                raise InputError(f"{name} has too many places for one cell; use a formula as the title")
            case str() | None:
                return read_formulas(cell)
            case formula:
                return [signed(formula, read_truth(cell))]

    def _value(self, cell: str, separator: str) -> Const | Num:
        if re.fullmatch(r"[-+−$€£¥]*\d[\d.,\s]*", cell):
            return Num(read_number(cell, separator))
        return self._constants.get(_folded(cell), Const(cell))


def _subject(claim: Formula, book: Rulebook) -> Const:
    """What stands for the row in `claim`: a variable, else a name that is new to the rulebook, else its first name."""
    names = [name for name in names_in([claim]) if name.kind == "constant" and not book.theory.is_numeric(name.text, 0)]
    choices = free_variables(claim) or [name.text for name in names if name not in book.names]
    if len(choices) > 1:
        raise InputError(f"the claim could be about {' or '.join(choices)}; write x for the individual in each row")
    return Const(choices[0] if choices else names[0].text if names else "x")


def _folded(text: str) -> str:
    return re.sub(r"[\s_-]", "", unicodedata.normalize("NFC", text).casefold())


def _text(value: Any) -> str:
    if isinstance(value, dict | list):
        raise InputError("expected a plain value or a list of them, found a nested one")
    return "" if value is None else str(value).strip()
