"""Formulas in English, worded without a model."""

import re
from collections.abc import Mapping, Sequence

from ifdns_dspy.english.dictionary import verb_forms, word_classes
from ifdns_dspy.english.lexicon import is_plural, split_words, third_person
from ifdns_dspy.english.predicates import addressed, denied, usage_of
from ifdns_dspy.logic import (
    And,
    Arith,
    Atom,
    Compare,
    Conditional,
    Const,
    Date,
    Each,
    ExactlyOne,
    Exists,
    ForAll,
    Formula,
    Func,
    Iff,
    Implies,
    Listing,
    Member,
    Not,
    Or,
    Span,
    Term,
    Var,
    Xor,
)
from ifdns_dspy.logic.facts import NEGATED, Witness
from ifdns_dspy.logic.formula import POWER, TRUE, Domain, ranged
from ifdns_dspy.logic.names import is_built_in
from ifdns_dspy.logic.operations import strip_universals
from ifdns_dspy.logic.tokens import UNITS

Glosses = Mapping[tuple[str, int], tuple[Sequence[str], str]]  # by name and arity: the parameters and the meaning

_RELATIONS = {
    "=": "is",
    "!=": "is not",
    "<": "is less than",
    "<=": "is at most",
    ">": "is more than",
    ">=": "is at least",
}
_DATE_RELATIONS = {"<": "is before", "<=": "is on or before", ">": "is after", ">=": "is on or after"}
_SIGNS = {"+": "+", "-": "−", "*": "×", "/": "÷"}
_CALLS = {  # by name and number of arguments
    ("abs", 1): "the absolute value of {}",
    ("floor", 1): "{} rounded down",
    ("ceil", 1): "{} rounded up",
    ("round", 1): "{} rounded to a whole number",
    ("round", 2): "{} rounded to {} decimal places",
    ("min", 2): "the lesser of {} and {}",
    ("max", 2): "the greater of {} and {}",
    **{(unit, 2): f"the number of whole {unit} from {{}} to {{}}" for unit in UNITS.values()},
}
_MONTHS = ("January", "February", "March", "April", "May", "June", "July")
_MONTHS += ("August", "September", "October", "November", "December")
_TOTALS = {"sum": "the sum of", "min": "the least of", "max": "the greatest of"}
_NOT_SO = "it is not the case that"
_ADDRESSED = (Const("me"), Const("you"))  # whoever asks


def wording(formula: Formula | Term, text: str = "", glosses: Glosses | None = None) -> str:
    """A formula or a term in English, without a full stop. Articles are taken from the source `text`.

    >>> from ifdns_dspy.logic import parse
    >>> wording(parse("Student(ann) ∧ ¬VisitsGym(ann) → ¬MayVote(ann)"), "Students vote.")
    'If Ann is a student and Ann does not visit gym, then Ann may not vote'
    """
    english = English(text, glosses or {})
    return english.term(formula) if isinstance(formula, Term) else english.sentence(formula)


class English:
    def __init__(self, text: str, glosses: Glosses) -> None:
        self.usage = usage_of(text)
        self.glosses = glosses

    def sentence(self, formula: Formula) -> str:
        _, body = strip_universals(formula)
        is_rule = isinstance(body, Iff) or (isinstance(body, Implies) and not isinstance(body.left, Member))
        words = self.clause(body if is_rule else formula)
        words = words.removesuffix(",")
        return words if re.match(r"[b-z]\b", words) else words[:1].upper() + words[1:]

    def clause(self, formula: Formula) -> str:
        match formula:
            case Atom():
                return self.atom(formula, True)
            case Not(Atom() as atom):
                return self.atom(atom, False)
            case Compare(op, left, right):
                relations = _RELATIONS | _DATE_RELATIONS if _is_date(left) or _is_date(right) else _RELATIONS
                return f"{self.term(left)} {relations[op]} {self.term(right)}"
            case Member(term, domain) | Not(Member(term, domain)):
                return f"{self.term(term)} {'is not' if isinstance(formula, Not) else 'is'} {self.one_of(domain)}"
            case Listing(name, (member,)):
                return f"the only {_noun(name)} is {self.term(Const(member))}"
            case Listing(name, members):
                listed = joined([self.term(Const(member)) for member in members], "and")
                return f"each {_noun(name)} is listed: {listed}" if members else f"there is no {_noun(name)}"
            case ExactlyOne(parts):
                return f"exactly one of these holds: {'; '.join(map(self.part, parts))}"
            case Implies(left, And(())):
                return f"there is an exception if {self.clause(left)}"
            case Not(Compare("=" | "!=" as op, left, right)):
                return f"{self.term(left)} {_RELATIONS[NEGATED[op]]} {self.term(right)}"
            case Not(Compare(op, left, right)):
                return f"{self.term(left)} {_RELATIONS[op].replace('is', 'is not', 1)} {self.term(right)}"
            case Not(body):
                return f"{_NOT_SO} {self.part(body)}"
            case And(()) | Or(()):
                return "it holds in any case" if isinstance(formula, And) else "it cannot be"
            case And(parts) | Or(parts):
                return (" and " if isinstance(formula, And) else " or ").join(map(self.part, parts))
            case Xor(left, right):
                return f"either {self.part(left)} or {self.part(right)}, but not both"
            case Implies(left, right):
                return f"if {self.clause(left)}, then {self.clause(right)}"
            case Iff(left, right):
                return f"{self.part(left)} exactly when {self.clause(right)}"
            case ForAll(var) | Exists(var):
                domain, body = ranged(formula)
                quantifier = "every" if isinstance(formula, ForAll) else "some"
                return f"for {quantifier} {self.ranging(var, domain)}, {self.clause(body)}"

    def one_of(self, domain: Domain) -> str:
        if isinstance(domain, str):
            return f"{'an' if _noun(domain)[0] in 'aeio' else 'a'} {_noun(domain)}"
        return joined(list(map(self.term, domain)), "or") or "any of none"

    def ranging(self, var: str, domain: Domain | None) -> str:
        if domain is None:
            return var
        if isinstance(domain, str):
            return f"{_noun(domain)} {var}"
        return f"{var} among {joined(list(map(self.term, domain)), 'and') or 'none'}"

    def part(self, formula: Formula) -> str:
        """A clause inside another, in brackets if its extent would be unclear."""
        core = formula.body if isinstance(formula, Not) else formula
        words = self.clause(formula)
        return words if isinstance(core, Atom | Compare | Member) and not words.startswith(_NOT_SO) else f"({words})"

    def atom(self, atom: Atom, positive: bool) -> str:
        parameters, meaning = self.gloss_of(atom)
        if not meaning and (is_built_in(atom) or (atom.name == "distinct" and len(atom.args) > 1)):
            return f"{self.listed(atom.args)} {'all differ' if positive else 'do not all differ'}"
        if not meaning:
            parameters, meaning = self.gloss_from_name(atom)
        if not meaning:
            return self.quoted(atom, positive)
        if not positive:
            meaning = " ".join(denied(meaning.split(), parameters)) or f"{_NOT_SO} {meaning}"
        return self.filled(meaning, parameters, atom.args)

    def gloss_from_name(self, atom: Atom) -> tuple[Sequence[str], str]:
        """No meaning where the name's grammar is not certain."""
        if not atom.args:
            words = split_words(atom.name)
            has_verb = any(word in ("is", "are", "was") or "s" in verb_forms(word) for word in words[1:])
            return (), " ".join(words) if has_verb and "s" not in verb_forms(words[0]) else ""
        parameters = ["_x", "_y"][: len(atom.args)]
        phrase = [] if _is_symbol(atom.name) else self.usage.verb_phrase(atom.name, len(atom.args) - 1)
        return parameters, " ".join([parameters[0], *phrase, *parameters[1:]]) if phrase else ""

    def quoted(self, atom: Atom, positive: bool) -> str:
        """Words that are right whatever kind of word the name is."""
        name = atom.name if _is_symbol(atom.name) else f"“{_noun(atom.name)}”"
        terms = list(map(self.term, atom.args))
        if len(terms) == 2:
            return f"{name} {'links' if positive else 'does not link'} {terms[0]} to {terms[1]}"
        holds = f"{name} {'holds' if positive else 'does not hold'}"
        return f"{holds} for {joined(terms, 'and')}{' in that order' if terms[2:] else ''}" if terms else holds

    def gloss_of(self, applied: Atom | Func) -> tuple[Sequence[str], str]:
        """No meaning where the gloss leaves out an argument."""
        parameters, meaning = self.glosses.get((applied.name, len(applied.args)), ((), ""))
        return parameters, meaning.removesuffix(".") if set(parameters) <= set(re.findall(r"\w+", meaning)) else ""

    def glossed(self, applied: Atom | Func) -> str:
        parameters, meaning = self.gloss_of(applied)
        return self.filled(meaning, parameters, applied.args) if meaning else ""

    def filled(self, meaning: str, parameters: Sequence[str], args: Sequence[Term]) -> str:
        values = dict(zip(parameters, map(self.term, args), strict=False))
        for parameter, value in values.items():
            meaning = addressed(meaning, parameter) if value == "you" else meaning
        return re.sub(r"\w+", lambda word: values.get(word[0], word[0]), meaning)

    def quantity(self, term: Func) -> str:
        """The words for a function that has no gloss."""
        words, owners = split_words(term.name) or [term.name], joined(list(map(self.term, term.args)), "and")
        if len(words) == 2 and len(term.args) == 1 and _is_only_verb(words[0]) and "noun" in word_classes(words[1]):
            meaning = f"the number of {_plural(words[1])} that _x {third_person(words[0])}"
            return self.filled(meaning, ["_x"], term.args)
        if all(word_classes(word) and "noun" not in word_classes(word) for word in words):
            return f"the value of “{' '.join(words)}” for {owners}"
        return f"your {' '.join(words)}" if owners == "you" else f"the {' '.join(words)} of {owners}"

    def term(self, term: Term) -> str:
        match term:
            case Var(name) | Witness(name):
                return name
            case Const(name) if glossed := self.glossed(Func(name, ())):
                return glossed
            case Const() if term in _ADDRESSED:
                return "you"
            case Const(name):
                words = split_words(name)
                if words and self.usage.follows(words[0], "the"):
                    return " ".join(["the", *words])
                if len(words) > 1 and words[0] == "any":  # the reader's name for one of a kind
                    return f"the {' '.join(words[1:])} in question"
                if len(name) > 2 and name in self.usage.spellings and name.title() not in self.usage.spellings:
                    return name
                return " ".join(word[0].upper() + word[1:] for word in name.replace("_", " ").split()) or name
            case Func():
                return self.glossed(term) or self.call(term) or self.quantity(term)
            case Arith(op, left, right):
                return f"{self.operand(left, POWER[op])} {_SIGNS[op]} {self.operand(right, POWER[op] + 1)}"
            case Span(amount, unit):
                return f"{self.operand(amount, POWER['*'])} {unit.removesuffix('s') if str(amount) == '1' else unit}"
            case Conditional(condition, then, otherwise):
                return f"({self.term(then)} if {self.clause(condition)}, and otherwise {self.term(otherwise)})"
            case Date(day):
                return f"{day.day} {_MONTHS[day.month - 1]} {day.year}"
        return str(term)

    def operand(self, term: Term, power: int) -> str:
        """A term inside a sum, in brackets if its extent would be unclear."""
        if isinstance(term, Func) and not self.gloss_of(term)[1] and (called := self.call(term)):
            return f"({called.removesuffix(',')})"
        is_loose = isinstance(term, Arith) and POWER[term.op] < power
        return f"({self.term(term)})" if is_loose else self.term(term)

    def call(self, term: Func) -> str:
        """The words for a built-in function, or none for another."""
        name, args = term.name.lower(), term.args
        takes_several = name in ("min", "max") or (name in UNITS.values() and len(args) == 2)
        if not is_built_in(term) and not (takes_several and all(map(self.has_value, args))):
            return ""
        if (name, len(args)) in _CALLS and not isinstance(args[0], Each):
            return _CALLS[name, len(args)].format(*(self.operand(arg, POWER["*"] + 1) for arg in args))
        match args[0]:
            case Each(body, ranges, condition) if not isinstance(body, Term):
                tests = " and ".join(self.part(part) for part in (condition, body) if part != TRUE)
                return f"the number of {self.counted(ranges, bool(tests))}" + (f" for which {tests}" if tests else "")
        return f"{_TOTALS[name]} {self.listed(args)}" if name in _TOTALS else ""

    def counted(self, ranges: Sequence[tuple[str, Domain]], is_named: bool) -> str:
        """What a count is of, with its variable if that `is_named` in what follows."""
        match ranges:
            case [(var, str(type))]:
                return _plural(_noun(type)) + (f" {self.term(Var(var))}" if is_named else "")
        return f"choices of {' and '.join(self.ranging(*each) for each in ranges)}"

    def has_value(self, term: Term) -> bool:
        """Whether a term is a quantity, as far as that shows without its sort."""
        return isinstance(term, Func) or (isinstance(term, Const) and (term.name, 0) in self.glosses)

    def listed(self, args: tuple[Term, ...]) -> str:
        match args[0]:
            case Each(body, ranges, condition) if isinstance(body, Term):
                kinds = " and ".join(self.ranging(*each) for each in ranges)
                test = "" if condition == TRUE else f" for which {self.clause(condition)}"
                return f"{self.term(body)}, for each {kinds}{test},"
        return joined(list(map(self.term, args)), "and")


def _is_date(term: Term) -> bool:
    return isinstance(term, Date) or (isinstance(term, Arith) and isinstance(term.right, Span))


def _noun(type: str) -> str:
    return " ".join(split_words(type)) or type


def joined(words: list[str], conjunction: str) -> str:
    return f"{', '.join(words[:-1])} {conjunction} {words[-1]}" if len(words) > 1 else "".join(words)


def _plural(noun: str) -> str:
    return noun if is_plural(noun.rpartition(" ")[2]) else third_person(noun)


def _is_only_verb(word: str) -> bool:
    return word_classes(word).keys() == {"verb"} and "base" in verb_forms(word)


def _is_symbol(name: str) -> bool:
    return len(name) <= 2 and name.isascii()
