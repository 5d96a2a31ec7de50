"""Options that several commands share."""

import functools
from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

import click

import ifdns_dspy
from ifdns_dspy.evaluation.methods import about_program
from ifdns_dspy.pipeline.names import ANSWERERS, METHODS

if TYPE_CHECKING:
    import dspy

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


def _together(*options: Decorator) -> Decorator:
    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


@dataclass(frozen=True)
class ModelChoice:
    """The arguments of `load_lm`, as the command line gives them."""

    name: str | None = None
    api_base: str | None = None
    cache: bool = True
    temperature: float | None = None
    max_reply_tokens: int | None = None

    def load(self) -> "dspy.LM":
        return ifdns_dspy.load_lm(**asdict(self))


_MODEL_OPTIONS = _together(
    click.option(
        "--model",
        metavar="NAME",
        help="A DSPy model name, or local/ and a hub id or path. Default: IFDNS_MODEL, else the embedded model.",
    ),
    click.option(
        "--api-base",
        metavar="URL",
        help="An OpenAI-compatible server, such as http://localhost:11434. It gets no key but IFDNS_API_KEY.",
    ),
    click.option(
        "--temperature", type=click.FloatRange(0, 2), metavar="T", help="Default: 0, or a reasoning model's own."
    ),
    click.option(
        "--max-reply-tokens",
        type=click.IntRange(1),
        metavar="N",
        help="The limit on one reply, thinking included. Default: 4096 embedded, 8192 on a server.",
    ),
    click.option("--no-cache", is_flag=True, help="Neither read nor write DSPy's cache of model replies."),
)


def model_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options that pick a model, and hand them to `command` as one `model: ModelChoice`."""

    @functools.wraps(command)
    def with_choice(
        model: str | None,
        api_base: str | None,
        temperature: float | None,
        max_reply_tokens: int | None,
        no_cache: bool,
        **others: Any,
    ) -> Any:
        return command(model=ModelChoice(model, api_base, not no_cache, temperature, max_reply_tokens), **others)

    return _MODEL_OPTIONS(with_choice)


_METHOD_OPTIONS = _together(
    click.option(
        "--method",
        metavar="NAME",
        help=f"How to reason: {', '.join(METHODS)}, or MODULE:NAME for a dspy.Module of your own. "
        "Default: that of --program, else checked.",
    ),
    click.option(
        "--answerer",
        type=click.Choice(list(ANSWERERS)),
        help="The last step of checked, ifdns and lot. Default: that of --program, else cot.",
    ),
    click.option(
        "--program",
        type=click.Path(dir_okay=False),
        help="A program written by `ifdns compile`. Its settings hold unless a flag changes them.",
    ),
    click.option(
        "--guess/--no-guess",
        default=None,
        help="checked: let the model answer when nothing is proved. Default: on if you have chosen a model.",
    ),
    click.option(
        "--assume/--no-assume",
        default=None,
        help="checked: allow an answer that rests on listed assumptions. Default: on.",
    ),
    click.option(
        "--granularity",
        type=click.Choice(["auto", "passage", "sentence"]),
        help="checked: who translates. sentence: the reader alone. passage: the model alone. "
        "auto, the default: the reader where that is safe, else the model that you have chosen.",
    ),
    click.option(
        "--rounds",
        type=click.IntRange(0, 20),
        metavar="K",
        help="checked, ifdns, logic-lm: rounds of feedback; 0 turns it off. Default: 3.",
    ),
    click.option("--stop-early/--no-stop-early", default=None, help="ifdns: end the feedback at full marks."),
    click.option(
        "--fine-grained/--no-fine-grained",
        default=None,
        help="ifdns: give each subject and quantifier its own symbol. Default: on.",
    ),
    click.option("--reorder/--no-reorder", default=None, help="ifdns: reorder the context. Default: on."),
)


def method_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options that give `command` the arguments of `build_program`. A setting that is left alone is None."""

    @functools.wraps(command)
    def with_defaults(method: str | None, answerer: str | None, program: str | None, **others: Any) -> Any:
        if program:
            about = about_program(program)
            method, answerer = method or about.method, answerer or about.answerer
        return command(method=method or "checked", answerer=answerer or "cot", program=program, **others)

    return _METHOD_OPTIONS(with_defaults)
