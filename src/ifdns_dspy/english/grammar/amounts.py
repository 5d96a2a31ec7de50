"""Numbers in English, and the comparisons that are made with them."""

import re
from fractions import Fraction
from typing import Literal, NamedTuple

from ifdns_dspy.english.lexicon import word_set

Operator = Literal["=", "<", "<=", ">", ">="]

UNITS = word_set("kg g lb km m cm mm ft mph ml gb mb percent feet")
_SIGNS = {"$": "dollar", "£": "pound", "€": "euro", "%": "percent"}
_SMALL = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
NUMBER_WORDS = {
    **{word: value for value, word in enumerate(f"{_SMALL} seventeen eighteen nineteen".split())},
    **{word: 10 * tens for tens, word in enumerate(_TENS.split(), 2)},
}
SCALES = {"hundred": 100, "thousand": 1_000, "million": 1_000_000, "billion": 1_000_000_000}
_DIGITS = re.compile(r"([$£€]?)(-?(?:[1-9]\d{0,2}(?:,\d{3}){1,5}|[1-9]\d{0,17}|0))(\.\d{1,18})?(%?)")

# A comparative, whether it means more, and what it measures.
_COMPARATIVES = {
    **dict.fromkeys(("more", "greater", "higher", "over", "above"), (True, "")),
    **dict.fromkeys(("less", "fewer", "lower", "under", "below"), (False, "")),
    **{"older": (True, "old"), "younger": (False, "old"), "heavier": (True, "weigh"), "lighter": (False, "weigh")},
    **{"taller": (True, "tall"), "longer": (True, "long")},
}
_BOUNDS: dict[str, Operator] = {
    **dict.fromkeys(("at least", "no less than", "no fewer than", "a minimum of"), ">="),
    **dict.fromkeys(("at most", "up to", "no more than", "a maximum of"), "<="),
    **{"over": ">", "above": ">", "under": "<", "below": "<", "exactly": "=", "within": "<="},
}
_MOST_UNIT_WORDS = 2


class Amount(NamedTuple):
    """`bounds` are empty for a bare number. `dimension` is what a comparative such as "heavier" says is measured."""

    value: Fraction
    unit: str = ""
    bounds: tuple[tuple[Operator, Fraction], ...] = ()
    dimension: str = ""


def number(word: str) -> Amount | None:
    """
    >>> number("$1,200.50")[:2], number("twenty-one").value, number("02134")
    ((Fraction(2401, 2), 'dollar'), Fraction(21, 1), None)
    """
    if digits := _DIGITS.fullmatch(word):
        return Amount(Fraction(digits[2].replace(",", "") + (digits[3] or "")), _SIGNS.get(digits[1] or digits[4], ""))
    tens, _, ones = word.partition("-")
    if tens in NUMBER_WORDS and (not ones or tens in _TENS.split() and 0 < NUMBER_WORDS.get(ones, 0) < 10):
        return Amount(Fraction(NUMBER_WORDS[tens] + NUMBER_WORDS.get(ones, 0)))
    if word.endswith("-year-old") and (age := number(word.removesuffix("-year-old"))):
        return age._replace(dimension="old")
    return None


def bound_before(keys: list[str], amount: Amount) -> tuple[Amount, int]:
    """The amount as the last of the words before it bound it, and how many words that takes."""
    for length in (3, 2, 1):
        if len(keys) >= length and (operator := _BOUNDS.get(" ".join(keys[-length:]))):
            return amount._replace(bounds=((operator, amount.value),)), length
    if len(keys) >= 2 and keys[-1] == "than" and keys[-2] in _COMPARATIVES:
        is_more, dimension = _COMPARATIVES[keys[-2]]
        return amount._replace(bounds=((">" if is_more else "<", amount.value),), dimension=dimension), 2
    return amount, 0


def bound_after(keys: list[str], amount: Amount) -> tuple[Amount, int] | None:
    """The amount as an "or more" bounds it, and where that stands among the words after it: "18 years or older"."""
    for place in range(min(_MOST_UNIT_WORDS + 1, len(keys) - 1)):
        if keys[place] in ("or", "and"):
            following = keys[place + 2] if place + 2 < len(keys) else ""
            if keys[place + 1] not in _COMPARATIVES or following == "than" or number(following):
                return None
            is_more, dimension = _COMPARATIVES[keys[place + 1]]
            return amount._replace(bounds=((">=" if is_more else "<=", amount.value),), dimension=dimension), place
    return None
