import dspy
import pytest
from mocks import Script, always, scripted_lm

from ifdns_dspy import LogicLM
from ifdns_dspy.baselines.logic_lm import FORMULATE_DEMOS, FormulateProblem, RefineProgram

CONTEXT = "It is May. Cats purr. Tom is a cat."
RULE = "∀x (Cat(x) → Purrs(x))"


def program(*conclusions, rule=RULE, fact="Cat(tom)"):
    premises = [{"sentence": "Cats purr.", "formula": rule}, {"sentence": "Tom is a cat", "formula": fact}]
    return {"predicates": ["Cat(x)", "Purrs(x)"], "premises": premises, "conclusions": list(conclusions)}


def run(first, revised=None, guess="false", **inputs):
    script = Script({FormulateProblem: {"program": first}, RefineProgram: {"revised": revised or first}}, always(guess))
    with dspy.context(lm=scripted_lm(script)):
        return LogicLM()(**{"context": CONTEXT, "question": "Does Tom purr?"} | inputs), script


def test_a_sound_program_is_proved_in_one_call():
    result, _ = run(program("Purrs(tom)"))
    assert (result.answer, result.basis, result.verdict, result.usage["calls"]) == ("true", "proof", "true", 1)
    cited = {(step.wording, *step.sentences) for step in result.proof if step.sentences}
    assert cited == {("Cats purr.", 2), ("Tom is a cat.", 3)}


@pytest.mark.parametrize("rule", ["∀x (Cat(x) → Purrs(x)", "Cat(x) → Purrs(x)"])
def test_the_solvers_error_reaches_the_refinement(rule):
    result, script = run(program("Purrs(tom)", rule=rule), program("Purrs(tom)"))
    assert script.to(RefineProgram)[0].inputs["errors"][0].startswith(rule)
    assert (result.answer, result.basis, len(result.stages[0].rounds)) == ("true", "proof", 1)


def test_a_program_that_stays_broken_falls_back_and_says_so():
    result, _ = run(program("Purrs(tom"))
    assert (result.answer, result.basis, result.verdict, result.proof) == ("false", "model", "untranslated", [])
    assert result.usage["calls"] == 5


@pytest.mark.parametrize(
    ("first", "inputs", "expected"),
    [
        (program("Barks(tom)"), {}, ("unknown", "proof", "unknown")),
        (program("Barks(tom)"), {"answer_kind": "two-way"}, ("false", "model", "unknown")),
        (program("Barks(tom)"), {"semantics": "closed-world"}, ("false", "proof", "false")),
        (program("Purrs(tom)", fact="Cat(tom) ∧ ¬Purrs(tom)"), {}, ("false", "model", "contradictory")),
        (program("Barks(tom)", "Purrs(tom)"), {"options": ["Barks.", "Purrs."]}, ("B", "proof", "true")),
        (program("Barks(tom)", "¬Cat(tom)"), {"options": ["Barks.", "No cat."], "guess": "B"}, ("B", "model", "false")),
        (program(), {"question": "How many cats are there?", "guess": "1"}, ("1", "model", None)),
    ],
)
def test_outcomes_are_kept_apart(first, inputs, expected):
    result, _ = run(first, **inputs)
    assert (result.answer, result.basis, result.verdict) == expected


@pytest.mark.parametrize(("demo", "answer"), list(zip(FORMULATE_DEMOS, ["false", "A"], strict=True)))
def test_the_presets_are_programs_that_the_solver_accepts(demo, answer):
    result, _ = run(demo["program"], **{name: demo[name] for name in ("context", "question", "options")})
    assert (result.answer, result.basis) == (answer, "proof")


def test_a_quotation_that_the_passage_lacks_cites_no_sentence():
    result, _ = run(program("Purrs(tom)"), context="It is May. Cats purr.")
    [invented] = [step for step in result.proof if step.formula == "Cat(tom)"]
    assert (invented.sentences, invented.wording) == ([], "Tom is a cat (not in the passage)")
