"""Whether a title or a heading may limit the sentences under it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise, takewhile

from ifdns_dspy.documents.clause import Clause
from ifdns_dspy.english.dictionary import verb_forms
from ifdns_dspy.english.grammar.sentences import read_sentence
from ifdns_dspy.english.grammar.statements import Scope
from ifdns_dspy.english.grammar.tokens import Unread, tokenize
from ifdns_dspy.english.lexicon import (
    FUNCTION_WORDS,
    PREPOSITIONS,
    QUANTIFIERS,
    is_plural,
    lemma,
    singular,
    split_words,
    stem,
    word_set,
)
from ifdns_dspy.english.marks import under_heading
from ifdns_dspy.english.nouns import is_being, is_thing
from ifdns_dspy.english.reader.exceptions import Line
from ifdns_dspy.english.reader.kinds import predicates_in
from ifdns_dspy.english.signs import (
    CONTRASTS,
    DENIALS,
    ENDINGS,
    INSTITUTIONS,
    SPEECH,
    STATUSES,
    TIERS,
    TIMES,
    UTTERANCES,
)

# A text of rules, and what such texts are commonly about.
_RULE_TEXTS = word_set(
    "rule policy term condition guide guideline handbook regulation procedure code eligibility benefit entitlement"
    " membership fee pay payment leave return refund delivery access requirement"
)
# These name a part of a document, and so pick out no group, time or place.
_NEUTRAL = _RULE_TEXTS | word_set(
    "a an the and of our s about following these are here apply fact case people person background introduction"
    " overview summary general note detail information definition status section part article chapter situation"
    " record premise context know we purpose scope contact cost price process responsibility important"
    " equipment request booking application safety conduct expense discount"
)
_QUESTION_WORDS = word_set("who what how can may to it is do does i you get")
_TITLE_LINKS = word_set("a an the and of our at for s about on to")
_NUMBERING = re.compile(r"^(?:(?:section|part|article|chapter|rule) )?\d{1,2}(?:\.\d+)*[.):]? ", re.I)
_CRITERIA = re.compile(r"\b(?:requirement|condition|eligibility|case)", re.I)
_RULE_WORDS = re.compile(r"\b(?:if|unless|must|may|can|cannot)\b", re.I)
_BARE_PHRASE = re.compile(r"[^\W\d][\w'’-]*(?: [\w'’&-]+){0,5}")
_RUN_IN = re.compile(r"((?:[\w-]+ ){0,2}[\w-]+): (.+)")


def with_unmarked_headings(clauses: Sequence[Clause]) -> Sequence[Clause]:
    """Plain text marks no headings. A bare phrase is one where it opens the text or a numbered section."""
    covering: dict[int | None, str] = {}
    title: tuple[str, ...] = ()
    found = []
    for clause, following in zip(clauses, [*clauses[1:], None], strict=True):
        section = (covering[clause.item],) if clause.item in covering else ()
        if title or section:
            clause = replace(clause, headings=(*title, *clause.headings, *section))
        if following and following.line > clause.line and _is_bare_phrase(clause):
            if clause.label and clause.item == clause.number == following.item:
                covering[clause.item], clause = clause.text, replace(clause, kind="heading")
            elif clause.number == 1 and clause.item is None and _names_rules(_words(clause.text)[-1:]):
                title, clause = (clause.text,), replace(clause, kind="heading")
        found.append(clause)
    return found


def _is_bare_phrase(clause: Clause) -> bool:
    if clause.text.endswith(".") or clause.kind != "sentence" or clause.quoted or clause.lead_in is not None:
        return False
    if not _BARE_PHRASE.fullmatch(clause.text):
        return False
    with suppress(Unread):
        return is_neutral(clause.text) or not read_sentence(tokenize(clause.text), Scope(is_literal=False))
    return True


def without_run_in(sentence: str) -> str:
    """A sentence without a heading on its own line that limits nothing, as in "Note: …"."""
    found = _RUN_IN.fullmatch(sentence) if ":" in sentence else None
    if found and not _CRITERIA.search(found[1]) and not _narrows(found[1], found[2], set()):
        return found[2][:1].upper() + found[2][1:]
    return sentence


def open_under_headings(lines: list[Line]) -> None:
    """A heading that may limit a sentence leaves it open, and is open itself."""
    headings = {line.clauses[0].text: line for line in lines if line.clauses[0].kind == "heading"}
    if not headings:
        return
    concluded: dict[str, set[str]] = defaultdict(set)
    for line in lines:
        for heading in line.clauses[0].headings:
            concluded[heading] |= _stems(predicates_in(rule.conclusion for rule in line.rules if rule.is_general))
    kinds = kinds_in(lines)
    topic = topic_of(lines)
    first = lines[0].clauses[0]
    title = first.text if all(line.clauses[0].headings[:1] == (first.text,) for line in lines[1:]) else None
    case_start = len(lines) - len(_facts_of_the_case(lines))
    for place, line in enumerate(lines):
        clause = line.clauses[0]
        for heading in clause.headings if line.rules and not line.problem else ():
            is_of_the_case = place >= case_start
            if _is_criterion(heading, clause.text) and not is_of_the_case:
                narrows = True
            elif heading == title:
                narrows = _title_narrows(heading, clause.text, kinds, topic)
            elif is_of_the_case:
                narrows = _discredits(heading, clause.text)
            else:
                narrows = _narrows(heading, clause.text, concluded[heading])
            if narrows:
                line.problem = under_heading(heading)
    covering = {heading for line in lines for heading in line.clauses[0].headings}
    for text, line in headings.items():
        if text not in covering and _title_narrows(text, "", kinds, topic):
            line.problem = "it is a heading with nothing under it; write it as a sentence, or remove it"


def kinds_in(lines: list[Line]) -> set[str]:
    """The stems of the kinds that the rules are about."""
    return _stems(predicates_in(rule.conditions[0] for line in lines for rule in line.rules if rule.conditions))


def topic_of(lines: list[Line]) -> set[str]:
    """The stems of all the rules' words."""
    return _stems(predicates_in(rule.formula for line in lines for rule in line.rules if rule.is_general))


def _facts_of_the_case(lines: list[Line]) -> list[Line]:
    """The facts that end a text in paragraphs of their own, after the rules for which the last heading stands."""
    start = len(lines)
    conditions = _stems(predicates_in(each for line in lines for rule in line.rules for each in rule.conditions))
    while start and _is_of_a_case(lines[start - 1], conditions):
        start -= 1
    facts, before = lines[start:], lines[:start]
    if not facts or not before:
        return []
    first = facts[0].clauses[0]
    is_apart = first.item is None and first.line > before[-1].clauses[-1].line + 1
    last = before[-1].clauses[0]
    shares_heading = last.kind == "sentence" and last.headings == first.headings
    return facts if is_apart and shares_heading else []


def _is_of_a_case(line: Line, conditions: set[str]) -> bool:
    """A fact about someone with a name, or one that a rule could use. "Parking is free" is rather a rule itself."""
    clause = line.clauses[0]
    if not line.rules or clause.item is not None or any(rule.is_general or rule.conditions for rule in line.rules):
        return False
    opening = clause.text.split()[0].lower()
    if opening not in ("the", "some") and not is_thing(opening):
        return True
    return not _RULE_WORDS.search(clause.text) and not conditions.isdisjoint(_stems([clause.text]) - FUNCTION_WORDS)


def _stems(names: Iterable[str]) -> set[str]:
    return {stem(word) for name in names for word in split_words(name)}


def _words(heading: str) -> list[str]:
    return split_words(_NUMBERING.sub("", heading))


def _is_neutral_word(word: str) -> bool:
    return word in _NEUTRAL or singular(word) in _NEUTRAL


def _names_rules(words: list[str]) -> bool:
    return not _RULE_TEXTS.isdisjoint(map(singular, words))


def is_neutral(text: str) -> bool:
    """Whether a heading or lead-in only names a part of a document, as "Facts" and "The following rules apply:" do."""
    return all(map(_is_neutral_word, _words(text)))


def _is_criterion(heading: str, sentence: str) -> bool:
    """Under "Requirements", "The driver is insured" says what must be, and not what is."""
    return _may_be_required(heading, sentence) and sentence.lower().startswith("the ")


def is_listed_criterion(lead_in: str, item: str) -> bool:
    """So does "Ann pays", in a list after "Conditions:"."""
    is_rule = any(is_plural(word) or word in QUANTIFIERS for word in split_words(item)[:1])
    is_fact_of_case = "case" in _words(lead_in) and not item.lower().startswith("the ")
    return _may_be_required(lead_in, item) and not is_rule and not is_fact_of_case


def _may_be_required(heading: str, sentence: str) -> bool:
    return bool(_CRITERIA.search(heading)) and not _RULE_WORDS.search(sentence)


def _narrows(heading: str, sentence: str, concluded: set[str]) -> bool:
    """Whether a heading has a word that is neither the sentence's nor the section's topic.

    `concluded` are the stems of what the section's rules conclude.
    """
    said, words = _stems([sentence]), _words(heading)
    if words[:1] in (["who"], ["what"], ["how"]):
        words = [word for word in words if word not in _QUESTION_WORDS]
    for word in words:
        is_topic = stem(word) in concluded and not is_being(word) and not is_limit(word)
        if not _is_neutral_word(word) and stem(word) not in said and not is_topic:
            return True
    return False


def _title_narrows(title: str, sentence: str, kinds: set[str], topic: set[str]) -> bool:
    """A title that names the rules, their topic or their owner limits a sentence only by a status, a time or a group.

    `kinds` are the stems of the kinds that the text's rules are about, and `topic` those of all its rules' words.
    """
    words, said = _words(title), _stems([sentence])
    if not _is_plain_title(title, topic):
        return True
    for previous, word in zip(["", *words], words, strict=False):
        is_new = stem(word) not in said
        is_modified = bool(previous) and stem(previous) not in said and not _is_neutral_word(previous)
        is_group = is_being(word) and (is_plural(word) or stem(word) in kinds)
        is_audience = is_group or previous == "for" and word not in FUNCTION_WORDS and stem(word) not in topic
        is_narrowed = (is_group or word == words[-1] and stem(word) in kinds) and is_modified and previous != "for"
        if is_new and (is_limit(word) or is_audience and stem(word) not in kinds) or is_narrowed:
            return True
    return False


def _is_plain_title(title: str, topic: set[str]) -> bool:
    """Any other may say whose word the text is, as "The prosecution's case" and "According To Bob" do."""
    words = _words(title)
    new = [word for word in words if stem(word) not in topic and not _is_neutral_word(word)]
    if any(word in FUNCTION_WORDS - _TITLE_LINKS or _is_participle(word) for word in new):
        return False
    owners = [word for word, following in pairwise(words) if following == "s"]
    if owners and (not _names_rules(words) or any(is_being(word) and word in new for word in owners)):
        return False
    head = [*takewhile(lambda word: word not in PREPOSITIONS, words)][-1:]
    return not new or _names_rules(words) or any(word in INSTITUTIONS or stem(word) in topic for word in head)


def _is_participle(word: str) -> bool:
    return word.endswith("ed") and "participle" in verb_forms(word)


def _discredits(heading: str, fact: str) -> bool:
    """Whether a fact may not simply hold: under "Rumours", or "The pool is closed" under "On Sundays"."""
    words = _words(heading)
    is_circumstance = not (PREPOSITIONS | {"if", "when"}).isdisjoint(words[:1])
    if fact.lower().startswith("the ") and not TIMES.isdisjoint(map(singular, words)):
        return True
    return is_circumstance or "s" in words or any(map(_is_doubtful, words))


def _is_doubtful(word: str) -> bool:
    """Whether what stands under it may not be so."""
    if _is_neutral_word(word):
        return False
    return (
        word.endswith("ed")
        and lemma(word) in ENDINGS
        or any(lemma(word) in each for each in (STATUSES, SPEECH, UTTERANCES))
    )


def is_limit(word: str) -> bool:
    if _is_doubtful(word) or word[0].isdigit() or word in ("if", "when", "under", "over"):
        return True
    return any(lemma(word) in each for each in (TIMES, TIERS, DENIALS, CONTRASTS - {"condition"}))
