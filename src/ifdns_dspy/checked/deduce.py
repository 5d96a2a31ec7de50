"""Stage 3: a verdict with its proof, or where there is none, what else follows. No model is called."""

import heapq
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice, product

import dspy

from ifdns_dspy.checked.examination import Assessment
from ifdns_dspy.english.lexicon import word_keys
from ifdns_dspy.evidence.proofs import cite
from ifdns_dspy.evidence.records import ProofStep
from ifdns_dspy.logic import Atom, Const, Formula, Implies, Not, Theory, conjuncts, extend
from ifdns_dspy.logic.operations import strip_universals
from ifdns_dspy.paper.deduce import MAX_ADDED, edge
from ifdns_dspy.pipeline.problem import Problem
from ifdns_dspy.translation.names import symbols_of
from ifdns_dspy.translation.reading import Reading
from ifdns_dspy.verdicts.decision import Trial

MOST_FACTS_TRIED = 100
MOST_RULES_EXTENDED = 100


class Deduce(dspy.Module):
    """Gives the `answer` and its `proof` if nothing casts doubt on them, and otherwise `derived` formulas."""

    def __init__(self, limit: int = MAX_ADDED) -> None:
        super().__init__()
        self.limit = limit

    def forward(self, problem: Problem, symbolized: dspy.Prediction) -> dspy.Prediction:
        assessment: Assessment = symbolized.assessment
        decision, is_sound = assessment.decision, not assessment.doubts
        passed = [r.formula for r in decision.readings if r.is_premise and r.formula and not r.findings]
        answer = decision.answer if is_sound else None
        verdict = decision.verdict if is_sound or decision.verdict == "timeout" else "untranslated"
        derived = [] if answer or decision.verdict == "contradictory" else self._derive(passed, problem)
        explanation = [*filter(None, [decision.reason] * is_sound), *assessment.doubts]
        for trial in decision.evidence * is_sound:
            explanation += _conflict(trial) if verdict == "contradictory" else trial.outcome.explanation
        rules = [(part, False) for formula in passed for part in conjuncts(formula)] + [(f, True) for f in derived]
        edges = [edge(rule, derived=new) for rule, new in rules if isinstance(strip_universals(rule)[1], Implies)]
        return dspy.Prediction(
            answer=answer,
            verdict=verdict,
            proof=_proof(decision.evidence, decision.readings) if answer else [],
            explanation=explanation,
            derived=derived,
            readings=decision.readings,
            output={"verdict": verdict, "derived": list(map(str, derived)), "implications": edges},
        )

    def _derive(self, premises: Sequence[Formula], problem: Problem) -> list[Formula]:
        """New facts, then new implications, those nearest to the question first."""
        asked = set(word_keys(" ".join([problem.question, *problem.options])))

        def nearness(formula: object) -> int:
            return len(asked.intersection(word_keys(str(formula))))

        names = sorted(dict.fromkeys(symbols_of(premises)), key=nearness, reverse=True)
        properties = [name.name for name in names if name.kind == "predicate" and name.arity == 1]
        individuals = [Const(name.name) for name in names if name.kind == "constant"]
        stated = {part for premise in premises for part in conjuncts(premise)}
        theory, facts = Theory(premises, problem.semantics), []
        for who, name in islice(product(individuals, properties), MOST_FACTS_TRIED):
            outcome = theory.prove(atom := Atom(name, (who,)))
            if outcome.verdict in ("contradictory", "timeout"):
                return []
            if outcome.verdict != "unknown" and not outcome.by_failure:
                facts.append(atom if outcome.verdict == "true" else Not(atom))
        # The laws of the extension, contraposition among them, do not hold where rules only fire forward.
        nearest = heapq.nlargest(MOST_RULES_EXTENDED, premises, key=nearness) * (problem.semantics == "classical")
        implications = heapq.nlargest(self.limit, (each.formula for each in extend(nearest)), key=nearness)
        return [*sorted((fact for fact in facts if fact not in stated), key=nearness, reverse=True), *implications][
            : self.limit
        ]


def _proof(evidence: Sequence[Trial], readings: Sequence[Reading]) -> list[ProofStep]:
    """The proofs one after another. There are several where an option is chosen by ruling out the rest."""
    texts = {reading.label: reading.text for reading in readings}
    steps: list[ProofStep] = []
    for trial in evidence:
        sources = [[(number, texts[str(number)]) for number in sorted(premise.numbers)] for premise in trial.premises]
        shift = len(steps)
        for step in cite(trial.outcome, sources):
            steps.append(replace(step, number=step.number + shift, steps=[number + shift for number in step.steps]))
    return steps


def _conflict(trial: Trial) -> list[str]:
    return [f"Sentence {reading.label} is part of the conflict: {reading.text}" for reading in trial.support]
