import json
import random

import dspy
import pytest
from mocks import scripted_lm
from paper_script import COARSE_LOGIC, CONTEXT, FACT, LOGIC, QUESTION, STATEMENTS, critique, paper_script

from ifdns_dspy import IFDNS, CoTSC, Direct, LoT
from ifdns_dspy.paper.deduce import MAX_ADDED
from ifdns_dspy.paper.extract import CritiqueStatements, ExtractStatements, ReviseStatements
from ifdns_dspy.paper.reorder import ReorderSentences, repair
from ifdns_dspy.paper.symbolize import CritiqueLogic, ReviseLogic, SymbolizeFinely
from ifdns_dspy.paper.verbalize import WordImplications
from ifdns_dspy.pipeline.program import STAGES

GARBLE = "Sorry, what?"


def run(program=None, changes=None, question=QUESTION, context=CONTEXT):
    script = paper_script(changes)
    with dspy.context(lm=scripted_lm(script)):
        result = (program or IFDNS())(context=context, question=question)
    return result, {stage.name: stage for stage in result.stages}, script


def derived(stages):
    edges = stages["deduce"].output["implications"]
    return [f"{edge['condition']} → {edge['conclusion']}" for edge in edges if edge["derived"]]


def test_three_rounds_with_cot_make_17_greedy_calls():
    result, stages, script = run()
    assert [call.name for call in script.calls] == [
        "ExtractStatements",
        *["CritiqueStatements", "ReviseStatements"] * 3,
        "SymbolizeFinely",
        *["CritiqueLogic", "ReviseLogic"] * 3,
        "WordImplications",
        "ReorderSentences",
        None,
    ]
    assert result.usage["calls"] == 17
    assert {call.temperature for call in script.calls} == {0}
    assert [len(stages[name].rounds) for name in STAGES] == [3, 3, 0, 0, 0]
    assert (result.answer, result.basis, result.verdict, result.proof, result.notes) == ("true", "model", None, [], [])
    assert json.loads(json.dumps(result.as_json()))["stages"][1]["rounds"][0]["scores"]["clarity"] == 5


@pytest.mark.parametrize(
    ("program", "calls"),
    [
        (IFDNS(answerer=Direct()), 17),
        (IFDNS(answerer=CoTSC()), 21),
        (IFDNS(rounds=1), 9),
        (IFDNS(rounds=0), 5),
        (IFDNS(stop_early=True), 7),
        (IFDNS(reorder=False), 16),
    ],
)
def test_call_counts(program, calls):
    assert run(program)[0].usage["calls"] == calls


def test_the_bald_eagle_example():
    _, stages, script = run()
    assert stages["symbolize"].output == LOGIC
    assert derived(stages) == ["¬F → ¬(D ∧ E)", "¬C → ¬(A ∧ B)"]
    assert script.to(WordImplications)[0].inputs["propositions"] == LOGIC["propositions"]
    answered = script.calls[-1].inputs["context"].splitlines()
    assert answered == ["Derived rule 2 holds. [derived]", "Derived rule 1 holds. [derived]", FACT, *STATEMENTS[::-1]]


def test_feedback_reaches_the_revision_and_the_revision_the_next_round():
    _, stages, script = run(
        changes={
            ExtractStatements: {"statements": STATEMENTS[:1]},
            CritiqueStatements: [critique(2, "Add the lion's rule."), critique()],
            ReviseStatements: {"revised": STATEMENTS},
            SymbolizeFinely: {"logic": COARSE_LOGIC},
            CritiqueLogic: [critique(3, "Keep the subjects apart."), critique()],
            ReviseLogic: {"revised": LOGIC},
        }
    )
    revision = {"context": CONTEXT, "draft": STATEMENTS[:1], "feedback": "Add the lion's rule."}
    assert script.to(ReviseStatements)[0].inputs == revision
    assert script.to(CritiqueStatements)[1].inputs["draft"] == STATEMENTS
    revision = {"statements": STATEMENTS, "draft": COARSE_LOGIC, "feedback": "Keep the subjects apart."}
    assert script.to(ReviseLogic)[0].inputs == revision
    first = stages["extract"].rounds[0]
    assert (first.scores["completeness"], first.before, first.after) == (2, STATEMENTS[:1], STATEMENTS)
    assert stages["symbolize"].output == LOGIC


def test_stop_early_goes_on_until_full_marks():
    _, stages, _ = run(IFDNS(stop_early=True), {CritiqueLogic: [critique(4), critique(5)]})
    assert [len(stages[name].rounds) for name in STAGES[:2]] == [1, 2]


def test_without_fine_grain_only_the_prompts_of_stage_2_change():
    fine, coarse = run()[2].calls, run(IFDNS(fine_grained=False))[2].calls
    changed = [(one, other) for one, other in zip(fine, coarse, strict=True) if one.prompt != other.prompt]
    assert {one.name for one, _ in changed} == {"SymbolizeFinely", "CritiqueLogic", "ReviseLogic"}
    assert all("quantifier" in one.prompt and "quantifier" not in other.prompt for one, other in changed)


def test_without_reordering_the_passage_stays_as_written():
    _, _, script = run(IFDNS(reorder=False))
    added = "Derived rule 1 holds. [derived]\nDerived rule 2 holds. [derived]"
    assert script.calls[-1].inputs["context"] == f"{CONTEXT}\n{added}"


@pytest.mark.parametrize("signature", paper_script().replies, ids=lambda signature: signature.__name__)
def test_a_reply_that_cannot_be_parsed_costs_no_sentence_and_is_reported(signature):
    result, _, script = run(changes={signature: [GARBLE, paper_script().replies[signature]]})
    assert result.answer == "true"
    assert len(result.notes) == 1
    assert "could not be parsed" in result.notes[0]
    assert all(sentence in script.calls[-1].inputs["context"] for sentence in [*STATEMENTS, FACT])


def test_a_score_out_of_range_costs_its_round_only():
    result, stages, _ = run(changes={CritiqueLogic: [critique(9), critique()]})
    assert [round.scores is None for round in stages["symbolize"].rounds] == [True, False, False]
    assert result.usage["calls"] == 17  # One revision fewer, and DSPy's second try in JSON.


def test_wording_that_loses_an_implication_is_replaced():
    result, stages, _ = run(changes={WordImplications: {"sentences": ["Only one."]}})
    assert stages["verbalize"].output[0] == (
        "If it is false that (the lion observes the mouse), "
        "then it is false that (the lion chases the bald eagle and the lion notices the dog). [derived]"
    )
    assert "1 sentences for 2 implications" in result.notes[0]


def test_faulty_implications_are_left_out_by_name():
    logic = COARSE_LOGIC | {"implications": ["A → B", "B → → C", "B → Z", "B -> ~C"]}
    result, stages, _ = run(changes={SymbolizeFinely: {"logic": logic}})
    assert "A → ¬C" in derived(stages)
    assert [note.split(" was ")[0] for note in result.notes] == ["deduce: 'B → → C'", "deduce: 'B → Z'"]


def test_what_joins_the_context_is_capped_nearest_the_question_first():
    meanings = {f"P{number}": f"lamp {number} glows" for number in range(30)} | {"P17": "the bell rings"}
    chain = {"propositions": meanings, "implications": [f"P{number} → P{number + 1}" for number in range(29)]}
    result, stages, _ = run(changes={SymbolizeFinely: {"logic": chain}}, question="Does the bell ring?")
    assert len(stages["verbalize"].output) == MAX_ADDED
    assert all("P17" in implication for implication in derived(stages))
    assert "nearest to the question" in result.notes[0]


def test_nothing_derived_needs_no_wording():
    _, stages, script = run(changes={SymbolizeFinely: {"logic": {"propositions": {}, "implications": []}}})
    assert (stages["verbalize"].output, script.to(WordImplications)) == ([], [])


@pytest.mark.parametrize("program", [IFDNS(), LoT()], ids=["ifdns", "lot"])
def test_no_statements_need_no_symbols(program):
    result, stages, script = run(program, {ExtractStatements: {"statements": []}})
    assert not any(call.inputs.get("statements") == [] for call in script.calls)
    assert stages["symbolize"].output == {"propositions": {}, "implications": []}
    assert (result.answer, result.notes) == ("true", [])


def test_a_reordering_that_changes_or_drops_sentences_is_repaired():
    reply = ["The lion never chases the bald eagle.", "Pigs fly.", STATEMENTS[1], STATEMENTS[1], STATEMENTS[0]]
    result, stages, _ = run(changes={ReorderSentences: {"reordered": reply}})
    assert stages["reorder"].output[:3] == [FACT, *STATEMENTS[::-1]]
    assert result.notes == ["reorder: the reordering was repaired: sentences dropped 2, changed 1, added 2"]


def test_a_reordering_that_loses_most_is_discarded():
    result, _, script = run(changes={ReorderSentences: {"reordered": [FACT]}})
    assert script.calls[-1].inputs["context"].startswith(CONTEXT)
    assert "discarded" in result.notes[0]


def test_any_reply_is_repaired_to_a_permutation():
    rng = random.Random(0)
    pool = ["Bo is red.", "Bo is not red.", "Bo is red", "Al is red.", "It rains.", ""]
    for _ in range(300):
        sentences, reply = rng.choices(pool[:5], k=rng.randint(1, 6)), rng.choices(pool, k=rng.randint(0, 8))
        ordered, notes = repair(reply, sentences)
        assert sorted(ordered) == sorted(sentences)
        assert bool(notes) == (sorted(reply) != sorted(sentences))


def test_lot_has_no_feedback_conjunctions_or_reordering():
    logic = COARSE_LOGIC | {"implications": ["A → B", "B → C", "A ∧ C → ¬B"]}
    result, stages, script = run(LoT(), {SymbolizeFinely: {"logic": logic}})
    assert [call.name for call in script.calls] == ["ExtractStatements", "SymbolizeFinely", "WordImplications", None]
    assert "quantifier" not in script.calls[1].prompt
    assert set(derived(stages)) == {"A → C", "¬B → ¬A", "¬C → ¬B", "¬C → ¬A"}
    assert script.calls[-1].inputs["context"].startswith(CONTEXT)
    assert "conjunctions" in result.notes[0]
