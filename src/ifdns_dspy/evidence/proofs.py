"""Proofs for people: steps that cite sentences."""

from collections.abc import Hashable, Mapping, Sequence

from ifdns_dspy.english.wording import English, Glosses
from ifdns_dspy.evidence.records import ProofStep
from ifdns_dspy.logic import Atom, Compare, Const, ForAll, Formula, Func, Implies, Not, Outcome, Step, Term
from ifdns_dspy.logic.formula import ranged

Sources = Sequence[tuple[int | None, str]]


def cite(
    outcome: Outcome, sentences: Sequence[Sources] | Mapping[int, Sources], glosses: Glosses | None = None
) -> list[ProofStep]:
    """The proof in `outcome`. `sentences[i]` holds the (number, text) pairs that premise i came from.

    A premise is worded by its sentences. One with no numbered sentence is a "given". A calculation shows its figures,
    and in a proof that has one, the facts given about the same individual share a line.
    """
    proof = outcome.proof
    text = " ".join(text for premise in outcome.support for _, text in sentences[premise])
    english = English(text, glosses or {})
    sources = [[] if step.premise is None else sentences[step.premise] for step in proof]
    lines = _lines(proof, sources)
    numbers = {place: number for number, line in enumerate(lines, 1) for place in line}
    steps = []
    for number, line in enumerate(lines, 1):
        step, quoted = proof[line[0]], sources[line[0]]
        cited = [sentence for sentence, _ in quoted if sentence is not None]
        words = [text for _, text in quoted if text] or [f"{_words(place, proof, english)}." for place in line]
        formula = " ∧ ".join(str(proof[place].formula) for place in line)
        rule = "given" if step.rule == "premise" and not cited else step.rule
        parents = list(dict.fromkeys(numbers[parent] for parent in step.parents))
        steps.append(ProofStep(number, formula, " ".join(words), rule, cited, parents))
    return steps


def _lines(proof: list[Step], sources: list[Sources]) -> list[list[int]]:
    """The places in `proof` of the steps on each line."""
    is_receipt = any(step.rule == "calculation" for step in proof)
    lines: dict[Hashable, list[int]] = {}
    for place, step in enumerate(proof):
        is_given = step.premise is not None and not sources[place]
        subject = _subject(step.formula) if is_receipt and is_given else None
        lines.setdefault(place if subject is None else subject, []).append(place)
    return list(lines.values())


def _subject(fact: Formula) -> tuple[Term, ...] | None:
    """What a plain fact is about: its first argument, if it has one. None for any other formula."""
    match fact:
        case Not(Atom(_, args)) | Atom(_, args) | Compare(_, Func(_, args)):
            return args[:1]
        case Compare(_, Const()):
            return ()
    return None


def _words(place: int, proof: list[Step], english: English) -> str:
    step = proof[place]
    if step.rule == "overridden":
        return _giving_way(step, proof, english)
    words = english.sentence(step.formula)
    if step.working is not None and isinstance(step.formula, Compare):
        return f"{words}: {english.term(step.working)}"
    if step.rule == "no rule applies":
        return f"{words}, as no rule for it applies"
    if _is_only(place, proof) and isinstance(rule := _unquantified(step.formula), Implies):
        return f"{english.sentence(rule.left)} only if a rule says so"
    return words


def _is_only(place: int, proof: list[Step]) -> bool:
    """Whether a step is an @only line, which comes last among the grounds of the step that follows it."""
    return any(step.rule == "no rule applies" and step.parents[-1] == place for step in proof[place + 1 : place + 2])


def _unquantified(formula: Formula) -> Formula:
    while isinstance(formula, ForAll):
        formula = ranged(formula)[1]
    return formula


def _giving_way(step: Step, proof: list[Step], english: English) -> str:
    loser, winner = (_clause(parent, proof) for parent in step.parents[:2])
    words = f"{loser} gives way to {'its own exception' if winner == loser else winner}"
    match step.formula:
        case Not(Atom(_, (_, *individuals))) if individuals:
            return f"For {' and '.join(map(english.term, individuals))}, {words}"
    return words[0].upper() + words[1:]


def _clause(place: int, proof: list[Step]) -> str:
    return f"clause {proof[place].label}" if proof[place].label else f"the rule in step {place + 1}"
