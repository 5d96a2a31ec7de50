"""A question in English to a rulebook: only the question and the facts of the case are translated."""

from collections.abc import Sequence

import dspy

from ifdns_dspy.checked.program import CheckedIFDNS
from ifdns_dspy.checked.translation import Translation
from ifdns_dspy.documents.clauses import split_clauses
from ifdns_dspy.documents.limits import MAX_QUESTION_CHARACTERS
from ifdns_dspy.english.lexicon import FUNCTION_WORDS, split_words, word_set
from ifdns_dspy.errors import InputError
from ifdns_dspy.evidence.records import Reading
from ifdns_dspy.models.usage import metered
from ifdns_dspy.pipeline.problem import Problem
from ifdns_dspy.pipeline.result import Result

STATES_FACTS = (
    "Several statements are not one question, and none of them is taken as a fact. Give the facts of the case as "
    '"given", and check a drafted reply with "verify".'
)
_OF_RIGHTNESS = word_set(
    "true false unknown right wrong correct accurate ok okay yes reply draft answer above following"
)


def story_of(given: Sequence[str]) -> str:
    facts = "\n\n".join([given] if isinstance(given, str) else given)
    if len(facts) > MAX_QUESTION_CHARACTERS:
        raise InputError(f"the given facts have {len(facts):,} characters; the limit is {MAX_QUESTION_CHARACTERS:,}")
    return facts


def as_given(readings: Sequence[Reading]) -> list[Reading]:
    """The sentences of a case are no part of the rulebook, so they have no numbers in it."""
    return [{**each, "role": "given", "sentences": []} if each["role"] == "premise" else each for each in readings]


def _asks_if_right(sentence: str) -> bool:
    """Whether it only points at the other sentences, as "Is this correct?" does."""
    return sentence.endswith("?") and set(split_words(sentence)) <= FUNCTION_WORDS | _OF_RIGHTNESS


def ask(book: Translation, question: str, given: Sequence[str], program: CheckedIFDNS) -> Result:
    """The answer, with `readings` of the question and the facts. It is never a guess.

    Facts may lead up to a question. Statements that lead up to none may be a drafted reply, so they are not facts.
    """
    problem = Problem.of(story_of(given), question)
    book.theory  # noqa: B018  A fault in the rules is an error, before any call is spent.
    sentences = [clause.text for clause in split_clauses(question) if not _asks_if_right(clause.text)]
    *before, last = sentences or [question]
    is_statement = not last.endswith("?")
    if is_statement and any(not text.endswith("?") for text in before):
        return Result.of(None, verdict="untranslated", explanation=[STATES_FACTS])
    with metered() as usage:
        extracted = dspy.Prediction(clauses=program.extract(problem).clauses, rulebook=book)
        symbolized = program.symbolize(problem, extracted)
    query = symbolized.query
    if is_statement and symbolized.translator == "model" and (query.given or query.supposed):
        return Result.of(None, verdict="untranslated", explanation=[STATES_FACTS], translator="model", usage=usage)
    deduced = program.deduce(problem, symbolized)
    staged = {"symbolize": symbolized, "deduce": deduced, "verbalize": program.verbalize(problem, deduced)}
    result = program.without_guessing(staged)
    result.readings = as_given(result.readings)
    result.usage = usage
    return result
