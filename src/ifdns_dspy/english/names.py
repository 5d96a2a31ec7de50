"""The names that formulas use, and which of them look like slips for one another."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import combinations

from ifdns_dspy.english.lexicon import ARTICLES, singular, split_words, word_set
from ifdns_dspy.english.signs import topics
from ifdns_dspy.logic.names import Name

_SHORTEST_MISSPELT = 6
_LONGEST_MISSPELT = 60
_UNSAID_IN_QUANTITY = word_set("the of in is that number per")


def name_key(name: Name) -> tuple:
    """Equal for two spellings of the same words. A predicate's first word keeps its ending: a cook is not who cooks.

    >>> name_key(Name("predicate", "may_use_the_lockers", 1)) == name_key(Name("predicate", "CanUseLocker", 1))
    True
    """
    words = _meant_words(name.text)
    if name.kind == "function":
        words = sorted(singular(word) for word in words if word not in _UNSAID_IN_QUANTITY)
    elif name.kind == "predicate" and words:
        words = ["can" if words[0] == "may" else words[0], *map(singular, words[1:])]
    return name.kind, name.arity, name.text.count("+"), *words


def _meant_words(text: str) -> list[str]:
    words = split_words(text)
    words = words[1:] if len(words) > 1 and words[0] == "is" else words
    return [word for word in words[:-1] if word not in ARTICLES] + words[-1:]


def plain_key(text: str) -> str:
    """A name without what people vary freely: case, separators, articles, a leading "is" and a plural "s".

    >>> plain_key("IsAStudent") == plain_key("students")
    True
    """
    words = _meant_words(text)
    return "".join(map(singular, words)) + "+" * text.count("+") or text


def look_alike(first: Name, second: Name) -> bool:
    """Whether two names differ only as `plain_key` allows, or by one slip of the fingers inside the word."""
    if (first.kind == "constant") != (second.kind == "constant"):
        return False
    if first.kind != second.kind or len(first.text) == 1:
        return first.text == second.text
    short, long = sorted([plain_key(first.text), plain_key(second.text)], key=len)
    if short == long:
        return True
    if not _SHORTEST_MISSPELT <= len(long) <= _LONGEST_MISSPELT or re.sub(r"\D", "", short) != re.sub(r"\D", "", long):
        return False
    if len(short) < len(long):
        return short in _less_one_letter(long)
    slips = [place for place, (one, other) in enumerate(zip(short, long, strict=True)) if one != other]
    if len(slips) == 1:
        return 0 < slips[0] < len(long) - 1 and {short[slips[0]], long[slips[0]]} <= set("aeiou")
    is_swap = len(slips) == 2 and slips[1] == slips[0] + 1 and sorted(short) == sorted(long)
    return is_swap and long[slips[0]].isalpha()


def _less_one_letter(key: str) -> set[str]:
    places = range(1, min(len(key) - 1, _LONGEST_MISSPELT))
    return {key[:place] + key[place + 1 :] for place in places if key[place].isalpha()}


def alike_pairs(names: Iterable[Name]) -> Iterator[tuple[Name, Name]]:
    """The pairs that look alike, without comparing every pair."""
    buckets: dict[str, list[Name]] = defaultdict(list)
    for name in names:
        key = plain_key(name.text)
        for variant in [key, *sorted(_less_one_letter(key))]:
            buckets[variant].append(name)
    pairs = dict.fromkeys(pair for bucket in buckets.values() for pair in combinations(bucket, 2))
    return (pair for pair in pairs if look_alike(*pair))


def nearest(text: str, known: Collection[Name], most: int = 3) -> list[Name]:
    """The `known` names that are spelt most like `text`."""
    from difflib import get_close_matches

    keys = {plain_key(name.text): name for name in known}
    return [keys[key] for key in get_close_matches(plain_key(text), keys, most, cutoff=0.0)]


def near_names(names: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Pairs of which the first has all the second's words, as another tense has, or a compound of a kind."""
    about = {name: topics(name) or frozenset([""]) for name in sorted(names)}
    having: dict[str, set[str]] = defaultdict(set)
    for name, keys in about.items():
        for key in keys:
            having[key].add(name)
    for name, keys in about.items():
        longer = set.intersection(*(having[key] for key in keys))
        if len(longer) > 1:
            yield from ((other, name) for other in sorted(longer) if other != name)
