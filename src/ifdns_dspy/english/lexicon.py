"""Words: their lemmas, their classes, and the keys by which a sentence and a formula are compared."""

import functools
import re


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


ARTICLES = word_set("a an the")
COPULAS = word_set("is are am be been being")
DO = word_set("do does did")
HAVE = word_set("has have had")
MODALS = word_set("can cannot may must should could would might")
NEGATORS = word_set("not no never neither nor cannot none nobody nothing without")
POSSESSIVES = word_set("their his her its your my our whose")
PRONOUNS = word_set("he she it they you i we")
GENERIC_NOUNS = word_set("thing things person persons people individual individuals")
PREPOSITIONS = word_set(
    "of in on at to for from by with without under over above below into through during after before within about"
    " between outside inside near against as than per since until"
)
QUANTIFIERS = word_set(
    "all every each any some someone somebody something anyone anybody anything everyone everybody everything whoever"
)
IMPERSONAL = word_set("rain snow sunny windy foggy weekend weekday holiday night")  # Their "it" is nobody.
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
    text = " ".join(text.translate(_STRAIGHT).split())
    return _CONTRACTION.sub(lambda match: (_CONTRACTIONS | _ENDINGS)[match[0].lower()], text)


def split_words(text: str) -> list[str]:
    """The lower-case words of a sentence, or of a name in CamelCase or snake_case."""
    return list(_words(text))


@functools.lru_cache(maxsize=1 << 13)
def _words(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(_CAMEL_JOINT.sub(" ", normalize(text)).lower()))


def word_keys(text: str) -> list[str]:
    """A key for each content word, equal across case and inflection.

    >>> word_keys("If the children paid") == word_keys("PaysChild")[::-1]
    True
    """
    return [stem(word) for word in _words(text) if word not in FUNCTION_WORDS]


@functools.lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    """A loose key, for telling that two words are related; too loose for telling that they mean the same."""
    import Stemmer

    return Stemmer.Stemmer("english", 0).stemWord(lemma(word))  # One is not to be shared between threads.


@functools.lru_cache(maxsize=1 << 16)
def lemma(word: str) -> str:
    import simplemma

    return simplemma.lemmatize(word, "en").lower()


@functools.lru_cache(maxsize=1 << 16)
def singular(word: str) -> str:
    """A lower-case word without its plural or third-person ending, invented words too.

    >>> [singular(word) for word in ("children", "flies", "glorpuses", "glorpus", "paid")]
    ['child', 'fly', 'glorpus', 'glorpus', 'paid']
    """
    head, hyphen, last = word.rpartition("-")
    classes = word_classes(last)
    if "NOUN" in classes and (last.endswith("s") or len(classes) == 1):
        return head + hyphen + (lemma(last) if lemma(last) in classes["NOUN"] else classes["NOUN"][-1])
    if not last.endswith("s") or "ADJ" in classes:
        return word
    if classes:
        return head + hyphen + lemma(last)
    return head + hyphen + re.sub(r"(?<=us)es$|(?<=[sx])es$|(?<=[cs]h)es$|(?<![sui])s$", "", last)


@functools.lru_cache(maxsize=1 << 16)
def word_classes(word: str) -> dict[str, tuple[str, ...]]:
    """The word's lemmas by part of speech ("NOUN", "VERB", "ADJ", "ADV"); empty for a word not in the dictionary."""
    import lemminflect

    return lemminflect.getAllLemmas(word)


def is_plural(word: str) -> bool:
    return singular(word) != word and "NOUN" in (word_classes(word.rpartition("-")[2]) or {"NOUN": ()})


def may_be_verb(word: str) -> bool:
    """False only where the dictionary, or the word's form, rules a verb out."""
    classes = word_classes(word.rpartition("-")[2])
    return "VERB" in classes or (not classes and word.isalpha() and word not in FUNCTION_WORDS)


def is_participle(word: str) -> bool:
    """Whether the word is a past form of a verb, as "paid" and "taken" are."""
    return "VERB" in word_classes(word) and word not in word_classes(word)["VERB"] and not word.endswith(("s", "ing"))


def third_person(verb: str) -> str:
    """
    >>> [third_person(verb) for verb in ("paid", "have", "watches", "qualify")]
    ['pays', 'has', 'watches', 'qualifies']
    """
    bases = word_classes(verb).get("VERB") or (singular(verb),)
    base = lemma(verb) if lemma(verb) in bases else bases[0]
    if base == "have":
        return "has"
    return re.sub(r"(?<=[^aeiou])y$", "ie", base) + ("es" if base.endswith(("s", "x", "z", "ch", "sh", "o")) else "s")
