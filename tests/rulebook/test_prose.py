"""Formalizing and asking, with a model that translates from a table."""

import json

import dspy
import pytest
from click.testing import CliRunner
from mocks import MockServer, Script, scripted_lm

from ifdns_dspy import Rulebook, load_lm
from ifdns_dspy.cli import main
from ifdns_dspy.errors import InputError
from ifdns_dspy.evidence.records import METRICS
from ifdns_dspy.translation.passage import CritiqueTranslation, ReviseTranslation, TranslatePassage

YOUNG = "Students under 26 are eligible."
YOUNGER = "Students under 24 are eligible."
LIMIT = "This does not apply to interns."
GUESTS = "Guests pay a fee."
CHILDREN = "However, children do not pay a fee."
HARDSHIP = "The board decides whether a student in hardship is eligible."
EXEMPT = "Volunteers are exempt from the fee."
FORMULAS = {
    YOUNG: "∀x (Student(x) ∧ age(x) < 26 → Eligible(x))",
    YOUNGER: "∀x (Student(x) ∧ age(x) < 24 → Eligible(x))",
    LIMIT: "∀x (Intern(x) → ¬RuleApplies(x))",
    GUESTS: "∀x (Guest(x) → PaysFee(x))",
    CHILDREN: "∀x (Child(x) → ¬PaysFee(x))",
    HARDSHIP: "∀x (",
    EXEMPT: "∀x (Volunteer(x) → ExemptFromFee(x))",
    "Visitors pay a fee.": "∀x (Visitor(x) → PaysFee(x))",
    "Bob is a guest.": "Guest(bob)",
    "Eve is a guest.": "Guest(eve)",
    "He is a student.": "Student(bob)",
    "Ann is a student.": "Student(ann)",
    "Ann is a pupil.": "Pupil(ann)",
    "Ann is a guest.": "Guest(ann)",
    "Ann is 20.": "age(ann) = 20",
    "Ann mumbles.": "Mumbles(",
    "Is Ann eligible?": "Eligible(ann)",
    "Is Ann electable?": "Electable(ann)",
    "Does Ann pay a fee?": "PaysFee(ann)",
    "Can Ann apply for the grant?": "CanApplyForGrant(ann)",
    "Does Ann call Eve?": "CallsEve(ann)",
    "Does Ann call Zed?": "CallsZed(ann)",
    "How old is Ann?": "age(ann) = answer",
}
ANN = ["Ann is a student.", "Ann is 20."]


def translate(inputs):
    labelled = (line.split(". ", 1) for line in inputs["sentences"])
    return [f"{label}. {FORMULAS[text]}" for label, text in labelled]


@pytest.fixture(autouse=True)
def script():
    script = Script(
        {
            TranslatePassage: lambda inputs: {"translations": translate(inputs)},
            ReviseTranslation: lambda inputs: {"revised": translate(inputs)},
            CritiqueTranslation: {"scores": dict.fromkeys(METRICS, 5), "faults": []},
        }
    )
    with dspy.context(lm=scripted_lm(script)):
        yield script


def book_of(*sentences):
    return Rulebook.from_text(" ".join(sentences))


def updated(script, book, *sentences):
    """The rulebook after a trip through its file, and the sentences that the model saw."""
    script.calls.clear()
    new = Rulebook.from_text(" ".join(sentences), previous=Rulebook.parse(str(book)))
    seen = [line.split(". ", 1)[1] for call in script.to(TranslatePassage) for line in call.inputs["sentences"]]
    return new, seen


def formulas(book):
    return {rule.sentence: str(rule.formula) for rule in book.rules}


def test_a_text_becomes_formulas_beside_sentences_with_glosses():
    book = Rulebook.from_text(f"# Grants\n\n1. {YOUNG}\n2. {HARDSHIP}\n", semantics="open-world")
    lines = str(book).splitlines()
    assert lines[:2] == ["@format 1", "@semantics open-world"]
    assert {"@word Student(x): x is a student", "@word age(x): the age of x"} <= set(lines)
    assert formulas(book) == {YOUNG: FORMULAS[YOUNG]}
    assert [(entry.sentence, bool(entry.reasons)) for entry in book.entries if entry.is_open] == [(HARDSHIP, True)]
    assert Rulebook.parse(str(book)).items == book.items


def test_an_unchanged_text_costs_nothing_and_changes_nothing(script):
    sentences = [YOUNG, LIMIT, GUESTS, CHILDREN, HARDSHIP, EXEMPT, GUESTS, "Bob is a guest.", "He is a student."]
    book = book_of(*sentences)
    again, _ = updated(script, book, *sentences)
    assert (str(again), script.calls) == (str(book), [])


def test_only_a_changed_sentence_is_translated_and_the_users_lines_stay(script):
    own = "# Checked in May.\nStudent(kim)  # Kim enrolled late.\n@expect true: Student(kim)\n"
    edited = str(book_of(YOUNG, GUESTS)).replace("Guest(x) →", "Guest(x)&Adult(x) ->") + own
    book, seen = updated(script, edited, YOUNGER, GUESTS)
    assert seen == [YOUNGER]
    assert [rule.sentence for rule in book.rules] == [YOUNGER, GUESTS, "Kim enrolled late."]
    assert "Guest(x)&Adult(x) ->" in str(book) and own in str(book)
    assert "PaysFee(x)" in script.to(TranslatePassage)[0].inputs["vocabulary"]


@pytest.mark.parametrize("sentences", [[YOUNGER, GUESTS], [GUESTS]])
def test_an_edited_formula_outlives_its_sentence_marked_and_unused(script, sentences):
    book = str(book_of(YOUNG, GUESTS)).replace("< 26 →", "≤ 25 →")
    for _ in range(2):
        book, _ = updated(script, book, *sentences)
        (kept,) = book.open_lines.entries
        assert (kept.sentence, kept.draft, kept.formula) == (YOUNG, FORMULAS[YOUNG].replace("< 26", "≤ 25"), None)


def test_a_removed_sentence_takes_its_line_and_its_glosses_along(script):
    book, seen = updated(script, book_of(YOUNG, GUESTS), GUESTS)
    assert (seen, list(formulas(book)), [word.name for word in book.words]) == ([], [GUESTS], ["Guest", "PaysFee"])


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ([YOUNG, LIMIT, GUESTS], [YOUNGER, LIMIT, GUESTS]),
        ([YOUNG, GUESTS], [YOUNG, LIMIT, GUESTS]),
        ([YOUNG, LIMIT, GUESTS], [YOUNG, GUESTS]),
        ([YOUNG, LIMIT, GUESTS], [YOUNG, GUESTS, LIMIT]),
        ([YOUNG, LIMIT, GUESTS], [GUESTS, LIMIT]),
        ([GUESTS, YOUNG], [GUESTS, YOUNG, CHILDREN]),
        ([GUESTS, YOUNG, CHILDREN], ["Visitors pay a fee.", YOUNG, CHILDREN]),
        ([GUESTS, YOUNG, CHILDREN], [GUESTS, YOUNGER, CHILDREN]),
        ([GUESTS, YOUNG, CHILDREN], [GUESTS, YOUNG]),
    ],
)
def test_exceptions_end_up_as_in_a_fresh_translation(script, before, after):
    book, _ = updated(script, book_of(*before), *after)
    assert book.entries == book_of(*after).entries
    assert not book.open_lines.entries and "RuleApplies" not in str(book)


def test_a_pronoun_is_read_again_with_the_sentence_before_it(script):
    book = book_of(GUESTS, "Bob is a guest.", "He is a student.")
    assert updated(script, book, GUESTS, "Eve is a guest.", "He is a student.")[1] == [
        "Eve is a guest.",
        "He is a student.",
    ]


@pytest.mark.parametrize(("rule", "exception"), [(YOUNG, LIMIT), (GUESTS, CHILDREN)])
def test_a_new_exception_to_an_edited_rule_is_left_to_the_user(script, rule, exception):
    edited = Rulebook.parse(str(book_of(rule)).replace(" →", " ∧ Local(x) →"))
    book, _ = updated(script, edited, rule, exception)
    assert formulas(book) == formulas(edited)
    assert [entry.sentence for entry in book.open_lines.entries] == [exception]


def test_an_edited_rule_is_marked_when_its_exception_goes(script):
    edited = str(book_of(YOUNG, LIMIT)).replace("< 26", "≤ 25")
    book, _ = updated(script, edited, YOUNG)
    assert "≤ 25 ∧ ¬Intern(x)" in book.open_lines.entries[0].draft and not book.rules


def test_ask_translates_only_the_question_and_the_facts(script):
    book = book_of(GUESTS, YOUNG)
    script.calls.clear()
    result = book.ask("Is Ann eligible?", given=ANN)
    assert (result.answer, result.basis, result.usage["calls"]) == ("true", "proof", len(script.calls))
    assert [number for step in result.proof for number in step.sentences] == [2]
    assert [reading["formula"] for reading in result.readings] == ["Student(ann)", "age(ann) = 20", "Eligible(ann)"]
    assert not any(YOUNG in call.prompt for call in script.calls)
    assert book.ask("How old is Ann?", given=ANN).answer == "20"


def test_unknown_comes_with_the_missing_facts():
    result = book_of(YOUNG).ask("Is Ann eligible?", given=["Ann is a student."])
    assert (result.answer, result.explanation) == ("unknown", ["It would be true given: age(ann) < 26"])


@pytest.mark.parametrize(
    ("question", "given", "words"),
    [
        ("Is Ann electable?", ANN, "does not know Electable(x). The nearest known words: Eligible(x)"),
        ("Is Ann eligible?", ["Ann is a pupil.", "Ann is 20."], "does not know Pupil(x)"),
        ("Is Ann eligible?", [*ANN, "Ann mumbles."], "Ann mumbles."),
        ("Who is eligible?", ANN, "yes/no questions"),
    ],
)
def test_what_is_not_understood_is_named_and_not_answered(question, given, words):
    result = book_of(YOUNG).ask(question, given)
    assert (result.answer, result.basis, result.verdict) == (None, "none", "untranslated")
    assert words in " ".join(result.explanation)


@pytest.mark.parametrize(
    ("glosses", "answer"),
    [
        ("@word Eligible(x): x may apply for the grant", "true"),
        ("@word Eligible(x): x may not apply for the grant", None),
        ("@word Eligible(x): x may apply for the grant\n@word Student(x): x can apply for a grant", None),
    ],
)
def test_a_question_reaches_a_name_through_its_gloss_alone(glosses, answer):
    assert Rulebook.parse(f"{FORMULAS[YOUNG]}\n{glosses}").ask("Can Ann apply for the grant?", ANN).answer == answer


def test_a_known_verb_with_a_known_individual_is_no_unknown_word():
    book = Rulebook.parse("@semantics closed-world\nCallsBob(eve)\nGuest(bob)")
    assert [book.ask(f"Does Ann call {name}?").answer for name in ("Eve", "Zed")] == ["false", None]


def test_an_open_line_blocks_only_the_proofs_that_it_could_overturn():
    book = book_of(YOUNG, GUESTS, HARDSHIP)
    blocked = book.ask("Is Ann eligible?", ANN)
    assert (blocked.basis, blocked.proof) == ("none", []) and HARDSHIP in " ".join(blocked.explanation)
    assert book.ask("Does Ann pay a fee?", ["Ann is a guest."]).basis == "proof"


def test_an_exemption_is_in_doubt_until_the_user_clears_it():
    book = book_of(GUESTS, EXEMPT)
    assert book.ask("Does Ann pay a fee?", ["Ann is a guest."]).basis == "none"
    assert not book.prove("PaysFee(ann)", ["Guest(ann)"]).settled
    assert book.prove("ExemptFromFee(ann)", ["Volunteer(ann)"]).settled
    cleared = Rulebook.parse("\n".join(line for line in str(book).splitlines() if "@doubt" not in line))
    assert cleared.ask("Does Ann pay a fee?", ["Ann is a guest."]).basis == "proof"


def test_ask_is_a_react_tool(script):
    agent = dspy.ReAct("request -> reply", tools=[book_of(YOUNG).ask])
    steps = iter([("ask", {"question": "Is Ann eligible?", "given": ANN}), ("submit", {"reply": "Yes."})])

    def act(call):
        name, arguments = next(steps)
        return {"next_thought": "Next.", "tool_calls": {"tool_calls": [{"name": name, "args": arguments}]}}

    script.default = act
    with dspy.context(adapter=dspy.JSONAdapter(use_native_function_calling=False)):
        assert agent(request="Ann is a student of 20. May she apply?").reply == "Yes."
    observed = script.calls[-1].prompt
    assert YOUNG in observed and "Ann is eligible." in observed


def test_an_empty_text_is_refused():
    with pytest.raises(InputError, match="no sentences"):
        Rulebook.from_text(" \n")


@pytest.fixture
def run(script, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "rules.md").write_text(f"\ufeff{YOUNG}\r\n\r\n{GUESTS}\r\n", encoding="utf-8")
    with MockServer(script) as server:
        flags = ["--model", "mock", "--api-base", server.url, "--no-cache"]
        yield lambda *arguments: CliRunner().invoke(main, [*arguments, *flags])


def test_formalize_then_ask_on_the_command_line(run):
    assert "2 translated now, 2 in use, 0 to review" in run("formalize", "rules.md", "--out", "rules.logic").stdout
    assert "0 translated now" in run("formalize", "rules.md", "--out", "rules.logic").stdout
    asked = run(
        "ask", "rules.logic", "-q", "Is Ann eligible?", "--given", ANN[0], "--given", ANN[1], "--html", "a.html"
    )
    assert asked.exit_code == 0 and "Answer: true" in asked.stdout and "The facts were read as" in asked.stdout
    foreign = run("ask", "rules.logic", "-q", "Is Ann electable?", "--json")
    assert (foreign.exit_code, json.loads(foreign.stdout)["answer"]) == (3, None)


@pytest.mark.parametrize("out", ["rules.md", "notes.txt"])
def test_formalize_overwrites_nothing_that_is_not_a_rulebook(run, script, tmp_path, out):
    (tmp_path / "notes.txt").write_text("Call the board on Monday.")
    before = (tmp_path / out).read_bytes()
    assert run("formalize", "rules.md", "--out", out).exit_code == 2
    assert ((tmp_path / out).read_bytes(), script.calls) == (before, [])


def test_an_edit_made_during_the_run_is_kept(run, script, tmp_path):
    def edit_meanwhile(inputs):
        (tmp_path / "rules.logic").write_text("Student(kim)\n")
        return {"translations": translate(inputs)}

    script.replies[TranslatePassage] = edit_meanwhile
    assert run("formalize", "rules.md", "--out", "rules.logic").exit_code == 2
    assert (tmp_path / "rules.logic").read_text() == "Student(kim)\n"


@pytest.mark.model
def test_the_embedded_model_formalizes_and_asks():
    with dspy.context(lm=load_lm()):
        result = Rulebook.from_text(GUESTS).ask("Does Ann pay a fee?", given=["Ann is a guest."])
    assert (result.answer, result.basis) == ("true", "proof")
