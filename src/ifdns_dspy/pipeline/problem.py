"""A program's inputs, validated."""

from collections.abc import Sequence
from dataclasses import dataclass
from string import ascii_uppercase
from typing import Any, Literal, get_args

from ifdns_dspy.documents import limits
from ifdns_dspy.errors import InputError

Semantics = Literal["classical", "open-world", "closed-world"]
AnswerKind = Literal["choice", "two-way", "three-way", "number"]


@dataclass(frozen=True, slots=True)
class Problem:
    """A `literal` text came with its `semantics` named. Any other is prose, where one rule may limit another."""

    context: str
    question: str
    options: tuple[str, ...] = ()
    semantics: Semantics = "classical"
    answer_kind: AnswerKind = "three-way"
    literal: bool = False

    @classmethod
    def of(
        cls,
        context: str,
        question: str,
        options: Sequence[str] | None = None,
        semantics: Any = None,
        answer_kind: Any = None,
    ) -> "Problem":
        """Check the inputs, and infer the kind of answer where it is not given."""
        if isinstance(options, str):
            raise InputError("options must be a list of texts, not one text")
        options = tuple(options or ())
        _check_text("the passage", context, limits.MAX_PASSAGE_CHARACTERS, may_be_empty=True)
        _check_text("the question", question, limits.MAX_QUESTION_CHARACTERS)
        if len(options) > limits.MAX_OPTIONS:
            raise InputError(f"there are {len(options)} options; the limit is {limits.MAX_OPTIONS}")
        for letter, option in zip(ascii_uppercase, options, strict=False):
            _check_text(f"option {letter}", option, limits.MAX_QUESTION_CHARACTERS)
        literal, semantics = bool(semantics), semantics or "classical"
        answer_kind = answer_kind or ("choice" if options else "number" if asks_for_number(question) else "three-way")
        for name, value, kinds in (("semantics", semantics, Semantics), ("answer_kind", answer_kind, AnswerKind)):
            if value not in get_args(kinds):
                raise InputError(f"{name} must be one of {', '.join(get_args(kinds))}, not {value!r}")
        if (answer_kind == "choice") != bool(options):
            raise InputError('answer_kind "choice" needs options, and options need answer_kind "choice"')
        return cls(context, question, options, semantics, answer_kind, literal)

    @property
    def labels(self) -> tuple[str, ...]:
        """The possible answers; none are listed for a number."""
        return {
            "choice": tuple(ascii_uppercase[: len(self.options)]),
            "two-way": ("true", "false"),
            "three-way": ("true", "false", "unknown"),
            "number": (),
        }[self.answer_kind]

    def inputs(self) -> dict[str, Any]:
        """The keyword arguments that pose this problem to a program."""
        return {
            "context": self.context,
            "question": self.question,
            "options": list(self.options) or None,
            "semantics": self.semantics if self.literal else None,
            "answer_kind": self.answer_kind,
        }


def asks_for_number(question: str) -> bool:
    """Whether the question asks "how many", "how old", "what is the total" or the like."""
    words = f" {' '.join(question.lower().replace(',', ' ').split())} "
    measures = ("many", "much", "old", "long", "far", "tall", "high", "heavy", "fast")
    amounts = ("total", "number", "sum", "cost", "price", "amount", "percentage", "average", "value")
    return any(f" how {word} " in words for word in measures) or any(
        f" what {verb} the {word} " in words for verb in ("is", "was") for word in amounts
    )


def _check_text(name: str, text: object, limit: int, may_be_empty: bool = False) -> None:
    if not isinstance(text, str):
        raise InputError(f"{name} must be text, not {type(text).__name__}")
    if not may_be_empty and not text.strip():
        raise InputError(f"{name} is empty")
    if len(text) > limit:
        raise InputError(f"{name} has {len(text):,} characters; the limit is {limit:,}")
    if text.encode(errors="replace").decode() != text:
        raise InputError(f"{name} is not UTF-8 text")
