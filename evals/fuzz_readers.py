"""Fuzz the formula, `.logic`, English and draft readers. Only InputError may escape, and what is read must read back.

pip install atheris
python evals/fuzz_readers.py formula -max_total_time=60
python evals/fuzz_readers.py rulebook -max_total_time=60
python evals/fuzz_readers.py typed -max_total_time=60
python evals/fuzz_readers.py english -max_total_time=60
python evals/fuzz_readers.py draft -max_total_time=60
"""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import atheris

with atheris.instrument_imports(include=["ifdns_dspy"]):
    from ifdns_dspy.checked.draft import Task, read_draft
    from ifdns_dspy.checked.notation import program_lines
    from ifdns_dspy.checked.translation import Translation
    from ifdns_dspy.documents.clauses import split_clauses
    from ifdns_dspy.errors import InputError
    from ifdns_dspy.evidence.proofs import cite
    from ifdns_dspy.logic import SEMANTICS, Theory, parse, parse_question, prove
    from ifdns_dspy.logic.operations import depth
    from ifdns_dspy.logic.typed import engine, smt  # noqa: F401 - or they would be loaded later, with no coverage
    from ifdns_dspy.rulebook import Rulebook

PRINTABLE_DEPTH = 40  # printing adds brackets, which count towards the limit on nesting

# Coverage cannot see inside a regular expression, so half of the byte values stand for whole tokens.
PIECES = [
    *"∀∃¬∧∨⊕→↔≤≠⊤“”猫’é",
    *("∀x ", "∃y ", "all x y.", "P(x)", "Q(a)", "R(x, y)", "f(x)", "f(a)", " = ", " < ", " + ", " - ", " * ", " / "),
    *("A", "B", "a", "x", "0", "2.5", "(", ")", "(", ")", " → ", " ∧ ", " not ", "true", '"', "2020-11-15", "\n", "\n"),
    *("\n? ", " # ", "\n@format 1", "\n@semantics open-world", "\n@word ", ": ", "\n@expect true: ", " given ", ";"),
    *("\n@none", "\n@also # ", "\n@problem "),
    *(
        "\n@type T",
        "\n@type N = 1..3",
        " = a, b",
        "\n@input ",
        " -> ",
        "date",
        "whole",
        "T",
        "N",
        "\n@only ",
        "\n@assume ",
    ),
    *(
        "\n@clause 1",
        "\n@clause 2",
        "\n@overrides 1",
        " in ",
        "{",
        "}",
        "..",
        " for x in T",
        " for y in N",
        " if ",
        " then ",
    ),
    *(" else ", "sum(", "count(", "max(", "round(", "distinct(", "position(", "years(", " + 1 months", " days", ", "),
]
DECLARATIONS = """
@type T = a, b
@type N = 1..3
@type L
@input f(x: T) -> N: f of x
@input w(x: L) -> number: w of x
@input n -> whole: n
@input d -> date: d
@input t -> T: t
@input P(x): x is P
"""
FACTS = [
    "L = k, m",
    "f(a) = 2",
    "w(k) = 0",
    "n = 3",
    "d = 2024-01-31",
    "t = b",
    "P(a)",
    "¬P(b)",
    "w(m) = 1.5",
    "f(b) = 1",
]
# Each $ is filled in turn with a Formula, a Number, a Date or an Individual, and each first choice ends the filling.
SHAPES = {
    "F": "P($I); A; B; ⊤; ¬($F); ($F ∧ $F); ($F ∨ $F); ($F → $F); ($F ↔ $F); $N = $N; $N < $N; $D ≤ $D; $I = $I; "
    "fee = $N; due = $D; $I in {a, k}; $N in N; $I < $I; ∀x in T (P(x) → $F); ∃x in L (w(x) > $N); distinct($N, $N); "
    "distinct(f(x) for x in T if $F); ∀x (P(x) → g(x) = $N)",
    "N": "n; 0; 2.5; fee; f($I); w($I); g($I); ($N + $N); ($N - $N); ($N * $N); ($N / $N); min($N, $N); round($N, 1); "
    "ceil($N); abs($N); (0 + if $F then $N else $N); sum($N * w(x) for x in L); max(f(x) for x in T if $F); "
    "count($F for x in N); months($D, $D); days($D, $D); position($I)",
    "D": "d; due; 2024-02-29; 9999-12-31; ($D + $N days); ($D - 1 months); ($D + $N years); max($D, $D)",
    "I": "a; b; t; k; m; ann; (if $F then a else t)",
}
LINES = "$F; $F → $F; $F → fee = $N\n@clause 1; $F → $F\n@clause 2\n@overrides 1; @assume $F; $F → A\n@only A"
WORDS = """
Ann Bob the a parcel member members anyone someone no not only all some is are was has have does can must may who whose
and or but nor either neither both if then unless except with without to of over at least 18 $5 years old pays pay paid
get gets key they he her their it 's However This apply , , . . ? : \\n \\n# \\n-
"""
OPENINGS = (
    "1: $F; 2,3: $F → $F; [1]-[3]: $F → A; 2: A → $F; 3: ∀x (P(x) → $F); 1: $F → ¬A; 3 overrides 1: $F → $F; "
    "1 overrides 2-3: $F → ⊤; 2 overrides 2: $F → fee = $N; 2: @only A; 9: $F; given: $F; ask $F; ask $N; ask none; "
    "option A: must $F; option B: could $F; @assume $F # why; @assume only A; @assume enough A 1-3; "
    "@assume enough P(x) 3; 1: ; 1-2 overrides ; @assume enough ; option A: ; @word ; @type ; "
)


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


def filled(choices: str, data: Iterator[int], levels: int = 4) -> str:
    options = choices.split("; ")
    shape = options[next(data, 0) % len(options) if levels else 0]
    return re.sub(r"\$(.)", lambda hole: filled(SHAPES[hole[1]], data, max(levels - 1, 0)), shape)


def typed(data: bytes) -> None:
    """Well-formed typed theories, which raw text seldom is. A further input must not reverse what was proved."""
    rest = iter(data)
    semantics = SEMANTICS[next(rest, 0) % 3]
    given = [fact for fact in FACTS if next(rest, 0) % 2]
    question = filled("$F; $N; $D", rest)
    lines = [filled(LINES, rest) for _ in range(next(rest, 0) % 5)]
    answers = []
    with suppress(InputError):
        theory = Theory("\n".join([DECLARATIONS, *lines]), semantics, budget=100_000, seconds=1)
        asked = parse_question(question)
        for facts in (given, FACTS):
            value, outcome = theory.value(asked, facts) if theory.is_term(asked) else (None, theory.prove(asked, facts))
            cite(outcome, defaultdict(list))
            if outcome.proof and not outcome.by_failure and not outcome.assumptions:
                answers.append((value, outcome.verdict))
    if len(set(answers)) > 1:
        raise AssertionError(f"{question} is {answers} under {semantics} semantics, from {lines} and {given}")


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


def draft(data: bytes) -> None:
    """A model's program, each line well formed or with noise after it. What is kept must make a file that loads."""
    lines = DECLARATIONS.splitlines()
    for chunk in re.split(b"[\0-\x0f]", data):
        rest = iter(chunk)
        line = filled(OPENINGS, rest)
        lines.append(line + text_of(bytes(rest)) if len(chunk) % 2 else line)
    clauses = split_clauses("1.1 One. Two.\n\n1.2 Three.")
    task = Task(clauses, "", Translation([], SEMANTICS[len(data) % 3]), may_close=True)
    read = read_draft(program_lines("\n".join(lines)), task)
    saved = Rulebook.parse(str(Rulebook(read.items, task.base.semantics)))
    saved.theory  # noqa: B018
    if len(saved.rules) != len(Translation(read.items).rules):
        raise AssertionError(f"{lines} does not read back from {saved}")


if __name__ == "__main__":
    targets = {"formula": formula, "rulebook": rulebook, "typed": typed, "english": english, "draft": draft}
    atheris.Setup([sys.argv[0], *sys.argv[2:]], targets[sys.argv[1]])
    atheris.Fuzz()
