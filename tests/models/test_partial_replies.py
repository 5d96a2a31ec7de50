"""A reply that is cut, filtered, broken off or empty is never used, and never binds a later run."""

import dspy
import pytest
from mocks import Fault, MockServer
from paper_script import CONTEXT, QUESTION, paper_script

from ifdns_dspy import IFDNS, Direct, load_lm
from ifdns_dspy.errors import ModelError

pytestmark = pytest.mark.usefixtures("own_cache")

BROKEN = [
    Fault(text=""),
    Fault(text=" \n"),
    Fault(message={"content": None, "reasoning_content": "It is 12"}),
    Fault(text="12", finish="error"),
    Fault(text="<answer>12", finish="abort"),
    Fault(text="12", finish="insufficient_system_resource"),
]


def ask(server, context="A crate holds 1250 nails.", **settings):
    with dspy.context(lm=load_lm("mock", server.url), **settings):
        return Direct()(context=context, question="How many nails are there?")


def serving(*faults):
    return MockServer(faults=[*faults, *[Fault(text="<answer>1250</answer>")] * 3])


@pytest.mark.parametrize("adapter", [None, dspy.ChatAdapter()])
@pytest.mark.parametrize("text", ["<answer>12</answer>" + " " * 30, "1250"])
def test_a_cut_reply_gives_no_answer_and_is_not_sent_again(text, adapter):
    with serving(Fault(text=text, cut=True)) as server:
        result = ask(server, adapter=adapter)
    assert (result.answer, len(server.requests)) == (None, 1)
    assert "cut off at its token limit" in result.notes[0]


@pytest.mark.parametrize("finish", ["max_tokens", "MAX_TOKENS", "max_output_tokens"])
def test_a_gateways_own_word_for_the_limit_is_a_cut_too(finish):
    with serving(Fault(text="<answer>12", finish=finish)) as server:
        cut, whole = ask(server), ask(server)
    assert (cut.answer, whole.answer) == (None, "1250")
    assert "cut off at its token limit" in cut.notes[0]


def test_a_rerun_passes_over_a_cut_reply_and_caches_the_whole_one():
    with serving(Fault(text="1250", cut=True)) as server:
        assert [ask(server).answer for _ in range(3)] == [None, "1250", "1250"]
    assert len(server.requests) == 2


def test_a_cut_revision_ends_the_feedback_and_is_named():
    server = MockServer(paper_script(), faults=[None, None, Fault(cut=True)])
    with server, dspy.context(lm=load_lm("mock", server.url, cache=False)):
        result = IFDNS()(context=CONTEXT, question=QUESTION)
    assert result.notes == ["extract: round 1 was lost: the revision was cut off at its token limit"]
    assert len(result.stages[0].rounds) == 1


@pytest.mark.parametrize("fault", BROKEN)
def test_a_broken_reply_is_asked_again_and_the_whole_one_is_cached(fault):
    with serving(fault) as server:
        assert [ask(server).answer, ask(server).answer] == ["1250", "1250"]
    assert len(server.requests) == 2


@pytest.mark.parametrize("fault", BROKEN)
def test_two_broken_replies_are_an_error_from_which_a_rerun_recovers(fault):
    with serving(fault, fault) as server:
        with pytest.raises(ModelError, match="empty|broke off") as raised:
            ask(server)
        assert (raised.value.transient, ask(server).answer, len(server.requests)) == (True, "1250", 3)


@pytest.mark.parametrize(
    "fault", [Fault(text="12", finish="content_filter"), Fault(message={"content": None, "refusal": "I can't."})]
)
def test_a_filtered_reply_is_an_error_at_once(fault):
    with serving(fault) as server:
        with pytest.raises(ModelError, match="content filter"):
            ask(server)
        assert (len(server.requests), ask(server).answer) == (1, "1250")


def test_a_rerun_recovers_from_empty_replies_that_count_no_tokens():
    empty = Fault(body={"model": "mock", "choices": [{"message": {"role": "assistant", "content": ""}}]})
    with serving(empty, empty) as server:
        with pytest.raises(ModelError, match="empty"):
            ask(server)
        assert ask(server).answer == "1250"


def test_a_reply_to_a_third_of_the_prompt_is_refused_until_the_server_has_room():
    passage = "A crate holds many long iron nails. " * 1500
    with serving(Fault(text="12", usage={"prompt_tokens": 4096})) as server:
        with pytest.raises(ModelError, match="cut the prompt to 4,096 tokens.*OLLAMA_CONTEXT_LENGTH"):
            ask(server, passage)
        assert ask(server, passage).answer == "1250"
