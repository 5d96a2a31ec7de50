"""A Jupyter widget: edit the passage or a formula, and see the verdict change. It needs the `notebook` extra."""

from html import escape
from typing import Any

import dspy
import ipywidgets as widgets

from ifdns_dspy.checked.program import CheckedIFDNS
from ifdns_dspy.errors import InputError, ModelError
from ifdns_dspy.logic import ParseError, parse
from ifdns_dspy.logic.items import Entry
from ifdns_dspy.rulebook import Rulebook
from ifdns_dspy.views import html_fragment


class Explorer(widgets.VBox):
    """A change to `passage` or `question` runs the program again. A change to one of `formulas`, which go by the
    label of their sentence, runs only the prover. Each takes effect on leaving its box, and is shown in `view`.
    """

    def __init__(
        self, context: str, question: str, program: CheckedIFDNS | None = None, semantics: str = "classical"
    ) -> None:
        self.program, self.semantics, self.lm = program or CheckedIFDNS(), semantics, dspy.settings.lm
        self.passage = widgets.Textarea(context, description="Passage", rows=5, **_box())
        self.question = widgets.Text(question, description="Question", **_box())
        self.formulas: dict[str, widgets.Text] = {}
        self.view = widgets.HTML()
        self._readings: list[dict[str, Any]] = []
        self._rows = widgets.VBox()
        super().__init__([self.passage, self.question, self._rows, self.view])
        for box in (self.passage, self.question):
            box.observe(lambda _: self._translate(), "value")
        self._translate()

    def _translate(self) -> None:
        self._show_readings([])
        self._say("Translating…")
        try:
            with dspy.context(lm=self.lm):
                result = self.program(
                    context=self.passage.value, question=self.question.value, semantics=self.semantics
                )
        except (InputError, ModelError) as error:
            self._say(str(error))
            return
        self._show_readings(result.readings)
        self.view.value = html_fragment(result.as_json() | {"stages": []})

    def _show_readings(self, readings: list[dict[str, Any]]) -> None:
        """A formula that failed the checks is left out, for the user to write."""
        self._readings, self.formulas, rows = readings, {}, []
        for reading in readings:
            formula = reading["formula"] if reading["status"] == "passed" else ""
            box = widgets.Text(formula, description="\xa0", placeholder="no formula", **_box())
            box.observe(lambda _: self._prove(), "value")
            self.formulas[reading["label"]] = box
            rows += [widgets.HTML(escape(reading["text"]), description=reading["label"]), box]
        self._rows.children = rows

    def _prove(self) -> None:
        try:
            entries = {reading["label"]: self._entry(reading) for reading in self._readings}
            claim = entries.pop("Q", None)
            if not (claim and claim.formula):
                raise InputError("the question needs a formula")
            ruling = Rulebook(entries.values(), self.semantics, "the formulas").prove(claim.formula)
        except InputError as error:
            self._say(str(error))
            return
        self.view.value = html_fragment(ruling.as_view() | {"question": f"By the formulas as edited: {claim.formula}"})

    def _entry(self, reading: dict[str, Any]) -> Entry:
        written = self.formulas[reading["label"]].value.strip()
        if not written:
            return Entry(None, reading["text"], no_logic=reading["status"] != "failed")
        try:
            formula = parse(written)
        except ParseError as error:
            raise InputError(f"formula {reading['label']}, {error}") from error
        # A proof is worded from the sentences, so an edited formula must not go by one that says something else.
        return Entry(formula, reading["text"] if written == reading["formula"] else str(formula))

    def _say(self, message: str) -> None:
        self.view.value = f"<p role='status'>{escape(message)}</p>"


def _box() -> dict[str, Any]:
    return {"continuous_update": False, "layout": {"width": "auto"}}
