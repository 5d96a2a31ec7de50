"""Reading a table of cases: its rows, and the truths and numbers in its cells."""

import json
import re
import unicodedata
from collections.abc import Callable, Iterator
from fractions import Fraction

from ifdns_dspy.documents.rows import Row, csv_rows, json_rows
from ifdns_dspy.errors import InputError

_EMPTY = {"", "-", "?", "na", "n/a", "#n/a", "null", "nan", "unknown"}
_TRUTHS = dict.fromkeys(["yes", "y", "true", "t", "1", "1.0", "x", "✓"], True)
_TRUTHS |= dict.fromkeys(["no", "n", "false", "f", "0", "0.0"], False)
_DECORATION = re.compile(r"[$€£¥]|(?<=\d)[\s'’](?=\d{3}\b)|^\s+|\s+$")
_PLAIN = re.compile(r"[-+]?(\d{1,30}\.?\d{0,30}|\.\d{1,30})([eE][-+]?\d{1,2})?")


def read_rows(text: str, name: str, is_known: Callable[[str], bool]) -> Iterator[Row]:
    """The rows that are not empty. The header is the early row with the most titles that `is_known` accepts."""
    if re.match(r"\s*(\{|\[\s*\{)", text):
        return json_rows(text, name, json.JSONDecoder(parse_float=str, parse_int=str))
    expected = "JSON Lines, or a header with a word of the rulebook or 'given'"
    return csv_rows(text, name, lambda cells: sum(map(is_known, cells)), expected)


def is_empty(cell: str) -> bool:
    return cell.lower() in _EMPTY


def read_truth(cell: str) -> bool:
    if cell.lower() not in _TRUTHS:
        raise InputError(f"expected yes or no, found {cell[:40]!r}")
    return _TRUTHS[cell.lower()]


def read_number(cell: str, separator: str) -> Fraction:
    """A number in either convention. Only a table with commas between its cells settles what 1,200 means.

    >>> [float(read_number(cell, ";")) for cell in ("1,5", "€1.200,50", "1 200")]
    [1.5, 1200.5, 1200.0]
    """
    text = _DECORATION.sub("", unicodedata.normalize("NFKC", cell).replace("−", "-")).strip()
    could_be_either = re.fullmatch(r"[-+]?[1-9]\d{0,2}([.,])\d{3}", text)
    if could_be_either and (separator == ";" or (separator != "," and could_be_either[1] == ",")):
        raise InputError(f"{cell!r} could have a decimal mark or a thousands separator; drop the separator or add a 0")
    if re.fullmatch(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?", text):
        text = text.replace(",", "")
    elif re.fullmatch(r"[-+]?(\d+,\d+|\d{1,3}(\.\d{3})+,\d+|\d{1,3}(\.\d{3}){2,})", text):
        text = text.replace(".", "").replace(",", ".")
    if not _PLAIN.fullmatch(text):
        raise InputError(f"expected a number, found {cell[:40]!r}")
    return Fraction(text)
