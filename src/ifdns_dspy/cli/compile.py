"""`ifdns compile`."""

import json
import sys
from contextlib import redirect_stdout
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import click

import ifdns_dspy
from ifdns_dspy.cli.eval import seed_option, tell, threads_option
from ifdns_dspy.cli.options import ModelChoice, method_options, model_options
from ifdns_dspy.errors import InputError
from ifdns_dspy.evaluation.methods import build_program

OPTIMIZERS = ("verified", "labeled", "bootstrap", "random-search", "mipro", "gepa")


@click.command("compile")
@click.argument("dataset")
@click.argument("file", required=False, type=click.Path(dir_okay=False, path_type=Path))
@click.option(
    "--out",
    required=True,
    metavar="PROGRAM.json",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Where to write the compiled program.",
)
@click.option("--optimizer", type=click.Choice(OPTIMIZERS), help="Default: verified for checked, else bootstrap.")
@click.option(
    "--limit",
    type=click.IntRange(1),
    default=100,
    metavar="N",
    show_default=True,
    help="Take a seeded sample of N questions, for training and validation together.",
)
@click.option(
    "--validation",
    type=click.FloatRange(0, 1, max_open=True),
    default=0.25,
    metavar="SHARE",
    show_default=True,
    help="The share of the passages that is held out, to score the program before and after.",
)
@seed_option
@click.option("--gold/--no-gold", default=True, help="Use the file's own formulas, where it has them. Default: on.")
@click.option("--teacher", metavar="NAME", help="A model that writes the demos for --model. Default: --model itself.")
@click.option("--teacher-api-base", metavar="URL", help="The teacher's server.")
@threads_option
@method_options
@model_options
@click.option("--json", "as_json", is_flag=True, help="Print the outcome as one JSON object.")
def command(
    dataset: str,
    file: Path | None,
    out: Path,
    optimizer: str | None,
    limit: int,
    validation: float,
    seed: int,
    gold: bool,
    teacher: str | None,
    teacher_api_base: str | None,
    threads: int | None,
    method: str,
    answerer: str,
    program: str | None,
    model: ModelChoice,
    as_json: bool,
    **settings: Any,
) -> None:
    """Fit a method's prompts to a data set, and score it before and after on passages that it has not seen.

    DATASET and FILE are as for eval. Give the result to ask or eval as --program.
    """
    import dspy

    from ifdns_dspy.compiling import Gain, answer_all, optimize, save_program
    from ifdns_dspy.compiling.optimizers import keep_usable_demos
    from ifdns_dspy.datasets import load_dataset, passage_id, split_by_passage
    from ifdns_dspy.evaluation.plan import Method, default_threads

    is_checked = isinstance(build_program(method), ifdns_dspy.CheckedIFDNS)
    optimizer = optimizer or ("verified" if is_checked else "bootstrap")
    if optimizer == "verified" and not is_checked:
        raise InputError(f"the optimizer verified is for the method checked, not {method}")
    if teacher_api_base and not teacher:
        raise InputError("--teacher-api-base needs --teacher, the name that the server knows its model by")
    _check_target(out, file)
    chosen = Method(method, answerer, program, settings)
    student, seen = chosen.build(), chosen.passages()
    train, held_out = split_by_passage(load_dataset(dataset, file, limit=limit, seed=seed), validation, seed)
    train, held_out = (train, held_out) if train else (held_out, [])
    held_out = [example for example in held_out if passage_id(example.context) not in seen]
    lm = model.load()
    teacher_lm = replace(model, name=teacher, api_base=teacher_api_base).load() if teacher else lm
    threads = threads or default_threads(lm)
    tell(f"{len(train)} questions for training, and {len(held_out)} on other passages for validation")
    with dspy.context(lm=lm), redirect_stdout(sys.stderr):  # DSPy's optimizers print their progress.
        before = answer_all(student, held_out, "before", threads)
        compiled = optimize(student, train, optimizer, teacher=teacher_lm, use_gold=gold, threads=threads, seed=seed)
        demos = keep_usable_demos(compiled)
        if compiled.dump_state() == student.dump_state():
            tell(f"the optimizer {optimizer} found nothing to keep, so {out} was not written; try a --teacher")
            raise SystemExit(1)
        passages = seen | {passage_id(example.context) for example in train}
        save_program(compiled, out, passages, optimizer=optimizer, dataset=dataset)
        gain = Gain.between(before, answer_all(compiled, held_out, "after", threads)) if held_out else None
    if as_json:
        click.echo(json.dumps({"trained_on": len(train), "demos": demos, "validation": gain and asdict(gain)}))
    else:
        click.echo(f"wrote {out}, with {demos} demos\n{gain or 'not validated: no passage was held out'}")


def _check_target(out: Path, file: Path | None) -> None:
    """Before any model call is spent."""
    if out.suffix != ".json":
        raise InputError("--out must end in .json, which DSPy's `load` goes by")
    if file and out.exists() and file.exists() and out.samefile(file):
        raise InputError(f"--out would overwrite the data in {file}")
    out.parent.mkdir(parents=True, exist_ok=True)
