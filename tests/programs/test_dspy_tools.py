"""DSPy's own tools and settings work on every method, and log nothing."""

import asyncio
import json
import logging

import dspy
import pytest
from mocks import MockServer, always
from paper_script import CONTEXT, QUESTION, paper_script

from ifdns_dspy import CoT, Direct, accuracy, load_lm, signatures
from ifdns_dspy.evaluation.methods import build_program
from ifdns_dspy.pipeline.answerers import pose
from ifdns_dspy.pipeline.names import METHODS
from ifdns_dspy.pipeline.problem import Problem

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

INPUTS = {"context": CONTEXT, "question": QUESTION}
HINT = "Read the second rule again."


def reply(call):
    if "advice" in call.outputs:
        return {"discussion": "It erred.", "advice": dict.fromkeys(call.inputs["module_names"], HINT)}
    return always("true")(call)


@pytest.fixture(autouse=True)
def server(caplog):
    logger = logging.getLogger("dspy")
    logger.addHandler(caplog.handler)
    with MockServer(paper_script(default=reply)) as server, dspy.context(lm=load_lm("mock", server.url, cache=False)):
        yield server
    logger.removeHandler(caplog.handler)
    assert [record.getMessage() for record in caplog.get_records("call") if record.levelno >= logging.WARNING] == []


@pytest.fixture(params=METHODS)
def program(request):
    return build_program(request.param)


def test_evaluate_saves_its_results_and_shows_its_table(program, tmp_path):
    devset = [dspy.Example(**INPUTS, answer="true").with_inputs(*INPUTS)]
    files = {"save_as_json": str(tmp_path / "out.json"), "save_as_csv": str(tmp_path / "out.csv")}
    assert dspy.Evaluate(devset=devset, metric=accuracy, display_table=True, **files)(program).score == 100
    assert json.loads((tmp_path / "out.json").read_text())[0]["pred_answer"] == "true"


def test_refine_gets_its_hint_into_a_prompt(program, server, capsys):
    def reward(inputs, result):
        return float(HINT in server.script.calls[-1].prompt)

    with dspy.context(warn_on_type_mismatch=False):  # Refine gives its own adviser texts for numbers.
        assert dspy.Refine(program, N=2, reward_fn=reward, threshold=1)(**INPUTS).answer == "true"
    assert HINT in server.script.calls[-1].prompt
    assert capsys.readouterr().out == ""


def test_acall(program):
    assert asyncio.run(program.acall(**INPUTS)).answer == "true"


@pytest.mark.parametrize("is_async", [False, True])
def test_streamify(program, is_async):
    async def items():
        return [item async for item in dspy.streamify(program, is_async_program=is_async)(**INPUTS)]

    *chunks, result = asyncio.run(items())
    assert chunks and result.answer == "true"


def test_a_listener_hears_one_field():
    listener = dspy.streaming.StreamListener("reasoning")
    *chunks, _ = dspy.streamify(CoT(), stream_listeners=[listener], async_streaming=False)(**INPUTS)
    assert "".join(chunk.chunk for chunk in chunks).strip() == "It follows."


def test_a_predictors_own_acall_keeps_its_presets(server):
    predict, inputs = Direct().predict, pose(Problem.of(**INPUTS))
    predict(**inputs)
    asyncio.run(predict.acall(**inputs))
    assert server.script.calls[0].messages == server.script.calls[1].messages
    assert len(server.script.calls[1].messages) > 2


def test_a_configured_adapter_writes_every_prompt(program, server):
    with dspy.context(adapter=dspy.JSONAdapter()):
        assert program(**INPUTS).answer == "true"
    assert all(call.wants_json for call in server.script.calls)


def test_calls_reach_the_models_history():
    Direct()(**INPUTS)
    assert len(dspy.settings.lm.history) == 1


def test_every_signature_can_be_imported_from_one_place(program):
    assert all(getattr(signatures, each.signature.__name__) is each.signature for each in program.predictors())
