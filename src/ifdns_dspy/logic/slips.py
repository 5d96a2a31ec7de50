"""Spellings that would parse, but as something that their writer did not mean."""

import datetime
import re
from collections.abc import Iterable
from contextlib import suppress

_SUSPECT = re.compile(r"[0-9] ?[-/.,] ?[0-9]|<-|:-|[←⇐⟵]")
_SLIP = r"""
      "[^"]*+" | “[^”]*+”
    | (?P<arrow><--?(?![->0-9])|:-|[←⇐⟵])
    | (?<![\w./-]) (?:
          [0-9]{4}-[0-9]{2}-[0-9]{2}
        | (?P<thousands>[0-9]{1,3}(?:,[0-9]{3})++)
        | (?P<date>
              [0-9]{1,2} (?P<a>\ ?[-/]\ ?|\.) [0-9]{1,2} (?P=a) (?:19|20|21)[0-9]{2}
            | [0-9]{1,2} (?P<b>[-/]) [0-9]{1,2} (?P=b) (?:[0-9]{4}|[0-9]{2})
            | [0-9]{4} (?P<c>[-/.]) [0-9]{1,2} (?P=c) [0-9]{1,2}
            | (?:19|20|21)[0-9]{2} (?P<d>\ [-/]\ ) [01]?[0-9] (?P=d) [0-3]?[0-9]
            | (?:0[1-9]|1[0-2]) / (?:19|20|21)[0-9]{2} )
        | (?P<period>(?:19|20|21)[0-9]{2} (?: -[0-9]{2} | [-/]0[1-9] | [-/](?:19|20|21)[0-9]{2} ))
    ) (?!\w)
"""


def first_slip(text: str) -> tuple[str, int] | None:
    """What is wrong with the first such spelling in `text`, and its offset."""
    if not _SUSPECT.search(text):
        return None
    for match in re.finditer(_SLIP, text, re.VERBOSE):
        if match["arrow"]:
            return f"'{match[0]}' points backwards: write the conditions first, as in A → B", match.start()
        if match["thousands"]:
            advice = f"write {match[0].replace(',', '')}, or put a space after a comma between two numbers"
            return f"{match[0]} has a thousands separator: {advice}", match.start()
        if match["period"]:
            advice = "write a day as year-month-day, a name in quotes, or spaces around an operator"
            return f"{match[0]} looks like a month or a span of years: {advice}", match.start()
        if match["date"]:
            spellings = " or ".join(_iso_spellings(match[0])) or "2025-03-31"
            advice = f"write it as year-month-day ({spellings}), or put brackets in arithmetic"
            return f"{match[0]} looks like a date: {advice}", match.start()
    return None


def _iso_spellings(text: str) -> list[str]:
    """Each date that `text` can be, with the day or the month first."""
    numbers = [int(part) for part in re.findall("[0-9]+", text)]
    first, second, third = [1, *numbers][-3:]
    year = third if third > 99 else 2000 + third
    orders = [(first, second, third)] if first > 99 else [(year, second, first), (year, first, second)]
    dates = []
    for order in orders:
        with suppress(ValueError):
            dates.append(datetime.date(*order).isoformat())
    return list(dict.fromkeys(dates))


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """The end of an error message, with the `known` name that is spelt most like `name` if there is one."""
    from difflib import get_close_matches

    by_key = {each.casefold(): each for each in known}
    close = get_close_matches(name.casefold(), by_key, n=1)
    return f"; did you mean {by_key[close[0]]}?" if close else ""
