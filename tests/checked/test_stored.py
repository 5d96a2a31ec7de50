"""Compiled programs and rulebooks in format 1."""

import json

import pytest
from support import ROOT

from ifdns_dspy import CheckedIFDNS, Rulebook
from ifdns_dspy.checked.translator import Translate
from ifdns_dspy.evidence.records import METRICS

RELEASED = ROOT.parent / "shared" / "released"
pytestmark = pytest.mark.skipif(not RELEASED.is_dir(), reason="the released samples are not in ../shared/released")


def stored_state():
    return json.loads((RELEASED / "checked-program.json").read_text(encoding="utf-8"))


def loaded(state):
    program = CheckedIFDNS()
    program.load_state(state)
    return program


def test_a_program_keeps_its_wording_and_its_demo():
    program = loaded(stored_state())
    result = program(context="Ines has felt ill all week. Ill people are absent.", question="Is Ines absent?")
    (demo,) = program.symbolize.translator.translate.compiled_demos()
    assert (result.answer, result.basis) == ("true", "proof")
    assert demo["program"] == "1: Tired(omar)\n2: ∀x (Tired(x) → Grumpy(x))"
    assert program.symbolize.translator.translate.signature.instructions == Translate.instructions


def test_a_program_keeps_tuned_instructions_and_the_loops_demos():
    state = stored_state()
    state["symbolize.by_passage.translate"]["signature"]["instructions"] = "Prefer short names."
    faulty = {"sentences": ["4. Only oaks grow."], "draft": ["4. ∀x (Oak(x) → Grows(x))"]}
    state["symbolize.by_passage.critique"]["demos"] = [
        faulty | {"scores": dict.fromkeys(METRICS, 3), "faults": ["4. reversed"]}
    ]
    state["symbolize.by_passage.revise"]["demos"] = [
        faulty | {"vocabulary": [], "feedback": ["4. reversed"], "revised": ["4. ∀x (Grows(x) → Oak(x))"]}
    ]
    translator = loaded(loaded(state).dump_state()).symbolize.translator
    instructions = translator.translate.signature.instructions
    assert instructions.startswith(Translate.instructions) and instructions.endswith("Prefer short names.")
    assert translator.feedback.critic.critique.compiled_demos()[0]["faults"] == "L1: reversed"
    assert translator.feedback.reviser.revise.compiled_demos()[0]["changes"] == "L1 1: ∀x (Grows(x) → Oak(x))"


def test_formalizing_the_same_text_again_changes_nothing():
    book = Rulebook.load(RELEASED / "grant.logic")
    again = Rulebook.from_text((RELEASED / "grant.txt").read_text(encoding="utf-8"), previous=book)
    assert str(again) == (RELEASED / "grant.logic").read_text(encoding="utf-8")
    assert book.ask("Does Ann get a rail card?").basis == "proof"


@pytest.mark.parametrize("text", ["tool-library.md", "shop-returns.md", "staff-leave.txt"])
def test_a_rulebook_keeps_its_formulas_and_verdicts_beside_its_text(text):
    book = Rulebook.load((RELEASED / text).with_suffix(".logic"))
    again = Rulebook.from_text((ROOT / "examples" / text).read_text(encoding="utf-8"), previous=book)
    assert [rule.formula for rule in again.rules] == [rule.formula for rule in book.rules]
    assert (again.marked, [finding for finding in again.check() if finding.is_fault]) == (book.marked, [])
