"""The data sets that come from a file: how each is read, where it is published, and how the paper samples it.

To add one, write a function from a record to examples in `benchmarks.py` and list it here.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import dspy

from ifdns_dspy.datasets import benchmarks
from ifdns_dspy.datasets.custom import custom
from ifdns_dspy.datasets.fields import Fields
from ifdns_dspy.datasets.logiqa import read_logiqa
from ifdns_dspy.datasets.records import Record, read_records
from ifdns_dspy.datasets.sharc import sharc

Converter = Callable[[Fields], Iterable[dspy.Example]]


@dataclass(frozen=True)
class Dataset:
    convert: Converter
    home: str | None = None
    downloads: tuple[str, ...] = ()  # addresses, the default first; `#` is followed by a member of a zip archive
    read: Callable[[Path], Iterable[Record]] = read_records
    variants: dict[str, Converter] = field(default_factory=dict)
    paper_size: int = 200
    paper_depths: range | None = None
    paper_variant: str | None = None


def _github(repository: str, commit: str, *paths: str) -> tuple[str, ...]:
    return tuple(f"https://raw.githubusercontent.com/{repository}/{commit}/{path}" for path in paths)


_RULETAKER_ZIP = "https://aristo-data-public.s3-us-west-2.amazonaws.com/ruletaker/rule-reasoning-dataset-V2020.2.5.zip"

DATASETS = {
    "logiqa": Dataset(
        benchmarks.multiple_choice,
        "https://github.com/lgw863/LogiQA-dataset",
        _github("lgw863/LogiQA-dataset", "ff6c4cb", "Eval.txt", "Test.txt", "zh_eval.txt"),
        read=read_logiqa,
    ),
    "logiqa2": Dataset(
        benchmarks.multiple_choice,
        "https://github.com/csitfun/LogiQA2.0",
        _github("csitfun/LogiQA2.0", "955e1d3", "logiqa/DATA/LOGIQA/dev.txt"),
    ),
    "reclor": Dataset(benchmarks.multiple_choice, "http://whyu.me/reclor"),
    "lsat": Dataset(
        benchmarks.multiple_choice,
        "https://github.com/zhongwanjun/AR-LSAT",
        _github("zhongwanjun/AR-LSAT", "41f78ca", "complete_lsat_data/test_lr.json"),
    ),
    "lsat-analytical": Dataset(
        benchmarks.multiple_choice,
        "https://github.com/zhongwanjun/AR-LSAT",
        _github("teacherpeterpan/Logic-LLM", "d29f1e5", "data/AR-LSAT/dev.json"),
    ),
    "logical-deduction": Dataset(
        benchmarks.multiple_choice,
        "https://github.com/teacherpeterpan/Logic-LLM",
        _github("teacherpeterpan/Logic-LLM", "d29f1e5", "data/LogicalDeduction/dev.json"),
    ),
    "ruletaker": Dataset(
        benchmarks.ruletaker,
        "https://github.com/allenai/ruletaker",
        tuple(f"{_RULETAKER_ZIP}#depth-5/{split}.jsonl" for split in ("dev", "test", "train")),
        paper_depths=range(1, 6),
    ),
    "proofwriter": Dataset(
        benchmarks.proofwriter,
        "https://allenai.org/data/proofwriter",
        _github("teacherpeterpan/Logic-LLM", "d29f1e5", "data/ProofWriter/dev.json", "data/ProofWriter/train.json"),
    ),
    "prontoqa": Dataset(
        benchmarks.prontoqa,
        "https://github.com/asaparov/prontoqa",
        _github("teacherpeterpan/Logic-LLM", "d29f1e5", "data/ProntoQA/dev.json"),
    ),
    "folio": Dataset(
        benchmarks.folio,
        "https://github.com/Yale-LILY/FOLIO",
        _github("Yale-LILY/FOLIO", "5d7bb84", "data/v0.0/folio-validation.jsonl", "data/v0.0/folio-train.jsonl"),
        variants={"three-way": benchmarks.folio, "two-way": benchmarks.folio_two_way},
        paper_size=204,
        paper_variant="two-way",
    ),
    "r-gsm": Dataset(
        benchmarks.r_gsm,
        "the authors of https://arxiv.org/abs/2402.08939",
        variants={"reordered": benchmarks.r_gsm, "original": partial(benchmarks.r_gsm, field="question")},
        paper_size=220,
    ),
    "proverqa": Dataset(
        benchmarks.proverqa,
        "https://huggingface.co/datasets/opendatalab/ProverQA",
        _github("opendatalab/ProverGen", "ce4b2fd", "logic_data/ProverGen/easy.json", "logic_data/ProverGen/hard.json"),
    ),
    "sharc": Dataset(sharc, "https://sharc-data.github.io"),
    "custom": Dataset(custom),
}
