"""A model's program, read against the text that it cites."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from ifdns_dspy.checked.closures import sufficiency
from ifdns_dspy.checked.labels import labelled, told_apart
from ifdns_dspy.checked.notation import Ask, Cited, Enough, Given, Line, Option, clauses_cited, read_line
from ifdns_dspy.checked.translation import Translation, states_facts
from ifdns_dspy.documents.clauses import Clause
from ifdns_dspy.errors import InputError
from ifdns_dspy.logic import FragmentError
from ifdns_dspy.logic.items import Entry, Item, Only, Type, Word
from ifdns_dspy.logic.query import Query

MOST_TYPE_ERRORS = 25  # Past so many, no formula of a draft is used.


class Fault(NamedTuple):
    """Something wrong with a `line`, or with none in particular. Unless it `is_certain`, a reviser may decline it."""

    line: int | None
    metric: str
    message: str
    is_certain: bool = True


@dataclass(frozen=True)
class Task:
    """To translate `clauses` for `question`, on top of `base`, of which the model is shown the lines in `known`.

    Closures are allowed if it `may_close`. Where some clauses have their `standing` rules already, each under a label
    of its own, only the parts of the text that hold a `wanted` clause are sent. An `idle` declaration in
    `base` gives way to a new one of its name.

    If it `is_for_one_answer`, any fault spoils the whole. Otherwise the lines that have none are used.
    """

    clauses: Sequence[Clause]
    question: str
    base: Translation
    may_close: bool
    known: Sequence[str] = ()
    standing: Sequence[Entry] = ()
    wanted: frozenset[int] | None = None
    idle: Sequence[Type | Word] = ()
    is_for_one_answer: bool = False


@dataclass(frozen=True)
class Draft:
    """`numbered` holds the items by the number of their line, from 1. A faulty line that cites clauses is open."""

    numbered: Mapping[int, Item]
    query: Query
    translation: Translation
    faults: Sequence[Fault]
    said: Mapping[int, Line]

    @property
    def items(self) -> list[Item]:
        return [item for number, item in self.numbered.items() if not isinstance(self.said.get(number), Given)]

    def line_of(self, item: Item | None) -> int | None:
        return next((number for number, each in self.numbered.items() if each is item), None)


def read_draft(lines: Sequence[str], task: Task, rejected: Sequence[Fault] = ()) -> Draft:
    """The draft in `lines`, without those that are faulty or `rejected`. What is left always makes a theory."""
    said, faults = _read_lines(lines, task)
    faults += rejected
    for _ in range(MOST_TYPE_ERRORS):
        draft = _assemble(lines, said, faults, task)
        try:
            draft.translation.theory  # noqa: B018  Building it checks the types.
        except FragmentError as error:
            line = draft.line_of(error.item)
            faults.append(Fault(line, "consistency", error.reason))
            if line is None:
                break
        else:
            return draft
    unusable = [Fault(number, "consistency", "the program has too many faults", False) for number in said]
    return replace(_assemble(lines, said, [*faults, *unusable], task), faults=faults)


def _read_lines(lines: Sequence[str], task: Task) -> tuple[dict[int, Line], list[Fault]]:
    said, faults = {}, []
    present = {clause.number for clause in task.clauses}
    units = {word.name: word.unit for word in task.base.words if word.unit and word not in task.idle}
    for number, text in enumerate(lines, 1):
        if not text:
            continue
        try:
            line = read_line(text)
        except InputError as error:
            faults.append(Fault(number, "clarity", str(error)))
            continue
        is_closure = isinstance(line, Enough | Only)
        if isinstance(line, Cited | Enough) and not present.issuperset(line.clauses):
            faults.append(Fault(number, "relevance", f"the text has no clause {min(set(line.clauses) - present)}"))
        elif is_closure and not task.may_close:
            faults.append(Fault(number, "faithfulness", "no closure may be assumed here; delete the line"))
        elif isinstance(line, Word) and line.unit and line.unit != units.get(line.name, line.unit):
            faults.append(Fault(number, "consistency", f"the rules in force have {line.name} in {units[line.name]}"))
        else:
            said[number] = line
    return said, [*faults, *_asked_twice(said)]


def _asked_twice(said: Mapping[int, Line]) -> Iterator[Fault]:
    """Each ask or option line that a later one would take the place of."""
    options = {line.letter: line for line in said.values() if isinstance(line, Option)}
    asks = {number: line for number, line in said.items() if isinstance(line, Ask) and line.claim is not None}
    for number, line in said.items():
        if isinstance(line, Option) and line != options[line.letter]:
            yield Fault(number, "clarity", f"there is another line for option {line.letter}; join the two by ;")
        elif number in asks and line != asks[next(reversed(asks))]:
            yield Fault(number, "clarity", "there is another ask line; keep one")


def _assemble(lines: Sequence[str], said: Mapping[int, Line], faults: Sequence[Fault], task: Task) -> Draft:
    faults = list(faults)
    faulty = {fault.line for fault in faults}
    sound = {number: line for number, line in said.items() if number not in faulty}
    numbered: dict[int, Item] = {**_rules(sound, task, faults)}
    cited = [*task.standing, *(entry for entry in numbered.values() if isinstance(entry, Entry))]
    in_doubt = {clause for fault in faults if fault.line for clause in clauses_cited(lines[fault.line - 1])}
    for number, line in sound.items():
        match line:
            case Cited(Only() as only, clauses):
                label = task.clauses[clauses[-1] - 1].label
                numbered[number] = replace(only, reason=_quoting(clauses, task).text, label=label, line=0)
            case Given(formula):
                numbered[number] = Entry(formula)
            case Enough(_, clauses) if not in_doubt.isdisjoint(clauses):
                faults.append(Fault(number, "completeness", "it closes a clause whose own line is faulty"))
            case Enough(name, clauses, reason):
                try:
                    numbered[number] = Entry(sufficiency(name, clauses, cited), reason, assumed=True)
                except InputError as error:
                    faults.append(Fault(number, "consistency", str(error)))
            case Item():
                numbered[number] = replace(line, line=0)
    reasons: dict[int, list[str]] = defaultdict(list)
    for fault in dict.fromkeys(faults):
        if fault.line:
            reasons[fault.line].append(fault.message)
    numbered |= {number: _opened(lines[number - 1], tuple(why), task) for number, why in reasons.items()}
    numbered = dict(sorted(numbered.items()))
    query = _query(sound, numbered)
    draft = Draft(numbered, query, task.base, faults, sound)
    base = task.base
    if gone := redeclared(task.idle, draft.items):
        base = base.with_items(item for item in base.items if item not in gone)
    return replace(draft, translation=base.extended(draft.items, query))


def redeclared(old: Sequence[Type | Word], new: Sequence[Item]) -> list[Type | Word]:
    """Those of the `old` declarations for whose name there is a `new` one."""
    names = {(type(item), item.name) for item in new if isinstance(item, Type | Word)}
    return [item for item in old if (type(item), item.name) in names]


def _rules(sound: Mapping[int, Line], task: Task, faults: list[Fault]) -> dict[int, Entry]:
    """The cited formulas, each with its sentences, its label and the labels of the rules that it overrides."""
    cited = {n: line for n, line in sound.items() if isinstance(line, Cited) and not isinstance(line.says, Only)}
    lines = list(cited.values())
    entries = labelled([replace(_quoting(line.clauses, task), formula=line.says) for line in lines], task.clauses)
    targets = [_overridden(line, lines) for line in lines]
    old_targets = [[rule.label for rule in task.standing if _gives_way(rule.numbers, line)] for line in lines]
    # A new line must not share a label by which an exception names an old one.
    named = set().union(*old_targets, *(rule.overrides for rule in task.base.rules))
    namesakes = {place for place, entry in enumerate(entries) if entry.label in named}
    entries = told_apart(entries, namesakes.union(*targets), {rule.label for rule in task.base.rules})
    rules = {}
    for number, line, entry, places, old_labels in zip(cited, lines, entries, targets, old_targets, strict=True):
        labels = [*(entries[place].label for place in sorted(places)), *old_labels]
        if line.overrides and not labels:
            message = "no other formula cites the clauses that it overrides; write their rule as well"
            faults.append(Fault(number, "completeness", message))
        rules[number] = replace(entry, overrides=tuple(labels))
    return rules


def _gives_way(clauses: Sequence[int], exception: Cited) -> bool:
    return bool(exception.overrides) and not set(exception.overrides).isdisjoint(clauses)


def _overridden(exception: Cited, lines: Sequence[Cited]) -> set[int]:
    """The places of the rules that give way to `exception`. Its fellow exceptions to them do not."""
    if not exception.overrides:
        return set()
    clauses = set(exception.overrides)
    return {
        place
        for place, rule in enumerate(lines)
        if rule is not exception and not clauses.isdisjoint(set(rule.clauses) - set(rule.overrides))
    }


def _quoting(numbers: Sequence[int], task: Task) -> Entry:
    """An open line that quotes these clauses."""
    first, *rest = (task.clauses[number - 1].text for number in numbers)
    return Entry(None, first, tuple(rest), numbers=tuple(numbers))


def _opened(text: str, reasons: tuple[str, ...], task: Task) -> Entry:
    clauses = clauses_cited(text)
    if clauses and clauses[0] > 0 and clauses[-1] <= len(task.clauses):
        return replace(_quoting(clauses, task), draft=text.partition(":")[2].strip(), reasons=reasons)
    return Entry(None, draft=text, reasons=reasons)


def _query(sound: Mapping[int, Line], numbered: Mapping[int, Item]) -> Query:
    """A fact that a question supposes replaces one that it contradicts. A puzzle's constraints are never replaced."""
    stated = [entry for number, entry in numbered.items() if isinstance(sound.get(number), Given)]
    given = [entry for entry in stated if isinstance(entry, Entry)]
    options = {line.letter: line.modals for line in sound.values() if isinstance(line, Option)}
    if options:
        return Query(None, options, tuple(given))
    claims = [line.claim for line in sound.values() if isinstance(line, Ask) and line.claim is not None]
    supposed = tuple(entry for entry in given if states_facts(entry))
    others = tuple(entry for entry in given if not states_facts(entry))
    return Query(claims[-1] if claims else None, given=others, supposed=supposed)
