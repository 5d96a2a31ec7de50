"""The grammar of what someone must be or have before they can do something.

requirement = To verb, subject must verb | subject must (be | have) ... to verb
            | subject cannot verb without objects | subject can verb only with objects
"""

from ifdns_dspy.english.grammar.coordination import has_tag
from ifdns_dspy.english.grammar.predicates import objects, verbs
from ifdns_dspy.english.grammar.rules import (
    PLAIN_RULE,
    Rule,
    check_bounded,
    check_general,
    conditional_rule,
    restriction_parts,
)
from ifdns_dspy.english.grammar.statements import Scope, Statement, frame_of, resolve, statements
from ifdns_dspy.english.grammar.subjects import subject
from ifdns_dspy.english.grammar.tokens import Unread, Words, keys
from ifdns_dspy.english.signs import GAINS
from ifdns_dspy.logic.formula import And, Compare, Formula, Func, Or
from ifdns_dspy.logic.operations import disjoin, map_atoms


def requirement(words: Words, scope: Scope) -> Rule | None:
    """None if the sentence is not one."""
    said = keys(words)
    if said[0] == "to" and "," in said and "must" in said[said.index(",") + 2 :]:
        comma = said.index(",")
        return _required(words[comma + 1 :], said.index("must", comma) - comma - 1, words[1:comma], scope)
    if "to" in said and not {"must", "need", "needs"}.isdisjoint(said[1:]):
        place = next(place for place, key in enumerate(said) if place and key in ("must", "need", "needs"))
        to = len(said) - 1 - said[::-1].index("to")
        is_state = said[place + 1 : place + 2] in (
            [["be"], ["have"], ["hold"]] if said[place] == "must" else [["a"], ["an"]]
        )
        if is_state and place + 2 < to < len(words) - 1 and _opens_purpose(words, to):
            return _required(words[:to], place, words[to + 1 :], scope)
    for marker, is_denial in ((["without"], True), (["only", "with"], False)):
        if marker[0] in said and has_tag(words[: (place := said.index(marker[0]))], "modal"):
            is_negative = "not" in said[:place] or said[0] in ("no", "nobody")
            if said[place : place + len(marker)] == marker and is_negative == is_denial:
                return _needs_object(words[:place], words[place + len(marker) :], marker[0], scope)
    return None


def _opens_purpose(words: Words, to: int) -> bool:
    """Not the "to" of "must be able to swim" or "must have access to water"."""
    before, verb = words[to - 1], words[to + 1]
    if "base" not in verb.forms and verb.key != "be":
        return False
    if before.amount or before.key == "old":
        return True
    return before.is_noun and not before.is_adjective and has_tag(words[max(0, to - 4) : to], "article")


def _required(words: Words, place: int, goal: Words, scope: Scope) -> Rule:
    found = resolve(subject(words[:place], words[place], scope.is_literal), words[place:], scope)
    if found.quantifier not in ("", "all", "bare", "a", "you") or found.joiner or not goal:
        raise Unread(words[0], PLAIN_RULE)
    frame = frame_of(found, found.terms[0], scope)
    rest = words[place + 1 :]
    need = verbs(words[place], rest, frame) if words[place].key == "must" else objects("have", rest, frame)
    need = map_atoms(need, _minimum_age)
    check_bounded(need, "must")
    aim = verbs(words[place], goal, frame if goal[0].key == "be" else frame.marked("can"))
    if goal[0].key in GAINS:  # Whoever cannot get something does not get it either.
        aim = disjoin([aim, verbs(words[place], goal, frame)])
    scope.add(Statement(found, need, words[place:]))
    return Rule((*restriction_parts(found.restriction), aim), need, bool(found.quantifier))


def _minimum_age(atom: Formula) -> Formula:
    """ "You must be 18 to vote" does not bar those who are older."""
    if isinstance(atom, Compare) and atom.op == "=" and isinstance(atom.left, Func) and atom.left.name == "age":
        return Compare(">=", atom.left, atom.right)
    return atom


def _needs_object(main: Words, thing: Words, marker: str, scope: Scope) -> Rule:
    conclusion = statements(main, scope)
    found = scope.statements[-1]
    is_plain = len(scope.statements) == 1 and len(found.subject.terms) == 1 and not isinstance(conclusion, And | Or)
    if not is_plain or not thing or "ing" in thing[0].forms or keys(found.predicate)[0] not in ("can", "may", "must"):
        raise Unread(marker, 'say "Guests cannot enter unless they have a pass."')
    if scope.general:
        check_general(scope.general, "unless", is_in_main=True, is_concluded=True)
    if marker == "without" and has_tag(thing, "conjunction") and "or" not in keys(thing):
        raise Unread(marker, "write a sentence for each thing that is needed")
    has = objects("have", thing, frame_of(found.subject, found.subject.terms[0], scope))
    return conditional_rule(conclusion, {"unless" if marker == "without" else "only if": has}, main, scope)
