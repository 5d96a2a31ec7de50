"""What a `.logic` file is made of."""

from dataclasses import dataclass, field
from typing import Literal

from ifdns_dspy.logic.formula import Formula, Term


@dataclass(frozen=True)
class Item:
    """`line` and `spelling` tell where and how a file had it. An item made or changed in code has no spelling."""

    line: int = field(default=0, kw_only=True, compare=False)
    spelling: str | None = field(default=None, init=False, compare=False, repr=False)


@dataclass(frozen=True)
class Entry(Item):
    """A sentence and its formula, which may take in the sentences in `also` as well.

    With no formula, the sentence either has `no_logic` or is open: still to be written, perhaps with a `draft` that
    failed the checks for the `reasons` given. A draft is never used in a proof. A formula with `doubts` is used, but
    may say less than its sentence.

    `label` is the document's own name for the clause, and `overrides` the labels of the rules that give way to it.
    An `assumed` formula is not in the text, and its `sentence` says why it is taken to hold. `numbers` are the places
    in the text of `sentence` and `also`, which a file does not keep.
    """

    formula: Formula | None
    sentence: str = ""
    also: tuple[str, ...] = ()
    draft: str = ""
    reasons: tuple[str, ...] = ()
    no_logic: bool = False
    doubts: tuple[str, ...] = ()
    label: str = ""
    overrides: tuple[str, ...] = ()
    assumed: bool = False
    numbers: tuple[int, ...] = field(default=(), compare=False)

    @property
    def is_open(self) -> bool:
        return self.formula is None and not self.no_logic

    @property
    def is_marked(self) -> bool:
        """Whether it waits for the user's review."""
        return self.is_open or bool(self.doubts)

    @property
    def state(self) -> str:
        """What is wrong with a marked line."""
        if not self.is_open:
            return "is in doubt"
        return f"{'failed the checks' if self.draft or self.reasons else 'has no formula yet'} and is not used"

    @property
    def text(self) -> str:
        """The sentences, or the formula if there are none."""
        return " ".join([self.sentence, *self.also]).strip() or str(self.formula or self.draft or "?")


@dataclass(frozen=True)
class Word(Item):
    """What a name means, as in `Eligible(x): x may apply`. One that `is_input` is supplied by a case.

    A function has a `result`: "whole", "number", "date" or a type, perhaps with a `unit`. `types` holds the type of
    each parameter, with "" for one that has none, or is empty if none has.
    """

    name: str
    parameters: tuple[str, ...]
    meaning: str
    is_input: bool = False
    result: str = ""
    unit: str = ""
    types: tuple[str, ...] = ()


@dataclass(frozen=True)
class Type(Item):
    """A finite type: names, or whole numbers. With `members` None, each case lists its own."""

    name: str
    members: tuple[str, ...] | tuple[int, ...] | range | None = None
    comment: str = ""


@dataclass(frozen=True)
class Only(Item):
    """That `name` holds only if a rule that concludes it applies. `reason` is the sentence, or why it is `assumed`."""

    name: str
    assumed: bool = False
    reason: str = ""
    label: str = ""

    @property
    def text(self) -> str:
        return self.reason or f"{self.name} holds only if a rule for it applies."


@dataclass(frozen=True)
class Unreviewed(Item):
    """A mark that nobody has yet compared the formulas with their sentences."""

    comment: str = ""


@dataclass(frozen=True)
class Expectation(Item):
    """A saved test. With a `value`, `claim` is a term, and `verdict` is "true"."""

    verdict: str
    claim: Formula | Term
    given: tuple[Formula, ...] = ()
    value: Term | None = None


@dataclass(frozen=True)
class Setting(Item):
    name: Literal["format", "semantics"]
    value: str


@dataclass(frozen=True)
class Fingerprints(Item):
    """Hashes of the `source` sentences in order, or of the lines as `written`, to tell later what changed."""

    name: Literal["source", "written"]
    hashes: tuple[str, ...]


@dataclass(frozen=True)
class Comment(Item):
    """A line of the user's own, or with no text an empty line."""

    text: str = ""
