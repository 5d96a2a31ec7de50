import pytest

from ifdns_dspy import Rulebook
from ifdns_dspy.english.understood import Outliner, indented
from ifdns_dspy.logic import parse

WORDS = Rulebook.parse("""\
@type Bag
@word A(x): x is able
@word B(x): x is bold
@word C(x): x is calm
@word Pupil(x): x is a pupil
@word Owns(x, y): x owns y
@word fee(b: Bag) -> number dollars: the fee for b
""").words


def understood(formula, over=()):
    return "\n".join(indented(Outliner("", WORDS).understood(parse(formula), over)))


def test_the_grouping_of_and_and_or_is_plain_to_see():
    assert understood("∀x (Pupil(x) ∧ (A(x) ∨ B(x) ∧ ¬C(x)) → C(x))").splitlines() == [
        "For any pupil:",
        "If at least one of these holds:",
        "  - this pupil is able",
        "  - or both of these hold:",
        "      - this pupil is bold",
        "      - and this pupil is not calm",
        "then this pupil is calm.",
    ]


def test_formulas_that_differ_are_worded_differently():
    p, q, r = "A(x)", "B(x)", "C(x)"
    pairs = [f"({left} {op} {right})" for op in "∧∨⊕→↔" for left, right in ((p, q), (f"¬{p}", q), (p, f"¬{q}"))]
    parts = [*pairs, *(f"¬{pair}" for pair in pairs)]
    bodies = [f"{part} {op} {r}" for part in parts for op in "∧∨→↔"] + [f"{r} → {part}" for part in parts]
    formulas = [f"{quantifier}x ({body})" for body in bodies for quantifier in ("∀", "∃", "¬∀", "¬∃")]
    assert len(set(map(understood, formulas))) == len(formulas) == 600


@pytest.mark.parametrize(
    ("formula", "over", "expected"),
    [
        ("A(ann) ↔ B(ann)", (), "If Ann is bold, then Ann is able.\nOtherwise, Ann is not able."),
        ("A(ann) → ⊤", ("2",), "If Ann is able, then clause 2 does not apply."),
        ("A(ann)", ("2", "3"), "Ann is able.\nThis takes priority over clauses 2, 3."),
        ("∀b (fee(b) ≤ 1)", (), "For any bag, the fee for this bag is at most 1 dollar."),
        (
            "∀b (fee(b) = 1 + 2 * fee(b) - 3)",
            (),
            "For any bag, the fee for this bag is 1 + (2 × (the fee for this bag)) − 3.",
        ),
        ("¬∃x (Pupil(x) ∧ A(x))", (), "No pupil is able."),
        (
            "(∀b in Bag (fee(b) = 0)) → A(ann)",
            (),
            "If for every bag, the fee for this bag is 0 dollars, then Ann is able.",
        ),
        (
            "∀x (Pupil(x) → ∃y (Pupil(y) ∧ Owns(x, y)))",
            (),
            "For any pupil:\nThere is at least one person or thing Y for which both of these hold:\n"
            "  - Y is a pupil\n  - and this pupil owns Y",
        ),
        (
            "∀b in Bag (fee(b) = (if A(ann) then 4 else if B(ann) then 5 else 0))",
            (),
            "For any bag, the fee for this bag is:\n  - 4, if Ann is able\n  - otherwise 5, if Ann is bold\n"
            "  - otherwise 0",
        ),
    ],
)
def test_each_form(formula, over, expected):
    assert understood(formula, over) == expected


def test_a_variable_that_is_bound_twice_keeps_its_letter():
    assert "this pupil" not in understood("∀x (Pupil(x) → ∃x A(x))")
