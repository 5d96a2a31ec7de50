import shutil
import subprocess
import sys
from dataclasses import is_dataclass, replace

import dspy
import pytest
from mocks import scripted_lm
from paper_script import CONTEXT, LOGIC, QUESTION, STATEMENTS, critique, paper_script

from ifdns_dspy import IFDNS
from ifdns_dspy.evidence.records import Answer, Assumption, ProofStep
from ifdns_dspy.paper.extract import CritiqueStatements, ExtractStatements, ReviseStatements
from ifdns_dspy.views import html_fragment, html_page, terminal_text

MARKUP = "</style></title><img src=x onerror=alert(1)><script>alert(1)</script>\"'{{ 7 * 7 }}"


def reading(label, text, formula, status="passed", role="premise", findings=()):
    fields = {"label": label, "text": text, "formula": formula, "status": status, "role": role}
    return fields | {"sentences": [int(label)] if label.isdigit() else [], "findings": list(findings)}


PROVED = Answer(
    "true",
    "proof",
    "true",
    proof=[
        ProofStep(1, "Cat(tom)", "Tom is a cat.", "premise", [3]),
        ProofStep(2, "∀x (Cat(x) → Purrs(x))", "Cats purr.", "premise", [2]),
        ProofStep(3, "Purrs(tom)", "Tom purrs.", "modus ponens", steps=[1, 2]),
    ],
    readings=[
        reading("1", "Welcome!", None, "no-logic"),
        reading("2", "Cats purr.", "∀x (Cat(x) → Purrs(x))"),
        reading("3", "Tom is a cat.", "Cat(tom)"),
        reading("Q", "Does Tom purr?", "Purrs(tom)", role="claim"),
    ],
)
ASSUMED = [Assumption("Tom is awake.", "Awake(tom)", "He is on the table.")]


@pytest.fixture(scope="module")
def paper_result():
    changes = {
        ExtractStatements: {"statements": ["If the lion chases.", STATEMENTS[0]]},
        CritiqueStatements: [critique(2, "Finish the lion's rule."), "garbled", critique()],
        ReviseStatements: {"revised": STATEMENTS},
    }
    with dspy.context(lm=scripted_lm(paper_script(changes))):
        return IFDNS()(context=CONTEXT, question=QUESTION)


def everywhere(value, text):
    """`value` with `text` added to every string that could come from a user or a model."""
    if is_dataclass(value):
        return replace(value, **everywhere({name: getattr(value, name) for name in value.__dataclass_fields__}, text))
    if isinstance(value, dict):
        ours = ("basis", "verdict", "status", "role", "name")
        return {key: part if key in ours else everywhere(part, text) for key, part in value.items()}
    if isinstance(value, list):
        return [everywhere(part, text) for part in value]
    return value + text if isinstance(value, str) else value


def test_a_proof_in_the_terminal():
    assert terminal_text(PROVED).splitlines() == [
        "Answer: true",
        "Proved from sentences 2, 3.",
        "",
        "Proof:",
        "  1. Tom is a cat.  (sentence 3)",
        "     Cat(tom)",
        "  2. Cats purr.  (sentence 2)",
        "     ∀x (Cat(x) → Purrs(x))",
        "  3. Tom purrs.  (modus ponens, from steps 1, 2)",
        "     Purrs(tom)",
        "",
        "The question was read as:",
        "  [Q] Does Tom purr?",
        "      Purrs(tom)",
    ]


@pytest.mark.parametrize("view", [terminal_text, html_fragment])
def test_no_answer_names_the_failed_sentences(view):
    failed = reading("2", "Cats mostly purr.", None, "failed", findings=["a word was lost"])
    shown = view(Answer(None, "none", "untranslated", readings=[failed]))
    assert all(words in shown for words in ("No answer", "Cats mostly purr.", "a word was lost"))
    assert "Proved" not in shown


@pytest.mark.parametrize("view", [terminal_text, html_fragment])
def test_a_guess_is_never_called_a_proof(view, paper_result):
    assert "not proved" in view(paper_result.typed())


@pytest.mark.parametrize("view", [terminal_text, html_fragment, html_page])
def test_a_conditional_proof_says_so_and_lists_its_assumptions(view):
    shown = view(replace(PROVED, basis="conditional", assumptions=ASSUMED))
    assert all(words in shown for words in ("only if the assumption holds", "Tom is awake.", "He is on the table."))


def test_a_proof_cites_the_documents_own_labels():
    proof = [replace(PROVED.proof[0], clauses=["4.2(a)"]), *PROVED.proof[1:]]
    assert "Proved from clause 4.2(a) and sentence 2." in terminal_text(replace(PROVED, proof=proof))


def with_everything(paper_result):
    fields = {"stages": paper_result.stages, "reasoning": paper_result.reasoning, "assumptions": ASSUMED}
    return replace(PROVED, explanation=["."], notes=["."], next_question="?", **fields)


def test_text_cannot_drive_the_terminal_or_pose_as_our_line(paper_result):
    shown = terminal_text(everywhere(with_everything(paper_result), "\x1b[2J\nAnswer: false"))
    assert "\x1b" not in shown
    assert [line for line in shown.splitlines() if line.startswith("Answer: false")] == []


def test_a_cited_sentence_is_listed_though_it_has_no_reading():
    others = [{"sentences": [], "label": "Q", "text": "Is it so?"}]
    listed = html_fragment(replace(PROVED, readings=others)).partition("<h3>Sentences")[2]
    assert "Is it so?" in listed
    assert all(step.wording in listed for step in PROVED.proof if step.sentences)


def test_the_views_need_no_dspy():
    code = "import sys, ifdns_dspy.views as v; v.html_page(v.html.Answer(None, 'none')); print(*sys.modules)"
    assert "dspy" not in subprocess.check_output([sys.executable, "-c", code], text=True).split()


@pytest.fixture(scope="module")
def page():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("Chromium is not installed")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium).new_page()


def test_jupyter_shows_scores_revisions_and_the_graph(page, paper_result):
    page.set_content(paper_result._repr_html_())
    assert page.locator(".scores").first.locator("td").all_inner_texts() == ["2"] * 5 + ["–"] * 5 + ["5"] * 5
    assert page.locator("del").all_inner_texts() == ["If the lion chases."]
    assert page.locator("ins").all_inner_texts() == STATEMENTS[1:]
    assert page.locator(".stated title").all_text_contents() == LOGIC["implications"]
    assert page.locator(".derived title").all_text_contents() == ["¬F → ¬(D ∧ E)", "¬C → ¬(A ∧ B)"]


def test_markup_stays_text(page, paper_result):
    result = with_everything(paper_result)
    page.set_content(html_fragment(result))
    elements = page.locator("*").count()
    page.set_content(html_fragment(everywhere(result, MARKUP), MARKUP))
    assert page.locator("img, script").count() == 0
    assert page.locator("*").count() == elements + 1  # The question, no longer empty.
    assert f"Cats purr.{MARKUP}" in page.inner_text(".sentences")
    page.set_content(html_page(everywhere(result, MARKUP), MARKUP))
    assert (page.title(), page.locator("img, script").count()) == (MARKUP, 0)


@pytest.mark.parametrize(("number", "labels"), [(1, ["3"]), (3, ["2", "3"])])
def test_a_step_highlights_its_sentences(page, number, labels):
    page.set_content(html_page(PROVED))
    page.hover(f".step-{number}")
    is_lit = "row => getComputedStyle(row).backgroundColor != 'rgba(0, 0, 0, 0)'"
    assert [row.locator("b").inner_text() for row in page.locator(".sentence").all() if row.evaluate(is_lit)] == labels
