"""What compiling `CheckedIFDNS` gains on unseen passages, and whether the demos that it keeps are right.

    python evals/bench_compile.py natlang|proverqa|synthetic [--data DIR] [--limit N]

Each writes evals/results/compile-NAME.json. Model replies come from DSPy's cache, so a run that is cut short resumes.
"""

import json
import re
from pathlib import Path
from typing import Any

import click
import dspy

from ifdns_dspy import CheckedIFDNS, load_dataset, load_lm
from ifdns_dspy.compiling import Gain, VerifiedDemos, answer_all
from ifdns_dspy.datasets import balanced_sample, split_by_passage
from ifdns_dspy.documents.sentences import split_sentences
from ifdns_dspy.english.lexicon import normalize, word_classes
from ifdns_dspy.evaluation.tally import Tally
from ifdns_dspy.logic import parse
from ifdns_dspy.translation.sentence.analogy import equivalent
from ifdns_dspy.translation.sentence.notation import read_notation

ROOT = Path(__file__).resolve().parents[1]
SEED = 0
# The loader, the file, and the questions asked on a passage, on average.
FILES = {
    "natlang": ("ruletaker", "ruletaker/NatLang/meta-dev.jsonl", 4),
    "proverqa": ("proverqa", "proverqa/easy.json", 1),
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
        "sentence_demos": len(compiled.symbolize.by_sentence.translate.demos),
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
    sentences = [sentence.text for context in contexts for sentence in split_sentences(context)]
    names = {name for sentence in sentences for name in re.findall(r"(?<= )[A-Z][a-z]+", sentence)}

    def mask(word: re.Match[str]) -> str:
        return "_" if word[0] in names or not word_classes(word[0].lower()) else word[0]

    return [re.sub(r"\b[A-Z][a-z]+", mask, sentence) for sentence in sentences]


def demo_quality(limit: int) -> dict[str, Any]:
    """Compile from questions and answers alone, then compare each kept demo with the generator's formula."""
    train = load_dataset("synthetic", limit=limit, seed=SEED)
    known = {normalize(text): formula for example in train for text, formula in example.formulas.items()}
    compiled = VerifiedDemos(use_gold=False).compile(CheckedIFDNS(), trainset=train)
    demos = compiled.symbolize.by_sentence.translate.demos
    read = {demo["sentence"]: read_notation(demo["reading"]).formula for demo in demos}
    different = [
        {"sentence": sentence, "kept": str(formula), "known": known[sentence]}
        for sentence, formula in read.items()
        if not equivalent(formula, parse(known[sentence]))
    ]
    return {"problems": len(train), "kept": len(demos), "equal": len(demos) - len(different), "different": different}


@click.command()
@click.argument("name", type=click.Choice([*FILES, "synthetic"]))
@click.option("--data", type=click.Path(path_type=Path), default=ROOT.parent / "shared" / "data")
@click.option("--limit", type=click.IntRange(2), default=100, show_default=True)
def main(name: str, data: Path, limit: int) -> None:
    dspy.configure(lm=(lm := load_lm()))
    figures = demo_quality(limit) if name == "synthetic" else gain(name, data, limit)
    text = json.dumps({"model": lm.model, "seed": SEED, **figures}, indent=2, ensure_ascii=False)
    (ROOT / "evals" / "results" / f"compile-{name}.json").write_text(text + "\n", encoding="utf-8")
    click.echo(text)


if __name__ == "__main__":
    main()
