"""Names and glosses as grammatical English, or else as something plain."""

import pytest

from ifdns_dspy.english.wording import wording
from ifdns_dspy.logic import parse


@pytest.mark.parametrize(
    ("formula", "text", "words"),
    [
        ("Refugee(me)", "A refugee may apply.", "You are a refugee"),
        ("¬LivesInWales(me)", "Anyone who lives in Wales may.", "You do not live in Wales"),
        ("owe_dollar(me) > 2", "", "The number of dollars that you owe is more than 2"),
        ("¬BoughtCar(ann)", "Bo bought a car.", "Ann did not buy a car"),
        ("¬Wrote(ann, emma)", "", "Ann did not write Emma"),
        ("¬SignedWaiver(ann)", "Members who have signed the waiver.", "Ann has not signed the waiver"),
        ("¬MustPay(ann)", "", "Ann need not pay"),
        ("¬ShouldPay(ann)", "", "It is not the case that Ann should pay"),
        ("SportsCar(herbie)", "A sports car is fast.", "Herbie is a sports car"),
        ("Mature(ann)", "A mature student pays less.", "Ann is mature"),
        ("¬CanVote(AnyGuest)", "", "The guest in question cannot vote"),
        ("Dependents(dad, al)", "", "“dependents” links Dad to Al"),
        ("¬Furniture(item1)", "", "“furniture” does not hold for Item1"),
        ("Gives(ann, bo, rex)", "", "“gives” holds for Ann, Bo and Rex in that order"),
        ("RealEstate", "", "“real estate” holds"),
    ],
)
def test_a_name_with_no_gloss(formula, text, words):
    assert wording(parse(formula), text) == words


@pytest.mark.parametrize(
    ("gloss", "subject", "words"),
    [
        ("x has a dog", "ann", "Ann does not have a dog"),
        ("x has paid x's fee", "me", "You have not paid your fee"),
        ("x can swim", "ann", "Ann cannot swim"),
        ("x sold the car", "ann", "Ann did not sell the car"),
        ("the child of x was born here", "ann", "The child of Ann was not born here"),
        ("an adult rides with x", "ann", "It is not the case that an adult rides with Ann"),
        ("x owns some land", "ann", "It is not the case that Ann owns some land"),
        ("x sings and dances", "ann", "It is not the case that Ann sings and dances"),
        ("the car that x owns is red", "ann", "It is not the case that the car that Ann owns is red"),
    ],
)
def test_not_goes_inside_a_gloss_only_where_it_keeps_the_meaning(gloss, subject, words):
    assert wording(parse(f"¬P({subject})"), glosses={("P", 1): (["x"], gloss)}) == words
