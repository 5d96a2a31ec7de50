"""Linking a name such as SuspendedMember to Suspended and Member, where the passage uses those by themselves."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ifdns_dspy.english.lexicon import FUNCTION_WORDS, is_participle, singular, split_words, word_set
from ifdns_dspy.logic import Atom, Compare, Formula, conjoin, conjuncts, map_atoms
from ifdns_dspy.logic.operations import conclusion_of
from ifdns_dspy.translation.names import Symbol, is_noun, symbols, symbols_of
from ifdns_dspy.translation.reading import Reading

# A former member is no member.
_PRIVATIVE = word_set(
    "former formerly ex past retired expelled lapsed expired cancelled canceled revoked deceased dead late non no fake"
    " false forged counterfeit toy mock model replica imitation artificial virtual imaginary fictional future"
    " potential possible aspiring would alleged suspected supposed pending proposed planned failed rejected vice deputy"
    " prospective assistant acting honorary trainee student apprentice invalid void"
)


def is_plain_modifier(words: str) -> bool:
    """Whether the words before a noun leave it true: "gold member", but neither "former member" nor "friend of Ann"."""
    return bool(words) and (_PRIVATIVE | FUNCTION_WORDS).isdisjoint(split_words(words))


def split_compounds(readings: Sequence[Reading], known: Sequence[Symbol]) -> list[Reading]:
    """A compound that nothing states is replaced by its two parts. One that a fact states gains its noun.

    A compound that the text itself classifies ("sea lions are seals") or relates to a part is left as it is.
    """
    formulas = [reading.formula for reading in readings if reading.formula]
    names = {symbol.name for symbol in [*known, *symbols_of(formulas)] if symbol.kind == "predicate"}
    parts = {
        symbol.name: cut
        for reading in readings
        for symbol in symbols_of([reading.formula])
        if symbol.kind == "predicate" and (cut := _cut(symbol.name, names)) and _is_compound(symbol.name, reading.text)
    }
    for formula in formulas:
        together = {symbol.name for symbol in symbols(formula) if symbol.kind == "predicate"}
        classifies = len(together) == 2 and all(map(is_noun, together))
        for name in together & parts.keys():
            if (classifies or not together.isdisjoint(parts[name])) and not _is_fact(formula):
                del parts[name]
    stated = {symbol.name for symbol in known} | {
        symbol.name
        for reading in readings
        if reading.is_premise and reading.formula
        for symbol in symbols_of(map(conclusion_of, conjuncts(reading.formula)))
    }

    def split(atom: Atom | Compare) -> Formula:
        if isinstance(atom, Atom) and atom.name not in stated and set(parts.get(atom.name, [""])) <= names:
            return conjoin(Atom(name, atom.args) for name in parts[atom.name])
        return atom

    def with_parts(fact: Formula) -> list[Formula]:
        if not (isinstance(fact, Atom) and fact.name in parts):
            return [fact]
        modifier, noun = parts[fact.name]
        # A suspended member is suspended, but a small elephant is not small.
        holds_too = [modifier] * (modifier in names and is_participle(modifier.lower()))
        return [fact, *(Atom(name, fact.args) for name in [*holds_too, noun])]

    def linked(reading: Reading) -> Reading:
        if reading.formula is None or parts.keys().isdisjoint(symbol.name for symbol in symbols(reading.formula)):
            return reading
        formula = map_atoms(reading.formula, split)
        facts = [part for fact in conjuncts(formula) for part in with_parts(fact)]
        return replace(reading, formula=conjoin(dict.fromkeys(facts)) if reading.is_premise else formula)

    return list(map(linked, readings))


def _cut(name: str, names: set[str]) -> tuple[str, str] | None:
    """The modifier and the longest noun at the end of `name` that is among `names`."""
    cuts = ((name[: capital.start()], name[capital.start() :]) for capital in re.finditer("[A-Z]", name))
    return next(((modifier, noun) for modifier, noun in cuts if noun in names and is_plain_modifier(modifier)), None)


def _is_compound(name: str, text: str) -> bool:
    """Whether `text` has the name as a noun with a modifier, unlike "is charged a fee" and "is feeding dogs"."""
    words = [singular(word) for word in split_words(name)]
    said = " ".join(map(singular, split_words(text)))
    is_noun_phrase = re.search(rf"(?<!\bbe )(?<!\bis )\b{' '.join(words)}\b", said) is not None
    return is_noun_phrase and is_noun(name, may_be_adjective=True) and not words[0].endswith("ing")


def _is_fact(formula: Formula) -> bool:
    return all(isinstance(part, Atom) for part in conjuncts(formula))
