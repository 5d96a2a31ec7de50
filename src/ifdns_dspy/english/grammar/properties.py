"""The formula for one verb and its complement: a predicate spelt from all of its words, or a comparison."""

from typing import NamedTuple

from ifdns_dspy.english.grammar.amounts import UNITS, Amount
from ifdns_dspy.english.grammar.tokens import Unread, Word, Words, camel
from ifdns_dspy.english.lexicon import third_person, word_set
from ifdns_dspy.logic.formula import Atom, Compare, Formula, Func, Num, Term
from ifdns_dspy.logic.operations import conjoin

MOODS = word_set("can must should could would might")
_REFLEXIVES = word_set("himself herself itself themselves themself yourself myself")
_BEFORE_NOUN = word_set("article quantifier possessive preposition 's")
# Their numbers are not ordered as amounts are: version 3.11 follows 3.9, and rank 1 is above rank 10.
_ORDERINGS = word_set("version release edition build firmware run use rank ranking place position priority time date")
NAME_IT = 'repeat the name or the noun, as in "If a member is late, the member pays a fee."'
_SIMPLER = 'say one thing in each clause, as in "Members who have a card get a discount."'
_ADVICE = {
    "pronoun": NAME_IT,
    "indefinite": 'name the kind of thing, as in "Guests may not borrow tools."',
    "relative": "say this in a sentence of its own",
    "conjunction": 'repeat the verb, as in "Ann has a gold card or has a silver card."',
    "adverb": 'put it before the verb, as in "Ann does not have a card."',
    "mark": "use only words, numbers and commas",
}


class Frame(NamedTuple):
    """What a verb phrase is said of, and how.

    `marks` are the auxiliaries that reach the name, such as ("can", "be"). `owned` is the "manager" of "their manager".
    `possessives` are those that can only mean the subject.
    """

    term: Term
    is_plural: bool
    is_literal: bool
    possessives: frozenset[str] = frozenset()
    owned: tuple[Word, ...] = ()
    marks: tuple[str, ...] = ()
    is_negated: bool = False

    def marked(self, *marks: str) -> "Frame":
        return self._replace(marks=(*self.marks, *marks))

    @property
    def has_mood(self) -> bool:
        """Whether it tells what may or must be, and not what is."""
        return not MOODS.isdisjoint(self.marks)


def property_of(frame: Frame, verb: str, words: Words) -> Formula:
    """`verb` is in the form that the frame's marks call for, and empty for "be"."""
    parts = _spell(frame, words)
    counted = [place for place, each in enumerate(words) if each.amount]
    if len(counted) == 1 and not frame.has_mood and (comparison := _comparison(frame, verb, words, counted[0])):
        return comparison
    if frame.marks:
        opening = "".join(map(camel, (*frame.marks, verb)))
    elif verb:
        opening = third_person(verb).title()
    else:
        opening = "Is" if frame.owned else ""
    owned = "".join([each.spelt for each in frame.owned]) if frame.owned else ""
    return Atom(owned + opening + "".join(parts), (frame.term,))


def _spell(frame: Frame, words: Words) -> list[str]:
    """Each word's part in the name. Anything that could be a clause, or has a scope of its own, is refused."""
    parts = []
    for place, each in enumerate(words):
        match each.tag:
            case "article" if place + 1 < len(words):
                pass
            case "open":
                if each.forms and _is_second_verb(words, place):
                    raise Unread(each, _SIMPLER)
                parts.append("Self" if each.key in _REFLEXIVES else each.spelt)
            case "name" | "preposition" | "amount":
                parts.append(each.spelt)
            case "'s" if 0 < place < len(words) - 1:
                pass
            case "possessive":
                if each.key not in frame.possessives or place + 1 == len(words) or words[place + 1].tag != "open":
                    raise Unread(each, _ADVICE["pronoun"])
                parts.append("" if words[place + 1].key == "own" else "Own")
            case "quantifier" if each.key == "any" and frame.is_negated and place == 0:
                pass
            case "quantifier" if each.key not in (("any", "no", "some", "both") if frame.is_negated else ("any", "no")):
                parts.append(each.spelt)
            case "have" | "do" if place > 0 and words[place - 1].key == "to":
                parts.append(each.spelt)
            case _:
                raise Unread(each, _ADVICE.get(each.tag, _SIMPLER))
    return parts


def _is_second_verb(words: Words, place: int) -> bool:
    """Whether a word inside a complement is the verb of another clause, as in "thinks Ann smokes"."""
    each = words[place]
    if len(words) == 1:
        return False
    if place > 0 and words[place - 1].tag in _BEFORE_NOUN:
        return False
    if place > 0 and words[place - 1].tag == "name" and ("s" in each.forms or "past" in each.forms):
        return not each.is_noun or place + 1 < len(words) and words[place + 1].tag == "article"
    if not each.is_surely_verb or "base" not in each.forms and "s" not in each.forms or "participle" in each.forms:
        return False
    takes_object = place + 1 < len(words) and words[place + 1].tag in ("article", "possessive")
    return takes_object or each.key in ("get", "gets") or not (each.is_noun or each.is_adjective)


def _comparison(frame: Frame, verb: str, words: Words, place: int) -> Formula | None:
    """None where the number is a label, a date or a time, and so stays in the predicate's name."""
    before, said, after = words[:place], words[place], words[place + 1 :]
    amount = said.amount
    is_label = not _ORDERINGS.isdisjoint([verb, *(each.key for each in (*frame.owned, *before))])
    if amount is None or is_label and not amount.unit and not after or not _is_quantity(verb, before, amount, after):
        return None
    if before and before[-1].key in ("for", "of") and (before[-1].key == "of" or not amount.unit):
        before = before[:-1]
    between = [*(["in"] if said.key.startswith("within") else []), *([amount.unit] if amount.unit else [])]
    after_words = [part for part in _snake(after) if part not in ("of", "per")]
    parts = [*_snake(before), *between, *after_words]
    marks = [mark for mark in frame.marks if mark != "be"]
    if not verb and _is_age(parts, amount, frame):
        parts = ["age"]
    elif amount.dimension == "weigh":
        parts.insert(0, "weigh")
    elif amount.dimension:
        parts.append(amount.dimension)
    elif not verb and not frame.owned and parts == [amount.unit]:
        parts.insert(0, "amount")
    if verb and (verb != "have" or marks or not parts):
        marks.append(verb)
    quantity = Func("_".join([*_snake(frame.owned), *marks, *parts]), (frame.term,))
    bounds = amount.bounds or (("=", amount.value),)
    return conjoin(Compare(operator, quantity, Num(value)) for operator, value in bounds)


def _is_quantity(verb: str, before: Words, amount: Amount, after: Words) -> bool:
    """A quantity has a unit, or is all that the verb takes, or is the size of something had: "a score of 70"."""
    if amount.unit:
        return True
    if after and after[0].tag == "open":
        nouns = [each for each in after[:3] if each.tag == "open"]
        is_one = amount.value == 1 and after[0].is_noun and after[0].key != "pm"
        return is_one or after[0].key in UNITS or any(each.is_plural for each in nouns)
    if after:
        return False
    if not before or before[-1].key == "aged":
        return True
    return verb == "have" and before[0].tag == "article" and (bool(amount.bounds) or before[-1].key == "of")


def _is_age(parts: list[str], amount: Amount, frame: Frame) -> bool:
    said = [part for part in parts if part != "aged"]
    if said in (["year", "old"], ["year", "age"]):
        return True
    if said in ([], ["year"]) and (amount.dimension == "old" or "aged" in parts):
        return True
    return not parts and not frame.owned and not amount.dimension


def _snake(words: Words) -> list[str]:
    parts = [each.key if each.tag in ("name", "possessive") else each.spelt.lower() for each in words]
    own = ["own" if each.tag == "possessive" else part for each, part in zip(words, parts, strict=True)]
    return [part for each, part in zip(words, own, strict=True) if part and each.tag != "article"]
