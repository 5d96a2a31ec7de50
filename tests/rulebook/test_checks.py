from pathlib import Path

import pytest

from ifdns_dspy.logic import SEMANTICS, Theory
from ifdns_dspy.rulebook import Rulebook

SOUND = [
    "∀x (age(x) < 18 → Minor(x))",
    "∀x (age(x) ≥ 18 → Adult(x))",
    "∀x (Minor(x) → ¬Eligible(x))",
    "∀x (Adult(x) ∧ Student(x) ∧ ¬Barred(x) → Eligible(x))",
    "∀x (Barred(x) → ¬Eligible(x))",
    "∀x (Minor(x) → fee(x) = 0)",
    "∀x (Adult(x) → fee(x) = 10)",
    "@expect true: fee(ann) = 10 given age(ann) = 30",
]


def found(lines, semantics="classical"):
    findings = Rulebook.parse("\n".join(lines)).under(semantics).check()
    return [(finding.kind, finding.lines) for finding in findings if finding.is_fault]


@pytest.mark.parametrize("semantics", SEMANTICS)
@pytest.mark.parametrize(
    ("line", "faults"),
    [
        ("?  # To be written.", []),
        ("∀x (Rich(x) → ¬Eligible(x))", [("clash", (2, 4, 9))]),
        ("∀x (Student(x) ∧ age(x) > 17.5 ∧ Adult(x) → fee(x) = 5)", [("clash", (2, 7, 9))]),
        ("∀x (age(x) < 3 ∧ age(x) > 5 → Odd(x))", [("never-fires", (9,))]),
        ("∀x (Minor(x) ∧ Eligible(x) → Odd(x))", [("never-fires", (9, 3))]),
        ("∀x (age(x) < 10 → ¬Eligible(x))", [("redundant", (9, 1, 3))]),
        ("∀x (Students(x) → Learner(x))", [("similar-names", (4, 9))]),
        ("∀x (Studnet(x) → Learner(x))", [("similar-names", (4, 9))]),
        ("∀x (Employer(x) ∧ Employee(x) ∧ Level1(x) ∧ Level2(x) ∧ Ineligible(x) → Odd(x))", []),
        ("@expect true: Eligible(ann) given age(ann) = 3", [("expectation", (9,))]),
    ],
)
def test_each_fault_is_found_and_nothing_else(line, faults, semantics):
    assert found([*SOUND, line], semantics) == faults


def test_a_contradiction_is_reported_with_its_lines():
    assert found(["A", "C", "A → B", "¬B"]) == [("contradiction", (1, 3, 4))]


def test_a_clash_comes_with_a_case_that_shows_it():
    book = Rulebook.parse("∀x (Bird(x) → Flies(x))\n∀x (Penguin(x) → Bird(x))\n∀x (Penguin(x) → ¬Flies(x))")
    (finding,) = book.check()
    assert finding.lines == (1, 2, 3)
    assert book.prove("Bird(case1)", finding.message.split("with ")[1].split("; ")).verdict == "contradictory"


def test_a_stated_exclusion_prevents_a_clash():
    rules = ["∀x (Staff(x) → Enters(x))", "∀x (Guest(x) → ¬Enters(x))"]
    assert found(rules) == [("clash", (1, 2))]
    assert ("clash", (1, 2)) not in found([*rules, "∀x ¬(Staff(x) ∧ Guest(x))"])


def test_of_two_equal_rules_only_the_later_is_redundant():
    assert found(["∀x (A(x) → B(x))", "∀y (A(y) → B(y))"]) == [("redundant", (2, 1))]


def test_glosses_tell_similar_names_apart():
    assert found(["@word Work(x): x is a book", "@word Works(x): x has a job", "Work(a) ∧ Works(b)"]) == []


TYPED = [
    "@type Bag",
    "@type Cabin = economy, first",
    "@input weight(b: Bag) -> number: the weight of b",
    "@input Full(c: Cabin): c is full",
    "@only Waits",
    "∀b in Bag (weight(b) ≤ 20 → fee(b) = 0)",
    "∀b (weight(b) > 20 → fee(b) = 50)\n  @clause 2",
    "∀b (weight(b) > 30 → fee(b) = 90)\n  @overrides 2",
    "∀c in Cabin (Full(c) → Waits(c))",
    "@expect 90: fee(b1) given weight(b1) = 31",
]


@pytest.mark.parametrize("semantics", SEMANTICS)
@pytest.mark.parametrize(
    ("line", "faults"),
    [
        ("", []),
        ("∀b in Bag (Golf(b) → ⊤)\n  @overrides 2", []),
        ("∀b in Bag (weight(b) < 1 → fee(b) = 5)", [("clash", (6, 13))]),
        ("∀c in Cabin (Shut(c) → ¬Waits(c))", [("clash", (11, 13))]),
        ("∀b in Bag (weight(b) < 1 ∧ weight(b) > 2 → Odd(b))", [("never-fires", (13,))]),
        ("@expect 50: fee(b1) given weight(b1) = 31", [("expectation", (13,))]),
        ("@expect unknown: fee(b1)", []),
    ],
)
def test_types_and_exceptions_are_taken_into_account(line, faults, semantics):
    assert found([*TYPED, line], semantics) == faults


def test_the_rows_of_a_table_take_a_number_of_solves_in_proportion(monkeypatch):
    solves = []
    prove = Theory.prove
    monkeypatch.setattr(Theory, "prove", lambda *args, **options: solves.append(1) or prove(*args, **options))
    assert found([f"∀x ({n} ≤ age(x) < {n + 1} → fee(x) = {n})" for n in range(60)]) == []
    assert len(solves) < 120


@pytest.mark.parametrize("name", ["five-boats", "two-crews", "bike-hire"])
def test_an_example_meets_its_expectations(name):
    book = Rulebook.load(Path(__file__).resolve().parents[2] / "examples" / f"{name}.logic")
    assert book.expectations and book.check() == []
