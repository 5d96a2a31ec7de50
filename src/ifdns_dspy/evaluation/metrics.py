"""Metrics for `dspy.Evaluate` and the optimizers."""

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import dspy

from ifdns_dspy.datasets.fields import TRUTH_VALUES


def accuracy(gold: dspy.Example, pred: dspy.Prediction, trace: Any = None, *_: Any) -> bool:
    """Whether the answer is the label. Numbers are compared by value, yes is true, and no answer is wrong.

    >>> accuracy(dspy.Example(answer="2.5"), dspy.Prediction(answer="5/2"))
    True
    >>> accuracy(dspy.Example(answer="A"), dspy.Prediction(answer=None))
    False
    """
    answer = pred.get("answer")
    if answer is None:
        return False
    expected, given = _plain(gold.answer), _plain(answer)
    try:
        return math.isclose(_value(expected), _value(given), rel_tol=1e-13)
    except (ValueError, ArithmeticError):
        return expected == given


def accuracy_with_feedback(
    gold: dspy.Example, pred: dspy.Prediction, trace: Any = None, pred_name: Any = None, pred_trace: Any = None
) -> dspy.Prediction:
    """`accuracy` as `dspy.GEPA` takes it: a score, and as feedback the checks that failed."""
    correct = accuracy(gold, pred)
    if correct:
        outcome = f"The answer {gold.answer} is right."
    elif pred.get("answer") is None:
        outcome = f"There was no answer; the right one is {gold.answer}."
    else:
        outcome = f"The answer {pred.answer} is wrong; the right one is {gold.answer}."
    findings = [*_failed_checks(pred), *(pred.get("notes") or [])]
    return dspy.Prediction(score=float(correct), feedback="\n".join(dict.fromkeys([outcome, *findings])))


def _plain(answer: Any) -> str:
    text = str(answer).strip().lower()
    return TRUTH_VALUES.get(text.rstrip("."), text)


def _value(text: str) -> float:
    return float(Fraction(text)) if "/" in text else float(text)


def _failed_checks(pred: dspy.Prediction) -> Iterator[str]:
    for stage in pred.get("stages") or []:
        for attempt in stage.rounds:
            yield from (f"{stage.name}: {finding}" for finding in attempt.feedback)
