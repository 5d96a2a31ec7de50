"""Who translates, and that a text and a rulebook agree on what is proved."""

import json

import dspy
import pytest
from click.testing import CliRunner
from mocks import MockServer, scripted_lm
from translator_script import FULL_MARKS, run, translator_script

from ifdns_dspy import CheckedIFDNS, Rulebook, load_lm
from ifdns_dspy.checked.critic import Critique
from ifdns_dspy.cli import main

ANN = "Ann is a rower."
PLAIN = f"Rowers get a locker. {ANN}"
SIDE_RULE = f"Rowers get a locker. Rowers wear a cap. {ANN}"
EXCEPTION = f"Rowers get a locker. Novices are not eligible. {ANN} Ann is a novice."
ASKED = "Does Ann get a locker?"
PROGRAM = "1: ∀x (Rower(x) → Locker(x))\n3: Rower(ann)\nask Locker(ann)"


def by_text(text, question, semantics=None):
    return CheckedIFDNS()(context=text, question=question, semantics=semantics)


def by_rulebook(text, question, semantics=None):
    return Rulebook.parse(str(Rulebook.from_text(text, semantics))).ask(question)


@pytest.mark.parametrize("ask", [by_text, by_rulebook])
@pytest.mark.parametrize(
    ("text", "question", "semantics", "expected"),
    [
        (PLAIN, ASKED, None, ("true", "proof")),
        (SIDE_RULE, ASKED, None, ("true", "conditional")),
        (SIDE_RULE, ASKED, "classical", ("true", "proof")),
        (f"Rowers over 16 get a locker. {ANN}", ASKED, "closed-world", ("unknown", "proof")),
        (EXCEPTION, ASKED, None, (None, "none")),
        (f"{PLAIN} That offer lapsed long ago, sadly.", ASKED, None, (None, "none")),
        (
            "Rowers get a locker. Ann is not a rower.",
            "Does Ann get a locker if she is a rower?",
            None,
            ("true", "proof"),
        ),
        ("Only rowers get a locker. Guests are not rowers.", "Does a guest get a locker?", None, ("false", "proof")),
    ],
)
def test_a_text_and_its_rulebook_agree(ask, text, question, semantics, expected):
    with dspy.context(lm=None):
        result = ask(text, question, semantics)
    assert (result.answer, result.basis, result.translator, result.usage["calls"]) == (*expected, "reader", 0)


def test_the_readers_assumption_names_the_other_rule_and_can_be_forbidden():
    (assumption,) = by_text(SIDE_RULE, ASKED).assumptions
    assert "Rowers wear a cap." in assumption.wording
    assert CheckedIFDNS(assume=False)(context=SIDE_RULE, question=ASKED).basis == "none"


def test_a_reviewed_rulebook_is_taken_at_its_word():
    lines = str(Rulebook.from_text(SIDE_RULE)).splitlines()
    reviewed = Rulebook.parse("\n".join(line for line in lines if not line.startswith("@unreviewed")))
    assert (Rulebook.parse("\n".join(lines)).prove("GetsLocker(ann)").basis, reviewed.ask(ASKED).basis) == (
        "conditional",
        "proof",
    )


def test_the_default_model_is_no_choice_and_is_never_called(monkeypatch):
    monkeypatch.delenv("IFDNS_MODEL", raising=False)
    with dspy.context(lm=load_lm()):
        result = by_text(EXCEPTION, ASKED)
    assert (result.basis, result.usage["calls"]) == ("none", 0)


@pytest.mark.parametrize(
    ("text", "translator"),
    [
        (PLAIN, "reader"),
        (SIDE_RULE, "model"),
        (EXCEPTION, "model"),
        ("Rowers get a locker. Ann is a sculler.", "model"),
    ],
)
def test_a_chosen_model_is_called_only_where_the_reader_is_not_safe(text, translator):
    script = translator_script(PROGRAM)
    assert run(script, text, ASKED, CheckedIFDNS()).translator == translator
    assert bool(script.calls) == (translator == "model")


def test_a_model_set_on_the_program_is_a_choice():
    program = CheckedIFDNS()
    program.set_lm(scripted_lm(translator_script(PROGRAM)))
    with dspy.context(lm=None):
        assert program(context=SIDE_RULE, question=ASKED).basis == "proof"


def test_a_weak_model_does_not_replace_the_readers_answer():
    script = translator_script(PROGRAM)
    script.replies[Critique] = {"faults": "none", "scores": FULL_MARKS}
    result = run(script, SIDE_RULE, ASKED, CheckedIFDNS())
    assert (result.answer, result.basis, result.translator) == ("true", "conditional", "reader")


def ask_command(text, *flags):
    return CliRunner().invoke(main, ["ask", "-", "-q", ASKED, *flags], input=text, catch_exceptions=False)


def test_a_conditional_answer_on_the_command_line():
    shown = ask_command(SIDE_RULE)
    assert (shown.exit_code, "only if the assumption holds" in shown.stdout) == (0, True)
    result = json.loads(ask_command(SIDE_RULE, "--json").stdout)
    assert (result["basis"], list(result["assumptions"][0])) == ("conditional", ["wording", "formula", "reason"])
    assert ask_command(SIDE_RULE, "--no-assume").exit_code == 3


@pytest.mark.parametrize(("guess", "code", "basis"), [("true", 0, "model"), ("who knows", 3, "none")])
def test_a_guess_is_not_shown_as_a_proof(guess, code, basis):
    with MockServer(translator_script("1: ((\nask A", guess=guess)) as server:
        flags = ["--model", "mock", "--api-base", server.url, "--no-cache"]
        shown, printed = ask_command(EXCEPTION, *flags), ask_command(EXCEPTION, *flags, "--json")
    assert (shown.exit_code, "Proof:" in shown.stdout, json.loads(printed.stdout)["basis"]) == (code, False, basis)
