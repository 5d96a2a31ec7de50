"""The grammar of sentences: facts, rules with their conditions, and exceptions.

sentence    = [However,] (rule | rule, except group | rule, but group do not | exception)
rule        = statements {LINK statements} | LINK statements (, | then) statements | requirement
exception   = This does not apply to group | group do not
"""

from dataclasses import replace
from typing import NamedTuple

from ifdns_dspy.english.grammar.coordination import drop_correlatives, has_tag
from ifdns_dspy.english.grammar.predicates import check_condition
from ifdns_dspy.english.grammar.requirements import requirement
from ifdns_dspy.english.grammar.rules import (
    PLAIN_RULE,
    Rule,
    check_general,
    check_negation,
    conditional_rule,
    is_past,
    plain_rule,
    with_denial,
    with_exception,
)
from ifdns_dspy.english.grammar.statements import Scope, Statement, statements
from ifdns_dspy.english.grammar.subjects import X, group, trim
from ifdns_dspy.english.grammar.tokens import AUXILIARIES, Unread, Word, Words, keys, word
from ifdns_dspy.english.lexicon import singular, word_set
from ifdns_dspy.english.nouns import is_being
from ifdns_dspy.english.signs import OPENING_CONTRASTS
from ifdns_dspy.logic.formula import Formula

# The words that open a condition, longest first, and the kind of condition that they open.
_LINKS = {
    **{"if and only if": "iff", "as long as": "if", "so long as": "if", "only if": "only if", "only when": "only if"},
    **{"provided that": "if", "except if": "unless", "except when": "unless", "provided": "if", "unless": "unless"},
    **{"if": "if", "whenever": "if", "when": "if"},
}
_LINK_WORDS = [(link.split(), kind) for link, kind in _LINKS.items()]
_LINK_OPENINGS = frozenset(link[0] for link, _ in _LINK_WORDS)
# These open a sentence and add nothing to it.
_OPENERS = [
    each.split()
    for each in (
        "please note that",
        "note that",
        "in addition ,",
        "additionally ,",
        "also ,",
        "furthermore ,",
        "moreover ,",
    )
]
_OPENER_STARTS = frozenset(opener[0] for opener in _OPENERS)
_MARK_ADVICE = {
    ";": 'write two sentences, as in "Staff get a key. Guests get a code."',
    "(": 'say what is in the brackets in a sentence of its own, as in "Interns are employees."',
    ":": 'write one whole sentence, as in "Members pay $20.", or a heading on a line that starts with "#"',
    "/": 'write "or" or "and", as in "Cooks and porters get lunch."',
    "!": 'write a rule or a fact with a full stop, as in "Members get a card.", or remove the sentence',
}
# After one of these, "if" and "when" open no condition.
_NOT_CONDITIONAL = word_set("even as ask know wonder check decide see tell say doubt remember and or but")


class Reading(NamedTuple):
    """A sentence's rules, or else a group that is `exempt` from the rule before, or is `denied` what it concludes."""

    rules: tuple[Rule, ...]
    statements: list[Statement]
    is_contrast: bool = False
    exempt: Formula | None = None
    denied: Formula | None = None


def read_sentence(words: Words, scope: Scope) -> Reading:
    _check_marks(words)
    words = drop_correlatives(_without_opener(words))
    is_contrast = words[0].key in OPENING_CONTRASTS and len(words) > 1
    words = trim(words[1:]) if is_contrast else words
    said = keys(words)
    if said[:1] == ["for"] and said[3:4] == [","] and said[1] in ("all", "every", "each", "any") and said[4:]:
        words = _for_all(words[2], words[4:])
        said = keys(words)
    if said[:1] == ["this"] and (exempt := _exempt_group(words, said, scope)):
        return Reading((), [], True, exempt=exempt)
    if len(words) > 2 and said[-1] == "not" and words[-2].tag in AUXILIARIES:
        return _elliptical(words[:-2], scope)._replace(is_contrast=is_contrast)
    if "except" in said or "exception" in said:
        words, excepted = _split_exception(words, said, scope)
        if excepted is not None:
            return Reading(with_exception(_rule(words, scope), excepted), scope.statements, is_contrast)
    rule = _rule(words, scope)
    if scope.general and scope.general.excepted:
        return Reading(with_exception(rule, scope.general.excepted), scope.statements, is_contrast)
    return Reading((rule,), scope.statements, is_contrast)


def _check_marks(words: Words) -> None:
    for each in words:
        if each.tag == "mark":
            raise Unread(each, _MARK_ADVICE.get(each.key, "use only words, numbers and commas"))


def _without_opener(words: Words) -> Words:
    if words[0].key in _OPENER_STARTS:
        for opener in _OPENERS:
            if keys(words[: len(opener)]) == opener and words[len(opener) :]:
                return words[len(opener) :]
    return words


def _for_all(noun: Word, words: Words) -> Words:
    """The rule in "For all cats, if they …", with the kind in the place of its first subject."""
    start = 1 if words[0].key == "if" else 0
    opening = keys(words[start : start + 2])
    is_anyone = singular(noun.key) in ("human", "person", "people")
    if opening in (["a", singular(noun.key)], ["an", singular(noun.key)]) or is_anyone and opening == ["a", "person"]:
        return words
    if opening[:1] in (["someone"], ["it"]) and (start or opening[0] == "it"):
        kind = [word("a" if start else "every"), word("person" if is_anyone else singular(noun.key))]
        return [*words[:start], *kind, *words[start + 1 :]]
    if opening[:1] == ["they"]:
        return [*words[:start], word("people") if is_anyone else replace(noun, is_plural=True), *words[start + 1 :]]
    if opening == ["the", noun.key]:
        return [*words[:start], word("a" if start else "every"), *words[start + 1 :]]
    raise Unread("For", PLAIN_RULE)


def _exempt_group(words: Words, said: list[str], scope: Scope) -> Formula | None:
    start = 2 if said[1:2] == ["rule"] else 1
    if said[start : start + 4] != ["does", "not", "apply", "to"]:
        return None
    return group(words[start + 4 :], scope.is_literal)


def _elliptical(words: Words, scope: Scope) -> Reading:
    """What stands before the "do not" of "Interns do not", or of "Staff get a key, but interns do not"."""
    said = keys(words)
    if "but" not in said:
        return Reading((), [], denied=group(words, scope.is_literal))
    place = len(said) - 1 - said[::-1].index("but")
    rule = _rule(trim(words[:place]), scope)
    return Reading(with_denial(rule, group(words[place + 1 :], scope.is_literal)), scope.statements)


def _split_exception(words: Words, said: list[str], scope: Scope) -> tuple[Words, Formula | None]:
    """An exception that commas set off. In "Members can borrow books, except atlases", it is not to the members."""
    for opening in (["except", "for"], ["with", "the", "exception", "of"]):
        if said[: len(opening)] == opening and "," in said:
            return words[said.index(",") + 1 :], group(words[len(opening) : said.index(",")], scope.is_literal)
    if "except" not in said:
        return words, None
    place = said.index("except")
    is_set_off = place > 0 and said[place - 1] == "," and "," not in said[place:]
    if not is_set_off or said[place + 1 : place + 2] in (["if"], ["when"]):
        return words, None
    rule, excepted = words[: place - 1], trim(words[place + 1 :], "for")
    names_subject = any(each.spelt == excepted[-1].spelt for each in rule[:2]) if excepted else False
    has_objects = any(each.is_plural and not each.is_surely_verb for each in rule[2:] if each.tag == "open")
    if has_objects and not names_subject and not (excepted and is_being(excepted[-1].key)):
        raise Unread(words[place], 'put it after the group that it narrows, as in "All staff except interns get keys."')
    return rule, group(excepted, scope.is_literal)


def split_conditions(words: Words) -> tuple[Words, list[tuple[str, Words]]]:
    """The main clause, and each condition with its kind. One that opens the sentence comes first."""
    said = keys(words)
    cuts: list[tuple[int, int, str]] = []
    for place, key in enumerate(said):
        if key in _LINK_OPENINGS and (not cuts or place >= cuts[-1][1]):
            link, kind = next((each for each in _LINK_WORDS if said[place : place + len(each[0])] == each[0]), ([], ""))
            if link == ["provided"] and not has_tag(words[place + 1 : place + 2], "pronoun"):
                continue
            if link and place and (words[place - 1].forms.get("s") or said[place - 1]) in _NOT_CONDITIONAL:
                raise Unread(words[place], PLAIN_RULE)
            if link:
                cuts.append((place, place + len(link), kind))
    if not cuts:
        return words, []
    ends = [start for start, _, _ in cuts[1:]] + [len(words)]
    conditions = [(kind, trim(words[start:end])) for (_, start, kind), end in zip(cuts, ends, strict=True)]
    if cuts[0][0] > 0:
        return trim(words[: cuts[0][0]]), conditions
    kind, both = conditions[0]
    inner = keys(both)
    if "then" in inner:
        place = inner.index("then")
    else:
        commas = [place for place, key in enumerate(inner) if key == "," and both[place + 1].tag != "conjunction"]
        if not commas:
            raise Unread(words[0], PLAIN_RULE)
        place = commas[-1]
    return both[place + 1 :], [(kind, trim(both[:place])), *conditions[1:]]


def _rule(words: Words, scope: Scope) -> Rule:
    if not words:
        raise Unread(",", PLAIN_RULE)
    main, conditions = split_conditions(words)
    if not conditions:
        return requirement(words, scope) or plain_rule(statements(words, scope), scope)
    kinds = [kind for kind, _ in conditions]
    if len(kinds) > 1 and kinds != ["if", "unless"] or not main or not all(part for _, part in conditions):
        raise Unread(words[-1], 'give one condition with "if", and at most one more with "unless"')
    first = conditions[0][1]
    leads = words[0] is not main[0] and (first[0].tag != "pronoun" or main[0].tag == "pronoun")
    read = {kinds[0]: _condition(first, scope)} if leads else {}
    in_condition, start = scope.general, len(scope.statements)
    conclusion = statements(main, scope)
    said_of = {term for each in scope.statements[start:] for term in each.subject.terms}
    in_main = scope.general if in_condition is None else None
    if in_main and len(said_of) > 1:
        raise Unread(main[-1], "write a sentence for each part")
    read |= {kind: _condition(part, scope) for kind, part in conditions[len(read) :]}
    if scope.general:
        check_general(scope.general, kinds[0], is_in_main=in_main is not None, is_concluded=X in said_of)
        check_negation(scope)
    if "when" in keys(words) and any(map(is_past, scope.statements)):
        raise Unread("when", 'use "if" and the present tense for a rule')
    return conditional_rule(conclusion, read, words, scope)


def _condition(words: Words, scope: Scope) -> Formula:
    check_condition(words)
    return statements(words, scope)
