"""A verdict on each claim of a drafted reply. Only the rules and the given facts are premises."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from string import ascii_uppercase
from typing import Any, NamedTuple

from ifdns_dspy.checked.decision import decide
from ifdns_dspy.checked.draft import Draft, Fault, Task
from ifdns_dspy.checked.notation import Given
from ifdns_dspy.checked.readings import readings_of
from ifdns_dspy.checked.translation import Translation, states_facts
from ifdns_dspy.checked.verbalize import worded
from ifdns_dspy.documents.clauses import Clause, split_clauses
from ifdns_dspy.documents.limits import MAX_QUESTION_CHARACTERS
from ifdns_dspy.english.lexicon import split_words, word_set
from ifdns_dspy.errors import InputError
from ifdns_dspy.evidence.records import Reading, Translator
from ifdns_dspy.logic import Implies, Term, conjoin, conjuncts, negate
from ifdns_dspy.logic.formula import TRUE
from ifdns_dspy.logic.items import Entry, Item
from ifdns_dspy.logic.names import names_in
from ifdns_dspy.logic.query import Query
from ifdns_dspy.models.usage import metered
from ifdns_dspy.pipeline.problem import Problem
from ifdns_dspy.rulebook.asking import as_given, story_of
from ifdns_dspy.rulebook.claims import NO_CLAIM, Claim, Verification

EACH_CLAIM = """The text is the story of a case. Each option is a sentence of a reply that was drafted to it, and may \
be wrong: any number of them may hold. For each option write must and all that it asserts, reasons included, or \
must ⊤ if it asserts nothing, as a greeting does. Take no fact from an option, and write no given line."""

_ANSWERS = {verdict: verdict for verdict in ("true", "false", "unknown")}
_WORST_FIRST = ("contradictory", "false", "untranslated", "timeout", "unknown", "true")
_REFERS_BACK = word_set("he she it they him her them his its their this that these those")


class _Read(NamedTuple):
    claim: Claim
    readings: list[Reading]
    is_safe: bool


def verify(book: Translation, draft: str, given: Sequence[str], program: Any) -> Verification:
    """Through the stages of a checked `program`: the reader where that is safe, and a chosen model for all the rest."""
    if not isinstance(draft, str) or not draft.strip():
        raise InputError("the draft must be a text that is not empty")
    if len(draft) > MAX_QUESTION_CHARACTERS:
        raise InputError(f"the draft has {len(draft):,} characters; the limit is {MAX_QUESTION_CHARACTERS:,}")
    problem = Problem.of(story_of(given), draft, answer_kind="three-way")
    book.theory  # noqa: B018  A fault in the rules is an error, before any call is spent.
    story, sentences = program.extract(problem).clauses, split_clauses(draft)
    read = {each: _by_reader(each, problem, story, book, program) for each in sentences}
    claims = {sentence: each.claim for sentence, each in read.items()}
    readings = next((each.readings for each in read.values() if each.readings), [])
    left = [sentence for sentence, each in read.items() if not each.is_safe]
    with metered() as usage:
        if left and program.symbolize.may_use_model() and program.symbolize.translator.has_able_critic():
            for start in range(0, len(left), len(ascii_uppercase)):
                options = dict(zip(ascii_uppercase, left[start:], strict=False))
                by_model, readings = _by_model(options, sentences, problem, story, book, program)
                claims |= by_model
    return Verification(list(claims.values()), as_given(readings), usage)


def _by_reader(sentence: Clause, problem: Problem, story: Sequence[Clause], book: Translation, program: Any) -> _Read:
    def unread(reason: str) -> _Read:
        return _Read(Claim(sentence.text, "untranslated", explanation=[reason]), [], False)

    symbolize = program.symbolize
    if symbolize.granularity == "passage":
        return unread("No model whose critic passes the probe has read it.")
    alone = split_clauses(sentence.text)
    if not _stands_alone(sentence):
        return unread("It may lean on the rest of the draft, which takes a model to read.")
    if len(alone) == 1 and alone[0].kind == "sentence" and symbolize.read(alone, False, book.items)[0].no_logic:
        return _Read(Claim(sentence.text, NO_CLAIM, translator="reader"), [], True)
    if sentence.text.endswith("?"):
        return unread("It is a question, and it takes a model to tell whether that claims anything.")
    read, is_safe = symbolize.try_reader(replace(problem, question=sentence.text), story, book)
    query = read.query
    if query.problems or query.claim is None or isinstance(query.claim, Term):
        return unread(" ".join(query.problems) or "It is not a statement.")
    if any(map(_is_about_the_case, query.given)):
        return unread("It takes a fact for granted. Name whom it is about.")
    facts = [reading for reading in read.output if reading["role"] == "premise"]
    claim = _judged(sentence.text, read.translation, [query], "reader", program)
    return _Read(claim, facts, is_safe)


def _stands_alone(sentence: Clause) -> bool:
    refers_back = sentence.number > 1 and not _REFERS_BACK.isdisjoint(split_words(sentence.text))
    is_inside = sentence.lead_in is not None or sentence.quoted or bool(sentence.headings)
    return sentence.kind == "sentence" and not (refers_back or is_inside)


def _is_about_the_case(given: Entry) -> bool:
    """ "A guest may vote" brings in any guest, which is harmless; "the guest may vote" says that someone is one."""
    names = names_in(filter(None, [given.formula]))
    return not all(re.match("any[A-Z]", name.text) for name in names if name.kind == "constant")


def _by_model(
    options: dict[str, Clause],
    sentences: Sequence[Clause],
    problem: Problem,
    story: Sequence[Clause],
    book: Translation,
    program: Any,
) -> tuple[dict[Clause, Claim], list[Reading]]:
    whole = [f"The whole reply: {' '.join(problem.question.split())}"] if len(options) < len(sentences) else []
    question = "\n".join([EACH_CLAIM, *whole, *(f"{letter}) {each.text}" for letter, each in options.items())])
    task = Task(story, question, book, False, book.shown_for_a_case())
    written = program.symbolize.translator(task, lambda draft: list(_vetoes(draft, list(options), book)))
    draft: Draft = written.draft
    # A fault in the line of one option costs only that claim.
    doubted = {number: letter for number, item in draft.numbered.items() if (letter := _option_in(item))}
    objections = [] if all(fault.line in doubted for fault in written.faults) else written.objections
    items = [item for item in draft.items if not _option_in(item)]
    claims = {}
    for letter, sentence in options.items():
        modals = draft.query.options.get(letter, ())
        said = [each.formula if each.mode in ("must", "could") else negate(each.formula) for each in modals]
        parts = [part for formula in said for part in conjuncts(formula) if part != TRUE]
        if objections or not modals or letter in doubted.values():
            reasons = objections or [fault.message for fault in written.faults if doubted.get(fault.line) == letter]
            claims[sentence] = Claim(sentence.text, "untranslated", translator="model", explanation=list(reasons))
        elif parts:
            case = book.extended(items, Query(conjoin(parts)))
            claims[sentence] = _judged(sentence.text, case, [Query(part) for part in parts], "model", program)
        else:
            claims[sentence] = Claim(sentence.text, NO_CLAIM, translator="model")
    return claims, readings_of(items, Query(), problem)


def _option_in(item: Item) -> str:
    """The letter of the option whose faulty line this is, if it is one."""
    option = isinstance(item, Entry) and re.match(r"(?i:option)\s+([A-Z])\b", item.draft)
    return option[1] if option else ""


def _vetoes(draft: Draft, letters: list[str], book: Translation) -> Iterator[Fault]:
    if set(draft.query.options) != set(letters):
        yield Fault(None, "completeness", f"the program needs an option line for each of {', '.join(letters)}")
    known = set(names_in(rule.formula for rule in book.rules if rule.formula))
    claimed = {part for modals in draft.query.options.values() for each in modals for part in conjuncts(each.formula)}
    for number, line in draft.said.items():
        if isinstance(line, Given):
            yield Fault(number, "faithfulness", "an option is never a fact; cite the story, or delete the line")
        elif isinstance(line, Entry) and line.formula:
            names = [name for name in names_in([line.formula]) if name.kind != "constant" or name in known]
            states_input = states_facts(line) and not known.isdisjoint(names)
            if states_input or line.formula in claimed:
                yield Fault(number, "faithfulness", "an assumption may only link words, not state the case; delete it")


def _judged(text: str, case: Translation, queries: list[Query], translator: Translator, program: Any) -> Claim:
    """A sentence is as good as the worst of the things that it claims."""
    decisions = [decide(case, _as_what_if(query), _ANSWERS, program.deduce.assume) for query in queries]
    answers = [worded(decision) for decision in decisions]
    verdict = min((answer.verdict or "untranslated" for answer in answers), key=_WORST_FIRST.index)
    decisive = [pair for pair in zip(decisions, answers, strict=True) if pair[1].verdict == verdict]
    decision = replace(decisive[0][0], rulings=[ruling for each, _ in decisive for ruling in each.rulings])
    answer = worded(decision) if verdict == "true" else decisive[0][1]
    rulings = [] if verdict == "untranslated" else decision.rulings
    return Claim(
        text,
        verdict,
        answer.basis,
        translator,
        "; ".join(map(_spelt, queries)),
        list(dict.fromkeys(clause for ruling in rulings for clause in ruling.clauses)),
        answer.proof,
        answer.assumptions,
        [*answer.explanation, *answer.notes],
        answer.next_question,
    )


def _as_what_if(query: Query) -> Query:
    """ "If you join, you pay nothing" is not true merely because the case has not joined."""
    if isinstance(query.claim, Implies):
        supposed = (*query.supposed, Entry(query.claim.left))
        return _as_what_if(replace(query, claim=query.claim.right, supposed=supposed))
    return query


def _spelt(query: Query) -> str:
    return " → ".join([*(str(entry.formula) for entry in query.supposed), str(query.claim)])
