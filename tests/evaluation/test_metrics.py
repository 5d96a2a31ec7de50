import dspy
import pytest

from ifdns_dspy import accuracy, accuracy_with_feedback
from ifdns_dspy.evidence.records import Round, Stage
from ifdns_dspy.pipeline.result import Result


@pytest.mark.parametrize(
    ("label", "answer", "right"),
    [
        ("A", "A", True),
        ("A", "", False),
        ("A", None, False),
        ("true", "unknown", False),
        ("Yes", "true", True),
        (False, "No.", True),
        ("no", "true", False),
        ("500", "500.0", True),
        ("500", "1/0", False),
        ("12345678901", "12345678902", False),
    ],
)
def test_accuracy_is_a_bool(label, answer, right):
    assert accuracy(dspy.Example(answer=label), dspy.Prediction(answer=answer)) is right


def test_feedback_is_the_failed_checks():
    stage = Stage("symbolize", [], [Round(None, ["sentence 2 lost a 'not'"], [], [])] * 2)
    result = Result.of("true", stages=[stage], notes=["sentence 3 is untranslated"])
    scored = accuracy_with_feedback(dspy.Example(answer="false"), result)
    assert scored.score == 0
    assert scored.feedback.splitlines() == [
        "The answer true is wrong; the right one is false.",
        "symbolize: sentence 2 lost a 'not'",
        "sentence 3 is untranslated",
    ]
