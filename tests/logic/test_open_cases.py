"""What a case with something missing comes to, what a receipt leaves out, and the limits on size."""

import pytest

from ifdns_dspy.errors import InputError
from ifdns_dspy.logic import SEMANTICS, FragmentError, Theory, parse, parse_question

every_semantics = pytest.mark.parametrize("semantics", SEMANTICS)

NOTICE = """
@input sent -> date: the day of sending
@input paid -> date: the day of payment
due = sent + 1 months
paid > due + 2 years → Barred
fine = 5 * months(due, paid)
"""


def ask(theory, text, given=()):
    question = parse_question(text)
    return theory.value(question, given)[1] if theory.is_term(question) else theory.prove(question, given)


@every_semantics
@pytest.mark.parametrize("question", ["sent + 1 months", "due", "fine", "Barred", "years(sent, paid) ≥ 18"])
def test_a_missing_date_is_asked_for_on_a_budget_too_small_for_the_calendar(question, semantics):
    outcome = ask(Theory(NOTICE, semantics, budget=5000), question, ["paid = 2024-01-31"])
    assert (outcome.verdict, outcome.explanation) == ("unknown", ["It turns on: sent."])


def test_a_date_is_still_asked_for_where_z3_gives_up():
    outcome = Theory(NOTICE, budget=5000).prove("sent + 1 years = sent + 12 months")
    assert (outcome.verdict, list(map(str, outcome.needs))) == ("unknown", ["sent"])
    assert outcome.limit


def test_a_bound_on_a_missing_date_can_settle_a_claim():
    assert Theory(NOTICE).prove("Barred", ["paid = 2024-01-31", "sent ≤ 2020-01-01"]).verdict == "true"


def test_a_date_may_hold_a_quantifier():
    theory = Theory(
        ["@type Item", "@input start -> date: s", "due = start + (if ∃i in Item (Big(i)) then 2 else 1) years"]
    )
    assert theory.prove("due > start", ["start = 2024-01-31"]).verdict == "true"


@every_semantics
def test_a_value_that_no_rule_gives_is_named(semantics):
    theory = Theory("@input kilos -> number: k\nkilos ≤ 20 → fee = 5\ntotal = fee + 1", semantics)
    assert theory.value("total", ["kilos = 30"])[1].explanation == ["No rule or fact fixes the value of: fee."]
    assert theory.value("owner")[1].explanation == ["No rule or fact fixes the value of: owner."]


def test_a_missing_dividend_does_not_hide_a_division_by_zero():
    rules = ["∀x (debt(x) / income(x) > 0.4 → Risky(x))", "income(ann) = 0"]
    assert Theory(rules, "closed-world").prove("Risky(ann)").verdict == "unknown"


@every_semantics
def test_no_verdict_rests_on_a_function_that_is_not_built_in(semantics):
    outcome = Theory("@input guests -> whole: g\nmod(guests, 2) > 0 → Odd", semantics).prove("Odd", ["guests = 3"])
    assert (outcome.verdict, outcome.explanation) == ("unknown", ["No rule or fact fixes the value of: mod(3, 2)."])


@every_semantics
def test_a_receipt_takes_the_shorter_way(semantics):
    theory = Theory(["@type Unused", "Old → Senior", "Senior → Listed", "Listed ∨ Member → fee = 1"], semantics)
    assert theory.value("fee", ["Old", "Member"])[1].support == (2, 4)


def test_a_receipt_reads_forwards_where_it_can():
    theory = Theory(["@type Unused", "Abroad → rate = 9", "Local → ¬Abroad", "¬Abroad → fee = 1"])
    assert theory.value("fee", ["rate = 2", "Local"])[1].support == (1, 2, 4)


@pytest.mark.parametrize("rules", [["A → B"], ["∀x (age(x) > 3 → B)"], ["count(ann) > 3 → B"]])
def test_a_plain_theory_is_not_lowered_to_tell_a_claim_from_a_term(rules):
    theory = Theory(rules)
    assert not theory.is_term(parse("B"))
    assert theory.is_term(parse("age(ann)")) == ("age" in rules[0])
    assert "_lowered" not in vars(theory)


@every_semantics
@pytest.mark.parametrize(
    ("text", "refusal"),
    [
        ("@type Id = 1..10000000000000000", "a range may have at most"),
        ("@type Id = 1..10001\ntotal = sum(n for n in Id)", "line 2, column 15: a 'for' runs through 10,001 members"),
        ("total = sum(sum(m * n for m in 1..600) for n in 1..600)", "360,000 combinations"),
        ("@type Id = 1..99\n∀a in Id ∀b in Id ∀c in Id (Met(a, b, c))", "970,299 combinations"),
    ],
)
def test_too_many_members_are_refused_on_loading(text, refusal, semantics):
    with pytest.raises(InputError, match=refusal):
        Theory(text, semantics)


def test_the_limit_counts_the_members_that_a_case_lists():
    theory = Theory("@type Guest\n∀a in Guest ∀b in Guest ∀c in Guest (Met(a, b) → Met(b, c))")
    with pytest.raises(FragmentError, match="1,000,000 combinations"):
        theory.prove("A", ["Guest = " + ", ".join(f"g{n}" for n in range(100))])


def test_one_question_leaves_nothing_behind_for_the_next():
    rules = "@type Seat = 1..3\n@word seat(x) -> Seat: the seat of x\nseat(ann) < seat(bob)"
    questions = ["seat(cy) > seat(bob)", "seat(ann) = 3", "seat(dee) > seat(bob) ∧ seat(ann) = 2", "seat(dee) = 1"]
    theory = Theory(rules)
    assert [theory.could(question).verdict for question in questions] == ["true", "false", "false", "true"]
    assert "cy" not in theory.could("seat(ann) = 1").explanation[0]


def test_a_long_range_that_nothing_runs_through_is_no_burden():
    theory = Theory("@type Id = 11..1000000000000\n@word id -> Id: the id\n19 < id < 21")
    assert theory.value("position(id)")[0] == 10
