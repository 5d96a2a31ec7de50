import pytest

from ifdns_dspy.explorer import Explorer

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def explorer():
    return Explorer("All cats purr. Tom is a cat.", "Tom purrs.")


def test_editing_the_passage_changes_the_answer_and_the_formulas(explorer):
    assert "Answer: true" in explorer.view.value
    explorer.passage.value = "No cats purr. Tom is a cat."
    assert "Answer: false" in explorer.view.value
    assert explorer.formulas["1"].value == "∀x (Cat(x) → ¬Purrs(x))"


@pytest.mark.parametrize(
    ("label", "formula", "shown"),
    [
        ("1", "∀x (Cat(x) → ¬Purrs(x))", "Answer: false"),
        ("1", "", "Answer: unknown"),
        ("2", "Cat(tom", "formula 2, column 8"),
        ("Q", "", "the question needs a formula"),
    ],
)
def test_editing_a_formula_asks_only_the_prover(explorer, label, formula, shown):
    explorer.program = None
    explorer.formulas[label].value = formula
    assert shown in explorer.view.value
    assert "All cats purr." not in explorer.view.value


def test_bad_input_is_named_and_the_old_answer_goes(explorer):
    explorer.question.value = " "
    assert "question" in explorer.view.value
    assert "Answer" not in explorer.view.value


def test_markup_stays_text(explorer):
    explorer.passage.value = f"All cats purr. Tom is a cat. Tom likes `{MARKUP}`."
    pages = [row.value for row in explorer.children[2].children[::2]] + [explorer.view.value]
    explorer.formulas["2"].value = f'"{MARKUP}"(tom)'
    pages.append(explorer.view.value)
    explorer.formulas["2"].value = MARKUP
    pages.append(explorer.view.value)
    assert "&lt;img" in pages[2]
    assert not [page for page in pages if "<img" in page]
