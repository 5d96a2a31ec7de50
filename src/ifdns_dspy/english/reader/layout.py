"""What a document's headings, lists, quotations and tables do to the clauses in them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ifdns_dspy.documents.clause import Clause
from ifdns_dspy.english.grammar.pronouns import is_being
from ifdns_dspy.english.lexicon import FUNCTION_WORDS, is_plural, lemma, normalize, split_words, stem, word_set
from ifdns_dspy.english.signs import CONTRASTS, DENIALS, ENDINGS, STATUSES, TIMES

# These name a part of a document or what it is about, and so pick out no group, time or place.
_NEUTRAL = frozenset(
    map(
        stem,
        word_set(
            "a an the and of our s about following these are here apply rule policy term condition fact case people"
            " person background introduction overview summary general note detail information definition status"
            " section part article chapter guide handbook regulation eligibility benefit entitlement membership fee"
            " pay payment leave return refund delivery access requirement situation record premise context know we"
        ),
    )
)
_NUMBERING = re.compile(r"^(?:(?:section|part|article|chapter|rule) )?\d{1,2}(?:\.\d+)*[.):]? ", re.I)
_ENDING = re.compile(r"[\s,;.]*(?:\b(and|or))?[\s,;.]*$")
_LIST_KIND = re.compile(
    r",? (any|one|at least one|either|all|both|each) of (?:the following|these)(?: conditions| criteria)?"
    r"(?: apply| applies| holds?| (?:is|are) (?:true|met))?$",
    re.I,
)
_CRITERIA = re.compile(r"\b(?:requirement|condition|eligibility|case)", re.I)
_RULE_WORDS = re.compile(r"\b(?:if|unless|must|may|can|cannot)\b", re.I)
_CONDITION = re.compile(r"\b(?:if|unless|when|who|provided|must)\b", re.I)


class Passage(NamedTuple):
    """The `text` to read for some clauses. `scope` says why it may not hold as it stands, if so."""

    clauses: Sequence[Clause]
    text: str
    scope: str = ""


def passages(clauses: Sequence[Clause]) -> Iterator[Passage]:
    """Each clause by itself, except that a list of conditions is joined to the clause that introduces it."""
    items: dict[int, list[Clause]] = defaultdict(list)
    for clause in clauses:
        if clause.lead_in is not None:
            items[clause.lead_in].append(clause)
    taken: set[int] = set()
    for clause in clauses:
        if clause.number in taken:
            continue
        listed = items.get(clause.number, [])
        joined = None if any(each.number in items for each in listed) else _joined(clause, listed)
        if joined:
            taken.update(each.number for each in listed)
        yield Passage([clause, *listed] if joined else [clause], joined or clause.text, _scope(clause))


def _scope(clause: Clause) -> str:
    if clause.quoted:
        return "it is quoted, so the text may not assert it; write it outside the quotation"
    if clause.kind == "row":
        return "it is a row of a table; write what the row says as a sentence"
    if clause.lead_ins and any(not is_neutral(each) or _is_criterion(each, clause.text) for each in clause.lead_ins):
        return (
            f'it belongs to "{clause.lead_ins[-1]}"; write each item as a whole rule, or end the items of a list'
            ' of conditions in "and" or "or"'
        )
    return ""


def _joined(lead_in: Clause, items: list[Clause]) -> str | None:
    """One sentence, where the list says whether one of its items is needed or all."""
    if not items or any(each.kind != "sentence" or each.quoted or each.item != each.number for each in items):
        return None
    opening = normalize(lead_in.text).rstrip(":—- ")
    endings = [_ENDING.search(each.text[-40:]) for each in items]
    joiners = {ending[1] for ending in endings if ending and ending[1]}
    if kind := _LIST_KIND.search(opening):
        opening = opening[: kind.start()]
        joiners.add("and" if kind[1].lower() in ("all", "both", "each") else "or")
    texts = [each.text.removesuffix(ending[0]) for each, ending in zip(items, endings, strict=True) if ending]
    if len(joiners) != 1 or not _CONDITION.search(opening):
        return None
    joiner = joiners.pop()
    if joiner == "and" and not kind and re.search(r"\b(?:unless|not|cannot|no)\b", opening, re.I):
        return None  # A list of grounds for refusal says "and" even where each is enough.
    if any(re.search(r"\b(?:if|unless|when|except)\b", text) for text in texts):
        return None
    return f"{opening} {f' {joiner} '.join(map(_uncapitalised, texts))}."


def _uncapitalised(text: str) -> str:
    first = text.partition(" ")[0]
    is_verb = first.lower() != lemma(first.lower()) and first.endswith("ed")
    return text[:1].lower() + text[1:] if is_verb else text


def is_neutral(text: str) -> bool:
    """Whether a heading or lead-in only names a part of a document, as "Facts" and "The following rules apply:" do."""
    return all(stem(word) in _NEUTRAL for word in split_words(_NUMBERING.sub("", text)))


def _is_criterion(heading: str, sentence: str) -> bool:
    """Under "Requirements", "The driver is insured" says what must be, and not what is."""
    return bool(_CRITERIA.search(heading)) and not _RULE_WORDS.search(sentence) and sentence.lower().startswith("the ")


def narrows(heading: str, sentence: str, concluded: set[str]) -> bool:
    """Whether a heading may limit a sentence: it has a word that is neither the sentence's nor the section's topic.

    `concluded` are the stems of what the section's rules conclude.
    """
    if _is_criterion(heading, sentence):
        return True
    said = set(map(stem, split_words(sentence)))
    for word in split_words(_NUMBERING.sub("", heading)):
        is_topic = stem(word) in concluded and not is_being(word) and not _is_limit(word)
        if stem(word) not in _NEUTRAL and stem(word) not in said and not is_topic:
            return True
    return False


def title_narrows(title: str, sentence: str, kinds: set[str], topic: set[str]) -> bool:
    """A title names the whole text, so it limits a sentence only by a status, a time or a group.

    `kinds` are the stems of the kinds that the text's rules are about, and `topic` those of all its rules' words.
    """
    words = split_words(_NUMBERING.sub("", title))
    said = set(map(stem, split_words(sentence)))
    is_proper_name = len(words) > 1 and all(each[0].isupper() for each in title.split() if len(each) > 3)
    is_topic = any(stem(word) in _NEUTRAL | topic and word not in FUNCTION_WORDS for word in words)
    if not is_proper_name and not is_topic or _is_criterion(title, sentence):
        return True
    for previous, word in zip(["", *words], words, strict=False):
        is_new = stem(word) not in said
        is_modified = bool(previous) and stem(previous) not in said and stem(previous) not in _NEUTRAL
        is_group = is_being(word) and (is_plural(word) or stem(word) in kinds)
        is_audience = is_group or previous == "for" and word not in FUNCTION_WORDS and stem(word) not in topic
        is_narrowed = (is_group or word == words[-1] and stem(word) in kinds) and is_modified and previous != "for"
        if is_new and (_is_limit(word) or is_audience and stem(word) not in kinds) or is_narrowed:
            return True
    return False


def _is_limit(word: str) -> bool:
    if word.endswith("ed") and lemma(word) in ENDINGS:
        return True
    limits = (STATUSES, TIMES, DENIALS, CONTRASTS - {"condition"})
    return word[0].isdigit() or word in ("if", "when", "under", "over") or any(lemma(word) in each for each in limits)
