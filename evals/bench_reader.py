"""What the reader answers with no model, how often that is wrong, and how fast it reads.

    python evals/bench_reader.py DATA_DIR [SET ...]

The totals go to results/reader.json.
"""

import json
import random
import re
import sys
import time
from collections import Counter
from pathlib import Path

from ifdns_dspy import CheckedIFDNS, load_dataset
from ifdns_dspy.datasets import balanced_sample, split_by_passage
from ifdns_dspy.documents.clauses import split_clauses
from ifdns_dspy.english.reader import read_clauses

EVALS = Path(__file__).parent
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
HELD_OUT_QUESTIONS = 100
# Each of the benchmarks' words, and one that they do not use.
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

    sentences = [clause.text for clause in split_clauses(example["context"])]
    generator.shuffle(sentences)
    texts = {"context": " ".join(sentences), "question": example["question"]}
    return example | {name: re.sub(r"\w+", replace, text) for name, text in texts.items()}


def rows(name: str, data: Path) -> list[dict]:
    if name in EVERYDAY:
        examples = load_dataset("custom", EVALS / f"{name}.jsonl")
    elif name == "folio":
        examples = load_dataset("folio", data / "folio/folio-validation.jsonl")
    elif name in HELD_OUT:
        _, unseen = split_by_passage(load_dataset(HELD_OUT[name][0], data / HELD_OUT[name][1]))
        examples = balanced_sample(unseen, HELD_OUT_QUESTIONS, 0)
    else:
        dataset, file = TEMPLATED[name.removesuffix("-reworded")]
        examples = load_dataset(dataset, data / file, sample="paper")
    found = [{**example.inputs(), "answer": example.answer} for example in examples]
    generator = random.Random(0)
    return [reworded(row, generator) for row in found] if name.endswith("-reworded") else found


def score(questions: list[dict]) -> dict:
    program, totals, wrong = CheckedIFDNS(granularity="sentence", guess=False), Counter(), Counter()
    for row in questions:
        result = program(**{name: value for name, value in row.items() if name != "answer"})
        totals[result.basis] += 1
        if result.answer == row["answer"]:
            totals[f"{result.basis}_correct"] += 1
        elif result.answer is not None:
            wrong[result.verdict] += 1
    counts = {key: totals[key] for key in ("proof", "proof_correct", "conditional", "conditional_correct", "none")}
    return {"n": len(questions), **counts, "wrong_by_verdict": dict(wrong), "cpu_us_a_sentence": speed(questions)}


def speed(questions: list[dict]) -> int:
    """The reader keeps no sentence, so reading one again costs as much as the first time, bar looking up its words."""
    texts = [(split_clauses(row["context"]), bool(row.get("semantics"))) for row in questions]
    start = time.process_time()
    for clauses, literal in texts:
        read_clauses(clauses, literal=literal)
    return round((time.process_time() - start) * 1e6 / sum(len(clauses) for clauses, _ in texts))


def main(data: str, *names: str) -> None:
    results = EVALS / "results" / "reader.json"
    totals = json.loads(results.read_text()) if results.exists() else {}
    for name in names or [*EVERYDAY, *TEMPLATED, *HELD_OUT, "folio", *(f"{name}-reworded" for name in TEMPLATED)]:
        totals[name] = score(rows(name, Path(data)))
        print(name, json.dumps(totals[name]), flush=True)
    results.write_text(json.dumps(totals, indent=1) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
