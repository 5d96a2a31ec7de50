"""Wordings that compiling teaches."""

import pytest

from ifdns_dspy.documents.clauses import split_clauses
from ifdns_dspy.english.reader import read_clauses
from ifdns_dspy.english.taught import TaughtWordings

PAIRS = [
    ("Omar has felt tired all week.", "Tired(omar)"),
    ("To be frank, he seems glum.", "Glum(he)"),
    ("Shy folk tend to be quiet.", "∀x (Shy(x) → Quiet(x))"),
]


def last_formula(text):
    return str(read_clauses(split_clauses(text), literal=True, taught=TaughtWordings(PAIRS))[-1].formula)


@pytest.mark.parametrize(
    ("text", "formula"),
    [
        ("Ines has felt ill all week.", "Ill(ines)"),
        ("Ines has felt ill all week. To be frank, she seems pale.", "Pale(ines)"),
        ("Bold folk tend to be loud.", "∀x (Bold(x) → Loud(x))"),
        ("Ines has never felt ill all week.", "¬HasFeltIllAllWeek(ines)"),
        ("To be frank, she seems pale.", "None"),
    ],
)
def test_only_the_kept_words_may_differ(text, formula):
    assert last_formula(text) == formula


@pytest.mark.parametrize(
    ("sentence", "formula", "teaches"),
    [
        ("Ines looks calm today.", "Calm(ines)", True),
        ("Ines has felt ill all week.", "Ill(ines)", False),
        ("Ines is calm.", "Calm(ines)", False),
        ("Ines is not a wild rider.", "¬Wild(ines)", False),
        ("Ines looks calm today.", "Serene(ines)", False),
        ("Ines looks calm today.", "Calm(", False),
    ],
)
def test_a_pair_teaches_only_what_is_new_and_safe(sentence, formula, teaches):
    assert TaughtWordings(PAIRS).add(sentence, formula) == teaches
