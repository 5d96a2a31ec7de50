"""One vocabulary across the sentences, the question and the options."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from ifdns_dspy.english.lexicon import FUNCTION_WORDS, IMPERSONAL, lemma, normalize, split_words, word_classes, word_set
from ifdns_dspy.english.numbers import UNITS
from ifdns_dspy.logic import Atom, Const, Formula, conjoin, conjuncts
from ifdns_dspy.logic.operations import is_literal
from ifdns_dspy.translation.compounds import is_plain_modifier
from ifdns_dspy.translation.names import Symbol, rename, spelling_key, symbols, symbols_of
from ifdns_dspy.translation.reading import Finding, Reading

_PRONOUNS = word_set("he she it they")
_OWN_MEASURES = word_set("cost price worth value amount weigh weight long length tall high last take")
_UNIT_WORDS = {*UNITS.values(), *word_set("kg kilogram gram lb cm m metre meter km mile hour minute day point")}


def merge_variants(readings: Sequence[Reading], known: Sequence[Symbol], among_themselves: bool) -> list[Reading]:
    """Spell alike the names that differ only in case or number. A `known` spelling wins, then the first."""
    spellings = {symbol._replace(name=spelling_key(symbol.name)): symbol.name for symbol in reversed(known)}
    names = {}
    for symbol in symbols_of(reading.formula for reading in readings):
        key = symbol._replace(name=spelling_key(symbol.name))
        if among_themselves:
            spellings.setdefault(key, symbol.name)
        if symbol not in known and spellings.get(key, symbol.name) != symbol.name:
            names[symbol] = spellings[key]
    return _renamed(readings, names)


def merge_measures(readings: Sequence[Reading], known: Sequence[Symbol]) -> list[Reading]:
    """ "Over $50" names only a unit. It means "costs over $50" if that is the unit's only other use."""
    used = [symbol for symbol in symbols_of(reading.formula for reading in readings) if symbol.kind == "function"]
    measures = {symbol for symbol in [*used, *known] if symbol.kind == "function"}
    names = {}
    for bare in (symbol for symbol in measures if symbol.name in _UNIT_WORDS):
        fuller = [other for other in measures if other != bare and bare.name in other.name.split("_")]
        if len(fuller) == 1 and (set(fuller[0].name.split("_")) - {bare.name}) <= _OWN_MEASURES:
            names |= {fuller[0]: bare.name} if bare in known else {bare: fuller[0].name}
    return _renamed(readings, {symbol: name for symbol, name in names.items() if symbol not in known})


def check_usage(readings: Sequence[Reading], known: Sequence[Symbol]) -> list[Reading]:
    """Fault a predicate that others use with another number of arguments, or in another tense."""
    uses = Counter(symbol for symbol in symbols_of(r.formula for r in readings) if symbol.kind == "predicate")
    usual_arity: dict[str, Symbol] = {}
    usual_form: dict[tuple[object, ...], Symbol] = {}

    def form(symbol: Symbol) -> tuple[object, ...]:
        return symbol.arity, *map(lemma, spelling_key(symbol.name).split())

    for symbol in [*known, *(symbol for symbol, _ in uses.most_common())]:
        if symbol.kind == "predicate":
            usual_arity.setdefault(spelling_key(symbol.name), symbol)
            usual_form.setdefault(form(symbol), symbol)

    def findings(reading: Reading) -> list[Finding]:
        return [
            Finding("consistency", f"{symbol} is written {usual} elsewhere; use one, or names that tell them apart")
            for symbol in symbols_of([reading.formula])
            if symbol.kind == "predicate" and symbol not in known
            for usual in {usual_arity[spelling_key(symbol.name)], usual_form[form(symbol)]} - {symbol}
        ]

    return [reading.faulted(*findings(reading)) for reading in readings]


def resolve_pronouns(readings: Sequence[Reading]) -> list[Reading]:
    """A pronoun with no subject in its own sentence means the subject of the sentence before, if that is clear."""
    # "If it rains" speaks of nothing, and so does "It rains".
    impersonal = {
        symbol
        for reading in readings
        if reading.formula and "it" in _pronouns(reading.formula) and _is_conditional_on_it(reading.text)
        for symbol in symbols(reading.formula)
    }
    resolved: list[Reading] = []
    for reading in readings:
        pronouns = _pronouns(reading.formula) if reading.formula else []
        if pronouns == ["it"] and impersonal.intersection(s for s in symbols_of([reading.formula]) if s.arity):
            pronouns = []
        before = next((earlier for earlier in reversed(resolved) if earlier.is_premise), None) if pronouns else None
        subjects = _subjects(before, pronouns[0]) if before and len(pronouns) == 1 else []
        if subjects and reading.formula:
            pronoun = Symbol("constant", pronouns[0], 0)
            reading = replace(reading, formula=conjoin(rename(reading.formula, {pronoun: name}) for name in subjects))
        elif pronouns and (before or pronouns != ["it"]):
            reading = reading.unusable(Finding("clarity", f'it is unclear whom "{pronouns[0]}" means; use the name'))
        resolved.append(reading)
    return resolved


def add_kinds(readings: Sequence[Reading], known: Sequence[Symbol]) -> list[Reading]:
    """ "The parcel is heavy" also says that it is a parcel, which a rule about parcels needs."""
    predicates = [symbol for symbol in [*known, *symbols_of(r.formula for r in readings)] if symbol.arity == 1]
    kinds = {"_".join(split_words(symbol.name)): symbol.name for symbol in predicates if symbol.kind == "predicate"}

    def with_kinds(reading: Reading) -> Reading:
        if not (reading.is_premise and reading.formula and all(map(is_literal, conjuncts(reading.formula)))):
            return reading
        words = "_".join(split_words(reading.text)) + "_"
        facts = []
        for symbol in symbols(reading.formula):
            noun, _, label = symbol.name.rpartition("_")
            is_described = any(f"{word}_{symbol.name}_" in words for word in ("the", "this"))
            if is_described and (kind := kinds.get(symbol.name)):
                facts.append(Atom(kind, (Const(symbol.name),)))
            elif is_described and label in kinds and is_plain_modifier(noun) and symbol.kind == "constant":
                facts.append(Atom(kinds[label], (Const(symbol.name),)))  # "The red bag"
            elif symbol.kind == "constant" and noun in kinds and (label.isdigit() or len(label) == 1):  # "Order 7"
                facts.append(Atom(kinds[noun], (Const(symbol.name),)))
        return replace(reading, formula=conjoin(dict.fromkeys([*facts, *conjuncts(reading.formula)])))

    return [with_kinds(reading) for reading in readings]


def _renamed(readings: Sequence[Reading], names: dict[Symbol, str]) -> list[Reading]:
    return [replace(r, formula=rename(r.formula, names)) if r.formula and names else r for r in readings]


def _pronouns(formula: Formula) -> list[str]:
    return [symbol.name for symbol in symbols(formula) if symbol.kind == "constant" and symbol.name in _PRONOUNS]


def _is_conditional_on_it(text: str) -> bool:
    words = split_words(text)
    weather = IMPERSONAL | word_set("cold hot dark freeze")
    return (
        any(word in weather or lemma(word) in weather for word in words[words.index("it") :][:5])
        if "it" in words
        else False
    )


def _subjects(reading: Reading, pronoun: str) -> list[str]:
    """Whom a pronoun means after `reading`: its one subject, or for "they" all of "Ann and Bob are members"."""
    if reading.formula is None or not all(map(is_literal, conjuncts(reading.formula))):
        return []
    names = [symbol.name for symbol in symbols(reading.formula) if symbol.kind == "constant"]
    if len(names) != 1:
        return names if pronoun == "they" and reading.written.count("[") == 1 else []
    own = names[0].split("_")
    words = normalize(reading.text).rstrip(".").split()
    is_thing = words[0].lower() in ("the", "this", "it", "its") or len(own) > 1 and not words[1][0].islower()
    if pronoun == "it":  # Any object could be meant as well.
        has_object = any(
            word in ("a", "an", "the") and words[i] not in ("is", "not") for i, word in enumerate(words[1:])
        )
        return names if (is_thing or "is" in words) and not has_object else []
    others = [
        word
        for index, word in enumerate(words[1:])
        if word[0].isupper() and word.lower().removesuffix("'s") not in (*own, *FUNCTION_WORDS)
        if words[index] not in ("in", "at", "a", "an") and "ADJ" not in word_classes(word.lower())
    ]
    return [] if others else names
