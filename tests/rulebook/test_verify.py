import json

import dspy
import pytest
from click.testing import CliRunner
from mocks import scripted_lm
from translator_script import critiques, translator_script

from ifdns_dspy.checked.translator import Translate
from ifdns_dspy.cli import main
from ifdns_dspy.rulebook import Rulebook

RULES = """\
@word Student(x): x is a student
@word Eligible(x): x is eligible
∀x (Student(x) ∧ age(x) < 26 → Eligible(x))  # Students under 26 are eligible.
  @clause 1
∀x (age(x) ≥ 26 → ¬Eligible(x))              # Nobody older is.
  @clause 2
∀x (Eligible(x) → grant(x) = 500)            # The grant is £500.
  @clause 3
"""
BOOK = Rulebook.parse(RULES)
STORY = ["I turned 20 last week and I'm at college."]
READ = "1: age(me) = 20 ∧ Student(me)\n"


def verdicts(verification):
    return [claim.verdict for claim in verification.claims]


def by_model(program, draft, given=STORY, **script):
    script = translator_script(program, **script)
    with dspy.context(lm=scripted_lm(script)):
        return BOOK.verify(draft, given), script


def test_the_reader_gives_each_claim_a_verdict_with_its_clauses():
    checked = BOOK.verify("Hello! Ann is eligible. Ann is a student. All in all, splendid.", ["Ann is 30 years old."])
    assert verdicts(checked) == ["no-claim", "false", "unknown", "untranslated"]
    assert (checked.claims[1].clauses, checked.ok, checked.score) == (["Clause 2: Nobody older is."], False, 0)


@pytest.mark.parametrize(
    "draft",
    [
        "Ann is a student. Ann is 20 years old. Ann is eligible.",
        "Bob is 20 years old. He is eligible.",
        "The student is a student.",
        "Is Cy eligible?",
        "These claims are false:\n- Cy is eligible.",
    ],
)
def test_a_draft_never_supports_itself(draft):
    assert "true" not in verdicts(BOOK.verify(draft, ["Cy is a student.", "Cy is 20 years old."]))


def test_a_model_reads_the_whole_draft_in_two_calls():
    options = "option A: must ⊤\noption B: must Student(me); must Eligible(me)\noption C: must grant(me) = 900"
    checked, script = by_model(READ + options, "Lovely to hear from you! Being at college, you qualify. Expect £900.")
    assert verdicts(checked) == ["no-claim", "true", "false"]
    assert (len(script.to(Translate)), len(critiques(script)), checked.usage["calls"]) == (1, 1, 2)
    assert checked.claims[2].clauses[-1] == "Clause 3: The grant is £500."
    assert (checked.score, checked.readings[0]["text"]) == (0.5, STORY[0])


def test_a_draft_that_the_reader_settles_costs_no_call():
    checked, script = by_model("", "Ann is eligible.", ["Ann is a student.", "Ann is 20 years old."])
    assert (checked.ok, checked.score, script.calls) == (True, 1, [])


@pytest.mark.parametrize("line", ["given: Student(me)", "@assume Student(me)  # So the reply says."])
def test_a_model_cannot_take_a_fact_from_the_draft(line):
    program = f"1: age(me) = 20\n{line}\noption A: must Eligible(me)"
    assert verdicts(by_model(program, "Being at college, you qualify.")[0]) == ["untranslated"]
    mended, _ = by_model(program, "Being at college, you qualify.", changes=["L2 delete"])
    assert (verdicts(mended), mended.claims[0].next_question) == (["unknown"], "Are you a student?")


def test_a_claim_that_the_critic_doubts_is_not_passed_and_costs_no_other():
    program = READ + "option A: must Eligible(me)\noption B: must grant(me) = 500"
    checked, _ = by_model(program, "Happily, you qualify. Expect £50.", objections={"= 500": "it says 50"})
    assert (verdicts(checked), checked.claims[1].explanation) == (["true", "untranslated"], ["it says 50"])


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [("age(me) = 30 → Eligible(me)", "false"), ("age(me) = 22 → Eligible(me)", "true"), ("Parks(me)", "untranslated")],
)
def test_a_what_if_or_a_strange_word_is_not_true_by_default(claim, verdict):
    assert verdicts(by_model(f"{READ}option A: must {claim}", "Come that day, all will be well.")[0]) == [verdict]


def test_the_command_exits_with_1_unless_every_claim_holds(tmp_path):
    (tmp_path / "rules.logic").write_text(RULES, encoding="utf-8")
    command = ["verify", str(tmp_path / "rules.logic"), "-", "--given", "Ann is 30 years old."]
    wrong = CliRunner().invoke(main, [*command, "--json"], input="Ann is eligible.")
    (claim,) = json.loads(wrong.stdout)["claims"]
    assert (wrong.exit_code, claim["text"], claim["verdict"]) == (1, "Ann is eligible.", "false")
    right = CliRunner().invoke(main, command, input="Ann is not eligible.")
    assert (right.exit_code, right.stdout.splitlines()[0]) == (0, "true: Ann is not eligible.")
    assert CliRunner().invoke(main, command, input=" ").exit_code == 2


def test_ask_prove_and_verify_are_tools():
    ask, prove, verify = map(dspy.Tool, (BOOK.ask, BOOK.prove, BOOK.verify))
    assert prove.args["claim"] == {"type": "string"}
    assert ask(question="Is Ann eligible?", given=["Ann is 30 years old."]).answer == "false"
    assert "Value: 500" in str(prove(claim="grant(x)", facts={"Student": True, "age": 20}))
    assert "Is Ann a student?" in str(prove(claim="Eligible(ann)", given=["age(ann) = 20"]))
    assert str(verify(draft="Ann is eligible.", given=["Ann is 30 years old."])).startswith("false: Ann is eligible.")
