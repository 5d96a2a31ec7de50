"""Whether a pronoun could mean something other than the subject before it."""

from collections.abc import Iterator

from ifdns_dspy.english.grammar.coordination import has_tag
from ifdns_dspy.english.grammar.tokens import Word, Words
from ifdns_dspy.english.lexicon import word_set
from ifdns_dspy.english.nouns import is_being, is_thing
from ifdns_dspy.english.signs import PERIODS

# "It" with one of these is nobody, and with one of the next it may be.
_IMPERSONAL = PERIODS | word_set("rain rains raining snow snows snowing sunny windy foggy cloudy stormy")
_WEATHER = word_set("cold hot warm dark freezing")
# What only people hold, and what only they do.
_PAPERS = word_set("card licence license permit pass passport visa receipt account membership degree")
_DEEDS = word_set(
    "pay borrow own wear sign register apply complete buy owe earn live attend vote submit book agree ask"
)
_MEN = word_set("man boy father dad grandfather husband son brother uncle widower king married")
_WOMEN = word_set("woman girl mother mum mom grandmother wife daughter sister aunt widow queen married")
_OF_OTHER_SEX = {"he": _WOMEN, "his": _WOMEN, "she": _MEN, "her": _MEN}
SEXES = {"he": "he", "his": "he", "she": "she", "her": "she"}
_BEFORE_PHRASE = ("article", "possessive", "quantifier", "amount", "'s")


def is_impersonal(predicate: Words) -> bool:
    content = [each.key for each in predicate if each.tag in ("open", "name")]
    return bool(content) and content[-1] in _IMPERSONAL and all(each.tag != "preposition" for each in predicate)


def may_be_weather(predicate: Words) -> bool:
    return predicate[-1].key in _WEATHER


def stands_for_clause(predicate: Words) -> bool:
    """As in "It is illegal to smoke"."""
    return len(predicate) > 3 and predicate[0].tag == "be" and predicate[2].key == "to" and "base" in predicate[3].forms


def mentions(words: Words, with_mass_nouns: bool = False) -> Iterator[Word]:
    """The nouns that bring in someone or something. "Is a pilot" only describes the subject."""
    for place, each in enumerate(words):
        is_last = place + 1 == len(words) or words[place + 1].tag != "open" or not words[place + 1].is_noun
        if each.tag == "name" and (is_last or words[place + 1].is_adverb):
            yield each
        elif each.tag == "open" and each.is_noun and is_last and place > 0:
            start = place
            while start > 0 and words[start - 1].tag in ("open", "name"):
                start -= 1
            opening = [word.tag for word in words[:start] if word.tag != "adverb"][-2:]
            describes = opening in (["be", "article"], ["conjunction", "article"]) and words[0].tag == "be"
            is_mass = with_mass_nouns and not each.is_adverb and not each.is_adjective and start < place
            is_phrase = is_mass or each.is_plural or bool(opening) and opening[-1] in _BEFORE_PHRASE
            if is_phrase and not describes and opening[-1:] != ["be"] and not _is_unit(words, start, each):
                yield each


def _is_unit(words: Words, start: int, noun: Word) -> bool:
    return start > 0 and words[start - 1].tag == "amount" and noun.key in ("years", "old", "kg", "hours", "months")


def rival_in_sentence(pronoun: str, subject_is_plural: bool, said: list[Words], predicate: Words) -> Word | None:
    """Within a sentence the subject carries on, unless something else that was mentioned fits as well."""
    for noun in (noun for words in said for noun in mentions(words, pronoun in ("it", "its"))):
        if pronoun in ("it", "its"):
            fits = not noun.is_plural and not is_being(noun.key)
        elif pronoun in ("they", "their") and noun.is_plural:
            fits = is_being(noun.key) or not _is_said_of_people(predicate)
        else:
            is_someone = is_being(noun.key) or noun.tag == "name" and pronoun not in ("they", "their")
            fits = is_someone and not noun.is_plural and not subject_is_plural
        if fits:
            return noun
    return None


def _is_said_of_people(predicate: Words) -> bool:
    said = [each for each in predicate if each.tag not in ("modal", "adverb", "do", "article")]
    if len(said) < 2:
        return bool(said) and not _DEEDS.isdisjoint(said[0].forms.values())
    if said[0].tag == "be":
        is_age = len(said) == 2 and said[1].amount is not None and not said[1].amount.unit
        return is_age or said[-1].is_noun and is_being(said[-1].key) and not has_tag(said, "preposition")
    verb = said[1] if said[0].tag == "have" else said[0]
    return not _DEEDS.isdisjoint(verb.forms.values()) or said[0].tag == "have" and said[-1].key in _PAPERS


def rival_before(pronoun: str, said: list[Words]) -> Word | None:
    """A new sentence may turn to anything that the last one mentioned."""
    described = [each for words in said for each in words if each.key in _OF_OTHER_SEX.get(pronoun, ())]
    if described:
        return described[0]
    for noun in (noun for words in said for noun in mentions(words, pronoun in ("it", "its"))):
        if pronoun in ("they", "their", "both"):
            fits = noun.is_plural or is_being(noun.key)
        elif pronoun in ("it", "its"):
            fits = not noun.is_plural
        else:
            fits = noun.tag == "name" or not noun.is_plural and not is_thing(noun.key)
        if fits:
            return noun
    return None
