"""The prediction that every program returns."""

from dataclasses import fields
from typing import Any

import dspy
from pydantic_core import to_jsonable_python

from ifdns_dspy.evidence.records import Answer, Basis
from ifdns_dspy.views import html_fragment


class Result(dspy.Prediction):
    """The fields of an `Answer` as a DSPy prediction, with any that a method adds, such as `votes`."""

    @classmethod
    def of(cls, answer: str | None, basis: Basis = "model", **more: Any) -> "Result":
        """A result with every field present. No answer has no basis."""
        return cls(**vars(Answer(answer, "none" if answer is None else basis)) | more)

    def typed(self) -> Answer:
        return Answer(**{each.name: self[each.name] for each in fields(Answer)})

    def as_json(self) -> dict[str, Any]:
        """Every field as plain JSON values."""
        return to_jsonable_python(dict(self.items()))

    def toDict(self) -> dict[str, Any]:  # noqa: N802  DSPy's name, by which `Evaluate` saves a prediction.
        return self.as_json()

    def _repr_html_(self) -> str:
        return html_fragment(self.typed())
