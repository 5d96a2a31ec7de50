"""From a text to a rulebook, through the Extract and Symbolize stages of `CheckedIFDNS`."""

import re
from collections.abc import Mapping, Sequence
from copy import copy
from typing import Any, NamedTuple, cast

from ifdns_dspy.checked.draft import Draft, Fault, Task, read_draft
from ifdns_dspy.checked.labels import told_apart
from ifdns_dspy.checked.notation import Given, clauses_cited
from ifdns_dspy.checked.program import CheckedIFDNS
from ifdns_dspy.checked.symbolize import Symbolize
from ifdns_dspy.checked.translation import Translation
from ifdns_dspy.errors import InputError
from ifdns_dspy.logic import FragmentError
from ifdns_dspy.logic.items import Entry, Item, Unreviewed
from ifdns_dspy.models.usage import metered
from ifdns_dspy.pipeline.problem import Problem
from ifdns_dspy.pipeline.program import progress
from ifdns_dspy.rulebook.book import Rulebook
from ifdns_dspy.rulebook.revision import Revision, opened
from ifdns_dspy.rulebook.stored import in_own_words

EVERY_RULE = """None. Write a rulebook for any case to come, with no ask line: translate every rule and every cell of \
a table. Make each input a fact that a person would know at once, with its unit, and derive the rest. A name for a \
group that the text lists is defined in a cited line. Give each outcome one name, the total included, and leave it \
open where the text does not cover a case. For things of which a case has several, write a @type with no members; \
position(b) counts them from 1."""
UNREVIEWED = Unreviewed("Delete this line once you have checked that no rule is an unmarked exception to another.")

_EDITED_RULE = "it is an exception to a line that you edited, which was left as it is; take it in there with @also"
_EDITED_CLAUSE = "it rewrites a clause whose line you edited, which was left as it is; keep the one that is right"
_MOST_FINDINGS_SENT = 20


class Formalized(NamedTuple):
    """`translated` counts the clauses that were read in this run."""

    book: Rulebook
    translated: int
    usage: dict[str, Any]


def formalize(text: str, previous: Rulebook, semantics: str | None, program: CheckedIFDNS) -> Formalized:
    """Bring `previous`, which may be empty, up to date with `text`. With a `semantics`, the text is taken literally."""
    problem = Problem.of(text, EVERY_RULE, semantics=semantics)
    clauses = program.extract(problem).clauses
    if not clauses:
        raise InputError("the text has no sentences")
    semantics = semantics or previous.semantics
    revision = Revision(Rulebook(in_own_words(previous.items, clauses), semantics).items, clauses)
    progress.info("translating %d of %d clauses", len(revision.stale_clauses()), len(clauses))
    if revision.stale:
        previous.under(semantics).theory  # noqa: B018  A fault in the old lines is an error, before any call is spent.
    symbolize = cast(Symbolize, program.symbolize)
    with metered() as usage:
        new = _new_items(revision, problem, semantics, symbolize) if revision.stale else []
    count = sum(clause.kind != "heading" for clause in revision.stale_clauses())
    return Formalized(Rulebook(revision.apply(new, text), name=previous.name), count, usage)


def _new_items(revision: Revision, problem: Problem, semantics: str, symbolize: Symbolize) -> list[Item]:
    """In prose, only a model can tell which rule limits which, so the reader's lines are safe only in literal text."""
    if symbolize.granularity == "passage":
        return _by_model(revision, problem, semantics, symbolize)
    read = symbolize.read(revision.clauses, problem.literal, revision.standing())
    is_safe = problem.literal and not any(entry.is_open for entry in read)
    if is_safe or not symbolize.may_use_model() or not symbolize.translator.has_able_critic():
        new = _fitted(_wanted(read, revision), revision, semantics)
        return [*new] if problem.literal else [UNREVIEWED, *new]
    return _by_model(revision, problem, semantics, symbolize)


def _wanted(read: Sequence[Entry], revision: Revision) -> list[Entry]:
    """The reader's lines for the stale clauses. A line that the user edited stays, whatever now limits it."""
    revision.spread([{entry.sentence, *entry.also} for entry in read])
    wanted, left_to_user = [], {}
    for entry in read:
        texts = dict(zip(entry.numbers, (entry.sentence, *entry.also), strict=True))
        if revision.stale.isdisjoint(texts.values()):
            continue
        if revision.edited.isdisjoint(texts.values()):
            wanted.append(entry)
        else:
            left_to_user |= {number: text for number, text in texts.items() if text not in revision.edited}
    left = [Entry(None, text, reasons=(_EDITED_RULE,), numbers=(number,)) for number, text in left_to_user.items()]
    return [*(entry for entry in wanted if entry.numbers[0] not in left_to_user), *left]


def _fitted(read: list[Entry], revision: Revision, semantics: str) -> list[Entry]:
    """The reader's lines, less those that the old ones rule out, and under no label that an exception names."""
    kept = revision.standing()
    rules = [item for item in kept if isinstance(item, Entry)]
    named = {label for rule in rules for label in rule.overrides}
    namesakes = {place for place, entry in enumerate(read) if entry.label in named}
    read = told_apart(read, namesakes, {rule.label for rule in rules})
    while kept:
        try:
            Translation([*kept, *read], semantics).theory  # noqa: B018  Building it checks the types.
            break
        except FragmentError as error:
            misfits = [entry for entry in read if entry is error.item] or [entry for entry in read if entry.formula]
            if not misfits:
                break
            read = [opened(entry, error.reason) if entry in misfits else entry for entry in read]
    return read


def _by_model(revision: Revision, problem: Problem, semantics: str, symbolize: Symbolize) -> list[Item]:
    rules = {place: rule for place, rule in revision.standing_rules().items() if rule.numbers}
    distinct = told_apart(list(rules.values()), set(range(len(rules))), _users_labels(revision))
    labels = {place: rule.label for place, rule in zip(rules, distinct, strict=True)}
    proposed = copy(revision)  # Here every rule has a label of its own. The file gets only those that are used.
    proposed.relabel(labels)
    task = _task(proposed, problem, semantics)
    written = symbolize.translator(task, _findings)
    rejected = [*(fault for fault in written.faults if fault.line), *_rewritten(written.lines, revision)]
    items = read_draft(written.lines, task, rejected).items
    overridden = {label for item in items if isinstance(item, Entry) for label in item.overrides}
    new = [item for item in items if not _repeats(item, task, overridden)]
    revision.relabel({place: label for place, label in labels.items() if label in overridden})
    unresolved = tuple(dict.fromkeys(fault.message for fault in written.faults if fault.line is None))
    return [*new, *_uncited(new, revision, unresolved, written.unread)]


def _users_labels(revision: Revision) -> set[str]:
    return {rule.label for rule in revision.standing_rules().values() if not rule.numbers}


def _task(revision: Revision, problem: Problem, semantics: str) -> Task:
    base = Translation(revision.standing(), semantics)
    standing = [rule for rule in base.rules if rule.numbers]
    known = [*base.vocabulary(), *(f"{','.join(map(str, rule.numbers))}: {rule.formula}" for rule in standing)]
    numbers = [clause.number for clause in revision.stale_clauses()]
    question = EVERY_RULE
    if len(numbers) < len(revision.clauses):
        question += f" Only these clauses are new, and need lines: {', '.join(map(str, numbers))}."
    may_close = not problem.literal
    return Task(revision.clauses, question, base, may_close, known, standing, frozenset(numbers), revision.idle())


def _rewritten(lines: Sequence[str], revision: Revision) -> list[Fault]:
    """Beside the user's line for a clause, the model's would undo the edit."""
    edited = {clause.number for clause in revision.clauses if clause.text in revision.edited}
    rewriting = (number for number, line in enumerate(lines, 1) if not edited.isdisjoint(clauses_cited(line)))
    return [Fault(number, "relevance", _EDITED_CLAUSE) for number in rewriting]


def _repeats(item: Item, task: Task, overridden: set[str]) -> bool:
    """Whether it is a line that stands already. One that is an exception, or has one, is never so."""
    if not isinstance(item, Entry) or item.formula is None or item.overrides or item.label in overridden:
        return False
    return any((rule.formula, rule.numbers) == (item.formula, item.numbers) for rule in task.standing)


def _findings(draft: Draft) -> list[Fault]:
    """What `check` finds, for the reviser. Only a contradiction is certain to be the translation's fault."""
    book = Rulebook(draft.translation.items, draft.translation.semantics)
    offset = len(book.items) - len(draft.translation.items)
    lines = {placed.line: item for placed, item in zip(book.items[offset:], draft.translation.items, strict=True)}
    given = [number for number, line in draft.said.items() if isinstance(line, Given)]
    faults = [Fault(number, "relevance", "nothing is given; cite its clause, or delete the line") for number in given]
    for finding in book.check():
        numbers = list(filter(None, (draft.line_of(lines.get(line)) for line in finding.lines)))
        if numbers and finding.is_fault and finding.kind != "redundant":
            said = re.sub(r"^line \d+", "the first", finding.message)  # The reviser knows other numbers.
            message = f"{', '.join(f'L{number}' for number in numbers)} ({finding.kind}): {said}"
            faults.append(Fault(None, "consistency", message, finding.kind == "contradiction"))
    return faults[:_MOST_FINDINGS_SENT]


def _uncited(
    new: Sequence[Item], revision: Revision, unresolved: tuple[str, ...], unread: Mapping[int, str]
) -> list[Entry]:
    """A clause that no line cites carries no logic, unless its part is `unread`. What is `unresolved` stays open."""
    cited = {number for item in new if isinstance(item, Entry) for number in item.numbers}
    left = [each for each in revision.stale_clauses() if each.number not in cited and each.text not in revision.edited]
    if unresolved and not cited and left:
        return [Entry(None, clause.text, reasons=unresolved, numbers=(clause.number,)) for clause in left]
    entries = [
        Entry(None, clause.text, reasons=(unread[clause.number],), numbers=(clause.number,))
        if clause.number in unread
        else Entry(None, clause.text, no_logic=True, numbers=(clause.number,))
        for clause in left
    ]
    others = tuple(reason for reason in unresolved if reason not in unread.values())
    return [*entries, Entry(None, reasons=others)] if others else entries
