"""Slips that must not turn into wrong proofs."""

import pytest

from ifdns_dspy.errors import InputError
from ifdns_dspy.logic import SEMANTICS, FragmentError, Theory, parse, prove

every_semantics = pytest.mark.parametrize("semantics", SEMANTICS)


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("paid(ann) ≤ 28/02/2026", "2026-02-28"),
        ("paid(ann) ≤ 2/28/26", "2026-02-28"),
        ("paid(ann) ≤ 28 / 2 / 2026", "2026-02-28"),
        ("paid(ann) ≤ 28.02.2026", "2026-02-28"),
        ("paid(ann) ≤ 2026-2-28", "2026-02-28"),
        ("paid(ann) ≤ 2026 - 02 - 28", "2026-02-28"),
        ("paid(ann) ≤ 03/04/2026", "2026-04-03 or 2026-03-04"),
        ("paid(ann) ≤ 02/2026", "2026-02-01"),
        ('paid(ann) ≤ "2026-02-28"', "unquoted"),
        ("paid(ann) ≤ 2026-02-30", "a date that exists"),
        ("paid(ann) ≤ 2026-02", "a month or a span of years"),
        ("season(ann) = 2025-26", "a month or a span of years"),
        ("Wet(lawn) <- Rains", "points backwards"),
        ("Wet(lawn) :- Rains", "points backwards"),
        ("Owes(ann, 12,500)", "write 12500"),
    ],
)
def test_a_misleading_spelling_is_refused(text, advice):
    with pytest.raises(InputError, match=advice):
        parse(text)


@pytest.mark.parametrize("text", ["a <-5", "a = 100/10/2", "Between(1, 200)", 'Sent("1/2/2026")', "a = 2026 - 1990"])
def test_what_only_looks_like_one_is_read(text):
    assert parse(str(parse(text))) == parse(text)


def test_a_chain_of_exclusive_ors_means_exactly_one():
    assert prove(["Red ⊕ Green ⊕ Blue", "Red", "Green"], "Blue").verdict == "contradictory"
    assert prove(["Red ⊕ Green ⊕ Blue", "Red"], "Blue").verdict == "false"
    assert prove(["(Red ⊕ Green) ⊕ Blue", "Red", "Green"], "Blue").verdict == "true"


@every_semantics
def test_two_values_do_not_merge(semantics):
    assert prove(["plan(ann) = basic", "plan(ann) = gold"], "Anything", semantics).verdict == "contradictory"
    bare = Theory(["plan = basic → fee = 1", "plan = gold → fee = 2"], semantics)
    assert bare.prove("plan = basic", ["plan = gold"]).verdict == "false"
    assert bare.value("fee", ["plan = gold"])[0] == 2


@every_semantics
@pytest.mark.parametrize("name", ["X", "Y1", "P"])
def test_a_capital_on_both_sides_of_a_rule_is_a_free_variable(name, semantics):
    with pytest.raises(FragmentError, match=f"{name} has no quantifier"):
        prove([f"cat({name}) -> pet({name})", "cat(tom)"], "pet(tom)", semantics)


def test_a_capital_can_still_be_an_individual():
    assert prove(["In(X) → ¬In(Y)", "In(X)", "Tall(A) → Seen(A)"], "In(Y) ∧ Tall(A)").verdict == "false"


@every_semantics
def test_built_in_names_have_their_meaning(semantics):
    assert prove(["fee = max(10, 25)"], "fee = 25 ∧ Distinct(fee, 3, 4)", semantics).verdict == "true"
    assert Theory(["x = 1", "y = 2"], semantics).value("max(x, y)")[0] == 2
    assert prove(["A", "B", "¬C"], "count(A, B, C) = 2", semantics).verdict == "true"


@every_semantics
def test_a_stated_quotient_has_a_divisor(semantics):
    assert prove(["90 / guests = 30"], "guests = 3", semantics).verdict == "true"


@every_semantics
@pytest.mark.parametrize("ratio", ["owed(x) / pay(x)", "ratio(x)"])
def test_no_verdict_rests_on_a_division_by_zero(ratio, semantics):
    rules = ["∀x (ratio(x) = owed(x) / pay(x))", f"∀x ({ratio} > 0.5 → Risky(x))", "∀x (¬Risky(x) → Lent(x))"]
    theory = Theory([*rules, "owed(ann) = 7"], semantics)
    outcome = theory.prove("Lent(ann)", ["pay(ann) = 0"])
    assert outcome.verdict == "unknown"
    assert "owed(ann) / pay(ann) has no value." in outcome.explanation
    assert theory.prove("Risky(ann)", ["pay(ann) = 2"]).verdict == "true"
    assert theory.prove("1 / 0 = 1 / 0").verdict == "unknown"


@pytest.mark.parametrize(("claim", "verdict"), [("Pet(tom)", "true"), ("¬Pet(tom)", "false")])
def test_a_proof_stands_beside_a_theory_that_has_only_endless_situations(claim, verdict):
    endless = ["∀x ∃y Older(y, x)", "∀x ¬Older(x, x)", "∀x ∀y ∀z (Older(x, y) ∧ Older(y, z) → Older(x, z))"]
    outcome = prove([*endless, "∀x (Cat(x) → Pet(x))", "Cat(tom)"], claim, budget=1_000_000)
    assert (outcome.verdict, outcome.support) == (verdict, (3, 4))


@pytest.mark.parametrize("first", ["n0 = 12345", "n0 > 1.5", "n0 * n0 = 2"])
def test_numbers_that_explode_do_not_outlast_the_time_limit(first):
    theory = Theory([first, *(f"n{n + 1} = n{n} * n{n}" for n in range(40))], seconds=0.5)
    assert theory.prove("n40 > 7 * n39 + 1").verdict in ("timeout", "true")
