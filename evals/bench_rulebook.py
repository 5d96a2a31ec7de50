"""The tokens of twenty questions to a rulebook, formalizing included, against those of twenty cold questions.

    python evals/bench_rulebook.py ruletaker/depth-5/dev.jsonl [--model NAME]

It takes the file's first theory with at least 20 sentences and 20 questions, and writes evals/results/rulebook.json.
A reply from DSPy's cache counts like any other, so the figures repeat.
"""

import json
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import click
import dspy

from ifdns_dspy import CheckedIFDNS, Result, Rulebook, load_dataset, load_lm
from ifdns_dspy.cli.options import model_options
from ifdns_dspy.documents.sentences import split_sentences
from ifdns_dspy.models import model_name
from ifdns_dspy.rulebook.formalizing import formalize

QUESTIONS = SENTENCES = 20
RESULTS = Path(__file__).resolve().parent / "results" / "rulebook.json"


def first_large_theory(path: str) -> list[dspy.Example]:
    for context, group in groupby(load_dataset("ruletaker", path), key=lambda example: example.context):
        examples = list(group)
        if len(examples) >= QUESTIONS and len(split_sentences(context)) >= SENTENCES:
            return examples[:QUESTIONS]
    raise click.ClickException(f"{path} has no theory with {SENTENCES} sentences and {QUESTIONS} questions")


def tokens(usage: dict[str, Any]) -> int:
    return usage["input_tokens"] + usage["output_tokens"]


def summary(results: Sequence[Result], examples: Sequence[dspy.Example]) -> dict[str, int]:
    return {
        "answered": sum(result.answer is not None for result in results),
        "correct": sum(result.answer == example.answer for result, example in zip(results, examples, strict=True)),
        "calls": sum(result.usage["calls"] for result in results),
        "tokens": sum(tokens(result.usage) for result in results),
    }


def measure(examples: Sequence[dspy.Example]) -> dict[str, Any]:
    program, theory = CheckedIFDNS(), examples[0]
    book, sentences, usage = formalize(theory.context, Rulebook([]), theory.semantics, program)
    asked = [book.ask(example.question) for example in examples]
    cold = [program(**example.inputs()) for example in examples]
    on_rulebook, on_text = summary(asked, examples), summary(cold, examples)
    return {
        "sentences": sentences,
        "questions": len(examples),
        "formalizing": {"calls": usage["calls"], "tokens": tokens(usage), "marked": len(book.open_lines.entries)},
        "rulebook": on_rulebook,
        "cold": on_text,
        "same_answers": sum(one.answer == other.answer for one, other in zip(asked, cold, strict=True)),
        "token_share": round((tokens(usage) + on_rulebook["tokens"]) / on_text["tokens"], 4),
    }


@click.command(help=__doc__)
@click.argument("path", type=click.Path(exists=True, dir_okay=False))
@model_options
def main(path: str, model: str | None, api_base: str | None, no_cache: bool) -> None:
    with dspy.context(lm=load_lm(model, api_base, cache=not no_cache)):
        text = json.dumps({"model": model_name(model)} | measure(first_large_theory(path)), indent=2)
    RESULTS.write_text(text + "\n")
    click.echo(text)


if __name__ == "__main__":
    main()
