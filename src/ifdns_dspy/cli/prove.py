"""`ifdns prove`: a verdict from a rulebook's formulas, with no model."""

import json
from typing import get_args

import click

from ifdns_dspy.cli.cases import print_cases
from ifdns_dspy.documents.files import read_input, refuse_to_overwrite, write_text
from ifdns_dspy.errors import InputError
from ifdns_dspy.pipeline.problem import Semantics


@click.command("prove")
@click.argument("rules", type=click.Path(dir_okay=False))
@click.argument("claim")
@click.option("--given", multiple=True, metavar="FORMULA", help="A fact to add for this claim; may be repeated.")
@click.option(
    "--facts",
    type=click.Path(dir_okay=False, allow_dash=True),
    help="A JSON object with a value for each input, or - for standard input. The case is x in CLAIM.",
)
@click.option("--semantics", type=click.Choice(get_args(Semantics)), help="How rules are read. Default: the file's.")
@click.option(
    "--cases",
    type=click.Path(dir_okay=False),
    help="A CSV, JSON Lines or .xlsx table. Prints a result for each row, which is x in CLAIM.",
)
@click.option("--assume/--no-assume", default=True, help="Use assumptions where a proof needs them. Default: on.")
@click.option("--formulas", is_flag=True, help="Also print the formula of each clause and step.")
@click.option("--html", type=click.Path(dir_okay=False), help="Also write the result as a self-contained page.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object in place of the text.")
def command(
    rules: str,
    claim: str,
    given: tuple[str, ...],
    facts: str | None,
    semantics: str | None,
    cases: str | None,
    assume: bool,
    formulas: bool,
    html: str | None,
    as_json: bool,
) -> None:
    """Prove or refute the formula CLAIM, or work out a term, from the .logic file RULES. No model is used."""
    from ifdns_dspy.rulebook import Rulebook
    from ifdns_dspy.rulebook.facts import MAX_BYTES, read_facts
    from ifdns_dspy.views import html_page, terminal_text

    if facts and cases:
        raise InputError("--facts gives one case, so it does not go with --cases")
    if html and cases:
        raise InputError("--html shows one claim, so it does not go with --cases")
    refuse_to_overwrite("--html", html, facts, rules)
    book = Rulebook.load(rules)
    book = book.under(semantics) if semantics else book
    if cases:
        print_cases(book, claim, given, assume, cases, as_json)
        return
    case = read_facts(read_input(facts, MAX_BYTES), "standard input" if facts == "-" else facts) if facts else None
    ruling = book.prove(claim, given, case, assume)
    if as_json:
        click.echo(json.dumps(ruling.as_json(), indent=2))
    else:
        click.echo(terminal_text(ruling.typed(), heading=ruling.heading, formulas=formulas))
    if html:
        write_text(html, html_page(ruling.typed(), str(ruling.claim), heading=ruling.heading))
