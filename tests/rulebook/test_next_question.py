import random
from itertools import product

import pytest
from support import ROOT

from ifdns_dspy import CheckedIFDNS
from ifdns_dspy.checked.ruling import NOT_COVERED
from ifdns_dspy.logic import SEMANTICS
from ifdns_dspy.rulebook import Rulebook


@pytest.mark.parametrize(
    ("gloss", "question"),
    [
        ("you live in Wales", "Do you live in Wales?"),
        ("I am over 60", "Are you over 60?"),
        ("the asker has a car", "Do you have a car?"),
        ("your partner has paid the fee", "Has your partner paid the fee?"),
        ("you have been evicted", "Have you been evicted?"),
        ("you usually work nights", "Do you usually work nights?"),
        ("the parcels go abroad", "Do the parcels go abroad?"),
        ("The bike hire ends on a Sunday.", "Does the bike hire end on a Sunday?"),
        ("the tenant says the boiler is broken", "Does the tenant say the boiler is broken?"),
        ("the item returned is damaged", "Is the item returned damaged?"),
        ("the shop sold it", "Did the shop sell it?"),
        ("there is a lift", "Is there a lift?"),
        ("whether the flight was cancelled", "Was the flight cancelled?"),
        ("lives in Wales", "Do you live in Wales?"),
        ("the hirer lives here and works there", "Is it true that the hirer lives here and works there?"),
        ("UK resident", "Does this apply: UK resident?"),
    ],
)
def test_a_gloss_becomes_a_question(gloss, question):
    assert Rulebook.parse(f"@input A: {gloss}\nA → B").prove("B").next_question == question


@pytest.mark.parametrize(
    ("declared", "question"),
    [
        ("q(x) -> number dollars: the income of x", "What is your income, in dollars?"),
        ("q(x) -> whole: how many children x has", "How many children do you have?"),
        ("q(x) -> Seat: where x sits", "Where do you sit, from 1 to 8?"),
        ("q(x) -> Plan: x's plan", "What is your plan: basic, gold or pay as you go?"),
    ],
)
def test_a_quantity_is_asked_for_with_its_unit_or_members(declared, question):
    types = "@type Seat = 1..8\n@type Plan = basic, gold, pay_as_you_go\n"
    assert Rulebook.parse(f"{types}@input {declared}").prove("q(me)").next_question == question


@pytest.mark.parametrize(
    ("text", "question"),
    [
        ("Anyone who lives in Wales can vote. Ann is a student.", "Does Ann live in Wales?"),
        ("Anyone who has a permit can vote. Ann is a student.", "Does Ann have a permit?"),
        ("Anyone who owes less than $20 can vote. Ann is a student.", "How many dollars does Ann owe?"),
        ("Only members can vote. Ann is a student.", "Is Ann a member?"),
    ],
)
def test_the_readers_names_are_asked_for_in_english(text, question):
    result = CheckedIFDNS()(context=text, question="Can Ann vote?", semantics="classical")
    assert (result.answer, result.next_question) == ("unknown", question)
    assert result.needed_by == f"Sentence 1: {text.partition('. ')[0]}."


def test_a_value_is_reached_question_by_question():
    book = Rulebook.load(ROOT / "examples" / "bike-hire.logic")
    answers = {
        "Bike": "Bike = b1, b2",
        "start": "start = 2025-06-02",
        "end": "end = 2025-06-03",
        "kind(b1)": "kind(b1) = town",
        "kind(b2)": "kind(b2) = electric",
        "Member": "Member",
    }
    given, asked = [], {}
    while (ruling := book.prove("total", given)).value is None:
        asked[ruling.next_question] = ruling.needed_by
        given.append(answers.pop(ruling.next_input))
    assert (ruling.value, answers, ruling.next_question) == (64, {}, None)
    assert next(iter(asked)) == "How many bikes are there?"
    assert "What is the kind of bike 2: town, electric or cargo?" in asked
    assert asked["Is the hirer a member?"].startswith("Clause 2.3: Members pay")


@pytest.mark.parametrize("types", ["", "@type Unused = a, b\n"], ids=["plain", "typed"])
@pytest.mark.parametrize(
    ("rules", "wanted"),
    [
        ("A ∧ B → G\nB → G", "B"),
        ("A ∧ B → G\nC ∧ D → G\nE → ¬G", "E"),
        ("A → Mid\nMid ∧ n > 3 ∧ n < 2 → G\nMid → G", "A"),
        ("net = gross - 5\nnet > 3 → G", "gross"),
        ("A ∧ n > 3 ∧ n < 2 → G", None),
    ],
)
def test_the_input_that_does_most_is_chosen(types, rules, wanted):
    assert Rulebook.parse(types + rules).prove("G").next_input == wanted


def test_unknown_is_explained_in_english_with_inputs_alone():
    book = Rulebook.parse(
        "@word Banned(x): x has a ban\n∀x (LivesHere(x) → Local(x))\n"
        "∀x (Local(x) ∧ ¬Banned(x) → Eligible(x))  # Locals may apply.\n  @clause 2.1\n∀x (Eligible(x) → Card(x))"
    )
    ruling = book.prove("Eligible(me)", ["LivesHere(me)"])
    assert ruling.missing == {"true": [["¬Banned(me)"]], "false": []}
    assert ruling.explanation == [
        "It would be true if you do not have a ban.",
        "The next question is for clause 2.1: Locals may apply.",
    ]
    assert book.prove("Eligible(me)", ["Banned(me)"]).explanation[0] == NOT_COVERED


ANSWERS = {name: [name, f"¬{name}"] for name in "ABC"} | {"n": [f"n = {number}" for number in range(4)]}


def random_book(rng, semantics):
    def conditions(*derived):
        atoms = [*"ABC", *derived, f"n > {rng.randint(0, 2)}", f"n = {rng.randint(0, 2)}"]
        return " ∧ ".join(rng.choice(["", "", "¬"]) + f"({atom})" for atom in rng.sample(atoms, rng.randint(1, 3)))

    lines = [*(f"@input {name}: it is {name}" for name in "ABC"), "@input n -> whole: the count", "@only Mid"]
    lines += [f"{conditions()} → Mid" for _ in range(2)]
    lines += [f"{conditions('Mid')} → G" for _ in range(2)] + rng.choice([[], ["@only G"]])
    lines += ["@word fee -> number: the fee", f"{conditions('Mid')} → fee = 1", "  @clause 1"]
    lines += [f"{conditions('Mid')} → fee = {rng.choice(['1', '2', 'n'])}", "  @overrides 1"]
    return Rulebook.parse("\n".join(lines)).under(semantics)


@pytest.mark.parametrize("semantics", SEMANTICS)
@pytest.mark.parametrize("claim", ["G", "fee"])
def test_answering_ends_in_a_verdict_or_where_no_answer_could_give_one(semantics, claim):
    def ends(given):
        """By brute force: what each way of answering all the open inputs comes to."""
        cases = product(*([given[name]] if name in given else each for name, each in ANSWERS.items()))
        return {case: book.prove(claim, case).found for case in cases}

    rng, questions, uncovered = random.Random(3), 0, 0
    for _ in range(8):
        book, given = random_book(rng, semantics), {}
        while (ruling := book.prove(claim, given.values())).next_question:
            wanted, possible = ruling.next_input, ends(given)
            assert ruling.next_question.endswith("?") and ruling.needed_by and wanted in ANSWERS.keys() - given
            place = list(ANSWERS).index(wanted)
            others = {(case[:place] + case[place + 1 :], end) for case, end in possible.items()}
            can_change = len(others) > len({rest for rest, _ in others})
            # Rules are not read by cases, so under the rule semantics a sure outcome may still wait for an answer.
            assert can_change or (semantics != "classical" and len(set(possible.values())) == 1)
            given[wanted] = rng.choice(ANSWERS[wanted])
            questions += 1
        if ruling.verdict == "unknown":
            uncovered += 1
            assert ruling.explanation[0] == NOT_COVERED and set(ends(given).values()) == {"unknown"}
    assert questions > 8 > uncovered
