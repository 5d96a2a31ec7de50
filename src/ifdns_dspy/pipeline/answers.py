"""Reading a model's answer: tolerant of its form, but never a guess at its meaning."""

import re
from decimal import Decimal

from ifdns_dspy.pipeline.problem import Problem

_LEAD_IN = re.compile(
    r"(?:the\s+)?(?:(?:final|correct|best)\s+)?(?:answer|option|choice)(?:\s+is\b\s*:?|\s*:)\s*", re.I
)
_LETTER = re.compile(r"(?:option\s+)?[(\[]?([a-z])(?:$|\s*[.:)\]]\.?(?:\s+|$)|\s+[-–—]\s+)(.*)", re.I | re.S)
_NUMBER = re.compile(r"(-?)[$€£¥]?\s?(-?(?:\d{1,3}(?:,\d{3})+|\d*)(?:\.\d+)?)(?:\s*/\s*(\d+))?([^\d]*)")
_SCALE = re.compile(r"\b(?:k|hundred|thousand|million|billion|dozen|half|or)\b", re.I)
_TRUTH = {
    "true": "true|yes",
    "false": "false|no",
    "unknown": "unknown|uncertain|undetermined|cannot be determined",
}


def read_answer(reply: str, problem: Problem) -> str | None:
    """The one answer to `problem` that `reply` gives, or None.

    >>> read_answer("**$1,200.00**", Problem.of("", "How much is it?"))
    '1200'
    """
    text = re.sub(r"\\boxed\{(.*)\}", r"\1", reply).replace("**", "").strip()
    if lead_in := _LEAD_IN.match(text):
        text = text[lead_in.end() :]
    text = text.strip("`\"'“” \n")
    if problem.answer_kind == "number":
        return _read_number(text)
    answer = _read_letter(text, problem) if problem.answer_kind == "choice" else _read_truth(text)
    return answer if answer in problem.labels else None


def _read_letter(text: str, problem: Problem) -> str | None:
    options = zip(problem.labels, problem.options, strict=True)
    letters = [(label, _words(option)) for label, option in options]
    if not (match := _LETTER.fullmatch(text)):
        quoted = [label for label, words in letters if words and words == _words(text)]
        return quoted[0] if len(quoted) == 1 else None
    letter, rest = match[1].upper(), match[2]
    quoted = [label for label, words in letters if words and words == _words(rest)]
    if quoted:
        return letter if letter in quoted else None
    return None if set(re.findall(r"\b([A-Z])(?:[.:)]|$)", rest)) - {letter} else letter


def _read_truth(text: str) -> str | None:
    text = text.lower().lstrip("([")
    for label, words in _TRUTH.items():
        if match := re.match(rf"(?:{words})\s*(?:$|[.,;:!()\]\n–—]|- )", text):
            return None if set(_words(text[match.end() :])) & (_TRUTH.keys() - {label}) else label
    return None


def _read_number(text: str) -> str | None:
    match = _NUMBER.fullmatch(text.replace("−", "-").replace("\\$", "$"))
    if not match or not match[2].strip("-") or _SCALE.search(match[4]) or not int(match[3] or 1):
        return None
    value = Decimal(match[2].replace(",", "")) / int(match[3] or 1)
    return f"{(-abs(value) if match[1] else value).normalize():f}"


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())
