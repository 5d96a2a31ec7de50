"""`ifdns verify`: a verdict on each claim of a drafted reply."""

import json
import sys

import click

import ifdns_dspy
from ifdns_dspy.cli.options import ModelChoice, model_options
from ifdns_dspy.cli.progress import showing_progress
from ifdns_dspy.documents.reading import read_document
from ifdns_dspy.evaluation.methods import build_program


@click.command("verify")
@click.argument("rules", type=click.Path(dir_okay=False))
@click.argument("draft", type=click.Path(dir_okay=False, allow_dash=True))
@click.option("--given", multiple=True, metavar="SENTENCE", help="A fact of the case; may be repeated.")
@click.option("--assume/--no-assume", default=True, help="Use assumptions where a proof needs them. Default: on.")
@model_options
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object in place of the text.")
def command(rules: str, draft: str, given: tuple[str, ...], assume: bool, model: ModelChoice, as_json: bool) -> None:
    """Check each claim in the file DRAFT, or - for standard input, against the .logic file RULES.

    The draft's own claims are never taken as facts. The exit code is 1 if one is false, unproved or not understood.
    """
    book, text = ifdns_dspy.Rulebook.load(rules), read_document(draft)

    import dspy

    from ifdns_dspy.rulebook.verifying import verify

    program = build_program("checked", assume=assume)
    with showing_progress(), dspy.context(lm=model.load()):
        verification = verify(book, text, given, program)
    click.echo(json.dumps(verification.as_json(), indent=2) if as_json else verification)
    sys.exit(0 if verification.ok else 1)
