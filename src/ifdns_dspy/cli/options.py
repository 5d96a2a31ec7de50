"""Options that several commands share."""

from collections.abc import Callable
from typing import Any

import click

from ifdns_dspy.evaluation.methods import ANSWERERS, METHODS

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


def _together(*options: Decorator) -> Decorator:
    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


# Gives `model`, `api_base` and `no_cache`, for `load_lm(model, api_base, cache=not no_cache)`.
model_options = _together(
    click.option(
        "--model",
        metavar="NAME",
        help="A DSPy model name, or local/ and a hub id or path. Default: IFDNS_MODEL, else the embedded model.",
    ),
    click.option("--api-base", metavar="URL", help="An OpenAI-compatible server, such as http://localhost:8080/v1."),
    click.option("--no-cache", is_flag=True, help="Neither read nor write DSPy's cache of model replies."),
)

# Gives the keyword arguments of `build_program`. A setting that the user leaves alone is None.
method_options = _together(
    click.option(
        "--method", type=click.Choice(list(METHODS)), default="checked", show_default=True, help="How to reason."
    ),
    click.option(
        "--answerer",
        type=click.Choice(list(ANSWERERS)),
        default="cot",
        show_default=True,
        help="The last step of checked, ifdns and lot.",
    ),
    click.option("--program", type=click.Path(dir_okay=False), help="A program written by `ifdns compile`."),
    click.option(
        "--guess/--no-guess",
        default=None,
        help="checked: let the model answer when nothing is proved. Default: any model but the small embedded one.",
    ),
    click.option(
        "--granularity",
        type=click.Choice(["auto", "passage", "sentence"]),
        help="checked: translate the whole passage in one call, or a sentence at a time.",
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
