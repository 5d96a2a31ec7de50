"""A rough forecast of an experiment's calls, tokens and cost, made without a model."""

from collections.abc import Iterator
from typing import NamedTuple

import dspy
from dspy.clients.model_metadata import model_info

from ifdns_dspy.evaluation.experiments import Experiment
from ifdns_dspy.evaluation.plan import Method, Questions
from ifdns_dspy.evaluation.reproduce import shares_stages
from ifdns_dspy.evaluation.tables import Table
from ifdns_dspy.models import DEFAULT_MODEL

_CHARACTERS_PER_TOKEN = 4


class _Calls(NamedTuple):
    """Calls of one kind. Each reads and writes a fixed number of tokens, and so many times the question's length."""

    number: float
    prompt: int
    reads: float
    reply: int
    writes: float


_ANSWERERS = {"direct": _Calls(1, 380, 1, 8, 0), "cot": _Calls(1, 460, 1, 250, 0), "cot-sc": _Calls(5, 460, 1, 250, 0)}


def estimate(experiment: Experiment, data: dict[str, Questions], model: str) -> Table:
    """What a run from nothing would use; cached replies and rows already in the folder make it less."""
    price = _price(model)
    rows, totals = [], [0.0, 0.0, 0.0]
    for dataset, questions in data.items():
        count = len(questions.examples)
        length = sum(map(_tokens, questions.examples)) / count
        stages_done = False
        for method in experiment.methods:
            kinds = list(_calls(method, length, model, stages_done and shares_stages(method)))
            stages_done = stages_done or shares_stages(method)
            amounts = [
                count * sum(calls.number for calls in kinds),
                count * sum(calls.number * (calls.prompt + calls.reads * length) for calls in kinds),
                count * sum(calls.number * (calls.reply + calls.writes * length) for calls in kinds),
            ]
            totals = [total + amount for total, amount in zip(totals, amounts, strict=True)]
            rows.append([dataset, method.label, str(count), *_cells(amounts, price)])
    note = "A rough estimate, from the length of the questions and typical replies; thinking tokens are not included."
    return Table(
        f"{experiment.title}. Estimate for {model}",
        ["data", "method", "n", "calls", "tokens in", "tokens out", "USD"],
        [*rows, ["total", "", "", *_cells(totals, price)]],
        note if price else f"{note} No price is known for this model.",
    )


def _calls(method: Method, length: float, model: str, stages_done: bool) -> Iterator[_Calls]:
    if method.method in _ANSWERERS:
        yield _ANSWERERS[method.method]
    elif method.method == "checked" and model == DEFAULT_MODEL:
        return  # The reader calls no model.
    elif method.method == "checked":
        yield _Calls(1, 600, 1.2, 20, 1.5)  # the translation, unless the reader's is safe,
        yield _Calls(1, 320, 2.7, 40, 0)  # its critique,
        yield _Calls(0.5, 460, 2.7, 40, 0.3)  # and at times a revision or
        yield _ANSWERERS[method.answerer]._replace(reads=1.5, number=_ANSWERERS[method.answerer].number / 2)  # a guess
    elif method.method == "logic-lm":  # a translation, and then at times a refinement or a guess
        yield _Calls(2, 900, 1.5, 100, 1)
    else:
        if not stages_done:
            yield from _stage_calls(method)
        yield _ANSWERERS[method.answerer]._replace(reads=2)


def _stage_calls(method: Method) -> Iterator[_Calls]:
    is_lot = method.method == "lot"
    rounds = 0 if is_lot else method.settings.get("rounds", 3)
    reorders = not is_lot and method.settings.get("reorder", True)
    yield _Calls(3 + reorders, 400, 1, 20, 1)  # extract, symbolize, verbalize, reorder
    yield _Calls(2 * rounds, 600, 1.5, 150, 0)  # critiques
    yield _Calls(2 * rounds, 500, 1.5, 20, 1)  # revisions


def _tokens(example: dspy.Example) -> float:
    return sum(map(len, [example.context, example.question, *(example.options or [])])) / _CHARACTERS_PER_TOKEN


def _price(model: str) -> tuple[float, float] | None:
    """Dollars per input and output token, from the table that DSPy ships."""
    if model.startswith("local/"):
        return 0.0, 0.0
    provider, slash, name = model.partition("/")
    entry = model_info(provider, name) if slash else model_info("openai", model)
    if "input_cost_per_token" not in entry:
        return None
    return entry["input_cost_per_token"], entry.get("output_cost_per_token", 0.0)


def _cells(amounts: list[float], price: tuple[float, float] | None) -> list[str]:
    _, tokens_in, tokens_out = amounts
    cost = f"{price[0] * tokens_in + price[1] * tokens_out:,.2f}" if price else ""
    return [*(f"{amount:,.0f}" for amount in amounts), cost]
