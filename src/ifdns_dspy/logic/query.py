"""What is asked of a theory."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from ifdns_dspy.logic.formula import Formula, Term
from ifdns_dspy.logic.items import Entry

Mode = Literal["must", "could", "cannot", "need-not"]


class Modal(NamedTuple):
    """That `formula` must hold, could hold, cannot hold or need not hold."""

    mode: Mode
    formula: Formula


@dataclass(frozen=True)
class Query:
    """A `claim` to decide or a term to evaluate, or else `options` by letter, of which one has all its modals right.

    `given` are the facts that the question states. Those that it has `supposed` take the place of the facts that they
    contradict. `problems` say why the question could not be read.
    """

    claim: Formula | Term | None = None
    options: Mapping[str, tuple[Modal, ...]] = field(default_factory=dict)
    given: tuple[Entry, ...] = ()
    supposed: tuple[Entry, ...] = ()
    problems: tuple[str, ...] = ()
