"""Formulas, the paper's logic extension, and verdicts with evidence. Nothing here imports DSPy."""

from typing import TYPE_CHECKING, Any

from ifdns_dspy.logic.formula import (
    And,
    Arith,
    Atom,
    Compare,
    Conditional,
    Const,
    Date,
    Each,
    ExactlyOne,
    Exists,
    ForAll,
    Formula,
    Func,
    Iff,
    Implies,
    Listing,
    Member,
    Not,
    Num,
    Or,
    Span,
    Term,
    Var,
    Xor,
)
from ifdns_dspy.logic.operations import (
    conjoin,
    conjuncts,
    disjoin,
    free_variables,
    map_atoms,
    negate,
    subformulas,
    substitute,
    subterms,
)
from ifdns_dspy.logic.outcome import SEMANTICS, FragmentError, Outcome, Situation, Step, Unmet
from ifdns_dspy.logic.parser import ParseError, parse, parse_question, parse_term
from ifdns_dspy.logic.theory import Theory, prove

if TYPE_CHECKING:
    from ifdns_dspy.logic.extension import Derived, extend


def __getattr__(name: str) -> Any:
    """Only the paper's method extends implications, so that part loads on first use."""
    if name not in ("Derived", "extend"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from ifdns_dspy.logic import extension

    return getattr(extension, name)


__all__ = [
    "SEMANTICS",
    "And",
    "Arith",
    "Atom",
    "Compare",
    "Conditional",
    "Const",
    "Date",
    "Derived",
    "Each",
    "ExactlyOne",
    "Exists",
    "ForAll",
    "Formula",
    "FragmentError",
    "Func",
    "Iff",
    "Implies",
    "Listing",
    "Member",
    "Not",
    "Num",
    "Or",
    "Outcome",
    "ParseError",
    "Situation",
    "Span",
    "Step",
    "Term",
    "Theory",
    "Unmet",
    "Var",
    "Xor",
    "conjoin",
    "conjuncts",
    "disjoin",
    "extend",
    "free_variables",
    "map_atoms",
    "negate",
    "parse",
    "parse_question",
    "parse_term",
    "prove",
    "subformulas",
    "substitute",
    "subterms",
]
