"""A function for each public benchmark, from one record of its files to examples.

Each reads the makers' layout, Logic-LM's where there is one, and the usual copies on the Hugging Face hub.
"""

import re
from collections.abc import Iterator
from string import ascii_uppercase

import dspy

from ifdns_dspy.datasets import fields as read
from ifdns_dspy.datasets import natlang
from ifdns_dspy.datasets.fields import Fields, make_example
from ifdns_dspy.datasets.records import plain_keys
from ifdns_dspy.errors import InputError

Examples = Iterator[dspy.Example]

_LEAD_IN = re.compile(
    r"^(?:(?:Based on the above information, )?is the following statement[^?]*\?|True or false:)\s*", re.I
)
_SENTENCE_END = re.compile(r"(?<=[.?!])(?<!\bMr\.)(?<!\bMrs\.)(?<!\bMs\.)(?<!\bDr\.)\s+(?=[A-Z])")


def multiple_choice(row: Fields) -> Examples:
    """LogiQA, LogiQA 2.0, ReClor, both parts of the LSAT, and LogicalDeduction."""
    options = read.option_texts(read.required(row, "options", "answers"))
    yield make_example(
        id=read.optional(row, "id_string", "id"),
        context=read.text(row, "context", "text"),
        question=read.text(row, "question", "query"),
        options=options,
        answer=read.letter(read.required(row, "label", "answer", "correct_option"), options),
        answer_kind="choice",
    )


def ruletaker(row: Fields) -> Examples:
    gold = natlang.theory_formulas(row)
    for question in _questions(row):
        label = read.required(question, "label", "answer")
        if isinstance(label, str):
            label = {"entailment": True, "not entailment": False}.get(label, label)
        example = _theory_example(row, question, read.truth(label), closed=True)
        if gold:
            example.formulas = {**gold, example.question: natlang.formula(question)}
        yield example


def proofwriter(row: Fields) -> Examples:
    closed = "CWA" in str(row.get("id"))  # The makers also publish a closed-world edition.
    for question in _questions(row):
        yield _theory_example(row, question, _truth_label(question), closed)


def prontoqa(row: Fields) -> Examples:
    if "context" in row:
        yield make_example(
            id=read.optional(row, "id"),
            context=read.text(row, "context"),
            question=_claim(row, "question"),
            answer=_truth_label(row),
            answer_kind="two-way",
        )
        return
    for name, entry in row.items():  # The generator writes one object for the whole file.
        try:
            yield _generated_prontoqa(name, entry)
        except InputError as error:
            raise InputError(f"in {name!r}, {error}") from error


def folio(row: Fields) -> Examples:
    if "premises" in row:
        premises = [_with_full_stop(line) for line in read.texts(read.required(row, "premises")) if line]
        context, claim = " ".join(premises), read.text(row, "conclusion")
        gold = [line for line in read.texts(read.optional(row, "premises_fol") or []) if line]
        formulas = dict(zip(premises, gold, strict=True)) if len(gold) == len(premises) else None
    else:
        context, claim, formulas = read.text(row, "context"), _claim(row, "question"), None
    if formulas and (gold_claim := read.optional(row, "conclusion_fol")):
        formulas[claim] = gold_claim
    yield make_example(
        id=read.optional(row, "example_id", "id"),
        context=context,
        question=claim,
        answer=_truth_label(row),
        answer_kind="three-way",
        formulas=formulas,
    )


def folio_two_way(row: Fields) -> Examples:
    """FOLIO without its uncertain rows, which leaves the 135 validation rows that the paper counts."""
    for example in folio(row):
        if example.answer != "unknown":
            example.answer_kind = "two-way"
            yield example


def proverqa(row: Fields) -> Examples:
    claim = _claim(row, "question")
    formulas = None
    if isinstance(row.get("nl2fol"), dict):
        # Parquet gives every row the keys of all rows, with None for those of the others.
        formulas = {sentence: formula for sentence, formula in row["nl2fol"].items() if formula}
        formulas[claim] = read.text(row, "conclusion_fol")
    yield make_example(
        id=read.optional(row, "id"),
        context=read.text(row, "context"),
        question=claim,
        answer=_truth_label(row),
        answer_kind="three-way",
        formulas=formulas,
    )


def r_gsm(row: Fields, field: str = "new_question") -> Examples:
    """R-GSM, from the reordered text unless `field` names the original."""
    *premises, question = _SENTENCE_END.split(read.text(row, field))
    if not premises:
        raise InputError(f"the field {field!r} has no sentence before its question")
    yield make_example(
        id=read.optional(row, "index", "id"),
        context=" ".join(premises),
        question=question,
        answer=read.number(read.required(row, "answer")),
        answer_kind="number",
        depth=read.depth(read.optional(row, "n_steps")),
    )


def _questions(row: Fields) -> Iterator[Fields]:
    """The questions on a theory, each with an id and its `meta` fields; a flat row is its own question."""
    if "questions" not in row:
        yield row
        return
    questions = read.objects(read.required(row, "questions"), "questions")
    for number, question in enumerate(questions, 1):
        meta = question["meta"] if isinstance(question.get("meta"), dict) else {}
        default_id = f"{row['id']}-{number}" if "id" in row else None
        yield plain_keys({"id": default_id, **meta, **question})


def _theory_example(row: Fields, question: Fields, answer: str, closed: bool) -> dspy.Example:
    return make_example(
        id=read.optional(question, "id"),
        context=read.text(row, "context", "theory"),
        question=_claim(question, "question", "text"),
        answer=answer,
        answer_kind="two-way" if closed else "three-way",
        semantics="closed-world" if closed else "open-world",
        depth=read.depth(read.optional(question, "qdep")),
    )


def _generated_prontoqa(name: str, entry: object) -> dspy.Example:
    problem = entry.get("test_example") if isinstance(entry, dict) else None
    if not isinstance(problem, dict):
        raise InputError("expected a 'test_example' object")
    steps = read.texts(read.optional(problem, "chain_of_thought") or [])
    return make_example(
        id=name,
        context=read.text(problem, "question"),
        question=_claim(problem, "query"),
        answer=read.truth(read.required(problem, "answer")),
        answer_kind="two-way",
        depth=len(steps) // 2 if steps else None,  # a fact, then a rule and a conclusion for each hop
    )


def _claim(row: Fields, *names: str) -> str:
    return _LEAD_IN.sub("", read.text(row, *names))


def _truth_label(row: Fields) -> str:
    """The label, which in Logic-LM's layout is the letter of an option such as "C) Unknown"."""
    label = read.required(row, "answer", "label")
    if "options" in row:
        options = read.option_texts(read.required(row, "options"))
        label = options[ascii_uppercase.index(read.letter(label, options))]
    return read.truth(label)


def _with_full_stop(sentence: str) -> str:
    return sentence if re.search(r"""[.?!]["'”’)]*$""", sentence) else f"{sentence}."
