"""Stage 5, word order reordering (section 3)."""

from collections.abc import Mapping
from typing import Any

import dspy
from rapidfuzz import fuzz, process

from ifdns_dspy.models.adapters import list_of, why_unread
from ifdns_dspy.paper.sentences import sentences_of
from ifdns_dspy.pipeline.bounded import BoundedPredictor
from ifdns_dspy.pipeline.problem import Problem

RECOGNISABLE = 75  # How alike, out of 100, a changed sentence must be to stand for its original.


class ReorderSentences(dspy.Signature):
    """Put the sentences in the order in which a step-by-step answer to the question would use them.
    Start from the facts or quantities that it needs, put each rule right after whatever meets its condition, and put
    the sentences that it does not need last. Keep the meaning: a sentence that points back ("he", "these", "but")
    stays after the one that it points to, and what comes under one speaker or heading stays there, in order.
    Copy every sentence exactly once, unchanged."""

    sentences: list[str] = dspy.InputField()
    question: str = dspy.InputField()
    reordered: list[str] = dspy.OutputField(desc="the same sentences")


def _demo(question: str, reordered: list[str], shuffle: list[int]) -> dict[str, Any]:
    return {"sentences": [reordered[index] for index in shuffle], "question": question, "reordered": reordered}


DEMOS = [
    _demo(
        "Is Rex muddy?",
        ["Rex is a terrier.", "Terriers dig.", "If something digs, it is muddy.", "Mia is tall."],
        [2, 3, 1, 0],
    ),
    _demo(
        "How many stamps has Cy?",
        ["Al collects stamps.", "He has 4.", "Bea has twice as many stamps as Al.", "Cy has 3 more stamps than Bea."],
        [3, 0, 1, 2],
    ),
]


def _bounds(inputs: Mapping[str, Any]) -> dict[str, Any]:
    sentences = inputs["sentences"]
    return {"reordered": list_of({"enum": list(dict.fromkeys(sentences))}, most=len(sentences))}


class Reorder(dspy.Module):
    """Gives the augmented `context` in the model's order. Only the order is the model's: no word is lost or changed."""

    def __init__(self) -> None:
        super().__init__()
        self.predict = BoundedPredictor(ReorderSentences, DEMOS, _bounds)

    def forward(self, problem: Problem, verbalized: dspy.Prediction) -> dspy.Prediction:
        sentences = [*sentences_of(problem.context), *verbalized.added]
        ordered, notes = sentences, []
        if len(sentences) > 1:
            try:
                ordered, notes = repair(
                    self.predict(sentences=sentences, question=problem.question).reordered, sentences
                )
            except dspy.AdapterParseError as error:
                notes = [f"the reordering was discarded: it {why_unread(error)}"]
        context = verbalized.context if ordered == sentences else "\n".join(ordered)
        return dspy.Prediction(context=context, output=ordered, notes=notes)


class KeepOrder(dspy.Module):
    """Stage 5 switched off (Table 3)."""

    def forward(self, problem: Problem, verbalized: dspy.Prediction) -> dspy.Prediction:
        return dspy.Prediction(context=verbalized.context, output=[*sentences_of(problem.context), *verbalized.added])


def repair(reply: list[str], sentences: list[str]) -> tuple[list[str], list[str]]:
    """All of `sentences` in the order of `reply`, and a note if that took repairs. A reply that lost most is discarded.

    >>> repair(["It pours", "It rains."], ["It rains.", "It is May.", "It pours."])
    (['It pours.', 'It rains.', 'It is May.'], ['the reordering was repaired: sentences dropped 1, changed 1'])
    """
    lines = dict(enumerate(map(str.strip, reply)))
    unused = dict(enumerate(sentences))
    placed: dict[int, str] = {}
    # Exact copies choose first, and a repeated one stands for nothing: two sentences may differ by one word.
    for position, line in sorted(lines.items(), key=lambda item: item[1] not in sentences):
        cutoff = 100 if line in sentences else RECOGNISABLE
        if match := process.extractOne(line, unused, scorer=fuzz.ratio, score_cutoff=cutoff):
            placed[position] = unused.pop(match[2])
    if len(placed) < len(unused):
        return sentences, [f"the reordering was discarded: it dropped {len(unused)} of {len(sentences)} sentences"]
    counts = {
        "dropped": len(unused),
        "changed": sum(lines[position] != sentence for position, sentence in placed.items()),
        "added": len(reply) - len(placed),
    }
    faults = ", ".join(f"{fault} {count}" for fault, count in counts.items() if count)
    ordered = [*(placed[position] for position in sorted(placed)), *unused.values()]
    return ordered, [f"the reordering was repaired: sentences {faults}"] if faults else []
