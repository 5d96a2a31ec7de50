"""`ifdns eval`."""

import json
import re
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ifdns_dspy.cli.options import ModelChoice, method_options, model_options
from ifdns_dspy.views.terminal import plain

if TYPE_CHECKING:
    from ifdns_dspy.evaluation.runner import Evaluation

threads_option = click.option(
    "--threads",
    type=click.IntRange(1, 512),
    metavar="T",
    help="Questions asked at once. Default: 1 for the embedded model, else 8.",
)
seed_option = click.option(
    "--seed", type=int, default=0, metavar="S", show_default=True, help="The seed of the sample."
)


def _parse_shard(context: click.Context, parameter: click.Parameter, text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d{1,6})/(\d{1,6})", text)
    if not match or int(match[1]) > int(match[2]) or int(match[2]) == 0:
        raise click.BadParameter("expected I/N with I from 1 to N, such as 2/3")
    number, parts = map(int, match.groups())
    return number or parts, parts


@click.command("eval")
@click.argument("dataset")
@click.argument("file", required=False, type=click.Path(dir_okay=False, path_type=Path))
@click.option("--out", required=True, metavar="DIR", type=click.Path(path_type=Path), help="The folder of the run.")
@click.option("--limit", type=click.IntRange(1), metavar="N", help="Take a seeded sample of N questions.")
@seed_option
@click.option(
    "--sample",
    type=click.Choice(["random", "paper", "balanced"]),
    default="random",
    show_default=True,
    help="paper: as the paper draws (200 questions, RuleTaker depths 1-5, FOLIO two-way). balanced: by label.",
)
@click.option("--variant", metavar="V", help="folio: three-way or two-way. r-gsm: reordered or original.")
@click.option("--download", is_flag=True, help="Fetch FILE if it is missing and has an open download.")
@click.option("--shard", default="1/1", metavar="I/N", callback=_parse_shard, help="Run part I of N; 0/N is N/N.")
@threads_option
@click.option("--max-tokens", type=click.IntRange(1), metavar="N", help="Stop once this shard has used N tokens.")
@click.option(
    "--max-cost",
    type=click.FloatRange(0, min_open=True),
    metavar="USD",
    help="Stop once this shard has cost this much.",
)
@method_options
@model_options
@click.option("--json", "as_json", is_flag=True, help="Print the totals as one JSON object.")
def command(
    dataset: str,
    file: Path | None,
    out: Path,
    limit: int | None,
    seed: int,
    sample: str,
    variant: str | None,
    download: bool,
    shard: tuple[int, int],
    threads: int | None,
    max_tokens: int | None,
    max_cost: float | None,
    method: str,
    answerer: str,
    program: str | None,
    model: ModelChoice,
    as_json: bool,
    **settings: Any,
) -> None:
    """Score a method on a data set. Run the same command again to resume.

    DATASET is logiqa, logiqa2, reclor, lsat, ruletaker, proofwriter, prontoqa, folio, r-gsm, proverqa, sharc,
    lsat-analytical, logical-deduction, custom (your own JSON, JSON Lines or CSV with context, question and answer), or
    synthetic, which takes no FILE.
    """
    import dspy

    from ifdns_dspy.evaluation.folder import Shard
    from ifdns_dspy.evaluation.plan import Method, Questions, default_threads, describe
    from ifdns_dspy.evaluation.runner import Budget, run_shard

    questions = Questions.load(dataset, file, download, limit=limit, seed=seed, sample=sample, variant=variant)
    chosen = Method(method, answerer, program, {name: value for name, value in settings.items() if value is not None})
    built = chosen.build()
    lm = model.load()
    manifest = replace(describe(questions, chosen, built, lm), shards=shard[1])
    if seen := manifest.about["compiled_on"]:
        tell(
            f"warning: {seen} of these {len(questions.examples)} questions overlap the passages that {program} was "
            "compiled on, so the score will flatter it"
        )
    with dspy.context(lm=lm):
        evaluation = run_shard(
            built,
            questions.examples,
            out,
            manifest,
            shard=Shard(*shard),
            threads=threads or default_threads(lm),
            budget=Budget(max_tokens, max_cost),
        )
    click.echo(json.dumps(asdict(evaluation.tally) | {"total": evaluation.total}) if as_json else _summary(evaluation))
    if evaluation.tally.failed:
        tell(f"{evaluation.tally.failed} failed (the last: {evaluation.last_error}); run again to retry")
    if evaluation.stopped:
        tell(f"stopped after {evaluation.tally.n} of {evaluation.total} questions: {evaluation.stopped}")
    if evaluation.stopped or 0 < evaluation.tally.failed == evaluation.total:
        raise SystemExit(1)


def tell(message: str) -> None:
    click.echo(f"ifdns: {plain(message)}", err=True)


def _summary(evaluation: "Evaluation") -> str:
    from ifdns_dspy.evaluation.report import interval_text

    tally, usage = evaluation.tally, evaluation.tally.usage
    if not tally.n:
        return "no questions were asked"
    cost = f", ${usage['cost']:.4f}" if usage["cost"] else ""
    conditional = (
        f"{tally.conditional} conditional, {tally.conditional_correct} of them right; " if tally.conditional else ""
    )
    return (
        f"{tally.correct} of {tally.n} right: {tally.correct / tally.n:.1%} "
        f"(95% interval {interval_text(tally.correct, tally.n)})\n"
        f"{tally.proved} proved, {tally.proved_correct} of them right; {conditional}"
        f"{tally.unanswered} without an answer; {tally.failed} failed\n"
        f"{usage['calls']:,} calls, {usage['input_tokens']:,} tokens in, {usage['output_tokens']:,} out{cost}"
    )
