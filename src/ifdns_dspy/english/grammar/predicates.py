"""The grammar of verb phrases, and of the descriptions that nouns take.

predicate   = finite {CONJUNCTION finite}
finite      = BE [not] states | (MODAL | DO | HAVE) [not] verbs | VERB objects
verbs       = (be states | VERB objects) {CONJUNCTION ...}
states      = (a description | adjective ... | preposition ... | amount) {CONJUNCTION ...}
description = {modifier} noun [of ...] [qualifier]
qualifier   = who predicate | whose noun predicate | with objects | without objects | states | VERBing objects
"""

from ifdns_dspy.english.grammar.boundaries import (
    agrees,
    check_shared_object,
    head_noun,
    shared_words,
    starts_finite,
    starts_state,
    starts_verb,
)
from ifdns_dspy.english.grammar.coordination import has_tag, join, split
from ifdns_dspy.english.grammar.properties import Frame, property_of
from ifdns_dspy.english.grammar.tokens import AUXILIARIES, Unread, Word, Words, keys
from ifdns_dspy.english.lexicon import GENERIC_NOUNS
from ifdns_dspy.logic.formula import TRUE, Const, Formula
from ifdns_dspy.logic.operations import conjoin, conjuncts, negate

_MODAL_MARKS = {"may": "can", "shall": "must"}
_WHOLE_VERB = 'finish the clause with a verb that agrees with its subject, as in "Ann gets a card."'
_ONE_EACH = "write a sentence for each part, since the words before it may cover one part or all"


def predicate(words: Words, frame: Frame) -> Formula:
    if not has_tag(words, "conjunction"):
        return _finite(words, frame)
    joiner, parts = split(words, lambda before, after: starts_finite(before, after, frame))
    check_shared_object(parts)
    return join(joiner, [_finite(part, frame) for part in parts])


def _adverbs(words: Words, frame: Frame) -> tuple[Words, Frame]:
    """Takes "not", "never" and the adverbs that change nothing off the front."""
    while words and words[0].tag == "adverb":
        if frame.is_negated and words[0].key != "currently":
            raise Unread(words[0], 'use one plain "not", as in "Ann does not smoke."')
        if words[0].key in ("not", "never"):
            frame = frame._replace(is_negated=True)
        words = words[1:]
    return words, frame


def _finite(words: Words, frame: Frame) -> Formula:
    opening = words[0]
    words, frame = _adverbs(words, frame)
    if not words or opening.key == "not" or not agrees(words[0], frame.is_plural):
        raise Unread(words[0] if words else opening, _WHOLE_VERB)
    verb = words[0]
    base, past = verb.forms.get("base"), verb.forms.get("past")
    if frame.is_plural and base and past and base != past:
        raise Unread(verb, f'it is two verbs; say "do {base}" or "did {past}"')
    is_past = past is not None and not (frame.is_plural and base)
    if verb.tag == "be":
        return _denied_states(verb, words[1:], frame.marked("was") if verb.key in ("was", "were") else frame)
    if verb.tag in AUXILIARIES or verb.key == "need":
        rest, inner = _adverbs(words[1:], frame)
        if verb.key == "may" and isinstance(frame.term, Const) and _is_state(rest):
            raise Unread(verb, 'it may mean "perhaps"; say what is so, or say "can" for what is allowed')
        if verb.tag == "modal":
            return _signed(verbs(verb, rest, inner.marked(_modal_mark(verb, inner))), inner)
        if verb.key == "need" and inner.is_negated and not frame.is_negated:
            return negate(verbs(verb, rest, inner.marked("must")))
        if verb.tag == "do" and rest and "base" in rest[0].forms:
            return _signed(verbs(verb, rest, inner.marked("did") if is_past else inner), inner)
        if verb.tag == "have" and rest and ("participle" in rest[0].forms or rest[0].key == "been"):
            return _signed(verbs(verb, rest, inner.marked("had" if is_past else "has"), "participle"), inner)
    if is_past:
        return _signed(objects(verb.forms["past"], words[1:], frame.marked("did")), frame)
    return _signed(objects(verb.forms["base" if frame.is_plural else "s"], words[1:], frame), frame)


def _is_state(words: Words) -> bool:
    return keys(words[:1]) == ["have"] or keys(words[:1]) == ["be"] and "participle" not in words[-1].forms


def _modal_mark(modal: Word, frame: Frame) -> str:
    mark = _MODAL_MARKS.get(modal.key, modal.key)
    if frame.is_negated and mark in ("should", "might"):
        raise Unread(modal, 'say "cannot" for what is forbidden, or "need not" for what is optional')
    return "can" if frame.is_negated and mark == "must" else mark


def _signed(formula: Formula, frame: Frame) -> Formula:
    return negate(formula) if frame.is_negated else formula


def _join_within(joiner: str, parts: list[Formula], frame: Frame) -> Formula:
    """A list under "not" or a modal, where the list's parts can be taken one by one."""
    if joiner and frame.is_negated and joiner != "or":
        raise Unread(joiner.removeprefix("x"), _ONE_EACH)
    is_choice = joiner in ("or", "xor") and not frame.is_negated
    if is_choice and frame.is_literal and frame.marks == ("can",):
        return join("or", parts)  # At least one is allowed, whether or not each is.
    if frame.has_mood and (is_choice or joiner == "nor" and "can" not in frame.marks):
        raise Unread(joiner.removeprefix("x"), 'say each permission or duty by itself, as in "Members may swim."')
    return join(joiner, parts)


def verbs(auxiliary: Word, words: Words, frame: Frame, form: str = "base") -> Formula:
    """What follows an auxiliary, without the frame's negation."""
    if not words:
        raise Unread(auxiliary, _WHOLE_VERB)
    joiner, parts = split(words, lambda before, after: starts_verb(before, after, form))
    check_shared_object(parts)
    formulas = []
    for verb, *rest in parts:
        if verb.key in ("be", "been"):
            formulas.append(states(verb, rest, frame.marked(verb.key) if frame.marks else frame))
        elif form in verb.forms:
            formulas.append(objects(verb.key, rest, frame))
        else:
            raise Unread(verb, _WHOLE_VERB)
    return _join_within(joiner, formulas, frame)


def objects(verb: str, words: Words, frame: Frame) -> Formula:
    """A verb with each of the objects listed after it, without the frame's negation."""
    if not words and verb in ("have", "do"):
        raise Unread(verb, _WHOLE_VERB)
    if len(words) > 1 and words[0].key == "to" and verb in ("have", "need") and not frame.marks:
        return verbs(words[0], words[1:], frame.marked("must"))
    if len(words) > 1 and words[0].key == "no" and words[1].key != "longer":
        if frame.is_negated or frame.has_mood:
            raise Unread(words[0], 'put "not" before the verb, as in "Guests may not bring dogs."')
        return negate(objects(verb, words[1:], frame._replace(is_negated=True)))
    if not has_tag(words, "conjunction"):
        return property_of(frame, verb, words)
    joiner, parts = split(words, lambda before, after: True)
    if not joiner:
        return property_of(frame, verb, words)
    shared = shared_words(parts)
    parts = [parts[0], *([*shared, *part] for part in parts[1:])]
    return _join_within(joiner, [property_of(frame, verb, part) for part in parts], frame)


def _denied_states(be: Word, words: Words, frame: Frame) -> Formula:
    """After "is". An opening "not" covers a list with "or", but only the first part of "not A and not B"."""
    rest, inner = _adverbs(words, frame)
    if inner.is_negated and not frame.is_negated and has_tag(rest, "conjunction"):
        joiner, parts = split(rest, starts_state)
        each_has_its_own = all(part[0].key == "not" for part in parts[1:])
        is_terse = frame.is_literal and all(len(part) == 1 for part in parts)  # An exercise's "not tall and shy".
        if joiner and (each_has_its_own or joiner == "but" or joiner == "and" and is_terse):
            return states(be, words, frame)
    return _signed(states(be, rest, inner), inner)


def states(be: Word, words: Words, frame: Frame) -> Formula:
    """What follows "be", without the frame's negation."""
    if not words:
        raise Unread(be, _WHOLE_VERB)
    if not has_tag(words, "conjunction") or has_tag(words, "relative"):
        return _state(words, frame)
    joiner, parts = split(words, starts_state)
    opening, last = parts[0][0], parts[-1]
    if joiner:
        is_graded = len(parts[0]) > 1 and opening.is_adverb and parts[0][1].tag != "preposition"
        shares_adverb = is_graded and not (len(last) > 1 and last[0].is_adverb or last[0].tag == "article")
        shares_article = opening.tag == "article" and last[0].tag == "open" and _is_only_noun(last[0])
        shares_tail = has_tag(last[1:], "preposition") and not has_tag(parts[0], "preposition")
        if shares_adverb or shares_article or shares_tail and opening.tag == last[0].tag and not frame.is_literal:
            raise Unread(last[0], 'repeat the verb, as in "Ann is a tenant and is a member of the club."')
    return _join_within(joiner, [_state(part, frame) for part in parts], frame)


def _is_only_noun(each: Word) -> bool:
    return each.is_noun and not each.is_adjective and "participle" not in each.forms


def _state(words: Words, frame: Frame) -> Formula:
    if len(words) == 1 and words[0].tag == "quantifier":
        raise Unread(words[0], _WHOLE_VERB)
    if words[0].key == "not" and len(words) > 1 and not frame.is_negated and not frame.has_mood:
        return negate(_state(words[1:], frame._replace(is_negated=True)))
    is_singular_kind = words[0].key in ("a", "an") and len(words) > 1
    is_kind = is_singular_kind or frame.is_plural and words[0].tag in ("open", "name") and _ends_in_plural(words)
    if not is_kind or frame.marks or frame.owned:
        return objects("", words, frame)
    noun, rest = head_noun(words[1:] if is_singular_kind else words)
    if rest and rest[0].tag != "relative" and rest[0].key not in ("with", "without") and not rest[0].amount:
        return objects("", words, frame)  # "A student in Leeds" need not be in Leeds.
    if rest and frame.is_negated:
        raise Unread(rest[0], _ONE_EACH)
    described = description([*noun, *rest], frame)
    return property_of(frame, "", noun) if described == TRUE else described


def _ends_in_plural(words: Words) -> bool:
    noun, _ = head_noun(words)
    return noun[-1].is_plural and not any("participle" in each.forms or "ing" in each.forms for each in noun)


def description(words: Words, frame: Frame) -> Formula:
    """What it takes to be "a member who has paid". Words such as "person" and "thing" add nothing."""
    parts: list[Formula] = []
    if words[0].key.endswith("-year-old") and words[1:]:
        parts.append(property_of(frame, "", words[:1]))
        words = words[1:]
    noun, rest = head_noun(words)
    *modifiers, head = noun
    if noun[0].tag not in ("open", "name") or not (head.is_noun or "base" in head.forms):
        raise Unread(head, 'start with a name, or with a kind such as "members" or "every member"')
    are_qualities = all(
        each.tag == "conjunction" or each.tag == "open" and not _is_only_noun(each) for each in modifiers
    )
    if head.key in GENERIC_NOUNS and are_qualities:
        parts += [property_of(frame, "", part) for part in _adjectives(modifiers)]
    else:
        parts.insert(0, property_of(frame, "", noun))
    if rest:
        parts += conjuncts(qualifier(rest, frame))
    return conjoin(parts)


def _adjectives(modifiers: Words) -> list[Words]:
    """The qualities in "big, young people". An adverb stays with its adjective."""
    if not modifiers:
        return []
    groups: list[list[Word]] = [[]]
    for each in modifiers:
        if each.tag == "conjunction":
            groups.append([])
        else:
            groups[-1].append(each)
    return [group for group in groups if group]


def qualifier(words: Words, frame: Frame) -> Formula:
    """What follows a noun and narrows it."""
    opening, rest = words[0], words[1:]
    check_condition(words)
    if opening.key == "whose":
        end = next((place for place, each in enumerate(rest) if place and each.tag in AUXILIARIES), 1)
        if rest[end:] and all(each.tag in ("open", "name") for each in rest[:end]):
            return predicate(rest[end:], frame._replace(owned=tuple(rest[:end]), is_plural=rest[end - 1].is_plural))
    elif opening.tag == "relative" and rest:
        return predicate(rest, frame)
    elif opening.key in ("with", "without") and rest and not has_tag(rest, "relative"):
        inner = frame._replace(is_negated=opening.key == "without")
        return _signed(objects("have", rest, inner), inner)
    elif "ing" in opening.forms and rest:
        return objects(opening.forms["ing"], rest, frame)
    elif opening.key == "of" and rest and rest[0].amount:
        return states(opening, rest, frame)
    elif opening.tag == "preposition" and rest or opening.amount or "participle" in opening.forms:
        return _qualifying_states(words, frame)
    elif opening.is_adjective and rest and rest[0].tag == "preposition":
        return states(opening, words, frame)
    raise Unread(opening, 'narrow a noun with "who" or "that", as in "Members who have a card get a discount."')


def _qualifying_states(words: Words, frame: Frame) -> Formula:
    """In "children under 12 and seniors", the seniors are not a second thing that the children are."""
    for place, each in enumerate(words[1:], 1):
        if words[place - 1].tag == "conjunction" and each.tag == "open" and words[-1].is_plural:
            raise Unread(each, "write a sentence for each of the groups")
    return states(words[0], words, frame)


def check_condition(words: Words) -> None:
    """A rule may conclude what holds always, but one occasion does not meet such a condition."""
    for place, each in enumerate(words):
        if each.key == "always" or each.key == "never" and (place == 0 or words[place - 1].tag != "have"):
            raise Unread(each, 'leave it out, or say "not"')
