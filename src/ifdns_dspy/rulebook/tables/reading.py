"""From batches of cells to what each row states, and whom it is about."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from itertools import repeat
from typing import Any, NamedTuple

from ifdns_dspy.checked.inputs import Slot
from ifdns_dspy.documents.rows import Batch
from ifdns_dspy.errors import InputError
from ifdns_dspy.logic import Formula
from ifdns_dspy.logic.sorts import DATE
from ifdns_dspy.rulebook.tables.bands import Bands
from ifdns_dspy.rulebook.tables.columns import Column, Columns, stated
from ifdns_dspy.rulebook.tables.figures import INPUT, Figure
from ifdns_dspy.rulebook.tables.quantities import CellError

_MOST_KEPT = 50_000  # different cells of one column


class Facts(NamedTuple):
    """One column of a batch. Each cell has a key, which stands for the formulas in `meanings`."""

    keys: Sequence[Hashable]
    meanings: dict[Hashable, list[Formula]]
    is_written: bool  # as formulas, and so may use any word or name


class Amounts(NamedTuple):
    """One column of numbers or dates in a batch. Each cell has its band as its key, or None if it is empty."""

    keys: Sequence[Hashable]
    cells: Sequence[str]
    values: dict[str, Any]
    slot: Slot
    bands: Bands
    figure: Figure


class Read(NamedTuple):
    lines: Sequence[int]
    titles: list[str]
    labels: dict[str, Sequence[str]]
    facts: dict[str, Facts]
    amounts: dict[str, Amounts]
    ignored: dict[str, Sequence[Any]]


class Reader:
    """Reads the batches of one table. `place` words a line of it, and `note` takes what the user should know."""

    def __init__(
        self, columns: Columns, bands: Callable[[str], Bands], place: Callable[[int], str], note: Callable[[str], None]
    ) -> None:
        self._columns, self._bands, self.place, self._note = columns, bands, place, note
        self._meanings: dict[str, Column] = {}
        self._keys: dict[str, dict[Any, Hashable]] = {}
        self._formulas: dict[str, dict[Hashable, list[Formula]]] = {}
        self._quantities: dict[str, tuple[str, Bands, Figure]] = {}  # by input, with the title of its first column

    def read(self, batch: Batch) -> Read:
        read = Read(batch.lines, list(batch.columns), {}, {}, {}, {})
        for title, cells in batch.columns.items():
            with self.located(batch.lines, title, cells):
                if title not in self._meanings:
                    self._meanings[title] = self._columns.column(title, batch.separator)
                self._add(read, title, self._meanings[title], cells)
        return read

    @contextmanager
    def located(self, lines: Sequence[int], title: str, cells: Sequence[Any]) -> Iterator[None]:
        """A fault in a title is put down to the first row that has something under it."""
        try:
            yield
        except InputError as error:
            if isinstance(error, CellError):
                row = cells.index(error.cell)
            else:
                row = next((row for row, cell in enumerate(cells) if cell), 0)
            raise InputError(f"{self.place(lines[row])}: column {title!r}: {error}") from error

    def _add(self, read: Read, title: str, column: Column, cells: Sequence[Any]) -> None:
        if column.kind == "label":
            if set(map(type, cells)) != {str}:
                raise CellError(next(cell for cell in cells if type(cell) is not str), "expected one plain value")
            read.labels[title] = list(map(str.strip, cells))
        elif column.kind == "ignored":
            read.ignored[title] = cells
            if any(cells):
                self._note(f"The column {title!r} {column.why_ignored}, and was ignored.")
        elif column.quantities is None:
            read.facts[title] = self._facts(title, column.read, cells, column.kind == "formulas")
        else:
            slot, values = column.quantities.slot, column.quantities.read(dict.fromkeys(cells))
            if currency := column.quantities.currency:
                self._note(f"The rulebook gives {slot.name} no unit, so its figures were taken to be in {currency}s.")
            if slot.name not in self._quantities:
                figure = Figure(INPUT, (title,), is_decimal=slot.result != DATE)
                self._quantities[slot.name] = title, self._bands(slot.name), figure
            first, bands, figure = self._quantities[slot.name]
            if title == first:
                read.amounts[title] = Amounts(
                    list(map(bands.of(values).get, cells)), cells, values, slot, bands, figure
                )
            else:
                again = lambda cell: [] if values[cell] is None else [stated(slot, values[cell])]  # noqa: E731
                read.facts[title] = self._facts(title, again, cells, is_written=True)

    def _facts(self, title: str, read: Callable[[Any], list[Formula]], cells: Sequence[Any], is_written: bool) -> Facts:
        if len(self._keys.get(title, ())) > _MOST_KEPT or title not in self._keys:
            self._keys[title], self._formulas[title] = {}, {None: []}
        keys, meanings = self._keys[title], self._formulas[title]
        for cell in dict.fromkeys(cells):
            if cell not in keys:
                try:
                    formulas = read(cell)
                except InputError as error:
                    raise CellError(cell, error) from error
                keys[cell] = "; ".join(map(str, formulas)) or None
                meanings[keys[cell]] = formulas
        return Facts(list(map(keys.__getitem__, cells)), meanings, is_written)


def keys_of(read: Read, subjects: Sequence[Hashable] | None) -> list[Hashable]:
    """What each row has in common with those that may share its proof. The titles are in it, as batches may differ."""
    columns = [column.keys for column in (*read.facts.values(), *read.amounts.values())]
    titles = repr(read.titles)
    return list(zip(repeat(titles, len(read.lines)), subjects or repeat(None), *columns, strict=False))
