"""Parts of speech and verb forms, looked up in the two word tables that LemmInflect ships.

The tables are read as they are: importing that package would also load NumPy and two neural networks.
"""

import functools
import gzip
from bisect import bisect_left
from importlib.util import find_spec
from pathlib import Path


@functools.cache
def _table(name: str) -> list[str]:
    spec = find_spec("lemminflect")
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError("No module named 'lemminflect'")
    path = Path(spec.origin).parent / "resources" / f"{name}.csv.gz"
    return sorted(gzip.decompress(path.read_bytes()).decode().splitlines())


def _rows(table: str, start: str) -> list[list[str]]:
    lines = _table(table)
    return [line.split(",") for line in lines[bisect_left(lines, f"{start},") : bisect_left(lines, f"{start}-")]]


@functools.lru_cache(maxsize=1 << 16)
def word_classes(word: str) -> dict[str, tuple[str, ...]]:
    """The word's lemmas by part of speech ("noun", "verb", "adj", "adv"); empty for a word not in the dictionary.

    >>> word_classes("children")
    {'noun': ('child',)}
    """
    return {row[1]: tuple(row[2].split("/")) for row in _rows("lemma_lu", word)}


@functools.lru_cache(maxsize=1 << 16)
def verb_forms(word: str) -> dict[str, str]:
    """The verb of which `word` is the "base", "s", "past", "participle" or "ing" form, for each that it is.

    >>> verb_forms("took"), verb_forms("taken")
    ({'past': 'take'}, {'participle': 'take'})
    """
    forms = {}
    for verb in word_classes(word).get("verb", ()):
        if verb == "rend":  # Its past would give every "rent" a second reading that nobody means.
            continue
        if verb == word:
            forms["base"] = verb
        for _, _, past, participle, ing, third in (row for row in _rows("infl_lu", f"{verb},verb") if len(row) == 6):
            spellings = {"past": past, "participle": participle or past, "ing": ing, "s": third}
            forms |= {form: verb for form, spelt in spellings.items() if word in spelt.split("/")}
    return forms
