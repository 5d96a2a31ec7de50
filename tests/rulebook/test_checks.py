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
        ("∀b in Bag (position(b) > 2 → Extra(b))", []),
        ("∀b in Bag (position(b) = 3 ∧ weight(b) < 9 → fee(b) = 5)", [("clash", (6, 13))]),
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


def messages(text, kind, semantics="classical", against=None):
    old = against and Rulebook.parse(against).under(semantics)
    findings = Rulebook.parse(text).under(semantics).check(old)
    return [(finding.message, finding.is_fault) for finding in findings if finding.kind == kind]


BANDS = "∀x (weight(x) {} → fee(x) = 1)\n∀x (weight(x) {} → fee(x) = 2)\n"
WHOLE, NUMBER = (f"@input weight(x) -> {type}: the weight of x\n" for type in ("whole", "number"))


@pytest.mark.parametrize("semantics", SEMANTICS)
@pytest.mark.parametrize(
    ("text", "figure", "is_fault"),
    [
        (BANDS.format("< 5", "> 5"), "5", True),
        (BANDS.format("< 5", "> 5") + "∀x (total(x) = fee(x) + 3)", "5", True),
        (BANDS.format("< 5", "≥ 5"), None, None),
        (BANDS.format("< 5", "> 5") + "∀x (weight(x) ≠ 5)", None, None),
        (BANDS.format("≤ 5", "≥ 60"), "6", False),
        (BANDS.format("≤ 5", "≥ 6"), "5.5", False),
        (NUMBER + BANDS.format("≤ 5", "≥ 6"), "5.5", True),
        (WHOLE + BANDS.format("≤ 5", "≥ 6"), None, None),
        (WHOLE + BANDS.format("≤ 5", "≥ 7"), "6", True),
    ],
)
def test_a_gap_is_a_fault_only_where_a_figure_falls_between_two_rules(text, figure, is_fault, semantics):
    message = f"no rule gives a value to fee(case) for a case with weight(case) = {figure}"
    assert messages(text, "gap", semantics) == ([(message, is_fault)] if figure else [])


@pytest.mark.parametrize(
    ("text", "case"),
    [
        ("@type Zone = a, b, c\n@input zone -> Zone: the zone\nzone = a → fee = 1\nzone = b → fee = 2", "zone = c"),
        ("sent < 2025-04-01 → fee = 1\nsent > 2025-04-01 → fee = 2", "sent = 2025-04-01"),
        ("age < 18 → ¬Votes\nage > 18 → Votes", "age = 18"),
        ("w = a + b\nw < 5 → fee = 1\nw > 5 → fee = 2", "= 5"),
        ("\n".join(TYPED).replace("≤ 20", "< 20"), "Bag = {bag1}; weight(bag1) = 20"),
    ],
)
def test_a_gap_comes_with_its_case(text, case):
    assert case in messages(text, "gap")[0][0]


@pytest.mark.parametrize("semantics", SEMANTICS)
@pytest.mark.parametrize(
    "rules",
    [
        "@input age(x) -> whole: age\n" + "\n".join(SOUND),
        "@input n -> whole: n\nn > 4 → A\nn < 5 → ¬A",
        "@type Seat = 1..3\n@input seat -> Seat: seat\nseat > 1 ∧ seat ≠ 2 → A\nseat ≠ 3 → ¬A",
        "@type Zone = a, b\n@input zone -> Zone: zone\nzone ≠ a → fee = 1\nzone ≠ b → fee = 2",
        "@input sent -> date: sent\nsent < 2025-01-02 → fee = 1\nsent > 2025-01-01 → fee = 2",
        "@input n -> number: n\ntwice = 2 * n\nn < 1 → A\ntwice > 5 → ¬A",
        "years(born, today) < 18 → fee = 0\nyears(born, today) ≥ 18 → fee = 5\ntoday > 2000-01-01",
    ],
)
def test_no_clash_needs_an_impossible_case(rules, semantics):
    assert messages(rules, "clash", semantics) == []


@pytest.mark.parametrize("semantics", SEMANTICS)
def test_a_revision_shows_a_case_for_each_changed_outcome(semantics):
    old = "∀x (Student(x) ∧ age(x) < 26 → Card(x))\n∀x (Card(x) → fee(x) = 5)\n∀x (Staff(x) → Parks(x))"
    lost = "false" if semantics == "closed-world" else "unknown"
    case = "for a case with Student(case); age(case) = 25"
    assert sorted(messages(old.replace("26", "25"), "changed", semantics, old)) == [
        (f"Card(case) was true and is now {lost} {case}", False),
        (f"fee(case) was 5 and is now unknown {case}", False),
    ]
    assert messages(old.replace("age(x) < 26", "26 > age(x)") + "  # Reworded.", "changed", semantics, old) == []


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("A → B", "A → B\nC → D", "D was unknown and is now true for a case with C"),
        ("A → B\nC → D", "A → B", "D was true and is now unknown for a case with C"),
        ("Votes → age ≥ 18", "Votes → age ≥ 21", "age ≥ 21 was unknown and is now true for a case with Votes"),
        ("rate = 2\nfee = rate * 3", "rate = 4\nfee = rate * 3", "fee was 6 and is now 12"),
        (
            "A → B\n @clause 1",
            "A → B\n @clause 1\nC → ⊤\n @overrides 1",
            "B was true and is now unknown for a case with A; C",
        ),
    ],
)
def test_new_removed_and_limiting_rules_are_changes_too(old, new, message):
    assert (message, False) in messages(new, "changed", against=old)
