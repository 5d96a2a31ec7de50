"""`CheckedIFDNS` by a model: what is vetoed, what the critic decides, and when an answer is called proved."""

import asyncio

import dspy
import pytest
from mocks import Fault, MockServer, Script, scripted_lm
from translator_script import FULL_MARKS, critiques, from_table, run, translator_script

from ifdns_dspy import CheckedIFDNS, load_lm
from ifdns_dspy.checked import translator
from ifdns_dspy.checked.critic import Critique
from ifdns_dspy.checked.demos import PRESETS
from ifdns_dspy.checked.review import Revise
from ifdns_dspy.checked.translator import UNCHECKED, Translate

CLUB = "Whoever guides tours gets to row. Ann leads tours. Bo stays ashore."
RULE, FACTS = "1: ∀x (Guide(x) → Rows(x))", "2: Guide(ann)\n3: ¬Rows(bo)"
ROWS = f"{RULE}\n{FACTS}\nask Rows(ann)"
ASKED = "Does Ann row?"

PERMIT = """# Permits
4.1 You get a permit if you:
- live here
- work here

4.2 Van drivers get none.

I have a flat on this street and drive a hatchback."""
WORDS = """@input Lives: you live here
@input Works: you work here
@input Van: you drive a van
@word Permit: you get a permit
2-4: Lives ∨ Works → Permit
5 overrides 2: Van → ¬Permit
@assume only Permit # no other ground is listed
"""


def outcome(result):
    return result.answer, result.basis, result.verdict


def cited(result):
    return sorted({number for step in result.proof for number in step.sentences})


@pytest.mark.parametrize(
    ("claim", "answer", "sentences"),
    [("Rows(ann)", "true", [1, 2]), ("Guide(bo)", "false", [1, 3]), ("Guide(cy)", "unknown", [])],
)
def test_a_clean_translation_takes_two_calls_and_a_probe_once(claim, answer, sentences):
    script = translator_script(f"{RULE}\n{FACTS}\nask {claim}")
    with dspy.context(lm=scripted_lm(script)):
        first, second = (CheckedIFDNS(granularity="passage")(context=CLUB, question=ASKED) for _ in range(2))
    assert (outcome(second), cited(second), second.translator) == ((answer, "proof", answer), sentences, "model")
    assert [(each.usage["calls"], each.usage.get("probe_calls", 0)) for each in (first, second)] == [(2, 1), (2, 0)]
    assert [stage.name for stage in second.stages] == ["extract", "symbolize", "deduce", "verbalize", "reorder"]


def test_the_translator_and_the_critic_see_the_structure_and_no_verdict():
    script = translator_script(f"{WORDS}6: Lives ∧ ¬Van\nask Permit")
    result = run(script, PERMIT, "Do I get a permit?")
    for call in (*script.to(Translate), *critiques(script)):
        assert all(part in call.inputs["text"] for part in ("# Permits", "4.1 You get", "- live here"))
    assert "you drive a van" in critiques(script)[0].inputs["program"]
    assert (outcome(result), result.assumptions) == (("true", "proof", "true"), [])
    assert any(label.startswith("4.1") for step in result.proof for label in step.clauses)


@pytest.mark.parametrize(
    ("facts", "expected", "assumed"),
    [
        ("Lives ∧ Van", ("false", "proof", "false"), []),
        ("¬Lives ∧ ¬Works", ("false", "conditional", "false"), ["no other ground is listed"]),
        ("Lives", ("unknown", "proof", "unknown"), []),
    ],
)
def test_an_assumption_is_listed_only_where_the_proof_needs_it(facts, expected, assumed):
    result = run(translator_script(f"{WORDS}6: {facts}\nask Permit"), PERMIT, "Do I get a permit?")
    assert (outcome(result), [each.reason for each in result.assumptions]) == (expected, assumed)


def test_unknown_comes_with_the_next_question():
    result = run(translator_script(f"{WORDS}6: Lives\nask Permit"), PERMIT, "Do I get a permit?")
    assert result.missing["true"] == [["¬Van"]]
    assert "drive a van" in result.next_question and result.next_question.endswith("?")


def test_without_assume_no_answer_is_conditional():
    script = translator_script(f"{WORDS}6: ¬Lives ∧ ¬Works\nask Permit")
    result = run(script, PERMIT, "Do I get a permit?", CheckedIFDNS(granularity="passage", assume=False))
    assert (result.answer, result.assumptions) == ("unknown", [])


@pytest.mark.parametrize(("facts", "answer"), [("age = 30 ∧ ¬Banned", "true"), ("age = 30", "unknown")])
def test_enough_closes_all_the_requirements_together(facts, answer):
    program = f"1: Joins → age ≥ 18\n2: Banned → ¬Joins\n3: {facts}\n@assume enough Joins 1,2 # whole test\nask Joins"
    result = run(translator_script(program), "Joiners are adults. The banned stay out. I am 30.", "Can I join?")
    assert (result.answer, result.basis) == (answer, "conditional" if answer == "true" else "proof")


@pytest.mark.parametrize(
    ("program", "words"),
    [
        (ROWS.replace("→ Rows(x))", "→"), "L1:"),
        (ROWS.replace("2:", "9:"), "no clause 9"),
        (ROWS.replace("2: ", ""), "L2:"),
        (ROWS + "\n@semantics closed-world", "L5:"),
        (ROWS + "\n@expect true: Rows(ann)", "L5:"),
        (ROWS + "\n@type Day = mon, tue\n@word day(x) -> Day: the day of x\n2: day(ann) = mno", "did you mean"),
        (ROWS + "\n@assume ¬Rows(ann) # she is tired", "cannot all hold"),
        (ROWS + "\n3 overrides 7: Wet → ⊤", "no other formula"),
        (f"{FACTS}\n@assume ∀x (Guide(x) → Rows(x)) # guides row\nask Rows(ann)", "no rule of the text"),
        (f"{FACTS}\n@assume Rows(ann) # she must\nask Rows(ann)", "no rule of the text"),
        (f"{RULE}\n{FACTS}", "needs an ask line"),
    ],
)
def test_a_certain_fault_goes_to_the_reviser_once_and_never_to_the_critic(program, words):
    script = translator_script(program)
    result = run(script, CLUB, ASKED)
    (revision,) = script.to(Revise)
    assert words in revision.inputs["faults"]
    assert (result.answer, result.basis, result.proof, critiques(script)) == (None, "none", [], [])


def test_what_the_question_supposes_replaces_the_fact_that_it_contradicts():
    program = f"{RULE}\n2: Tall(ann) ∧ ¬Guide(ann)\ngiven: Guide(ann)\nask Rows(ann) ∧ Tall(ann)"
    result = run(translator_script(program), CLUB, "Does tall Ann row if she guides?")
    assert (outcome(result), "takes the place" in result.notes[0]) == (("true", "proof", "true"), True)


def test_a_logic_exercise_takes_no_closure():
    script = translator_script(f"{RULE}\n{FACTS}\n@assume only Rows # none else\nask Rows(cy)", changes=["L4 delete"])
    assert outcome(run(script, CLUB, ASKED, semantics="classical")) == ("unknown", "proof", "unknown")


def test_the_critic_blocks_a_proof_until_its_objection_is_met():
    objections = {"Guide(x) →": "guiding is necessary, not sufficient"}
    script = translator_script(ROWS, objections, ["L1 1: ∀x (Rows(x) → Guide(x))"])
    result = run(script, CLUB, ASKED)
    assert script.to(Revise)[0].inputs["faults"] == "L1: guiding is necessary, not sufficient"
    assert outcome(result) == ("unknown", "proof", "unknown")
    assert [min(each.scores.values()) for each in result.stages[1].rounds] == [2, 5]


def test_a_critic_that_insists_leaves_no_proof_and_is_answered_once():
    script = translator_script(ROWS, {"Guide(ann)": "the text does not say so"})
    result = run(script, CLUB, ASKED)
    assert (outcome(result)[:2], len(script.to(Revise)), len(critiques(script))) == ((None, "none"), 1, 2)
    assert "the text does not say so" in " ".join(result.explanation)


def test_a_false_alarm_does_not_ruin_a_right_translation():
    script = translator_script(ROWS)
    able = script.replies[Critique]
    alarm = {"faults": "L2: Ann only leads.", "scores": FULL_MARKS | {"faithfulness": 3}}
    script.replies[Critique] = lambda inputs: (
        alarm if "Ann" in inputs["text"] and "It is right." not in inputs["program"] else able(inputs)
    )
    assert outcome(run(script, CLUB, ASKED)) == ("true", "proof", "true")


@pytest.mark.parametrize(
    "critique",
    [
        {"faults": "none", "scores": FULL_MARKS},
        {"faults": "\n".join(f"L{line}: wrong" for line in range(1, 9)), "scores": FULL_MARKS},
        "No idea.",
    ],
    ids=["approves everything", "rejects everything", "garbled"],
)
@pytest.mark.parametrize(("guess", "expected"), [(False, (None, "none")), (True, ("true", "model"))])
def test_a_weak_critic_earns_no_proof(critique, guess, expected):
    script = translator_script(ROWS, guess="false")
    script.replies[Critique] = critique
    result = run(script, CLUB, ASKED, CheckedIFDNS(guess=guess))
    assert (result.answer, result.basis, result.proof, result.explanation) == (*expected, [], [UNCHECKED])
    assert bool(script.to(Translate)) == guess


@pytest.mark.parametrize("critique", ["No idea.", {"faults": "none", "scores": FULL_MARKS | {"faithfulness": 1}}])
def test_a_critique_that_does_not_approve_gives_no_proof(critique):
    script = translator_script(ROWS)
    able = script.replies[Critique]
    script.replies[Critique] = lambda inputs: critique if inputs.get("question", ASKED) == ASKED else able(inputs)
    assert run(script, CLUB, ASKED).basis == "none"


@pytest.mark.parametrize("rounds", [0, 1, 2])
def test_revision_stops_after_its_rounds(rounds):
    script = translator_script("1: (\nask A", changes=["L1 1: A ∧", "L1 1: )", "L1 1: ∀"])
    run(script, CLUB, ASKED, CheckedIFDNS(rounds=rounds, granularity="passage", guess=False))
    assert len(script.to(Revise)) == rounds


def test_the_last_revision_is_criticised_too():
    script = translator_script(ROWS + "\n1: (", {"Guide(ann)": "wrong"}, ["L5 delete"])
    assert run(script, CLUB, ASKED, CheckedIFDNS(rounds=1, granularity="passage", guess=False)).basis == "none"


def test_a_real_contradiction_is_reported_with_its_sentences():
    result = run(translator_script(ROWS.replace("bo", "ann")), CLUB, ASKED)
    assert outcome(result) == (None, "none", "contradictory")
    assert sum(line.startswith("Sentence") for line in result.explanation) == 3


@pytest.mark.parametrize(("guess", "expected"), [(None, ("false", "model")), (False, (None, "none"))])
def test_a_two_way_question_without_a_proof_is_guessed_from_the_text_as_it_is(guess, expected):
    script = translator_script(f"{RULE}\n{FACTS}\nask Guide(cy)", guess="false")
    result = run(script, CLUB, "Is Cy a guide?", CheckedIFDNS(guess=guess), answer_kind="two-way")
    assert (result.answer, result.basis, result.verdict) == (*expected, "unknown")
    assert {call.inputs["context"] for call in script.calls if "context" in call.inputs} <= {CLUB}


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["must Guide(bo)", "must Rows(ann)", "must Guide(cy)"], ("B", "proof", "true")),
        (["cannot Guide(bo)", "cannot Rows(ann)", "cannot Guide(cy)"], ("A", "proof", "false")),
        (["could Guide(bo)", "could ¬Rows(ann)", "could Guide(cy)"], ("C", "proof", "unknown")),
        (["need-not Rows(ann)", "need-not Guide(cy)", "need-not ¬Guide(bo)"], ("B", "proof", "unknown")),
        (["could Rows(cy); could Rows(bo)", "could Rows(cy); cannot Rows(bo)"], ("B", "proof", "unknown")),
        (["must Rows(ann)", "must ¬Guide(bo)"], (None, "none", "unknown")),
        (["must Guide(bo)", "must Guide(cy)"], (None, "none", "unknown")),
    ],
)
def test_options(options, expected):
    lines = [f"option {letter}: {option}" for letter, option in zip("ABC", options, strict=False)]
    result = run(translator_script("\n".join([RULE, FACTS, *lines])), CLUB, "Which one?", options=options)
    assert outcome(result) == expected


def test_options_that_are_truth_values():
    result = run(translator_script(ROWS), CLUB, ASKED, options=["Unknown", "False", "True"])
    assert outcome(result) == ("C", "proof", "true")


@pytest.mark.parametrize(
    ("preset", "inputs", "expected"),
    [
        (0, {}, ("true", "conditional")),
        (1, {"options": ["Ada", "Ada, Cy"]}, ("B", "proof")),
        (2, {}, ("252", "proof")),
        (3, {}, ("false", "conditional")),
    ],
)
def test_each_preset_gives_its_answer_and_is_shown_for_its_kind(preset, inputs, expected):
    demo = PRESETS[preset]
    text = "\n".join(line.partition("] ")[2] for line in demo["text"].splitlines())
    script = translator_script(demo["program"])
    text = text.replace("\nTourists", "\n\nTourists")
    result = run(script, text, demo["question"].partition("\n")[0], **inputs)
    assert (result.answer, result.basis) == expected
    assert [each for each in PRESETS if each["program"] in script.to(Translate)[0].prompt] == [demo]


@pytest.mark.parametrize(
    ("program", "answer"),
    [
        ("1: sent = 2024-01-31\nask sent + 1 months", "2024-02-29"),
        ("1: far = 2\n@assume mile = 5280 # in feet\nask abs(far * mile)", "10560"),
        ("1: @type Day = mon, tue\n@word day -> Day: the day\n2: day ≠ mon\nask day", "tue"),
        ("1: cake = 1\nask cake / 8", "0.125"),
        ("@input sent -> date: the day of sending\nask sent + 1 months", "unknown"),
    ],
)
def test_a_value(program, answer):
    assert run(translator_script(program), CLUB, "And then?").answer == answer


def test_a_question_of_judgement_costs_only_the_answerers_call():
    script = translator_script(ROWS, guess="B")
    result = run(script, CLUB, "Which most weakens the argument?", CheckedIFDNS(), options=["Rain.", "Some walk."])
    assert (outcome(result), [call.inputs["context"] for call in script.calls]) == (("B", "model", None), [CLUB])


def test_a_translator_may_leave_a_question_to_judgement():
    script = translator_script("ask none")
    assert (run(script, CLUB, "Why is that?", CheckedIFDNS()).basis, critiques(script)) == ("model", [])


def test_chinese_text():
    script = translator_script("1: ∀x (会员(x) → 可以借书(x))\n2: 会员(小明)\nask 可以借书(小明)")
    result = run(script, "所有会员都可以借书。小明是会员。", "小明可以借书吗？", CheckedIFDNS())
    assert (outcome(result), cited(result)) == (("true", "proof", "true"), [1, 2])


def test_acall():
    async def call():
        with dspy.context(lm=scripted_lm(translator_script(ROWS))):
            return await CheckedIFDNS(granularity="passage").acall(context=CLUB, question=ASKED)

    assert outcome(asyncio.run(call())) == ("true", "proof", "true")


LOCKERS = [f"Locker {number} on the first floor has a brass key." for number in range(60)]
LONG = " ".join(["Guides row.", *LOCKERS, "Ann guides."])
TABLE = {"Guides row.": "∀x (Guide(x) → Rows(x))", "Ann guides.": "Guide(ann)"}


def part_by_part(inputs):
    return from_table(TABLE | ({} if "The text goes on" in inputs["text"] else {ASKED: "Rows(ann)"}))(inputs)


def test_a_long_text_goes_in_parts_that_see_the_earlier_lines(monkeypatch):
    monkeypatch.setattr(translator, "PART_CHARACTERS", 1_000)
    script = translator_script(part_by_part)
    result = run(script, LONG, ASKED)
    assert (outcome(result), cited(result)) == (("true", "proof", "true"), [1, 62])
    assert len(script.to(Translate)) >= 3
    assert TABLE["Guides row."] in script.to(Translate)[-1].inputs["text"]


def test_a_part_that_is_cut_off_is_halved():
    def cut_if_whole(_, body):
        prompt = str(body["messages"][-1])
        return Fault(cut=True) if "Guides row." in prompt and "Ann guides." in prompt else None

    with MockServer(translator_script(part_by_part), faults=cut_if_whole) as server:
        with dspy.context(lm=load_lm("mock", server.url, cache=False)):
            result = CheckedIFDNS(granularity="passage", guess=False)(context=LONG, question=ASKED)
        cut = [body for body in server.requests if cut_if_whole(0, body)]
    assert (outcome(result), len(cut)) == (("true", "proof", "true"), 1)


def test_a_reply_that_cannot_be_read_is_named():
    script = translator_script("")
    script.replies[Translate] = lambda _: "<sorry>"
    result = run(script, CLUB, ASKED)
    assert (result.basis, "The translation is in doubt" in " ".join(result.explanation)) == ("none", True)


def test_with_no_model_there_is_no_call():
    script = Script()
    with dspy.context(lm=scripted_lm(script)):
        result = CheckedIFDNS(granularity="sentence", guess=False)(context=CLUB, question=ASKED)
    assert (result.translator, script.calls) == ("reader", [])
