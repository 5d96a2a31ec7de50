"""`ifdns ask`: one question about a passage or a rulebook."""

import functools
import json
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, cast, get_args

import click

import ifdns_dspy
from ifdns_dspy.cli.options import ModelChoice, method_options, model_options
from ifdns_dspy.cli.progress import showing_progress
from ifdns_dspy.documents.files import refuse_to_overwrite, write_text
from ifdns_dspy.documents.reading import read_document
from ifdns_dspy.errors import InputError
from ifdns_dspy.evaluation.methods import build_program
from ifdns_dspy.pipeline.problem import Problem, Semantics

if TYPE_CHECKING:
    from ifdns_dspy.pipeline.result import Result

NO_ANSWER = 3
_NAME_A_MODEL = "--model takes a name such as openai/gpt-4o, or local/PATH.gguf"
_RULEBOOK_ADVICE = "ifdns: no answer; ask in the rulebook's own words, or correct the lines that are named"


@click.command("ask")
@click.argument("file", type=click.Path(dir_okay=False, allow_dash=True))
@click.option("-q", "--question", required=True, help="A question, or a statement to judge.")
@click.option(
    "-o", "--option", "options", multiple=True, help="A possible answer; repeat it for each. They get letters."
)
@click.option("--given", multiple=True, metavar="SENTENCE", help="A fact to add for this question; may be repeated.")
@click.option(
    "--semantics",
    type=click.Choice(get_args(Semantics)),
    help="Take the text literally, under this semantics. Default: a rulebook's own; a text is ordinary prose.",
)
@method_options
@model_options
@click.option("--formulas", is_flag=True, help="Also print the formula of each clause and step.")
@click.option("--html", type=click.Path(dir_okay=False), help="Also write the result as a self-contained page.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object in place of the text.")
def command(
    file: str,
    question: str,
    options: tuple[str, ...],
    given: tuple[str, ...],
    semantics: str | None,
    model: ModelChoice,
    formulas: bool,
    html: str | None,
    as_json: bool,
    **method: Any,
) -> None:
    """Answer a question about the text in FILE.

    FILE is text, Markdown, HTML, Word or PDF, - for standard input, or a .logic rulebook. The exit code is 3 when
    there is no answer.
    """
    refuse_to_overwrite("--html", html, file)
    is_rulebook = file.lower().endswith(".logic")
    if is_rulebook:
        ask = _rulebook_question(file, question, given, semantics, {"option": options or None, **method})
    else:
        problem = Problem.of(_passage(file, given), question, options, semantics)
        ask = functools.partial(build_program(**method), **problem.inputs())

    import dspy

    from ifdns_dspy.views import html_page, terminal_text

    with showing_progress(), dspy.context(lm=model.load()):
        result = cast("Result", ask())
    if as_json:
        click.echo(json.dumps({**result.as_json(), "question": question, "options": list(options)}, indent=2))
    else:
        click.echo(terminal_text(result.typed(), options, formulas=formulas))
    if html:
        write_text(html, html_page(result.typed(), question, options))
    if result.basis == "none":
        can_guess = method["method"] == "checked" and not method["guess"]
        click.echo(_RULEBOOK_ADVICE if is_rulebook else _advice(result, can_guess), err=True)
        sys.exit(NO_ANSWER)


def _passage(file: str, given: tuple[str, ...]) -> str:
    text = read_document(file)
    if not text.strip() and not given:
        raise InputError(f"{'standard input' if file == '-' else file} is empty")
    return "\n\n".join([text.rstrip(), *given])


def _rulebook_question(
    file: str, question: str, given: tuple[str, ...], semantics: str | None, settings: dict[str, Any]
) -> Callable[[], "Result"]:
    """A rulebook is asked with the checked method and never guesses, so the other settings are refused."""
    from ifdns_dspy.rulebook.asking import ask

    translating = {name: settings.pop(name) for name in ("program", "rounds", "granularity", "assume")}
    defaults = {"method": "checked", "answerer": "cot"}
    if foreign := [name for name, value in settings.items() if value != defaults.get(name)]:
        raise InputError(f"--{foreign[0].replace('_', '-')} does not apply to a .logic file")
    book = ifdns_dspy.Rulebook.load(file)
    book = book.under(semantics) if semantics else book
    program = cast("ifdns_dspy.CheckedIFDNS", build_program("checked", **translating))
    return functools.partial(ask, book, question, given, program)


def _advice(result: "Result", can_guess: bool) -> str:
    if result.verdict == "contradictory":
        remedy = "correct the sentences that conflict"
    elif result.translator == "reader":
        remedy = f"reword what is named above, or let a model read it: {_NAME_A_MODEL}"
    else:
        remedy = f"try a more capable model: {_NAME_A_MODEL}"
    return f"ifdns: no answer; {remedy}" + (". --guess gives an answer without a proof" if can_guess else "")
