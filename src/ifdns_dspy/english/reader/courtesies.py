"""The sentences with which people open and close a document, and which state no rule and no fact."""

import re

from ifdns_dspy.english.lexicon import FUNCTION_WORDS, normalize, split_words, stem, word_set
from ifdns_dspy.english.nouns import is_being
from ifdns_dspy.english.reader.exceptions import Line
from ifdns_dspy.english.reader.headings import is_limit, is_neutral, kinds_in, topic_of
from ifdns_dspy.english.signs import MONTHS

_NAME = r"(?-i:[A-Z][\w.&'-]*)(?: (?-i:[A-Z][\w.&'-]*)){0,3}"
_PLACE = rf"(?:(?:the|our|your) )?(?:{_NAME}|\w+)(?: team| desk| office)?"
_TEXT = r"(?:this|these|the following) (?:policy|rules|terms|document|notice|guide|page|handbook)"
_REFERRAL = rf"(?:please )?(?:contact|ask|see|visit|call|email) (?:{_PLACE}|\S+)"
# The group, if any, holds the words that could still limit the text.
_COURTESIES = [
    r"(?:dear|hi|hello|good morning|good afternoon)(?: (\w+))?",
    rf"(?:(?:kind |best |warm )?regards|best wishes|(?:yours )?sincerely|(?:many )?thanks|thank you)(?:,? {_PLACE})?",
    rf"(?:thanks|thank you) for (?:your \w+|reading|(?:choosing|visiting|joining) (?:us|({_PLACE})))",
    rf"welcome(?: to ({_PLACE}))?",
    r"(?:we hope (?:that )?you )?enjoy your (?:stay|visit)",
    rf"please read {_TEXT}(?: carefully)?",
    rf"{_TEXT} (?:explains?|describes?|sets? out|outlines?) (?P<about>(?:who|how|what|the|our) [\w ]+)",
    rf"(?:if you have (?:any )?questions|for (?:more|further) (?:information|details)),? {_REFERRAL}",
    rf"{_REFERRAL} (?:if you have|with) (?:any )?questions",
    rf"(?:last )?(?:updated|revised|reviewed):? (?:on )?(?:(?:{'|'.join(sorted(MONTHS))}|may|\d+),? ){{0,2}}[\d/-]+",
]
_COURTESY = "|".join(_COURTESIES)
_EVERYONE = word_set("all everyone team there colleagues friends")
_LONGEST = 200


def pass_over_courtesies(lines: list[Line]) -> None:
    """Such a line has no logic, unless it names a time, a status or a group that the rules do not."""
    unread = [line for line in lines if line.problem and _stands_alone(line)]
    if not unread:
        return
    kinds, topic = kinds_in(lines), topic_of(lines)
    says_you = any(each.subject.quantifier == "you" for line in lines for each in line.statements)
    for line in unread:
        text = normalize(line.clauses[0].text).rstrip(",.!:")
        if found := re.fullmatch(_COURTESY, text, re.I):
            words = [word for group in found.groups() if group for word in split_words(group)]
            is_greeting = found.lastindex == 1
            if is_greeting and says_you and not _EVERYONE.issuperset(words):
                continue  # It says who "you" is.
            if found["about"] and not all(_is_known(word, topic) for word in words):
                continue
            if not any(_may_limit(word, kinds) for word in words):
                line.problem = ""


def _stands_alone(line: Line) -> bool:
    clause = line.clauses[0]
    return not line.rules and len(line.clauses) == 1 and not clause.quoted and len(clause.text) <= _LONGEST


def _is_known(word: str, topic: set[str]) -> bool:
    return word in FUNCTION_WORDS or word in ("how", "what") or is_neutral(word) or stem(word) in topic


def _may_limit(word: str, kinds: set[str]) -> bool:
    if word in _EVERYONE or is_neutral(word):
        return False
    return is_limit(word) or word in ("for", "in") or is_being(word) and stem(word) not in kinds
