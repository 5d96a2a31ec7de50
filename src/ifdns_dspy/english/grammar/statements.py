"""The grammar of statements: where the subject ends and the verb begins, and whom each subject means.

statements = statement {CONJUNCTION statement}
statement  = subject predicate
"""

from dataclasses import dataclass, field
from typing import NamedTuple

from ifdns_dspy.english.grammar import pronouns
from ifdns_dspy.english.grammar.boundaries import agrees
from ifdns_dspy.english.grammar.coordination import has_tag, join, split
from ifdns_dspy.english.grammar.predicates import predicate
from ifdns_dspy.english.grammar.properties import NAME_IT, Frame
from ifdns_dspy.english.grammar.subjects import Subject, X, subject
from ifdns_dspy.english.grammar.tokens import AUXILIARIES, Unread, Word, Words, word
from ifdns_dspy.english.lexicon import THIRD_POSSESSIVES, is_only_a_name, word_set
from ifdns_dspy.english.nouns import is_being
from ifdns_dspy.english.signs import SPEECH
from ifdns_dspy.logic.formula import TRUE, Atom, Const, Formula, Term
from ifdns_dspy.logic.operations import map_atoms

_NOT_BEFORE_VERB = word_set("article possessive relative conjunction 's be modal")
_SINGULAR_POSSESSIVES = THIRD_POSSESSIVES - {"their"}
_NOBODY = Const("it")


class Statement(NamedTuple):
    subject: Subject
    formula: Formula
    predicate: Words


@dataclass(slots=True)
class Scope:
    """What a sentence has said so far. `before` are the statements of the sentence before it.

    `people` are those whom the text has lately spoken of, each with the "he" or "she" used of them, if any.
    """

    is_literal: bool
    before: list[Statement] = field(default_factory=list)
    people: dict[Term, str] = field(default_factory=dict)
    statements: list[Statement] = field(default_factory=list)
    general: Subject | None = None

    def add(self, statement: Statement) -> None:
        if statement.subject.quantifier:
            if self.general is not None:
                raise Unread(statement.subject.words[-1], 'speak of one kind in a rule, and refer back to it by "they"')
            self.general = statement.subject
        self.statements.append(statement)


def about(individual: Term) -> Statement:
    """Stands for a sentence that was about one individual and nothing else, for a pronoun to refer back to."""
    return Statement(Subject((individual,), False, [word(str(individual).title())]), TRUE, [])


def statements(words: Words, scope: Scope) -> Formula:
    joiner, parts = split(words, _starts_statement) if has_tag(words, "conjunction") else ("", [words])
    if joiner == "nor":
        raise Unread("nor", "write a sentence for each part")
    for part in parts[:-1]:
        if reporting := [each for each in part[1:-2] if (each.forms.get("s") or each.forms.get("past")) in SPEECH]:
            raise Unread(reporting[0], "write a sentence for each part, since this may report the rest")
    formulas = []
    for part in parts:
        found = statement(part, scope)
        scope.add(found)
        formulas.append(found.formula)
    return join(joiner, formulas)


def _starts_statement(before: Words, after: Words) -> bool:
    if not any(_may_be_finite(each) for each in before[1:]):
        return False
    if after[0].tag == "pronoun":
        return len(after) > 1
    if after[0].tag == "indefinite":
        return len(after) > 1 and (after[1].tag in AUXILIARIES or "s" in after[1].forms)
    if after[0].tag not in ("name", "possessive") and after[0].key != "the":
        return False
    for place in range(1 if after[0].tag == "name" else 2, len(after)):
        each = after[place]
        if each.tag in AUXILIARIES:
            return True
        if each.tag not in ("open", "name", "'s", "adverb"):
            return False
        is_verb = "s" in each.forms and (place + 1 < len(after) or after[0].tag == "name" or not each.is_noun)
        if is_verb or "past" in each.forms and after[0].tag == "name":
            return True
    return False


def _may_be_finite(each: Word) -> bool:
    return each.tag in AUXILIARIES or "s" in each.forms or "base" in each.forms or "past" in each.forms


def statement(words: Words, scope: Scope) -> Statement:
    """Tries each word that may be the verb, the surest first. Two readings that are as likely are refused."""
    if not words:
        raise Unread(",", 'write a whole clause, such as "Ann is a member"')
    stop: Unread | None = None
    for places in _verb_places(words):
        readings = []
        for place in places:
            try:
                readings.append(read_at(words, place, scope))
            except Unread as unread:
                stop = stop if stop and (place != places[-1] or not has_tag(words[:place], "relative")) else unread
        if len(readings) > 1 and not (len(readings[0].subject.words) == 1 and is_only_a_name(words[0].key)):
            raise Unread(readings[1].predicate[0], 'either of two words may be the verb; try "If …, they …"')
        if readings:
            return readings[0]
    raise stop or Unread(words[-1], 'write a subject and a verb, as in "Ann is a member."')


def _verb_places(words: Words) -> tuple[list[int], list[int], list[int]]:
    """Where the predicate may begin: at a sure verb, at a word that may be one, or at a past form or last word."""
    sure, possible, unlikely = [], [], []
    is_in_relative = words[0].key == "whoever"
    for place in range(1, len(words)):
        each, previous = words[place], words[place - 1]
        is_in_relative = is_in_relative or each.tag == "relative"
        if not _may_be_finite(each) or previous.tag in _NOT_BEFORE_VERB and previous.key != ",":
            continue
        start = place - 1 if previous.tag == "adverb" and place > 1 else place
        is_last = place + 1 == len(words)
        if each.tag in AUXILIARIES:
            sure.append(start)
            if not is_in_relative:
                break
        elif "s" not in each.forms and "base" not in each.forms or is_last and not each.is_surely_verb:
            unlikely.append(start)
        else:
            (sure if each.is_surely_verb else possible).append(start)
    return sure, possible, unlikely


def read_at(words: Words, place: int, scope: Scope) -> Statement:
    """The statement whose predicate begins at `place`."""
    said = words[place:]
    verb = said[1] if said[0].tag == "adverb" and said[1:] else said[0]
    end = place - 1 if words[place - 1].key == "," and any(each.key == "except" for each in words[:place]) else place
    found = subject(words[:end], verb, scope.is_literal)
    if not agrees(verb, found.is_plural):
        raise Unread(verb, 'use a verb that agrees with its subject, as in "Members get a card."')
    found = resolve(found, said, scope)
    if found.joiner:
        return Statement(found, _of_each(found, said, scope), said)
    formula = predicate(said, frame_of(found, found.terms[0], scope))
    return Statement(found, map_atoms(formula, _without_subject) if found.terms[0] is _NOBODY else formula, said)


def _of_each(found: Subject, said: Words, scope: Scope) -> Formula:
    """What is said of several holds of each, unless it may be said of them together."""
    for place, each in enumerate(said):
        is_one_thing = each.key in ("a", "an", "the") and place > 0 and said[place - 1].tag == "be"
        if found.joiner == "and" and (each.amount or is_one_thing or each.key in ("other", "another", "same")):
            raise Unread(each, "write a sentence for each of them, since this may hold of them only together")
        if found.joiner != "and" and each.key == "not":
            raise Unread(each, 'say "Neither Ann nor Bob is a member."')
    return join(found.joiner, [predicate(said, frame_of(found, term, scope)) for term in found.terms])


def _without_subject(atom: Formula) -> Formula:
    if not isinstance(atom, Atom):
        raise Unread("it", NAME_IT)
    return Atom(atom.name)


def frame_of(found: Subject, term: Term, scope: Scope) -> Frame:
    """A possessive is the subject's own only where nobody else has just been named."""
    if term == X:
        is_you = found.pronoun in ("you", "your") or found.quantifier == "you"
        possessives = frozenset(["your"]) if is_you else THIRD_POSSESSIVES
    elif term == Const("me"):
        possessives = frozenset(["my"])
    elif scope.is_literal or all(_is_same_or_kind(each, found) for each in scope.statements or scope.before):
        possessives = THIRD_POSSESSIVES if found.is_plural else _SINGULAR_POSSESSIVES
    else:
        possessives = frozenset()
    return Frame(term, found.is_plural, scope.is_literal, possessives, found.owned)


def _is_same_or_kind(earlier: Statement, found: Subject) -> bool:
    return earlier.subject.terms in (found.terms, (X,)) and not has_tag(earlier.predicate, "name")


def resolve(found: Subject, said: Words, scope: Scope) -> Subject:
    """Gives a pronoun its terms, and takes "the student" for the student that the rule is about."""
    if not found.pronoun:
        if scope.general and found.words[0].key == "the" and _names_again(found, scope.general):
            return found._replace(terms=(X,))
        return found
    pronoun = found.words[0]
    if found.pronoun in ("you", "your"):
        if scope.general and scope.general.quantifier != "you":
            raise Unread(pronoun, NAME_IT)
        return found._replace(terms=(X,), quantifier="" if scope.general else "you")
    if found.pronoun == "my":
        return found._replace(terms=(Const("me"),))
    if found.pronoun == "it" and pronouns.is_impersonal(said):
        return found._replace(terms=(_NOBODY,))
    earlier = [each for each in scope.statements or scope.before if each.subject.terms != (_NOBODY,)]
    referent = scope.general or _only_subject(earlier)
    if referent is None or not _fits(found.pronoun, referent, said, scope):
        raise Unread(pronoun, NAME_IT)
    if not scope.is_literal and not scope.statements and (other := _other_person(found.pronoun, referent, scope)):
        raise Unread(pronoun, f'it may mean "{other}"; {NAME_IT}')
    if not (scope.is_literal and scope.statements) and (rival := _rival(found, referent, earlier, said, scope)):
        raise Unread(pronoun, f'it may mean "{rival.text}"; {NAME_IT}')
    return found._replace(terms=referent.terms, joiner=referent.joiner)


def _other_person(pronoun: str, referent: Subject, scope: Scope) -> Term | None:
    """A name does not show its bearer's sex, so "she" may mean anyone near by who has not been called "he"."""
    sex = pronouns.SEXES.get(pronoun)
    others = [person for person, called in scope.people.items() if called in ("", sex) and person not in referent.terms]
    return others[-1] if sex and others else None


def _names_again(found: Subject, general: Subject) -> bool:
    noun = found.words[1 : len(found.words) - len(found.owned) - bool(found.owned)]
    spelt = [each.spelt for each in general.words[1:] if general.quantifier != "bare"] or [general.words[0].spelt]
    is_single = len(found.terms) == 1 and bool(noun)
    return is_single and noun[-1].spelt in spelt[:3] and all(each.spelt in spelt for each in noun)


def _only_subject(earlier: list[Statement]) -> Subject | None:
    subjects = {each.subject.terms for each in earlier}
    if len(subjects) != 1 or subjects == {(X,)}:
        return None
    return next((each.subject for each in earlier if not each.subject.pronoun), earlier[0].subject)


def _fits(pronoun: str, referent: Subject, said: Words, scope: Scope) -> bool:
    opening = referent.words[0].key
    if pronoun == "it" and pronouns.stands_for_clause(said):
        return False
    if pronoun == "it" and pronouns.may_be_weather(said) and not opening.endswith("thing") and not scope.is_literal:
        return False
    if referent.quantifier:
        is_person = opening.endswith(("one", "body")) or referent.quantifier == "you"
        if pronoun in ("it", "its"):
            return not referent.is_plural and (scope.is_literal or not is_person)
        return pronoun in ("they", "their") and referent.quantifier != "you" or not referent.is_plural
    if referent.terms == (Const("me"),):
        return False
    if referent.joiner or pronoun == "both":
        return pronoun in ("they", "their", "both") and referent.joiner == "and"
    if referent.pronoun:
        return referent.pronoun[0] == pronoun[0] or {referent.pronoun, pronoun} == {"she", "her"}
    if pronoun in ("they", "their"):
        return referent.is_plural or bool(scope.statements) and scope.is_literal
    if pronoun in pronouns.SEXES and not scope.is_literal:
        is_someone = opening != "the" or is_being(referent.words[-1].key)
        if not is_someone or scope.people.get(referent.terms[0], "") not in ("", pronouns.SEXES[pronoun]):
            return False
    is_thing = opening == "the" or has_tag(referent.words, "amount")
    return not referent.is_plural and (pronoun not in ("it", "its") or is_thing or scope.is_literal)


def _rival(found: Subject, referent: Subject, earlier: list[Statement], said: Words, scope: Scope) -> Word | None:
    mentioned: list[Words] = [each.predicate for each in earlier]
    for each in earlier:
        if each.subject.owned or each.subject.terms != referent.terms:
            mentioned.append(
                each.subject.words[-len(each.subject.owned) - 1 :] if each.subject.owned else each.subject.words
            )
    if not scope.statements:
        return pronouns.rival_before(found.pronoun, mentioned)
    qualifiers = [place for place, each in enumerate(referent.words) if each.tag in ("relative", "preposition")]
    if qualifiers:
        mentioned.append(referent.words[qualifiers[0] + 1 :])
    return pronouns.rival_in_sentence(found.pronoun, referent.is_plural, mentioned, said)
