"""Pieces of SMT-LIB text. A formula whose truth is already known is True or False instead."""

from collections.abc import Iterable, Sequence
from typing import Any

# A date is its ordinal. It splits into eras of 400 years, centuries, four-year cycles, years, months and days, counted
# from March of the year 0 so that a leap day ends its year. z3 solves such a sum far faster than it divides.
_PARTS = {"era": None, "century": 3, "cycle": 24, "year": 3, "month": 11, "day": 30}
_LENGTHS = (31, 30, 31, 30, 31, 31, 30, 31, 30, 31, 31)


def _by_month(values: Sequence[int], last: str) -> str:
    return (
        "".join(f"(ite (= (month n) {month}) {value} " for month, value in enumerate(values)) + last + ")" * len(values)
    )


CALENDAR = (
    "".join(f"(declare-fun {part} (Int) Int)" for part in _PARTS)
    + f"""
(define-fun leap ((n Int)) Bool (and (= (year n) 3) (or (< (cycle n) 24) (= (century n) 3))))
(define-fun last-day ((n Int)) Int (- {_by_month(_LENGTHS, "(ite (leap n) 29 28)")} 1))
(define-fun is-split ((n Int)) Bool (and (<= (day n) (last-day n))
  {" ".join(f"(<= 0 ({part} n) {most})" for part, most in _PARTS.items() if most)}
  (= (+ n 305) (+ (* 146097 (era n)) (* 36524 (century n)) (* 1461 (cycle n)) (* 365 (year n))
                  {_by_month([sum(_LENGTHS[:month]) for month in range(11)], str(sum(_LENGTHS)))} (day n)))))
(define-fun all-months ((n Int)) Int (+ (* 4800 (era n)) (* 1200 (century n)) (* 48 (cycle n))
  (* 12 (year n)) (month n)))
(define-fun same-day ((d Int) (e Int)) Int (ite (<= (day d) (last-day e)) (day d) (last-day e)))
(define-fun is-shifted ((d Int) (j Int) (e Int)) Bool
  (and (= (all-months e) (+ (all-months d) j)) (= (day e) (same-day d e))))
(define-fun months ((d Int) (e Int)) Int (- (all-months e) (all-months d) (ite (<= (same-day d e) (day e)) 0 1)))
"""
)


class Code(str):
    """SMT-LIB text, as against the name of an individual."""

    __slots__ = ()


def negation(formula: Any) -> Any:
    return Code(f"(not {formula})") if type(formula) is Code else not formula


def junction(decisive: bool, parts: Iterable[Any]) -> Any:
    """The ∨ of `parts` if one that is true is `decisive`, and otherwise their ∧."""
    undecided = []
    for part in parts:
        if part is decisive:
            return decisive
        if type(part) is Code:
            undecided.append(part)
    if len(undecided) > 1:
        return Code(f"({'or' if decisive else 'and'} {' '.join(undecided)})")
    return undecided[0] if undecided else not decisive
