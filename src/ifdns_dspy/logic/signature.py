"""What a theory's declarations say about its types and words."""

from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property

from ifdns_dspy.logic.facts import Value
from ifdns_dspy.logic.items import Item, Type, Word
from ifdns_dspy.logic.outcome import FragmentError
from ifdns_dspy.logic.slips import did_you_mean
from ifdns_dspy.logic.sorts import DATE, NUMBER, THING

ANYTHING = ""  # the type of an individual that has no other
WHOLE = "whole"
UNBOUNDED = {ANYTHING: THING, NUMBER: NUMBER, WHOLE: NUMBER, DATE: DATE}  # the types that need no declaration

_OTHER_NAMES = {"int": WHOLE, "integer": WHOLE, "real": NUMBER, "float": NUMBER, "decimal": NUMBER, "money": NUMBER}


class Signature:
    """`types` holds the members of each type, or None where a case lists them. `words` go by symbol, as "age/1"."""

    def __init__(self, items: Iterable[Item]) -> None:
        self.types: dict[str, Sequence[Value] | None] = {}
        self.words: dict[str, Word] = {}
        self.inputs: set[str] = set()
        self.strict: dict[str, Word] = {}  # by name, those whose declaration says more than what they mean
        words = []
        for item in items:
            if isinstance(item, Type):
                self._add_type(item)
            elif isinstance(item, Word):
                words.append(item)
        for word in words:
            self._add_word(word)
        self.is_typed = bool(self.types) or any(word.result or word.types for word in self.strict.values())

    def _add_type(self, item: Type) -> None:
        if item.name in UNBOUNDED:
            raise FragmentError(f"{item.name} is a built-in type; choose another name", None, item, item.name)
        if self.types.setdefault(item.name, item.members) != item.members:
            raise FragmentError(f"the type {item.name} is declared twice, with other members", None, item, item.name)

    def _add_word(self, word: Word) -> None:
        for name in (word.result, *word.types):
            if name not in UNBOUNDED and name not in self.types:
                raise FragmentError(self.unknown_type(name), None, word, name)
        symbol = f"{word.name}/{len(word.parameters)}"
        first = self.words.setdefault(symbol, word)
        if word.is_input or word.result or word.types:
            if (first.result or first.types) and (first.result, first.types) != (word.result, word.types):
                raise FragmentError(f"{word.name} is declared twice, with other types", None, word, word.name)
            self.words[symbol] = self.strict[word.name] = word
        if word.is_input:
            self.inputs.add(word.name)

    def unknown_type(self, name: str) -> str:
        if name.lower() in ("bool", "boolean"):
            return f"there is no type {name}: a name that is true or false is declared without '->'"
        hint = did_you_mean(_OTHER_NAMES.get(name.lower(), name), [WHOLE, NUMBER, DATE, *self.types])
        return f"there is no type {name}{hint or f'; use whole, number or date, or declare it with @type {name}'}"

    def sort(self, type: str) -> str:
        if type in UNBOUNDED:
            return UNBOUNDED[type]
        members = self.types[type]
        return NUMBER if members and not isinstance(members[0], str) else THING

    def result(self, symbol: str) -> str:
        """The declared type of a function's value, if any."""
        return self.words[symbol].result if symbol in self.words else ANYTHING

    def parameter(self, symbol: str, place: int) -> str:
        """The declared type of an argument, if any."""
        word = self.words.get(symbol)
        return word.types[place] if word and word.types else ANYTHING

    @cached_property
    def members(self) -> set[str]:
        """The named members of all the types."""
        named = [members for name, members in self.types.items() if members and self.sort(name) == THING]
        return {str(member) for members in named for member in members}

    @cached_property
    def names(self) -> set[str]:
        return {word.name for word in self.words.values()}

    @cached_property
    def sorts(self) -> dict[Hashable, str]:
        """What `Sorts` can start from."""
        sorts: dict[Hashable, str] = {f"{member}/0": THING for member in self.members}
        sorts |= {("in", name): self.sort(name) for name in [*self.types, NUMBER, WHOLE, DATE]}
        for symbol, word in self.words.items():
            if word.result:
                sorts[symbol] = self.sort(word.result)
            if not word.parameters and (word.result or word.is_input):
                sorts["valued", symbol] = THING
            sorts |= {(symbol, place): self.sort(type) for place, type in enumerate(word.types) if type}
        return sorts
