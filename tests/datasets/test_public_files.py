"""The public files load with the counts and labels that their notes give."""

import json
from collections import Counter

import pytest
from support import DATA, needs_data

from ifdns_dspy import load_dataset

pytestmark = needs_data

RULETAKER = ("closed-world", "two-way")
PROOFWRITER = ("open-world", "three-way")
CHOICE, TWO_WAY, THREE_WAY = (("classical", kind) for kind in ("choice", "two-way", "three-way"))


@pytest.mark.parametrize(
    ("name", "file", "count", "labels", "setting"),
    [
        ("logiqa", "logiqa/Eval.txt", 651, {}, CHOICE),
        ("logiqa", "logiqa/Test.txt", 651, {}, CHOICE),
        ("logiqa", "logiqa/zh_eval.txt", 651, {}, CHOICE),
        ("logiqa2", "logiqa2/dev.txt", 1569, {}, CHOICE),
        ("lsat", "ar-lsat/test_lr.json", 510, {}, CHOICE),
        ("lsat-analytical", "ar-lsat/analytical-dev.json", 231, {}, CHOICE),
        ("logical-deduction", "logical-deduction/dev.json", 300, {}, CHOICE),
        ("sharc", "or-sharc/dev.jsonl", 1105, {"true": 427, "false": 366, "unknown": 312}, (None, "three-way")),
        ("folio", "folio/folio-train.jsonl", 1004, {"unknown": 330}, THREE_WAY),
        ("folio", "folio/folio-validation.jsonl", 204, {"true": 72, "false": 63, "unknown": 69}, THREE_WAY),
        ("folio", "recorded/logic-lm/FOLIO_dev_gpt-4.json", 204, {"true": 72, "unknown": 69}, THREE_WAY),
        ("ruletaker", "ruletaker/depth-3/dev.jsonl", 9944, {"true": 4972}, RULETAKER),
        ("ruletaker", "ruletaker/depth-5/dev.jsonl", 10068, {"true": 5034}, RULETAKER),
        ("ruletaker", "ruletaker/NatLang/dev.jsonl", 4004, {"true": 2002}, RULETAKER),
        ("ruletaker", "ruletaker/NatLang/meta-dev.jsonl", 4004, {"true": 2002}, RULETAKER),
        ("proofwriter", "proofwriter/OWA/birds-electricity/meta-test.jsonl", 5270, {"unknown": 3940}, PROOFWRITER),
        ("proofwriter", "proofwriter/logic-lm/train.json", 3000, {"true": 1000, "false": 1000}, PROOFWRITER),
        ("proofwriter", "proofwriter/logic-lm/dev.json", 600, {"true": 200, "false": 200}, PROOFWRITER),
        ("prontoqa", "prontoqa/logic-lm/dev.json", 500, {}, TWO_WAY),
        ("prontoqa", "prontoqa/generated/train.json", 100, {"true": 48}, TWO_WAY),
        ("prontoqa", "prontoqa/generated/dev.json", 200, {"true": 84}, TWO_WAY),
        ("proverqa", "proverqa/easy.json", 500, {}, THREE_WAY),
        ("proverqa", "proverqa/hard.json", 500, {}, THREE_WAY),
        ("r-gsm", "r-gsm/r-gsm.jsonl", 220, {}, ("classical", "number")),
    ],
)
def test_counts_and_labels(name, file, count, labels, setting):
    examples = load_dataset(name, DATA / file)
    assert len(examples) == len({example.id for example in examples}) == count
    assert labels.items() <= Counter(example.answer for example in examples).items()
    assert {(example.semantics, example.answer_kind) for example in examples} == {setting}
    assert not any("following statement true" in example.question for example in examples if not example.options)


def test_a_logiqa_label_names_the_printed_letter():
    lines = (DATA / "logiqa/Test.txt").read_text(encoding="utf-8").split("\n")
    moved = []
    for row, example in enumerate(load_dataset("logiqa", DATA / "logiqa/Test.txt")):
        position = "ABCD".index(example.answer)
        if row not in (524, 544) and lines[8 * row + 4 + position].strip()[2:].strip() != example.options[position]:
            moved.append(row)
    assert moved == [108, 114, 140, 145, 147, 148, 172, 185, 192, 194, 198, 199]


def test_the_papers_samples():
    ruletaker = DATA / "ruletaker/depth-5/dev.jsonl"
    assert len(load_dataset("ruletaker", ruletaker, sample="paper", limit=10_000)) == 6936
    drawn = load_dataset("ruletaker", ruletaker, sample="paper")
    assert (len(drawn), {example.depth for example in drawn}) == (200, {1, 2, 3, 4, 5})
    folio = DATA / "folio/folio-validation.jsonl"
    assert [example.answer_kind for example in load_dataset("folio", folio, sample="paper")] == ["two-way"] * 135
    assert len(load_dataset("folio", folio, sample="paper", variant="three-way")) == 204


@pytest.mark.parametrize(("variant", "field"), [(None, "new_question"), ("original", "question")])
def test_r_gsm_is_cut_before_its_question(variant, field):
    path = DATA / "r-gsm/r-gsm.jsonl"
    rows = map(json.loads, path.read_text(encoding="utf-8").splitlines())
    for row, example in zip(rows, load_dataset("r-gsm", path, variant=variant), strict=True):
        assert f"{example.context} {example.question}".split() == row[field].split()
        assert "?" in example.question or "calculate" in example.question.lower()
        assert example.answer == str(row["answer"])
