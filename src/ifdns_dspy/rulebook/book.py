"""A rulebook: load it once and ask it many times."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Self

import ifdns_dspy
from ifdns_dspy.checked.ruling import Ruling
from ifdns_dspy.documents.files import read_text, write_text
from ifdns_dspy.english.glosses import Wordings
from ifdns_dspy.english.names import look_alike, nearest
from ifdns_dspy.english.wording import Glosses
from ifdns_dspy.errors import InputError
from ifdns_dspy.logic import Formula, FragmentError, Outcome, ParseError, Theory
from ifdns_dspy.logic.backward import Conclusions
from ifdns_dspy.logic.format import FORMAT, read_items, spell, write_items
from ifdns_dspy.logic.items import Entry, Expectation, Item, Setting, Word
from ifdns_dspy.logic.names import Name, names_in
from ifdns_dspy.logic.parser import as_formula
from ifdns_dspy.rulebook.checks import Finding, check
from ifdns_dspy.rulebook.doubts import OpenLines

MAX_BYTES = 20_000_000


class Rulebook:
    """The `items` of a `.logic` file, in order. To change a rulebook, make a new one from changed items.

    >>> book = Rulebook.parse("∀x (Student(x) ∧ age(x) < 26 → Eligible(x))  # Students under 26 may apply.")
    >>> book.prove("Eligible(ann)", given=["Student(ann)"]).missing["true"]
    [['age(ann) < 26']]
    """

    def __init__(self, items: Iterable[Item], semantics: str | None = None, name: str = "the rulebook") -> None:
        """`semantics`, if given, takes the place of the items' own. `name` says in an error where they came from."""
        self.items = _numbered(_with_semantics(list(items), semantics) if semantics else items)
        self.name = name
        settings = {item.name: item.value for item in self.items if isinstance(item, Setting)}
        self.semantics = settings.get("semantics", "classical")
        self.entries = [item for item in self.items if isinstance(item, Entry)]
        self.words = [item for item in self.items if isinstance(item, Word)]
        self.expectations = [item for item in self.items if isinstance(item, Expectation)]
        self.rules = [entry for entry in self.entries if entry.formula is not None]  # the premises of `theory`

    @classmethod
    def parse(cls, text: str, name: str = "the rulebook") -> Self:
        """The rulebook in the text of a `.logic` file."""
        return cls(read_items(text, name), name=name)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        return cls.parse(read_text(path, MAX_BYTES), str(path))

    @staticmethod
    def from_text(
        text: str,
        semantics: str | None = None,
        previous: "Rulebook | None" = None,
        program: "ifdns_dspy.CheckedIFDNS | None" = None,
    ) -> "Rulebook":
        """Translate plain text or Markdown with the configured model, and with a compiled `program` if there is one.

        Given the `previous` rulebook of this text, only what changed is translated, and the user's edits are kept.
        """
        from ifdns_dspy.rulebook.formalizing import formalize

        return formalize(text, previous or Rulebook([]), semantics, program or ifdns_dspy.CheckedIFDNS()).book

    def save(self, path: str | Path) -> None:
        """Write the file atomically. Lines that were read and not changed keep their spelling."""
        write_text(path, str(self))

    def __str__(self) -> str:
        return write_items(self.items)

    def under(self, semantics: str) -> Self:
        """The same lines, to be asked under another semantics."""
        book = type(self)(self.items, name=self.name)
        book.semantics = semantics
        return book

    # dspy.Tool reads this docstring and evaluates these annotations, so the last one is a name that loads on use.
    def ask(self, question: str, given: Sequence[str] = ()) -> "ifdns_dspy.Result":
        """Answer a yes/no question from the rules, with a proof. `given` holds the facts of the case, each a plain
        English sentence that names whom it is about. With no answer, or "unknown", `explanation` says what is lacking.
        """
        from ifdns_dspy.rulebook.asking import ask

        return ask(self, question, given, ifdns_dspy.CheckedIFDNS())

    def prove(self, claim: str | Formula, given: Iterable[str | Formula] = ()) -> Ruling:
        """The verdict on the formula `claim`, with the facts of a case as `given`. No model is used.

        A word that the rulebook does not know is named in the notes. If it looks like a slip for a known one and the
        verdict could turn on it, that is an InputError.
        """
        question, facts = read_question(claim, given)
        outcome = self.outcome(question, facts)
        is_proved = bool(outcome.proof) and not outcome.by_failure
        return Ruling(self, question, facts, outcome, self.unknown_words(question, facts, refuse=not is_proved))

    def check(self) -> list[Finding]:
        """Faults in the rules, saved expectations that fail, and warnings, in order of line."""
        return check(self)

    def outcome(self, claim: Formula, given: list[Formula]) -> Outcome:
        try:
            return self.theory.prove(claim, given)
        except FragmentError as error:
            raise self._located(error) from error

    @cached_property
    def theory(self) -> Theory:
        try:
            return Theory([rule.formula for rule in self.rules if rule.formula], self.semantics)
        except FragmentError as error:
            raise self._located(error) from error

    @cached_property
    def sentences(self) -> dict[str, int]:
        """The number of each sentence, counting from 1 in the order of the file."""
        texts = [text for entry in self.entries for text in (entry.sentence or entry.text, *entry.also)]
        return {text: number for number, text in enumerate(dict.fromkeys(texts), 1)}

    @cached_property
    def sources(self) -> list[list[tuple[int, str]]]:
        """For each of `rules`, the number and text of its sentences."""
        return [
            [(self.sentences[rule.sentence or rule.text], rule.sentence)]
            + [(self.sentences[text], text) for text in rule.also]
            for rule in self.rules
        ]

    @cached_property
    def names(self) -> dict[Name, int]:
        """Each name in the formulas, with the line of its first use."""
        lines: dict[Name, int] = {}
        for rule, formula in zip(self.rules, self.theory.premises, strict=True):
            for name in names_in([formula]):
                lines.setdefault(name, rule.line)
        return lines

    @cached_property
    def glosses(self) -> Glosses:
        """The first gloss of each name."""
        return {(word.name, len(word.parameters)): (word.parameters, word.meaning) for word in reversed(self.words)}

    @cached_property
    def wordings(self) -> Wordings:
        return Wordings(self.names, self.words)

    @cached_property
    def open_lines(self) -> OpenLines:
        return OpenLines(self.entries, self.words)

    @cached_property
    def conclusions(self) -> Conclusions:
        semantics = self.semantics
        return Conclusions(self.theory.premises, semantics == "closed-world", reversible=semantics == "classical")

    def _located(self, error: FragmentError) -> InputError:
        if error.index is None:
            return InputError(f"the claim: {error.reason}")
        if error.index >= len(self.rules):
            return InputError(f"a given fact: {error.reason}")
        return InputError(f"{self.name}, line {self.rules[error.index].line}: {error.reason}")

    def knows(self, name: Name) -> bool:
        return name in self.names or (name.text, name.arity) in self.glosses

    def unknown_words(self, claim: Formula, given: list[Formula], refuse: bool) -> list[str]:
        """Notes on the words that the rulebook lacks. With `refuse`, one that looks like a slip is an InputError."""
        brought = names_in(given)
        notes = []
        for name in dict.fromkeys([*names_in([claim]), *brought]):
            if self.knows(name):
                continue
            if name.kind == "constant":
                others = [] if name in brought else [*brought, *self.names]
                if meant := [other for other in others if other.kind == "constant" and look_alike(name, other)]:
                    notes.append(f"Nothing mentions {name}; did you mean {meant[0]}?")
                continue
            known = [other for other in self.names if other.kind != "constant"]
            if refuse and (meant := [other for other in known if look_alike(name, other)]):
                raise InputError(f"{self.name} does not know {name}; did you mean {' or '.join(map(str, meant))}?")
            nearby = ", ".join(map(str, nearest(name.text, known))) or "none"
            notes.append(f"The rulebook does not know {name}. The nearest known words: {nearby}.")
        return notes


def read_question(claim: str | Formula, given: Iterable[str | Formula]) -> tuple[Formula, list[Formula]]:
    """A claim and its facts as formulas. An error says which of them is malformed."""
    formulas = []
    for number, formula in enumerate([claim, *([given] if isinstance(given, str) else given)]):
        try:
            formulas.append(as_formula(formula))
        except ParseError as error:
            raise InputError(f"{f'given fact {number}' if number else 'the claim'}, {error}") from error
    return formulas[0], formulas[1:]


def _with_semantics(items: list[Item], semantics: str) -> list[Item]:
    wanted = Setting("semantics", semantics)
    if wanted in items:
        return items
    return [Setting("format", FORMAT), wanted, *(item for item in items if not isinstance(item, Setting))]


def _numbered(items: Iterable[Item]) -> list[Item]:
    """`items`, each with the line on which it would be saved."""
    numbered = []
    line = 1
    for item in items:
        if item.line != line:
            spelling = item.spelling
            item = replace(item, line=line)
            object.__setattr__(item, "spelling", spelling)
        numbered.append(item)
        line += spell(item).count("\n") + 1
    return numbered
