"""What the words at a place in a sentence can be: a modifier, a name, an adjective, a past verb."""

from ifdns_dspy.english.lexicon import (
    NEGATORS,
    PREPOSITIONS,
    is_participle,
    word_classes,
    word_set,
)
from ifdns_dspy.translation.sentence.outline import Outline

COMPARATIVES = word_set("older younger more less fewer taller shorter longer heavier lighter larger smaller up")


def starts_modifier(s: Outline, at: int) -> bool:
    word = s.word(at)
    if s.has(at, "is", "are", "do", "a", "the") or word in ("of", "being"):
        return False
    return word in PREPOSITIONS | COMPARATIVES | {"aged", "not"} or is_participle(word) or word.endswith("ing")


def runs_on(s: Outline, start: int, at: int) -> bool:
    """Whether the next word belongs to this modifier: "shipped | from Chile", "with an income | below 900"."""
    following = s.word(at + 1)
    if s.gaps[at + 1] or following not in PREPOSITIONS | COMPARATIVES:
        return False
    is_verbal = is_participle(s.word(at)) or s.word(at).endswith("ing")
    return (is_verbal and at == start) or (s.word(start) == "with" and following not in ("in", "with", "without"))


def continues_name(s: Outline, start: int, at: int) -> bool:
    """Whether a subject without "the" can run from `start` to `at`: "Ann Lee", "Free parking", not "Drivers"."""
    if any("'" in s.word(index) for index in range(start, at + 1)):
        return True
    surely_name = s.is_name(start) and (start > 0 or bool(s.fronted or s.gaps[0]) or not word_classes(s.word(start)))
    if at > start and surely_name:
        return s.is_name(at) or s.word(at)[0].isdigit() or s.has(at, "the") or s.word(at) == "of"
    return surely_name or s.has(at + 1, "is") or not (word_classes(s.word(at)) and s.is_plural_noun(at))


def is_proper_name(s: Outline, at: int) -> bool:
    """Whether a capital here marks a name, as it does after "if" or "only" but not after "every"."""
    after_only = s.has(at, "only") and not s.is_plural_noun(at) and not s.is_plural_noun(at + 1)
    return bool(s.fronted or after_only or s.has(at, "if", "either", "unless")) and not s.has(at, "a", "any")


def is_past(s: Outline, at: int) -> bool:
    """Whether the verb here tells of one occasion, past or going on."""
    if s.has(at, "is", "are"):
        return s.word(at).endswith("ing") and set(word_classes(s.word(at))) == {"VERB"}
    return s.word(at) in ("was", "were") or is_participle(s.word(at)) or is_perfect(s.words, at)


def starts_statement(s: Outline, at: int) -> bool:
    """Whether "contractors" opens a clause of its own, as in "... and contractors get a voucher"."""
    if s.has(at, "a", "the", "their") or not s.is_plural_noun(at) or at + 2 >= len(s.words) or s.cues(at + 1):
        return False
    return s.starts_verb(at + 1, plural=True) and not is_participle(s.word(at + 1)) and not s.starts_verb(at, False)


def holds_verb(s: Outline, start: int, end: int) -> bool:
    return any(s.starts_verb(at, plural=False) for at in range(start + 1, end))


def ends_phrase(s: Outline, at: int) -> bool:
    after = at + 1
    return after == len(s.words) or bool(s.cues(after)) or s.is_auxiliary(after) or s.has(after, "is", "are")


def is_adjective(s: Outline, at: int) -> bool:
    word = s.word(at)
    return "ADJ" in word_classes(word.rpartition("-")[2]) or is_participle(word) or word.endswith("-time")


def ends_in_generic_noun(s: Outline, at: int) -> bool:
    """Whether the words from `at` are adjectives before "people" or "things"."""
    for index in range(at, len(s.words) + 1):
        if s.has(index, "people", "person"):
            return not s.has(index, "a", "the")
        if s.has(index, "is", "are", "do", "a", "the", "who") or s.is_plural_noun(index):
            return False
    return False


def has_later(s: Outline, at: int, *marks: str) -> bool:
    return any(s.has(index, *marks) for index in range(at + 1, len(s.words)))


def has_earlier(s: Outline, at: int, *marks: str) -> bool:
    return any(s.has(index, *marks) for index in range(at))


def is_perfect(phrase: tuple[str, ...], index: int) -> bool:
    rest = [word for word in phrase[index + 1 :] if word not in NEGATORS - {"no"}]
    return phrase[index] in ("has", "have", "had") and bool(rest) and is_participle(rest[0])
