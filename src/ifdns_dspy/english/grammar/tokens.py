"""A sentence as tagged words, with each amount and its comparison as one word."""

import functools
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from ifdns_dspy.english.dictionary import verb_forms, word_classes
from ifdns_dspy.english.grammar import amounts
from ifdns_dspy.english.grammar.amounts import Amount
from ifdns_dspy.english.lexicon import (
    ARTICLES,
    DO,
    HAVE,
    MODALS,
    POSSESSIVES,
    PREPOSITIONS,
    PRONOUNS,
    is_plural,
    normalize,
    singular,
    word_set,
)
from ifdns_dspy.english.signs import HEDGES

MOST_WORDS = 120

_CLOSED_CLASSES = {
    "preposition": PREPOSITIONS | word_set("off out up down across along around behind onto upon via beyond among"),
    "article": ARTICLES,
    "quantifier": word_set("all every each any some no another both several many much few most more less fewer enough"),
    "possessive": POSSESSIVES - {"our", "whose"},
    "be": word_set("is are am was were"),
    "have": HAVE,
    "do": DO,
    "modal": MODALS | {"will", "shall"},
    "conjunction": word_set("and or nor but xor ,"),
    "relative": word_set("who that which whose"),
    "pronoun": PRONOUNS | word_set("him them me us"),
    "indefinite": word_set(
        "someone somebody something anyone anybody anything everyone everybody everything nobody nothing none whoever"
        " those"
    ),
    "adverb": word_set("not never also always currently already"),
    # These shape a sentence. Where the grammar has no place for one, the sentence is not read.
    "structure": word_set(
        "if then when whenever unless except excepting excluding including only either neither however otherwise"
        " instead because although though while whereas whether so therefore thus else whom where what why how this"
        " these such there provided providing assuming despite regardless rather respectively together jointly"
        " latter following aforementioned versus vs etc ever yet too"
    ),
}
_TAGS = {word: tag for tag, words in _CLOSED_CLASSES.items() for word in words}
AUXILIARIES = word_set("be have do modal")
_ALSO_NAMES = word_set("May Will A US IT WHO")
# Also nouns or adjectives, but so much more often verbs that they are tried as the verb first.
_MOSTLY_VERBS = word_set(
    "get pay need take make go give keep hold use work live travel eat see like visit chase want meet wear run win"
    " buy own pass play cost weigh lose drive"
)
UNMARKED_PLURALS = word_set("people staff faculty personnel police sheep fish deer cattle aircraft crew")
_TOKEN = re.compile(
    r"(?:Mrs?|Ms|Dr|Prof|St)\.(?= )|[ap]\.m\.?|(?:[$£€]|(?<!\w)-)?\d+(?:[.,:/]\d+)*%?(?:-?[^\W_]+)*"
    r"|[^\W_]+(?:-[^\W_]+|'(?!s\b)[^\W_]+)*|'s\b|(?<=s)'|\S"
)
_MORNING = re.compile(r"(?<=\d )am\b")
_NOR_CLAUSE = re.compile(r", nor (do|does|is|are|can|may) (he|she|it|they) ")
_INCLUSIVE = re.compile(r",? \(?(?:or (?:possibly )?both|but not necessarily both)\)?(?=[,.]|$)")
_EXCLUSIVE = re.compile(r"\bor\b((?:(?!\bor\b).){1,200}?),? \(?but not both\)?(?=[,.]|$)")


class Unread(Exception):
    """Reading stopped at `word`. `advice` gives a wording that would be read."""

    def __init__(self, word: "Word | str", advice: str) -> None:
        self.word = word if isinstance(word, str) else word.text
        self.advice = advice

    def __str__(self) -> str:
        return f'reading stopped at "{self.word}": {self.advice}'


@dataclass(frozen=True, slots=True, eq=False)
class Word:
    """`tag` is a closed class, "name", "amount", "'s", "mark", or "open" for a word that the dictionary describes.

    `spelt` is its part in a name, and `forms` maps each verb form that it may be to the verb.
    """

    text: str
    key: str
    tag: str
    spelt: str
    is_noun: bool = False
    is_plural: bool = False
    is_adjective: bool = False
    is_adverb: bool = False
    forms: dict[str, str] = field(default_factory=dict)
    is_surely_verb: bool = False
    amount: Amount | None = None


Words = Sequence[Word]


def tokenize(sentence: str) -> list[Word]:
    """
    >>> [(each.key, each.tag) for each in tokenize("Ann owes at least $20.")]
    [('ann', 'open'), ('owes', 'open'), ('at least $20', 'amount')]
    """
    text = normalize(sentence).replace("annot ", "an not ").removesuffix(".")
    if text.endswith("annot"):
        text = text.removesuffix("not") + " not"
    if "both" in text:
        text = _EXCLUSIVE.sub(r"xor\1", _INCLUSIVE.sub("", text))
    if " nor " in text:
        text = _NOR_CLAUSE.sub(r" and \2 \1 not ", text)
    if " am" in text:
        text = _MORNING.sub("a.m.", text)
    texts = _TOKEN.findall(text.replace("he or she", "they").replace("his or her", "their"))
    if not texts:
        raise Unread(sentence, 'write a sentence, such as "Ann is a member."')
    if len(texts) > MOST_WORDS:
        raise Unread(texts[MOST_WORDS], f"split it into sentences of at most {MOST_WORDS} words")
    words = [_first_word(texts), *map(word, texts[1:])]
    if not HEDGES.isdisjoint(texts):
        _check_hedges(words)
    return _join_amounts(words) if any(each.amount for each in words) else words


def _check_hedges(words: Words) -> None:
    for previous, hedge, verb in zip(words, words[1:], words[2:], strict=False):
        if hedge.key in HEDGES and previous.tag not in ("be", "article") and verb.forms.keys() & {"base", "s"}:
            raise Unread(hedge, 'leave it out, or say when it holds, as in "Members pay unless they are students."')


def keys(words: Words) -> list[str]:
    return [each.key for each in words]


def camel(text: str) -> str:
    return "".join(part[:1].upper() + part[1:] for part in re.split(r"[-' ]", text))


def _first_word(texts: list[str]) -> Word:
    """A capital at the start of a sentence says nothing, so the word is tagged as if it had none."""
    if texts[0] in _ALSO_NAMES and texts[1:2] in (["is"], ["has"], ["can"], ["does"], ["'s"]):
        return word(texts[0])
    return _uncapitalised(texts[0])


@functools.lru_cache(maxsize=1 << 14)
def _uncapitalised(text: str) -> Word:
    return replace(word(text.lower()), text=text)


@functools.lru_cache(maxsize=1 << 16)
def word(text: str) -> Word:
    key = text.lower()
    if key in _TAGS and text not in _ALSO_NAMES:
        return Word(text, key, _TAGS[key], key.title(), forms=verb_forms(key) if _TAGS[key] in ("have", "do") else {})
    if amount := amounts.number(key):
        return Word(text, key, "amount", camel(key) if amount.dimension else _spell_amount(amount), amount=amount)
    if key in ("'s", "'"):
        return Word(text, "'s", "'s", "")
    if not any(map(str.isalnum, key)):
        return Word(text, key, "mark", "")
    if text[0].isupper():
        return Word(text, key, "name", camel(key.rstrip(".")), is_noun=True, is_plural=is_plural(key))
    classes = word_classes(key)
    plural = is_plural(key)
    forms = verb_forms(key) if classes else _guess_forms(key)
    is_only_verb = set(classes) == {"verb"}
    return Word(
        text,
        key,
        "open",
        camel(singular(key) if plural and key != "people" else key.replace(".m.", "m").replace(".m", "m")),
        is_noun="noun" in classes or not classes or plural or "ing" in forms,
        is_plural=plural or key in UNMARKED_PLURALS,
        is_adjective="adj" in classes or not classes and not plural,
        is_adverb="adv" in classes or not classes and key.endswith("ly"),
        forms=forms,
        is_surely_verb=is_only_verb or (forms.get("base") or forms.get("s")) in _MOSTLY_VERBS,
    )


def _guess_forms(key: str) -> dict[str, str]:
    """What a word that the dictionary lacks may be, by its ending."""
    if key.endswith("ed"):
        return {"participle": key}
    if not key.isalpha() or key.endswith(("ing", "ly")):
        return {}
    return {"s": singular(key)} if singular(key) != key else {"base": key}


def _spell_amount(amount: Amount) -> str:
    return str(amount.value).replace("/", "_").replace("-", "Minus") + amount.unit.title()


def _join_amounts(words: list[Word]) -> list[Word]:
    joined: list[Word] = []
    rest = words[::-1]
    while rest:
        current = rest.pop()
        if current.amount is None or current.key == "one" and keys(joined[-1:]) == ["no"]:
            joined.append(current)
            continue
        amount, said = current.amount, [current]
        while rest and rest[-1].key in amounts.SCALES:
            said.append(rest.pop())
            amount = amount._replace(value=amount.value * amounts.SCALES[said[-1].key])
        if keys(joined[-1:]) == ["between"] and len(rest) > 1 and rest[-1].key == "and" and (upper := rest[-2].amount):
            amount = amount._replace(bounds=((">=", amount.value), ("<=", upper.value)), unit=amount.unit or upper.unit)
            said = [joined.pop(), *said, rest.pop(), rest.pop()]
        elif (before := amounts.bound_before(keys(joined[-3:]), amount))[1]:
            amount, said = before[0], [*joined[-before[1] :], *said]
            del joined[-before[1] :]
        elif after := amounts.bound_after(keys(rest[:-6:-1]), amount):
            amount, place = after[0], len(rest) - after[1]
            said += rest[place - 2 : place][::-1]
            del rest[place - 2 : place]
        text = " ".join(each.text for each in said)
        joined.append(Word(text, text.lower(), "amount", "".join(each.spelt for each in said), amount=amount))
    return joined
