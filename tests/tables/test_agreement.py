"""A table gives each row what `prove` gives it alone, though few rows reach the prover."""

import random
from datetime import date, timedelta
from decimal import Decimal

import pytest
from support import ROOT

from ifdns_dspy.rulebook import Rulebook
from ifdns_dspy.rulebook.cases import CaseTable

DECLARATIONS = """\
@type Plan = basic, gold
@input a(x) -> number: the a of x
@input b(x) -> number: the b of x
@input n(x) -> whole: the n of x
@input start(x) -> date: the start of x
@input plan(x) -> Plan: the plan of x
@input P(x): x is pale
@input Q(x): x is quick
@word base(x) -> number: the base of x
@word fee(x) -> number: the fee of x
"""
SEEDS = 36
OPS = ["<", "≤", ">", "≥", "=", "≠"]


def number(rng, names, depth=2):
    if depth == 0 or rng.random() < 0.3:
        return rng.choice([*names, *names, "2", "(1 / 2)"])
    one, other = number(rng, names, depth - 1), number(rng, names, depth - 1)
    forms = [f"({one} {op} {other})" for op in "++--*/"] + [f"({one} / 3)", f"({one} / 4)"]
    if "n(x)" in names:
        forms += [f"{name}({one} + 0)" for name in ("floor", "ceil", "abs", "round")]
        forms += [f"round({one} * 0.15, 1)", f"min({one}, {other})", f"max({one}, {other})"]
        forms += [f"(if {condition(rng, names, 0)} then {one} else {other})", f"sum(k * {one} for k in 1..2)"]
    return rng.choice(forms)


def condition(rng, names, depth=1):
    if depth and rng.random() < 0.5:
        return f"({condition(rng, names, 0)} {rng.choice('∧∧∨')} {condition(rng, names, 0)})"
    forms = ["P(x)", "¬P(x)", "Q(x)", *[f"{rng.choice(names)} {rng.choice(OPS)} {rng.randrange(4)}"] * 3]
    if "n(x)" in names:
        forms += ["plan(x) = gold", "start(x) ≥ 2024-03-01", "start(x) + n(x) months < 2024-04-30", "n(x) in {1, 3}"]
    if rng.random() < 0.25:
        return f"{rng.choice(names)} {rng.choice(OPS)} {number(rng, names, 1)}"
    return rng.choice(forms)


def arithmetic(rng, is_typed):
    inputs = ["a(x)", "b(x)", "n(x)"] if is_typed else ["a(x)", "b(x)"]
    names = [*inputs, "base(x)"]
    lines = [DECLARATIONS] if is_typed else ["∀x (P(x) ∧ Q(x) ∧ a(x) > 9 ∧ b(x) > 9 → Ok(x))"]
    split = condition(rng, inputs)
    lines += [f"∀x ({sign}({split}) → base(x) = {number(rng, inputs)})" for sign in ("", "¬")]
    split = condition(rng, names)
    lines += [f"∀x ({split} → fee(x) = {number(rng, names)})\n  @clause 1"]
    other = rng.choice([f"¬({split})", condition(rng, names)])
    lines += [rng.choice(["", "", "@assume "]) + f"∀x ({other} → fee(x) = {number(rng, names)})"]
    if is_typed and rng.random() < 0.4:
        lines += [f"∀x ({condition(rng, names)} → fee(x) = {number(rng, names)})\n  @clause 2\n  @overrides 1"]
    lines += [f"∀x ({condition(rng, [*names, 'fee(x)'])} → {sign}Ok(x))" for sign in ("", rng.choice(["", "¬"]))]
    if is_typed and rng.random() < 0.4:
        lines += [rng.choice(["@only Ok", "@assume only Ok"])]
    return lines


def thresholds(rng):
    """With no types and no arithmetic, so that the plain engines decide it."""
    tests = ["P(x)", "¬P(x)", "Q(x)", *(f"{name}(x) {op} {rng.randrange(4)}" for name in "aabb" for op in OPS)]
    rules = ["P(x) ∧ Q(x) ∧ a(x) > 9 ∧ b(x) > 9 → Ok(x)", "Step(x) → Ok(x)"]
    for head in ("Step(x)", "Ok(x)", "¬Ok(x)"):
        rules.append(f"{rng.choice([' ∧ ', ' ∧ ', ' ∨ ']).join(rng.sample(tests, 2))} → {head}")
    return [f"∀x ({rule})" for rule in rules]


def records(rng, is_typed, count):
    """Few values, so that rows meet at edges, divide by zero and make two sums equal."""
    fixed = {"P": rng.random() < 0.5, "Q": rng.random() < 0.5, "plan": rng.choice(["basic", "gold"])}
    absent = rng.choice([(), (), (), ("P",), ("b",), ("Q", "plan")])
    for _ in range(count):
        record = fixed | {name: Decimal(rng.randrange(-2, 9)) / 2 for name in "ab"}
        record |= {"n": rng.randrange(4), "start": date(2024, 1, 29) + timedelta(rng.randrange(60))}
        yield {name: value for name, value in record.items() if name not in absent and (is_typed or name in "PQab")}


def summary(result):
    return result.verdict, result.value, result.basis, [rule.line for rule in result.cited], result.assumptions


def agree(seed, count=16):
    rng = random.Random(seed)
    is_typed = seed % 4 > 1
    lines = arithmetic(rng, is_typed) if seed % 4 else thresholds(rng)
    lines += rng.choice([[], [], [], ["@unreviewed"], ["? # Veterans pay nothing."]])
    book = Rulebook.parse("\n".join(lines)).under(rng.choice(["classical", "classical", "open-world", "closed-world"]))
    rows = list(records(rng, is_typed, count))
    claim, assume = rng.choice(["fee(x)", "Ok(x)"]) if seed % 4 else "Ok(x)", rng.random() < 0.8
    table = CaseTable(book, claim, assume=assume)
    for row, case in zip(rows, table.decide(rows), strict=True):
        assert summary(case) == summary(book.prove(claim, facts=row, assume=assume)), f"{book}{claim} {row}"
    return table.proofs


def test_random_rulebooks_agree_with_single_proofs():
    proofs = sum(agree(seed) for seed in range(SEEDS))
    assert proofs < 0.75 * SEEDS * 16  # or else the test would not be about sharing


@pytest.mark.parametrize("blank", [None, "status", "deductions"])
def test_tax_brackets_on_a_derived_amount_take_few_proofs(blank):
    book = Rulebook.load(ROOT / "examples" / "income-tax.logic")
    rng = random.Random(0)
    rows = [
        {"income": Decimal(rng.randrange(2_000_000, 30_000_000)) / 100, "status": rng.choice(["single", "joint"])}
        | {"deductions": rng.randrange(30_000 if blank is None else 9000)}
        | ({blank: None} if blank else {})
        for _ in range(5000)
    ]
    rows[0] |= {"income": 0}  # whose tax takes reasoning by cases, which must not hold up the others
    table = CaseTable(book, "tax(x)")
    cases = list(table.decide(rows))
    assert table.proofs < 100
    for row in range(0, 5000, 250):
        assert summary(cases[row]) == summary(book.prove("tax(x)", facts=rows[row])) == summary(cases[row].ruling)
