"""What the reader gains on unseen passages from the wordings that compiling teaches it. No model is called.

    python evals/bench_compile.py natlang [--data DIR] [--limit N]

It writes evals/results/compile-NAME.json.
"""

import json
import re
from pathlib import Path
from typing import Any

import click
import dspy

from ifdns_dspy import CheckedIFDNS, load_dataset
from ifdns_dspy.compiling import Gain, VerifiedDemos, answer_all
from ifdns_dspy.datasets import balanced_sample, split_by_passage
from ifdns_dspy.documents.clauses import split_clauses
from ifdns_dspy.english.lexicon import word_classes
from ifdns_dspy.evaluation.tally import Tally

ROOT = Path(__file__).resolve().parents[1]
SEED = 0
# The loader, the file, and the questions asked on a passage, on average.
FILES = {
    "natlang": ("ruletaker", "ruletaker/NatLang/meta-dev.jsonl", 4),
}


def gain(name: str, data: Path, limit: int) -> dict[str, Any]:
    """Compile on the gold formulas of half of the passages, and ask `limit` questions on the others."""
    loader, file, per_passage = FILES[name]
    train, unseen = split_by_passage(load_dataset(loader, data / file), seed=SEED)
    if per_passage > 1:
        passages = len({example.context for example in unseen})
        _, unseen = split_by_passage(unseen, limit / per_passage / passages, SEED)
    test = balanced_sample(unseen, limit, SEED)
    compiled = VerifiedDemos().compile(CheckedIFDNS(), trainset=train)
    found = Gain.between(answer_all(CheckedIFDNS(), test, "preset"), answer_all(compiled, test, "compiled"))
    known, asked = set(wordings(train)), wordings(test)
    return {
        "file": file,
        "training_passages": len({example.context for example in train}),
        "wordings": len(compiled.symbolize.wordings.pairs),
        "n": len(test),
        "test_passages": len({example.context for example in test}),
        "chance": round(1 / len({example.answer for example in test}), 3),
        "preset": counts(found.before),
        "compiled": counts(found.after),
        "gain_points": found.points,
        "paired_interval": found.interval,
        "test_sentences": len(asked),
        "share_also_in_training_apart_from_names": round(sum(text in known for text in asked) / len(asked), 3),
    }


def counts(tally: Tally) -> dict[str, int]:
    wrong_proofs = tally.proved - tally.proved_correct
    return {
        "correct": tally.correct,
        "proved": tally.proved,
        "wrong_proofs": wrong_proofs,
        "unanswered": tally.unanswered,
        "calls": tally.usage["calls"],
    }


def wordings(examples: list[dspy.Example]) -> list[str]:
    """The sentences of the passages, with each name masked: a capitalised word inside a sentence, or an unknown one."""
    contexts = dict.fromkeys(example.context for example in examples)
    sentences = [sentence.text for context in contexts for sentence in split_clauses(context)]
    names = {name for sentence in sentences for name in re.findall(r"(?<= )[A-Z][a-z]+", sentence)}

    def mask(word: re.Match[str]) -> str:
        return "_" if word[0] in names or not word_classes(word[0].lower()) else word[0]

    return [re.sub(r"\b[A-Z][a-z]+", mask, sentence) for sentence in sentences]


@click.command()
@click.argument("name", type=click.Choice(list(FILES)))
@click.option("--data", type=click.Path(path_type=Path), default=ROOT.parent / "shared" / "data")
@click.option("--limit", type=click.IntRange(2), default=100, show_default=True)
def main(name: str, data: Path, limit: int) -> None:
    text = json.dumps({"seed": SEED, **gain(name, data, limit)}, indent=2, ensure_ascii=False)
    (ROOT / "evals" / "results" / f"compile-{name}.json").write_text(text + "\n", encoding="utf-8")
    click.echo(text)


if __name__ == "__main__":
    main()
