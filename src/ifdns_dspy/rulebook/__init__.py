"""Rulebooks: formulas beside their sentences, kept in `.logic` files. Proving and checking need no model."""

from ifdns_dspy.checked.ruling import Ruling
from ifdns_dspy.logic.items import Comment, Entry, Expectation, Fingerprints, Item, Only, Setting, Type, Word
from ifdns_dspy.rulebook.book import Rulebook
from ifdns_dspy.rulebook.checks import Finding
from ifdns_dspy.rulebook.claims import Claim, Verification

__all__ = [
    "Claim",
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
    "Verification",
    "Word",
]
