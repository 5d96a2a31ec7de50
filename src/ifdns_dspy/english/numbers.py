"""Amounts in English, and the comparisons that are made with them."""

import re
from collections.abc import Sequence
from fractions import Fraction
from typing import Literal

Operator = Literal["=", "<", "<=", ">", ">="]

UNITS = {"$": "dollar", "£": "pound", "€": "euro", "%": "percent"}
MORE = "more|greater|higher|larger|bigger|older|longer|taller|heavier|later|faster"
LESS = "less|fewer|lower|smaller|younger|shorter|lighter|earlier|slower"

_SMALL = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NUMBER_WORDS = {
    **{word: value for value, word in enumerate(f"{_SMALL} seventeen eighteen nineteen".split())},
    **{word: 10 * tens for tens, word in enumerate(_TENS.split(), 2)},
}
_SCALES = {"hundred": 100, "thousand": 1_000, "million": 1_000_000, "billion": 1_000_000_000}
_DIGITS = re.compile(r"([$£€]?)(-?(?:\d{1,3}(?:,\d{3}){1,5}|\d{1,18}))(\.\d{1,18})?(%?)")
_COMPARISONS: list[tuple[str, Operator]] = [
    (rf"at least #|minimum of #|no (?:{LESS}) than #|(?:{MORE}) than or equal to #", ">="),
    (rf"(?:at most|up to|maximum of|within(?: last| past)?|no (?:{MORE}) than|(?:{LESS}) than or equal to) #", "<="),
    (rf"#(.*?) (?:or|and) (?:{MORE}|over|above)\b", ">="),
    (rf"#(.*?) (?:or|and) (?:{LESS}|under|below)\b", "<="),
    (rf"(?:{MORE})(.*?) than #|(?:over|above|after|exceeds?|exceeding) #", ">"),
    (rf"(?:{LESS})(.*?) than #|(?:under|below|before) #", "<"),
    (r"(?:exactly )?#", "="),
]


def mask_amounts(words: Sequence[str]) -> tuple[list[Fraction], str]:
    """The amounts among `words`, and the words in lower case with "#" for each and the units at the end.

    >>> mask_amounts("pays over $1,200.50 for Room 12".split())
    ([Fraction(2401, 2)], 'pays over # for room 12 dollar')
    """
    values: list[Fraction] = []
    rest: list[str] = []
    units: list[str] = []
    for index, word in enumerate(words):
        lower, digits = word.lower(), _DIGITS.fullmatch(word)
        spelled = [_NUMBER_WORDS.get(part) for part in lower.split("-")]
        is_label = index > 0 and words[index - 1][0].isupper()
        if lower in _SCALES and rest[-1:] == ["#"]:
            values[-1] *= _SCALES[lower]
        elif digits and not is_label:
            values.append(Fraction(digits[2].replace(",", "") + (digits[3] or "")))
            units += [UNITS[sign] for sign in (digits[1], digits[4]) if sign]
            rest.append("#")
        elif None not in spelled and not is_label:
            values.append(Fraction(sum(filter(None, spelled))))
            rest.append("#")
        else:
            rest.append(lower)
    return values, " ".join(rest + units)


def find_comparison(masked: str) -> tuple[Operator, re.Match[str]]:
    """How a text with one "#" compares with it, and the words that say so. The match's groups are not among them."""
    return next((operator, match) for pattern, operator in _COMPARISONS if (match := re.search(pattern, masked)))
