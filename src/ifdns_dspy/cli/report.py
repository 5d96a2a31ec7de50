"""`ifdns report`."""

import json
from dataclasses import asdict
from pathlib import Path

import click

from ifdns_dspy.documents.files import write_text
from ifdns_dspy.errors import InputError

_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command("report")
@click.argument("folders", metavar="DIR...", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("--html", type=_FILE, help="Write one self-contained page, with plots and each question's evidence.")
@click.option("--markdown", type=_FILE, help="Write the tables as Markdown.")
@click.option("--csv", type=_FILE, help="Write the figures as CSV, a row for each run.")
@click.option("--question", metavar="ID", help="Print how each run answered this question, in place of the tables.")
@click.option("--json", "as_json", is_flag=True, help="Print the figures as one JSON object.")
def command(
    folders: tuple[Path, ...],
    html: Path | None,
    markdown: Path | None,
    csv: Path | None,
    question: str | None,
    as_json: bool,
) -> None:
    """Compare the runs in or below each DIR, merging shards."""
    from ifdns_dspy.evaluation.page import render_page
    from ifdns_dspy.evaluation.report import compare, flat_table, question_text, report_tables, summary
    from ifdns_dspy.evaluation.runs import load_runs

    if question is not None and as_json:
        raise InputError("--question prints text, so it does not go with --json")
    runs = load_runs(folders)
    tables = report_tables(runs)
    if html:
        write_text(html, render_page(runs))
    if markdown:
        write_text(markdown, "\n\n".join(table.as_markdown() for table in tables) + "\n")
    if csv:
        write_text(csv, flat_table(runs).as_csv())
    if as_json:
        click.echo(json.dumps({"runs": list(map(summary, runs)), "paired_tests": list(map(asdict, compare(runs)))}))
    elif question is not None:
        click.echo(question_text(runs, question))
    else:
        click.echo("\n\n".join(table.as_text() for table in tables))
