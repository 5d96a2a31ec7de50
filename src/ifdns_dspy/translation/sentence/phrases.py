"""The words of one clause as a literal: a predicate named after them, or a comparison of a measure."""

import re
from dataclasses import dataclass, replace

from ifdns_dspy.english.lexicon import (
    HAVE,
    MODALS,
    NEGATORS,
    PREPOSITIONS,
    QUANTIFIERS,
    is_participle,
    lemma,
    may_be_verb,
    singular,
    third_person,
    word_classes,
    word_set,
)
from ifdns_dspy.english.numbers import LESS, MORE, UNITS, find_comparison, mask_amounts
from ifdns_dspy.logic import And, Atom, Compare, Formula, Func, Num, Term, conjoin, negate
from ifdns_dspy.translation.reading import Misreading

# One spelling for each way of saying "may", "must" and "has". The first that fits is used.
_PARAPHRASES = [
    (r"(?:cannot|must not|must never|is (?:unable|forbidden) to|is not (?:allowed|permitted|able) to)\b", "can not"),
    (r"(?:not (?:have|need) to|needs? not|is not (?:required|obliged) to)\b", "must not"),
    (r"must neither\b", "can not"),
    (r"(?:may|is (?:allowed|permitted|able) to)\b", "can"),
    (r"(?:has|have|needs?|is required|is obliged) to\b", "must"),
    (r"is with\b", "has"),
    (r"is without\b", "has no"),
]
_OPAQUE = QUANTIFIERS | NEGATORS | word_set(
    "that only it him her them me us you most many few usually often sometimes probably perhaps maybe rarely seldom"
    " generally typically normally tend tends might could would should"
)  # fmt: skip
_YEAR_OLD = re.compile(r"(\d+)-year-old(?: (.+))?")
_MEASURED_BY = {"older": "age", "younger": "age", "taller": "tall", "heavier": "weigh", "lighter": "weigh"}
_NOT_OF_MEASURE = PREPOSITIONS | HAVE | word_set("a total")
_APPROXIMATE = word_set("about around approximately nearly almost roughly times twice every each half by off")


@dataclass(frozen=True, slots=True)
class Phrase:
    """`words` are the predicate's, without auxiliaries and negation."""

    words: tuple[str, ...]
    negated: bool
    modal: str
    copular: bool
    required: bool = False  # In a requirement, "is 18" means at least 18.

    @property
    def opaque(self) -> bool:
        """Whether a logical word or a hedge hides in the name, or a condition, as in "needs a pass to enter"."""
        if (self.modal == "must" or lemma(self.words[0]) in ("need", "require")) and "to" in self.words[2:]:
            return True
        return not _OPAQUE.isdisjoint([self.modal, *(word.lower() for word in self.words)]) and not _compares(
            self.words
        )

    def about(self, subject: Term, attribute: tuple[str, ...] = ()) -> Formula:
        """The literal for `subject`, or for its `attribute`, as in "Ann's income"."""
        if self.copular and (aged := _YEAR_OLD.fullmatch(" ".join(self.words))):
            parts = [replace(self, words=tuple(words.split()), negated=False) for words in aged.groups() if words]
            both = conjoin(part.about(subject, attribute) for part in parts)
            return negate(both) if self.negated else both
        measured = None if self.modal == "can" else _measure(self, subject, attribute)
        literal = measured or Atom(_name([*attribute, *self._name_words()]), (subject,))
        return negate(literal) if self.negated else literal

    def _name_words(self) -> list[str]:
        words = [
            word if index and word[0].isupper() else singular(word.lower()) for index, word in enumerate(self.words)
        ]
        verb = next((i for i, word in enumerate(words) if set(word_classes(word)) != {"ADV"}), 0)
        if not self.copular and not self.modal and may_be_verb(self.words[verb].lower()):
            words[verb] = third_person(self.words[verb].lower())
        return [self.modal, "be" * bool(self.modal and self.copular), *words]


def read_phrase(text: str) -> Phrase:
    """
    >>> read_phrase("has not been paid")
    Phrase(words=('paid',), negated=True, modal='', copular=True, required=False)
    """
    for pattern, spelling in _PARAPHRASES:
        if match := re.match(pattern, text):
            text = spelling + text[match.end() :]
            break
    words = text.replace("no longer", "not").split()
    negations, modal, copular = 0, "", False
    while len(words) > 1:
        word, following = words[0], next((w for w in words[1:] if w not in ("not", "never", "neither")), "")
        if word in ("not", "never", "neither") or (word == "no" and not _compares(words)):
            negations += 1
        elif word in MODALS:
            modal = word
        elif word in ("is", "be", "been") or (word in ("was", "were") and is_participle(following)):
            copular = True
        elif word in ("was", "were") and words[1] in NEGATORS:
            words[1], negations = word, negations + 1
        elif not (word in HAVE and is_participle(following)):
            break
        words = words[1:]
    if len(words) > 2 and words[1] in ("no", "neither") and not _compares(words[1:]):
        negations, words = negations + 1, [words[0], *words[2:]]
    if copular and len(words) == 1 and words[0].lower().startswith("non-"):
        negations, words = negations + 1, [words[0][4:]]
    if words[0] in ("was", "were"):
        words[0], copular = "formerly", True
    if negations > 1:
        raise Misreading("clarity", f'"{text}" has a double negation')
    return Phrase(tuple(word for word in words if word != "a"), bool(negations), modal, copular)


def _compares(words: list[str] | tuple[str, ...]) -> bool:
    return re.search(rf"\bno (?:{MORE}|{LESS}) than\b", " ".join(words)) is not None


def _name(words: list[str]) -> str:
    parts = [part for word in words for part in re.findall(r"[^\W_]+", _spell_symbols(word))]
    name = "".join(part[0].upper() + part[1:].lower() for part in parts)
    return name if name[:1].isalpha() else f"Is{name}"


def _spell_symbols(word: str) -> str:
    """Keep "$5" apart from "5%", and "2.5" from "25"."""
    word = re.sub(r"(?<=\d)[.:](?=\d)", " point ", re.sub(r"^-(?=\d)", "minus ", word).replace("+", " plus "))
    return re.sub("[$£€%]", lambda match: f" {UNITS[match[0]]} ", word)


def _measure(phrase: Phrase, subject: Term, attribute: tuple[str, ...]) -> Formula | None:
    """A comparison, if the phrase holds one exact amount or a range. The measure is named by the other words."""
    values, text = mask_amounts(phrase.words)
    if len(values) == 2 and "between # and #" in text:
        bounds, rest = [(">=", values[0]), ("<=", values[1])], text.replace("between # and #", "")
    elif len(values) == 1:
        op, match = find_comparison(text)
        demands = phrase.required or (phrase.modal == "must" and (phrase.copular or phrase.words[0] in HAVE))
        is_minimum = demands and match[0] == "#" and values[0] > 0 and not phrase.negated
        bounds = [(">=" if is_minimum else op, values[0])]
        implied = [_MEASURED_BY[word] for word in match[0].split() if word in _MEASURED_BY]
        rest = " ".join([*implied, text[: match.start()], *filter(None, match.groups()), text[match.end() :]])
    else:
        return None
    if not (_APPROXIMATE | _OPAQUE).isdisjoint(rest.split()):
        return None
    keys = [
        lemma(singular(word)) for word in [*map(str.lower, attribute), *rest.split()] if word not in _NOT_OF_MEASURE
    ]
    if phrase.modal == "must" and not phrase.copular and phrase.words[0] not in HAVE:
        keys.insert(0, "must")
    if set(keys) <= {"age", "old", "year"} and keys != ["year"] or (keys == ["year"] and phrase.copular):
        keys = ["age"]
    # A currency sign and its word are one unit, wherever it stands.
    keys = sorted(dict.fromkeys(keys), key=lambda key: key in UNITS.values())
    measure = Func("_".join(re.findall(r"[^\W_]+", " ".join(keys))), (subject,))
    comparisons = [Compare(op, measure, Num(value)) for op, value in bounds]  # pyright: ignore[reportArgumentType]
    return comparisons[0] if len(comparisons) == 1 else And(tuple(comparisons))
