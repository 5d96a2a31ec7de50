"""A rulebook: load it once and ask it many times."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import ifdns_dspy
from ifdns_dspy.checked.inputs import Inputs, with_numbers_left_open
from ifdns_dspy.checked.ruling import Ruling
from ifdns_dspy.checked.translation import Translation
from ifdns_dspy.documents.files import read_text, write_text
from ifdns_dspy.errors import InputError
from ifdns_dspy.logic import Formula, FragmentError, Outcome, ParseError, Term, Theory
from ifdns_dspy.logic.format import FORMAT, read_items, spell, write_items
from ifdns_dspy.logic.formula import TRUE
from ifdns_dspy.logic.items import Entry, Expectation, Item, Setting
from ifdns_dspy.logic.names import Name, names_in
from ifdns_dspy.logic.parser import as_formula, parse_question
from ifdns_dspy.logic.query import Query
from ifdns_dspy.rulebook.checks import Finding, check
from ifdns_dspy.rulebook.claims import Verification
from ifdns_dspy.rulebook.facts import Form
from ifdns_dspy.rulebook.slips import lacks, unknown_words

MAX_BYTES = 20_000_000

# dspy.Tool shows a model each method's docstring and argument types, and a model can only write text.
if TYPE_CHECKING:
    Asked = str | Formula | Term
    Given = Iterable[str | Formula]
else:
    Asked, Given = str, Sequence[str]


class Rulebook(Translation):
    """The `items` of a `.logic` file, in order. To change a rulebook, make a new one from changed items.

    >>> book = Rulebook.parse("∀x (Student(x) ∧ age(x) < 26 → Eligible(x))  # Students under 26 may apply.")
    >>> book.prove("Eligible(ann)", given=["Student(ann)"]).missing["true"]
    [['age(ann) < 26']]
    """

    def __init__(self, items: Iterable[Item], semantics: str | None = None, name: str = "the rulebook") -> None:
        """`semantics`, if given, takes the place of the items' own. `name` says in an error where they came from."""
        items = _numbered(_with_semantics(list(items), semantics) if semantics else items)
        settings = {item.name: item.value for item in items if isinstance(item, Setting)}
        super().__init__(items, settings.get("semantics", "classical"))
        self.name = name
        self.expectations = [item for item in self.items if isinstance(item, Expectation)]
        self.marked = [entry for entry in self.entries if entry.is_marked]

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
        """Translate plain text or Markdown, by the configured model or else the reader, and a compiled `program`.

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
        """Answer a question for a yes, a no or a value from the rules, with a proof. `given` holds the facts of the
        case in plain English. With "unknown" comes the `next_question`, and with no answer an `explanation`.
        """
        from ifdns_dspy.rulebook.asking import ask

        return ask(self, question, given, ifdns_dspy.CheckedIFDNS())

    def verify(self, draft: str, given: Sequence[str] = ()) -> Verification:
        """Check a drafted reply against the rules. Each of its claims gets a verdict, with the clauses behind it.
        `given` holds the facts of the case in plain English; nothing that the draft says is taken as a fact.
        """
        from ifdns_dspy.rulebook.verifying import verify

        return verify(self, draft, given, ifdns_dspy.CheckedIFDNS())

    def prove(
        self, claim: Asked, given: Given = (), facts: dict[str, Any] | None = None, assume: bool = True
    ) -> Ruling:
        """The verdict on the formula `claim`, or the value of a term, with a proof. The case is `given` as formulas,
        or as `facts` by the names of the inputs, and then `x` stands for it. With "unknown" comes the next question.
        """
        question, stated = read_question(claim, given)
        if facts is not None:
            question, stated = self._form.fill(facts, question, stated)
        ruling = self.rule(question, stated, assume)
        proved = [] if ruling.outcome.by_failure else [step.formula for step in ruling.outcome.proof]
        ruling.remarks = unknown_words(self, ruling.claim, stated, proved)
        return ruling

    def schema(self) -> dict[str, Any]:
        """The JSON Schema of the `facts` that `prove` takes."""
        return self._form.schema()

    @cached_property
    def _form(self) -> Form:
        return Form(self.inputs)

    @cached_property
    def inputs(self) -> Inputs:
        return Inputs(self.theory)

    def rule(self, claim: Formula | Term, given: Sequence[Formula], assume: bool = True) -> Ruling:
        try:
            return Ruling(self, claim, [Entry(fact) for fact in given], assume)
        except FragmentError as error:
            raise self._located(error) from error

    def extended(self, items: Sequence[Item], query: Query, objections: Sequence[str] = ()) -> Translation:
        """The rules with the facts of a case, which have no numbers here and must all have been read."""
        facts = [replace(item, numbers=()) if isinstance(item, Entry) else item for item in items]
        stated = [item for item in [*facts, *query.given, *query.supposed] if isinstance(item, Entry)]
        unread = [
            f"This was not understood: {each.text} ({'; '.join(each.reasons)})" for each in stated if each.is_open
        ]
        formulas = [entry.formula for entry in stated if entry.formula]
        linked = set(names_in(entry.formula for entry in stated if entry.formula and entry.assumed))
        names = [name for name in names_in([*formulas, *filter(None, [query.claim])]) if name not in linked]
        strange = [lacks(self, name) for name in names if name.kind != "constant" and not self.knows(name)]
        return _WithCase(self.theory, [*facts, *query.given], objections or unread, strange)

    def check(self, against: "Rulebook | None" = None) -> list[Finding]:
        """Faults in the rules, saved expectations that fail, and warnings, in order of line.

        `against` an older version, also a case for each outcome that has changed.
        """
        return check(self, against)

    def outcome(self, claim: Formula, given: list[Formula]) -> Outcome:
        try:
            return self.theory.prove(claim, given)
        except FragmentError as error:
            raise self._located(error) from error

    @cached_property
    def theory(self) -> Theory:
        try:
            return super().theory
        except FragmentError as error:
            raise self._located(error) from error

    @cached_property
    def names(self) -> dict[Name, int]:
        """Each name in the formulas, with the line of its first use."""
        lines: dict[Name, int] = {}
        for rule, formula in zip(self.theory.lines, self.theory.premises, strict=True):
            for name in names_in([formula]):
                lines.setdefault(name, rule.line)
        return lines

    def _located(self, error: FragmentError) -> InputError:
        if error.item is not None and error.item.line:
            return InputError(f"{self.name}, {error}")
        return InputError(f"{'the claim' if error.index is None else 'a given fact'}: {error.reason}")

    def knows(self, name: Name) -> bool:
        return name in self.names or (name.text, name.arity) in self.glosses

    def unknown_words(self, claim: Formula | Term, given: list[Formula], refuse: bool) -> list[str]:
        """Notes on the words that the rulebook lacks. With `refuse`, one that looks like a slip is an InputError."""
        return unknown_words(self, claim, given, [] if refuse else [TRUE])


class _WithCase(Translation):
    """A rulebook's theory, which is already loaded, and the `facts` of one case."""

    def __init__(self, rules: Theory, facts: list[Item], objections: Sequence[str], strange: Sequence[str]) -> None:
        super().__init__([*rules.items, *facts], rules.semantics, objections, strange)
        self._rules, self._facts = rules, facts

    @cached_property
    def theory(self) -> Theory:
        return with_numbers_left_open(self._rules.extended(self._facts) if self._facts else self._rules)


def read_question(claim: str | Formula | Term, given: Iterable[str | Formula]) -> tuple[Formula | Term, list[Formula]]:
    """A claim or a term, and its facts as formulas. An error says which of them is malformed."""
    role, facts = "the claim", []
    try:
        question = parse_question(claim) if isinstance(claim, str) else claim
        for number, fact in enumerate([given] if isinstance(given, str) else given, 1):
            role = f"given fact {number}"
            facts.append(as_formula(fact))
    except ParseError as error:
        raise InputError(f"{role}, {error}") from error
    return question, facts


def _with_semantics(items: list[Item], semantics: str) -> list[Item]:
    wanted = Setting("semantics", semantics)
    if wanted in items:
        return items
    return [Setting("format", FORMAT), wanted, *(item for item in items if not isinstance(item, Setting))]


def _numbered(items: Iterable[Item]) -> list[Item]:
    """`items`, each with the line on which it would be saved, and with its sentences numbered in the file's order."""
    numbered = []
    sentences: dict[object, int] = {}
    line = 1
    for item in items:
        places: dict[str, Any] = {"line": line}
        if isinstance(item, Entry) and not item.assumed:
            texts = [item.sentence or item.formula or item.draft, *item.also]
            places["numbers"] = tuple(sentences.setdefault(text, len(sentences) + 1) for text in texts)
        placed = replace(item, **places)
        object.__setattr__(placed, "spelling", item.spelling)
        numbered.append(placed)
        line += spell(placed).count("\n") + 1
    return numbered
