"""How many members a formula may run through."""

from collections.abc import Callable, Mapping
from math import prod
from typing import NamedTuple

from ifdns_dspy.logic.formula import Domain
from ifdns_dspy.logic.outcome import FragmentError

LONGEST_FOR = 10_000
MOST_COMBINATIONS = 100_000
LONGEST_SPELT_OUT = 2000  # under classical semantics, ∀ and ∃ over more members are left to z3


class Nest(NamedTuple):
    """The ranges of one `for`, if any, and those of the quantifiers and `for`s around it."""

    own: tuple[Domain, ...]
    quantified: tuple[Domain, ...]
    totalled: tuple[Domain, ...]


def refuse_too_large(nests: Mapping[Nest, int | None], size: Callable[[Domain], int], semantics: str) -> None:
    """`nests` has the premise that each is in. The `size` of an endless or unlisted type is 1."""
    for nest, index in nests.items():
        if (length := prod(map(size, nest.own))) > LONGEST_FOR:
            reason = f"a 'for' runs through {length:,} members, and the limit is {LONGEST_FOR:,}"
            raise FragmentError(reason, index, near="for")
        quantified = [size(domain) for domain in nest.quantified]
        if semantics == "classical":
            quantified = [each for each in quantified if each <= LONGEST_SPELT_OUT]
        if (count := length * prod(quantified) * prod(map(size, nest.totalled))) > MOST_COMBINATIONS:
            reason = f"its variables have {count:,} combinations of values, and the limit is {MOST_COMBINATIONS:,}"
            raise FragmentError(f"{reason}; use smaller types, or whole in place of a long range", index)
