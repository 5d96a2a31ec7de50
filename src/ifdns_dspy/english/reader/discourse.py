"""Reading one sentence after another, where each may refer back to the one before."""

from ifdns_dspy.english.grammar.pronouns import SEXES
from ifdns_dspy.english.grammar.rules import Rule
from ifdns_dspy.english.grammar.sentences import Reading, read_sentence
from ifdns_dspy.english.grammar.statements import Scope, Statement, about
from ifdns_dspy.english.grammar.subjects import X
from ifdns_dspy.english.grammar.tokens import tokenize
from ifdns_dspy.english.nouns import is_being
from ifdns_dspy.english.taught import TaughtWordings
from ifdns_dspy.logic.formula import Atom, Term
from ifdns_dspy.logic.operations import conjuncts

_PEOPLE_IN_MIND = 3


class Discourse:
    def __init__(self, is_literal: bool, taught: TaughtWordings | None) -> None:
        self.is_literal = is_literal
        self.taught = taught
        self.before: list[Statement] = []
        self._people: dict[Term, str] = {}

    def scope(self) -> Scope:
        return Scope(self.is_literal, self.before, self._people)

    def read(self, sentence: str) -> Reading:
        """Raises `Unread`, after which no pronoun can refer back."""
        scope, referent = self.scope(), self._referent() if self.taught else None
        self.before = []
        if self.taught and (rule := self.taught.read(sentence, referent)):
            reading = Reading((rule,), _individual_of(rule))
        else:
            reading = read_sentence(tokenize(sentence), scope)
        self.before = reading.statements
        if not self.is_literal:
            self._note_people()
        return reading

    def _note_people(self) -> None:
        for subject in (each.subject for each in self.before):
            is_someone = subject.words[0].key != "the" or is_being(subject.words[-1].key)
            for term in subject.terms if is_someone and X not in subject.terms and subject.pronoun != "it" else ():
                called = self._people.pop(term, "")
                self._people[term] = SEXES.get(subject.pronoun, called)
        self._people = dict(list(self._people.items())[-_PEOPLE_IN_MIND:])

    def _referent(self) -> Term | None:
        terms = {term for each in self.before for term in each.subject.terms}
        return terms.pop() if len(terms) == 1 and X not in terms else None


def _individual_of(rule: Rule) -> list[Statement]:
    first = conjuncts(rule.conclusion)[0]
    return [about(first.args[0])] if isinstance(first, Atom) and not rule.is_general else []
