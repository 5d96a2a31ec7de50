"""`ifdns formalize`: a text as a rulebook."""

from pathlib import Path
from typing import cast, get_args

import click

import ifdns_dspy
from ifdns_dspy.cli.options import ModelChoice, model_options
from ifdns_dspy.cli.progress import showing_progress
from ifdns_dspy.documents.files import refuse_to_overwrite
from ifdns_dspy.documents.reading import read_document
from ifdns_dspy.errors import InputError
from ifdns_dspy.evaluation.methods import build_program
from ifdns_dspy.pipeline.problem import Semantics
from ifdns_dspy.views.terminal import plain


@click.command("formalize")
@click.argument("file", type=click.Path(dir_okay=False, allow_dash=True))
@click.option("--out", required=True, type=click.Path(dir_okay=False), help="The .logic file to write or update.")
@click.option(
    "--semantics",
    type=click.Choice(get_args(Semantics)),
    help="Take the text literally, under this semantics. Default: ordinary prose, under the rulebook's own.",
)
@click.option("--program", type=click.Path(dir_okay=False), help="A checked program written by `ifdns compile`.")
@model_options
def command(
    file: str,
    out: str,
    semantics: str | None,
    program: str | None,
    model: ModelChoice,
) -> None:
    """Translate the rules in FILE into a rulebook, to review once and ask many times.

    FILE is text, Markdown, HTML, Word or PDF, or - for standard input. If the rulebook exists, only the clauses that
    changed are translated, and your edits are kept.
    """
    refuse_to_overwrite("--out", out, file)
    text = read_document(file)
    previous = _existing(out)

    import dspy

    from ifdns_dspy.rulebook.formalizing import formalize

    built = cast("ifdns_dspy.CheckedIFDNS", build_program("checked", program=program))
    with showing_progress(), dspy.context(lm=model.load()):
        book, translated, _ = formalize(text, previous, semantics, built)
    if str(_existing(out)) != str(previous):
        raise InputError(f"{out} was edited during this run and is left as it is; run the command again")
    book.save(out)
    marked = book.marked
    for entry in marked:
        click.echo(plain(f"{out}:{entry.line}: {entry.state}: {entry.text}"))
        for reason in entry.reasons:
            click.echo(plain(f"    {reason}"))
    click.echo(plain(f"Wrote {out}: {translated} translated now, {len(book.rules)} in use, {len(marked)} to review."))


def _existing(path: str) -> "ifdns_dspy.Rulebook":
    return ifdns_dspy.Rulebook.load(path) if Path(path).exists() else ifdns_dspy.Rulebook([])
