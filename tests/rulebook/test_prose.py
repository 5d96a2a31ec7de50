"""Formalizing and asking, with the reader and with a model that translates from a table."""

import json

import dspy
import pytest
from click.testing import CliRunner
from mocks import MockServer, scripted_lm
from translator_script import FULL_MARKS, from_table, translator_script

from ifdns_dspy import CheckedIFDNS, Rulebook
from ifdns_dspy.checked.critic import Critique
from ifdns_dspy.checked.review import Revise
from ifdns_dspy.checked.translator import Translate
from ifdns_dspy.cli import main
from ifdns_dspy.errors import InputError

YOUNG = "Students under 26 are eligible."
YOUNGER = "Students under 24 are eligible."
LIMIT = "This does not apply to interns."
GUESTS = "Guests pay a fee."
CHILDREN = "However, children do not pay a fee."
HARDSHIP = "The board sometimes decides whether a student in hardship is eligible."
EXEMPT = "Volunteers are exempt from the fee."
FORMULAS = {
    YOUNG: "∀x (Student(x) ∧ age(x) < 26 → Eligible(x))",
    YOUNGER: "∀x (Student(x) ∧ age(x) < 24 → Eligible(x))",
    LIMIT: "{n} overrides {before}: ∀x (Intern(x) → ⊤)",
    GUESTS: "∀x (Guest(x) → PaysFee(x))",
    CHILDREN: "{n} overrides 1: ∀x (Child(x) → ¬PaysFee(x))",
    HARDSHIP: "∀x (",
    EXEMPT: "∀x (Volunteer(x) → ¬PaysFee(x))",
    "Ann is at college, and turns 21 soon.": "Student(ann) ∧ age(ann) = 20",
    "Would she qualify?": "Eligible(ann)",
}
ANN = ["Ann is a student.", "Ann is 20."]


@pytest.fixture
def script():
    script = translator_script(from_table(FORMULAS))
    with dspy.context(lm=scripted_lm(script)):
        yield script


def book_of(*sentences):
    return Rulebook.from_text(" ".join(sentences))


def updated(book, *sentences):
    """The rulebook for a new text, after a trip through its file."""
    return Rulebook.from_text(" ".join(sentences), previous=Rulebook.parse(str(book)))


def formulas(book):
    return {rule.sentence: str(rule.formula) for rule in book.rules}


def test_a_text_becomes_formulas_beside_sentences_with_labels_and_glosses():
    book = Rulebook.from_text(f"# Rules\n\n1.1 {YOUNG}\n\n1.2 {HARDSHIP}\n", semantics="open-world")
    lines = str(book).splitlines()
    assert lines[:2] == ["@format 2", "@semantics open-world"]
    assert {"@word Student(x): x is a student", "@word age(x): the age of x", "  @clause 1.1"} <= set(lines)
    assert formulas(book) == {YOUNG: FORMULAS[YOUNG]}
    assert [(entry.sentence, bool(entry.reasons)) for entry in book.marked] == [(HARDSHIP, True)]
    assert Rulebook.parse(str(book)).items == book.items


SENTENCES = [GUESTS, YOUNG, LIMIT, CHILDREN, HARDSHIP, GUESTS, "Bob is a guest.", "He is a student."]


def test_an_unchanged_text_changes_nothing():
    book = book_of(*SENTENCES)
    assert str(updated(book, *SENTENCES)) == str(book)


def test_an_unchanged_text_costs_no_call(script):
    book = book_of(*SENTENCES)
    script.calls.clear()
    assert (str(updated(book, *SENTENCES)), script.calls) == (str(book), [])


def test_only_a_changed_sentence_is_translated_and_the_users_lines_stay(script):
    own = "# Checked in May.\nStudent(kim)  # Kim enrolled late.\n@expect true: Student(kim)\n"
    edited = str(book_of(YOUNG, GUESTS)).replace("Guest(x) →", "Guest(x)&Adult(x) ->") + own
    book = updated(edited, YOUNGER, GUESTS)
    assert [rule.sentence for rule in book.rules] == [YOUNGER, GUESTS, "Kim enrolled late."]
    assert "Guest(x)&Adult(x) ->" in str(book) and own in str(book)
    assert script.to(Translate)[-1].inputs["question"].endswith("need lines: 1.")
    assert "PaysFee(x)" in script.to(Translate)[-1].inputs["text"]


@pytest.mark.parametrize("sentences", [[YOUNGER, GUESTS], [GUESTS]])
def test_an_edited_formula_outlives_its_sentence_marked_and_unused(sentences):
    book = str(book_of(YOUNG, GUESTS)).replace("< 26 →", "≤ 25 →")
    for _ in range(2):
        book = updated(book, *sentences)
        (kept,) = book.marked
        assert (kept.sentence, kept.draft, kept.formula) == (YOUNG, FORMULAS[YOUNG].replace("< 26", "≤ 25"), None)


def test_a_removed_sentence_takes_its_line_and_its_glosses_along():
    book = updated(book_of(YOUNG, GUESTS), GUESTS)
    assert (list(formulas(book)), [word.name for word in book.words]) == ([GUESTS], ["Guest", "PaysFee"])


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ([YOUNG, LIMIT, GUESTS], [YOUNGER, LIMIT, GUESTS]),
        ([YOUNG, GUESTS], [YOUNG, LIMIT, GUESTS]),
        ([YOUNG, LIMIT, GUESTS], [YOUNG, GUESTS]),
        ([YOUNG, LIMIT, GUESTS], [YOUNG, GUESTS, LIMIT]),
        ([YOUNG, LIMIT, GUESTS], [GUESTS, LIMIT]),
        ([GUESTS, YOUNG], [GUESTS, CHILDREN, YOUNG]),
        ([GUESTS, CHILDREN, YOUNG], ["Visitors pay a fee.", CHILDREN, YOUNG]),
        ([GUESTS, CHILDREN, YOUNG], [GUESTS, YOUNG]),
        (["Bob is a guest.", "He is a student."], ["Ed is a guest.", "He is a student."]),
        ([GUESTS], ["# Day guests\n\n" + GUESTS]),
        (["You may row if you:\n- swim, or\n- float"], ["You may row if you:\n- swim, or\n- dive, or\n- float"]),
    ],
)
def test_a_changed_text_ends_up_as_a_fresh_one(before, after):
    assert updated(book_of(*before), *after).entries == book_of(*after).entries


@pytest.mark.parametrize(("rule", "exception"), [(YOUNG, LIMIT), (GUESTS, CHILDREN)])
def test_a_new_exception_to_an_edited_rule_is_left_to_the_user(rule, exception):
    edited = Rulebook.parse(str(book_of(rule)).replace(" →", " ∧ Local(x) →"))
    book = updated(edited, rule, exception)
    assert formulas(book) == formulas(edited)
    assert [entry.sentence for entry in book.marked] == [exception]


def test_an_edited_rule_is_marked_when_its_exception_goes():
    book = updated(str(book_of(YOUNG, LIMIT)).replace("< 26", "≤ 25"), YOUNG)
    assert "≤ 25 ∧ ¬Intern(x)" in book.marked[0].draft and formulas(book) == {YOUNG: FORMULAS[YOUNG]}


@pytest.mark.parametrize("before", [[], [GUESTS, YOUNG]])
def test_a_models_exception_overrides_its_rule_new_or_old(script, before):
    book = updated(book_of(*before) if before else "", GUESTS, YOUNG, CHILDREN)
    ruling = Rulebook.parse(str(book)).prove("PaysFee(ann)", ["Guest(ann)", "Child(ann)"])
    assert (ruling.verdict, ruling.basis, book.marked) == ("false", "proof", [])


def test_what_check_finds_goes_to_the_reviser(script):
    script.replies[Revise] = {"changes": f"L2 2 overrides 1: {FORMULAS[EXEMPT]}", "declined": "none"}
    book = book_of(GUESTS, EXEMPT)
    assert "clash" in script.to(Revise)[0].inputs["faults"]
    assert [finding for finding in book.check() if finding.is_fault] == []


def test_a_models_built_in_functions_keep_their_meaning(script):
    program = "@type Bag\n1: ∀b in Bag (fee(b) = 10 * position(b))\n2: total = max(least, sum(fee(b) for b in Bag))"
    script.replies[Translate] = {"program": program}
    book = Rulebook.parse(str(book_of("Each bag costs $10 more than the last.", "There is a least charge.")))
    assert book.prove("total", ["Bag = b1, b2", "least = 5"]).value == 30


def test_a_line_that_stays_faulty_is_open(script):
    (line,) = book_of(YOUNG, HARDSHIP).marked
    assert line.reasons and "∀x (" in line.draft


def test_a_weak_critic_vouches_for_no_line(script):
    script.replies[Critique] = {"faults": "none", "scores": FULL_MARKS}
    book = Rulebook.from_text(YOUNG, program=CheckedIFDNS(granularity="passage"))
    assert (book.rules, book.marked[0].draft) == ([], FORMULAS[YOUNG])


def test_ask_reads_only_the_question_and_the_facts():
    book = book_of(GUESTS, YOUNG)
    result = book.ask("Is Ann eligible?", given=ANN)
    assert (result.answer, result.basis, result.usage["calls"]) == ("true", "proof", 0)
    assert [number for step in result.proof for number in step.sentences] == [2]
    assert [reading["formula"] for reading in result.readings] == ["Student(ann)", "age(ann) = 20", "Eligible(ann)"]
    assert book.ask("How old is Ann?", given=ANN).answer == "20"


def test_a_model_reads_a_case_into_the_rulebooks_names(script):
    book = Rulebook.parse(f"{FORMULAS[YOUNG]}  # {YOUNG}\n@word Student(x): x studies")
    result = book.ask("Would she qualify?", given=["Ann is at college, and turns 21 soon."])
    assert (result.answer, result.basis, result.translator) == ("true", "proof", "model")
    shown = script.to(Translate)[0].inputs["text"]
    assert "x studies" in shown and FORMULAS[YOUNG] in shown


def test_a_model_is_shown_which_rule_gives_way(script):
    rules = ["∀x (Student(x) → Eligible(x))\n  @clause 1", "∀x (Banned(x) → ¬Eligible(x))\n  @overrides 1"]
    Rulebook.parse("\n".join(rules)).ask("Would she qualify?", given=["Ann is at college, and turns 21 soon."])
    shown = script.to(Translate)[0].inputs["text"]
    assert "rule 1: ∀x (Student(x)" in shown and "rule overrides 1: ∀x (Banned(x)" in shown


def test_unknown_comes_with_the_missing_facts():
    result = book_of(YOUNG).ask("Is Ann eligible?", given=["Ann is a student."])
    assert (result.answer, result.explanation[0]) == ("unknown", "It would be true if the age of Ann is less than 26.")


@pytest.mark.parametrize(
    ("question", "given", "words"),
    [
        ("Is Ann electable?", ANN, "does not know Electable(x). The nearest known words: Eligible(x)"),
        ("Is Ann eligible?", ["Ann is a pupil.", "Ann is 20."], "does not know Pupil(x)"),
        ("Is Ann eligible?", [*ANN, "Ann, as it were, mumbles."], "as it were"),
        ("Who is eligible?", ANN, "Who"),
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


def test_an_open_line_blocks_only_the_proofs_that_it_could_overturn():
    book = Rulebook.from_text(f"{YOUNG} {GUESTS} {HARDSHIP}", "classical")
    blocked = book.ask("Is Ann eligible?", ANN)
    assert (blocked.basis, blocked.proof) == ("none", []) and HARDSHIP in " ".join(blocked.explanation)
    assert book.ask("Does Ann pay a fee?", ["Ann is a guest."]).basis == "proof"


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
        return {"program": from_table(FORMULAS)(inputs)}

    script.replies[Translate] = edit_meanwhile
    assert run("formalize", "rules.md", "--out", "rules.logic").exit_code == 2
    assert (tmp_path / "rules.logic").read_text() == "Student(kim)\n"
