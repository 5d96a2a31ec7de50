"""What a question asks: the statements in it, and then a claim, a number or a choice among options."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from string import ascii_uppercase

from ifdns_dspy.documents.clause import Clause
from ifdns_dspy.documents.clauses import split_clauses
from ifdns_dspy.english.grammar.tokens import Unread
from ifdns_dspy.english.lexicon import normalize, split_words
from ifdns_dspy.english.marks import SUPPOSED
from ifdns_dspy.english.reader.claims import read_claim, read_quantity
from ifdns_dspy.english.reader.discourse import Discourse
from ifdns_dspy.english.reader.texts import read_text
from ifdns_dspy.english.reader.vocabulary import Vocabulary
from ifdns_dspy.logic.formula import TRUE, Formula
from ifdns_dspy.logic.items import Entry
from ifdns_dspy.logic.names import names_in
from ifdns_dspy.logic.query import Modal, Mode, Query

_SOURCE = r"(?:(?:based on|given|according to) (?:the|this|these) [^,]{1,40}, )?"
_LEAD_IN = re.compile(
    rf"{_SOURCE}(?:true or false|yes or no|is it (?:true|the case|correct) that|does it follow that"
    r"|can we conclude that|must it be true that)\s*[:,?]?\s*",
    re.I,
)
_ASKS_TRUTH = re.compile(
    rf"{_SOURCE}(?:is (?:the following|this)(?: statement| claim| conclusion)? )?(?:true|yes)"
    r"(?:,? (?:or )?(?:false|no|unknown|uncertain))*\?",
    re.I,
)
_OPEN_QUESTION = re.compile(r"(?:who|whom|whose|what|which|why|how|where|when (?:is|are|do|does|did|can|will))\b", re.I)
_PRONOUN = re.compile(r"\b(?:he|she|it|they|his|her|its|their)\b", re.I)
_SUPPOSITION = re.compile(r"(?:suppose|assume|imagine)(?: that)? (.+)", re.I)
_OPTIONS_CONDITION = re.compile(r"(?:if|given that) (.+), (?:then )?((?:which|what|each|all|who)\b.*)", re.I)
_ABOUT_THE_TEXT = re.compile(r"\b(?:above|statements?|information|passage)\b")
_OPTIONS_STEM = re.compile(
    rf"{_SOURCE}(?:which|what|each|all)(?: one)?(?: of (?:the following|these))?(?: statements?| conclusions?)?"
    r" (.+?)(?: (?:from|on the basis of|according to|given) (?:the|this|these|them)[\w ]*?)?,?( except)?[?:.]?",
    re.I,
)
_MODES: dict[Mode, str] = {
    "must": r"must (?:also )?be (?:true|the case)|(?:is|are) (?:true|correct)|(?:logically )?follows?"
    r"|can be (?:properly |logically )?(?:inferred|concluded|deduced|derived)",
    "cannot": r"cannot be (?:true|the case)|must be false|is false|is not true|is impossible",
    "could": r"(?:could|can|may|might) be (?:true|the case)|is possible",
    "need-not": r"(?:could|can|may|might) be false|need not be true|is not necessarily true|does not follow"
    r"|cannot be (?:properly |logically )?(?:inferred|concluded|deduced|derived)",
}
_OPPOSITES: dict[Mode, Mode] = {"must": "need-not", "need-not": "must", "could": "cannot", "cannot": "could"}


def read_query(
    question: str, options: Sequence[str], asks_number: bool, discourse: Discourse, known: Vocabulary
) -> Query:
    clauses = [each for each in split_clauses(question) if not _ASKS_TRUTH.fullmatch(each.text)]
    if not clauses:
        return Query(problems=('There is no claim to decide. Ask something such as "Can Ann vote?"',))
    *stated, asked = clauses
    text = normalize(asked.text)
    if options and (condition := _OPTIONS_CONDITION.fullmatch(text)):
        text = condition[2]
        if not _ABOUT_THE_TEXT.search(condition[1]):
            stated.append(replace(asked, text=f"Suppose {condition[1]}."))
    if _PRONOUN.search(question):
        _recall_individual(discourse, known)
    query = _read_statements(stated, discourse, known)
    if query.given:
        known = known.including(query.given)
    try:
        for entry in query.supposed:
            _check_supposition(entry.formula or TRUE, known)
        if options:
            return replace(query, options=_read_options(text, options, discourse, known))
        if asks_number or re.match(r"how (?:old|many|much)\b", text, re.I):
            return replace(query, claim=read_quantity(text, discourse, known))
        return _with_claim(query, text, discourse, known)
    except Unread as unread:
        return replace(query, problems=(*query.problems, f"The question was not read; {unread}"))


def _recall_individual(discourse: Discourse, known: Vocabulary) -> None:
    """A pronoun in the question can mean the one individual that the text names, if the text ends on them."""
    if sum(name.kind == "constant" for name in known.names) == 1:
        for entry in known.entries[-3:]:
            with suppress(Unread):
                discourse.read(entry.sentence)


def _read_statements(clauses: list[Clause], discourse: Discourse, known: Vocabulary) -> Query:
    if not clauses:
        return Query()
    suppositions = {each.number: found[1] for each in clauses if (found := _SUPPOSITION.fullmatch(each.text))}
    clauses = [replace(each, text=suppositions.get(each.number, each.text)) for each in clauses]
    given, supposed, problems = [], [], []
    for entry in read_text(clauses, discourse, known):
        if entry.is_open:
            problems.append(f'"{entry.sentence}" was not read; {entry.reasons[0]}')
        elif entry.numbers[0] in suppositions:
            supposed.append(replace(entry, sentence=SUPPOSED + entry.sentence, numbers=()))
        elif entry.formula is not None:
            given.append(replace(entry, numbers=()))
    return Query(given=tuple(given), supposed=tuple(supposed), problems=tuple(problems))


def _with_claim(query: Query, text: str, discourse: Discourse, known: Vocabulary) -> Query:
    if (lead_in := _LEAD_IN.match(text)) and text[lead_in.end() :]:
        text = text[lead_in.end() :]
    elif text.endswith("?") and (asking := _OPEN_QUESTION.match(text)):
        if asking[0].lower() == "what":
            return replace(query, claim=read_quantity(text, discourse, known))
        raise Unread(asking[0], 'ask for a yes or a no, as in "Can Ann vote?", or for a number')
    claim = read_claim(text, discourse, known)
    _check_wording(text, claim.formula, discourse, known)
    if claim.supposed:
        _check_supposition(claim.supposed, known)
    given = [Entry(claim.member, f"As named in: {text}")] if claim.member else []
    supposed = [Entry(claim.supposed, SUPPOSED + text)] if claim.supposed else []
    return replace(query, claim=claim.formula, given=(*query.given, *given), supposed=(*query.supposed, *supposed))


def _check_wording(text: str, claim: Formula, discourse: Discourse, known: Vocabulary) -> None:
    for name in names_in([claim]):
        is_new = name.kind != "constant" and name not in known.names
        if discourse.is_literal and is_new and (near := known.near(name)):
            raise Unread(name.text, f"the text says {near}; ask in the text's own words")
        if name.text.startswith("Can") and "may" in split_words(text) and known.is_ability(name):
            raise Unread("may", 'the text says what someone can do, not what they are allowed to; ask with "can"')


def _check_supposition(supposed: Formula, known: Vocabulary) -> None:
    """What the text has no name for could undo any of its facts, as joining undoes not being a member."""
    for name in names_in([supposed]):
        if name.kind != "constant" and name not in known.names:
            raise Unread(name.text, 'suppose something in the text\'s own words, as in "… if she is a member?"')


def _read_options(
    stem: str, options: Sequence[str], discourse: Discourse, known: Vocabulary
) -> dict[str, tuple[Modal]]:
    if who := re.fullmatch(r"who (.+)\?", stem, re.I):
        mode, options = "must", [f"{option.rstrip('.')} {who[1]}." for option in options]
    else:
        mode = _mode(stem)
    read = {}
    for letter, option in zip(ascii_uppercase, options, strict=False):
        claim = read_claim(normalize(option), discourse, known)
        if claim.member or claim.supposed:
            raise Unread(option.split()[0], 'write each option as a plain statement, such as "Ann can vote."')
        read[letter] = (Modal(mode, claim.formula),)
    return read


def _mode(stem: str) -> Mode:
    if asked := _OPTIONS_STEM.fullmatch(stem):
        for mode, pattern in _MODES.items():
            if re.fullmatch(pattern, asked[1], re.I):
                return _OPPOSITES[mode] if asked[2] else mode
    raise Unread(stem.split()[0], 'only a question such as "Which must be true?" can be decided by logic')
