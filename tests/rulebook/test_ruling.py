import random
from itertools import combinations

import pytest

from ifdns_dspy.english.wording import wording
from ifdns_dspy.errors import InputError
from ifdns_dspy.logic import SEMANTICS, parse
from ifdns_dspy.rulebook import Rulebook

RULES = """\
@word Eligible(x): x may apply
∀x (Student(x) ∧ age(x) < 26 ∧ Local(x) → Eligible(x))  # Local students under 26 may apply.
∀x (LivesHere(x) ∨ WorksHere(x) → Local(x))             # Living here makes you local.
  @also  # So does working here.
∀x (income(x) > 40000 → ¬Eligible(x))                   # High earners may not apply.
"""
ANN = ["Student(ann)", "age(ann) = 20", "WorksHere(ann)"]


def test_a_proof_cites_sentences_and_earlier_steps():
    ruling = Rulebook.parse(RULES).prove("Eligible(ann)", ANN)
    assert (ruling.verdict, ruling.settled, ruling.notes) == ("true", True, [])
    assert [(step.wording, step.rule, step.sentences, step.steps) for step in ruling.proof] == [
        ("Ann is a student.", "given", [], []),
        ("Ann works here.", "given", [], []),
        ("Living here makes you local. So does working here.", "premise", [2, 3], []),
        ("Ann is local.", "modus ponens", [], [2, 3]),
        ("The age of Ann is 20.", "given", [], []),
        ("The age of Ann is less than 26.", "arithmetic", [], [5]),
        ("Local students under 26 may apply.", "premise", [1], []),
        ("Ann may apply.", "modus ponens", [], [1, 4, 6, 7]),
    ]


@pytest.mark.parametrize(
    ("formula", "english"),
    [
        ("IsEligible(ann)", "Ann is eligible"),
        ("¬Eligible(ann)", "Ann is not eligible"),
        ("¬MayVote(ann)", "Ann may not vote"),
        ("¬Chases(cat, bald_eagle)", "The cat does not chase Bald Eagle"),
        ("¬has_car(Bob)", "Bob does not have car"),
        ("LocatedIn(paris, france)", "Paris is located in France"),
        ("∀x (Animal(x) ∧ ¬Flies(x) → VisitsGym(x))", "If x is an animal and x does not fly, then x visits gym"),
        ("¬(A ∧ B) ⊕ C", "Either (it is not the case that (A holds and B holds)) or C holds, but not both"),
    ],
)
def test_wording(formula, english):
    assert wording(parse(formula), "The cat likes animals.") == english


def test_a_contradiction_gives_the_sentences_that_clash():
    ruling = Rulebook.parse(RULES).prove("Eligible(ann)", [*ANN, "income(ann) = 50000"])
    assert (ruling.verdict, [rule.line for rule in ruling.cited]) == ("contradictory", [2, 3, 5])
    assert "Line 5: High earners may not apply." in ruling.explanation


@pytest.mark.parametrize("semantics", SEMANTICS)
def test_missing_facts_include_thresholds(semantics):
    missing = Rulebook.parse(RULES).under(semantics).prove("Eligible(ann)", ["Student(ann)"]).missing
    assert missing["true"] == [["age(ann) < 26", f"{way}(ann)"] for way in ("LivesHere", "WorksHere")]
    assert missing["false"] == ([] if semantics == "closed-world" else [["income(ann) > 40000"]])


@pytest.mark.parametrize("semantics", SEMANTICS)
def test_each_set_of_missing_facts_settles_the_claim_and_no_part_of_it_does(semantics):
    def literal(term):
        atom = rng.choice([*(f"{name}({term})" for name in "PQRST"), f"age({term}) > {rng.randint(1, 3)}"])
        return "¬" + atom if rng.random() < 0.25 else atom

    rng = random.Random(7)
    sets = 0
    for _ in range(50):
        rules = [
            f"∀x ({' ∧ '.join(literal('x') for _ in range(rng.randint(1, 3)))} → {literal('x')})" for _ in range(6)
        ]
        book = Rulebook.parse("\n".join(rules)).under(semantics)
        claim, given = literal("ann"), [literal("ann")]
        for verdict, found in book.prove(claim, given).missing.items():
            for facts in found:
                sets += 1
                assert book.prove(claim, [*given, *facts]).verdict == verdict
                for part in (part for size in range(len(facts)) for part in combinations(facts, size)):
                    assert book.prove(claim, [*given, *part]).verdict != verdict
    assert sets > 10


@pytest.mark.parametrize(
    ("line", "settled"),
    [
        ("?  # Hardship cases go to the board.", True),
        ("?  # Felons are ineligible.", False),
        ("?  # Nobody applies twice.", False),
        ("?  # None of this holds for felons.", False),
        ("? ∀x (income(x) > 50000)  # Wages are high.", False),
        ("?", False),
    ],
)
def test_an_open_line_is_always_named_and_unsettles_what_it_could_overturn(line, settled):
    book = Rulebook.parse(RULES + line)
    proved = book.prove("Eligible(ann)", ANN)
    assert (proved.verdict, proved.settled) == ("true", settled)
    assert proved.notes[0].startswith("Line 6 ")
    assert book.prove("Eligible(ann)").basis == "none"
    assert not book.under("closed-world").prove("Eligible(ann)").settled


def test_a_draft_proves_nothing():
    assert Rulebook.parse("? A  # A holds.").prove("A").verdict == "unknown"


def test_unknown_words_are_named():
    book = Rulebook.parse(RULES)
    with pytest.raises(InputError, match=r"does not know Eligble\(x\); did you mean Eligible\(x\)"):
        book.prove("Eligble(ann)")
    with pytest.raises(InputError, match=r"did you mean Student\(x\)"):
        book.prove("Eligible(ann)", ["Student(ann, mit)"])
    assert (
        "know Studies(x). The nearest known words: Student(x)" in book.prove("Eligible(ann)", ["Studies(ann)"]).notes[0]
    )
    assert book.prove("Eligible(Ann)", ANN).notes == ["Nothing mentions Ann; did you mean ann?"]


def test_a_refused_formula_is_named_by_line():
    with pytest.raises(InputError, match="line 3, column 5: x has no quantifier"):
        Rulebook.parse("# cats\nCat(tom)\nCat(x) → Animal(x)").prove("Animal(tom)")
