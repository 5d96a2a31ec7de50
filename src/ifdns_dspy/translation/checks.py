"""Checks of a first-order formula against its own sentence. To add one, write a function and list it in `CHECKS`."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from ifdns_dspy.english.lexicon import (
    HAVE,
    NEGATORS,
    POSSESSIVES,
    PREPOSITIONS,
    PRONOUNS,
    QUANTIFIERS,
    normalize,
    split_words,
    stem,
    word_keys,
    word_set,
)
from ifdns_dspy.english.numbers import find_comparison, mask_amounts
from ifdns_dspy.logic import (
    Atom,
    Compare,
    Const,
    Exists,
    ForAll,
    Formula,
    Iff,
    Implies,
    Not,
    Num,
    Or,
    ParseError,
    Var,
    Xor,
    free_variables,
    map_atoms,
    parse,
    subformulas,
    substitute,
    subterms,
)
from ifdns_dspy.logic.operations import for_all, is_literal
from ifdns_dspy.translation.conditions import BOTH_WAYS, has_condition, misplaced
from ifdns_dspy.translation.exceptions import is_exception
from ifdns_dspy.translation.names import Symbol, symbols
from ifdns_dspy.translation.readback import read_back
from ifdns_dspy.translation.reading import NO_LOGIC, Finding, Reading

LEAST_SHARE_KEPT = 0.3

_POINTS_ELSEWHERE = PRONOUNS | POSSESSIVES | word_set("this that these such them him both neither")
_RESHAPES_NEGATION = word_set("no none nobody nothing neither nor unless except only either but without otherwise")
_EXCLUDES_BOTH = word_set("either both exactly one not only exclusive exclusively")
_IMPLIES_NEGATION = re.compile(
    r"\b(?:un|in|im|il|ir|non|dis)[a-z-]{3,}|less\b|\b(?:fail|lack|forbid|prohibit|ban|bar|refus|den|exclu|exempt|"
    r"differ|other|absen|free|false|instead|rather|stop|avoid|miss)"
)
_DENYING_NAME = re.compile(r"Not(?!Only|All|Always|Necessarily)([A-Z][a-z]+)")
_MARKUP = re.compile(r"</?\w+>|<\||\[\[|[¬∧∨→∀∃]|\w\((?!e?s\)|[A-Z]+\))")
_NOT_A_NEGATION = re.compile(r"\b(?:not (?:only|nec)|(?:or|if) not\b|no (?:\w+er|more|less) than|no matter|no\. ?\d)")
_CONVERTIBLE = word_set("am pm week weeks half dozen k")  # "5 pm" may be 17, and "2 weeks" 14.
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
_OPPOSITE = {"<": ">=", "<=": ">", ">": "<=", ">=": "<"}


@dataclass(frozen=True)
class Pairing:
    """A sentence and its formula. `vocabulary` holds the keys of the names in the passage's other formulas."""

    text: str
    formula: Formula
    vocabulary: frozenset[str]

    @cached_property
    def lower(self) -> str:
        return normalize(self.text).lower()

    @cached_property
    def words(self) -> list[str]:
        return split_words(self.text)

    @cached_property
    def keys(self) -> list[str]:
        return word_keys(self.text)

    @cached_property
    def parts(self) -> list[Formula]:
        return list(subformulas(self.formula))

    @cached_property
    def numbers(self) -> list[Num]:
        return [term for term in subterms(self.formula) if isinstance(term, Num)]

    @cached_property
    def lost(self) -> list[str]:
        """The sentence's content words that no name has."""
        names = " ".join(symbol.name for symbol in symbols(self.formula))
        kept, letters = set(word_keys(names)), "".join(split_words(names))
        content = [word for word in self.words if word_keys(word) and not word[0].isdigit()]
        return list(dict.fromkeys(word for word in content if stem(word) not in kept and word not in letters))

    @cached_property
    def invented(self) -> list[Symbol]:
        """The names that have no word of the sentence."""
        letters = "".join(self.words)
        return [
            symbol
            for symbol in symbols(self.formula)
            if word_keys(symbol.name)
            and set(word_keys(symbol.name)).isdisjoint(self.keys)
            and "".join(word for word in split_words(symbol.name) if word != "is") not in letters
        ]

    @cached_property
    def is_english(self) -> bool:
        return is_latin(self.text)

    @cached_property
    def leans_on_others(self) -> bool:
        return self.says(_POINTS_ELSEWHERE) or is_exception(self.text)

    def uses(self, *kinds: type) -> bool:
        return any(isinstance(part, kinds) for part in self.parts)

    def says(self, words: frozenset[str]) -> bool:
        return not words.isdisjoint(self.words)


def check_content(p: Pairing) -> Iterator[Finding]:
    if not p.is_english:
        return
    content, lost = len(set(p.keys)), ", ".join(p.lost)
    may_be_abridged = not is_literal(p.formula) and not p.invented  # One word of each clause; a critique can judge it.
    least = 0 if may_be_abridged else LEAST_SHARE_KEPT
    keeps_nothing = p.lost and len(p.lost) >= content and not p.numbers and not p.leans_on_others
    if keeps_nothing or (len(p.lost) >= 3 and content - len(p.lost) < least * content):
        yield Finding("completeness", f"most of the sentence is missing from the formula: {lost}")
    elif is_literal(p.formula) and " that " in p.lower and _is_lost(p, p.lower.partition(" that ")[0]):
        yield Finding("completeness", f"the sentence only reports this, and the rest is missing: {lost}")
    elif p.lost and _MARKUP.search(p.text):
        yield Finding("relevance", f"the formula may be copied from markup in the sentence; it lacks: {lost}")
    elif p.lost and not p.invented and all(stem(word) in p.vocabulary for word in p.lost):
        yield Finding("completeness", f'"{p.lost[0]}" is a name in other formulas, and is missing from this one')


def check_invention(p: Pairing) -> Iterator[Finding]:
    """A name may stand for a word that is lost, for a pronoun, or as a relation or measure for "in" or "has"."""
    relates = p.says(PREPOSITIONS | HAVE | word_set("s")) or p.numbers
    invented = [name for name in p.invented if not (relates and (name.arity > 1 or name.kind == "function"))]
    if invented and p.is_english and not p.lost and not p.leans_on_others and not p.numbers:
        yield Finding("relevance", f"{invented[0].name} is not in the sentence")


def check_individuals(p: Pairing) -> Iterator[Finding]:
    strangers = [symbol.name for symbol in p.invented if symbol.kind == "constant"]
    named = [word for word in p.lost if stem(word) in p.vocabulary and word.title() in p.text]
    if strangers and named and not p.leans_on_others:
        yield Finding("faithfulness", f'the sentence speaks of "{named[0].title()}", not of {strangers[0]}')
    if not p.lost and not p.invented and p.uses(ForAll):
        written = Counter(word_keys(str(p.formula)))
        for symbol in symbols(p.formula):
            keys = word_keys(symbol.name) if symbol.kind == "constant" else []
            if keys and all(p.keys.count(key) > written[key] for key in keys):
                yield Finding("faithfulness", f"the sentence speaks of {symbol} in a place where the formula does not")


def check_negation(p: Pairing) -> Iterator[Finding]:
    negated = [part.body for part in p.parts if isinstance(part, Not)]
    said = sum(word in NEGATORS for word in p.words)
    inside_names = any(NEGATORS.intersection(split_words(symbol.name)) for symbol in symbols(p.formula))
    if not p.is_english or inside_names or p.uses(Xor, Compare) or _NOT_A_NEGATION.search(p.lower):
        return
    if said and not negated and not p.invented and not p.says(word_set("unless except until without")):
        yield Finding("faithfulness", "the sentence has a negation that the formula lacks")
    elif p.says(_RESHAPES_NEGATION) or p.lost or p.invented or p.uses(Or, Iff, Exists):
        is_explained = said or p.says(_RESHAPES_NEGATION) or _IMPLIES_NEGATION.search(p.lower) or is_exception(p.text)
        if negated and not is_explained and not p.uses(Or) and not _may_be_opposites(p, negated):
            yield Finding("faithfulness", "the formula has a negation that the sentence lacks")
    elif said != len(negated) and not (said and len(negated) > said and p.says(word_set("and"))):
        yield Finding("faithfulness", f"the sentence has {said} negations and the formula {len(negated)}")
    else:
        denied = set(word_keys(" ".join(re.findall(r"\b(?:not|never|cannot)\b(.*?)(?=,|\bthen\b|\band\b|$)", p.lower))))
        for body in negated:
            if isinstance(body, Atom) and word_keys(body.name) and denied.isdisjoint(word_keys(body.name)):
                yield Finding("faithfulness", f"{body.name} is negated, but the sentence negates something else")


def check_argument_order(p: Pairing) -> Iterator[Finding]:
    said = f" {' '.join(p.keys)} "
    if p.lost or p.says(word_set("by of s to that which who whom")):
        return
    for atom in p.parts:
        if isinstance(atom, Atom) and len(atom.args) == 2 and (verb := " ".join(word_keys(atom.name))):
            if "by" in split_words(atom.name):
                continue
            first, second = (" ".join(word_keys(arg.name)) if isinstance(arg, Const) else "" for arg in atom.args)
            straight, swapped = (
                f" {' '.join(f'{a} {verb} {b}'.split())} " for a, b in ((first, second), (second, first))
            )
            if swapped in said and straight not in said:
                yield Finding("faithfulness", f"the arguments of {atom} are the wrong way round")


def check_direction(p: Pairing) -> Iterator[Finding]:
    if has_condition(p.lower) and not p.uses(Implies, Iff, Or, Xor) and not _denies_a_compound(p):
        yield Finding("completeness", "the sentence has a condition, but the formula has none")
    elif has_condition(p.lower) and p.uses(Iff) and not BOTH_WAYS.search(p.lower) and "unless" not in p.words:
        yield Finding("faithfulness", "the formula has ↔, but the sentence goes only one way")
    elif p.uses(Implies) and (cue := misplaced(p.lower, p.formula, not p.lost and not p.invented)):
        yield Finding("faithfulness", f'the implication points the wrong way, or has the wrong sign, at "{cue}"')


def check_connectives(p: Pairing) -> Iterator[Finding]:
    if p.says(word_set("or")) and not p.lost and not p.uses(Or, Xor, Compare, Not, Iff):
        several_rules = sum(isinstance(part, Implies) for part in p.parts) > 1
        if not several_rules and not any("or" in split_words(symbol.name) for symbol in symbols(p.formula)):
            yield Finding("faithfulness", 'the sentence says "or", but the formula has no ∨')
    lists_subjects = p.says(word_set("and")) and p.uses(Implies)
    may_branch = p.says(_RESHAPES_NEGATION | word_set("or not if")) or p.uses(Not) or "/" in p.text or lists_subjects
    if p.is_english and p.uses(Or, Xor) and not p.lost and not may_branch:
        yield Finding("faithfulness", "the formula has alternatives that the sentence lacks")


def check_quantifiers(p: Pairing) -> Iterator[Finding]:
    first = p.words[0] if p.words else ""
    opens_generally = first in QUANTIFIERS or (first == "if" and p.words[1:2] and p.words[1] in QUANTIFIERS)
    if opens_generally and not p.uses(ForAll, Exists):
        yield Finding("completeness", "the sentence is general, but the formula has no quantifier")
    elif first == "some" and not p.uses(Exists):
        yield Finding("faithfulness", 'the sentence says "some", but the formula has no ∃')
    elif first in ("all", "every", "each") and isinstance(p.formula, Exists):
        yield Finding("faithfulness", f'the sentence says "{first}", but the formula starts with ∃')


def check_numbers(p: Pairing) -> Iterator[Finding]:
    values, masked = mask_amounts([word.strip(".,;:?()") or word for word in p.lower.split()])
    comparisons = [part for part in p.parts if isinstance(part, Compare) and Num in (type(part.left), type(part.right))]
    is_threshold = len(values) == 1 and values[0] > 1 and find_comparison(masked)[0] != "="
    if is_threshold and not p.numbers and not _names_a_number(p):
        yield Finding("completeness", f"the sentence compares with {values[0]}, and the formula does not")
    if len(values) != 1 or len(comparisons) != 1 or len(p.numbers) != 1 or "percent" in masked:
        return
    (comparison,), (operator, _) = comparisons, find_comparison(masked)
    written = comparison.op if isinstance(comparison.right, Num) else _MIRRORED.get(comparison.op, comparison.op)
    may_be_flipped = p.says(NEGATORS | _RESHAPES_NEGATION)
    if written == "=" and p.says(word_set("after")):  # "Returned after 12 days"
        operator = "="
    if p.numbers[0].value != values[0]:
        if not p.says(_CONVERTIBLE):
            yield Finding("faithfulness", f"the number in {comparison} is not the sentence's")
    elif operator != "=" and written != operator and not (may_be_flipped and written == _OPPOSITE[operator]):
        yield Finding("faithfulness", f"the sentence compares with {operator}, but the formula has {comparison}")


CHECKS: list[Callable[[Pairing], Iterator[Finding]]] = [
    check_content,
    check_invention,
    check_individuals,
    check_negation,
    check_argument_order,
    check_direction,
    check_connectives,
    check_quantifiers,
    check_numbers,
]


def is_latin(text: str) -> bool:
    """Whether most of the letters are those of English; the checks can tell little about any other text."""
    letters = [character for character in text if character.isalpha()]
    return 2 * sum(map(str.isascii, letters)) >= len(letters)


def read_formula(reading: Reading, written: str) -> Reading:
    """`reading` with the formula that the model wrote for it, if that is one. A free variable is a fault."""
    written = written.strip("` \n")
    reading = replace(reading.blank(), written=NO_LOGIC if written.lower().rstrip(".") == NO_LOGIC else written)
    if not reading.written:
        return reading.unusable(Finding("completeness", "the sentence has no formula"))
    if reading.written == NO_LOGIC:
        return reading
    try:
        formula = map_atoms(parse(reading.written), _negation_outside)
    except ParseError as error:
        return reading.unusable(Finding("clarity", f"syntax: {error}"))
    if free := free_variables(formula):
        closed = for_all(free, substitute(formula, {Const(name): Var(name) for name in free}))
        return replace(reading, formula=closed).faulted(Finding("clarity", f"{free[0]} has no quantifier"))
    return replace(reading, formula=formula)


def check_formula(reading: Reading, vocabulary: frozenset[str]) -> Reading:
    """`reading` with its findings.

    A formula that reads back word for word takes its sentence's signs and order, and a bare "or" is always ∨.
    """
    if reading.formula is None or reading.findings:
        return reading
    if plain := read_back(reading.text, reading.formula):
        return replace(reading, formula=plain, plain=True)
    pairing = Pairing(reading.text, reading.formula, vocabulary)
    if pairing.uses(Xor) and pairing.says(word_set("or")) and not pairing.says(_EXCLUDES_BOTH):
        pairing = replace(pairing, formula=parse(str(reading.formula).replace("⊕", "∨")))
    findings = tuple(finding for check in CHECKS for finding in check(pairing))
    return replace(reading, formula=pairing.formula, findings=findings, plain=False)


def _negation_outside(atom: Atom | Compare) -> Formula:
    """NotTall(x) as ¬Tall(x)."""
    match = _DENYING_NAME.fullmatch(atom.name) if isinstance(atom, Atom) else None
    return Not(replace(atom, name=match[1])) if match else atom


def _may_be_opposites(p: Pairing, negated: list[Formula]) -> bool:
    """Whether each negated name could be the opposite of a word that was lost, as ¬Open is of "closed"."""
    return bool(p.lost) and all(set(symbols(body)) & set(p.invented) for body in negated)


def _is_lost(p: Pairing, phrase: str) -> bool:
    """Whether `phrase` has several content words, and the formula none of them."""
    keys = set(word_keys(phrase))
    return len(keys) > 1 and keys <= set(map(stem, p.lost))


def _denies_a_compound(p: Pairing) -> bool:
    return any(isinstance(part, Not) and not is_literal(part) for part in p.parts)


def _names_a_number(p: Pairing) -> bool:
    """Whether a name may hold the sentence's amount, as Over18, AtLeastTwo and Adult do."""
    names = split_words(" ".join(symbol.name for symbol in symbols(p.formula)))
    return bool(p.invented or mask_amounts(names)[0])
