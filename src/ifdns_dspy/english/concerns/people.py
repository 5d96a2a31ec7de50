"""A rule for "anyone" has no condition that they are a person, so the solver applies it to things too."""

import re
from collections.abc import Iterator

from ifdns_dspy.english.concerns.cases import Case, individuals
from ifdns_dspy.english.lexicon import split_words
from ifdns_dspy.english.nouns import ANIMALS, is_surely_person, is_thing
from ifdns_dspy.english.signs import INSTITUTIONS
from ifdns_dspy.logic.formula import Formula

_OF_PEOPLE = re.compile(
    r"^(?:if |only |all |every |no |any |a )?(?:(?:any|every|some|no) ?(?:one|body)|whoever|those|people|person|you)\b",
    re.I,
)


def things_taken_for_people(case: Case, used: set[Formula]) -> Iterator[str]:
    if not any(
        line.is_rule and line.entry.formula in used and _OF_PEOPLE.match(line.entry.sentence) for line in case.lines
    ):
        return
    for name in sorted(individuals([case.claim])):
        sentences = [split_words(line.entry.sentence) for line in case.facts_about(frozenset([name]))]
        if any(_shows_a_thing(split_words(name), words) for words in sentences):
            yield f'a rule of the proof is about people, and "{name}" may be a thing; say "anything" to cover it'


def _shows_a_thing(name: list[str], sentence: list[str]) -> bool:
    """As "The train is late", "Room 4 is free" and "Rex is a dog" do."""
    if sentence[: len(name) + 1] == ["the", *name]:
        return not is_surely_person(name[-1])
    if name[-1].isdigit():
        return not is_surely_person(name[0])
    is_classified = sentence[: len(name) + 2] in ([*name, "is", "a"], [*name, "is", "an"])
    return is_classified and (sentence[-1] in ANIMALS | INSTITUTIONS or is_thing(sentence[-1]))
