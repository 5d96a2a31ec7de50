"""The grammar of sentences: facts, rules with their conditions, and exceptions.

sentence    = [However,] (rule | rule, except group | rule, but group do not | exception)
rule        = statements {LINK statements} | LINK statements (, | then) statements | requirement
requirement = To verb, subject must verb | subject must (be | have) ... to verb
            | subject cannot verb without objects | subject can verb only with objects
exception   = This does not apply to group | group do not
"""

from typing import NamedTuple

from ifdns_dspy.english.coordination import drop_correlatives, has_tag
from ifdns_dspy.english.lexicon import word_set
from ifdns_dspy.english.predicates import check_condition, objects, verbs
from ifdns_dspy.english.pronouns import is_being
from ifdns_dspy.english.statements import Scope, Statement, frame_of, resolve, statements
from ifdns_dspy.english.subjects import Subject, X, group, is_qualified, subject, trim
from ifdns_dspy.english.tokens import AUXILIARIES, Unread, Words, keys
from ifdns_dspy.logic.formula import TRUE, And, Compare, Exists, ForAll, Formula, Func, Iff, Implies, Not, Or
from ifdns_dspy.logic.operations import conjoin, conjuncts, map_atoms, negate, subformulas

# The words that open a condition, longest first, and the kind of condition that they open.
_LINKS = {
    **{"if and only if": "iff", "as long as": "if", "so long as": "if", "only if": "only if", "only when": "only if"},
    **{"provided that": "if", "except if": "unless", "except when": "unless", "provided": "if", "unless": "unless"},
    **{"if": "if", "whenever": "if", "when": "if"},
}
_LINK_WORDS = [(link.split(), kind) for link, kind in _LINKS.items()]
_LINK_OPENINGS = frozenset(link[0] for link, _ in _LINK_WORDS)
_CONTRASTS = word_set("however but")
# After one of these, "if" and "when" open no condition.
_NOT_CONDITIONAL = word_set("even as ask know wonder check decide see tell say doubt remember and or but")
_PLAIN_RULE = 'write a plain rule, such as "If a member is late, they pay a fee."'


class Rule(NamedTuple):
    """A fact is a rule with no conditions that is not general."""

    conditions: tuple[Formula, ...]
    conclusion: Formula
    is_general: bool

    @property
    def formula(self) -> Formula:
        body = Implies(conjoin(self.conditions), self.conclusion) if self.conditions else self.conclusion
        return ForAll(X.name, body) if self.is_general else body

    def excepting(self, exception: Formula) -> "Rule":
        further = conjoin([part for part in conjuncts(exception) if part not in self.conditions])
        if further == TRUE:
            raise Unread("not", "name a narrower group than the rule's")
        _check_bounded(further, "not")
        return self._replace(conditions=(*self.conditions, *_denial(further)))


class Reading(NamedTuple):
    """A sentence's rules, or else a group that is `exempt` from the rule before, or is `denied` what it concludes."""

    rules: tuple[Rule, ...]
    statements: list[Statement]
    is_contrast: bool = False
    exempt: Formula | None = None
    denied: Formula | None = None


def read_sentence(words: Words, scope: Scope) -> Reading:
    words = drop_correlatives(list(words))
    is_contrast = words[0].key in _CONTRASTS and len(words) > 1
    words = trim(words[1:]) if is_contrast else words
    said = keys(words)
    if said[:2] == ["for", "all"] and "," in said[3:5] and scope.is_literal and "if" in said:
        words, said = words[said.index(",") + 1 :], said[said.index(",") + 1 :]
    if said[:1] == ["this"] and (exempt := _exempt_group(words, said, scope)):
        return Reading((), [], True, exempt=exempt)
    if len(words) > 2 and said[-1] == "not" and words[-2].tag in AUXILIARIES:
        return _elliptical(words[:-2], scope)._replace(is_contrast=is_contrast)
    if "except" in said or "exception" in said:
        words, excepted = _split_exception(words, said, scope)
        if excepted is not None:
            return Reading(_with_exception(_rule(words, scope), excepted), scope.statements, is_contrast)
    rule = _rule(words, scope)
    if scope.general and scope.general.excepted:
        return Reading(_with_exception(rule, scope.general.excepted), scope.statements, is_contrast)
    return Reading((rule,), scope.statements, is_contrast)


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


def with_denial(rule: Rule, denied: Formula) -> tuple[Rule, Rule]:
    """The rule without a group, and the rule that the group does not get what it concludes."""
    if not rule.is_general or not rule.conditions or isinstance(rule.conclusion, And | Or | Not | Iff):
        raise Unread("not", 'say what is denied, as in "However, interns do not get a key."')
    return rule.excepting(denied), Rule(tuple(conjuncts(denied)), negate(rule.conclusion), True)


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


def _with_exception(rule: Rule, excepted: Formula) -> tuple[Rule, ...]:
    if not rule.is_general or isinstance(rule.conclusion, Iff):
        raise Unread("except", 'except a group from a rule, as in "All staff except interns get a key."')
    if isinstance(rule.conclusion, Not | And | Or):
        return (rule.excepting(excepted),)
    return rule.excepting(excepted), Rule((*rule.conditions, excepted), negate(rule.conclusion), True)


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
                raise Unread(words[place], _PLAIN_RULE)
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
            raise Unread(words[0], _PLAIN_RULE)
        place = commas[-1]
    return both[place + 1 :], [(kind, trim(both[:place])), *conditions[1:]]


def _rule(words: Words, scope: Scope) -> Rule:
    if not words:
        raise Unread(",", _PLAIN_RULE)
    main, conditions = split_conditions(words)
    if not conditions:
        return _requirement(words, scope) or _plain(statements(words, scope), scope)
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
        _check_general(scope.general, kinds[0], is_in_main=in_main is not None, is_concluded=X in said_of)
        _check_negation(scope)
    if "when" in keys(words) and any(map(_is_past, scope.statements)):
        raise Unread("when", 'use "if" and the present tense for a rule')
    return _conditional(conclusion, read, words, scope)


def _condition(words: Words, scope: Scope) -> Formula:
    check_condition(words)
    return statements(words, scope)


def _check_general(general: Subject, kind: str, *, is_in_main: bool, is_concluded: bool) -> None:
    """A rule holds of each member. "If all members agree" and "only if someone objects" do not speak of each."""
    if is_in_main:
        allowed = ("all", "bare", "a", "you", "no") if kind in ("if", "unless") else ("all", "bare", "a", "you")
    elif is_concluded:
        allowed = ("a", "bare", "you")
    else:
        allowed = ("a",) if kind == "if" else ()
    is_any = general.words[0].key.startswith("any") and kind == "if"
    if general.quantifier not in allowed and not is_any:
        raise Unread(general.words[0], _PLAIN_RULE)


def _check_negation(scope: Scope) -> None:
    """ "All members are not eligible" may mean that none is, or that some are not."""
    for each in scope.statements:
        is_all = each.subject.words[0].key.startswith(("all", "every"))
        if is_all and not scope.is_literal and "not" in keys(each.predicate[:2]):
            raise Unread("not", 'say "No members are …" or "Some members are not …"')


def _conditional(conclusion: Formula, read: dict[str, Formula], words: Words, scope: Scope) -> Rule:
    general = scope.general
    conditions = _parts(general.restriction) if general else []
    if general and general.quantifier == "no":
        conclusion = conjoin(_denial(conclusion))
    for kind, condition in read.items():
        if kind != "if" and not any(key.startswith("exactly") for key in keys(words)):
            _check_bounded(condition, kind)
        if kind == "if":
            conditions += conjuncts(condition)
        elif kind == "unless":
            conditions += _denial(condition)
        elif kind == "only if":
            conditions, conclusion = conditions + conjuncts(conclusion), condition
        else:
            conclusion = Iff(conclusion, condition)
    return _checked(Rule(tuple(conditions), conclusion, general is not None), words)


def _plain(body: Formula, scope: Scope) -> Rule:
    general = scope.general
    if general is None:
        return Rule((), body, False)
    first = scope.statements[0]
    if any(each.subject.terms != (X,) for each in scope.statements):
        raise Unread(scope.statements[-1].subject.words[0], "write a sentence for each part")
    _check_negation(scope)
    restriction = _parts(general.restriction)
    quantifier = general.quantifier
    if quantifier == "a" and general.words[0].key.startswith("some") and not restriction:
        quantifier = "some"
    if general.excepted and quantifier in ("some", "not all", "only"):
        raise Unread("except", _PLAIN_RULE)
    match quantifier:
        case "some":
            return Rule((), Exists(X.name, conjoin([*restriction, *conjuncts(body)])), False)
        case "not all":
            return Rule((), Exists(X.name, conjoin([*restriction, negate(body)])), False)
        case "only":
            _check_bounded(general.restriction, "only")
            check_condition(first.predicate)
            return Rule(tuple(conjuncts(body)), general.restriction, True)
        case "no":
            return _checked(Rule(tuple(restriction), conjoin(_denial(body)), True), general.words)
    if quantifier != "all" and not _is_generic(first):
        raise Unread(general.words[0], 'this may speak of some or of all; start with "All", "Every" or "Some"')
    return _checked(Rule(tuple(restriction), body, True), general.words)


def _is_generic(found: Statement) -> bool:
    """ "Guests must sign" is a rule, while "Guests complained" and "A guest is outside" tell of some."""
    verb, rest = found.predicate[0], [each for each in found.predicate[1:] if each.tag != "adverb"]
    if found.subject.quantifier == "you":
        return verb.tag == "modal"
    if verb.tag == "modal" and verb.key != "will" or is_qualified(found.subject) and not _is_episode(found):
        return True
    if found.subject.quantifier == "a":
        return verb.key == "is" and keys(rest[:1]) in (["a"], ["an"])
    is_somewhere = verb.tag == "be" and bool(rest) and (rest[0].tag == "preposition" or rest[0].key == "here")
    return not _is_episode(found) and not is_somewhere


def _is_episode(found: Statement) -> bool:
    verb, rest = found.predicate[0], [each for each in found.predicate[1:] if each.tag != "adverb"]
    if verb.tag == "have" and rest and (rest[0].key == "been" or "participle" in rest[0].forms):
        return True
    is_going_on = verb.tag == "be" and bool(rest) and "ing" in rest[0].forms and not rest[0].is_adjective
    return _is_past(found) or is_going_on and not rest[-1].is_plural


def _is_past(found: Statement) -> bool:
    verb = found.predicate[0]
    return verb.key in ("was", "were") or "past" in verb.forms and verb.forms.get("base") != verb.forms["past"]


def _requirement(words: Words, scope: Scope) -> Rule | None:
    """What someone must be or have before they can do something."""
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
    if found.quantifier not in ("", "all", "bare", "a", "you") or len(found.terms) > 1 or not goal:
        raise Unread(words[0], _PLAIN_RULE)
    frame = frame_of(found, found.terms[0], scope)
    rest = words[place + 1 :]
    need = verbs(words[place], rest, frame) if words[place].key == "must" else objects("have", rest, frame)
    need = map_atoms(need, _minimum_age)
    _check_bounded(need, "must")
    aim = verbs(words[place], goal, frame if goal[0].key == "be" else frame.marked("can"))
    scope.add(Statement(found, need, words[place:]))
    return Rule((*_parts(found.restriction), aim), need, bool(found.quantifier))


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
        _check_general(scope.general, "unless", is_in_main=True, is_concluded=True)
    if marker == "without" and has_tag(thing, "conjunction") and "or" not in keys(thing):
        raise Unread(marker, "write a sentence for each thing that is needed")
    has = objects("have", thing, frame_of(found.subject, found.subject.terms[0], scope))
    return _conditional(conclusion, {"unless" if marker == "without" else "only if": has}, main, scope)


def _checked(rule: Rule, words: Words) -> Rule:
    if has_tag(words, "amount"):
        for condition in rule.conditions:
            for part in subformulas(condition):
                if isinstance(part, Not) and not any(key.startswith("exactly") for key in keys(words)):
                    _check_bounded(part, "not")
    return rule


def _check_bounded(formula: Formula, link: str) -> None:
    """A bare number that must be met may be an exact figure, a minimum or a maximum."""
    for part in subformulas(formula):
        if isinstance(part, Compare) and part.op == "=":
            raise Unread(str(part.right), f'with "{link}", say "at least", "at most" or "exactly" before a number')


def _parts(formula: Formula) -> list[Formula]:
    return [] if formula == TRUE else conjuncts(formula)


def _denial(formula: Formula) -> list[Formula]:
    return [negate(part) for part in formula.parts] if isinstance(formula, Or) else [negate(formula)]
