"""Inputs of any size for the speed benchmarks, and an instant model that translates them rightly."""

import random
import sys
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))


class Policy(NamedTuple):
    text: str
    formulas: dict[str, str]  # by clause
    question: str
    claim: str

    @property
    def statement(self) -> str:
        """The answer to the question, as a drafted reply would give it."""
        return self.question.replace("Is Ann", "Ann is").replace("?", ".")

    @property
    def rulebook(self) -> str:
        return "".join(f"{formula}  # {sentence.lstrip(' -')}\n" for sentence, formula in self.formulas.items())


def invented_words(count: int, generator: random.Random) -> list[str]:
    words: dict[str, None] = {}
    while len(words) < count:
        words["".join(generator.choice("bdfgklmnprtvz") + generator.choice("aiou") for _ in range(5)) + "k"] = None
    return list(words)


def policy(sentences: int, seed: int = 0) -> Policy:
    """Shuffled rules in invented words. The proof of the claim takes all but the thresholds, a fifth of them."""
    generator = random.Random(seed)
    words = invented_words(sentences, generator)
    kinds, grants = words[: sentences - sentences // 5], words[sentences - sentences // 5 :]
    lines = [(f"Ann is a {kinds[0]}.", f"{kinds[0].title()}(ann)")]
    for index, (first, second) in enumerate(pairwise(kinds)):
        wording = ("Every {} is a {}.", "If someone is a {} then they are a {}.", "Only {1}s are {0}s.")[index % 3]
        lines.append((wording.format(first, second), f"∀x ({first.title()}(x) → {second.title()}(x))"))
    for kind, grant in zip(kinds, grants, strict=False):
        age = generator.randrange(16, 70)
        formula = f"∀x ({kind.title()}(x) ∧ age(x) > {age} → Gets{grant.title()}(x))"
        lines.append((f"Every {kind} who is over {age} gets a {grant}.", formula))
    generator.shuffle(lines)
    return Policy(" ".join(dict(lines)), dict(lines), f"Is Ann a {kinds[-1]}?", f"{kinds[-1].title()}(ann)")


def handbook(clauses: int, seed: int = 0) -> Policy:
    """Markdown in sections of seven clauses, each with a heading and a list. The proof takes one section."""
    generator = random.Random(seed)
    words = iter(invented_words(clauses, generator))
    parts, formulas = [], {}
    for place in range((clauses - 2) // 7):
        section = place % 99 + 1  # A number of three digits is not taken for a label.
        kind, first, second, third, grant = (next(words) for _ in range(5))
        age = generator.randrange(16, 70)
        lead_in = f"A person is a {kind} if any of the following apply:"
        items = {f"They are a {each}.": f"∀x ({each.title()}(x) → {kind.title()}(x))" for each in (first, second)}
        rules = {
            f"Every {kind} is a {third}.": f"∀x ({kind.title()}(x) → {third.title()}(x))",
            f"Every {third} is a {grant}.": f"∀x ({third.title()}(x) → {grant.title()}(x))",
            f"No {second} is over {age}.": f"∀x ({second.title()}(x) → ¬(age(x) > {age}))",
        }
        parts += [f"## {section} Rules", lead_in, "\n".join(f"- {item}" for item in items)]
        parts += [f"{section}.{number} {rule}" for number, rule in enumerate(rules, 1)]
        formulas |= {f"  - {item}": formula for item, formula in items.items()} | rules  # as a model is shown them
    fact = f"Ann is a {first}."
    formulas[fact] = f"{first.title()}(ann)"
    return Policy("\n\n".join([*parts, "## Facts", fact]), formulas, f"Is Ann a {grant}?", f"{grant.title()}(ann)")


TARIFF_FACTS = {"weight": 12, "zone": "far", "Member": True, "Student": False}


def tariff(rules: int, surcharge: int = 0) -> str:
    """Fees in tables of ten lines, with bands, an exception and two assumptions. `total(x)` takes the first table.

    A `surcharge` changes one line of that table.
    """
    lines = [
        "@type Zone = near, far, abroad",
        "@input weight(x) -> number kg: the weight of the parcel of x",
        "@input zone(x) -> Zone: where the parcel of x goes",
        "@input Member(x): x is a member",
        "@input Student(x): x is a student",
    ]
    for table, word in enumerate(invented_words(rules // 10, random.Random(0))):
        fee, extra, cheap, remote = f"{word}Fee(x)", f"{word}Extra(x)", f"Cheap{word}(x)", f"Remote{word}(x)"
        total = f"{word}Total(x)" if table else "total(x)"
        lines += [
            f"∀x (weight(x) ≤ 2 → {fee} = {3 + table})",
            f"∀x (2 < weight(x) ≤ 5 → {fee} = {5 + table})",
            f"∀x (5 < weight(x) ≤ {20 + table} → {fee} = {8 + (table or surcharge)})",
            f"∀x (weight(x) > {20 + table} → {fee} = weight(x) / 2)",
            f"∀x ({remote} → {extra} = 6)\n  @clause {table}.1",
            f"∀x ({remote} ∧ {cheap} → {extra} = 1)\n  @overrides {table}.1",
            f"∀x (¬{remote} → {extra} = 0)",
            f"∀x ({total} = {fee} + {extra})",
            f"@assume ∀x ({remote} ↔ zone(x) in {{far, abroad}})  # the meaning of remote",
            f"@assume ∀x ({cheap} ↔ Member(x) ∨ Student(x))  # who has a discount",
        ]
    return "\n".join(lines) + "\n"


def opposed(rules: int, shape: str) -> str:
    """Rules that grant a claim, and as many that deny it, in one of the shapes of OPPOSED."""
    grants, denies = OPPOSED[shape]
    pairs = [(grants.format(n=n, next=n + 1), denies.format(n=n, next=n + 1)) for n in range(1, rules // 2 + 1)]
    return "".join(f"∀x ({rule})\n" for pair in pairs for rule in pair)


OPPOSED = {
    "on one claim": ("Kind{n}(x) → Allowed(x)", "Sort{n}(x) → ¬Allowed(x)"),
    "in pairs": ("Kind{n}(x) → Allowed{n}(x)", "Sort{n}(x) → ¬Allowed{n}(x)"),
    "in bands": ("{n}0 ≤ age(x) < {n}5 → Allowed(x)", "{n}5 ≤ age(x) < {next}0 → ¬Allowed(x)"),
    "at thresholds": ("Kind{n}(x) ∧ age(x) > {n} → Allowed(x)", "Sort{n}(x) ∧ age(x) < {n} → ¬Allowed(x)"),
    "on one value": ("Kind{n}(x) → fee(x) = {n}", "Sort{n}(x) → fee(x) = {n}.5"),
    "in a table": ("{n}0 ≤ age(x) < {n}5 → fee(x) = {n}", "{n}5 ≤ age(x) < {next}0 → fee(x) = {n}.5"),
}


def instant_script(rules: Policy) -> Any:
    """Right replies to every Signature of `checked` and `ifdns`, and "true" to any other."""
    from paper_script import paper_script
    from translator_script import from_table, translator_script

    return paper_script(translator_script(from_table(rules.formulas | {rules.question: rules.claim})).replies)
