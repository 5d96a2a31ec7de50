import re
import shlex
import subprocess
import sys
from dataclasses import is_dataclass, replace

import dspy
import pytest
from click.testing import CliRunner
from mocks import scripted_lm
from paper_script import CONTEXT, LOGIC, QUESTION, STATEMENTS, critique, paper_script
from support import ROOT

from ifdns_dspy import IFDNS, Rulebook
from ifdns_dspy.cli import main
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
        "Yes: Tom purrs.",
        "Answer: true",
        "Proved from sentences 2, 3.",
        "",
        "Why:",
        "  1. Tom is a cat.  (sentence 3)",
        "  2. Cats purr.  (sentence 2)",
        "     Understood as: Every cat purrs.",
        "  3. Tom purrs.  (from steps 1, 2)",
        "",
        "The question was read as:",
        "  - Does Tom purr?",
        "    Understood as: Tom purrs.",
    ]
    assert "     ∀x (Cat(x) → Purrs(x))\n" in terminal_text(PROVED, formulas=True)
    assert "Purrs(tom)  (by modus ponens)" in terminal_text(PROVED, formulas=True)


OPTIONS = [reading("A", "Tom purrs.", "could Purrs(tom)", role="option")]


@pytest.mark.parametrize(
    ("changes", "first_line", "frame"),
    [
        ({}, "Yes: Tom purrs.", "proved"),
        ({"answer": "false", "verdict": "false"}, "No: Tom does not purr.", "refuted"),
        (
            {"basis": "conditional", "assumptions": ASSUMED},
            "Yes, but only on one assumption: Tom purrs.",
            "conditional",
        ),
        ({"basis": "model", "verdict": "unknown", "proof": []}, "A guess, not proved: yes.", "guess"),
        (
            {"answer": "unknown", "verdict": "unknown", "proof": []},
            "Not settled: what is known does not decide whether Tom purrs.",
            "open",
        ),
        (
            {"answer": "not settled (true so far; see the notes)", "basis": "none"},
            "Not settled: the notes say what could change the verdict.",
            "open",
        ),
        (
            {"answer": None, "basis": "none", "verdict": "contradictory", "proof": []},
            "Not settled: the sentences, as they were read, contradict each other.",
            "open",
        ),
        ({"answer": "3", "quantity": "age(tom)"}, "Proved: the age of Tom is 3.", "proved"),
        ({"answer": "A", "verdict": "unknown", "proof": [], "readings": OPTIONS}, "Proved: A) Tom purrs.", "proved"),
        ({"answer": "A", "verdict": "false", "readings": OPTIONS}, "Proved: A) Tom purrs.", "proved"),
        ({"readings": []}, "Yes: this follows from the text.", "proved"),
    ],
)
def test_the_first_words_and_the_frame_tell_what_kind_of_answer_it_is(changes, first_line, frame):
    answer = replace(PROVED, **changes)
    text, html = terminal_text(answer), html_fragment(answer)
    assert text.splitlines()[0] == first_line
    assert f'<header class="{frame}">' in html
    assert f"<h2>{first_line}</h2>" in html
    assert ("Proved" in text) == (frame in ("proved", "refuted", "conditional"))
    assert "do not settle" not in text or frame == "open"


def test_a_false_by_failure_says_what_it_rests_on():
    book = Rulebook.parse("@semantics closed-world\n∀x (Cat(x) → Purrs(x))  # Cats purr.")
    first, verdict, *grounds = str(book.prove("Purrs(rex)")).splitlines()[:4]
    assert (first, verdict) == ("No: Rex does not purr.", "Verdict: false")
    assert "lack of a rule or fact" in grounds[0]
    assert "taken as false" in grounds[1]


def test_an_assumed_closure_is_not_called_a_given_fact(rulings):
    (line,) = [line for line in str(rulings["conditional"]).splitlines() if "only if a rule says so" in line]
    assert line.endswith("(assumed)")


def test_a_rulebooks_glosses_word_the_answer_to_a_question():
    book = Rulebook.parse("@word Barred(x): x is barred from the pool\n∀x (Guest(x) → Barred(x))  # No guests.")
    shown = terminal_text(book.ask("Is Dee barred?", ["Dee is a guest."]).typed())
    assert shown.startswith("Yes: Dee is barred from the pool.")
    assert "Understood as: Every guest is barred from the pool." in shown


def test_a_formula_of_another_notation_is_shown_without_words():
    foreign = replace(PROVED, proof=[ProofStep(1, "Cat($x) >>> ", "Cats purr.", "premise", [2])], readings=[])
    assert "Understood" not in terminal_text(foreign)
    assert "Cat($x) >>>" in terminal_text(foreign, formulas=True)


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


def test_the_views_need_no_dspy():
    code = "import sys, ifdns_dspy.views as v; v.html_page(v.html.Answer(None, 'none')); print(*sys.modules)"
    assert "dspy" not in subprocess.check_output([sys.executable, "-c", code], text=True).split()


def test_jupyter_keeps_scores_revisions_and_the_graph_folded_until_asked(page, paper_result):
    page.set_content(paper_result._repr_html_())
    assert page.locator("details[open]").count() == 0
    scores = page.locator(".stage").first.locator(".scores b")
    assert scores.all_text_contents() == ["2"] * 5 + ["–"] * 5 + ["5"] * 5
    assert page.locator("del").all_text_contents() == ["before If the lion chases."]
    assert page.locator("ins").all_text_contents() == [f"after {line}" for line in STATEMENTS[1:]]
    assert page.locator(".stated title").all_text_contents() == LOGIC["implications"]
    assert page.locator(".derived title").all_text_contents() == ["¬F → ¬(D ∧ E)", "¬C → ¬(A ∧ B)"]


def test_markup_stays_text(page, paper_result):
    result = everywhere(with_everything(paper_result), MARKUP)
    glossed = replace(PROVED, declarations=[f"@word Purrs(y): y purrs {MARKUP}"])
    for answer, words in ((result, f"Cats purr.{MARKUP}"), (glossed, f"Every cat purrs {MARKUP}")):
        page.set_content(html_fragment(answer, MARKUP))
        assert page.locator("img, script").count() == 0
        assert words in page.inner_text(".ifdns")
    page.set_content(html_page(result, MARKUP))
    assert (page.title(), page.locator("img, script").count()) == (MARKUP, 0)


def test_a_clause_that_says_only_is_cited_by_its_label():
    rules = "∀x (Cat(x) → Purrs(x))  # Cats purr.\n  @clause 1\n@only Purrs  # Nothing else does.\n  @clause 2"
    shown = str(Rulebook.parse(rules).prove("Purrs(rex)", ["¬Cat(rex)"]))
    assert "Proved from clauses 1, 2." in shown
    assert "Nothing else does.  (clause 2)" in shown


@pytest.mark.parametrize("semantics", ["classical", "open-world"])
def test_a_case_that_the_rules_leave_open_is_explained_without_notation(semantics):
    book = Rulebook.parse("∀x (Cat(x) → Purrs(x))  # Cats purr.").under(semantics)
    shown = str(book.prove("Purrs(rex)", ["¬Cat(rex)"]))
    assert "The rules do not cover this." in shown
    assert "(rex)" not in shown


def test_the_manual_shows_what_is_printed(monkeypatch):
    monkeypatch.chdir(ROOT)
    manual = (ROOT / "docs" / "answers.md").read_text(encoding="utf-8")
    command, printed = re.search(r"(?s)```console\n\$ ifdns (.*?)\n(.*?)```", manual).groups()
    assert CliRunner().invoke(main, shlex.split(command)).stdout == printed
