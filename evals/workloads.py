"""Inputs of any size for the speed benchmarks, and an instant model that translates them rightly."""

import random
import sys
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))


class Policy(NamedTuple):
    formulas: dict[str, str]  # by sentence
    question: str
    claim: str

    @property
    def text(self) -> str:
        return " ".join(self.formulas)

    @property
    def rulebook(self) -> str:
        return "".join(f"{formula}  # {sentence}\n" for sentence, formula in self.formulas.items())


def policy(sentences: int, seed: int = 0) -> Policy:
    """Shuffled rules in invented words. The proof of the claim takes all but the thresholds, a fifth of them."""
    generator = random.Random(seed)
    words: dict[str, None] = {}
    while len(words) < sentences:
        words["".join(generator.choice("bdfgklmnprtvz") + generator.choice("aiou") for _ in range(5)) + "k"] = None
    kinds, grants = list(words)[: sentences - sentences // 5], list(words)[sentences - sentences // 5 :]
    lines = [(f"Ann is a {kinds[0]}.", f"{kinds[0].title()}(ann)")]
    for index, (first, second) in enumerate(pairwise(kinds)):
        wording = ("Every {} is a {}.", "If someone is a {} then they are a {}.", "Only {1}s are {0}s.")[index % 3]
        lines.append((wording.format(first, second), f"∀x ({first.title()}(x) → {second.title()}(x))"))
    for kind, grant in zip(kinds, grants, strict=False):
        age = generator.randrange(16, 70)
        formula = f"∀x ({kind.title()}(x) ∧ age(x) > {age} → Gets{grant.title()}(x))"
        lines.append((f"Every {kind} who is over {age} gets a {grant}.", formula))
    generator.shuffle(lines)
    return Policy(dict(lines), f"Is Ann a {kinds[-1]}?", f"{kinds[-1].title()}(ann)")


def instant_script(rules: Policy) -> Any:
    """Right replies to every Signature of `checked` and `ifdns`, and "true" to any other."""
    from paper_script import paper_script
    from translator_script import from_table, translator_script

    return paper_script(translator_script(from_table(rules.formulas | {rules.question: rules.claim})).replies)
