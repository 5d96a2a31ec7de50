"""Where a reading stands between two clauses, and the keywords that English allows there."""

from dataclasses import dataclass, replace

from ifdns_dspy.english.lexicon import (
    NEGATORS,
    PREPOSITIONS,
)
from ifdns_dspy.translation.sentence import clues
from ifdns_dspy.translation.sentence.outline import Outline

CONDITIONS = ("iff", "only if", "unless", "except", "if")
QUANTIFIERS = ("not all", "no", "only", "all", "some")


@dataclass(frozen=True, slots=True)
class State:
    """Where a reading stands after a clause."""

    at: int = 0
    phrase: tuple[str, ...] = ()  # The last clause's words, which a shortened clause may borrow.
    kind: str = ""  # "noun" or "modifier" for a clause without a verb, else "verb".
    plural: bool | None = None
    variable: bool = False
    awaits: str = ""  # The opening keyword, until the main clause comes.
    awaits_verb: bool = False  # After "if a member", until "pays".
    is_rule: bool = False
    asked: bool = False  # The question's fronted auxiliary has found its place.


def entering(state: State, keyword: str) -> State:
    """The state on entering the clause after `keyword`."""
    first = keyword.removesuffix(" except")
    if first in QUANTIFIERS or (keyword and not state.kind):
        return replace(state, awaits=first, is_rule=True)
    if keyword == "then":
        return replace(state, awaits="") if state.awaits not in QUANTIFIERS else state
    return replace(state, is_rule=state.is_rule or keyword in CONDITIONS)


def first_keywords(s: Outline) -> list[str]:
    cues = s.cues(0) - {"who", ","}
    if cues & {"except", "but"} and cues & {"all", "no"}:
        return ["no except" if "no" in cues else "all except"]
    if conditions := [keyword for keyword in CONDITIONS if keyword in cues]:
        return conditions[:1] if cues <= {conditions[0], "some"} else []
    if s.has(0, "any"):
        return [] if s.fronted and clues.has_later(s, -1, "who") else ["some" if s.fronted else "all"]
    if cues == {"some"} and s.has(0, "one", "thing") and (s.has(0, "who") or clues.has_later(s, 0, *CONDITIONS)):
        return ["all"]
    if cues == {"neither"}:
        return ["", "no"]
    return list(cues) if len(cues) == 1 else [] if cues else ["", "all"]


def later_keywords(s: Outline, state: State) -> list[str]:
    at = state.at
    cues = s.cues(at) - {"xor"}
    if s.has(at, "any") and not cues & set(CONDITIONS):
        cues.add("all")
    if conditions := [keyword for keyword in CONDITIONS if keyword in cues]:
        if cues & {"or", "and"} and conditions == ["if"]:
            repeats_if = state.is_rule and not state.awaits and not clues.has_later(s, at, "then", ",")
            return list(cues & {"or", "and"}) if repeats_if else []
        return conditions[:1] if cues <= {conditions[0], ",", "but", "some", "who"} else []
    if cues == {"to"}:
        return ["to"] if state.kind == "verb" and not state.awaits else []
    if cues == {"and", "some"} and state.awaits == "if":
        return ["and"]
    if cues & set(QUANTIFIERS):
        return list(cues & {"all", "no"}) if state.awaits in ("if", "unless") else []
    generic_main = ["all"] if state.awaits in ("if", "unless", "to") and not state.variable else []
    if "then" in cues:
        return ["then", *generic_main] if state.awaits and not state.awaits_verb else []
    if cues & {"and", "but", "or", "nor"}:
        return _links(s, state, cues)
    if "who" in cues:
        return ["who"] if state.kind != "verb" or _names_a_kind(s, state) else []
    main = ["then", *generic_main] * bool(state.awaits and not state.awaits_verb and not clues.has_later(s, at, "then"))
    if cues:
        return main + (_links(s, state, cues) if not s.starts_verb(at) or not s.has(at, "is", "are") else [])
    if state.awaits in CONDITIONS and state.kind == "verb" and clues.has_later(s, at, ","):
        main = []
    stacked = state.kind == "noun" and clues.is_adjective(s, at - 1) and clues.ends_in_generic_noun(s, at)
    return main + ["who"] * (state.kind != "verb" or _names_a_kind(s, state)) + ["and"] * stacked


def _links(s: Outline, state: State, cues: set[str]) -> list[str]:
    at = state.at
    if state.kind == "noun" and s.word(at) in NEGATORS and not clues.is_adjective(s, at - 1):
        return []  # "Teachers, but not students," makes two statements.
    if state.kind == "noun":
        # "Students and staff" are two groups, where "young and fit people" are one.
        adjective = not s.is_plural_noun(at - 1) and (
            clues.is_adjective(s, at - 1) or clues.ends_in_generic_noun(s, at)
        )
        if adjective and cues != {","} and not clues.ends_in_generic_noun(s, at):
            return []  # "Day and night workers" could be one group or two.
        return ["and" if adjective and not cues & {"or", "nor"} else "or"]
    if cues == {","}:
        closing = next((s.cues(i) for i in range(at + 1, len(s.words)) if s.cues(i) - {","}), set())
        relative = s.has(at - len(state.phrase) + 1, "who") or clues.has_earlier(s, at, "who") and not state.is_rule
        return _links(s, state, closing) if closing & {"and", "or", "nor"} else ["and"] * relative
    if cues & {"or", "nor"}:
        return ["nor"] if "nor" in cues else ["or", "nor"]
    return ["and either" if s.has(at, "either") else "and"]


def _names_a_kind(s: Outline, state: State) -> bool:
    """Whether the last clause was "is a student", which "who" or "with" may go on describing."""
    start = state.at - len(state.phrase) + 1
    return state.phrase[0] == "is" and start >= 0 and s.has(start, "a") and PREPOSITIONS.isdisjoint(state.phrase)
