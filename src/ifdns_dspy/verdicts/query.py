"""What a question asks for, told from its wording."""

import re
from dataclasses import dataclass, field
from typing import Literal

from ifdns_dspy.documents.sentences import split_sentences
from ifdns_dspy.english.lexicon import normalize
from ifdns_dspy.pipeline.problem import Problem

Kind = Literal["claim", "number", "options", "open"]

NUMBER_SLOT = "1"

_LEAD_IN = re.compile(
    r"^(?:(?:based on|given|according to) [^,]*, )?(?:true or false|yes or no|is it (?:true|the case|correct) that"
    r"|does it follow that|can we conclude that|must it be true that)\s*[:,?]?\s*",
    re.I,
)
_ASKS_TRUTH = re.compile(r"\btrue\b.*\bfalse\b|\b(?:following|this) (?:statement|claim|conclusion)\b", re.I)
_OPEN_QUESTION = re.compile(
    r"^(?:who|whom|whose|what|which|why|how|when(?=\W+(?:is|are|do|does|did|can|will)\b)|where)\b", re.I
)
_NOT_DEDUCTIVE = re.compile(
    r"\b(?:weaken|strengthen|support(?!ed)|assum|explain|explanation|flaw|vulnerab|criticism|undermine|doubt|resolve"
    r"|reconcile|parallel|similar|main (?:point|conclusion)|principle|evaluat|justif|presuppos|premise(?!s)|if true"
    r"|argument|reasoning|refute|disagree|most|best)|削弱|加强|支持|假设|前提|解释|质疑",
    re.I,
)
_CANNOT = re.compile(
    r"\b(?:cannot be (?:true|the case)|must be false|is false|is not true|impossible)\b|不可能为真|一定为假", re.I
)
_COULD = re.compile(r"\b(?:could|can|may|might) be (?:true|the case)\b|\bis possible\b|可能为真", re.I)
_COULD_BE_FALSE = re.compile(r"\b(?:(?:could|can|may|might) be false|need not be true|not necessarily true)\b", re.I)
_MUST = re.compile(
    r"\b(?:must (?:also )?be (?:true|the case)|(?:is|are) (?:true|correct)|follows?|inferred|concluded|deduced"
    r"|derived)\b|一定为真|可以推出|可以得出",
    re.I,
)
_EXCEPT = re.compile(
    r"\bexcept\b|\b(?:not follow|cannot be (?:properly )?(?:inferred|concluded|deduced|derived))", re.I
)
_TRUTH_VALUES = {"true": "true", "yes": "true", "false": "false", "no": "false"} | dict.fromkeys(
    ("unknown", "uncertain", "undetermined", "cannot be determined"), "unknown"
)
# A question for a number, as a statement with a number in its place.
_NUMBER_QUESTIONS = [
    (r"how (old|tall|long|high) (is|are) (.+)", rf"\3 \2 {NUMBER_SLOT} \1."),
    (r"how many (.+?) (does|do|did|has|have) (.+)", rf"\2 \3 {NUMBER_SLOT} \1?"),
    (r"how much (does|do|did) (.+)", rf"\1 \2 ${NUMBER_SLOT}?"),
    (r"what (is|was) (.+)", rf"\2 \1 {NUMBER_SLOT}."),
]


@dataclass(frozen=True, slots=True)
class Query:
    """`given` are the statements in the question itself, and `claims` what must be decided, by label.

    Of options, the answer is the only one whose verdict is `wanted`, or with `by_elimination` the only one whose
    verdict is not. `letters` names the option for each verdict, where the options are just "true", "false"...
    An "open" question is not deductive.
    """

    kind: Kind
    given: tuple[str, ...] = ()
    claims: dict[str, str] = field(default_factory=dict)
    wanted: str = "true"
    by_elimination: bool = False
    letters: dict[str, str] = field(default_factory=dict)


def read_query(problem: Problem) -> Query:
    """
    >>> query = read_query(Problem("", "Ann is 17. Is it true that she may vote?"))
    >>> query.kind, query.given, query.claims
    ('claim', ('Ann is 17.',), {'Q': 'she may vote.'})
    """
    sentences = [sentence.text for sentence in split_sentences(problem.question)] or [problem.question]
    truth_values = [_TRUTH_VALUES.get(option.strip(" .").lower()) for option in problem.options]
    if problem.options and None in truth_values:
        return _options_query(problem, sentences)
    *given, claim = [text for text in sentences if not (_ASKS_TRUTH.search(text) and text.endswith("?"))] or sentences
    if any(text.endswith(("?", "？")) for text in given):
        return Query("open")
    if problem.answer_kind == "number":
        return Query("number", tuple(given), {"Q": claim})
    if (lead_in := _LEAD_IN.match(claim)) and claim[lead_in.end() :]:
        claim = re.sub(r"\?$", ".", claim[lead_in.end() :])
    elif _OPEN_QUESTION.match(claim) and claim.endswith("?"):
        return Query("open", tuple(given))
    letters = {str(value): letter for value, letter in zip(truth_values, problem.labels, strict=False)}
    return Query("claim", tuple(given), {"Q": claim}, letters=letters)


def as_statement(question: str) -> str:
    """
    >>> as_statement("How many years has Ann worked?")
    'has Ann worked 1 years?'
    """
    for pattern, statement in _NUMBER_QUESTIONS:
        if match := re.fullmatch(pattern, normalize(question).rstrip("?"), re.I):
            return match.expand(statement)
    return question


def _options_query(problem: Problem, sentences: list[str]) -> Query:
    *given, stem = sentences
    options = dict(zip(problem.labels, problem.options, strict=True))
    if supposed := re.match(
        r"(?:if|suppose|given that) (.+), (?:then )?(which\b.*|what\b.*|each\b.*|all\b.*|who\b.*)", stem, re.I
    ):
        stem = supposed[2]
        if not re.search(r"\b(?:above|statements?|information|passage)\b", supposed[1]):
            given.append(f"{supposed[1]}.")
    if _NOT_DEDUCTIVE.search(stem):
        return Query("open", tuple(given))
    excepted = _EXCEPT.search(stem) is not None
    for pattern, wanted, by_elimination in (
        (_CANNOT, "false", False),
        (_COULD_BE_FALSE, "true", True),
        (_COULD, "false", True),
        (_MUST, "true", False),
    ):
        if pattern.search(stem):
            return Query("options", tuple(given), options, wanted, by_elimination != excepted)
    if (who := re.fullmatch(r"who (.+)\?", stem, re.I)) and all(
        len(option.split()) <= 3 for option in options.values()
    ):
        return Query(
            "options", tuple(given), {letter: f"{name.rstrip('.')} {who[1]}." for letter, name in options.items()}
        )
    return Query("open", tuple(given))
