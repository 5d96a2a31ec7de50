import pytest

from ifdns_dspy.logic import Atom, Const, ParseError, free_variables, parse


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("A → B ∧ C", "A → (B ∧ C)"),
        ("A -> B -> C", "A → (B → C)"),
        ("~A & B | !C <-> D", "(((¬A) ∧ B) ∨ (¬C)) ↔ D"),
        ("A ∨ B ⊕ C → D", "((A ∨ B) ⊕ C) → D"),
        ("A ^ B ⟷ C", "(A ∧ B) ↔ C"),
        ("not A and B or C implies D.", "((¬A ∧ B) ∨ C) → D"),
        ("all x. (P(x) -> -Q(x))", "∀x (P(x) → ¬Q(x))"),
        ("all x y.R(x,y)", "∀x ∀y R(x, y)"),
        ("exists x.P(x) & Q(x)", "∃x (P(x) ∧ Q(x))"),
        ("forall who. P(who) -> Q(who)", "∀who (P(who) → Q(who))"),
        ("∀x P(x) → Q(x)", "∀x (P(x) → Q(x))"),
        ("∀x P(x) → ∃x Q(x)", "(∀x P(x)) → (∃x Q(x))"),
        ("∀x,y [R (x, y)]", "∀x ∀y R(x, y)"),
        ("∀xP(x)", "∀x P(x)"),
        ("18 <= age(a) < 26", "18 ≤ age(a) ∧ age(a) < 26"),
        ("f(a)-1 == 2 + 3*-4.50", "(f(a) - 1) = (2 + (3 * -4.5))"),
        ("-(a = b)", "¬(a = b)"),
        ("猫（汤姆，杰瑞）", "猫(汤姆, 杰瑞)"),
        ("Cafe\u0301(a)", "Café(a)"),
    ],
)
def test_notations(written, meant):
    assert parse(written) == parse(meant)


@pytest.mark.parametrize(
    "name", ["gpt-3", "O'Brien", "Companies’Stocks", "mr.smith", "c++", "2ndPlace", "हिन्दी", "a_b"]
)
def test_names(name):
    assert parse(f"P({name})") == Atom("P", (Const(name),))
    assert str(parse(f"P({name})")) == f"P({name})"


@pytest.mark.parametrize("name", ["Ann Lee", 'say "hi"', "not", "42", "a#b", "true", "n-1", "all", "if", "2020-11-15"])
def test_any_name_can_be_printed_and_read_back(name):
    for formula in (Atom("P", (Const(name),)), Atom(name), Atom(name, (Const("a"),))):
        assert parse(str(formula)) == formula


@pytest.mark.parametrize(
    ("text", "column", "expected"),
    [
        ("", 1, "expected a formula"),
        ("P(a", 4, "expected ',' or ')'"),
        ("P(a) ∧", 7, "expected a formula"),
        ("P(a))", 5, "the end of the formula, found ')'"),
        ("P(a) Q(a)", 6, "expected a connective"),
        ("P(a) @ Q(a)", 6, "found '@'"),
        ("age(a) + 1", 11, "expected a comparison"),
        ("P(A ∧ B)", 5, "expected ',' or ')'"),
        ("Earns(a, 30,000)", 10, "thousands separator"),
        ("total-5 > 3", 1, "ambiguous"),
        ("-age(a) < 3", 1, "'not' or 'minus'"),
        ("Student(a) = true", 14, "¬P(x)"),
        ("And(A, B)", 1, "expected a formula"),
        ("(" * 5000, 101, "nested more than 100"),
        (" + ".join("A" * 500) + " = 1", 1, "nested more than 100"),
        ("A" * 60_000, 50_001, "longer than the limit"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_an_error_gives_the_column_and_what_was_expected(text, column, expected):
    with pytest.raises(ParseError) as raised:
        parse(text)
    assert raised.value.column == column
    assert expected in str(raised.value)


@pytest.mark.parametrize("text", ["∀x (z)", "∀x (y(x))", "∃x (mr.smith(x))"])
def test_a_predicate_after_a_quantifier_is_not_printed_as_its_variable(text):
    assert parse(str(parse(text))) == parse(text)


def test_a_bracket_ends_the_scope_of_a_quantifier():
    formula = parse("∃x (Dog(x)) → Feeds(ann, x, y2, y1984)")
    assert free_variables(formula) == ["x", "y2"]
    assert parse(str(formula)) == formula
