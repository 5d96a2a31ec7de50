"""Lists joined by "and", "or", "but" or "nor"."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from ifdns_dspy.english.grammar.tokens import Unread, Word, Words, keys
from ifdns_dspy.logic.formula import Formula, Xor
from ifdns_dspy.logic.operations import conjoin, disjoin, negate

StartsPart = Callable[[Words, Words], bool]


def drop_correlatives(words: Words) -> list[Word]:
    """Without "either", "neither" and "both", where they only announce a conjunction that follows."""
    said = keys(words)
    if "nor" in said and said.count("neither") != 1:
        raise Unread("nor", 'use one "neither … nor" in a sentence, as in "Ann is neither a tenant nor an owner."')
    if {"either", "neither", "both"}.isdisjoint(said):
        return list(words)
    partners = {"either": {"or", "xor"}, "neither": {"nor"}, "both": {"and"}}
    words, kept = list(words), []
    for place, each in enumerate(words):
        announces = each.key in partners and not partners[each.key].isdisjoint(said[place + 2 :])
        follows_plural = each.key == "both" and place > 0 and said[place - 1] in ("are", "they")
        if not announces and not follows_plural or each.key == "both" and said[place - 1] == "not":
            kept.append(each)
        elif each.key != "both" and _announces_verb(words, place):
            second = next(after + 1 for after in range(place, len(said)) if said[after] in partners[each.key])
            if second < len(words) and words[second].forms.keys() & words[place + 1].forms.keys() & {"base", "s"}:
                words[second] = replace(words[second], is_noun=False, is_adjective=False)
    return kept


def _announces_verb(words: Words, place: int) -> bool:
    """In "can either swim or row", the place of "either" shows that "row" is a verb too."""
    follows_subject = place < 2 or words[place - 1].tag in ("modal", "pronoun", "name", "indefinite", "relative")
    return follows_subject and words[place + 1].tag in ("open", "have")


def split(words: Words, starts_part: StartsPart) -> tuple[str, list[Words]]:
    """The conjunction and the parts that it joins. `starts_part(before, after)` says where a list of this kind is cut.

    A list with two different conjunctions, or with none, has no one reading.
    """
    parts: list[Words] = []
    joiners: list[Word] = []
    start = 0
    for place, each in enumerate(words):
        if each.tag != "conjunction" or place == start or place + 1 == len(words):
            continue
        before = words[start : place - 1] if words[place - 1].key == "," else words[start:place]
        if before and words[place + 1].tag != "conjunction" and starts_part(before, words[place + 1 :]):
            parts.append(before)
            joiners.append(each)
            start = place + 1
    if not parts:
        return "", [words]
    meanings = {"and" if each.key == "but" else each.key for each in joiners} - {","}
    if len(meanings) != 1 or joiners[-1].key == ",":
        raise Unread(joiners[-1], 'join a list by "and" alone or by "or" alone, or write a sentence for each part')
    if joiners[-1].key == "xor" and len(parts) > 1:
        raise Unread("both", 'say "but not both" of two things only')
    return joiners[-1].key, [*parts, words[start:]]


def join(joiner: str, parts: Sequence[Formula]) -> Formula:
    if len(parts) == 1:
        return parts[0]
    match joiner:
        case "or":
            return disjoin(parts)
        case "xor":
            return Xor(*parts)
        case "nor":
            return conjoin(map(negate, parts))
        case _:
            return conjoin(parts)


def has_tag(words: Words, tag: str) -> bool:
    for each in words:  # noqa: SIM110 (the reader's innermost loop, and twice as fast as any())
        if each.tag == tag:
            return True
    return False
