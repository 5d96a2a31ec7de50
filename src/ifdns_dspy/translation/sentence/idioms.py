"""Turns of phrase that hide a logical word, respelt with that word where a reading needs it."""

import re

from ifdns_dspy.english.lexicon import is_participle, word_classes, word_set

_MAY_NOT = r"\b(?:cannot|(?:may|must) not|not allowed|^No(?:body)?\b.*\b(?:can|may))\b"
_RESPELLINGS = [
    # "But interns do not."
    (
        r"(?i)(?:^|^but |^however, |,? but |; )((?:(?!but )[^,;])+?) "
        r"(?:(?:do|does|are|is|may|will|must) not|cannot)(?:, however)?\.?$",
        r" except \1",
    ),
    (r"^(?:Except for|With the exception of|Apart from) ([^,]+), (.*?)\.?$", r"\2 except \1"),
    (r"(?<=\w) only( (?!if\b|when\b)[^,]*?) (if|when)\b", r"\1 only \2"),  # "can only vote if"
    (r"(\b(?:can|may)\b[^,]*) only with\b", r"\1 only if with"),
    (rf"({_MAY_NOT}[^,]*) without(?! \w+ing\b)", r"\1 unless with"),
    (r",? nor (do|does|can|may|will|is|are) (they|he|she|it)\b", r" and \2 \1 not"),
]
_PURPOSE = re.compile(r"(\b(?:must (?:be|have|hold)|needs? (?!to\b))[^,]*? (\S+)) to (?=(\w+))")
_TAKES_TO = word_set("able willing ready free likely fit open close due equal subject kind right up access order")
_LONGEST = 1000  # No longer sentence is read, and the patterns take more than linear time.


def spell_out(sentence: str) -> str:
    """
    >>> spell_out("Guests cannot enter without a pass.")
    'Guests cannot enter unless with a pass.'
    """
    if len(sentence) > _LONGEST:
        return sentence
    for pattern, spelling in _RESPELLINGS:
        sentence = re.sub(pattern, spelling, sentence)
    return sentence if sentence.endswith("?") else _PURPOSE.sub(_mark_purpose, sentence)


def _mark_purpose(match: re.Match[str]) -> str:
    """ "Must be 21 to rent a car" states a purpose; "must be able to swim" and "must be sent to finance" do not."""
    before, verb = match[2].lower(), match[3]
    takes_to = before in _TAKES_TO or is_participle(before) or set(word_classes(before)) == {"ADJ"}
    is_purpose = verb in word_classes(verb).get("VERB", ()) and (not takes_to or before in ("old", "older", "tall"))
    return f"{match[1]} in order to " if is_purpose else match[0]
