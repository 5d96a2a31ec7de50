"""From a text to a rulebook, through the Extract and Symbolize stages of `CheckedIFDNS`."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from ifdns_dspy.checked.draft import Draft, Fault, Task
from ifdns_dspy.checked.labels import told_apart
from ifdns_dspy.checked.program import CheckedIFDNS
from ifdns_dspy.checked.symbolize import Symbolize
from ifdns_dspy.checked.translation import Translation
from ifdns_dspy.checked.translator import UNCHECKED
from ifdns_dspy.documents.clauses import Clause
from ifdns_dspy.errors import InputError
from ifdns_dspy.logic.items import Entry, Item, Unreviewed
from ifdns_dspy.models.usage import metered
from ifdns_dspy.pipeline.problem import Problem
from ifdns_dspy.pipeline.program import progress
from ifdns_dspy.rulebook.book import Rulebook
from ifdns_dspy.rulebook.revision import Revision
from ifdns_dspy.rulebook.stored import in_own_words

EVERY_RULE = """None. Write a rulebook for any case to come, with no ask line: translate every rule and every cell of \
a table. Make each input a fact that a person would know at once, with its unit, and derive the rest. A name for a \
group that the text lists is defined in a cited line. Give each outcome one name, the total included, and leave it \
open where the text does not cover a case. For things of which a case has several, write a @type with no members; \
position(b) counts them from 1."""
UNREVIEWED = Unreviewed("Delete this line once you have checked that no rule is an unmarked exception to another.")

_EDITED_RULE = "it is an exception to a line that you edited, which was left as it is; take it in there with @also"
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
    previous = Rulebook(in_own_words(previous.items, clauses), semantics or previous.semantics, previous.name)
    revision = Revision(previous.items, clauses)
    progress.info("translating %d of %d clauses", len(revision.stale_clauses()), len(clauses))
    with metered() as usage:
        new = _new_items(revision, problem, previous.semantics, program.symbolize) if revision.stale else []
    count = sum(clause.kind != "heading" for clause in revision.stale_clauses())
    return Formalized(Rulebook(revision.apply(new, text), name=previous.name), count, usage)


def _new_items(revision: Revision, problem: Problem, semantics: str, symbolize: Any) -> list[Item]:
    """In prose, only a model can tell which rule limits which, so the reader's lines are safe only in literal text."""
    if symbolize.granularity == "passage":
        return _by_model(revision, problem, semantics, symbolize)
    read = symbolize.read(revision.clauses, problem.literal, revision.standing())
    is_safe = problem.literal and not any(entry.is_open for entry in read)
    if is_safe or not symbolize.may_use_model() or not symbolize.translator.has_able_critic():
        return [*([] if problem.literal else [UNREVIEWED]), *_wanted(read, revision)]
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
    opened = [Entry(None, text, reasons=(_EDITED_RULE,), numbers=(number,)) for number, text in left_to_user.items()]
    return [*(entry for entry in wanted if entry.numbers[0] not in left_to_user), *opened]


def _by_model(revision: Revision, problem: Problem, semantics: str, symbolize: Symbolize) -> list[Item]:
    kept = revision.standing()
    rules = [item for item in kept if isinstance(item, Entry) and item.formula and item.numbers]
    standing = told_apart(rules, set(range(len(rules))), set())
    relabelled = {id(old): new for old, new in zip(rules, standing, strict=True)}
    base = Translation([relabelled.get(id(item), item) for item in kept], semantics)
    known = [*base.vocabulary(), *(f"{','.join(map(str, rule.numbers))}: {rule.formula}" for rule in standing)]
    wanted = revision.stale_clauses()
    numbers = [clause.number for clause in wanted]
    question = EVERY_RULE
    if len(wanted) < len(revision.clauses):
        question += f" Only these clauses are new, and need lines: {', '.join(map(str, numbers))}."
    task = Task(revision.clauses, question, base, not problem.literal, known, standing, frozenset(numbers))
    written = symbolize.translator(task, _findings)
    new = written.draft.items
    if UNCHECKED in written.objections:
        new = [_opened(item) if isinstance(item, Entry) and item.formula else item for item in new]
    overridden = {label for item in new if isinstance(item, Entry) for label in item.overrides}
    revision.relabel([(old, rule.label) for old, rule in zip(rules, standing, strict=True) if rule.label in overridden])
    unresolved = tuple(fault.message for fault in written.faults if fault.line is None)
    return [*new, *_uncited(wanted, new, revision, unresolved)]


def _findings(draft: Draft) -> list[Fault]:
    """What `check` finds, for the reviser. Only a contradiction is certain to be the translation's fault."""
    book = Rulebook(draft.translation.items, draft.translation.semantics)
    offset = len(book.items) - len(draft.translation.items)
    lines = {placed.line: item for placed, item in zip(book.items[offset:], draft.translation.items, strict=True)}
    faults = []
    for finding in book.check():
        numbers = list(filter(None, (draft.line_of(lines.get(line)) for line in finding.lines)))
        if numbers and finding.is_fault and finding.kind != "redundant":
            said = re.sub(r"^line \d+", "the first", finding.message)  # The reviser knows other numbers.
            message = f"{', '.join(f'L{number}' for number in numbers)} ({finding.kind}): {said}"
            faults.append(Fault(None, "consistency", message, finding.kind == "contradiction"))
    return faults[:_MOST_FINDINGS_SENT]


def _opened(entry: Entry) -> Entry:
    reasons = ("no critic could vouch for it",)
    return Entry(None, entry.sentence, entry.also, str(entry.formula), reasons, numbers=entry.numbers)


def _uncited(
    clauses: Sequence[Clause], new: Sequence[Item], revision: Revision, unresolved: tuple[str, ...]
) -> list[Entry]:
    """The clauses that no line cites carry no logic, unless something is known to be missing from the translation."""
    cited = {number for item in new if isinstance(item, Entry) for number in item.numbers}
    left = [clause for clause in clauses if clause.number not in cited and clause.text not in revision.edited]
    if unresolved and not cited:
        return [Entry(None, clause.text, reasons=unresolved, numbers=(clause.number,)) for clause in left]
    idle = [Entry(None, clause.text, no_logic=True, numbers=(clause.number,)) for clause in left]
    return [*idle, Entry(None, reasons=unresolved)] if unresolved else idle
