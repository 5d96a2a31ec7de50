"""Types, totals, dates, exceptions and assumptions, by example."""

import pickle
from datetime import date
from fractions import Fraction

import pytest

from ifdns_dspy.logic import SEMANTICS, FragmentError, Theory, parse_question, prove
from ifdns_dspy.logic.items import Only, Word

every_semantics = pytest.mark.parametrize("semantics", SEMANTICS)

BONUS = """
@input Employee(x): x is an employee
@input Intern(x): x is an intern
@input Funded(x): x has a grant
@only GetsBonus
∀x (Employee(x) → GetsBonus(x))
  @clause 4.1
∀y (Intern(y) → ¬GetsBonus(y))
  @clause 4.2
  @overrides 4.1
∀x (Funded(x) → ⊤)
  @clause 4.3
  @overrides 4.2
"""
PARCELS = """
@type Parcel
@type Zone = home, abroad
@input zone -> Zone: where the parcels go
@input weight(p: Parcel) -> number kilos: the weight of p
@input Insured: the parcels are insured
@input worth -> number pounds: their worth
@word postage(p: Parcel) -> number pounds: the postage for p
∀p (zone = home → postage(p) = 3 + ceil(weight(p)))
  @clause 1
∀p (zone = abroad → postage(p) = max(10, 4 * weight(p)))
  @clause 2
∀p (position(p) > 2 → postage(p) = 0)
  @clause 3
  @overrides 1, 2
total = sum(postage(p) for p in Parcel) + (if Insured then round(worth / 30, 2) else 0)
"""
THREE = ["Parcel = a, b, c", "weight(a) = 1.5", "weight(b) = 4", "zone = abroad"]


def names(formulas):
    return list(map(str, formulas))


@every_semantics
@pytest.mark.parametrize(
    ("term", "value"),
    [
        ("max(10, 25)", 25),
        ("min(3, 1.5, 2) + abs(-2)", Fraction(7, 2)),
        ("round(2.5) - round(-2.5)", 6),
        ("round(1.005, 2)", Fraction(101, 100)),
        ("round(1250, -2)", 1300),
        ("floor(-1.5) * ceil(1.2)", -4),
        ("if 1 > 2 then 3 else if 2 > 1 then 4 else 5", 4),
        ("count(n > 2 for n in 1..6)", 4),
        ("sum(n * m for n in {1, 2} for m in {10, 20} if n * m ≠ 20)", 50),
        ("2024-01-31 + 1 month", date(2024, 2, 29)),
        ("2024-02-29 + 18 years - 2 weeks", date(2042, 2, 14)),
        ("years(2004-02-29, 2022-02-28)", 18),
        ("years(2004-03-01, 2022-02-28)", 17),
        ("years(2020-06-01, 2020-05-31)", -1),
        ("days(2024-02-20, 2024-03-01)", 10),
        ("max(2024-02-20, 2023-12-31)", date(2024, 2, 20)),
    ],
)
def test_what_is_built_in(term, value, semantics):
    assert Theory([f"answer = ({term})"], semantics).value("answer")[0] == value


@every_semantics
def test_no_new_word_is_reserved(semantics):
    facts = ["count(ann) = 3", "floor(ann) = 4", "years(ann, acme) = 5", "Likes(ann, max)", "position(ann) = 2"]
    rule = "∀x (floor(x) > 2 ∧ years(x, acme) > count(x) ∧ Likes(x, max) ∧ position(x) = 2 → Fine(x))"
    assert prove([*facts, rule], "Fine(ann)", semantics).verdict == "true"
    assert Theory(["@word max(a, b): the most of a in year b", "max(1, 2) = 7"], semantics).value("max(1, 2)")[0] == 7


@every_semantics
def test_a_case_can_show_that_a_name_is_a_number_or_a_date(semantics):
    theory = Theory(["best = max(a, b)", "∀x (filed(x) ≤ deadline → OnTime(x))"], semantics)
    assert theory.value("best", ["a = 1", "b = 2"])[0] == 2
    assert theory.prove("OnTime(ann)", ["filed(ann) = 2025-03-01", "deadline = 2025-03-31"]).verdict == "true"
    assert theory.prove("OnTime(ann)", ["filed(ann) = 3", "deadline = 4"]).verdict == "true"


@every_semantics
@pytest.mark.parametrize(
    ("facts", "verdict"),
    [
        ("Employee ¬Intern", "true"),
        ("Employee Intern ¬Funded", "false"),
        ("Employee Intern Funded", "true"),
        ("Employee Funded", "true"),
        ("¬Employee", "false"),
        ("Employee", "unknown"),
        ("Employee Intern", "unknown"),
    ],
)
def test_exceptions_to_exceptions(facts, verdict, semantics):
    given = [f"{fact}(ann)" for fact in facts.split()]
    assert Theory(BONUS, semantics).prove("GetsBonus(ann)", given).verdict == verdict


def test_the_proof_says_which_rule_gave_way():
    proof = Theory(BONUS).prove("GetsBonus(ann)", ["Employee(ann)", "Intern(ann)", "¬Funded(ann)"]).proof
    (step,) = [step for step in proof if step.rule == "overridden"]
    assert [proof[parent].label for parent in step.parents[:2]] == ["4.1", "4.2"]


@every_semantics
def test_exceptions_to_any_depth(semantics):
    lines = ["fee = 0", "@clause 0"]
    for depth in range(1, 402):
        lines += ["Sale → ⊤", f"@clause {depth}", f"@overrides {depth - 1}"]
    assert Theory(lines[:-3], semantics).value("fee", ["Sale"])[0] == 0
    assert Theory(lines, semantics).value("fee", ["Sale"])[0] is None


def test_an_exception_may_share_its_clause_with_the_rule():
    theory = Theory("fee = 10\n@clause 7\nStudent → fee = 5\n@clause 7\n@overrides 7")
    assert [theory.value("fee", given)[0] for given in ("Student", "¬Student", "⊤")] == [5, 10, None]


@every_semantics
def test_a_receipt_has_a_line_for_each_figure(semantics):
    value, outcome = Theory(PARCELS, semantics).value("total", [*THREE, "Insured", "worth = 100"])
    assert value == Fraction("29.33")
    workings = {str(step.formula): str(step.working) for step in outcome.proof if step.working}
    assert workings == {
        "postage(a) = 10": "max(10, 4 * 1.5)",
        "postage(b) = 16": "max(10, 4 * 4)",
        "total = 29.33": "10 + 16 + 0 + round(100 / 30, 2)",
    }
    assert len(outcome.proof) <= 14


@every_semantics
@pytest.mark.parametrize(
    ("given", "needs"),
    [
        ([], ["Parcel", "Insured", "worth"]),
        (THREE, ["Insured", "worth"]),
        ([*THREE[:2], "¬Insured"], ["zone", "weight(b)"]),
    ],
)
def test_a_term_without_a_value_names_the_inputs_that_can_matter(given, needs, semantics):
    value, outcome = Theory(PARCELS, semantics).value("total", given)
    assert (value, outcome.verdict, names(outcome.needs)) == (None, "unknown", needs)


@every_semantics
@pytest.mark.parametrize(("listing", "total"), [("Parcel = {}", 0), ("Parcel = a", 5), ("Parcel = {a}", 5)])
def test_a_short_listing(listing, total, semantics):
    given = [listing, "zone = home", "¬Insured", *(["weight(a) = 2"] if total else [])]
    assert Theory(PARCELS, semantics).value("total", given)[0] == total


@every_semantics
def test_the_members_of_an_unlisted_type_are_unknown(semantics):
    theory = Theory(["@type Bag", "@input Heavy(b: Bag): b is heavy", "∀b (Heavy(b) → Surcharge)"], semantics)
    outcome = theory.prove("Surcharge", ["¬Heavy(b1)"])
    assert (outcome.verdict, names(outcome.needs)) == ("unknown", ["Bag"])
    assert theory.prove("Surcharge", ["Heavy(b1)"]).verdict == "true"


def test_a_missing_input_is_unknown_in_a_closed_world():
    theory = Theory(["@input Barred: you are barred", "¬Barred ∧ ¬Late → Admitted"], "closed-world")
    assert names(theory.prove("Admitted").needs) == ["Barred"]
    assert theory.prove("Admitted", ["¬Barred"]).verdict == "true"


@pytest.mark.parametrize(
    ("line", "column", "reason"),
    [
        ("zone = abraod", 8, "did you mean abroad?"),
        ("zone = Home", 8, "did you mean home?"),
        ("Insured → zone = 3", 18, "is a number, where a member of Zone is needed"),
        ("sent + sent > sent", 1, "adds a date to a date"),
        ("sent + 30 > sent", 8, "did you mean sent + 30 days?"),
        ("sent > 20240101", 8, "where a date is needed"),
        ("pieces = 2.5", 10, "not a whole number"),
        ("shelf = 9", 9, "outside Shelf, which is 1..8"),
        ("∀p in Parcels (Light(p))", 7, "did you mean Parcel?"),
        ("weight(home, 1) > 2", 1, "did you mean weight(p)?"),
        ("A → worth", 5, "must be compared"),
        ("Insured = 1", 1, None),
        ("zone + 1 = 2", 1, "did you mean position(zone)"),
        ("@only Insurd", 7, "did you mean Insured?"),
        ("@input zip -> Zones: the zip", 15, "did you mean Zone?"),
        ("Zone = a, b", 1, "a case cannot list them"),
    ],
)
def test_a_slip_is_refused_with_its_line_and_column(line, column, reason):
    more = (
        "@type Shelf = 1..8\n@input sent -> date: sent\n@input pieces -> whole: pieces\n@input shelf -> Shelf: shelf\n"
    )
    with pytest.raises(FragmentError) as raised:
        Theory(f"{more}{PARCELS}{line}")
    assert (raised.value.item.spelling, raised.value.item.line) == (line, 21)
    assert raised.value.column in (column, 8 if "date to" in (reason or "") else column)
    assert (reason or "true or false") in raised.value.reason


def test_a_slip_in_a_case_names_the_fact():
    with pytest.raises(FragmentError, match="d is not a member of Parcel") as raised:
        Theory(PARCELS).value("total", [*THREE, "weight(d) = 1"])
    assert raised.value.index == 8


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("A → B\n@clause 1\n@overrides 2\nC → ¬B\n@clause 2\n@overrides 1", "a circle of overrides"),
        ("A → B\n@clause 1\n@overrides 1", "1 overrides 1"),
        ("A → B\n@clause 4.1\nC → ¬B\n@overrides 4.1a", "did you mean 4.1?"),
    ],
)
def test_overrides_that_make_no_sense(text, reason):
    with pytest.raises(FragmentError, match=reason):
        Theory(text)


@pytest.mark.parametrize("semantics", ["open-world", "closed-world"])
@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("distinct(seat(p) for p in P)", "distinct"),
        ("count(In(p) for p in P) = 1", "count"),
        ("seat(a) in {1, 2}", "choice"),
        ("∃p in P (In(p))", "existential"),
    ],
)
def test_a_puzzle_constraint_is_refused_by_name_under_rule_semantics(line, named, semantics):
    with pytest.raises(FragmentError, match=named):
        Theory(["@type P = a, b", line], semantics)


LINKS = """
∀x (Resident(x) → Pays(x))
InLeeds(ann)
Resident(bob)
@assume ∀x (InLeeds(x) → InEngland(x))  # Leeds is in England.
@assume ∀x (InEngland(x) → Resident(x))
@assume Pays(bob)
@assume only Pays
¬Resident(cy)
"""


@every_semantics
def test_only_the_assumptions_that_are_needed_are_listed(semantics):
    theory = Theory(LINKS, semantics)
    assert theory.prove("Pays(bob)").assumptions == ()
    outcome = theory.prove("Pays(ann)")
    assert (outcome.verdict, outcome.assumptions, outcome.support) == ("true", (3, 4), (0, 1, 3, 4))
    assert theory.prove("Pays(ann)", assume=False).verdict != "true"
    denied = theory.prove("Pays(cy)")
    assert (denied.verdict, denied.assumptions) == ("false", () if semantics == "closed-world" else (6,))


def test_an_assumption_against_the_text():
    theory = Theory(["A", "@assume ¬A", "B ∨ C"])
    assert (theory.prove("B").verdict, theory.prove("B").support) == ("contradictory", (0, 1))
    assert (theory.prove("A").verdict, theory.prove("A").assumptions) == ("true", ())


def test_a_failure_that_an_assumption_causes_lists_it():
    outcome = Theory(["¬Barred → Admitted", "@assume Barred"], "closed-world").prove("Admitted")
    assert (outcome.verdict, outcome.assumptions) == ("false", (1,))


QUEUE = """
@type Person = ann, bob, cy, W
@type Place = 1..4
@word place(p: Person) -> Place: the place of p
distinct(place(p) for p in Person)
place(ann) < place(bob)
abs(place(bob) - place(cy)) = 2
Tall(ann)
place(W) = 1
"""


def test_a_puzzle_is_settled_by_the_fewest_clauses():
    value, outcome = Theory(QUEUE).value("place(ann)")
    assert (value, outcome.support) == (3, (0, 2, 4))
    assert Theory(QUEUE).could("place(bob) = 2").verdict == "false"


def test_could_be_true_shows_an_arrangement():
    outcome = Theory(QUEUE).without([4]).could("place(W) = 4")
    assert outcome.verdict == "true"
    assert "place(ann) = 2, place(bob) = 3, place(cy) = 1, place(W) = 4" in outcome.explanation[0]


def test_a_function_into_a_type_has_its_order_and_can_be_an_argument():
    theory = Theory(
        """
        @type Day = mon, tue, wed
        @word day(x) -> Day: the day of x
        day(talk) < day(exam) ∧ day(exam) ≠ wed
        Rainy(tue)
        ∀x (Student(x) → ∃y Tutor(y, x))
        """
    )
    assert theory.value("day(exam)")[0] == "tue"
    assert theory.prove("Rainy(day(exam)) ∧ ∃y Tutor(y, ann)", ["Student(ann)"]).verdict == "true"
    assert list(theory.members("Day")) == ["mon", "tue", "wed"]


def test_dates_that_are_only_bounded():
    theory = Theory(["@input born -> date: born", "@input today -> date: today", "years(born, today) ≥ 18 → Adult"])
    assert theory.prove("Adult", ["born ≤ 2004-02-29", "today = 2022-02-28"]).verdict == "true"
    assert theory.prove("Adult", ["born ≤ 2004-03-01", "today = 2022-02-28"]).verdict == "unknown"


def test_a_question_is_a_term_by_declaration_or_use():
    theory = Theory(PARCELS)
    asked = ["total", "postage(a)", "zone", "1 + 2", "max(worth, 3)", "Insured", "Other(a)", "total > 1"]
    assert [theory.is_term(parse_question(text)) for text in asked] == [True] * 5 + [False] * 3
    assert [theory.is_input(name) for name in ("zone", "Parcel", "total")] == [True, True, False]


def test_items_and_text_mix_and_can_be_copied():
    theory = Theory([Word("A", (), "a", is_input=True), "# note\nA → B", "? open", Only("B")], "open-world")
    assert names(theory.premises) == ["A → B", "B → A"]
    assert pickle.loads(pickle.dumps(theory)).prove("B", ["¬A"]).support == (0, 1, 2)
