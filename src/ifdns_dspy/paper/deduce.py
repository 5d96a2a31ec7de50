"""Stage 3, logic extension (section 3). No model is called."""

import heapq
from collections.abc import Mapping
from statistics import fmean
from typing import Any

import dspy
from rapidfuzz import fuzz, utils

from ifdns_dspy.logic import (
    And,
    Atom,
    Compare,
    Derived,
    Formula,
    Implies,
    ParseError,
    extend,
    parse,
    subformulas,
)
from ifdns_dspy.pipeline.problem import Problem

MAX_ADDED = 12


class Deduce(dspy.Module):
    """Gives in `derived` at most `limit` new implications, nearest to the question first.

    Without `conjunctions`, an implication that has one is left out, as in Logic-of-Thought.
    """

    def __init__(self, limit: int = MAX_ADDED, conjunctions: bool = True) -> None:
        super().__init__()
        self.limit = limit
        self.conjunctions = conjunctions

    def forward(self, problem: Problem, symbolized: dspy.Prediction) -> dspy.Prediction:
        meanings = symbolized.logic.propositions
        stated, notes = self._read(symbolized.logic.implications, meanings)
        found = extend(stated)
        nearness = {symbol: _nearness(meaning, problem) for symbol, meaning in meanings.items()}

        def rank(candidate: Derived) -> tuple[float, float]:
            values = [nearness[symbol] for symbol in symbols_in(candidate.formula)] or [0.0]
            return max(values), fmean(values)

        kept = heapq.nlargest(self.limit, found, key=rank)
        if len(kept) < len(found):
            notes.append(f"of {len(found):,} derived implications, the {len(kept)} nearest to the question were kept")
        edges = [edge(formula, derived=False) for formula in stated if isinstance(formula, Implies)]
        edges += [edge(d.formula, derived=True, rule=d.rule, parents=list(map(str, d.parents))) for d in kept]
        return dspy.Prediction(
            meanings=meanings,
            derived=[derived.formula for derived in kept],
            output={"propositions": meanings, "implications": edges},
            notes=notes,
        )

    def _read(self, implications: list[str], meanings: Mapping[str, str]) -> tuple[list[Formula], list[str]]:
        """The implications that can be used, and a note on each of the others."""
        stated, notes = [], []
        for text in dict.fromkeys(implications):
            try:
                formula = parse(text)
            except ParseError as error:
                notes.append(f"{text!r} was left out: {error}")
                continue
            if undefined := [symbol for symbol in symbols_in(formula) if symbol not in meanings]:
                notes.append(f"{text!r} was left out: {undefined[0]} is not among the propositions")
            elif not self.conjunctions and any(isinstance(part, And) for part in subformulas(formula)):
                notes.append(f"{text!r} was left out: this method has no law for conjunctions")
            else:
                stated.append(formula)
        return stated, notes


def symbols_in(formula: Formula) -> list[str]:
    """The propositional symbols of `formula`, in order of first use."""
    return list(dict.fromkeys(str(part) for part in subformulas(formula) if isinstance(part, Atom | Compare)))


def _nearness(meaning: str, problem: Problem) -> float:
    texts = (problem.question, *problem.options)
    return max(fuzz.token_set_ratio(meaning, text, processor=utils.default_process) for text in texts)


def edge(formula: Formula, **fields: Any) -> dict[str, Any]:
    rule = next(part for part in subformulas(formula) if isinstance(part, Implies))
    return {"condition": str(rule.left), "conclusion": str(rule.right), **fields}
