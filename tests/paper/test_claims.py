"""What follows from someone's claim must not reach the answerer as a fact."""

import dspy
import pytest
from mocks import scripted_lm
from paper_script import paper_script

from ifdns_dspy import IFDNS, LoT
from ifdns_dspy.paper.reorder import ReorderSentences
from ifdns_dspy.paper.symbolize import SymbolizeFinely
from ifdns_dspy.paper.verbalize import WordImplications

CONTEXT = "Ida argues that the river recovers if the mill closes. If it rains, the lane floods."
LOGIC = {
    "propositions": {
        "A": "the mill closes (according to Ida)",
        "B": "the river recovers (according to Ida)",
        "C": "it rains",
        "D": "the lane floods",
    },
    "implications": ["A → B", "C → D"],
}
WORDING = {"¬B → ¬A": "No recovery, no closure.", "¬D → ¬C": "No flood, no rain."}
CLAIMED = "No recovery, no closure. [derived from a claim by Ida]"
PROGRAMS = {"ifdns": IFDNS(), "coarse": IFDNS(fine_grained=False), "lot": LoT()}


def word(inputs):
    return {"sentences": [WORDING[implication] for implication in inputs["implications"]]}


def run(program, changes=None):
    """The lines that the answerer reads, and the script."""
    script = paper_script({SymbolizeFinely: {"logic": LOGIC}, WordImplications: word} | (changes or {}))
    with dspy.context(lm=scripted_lm(script)):
        program(context=CONTEXT, question="The mill is open.")
    return script.calls[-1].inputs["context"].splitlines(), script


@pytest.mark.parametrize("program", PROGRAMS.values(), ids=PROGRAMS)
def test_the_answerer_is_told_whose_claim_a_sentence_rests_on(program):
    lines, script = run(program)
    assert {CLAIMED, "No flood, no rain. [derived]"} <= set(lines)
    assert script.to(WordImplications)[0].inputs["propositions"]["A"] == "the mill closes"


@pytest.mark.parametrize("program", PROGRAMS.values(), ids=PROGRAMS)
def test_every_prompt_of_stage_2_states_and_shows_the_conventions(program):
    prompts = [call.prompt for call in run(program)[1].calls if "statements" in call.inputs]
    assert prompts
    for prompt in prompts:
        assert "(according to NAME)" in prompt and "(according to Max)" in prompt
        assert "gets no implication" in prompt


def test_the_label_outlasts_a_failed_wording():
    lines, _ = run(IFDNS(), {WordImplications: "Sorry, what?"})
    spelt = "If it is false that (the river recovers), then it is false that (the mill closes)."
    assert f"{spelt} [derived from a claim by Ida]" in lines


def test_the_label_outlasts_a_reordering_that_strips_it():
    def strip(inputs):
        return {"reordered": [sentence.split(" [")[0] for sentence in reversed(inputs["sentences"])]}

    lines, _ = run(IFDNS(), {ReorderSentences: strip})
    assert [line for line in lines if line.startswith("No recovery")] == [CLAIMED]


@pytest.mark.parametrize(
    ("condition", "consequence", "names"),
    [
        ("it snows", "the pass shuts (According to the guide).", "the guide"),
        ("it snows (according to Ida)", "the pass shuts (according to Jo)", "Jo and Ida"),
    ],
)
def test_a_mark_on_any_proposition_is_enough(condition, consequence, names):
    logic = {"propositions": {"A": condition, "B": consequence}, "implications": ["A → B"]}
    lines, _ = run(IFDNS(), {SymbolizeFinely: {"logic": logic}})
    assert f"No recovery, no closure. [derived from a claim by {names}]" in lines
