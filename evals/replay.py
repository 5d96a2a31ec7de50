"""Put recorded translations by large models through the product's own checks, deduction and doubts. No model runs.

    python evals/replay.py RECORDED.json [--fallback COT.json] --json
    python evals/replay.py --all ../shared/data      # every recording; writes evals/results/replay.json

`proved` counts the answers that the program's checks leave in no doubt; no critique or revision was recorded.
Any other answer is the formulas' unproved verdict, or with --fallback the recorded chain of thought's. On free prose
"unknown" is proved only where that chain of thought agrees.
"""

import json
import time
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import click
from rapidfuzz import fuzz, process, utils
from recordings import Recording, read_guesses, read_recordings

from ifdns_dspy.checked.examination import Assessment, Examination
from ifdns_dspy.documents.files import write_text
from ifdns_dspy.documents.sentences import split_sentences
from ifdns_dspy.errors import InputError
from ifdns_dspy.translation.alignment import align
from ifdns_dspy.translation.checks import read_formula
from ifdns_dspy.translation.passage import read_lines
from ifdns_dspy.translation.reading import Finding, Reading
from ifdns_dspy.verdicts.query import read_query

RESULTS = Path(__file__).resolve().parent / "results" / "replay.json"
LEAST_LIKENESS = 60  # of a quote to its sentence, out of 100

_MINI = "logic-lm-gpt-4o-mini"
_SETS = ("ProofWriter", "ProntoQA", "FOLIO")
RUNS = [  # the model, the data set, its recording, and the chain of thought if one was recorded
    *(("gpt-4", name, f"logic-lm/{name}_dev_gpt-4.json", None) for name in _SETS[:2]),
    ("gpt-4", "FOLIO", "logic-lm/FOLIO_dev_gpt-4.json", "gpt-4-folio-baselines/CoT_FOLIO_dev_gpt-4.json"),
    *(
        (
            "gpt-4o-mini",
            name,
            f"{_MINI}/logic_programs/{name}_dev_gpt-4o-mini.json",
            f"{_MINI}/baselines/CoT_{name}_dev_gpt-4o-mini.json",
        )
        for name in _SETS
    ),
    *(("gpt-3.5-turbo", name, f"logic-lm/{name}_dev_gpt-3.5-turbo.json", None) for name in _SETS),
    (
        "gpt-4-0613 (LINC, first sample)",
        "FOLIO",
        "linc/gpt-4-0613_folio-neurosymbolic-8shot_generations_raw.json",
        "linc/gpt-4-0613_folio-cot-8shot_generations_prc.json",
    ),
]


@dataclass(frozen=True)
class Replay:
    """A translation that has only its recorded lines to give, and so no revision and no critique."""

    lines: Sequence[str]
    word_for_word = False

    def translate(self, readings: Sequence[Reading]) -> list[Reading]:
        return read_lines(readings, self.lines)

    def revise(self, faulty: Sequence[Reading], others: Sequence[Reading]) -> list[Reading]:
        return list(faulty)

    def review(self, readings: Sequence[Reading]) -> list[Finding | None]:
        return [None] * len(readings)

    def demos_from(self, readings: Sequence[Reading]) -> list[dict[str, Any]]:
        return []


class Answer(NamedTuple):
    letter: str | None
    is_proved: bool


def assess(recording: Recording) -> Assessment:
    query = read_query(recording.problem)
    sentences = [sentence.text for sentence in split_sentences(recording.problem.context)] + list(query.given)
    sentences = _as_quoted(sentences, [line.quote for line in recording.premises])
    places = _places(recording, sentences)
    lines = [f"{at + 1}. {line.formula}" for line, at in zip(recording.premises, places, strict=True) if at is not None]
    replay = Replay([*lines, f"Q. {recording.claim}"])
    blank = [Reading(str(number), text) for number, text in enumerate(sentences, 1)]
    blank += [Reading(label, text, "claim") for label, text in query.claims.items()]
    return Examination(recording.problem, query, replay).assess(tuple(replay.translate(blank)))


def _as_quoted(sentences: list[str], quotes: list[str]) -> list[str]:
    """The sentences, with those that were quoted and translated together joined into one."""
    joined = sentences[:1]
    for before, sentence in pairwise(sentences):
        if any(f"{before} {sentence}" in quote for quote in quotes):
            joined[-1] += f" {sentence}"
        else:
            joined.append(sentence)
    return joined


def _places(recording: Recording, sentences: list[str]) -> list[int | None]:
    """The sentence of each formula: the one that it quotes, or else the one that it fits. The rest are dropped."""
    places: list[int | None] = []
    unquoted = {}
    for index, line in enumerate(recording.premises):
        quoted = process.extractOne(
            line.quote, sentences, scorer=fuzz.ratio, processor=utils.default_process, score_cutoff=LEAST_LIKENESS
        )
        places.append(quoted[2] if quoted else None)
        if not quoted and (formula := read_formula(Reading("", ""), line.formula).formula):
            unquoted[index] = formula
    for index, place in zip(unquoted, align(list(unquoted.values()), sentences), strict=True):
        places[index] = place
    return places


def answer(assessment: Assessment, guess: str | None) -> Answer:
    """As `CheckedIFDNS` concludes, with `guess` from its answerer."""
    letter = assessment.decision.answer
    if letter and not assessment.doubts and (letter == guess or not assessment.needs_agreement):
        return Answer(letter, True)
    return Answer(guess or letter, False)


def score(
    recordings: Sequence[Recording], assessments: Sequence[Assessment], guesses: dict[str, str | None]
) -> dict[str, int]:
    answers = [answer(each, guesses.get(row.id)) for row, each in zip(recordings, assessments, strict=True)]
    right = [given for row, given in zip(recordings, answers, strict=True) if given.letter == row.label]
    return {
        "n": len(recordings),
        "correct": len(right),
        "proved": sum(given.is_proved for given in answers),
        "proved_correct": sum(given.is_proved for given in right),
    }


def replay_all(data: Path) -> list[dict[str, Any]]:
    results = []
    for model, dataset, recorded, fallback in RUNS:
        recordings, started = read_recordings(data / "recorded" / recorded), time.process_time()
        assessments = [assess(recording) for recording in recordings]
        milliseconds = round(1000 * (time.process_time() - started) / len(recordings), 1)
        result = {"model": model, "dataset": dataset, "cpu_ms_a_problem": milliseconds}
        result["formulas_alone"] = score(recordings, assessments, {})
        if fallback:
            guesses = read_guesses(data / "recorded" / fallback)
            result["with_fallback"] = score(recordings, assessments, guesses)
            result["fallback_alone_correct"] = sum(guesses.get(row.id) == row.label for row in recordings)
        click.echo(json.dumps(result), err=True)
        results.append(result)
    return results


_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command(help=__doc__)
@click.argument("recorded", type=_FILE, required=False)
@click.option("--fallback", type=_FILE, help="Recorded chains of thought, for the answers that are not proved.")
@click.option("--all", "data", type=click.Path(exists=True, file_okay=False, path_type=Path), help="The data folder.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def main(recorded: Path | None, fallback: Path | None, data: Path | None, as_json: bool) -> None:
    if data and not recorded:
        write_text(RESULTS, json.dumps(replay_all(data), indent=2) + "\n")
        return
    if data or not recorded:
        raise click.UsageError("give either RECORDED or --all")
    try:
        recordings, guesses = read_recordings(recorded), read_guesses(fallback) if fallback else {}
    except InputError as error:
        raise click.UsageError(str(error)) from None
    except (KeyError, TypeError, ValueError) as error:
        raise click.UsageError(f"not a recording of Logic-LM or LINC ({error!r})") from None
    counts = score(recordings, [assess(recording) for recording in recordings], guesses)
    click.echo(json.dumps(counts) if as_json else ", ".join(f"{name} {count}" for name, count in counts.items()))


if __name__ == "__main__":
    main()
