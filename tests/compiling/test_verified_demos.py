import dspy
import pytest
from mocks import Script, scripted_lm
from translator_script import from_table, translator_script

from ifdns_dspy import CheckedIFDNS, CoT, accuracy, load_dataset, load_lm
from ifdns_dspy.checked.demos import MAX_DEMO_CHARACTERS, MAX_DEMOS_SHOWN
from ifdns_dspy.checked.notation import program_lines
from ifdns_dspy.checked.translator import Translate
from ifdns_dspy.compiling import VerifiedDemos
from ifdns_dspy.errors import InputError
from ifdns_dspy.models import DEFAULT_MODEL

FORMULAS = {"All cats purr.": "∀x (Cat(x) → Purrs(x))", "Tom is a cat.": "Cat(tom)", "Tom purrs.": "Purrs(tom)"}
CHATTY = {"Omar has felt tired all week, as you know.": "Tired(omar)", "Omar is tired.": "Tired(omar)"}
ALIKE = {"context": "Ines has felt ill all week, as you know.", "question": "Ines is ill."}


def row(answer="true", context="All cats purr. Tom is a cat.", question="Tom purrs.", **fields):
    return dspy.Example(context=context, question=question, answer=answer, **fields).with_inputs("context", "question")


def programs(compiled):
    return [demo["program"] for demo in compiled.symbolize.translator.translate.compiled_demos()]


@pytest.mark.parametrize(
    "optimizer", [VerifiedDemos(), dspy.BootstrapFewShot(metric=accuracy)], ids=["verified", "bootstrap"]
)
@pytest.mark.parametrize(
    ("example", "is_kept"),
    [(row(), True), (row("false"), False), (row("unknown", context="All cats purr."), False)],
    ids=["proved", "wrong", "unknown"],
)
def test_only_the_revised_translation_of_a_proof_of_the_gold_answer_is_kept(optimizer, example, is_kept):
    student = CheckedIFDNS(granularity="passage")
    first = from_table(FORMULAS | {"All cats purr.": "∀x (Cat(x"})
    with dspy.context(lm=scripted_lm(translator_script(first, changes=[f"L1 1: {FORMULAS['All cats purr.']}"]))):
        kept = programs(optimizer.compile(student, trainset=[example]))
    assert kept == (["1: ∀x (Cat(x) → Purrs(x))\n2: Cat(tom)\nask Purrs(tom)"] if is_kept else [])
    assert programs(student) == []


def test_the_readers_proofs_become_demos_for_a_model():
    assert programs(VerifiedDemos().compile(CheckedIFDNS(), trainset=[row()])) == [
        "1: ∀x (Cat(x) → Purrs(x))\n2: Cat(tom)\nask Purrs(tom)"
    ]


def test_a_teachers_formulas_teach_the_reader_a_wording():
    student, teacher = Script(), scripted_lm(translator_script(from_table(CHATTY)))
    with dspy.context(lm=scripted_lm(student)):
        compiled = VerifiedDemos(teacher_settings={"lm": teacher}).compile(
            CheckedIFDNS(), trainset=[row("true", *CHATTY)]
        )
        result = compiled(**ALIKE)
    assert (result.answer, result.translator, student.calls) == ("true", "reader", [])


@pytest.mark.parametrize("optimizer", [VerifiedDemos(), dspy.LabeledFewShot()], ids=["verified", "labeled"])
def test_gold_formulas_teach_a_wording_that_is_saved_with_the_program(optimizer, tmp_path):
    optimizer.compile(CheckedIFDNS(), trainset=[row("true", *CHATTY, formulas=CHATTY)]).save(tmp_path / "program.json")
    program = CheckedIFDNS()
    assert program(**ALIKE).answer is None
    program.load(tmp_path / "program.json")
    assert program(**ALIKE).answer == "true"


@pytest.mark.parametrize("optimizer", [VerifiedDemos(), dspy.LabeledFewShot(k=60)], ids=["verified", "labeled"])
def test_gold_formulas_reach_the_prompt_which_stays_bounded(optimizer):
    script = translator_script(from_table(FORMULAS))
    compiled = optimizer.compile(CheckedIFDNS(granularity="passage"), trainset=load_dataset("synthetic", limit=60))
    with dspy.context(lm=scripted_lm(script)):
        for program in (CheckedIFDNS(granularity="passage"), compiled):
            program(**row().inputs())
    before, after = script.to(Translate)
    assert len(after.messages) == len(before.messages) + 2 * MAX_DEMOS_SHOWN
    assert len(after.prompt) - len(before.prompt) < MAX_DEMO_CHARACTERS


def test_a_gold_formula_that_does_not_parse_is_left_out():
    compiled = VerifiedDemos().compile(CheckedIFDNS(), trainset=[row(formulas=FORMULAS | {"Rex barks.": "Barks(rex"})])
    assert "Rex" not in str(compiled.symbolize.translator.translate.demos)


def test_another_method_is_refused():
    with pytest.raises(InputError, match="for the method checked"):
        VerifiedDemos().compile(CoT(), trainset=[row()])


def compiled_with(lm, trainset, granularity="passage"):
    with dspy.context(lm=lm):
        student = CheckedIFDNS(granularity=granularity)
        return VerifiedDemos().compile(student, trainset=trainset, teacher=CheckedIFDNS(granularity="sentence"))


def test_a_local_model_is_shown_the_same_demos_for_every_question():
    compiled = compiled_with(load_lm(DEFAULT_MODEL), load_dataset("synthetic", limit=30))
    first, *others = (
        compiled.symbolize.translator.translate.choose_demos({"text": example.context, "question": "Tom purrs."})
        for example in load_dataset("synthetic", limit=10, seed=1)
    )
    assert len(first) == 1 + MAX_DEMOS_SHOWN
    assert others == [first] * 9


def test_a_local_models_demos_quote_their_clauses_and_mean_the_same():
    (quoted,) = programs(compiled_with(load_lm(DEFAULT_MODEL), [row()]))
    (plain,) = programs(compiled_with(scripted_lm(Script()), [row()]))
    assert quoted.splitlines()[::2] == ["# [1] All cats purr.", "# [2] Tom is a cat.", "# question: Tom purrs."]
    assert program_lines(quoted) == tuple(plain.splitlines())


def test_the_default_model_that_auto_never_calls_does_not_shape_the_demos(monkeypatch):
    monkeypatch.delenv("IFDNS_MODEL", raising=False)
    (program,) = programs(compiled_with(load_lm(), [row()], "auto"))
    assert "#" not in program


def test_a_demo_puts_its_question_as_the_translator_will_get_it():
    example = row(semantics="open-world").with_inputs("context", "question", "semantics")
    script = translator_script(from_table(FORMULAS))
    compiled = compiled_with(scripted_lm(script), [example])
    with dspy.context(lm=scripted_lm(script), trace=[]):
        compiled(**example.inputs())
        _, inputs, _ = dspy.settings.trace[0]
    (demo,) = compiled.symbolize.translator.translate.demos
    assert demo["question"] == inputs["question"] != example.question
