import re
from types import SimpleNamespace

import dspy
import pytest
from mocks import Fault, MockServer

from ifdns_dspy import IFDNS, CoT, LogicLM, LoT, load_lm
from ifdns_dspy.errors import ModelError
from ifdns_dspy.models.adapters import TaggedAdapter
from ifdns_dspy.pipeline.answerers import AnswerStepByStep

PREDICTORS = {p.signature.__name__: p for program in (IFDNS(), LoT(), LogicLM()) for p in program.predictors()}


def unbounded(schema):
    """The texts and lists in `schema` that could go on for ever."""
    limits = {"string": {"maxLength", "pattern", "enum"}, "array": {"maxItems"}}
    if schema.get("type") in limits and not limits[schema["type"]] & schema.keys():
        yield schema
    for part in [*schema.get("properties", {}).values(), *([schema["items"]] if "items" in schema else [])]:
        yield from unbounded(part)


def first_inputs(predictor):
    return {name: predictor.presets[0][name] for name in predictor.signature.input_fields}


@pytest.mark.parametrize("name", PREDICTORS)
def test_each_demo_reads_back_as_it_was_written(name):
    signature, demo = PREDICTORS[name].signature, PREDICTORS[name].presets[0]
    prompt = TaggedAdapter().format(signature, [demo], first_inputs(PREDICTORS[name]))
    assert TaggedAdapter().parse(signature, prompt.messages[1].text) == {
        key: demo[key] for key in signature.output_fields
    }
    shown, asked = (set(re.findall(r"<(\w+)", text)) for text in (prompt.messages[1].text, prompt.messages[2].text))
    assert shown <= asked


def schema_sent(predictor, weights, size, monkeypatch):
    bodies = []

    def complete(body):
        bodies.append(body)
        return {"error": {"type": "stop", "message": "seen"}}

    with weights.open("wb") as file:
        file.write(b"GGUF")
        file.truncate(size)
    lm = load_lm(f"local/{weights}", cache=False)
    monkeypatch.setattr(lm.engine.runtime.__class__, "_server", SimpleNamespace(handle_chat_completions=complete))
    with pytest.raises(ModelError, match="seen"):
        predictor(**first_inputs(predictor), lm=lm)
    return bodies[0]["json_schema"]


@pytest.mark.parametrize("name", PREDICTORS)
def test_small_weights_get_a_schema_that_bounds_every_text_and_list(name, tmp_path, monkeypatch):
    schema = schema_sent(PREDICTORS[name], tmp_path / "any-name.gguf", 1000, monkeypatch)
    assert list(schema["properties"]) == list(PREDICTORS[name].signature.output_fields)
    assert list(unbounded(schema)) == []


def test_larger_weights_are_not_capped_whatever_their_name(tmp_path, monkeypatch):
    monkeypatch.setattr("ifdns_dspy.models.kinds.SMALL_WEIGHTS_BYTES", 1000)
    schema = schema_sent(PREDICTORS["CritiqueLogic"], tmp_path / "SmolLM3.gguf", 1000, monkeypatch)
    assert list(unbounded(schema)) == [schema["properties"]["feedback"]]


FORMULAS = ["age(x) < 18 → Minor(x)", "[A] & B -> C"]


@pytest.mark.parametrize(
    "reply",
    [
        "<formulas>\n<item>age(x) < 18 → Minor(x)</item>\n<item>[A] & B -> C</item>\n</formulas>",
        "<formulas>\nage(x) < 18 → Minor(x)\n[A] & B -> C\n</formulas>",
        "<formulas>\n1. age(x) < 18 → Minor(x)\n\n2. [A] & B -> C\n</formulas>",
        "<formulas><item>age(x) &lt; 18 → Minor(x)</item><item>[A] &amp; B -&gt; C</item></formulas>",
        "As 17 < 18, the <formulas> are:\n<formulas>age(x) < 18 → Minor(x)\n[A] & B -> C</formulas> and 1 < 2.",
        "<formulas>\n<item>age(x) < 18 → Minor(x)\n<item>[A] & B -> C",
        "<Formulas>\nage(x) < 18 → Minor(x)\n[A] & B -> C\n</FORMULAS>",
        "<formulas><item><![CDATA[age(x) < 18 → Minor(x)]]></item><item><![CDATA[[A] & B -> C]]></item></formulas>",
        "```xml\n<formulas>\nage(x) < 18 → Minor(x)\n[A] & B -> C\n```",
        '<formulas>["age(x) < 18 → Minor(x)", "[A] & B -> C"]</formulas>',
    ],
    ids=["right", "no items", "numbered", "escaped", "in prose", "not closed", "capitals", "CDATA", "fenced", "JSON"],
)
def test_formulas_survive_slightly_wrong_tags(reply):
    assert TaggedAdapter().parse(dspy.Signature("text -> formulas: list[str]"), reply) == {"formulas": FORMULAS}


@pytest.mark.parametrize("symbol", ['<entry key="A">x &lt; 1</entry>', "<A>x < 1</A>"])
@pytest.mark.parametrize("end", ["</implications></logic>", "</logic>", ""])
def test_a_list_inside_a_record_survives_them_too(symbol, end):
    reply = f"<logic><propositions>{symbol}</propositions><implications>\nA → B\nB → C\n{end}"
    logic = TaggedAdapter().parse(PREDICTORS["SymbolizeFinely"].signature, reply)["logic"]
    assert (logic.propositions, logic.implications) == ({"A": "x < 1"}, ["A → B", "B → C"])


def test_a_text_keeps_its_lines_and_signs():
    program = "a < b & c\n  @clause <1>\nP → Q"
    for reply in (f"<program>\n{program}\n</program>", f"<program>\n```logic\n{program}\n```", program):
        assert TaggedAdapter().parse(dspy.Signature("text -> program"), reply) == {"program": program}


@pytest.mark.parametrize(
    "scores", ["5 4 5 5 3", "Clarity: 3/5\nrelevance=5, consistency 5, faithfulness 4, completeness 5"]
)
def test_scores_take_one_line_with_or_without_their_names(scores):
    signature = PREDICTORS["CritiqueLogic"].signature
    parsed = TaggedAdapter().parse(signature, f"<scores>{scores}</scores><feedback>Fine.</feedback>")
    assert list(parsed["scores"].model_dump().values()) == [5, 4, 5, 5, 3]
    assert "clarity N (N from 1 to 5)" in TaggedAdapter().user_message_output_requirements(signature)


def test_reasoning_may_run_untagged_up_to_the_answer():
    parsed = TaggedAdapter().parse(AnswerStepByStep, "Since 3 < 4, it is B.\n<answer>B</answer>")
    assert parsed == {"reasoning": "Since 3 < 4, it is B.", "answer": "B"}


@pytest.mark.parametrize(
    "reply",
    ["<answer>A</answer> or <answer>B</answer>", "<reasoning>It is B.</reasoning>", "<think>Is it <answer>B</answer>?"],
)
def test_two_answers_or_none_are_not_read_as_one(reply):
    with pytest.raises(dspy.AdapterParseError):
        TaggedAdapter().parse(AnswerStepByStep, reply)


@pytest.mark.parametrize(
    ("start", "end"),
    [
        ("<think>", "</think>"),
        ("<thinking>", "</thinking>"),
        ("[THINK]", "[/THINK]"),
        ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"),
    ],
)
def test_an_answer_tried_out_while_thinking_is_not_the_answer(start, end):
    thinking = f"{start}Perhaps <answer>A</answer>."
    assert TaggedAdapter().parse(AnswerStepByStep, f"{thinking}{end}<answer>B</answer>")["answer"] == "B"
    with pytest.raises(dspy.AdapterParseError):
        TaggedAdapter().parse(AnswerStepByStep, thinking)


def test_a_field_may_be_called_thinking():
    parsed = TaggedAdapter().parse(
        dspy.Signature("q -> thinking, answer"), "<thinking>Hm.</thinking><answer>B</answer>"
    )
    assert parsed == {"thinking": "Hm.", "answer": "B"}


def test_a_served_model_that_cannot_keep_to_tags_is_asked_again_under_a_schema():
    with MockServer(faults=[Fault(text="Wet, I think.")]) as server, dspy.context(lm=load_lm("m", server.url, False)):
        result = CoT()(context="It rains.", question="Is it wet?")
    assert (result.answer, result.usage["calls"]) == ("true", 2)
    assert server.requests[1]["response_format"]["type"] == "json_schema"


def test_a_served_model_first_gets_no_schema():
    with MockServer() as server, dspy.context(lm=load_lm("large", server.url, cache=False)):
        CoT()(context="It rains.", question="Is it wet?")
    assert "response_format" not in server.requests[0]
