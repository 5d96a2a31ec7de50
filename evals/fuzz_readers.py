"""Fuzz the formula, `.logic` and English readers. Only InputError may escape, and what is read must read back.

pip install atheris
python evals/fuzz_readers.py formula -max_total_time=60
python evals/fuzz_readers.py rulebook -max_total_time=60
python evals/fuzz_readers.py english -max_total_time=60
"""

import sys
from contextlib import suppress
from dataclasses import replace

import atheris

with atheris.instrument_imports(include=["ifdns_dspy"]):
    from ifdns_dspy.errors import InputError
    from ifdns_dspy.logic import SEMANTICS, parse, prove
    from ifdns_dspy.logic.operations import depth
    from ifdns_dspy.rulebook import Rulebook

PRINTABLE_DEPTH = 40  # printing adds brackets, which count towards the limit on nesting

# Coverage cannot see inside a regular expression, so half of the byte values stand for whole tokens.
PIECES = [
    *"∀∃¬∧∨⊕→↔≤≠⊤“”猫’é",
    *("∀x ", "∃y ", "all x y.", "P(x)", "Q(a)", "R(x, y)", "f(x)", "f(a)", " = ", " < ", " + ", " - ", " * ", " / "),
    *("A", "B", "a", "x", "0", "2.5", "(", ")", "(", ")", " → ", " ∧ ", " not ", "true", '"', "2020-11-15", "\n", "\n"),
    *("\n? ", " # ", "\n@format 1", "\n@semantics open-world", "\n@word ", ": ", "\n@expect true: ", " given ", ";"),
    *("\n@none", "\n@also # ", "\n@problem "),
]
WORDS = """
Ann Bob the a parcel member members anyone someone no not only all some is are was has have does can must may who whose
and or but nor either neither both if then unless except with without to of over at least 18 $5 years old pays pay paid
get gets key they he her their it 's However This apply , , . . ? : \\n \\n# \\n-
"""


def text_of(data: bytes) -> str:
    return "".join(chr(byte) if byte < 128 else PIECES[byte % len(PIECES)] for byte in data)


def formula(data: bytes) -> None:
    try:
        parsed = parse(text_of(data))
    except InputError:
        return
    if depth(parsed) <= PRINTABLE_DEPTH and parse(str(parsed)) != parsed:
        raise AssertionError(f"{text_of(data)!r} does not read back from {str(parsed)!r}")
    for semantics in SEMANTICS:
        with suppress(InputError):
            prove([parsed, "Q(a)"], parsed, semantics, budget=5000, seconds=1)


def rulebook(data: bytes) -> None:
    try:
        book = Rulebook.parse(text_of(data))
    except InputError:
        return
    respelt = Rulebook(replace(item) for item in book.items)
    for text in (str(book), str(respelt)):
        if [rule.formula for rule in Rulebook.parse(text).entries] != [rule.formula for rule in book.entries]:
            raise AssertionError(f"{text_of(data)!r} does not read back from {text!r}")
    with suppress(InputError):
        book.check()
        book.prove("Q(a)").as_json()


def english(data: bytes) -> None:
    words = WORDS.split()
    text = " ".join(words[byte % len(words)] for byte in data).replace("\\n", "\n").replace(" .", ".")
    context, _, question = text.rpartition(". ")
    try:
        book = Rulebook.from_text(context)
    except InputError:
        return
    saved = Rulebook.parse(str(book))
    with suppress(InputError):
        saved.ask(question)


if __name__ == "__main__":
    targets = {"formula": formula, "rulebook": rulebook, "english": english}
    atheris.Setup([sys.argv[0], *sys.argv[2:]], targets[sys.argv[1]])
    atheris.Fuzz()
