import copy
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from itertools import combinations

import pytest
from logic_reference import check_proof

from ifdns_dspy.errors import InputError
from ifdns_dspy.logic import SEMANTICS, FragmentError, Step, Theory, parse, prove

RULE_SEMANTICS = ["open-world", "closed-world"]
ADULT = "∀x (age(x) >= 18 → Adult(x))"


def laws(outcome):
    return [step.rule for step in outcome.proof if step.rule != "premise"]


@pytest.mark.parametrize(
    ("premises", "claim", "verdict", "expected"),
    [
        (["∀x (Cat(x) → Pet(x))", "Dog(rex)", "Cat(tom)"], "Pet(tom)", "true", ["modus ponens"]),
        (["∀x (Cat(x) → Pet(x))", "¬Pet(tom)"], "Cat(tom)", "false", ["contraposition"]),
        (["A ∨ B", "¬A"], "B", "true", ["disjunctive syllogism"]),
        (["A ⊕ B", "A"], "B", "false", ["disjunctive syllogism"]),
        ([ADULT, "age(ann) = 20"], "Adult(ann)", "true", ["arithmetic", "modus ponens"]),
        ([ADULT, "¬Adult(ann)"], "age(ann) < 21", "true", ["contraposition", "arithmetic"]),
        (["A → B", "B → C"], "A → C", "true", ["assumption", "modus ponens", "modus ponens", "conditional proof"]),
        (["A ∨ B", "A → C", "B → C"], "C", "true", ["entailment"]),
        (["A ∨ B", "A → C", "B → C", "D", "D → C"], "C", "true", ["modus ponens"]),
        (["∃x (P(x) ∧ ∀x Q(x))"], "Q(ann)", "true", ["entailment"]),
        (["∀x ∃y Loves(x, y)"], "∃y Loves(ann, y)", "true", ["entailment"]),
    ],
)
def test_classical_proofs_are_step_by_step_where_a_chain_reaches(premises, claim, verdict, expected):
    outcome = prove(premises, claim)
    assert (outcome.verdict, laws(outcome)) == (verdict, expected)
    check_proof([parse(premise) for premise in premises], parse(claim), outcome)


def test_the_checker_rejects_a_step_that_does_not_follow():
    premises = [parse("A → B"), parse("B")]
    outcome = prove(["A → B", "A"], "B")
    outcome.proof[:] = [
        Step(premises[1], "premise", 1),
        Step(premises[0], "premise", 0),
        Step(parse("A"), "x", None, (0, 1)),
    ]
    with pytest.raises(AssertionError, match="does not follow"):
        check_proof(premises, parse("A"), outcome)


@pytest.mark.parametrize("semantics", SEMANTICS)
@pytest.mark.parametrize(
    ("premises", "claim"),
    [
        ([ADULT, "age(ann) > 20"], "Adult(ann)"),
        (["∀x (age(x) ≥ limit → Adult(x))", "limit = 18", "age(ann) = 18"], "Adult(ann)"),
        (["∀x ∀y (Age(x, y) ∧ y ≥ 18 → Adult(x))", "Age(ann, 30)"], "Adult(ann)"),
        (["∀x ∀y (age(x) = y ∧ y ≥ 18 → Adult(x))", "age(ann) = 30"], "Adult(ann)"),
        (["∀x (Member(x) → fee(x) = price(x) * 0.1)", "Member(ann)", "price(ann) = 3"], "fee(ann) = 0.3"),
        (["∀x (status(x) ≠ single → Joint(x))", "status(ann) = married"], "Joint(ann)"),
        (["∀x ∀y (Kid(x) ∧ Kid(y) ∧ x ≠ y → Peer(x, y))", "Kid(ann) ∧ Kid(bob)"], "Peer(ann, bob)"),
        (["∀x (A(x) ∨ B(x) → (C(x) → D(x) ∧ ¬E(x)))", "B(ann)", "C(ann)"], "D(ann) ∧ ¬E(ann)"),
        (["∀x (∃y Owns(x, y) → Owner(x))", "Owns(ann, car)"], "∃x Owner(x)"),
        (["∀x (A(x) ↔ B(x) ∧ C(x))", "A(ann)"], "C(ann)"),
    ],
)
def test_what_every_semantics_proves(premises, claim, semantics):
    outcome = prove([*premises, "Unrelated"], claim, semantics)
    assert (outcome.verdict, outcome.support) == ("true", tuple(range(len(premises))))


@pytest.mark.parametrize(
    ("premises", "claim", "verdicts"),
    [
        (["A → B", "¬B"], "A", ["false", "unknown", "false"]),
        (["¬A → B"], "B", ["unknown", "unknown", "true"]),
        (["¬A → B", "¬A"], "B", ["true", "true", "true"]),
        (["¬A → B", "¬B → A"], "A", ["unknown", "unknown", "unknown"]),
        (["A → B", "B → A"], "A", ["unknown", "unknown", "false"]),
        ([ADULT, "age(ann) = 17"], "Adult(ann)", ["unknown", "unknown", "false"]),
        (["∀x (¬(age(x) ≥ 18) → Minor(x))"], "Minor(ann)", ["unknown", "unknown", "true"]),
        (["P(ann)", "P(bob)"], "∀x P(x)", ["unknown", "unknown", "true"]),
        (["age(ann) = 17", "age(ann) > 20"], "A", ["contradictory"] * 3),
    ],
)
def test_where_the_semantics_differ(premises, claim, verdicts):
    assert [prove(premises, claim, semantics).verdict for semantics in SEMANTICS] == verdicts


def test_closed_world_takes_conditions_that_nothing_exists():
    theory = Theory(
        ["∀x (Person(x) ∧ ¬∃y Owns(x, y) → Poor(x))", "Person(ann) ∧ Person(bob)", "Owns(bob, car)"], "closed-world"
    )
    assert [theory.prove(f"Poor({name})").verdict for name in ("ann", "bob")] == ["true", "false"]
    assert theory.prove("Poor(ann)").by_failure


def test_names_are_distinct_unless_the_premises_equate_them():
    assert prove(["P(ann)"], "ann ≠ bob").verdict == "true"
    assert prove(["∀x (Passed(x) → x = ann)"], "Passed(bob)").verdict == "false"
    assert prove(["clark = superman", "Flies(superman)"], "Flies(clark) ∧ clark ≠ lois").verdict == "true"
    assert prove(["mother(ann) = beth", "mother(ann) = liz"], "beth = liz").verdict == "contradictory"


def test_a_name_can_turn_out_to_be_a_number():
    assert Theory(["∀x (age(x) = limit → Due(x))"]).prove("Due(ann)", ["limit = 65", "age(ann) = 65"]).verdict == "true"


@pytest.mark.parametrize("semantics", SEMANTICS)
def test_a_contradiction_has_a_minimal_conflict_and_proves_nothing(semantics):
    outcome = prove(["C", "A", "A → B", "C → D", "¬B"], "C", semantics)
    assert (outcome.verdict, outcome.proof, outcome.support) == ("contradictory", [], (1, 2, 4))


def test_unknown_has_evidence():
    premises = ["∀x (Cat(x) ∧ Fed(x) → Calm(x))", "Cat(tom)"]
    assert prove(premises, "Calm(tom)", "open-world").explanation == ["Calm(tom) would follow from: Fed(tom)."]
    assert "¬Calm(tom)" in prove(premises, "Calm(tom)").explanation[1]
    assert set(prove(["¬A → B", "¬B → A", "B → C"], "C", "closed-world").cycle) == {parse("A"), parse("B")}


@pytest.mark.parametrize("semantics", RULE_SEMANTICS)
@pytest.mark.parametrize(
    ("premise", "named"),
    [("A → B ∨ C", "choice"), ("∃x P(x)", "existential"), ("a = b", "two names"), ("P(f(a))", "computed argument")],
)
def test_a_formula_outside_the_rule_semantics_is_refused_by_name(premise, named, semantics):
    with pytest.raises(FragmentError, match=named) as raised:
        Theory(["A", premise], semantics)
    assert raised.value.index == 1


@pytest.mark.parametrize("semantics", SEMANTICS)
def test_a_free_variable_is_never_read_as_an_individual(semantics):
    with pytest.raises(FragmentError, match="premise 1: x has no quantifier"):
        prove(["Cat(x) → Animal(x)", "Cat(tom)"], "Animal(tom)", semantics)
    assert prove(["x = 2", "y = x + 1"], "y = 3", semantics).verdict == "true"


def test_an_unknown_semantics_is_refused():
    with pytest.raises(InputError, match="open-world"):
        Theory([], "open")


@pytest.mark.parametrize("semantics", SEMANTICS)
def test_values(semantics):
    theory = Theory(["total = 3 * each + 1", "rest > 0"], semantics)
    number, outcome = theory.value("total / 2", given=["each = 2"])
    assert (number, outcome.support) == (Fraction(7, 2), (0, 2))
    number, outcome = theory.value("rest")
    assert (number, outcome.verdict) == (None, "unknown")


def test_simultaneous_equations():
    assert Theory(["a + b = 10", "a - b = 4"]).value("a")[0] == 7


def pigeons(holes):
    seats = [[f"In{bird}_{hole}" for hole in range(holes)] for bird in range(holes + 1)]
    shared = [f"¬({a} ∧ {b})" for one, other in combinations(seats, 2) for a, b in zip(one, other, strict=True)]
    return [" ∨ ".join(row) for row in seats] + shared


def test_the_budget_stops_a_solve_and_the_verdict_is_timeout():
    assert prove(pigeons(9), "A", budget=20_000).explanation == ["No verdict within the budget of 20,000 steps."]
    assert prove(pigeons(12), "A", budget=10**9, seconds=0.3).limit == "0.3 seconds"
    endless = ["count(ann) ≥ 0", "n = 1", "∀x ∀y (Seen(x) ∧ Seen(y) → Pair(x, y))", *(f"Seen(c{n})" for n in range(99))]
    for semantics in RULE_SEMANTICS:
        assert prove(endless, "A", semantics, budget=5000).verdict == "timeout"


@pytest.mark.parametrize("semantics", SEMANTICS)
def test_a_chain_of_ten_thousand_steps(semantics):
    premises = ["P0(a)", *(f"∀x (P{n}(x) → P{n + 1}(x))" for n in range(10_000))]
    assert laws(prove(premises, "P10000(a)", semantics)) == ["modus ponens"] * 10_000


PUZZLE = ["∀x (A(x) → B(x) ∨ C(x))", "∀x (B(x) ∨ C(x) → D(x))", "A(a)", "B(b)", "A(b)", "∀x (D(x) → ∃y R(x, y))"]
CLAIMS = ["D(a)", "D(b)", "B(a)", "∃y R(a, y)", "R(a, b)"]


def test_threads_get_the_same_outcomes():
    theories = [Theory(PUZZLE), Theory(PUZZLE[:-1])]
    questions = [(theory, claim) for theory in theories for claim in CLAIMS]
    expected = [copy.deepcopy(theory).prove(claim) for theory, claim in questions]
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(lambda question: question[0].prove(question[1]), questions * 3)) == expected * 3


def test_processes_get_the_same_outcomes_and_load_no_model_library():
    script = (
        f"import sys; from ifdns_dspy.logic import prove; P = {PUZZLE};"
        f"print([prove(p, claim) for p in (P, P[:-1]) for claim in {CLAIMS}]);"
        "assert not {'dspy', 'litellm', 'pydantic'} & set(sys.modules)"
    )
    runs = [
        subprocess.check_output([sys.executable, "-X", "utf8", "-c", script], env=os.environ | {"PYTHONHASHSEED": seed})
        for seed in "12"
    ]
    assert runs[0] == runs[1]
