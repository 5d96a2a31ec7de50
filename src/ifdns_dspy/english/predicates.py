"""The grammar of a name or a gloss: its verb, its denial, and its agreement with "you"."""

import functools
import re
from collections.abc import Sequence
from itertools import pairwise

from ifdns_dspy.english.dictionary import verb_forms, word_classes
from ifdns_dspy.english.lexicon import (
    ARTICLES,
    COPULAS,
    HAVE,
    MODALS,
    NEGATORS,
    POSSESSIVES,
    PREPOSITIONS,
    PRONOUNS,
    QUANTIFIERS,
    is_only_a_name,
    is_plural,
    singular,
    split_words,
    third_person,
    word_set,
)

ADVERBS = word_set("already also always ever never normally often still usually")
_BE = COPULAS | word_set("was were")
_AUXILIARIES = MODALS | word_set("am is are was were will shall does did")
_DENIED = {"can": "cannot", "must": "need not"}
_UNDENIABLE = word_set("cannot could should might would shall")  # "not" after one of these says more than its denial
_JOINERS = word_set("and or but if unless when while because")
_BLURRING = NEGATORS | QUANTIFIERS | word_set("only always still also already")
_OPENS_NOUN = ARTICLES | word_set("every each any no")
_WITH_YOU = {"am": "are", "is": "are", "was": "were", "has": "have", "does": "do"}


class Usage:
    """How a text uses its words, which tells the grammar of the names that were made from it."""

    def __init__(self, text: str) -> None:
        self.text = text
        words = split_words(text)
        self.words, self.pairs = frozenset(words), frozenset(pairwise(words))

    @functools.cached_property
    def spellings(self) -> frozenset[str]:
        return frozenset(re.findall(r"\w+", self.text))

    @functools.cached_property
    def _proper(self) -> dict[str, str]:
        """The words that have a capital inside a sentence, and never lack one."""
        capitals = re.findall(r"(?<=[a-z,] )[A-Z]\w+", self.text)
        return {word.lower(): word for word in capitals if word.lower() not in self.spellings}

    def follows(self, word: str, *before: str) -> bool:
        return any((each, word) in self.pairs for each in before)

    def verb_phrase(self, name: str, objects: int) -> list[str]:
        """What a predicate says of its first argument, or nothing where its grammar is not certain.

        >>> usage = Usage("A member visits the gym.")
        >>> [usage.verb_phrase(name, 0) for name in ("Member", "VisitsGym", "Furniture")]
        [['is', 'a', 'member'], ['visits', 'the', 'gym'], []]
        """
        first, *rest = self._predicate(self._with_articles(split_words(name)), objects) or [""]
        return [first, *(self._proper.get(word, word) for word in rest)] if first else []

    def _predicate(self, words: list[str], objects: int) -> list[str]:
        if not words or objects > 1:
            return []
        first, *rest = words
        if first == "is" and rest:
            return self._copular(rest, objects) or ([] if objects else words)
        if rest and first in _AUXILIARIES:
            return words
        if first in ("has", "have"):
            return ["has", *rest]
        if verb := self._verb(first, rest, objects):
            return [*verb, *rest]
        return self._copular(words, objects)

    def _with_articles(self, words: list[str]) -> list[str]:
        """A name's words, with each article that the text has between two of them."""
        spelled = words[:1]
        for before, word in pairwise(words):
            fitting = [each for each in ("the", "a", "an") if {(before, each), (each, word)} <= self.pairs]
            spelled += [*fitting[:1], word] if (before, word) not in self.pairs else [word]
        return spelled

    def _verb(self, first: str, rest: list[str], objects: int) -> list[str]:
        """`first` as the verb of a singular subject, if it is one."""
        forms, classes = verb_forms(first), word_classes(first)
        if rest and self.follows(first, *_OPENS_NOUN) and (first, rest[0]) in self.pairs:
            return []
        if "s" in forms or (not classes and singular(first) != first and (rest or objects)):
            return [first]
        if "base" in forms and "adj" not in classes:
            takes_object = objects and not rest and third_person(first) in self.words
            return [third_person(first)] if "noun" not in classes or takes_object else []
        if "participle" in forms and self.follows(first, *_BE):
            return []
        if "participle" in forms and self.follows(first, *HAVE):
            return ["has", first]
        has_object = rest[0] not in PREPOSITIONS if rest else objects
        is_active = "participle" not in forms or self.follows(first, "who", *PRONOUNS)
        return [first] if "past" in forms and (is_active or (has_object and "adj" not in classes)) else []

    def _copular(self, words: list[str], objects: int) -> list[str]:
        if (objects and words[-1] not in PREPOSITIONS) or not _AUXILIARIES.isdisjoint(words):
            return []
        phrase = words[: next((place for place, word in enumerate(words) if word in PREPOSITIONS), len(words))]
        if not phrase or words[0] in ARTICLES:
            return ["is", *words]
        head = phrase[-1]
        classes = word_classes(head)
        is_quality = "adj" in classes or not verb_forms(head).keys().isdisjoint(("participle", "ing"))
        if self._is_counted(phrase) and not head.endswith("ed"):
            return ["is", "an" if re.match("[aeio]|un[^i]|uni[mn]|hour|hon", words[0]) else "a", *words]
        may_be_active = objects and head in self.words and "past" in verb_forms(head) and words[-1] != "by"
        return ["is", *words] if (is_quality and not may_be_active) or self.follows(words[0], *_BE, "not") else []

    def _is_counted(self, phrase: list[str]) -> bool:
        """Whether the text treats a phrase as a noun that takes "a"."""
        head = phrase[-1]
        if any((head, noun) in self.pairs for noun in ("person", "thing", "people", "things")) or is_plural(head):
            return False
        if not self.words.isdisjoint([head + "s", head + "es", head[:-1] + "ies"]):
            return "noun" in word_classes(head) or not word_classes(head)
        could_modify = "adj" in word_classes(head) and not phrase[1:]
        return self.follows(phrase[0], "a", "an", "every", "each") and not could_modify


@functools.lru_cache(maxsize=1)  # One text is worded from many times in a row.
def usage_of(text: str) -> Usage:
    return Usage(text)


def denied(statement: Sequence[str], subjects: Sequence[str]) -> list[str]:
    """A statement with "not", or nothing where that might say something else. Each of `subjects` is one individual.

    >>> [" ".join(denied(each.split(), ["x"])) for each in ("x wrote a book", "x must pay", "some guest is late")]
    ['x did not write a book', 'x need not pay', '']
    """
    place = _verb_place(statement, subjects)
    if place is None or not (_BLURRING | _JOINERS).isdisjoint(word.lower() for word in statement):
        return []
    subject, verb, rest = list(statement[:place]), statement[place], list(statement[place + 1 :])
    if verb in _UNDENIABLE:
        return []
    if _is_auxiliary(verb, rest[0] if rest else ""):
        return [*subject, *_DENIED.get(verb, f"{verb} not").split(), *rest]
    forms = verb_forms(verb) or ({"s": singular(verb)} if singular(verb) != verb else {})
    is_plural_subject = subject[-1].lower() in ("you", "we", "they", "i") or verb == "have"
    for tense, auxiliary in (
        (("base", "do"), ("past", "did")) if is_plural_subject else (("s", "does"), ("past", "did"))
    ):
        if tense in forms:
            return [*subject, auxiliary, "not", forms[tense], *rest]
    return []


def _is_auxiliary(verb: str, following: str) -> bool:
    if verb in HAVE:
        return following == "been" or "participle" in verb_forms(following)
    if verb in ("does", "did"):
        return "base" in verb_forms(following) and (verb == "did" or "noun" not in word_classes(following))
    return verb in _AUXILIARIES


def _verb_place(statement: Sequence[str], subjects: Sequence[str]) -> int | None:
    """After a pronoun or a name; else at the first auxiliary, if a definite noun phrase is all that comes before."""
    first = statement[0]
    if first in subjects or first.lower() in PRONOUNS:
        return 1 if statement[1:] else None
    if first.lower() in ("the", *POSSESSIVES) or first.endswith("'s"):
        for place, word in enumerate(statement[2:], 2):
            if word in _AUXILIARIES | HAVE:
                return place
            if word in ("that", "who", "which", "to", *PRONOUNS) or not verb_forms(word).keys().isdisjoint(
                ("s", "past")
            ):
                return None
    elif first.istitle() and first.lower() not in ARTICLES and statement[1:] and not is_plural(first.lower()):
        is_name = is_only_a_name(first.lower())
        return 1 if statement[1] in _AUXILIARIES or (is_name and "s" in verb_forms(statement[1])) else None
    return None


def addressed(words: str, name: str) -> str:
    """`words` with "you" for `name`.

    >>> addressed("x has paid x's fee", "x"), addressed("the age of x", "x")
    ('you have paid your fee', 'your age')
    """
    name = re.escape(name)
    words = re.sub(rf"\b{name}'s\b", "your", words)
    owned = r"(?!(?:the|and|that|is)\b)\w+"
    words = re.sub(rf"\bthe ((?:{owned} ){{0,3}}{owned}) of {name}\b", r"your \1", words)

    def agreeing(match: re.Match[str]) -> str:
        before, adverb, verb = match.groups("")
        if before.strip() not in PREPOSITIONS:
            verb = _WITH_YOU.get(verb) or verb_forms(verb).get("s", verb)
        return f"{before}you{adverb} {verb}" if verb else f"{before}you{adverb}"

    return re.sub(rf"(\w+ )?\b{name}\b( (?:{'|'.join(ADVERBS)}|\w+ly)\b)?(?: (\w+))?", agreeing, words)
