import datetime
import json
from fractions import Fraction

import dspy
import jsonschema
import pytest
from click.testing import CliRunner
from mocks import scripted_lm
from translator_script import critiques, translator_script

from ifdns_dspy.cli import main
from ifdns_dspy.errors import InputError
from ifdns_dspy.rulebook import Rulebook

RULES = """\
@type Bag
@type Cabin = economy, business
@input cabin(x) -> Cabin: the cabin of x
@input weight(b: Bag) -> number pounds: the weight of b
@input flies -> date: the day of the flight
@input pets(x) -> whole: the number of pets of x
@input Member: you are a member
@input Speaks(x, y): x speaks y
@word fee(b: Bag) -> number dollars: the fee for b
@word total(x) -> number dollars: the total for x
∀b (fee(b) = if weight(b) > 50 then 100 / 3 else 10 * position(b))  # Heavy bags cost more.
  @clause 1
∀x (cabin(x) = economy ∧ flies ≥ 2025-01-01 → total(x) = sum(fee(b) for b in Bag))  # Economy pays for bags.
  @clause 2
∀x (cabin(x) = business → total(x) = 0)
∀x (Member ∧ Speaks(x, welsh) → Guide(x))
"""
BOOK = Rulebook.parse(RULES)
CASE = {"cabin": "economy", "flies": "2025-03-31", "Bag": [{"weight": 50.1}, {"weight": 20}]}


@pytest.fixture
def prove(tmp_path):
    def invoke(rules, *args, stdin=None):
        (tmp_path / "rules.logic").write_text(rules, encoding="utf-8")
        return CliRunner().invoke(main, ["prove", str(tmp_path / "rules.logic"), *args], input=stdin)

    return invoke


def test_facts_give_a_value_with_its_clauses(prove):
    assert BOOK.prove("total(x)", facts=CASE).value == Fraction(160, 3)
    printed = json.loads(prove(RULES, "total(x)", "--facts", "-", "--json", stdin=json.dumps(CASE)).stdout)
    assert (printed["value"], printed["exact"]) == (160 / 3, "160/3")
    assert [rule["clause"] for rule in printed["cited"]] == ["1", "2"]


@pytest.mark.parametrize(
    ("claim", "changes", "found"),
    [
        ("total(ann)", {"Bag": []}, "0"),
        ("total(x)", {"Bag": None}, "unknown"),
        ("total(x)", {"Bag": [{"weight": "20 pounds"}], "flies": datetime.date(2025, 1, 1)}, "10"),
        ("fee(skis)", {"Bag": [{}, {"name": "skis", "Weight": Fraction(1, 3)}]}, "20"),
        ("flies + 1 days", {}, "2025-04-01"),
        ("Guide(x)", {"member": True, "Speaks": {"welsh": True, "french": False}}, "true"),
    ],
)
def test_the_shapes_that_facts_take(claim, changes, found):
    assert BOOK.prove(claim, facts=CASE | changes).found == found


def test_a_closure_that_the_document_states_is_cited_by_its_clause():
    book = Rulebook.parse(
        "@only Votes  # Nobody else votes.\n  @clause 2\nMember → Votes  # Members vote.\n  @clause 1"
    )
    ruling = book.prove("Votes", facts={"Member": False})
    assert ruling.clauses == ["Clause 2: Nobody else votes.", "Clause 1: Members vote."]
    assert [step.wording for step in ruling.proof if step.clauses == ["2"]] == ["Nobody else votes."]


def test_a_question_names_a_bag_by_its_place_and_the_case_by_its_name():
    ruling = BOOK.prove("total(x)", facts=CASE | {"Bag": [{"weight": 3}, {}]})
    assert ruling.next_question == "What is the weight of bag 2, in pounds?"
    assert BOOK.prove("Guide(x)", ["Member"], {"name": "Ann"}).next_question == "Does Ann speak Welsh?"


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"cabn": "economy"}, "did you mean cabin"),
        ({"cabin": "Economy"}, "did you mean economy"),
        ({"Bag": [{"wieght": 3}]}, r"Bag\[0\].wieght: .* did you mean weight"),
        ({"Bag": [{"weight": "23 kg"}]}, "weight is in pounds, and 'kg' is never converted"),
        ({"Bag": [{"weight": "1,200"}]}, "expected a number of pounds"),
        ({"Bag": [{"weight": True}]}, "expected a number"),
        ({"Bag": [{"weight": float("nan")}]}, "expected a number"),
        ({"Bag": [{"Member": True}]}, "move it out of the list"),
        ({"Bag": 2}, "a list with an object for each"),
        ({"weight": 3}, "belongs in each object of the list under Bag"),
        ({"flies": "31/03/2025"}, "year-month-day"),
        ({"pets": 1.5}, "not a whole number"),
        ({"Member": "no"}, "expected true or false"),
        ({"Speaks": "welsh"}, "takes an object"),
        ({"total": 0}, "not an @input"),
    ],
)
def test_a_bad_fact_is_named(changes, message):
    with pytest.raises(InputError, match=message):
        BOOK.prove("total(x)", facts=CASE | changes)
    checker = jsonschema.Draft202012Validator(BOOK.schema(), format_checker=jsonschema.FormatChecker())
    assert checker.is_valid(CASE)
    assert "nan" in str(changes) or not checker.is_valid(CASE | changes)


@pytest.mark.parametrize("text", ["[1]", "{", '{"pets": 1, "pets": 2}', '{"pets": 1e999999999}', "[" * 100_000])
def test_a_bad_file_of_facts_exits_with_2(prove, text):
    assert prove(RULES, "total(x)", "--facts", "-", stdin=text).exit_code == 2


def test_with_no_declarations_the_inputs_are_what_no_rule_concludes():
    book = Rulebook.parse(
        "∀x (Student(x) ∧ years(born(x), today) < 26 ∧ home(x) = wales → Eligible(x))\ntoday > 2000-01-01"
    )
    kinds = {name: each.get("format", each["type"]) for name, each in book.schema()["properties"].items()}
    assert kinds == {"Student": "boolean", "born": "date", "today": "date", "home": "string"}
    facts = {"student": True, "born": "2005-01-01", "today": "2025-01-01", "home": "wales"}
    assert book.prove("Eligible(x)", facts=facts).verdict == "true"
    with pytest.raises(InputError, match="did you mean wales"):
        book.prove("Eligible(x)", facts=facts | {"home": "Wales"})


LEAVE = "∀x (status(x) = fulltime → Leave(x))\n∀x (status(x) ≠ fulltime → ¬Leave(x))"
RISK = "@semantics closed-world\n∀x (debt(x) / income(x) > 0.4 → Risky(x))\n∀x (Asks(x) ∧ ¬Risky(x) → Approved(x))"
FILED = "∀x (filed(x) ≤ {} → OnTime(x))"
ANCESTORS = "∀x ∃y Anc(y, x)\n∀x ¬Anc(x, x)\n∀x ∀y ∀z (Anc(x, y) ∧ Anc(y, z) → Anc(x, z))\nA → B"


@pytest.mark.parametrize(
    ("rules", "claim", "given", "verdict"),
    [
        (FILED.format("2025-03-31"), "OnTime(ola)", ["filed(ola) = 2025-03-30"], "true"),
        (FILED.format("2025-03-31"), "OnTime(ola)", ["filed(ola) = 2025-12-15"], "unknown"),
        ("Tea ⊕ Coffee ⊕ Juice", "Juice", ["Tea", "Coffee"], "contradictory"),
        (LEAVE, "Leave(ola)", ["status(ola) = fulltime", "status(ola) = parttime"], "contradictory"),
        (LEAVE, "Leave(ola)", ["status(ola) = parttime"], "false"),
        ("@semantics closed-world\nfee = max(10, 25)", "fee = 25", [], "true"),
        ("120 / people = 30", "people = 4", [], "true"),
        (RISK, "Approved(ola)", ["Asks(ola)", "debt(ola) = 5", "income(ola) = 0"], "unknown"),
        (RISK, "Approved(ola)", ["Asks(ola)", "debt(ola) = 5"], "unknown"),
        (RISK, "Approved(ola)", ["Asks(ola)", "debt(ola) = 5", "income(ola) = 50"], "true"),
        (RISK, "Approved(ola)", [], "false"),
        ("@semantics closed-world\n∀x (age(x) ≥ 18 → Adult(x))\nage(bo) = 3", "Adult(ola)", [], "unknown"),
        (ANCESTORS, "B", ["A"], "true"),
    ],
)
def test_formulas_mean_what_their_writer_meant(prove, rules, claim, given, verdict):
    assert Rulebook.parse(rules).prove(claim, given).verdict == verdict
    printed = prove(rules, claim, "--json", *(f"--given={fact}" for fact in given)).stdout
    assert json.loads(printed)["verdict"] == verdict


@pytest.mark.parametrize(
    ("rules", "claim", "given", "message"),
    [
        (FILED.format("31/03/2025"), "OnTime(ola)", [], "2025-03-31"),
        (FILED.format("2025-03-31"), "OnTime(ola)", ["filed(ola) = 15/12/2025"], "2025-12-15"),
        (LEAVE, "Leave(ola)", ["status(ola) = fulltme"], "did you mean fulltime?"),
        (LEAVE, "status(ola) = fulltme", ["status(ola) = fulltime"], "did you mean fulltime?"),
        ("∀x (LivesIn(x, wales) → Free(x))", "Free(ola)", ["LivesIn(ola, Wales)"], "did you mean wales?"),
        ("@semantics closed-world\nbaker(X) -> early(X)", "early(ola)", ["baker(ola)"], "X has no quantifier"),
        ("Early(ola) <- Baker(ola)", "Early(ola)", [], "points backwards"),
        ("A", "A", ["Earns(ola, 1,200)"], "thousands separator"),
    ],
)
def test_a_slip_is_refused_with_its_cause(prove, rules, claim, given, message):
    result = prove(rules, claim, *(f"--given={fact}" for fact in given))
    assert result.exit_code == 2 and message in result.stderr


def test_numbers_that_grow_without_bound_end_in_a_timeout():
    squares = "\n".join(f"n{step + 1} = n{step} * n{step}" for step in range(12))
    assert Rulebook.parse(f"@semantics open-world\nn0 = 7\n{squares}").prove("n12 > 1").verdict == "timeout"


STORY = "I fly economy on 31 March 2025. I have two bags. The first weighs 20 pounds."
READ = "1: cabin(me) = economy ∧ flies = 2025-03-31\n2: Bag = b1, b2\n3: weight(b1) = 20\n{}ask total(me)"


def asked(program, question, story):
    script = translator_script(program)
    with dspy.context(lm=scripted_lm(script)):
        return BOOK.ask(question, [story]), script


def test_a_model_reads_a_story_into_lists_dates_and_values():
    result, script = asked(READ.format("4: weight(b2) = 30\n"), "What do I pay?", STORY + " The other is 30.")
    assert (result.answer, result.basis, len(critiques(script))) == ("30", "proof", 1)
    assert {each["formula"]: each["text"] for each in result.readings}["Bag = b1, b2"] == "I have two bags."
    assert "The other is 30." in [step.wording for step in result.proof]


def test_a_list_of_one_is_a_list():
    result, _ = asked(READ.format("").replace("b1, b2", "b1"), "What do I pay?", STORY.replace("two bags", "a bag"))
    assert (result.answer, result.notes) == ("10", [])


def test_what_a_story_does_not_say_is_asked_for():
    result, _ = asked(READ.format(""), "What do I pay?", STORY)
    assert (result.verdict, result.next_question) == ("unknown", "What is the weight of bag 2, in pounds?")
    assert result.needed_by == "Clause 1: Heavy bags cost more."


@pytest.mark.parametrize(
    "draft",
    [
        "You fly business. You pay nothing.",
        "You fly business. You pay nothing. Is this right?",
        "As you fly business, you pay nothing.",
    ],
)
def test_a_drafted_reply_is_never_taken_as_facts(draft):
    result, _ = asked("given: cabin(me) = business\nask total(me) = 0", draft, "I have a trip planned.")
    assert result.answer is None and "verify" in result.explanation[0]
