import asyncio

import dspy
import pytest
from mocks import MockServer, Script, always, scripted_lm

from ifdns_dspy import CoT, CoTSC, Direct, load_lm
from ifdns_dspy.models.usage import metered, probing
from ifdns_dspy.pipeline.answerers import AnswerDirectly, AnswerStepByStep
from ifdns_dspy.pipeline.answers import read_answer
from ifdns_dspy.pipeline.problem import Problem

CHOICE = Problem.of("", "Which?", ["A red hat.", "Two coats.", "Neither."])
THREE_WAY = Problem.of("", "Is it wet?")
TWO_WAY = Problem.of("", "Is it wet?", answer_kind="two-way")
NUMBER = Problem.of("", "How much is it?")


@pytest.mark.parametrize(
    ("problem", "expected", "replies"),
    [
        (CHOICE, "A", ["A", "(A)", "a.", "**A**", "A) A red hat.", "The answer is A.", "a red hat", "Option A"]),
        (CHOICE, "B", ["B: because it rains", "Answer: [b]", r"\boxed{B}", "Two coats."]),
        (CHOICE, None, ["", "D", "A or B", "A) or B)", "A, B", "A) Two coats.", "A coat", "I cannot say.", "e.g. B"]),
        (THREE_WAY, "true", ["True", "yes", "TRUE.", "Yes, it is.", '"true"', "(true)"]),
        (THREE_WAY, "false", ["No.", "false (it is dry)", "The answer is: False"]),
        (THREE_WAY, "unknown", ["Unknown", "uncertain", "Cannot be determined."]),
        (THREE_WAY, None, ["not true", "true or false", "True, or else false", "No conclusion follows", "A", "No-one"]),
        (TWO_WAY, None, ["unknown"]),
        (NUMBER, "1200", ["$1,200", "1200.00", "1,200 jars.", "The answer is 1200."]),
        (NUMBER, "-0.5", ["-.5", "-$0.50", "−1/2"]),
        (NUMBER, "0", ["0", "0.0"]),
        (NUMBER, None, ["", "many", "3 or 4", "1,20", "1.2 million", "1/0", "2 + 2", "not 5", "5k"]),
    ],
)
def test_answers_are_read_tolerantly_but_never_guessed(problem, expected, replies):
    assert {reply: read_answer(reply, problem) for reply in replies} == dict.fromkeys(replies, expected)


def run(program, replies, problem=CHOICE):
    script = Script(replies)
    with dspy.context(lm=scripted_lm(script)):
        return program(**problem.inputs()), script


def test_direct_is_one_greedy_call_and_proves_nothing():
    result, script = run(Direct(), {AnswerDirectly: {"answer": "(b)"}})
    assert (result.answer, result.basis, result.verdict, result.proof) == ("B", "model", None, [])
    assert [call.temperature for call in script.calls] == [0]
    assert script.calls[0].inputs["choices"] == {"A": "A red hat.", "B": "Two coats.", "C": "Neither."}


def test_a_probes_calls_are_counted_apart():
    with dspy.context(lm=scripted_lm()), metered() as usage:
        with probing():
            probe = Direct()(context="It rains.", question="Is it wet?").usage
        Direct()(context="It snows.", question="Is it cold?")
    assert (usage["calls"], usage["probe_calls"]) == (1, 1)
    assert usage["probe_tokens"] == probe["input_tokens"] + probe["output_tokens"]


def test_cot_keeps_its_reasoning():
    result, _ = run(CoT(), {AnswerStepByStep: {"reasoning": "3 * 4", "answer": "$12"}}, NUMBER)
    assert (result.answer, result.reasoning) == ("12", "3 * 4")


@pytest.mark.parametrize(("reply", "answer"), [("B", "B"), ("I'd rather not.", None), ("<reasoning>\nB) is", None)])
def test_a_reply_without_its_tags(reply, answer):
    result, _ = run(CoT(), {AnswerStepByStep: reply})
    assert (result.answer, bool(result.notes)) == (answer, answer is None)


@pytest.mark.parametrize(("samples", "winner"), [("BAAAA", "A"), ("??CAB", "C"), ("???AA", "A"), ("?????", None)])
def test_self_consistency_counts_the_readable_votes(samples, winner):
    result, script = run(CoTSC(), {AnswerStepByStep: [{"reasoning": "so", "answer": vote} for vote in samples]})
    assert result.answer == winner
    assert len(result.notes) == samples.count("?")
    assert [call.temperature for call in script.calls] == [1.0] * 5


def test_the_semantics_reaches_the_prompt():
    _, script = run(CoT(), {}, Problem.of("", "Is it wet?", semantics="closed-world", answer_kind="two-way"))
    assert list(script.calls[0].inputs["choices"]) == ["true", "false"]
    assert "cannot be derived" in script.calls[0].inputs["choices"]["false"]


def test_acall_through_a_server():
    with MockServer(Script(default=always("No."))) as server, dspy.context(lm=load_lm("mock", server.url, False)):
        result = asyncio.run(CoT().acall(**THREE_WAY.inputs()))
    assert (result.answer, result.usage["calls"]) == ("false", 1)
