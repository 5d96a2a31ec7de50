"""A sentence as content words, with the logical and filler words in the gaps between them."""

import functools
import re
from dataclasses import dataclass

from ifdns_dspy.english.lexicon import (
    ARTICLES,
    DO,
    GENERIC_NOUNS,
    HAVE,
    MODALS,
    POSSESSIVES,
    PREPOSITIONS,
    is_participle,
    is_plural,
    may_be_verb,
    normalize,
    word_classes,
    word_set,
)
from ifdns_dspy.english.numbers import mask_amounts
from ifdns_dspy.translation.sentence.idioms import spell_out

TOKEN = re.compile(r"[$£€]?-?\d+(?:[.,:]\d+)*%?(?![\w-])|\w+(?:[-'/&+.]\w+)*(?:(?<=s)')?|[^\w\s\"'.!?]")
UNSUPPORTED = "unsupported"
CUES = frozenset(
    {*word_set("if iff unless except all no some only neither to and but or nor who then , xor"), "only if", "not all"}
    | {UNSUPPORTED}
)
SUBJECT_PRONOUNS = word_set("he she it they you i we")
_ADVERBS = word_set("never neither no longer often sometimes already ever just")
_NEVER_VERBS = word_set("aged kg km cm mm lb lbs kph mph pm")
COLLECTIVE_NOUNS = word_set("staff personnel police crew faculty cattle fish sheep aircraft")


def _table(rows: dict[str, str]) -> dict[tuple[str, ...], tuple[str, ...]]:
    return {
        tuple(phrase.split()): tuple(marks.split("+")) if marks else ()
        for marks, phrases in rows.items()
        for phrase in phrases.split("|")
    }


# What each phrase leaves in its gap.
_ANYWHERE = _table({
    "to": "in order to",
    "iff": "if and only if|exactly when|when and only when",
    "only if": "only if|only when|only provided|only as long as",
    "if": "if|when|whenever|provided that|providing that|as long as|so long as|on condition that",
    "unless": "unless",
    "except": "except|with the exception of|except for|except if|except when|except where"
    "|other than|apart from|excluding",
    "xor": "but not both|( but not both )",
    "and": "and|as well as",
    "but": "but|while|whereas|although|though|;",
    "or": "or|and/or",
    "nor": "nor",
    "who": "who|that|which",
    "who+their": "whose",
    "then": "then",
    ",": ",",
    "they": "he or she|she or he|he/she|s/he",
    "their": "his or her|her or his|his/her",
    "is": "is|am",
    "are": "are",
    "do": "do|does|did|will|shall",
    "either": "either",
    "the": "the|this|these",
    "": "also|both|always|still|however|automatically|or both|( or both )|but not necessarily both"
    "|( but not necessarily both )",
    UNSUPPORTED: "otherwise|else|because|therefore|whether|whom|not only|not both|even if|even when|even though|(",
})  # fmt: skip
# These are logical only where a clause opens; elsewhere they are words of a phrase ("has no debts").
_OPENING = _table({
    "all": "all|all the|all of the|each of the",
    "all+each": "every|each",
    "any": "any",
    "all+one": "everyone|everybody",
    "all+thing+each": "everything",
    "any+one": "anyone|anybody",
    "any+thing+each": "anything",
    "all+one+who": "whoever",
    "people": "those",
    "no": "no|none of the",
    "no+one": "no one|no-one|nobody",
    "no+thing+each": "nothing",
    "not all": "not all|not every",
    "not all+one": "not everyone",
    "some": "some|some of the|at least one",
    "some+one": "someone|somebody",
    "some+thing+each": "something",
    "only": "only",
})  # fmt: skip
_FIRST = _table({
    "neither": "neither",
    "to": "to",
    "": "but|yet|however|however ,|nevertheless ,|also ,|in addition ,|moreover ,|furthermore ,|and",
    "unless": "|".join(
        f"{opening}{subject} does not apply {to}"
        for opening in ("", "but ", "however , ")
        for subject in ("this", "that", "this rule", "the rule")
        for to in ("to", "if", "when")
    ),
})  # fmt: skip
_LONGEST_PHRASE = max(map(len, [*_ANYWHERE, *_OPENING, *_FIRST]))
_NUMBER_PHRASE = re.compile(
    r"\b(?:(?:or|and) (?:more|over|older|above|higher|longer|greater|less|fewer|under|younger|below|lower|equal to)\b"
    r"(?! than| \S*\d)|between \S+ and)",
    re.I,
)


@dataclass(frozen=True, slots=True)
class Outline:
    """`gaps[i]` holds the marks before `words[i]`, and the last gap those after the last word.

    `fronted` is the auxiliary that opens a yes/no question: "is", "do", "has" or a modal.
    """

    words: tuple[str, ...]
    gaps: tuple[tuple[str, ...], ...]
    fronted: str = ""

    def word(self, at: int) -> str:
        return self.words[at].lower() if at < len(self.words) else ""

    def spelled(self, at: int) -> str:
        """The word as a reading has it. Articles go, unless "has a stolen car" would turn into "has stolen"."""
        keeps_article = self.has(at, "a") and is_participle(self.word(at)) and self.word(at - 1) in HAVE
        return "a " * keeps_article + self.words[at]

    def has(self, at: int, *marks: str) -> bool:
        return any(mark in self.gaps[at] for mark in marks)

    def cues(self, at: int) -> set[str]:
        return set(self.gaps[at]) & CUES

    def pronoun(self, at: int) -> str:
        return next((mark for mark in self.gaps[at] if mark in SUBJECT_PRONOUNS), "")

    def is_name(self, at: int) -> bool:
        return self.words[at][0].isupper()

    def is_auxiliary(self, at: int) -> bool:
        return self.word(at) in MODALS | HAVE | {"was", "were"} and not self.is_name(at)

    def is_plural_noun(self, at: int) -> bool:
        return is_plural(self.word(at)) or self.word(at) in COLLECTIVE_NOUNS

    def starts_verb(self, at: int, plural: bool | None = None) -> bool:
        """Whether a finite verb can start here, agreeing with a subject whose number is known."""
        if at == len(self.words):
            return False
        if self.has(at, "is", "are"):
            return plural is None or self.has(at, "are") == plural
        if self.has(at, "do"):
            return True
        if (self.has(at, "a", "the", "their") and not self.has(at, "person", "people")) or self.is_name(at):
            return False
        word = self.word(at)
        if self.is_auxiliary(at):
            return plural is None or word != ("has" if plural else "have")
        is_adverb = word in _ADVERBS or word.endswith("ly")
        if is_adverb and not self.cues(at + 1) and self.starts_verb(at + 1, plural):
            return not self.has(at + 1, "is", "are")
        if (
            word in PREPOSITIONS | _NEVER_VERBS
            or not may_be_verb(word)
            or (word.endswith("ing") and word not in word_classes(word).get("VERB", ()))
        ):
            return False
        third_person = word.endswith("s") and word not in word_classes(word).get("VERB", ())
        return plural is None or is_participle(word) or third_person != plural

    def ends_plural_subject(self, at: int) -> bool:
        """Whether a plural noun here is followed by what can only be its verb: "loans incur"."""
        after = at + 1
        is_only_verb = set(word_classes(self.word(after))) == {"VERB"} and not is_participle(self.word(after))
        return self.is_plural_noun(at) and is_only_verb and not self.gaps[after] and self.starts_verb(after, True)

    def shape(self) -> tuple[str, ...]:
        """The sentence with each run of content words masked, by which demos are chosen.

        "Tenants pay rent" and "Nora swims" would be alike, so a plural noun in the opening words is marked too.
        """
        marks = [f"{self.fronted if self.fronted in ('is', 'do') else 'can'}?"] if self.fronted else []
        plural = self._opening_plural()
        for at, gap in enumerate(self.gaps):
            marks += [{"it": "they", "he": "they", "she": "they", "thing": "one"}.get(m, m) for m in gap if m != "each"]
            mask = "plural" if at == plural else self._mask(at)
            if mask and marks[-1:] != [mask]:
                marks.append(mask)
        return tuple(marks)

    def _opening_plural(self) -> int | None:
        if self.fronted or self.gaps[0]:
            return None
        for at in range(min(3, len(self.words) - 1)):
            goes_on = self.starts_verb(at + 1, plural=True) or self.cues(at + 1) or at == 0
            if self.gaps[at] or (self.is_plural_noun(at) and not goes_on):
                return None
            if self.is_plural_noun(at):
                return at
        return None

    def _mask(self, at: int) -> str:
        word = self.word(at)
        if word in MODALS:
            return "can"
        if word in ("not", "no", "neither", "with", "without", ""):
            return word
        return "#" if any(character.isdigit() for character in word) else "_"


@functools.lru_cache(maxsize=1 << 12)
def outline(sentence: str) -> Outline:
    """
    >>> outline("If someone is not a member, they must pay.").gaps
    (('if', 'some', 'one', 'is'), ('a',), (',', 'they'), (), ())
    """
    text = spell_out(normalize(sentence))
    kept = {at for match in _NUMBER_PHRASE.finditer(text) for at in range(*match.span())}
    matches = list(TOKEN.finditer(text))
    tokens = [match[0] for match in matches]
    lower = [token.lower() for token in tokens]
    fronted = _fronted(lower) if sentence.rstrip().endswith("?") else ""
    has_number = any(character.isdigit() for character in text) or bool(mask_amounts(tokens)[0])
    words: list[str] = []
    gaps: list[list[str]] = [[]]
    at = 1 if fronted else 0
    while at < len(tokens):
        literal = has_number and matches[at].start() in kept
        length, marks = (0, ()) if literal else _marks(tokens, lower, at, words, gaps[-1])
        if length:
            gaps[-1] += marks
        else:
            words.append(tokens[at])
            gaps.append([])
        at += length or 1
    return Outline(tuple(words), tuple(map(tuple, gaps)), fronted)


def _fronted(lower: list[str]) -> str:
    first = lower[0] if lower else ""
    if first in ("is", "are", "am"):
        return "is"
    if first in DO | {"will", "shall"}:
        return "do"
    return first if first in MODALS | HAVE | {"was", "were"} else ""


def _marks(
    tokens: list[str], lower: list[str], at: int, words: list[str], gap: list[str]
) -> tuple[int, tuple[str, ...]]:
    """How many tokens from `at` belong to the gap and what they leave there; 0 for a content word."""
    word, following = lower[at], lower[at + 1] if at + 1 < len(lower) else ""
    opens = (not words or not CUES.isdisjoint(set(gap) - {"and", "or", "nor", "but", "who"})) and not (
        {"is", "are", "do", "one", *SUBJECT_PRONOUNS} & set(gap)
    )
    opens |= bool(gap) and gap[-1] in ("and", "or") and word.endswith(("one", "body", "thing"))
    is_name = tokens[at][0].isupper() and at > 0 and word != "i" and not tokens[at].isupper()
    if (
        (is_name and word != "the")
        or (tokens[at] == "A" and at > 0)
        or (tokens[at] == "Will" and following != "the" and at == 0)
    ):
        return 0, ()
    tables = [_FIRST] * (at == 0) + [_OPENING] * opens + [_ANYWHERE]
    if not word[-1].isalnum() and word[-1] not in "%'" and word not in ",;(":
        return 1, (UNSUPPORTED,)
    for length in range(min(_LONGEST_PHRASE, len(lower) - at), 0, -1):
        for table in tables:
            if (marks := table.get(tuple(lower[at : at + length]))) is not None:
                return length, marks
    if word in ("provided", "providing") and (following in SUBJECT_PRONOUNS | POSSESSIVES or gap[-1:] == [","]):
        return 1, ("if",)
    if word in ARTICLES or word in ("any", "some"):
        return 1, ("a",)
    if word in POSSESSIVES and following and following not in CUES:
        return 1, ("their", word)
    if word in GENERIC_NOUNS:
        return 1, ("people" if word == "people" or word.endswith("s") else "person",)
    if word in SUBJECT_PRONOUNS and (word not in ("it", "you") or not words or not CUES.isdisjoint(gap)):
        return 1, (word,)
    return 0, ()
