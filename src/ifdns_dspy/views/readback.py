"""An answer's formulas in English. An answer keeps them as text, so this costs nothing until it is shown."""

import re
from collections.abc import Sequence
from contextlib import suppress

from ifdns_dspy.english.understood import Line, Outliner
from ifdns_dspy.evidence.records import Answer, Reading
from ifdns_dspy.logic import Compare, ParseError, parse
from ifdns_dspy.logic.format import read_item
from ifdns_dspy.logic.items import Word
from ifdns_dspy.logic.operations import signed
from ifdns_dspy.logic.parser import parse_term

_MODES = {
    "must": "This must be true:",
    "could": "This could be true:",
    "cannot": "This cannot be true:",
    "need-not": "This could be false:",
}
_MODE = re.compile(rf"(?:^|; )({'|'.join(_MODES)}) ")


class Readback:
    """What is not in the rule language, such as the formula of another method, gets no words."""

    def __init__(self, answer: Answer) -> None:
        self.answer = answer
        texts = [reading["text"] for reading in answer.readings if reading["text"] != reading["formula"]]
        texts += [step.wording for step in answer.proof if step.sentences]
        self.english = Outliner(" ".join(texts), _words(answer.declarations))

    def clause(self, formula: str, overrides: Sequence[str] = ()) -> list[Line]:
        with suppress(ParseError):
            return self.english.understood(parse(formula), overrides)
        return []

    def reading(self, reading: Reading) -> list[Line]:
        formula = reading["formula"] or ""
        if reading["role"] == "claim" and self.answer.quantity:
            return [Line(f"What is {self.quantity(formula)}?")]
        if reading["role"] == "option":
            _, *pieces = _MODE.split(formula)
            modals = zip(pieces[::2], pieces[1::2], strict=True)
            return [Line(_MODES[mode], tuple(self.clause(claim))) for mode, claim in modals]
        return self.clause(formula, reading.get("overrides", ()))

    def claim(self, holds: bool) -> str:
        """The claim or its denial, to go inside a sentence."""
        formula = next((each["formula"] for each in self.answer.readings if each["role"] == "claim"), None)
        with suppress(ParseError):
            return self.english.clause(signed(parse(formula or ""), holds))
        return ""

    def quantity(self, term: str) -> str:
        with suppress(ParseError):
            return self.english.term(parse_term(term))
        return term

    def value(self, term: str, value: str) -> str:
        with suppress(ParseError):
            return self.english.clause(Compare("=", parse_term(term), parse_term(value)))
        return f"{self.quantity(term)} is {value}"


def _words(declarations: Sequence[str]) -> list[Word]:
    items = []
    for line in declarations:
        with suppress(ParseError):
            items.append(read_item(line))
    return [item for item in items if isinstance(item, Word)]
