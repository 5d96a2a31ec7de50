"""A question in English to a rulebook: only the question and the facts of the case are translated."""

from collections.abc import Sequence
from dataclasses import replace

import dspy

from ifdns_dspy.checked.ruling import Ruling
from ifdns_dspy.documents.limits import MAX_QUESTION_CHARACTERS
from ifdns_dspy.documents.sentences import split_sentences
from ifdns_dspy.errors import InputError
from ifdns_dspy.evidence.records import Stage
from ifdns_dspy.logic.names import names_in
from ifdns_dspy.models.usage import metered
from ifdns_dspy.pipeline.problem import Problem
from ifdns_dspy.pipeline.program import Pipeline, progress
from ifdns_dspy.pipeline.result import Result
from ifdns_dspy.rulebook.book import Rulebook
from ifdns_dspy.translation.names import Symbol, rename
from ifdns_dspy.translation.reading import Reading
from ifdns_dspy.verdicts.decision import Decision, decide
from ifdns_dspy.verdicts.query import Query, read_query


def ask(book: Rulebook, question: str, given: Sequence[str], program: Pipeline) -> Result:
    """The answer, with `readings` of the question and the facts, and the `missing` facts of an unproved claim.

    `program` is a `CheckedIFDNS`, whose Symbolize stage does the translating.
    """
    facts = "\n\n".join([given] if isinstance(given, str) else given)
    if len(facts) > MAX_QUESTION_CHARACTERS:
        raise InputError(f"the given facts have {len(facts):,} characters; the limit is {MAX_QUESTION_CHARACTERS:,}")
    problem = Problem.of(facts, question, semantics=book.semantics)
    query = read_query(problem)
    query = replace(query, given=(*(sentence.text for sentence in split_sentences(facts)), *query.given))
    fixed = _premises(book)
    with metered() as usage:
        if query.kind == "open":
            result = _no_answer(["A rulebook answers yes/no questions and questions for a number."], readings=[])
        else:
            result = _answer(book, fixed, problem, query, program)
    result.usage = usage
    return result


def _premises(book: Rulebook) -> list[Reading]:
    """The rules in order, then a blank that stands for the last sentence, from which the facts are numbered on."""
    rules = zip(book.sources, book.rules, book.theory.premises, strict=True)
    readings = [Reading(str(sources[0][0]), rule.text, formula=formula, plain=True) for sources, rule, formula in rules]
    return [*readings, Reading(str(len(book.sentences)), " ".join(word.meaning for word in book.words), plain=True)]


def _answer(book: Rulebook, fixed: list[Reading], problem: Problem, query: Query, program: Pipeline) -> Result:
    progress.info("translating the question and %d given fact(s)", len(query.given))
    # With no question in the problem, every reading gets its second look. Renaming may yet change the verdict.
    symbolized = program.symbolize(
        replace(problem, question=""), dspy.Prediction(sentences=[], query=query, fixed=fixed)
    )
    asked, renamings = _in_vocabulary(book, symbolized.assessment.decision.readings[len(fixed) :])
    decision = decide([*fixed, *asked], query, problem.semantics, problem.labels)
    asked = decision.readings[len(fixed) :]
    result = _conclude(book, decision, asked)
    result.readings = [reading.as_json() for reading in asked]
    result.notes = [*symbolized.notes, *renamings, *result.notes]
    result.stages = [
        Stage("symbolize", result.readings, symbolized.rounds, symbolized.notes),
        Stage("deduce", {"verdict": result.verdict}),
    ]
    return result


def _in_vocabulary(book: Rulebook, readings: Sequence[Reading]) -> tuple[list[Reading], list[str]]:
    """The readings with the rulebook's name for each other wording of it, and a note on each such change."""
    strange = [name for name in names_in(r.formula for r in readings if r.formula) if not book.knows(name)]
    meant = {name: known for name in strange if (known := book.wordings.find(name))}
    names = {Symbol(*name): known.text for name, known in meant.items()}
    renamed = [replace(reading, formula=reading.formula and rename(reading.formula, names)) for reading in readings]
    return renamed, [f"{name} was read as the rulebook's {known}." for name, known in meant.items()]


def _conclude(book: Rulebook, decision: Decision, asked: Sequence[Reading]) -> Result:
    """An answer only if everything asked was understood, and no marked line could overturn the verdict."""
    unread = [f"This was not understood; say it more plainly: {r.text}" for r in asked if r.status != "passed"]
    trial = next(iter(decision.evidence), None)
    if not trial or not (claim := trial.claim.formula):
        return _no_answer(unread)
    facts = [reading.formula for reading in asked if reading.is_premise and reading.formula]
    unknown_words = book.unknown_words(claim, facts, refuse=False)
    ruling = Ruling(book, claim, facts, trial.outcome, unknown_words)
    strange = [name for name in names_in([claim, *facts]) if name.kind != "constant" and not book.knows(name)]
    is_foreign = not all(map(book.wordings.is_new_pairing, strange))
    if unread or (is_foreign and trial.rests_on_absence):
        return _no_answer([*unknown_words, *unread], notes=list(map(str, ruling.doubts)))
    # The facts that would settle a claim are no help with a question for a number.
    why = [decision.reason or ""] if ruling.verdict == "unknown" and not decision.answer else ruling.explanation
    found = {"explanation": why, "notes": ruling.notes, "missing": ruling.missing}
    doubts = [str(doubt) for doubt in ruling.doubts if doubt.could_overturn]
    if trial.rests_on_absence:
        doubts += [f"This may say more than its formula: {reading.text}" for reading in asked if reading.opaque]
    if doubts and ruling.verdict != "timeout":
        explanation = [f"The lines in use give {ruling.verdict}, but that is not settled.", *doubts, *why]
        return _no_answer(explanation, notes=[n for n in ruling.notes if n not in doubts], missing=ruling.missing)
    proof = ruling.proof if decision.answer else []
    return Result.of(decision.answer, "proof", verdict=ruling.verdict, proof=proof, **found)


def _no_answer(explanation: list[str], **fields: object) -> Result:
    nothing: dict[str, object] = {"missing": {"true": [], "false": []}}
    return Result.of(None, "none", verdict="untranslated", explanation=explanation, **(nothing | fields))
