"""Stage 5: the sentences in the order of use, with none dropped or changed. No model is called."""

from collections import defaultdict, deque

import dspy

from ifdns_dspy.logic.operations import is_literal
from ifdns_dspy.pipeline.problem import Problem
from ifdns_dspy.translation.names import Symbol, symbols_of
from ifdns_dspy.translation.reading import Reading


class Reorder(dspy.Module):
    """Gives the `context`: the proof's sentences in its order, then the others, then what was derived."""

    def forward(self, problem: Problem, verbalized: dspy.Prediction) -> dspy.Prediction:
        premises = [reading for reading in verbalized.readings if reading.role == "premise"]
        # Moving sentences around one that was not understood could change what its "this" or "they" means.
        is_understood = all(reading.plain and not reading.findings for reading in premises)
        cited = [str(number) for step in verbalized.proof for number in step.sentences]
        order = dict.fromkeys([*cited, *(r.label for r in (_from_the_facts(premises) if is_understood else premises))])
        texts = {reading.label: reading.text for reading in premises}
        sentences = [*(texts[label] for label in order if label in texts), *verbalized.added]
        return dspy.Prediction(context=" ".join(sentences), output=sentences)


def _from_the_facts(premises: list[Reading]) -> list[Reading]:
    """The facts, then each rule after the first sentence with which it shares a predicate."""
    users: dict[Symbol, list[Reading]] = defaultdict(list)
    for reading in premises:
        for symbol in symbols_of([reading.formula]):
            users[symbol] += [reading] * (symbol.kind != "constant")
    ordered = {reading.label: reading for reading in premises if reading.formula and is_literal(reading.formula)}
    pending = deque(ordered.values())
    while pending:
        for symbol in symbols_of([pending.popleft().formula]):
            new = [reading for reading in users.pop(symbol, []) if reading.label not in ordered]
            ordered |= {reading.label: reading for reading in new}
            pending += new
    return [*ordered.values(), *(reading for reading in premises if reading.label not in ordered)]
