"""The grammar of subjects.

subject    = individual {CONJUNCTION individual} | individual 's noun | POSSESSIVE noun | PRONOUN | general
individual = Name {Name} | the {modifier} noun | noun NUMBER
general    = [all | every | each | any | a | no | some | only | not all] description {and description} [except ...]
           | (anyone | someone | nobody | those | ...) [qualifier] [except ...]
"""

from typing import Literal, NamedTuple

from ifdns_dspy.english.dictionary import word_classes
from ifdns_dspy.english.grammar.boundaries import head_noun
from ifdns_dspy.english.grammar.coordination import has_tag, split
from ifdns_dspy.english.grammar.predicates import description, predicate, qualifier
from ifdns_dspy.english.grammar.properties import NAME_IT, Frame
from ifdns_dspy.english.grammar.tokens import UNMARKED_PLURALS, Unread, Word, Words, camel, keys, word
from ifdns_dspy.english.lexicon import THIRD_POSSESSIVES, word_set
from ifdns_dspy.english.nouns import is_being
from ifdns_dspy.logic.formula import TRUE, Const, Formula, Term, Var
from ifdns_dspy.logic.operations import disjoin
from ifdns_dspy.logic.tokens import LOOKS_LIKE_VARIABLE

X = Var("x")
Quantifier = Literal["", "all", "bare", "a", "some", "no", "only", "not all", "you"]

_DETERMINERS: dict[str, Quantifier] = {
    **dict.fromkeys(("all", "every", "each", "any", "all the", "all of the", "each of the"), "all"),
    **{"a": "a", "an": "a", "some": "some", "some of the": "some", "no": "no", "none of the": "no", "only": "only"},
    **{"not all": "not all", "not every": "not all"},
}
_INDEFINITES: dict[str, Quantifier] = {
    **dict.fromkeys(("anyone", "anybody", "anything", "everyone", "everybody", "everything", "those"), "all"),
    **{"someone": "a", "somebody": "a", "something": "a", "nobody": "no", "no-one": "no", "nothing": "no"},
}
# These pick a group out by what was said elsewhere, or say how much of it is meant.
_RELATIVE_MODIFIERS = word_set("other same remaining said certain various previous next above below")
_AGENT_PLURALS = ("ers", "ors", "ees", "ists", "ants", "ents", "ians")
_START = 'start with a name, or with a kind such as "members" or "every member"'


class Subject(NamedTuple):
    """Individuals, if `quantifier` is empty, or else whatever meets the `restriction`. A pronoun has no terms yet."""

    terms: tuple[Term, ...]
    is_plural: bool
    words: Words
    quantifier: Quantifier = ""
    restriction: Formula = TRUE
    excepted: Formula | None = None
    joiner: str = ""
    pronoun: str = ""
    owned: tuple[Word, ...] = ()


def subject(words: Words, verb: Word, is_literal: bool) -> Subject:
    """`verb` is the word that follows, whose number tells "James is" from "Games are"."""
    first = words[0]
    if first.key == "please":
        raise Unread(first, 'say who must do it, as in "Visitors must sign in.", or remove the sentence')
    if first.tag == "pronoun" or keys(words) == ["both"]:
        return _pronoun(words)
    if first.tag == "possessive":
        return _owner(Subject((), False, words, pronoun=first.key), words, words[1:])
    said = keys(words)
    if "'s" in said[1:]:
        place = said.index("'s", 1)
        return _owner(Subject((_individual(words[:place]),), False, words), words, words[place + 1 :])
    if first.key == "the" or _is_name(words, verb):
        joiner, parts = split(words, lambda before, after: True)
        if joiner == "but":
            raise Unread("but", "write a sentence for each of them")
        is_plural = joiner == "and" or parts[-1][0].key == "the" and _is_plural(head_noun(parts[-1])[0], verb)
        return Subject(tuple(map(_individual, parts)), is_plural, words, joiner=joiner)
    return general(words, verb, is_literal)


def _pronoun(words: Words) -> Subject:
    key = words[0].key
    if len(words) > 1 or key in ("we", "him", "them", "me", "us"):
        raise Unread(words[-1], _START)
    if key == "i":
        return Subject((Const("me"),), True, words)
    return Subject((), key in ("they", "you", "both"), words, pronoun=key)


def _owner(owner: Subject, words: Words, owned: Words) -> Subject:
    if not owned or any(each.tag not in ("open", "name") for each in owned) or not owned[-1].is_noun:
        raise Unread(words[-1], 'name one thing that is owned, as in "Ann\'s income is $900."')
    return owner._replace(owned=tuple(owned), is_plural=owned[-1].is_plural)


def _is_name(words: Words, verb: Word) -> bool:
    """Whether the subject opens with a proper name, or with a label such as "Room 12"."""
    first = words[0]
    if first.tag not in ("open", "name") or first.key in _INDEFINITES:
        return False
    if len(words) > 1 and words[1].amount and not words[1].amount.bounds and not first.is_plural:
        return True
    if not first.text[0].isupper() or first.key in UNMARKED_PLURALS:
        return False
    if len(words) > 1:
        others = [each for each in words[1:] if each.tag != "conjunction"]
        is_apposition = len(words) == 3 and words[1].key == "the"
        return is_apposition or bool(others) and (others[0].tag == "name" and _all_names(others) or _is_listed(words))
    if not first.is_plural or verb.key in ("is", "was") or "s" in verb.forms:
        return True
    if verb.key in ("are", "were") or "base" in verb.forms and verb.tag != "modal":
        return False
    return first.tag == "name" or not word_classes(first.key) and not first.key.endswith(_AGENT_PLURALS)


def _all_names(words: Words) -> bool:
    return all(each.tag == "name" for each in words) and not (words[-1].is_plural and word_classes(words[-1].key))


def _is_listed(words: Words) -> bool:
    """As in "Ann and the porter"."""
    return words[1].tag == "conjunction" and keys(words[2:3]) == ["the"] and not words[0].is_plural


def _individual(words: Words) -> Const:
    is_definite = words[0].key == "the"
    said = words[1:] if is_definite else words
    if not said:
        raise Unread(words[0], _START)
    for place, each in enumerate(said):
        is_label = each.amount is not None and place > 0 and not each.amount.bounds and place + 1 == len(said)
        is_link = each.key in ("of", "the") and 0 < place < len(said) - 1
        follows_plural = place > 0 and said[place - 1].is_plural and said[place - 1].tag == "open" and is_definite
        if not (each.tag in ("open", "name") and not follows_plural or is_label or is_link):
            raise Unread(each, 'name one individual plainly, as in "Ann" or "the red bag"')
        if is_definite and each.key in _RELATIVE_MODIFIERS:
            raise Unread(each, NAME_IT)
    if is_definite and not said[-1].is_noun and not said[-1].amount:
        raise Unread(said[-1], _START)
    name = "".join([each.spelt if each.amount else camel(each.key.rstrip(".")) for each in said])
    if LOOKS_LIKE_VARIABLE.fullmatch(name.lower()):
        raise Unread(said[0], "give it a longer name")
    return Const(name[0].lower() + name[1:])


def _is_plural(noun: Words, verb: Word) -> bool:
    head = noun[keys(noun).index("of") - 1] if "of" in keys(noun) else noun[-1]
    if head.key in UNMARKED_PLURALS or head.tag == "name":
        return head.is_plural and verb.key != "is" and "s" not in verb.forms
    return head.is_plural


def general(words: Words, verb: Word, is_literal: bool) -> Subject:
    """A subject that speaks of every member of a kind, or of some."""
    whole, said = words, keys(words)
    excepted = None
    if "except" in said:
        place = said.index("except")
        excepted = group(trim(words[place + 1 :], "for"), is_literal)
        words, said = trim(words[:place]), said[:place]
    quantifier: Quantifier = "bare"
    for length in (3, 2, 1):
        if len(words) > length and (found := _DETERMINERS.get(" ".join(said[:length]))):
            quantifier, words = found, words[length:]
            break
    if not words:
        raise Unread(whole[0], _START)
    opening = words[0].key
    if opening == "whoever" and words[1:]:
        frame = Frame(X, False, is_literal, THIRD_POSSESSIVES)
        return Subject((X,), False, whole, "all", predicate(words[1:], frame), excepted)
    if opening in _INDEFINITES and quantifier in ("bare", "only") or opening == "one" and quantifier == "no":
        if opening == "those" and not words[1:]:
            raise Unread(words[0], _START)
        frame = Frame(X, opening == "those", is_literal, THIRD_POSSESSIVES)
        restriction = qualifier(words[1:], frame) if words[1:] else TRUE
        quantifier = _INDEFINITES[opening] if quantifier == "bare" else quantifier
        return Subject((X,), frame.is_plural, whole, quantifier, restriction, excepted)
    joiner, restriction, is_plural = _kinds(words, verb, is_literal)
    if quantifier == "bare" and not is_plural and not has_tag(words, "relative"):
        raise Unread(words[0], _START)
    if joiner == "nor":
        quantifier = "no"
    elif joiner and quantifier == "some" or joiner in ("but", "xor"):
        raise Unread(joiner.removeprefix("x"), "write a sentence for each of the groups")
    if said[0] == "none":
        is_plural = verb.key != "is" and "s" not in verb.forms
    return Subject((X,), is_plural and said[0] != "each", whole, quantifier, restriction, excepted)


def _kinds(words: Words, verb: Word, is_literal: bool) -> tuple[str, Formula, bool]:
    """A description, or several of which a member must meet one."""
    noun, rest = head_noun(words)
    joiner, parts = "", [words]
    if rest and rest[0].tag == "conjunction":
        joiner, parts = split(words, lambda before, after: True)
        parts = [part[1:] if part[0].key in ("a", "an") and part[1:] else part for part in parts]
        for part in parts:
            if head_noun(part)[1] or len(part) < len(parts[0]) or part[-1].is_plural != parts[-1][-1].is_plural:
                raise Unread(part[-1], "write a sentence for each group, since a word may describe one or all of them")
    for each in noun:
        if each.key in _RELATIVE_MODIFIERS:
            raise Unread(each, 'say which are meant, as in "Members who are not students pay the fee."')
    size = rest[0].amount if len(rest) == 1 else None
    if size and not size.unit and not size.dimension and not is_being(noun[-1].key):
        raise Unread(rest[0], 'say what is counted, as in "over 10 years old" or "with more than 10 members"')
    is_plural = _is_plural(noun, verb)
    frame = Frame(X, is_plural, is_literal, THIRD_POSSESSIVES)
    return joiner, disjoin([description(part, frame) for part in parts]), is_plural


def group(words: Words, is_literal: bool) -> Formula:
    """What it takes to be among "interns" or "those who are suspended"."""
    if not words:
        raise Unread("except", 'name the group, as in "All staff except interns get a key."')
    found = general(words, word("are"), is_literal)
    if found.quantifier not in ("bare", "all", "a") or found.excepted or found.restriction == TRUE:
        raise Unread(words[0], 'name the group, as in "All staff except interns get a key."')
    return found.restriction


def trim(words: Words, opening: str = ",") -> Words:
    """Without the commas at its ends, or an `opening` word."""
    while words and words[0].key in (",", opening):
        words = words[1:]
    while words and words[-1].key == ",":
        words = words[:-1]
    return words


def is_qualified(found: Subject) -> bool:
    return has_tag(found.words, "relative") or has_tag(found.words, "preposition") or has_tag(found.words, "amount")
