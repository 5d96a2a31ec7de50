"""The typed forms and receipts in English."""

import pytest

from ifdns_dspy.english.wording import wording
from ifdns_dspy.evidence.proofs import cite
from ifdns_dspy.logic import Theory, parse


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("∀b in Bag (Heavy(b))", "For every bag b, b is heavy"),
        ("plan(ann) not in {basic, gold}", "The plan of Ann is not Basic or Gold"),
        ("Bag = b1, b2", "Each bag is listed: B1 and B2"),
        (
            "fee(ann) = min(9, sum(fee(b) for b in Bag))",
            "The fee of Ann is the lesser of 9 and (the sum of the fee of b, for each bag b)",
        ),
        ("count(Heavy(b) for b in Bag) = 2", "The number of bags b for which b is heavy is 2"),
        ("sum(fee(b) for b in Bag) > 9", "The sum of the fee of b, for each bag b, is more than 9"),
        ("distinct(seat(p) for p in Guest)", "The seat of p, for each guest p, all differ"),
        ("paid(ann) ≤ 2025-03-31 + 1 month", "The value of “paid” for Ann is on or before 31 March 2025 + 1 month"),
        ("fee(ann) = max(5, 2 * (3 + 4))", "The fee of Ann is the greater of 5 and (2 × (3 + 4))"),
        ("fee(ann) = if Young(ann) then 1 else 2", "The fee of Ann is (1 if Ann is young, and otherwise 2)"),
        ("Red(a1) ⊕ Tan(a1) ⊕ Wet(a1)", "Exactly one of these holds: A1 is red; A1 is tan; A1 is wet"),
        ("floor(ann) = 2", "The floor of Ann is 2"),
    ],
)
def test_each_form_has_words(formula, words):
    assert wording(parse(formula)) == words


def test_years_between_declared_names_are_worded_as_a_span():
    glosses = {("start", 0): ((), "your first day"), ("today", 0): ((), "today")}
    words = wording(parse("years(start, today) > 5"), glosses=glosses)
    assert words == "The number of whole years from your first day to today is more than 5"


def test_a_receipt_shows_its_figures_and_which_clause_gave_way():
    theory = Theory("fee = 10\n@clause 1\nMember → fee = price / 2 + 1\n@clause 2\n@overrides 1")
    _, outcome = theory.value("fee", ["Member", "price = 9"])
    glosses = {("fee", 0): ((), "your fee (in £)"), ("price", 0): ((), "the price"), ("Member", 0): ((), "you belong")}
    steps = cite(outcome, [[(1, "It is 10.")], [(2, "Members pay less.")], [], []], glosses)
    assert [step.wording for step in steps] == [
        "You belong. The price is 9.",
        "It is 10.",
        "Members pay less.",
        "Clause 1 gives way to clause 2.",
        "Your fee (in £) is 5.5: 9 ÷ 2 + 1.",
    ]


def test_the_facts_about_one_individual_share_a_line_of_a_receipt():
    rules = [
        "@type Box\n@word Free(b: Box): b is free",
        "@only Free",
        "∀b in Box (Gift(b) → Free(b))",
        "∀b in Box (¬Free(b) → fee(b) = 2 * kilos(b))",
    ]
    _, outcome = Theory(rules).value("fee(crate)", ["Box = crate", "kilos(crate) = 4", "¬Gift(crate)"])
    steps = cite(outcome, [[], [(1, "Gifts go free.")], [(2, "Others pay 2 a kilo.")], [], [], []])
    assert [(step.wording, step.steps) for step in steps] == [
        ("Crate is not a gift. The kilos of Crate is 4.", []),
        ("Gifts go free.", []),
        ("x is free only if a rule says so.", []),
        ("Crate is not free, as no rule for it applies.", [1, 2, 3]),
        ("Others pay 2 a kilo.", []),
        ("The fee of Crate is 8: 2 × 4.", [4, 1, 5]),
    ]
