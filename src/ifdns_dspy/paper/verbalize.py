"""Stage 4, logical translation (section 3)."""

import re
from collections.abc import Mapping
from typing import Any

import dspy

from ifdns_dspy.logic import And, Formula, Implies, Not, Or
from ifdns_dspy.models.adapters import list_of, text_of, why_unread
from ifdns_dspy.paper.deduce import symbols_in
from ifdns_dspy.pipeline.bounded import BoundedPredictor
from ifdns_dspy.pipeline.problem import Problem

_CLAIMANT = re.compile(r"\(according to ([^()]+)\)", re.IGNORECASE)  # As stage 2 marks a proposition of a claim.


class WordImplications(dspy.Signature):
    """Write each implication as one plain sentence, in the words and language of its propositions.
    ¬ is "not", ∧ is "and" and → is "if, then". Keep every negation, and add nothing.
    ¬ denies a whole proposition: "it is cold and wet" becomes "it is not both cold and wet"."""

    propositions: dict[str, str] = dspy.InputField(desc="what each symbol means")
    implications: list[str] = dspy.InputField()
    sentences: list[str] = dspy.OutputField(desc="one for each implication, in the same order")


DEMOS = [
    {
        "propositions": {"A": "Lena practises", "B": "Lena passes", "C": "Lena retakes the test"},
        "implications": ["¬A → C", "B → A"],
        "sentences": ["If Lena does not practise, she retakes the test.", "If Lena passes, she practises."],
    },
    {
        "propositions": {"A": "something is wooden", "B": "something is hollow", "D": "something sinks"},
        "implications": ["D → ¬(A ∧ B)"],
        "sentences": ["If something sinks, it is not both wooden and hollow."],
    },
]


def _bounds(inputs: Mapping[str, Any]) -> dict[str, Any]:
    count = len(inputs["implications"])
    longest = sorted(map(len, inputs["propositions"].values()))[-3:]
    return {"sentences": list_of(text_of(sum(longest) + 40), most=count, least=count)}


class Verbalize(dspy.Module):
    """Gives the derived implications as sentences in `added`, and the `context` with them at its end.

    Each is labelled, so that the answerer takes it neither for the passage's own words nor, if it rests on someone's
    claim, for a fact.
    """

    def __init__(self) -> None:
        super().__init__()
        self.predict = BoundedPredictor(WordImplications, DEMOS, _bounds)

    def forward(self, problem: Problem, deduced: dspy.Prediction) -> dspy.Prediction:
        clauses = {symbol: _CLAIMANT.sub("", meaning).strip() for symbol, meaning in deduced.meanings.items()}
        sentences, notes = self._word(deduced.derived, clauses) if deduced.derived else ([], [])
        labels = [_label(formula, deduced.meanings) for formula in deduced.derived]
        added = list(dict.fromkeys(f"{sentence} [{label}]" for label, sentence in zip(labels, sentences, strict=True)))
        return dspy.Prediction(added=added, context="\n".join([problem.context, *added]), output=added, notes=notes)

    def _word(self, derived: list[Formula], meanings: Mapping[str, str]) -> tuple[list[str], list[str]]:
        used = {symbol for formula in derived for symbol in symbols_in(formula)}
        propositions = {symbol: meaning for symbol, meaning in meanings.items() if symbol in used}
        try:
            reply = self.predict(propositions=propositions, implications=list(map(str, derived))).sentences
            sentences = list(filter(None, map(str.strip, reply)))
            if len(sentences) == len(derived):
                return sentences, []
            fault = f"the model gave {len(sentences)} sentences for {len(derived)} implications"
        except dspy.AdapterParseError as error:
            fault = f"the model's wording {why_unread(error)}"
        literal = [_spell_out(formula, meanings) for formula in derived]
        return [f"{text[:1].upper()}{text[1:]}." for text in literal], [f"{fault}, so they were spelt out literally"]


def _label(formula: Formula, meanings: Mapping[str, str]) -> str:
    names = [name for symbol in symbols_in(formula) for name in _CLAIMANT.findall(meanings.get(symbol, ""))]
    if not names:
        return "derived"
    return f"derived from a claim by {' and '.join(dict.fromkeys(names))}"


def _spell_out(formula: Formula, meanings: Mapping[str, str]) -> str:
    match formula:
        case Implies(left, right):
            return f"if {_spell_out(left, meanings)}, then {_spell_out(right, meanings)}"
        case Not(body):
            return f"it is false that ({_spell_out(body, meanings)})"
        case And(parts):
            return " and ".join(_spell_out(part, meanings) for part in parts)
        case Or(parts):
            return f"({' or '.join(_spell_out(part, meanings) for part in parts)})"
    return meanings.get(str(formula), str(formula))
