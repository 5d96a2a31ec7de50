"""The meaning of the bracket notation.

A reading is a run of keywords and `[subject: phrase]` clauses. A clause without a subject keeps the last one.

    all A then B, if A then B, B if A    A → B             no A then B          A → ¬B
    only A then B, B only if A           B → A             some A then B        ∃x (A ∧ B)
    B unless A                           ¬A → B            not all A then B     ∃x (A ∧ ¬B)
    B except A                           ¬A → B, A → ¬B    B iff A              B ↔ A
    to A then B, B to A                  A → B             A or B but not both  A ⊕ B
"""

import re
from dataclasses import dataclass, field, replace
from itertools import pairwise

from ifdns_dspy.english.lexicon import FUNCTION_WORDS, IMPERSONAL, is_plural, lemma, singular
from ifdns_dspy.logic import (
    Atom,
    Compare,
    Const,
    Exists,
    ForAll,
    Formula,
    Iff,
    Implies,
    Term,
    Var,
    Xor,
    conjoin,
    conjuncts,
    disjoin,
    negate,
    subformulas,
    subterms,
)
from ifdns_dspy.translation.exceptions import RULE_APPLIES, SAME_AS_BEFORE
from ifdns_dspy.translation.reading import Misreading
from ifdns_dspy.translation.sentence.phrases import Phrase, read_phrase

X = Var("x")
MAX_PLAIN_WORDS = 3

CLAUSE = re.compile(
    r"\s*(?P<xor>but not both\s*)?(?P<keyword>[a-z ]*?)\s*\[(?:(?P<subject>[^\[\]]*?): )?(?P<phrase>[^\[\]]+)\]"
)
_QUANTIFIERS = ("all", "no", "some", "not all", "only")
_LINKS = ("and", "or", "nor", "and either", "who")
_OWNERS = {"their": "they", "his": "he", "her": "she", "its": "it", "your": "you", "my": "i", "our": "we"}
_SPEAKERS = {"i": "me", "we": "us", "you": "you"}


@dataclass(frozen=True, slots=True)
class Meaning:
    formula: Formula
    plain: bool
    opaque: bool


@dataclass(frozen=True, slots=True)
class _Subject:
    terms: tuple[Term, ...]
    joint: str = "and"
    attribute: tuple[str, ...] = ()


@dataclass
class _Group:
    """Literals under one connective."""

    parts: list[Formula]
    connective: str = ""

    def formula(self) -> Formula:
        if self.connective == "xor":
            return Xor(*self.parts)
        return disjoin(self.parts) if self.connective == "or" else conjoin(self.parts)


@dataclass
class _Reader:
    parts: dict[str, list[_Group]] = field(default_factory=dict)
    phrases: list[Phrase] = field(default_factory=list)
    subjects: list[_Subject] = field(default_factory=list)
    kind: tuple[str, ...] = ()  # What x was introduced as.
    excepts_a_kind: bool = False
    is_rule: bool = False
    has_variable: bool = False
    has_purpose: bool = False
    has_demand: bool = False

    def add(self, keyword: str, subject_text: str | None, phrase_text: str) -> None:
        phrase = self._in_context(keyword, read_phrase(phrase_text))
        is_impersonal = subject_text == "it" and len(phrase.words) == 1 and lemma(phrase.words[0]) in IMPERSONAL
        subject = _Subject((Const("it"),)) if is_impersonal else self._subject(subject_text, keyword)
        self.subjects += [subject] * (is_impersonal and not self.subjects)
        if subject_text == "x":
            self.kind = tuple(singular(word.lower()) for word in phrase.words) if phrase.copular else ()
        self.excepts_a_kind |= keyword.endswith("except") and phrase.copular and is_plural(phrase.words[-1].lower())
        self.phrases.append(phrase)
        literals = [phrase.about(term, subject.attribute) for term in subject.terms]
        literals = [negate(literal) for literal in literals] if subject.joint == "nor" else literals
        group = _Group(literals, "or" if subject.joint == "or" else "")
        if keyword in ("and", "or", "nor"):
            self._link("or" if keyword == "or" else "and", group.formula())
            return
        group = group if subject.joint == "or" else _Group([group.formula()])
        if keyword in ("who", "and either"):
            self._groups().append(group)
            return
        if keyword.endswith(" except"):
            self.parts[keyword.split()[0]], keyword = [], "except"
        if keyword in self.parts:
            raise Misreading("clarity", f'the sentence has more than one "{keyword}"; state one rule per sentence')
        self.parts[keyword] = [group]

    def exclude_both(self) -> None:
        group = self._groups()[-1]
        if group.connective != "or" or len(group.parts) != 2:
            raise Misreading("consistency", '"but not both" must follow two alternatives')
        group.connective = "xor"

    def _groups(self) -> list[_Group]:
        if not self.parts:
            raise Misreading("clarity", "the reading starts with a connective")
        return list(self.parts.values())[-1]

    def _link(self, connective: str, formula: Formula) -> None:
        group = self._groups()[-1]
        if group.connective == "xor" and connective == "and":
            self._groups().append(_Group([formula]))
        elif group.connective in ("", connective):
            group.connective = connective
            group.parts.append(formula)
        else:
            raise Misreading("clarity", '"and" and "or" are mixed, and the sentence does not show how they group')

    def _in_context(self, keyword: str, phrase: Phrase) -> Phrase:
        """ "To vote, you must be a member" says that whoever can vote is a member."""
        if keyword == "to" and not phrase.copular and phrase.words[0] not in ("qualify", "get", "receive"):
            return replace(phrase, modal="can")
        section = keyword if keyword not in _LINKS else next(reversed(self.parts), "")
        if not self.has_purpose or keyword == "to":
            return replace(phrase, required=section in ("only", "only if", "unless"))
        needs = singular(phrase.words[0]) == "need" and len(phrase.words) > 1 and not phrase.negated
        self.has_demand |= needs or phrase.modal == "must"
        if needs:
            return replace(phrase, words=("has", *phrase.words[1:]), required=True)
        return replace(phrase, modal="", required=True) if phrase.modal == "must" else phrase

    def _subject(self, text: str | None, keyword: str) -> _Subject:
        if text is None and keyword == "to" and not self.subjects:
            return _Subject((X,))
        if text is None and not self.subjects:
            raise Misreading("completeness", "the first clause has no subject")
        if text is None:
            main = next(filter(_is_variable, self.subjects), self.subjects[0])
            return self.subjects[-1] if keyword in _LINKS else main
        self.subjects.append(self._named(text))
        return self.subjects[-1]

    def _named(self, text: str) -> _Subject:
        first, *rest = text.split()
        if first.lower() in _OWNERS and rest:
            return replace(self._referent(_OWNERS[first.lower()]), attribute=tuple(rest))
        if text == "x" or text.lower() in _OWNERS.values():
            return self._referent(text.lower())
        if owned := re.fullmatch(r"(.+?)(?:'s|(?<=s)') (.+)", text):
            return replace(self._named(owned[1]), attribute=tuple(owned[2].split()))
        words = tuple(singular(word.lower()) for word in text.split())
        if self.kind and self.kind[-len(words) :] == words:
            return _Subject((X,))
        joints = set(re.findall(r"\b(?:and|or|nor)\b", text))
        if len(joints) > 1 or ("," in text and not joints) or (first == "neither") != (joints == {"nor"}):
            raise Misreading("clarity", f'it is unclear who "{text}" are')
        names = re.split(r", | (?:and|or|nor) ", text.removeprefix("neither "))
        return _Subject(tuple(map(_constant, names)), joints.pop() if joints else "and")

    def _referent(self, pronoun: str) -> _Subject:
        earlier = list(dict.fromkeys(replace(subject, attribute=()) for subject in self.subjects))
        if pronoun == "x" or (pronoun == "you" and self.is_rule):
            return _Subject((X,))
        if pronoun in _SPEAKERS:
            return _Subject((Const(_SPEAKERS[pronoun]),))
        if any(map(_is_variable, earlier)) or (self.has_variable and not earlier and pronoun != "it"):
            return _Subject((X,))
        if len(earlier) > 1 or (pronoun in ("he", "she", "it") and self.subjects and self.subjects[0].attribute):
            raise Misreading("clarity", f'"{pronoun}" could mean more than one of the subjects')
        return earlier[0] if earlier else _Subject((Const(pronoun),))  # `pronouns` looks in the sentence before.


def read_notation(reading: str) -> Meaning:
    """
    >>> print(read_notation("only [x: is members] who [is over 18] then [may vote]").formula)
    ∀x (CanVote(x) → Member(x) ∧ age(x) > 18)
    """
    clauses = list(CLAUSE.finditer(reading))
    rest = reading[clauses[-1].end() :].strip() if clauses else reading
    if not clauses or rest not in ("", "but not both"):
        raise Misreading("clarity", "the reading is not a run of keywords and [subject: phrase] clauses")
    reader = _Reader(is_rule=any(c["keyword"] not in ("", *_LINKS) for c in clauses))
    reader.has_variable = any(clause["subject"] == "x" for clause in clauses)
    reader.has_purpose = any(clause["keyword"] == "to" for clause in clauses)
    for clause in clauses:
        if clause["xor"]:
            reader.exclude_both()
        reader.add(clause["keyword"], clause["subject"], clause["phrase"])
    if rest:
        reader.exclude_both()
    if reader.has_purpose and not reader.has_demand:
        raise Misreading("faithfulness", 'a purpose with "to" is read only beside "must" or "need"')
    opens_with_unless = clauses[0].group("keyword", "subject") == ("unless", "x")
    if opens_with_unless and "then" in reader.parts and len(reader.parts["unless"]) > 1:
        # "Unless a bag is tagged, it waits" speaks of bags, and not of whatever is no tagged bag.
        reader.parts["all"] = [reader.parts["unless"].pop(0)]
    parts = {
        keyword: conjoin(part for group in groups for part in conjuncts(group.formula()))
        for keyword, groups in reader.parts.items()
    }
    lengths = [sum(word.lower() not in FUNCTION_WORDS for word in phrase.words) for phrase in reader.phrases]
    # In a condition, "has worked for 2 years" may well mean at least 2. An unbound "you" may be anyone.
    conditions = [part for keyword in parts.keys() - {"", "then"} for part in subformulas(parts[keyword])]
    exact = any(isinstance(part, Compare) and part.op == "=" for part in conditions)
    # "May swim or row" usually allows each, which is more than ∨ says.
    main = reader.parts.get("then") or reader.parts.get("", [])
    offers_choice = any(group.connective == "or" and str(group.parts[-1]).startswith("Can") for group in main)
    # In "loses or damages a tool", the object may belong to both verbs.
    shares_object = any(
        clause["keyword"] in ("and", "or") and not clause["subject"] and _may_share_object(*pair)
        for clause, pair in zip(clauses[1:], pairwise(reader.phrases), strict=True)
    )
    is_loose = exact or offers_choice or shares_object
    opaque = is_loose or any(phrase.opaque for phrase in reader.phrases) or _Subject((Const("you"),)) in reader.subjects
    return Meaning(_statement(parts, reader.excepts_a_kind), max(lengths) <= MAX_PLAIN_WORDS and not opaque, opaque)


def _may_share_object(first: Phrase, second: Phrase) -> bool:
    is_lone_verb = len(first.words) == 1 and not first.copular
    return is_lone_verb and not second.copular and len(second.words) > 1 and second.words[1] not in FUNCTION_WORDS


def _statement(parts: dict[str, Formula], excepts_a_kind: bool) -> Formula:
    """The formula for the parts of a reading, by keyword."""
    quantifier = next((keyword for keyword in _QUANTIFIERS if keyword in parts), "")
    if set(parts) in ({"except"}, {"unless"}):
        ((keyword, limit),) = parts.items()
        return _closed(Implies(limit, negate(Atom(SAME_AS_BEFORE if keyword == "except" else RULE_APPLIES, (X,)))))
    main = parts.pop("then" if "then" in parts else quantifier, None)
    if main is None or not parts.keys() <= {*_QUANTIFIERS, "if", "to", "unless", "except", "only if", "iff"}:
        raise Misreading("completeness", "the reading has no main clause, or an unknown keyword")
    if quantifier in ("no", "not all"):
        main = negate(main)
    if quantifier in ("some", "not all"):
        if parts.keys() - {quantifier}:
            raise Misreading("clarity", f'"{quantifier}" with a further condition can be read in several ways')
        return Exists(X.name, conjoin([*(conjuncts(parts[quantifier]) if parts else ()), main]))
    if any(_has_x(parts[k]) for k in ("unless", "only if", "iff") if k in parts) and not _has_x(main):
        raise Misreading("faithfulness", "a condition speaks of someone whom the main clause does not mention")
    conditions = [part for k in ("all", "no", "to", "if") if k in parts for part in conjuncts(parts[k])]
    conditions += [negate(parts["unless"])] if "unless" in parts else []
    rules = []
    if "except" in parts:
        if quantifier != "no":  # "No one except members may enter" does not promise entry to every member.
            rules.append(_rule([parts["except"]] if excepts_a_kind else [*conditions, parts["except"]], negate(main)))
        conditions.append(negate(parts["except"]))
    necessary = [part for k in ("only", "only if") if k in parts for part in conjuncts(parts[k])]
    if necessary and (quantifier == "no" or parts.keys() & {"iff", "except"} or {"only", "if"} <= parts.keys()):
        raise Misreading("clarity", '"only" with a further condition can be read in several ways')
    if necessary:
        rules.insert(0, _rule([*conditions, *conjuncts(main)], conjoin(necessary)))
    else:
        rules.insert(0, _rule(conditions, Iff(main, parts["iff"]) if "iff" in parts else main))
    return conjoin(rules)


def _rule(conditions: list[Formula], conclusion: Formula) -> Formula:
    return _closed(Implies(conjoin(conditions), conclusion) if conditions else conclusion)


def _closed(formula: Formula) -> Formula:
    return ForAll(X.name, formula) if _has_x(formula) else formula


def _has_x(formula: Formula) -> bool:
    return X in subterms(formula)


def _is_variable(subject: _Subject) -> bool:
    return subject.terms == (X,)


def _constant(name: str) -> Const:
    text = "_".join(re.findall(r"[^\W_]+", name.lower()))
    # "X" and "7" would read back as a variable and a number.
    return Const(text if text[:1].isalpha() and not re.fullmatch(r"[u-z]\d*", text) else f"the_{text}")
