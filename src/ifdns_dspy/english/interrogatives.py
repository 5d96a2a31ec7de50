"""Asking for an input in English, from its gloss or else from its name."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ifdns_dspy.english.dictionary import verb_forms, word_classes
from ifdns_dspy.english.glosses import gloss
from ifdns_dspy.english.lexicon import (
    ARTICLES,
    MODALS,
    POSSESSIVES,
    PREPOSITIONS,
    PRONOUNS,
    is_plural,
    split_words,
    third_person,
    word_set,
)
from ifdns_dspy.english.predicates import ADVERBS, addressed, denied
from ifdns_dspy.english.wording import English, Glosses, joined
from ifdns_dspy.logic import Atom, Compare, Const, Formula, Func, Not
from ifdns_dspy.logic.facts import NEGATED
from ifdns_dspy.logic.names import Name

_ASKER = ("i", "me", "you", "asker", "user")  # what a translation calls whoever tells the story
_INVERTING = (MODALS - {"cannot"}) | word_set("am is are was were will shall")
_PERFECT = word_set("has have had")
_DO = word_set("do does did")
_DETERMINERS = ARTICLES | POSSESSIVES | word_set("this these each every some any all")
_SUBORDINATORS = word_set("that who whom which whose when where while if because unless although")
_WH_WORDS = word_set("how what when where which who why")
_UNITS = word_set("dollar pound euro point year month week day hour minute mile kilo kg km")
_MOST_LISTED = 12


class Asker:
    """Words questions and conditions. `text` is the rules' own wording, from which articles and capitals are taken.

    >>> asker = Asker("Pupils who live in Wales ride free.", {("Kit", 0): ((), "you have a kit")})
    >>> asker.whether(Atom("Kit")), asker.whether(Atom("LivesInWales", (Const("ann"),)))
    ('Do you have a kit?', 'Does Ann live in Wales?')
    """

    def __init__(self, text: str, glosses: Glosses) -> None:
        self.english = English(text, {**{(name, 0): ((), "you") for name in _ASKER}, **glosses})
        self.text = text

    def condition(self, fact: Formula) -> str:
        """A clause that can follow "if"."""
        match fact:
            case Not(Compare(op, left, right)):
                return self.condition(Compare(NEGATED[op], left, right))  # type: ignore[arg-type]
            case Not(Atom() as atom) if denial := denied(self.condition(atom).split(), ()):
                return " ".join(denial)
            case Compare(_, Const(name) as left, _) if (name, 0) not in self.english.glosses:
                clause = self.english.clause(fact)
                return self._phrase(left) + _addressed(clause.removeprefix(self.english.term(left)))
            case Atom(_, (_,)) if not self.english.glossed(fact):
                return _with_article(_addressed(self._with_capitals(self.english.clause(fact))))
            case Atom() | Not(Atom()):
                return _addressed(self._with_capitals(self.english.clause(fact)))
        return _addressed(self.english.clause(fact))

    def conditions(self, facts: Sequence[Formula]) -> str:
        return joined([self.condition(fact) for fact in facts], "and")

    def whether(self, atom: Atom) -> str:
        statement = re.sub(r"^(?:whether|if|that) ", "", self.condition(atom), flags=re.I)
        words = statement.split()
        if not atom.args and _lacks_subject(words):
            words = _addressed(f"you {statement[0].lower()}{statement[1:]}").split()
        if words[0].lower() in _DETERMINERS | PRONOUNS | {"there"}:
            words[0] = words[0].lower()
        if inverted := _inverted(words):
            return _asked(inverted)
        if any(_tense(word) or word in _INVERTING for word in words[1:]):
            return f"Is it true that {' '.join(words)}?"
        return f"Does this apply: {' '.join(words)}?"

    def what(self, term: Func | Const, unit: str = "", members: Sequence[object] = ()) -> str:
        """A question for a quantity, with its `unit` or the `members` of its type."""
        question = self._by_verb(term) or self._for_phrase(self._phrase(term))
        if unit and not set(split_words(unit)) & set(split_words(question)):
            question += f", in {unit}"
        if isinstance(members, range):
            question += f", from {members[0]} to {members[-1]}"
        elif members:
            names = [str(member).replace("_", " ") for member in members[:_MOST_LISTED]]
            if members[_MOST_LISTED:]:
                names[-1] = "another"
            question += f": {joined(names, 'or')}"
        return f"{question}?"

    def how_many(self, type: str) -> str:
        *first, last = split_words(type) or [type]
        return f"How many {' '.join([*first, _plural(last)])} are there?"

    def _phrase(self, term: Func | Const) -> str:
        if isinstance(term, Const) and not self.english.glossed(Func(term.name, ())):
            return "today's date" if term.name == "today" else f"the {' '.join(split_words(term.name)) or term.name}"
        return _addressed(self.english.term(term))

    def _for_phrase(self, phrase: str) -> str:
        first, *rest = phrase.split()
        first = first.lower() if first.lower() in _DETERMINERS | _WH_WORDS else first
        if first not in _WH_WORDS:
            is_bare = first.islower() and first not in _DETERMINERS and not re.search(r"'s\b|^today", phrase)
            return f"What is {'the ' if is_bare else ''}{' '.join([first, *rest])}"
        for place, word in enumerate(rest):
            opens_subject = word in _DETERMINERS | PRONOUNS or word[0].isupper()
            if opens_subject and (inverted := _inverted(rest[place:])):
                return _asked([first, *rest[:place], *inverted]).removesuffix("?")
        return f"Can you say {' '.join([first, *rest])}"

    def _by_verb(self, term: Func | Const) -> str:
        """The reader names a quantity by its verb and unit, as `owe_dollar`."""
        verb, *unit = split_words(term.name) or [""]
        if not isinstance(term, Func) or len(term.args) != 1 or len(unit) != 1 or unit[0] not in _UNITS:
            return ""
        meaning = self.english.glosses.get((term.name, 1), ((), ""))[1]
        if meaning not in ("", gloss(Name("function", term.name, 1), "").meaning) or "base" not in verb_forms(verb):
            return ""
        subject = self.english.term(term.args[0])
        return f"How many {_plural(unit[0])} {'do' if subject == 'you' else 'does'} {subject} {verb}"

    def _with_capitals(self, words: str) -> str:
        """Names lose their capitals in a predicate, and the text has them."""
        proper = set(re.findall(r"(?<=[a-z,] )[A-Z]\w+", self.text))
        spelt = {name.lower(): name for name in proper if name.lower() not in _DETERMINERS | PRONOUNS}
        return re.sub(r"\w+", lambda word: spelt.get(word[0], word[0]), words) if spelt else words


def _addressed(words: str) -> str:
    """`words` as said to the asker.

    >>> _addressed("the age of you is 3 and you usually lives here")
    'your age is 3 and you usually live here'
    """
    words = re.sub(r"\b[Tt]he asker\b|^I\b(?= [a-z])|^You\b", "you", words)
    return addressed(re.sub(r"\b[Mm]y\b", "your", words), "you")


def _with_article(clause: str) -> str:
    """
    >>> _with_article("Ann is member"), _with_article("Ann is local")
    ('Ann is a member', 'Ann is local')
    """
    bare = re.fullmatch(r"(.* (?:is|are)) ([a-z]+)", clause)
    classes = word_classes(bare[2]) if bare else {}
    if not bare or "noun" not in classes or "adj" in classes or is_plural(bare[2]) or bare[2].endswith(("ed", "ing")):
        return clause
    return f"{bare[1]} {'an' if bare[2][0] in 'aeio' else 'a'} {bare[2]}"


def _lacks_subject(words: list[str]) -> bool:
    """Whether a gloss opens with its verb, as "lives in Wales" does."""
    first = words[0].lower()
    if first in _INVERTING | _PERFECT:
        return True
    following = words[1] if words[1:] else ""
    return "s" in verb_forms(first) and (following in _DETERMINERS | PREPOSITIONS and following != "of")


def _inverted(words: list[str]) -> list[str]:
    """
    >>> " ".join(_inverted("the hirer holds a card that is valid".split()))
    'does the hirer hold a card that is valid'
    """
    clause = _with_auxiliary(words)
    return [clause.auxiliary, *clause.subject, *clause.rest] if clause else []


class _Clause(NamedTuple):
    subject: list[str]
    auxiliary: str
    rest: list[str]


def _with_auxiliary(words: list[str]) -> _Clause | None:
    """A statement's parts, with "do" where it has no auxiliary; None where its verb cannot be told for sure."""
    place = _verb_place(words)
    if place is None:
        return None
    subject, verb, rest = words[:place], words[place], words[place + 1 :]
    if verb == "cannot":
        verb, rest = "can", ["not", *rest]
    following = next((word for word in rest if word not in ADVERBS | {"not"}), "")
    is_perfect = verb in _PERFECT and (following == "been" or "participle" in verb_forms(following))
    is_auxiliary = verb in _INVERTING or is_perfect or (verb in _DO and rest[:1] == ["not"])
    tense = _tense(verb)
    for joiner, word in zip(rest, rest[1:], strict=False):
        is_verb = word in _INVERTING | _PERFECT or (tense != "base" and not is_auxiliary and _tense(word) == tense)
        if joiner in ("and", "or", "but") and (is_verb or word in PRONOUNS):
            return None
    if is_auxiliary:
        return _Clause(subject, verb, rest)
    return _Clause(subject, {"base": "do", "s": "does", "past": "did"}[tense], [verb_forms(verb)[tense], *rest])


def _verb_place(words: list[str]) -> int | None:
    """The first auxiliary of the main clause, unless a verb with an object comes before it; else its first verb."""
    first_verb = None
    for place, (before, word) in enumerate(zip(words, words[1:], strict=False), 1):
        if word in _SUBORDINATORS or (first_verb and word in _DETERMINERS and words[place - 1] not in PREPOSITIONS):
            break
        if before in _DETERMINERS | PREPOSITIONS or before.endswith("'s"):
            continue
        if word in _INVERTING | _PERFECT | _DO | {"cannot"}:
            return place
        subject = next(each for each in reversed(words[:place]) if each not in ADVERBS or each == words[0])
        takes_base = subject in ("you", "we", "they") or (subject.islower() and is_plural(subject))
        tense = _tense(word)
        if first_verb is None and tense and (tense != "base" or takes_base) and word not in ADVERBS:
            first_verb = place
            if words[0] in PRONOUNS or words[0][0].isupper():
                break
    return first_verb


def _tense(word: str) -> str:
    forms = verb_forms(word)
    return next((tense for tense in ("base", "s", "past") if tense in forms), "")


def _asked(words: list[str]) -> str:
    text = " ".join(words)
    return f"{text[0].upper()}{text[1:]}?"


def _plural(noun: str) -> str:
    irregular = {"child": "children", "person": "people", "kg": "kg", "km": "km"}
    is_already = is_plural(noun) and "noun" in word_classes(noun)
    return irregular.get(noun) or (noun if is_already else third_person(noun).replace("oes", "os"))
