"""The facts of one case as an application holds them: JSON by the names of the inputs."""

import json
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from typing import Any

from ifdns_dspy.checked.inputs import ANY_NAME, TRUTH, Inputs, Slot
from ifdns_dspy.checked.ruling import CASE
from ifdns_dspy.english.names import plain_key
from ifdns_dspy.errors import InputError
from ifdns_dspy.logic import Atom, Compare, Const, Formula, Listing, Term, substitute
from ifdns_dspy.logic.facts import value_term
from ifdns_dspy.logic.names import names_in
from ifdns_dspy.logic.operations import signed
from ifdns_dspy.logic.slips import did_you_mean
from ifdns_dspy.logic.typed.nodes import applications
from ifdns_dspy.rulebook.values import read_value, shown, value_schema

MAX_BYTES = 1_000_000

_X = Const("x")
_NAME = "name"


class Form:
    """What a case can state. An input whose first argument has no type is about the case itself, one that takes a
    member of a listed type goes in that member's object, and any other argument is a key of its own."""

    def __init__(self, inputs: Inputs) -> None:
        self.inputs = inputs
        self.types = inputs.theory.signature.types
        self.lists = [name for name in self.types if inputs.is_listed(name)]
        self.slots = [slot for slot in inputs.slots.values() if slot.name not in self.lists]

    def schema(self) -> dict[str, Any]:
        whole = self._object_schema(None)
        for type in self.lists:
            whole["properties"][type] = {"type": "array", "items": self._object_schema(type)}
        return {"$schema": "https://json-schema.org/draft/2020-12/schema", **whole}

    def _object_schema(self, type: str | None) -> dict[str, Any]:
        properties = {}
        for slot in self.slots:
            if slot.name in self.inputs and self._list_of(slot) == type:
                schema = value_schema(slot, self.types)
                for kind in reversed([slot.types[place] for place in self._open_places(slot, type)]):
                    members = self.types.get(kind)
                    keys = {"propertyNames": {"enum": list(map(str, members))}} if members else {}
                    schema = {"type": "object", "additionalProperties": schema, **keys}
                about = ", in ".join(filter(None, [slot.meaning, slot.unit]))
                properties[slot.name] = schema | ({"description": about} if about else {})
        is_closed = bool(self.inputs.theory.signature.inputs)
        naming = {} if _NAME in properties else {"patternProperties": {f"^{_NAME}$": {"type": "string"}}}
        return {"type": "object", "properties": properties, **naming, "additionalProperties": not is_closed}

    def _list_of(self, slot: Slot) -> str | None:
        return next((type for type in slot.types if type in self.lists), None)

    def _open_places(self, slot: Slot, type: str | None) -> list[int]:
        """The arguments that neither the case nor a member of the listed `type` fills."""
        filled = [slot.types.index(type)] if type in slot.types else []
        filled += [0] if slot.types[:1] == ("",) else []
        return [place for place in range(len(slot.types)) if place not in filled]

    def fill(
        self, facts: Mapping[str, Any], claim: Formula | Term, given: Sequence[Formula]
    ) -> tuple[Formula | Term, list[Formula]]:
        """The claim and all the facts as formulas, with the case in the place of x."""
        if not isinstance(facts, Mapping):
            raise InputError(f"the facts must be an object with a value for each input, not {shown(facts)}")
        case = self._case(facts, claim)
        stated = self.about(case, facts)
        named = {} if ("x", 0) in self.inputs.slots else {_X: case}
        return substitute(claim, named), [*stated, *(substitute(fact, named) for fact in given)]  # type: ignore[arg-type]

    def about(self, case: Const, facts: Mapping[str, Any]) -> list[Formula]:
        return list(self._read_object(facts, case, None, ""))

    def _case(self, facts: Mapping[str, Any], claim: Formula | Term) -> Const:
        """Whom the facts are about: the claim's subject, the `name` that they give, or the rules' one individual."""
        subjects = self._subjects([claim])
        if subjects and subjects[0] != _X and _X not in subjects:
            return subjects[0]
        if name := self._own_name(facts, ""):
            known = (each.text for each in names_in(self.inputs.formulas) if each.kind == "constant")
            return Const(next((each for each in known if plain_key(each) == plain_key(name)), name))
        in_rules = self._subjects(self.inputs.formulas, or_variables=True)
        return in_rules[0] if len(in_rules) == 1 and isinstance(in_rules[0], Const) else CASE

    def _subjects(self, formulas: Sequence[Formula | Term], or_variables: bool = False) -> list[Any]:
        uses = [use for formula in formulas for use in applications(formula) if use.args]
        firsts = [use.args[0] for use in uses if (slot := self.inputs.slot(use)) and not slot.types[0]]
        return [first for first in dict.fromkeys(firsts) if or_variables or isinstance(first, Const)]

    def _own_name(self, facts: Mapping[str, Any], path: str) -> str:
        name = None if self._matching(_NAME) else facts.get(_NAME)
        if name is not None and not (isinstance(name, str) and name.strip()):
            raise InputError(f"the fact {path}{_NAME}: expected a name, found {shown(name)}")
        return name or ""

    def _matching(self, key: str) -> list[Slot]:
        exact = [slot for slot in self.slots if slot.name == key]
        return exact or [slot for slot in self.slots if plain_key(slot.name) == plain_key(key)]

    def _read_object(
        self, facts: Mapping[str, Any], case: Const, member: tuple[str, Const] | None, path: str
    ) -> Iterator[Formula]:
        """The facts of the case, or of one `member` of a listed type."""
        for key, value in facts.items():
            key = str(key)
            slots = self._matching(key)
            lists = [type for type in self.lists if type == key or (not slots and plain_key(type) == plain_key(key))]
            if lists and not member:
                yield from () if value is None else self._read_list(lists[0], value, case)
            elif slots or key != _NAME:
                slot = self._slot(key, slots, member and member[0], path)
                args: list[Term | None] = [None] * len(slot.types)
                if slot.types[:1] == ("",):
                    args[0] = case
                if member:
                    args[slot.types.index(member[0]) if member[0] in slot.types else 0] = member[1]
                yield from self._read(slot, args, value, path + key)

    def _slot(self, key: str, slots: list[Slot], type: str | None, path: str) -> Slot:
        if not slots:
            known = [*(slot.name for slot in self.slots if slot.name in self.inputs), *self.lists]
            hint = did_you_mean(key, known) or f"; the inputs are {', '.join(known[:30]) or 'none'}"
            raise InputError(f"the fact {path}{key}: the rulebook has no such input{hint}")
        if len(slots) > 1:
            raise InputError(f"the fact {path}{key} could be {' or '.join(map(_spelt, slots))}; give it as a formula")
        (slot,) = slots
        if self.inputs.theory.signature.inputs and slot.name not in self.inputs:
            raise InputError(f"the fact {path}{key}: {slot.name} is not an @input, so a case cannot state it")
        home = self._list_of(slot)
        if home and home != type:
            raise InputError(f"the fact {path}{key} belongs in each object of the list under {home}")
        if type and not home and slot.types[:1] != ("",):
            raise InputError(f"the fact {path}{key} is not about one {type}; move it out of the list")
        return slot

    def _read_list(self, type: str, members: Any, case: Const) -> Iterator[Formula]:
        if not isinstance(members, list | tuple) or not all(isinstance(each, Mapping) for each in members):
            raise InputError(f"the fact {type}: expected a list with an object for each one, found {shown(members)}")
        paths = [f"{type}[{place}]." for place in range(len(members))]
        names = [self._own_name(each, path) for each, path in zip(members, paths, strict=True)]
        names = [name or f"{type.lower()}{number}" for number, name in enumerate(names, 1)]
        yield Listing(type, tuple(names))
        for name, member, path in zip(names, members, paths, strict=True):
            yield from self._read_object(member, case, (type, Const(name)), path)

    def _read(self, slot: Slot, args: list[Term | None], value: Any, path: str) -> Iterator[Formula]:
        if value is None:
            return
        if None not in args:
            about = slot.of(*filter(None, args))
            read = _located(path, slot, value, self.types)
            yield signed(about, read) if isinstance(about, Atom) else Compare("=", about, value_term(read))
            return
        if not isinstance(value, Mapping):
            example = '{"…": true}' if slot.result == TRUTH else '{"…": value}'
            raise InputError(f"the fact {path}: {_spelt(slot)} takes an object such as {example}, not {shown(value)}")
        place = args.index(None)
        argument = Slot(slot.name, (), slot.types[place] or ANY_NAME)
        for key, inner in value.items():
            filled = [*args[:place], value_term(_located(path, argument, key, self.types)), *args[place + 1 :]]
            yield from self._read(slot, filled, inner, f"{path}.{key}")


def _located(path: str, slot: Slot, value: Any, types: Mapping[str, Any]) -> Any:
    try:
        return read_value(slot, value, types)
    except InputError as error:
        raise InputError(f"the fact {path}: {error}") from error


def _spelt(slot: Slot) -> str:
    return str(Atom(slot.name, tuple(Const(type or "x") for type in slot.types)))


def read_facts(text: str, name: str) -> dict[str, Any]:
    """The facts in the JSON `text`, with each number exactly as it is written."""

    def once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        facts: dict[str, Any] = {}
        for key, value in pairs:
            if facts.setdefault(key, value) is not value:
                raise InputError(f"{name} gives {key} twice")
        return facts

    try:
        facts = json.loads(text, parse_float=Decimal, parse_int=Decimal, object_pairs_hook=once_each)
    except (json.JSONDecodeError, RecursionError, ArithmeticError) as error:
        raise InputError(f"{name} is not valid JSON: {error}") from error
    if not isinstance(facts, dict):
        raise InputError(f"{name} must hold one object, with a value for each input; for many cases, use --cases")
    return facts
