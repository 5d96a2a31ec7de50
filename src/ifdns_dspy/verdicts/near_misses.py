"""Names that may mean the same. Formulas keep them apart, so a verdict that turns on the difference is not trusted."""

import functools
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from ifdns_dspy.english.lexicon import NEGATORS, split_words, word_classes, word_keys
from ifdns_dspy.logic import Atom, Const, Formula, Implies, Not, Var, conjuncts, negate, parse
from ifdns_dspy.logic.operations import conclusion_of, for_all, strip_universals
from ifdns_dspy.translation.names import Symbol, is_noun, spelling_key, symbols, symbols_of
from ifdns_dspy.verdicts.decision import Trial

MOST_PAIRS_TRIED = 200
_SHORTEST_SLIP = 9

# Words that change a name but hardly its meaning: "gets a refund", "is entitled to a refund".
_LIGHT_WORDS = (
    "get receive obtain earn hold own possess given eligible entitled qualify allowed permitted able formerly"
)
_OPPOSING_PREFIXES = ("un", "in", "im", "il", "ir", "non", "dis")


def near_misses(trial: Trial, prose: bool) -> Iterator[str]:
    """For a proof, only names with the same core words count. Where anything could bear on the verdict, a name that
    contains another counts too, and in free prose one that shares half of its words."""
    formulas = [*trial.theory.premises, trial.claim.formula]
    names = list(dict.fromkeys(symbols_of(formulas)))
    pairs = list(islice(_related(names, loosely=trial.rests_on_absence, prose=prose), MOST_PAIRS_TRIED))
    bridgeable = [(a, b, opposed) for a, b, opposed in pairs if a.kind == b.kind == "predicate" and a.arity == b.arity]
    bridges = [_bridges(*pair, trial.theory.semantics) for pair in bridgeable]
    if trial.changes_with([*chain(*bridges)]):
        first, second, opposed = next(
            (pair for pair, both in zip(bridgeable, bridges, strict=True) if trial.changes_with(both)), bridgeable[0]
        )
        yield f"The verdict would change if {first} and {second} {'are opposites' if opposed else 'mean the same'}."
    if trial.rests_on_absence:
        unbridged = [pair for pair in pairs if pair not in bridgeable or _hides(pair[0], pair[1], formulas)]
        if unbridged := unbridged + _unmatched_measures(names, trial) + _rules_about_objects(names) + _slips(names):
            first, second, _ = unbridged[0]
            yield f"{first} and {second} may be about the same thing, which could change the verdict."
        assumed, exclusive = _taken_for_granted(trial), _exclusive_readings(trial)
        if trial.changes_with(assumed):
            yield f"The verdict would change if the text takes for granted that {' and '.join(map(str, assumed))}."
        elif trial.changes_with(exclusive):
            yield 'The verdict would change if "either … or" rules out both.'
        elif (assumed or exclusive) and trial.changes_with([*assumed, *exclusive, *chain(*bridges)]):
            yield "The verdict would change on a looser reading of several sentences together."


def _related(names: Sequence[Symbol], loosely: bool, prose: bool) -> Iterator[tuple[Symbol, Symbol, bool]]:
    """Pairs of names that look alike, and whether they look like opposites."""
    by_key: dict[str, list[Symbol]] = defaultdict(list)
    for name in names:
        core, denied = _core(name.name)
        keys = sorted(core) if loosely or not core else [" ".join(sorted(core))]
        for other in dict.fromkeys(other for key in keys for other in by_key[key]):
            theirs, also_denied = _core(other.name)
            nested = core <= theirs or theirs <= core
            if "constant" in (name.kind, other.kind):
                alike = loosely and (
                    nested if name.kind == other.kind else spelling_key(name.name) == spelling_key(other.name)
                )
            elif "function" in (name.kind, other.kind):
                alike = loosely and (nested or name.kind == other.kind)
            else:
                half = prose and 2 * len(core & theirs) >= min(len(core), len(theirs))
                alike = core == theirs or (loosely and (nested or half))
            if alike:
                yield other, name, denied != also_denied
        for key in keys:
            by_key[key].append(name)


@functools.lru_cache(maxsize=1 << 13)
def _core(name: str) -> tuple[frozenset[str], bool]:
    """The keys of a name's weighty words, and whether it holds a denial, as Unpaid and NotPaid do."""
    keys, denied = set(), False
    for word in split_words(name):
        bare = next(
            (rest for p in _OPPOSING_PREFIXES if _is_quality(rest := word.removeprefix(p)) and rest != word), word
        )
        denied ^= bare != word or word in NEGATORS
        keys.update(word_keys(bare))
    return frozenset(keys - set(word_keys(_LIGHT_WORDS)) or keys), denied


def _is_quality(word: str) -> bool:
    return len(word) > 3 and ("ADJ" in word_classes(word) or (word.endswith(("ed", "id")) and bool(word_classes(word))))


def _bridges(first: Symbol, second: Symbol, opposed: bool, semantics: str) -> list[Formula]:
    names = [f"x{index}" for index in range(first.arity)]
    a, b = (Atom(symbol.name, tuple(map(Var, names))) for symbol in (first, second))
    if opposed:
        rules = [(a, Not(b)), (b, Not(a))] + [(Not(a), b), (Not(b), a)] * (semantics != "closed-world")
    else:
        rules = [(a, b), (b, a)] + [(Not(a), Not(b)), (Not(b), Not(a))] * (semantics == "open-world")
    return [for_all(names, Implies(*rule)) for rule in rules]


def _unmatched_measures(names: Sequence[Symbol], trial: Trial) -> list[tuple[Symbol, Symbol, bool]]:
    """A measure that only rules use, beside one that only facts give: "over 18" and "has a score of 20"."""
    in_rules, in_facts = set(), set()
    for formula in trial.theory.premises:
        (in_rules if isinstance(strip_universals(formula)[1], Implies) else in_facts).update(symbols(formula))
    in_rules.update(symbols_of([trial.claim.formula]))
    asked, given = (
        [n for n in names if n.kind == "function" and n in a - b]
        for a, b in ((in_rules, in_facts), (in_facts, in_rules))
    )
    return [(asked[0], given[0], False)] if asked and given else []


def _slips(names: Sequence[Symbol]) -> list[tuple[Symbol, Symbol, bool]]:
    """Long names one letter apart, of which one may be a typing error. Each is filed under all of its shortenings."""
    filed: dict[str, Symbol] = {}
    for name in (name for name in names if len(name.name) >= _SHORTEST_SLIP and not re.search(r"\d", name.name)):
        for key in [name.name, *(name.name[:at] + name.name[at + 1 :] for at in range(len(name.name)))]:
            if filed.setdefault(key, name) != name:
                return [(filed[key], name, False)]
    return []


def _rules_about_objects(names: Sequence[Symbol]) -> list[tuple[Symbol, Symbol, bool]]:
    """Two names that differ in their object, a kind and an individual: FreeForResident and FreeForUma."""
    kinds = {spelling_key(name.name) for name in names if name.kind == "predicate"}
    individuals = {spelling_key(name.name) for name in names if name.kind == "constant"}
    about_kind, about_individual = {}, {}
    for name in (name for name in names if name.kind == "predicate"):
        words = spelling_key(name.name).split()
        for cut in range(1, len(words)):
            if " ".join(words[cut:]) in individuals:
                about_individual[tuple(words[:cut])] = name
            elif " ".join(words[cut:]) in kinds:
                about_kind[tuple(words[:cut])] = name
    return [(name, about_individual[start], False) for start, name in about_kind.items() if start in about_individual]


def _hides(first: Symbol, second: Symbol, formulas: Sequence[Formula | None]) -> bool:
    """Whether one name holds the other, as OwnsDog holds Dog, with nothing in the text to relate the two."""
    ours, theirs = _core(first.name)[0], _core(second.name)[0]
    is_nested = ours <= theirs or theirs <= ours
    return is_nested and not any({first, second} <= set(symbols_of([formula])) for formula in formulas)


def _exclusive_readings(trial: Trial) -> list[Formula]:
    """The formulas with ⊕ for ∨, of sentences that say "either" and are silent on "both"."""
    unclear = [
        str(reading.formula)
        for reading in trial.premises
        if {"either", "both"}.intersection(split_words(reading.text)) == {"either"}
    ]
    return [parse(text.replace("∨", "⊕")) for text in unclear if text.count("∨") == 1]


def _taken_for_granted(trial: Trial) -> list[Formula]:
    """A text about members seldom bothers to say that Ann, of whom it says no other such thing, is one."""
    classes, stated, classified = [], set(), set()
    for formula in (part for premise in trial.theory.premises for part in conjuncts(premise)):
        variables, body = strip_universals(formula)
        first = conjuncts(body.left)[0] if variables and isinstance(body, Implies) else None
        classes += [first.name] if isinstance(first, Atom) and len(first.args) == 1 and is_noun(first.name) else []
        stated.update(symbol.name for symbol in symbols(conclusion_of(formula)))
        atom = negate(body) if isinstance(body, Not) else body
        classified.update(atom.args if isinstance(atom, Atom) and is_noun(atom.name) else ())
    individuals = [Const(symbol.name) for symbol in symbols_of([trial.claim.formula]) if symbol.kind == "constant"]
    return [
        Atom(name, (who,))
        for name in dict.fromkeys(classes)
        if name not in stated
        for who in individuals
        if who not in classified
    ]
