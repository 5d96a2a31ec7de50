"""Odd, careless and broken replies. Nothing that the critic has not seen and approved may be called proved."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import dspy
import pytest
from mocks import Script, scripted_lm
from translator_script import FULL_MARKS, PLANTED, critic, critiques, run, translator_script

from ifdns_dspy import CheckedIFDNS
from ifdns_dspy.checked import translator
from ifdns_dspy.checked.critic import Critique, faults_in
from ifdns_dspy.checked.review import Revise
from ifdns_dspy.logic import Theory
from ifdns_dspy.pipeline.feedback import Scores

CLUB = "Whoever guides tours gets to row. Ann leads tours. Bo stays ashore."
RULE, WRONG = "1: ∀x (Guide(x) → Rows(x))", "1: ∀x Rows(x)"
ROWS = f"{RULE}\n2: Guide(ann)\nask Rows(ann)"
ASKED = "Does Ann row?"
TOO_MUCH = {"∀x Rows(x)": "it says too much"}


def saying(faults, script):
    able = script.replies[Critique]
    script.replies[Critique] = lambda inputs: (
        able(inputs) if inputs["text"] in PLANTED else {"faults": faults, "scores": FULL_MARKS}
    )
    return script


@pytest.mark.parametrize(
    ("program", "basis"),
    [
        (f"```logic\n{ROWS}\n```", "proof"),
        (ROWS.replace("1:", "[1]:").replace("2:", "[2], [3] :"), "proof"),
        (f"{ROWS}\nask Rows(ann)", "proof"),
        (f"{ROWS}\nask none", "proof"),
        (f"ask Rows(bo)\n{ROWS}", "none"),
        ("- " + ROWS.replace("\n", "\n- "), "none"),
        (ROWS.replace("1:", "1-999999:"), "none"),
        (ROWS.replace("1:", "0:"), "none"),
        ("", "none"),
    ],
)
def test_an_odd_program_is_read_whole_or_not_at_all(program, basis):
    script = translator_script(program)
    assert run(script, CLUB, ASKED).basis == basis
    assert len(critiques(script)) == (basis == "proof")


def test_ask_none_does_not_take_a_question_past_the_critic():
    script = translator_script(f"ask none\n{WRONG}\nask Rows(ann)", TOO_MUCH)
    assert run(script, CLUB, ASKED).basis == "none"


def test_a_second_line_for_an_option_does_not_replace_the_first():
    program = f"{ROWS}\noption A: must Rows(bo)\noption A: must Rows(ann)\noption B: must Guide(bo)"
    script = translator_script(program)
    assert run(script, CLUB, "Which one?", options=["Both row.", "Bo guides."]).basis == "none"
    assert "another line for option A" in script.to(Revise)[0].inputs["faults"]


@pytest.mark.parametrize(
    ("faults", "basis"),
    [
        ("**None.**", "proof"),
        ("No faults found.", "proof"),
        ("None. But L1 is wrong.", "none"),
        ("None, except that clause 3 is left out.", "none"),
        ("None of the lines covers clause 3.", "none"),
        ("L9: wrong", "none"),
    ],
)
def test_only_a_plain_none_approves(faults, basis):
    assert run(saying(faults, translator_script(ROWS)), CLUB, ASKED).basis == basis


@pytest.mark.parametrize(
    ("faults", "lines"),
    [
        ("- **L2**: reversed, as against L3", [2]),
        ("1. L2, L4 and L5: reversed", [2, 4, 5]),
        ("L2-L4: reversed", [2, 3, 4]),
        ("L4–999999: reversed", [4, 5]),
        ("L2 - 3 is too few", [2]),
        ("missing: a link for L2", [None]),
    ],
)
def test_a_finding_may_name_several_lines(faults, lines):
    critique = dspy.Prediction(faults=faults, scores=Scores(**FULL_MARKS))
    assert [fault.line for fault in faults_in(critique, 5)] == lines


@pytest.mark.parametrize("changes", [ROWS, f"L1 {WRONG}\nL2 2: Guide(ann)\nL3 ask Rows(ann)", "L1 delete it", "L1"])
def test_a_revision_that_mends_nothing_earns_no_answer(changes):
    script = translator_script(ROWS.replace(RULE, WRONG), TOO_MUCH, [changes])
    assert run(script, CLUB, ASKED).answer != "true"


LONG = " ".join(["Guides row.", *(f"Locker {number} has a brass key." for number in range(60)), "Ann guides."])


def in_parts(first, last, *rest):
    def translate(inputs):
        if "The text goes on" not in inputs["text"]:
            return last
        return first if "[1] " in inputs["text"] else "# nothing"

    return translator_script(translate, *rest)


@pytest.fixture
def short_parts(monkeypatch):
    monkeypatch.setattr(translator, "PART_CHARACTERS", 1_000)


@pytest.mark.parametrize(("first", "basis"), [(f"{WRONG}\nask none", "none"), (f"{RULE}\nask none", "proof")])
def test_ask_none_in_an_early_part_spares_no_critique(short_parts, first, basis):
    assert run(in_parts(first, "62: Guide(ann)\nask Rows(ann)", TOO_MUCH), LONG, ASKED).basis == basis


def test_an_early_ask_line_can_be_taken_back(short_parts):
    script = in_parts(f"{RULE}\nask Rows(bo)", "62: Guide(ann)\nask Rows(ann)", None, ["L2 delete"])
    assert run(script, LONG, ASKED).answer == "true"


def test_a_change_to_another_parts_line_is_criticised_beside_its_clause(short_parts):
    changes = [f"L1 {WRONG}\nL2 62: Guide(ann)", "none"]
    script = in_parts(RULE, "62: Guid(ann)\nask Rows(bo)", TOO_MUCH | {"Guid(": "misspelt"}, changes)
    assert run(script, LONG, "Does Bo row?").basis == "none"
    seen = critiques(script)[-1].inputs
    assert "[1] Guides row." in seen["text"] and RULE not in seen["program"]


def test_the_critic_sees_each_clause_that_a_part_cites_or_strips_of_its_line(short_parts):
    citing = in_parts("# nothing", f"{RULE}\n62: Guide(ann)\nask Rows(ann)")
    deleting = in_parts(RULE, "62: (\nask Rows(ann)", None, ["L1 delete\nL2 62: Guide(ann)"])
    for script in (citing, deleting):
        run(script, LONG, ASKED)
        assert "[1] Guides row." in critiques(script)[-1].inputs["text"]


def test_an_exception_reaches_a_rule_in_another_part(short_parts):
    last = "61 overrides 1: ∀x (Ill(x) → ¬Rows(x))\n62: Guide(ann) ∧ Ill(ann)\nask Rows(ann)"
    result = run(in_parts(RULE, last), LONG, ASKED)
    assert (result.answer, result.basis) == ("false", "proof")


@pytest.mark.parametrize(
    ("rule", "facts", "expected"),
    [
        ("∀x ((Joins(x) → Paid(x)) ∧ (Joins(x) → Fit(x)))", "Paid(ann)", ("unknown", "proof")),
        ("∀x ((Joins(x) → Paid(x)) ∧ (Joins(x) → Fit(x)))", "Paid(ann) ∧ Fit(ann)", ("true", "conditional")),
        ("∀x in Person (Joins(x) → Paid(x))", "Tall(ann)", ("unknown", "proof")),
        ("∀x in Person (Joins(x) → Paid(x))", "Paid(ann)", ("true", "conditional")),
        ("∀x (Joins(x) ∨ Visits(x) → Paid(x))", "Tall(ann)", (None, "none")),
        ("∀x ¬(Joins(x) ∧ Banned(x))", "Tall(ann)", (None, "none")),
        ("∀y (Joins(y) → ∃x Backs(x, y))", "Backs(bo, bo)", (None, "none")),
    ],
)
def test_enough_leaves_out_no_requirement(rule, facts, expected):
    lines = ["@type Person = ann, bo", "1: ∀x (Joins(x) → Adult(x))", f"2: {rule}", f"3: Adult(ann) ∧ {facts}"]
    result = run(translator_script("\n".join([*lines, "@assume enough Joins 1,2", "ask Joins(ann)"])), CLUB, ASKED)
    assert (result.answer, result.basis) == expected


@pytest.mark.parametrize(("assume", "expected"), [(True, ("B", "conditional")), (False, (None, "none"))])
def test_an_option_that_is_left_by_elimination_lists_what_ruled_out_the_others(assume, expected):
    lines = [RULE, "2: Leads(ann)", "@assume ∀x (Leads(x) → Guide(x)) # to lead is to guide"]
    script = translator_script("\n".join([*lines, "option A: could ¬Rows(ann)", "option B: could Rows(bo)"]))
    program = CheckedIFDNS(granularity="passage", guess=False, assume=assume)
    result = run(script, CLUB, "Which could be?", program, options=["Ann rests.", "Bo rows."])
    assert (result.answer, result.basis, len(result.assumptions)) == (*expected, assume)


@pytest.mark.parametrize(
    ("asking", "options"), [("ask Rows(bo)", []), ("option A: could Rows(bo)\noption B: could ¬Rows(ann)", ["a", "b"])]
)
def test_an_unknown_on_which_the_solver_gave_up_is_no_proof(monkeypatch, asking, options):
    prove = Theory.prove

    def giving_up(*arguments, **options):
        outcome = prove(*arguments, **options)
        return replace(outcome, limit="its budget") if outcome.verdict == "unknown" else outcome

    monkeypatch.setattr(Theory, "prove", giving_up)
    result = run(translator_script(f"{RULE}\n2: Guide(ann)\n{asking}"), CLUB, ASKED, options=options)
    assert (result.answer, result.basis) == (None, "none")


@pytest.mark.parametrize("semantics", ["classical", "open-world", "closed-world"])
def test_an_assumption_is_listed_under_each_semantics(semantics):
    program = f"{RULE}\n2: Leads(ann)\n@assume ∀x (Leads(x) → Guide(x)) # to lead is to guide\nask Rows(ann)"
    result = run(translator_script(program), CLUB, ASKED, semantics=semantics)
    assert (result.answer, result.basis, len(result.assumptions)) == ("true", "conditional", 1)


@pytest.mark.parametrize(
    ("critique", "basis"), [(critic(), "proof"), ({"faults": "none", "scores": FULL_MARKS}, "none")]
)
def test_the_critics_own_model_is_probed_once_across_threads(critique, basis):
    script = Script({Critique: critique})
    program = CheckedIFDNS(granularity="passage", guess=False)
    program.set_lm(scripted_lm(translator_script(ROWS)))
    program.symbolize.translator.feedback.critic.critique.lm = scripted_lm(script)
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: program(context=CLUB, question=ASKED), range(8)))
    assert {result.basis for result in results} == {basis}
    assert len(script.calls) - len(critiques(script)) == (1 if basis == "proof" else 2)
