"""Finding the names of a text or a rulebook again, by their own words or those of a gloss."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

from ifdns_dspy.english.grammar.sentences import read_sentence
from ifdns_dspy.english.grammar.statements import Scope
from ifdns_dspy.english.grammar.tokens import Unread, tokenize
from ifdns_dspy.english.lexicon import lemma, singular, split_words
from ifdns_dspy.english.names import name_key, near_names
from ifdns_dspy.english.signs import PAST_MARKS
from ifdns_dspy.logic.formula import TRUE, Atom, Compare, Const, Formula, Func, Term
from ifdns_dspy.logic.items import Entry, Item, Word
from ifdns_dspy.logic.names import Name, names_in
from ifdns_dspy.logic.operations import conjoin, is_literal, map_atoms

_TENSE_WORDS = PAST_MARKS | {"has", "own"}


class Vocabulary:
    """Every word must agree, and only one name may fit.

    >>> from ifdns_dspy.logic import parse
    >>> known = Vocabulary([Entry(parse("Eligible(ann)")), Word("Eligible", ("x",), "x may apply for the grant")])
    >>> [str(known.adopt(parse(text))) for text in ("CanApplyForGrant(ann)", "CanApply(ann)")]
    ['Eligible(ann)', 'CanApply(ann)']
    """

    def __init__(self, items: Sequence[Item]) -> None:
        self.entries = [item for item in items if isinstance(item, Entry)]
        self._glosses = [item for item in items if isinstance(item, Word)]
        self.names = set(names_in(entry.formula for entry in self.entries if entry.formula is not None))
        self.names |= {_name_of(gloss, self.names) for gloss in self._glosses}

    def including(self, entries: Sequence[Entry]) -> "Vocabulary":
        return Vocabulary([*self.entries, *self._glosses, *entries])

    @cached_property
    def predicates(self) -> set[str]:
        return {name.text for name in self.names if name.kind == "predicate" and name.arity == 1}

    def adopt(self, formula: Formula) -> Formula:
        """`formula` in the known names, where it has other spellings of them."""
        if not self.names or self.names.issuperset(names_in([formula])):
            return formula
        return map_atoms(formula, self._adopt_atom)

    def near(self, name: Name) -> str | None:
        """A known name that has all the words of this one, or only words of it."""
        pairs = near_names({name.text, *(each.text for each in self.names if each.kind != "constant")})
        return next((other for pair in pairs if name.text in pair for other in pair if other != name.text), None)

    def is_ability(self, name: Name) -> bool:
        """Whether the name stands only in facts that say "can", as "Tom can swim" does."""
        using = [entry for entry in self.entries if entry.formula and name in names_in([entry.formula])]
        is_fact = [is_literal(entry.formula or TRUE) and "may" not in split_words(entry.sentence) for entry in using]
        return bool(using) and all(is_fact) and all(entry.sentence for entry in using)

    def strangers(self, formula: Formula) -> int:
        return sum(name not in self.names for name in names_in([formula]))

    def _adopt_atom(self, atom: Formula) -> Formula:
        if isinstance(atom, Compare):
            return Compare(atom.op, self.adopt_term(atom.left), atom.right)
        if not isinstance(atom, Atom):
            return atom
        arguments = tuple(map(self.adopt_term, atom.args))
        name = Name("predicate", atom.name, len(arguments))
        if found := self._find(name):
            return Atom(found.text, arguments)
        return conjoin([Atom(part, arguments) for part in self._parts(name)])

    def adopt_term(self, term: Term) -> Term:
        if isinstance(term, Const):
            return Const(found.text) if (found := self._find(Name("constant", term.name))) else term
        if isinstance(term, Func):
            name = Name("function", term.name, len(term.args))
            return Func((self._find(name) or name).text, tuple(map(self.adopt_term, term.args)))
        return term

    def _find(self, name: Name) -> Name | None:
        if name in self.names:
            return name
        found = self._by_key.get(name_key(name)) or self._by_sentence(name)
        return next(iter(found)) if len(found) == 1 else None

    @cached_property
    def _by_key(self) -> dict[tuple, set[Name]]:
        names = defaultdict(set)
        for name in self.names:
            names[name_key(name)].add(name)
        for gloss in self._glosses:
            name = _name_of(gloss, self.names)
            for spelling in _spellings(gloss, name):
                names[name_key(name._replace(text=spelling))].add(name)
        return names

    @cached_property
    def _by_root(self) -> dict[tuple, set[Name]]:
        names = defaultdict(set)
        for name in self.names:
            names[_root(name)].add(name)
        return names

    def _by_sentence(self, name: Name) -> set[Name]:
        """The names that stand, in the formula of a known sentence, where the reader would write this one.

        So "has spent" reaches `spend_dollar` beside the sentence "A customer who has spent $1,000 …".
        """
        alike = self._by_root.get(_root(name), set())
        found = set()
        for entry in self.entries if alike else ():
            written = alike.intersection(names_in([entry.formula] if entry.formula else []))
            if written and name in (read := _names_read(entry.sentence)):
                found |= written - read
        return found

    def _parts(self, name: Name) -> list[str]:
        """`Member` and `Suspended` for `SuspendedMember`, where a known rule spells "suspended members" that way."""
        words = split_words(name.text)
        for cut in range(1, len(words)):
            parts = ["".join(map(str.title, part)) for part in (words[cut:], words[:cut])]
            for entry in self.entries if self.predicates.issuperset(parts) else ():
                written = {each.text for each in names_in([entry.formula] if entry.formula else [])}
                said = " ".join(map(singular, split_words(entry.sentence)))
                if written.issuperset(parts) and " ".join(words) in said:
                    return parts
        return [name.text]


def _name_of(gloss: Word, names: set[Name]) -> Name:
    arity = len(gloss.parameters)
    is_function = bool(gloss.result) or Name("function", gloss.name, arity) in names
    return Name("function" if is_function else "predicate", gloss.name, arity)


def _spellings(gloss: Word, name: Name) -> list[str]:
    """The names that the reader would make of a gloss."""
    if name.arity != 1:
        return [gloss.meaning] if name.arity == 0 else []
    words = gloss.meaning.split()
    if name.kind == "function":
        said = " ".join(word for word in words if word not in gloss.parameters)
        return [said, f"{said} {gloss.unit}"]
    sentence = " ".join("Someone" if word in gloss.parameters else word for word in words)
    if words[:1] == ["the"] and words[2:4] == ["of", *gloss.parameters]:
        sentence = " ".join(["Xavier's", words[1], *words[4:]])
    elif words[:1] != list(gloss.parameters):
        return []
    sentence = sentence.replace("Someone", "Xavier", 1).replace(" their ", " his ")
    with suppress(Unread):
        rules = read_sentence(tokenize(sentence), Scope(is_literal=True)).rules
        if len(rules) == 1 and not rules[0].conditions and isinstance(rules[0].conclusion, Atom):
            return [rules[0].conclusion.name]
    return []


def _names_read(sentence: str) -> set[Name]:
    with suppress(Unread):
        return set(names_in(rule.formula for rule in read_sentence(tokenize(sentence), Scope(is_literal=True)).rules))
    return set()


def _root(name: Name) -> tuple:
    """A name's words with no tense."""
    words = [lemma(word) for word in split_words(name.text) if word not in _TENSE_WORDS]
    return name.kind, name.arity, *words
