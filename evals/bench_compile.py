"""What compiling gains on questions that it has not seen.

    python evals/bench_compile.py demos NAME [--method checked|by-clause|direct] [--baseline METHOD] [--model NAME]
    python evals/bench_compile.py wordings [--limit N]

`demos` turns the reader off, compiles a model's demos on one file, and asks the questions of another, with the presets
alone and with the demos. The same command resumes it. `by-clause` is a variant of `checked`, defined here, for a model
that is too small to translate a passage in one reply.

`wordings` calls no model: it teaches the reader NatLang's wordings. Each command writes evals/results/compile-*.json.
"""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher
from functools import cache, partial
from pathlib import Path
from typing import Any

import click
import dspy

from ifdns_dspy import CheckedIFDNS, Direct, evaluate, load_dataset, load_lm
from ifdns_dspy.checked.demos import EXERCISE, sentence_pairs
from ifdns_dspy.checked.translator import Translate, TranslatePredictor
from ifdns_dspy.compiling import Gain, VerifiedDemos, answer_all, optimize
from ifdns_dspy.datasets import balanced_sample, split_by_passage
from ifdns_dspy.documents.clauses import split_clauses
from ifdns_dspy.english.lexicon import FUNCTION_WORDS, word_classes
from ifdns_dspy.errors import InputError
from ifdns_dspy.evaluation.folder import Row, Shard, read_rows
from ifdns_dspy.logic import parse
from ifdns_dspy.models import DEFAULT_MODEL
from ifdns_dspy.models.kinds import identity

ROOT = Path(__file__).resolve().parents[1]
SEED = 0
TRAINING_QUESTIONS = 100
NATLANG = "ruletaker/NatLang/meta-dev.jsonl"
QUESTIONS_A_PASSAGE = 4
# The file to compile on, and the file to test on. The generated set has another seed in place of another file.
FILES = {
    "synthetic": (None, None),
    "proverqa": ("proverqa/hard.json", "proverqa/easy.json"),
    "prontoqa": ("prontoqa/generated/train.json", "prontoqa/generated/dev.json"),
    "proofwriter": ("proofwriter/logic-lm/train.json", "proofwriter/logic-lm/dev.json"),
    "folio": ("folio/folio-train.jsonl", "folio/folio-validation.jsonl"),
}
REPLY_TOKENS = 400
DEMOS_A_CLAUSE = 4
CLAUSE_REPLY_TOKENS = 60

data_option = click.option("--data", type=click.Path(path_type=Path), default=ROOT.parent / "shared" / "data")


class ByClause(TranslatePredictor):
    """A variant of the translator for a small model: a call for each clause, and one for the claim.

    Each call shows a preset and the demos that are nearest in shape.
    It stops at the first reply that is no formula, since such a program gives no answer.
    """

    def choose_demos(self, inputs: Mapping[str, Any]) -> Sequence[Mapping[str, Any]]:
        shape = shape_of(inputs["text"])
        ranked = sorted(self.demos, key=lambda demo: -SequenceMatcher(None, shape, shape_of(demo["text"])).ratio())
        return [EXERCISE, *reversed(ranked[:DEMOS_A_CLAUSE])]

    def forward(self, **inputs: Any) -> dspy.Prediction:
        text, question = inputs["text"], inputs["question"]
        clauses = re.findall(r"^\[(\d+)\] (.*)", text, re.MULTILINE)
        lines = []
        for lead, sentence in [*((f"{n}:", clause) for n, clause in clauses), ("ask", question.splitlines()[0])]:
            reply = super().forward(text=f"[1] {sentence}", question="", config={"max_tokens": CLAUSE_REPLY_TOKENS})
            formula = reply.program.partition("\n")[0].removeprefix("1:")
            lines.append(f"{lead} {formula}")
            try:
                parse(formula)
            except InputError:
                break
        return dspy.Prediction(program="\n".join(lines))


def by_clause(demos: Sequence[Mapping[str, Any]] = ()) -> CheckedIFDNS:
    program: Any = CheckedIFDNS(granularity="passage")
    program.symbolize.translator.translate = ByClause(Translate)
    program.symbolize.translator.translate.demos = list(demos)
    return program


def clause_demos(train: Sequence[dspy.Example]) -> list[dict[str, str]]:
    """The sentences and claims of the verified demos, a few of each shape."""
    reader = CheckedIFDNS(granularity="sentence")
    verified: Any = VerifiedDemos(max_passages=len(train)).compile(reader, trainset=train)
    pairs = {}
    for demo in verified.symbolize.translator.translate.demos:
        pairs |= sentence_pairs(demo)
        if claim := demo["program"].partition("\nask ")[2]:
            pairs[demo["question"].splitlines()[0]] = claim
    shapes = defaultdict(list)
    for sentence, formula in pairs.items():
        shapes[shape_of(sentence)].append({"text": f"[1] {sentence}", "question": "", "program": f"1: {formula}"})
    return [demo for alike in shapes.values() for demo in alike[:DEMOS_A_CLAUSE]]


@cache
def shape_of(sentence: str) -> tuple[str, ...]:
    """Its function words, and of each other word only whether it ends in s."""
    words = re.findall(r"[a-z]+", sentence.lower())
    return tuple(word if word in FUNCTION_WORDS else "_s" if word.endswith("s") else "_" for word in words)


METHODS = {"checked": partial(CheckedIFDNS, granularity="passage"), "by-clause": by_clause, "direct": Direct}


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@click.argument("name", type=click.Choice(list(FILES)))
@click.option("--method", type=click.Choice(list(METHODS)), default="checked", show_default=True)
@click.option(
    "--baseline", type=click.Choice(list(METHODS)), help="The method that runs on presets. Default: --method."
)
@click.option("--model", default=DEFAULT_MODEL, show_default=True)
@click.option("--limit", type=click.IntRange(2), default=60, show_default=True)
@click.option("--runs", type=click.Path(path_type=Path), default=Path("runs/compile"), show_default=True)
@data_option
def demos(name: str, method: str, baseline: str | None, model: str, limit: int, runs: Path, data: Path) -> None:
    """A model with the presets, and with compiled demos."""
    train_file, test_file = FILES[name]
    train = load_dataset(name, train_file and data / train_file, limit=TRAINING_QUESTIONS, seed=SEED)
    test = load_dataset(name, test_file and data / test_file, limit=limit, seed=SEED + 1)
    lm = load_lm(model, max_reply_tokens=REPLY_TOKENS)
    dspy.configure(lm=lm)
    baseline, compiled = baseline or method, compiled_for(method, train)
    after = asked(compiled, test, runs / f"{name}-{method}-compiled")
    before = asked(METHODS[baseline](), test, runs / f"{name}-{baseline}-preset")
    about = {
        "model": identity(lm),
        "method": method,
        "baseline": baseline,
        "max_reply_tokens": REPLY_TOKENS,
        "compiled_on": train_file or f"seed {SEED}",
        "tested_on": test_file or f"seed {SEED + 1}",
        "demos": sum(len(predictor.demos) for predictor in compiled.predictors()),
        "commonest_label": max(Counter(example.answer for example in test).values()),
    }
    write(f"{name}-{method}" if baseline == method else f"{name}-{method}-vs-{baseline}", about | gain(before, after))


def compiled_for(method: str, train: Sequence[dspy.Example]) -> dspy.Module:
    """No model is called: the demos are gold formulas, the reader's proofs of gold answers, or labelled rows."""
    if method == "by-clause":
        return by_clause(clause_demos(train))
    if method == "checked":
        return VerifiedDemos().compile(METHODS[method](), trainset=train, teacher=CheckedIFDNS(granularity="sentence"))
    return optimize(METHODS[method](), train, "labeled")


def asked(program: dspy.Module, examples: Sequence[dspy.Example], folder: Path) -> list[Row]:
    evaluate(program, examples, folder)
    return sorted(read_rows(folder / Shard().file_name), key=lambda row: row["index"])


@main.command()
@click.option("--limit", type=click.IntRange(2), default=100, show_default=True)
@data_option
def wordings(limit: int, data: Path) -> None:
    """The reader, taught on half of NatLang's passages and asked on the others.

    NatLang's passages share their sentences, so it is then taught again without those that the test passages have.
    """
    train, unseen = split_by_passage(load_dataset("ruletaker", data / NATLANG), seed=SEED)
    passages = len({example.context for example in unseen})
    _, unseen = split_by_passage(unseen, limit / QUESTIONS_A_PASSAGE / passages, SEED)
    test = balanced_sample(unseen, limit, SEED)
    names = names_in([*train, *test])
    tested = [masked(sentence, names) for sentence in sentences_of(test)]
    before = answer_all(CheckedIFDNS(), test, "preset")
    found = {}
    for label, rows in (("all_wordings", train), ("no_tested_wording", without(set(tested), train, names))):
        compiled: Any = VerifiedDemos().compile(CheckedIFDNS(), trainset=rows)
        known = {masked(sentence, names) for row in rows for sentence in row.formulas}
        found[label] = {
            "wordings": len(compiled.symbolize.wordings.pairs),
            "share_of_test_sentences_in_training": round(sum(text in known for text in tested) / len(tested), 3),
            **gain(before, answer_all(compiled, test, label)),
        }
    about = {
        "file": NATLANG,
        "training_passages": len({example.context for example in train}),
        "test_passages": len({example.context for example in test}),
        "test_sentences": len(tested),
    }
    write("natlang", about | found)


def without(tested: set[str], train: Sequence[dspy.Example], names: set[str]) -> list[dspy.Example]:
    """The training rows, less the formulas of the sentences that differ from a tested one only in a name."""
    rows = []
    for row in train:
        formulas = {text: formula for text, formula in row.formulas.items() if masked(text, names) not in tested}
        rows.append(row.copy(formulas=formulas))
    return rows


def sentences_of(examples: Sequence[dspy.Example]) -> list[str]:
    contexts = dict.fromkeys(example.context for example in examples)
    return [clause.text for context in contexts for clause in split_clauses(context)]


def names_in(examples: Sequence[dspy.Example]) -> set[str]:
    """The capitalised words inside sentences."""
    return {name for sentence in sentences_of(examples) for name in re.findall(r"(?<= )[A-Z][a-z]+", sentence)}


def masked(sentence: str, names: set[str]) -> str:
    """The sentence with a blank for each of `names`, and for any capitalised word that the lexicon lacks."""

    def mask(word: re.Match[str]) -> str:
        return "_" if word[0] in names or not word_classes(word[0].lower()) else word[0]

    return re.sub(r"\b[A-Z][a-z]+", mask, sentence)


def gain(before: Sequence[Row], after: Sequence[Row]) -> dict[str, Any]:
    found = Gain.between(before, after)
    changes = Counter(new["correct"] - old["correct"] for old, new in zip(before, after, strict=True))
    return {
        "n": len(before),
        "preset": counts(before),
        "compiled": counts(after),
        "now_right": changes[1],
        "now_wrong": changes[-1],
        "gain_points": found.points,
        "paired_interval": found.interval,
    }


def counts(rows: Sequence[Row]) -> dict[str, Any]:
    """The answers by what earns them, and how many of each are right."""
    sources: dict[str, Counter[str]] = {}
    for row in rows:
        sources.setdefault(source_of(row), Counter()).update(n=1, correct=int(row["correct"]))
    return {"correct": sum(row["correct"] for row in rows), **dict(sorted(sources.items()))}


def source_of(row: Row) -> str:
    if row["basis"] != "model":
        return row["basis"] or "failed"
    if row.get("translator") == "model" and not row.get("reasoning"):
        return "guess_from_the_solver"
    return "guess_from_the_answerer"


def write(name: str, results: dict[str, Any]) -> None:
    text = json.dumps({"seed": SEED, **results}, indent=2, ensure_ascii=False)
    (ROOT / "evals" / "results" / f"compile-{name}.json").write_text(text + "\n", encoding="utf-8")
    click.echo(text)


if __name__ == "__main__":
    main()
