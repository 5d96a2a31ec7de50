"""Each layout, on rows written for these tests."""

import json
import re
import threading
import zipfile
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from ifdns_dspy import load_dataset
from ifdns_dspy.datasets import DATASETS
from ifdns_dspy.documents.clauses import split_clauses
from ifdns_dspy.errors import InputError

RULES, CLAIM = "Kites fly. Pip is a kite.", "Pip flies."
ROW = {"context": RULES, "question": CLAIM, "answer": "true"}
CHOICE = {"context": RULES, "question": "Who flies?", "options": ["Pop", "Pip"], "answer": "B"}


@pytest.fixture
def load(tmp_path):
    def load(text, name="custom", file="data.json"):
        (tmp_path / file).write_bytes((text if isinstance(text, str) else json.dumps(text)).encode())
        return load_dataset(name, tmp_path / file)

    return load


def holds(example, expected):
    return {name: example[name] for name in expected} == expected


@pytest.mark.parametrize(
    ("name", "row", "expected"),
    [
        ("ruletaker", {"context": RULES, "question": CLAIM, "label": "entailment"}, ROW),
        ("proofwriter", {"theory": RULES, "question": CLAIM, "answer": "True", "QDep": 1}, ROW | {"depth": 1}),
        ("proofwriter", {"id": "A-CWA-1", **ROW}, {"semantics": "closed-world", "answer_kind": "two-way"}),
        ("folio", {"premises": "Kites fly\nPip is a kite.", "conclusion": CLAIM, "label": "True"}, ROW),
        ("logiqa", {"context": RULES, "query": "Who flies?", "options": ["Pop", "Pip"], "correct_option": 1}, CHOICE),
        ("reclor", {"context": RULES, "question": "Who flies?", "answers": ["Pop", "Pip"], "label": 1}, CHOICE),
        ("prontoqa", ROW | {"options": ["A) False", "B) True"], "answer": "B"}, ROW | {"options": None}),
    ],
)
def test_other_layouts_of_the_benchmarks(load, name, row, expected):
    (example,) = load([row], name)
    assert holds(example, expected)
    assert set(example.inputs().keys()) == {"context", "question", "options", "semantics", "answer_kind"}


def test_parquet(tmp_path):
    pyarrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    parquet.write_table(pyarrow.Table.from_pylist([CHOICE]), tmp_path / "data.parquet")
    assert holds(load_dataset("custom", tmp_path / "data.parquet")[0], CHOICE)


@pytest.mark.parametrize(
    "text",
    [
        f"context,question,answer\n{RULES},{CLAIM},true\n",
        f"\ufeffMy questions;;\r\n\r\n Context ;QUESTION;Answer\r\n;;\r\n{RULES};{CLAIM};TRUE\r\n",
        f'label\tclaim\tpassage\nYes\t{CLAIM}\t"{RULES}"',
        json.dumps([ROW | {"answer": True}], indent=2),
        f"\n{json.dumps(ROW)}\r\n\n",
        json.dumps({"context": RULES, "questions": [{"Question": CLAIM, "Answer": "true"}]}),
    ],
)
def test_custom_as_people_save_it(load, text):
    (example,) = load(text, file="data.txt")
    assert holds(example, ROW | {"options": None, "answer_kind": "three-way", "semantics": None})


@pytest.mark.parametrize(
    ("columns", "cells"),
    [
        ("options,answer", "Pop|Pip,b"),
        ("options,answer", '"[""A) Pop"", ""B) Pip""]",pip'),
        ("options,answer", "['Pop' 'Pip'],(B)"),
        ("Option B,Option A,Option C,answer", "Pip,Pop,,B"),
    ],
)
def test_options_in_a_table(load, columns, cells):
    assert holds(load(f"context,question,{columns}\n{RULES},Who flies?,{cells}", file="a.csv")[0], CHOICE)


def test_numbers_and_repeated_ids(load):
    examples = load([ROW | {"id": 7, "answer": 0}, ROW | {"id": 7, "answer": "2.50"}])
    assert [(e.id, e.answer, e.answer_kind) for e in examples] == [("7", "0", "number"), ("7#1", "2.5", "number")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{json.dumps(ROW)}\n{{oops\n", "line 2: not valid JSON"),
        (json.dumps([ROW, ROW | {"answer": "perhaps"}], indent=1), "line 7: the answer 'perhaps'"),
        (json.dumps([ROW, ROW])[:-1], "does not end with ]"),
        (json.dumps([ROW, 3]), "line 1: expected an object"),
        (json.dumps(ROW | {"question": ""}), "line 1: the field 'question' is missing"),
        (json.dumps(ROW | {"question": "x" * 10_001}), "line 1: the question has 10,001 characters"),
        (json.dumps(ROW | {"answer": "1,234"}), "not a number written like 1234.5"),
        (json.dumps(ROW | {"semantics": "fuzzy"}), "semantics is 'fuzzy'"),
        (json.dumps(CHOICE | {"answer": 1}), "neither the letter nor the text"),
        ('context,question,answer\n"a\nb",q,true\nIf a, b,q,true', "line 4: more cells than columns"),
        ('context,question,answer\n"a,q,true\nb,q,true', "line 2: not valid CSV"),
        ("context,question,answer\n", "holds no questions"),
        ("Just some prose.", "expected JSON, JSON Lines, or CSV"),
    ],
)
def test_a_bad_row_is_named(load, text, message):
    with pytest.raises(InputError, match=rf"data\.txt.*{re.escape(message)}"):
        load(text, file="data.txt")


def test_a_short_logiqa_problem_is_named(load):
    whole = "\nb\nKites fly.\nWho?\nB.Pip\nA.Pop\nC.Pap\nD.Pup\n"
    assert load(whole, "logiqa", "Eval.txt")[0].options == ["Pop", "Pip", "Pap", "Pup"]
    with pytest.raises(InputError, match="line 10: .* found 6 lines"):
        load(whole + whole.replace("Who?\n", ""), "logiqa", "Eval.txt")


def test_a_missing_file_says_where_to_get_it(tmp_path):
    with pytest.raises(InputError, match="whyu.me/reclor$"):
        load_dataset("reclor", tmp_path / "val.json", download=True)
    with pytest.raises(InputError, match="Yale-LILY/FOLIO, or add --download"):
        load_dataset("folio")


def test_download(tmp_path, monkeypatch):
    (tmp_path / "dev.json").write_text(json.dumps(ROW))
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        archive.writestr("top/depth/test.json", json.dumps(ROW | {"answer": "false"}))
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        files = ("dev.json", "all.zip#depth/test.json", "gone.json")
        downloads = tuple(f"http://127.0.0.1:{server.server_port}/{file}" for file in files)
        monkeypatch.setitem(DATASETS, "custom", replace(DATASETS["custom"], downloads=downloads))
        assert load_dataset("custom", tmp_path / "new/any.json", download=True)[0].answer == "true"
        assert load_dataset("custom", tmp_path / "new/test.json", download=True)[0].answer == "false"
        with pytest.raises(OSError, match="cannot download .*404"):
            load_dataset("custom", tmp_path / "new/gone.json", download=True)
        server.shutdown()
    assert sorted(path.name for path in (tmp_path / "new").iterdir()) == ["any.json", "test.json"]


def test_a_custom_row_is_ordinary_prose_unless_it_names_a_semantics(load):
    assert [example.semantics for example in load([ROW, ROW | {"semantics": "Classical"}])] == [None, "classical"]


def test_sharc_sets_the_askers_case_apart_and_hides_the_gold(load):
    row = {
        "snippet": "## Kites\n\nYou may fly one if:\n\n* it is windy\n* you have a permit",
        "question": "May I fly my kite?",
        "scenario": "My kite is red.",
        "history": [{"follow_up_question": "Is it windy?", "follow_up_answer": "Yes"}],
        "evidence": [{"follow_up_question": "Is it a secret?", "follow_up_answer": "No"}],
        "answer": "Do you have a permit?",
    }
    asked, settled = load([row, row | {"scenario": "", "history": [], "answer": "No"}], "sharc")
    assert (asked.answer, asked.follow_up, asked.semantics) == ("unknown", "Do you have a permit?", None)
    assert "secret" not in str(asked) and "follow_up" not in asked.inputs()
    assert [(clause.text, clause.headings, clause.lead_in) for clause in split_clauses(asked.context)[-2:]] == [
        ("My kite is red.", ("My situation",), None),
        ('Asked "Is it windy?", I answered yes.', ("My situation",), None),
    ]
    assert (settled.context, settled.answer, settled.get("follow_up")) == (row["snippet"], "false", None)
