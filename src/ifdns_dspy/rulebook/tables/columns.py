"""What each column of a table states about the case in a row."""

import json
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import Any, Literal, NamedTuple

from ifdns_dspy.checked.inputs import ANY_NAME, TRUTH, Inputs, Slot
from ifdns_dspy.english.names import look_alike, plain_key
from ifdns_dspy.errors import InputError
from ifdns_dspy.logic import Atom, Compare, Const, ForAll, Formula, Not, Num, Term, Theory, Var, parse, substitute
from ifdns_dspy.logic.facts import value_term
from ifdns_dspy.logic.format import read_formulas
from ifdns_dspy.logic.formula import TRUE
from ifdns_dspy.logic.names import Name, names_in
from ifdns_dspy.logic.operations import children, signed
from ifdns_dspy.logic.sorts import NUMBER, THING
from ifdns_dspy.logic.typed.nodes import applications
from ifdns_dspy.rulebook.book import Rulebook
from ifdns_dspy.rulebook.facts import Form
from ifdns_dspy.rulebook.tables.names import Names, folded, listed_parts
from ifdns_dspy.rulebook.tables.quantities import Quantities, Quantity
from ifdns_dspy.rulebook.tables.sources import Nested
from ifdns_dspy.rulebook.tables.spellings import EMPTY, TRUTHS, read_truth
from ifdns_dspy.rulebook.values import read_value

ROW = Const("x")

_LABELS = {"id", "case", "caseid", "name"}
_GIVEN = {"given", "fact"}
_NOTHING = {"no", "none", "false", "nothing", "nobody", "nil"}
_REMARK = re.compile(r"(.*?)\s*(?:[(\[]([^()]*)[)\]])?", re.DOTALL)


class Column(NamedTuple):
    """A column of "facts" or "formulas" can `read` a cell. One of a "quantity" has its `quantities`."""

    kind: Literal["label", "facts", "formulas", "quantity", "ignored"]
    read: Callable[[Any], list[Formula]] = lambda cell: []
    quantities: Quantities | None = None
    why_ignored: str = ""


def stated(slot: Slot, value: Quantity | str) -> Formula:
    """That the row has this value."""
    about: Any = slot.of(*[ROW] * len(slot.types))
    return Compare("=", about, value_term(Fraction(value) if isinstance(value, Decimal) else value))


class Columns:
    """The meanings of titles, for one rulebook and the claim and facts that are `asked` of every row."""

    def __init__(self, book: Rulebook, asked: Sequence[Formula | Term]) -> None:
        self._book = book
        self._types = book.theory.signature.types
        self._slots: dict[str, list[Slot]] = {}
        slots = dict(book.inputs.slots)
        formulas = [each for each in asked if isinstance(each, Formula)]
        if any(name.kind != "constant" and not book.knows(name) for name in names_in(formulas)):
            slots = _slots_of(formulas) | slots
        for slot in slots.values():
            self._slots.setdefault(_key(slot.name), []).append(slot)
        constants = [name.text for name in [*book.names, *names_in(asked)] if name.kind == "constant"]
        self.names = Names(name for name in constants if (name, 0) not in slots and name != ROW.name)

    def is_known(self, title: str) -> bool:
        key = _key(_parts(title)[0])
        return key in self._slots or key in _GIVEN | _LABELS or bool(self._formula(title) or self._list(key))

    def column(self, title: str, separator: str) -> Column:
        bare, remark = _parts(title)
        key = _key(bare)
        slots = self._slots.get(key, [])
        slots = [slot for slot in slots if slot.name == bare] or slots
        slots = [slot for slot in slots if folded(slot.name) == folded(bare)] or slots
        if (formula := self._formula(title)) is not None:
            kind = "facts" if isinstance(formula, Atom) and not any(map(children, formula.args)) else "formulas"
            return Column(kind, _each(lambda cell: [signed(formula, read_truth(cell))]))
        if type := self._list(key):
            return Column("formulas", lambda cell: self._nested(type, cell))
        if len(slots) > 1:
            raise InputError(f"it could be {' or '.join(map(_spelt, slots))}")
        if slots:
            return self._input(slots[0], "" if re.fullmatch(r"x(, ?y)?", remark) else remark, separator)
        if key in _LABELS:
            return Column("label")
        if key in _GIVEN:
            return Column("formulas", _each(read_formulas))
        for slot in (slot for slots in self._slots.values() for slot in slots):
            if bare and look_alike(Name("predicate", bare), Name("predicate", slot.name)):
                raise InputError(f"the rulebook does not know it; did you mean {slot.name}?")
        return Column("ignored", why_ignored="is not a word of the rulebook")

    def _list(self, key: str) -> str | None:
        return next((type for type in self._types if self._book.inputs.is_listed(type) and _key(type) == key), None)

    def _formula(self, title: str) -> Formula | None:
        """A title such as `Owns(x, car)`. In `age(x)` and `Student (y/n)`, the brackets hold a remark."""
        if "(" in title:
            with suppress(InputError):
                formula = parse(title)
                names = names_in([formula])
                is_known = all(self._book.knows(name) or name.kind == "constant" for name in names)
                is_remark = isinstance(formula, Atom) and " (" in title and ROW not in formula.args
                if is_known and not is_remark and not self._book.theory.is_term(formula):
                    return formula
        return None

    def _input(self, slot: Slot, remark: str, separator: str) -> Column:
        if self._book.theory.signature.inputs and slot.name not in self._book.inputs:
            return Column("ignored", why_ignored="is not an @input")
        places = len(slot.types)
        if places > 2 or (places == 2 and slot.result != TRUTH):
            return Column("formulas", lambda cell: self._nested(slot.name, cell))
        if places == 2:
            return self._relation(slot, remark, separator)
        if self._is_quantity(slot.result):
            return Column("quantity", quantities=self._quantities(slot, remark, separator))
        if slot.result == TRUTH:
            _refuse_remark(remark, all(part.lower() in TRUTHS for part in listed_parts(remark)))
            atom: Any = slot.of(*[ROW] * places)
            return Column("facts", _each(lambda cell: [signed(atom, read_truth(cell))]))
        _refuse_remark(remark, all(map(self._names_for(slot).find, listed_parts(remark))))
        return Column("facts", _each(lambda cell: [stated(slot, self._name(slot, cell))], self._names_for(slot)))

    def _is_quantity(self, type: str) -> bool:
        return type not in (TRUTH, ANY_NAME) and self._book.theory.signature.sort(type) != THING

    def _quantities(self, slot: Slot, remark: str, separator: str) -> Quantities:
        users = (rule for rule in self._book.rules if rule.formula and rule.sentence)
        texts = [
            rule.text for rule in users if any(name.text == slot.name for name in names_in([rule.formula or TRUE]))
        ]
        return Quantities(slot, self._types, remark, " ".join(texts), separator)

    def _relation(self, slot: Slot, remark: str, separator: str) -> Column:
        """A two-place predicate, whose cells hold its second argument, or several of them, or "none"."""
        sort = self._sorts.sort((f"{slot.name}/2", 1))
        second = slot._replace(result=slot.types[1] or (ANY_NAME if sort == THING else sort))
        uses = [use for formula in self._book.inputs.formulas for use in applications(formula) if use.name == slot.name]
        quantities = None
        if self._is_quantity(second.result):
            quantities = self._quantities(second, remark, separator)
        elif any(isinstance(arg, Num) for use in uses for arg in use.args[1:]):
            quantities = self._quantities(second._replace(result=NUMBER), remark, separator)
        names = self._names_for(second)
        _refuse_remark(remark, quantities is not None)

        def values(cell: str) -> list[Any]:
            if quantities and not names.find(cell):
                value = quantities.read([cell])[cell]
                return [Fraction(value) if isinstance(value, Decimal) else value]
            if not names.find(cell) and len(parts := listed_parts(cell)) > 1:
                is_plainly_a_list = self._types.get(second.result) and " or " not in cell.lower()
                if not is_plainly_a_list and parts != [part.strip() for part in cell.split(";")]:
                    raise InputError(f"{cell[:40]!r} could be one name or several; put ; between several")
                return [self._name(second, part) for part in parts]
            return [self._name(second, cell)]

        def read(cell: str) -> list[Formula]:
            if cell.lower() in _NOTHING and not names.find(cell):
                return [ForAll("y", Not(Atom(slot.name, (ROW, Var("y")))))]
            return [Atom(slot.name, (ROW, value_term(value))) for value in values(cell)]

        texts = _each(read, names)
        return Column("facts", lambda cell: self._nested(slot.name, cell) if type(cell) is Nested else texts(cell))

    @cached_property
    def _sorts(self) -> Any:
        return self._book.theory.case(TRUE, []).sorts

    def _names_for(self, slot: Slot) -> Names:
        members = self._types.get(slot.result)
        return Names(map(str, members)) if members and not self._is_quantity(slot.result) else self.names

    def _name(self, slot: Slot, cell: str) -> str:
        names = self._names_for(slot)
        if name := names.find(cell):
            return name
        read_value(slot, cell, self._types)
        if (cell.lower() in TRUTHS and len(cell) > 1) or cell.lower() in _NOTHING | {"✓"} or cell.startswith("#"):
            raise InputError(f"{_spelt(slot)} takes a name, and {cell[:40]!r} is not one")
        if any(map(names.find, listed_parts(cell))) or any(map(names.find, re.split(r"\s*[()?*]\s*", cell))):
            raise InputError(f"{cell[:40]!r} holds a name that the rules know, and more; write one name")
        names.refuse_slip(cell)
        return folded(cell)

    def _nested(self, key: str, cell: Any) -> list[Formula]:
        """A list or an object, as it would stand among the JSON facts of one case."""
        if isinstance(cell, str) and cell.strip().lower() in EMPTY:
            return []
        try:
            value = cell if isinstance(cell, tuple) else json.loads(cell, parse_float=Decimal)
        except (ValueError, RecursionError) as error:
            raise InputError(f"{key} takes a list or an object in JSON, or use a formula as the title") from error
        return Form(self._book.inputs).about(ROW, {key: value})


def _each(read: Callable[[str], list[Formula]], names: Names | None = None) -> Callable[[Any], list[Formula]]:
    """A reader of a cell that may be empty, or a JSON list. One of `names`, such as NA, does not count as empty."""

    def read_all(cell: Any) -> list[Formula]:
        if type(cell) is Nested:
            raise InputError("expected a plain value or a list of them, found a nested one")
        texts = [text.strip() for text in (cell if isinstance(cell, tuple) else [cell])]
        filled = [text for text in texts if text.lower() not in EMPTY or (names and names.find(text))]
        return [fact for text in filled for fact in read(text)]

    return read_all


def _refuse_remark(remark: str, is_understood: bool) -> None:
    if remark and not is_understood:
        raise InputError(f"({remark}) may change what its cells mean; take it out of the title")


def _parts(title: str) -> tuple[str, str]:
    """A title, and what it has in brackets at its end."""
    parts = _REMARK.fullmatch(title)
    return (parts[1], (parts[2] or "").strip()) if parts else (title, "")


def _key(text: str) -> str:
    return folded(plain_key(text))


def _spelt(slot: Slot) -> str:
    return str(Name("function", slot.name, len(slot.types)))


def _slots_of(formulas: list[Formula]) -> dict[tuple[str, int], Slot]:
    """The words of a claim such as `age(x) > 40`, which the rulebook need not know."""
    with suppress(InputError):
        closed = [ForAll("x", substitute(formula, {ROW: Var("x")})) for formula in formulas]
        return Inputs(Theory(closed)).slots
    return {}
