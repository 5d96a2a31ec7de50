"""The grammar of verb phrases, and of the descriptions that nouns take.

predicate   = finite {CONJUNCTION finite}
finite      = BE [not] states | (MODAL | DO | HAVE) [not] verbs | VERB objects
verbs       = (be states | VERB objects) {CONJUNCTION ...}
states      = (a description | adjective ... | preposition ... | amount) {CONJUNCTION ...}
description = {modifier} noun [of ...] [qualifier]
qualifier   = who predicate | whose noun predicate | with objects | without objects | states | VERBing objects
"""

from ifdns_dspy.english.coordination import has_tag, join, split
from ifdns_dspy.english.lexicon import GENERIC_NOUNS, word_set
from ifdns_dspy.english.properties import Frame, property_of
from ifdns_dspy.english.tokens import AUXILIARIES, Unread, Word, Words, keys
from ifdns_dspy.logic.formula import TRUE, Formula
from ifdns_dspy.logic.operations import conjoin, conjuncts, negate

_MODAL_MARKS = {"may": "can", "shall": "must"}
_DETERMINERS = word_set("article possessive amount")
_WHOLE_VERB = 'finish the clause with a verb that agrees with its subject, as in "Ann gets a card."'
_ONE_EACH = "write a sentence for each part, since the words before it may cover one part or all"


def predicate(words: Words, frame: Frame) -> Formula:
    if not has_tag(words, "conjunction"):
        return _finite(words, frame)
    joiner, parts = split(words, lambda before, after: _starts_finite(before, after, frame))
    _check_shared_object(parts)
    return join(joiner, [_finite(part, frame) for part in parts])


def agrees(verb: Word, is_plural: bool) -> bool:
    """Whether it can be the finite verb of such a subject."""
    if verb.tag == "be":
        return verb.key == "was" or is_plural == (verb.key != "is")
    return verb.tag == "modal" or "past" in verb.forms or ("base" if is_plural else "s") in verb.forms


def _starts_finite(before: Words, after: Words, frame: Frame) -> bool:
    after = after[1:] if after[0].tag == "adverb" and after[0].key != "not" and after[1:] else after
    if frame.is_plural and before[0].tag in ("modal", "do") and "base" in after[0].forms and after[0].tag != "do":
        return False  # It belongs under the auxiliary.
    if after[0].tag in AUXILIARIES:
        return agrees(after[0], frame.is_plural)
    if "participle" in after[0].forms and "base" not in after[0].forms:
        return "past" in after[0].forms and "past" in before[0].forms and before[0].tag == "open"
    if before[0].tag == "be" and after[0].is_adjective and not _takes_object(after):
        return False
    return _starts_verb(before, after, "base" if frame.is_plural else "s")


def _starts_verb(before: Words, after: Words, form: str) -> bool:
    """Whether what follows a conjunction is a verb, and not one more object."""
    verb = after[0]
    if form not in verb.forms and verb.key not in ("be", "been"):
        return False
    if len(before) == 1 or not verb.is_noun and not verb.is_adjective or _takes_object(after) or verb.key == "be":
        return True
    if len(after) == 1 or after[1].tag == "conjunction":
        return not before[-1].is_noun
    if after[1].tag == "preposition":
        return not before[-1].is_plural or verb.is_surely_verb
    return form != "base" or verb.is_surely_verb or verb.key == before[0].key or not before[-1].is_noun


def _takes_object(words: Words) -> bool:
    return len(words) > 1 and (words[1].tag in _DETERMINERS or words[1].tag == "quantifier")


def _check_shared_object(parts: list[Words]) -> None:
    """In "loses or damages a tool", the first verb may or may not have the object too."""
    if len(parts[0]) == 1 and len(parts[-1]) > 1 and parts[-1][0].tag not in AUXILIARIES:
        raise Unread(parts[0][0], 'give each verb its own object, as in "loses a tool or damages a tool"')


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
    is_past = "past" in verb.forms and not (frame.is_plural and verb.forms.get("base") == verb.forms["past"])
    if verb.tag == "be":
        return _denied_states(verb, words[1:], frame.marked("was") if verb.key in ("was", "were") else frame)
    if verb.tag in AUXILIARIES or verb.key == "need":
        rest, inner = _adverbs(words[1:], frame)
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
    if frame.has_mood and (is_choice or joiner == "nor" and "can" not in frame.marks):
        raise Unread(joiner.removeprefix("x"), 'say each permission or duty by itself, as in "Members may swim."')
    return join(joiner, parts)


def verbs(auxiliary: Word, words: Words, frame: Frame, form: str = "base") -> Formula:
    """What follows an auxiliary, without the frame's negation."""
    if not words:
        raise Unread(auxiliary, _WHOLE_VERB)
    if words[0].key in ("be", "been") and not any(each.key in ("be", "have") for each in words[1:]):
        return states(words[0], words[1:], frame.marked(words[0].key) if frame.marks else frame)
    joiner, parts = split(words, lambda before, after: _starts_verb(before, after, form))
    _check_shared_object(parts)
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
    shared = _shared_words(parts)
    parts = [parts[0], *([*shared, *part] for part in parts[1:])]
    return _join_within(joiner, [property_of(frame, verb, part) for part in parts], frame)


def _shared_words(parts: list[Words]) -> Words:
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


def _denied_states(be: Word, words: Words, frame: Frame) -> Formula:
    """After "is". An opening "not" covers a list with "or", but only the first part of "not A and not B"."""
    rest, inner = _adverbs(words, frame)
    if inner.is_negated and not frame.is_negated and has_tag(rest, "conjunction"):
        joiner, parts = split(rest, _starts_state)
        each_has_its_own = all(part[0].key == "not" for part in parts[1:])
        if joiner and (each_has_its_own or joiner == "but" or joiner == "and" and frame.is_literal):
            return states(be, words, frame)
    return _signed(states(be, rest, inner), inner)


def states(be: Word, words: Words, frame: Frame) -> Formula:
    """What follows "be", without the frame's negation."""
    if not words:
        raise Unread(be, _WHOLE_VERB)
    if not has_tag(words, "conjunction") or has_tag(words, "relative"):
        return _state(words, frame)
    joiner, parts = split(words, _starts_state)
    opening, last = parts[0][0], parts[-1]
    if joiner:
        shares_adverb = len(parts[0]) > 1 and opening.is_adverb and parts[0][1].tag != "preposition"
        shares_article = opening.tag == "article" and last[0].tag == "open" and not last[0].is_adjective
        shares_tail = has_tag(last[1:], "preposition") and not has_tag(parts[0], "preposition")
        if shares_adverb or shares_article or shares_tail and opening.tag == last[0].tag and not frame.is_literal:
            raise Unread(last[0], 'repeat the verb, as in "Ann is a tenant and is a member of the club."')
    return _join_within(joiner, [_state(part, frame) for part in parts], frame)


def _starts_state(before: Words, after: Words) -> bool:
    """Whether what follows a conjunction is another state, and not another object of a preposition."""
    prepositions = [each.key for each in before if each.tag == "preposition"]
    if not prepositions and not ("ing" in before[0].forms and len(before) > 1):
        return True
    if after[0].tag == "article" and before[0].tag == "article":
        raise Unread(after[0], 'repeat the verb, as in "Ann is a member of the club and is a tenant."')
    if after[0].tag == "preposition":
        return after[0].key not in prepositions or before[0].tag == "preposition"
    return after[0].key == "not" or after[0].is_adjective and not after[0].is_noun or "participle" in after[0].forms


def _state(words: Words, frame: Frame) -> Formula:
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


def description(words: Words, frame: Frame) -> Formula:
    """What it takes to be "a member who has paid". Words such as "person" and "thing" add nothing."""
    parts: list[Formula] = []
    if words[0].key.endswith("-year-old") and words[1:]:
        parts.append(property_of(frame, "", words[:1]))
        words = words[1:]
    noun, rest = head_noun(words)
    *modifiers, head = noun
    if noun[0].tag not in ("open", "name") or not head.is_noun:
        raise Unread(head, 'start with a name, or with a kind such as "members" or "every member"')
    if head.key in GENERIC_NOUNS and all(each.tag in ("open", "conjunction") for each in modifiers):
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
