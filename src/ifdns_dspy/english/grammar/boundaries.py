"""Where one phrase ends and the next begins."""

from itertools import pairwise

from ifdns_dspy.english.grammar.coordination import has_tag
from ifdns_dspy.english.grammar.properties import Frame
from ifdns_dspy.english.grammar.tokens import AUXILIARIES, Unread, Word, Words, keys
from ifdns_dspy.english.lexicon import GENERIC_NOUNS, word_set

_DETERMINERS = word_set("article possessive amount")


def agrees(verb: Word, is_plural: bool) -> bool:
    """Whether it can be the finite verb of such a subject."""
    if verb.tag == "be":
        return verb.key == "was" or is_plural == (verb.key != "is")
    return verb.tag == "modal" or "past" in verb.forms or ("base" if is_plural else "s") in verb.forms


def starts_finite(before: Words, after: Words, frame: Frame) -> bool:
    after = after[1:] if after[0].tag == "adverb" and after[0].key != "not" and after[1:] else after
    if frame.is_plural and before[0].tag in ("modal", "do") and "base" in after[0].forms and after[0].tag != "do":
        return False  # It belongs under the auxiliary.
    if frame.is_plural and after[0].tag == "have":
        _check_no_inner_verb(before, after)
    if after[0].tag in AUXILIARIES:
        return agrees(after[0], frame.is_plural)
    if "participle" in after[0].forms and "base" not in after[0].forms:
        return "past" in after[0].forms and "past" in before[0].forms and before[0].tag == "open"
    is_verb = _takes_object(after) or after[0].is_surely_verb and len(after) > 1
    if before[0].tag == "be" and after[0].is_adjective and not is_verb:
        return False
    return starts_verb(before, after, "base" if frame.is_plural else "s")


def starts_verb(before: Words, after: Words, form: str) -> bool:
    """Whether what follows a conjunction is a verb, and not one more object."""
    verb = after[0]
    if form not in verb.forms and verb.key not in ("be", "been"):
        return False
    if form == "base":
        _check_no_inner_verb(before, after)
    if before[0].key in ("be", "been") and verb.key not in ("be", "been", "have"):
        return form == "base" and len(after) > 1 and not verb.is_adjective and "participle" not in verb.forms
    if len(before) == 1 or not verb.is_noun and not verb.is_adjective or _takes_object(after) or verb.key == "be":
        return True
    if len(after) == 1 or after[1].tag == "conjunction":
        return not before[-1].is_noun
    if after[1].tag == "preposition":
        return not before[-1].is_plural or verb.is_surely_verb
    if "ing" in after[1].forms or after[1].is_adverb and not after[1].is_noun:
        return True
    return form != "base" or verb.is_surely_verb or verb.key == before[0].key or not before[-1].is_noun


def _check_no_inner_verb(before: Words, after: Words) -> None:
    """In "agree to register and pay" and "let guests swim and dive", the last verb may go with either of two."""
    for previous, each in pairwise(before):
        follows_object = (previous.is_plural or previous.tag == "name") and previous is not before[0]
        if (previous.key == "to" or follows_object) and ("base" in each.forms or each.key == "be"):
            raise Unread(after[0], "write a sentence for each part, since the words before it may cover one or all")


def _takes_object(words: Words) -> bool:
    return len(words) > 1 and (words[1].tag in _DETERMINERS or words[1].tag == "quantifier")


def starts_state(before: Words, after: Words) -> bool:
    """Whether what follows a conjunction is another state, and not another object of a preposition."""
    _check_no_inner_verb(before, after)
    is_after_quality = len(before) > 1 and before[-2].tag == "preposition" and before[-1].is_adjective
    is_after_compound = len(before) > 1 and before[-1].is_plural and not has_tag(before, "preposition")
    if is_after_quality and after[0].is_adjective or is_after_compound and after[0].is_plural:
        raise Unread(after[0], 'repeat the verb, as in "Ann is a tenant and is a member of the club."')
    prepositions = [each.key for each in before if each.tag == "preposition"]
    if not prepositions and not ("ing" in before[0].forms and len(before) > 1):
        return True
    if after[0].key in ("a", "an") and before[0].tag != "article" and before[-2:-1] and before[-2].tag != "article":
        return not has_tag(before, "article") and has_tag(after, "preposition")
    if after[0].tag == "article" and before[0].tag == "article":
        if has_tag(after, "preposition") and not has_tag(before[1:], "article"):
            return True  # "A friend of Ann or a cousin of Bob."
        raise Unread(after[0], 'repeat the verb, as in "Ann is a member of the club and is a tenant."')
    if after[0].tag == "preposition":
        return after[0].key not in prepositions or before[0].tag == "preposition"
    return after[0].key == "not" or after[0].is_adjective and not after[0].is_noun or "participle" in after[0].forms


def check_shared_object(parts: list[Words]) -> None:
    """In "loses or damages a tool", the first verb may or may not have the object too."""
    if len(parts[0]) == 1 and len(parts[-1]) > 1 and parts[-1][0].tag not in AUXILIARIES:
        raise Unread(parts[0][0], 'give each verb its own object, as in "loses a tool or damages a tool"')


def shared_words(parts: list[Words]) -> Words:
    """The "works in" of "works in Leeds or York": what stands before the one piece that is shaped like the rest."""
    first, last = parts[0], parts[-1]
    if last[0].tag in _DETERMINERS:
        starts = [place for place, each in enumerate(first) if each.tag in _DETERMINERS]
    elif last[0].tag == "preposition":
        starts = [place for place, each in enumerate(first) if each.tag == "preposition"]
    else:
        start = len(first) - len(last)
        is_whole = start == 0 or start > 0 and first[start - 1].tag == "preposition"
        starts = [start] if is_whole and first[start].tag == last[0].tag else []
    has_tail = has_tag(last[1:], "preposition") and not last[0].amount
    shared = first[: starts[0]] if len(starts) == 1 else first
    is_plain = all(each.key not in ("between", "without", "be") and "ing" not in each.forms for each in shared)
    is_infinitive = bool(shared) and shared[-1].key == "to" and "base" in last[0].forms
    if len(starts) != 1 or has_tail or not is_plain or is_infinitive:
        raise Unread(last[0], 'repeat the verb, as in "Ann has a gold card or has a silver card."')
    return shared


def head_noun(words: Words) -> tuple[Words, Words]:
    """A noun with the modifiers before it and any "of …" after it, and then the words that qualify it."""
    end = 1
    while end < len(words) and _continues_noun(words, end):
        end += 1
    if keys(words[end : end + 1]) == ["of"] and words[end + 1 :] and not words[end + 1].amount:
        start = end + 2 if words[end + 1].tag == "article" and words[end + 2 :] else end + 1
        end = start + len(head_noun(words[start:])[0])
    return words[:end], words[end:]


def _continues_noun(words: Words, place: int) -> bool:
    previous, each = words[place - 1], words[place]
    if each.tag == "conjunction":
        return each.key in (",", "and") and previous.is_adjective and words[-1].key in GENERIC_NOUNS
    if each.tag not in ("open", "name"):
        return False
    if previous.is_plural:
        return each.is_plural and not each.is_surely_verb
    opens_qualifier = "participle" in each.forms and "base" not in each.forms or "ing" in each.forms
    follows = words[place + 1] if place + 1 < len(words) else None
    if each.is_adjective and not each.is_noun or opens_qualifier:
        return not previous.is_noun or follows is None or follows.tag in ("open", "conjunction")
    return True
