"""Truths, numbers and dates as people write them in a cell. What can be read two ways is refused."""

import calendar
import datetime
import re
from contextlib import suppress
from decimal import Decimal
from typing import NamedTuple

from ifdns_dspy.errors import InputError

EMPTY = {"", "-", "–", "—", "?", "na", "n/a", "#n/a", "<na>", "null", "nan", "nat", "unknown"}
TRUTHS = dict.fromkeys(["yes", "y", "true", "t", "1", "1.0", "✓", "✔", "☑", "✅"], True)
TRUTHS |= dict.fromkeys(["no", "n", "false", "f", "0", "0.0"], False)
_CROSSES = {"x", "×", "✗", "✘", "☒"}

_AMOUNT = re.compile(
    r"(?P<sign>[-+]?)(?P<before>[A-Z]{0,2}[$£€¥₹₩₽]|[A-Z]{3}|) ?(?P<inner>-?)"
    r"(?P<digits>[.,]?\d(?:[\d.,]|[ '’](?=\d{3}(?!\d)))*)(?P<power>[eE][-+]?\d{1,2})? ?(?P<after>[^\d.,+()-][^\d]*)?",
)
_GROUPED = r"[1-9]\d{0,2}(?:G\d{3}){1,9}|[1-9]\d?(?:G\d\d){1,9}G\d{3}"  # in thousands, or in lakhs
_MONTHS = {name.lower(): number for number, name in enumerate(calendar.month_name) if name}
_MONTHS |= {name[:3]: number for name, number in _MONTHS.items()} | {"sept": 9}
_NARROWED = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)} | {ord("−"): ord("-"), ord("￥"): ord("¥")}
_MIDNIGHT = re.compile(r"[T ]0?0:00(:00(\.0+)?)?$")


def read_truth(cell: str) -> bool:
    if cell.lower() in _CROSSES:
        raise InputError(f"{cell!r} could mean yes or no; write yes or no")
    if cell.lower() not in TRUTHS:
        raise InputError(f"expected yes or no, found {cell[:40]!r}")
    return TRUTHS[cell.lower()]


class Amount(NamedTuple):
    """`readings` has the number under each decimal mark that it can be read with."""

    readings: dict[str, Decimal]
    units: list[str]


def read_amount(cell: str) -> Amount:
    """
    >>> read_amount("€1.200,50")
    Amount(readings={',': Decimal('1200.50')}, units=['€'])
    >>> read_amount("1.200 kg")
    Amount(readings={'.': Decimal('1.200'), ',': Decimal('1200')}, units=['kg'])
    """
    readings = {}
    parts = _AMOUNT.fullmatch(" ".join(cell.translate(_NARROWED).split()))
    if parts is None or (parts["sign"] and parts["inner"]):
        raise InputError(f"expected a number, found {cell[:40]!r}")
    for mark, separators in ((".", "[, '’]"), (",", "[. '’]")):
        whole, _, fraction = parts["digits"].partition(mark)
        is_whole = re.fullmatch(r"\d{0,30}|" + _GROUPED.replace("G", separators), whole)
        if is_whole and re.fullmatch(r"\d{0,30}", fraction):
            digits = re.sub(separators, "", whole)
            readings[mark] = Decimal(f"{parts['sign']}{parts['inner']}{digits}.{fraction}{parts['power'] or ''}")
    if not readings:
        raise InputError(f"expected a number, found {cell[:40]!r}")
    return Amount(readings, [unit for unit in (parts["before"], parts["after"]) if unit])


def date_order(spelling: str) -> str:
    """The order of day, month and year in a title such as `dd/mm/yyyy`, or "" if it is something else."""
    parts = re.fullmatch(r"(d+|m+|y{4})\W(d+|m+)\W(d+|m+|y{4})", spelling.lower())
    order = "".join(part[0] for part in parts.groups()) if parts else ""
    return order if order in ("dmy", "mdy", "ymd") else ""


def read_date(cell: str, order: str = "") -> datetime.date:
    """A date whose spelling, or the column's `order`, leaves one reading.

    >>> print(*map(read_date, ["2025-03-04", "4 March 2025", "Mar 4, 2025", "31/03/2025"]))
    2025-03-04 2025-03-04 2025-03-04 2025-03-31
    """
    parts = re.split(r"(?:(?<=\d)(?:st|nd|rd|th))?[-/., ]+", _MIDNIGHT.sub("", cell).lower())
    dates = set()
    for each in ["ymd", order] if order else ["ymd", "dmy", "mdy"]:
        with suppress(ValueError, OverflowError):
            named = dict(zip(each, parts, strict=True))
            if len(named["y"]) == 4:
                dates.add(datetime.date(int(named["y"]), _MONTHS.get(named["m"]) or int(named["m"]), int(named["d"])))
    if len(dates) > 1:
        either = " or ".join(map(str, sorted(dates)))
        raise InputError(f"{cell!r} could be {either}; write it that way, or end the title with (dd/mm/yyyy)")
    if not dates:
        raise InputError(f"expected a date such as 2025-03-31, found {cell[:40]!r}")
    return dates.pop()
