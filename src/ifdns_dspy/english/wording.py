"""Formulas in English, worded without a model."""

import functools
import re
from collections.abc import Mapping, Sequence
from itertools import pairwise

from ifdns_dspy.english.lexicon import MODALS, PREPOSITIONS, split_words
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
_TAKES_NOT = MODALS | {"is", "are", "was", "were", "will", "shall", "does", "did"}
_THIRD_PERSON = re.compile(r"(?<=ss|ch|sh|zz)es$|(?<=[xo])es$|s$")
_IRREGULAR_PAST = {"paid", "won", "wrote", "made", "took", "gave", "went", "got", "left", "lost", "met", "sent"}


def wording(formula: Formula | Term, text: str = "", glosses: Glosses | None = None) -> str:
    """A formula or a term in English, without a full stop. Articles are taken from the source `text`.

    >>> from ifdns_dspy.logic import parse
    >>> wording(parse("Student(ann) ∧ ¬VisitsGym(ann) → ¬MayVote(ann)"), "Students vote.")
    'If Ann is a student and Ann does not visit gym, then Ann may not vote'
    """
    english = English(text, glosses or {})
    return english.term(formula) if isinstance(formula, Term) else english.sentence(formula)


@functools.lru_cache(maxsize=1)  # One text is worded from many times in a row.
def _words_and_pairs(text: str) -> tuple[frozenset[str], frozenset[tuple[str, str]]]:
    words = split_words(text)
    return frozenset(words), frozenset(pairwise(words))


class English:
    def __init__(self, text: str, glosses: Glosses) -> None:
        self.vocabulary, self.pairs = _words_and_pairs(text)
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
                listed = _joined([self.term(Const(member)) for member in members], "and")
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
                return f"it is not the case that {self.part(body)}"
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
        return _joined(list(map(self.term, domain)), "or") or "any of none"

    def ranging(self, var: str, domain: Domain | None) -> str:
        if domain is None:
            return var
        if isinstance(domain, str):
            return f"{_noun(domain)} {var}"
        return f"{var} among {_joined(list(map(self.term, domain)), 'and') or 'none'}"

    def part(self, formula: Formula) -> str:
        """A clause inside another, in brackets if its extent would be unclear."""
        core = formula.body if isinstance(formula, Not) else formula
        return self.clause(formula) if isinstance(core, Atom | Compare | Member) else f"({self.clause(formula)})"

    def atom(self, atom: Atom, positive: bool) -> str:
        if glossed := self.glossed(atom):
            return glossed if positive else _denied(glossed)
        if is_built_in(atom) or (atom.name == "distinct" and len(atom.args) > 1):
            return f"{self.listed(atom.args)} {'all differ' if positive else 'do not all differ'}"
        words = split_words(atom.name)
        if not atom.args or not words or len(atom.name) <= 2 and atom.name.isascii():
            plain = " ".join(words) if len(words) > 1 and not atom.args and atom.name.isalpha() else str(atom)
            return plain if positive else _denied(plain)
        subject, *objects = map(self.term, atom.args)
        predicate = self.predicate(self.with_articles(words), positive, bool(objects))
        return " ".join(filter(None, [subject, predicate, " and ".join(objects)]))

    def with_articles(self, words: list[str]) -> list[str]:
        """A name's words, with each article that the text has between two of them."""
        spelled = words[:1]
        for before, word in pairwise(words):
            fitting = [each for each in ("the", "a", "an") if {(before, each), (each, word)} <= self.pairs]
            spelled += [*fitting[:1], word] if (before, word) not in self.pairs else [word]
        return spelled

    def predicate(self, words: list[str], positive: bool, transitive: bool) -> str:
        first, rest = words[0], words[1:]
        if first == "is" and rest:
            return self.copular(rest, positive, transitive)
        if first in _TAKES_NOT:
            verb = first if positive else "cannot" if first == "can" else f"{first} not"
        elif first in ("has", "have") and rest and _is_past(rest[0]):
            verb = "has" if positive else "has not"
        elif re.search(r"(?<![sui])s$", first) or first == "have":
            verb = first.replace("have", "has") if positive else f"does not {_infinitive(first)}"
        elif _is_past(first) and (rest[0] not in PREPOSITIONS if rest else transitive):
            verb = first if positive else f"has not {first}"
        elif not rest and first + "s" in self.vocabulary and transitive:
            verb = first + "s" if positive else f"does not {first}"
        else:
            return self.copular(words, positive, transitive)
        return " ".join([verb, *rest])

    def copular(self, words: list[str], positive: bool, transitive: bool) -> str:
        last = words[-1]
        is_plural_in_text = not self.vocabulary.isdisjoint([last + "s", last + "es", last[:-1] + "ies"])
        follows_article = any((article, words[0]) in self.pairs for article in ("a", "an", "every", "each"))
        modifies = any((last, noun) in self.pairs for noun in ("person", "thing", "people", "things"))
        is_noun = (is_plural_in_text or follows_article) and not modifies and not last.endswith("ed")
        article = ["an" if words[0][0] in "aeio" else "a"] if is_noun and not transitive else []
        return " ".join(["is" if positive else "is not", *article, *words])

    def glossed(self, applied: Atom | Func) -> str:
        parameters, meaning = self.glosses.get((applied.name, len(applied.args)), ((), ""))
        values = dict(zip(parameters, map(self.term, applied.args), strict=False))
        if not set(values) <= set(re.findall(r"\w+", meaning)):
            return ""
        return re.sub(r"\w+", lambda word: values.get(word[0], word[0]), meaning).removesuffix(".")

    def term(self, term: Term) -> str:
        match term:
            case Var(name) | Witness(name):
                return name
            case Const(name) if glossed := self.glossed(Func(name, ())):
                return glossed
            case Const(name):
                words = split_words(name)
                if words and ("the", words[0]) in self.pairs:
                    return " ".join(["the", *words])
                return " ".join(word[0].upper() + word[1:] for word in name.replace("_", " ").split()) or name
            case Func(name, args):
                owners = " and ".join(map(self.term, args))
                return self.glossed(term) or self.call(term) or f"the {' '.join(split_words(name)) or name} of {owners}"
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
        is_loose = POWER[term.op] < power if isinstance(term, Arith) else isinstance(term, Func) and self.call(term)
        return f"({self.term(term).removesuffix(',')})" if is_loose else self.term(term)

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
                kinds = " and ".join(self.ranging(*each) for each in ranges)
                tests = [self.part(part) for part in (condition, body) if part != TRUE]
                return f"the count of each {kinds}" + (f" for which {' and '.join(tests)}" if tests else "")
        return f"{_TOTALS[name]} {self.listed(args)}" if name in _TOTALS else ""

    def has_value(self, term: Term) -> bool:
        """Whether a term is a quantity, as far as that shows without its sort."""
        return isinstance(term, Func) or (isinstance(term, Const) and (term.name, 0) in self.glosses)

    def listed(self, args: tuple[Term, ...]) -> str:
        match args[0]:
            case Each(body, ranges, condition) if isinstance(body, Term):
                kinds = " and ".join(self.ranging(*each) for each in ranges)
                test = "" if condition == TRUE else f" for which {self.clause(condition)}"
                return f"{self.term(body)}, for each {kinds}{test},"
        return _joined(list(map(self.term, args)), "and")


def _is_date(term: Term) -> bool:
    return isinstance(term, Date) or (isinstance(term, Arith) and isinstance(term.right, Span))


def _noun(type: str) -> str:
    return " ".join(split_words(type)) or type


def _joined(words: list[str], conjunction: str) -> str:
    return f"{', '.join(words[:-1])} {conjunction} {words[-1]}" if len(words) > 1 else "".join(words)


def _denied(clause: str) -> str:
    """`clause` with "not" after its auxiliary verb, if it is simple enough for that to be safe."""
    words = clause.split()
    is_simple = {"and", "or", "not", "no", "if", "unless", "must", "should", "cannot", "some"}.isdisjoint(words)
    if is_simple and len(words) > 2 and words[1] in _TAKES_NOT:
        return " ".join([*words[:2], "not", *words[2:]])
    return f"it is not the case that {clause}"


def _is_past(word: str) -> bool:
    return word in _IRREGULAR_PAST or (word.endswith("ed") and len(word) > 4 and not word.endswith("eed"))


def _infinitive(verb: str) -> str:
    if verb in ("has", "have"):
        return "have"
    return verb[:-3] + "y" if verb.endswith("ies") and len(verb) > 4 else _THIRD_PERSON.sub("", verb)
