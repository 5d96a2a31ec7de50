"""Seeded random typed theories, against trying every world."""

import os
import random
from dataclasses import replace
from datetime import date, timedelta
from itertools import product

import pytest
from typed_reference import World, answers, replay, worlds

from ifdns_dspy.logic import SEMANTICS, Theory, parse, parse_term
from ifdns_dspy.logic.format import read_items, write_items
from ifdns_dspy.logic.items import Entry, Only, Type, Unreviewed, Word

ROUNDS = int(os.environ.get("PROPERTY_ROUNDS", "1"))
DECLARATIONS = """
@type T = a, b
@type N = 0..2
@input f(x: T) -> N: f of x
@input pick -> T: the pick
@input P(x: T): x is P
"""
TYPES = {"T": ["a", "b"], "N": [0, 1, 2]}
RANGES = {("f", "a"): TYPES["N"], ("f", "b"): TYPES["N"], ("pick",): TYPES["T"]}
RANGES |= {("P", member): [False, True] for member in TYPES["T"]}
WORLDS = worlds(TYPES, RANGES)


def term(rng, depth, names=("a", "b", "pick")):
    if depth == 0:
        return rng.choice([f"f({rng.choice(names)})"] * 3 + ["1", "2"])
    one, other = term(rng, depth - 1, names), term(rng, depth - 1, names)
    inner = (*names, "x", "x")
    return rng.choice(
        [
            f"({one} {rng.choice('+-')} {other})",
            f"{rng.choice(['min', 'max'])}({one}, {other})",
            f"{rng.choice(['abs', 'floor', 'ceil', 'round'])}(({one} - 2) / 2)",
            f"round({one} * -0.25, 1)",
            f"(0 + if {claim(rng, depth - 1, names)} then {one} else {other})",
            f"count({claim(rng, depth - 1, inner)} for x in T)",
            f"sum({term(rng, depth - 1, inner)} for x in T if {claim(rng, 0, inner)})",
            f"{rng.choice(['min', 'max'])}({term(rng, depth - 1, inner)} for x in {{a, b}})",
        ]
    )


def claim(rng, depth, names=("a", "b", "pick")):
    op, name = rng.choice("=≠<≤>≥"), rng.choice(names)
    if depth == 0:
        return rng.choice([f"P({name})", f"¬P({name})", f"f({name}) {op} 1", f"f({name}) in {{0, 2}}", "pick = a"])
    one, other = claim(rng, depth - 1, names), claim(rng, depth - 1, names)
    return rng.choice(
        [
            *[f"{term(rng, depth, names)} {op} {term(rng, depth - 1, names)}"] * 3,
            *[f"(({one}) {rng.choice('∧∨→↔⊕')} ({other}))"] * 2,
            f"(({one}) ⊕ ({other}) ⊕ P({name}))",
            f"{rng.choice('∀∃')}x in T ({claim(rng, depth - 1, (*names, 'x', 'x'))})",
            f"distinct({term(rng, depth - 1, (*names, 'x', 'x'))} for x in T)",
        ]
    )


def facts_of(world):
    return [
        parse(f"{'' if value else '¬'}P({cell[1]})" if cell[0] == "P" else f"{cell[0]}({''.join(cell[1:])}) = {value}")
        for cell, value in world.cells.items()
    ]


def test_printing_and_parsing_round_trip():
    rng = random.Random(0)
    for _ in range(200 * ROUNDS):
        parsed = parse(rng.choice([claim(rng, 2), f"{dated(rng, 'd', 'e')} < {dated(rng, 'e', '2024-02-29')}"]))
        assert parse(str(parsed)) == parsed


def test_any_text_is_written_and_read_back_as_text():
    rng = random.Random(1)
    pieces = ["@only A", "#", '"', "“", "”", ":", "->", ",", "(c)(1)(B)", "4.2", "\n@assume B", "?", "\\", "é", "given"]
    for _ in range(300 * ROUNDS):
        raw = "".join(rng.choices([*pieces, " "], k=4)) + "z"
        text = " ".join(raw.split())

        def items(text):
            return [
                Entry(parse("A"), text, (text,), doubts=(text,), label=text, overrides=(text, "1.4/2"), assumed=True),
                Entry(None, text, reasons=(text,)),
                Only("A", True, text, text),
                Word("f", ("x", "y"), text, True, "T", "US dollars", ("", "T")),
                Type("T", ("a", "not"), text),
                Unreviewed(text),
            ]

        assert read_items(write_items(items(raw)), "") == items(text)


@pytest.mark.parametrize("wide", [False, True], ids=["few values", "arithmetic"])
def test_verdicts_values_and_evidence_agree_with_brute_force(wide):
    rng = random.Random(2)
    declarations = DECLARATIONS.replace("0..2", "0..99") + "∀x (f(x) ≤ 2)" if wide else DECLARATIONS + "⊤"
    for _ in range(50 * ROUNDS):
        premises = [parse(claim(rng, rng.randint(0, 2))) for _ in range(rng.randint(1, 4))]
        theory = Theory([declarations, *premises])
        asked, quantity = parse(claim(rng, rng.randint(0, 2))), parse_term(term(rng, rng.randint(0, 2)))
        truths, values = answers(asked, premises, WORLDS), answers(quantity, premises, WORLDS)
        outcome = theory.prove(asked)
        assert outcome.verdict == {0: "contradictory", 1: str(True in truths).lower(), 2: "unknown"}[len(truths)]
        assert theory.value(quantity)[0] == (values.pop() if len(values) == 1 else None)
        possible = theory.could(asked)
        assert (possible.verdict == "true") == (True in truths)
        if possible.holds:
            assert True in answers(asked, [*premises, *possible.holds.literals], WORLDS)
        if outcome.verdict != "unknown":
            support = [premises[index - 1] for index in outcome.support if index]
            assert answers(asked, support, WORLDS) == truths
        if outcome.proof and not wide:
            replay(outcome, theory.premises, WORLDS)
        if outcome.proof and outcome.proof[-1].rule == "entailment":
            for dropped in range(len(support)):
                assert answers(asked, support[:dropped] + support[dropped + 1 :], WORLDS) != truths


@pytest.mark.parametrize("semantics", SEMANTICS)
def test_receipts_replay(semantics):
    rng = random.Random(3)
    for _ in range(40 * ROUNDS):
        world, condition, first, second = rng.choice(WORLDS), claim(rng, 1), term(rng, 2), term(rng, 1)
        rules = [parse(f"{condition} → fee = {first}"), parse(f"¬({condition}) → fee = {second}")]
        expected = world.get(parse_term(f"if {condition} then {first} else {second}"), {})
        value, outcome = Theory([DECLARATIONS, *rules], semantics).value("fee", facts_of(world))
        assert value == expected
        fees = [World(TYPES, each.cells | {("fee",): fee}) for each in WORLDS for fee in (value, value + 1)]
        replay(outcome, [*rules, *facts_of(world)], fees)


def test_the_checker_rejects_a_wrong_figure():
    _, outcome = Theory([DECLARATIONS, "f(a) = 1"]).value("f(a) + 1")
    outcome.proof[-1] = replace(outcome.proof[-1], working=parse_term("2 + 1"))
    with pytest.raises(AssertionError):
        replay(outcome, [parse("f(a) = 1")], WORLDS)


def dated(rng, one, other):
    unit = rng.choice(["days", "weeks", "months", "years"])
    shifted = f"{one} {rng.choice('+-')} {rng.randint(0, 13)} {unit}"
    return rng.choice([shifted, f"{unit}({one}, {other})", f"years({shifted}, {other})", f"min({shifted}, {other})"])


@pytest.mark.parametrize("stated", ["{0} = {1}", "{1} ≤ {0} ≤ {1}"], ids=["clerk", "z3"])
def test_dates_agree_with_counting_on_a_calendar(stated):
    rng = random.Random(4)
    for _ in range((150 if "=" in stated else 25) * ROUNDS):
        year = rng.choice([1900, 2000, 2023, 2024])
        days = [
            date(year + rng.randint(0, 1), rng.choice([1, 2, 3, 3]), 1) - timedelta(rng.randint(0, 2)) for _ in "de"
        ]
        quantity = parse_term(dated(rng, "d", "e"))
        expected = World({}, {("d",): days[0], ("e",): days[1]}).get(quantity, {})
        assert Theory(map(stated.format, "de", days)).value(quantity)[0] == expected


@pytest.mark.parametrize("semantics", SEMANTICS)
def test_overrides_agree_with_their_definition(semantics):
    rng = random.Random(5)
    for _ in range(60 * ROUNDS):
        rules = [
            (rng.choice("ABC"), rng.choice([1, 2, None]), rng.sample(range(n), min(n, rng.randint(0, 2))))
            for n in range(5)
        ]
        lines = [*(f"@input {name}(x): {name}" for name in "ABC"), "@only Paid"]
        for label, (condition, fee, losers) in enumerate(rules):
            var = rng.choice("xy")
            conclusion = f"fee({var}) = {fee} ∧ Paid({var})" if fee else "⊤"
            lines += [
                f"∀{var} ({condition}({var}) → {conclusion})",
                f"@clause {label}",
                *(f"@overrides {n}" for n in losers),
            ]
        theory = Theory([*lines, "@word Paid(x): x pays", "@word fee(x) -> whole: fee"], semantics)
        stated = {name: rng.random() < 0.7 for name in rng.sample("ABC", rng.choice([2, 3, 3]))}
        possible = []
        for truths in product(*([stated[name]] if name in stated else [False, True] for name in "ABC")):
            applies = {}
            for label in reversed(range(5)):
                beaten = any(applies[other] for other in applies if label in rules[other][2])
                applies[label] = truths["ABC".index(rules[label][0])] and not beaten
            possible.append({rules[label][1] for label in applies if applies[label]} - {None})
        given = [f"{'' if truth else '¬'}{name}(ann)" for name, truth in stated.items()]
        value, verdict = theory.value("fee(ann)", given)[0], theory.prove("Paid(ann)", given).verdict
        consistent = [fees for fees in possible if len(fees) < 2]
        paid = {str(bool(fees)).lower() for fees in consistent}
        expected = "contradictory" if not paid else paid.pop() if len(paid) == 1 else "unknown"
        fixed = (
            next(iter(consistent[0]), None)
            if consistent and consistent.count(consistent[0]) == len(consistent)
            else None
        )
        if semantics == "classical" or len(stated) == 3:
            assert (value, verdict) == (fixed, expected)
        elif consistent:  # rules do not reason by cases
            assert value in (fixed, None) and verdict in (expected, "unknown")


@pytest.mark.parametrize("semantics", SEMANTICS)
def test_a_declaration_that_nothing_uses_changes_no_verdict(semantics):
    rng = random.Random(6)

    signs = ["", "", "¬"]
    stated = [""] if semantics == "closed-world" else signs  # there, only the clerk lets a stated ¬A meet a condition

    def literal(terms, signs=signs):
        one, other = rng.choice(terms), rng.choice(terms)
        return rng.choice(signs) + rng.choice([f"P({one})", f"Q({one})", f"R({one}, {other})", "A", "B"])

    for _ in range(150 * ROUNDS):
        rules = [
            f"∀x ∀y ({literal('xxya')} {rng.choice('∧∨')} {literal('xya')} → {literal('xxyb', stated)})"
            for _ in range(4)
        ]
        premises, asked = [*rules, literal("a", stated), literal("b", stated), "Named(a, b)"], literal("ab")
        plain, typed = Theory(premises, semantics), Theory(["@type Unused = u1", *premises], semantics)
        assert typed.prove(asked).verdict == plain.prove(asked).verdict
