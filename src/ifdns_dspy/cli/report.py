"""`ifdns report`."""

import json
from dataclasses import asdict
from pathlib import Path

import click

from ifdns_dspy.documents.files import write_text

_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command("report")
@click.argument("folders", metavar="DIR...", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("--html", type=_FILE, help="Write one self-contained page, with plots and the wrong answers.")
@click.option("--markdown", type=_FILE, help="Write the tables as Markdown.")
@click.option("--csv", type=_FILE, help="Write the figures as CSV, a row for each run.")
@click.option("--json", "as_json", is_flag=True, help="Print the figures as one JSON object.")
def command(
    folders: tuple[Path, ...], html: Path | None, markdown: Path | None, csv: Path | None, as_json: bool
) -> None:
    """Compare the runs in or below each DIR, merging shards."""
    from ifdns_dspy.evaluation.page import render_page
    from ifdns_dspy.evaluation.report import compare, flat_table, report_tables, summary
    from ifdns_dspy.evaluation.runs import load_runs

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
    else:
        click.echo("\n\n".join(table.as_text() for table in tables))
