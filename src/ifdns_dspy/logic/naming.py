"""Names that look like individuals, but are used as variables or as things with a value."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence

from ifdns_dspy.logic.formula import Const, Formula, Iff, Implies
from ifdns_dspy.logic.operations import is_literal, subformulas, subterms
from ifdns_dspy.logic.outcome import FragmentError
from ifdns_dspy.logic.statements import Statement
from ifdns_dspy.logic.tokens import LOOKS_LIKE_VARIABLE

_CAPITAL = re.compile("[A-Z][0-9]{0,2}")


def refuse_free_variables(
    statements: Sequence[Statement],
    is_known: Callable[[str, Statement], bool],
    capitals: Mapping[str, Statement] | None = None,
) -> None:
    """`x` is never an individual. `v1` may be one in a plain fact, where a variable would make little sense.

    A capital on both sides of a rule is meant as a variable too: U to Z always, and one of `capitals` unless these
    statements name it.
    """
    for statement in statements:
        for name in statement.arguments:
            if isinstance(name, str) and len(name) <= 3 and LOOKS_LIKE_VARIABLE.fullmatch(name.lower()):
                if name.islower():
                    is_variable = len(name) == 1 or not is_literal(statement.formula)
                else:
                    is_variable = _is_on_both_sides(name, statement.formula)
                if is_variable and not is_known(name, statement):
                    raise _free(name, statement)
    for name, statement in capitals.items() if capitals else ():
        if not any(Const(name) in subterms(each.formula) for each in statements):
            raise _free(name, statement)


def unexplained_capitals(statements: Sequence[Statement], members: Collection[str]) -> dict[str, Statement]:
    """Capitals used only as variables would be, like P in `baker(P) → early(P)`, each with its first use."""
    suspects: dict[str, Statement] = {}
    individuals = set()
    for statement in statements:
        for name in statement.arguments:
            if isinstance(name, str) and len(name) <= 3 and _CAPITAL.fullmatch(name) and name not in members:
                if _is_on_both_sides(name, statement.formula):
                    suspects.setdefault(name, statement)
                else:
                    individuals.add(name)
    return {name: statement for name, statement in suspects.items() if name not in individuals}


def _is_on_both_sides(name: str, formula: Formula) -> bool:
    rules = [part for part in subformulas(formula) if isinstance(part, Implies | Iff)]
    return any(Const(name) in subterms(rule.left) and Const(name) in subterms(rule.right) for rule in rules)


def _free(name: str, statement: Statement) -> FragmentError:
    advice = f"write ∀{name} (...) around all its uses, or give an individual a longer name"
    return statement.refusal(f"{name} has no quantifier in {statement.formula}; {advice}", name)


def names_with_values(statements: Sequence[Statement]) -> set[str]:
    """Names like `plan` in `plan = basic → A` and `plan = gold → B`: rules choose among several values for them."""
    values = defaultdict(set)
    for statement in statements:
        for compare in statement.comparisons:
            sides = compare.left, compare.right
            if (
                compare.op == "="
                and all(isinstance(side, Const) for side in sides)
                and not is_literal(statement.formula)
            ):
                values[compare.left].add(compare.right)
    names = {name.name for name, options in values.items() if len(options) > 1}
    return names.difference(*(statement.arguments for statement in statements)) if names else names
