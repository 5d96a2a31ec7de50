"""The lines of the rule language that a text was read as. A text and a rulebook are both asked through this."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property

from ifdns_dspy.checked.inputs import with_numbers_left_open
from ifdns_dspy.english.concerns import Concerns
from ifdns_dspy.english.wording import Glosses
from ifdns_dspy.logic import Atom, Compare, Const, Formula, Func, Not, Theory, conjuncts
from ifdns_dspy.logic.backward import Conclusions
from ifdns_dspy.logic.format import spell
from ifdns_dspy.logic.items import Entry, Item, Only, Type, Unreviewed, Word
from ifdns_dspy.logic.names import names_in
from ifdns_dspy.logic.operations import children
from ifdns_dspy.logic.query import Query
from ifdns_dspy.logic.tokens import BUILT_IN

MADE_UP_LABEL = "sentence-"  # Opens the label of a rule that needs one, where the document gives it none.


class Translation:
    """`objections` keep any verdict on these lines from being called proved. `strange_words` are notes on names in
    the question that the rules lack, which keep a verdict that rests on an absence from being so."""

    def __init__(
        self,
        items: Iterable[Item] = (),
        semantics: str = "classical",
        objections: Sequence[str] = (),
        strange_words: Sequence[str] = (),
    ) -> None:
        self.items = list(items)
        self.semantics = semantics
        self.objections = objections
        self.strange_words = strange_words
        self.entries = [item for item in self.items if isinstance(item, Entry)]
        self.words = [item for item in self.items if isinstance(item, Word)]
        self.rules = [entry for entry in self.entries if entry.formula is not None]

    def extended(self, items: Sequence[Item], query: Query, objections: Sequence[str] = ()) -> "Translation":
        """These lines, then `items`, then the facts that the question states."""
        return Translation([*self.items, *items, *query.given], self.semantics, objections)

    def with_items(self, items: Iterable[Item]) -> "Translation":
        return Translation(items, self.semantics, self.objections, self.strange_words)

    def shown_for_a_case(self) -> list[str]:
        """The names, and the formulas too: a gloss seldom tells all of how the rules use its name."""
        overridden = {label for rule in self.rules for label in rule.overrides}
        shown = self.vocabulary()
        for rule in self.rules:
            label = f" {rule.label}" if rule.label in overridden else ""
            exception = f" overrides {', '.join(rule.overrides)}" if rule.overrides else ""
            shown.append(f"rule{label}{exception}: {rule.formula}")
        return shown

    def vocabulary(self) -> list[str]:
        """The declarations, and a bare one for each other name, as a model is shown them."""
        declared = [spell(replace(item)) for item in self.items if isinstance(item, Type | Word)]
        used = names_in(rule.formula for rule in self.rules if rule.formula)
        own = [name for name in used if name.kind != "constant" and name.text not in BUILT_IN]
        return [*declared, *(f"@word {name}" for name in own if (name.text, name.arity) not in self.glosses)]

    @cached_property
    def theory(self) -> Theory:
        return with_numbers_left_open(Theory(self.items, self.semantics))

    @cached_property
    def concerns(self) -> Concerns:
        is_reviewed = not any(isinstance(item, Unreviewed) for item in self.items)
        return Concerns(self.items, self.theory, literal=is_reviewed)

    @cached_property
    def glosses(self) -> Glosses:
        """The first gloss of each name."""
        return {(word.name, len(word.parameters)): (word.parameters, word.meaning) for word in reversed(self.words)}

    @cached_property
    def conclusions(self) -> Conclusions:
        semantics = self.semantics
        return Conclusions(self.theory.expanded, semantics == "closed-world", reversible=semantics == "classical")


def clause_label(entry: Entry) -> str:
    """The document's own label for a line, if it has one."""
    return "" if entry.label.startswith(MADE_UP_LABEL) else entry.label


def states_facts(line: Entry | Only) -> bool:
    """Whether it holds only facts: atoms, and quantities compared with a figure or a name. The rest are rules."""
    return isinstance(line, Entry) and line.formula is not None and all(map(_is_fact, conjuncts(line.formula)))


def _is_fact(formula: Formula) -> bool:
    match formula:
        case Not(body):
            return _is_fact(body)
        case Compare(_, Const() | Func(), right):
            return not children(right)
    return isinstance(formula, Atom)


def place(entry: Entry) -> str:
    """Where the user finds a line, to open a sentence with."""
    if entry.line:
        return f"Line {entry.line}"
    if clause_label(entry):
        return f"Clause {entry.label}"
    return f"Sentence {entry.numbers[0]}" if entry.numbers else "A given fact"


def sources(line: Entry | Only) -> list[tuple[int | None, str]]:
    """The sentences that a line comes from, each with its number."""
    if isinstance(line, Only) or line.assumed:
        return []
    texts = [line.sentence, *line.also]
    return list(zip(line.numbers or [None] * len(texts), texts, strict=True))
