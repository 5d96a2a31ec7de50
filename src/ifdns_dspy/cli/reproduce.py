"""`ifdns reproduce`."""

from pathlib import Path

import click

from ifdns_dspy.cli.eval import seed_option, tell, threads_option
from ifdns_dspy.cli.options import ModelChoice, model_options
from ifdns_dspy.documents.files import write_text

_FOLDER = click.Path(file_okay=False, path_type=Path)


@click.command("reproduce")
@click.argument("name", type=click.Choice(["table1", "table2", "figure3", "table3"]))
@click.option("--data", required=True, metavar="DIR", type=_FOLDER, help="The folder of the public data files.")
@click.option("--out", required=True, metavar="DIR", type=_FOLDER, help="The folder for the runs and the tables.")
@click.option("--limit", type=click.IntRange(1), metavar="N", help="Questions for each data set. Default: the paper's.")
@seed_option
@click.option("--download", is_flag=True, help="Fetch the missing files that have an open download.")
@click.option("--dry-run", is_flag=True, help="Estimate calls, tokens and cost, and call no model.")
@threads_option
@model_options
def command(
    name: str,
    data: Path,
    out: Path,
    limit: int | None,
    seed: int,
    download: bool,
    dry_run: bool,
    threads: int | None,
    model: ModelChoice,
) -> None:
    """Run an experiment of the paper, with checked as a further row. Run the same command again to resume."""
    from ifdns_dspy.evaluation.estimate import estimate
    from ifdns_dspy.evaluation.experiments import Experiment, run_folder
    from ifdns_dspy.evaluation.page import render_page
    from ifdns_dspy.evaluation.plan import default_threads
    from ifdns_dspy.evaluation.report import flat_table, report_tables
    from ifdns_dspy.evaluation.reproduce import reproduce
    from ifdns_dspy.evaluation.runs import load_runs
    from ifdns_dspy.models import model_name

    experiment = Experiment.named(name)
    found, absent = experiment.gather(data, limit, seed, download)
    for message in absent:
        tell(message)
    if dry_run:
        click.echo(estimate(experiment, found, model_name(model.name)).as_text())
        return

    lm = model.load()
    folders = []
    for dataset, method, evaluation in reproduce(experiment, found, out, lm, threads or default_threads(lm)):
        folders.append(run_folder(out, dataset, method))
        tally = evaluation.tally
        failures = f"; {tally.failed} failed (the last: {evaluation.last_error})" if tally.failed else ""
        tell(f"{dataset}, {method.label}: {tally.correct} of {tally.n} right{failures}")

    runs = load_runs(folders)
    table = experiment.table(runs)
    write_text(out / f"{name}.md", "\n\n".join(each.as_markdown() for each in (table, *report_tables(runs))) + "\n")
    write_text(out / f"{name}.csv", flat_table(runs).as_csv())
    write_text(out / f"{name}.html", render_page(runs, (table,)))
    click.echo(table.as_text())
    tell(f"wrote {out / name}.html, .md and .csv")
    if all(run.tally.failed == run.tally.n for run in runs):
        raise SystemExit(1)
