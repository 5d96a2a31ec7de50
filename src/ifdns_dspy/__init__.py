"""IFDNS as a DSPy program. Names load on first use, so that `ifdns_dspy.logic` needs no DSPy."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

# Without this, DSPy and litellm each download a price table.
os.environ.setdefault("LITELLM_LOCAL_MODEL_COST_MAP", "True")

if TYPE_CHECKING:
    from ifdns_dspy.baselines.logic_lm import LogicLM
    from ifdns_dspy.baselines.lot import LoT
    from ifdns_dspy.checked.program import CheckedIFDNS
    from ifdns_dspy.datasets import load_dataset
    from ifdns_dspy.evaluation.library import evaluate
    from ifdns_dspy.evaluation.metrics import accuracy, accuracy_with_feedback
    from ifdns_dspy.models import load_lm
    from ifdns_dspy.paper.program import IFDNS
    from ifdns_dspy.pipeline.answerers import CoT, CoTSC, Direct
    from ifdns_dspy.pipeline.feedback import Feedback
    from ifdns_dspy.pipeline.predictor import Predictor
    from ifdns_dspy.pipeline.result import Result
    from ifdns_dspy.rulebook import Rulebook

_HOMES = {
    "IFDNS": "paper.program",
    "CheckedIFDNS": "checked.program",
    "CoT": "pipeline.answerers",
    "CoTSC": "pipeline.answerers",
    "Direct": "pipeline.answerers",
    "Feedback": "pipeline.feedback",
    "LoT": "baselines.lot",
    "LogicLM": "baselines.logic_lm",
    "Predictor": "pipeline.predictor",
    "Result": "pipeline.result",
    "Rulebook": "rulebook",
    "accuracy": "evaluation.metrics",
    "accuracy_with_feedback": "evaluation.metrics",
    "evaluate": "evaluation.library",
    "load_dataset": "datasets",
    "load_lm": "models",
}

__all__ = [
    "IFDNS",
    "CheckedIFDNS",
    "CoT",
    "CoTSC",
    "Direct",
    "Feedback",
    "LoT",
    "LogicLM",
    "Predictor",
    "Result",
    "Rulebook",
    "accuracy",
    "accuracy_with_feedback",
    "evaluate",
    "load_dataset",
    "load_lm",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
