"""A Jupyter widget: edit the passage or a formula, and see the verdict change. It needs the `notebook` extra."""

from collections.abc import Callable
from dataclasses import replace
from html import escape
from typing import Any, TypeVar

import dspy
import ipywidgets as widgets

from ifdns_dspy.checked.decision import decide
from ifdns_dspy.checked.program import CheckedIFDNS
from ifdns_dspy.checked.question import answers
from ifdns_dspy.checked.readings import asked, reading_of
from ifdns_dspy.checked.translation import Translation
from ifdns_dspy.checked.verbalize import worded
from ifdns_dspy.errors import InputError, ModelError
from ifdns_dspy.logic import Formula, ParseError, Term, parse
from ifdns_dspy.logic.format import spell
from ifdns_dspy.logic.items import Entry, Item, Unreviewed
from ifdns_dspy.logic.parser import parse_question
from ifdns_dspy.logic.query import Query
from ifdns_dspy.pipeline.problem import Problem
from ifdns_dspy.views import html_fragment

T = TypeVar("T")


class Explorer(widgets.VBox):
    """A change to `passage` or `question` runs the program again. A change to one of `formulas`, which go by the
    label of their sentence, runs only the prover. Each takes effect on leaving its box, and is shown in `view`.
    """

    def __init__(
        self, context: str, question: str, program: CheckedIFDNS | None = None, semantics: str | None = None
    ) -> None:
        self.program, self.semantics, self.lm = program or CheckedIFDNS(), semantics, dspy.settings.lm
        self.passage = widgets.Textarea(context, description="Passage", rows=5, **_box())
        self.question = widgets.Text(question, description="Question", **_box())
        self.formulas: dict[str, widgets.Text] = {}
        self.view = widgets.HTML()
        self._translation, self._query = Translation(), Query()
        self._labels: dict[int, str] = {}  # by the place of the line among the translation's items
        self._rows = widgets.VBox()
        super().__init__([self.passage, self.question, self._rows, self.view])
        for box in (self.passage, self.question):
            box.observe(lambda _: self._translate(), "value")
        self._translate()

    def _translate(self) -> None:
        self._rows.children = []
        self._say("Translating…")
        try:
            self._problem = Problem.of(self.passage.value, self.question.value, semantics=self.semantics)
            with dspy.context(lm=self.lm):
                staged = self.program.run_stages(self._problem)
                result = self.program.conclude(self._problem, staged, self.program.answerer)
        except (InputError, ModelError) as error:
            self._say(str(error))
            return
        self._translation, self._query = staged["symbolize"].translation, staged["symbolize"].query
        self._show_formulas()
        self.view.value = html_fragment(replace(result.typed(), stages=[]))

    def _show_formulas(self) -> None:
        """A line that was not read has an empty box, for the user to fill."""
        self.formulas, self._labels = {}, {}
        for place, item in enumerate(self._translation.items):
            if isinstance(item, Entry):
                label = str(item.numbers[0]) if item.numbers else "Assumed" if item.assumed else "Given"
                while label in self.formulas:
                    label += "′"
                self._labels[place] = label
                self._add_row(label, item.text, item.formula)
        self._add_row("Q", self.question.value, self._query.claim)

    def _add_row(self, label: str, text: str, formula: Formula | Term | None) -> None:
        box = widgets.Text(str(formula or ""), description="\xa0", placeholder="no formula", **_box())
        box.observe(lambda _: self._prove(), "value")
        self.formulas[label] = box
        self._rows.children += (widgets.HTML(escape(text), description=label), box)

    def _prove(self) -> None:
        try:
            items = [self._edited(place, item) for place, item in enumerate(self._translation.items)]
            items = [item for item in items if not isinstance(item, Unreviewed)]  # The formulas are now the user's.
            if not self.formulas["Q"].value.strip():
                raise InputError("the question needs a formula")
            query = Query(self._read("Q", parse_question), supposed=self._query.supposed)
            decision = decide(Translation(items, self._translation.semantics), query, answers(self._problem))
        except InputError as error:
            self._say(str(error))
            return
        readings = [
            reading_of(item, "premise")
            for item in items
            if isinstance(item, Entry) and item.formula and not item.assumed
        ]
        readings.append(asked("Q", "claim", str(query.claim), str(query.claim)))
        answer = replace(worded(decision), readings=readings, declarations=list(map(spell, self._translation.words)))
        self.view.value = html_fragment(answer, "By the formulas as edited")

    def _edited(self, place: int, item: Item) -> Item:
        if not isinstance(item, Entry):
            return item
        written = self.formulas[self._labels[place]].value.strip()
        if written == str(item.formula or ""):
            return item
        if not written:
            return Entry(None, no_logic=True)
        # A proof quotes the sentences, so an edited formula must not go by one that says something else.
        formula = self._read(self._labels[place], parse)
        return replace(item, formula=formula, sentence=str(formula), also=(), numbers=item.numbers[:1], reasons=())

    def _read(self, label: str, reader: Callable[[str], T]) -> T:
        try:
            return reader(self.formulas[label].value)
        except ParseError as error:
            raise InputError(f"formula {label}, {error}") from error

    def _say(self, message: str) -> None:
        self.view.value = f"<p role='status'>{escape(message)}</p>"


def _box() -> dict[str, Any]:
    return {"continuous_update": False, "layout": {"width": "auto"}}
