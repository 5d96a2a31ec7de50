"""Ways of sparing work give the answers that the long way gives."""

from random import Random

import pytest

from ifdns_dspy.logic import FragmentError, Theory
from ifdns_dspy.logic.lines import read_lines

NAMES = "ABCDE"


def random_rule(random):
    first, second, third = (random.choice(["", "", "", "¬"]) + name + "(x)" for name in random.sample(NAMES, 3))
    body = random.choice([f"{first} → {second}", f"{first} → {second}", f"{first} ∧ {second} → {third}"])
    return f"∀x ({body})"


def test_the_assumptions_listed_suffice_and_none_can_be_spared():
    random, several = Random(0), 0
    for _ in range(60):
        order = random.sample(NAMES, 5)
        rules = [f"∀x ({one}(x) → {other}(x))" for one, other in zip(order, order[1:], strict=False)]
        rules += [random_rule(random) for _ in range(3)]
        random.shuffle(rules)
        lines = [f"@assume {rule}" if random.random() < 0.7 else rule for rule in rules]
        fees = [f"∀x ({order[-1]}(x) → fee(x) = 3)", f"∀x (¬{order[-1]}(x) → fee(x) = 5)"]
        closure = [f"@assume only {order[2]}"] if random.random() < 0.3 else []
        theory = Theory(["@word fee(x) -> number: the fee of x", *lines, *fees, *closure])
        given = [f"{order[0]}(ann)"]
        value, outcome = theory.value("fee(ann)", given)
        if value is not None:
            unused = {index for index, line in enumerate(theory.lines) if line.assumed} - {*outcome.assumptions}
            assert theory.without(unused).value("fee(ann)", given)[0] == value
            for index in outcome.assumptions:
                assert theory.without({index, *unused}).value("fee(ann)", given)[0] != value
            several += len(outcome.assumptions) > 1
    assert several > 10


def test_an_assumption_in_a_receipt_is_dropped_where_reasoning_by_cases_does_without_it():
    lines = ["@word fee -> number: the fee", "@assume Adult", "@assume Local", "Local ∧ Adult → fee = 3"]
    value, outcome = Theory([*lines, "Local ∧ ¬Adult → fee = 3"]).value("fee")
    assert (value, outcome.assumptions) == (3, (1,))


@pytest.mark.parametrize(
    "added",
    [["A(ann)"], ["A(ann)", "age(ann) = 9"], ["limit > 3"], ["@assume A(ann)"], ["@type T = ann, bo", "A(ann)"]],
)
def test_an_extended_theory_answers_as_one_loaded_whole_and_leaves_the_first_alone(added):
    rules = ["∀x (A(x) → B(x))", "∀x (B(x) ∧ age(x) < 12 → C(x))", "Near(limit)"]
    first = Theory(rules)
    extended, whole = first.extended(read_lines(added)), Theory(rules + added)
    for claim in ("B(ann)", "C(ann)", "limit > 2"):
        for mine, theirs in ((extended, whole), (extended.without([0]), whole.without([0]))):
            found, wanted = mine.prove(claim), theirs.prove(claim)
            assert (found.verdict, found.proof, found.assumptions) == (wanted.verdict, wanted.proof, wanted.assumptions)
        assert first.prove(claim).verdict == "unknown"


def test_the_position_of_a_variable_with_no_type_is_refused_beside_a_listed_type():
    rule = "∀b (position(b) > 2 → Extra(b))"
    with pytest.raises(FragmentError, match="b has no type.*b in Bag"):
        Theory(["@type Bag", rule])
    own = Theory(["@type Bag", "@word position(b): where b finished", rule])
    assert own.prove("Extra(ann)", ["position(ann) = 3"]).verdict == "true"
