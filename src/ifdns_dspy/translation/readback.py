"""Reading a fact or a plain rule back against its sentence, word for word and in order.

Where that succeeds, the sentence alone fixes every part of the formula, so nothing is left for a model to judge.
"""

import re
from collections.abc import Sequence

from ifdns_dspy.english.lexicon import ARTICLES, COPULAS, DO, GENERIC_NOUNS, normalize, split_words, stem, word_set
from ifdns_dspy.logic import Atom, Const, Formula, Implies, Not, Var, conjoin, conjuncts
from ifdns_dspy.logic.operations import for_all, signed, strip_universals, variables

MAX_ATOMS = 6

_EVERY = word_set("all every each everyone everything")
_ANYONE = word_set("someone something somebody anyone anything it they them") | GENERIC_NOUNS
_SILENT = ARTICLES | COPULAS | DO | word_set("and also")
# Words that say more than a name can hold, and a "not" whose reach is unclear.
_NOT_PLAIN = re.compile(
    r"\b(?:no|none|nobody|nothing|never|neither|nor|unless|except|only|either|or|but|without|otherwise|some|may|might"
    r"|must|should|could|would|was|were|who|that|which|when|false|untrue)\b|(?:^|\bif )not\b|\w if\b"
    r"|\bnot (?:all|every|each|always|necessarily|both|not)\b|\b(?:some|any)(?:one|thing|body)\b.*\b(?:some|any)"
)
_NOT_BEFORE_AND = re.compile(r"\bnot\b(?:(?!\bthen\b).)*\band\b")

_Tokens = list[str]


def read_back(text: str, formula: Formula) -> Formula | None:
    """`formula` with the sentence's signs and order of arguments, or None if it is not the sentence word for word.

    >>> from ifdns_dspy.logic import parse
    >>> print(read_back("If someone is tall then they do not coach Ann.", parse("∀x (Tall(x) → Coaches(ann, x))")))
    ∀x (Tall(x) → ¬Coaches(x, ann))
    """
    lower = normalize(text).lower()
    names, body = strip_universals(formula)
    sides = [conjuncts(side) for side in ([body.left, body.right] if isinstance(body, Implies) else [body])]
    if len(names) > 1 or sum(map(len, sides)) > MAX_ATOMS or _NOT_PLAIN.search(lower):
        return None
    if names and not variables(sides[0][0]):  # In "if the cat is big then it is red", "it" is not anything.
        return None
    halves = _halves(text, general=bool(names), conditions=len(sides[0]))
    if len(halves) != len(sides):
        return None
    read = [_read_side(tokens, literals) for tokens, literals in zip(halves, sides, strict=True)]
    if not all(read):
        return None
    if read == sides:
        return formula
    if _NOT_BEFORE_AND.search(lower) and _signs(read) != _signs(sides):  # "not tall and thin" can be read two ways.
        return None
    return for_all(names, Implies(*map(conjoin, read)) if len(read) == 2 else conjoin(read[0]))


def _halves(text: str, general: bool, conditions: int) -> list[_Tokens]:
    """The tokens of a fact, or of a rule's condition and conclusion; nothing for any other wording."""
    words = split_words(text)
    if words[:1] == ["if"]:
        words = words if "then" in words else split_words(text.replace(",", " then "))
        split = words.index("then") if words.count("then") == 1 else 0
        halves = [words[1:split], words[split + 1 :]] if split else []
    elif not general:
        halves = [words]
    elif not words or words[0] in _ANYONE - GENERIC_NOUNS or words[0] == "the" or text.endswith("?"):
        halves = []
    else:
        words = words[words[0] in _EVERY :]
        copulas = [index for index, word in enumerate(words) if word in COPULAS]
        split = copulas[0] if len(copulas) == 1 else int(conditions == 1 and not copulas)
        halves = [words[:split], words[split:]] if split and "and" not in words[:split] else []
    return [_tokens([word for word in half if not (general and word in _ANYONE)]) for half in halves]


def _tokens(words: Sequence[str]) -> _Tokens:
    """The words that a formula must account for, with "not" ahead of its auxiliary."""
    text = " ".join(word for word in words if word not in _SILENT).replace("cannot", "can not")
    return [stem(word) for word in re.sub(r"\b(can|will|has|have) not\b", r"not \1", text).split()]


def _read_side(tokens: _Tokens, literals: Sequence[Formula]) -> list[Formula]:
    """The literals as `tokens` have them; none unless they use up the tokens."""
    read: list[Formula] = []
    subject = None
    for literal in literals:
        atom = literal.body if isinstance(literal, Not) else literal
        if not isinstance(atom, Atom) or len(atom.args) not in (1, 2):
            return []
        for arguments in dict.fromkeys([atom.args, atom.args[::-1]]):
            if taken := _take(tokens, Atom(atom.name, arguments), repeats_subject=arguments[0] == subject):
                read.append(taken[0])
                tokens, subject = taken[1], arguments[0]
                break
        else:
            return []
    return [] if tokens else read


def _take(tokens: _Tokens, atom: Atom, repeats_subject: bool) -> tuple[Formula, _Tokens] | None:
    """The literal on `atom` that `tokens` start with, and the tokens after it."""
    is_reflexive = len(atom.args) == 2 and all(isinstance(arg, Var) for arg in atom.args)
    if is_reflexive or not all(isinstance(arg, Const | Var) for arg in atom.args):
        return None
    subject, *objects = (_tokens(split_words(arg.name)) if isinstance(arg, Const) else [] for arg in atom.args)
    verb = _tokens(split_words(atom.name))
    is_spelt_out = all(isinstance(arg, Var) or _tokens(split_words(str(arg))) for arg in atom.args)
    if not verb or "not" in verb or not is_spelt_out:
        return None
    for start in [subject, []] if repeats_subject else [subject]:
        for sign in ([], ["not"]):
            expected = [*start, *sign, *verb, *(token for each in objects for token in each)]
            if tokens[: len(expected)] == expected:
                return signed(atom, not sign), tokens[len(expected) :]
    return None


def _signs(sides: Sequence[Sequence[Formula]]) -> list[bool]:
    return [isinstance(literal, Not) for side in sides for literal in side]
