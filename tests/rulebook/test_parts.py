"""Checking a rule against its own part of a long rulebook finds what checking it against the whole does."""

import pytest

from ifdns_dspy import Rulebook
from ifdns_dspy.logic import parse
from ifdns_dspy.rulebook.parts import Parts

OTHERS = [f"∀x (Holder{n}(x) ∧ age(x) > {n} → Grant{n}(x))" for n in range(20)]


def kinds(*rules):
    return [(finding.kind, finding.lines) for finding in Rulebook.parse("\n".join([*rules, *OTHERS])).check()]


def test_a_part_holds_the_limits_and_the_rules_behind_a_case():
    lines = ["∀x (Cat(x) → Pet(x))", "∀x (Pet(x) ↔ Tame(x))", "∀x (Dog(x) → Loud(x))", "∀x ¬Lion(x)", *OTHERS]
    part = Parts(Rulebook.parse("\n".join(lines)).theory).around([parse("Cat(tom)")])
    assert [str(premise) for premise in part.premises] == [lines[0], lines[1], lines[3]]


@pytest.mark.parametrize(
    ("rules", "finding"),
    [
        (["∀x (Cat(x) → Pet(x))", "∀x (Cat(x) ∧ ¬Pet(x) → Fed(x))"], ("never-fires", (2, 1))),
        (["∀x (Cat(x) → Pet(x))", "∀x (Pet(x) → Fed(x))", "∀x (Cat(x) → Fed(x))"], ("redundant", (3, 1, 2))),
        (["∀x (Pet(x) → Fed(x))", "∀x (Pet(x) ∧ Small(x) → Fed(x))"], ("redundant", (2, 1))),
        (["∀x (Cat(x) → Pet(x))", "∀x (Pet(x) → Fed(x))", "∀x (Stray(x) → ¬Fed(x))"], ("clash", (1, 2, 3))),
        (["∀x (Cat(x) → fee(x) < 5)", "∀x (Stray(x) → fee(x) > 7)"], ("clash", (1, 2))),
    ],
)
def test_faults_are_found_among_many_other_rules(rules, finding):
    assert finding in kinds(*rules)


def test_the_gap_among_many_yes_or_no_inputs_is_found():
    book = Rulebook.parse("\n".join(f"∀x (Kind{n}(x) → fee(x) = 1)" for n in range(300)))
    (gap,) = [finding for finding in book.check() if finding.kind == "gap"]
    assert gap.message.count("¬") == 300
