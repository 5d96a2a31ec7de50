"""Rulebooks: formulas beside their sentences, kept in `.logic` files. Proving and checking need no model."""

from ifdns_dspy.checked.ruling import Ruling
from ifdns_dspy.logic.items import Comment, Entry, Expectation, Fingerprints, Item, Only, Setting, Type, Word
from ifdns_dspy.rulebook.book import Rulebook
from ifdns_dspy.rulebook.checks import Finding

__all__ = [
    "Comment",
    "Entry",
    "Expectation",
    "Finding",
    "Fingerprints",
    "Item",
    "Only",
    "Rulebook",
    "Ruling",
    "Setting",
    "Type",
    "Word",
]
