"""What can be told about a question before it is translated."""

import re

from ifdns_dspy.pipeline.problem import Problem

_VERDICTS = {"true": "true", "yes": "true", "false": "false", "no": "false"} | dict.fromkeys(
    ("unknown", "uncertain", "undetermined", "cannot be determined"), "unknown"
)
_JUDGEMENT = re.compile(
    r"\b(?:weaken|strengthen|undermin|flaw|vulnerable to|criticism|presuppos|assumption|reconcile|parallel|rebut)"
    r"|\b(?:best|most|helps? to)\b.*\b(?:explain|support|resolve|justif|describe|similar)"
    r"|\b(?:casts?|raises?)\b.*\bdoubt|\bmain (?:point|conclusion)|削弱|加强|质疑|解释",
    re.IGNORECASE,
)
_SEMANTICS = {
    "classical": "Assume no closure.",
    "open-world": "Assume no closure. Write only facts and if-then rules.",
    "closed-world": "Write only facts and if-then rules. The solver takes what they do not derive as false.",
}


def choices(problem: Problem) -> tuple[str, ...]:
    """The options to translate. There are none where they only name verdicts, such as "True" and "False"."""
    return () if all(_verdict_of(option) for option in problem.options) else problem.options


def answers(problem: Problem) -> dict[str, str]:
    """The answer that each verdict stands for."""
    if choices(problem):
        return {}
    named = map(_verdict_of, problem.options) if problem.options else problem.labels
    return dict(zip(named, problem.labels, strict=True))


def asks_for_judgement(problem: Problem) -> bool:
    """Whether it asks which option weakens, explains or the like, which no solver settles."""
    return bool(choices(problem)) and _JUDGEMENT.search(problem.question[-400:]) is not None


def posed(problem: Problem) -> str:
    """The question as a model sees it."""
    lines = [problem.question]
    lines += [f"{letter}) {option}" for letter, option in zip(problem.labels, choices(problem), strict=False)]
    if problem.literal:
        lines.append(f"({_SEMANTICS[problem.semantics]})")
    return "\n".join(lines)


def _verdict_of(option: str) -> str:
    return _VERDICTS.get(option.strip(" .").lower(), "")
