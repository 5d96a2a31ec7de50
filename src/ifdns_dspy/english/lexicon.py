"""Words: their lemmas, their stems and the closed classes."""

import functools
import re

from ifdns_dspy.english.dictionary import verb_forms, word_classes


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


ARTICLES = word_set("a an the")
COPULAS = word_set("is are am be been being")
DO = word_set("do does did")
HAVE = word_set("has have had")
MODALS = word_set("can cannot may must should could would might")
NEGATORS = word_set("not no never neither nor cannot none nobody nothing without")
THIRD_POSSESSIVES = word_set("their his her its")
POSSESSIVES = THIRD_POSSESSIVES | word_set("your my our whose")
PRONOUNS = word_set("he she it they you i we")
GENERIC_NOUNS = word_set("thing things person persons people individual individuals")
PREPOSITIONS = word_set(
    "of in on at to for from by with without under over above below into through during after before within about"
    " between outside inside near against as than per since until"
)
QUANTIFIERS = word_set(
    "all every each any some someone somebody something anyone anybody anything everyone everybody everything whoever"
)
FUNCTION_WORDS = frozenset().union(
    *(ARTICLES, COPULAS, DO, HAVE, MODALS, NEGATORS, POSSESSIVES, PRONOUNS, GENERIC_NOUNS, PREPOSITIONS, QUANTIFIERS),
    word_set(
        "was were will shall if then when whenever unless except only and or but either both who whom that which"
        " them him me us this these those there also always however so such one s otherwise while because"
    ),
)

_CONTRACTIONS = {"can't": "cannot", "can not": "cannot", "won't": "will not", "shan't": "shall not", "i'm": "I am"}
_ENDINGS = {"n't": " not", "'re": " are", "'ve": " have", "'ll": " will", "'s": " is"}
_STRAIGHT = str.maketrans("’‘“”‑", "''\"\"-")
_CONTRACTION = re.compile(r"\b(can't|can not|won't|shan't|i'm)\b|n't\b|'re\b|'ve\b|'ll\b|(?<=\b[Hh]e)'s\b", re.I)
_WORD = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]+")
_CAMEL_JOINT = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


def normalize(text: str) -> str:
    """Straight quotes, single spaces, and contractions written out.

    >>> normalize("Ann  doesn’t drive")
    'Ann does not drive'
    """
    text = " ".join((text if text.isascii() else text.translate(_STRAIGHT)).split())
    if "'" not in text and "can not" not in text.lower():
        return text
    return _CONTRACTION.sub(lambda match: (_CONTRACTIONS | _ENDINGS)[match[0].lower()], text)


def split_words(text: str) -> list[str]:
    """The lower-case words of a sentence, or of a name in CamelCase or snake_case."""
    return list(_words(text))


@functools.lru_cache(maxsize=1 << 13)
def _words(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(_CAMEL_JOINT.sub(" ", normalize(text)).lower()))


@functools.lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    """A loose key, for telling that two words are related; too loose for telling that they mean the same."""
    import Stemmer  # pyright: ignore[reportMissingImports]

    return Stemmer.Stemmer("english", 0).stemWord(lemma(word))  # One is not to be shared between threads.


def lemma(word: str) -> str:
    """The dictionary form of a lower-case word: "pay" for "paid", "child" for "children"."""
    forms = verb_forms(word)
    return forms.get("past") or forms.get("participle") or forms.get("ing") or singular(word)


@functools.lru_cache(maxsize=1 << 16)
def singular(word: str) -> str:
    """A lower-case word without its plural or third-person ending, invented words too.

    >>> [singular(word) for word in ("children", "flies", "glorpuses", "glorpus", "paid")]
    ['child', 'fly', 'glorpus', 'glorpus', 'paid']
    """
    head, hyphen, last = word.rpartition("-")
    classes = word_classes(last)
    if "noun" in classes and (last.endswith("s") or len(classes) == 1):
        shorter = [noun for noun in classes["noun"] if noun != last]
        if last.endswith(("ss", "us", "is")) and last in classes["noun"] or not shorter:
            return word
        return head + hyphen + (last[:-1] if last[:-1] in shorter else shorter[0])
    if not last.endswith("s") or "adj" in classes:
        return word
    if classes:
        return head + hyphen + verb_forms(last).get("s", last)
    return head + hyphen + re.sub(r"(?<=us)es$|(?<=ss)es$|(?<=x)es$|(?<=[cs]h)es$|(?<![sui])s$", "", last)


def is_plural(word: str) -> bool:
    classes = word_classes(word.rpartition("-")[2])
    return singular(word) != word and (not classes or "noun" in classes)


def is_only_a_name(word: str) -> bool:
    """Whether a lower-case word that opens a sentence is unlikely to be a common word."""
    return word not in FUNCTION_WORDS and (not word_classes(word) or bool(word_classes(word.title())))


def third_person(verb: str) -> str:
    """
    >>> [third_person(verb) for verb in ("pay", "have", "watch", "qualify")]
    ['pays', 'has', 'watches', 'qualifies']
    """
    if verb == "have":
        return "has"
    if verb.endswith("y") and verb[-2:-1] not in "aeiou":
        return verb[:-1] + "ies"
    return verb + ("es" if verb.endswith(("s", "x", "z", "ch", "sh", "o")) else "s")
