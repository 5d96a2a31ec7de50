"""Whom a row is about."""

from collections.abc import Sequence

from ifdns_dspy.checked.ruling import CASE
from ifdns_dspy.errors import InputError
from ifdns_dspy.logic import Atom, Const, Formula, Term, free_variables
from ifdns_dspy.logic.names import names_in
from ifdns_dspy.logic.typed.nodes import applications
from ifdns_dspy.rulebook.book import Rulebook
from ifdns_dspy.rulebook.tables.columns import ROW
from ifdns_dspy.rulebook.tables.names import Names, folded
from ifdns_dspy.rulebook.tables.quantities import CellError
from ifdns_dspy.rulebook.tables.reading import Read, Reader


class Subjects:
    """`in_claim` stands for the row in the claim. If it is a variable or a new name, each row is whomever its labels
    name, or else someone whom the rules do not name. Otherwise every row is that individual."""

    def __init__(self, book: Rulebook, claim: Formula | Term, given: Sequence[Formula], names: Names) -> None:
        self.in_claim, self._is_variable = _in_claim(book, claim)
        self._individuals = Names(_names(_first_arguments(book, [*book.inputs.formulas, *given])))
        signature = book.theory.signature
        known = [name for each in names.spellings.values() for name in each if name not in signature.members]
        for use in applications(claim):
            if use.args[:1] == (self.in_claim,) and (slot := book.inputs.slot(use)):
                known = list(map(str, signature.types.get(slot.types[0]) or known))
        self._names = Names(known)

    def of(self, read: Read, reader: Reader) -> list[str | None] | None:
        """The name of each row that has one in the rules or in its own formulas, or None if no row has."""
        if not self._is_variable:
            return None
        if self._individuals.spellings and "name" not in map(folded, read.labels):
            for title, cells in read.ignored.items():
                with reader.located(read.lines, title, cells):
                    self._refuse_names(cells)
        written = [facts for facts in read.facts.values() if facts.is_written]
        if not written and not self._names.spellings:
            return None
        subjects: list[str | None] = [None] * len(read.lines)
        for title, labels in read.labels.items():
            if not written and self._names.spellings.keys().isdisjoint(map(folded, labels)):
                continue
            for row, label in enumerate(labels):
                formulas = [formula for facts in written for formula in facts.meanings[facts.keys[row]]]
                if formulas or folded(label) in self._names.spellings:
                    with reader.located(read.lines[row : row + 1], title, [label]):
                        subjects[row] = self._named(label, formulas, subjects[row])
        return subjects

    def _refuse_names(self, cells: Sequence[object]) -> None:
        for cell in dict.fromkeys(cells):
            if isinstance(cell, str) and folded(cell) in self._individuals.spellings:
                advice = "call the column 'name' if it says whom the row is about, and otherwise take it out"
                raise CellError(cell, f"the rules mention {cell.strip()}; {advice}")

    def _named(self, label: str, formulas: list[Formula], earlier: str | None) -> str | None:
        own = Names(name.text for name in names_in(formulas) if name.kind == "constant")
        name = own.find(label) or self._names.find(label)
        if name and earlier and name != earlier:
            raise InputError(f"the row could be about {earlier} or {name}")
        return name or earlier

    def individual(self, name: str | None) -> Const:
        if not self._is_variable:
            return self.in_claim
        return Const(name) if name else CASE


def _in_claim(book: Rulebook, claim: Formula | Term) -> tuple[Const, bool]:
    """What stands for the row, and whether it is a variable or a new name."""
    names = [name for name in names_in([claim]) if name.kind == "constant" and (name.text, 0) not in book.inputs.slots]
    variables = [name.text for name in names if free_variables(Atom("", (Const(name.text),)))]
    members = book.theory.signature.members
    choices = variables or [name.text for name in names if name not in book.names and name.text not in members]
    if len(choices) > 1:
        raise InputError(f"the claim could be about {' or '.join(choices)}; write x for the individual in each row")
    if choices:
        return Const(choices[0]), True
    in_rules = _first_arguments(book, book.inputs.formulas)
    named = _names(_first_arguments(book, [claim]) or (in_rules if len(in_rules) == 1 else []))
    return (Const(named[0]), False) if named else (ROW, True)


def _first_arguments(book: Rulebook, formulas: Sequence[Formula | Term]) -> list[Term]:
    """Those that have no type, and so are individuals such as a row is about."""
    uses = [use for formula in formulas for use in applications(formula) if use.args]
    firsts = [use.args[0] for use in uses if (slot := book.inputs.slot(use)) is None or not slot.types[0]]
    return [first for first in dict.fromkeys(firsts) if not book.inputs.slot(first)]


def _names(terms: list[Term]) -> list[str]:
    return [term.name for term in terms if isinstance(term, Const)]
