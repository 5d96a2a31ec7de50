import datetime

import openpyxl
import pytest

from ifdns_dspy import load_dataset
from ifdns_dspy.documents.rows import xlsx_rows
from ifdns_dspy.errors import InputError


@pytest.fixture
def save(tmp_path):
    def save(*sheets, number_format=None):
        book = openpyxl.Workbook()
        for rows in sheets:
            sheet = book.create_sheet()
            for row in rows:
                sheet.append(row)
        if number_format:
            sheet["B2"].number_format = number_format
        book.save(tmp_path / "cases.xlsx")
        return tmp_path / "cases.xlsx"

    return save


def read(path):
    return list(xlsx_rows(path, lambda cells: cells.count("name"), "a name column"))


@pytest.mark.parametrize(
    ("value", "number_format", "text"),
    [
        (datetime.datetime(2025, 3, 4), "dd/mm/yy", "2025-03-04"),
        (datetime.datetime(2025, 3, 4, 9, 30), None, "2025-03-04T09:30:00"),
        (1200.0, "#,##0.00", "1200"),
        (1234.567, "0", "1234.567"),
        (1e-7, None, "0.0000001"),
        (0.07, "0%", "7%"),
        (0.125, "0.0%", "12.5%"),
        (7, '0"%"', "7"),
        (2134, "00000", "02134"),
        (True, None, "true"),
        (None, "0.00", ""),
    ],
)
def test_cells_are_text(save, value, number_format, text):
    (row,) = read(save([["name", "cell"], ["Ann", value]], number_format=number_format))
    assert row.cells == {"name": "Ann", "cell": text}


def test_the_table_is_found_under_titles_and_among_notes(save):
    rows = read(save([["Read me"]], [["Staff"], [], ["name", "age"], ["Ann", 3], [], ["name", "age"], ["Bob"]]))
    assert [(row.line, row.cells) for row in rows] == [
        (4, {"name": "Ann", "age": "3"}),
        (7, {"name": "Bob", "age": ""}),
    ]


@pytest.mark.parametrize(
    ("sheets", "message"),
    [
        ([[["who"], ["Ann"]]], "expected a name column"),
        ([[["name", "age", "age"]]], "two columns are called 'age'"),
        ([[["name"], ["Ann", 3]]], "row 2 has a cell in a column with no title"),
        ([[["name", "age"], ["Ann", "=1+2"]]], "B2 has no saved value"),
        ([[["name"], ["Ann"]], [["name"], ["Bob"]]], "both hold a table"),
    ],
)
def test_refusals(save, sheets, message):
    with pytest.raises(InputError, match=f"cases.xlsx: .*{message}"):
        read(save(*sheets))


def test_questions_load_from_a_workbook(save):
    (example,) = load_dataset(
        "custom", save([["Context", "Question", "Answer"], ["Kites fly.", "Do kites fly?", True]])
    )
    assert (example.context, example.answer) == ("Kites fly.", "true")
