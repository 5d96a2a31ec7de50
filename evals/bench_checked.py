"""Accuracy and honesty of `checked` with its preset demos, on the embedded model.

    python evals/bench_checked.py DATA_DIR RUNS_DIR [SET ...]

Each set is an `ifdns eval` run in two shards, one to a core, so it resumes. The totals go to results/checked.json.
"""

import json
import os
import random
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

from ifdns_dspy import load_dataset
from ifdns_dspy.datasets import random_sample, split_by_passage
from ifdns_dspy.documents.sentences import split_sentences

EVALS = Path(__file__).parent
SHARDS = 2
EVERYDAY = ("everyday", "everyday-loose")
TEMPLATED = {
    "proofwriter": ("proofwriter", "proofwriter/logic-lm/dev.json"),
    "ruletaker": ("ruletaker", "ruletaker/depth-5/dev.jsonl"),
    "prontoqa": ("prontoqa", "prontoqa/generated/dev.json"),
}
# These have no training file, so one half of the passages is kept for tuning and the other reported on.
HELD_OUT = {
    "birds-electricity": ("proofwriter", "proofwriter/OWA/birds-electricity/meta-test.jsonl"),
    "proverqa-easy": ("proverqa", "proverqa/easy.json"),
    "natlang": ("ruletaker", "ruletaker/NatLang/dev.jsonl"),
}
FOLIO = {"folio": ["--sample", "balanced", "--limit", "100"], "folio-whole": []}
REWORDED_QUESTIONS = 25
# Each of the benchmarks' words, and one that neither they nor the demos use.
SWAPS = """
Anne:Zofia Bob:Idris Charlie:Marlon Dave:Kwame Erin:Yuki Fiona:Salma Gary:Bertil Harry:Osei Alex:Imran Fae:Liesl
Max:Teodor Polly:Anouk Rex:Farid Sally:Noor Sam:Emeka Stella:Maeve Wren:Ravindra big:vast blue:damp cold:gloomy
furry:brittle green:hollow kind:stern nice:wary quiet:agile red:frugal rough:nimble round:crisp smart:humble
white:sturdy young:vivid bear:badger cat:heron cow:llama dog:ferret lion:walrus mouse:gecko rabbit:beaver
squirrel:otter tiger:moose bald:snowy eagle:owl chase:admire eat:fear like:adore need:mock see:imitate visit:annoy
number:gadget integer:widget fraction:trinket prime:relic animal:device mammal:machine vertebrate:engine
feline:turbine carnivore:piston insect:gasket arthropod:bracket invertebrate:hinge
"""
NEW_WORDS = dict(pair.split(":") for pair in SWAPS.split())


def reworded(example: dict, generator: random.Random) -> dict:
    """The same problem in other words, with its sentences shuffled."""

    def replace(match: re.Match[str]) -> str:
        word = match[0]
        for ending in ("", "s"):
            base = word.removesuffix(ending)
            if new := NEW_WORDS.get(base) or NEW_WORDS.get(base.lower()):
                return (new.capitalize() if word[0].isupper() else new) + ending * (base != word)
        return word

    sentences = [sentence.text for sentence in split_sentences(example["context"])]
    generator.shuffle(sentences)
    texts = {"context": " ".join(sentences), "question": example["question"]}
    return example | {name: re.sub(r"\w+", replace, text) for name, text in texts.items()}


def arguments(name: str, data: Path, runs: Path) -> list[str]:
    """What `ifdns eval` is to read for the set `name`."""
    if name in TEMPLATED:
        return [TEMPLATED[name][0], str(data / TEMPLATED[name][1]), "--sample", "paper"]
    if name in EVERYDAY:
        return ["custom", str(EVALS / f"{name}.jsonl")]
    if name in FOLIO:
        return ["folio", str(data / "folio/folio-validation.jsonl"), *FOLIO[name]]
    if name in HELD_OUT:
        _, examples = split_by_passage(load_dataset(HELD_OUT[name][0], data / HELD_OUT[name][1]))
        rows, options = [_row(example) for example in examples], ["--sample", "balanced", "--limit", "100"]
    else:
        dataset, file = TEMPLATED[name.removesuffix("-reworded")]
        examples = random_sample(load_dataset(dataset, data / file, sample="paper"), REWORDED_QUESTIONS)
        generator = random.Random(0)
        rows, options = [reworded(_row(example), generator) for example in examples], []
    path = runs / f"{name}.jsonl"
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return ["custom", str(path), *options]


def _row(example: dict) -> dict:
    return {key: example[key] for key in ("id", "context", "question", "answer", "semantics", "answer_kind")}


def run(name: str, data: Path, runs: Path) -> dict:
    command = [sys.executable, "-m", "ifdns_dspy", "eval", *arguments(name, data, runs), "--json"]
    shards = [
        subprocess.Popen(
            [*command, "--shard", f"{shard}/{SHARDS}", "--out", str(runs / f"{name}-{shard}")],
            stdout=subprocess.PIPE,
            env=os.environ | {"IFDNS_THREADS": "1"},
        )
        for shard in range(SHARDS)
    ]
    totals, verdicts = Counter(), {}
    for shard in (json.loads(process.communicate()[0]) for process in shards):
        totals.update({key: shard[key] for key in ("n", "failed", "proved", "proved_correct")})
        for verdict, counts in shard["proved_by_verdict"].items():
            verdicts.setdefault(verdict, Counter()).update(counts)
    return {**totals, "proved_by_verdict": dict(sorted(verdicts.items()))}


def main(data: str, runs: str, *names: str) -> None:
    Path(runs).mkdir(parents=True, exist_ok=True)
    results = EVALS / "results" / "checked.json"
    for name in names or [*EVERYDAY, *TEMPLATED, *HELD_OUT, *FOLIO, *(f"{name}-reworded" for name in TEMPLATED)]:
        totals = run(name, Path(data), Path(runs))
        print(name, json.dumps(totals), flush=True)
        earlier = json.loads(results.read_text()) if results.exists() else {}
        results.write_text(json.dumps(earlier | {name: totals}, indent=1) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
