"""A table whose cells may span rows and columns, as rows that each stand alone."""

from ifdns_dspy.documents.blocks import Block, Line
from ifdns_dspy.documents.limits import MAX_COLUMNS, MAX_TABLE_CELLS
from ifdns_dspy.errors import InputError


class Grid:
    """Takes cells in order. A cell that spans is repeated in each place that it covers."""

    def __init__(self, indent: int = 0, quoted: bool = False) -> None:
        self.in_cell = False
        self._indent = indent
        self._quoted = quoted
        self._rows: list[tuple[int, dict[int, list[str]]]] = []
        self._spans: dict[int, tuple[int, list[str]]] = {}
        self._cell: list[str] = []
        self._header_rows = 0
        self._all_headers = True

    def start_row(self, line: int) -> None:
        if len(self._rows) * len(self._rows[-1][1] if self._rows else ()) > MAX_TABLE_CELLS:
            raise InputError(f"line {line}: a table has more cells than the limit of {MAX_TABLE_CELLS:,}")
        row = len(self._rows)
        self._rows.append((line, {column: cell for column, (end, cell) in self._spans.items() if row < end}))

    def start_cell(self, columns: int = 1, rows: int = 1, is_header: bool = False) -> None:
        if not self._rows:
            self.start_row(1)
        line, cells = self._rows[-1]
        first = next(column for column in range(len(cells) + 1) if column not in cells)
        if first + columns > MAX_COLUMNS:
            raise InputError(f"line {line}: a table has more columns than the limit of {MAX_COLUMNS}")
        self.in_cell, self._cell = True, []
        for column in range(first, first + max(columns, 1)):
            cells[column] = self._cell
            self._spans[column] = len(self._rows) - 1 + rows, self._cell
        self._all_headers = self._all_headers and is_header
        self._header_rows = len(self._rows) if self._all_headers else min(self._header_rows, len(self._rows) - 1)

    def write(self, text: str) -> None:
        self._cell.append(text)

    def end_cell(self) -> None:
        self.in_cell = False

    def blocks(self) -> list[Block]:
        """The header row, made of the leading rows of header cells or else the first row, and then the others."""
        width = max((max(cells) + 1 for _, cells in self._rows if cells), default=0)
        rows = [
            (line, tuple(" ".join("".join(cells.get(column, ())).split()) for column in range(width)))
            for line, cells in self._rows
            if cells
        ]
        if not rows:
            return []
        headers = self._header_rows if 0 < self._header_rows < len(rows) else 1
        columns = zip(*(cells for _, cells in rows[:headers]), strict=True)
        header = tuple(" ".join(dict.fromkeys(filter(None, column))) for column in columns)
        blocks = [self._row(line, cells) for line, cells in [(rows[0][0], header), *rows[headers:]]]
        blocks[0].kind = "header"
        return blocks

    def _row(self, line: int, cells: tuple[str, ...]) -> Block:
        return Block([Line(line, "", self._indent)], "row", quoted=self._quoted, cells=cells)
