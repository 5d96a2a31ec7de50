"""The review page: a whole rulebook beside what was understood, for the owner of its rules to check and sign."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal, Protocol

from ifdns_dspy.english.understood import Line, Outliner
from ifdns_dspy.logic import Compare, ParseError, Term, parse
from ifdns_dspy.logic.format import read_formulas, spell, write_items
from ifdns_dspy.logic.items import Entry, Expectation, Item, Only, Setting, Type, Unreviewed, Word
from ifdns_dspy.logic.operations import signed
from ifdns_dspy.logic.parser import parse_term
from ifdns_dspy.views.html import templates

State = Literal["understood", "doubted", "open", "left-out"]

_TITLES = {
    "contradiction": "These clauses contradict each other",
    "clash": "These clauses clash",
    "gap": "A case is not covered",
    "changed": "An outcome has changed",
    "never-fires": "A clause can never apply",
    "redundant": "A clause adds nothing",
    "similar-names": "Two names look alike",
    "expectation": "A saved example comes out wrong",
    "timeout": "A check could not be finished",
}
# The names that `check` makes up for the individuals in a case.
_CASES = [Word("case", (), "X"), *(Word(f"case{number}", (), letter) for number, letter in enumerate("XYZUVW", 1))]
_MADE_UP_LABEL = re.compile(r"sentence-.*")


class Finding(Protocol):
    """What `check` found about some `lines` of the file. A `message` may end "for a case with" some formulas."""

    @property
    def kind(self) -> str: ...
    @property
    def lines(self) -> Sequence[int]: ...
    @property
    def message(self) -> str: ...
    @property
    def is_fault(self) -> bool: ...


@dataclass
class Passage:
    """Some sentences of the document, with all that they were read as. `line` is where the file has them."""

    line: int
    place: str
    sentences: list[str]
    state: State
    readings: list[tuple[list[Line], str]] = field(default_factory=list)  # each with its formula
    remarks: list[str] = field(default_factory=list)
    points: list[int] = field(default_factory=list)


@dataclass(frozen=True)
class Point:
    """A finding in English, with the facts of the `case` that shows it."""

    title: str
    is_fault: bool
    detail: str
    case: list[str]
    passages: list[Passage]
    message: str


def review_page(name: str, items: Sequence[Item], findings: Sequence[Finding]) -> str:
    """One self-contained page. `items` are the lines of the file `name`, each with its line number."""
    return templates().get_template("review.html").render(name=name, review=Review(items, findings))


class Review:
    def __init__(self, items: Sequence[Item], findings: Sequence[Finding]) -> None:
        self.items = items
        rules = [item for item in items if isinstance(item, Entry | Only)]
        text = " ".join(rule.sentence for rule in rules if isinstance(rule, Entry))
        self.english = Outliner(text, [*(item for item in items if isinstance(item, Word)), *_CASES])
        self._by_line: dict[int, Passage] = {}
        self.document = list(self._passages([rule for rule in rules if not rule.assumed]))
        self.assumed = list(self._passages([rule for rule in rules if rule.assumed]))
        self.examples = [self._example(item) for item in items if isinstance(item, Expectation)]
        self.points = [self._point(finding) for finding in findings if finding.kind != "open"]
        self.points.sort(key=lambda point: not point.is_fault)
        for number, point in enumerate(self.points, 1):
            for passage in point.passages:
                passage.points.append(number)

    def count(self, *states: State) -> int:
        return sum(passage.state in states for passage in self.document)

    @property
    def fingerprint(self) -> str:
        """The start of the file's SHA-256, so that a signature is for one version."""
        return hashlib.sha256(write_items(self.items).encode(errors="replace")).hexdigest()[:16]

    @property
    def is_unreviewed(self) -> bool:
        return any(isinstance(item, Unreviewed) for item in self.items)

    @property
    def is_closed_world(self) -> bool:
        return Setting("semantics", "closed-world") in self.items

    def inputs(self) -> list[str]:
        """What a case must supply."""
        words = [item for item in self.items if isinstance(item, Word) and item.is_input]
        return [self.english.meaning(word) for word in words]

    def types(self) -> list[str]:
        return [self.english.members(item) for item in self.items if isinstance(item, Type) and item.members]

    def _passages(self, rules: Sequence[Entry | Only]) -> Iterator[Passage]:
        """Neighbours that come from the same sentences make one passage."""
        for (place, sentences, state), run in groupby(rules, lambda rule: (_place(rule), _said(rule), _state(rule))):
            first, *others = run
            passage = Passage(first.line, place or f"Line {first.line}", sentences, state)
            for rule in (first, *others):
                self._by_line[rule.line] = passage
                if isinstance(rule, Only):
                    passage.readings.append((self.english.closure(rule.name), spell(Only(rule.name))))
                    continue
                passage.remarks += [*rule.reasons, *rule.doubts]
                if rule.formula is not None:
                    passage.readings.append((self.english.understood(rule.formula, rule.overrides), str(rule.formula)))
            yield passage

    def _example(self, expected: Expectation) -> Passage:
        claim = expected.claim
        if expected.value is not None:
            outcome = self.english.clause(Compare("=", parse_term(str(claim)), expected.value))
        elif isinstance(claim, Term):
            outcome = f"{self.english.term(claim)} is {expected.verdict}"
        elif expected.verdict in ("true", "false"):
            outcome = self.english.clause(signed(claim, expected.verdict == "true"))
        else:
            outcome = f"it is {expected.verdict} whether {self.english.clause(claim)}"
        facts = [f"{self.english.sentence(fact)}." for fact in expected.given] or ["With no further facts."]
        reading = [Line(f"{outcome}.").capitalized()], spell(expected)
        passage = Passage(expected.line, f"Line {expected.line}", facts, "understood", [reading])
        self._by_line[expected.line] = passage
        return passage

    def _point(self, finding: Finding) -> Point:
        detail, _, case = finding.message.partition(" for a case with ")
        facts = [case] if case else []
        with suppress(ParseError):
            facts = [self.english.sentence(fact) for fact in read_formulas(case)] if case else []
            detail = self._detail(detail)
        concerned = {id(self._by_line[line]): self._by_line[line] for line in finding.lines if line in self._by_line}
        title = _TITLES.get(finding.kind, finding.kind)
        detail = Line(f"{detail}.").capitalized().words if detail else ""
        return Point(title, finding.is_fault, detail, facts, list(concerned.values()), finding.message)

    def _detail(self, message: str) -> str:
        """The message without its notation, and with the document's own labels."""
        if message.startswith("these "):
            return ""
        if found := re.fullmatch(r"no rule decides (.+)", message):
            return f"no clause decides whether {self.english.clause(parse(found[1]))}"
        if found := re.fullmatch(r"no rule gives a value to (.+)", message):
            return f"no clause gives {self.english.term(parse_term(found[1]))}"
        if found := re.fullmatch(r"(.+) was (.+) and is now (.+)", message):
            return f"{self._asked(found[1], {found[2], found[3]})} was {found[2]} and is now {found[3]}"
        if found := re.fullmatch(r"expected .+, but it is (.+)", message):
            return f"the clauses give the answer “{found[1]}”"
        return re.sub(r"^line (\d+)", lambda line: self._named(int(line[1])), message).replace("fire", "apply", 1)

    def _asked(self, question: str, answers: set[str]) -> str:
        if answers.isdisjoint(("true", "false")):
            return self.english.term(parse_term(question))
        return f"the claim that {self.english.clause(parse(question))}"

    def _named(self, line: int) -> str:
        return self._by_line[line].place if line in self._by_line else f"line {line}"


def _place(rule: Entry | Only) -> str:
    return f"Clause {rule.label}" if rule.label and not _MADE_UP_LABEL.fullmatch(rule.label) else ""


def _said(rule: Entry | Only) -> list[str]:
    return list(filter(None, [rule.reason] if isinstance(rule, Only) else [rule.sentence, *rule.also]))


def _state(rule: Entry | Only) -> State:
    if isinstance(rule, Only):
        return "understood"
    if rule.formula is None:
        return "left-out" if rule.no_logic else "open"
    return "doubted" if rule.doubts else "understood"
