"""DSPy's optimizers, called as their manual shows, reach the predictors that they can, and the result can be saved."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import dspy
import pytest
from mocks import Script, always, scripted_lm
from paper_script import CONTEXT, QUESTION, paper_script
from translator_script import PLANTED, translator_script

from ifdns_dspy import IFDNS, CheckedIFDNS, CoT, Direct, LoT, accuracy, accuracy_with_feedback
from ifdns_dspy.compiling import optimize
from ifdns_dspy.errors import InputError
from ifdns_dspy.evaluation.methods import build_program
from ifdns_dspy.paper.symbolize import SymbolizeFinely

ADVICE = "Mind the negations."


@dataclass
class Case:
    """A program, and a script under which it calls every predictor and answers "true" to `questions` on `context`.

    `script(default)` takes the reply to all other prompts: the answerer's and the optimizer's own.
    """

    build: Callable[[], dspy.Module]
    script: Callable[[Callable], Script]
    context: str
    questions: list[str]

    def rows(self, count):
        """`count` rows for each question."""
        inputs = [{"context": self.context + " " * n, "question": q} for n in range(count) for q in self.questions]
        return [dspy.Example(**row, answer="true").with_inputs(*row) for row in inputs]


def cat_script(default):
    """The statement is proved after a revision, and the question is left to the answerer."""

    def translate(inputs):
        ask = "ask Purrs(tom)" if inputs["question"].startswith("Tom purrs.") else "ask Purrs(tom"
        return f"1: ∀x (Cat(x) → Purrs(x))\n2: Dog(tom)\n{ask}"

    script = translator_script(translate, {"Dog(tom)": "Tom is a cat"}, changes=["L2 2: Cat(tom)"])
    script.default = default
    return script


CATS = ("Cats purr. Tom is a cat.", ["Tom purrs.", "Is Tom content?"])
CASES = {
    "ifdns": Case(lambda: IFDNS(rounds=1), lambda default: paper_script(default=default), CONTEXT, [QUESTION]),
    "checked": Case(lambda: CheckedIFDNS(granularity="passage"), cat_script, *CATS),
}


@pytest.fixture(params=CASES)
def case(request):
    return CASES[request.param]


def prompts(case, program):
    """What the program sends, by the name of the predictor that sends it."""
    script = case.script(always("true"))
    with dspy.context(lm=scripted_lm(script), trace=[]):
        for question in case.questions:
            program(context=case.context, question=question)
        names = {id(predictor): name for name, predictor in program.named_predictors()}
        callers = [names[id(predictor)] for predictor, _, _ in dspy.settings.trace]
    sent = {}
    calls = [call for call in script.calls if call.inputs.get("text") not in PLANTED]
    for name, call in zip(callers, calls, strict=True):
        sent.setdefault(name, []).append(call.messages)
    return sent


def changed(case, compiled, tmp_path):
    """The predictors whose prompts compiling changed. Presets must survive, and a saved copy must send the same."""
    before, after = prompts(case, case.build()), prompts(case, compiled)
    for name, calls in before.items():
        presets = set(calls[0][1:-1])
        assert presets <= set(after[name][0]), f"{name} lost its presets"
    compiled.save(tmp_path / "program.json")
    restored = case.build()
    restored.load(tmp_path / "program.json")
    assert prompts(case, restored) == after
    return {name for name in before if before[name] != after[name]}


def everyone(case):
    return {name for name, _ in case.build().named_predictors()}


def student(case, is_taught):
    """A model that answers rightly only when `is_taught` by the prompts of this run, and that proposes `ADVICE`."""

    def reply(call):
        if "answer" not in call.outputs:
            return dict.fromkeys(call.outputs, ADVICE)
        return always("true" if is_taught(script.calls) else "false")(call)

    script = case.script(reply)
    return scripted_lm(script)


def test_labeled_few_shot_reaches_the_answerer_only(case, tmp_path):
    compiled = dspy.LabeledFewShot(k=2).compile(case.build(), trainset=case.rows(3))
    assert changed(case, compiled, tmp_path) == {"answerer.predict"}


def test_bootstrap_few_shot_reaches_every_predictor(case, tmp_path):
    with dspy.context(lm=scripted_lm(case.script(always("true")))):
        compiled = dspy.BootstrapFewShot(metric=accuracy).compile(case.build(), trainset=case.rows(2))
    assert changed(case, compiled, tmp_path) == everyone(case)


def has_seen_its_own_work(calls):
    """Whether the answerer's prompt has a bootstrapped demo, which alone holds the scripted reasoning."""
    return "It follows." in calls[-1].prompt


def test_random_search_reaches_every_predictor(case, tmp_path):
    teacher = {"lm": scripted_lm(case.script(always("true")))}
    optimizer = dspy.BootstrapFewShotWithRandomSearch(
        metric=accuracy, teacher_settings=teacher, num_candidate_programs=1, num_threads=1
    )
    with dspy.context(lm=student(case, has_seen_its_own_work)):
        compiled = optimizer.compile(case.build(), trainset=case.rows(2))
    assert changed(case, compiled, tmp_path) == everyone(case)


def test_mipro_reaches_every_predictor(case, tmp_path):
    teacher = {"lm": scripted_lm(case.script(always("true")))}

    def all_are_changed(calls):
        latest = {call.name: call.messages[:-1] for call in calls}
        return not any(messages[:-1] in latest.values() for messages in plain)

    plain = [messages for calls in prompts(case, case.build()).values() for messages in calls]
    with dspy.context(lm=student(case, all_are_changed)):
        optimizer = dspy.MIPROv2(metric=accuracy, auto=None, num_candidates=6, teacher_settings=teacher, num_threads=1)
        rows = {"trainset": case.rows(3), "valset": case.rows(1)}
        compiled = optimizer.compile(case.build(), **rows, num_trials=8, minibatch=False)
    assert changed(case, compiled, tmp_path) == everyone(case)
    assert any(ADVICE in predictor.signature.instructions for predictor in compiled.predictors())


def test_gepa_rewrites_every_predictors_instructions(case, tmp_path):
    lm = student(case, lambda calls: ADVICE in calls[-1].prompt)
    optimizer = dspy.GEPA(
        metric=accuracy_with_feedback, max_metric_calls=10, reflection_lm=lm, component_selector="all", num_threads=1
    )
    with dspy.context(lm=lm):
        compiled = optimizer.compile(case.build(), trainset=case.rows(3), valset=case.rows(1))
    assert changed(case, compiled, tmp_path) == everyone(case)
    assert {name for name, each in compiled.named_predictors() if ADVICE in each.signature.instructions} == everyone(
        case
    )


def test_a_stage_without_feedback_shows_an_optimizer_no_critic():
    assert [name for name, _ in LoT().named_predictors() if "feedback" in name] == []


@pytest.mark.parametrize("optimizer", ["gepa", "mipro"])
def test_a_search_rewrites_only_the_predictors_that_run(optimizer, monkeypatch):
    """With nothing derived there is no wording, and with full marks no revision."""
    monkeypatch.setitem(dspy.teleprompt.mipro_optimizer_v2.AUTO_RUN_SETTINGS, "light", {"n": 4, "val_size": 4})
    monkeypatch.setitem(dspy.teleprompt.gepa.gepa.AUTO_RUN_SETTINGS, "light", {"n": 1})
    nothing = {SymbolizeFinely: {"logic": {"propositions": {"A": "it rains"}, "implications": []}}}
    case = replace(CASES["ifdns"], script=lambda default: paper_script(nothing, default))
    lm = student(case, lambda calls: ADVICE in calls[-1].prompt)
    rows = [
        row.copy(context=f"{CONTEXT} Day {day}.").with_inputs("context", "question")
        for day, row in enumerate(case.rows(4))
    ]
    with dspy.context(lm=lm):
        compiled = optimize(IFDNS(rounds=1, stop_early=True), rows, optimizer)
    assert ADVICE in compiled.answerer.predict.signature.instructions
    proposals = [call.prompt for call in lm.engine.script.calls if "answer" not in call.outputs and call.name is None]
    assert proposals and not any("Revise the causal statements" in prompt[-3000:] for prompt in proposals)
    assert compiled.verbalize.predict.dump_state() == IFDNS().verbalize.predict.dump_state()


def test_a_compiled_answerer_keeps_its_demos_inside_a_saved_pipeline(tmp_path):
    answerer = dspy.LabeledFewShot(k=1).compile(CoT(), trainset=CASES["ifdns"].rows(1))
    IFDNS(answerer).save(tmp_path / "program.json")
    assert len(build_program("ifdns", program=tmp_path / "program.json").answerer.predict.demos) == 1


@pytest.mark.parametrize(
    ("saved", "method", "settings"),
    [(IFDNS, "lot", {}), (LoT, "ifdns", {}), (IFDNS, "ifdns", {"fine_grained": False}), (Direct, "cot", {})],
)
def test_a_program_compiled_for_other_signatures_is_refused(saved, method, settings, tmp_path):
    saved().save(tmp_path / "program.json")
    with pytest.raises(InputError, match="compiled for other Signatures"):
        build_program(method, program=tmp_path / "program.json", **settings)
