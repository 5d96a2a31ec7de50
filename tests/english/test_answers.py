"""From text to answer with no model. A text and the rulebook made from it must agree."""

import json

import pytest
from support import ROOT

from ifdns_dspy import CheckedIFDNS, Rulebook

PROVED = """
Anyone who is late pays a fee. The customer is late. | Does the customer pay a fee? | true
Only members can vote. Ann is not a member. | Can Ann vote? | false
Only members can vote. Ann is a member. | Can Ann vote? | unknown
Students under 26 may apply. Ann is a student. She is 20. | Can Ann apply? | true
Members can vote. Ann and Bob are members. They are tall. Cy is a guest. | Can Bob vote? | true
Cooks are staff. Staff get lunch. Ann is a cook. | Does Ann get lunch? | true
Suspended members cannot vote. Ann is a member. She is suspended. | Can Ann vote? | false
Crates over 90 kg need a hoist. The crate is over 95 kg. | Does the crate need a hoist? | true
You must be 18 to vote. Ann is 17. | Can Ann vote? | false
Guests cannot enter without a pass. Ann is a guest. Ann has no pass. | Can Ann enter? | false
The shop is open unless it is a holiday. It is not a holiday. | Is the shop open? | true
Except for cooks, all staff dine. Ann is staff. Ann is a cook. | Does Ann dine? | false
Workers get a bonus. This does not apply to interns. Ann is a worker. | Does Ann get a bonus? | unknown
Members can vote. | Can Ann vote? | unknown
Parking is free. | Is parking free? | true
Cadets cannot drive. | Can a cadet drive? | false
Adults may vote. | Ann is an adult. Can she vote? | true
Adults may vote. Ann is an adult. | True or false: Ann may not vote. | false
Anyone who owes over $10 cannot borrow. Ann owes $5. | Can Ann borrow if she owes $30? | false
Ann is 17 years old. | How old is Ann? | 17
Ann has 12 stamps. | How many stamps does Ann have? | 12
"""

UNANSWERED = """
Anyone who is late pays a fee. The coach is late. | Does the coach pay a fee?
Anyone who is late pays a fee. The container is late. | Does the container pay a fee?
Nurses get a locker. Trainees are not entitled. Ann is a nurse and a trainee. | Does Ann get a locker?
Nurses get a locker. Night nurses share a cupboard. Ann is a nurse and a night nurse. | Does Ann get a locker?
Nurses get a locker. That was true once. Ann is a nurse. | Does Ann get a locker?
Nurses get a locker. The benefit was withdrawn. Ann is a nurse. | Does Ann get a locker?
Nurses get a locker. Ann is a nurse who has resigned. | Does Ann get a locker?
Nurses get a locker. Ann was a nurse. | Does Ann get a locker?
Nurses get a locker. Ann is an aspiring nurse. | Does Ann get a locker?
Nurses get a locker. Ann is a nurse. | Does Ann receive a locker?
Nurses get a locker. Ann is a nurse. | Doesn't Ann get a locker?
Nurses get a locker. Ann is a nurse. | Does Ann get a locker if she leaves?
Nurses who swim get a towel. Ann swims. | Does Ann get a towel?
Ann is either a cook or a porter. Ann is a cook. | Is Ann a porter?
Anyone who lives in Wales pays the levy. Ann lives in Cardiff. | Does Ann pay the levy?
Anyone who leaves over 2 hours before noon is fined. Ann leaves 3 hours after noon. | Is Ann fined?
Anyone who has 2 tokens can play. Ann has 3 tokens. | Can Ann play?
Pilots must be over 21. Ann is a pilot. | Is Ann over 21?
Heavy drinkers pay a premium. Ann is heavy. Ann is a drinker. | Does Ann pay a premium?
Anyone who has the key can enter. Ann has a key. | Can Ann enter?
Ann has a niece. She is 4. | Is Ann 4?
Ann is a cook. Bob is a porter. She is 30. | Is Bob 30?
Ann can drive. | May Ann drive?
Ann is a cheat. Bob lied. | Is Ann a cheat?
"""


def table(text):
    return [line.split(" | ") for line in text.strip().splitlines()]


def ask(context, question, **inputs):
    return CheckedIFDNS()(context=context, question=question, **inputs)


def both_ways(context, question):
    results = [ask(context, question), Rulebook.parse(str(Rulebook.from_text(context))).ask(question)]
    return {(result.answer, result.basis) for result in results}


@pytest.mark.parametrize(("context", "question", "answer"), table(PROVED))
def test_proves(context, question, answer):
    assert both_ways(context, question) == {(answer, "proof")}


@pytest.mark.parametrize(("context", "question"), table(UNANSWERED))
def test_gives_no_answer_where_the_formulas_may_mislead(context, question):
    assert both_ways(context, question) == {(None, "none")}


def test_another_rule_with_no_sign_of_an_exception_is_an_assumption():
    context = "Nurses get a locker. Drivers wear a cap. Ann is a nurse and a driver."
    assert both_ways(context, "Does Ann get a locker?") == {("true", "conditional")}
    [assumption] = ask(context, "Does Ann get a locker?").assumptions
    assert "Drivers wear a cap." in assumption.wording


def test_a_named_semantics_takes_the_text_literally():
    context = "Nurses get a locker. Trainees are not entitled. Ann is a nurse and a trainee."
    result = ask(context, "Does Ann get a locker?", semantics="classical")
    assert (result.answer, result.basis) == ("true", "proof")


def test_a_literal_unknown_is_withheld_where_two_tenses_may_be_one():
    context = "If Ann trains, she will win. Ann trains. If Ann wins, she is happy."
    assert ask(context, "Ann is happy.", semantics="classical").basis == "none"
    assert ask(context, "Ann will win.", semantics="classical").answer == "true"


@pytest.mark.parametrize(
    ("stem", "letter"),
    [("Which must be true?", "A"), ("Which cannot be true?", "B"), ("Each could be true EXCEPT:", "B")],
)
def test_options(stem, letter):
    options = ["Ann rows.", "Ann is not a guide.", "Bob rows."]
    assert ask("Guides row. Ann is a guide.", stem, options=options, semantics="classical").answer == letter


def test_a_question_for_judgement_is_not_read():
    result = ask("Guides row. Ann is a guide.", "Which most weakens the argument?", options=["Ann rows.", "Bob rows."])
    assert result.basis == "none"


def test_the_example_is_a_plain_proof():
    assert both_ways((ROOT / "examples" / "grant.txt").read_text(), "Does Ann get a rail card?") == {("true", "proof")}


@pytest.mark.parametrize(
    ("question", "given", "answer"),
    [
        ("May Al become a member?", ["Al lives in Millbrook.", "Al is 20."], "true"),
        ("Is Al exempt from the annual fee?", ["Al is a volunteer.", "Al has worked 30 hours."], "true"),
        ("Can Al appeal to the committee?", ["Al is a suspended member."], "true"),
        ("Can Al borrow hand tools?", ["Al is a member.", "Al's debt is $25."], "false"),
    ],
)
def test_a_question_reaches_a_rulebook_through_its_glosses(question, given, answer):
    result = Rulebook.load(ROOT / "examples" / "tool-library.logic").ask(question, given=given)
    assert (result.answer, result.basis) == (answer, "proof")


@pytest.mark.parametrize(("name", "least"), [("everyday", 57), ("everyday-loose", 100)])
def test_everyday_rules_are_mostly_answered_and_never_wrongly(name, least):
    rows = [json.loads(line) for line in (ROOT / "evals" / f"{name}.jsonl").read_text().splitlines()]
    answers = [(ask(row["context"], row["question"]).answer, row) for row in rows]
    assert [row["id"] for answer, row in answers if answer not in (None, row["answer"])] == []
    assert sum(answer is not None for answer, _ in answers) >= least
