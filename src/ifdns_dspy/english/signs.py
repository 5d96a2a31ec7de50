"""The words by which a sentence shows that it may be an exception, a retraction or the end of something.

They decide only between "no answer" and "an answer that lists the sentence as an assumption".
"""

import functools

from ifdns_dspy.english.dictionary import word_classes
from ifdns_dspy.english.lexicon import FUNCTION_WORDS, lemma, split_words, stem, word_set

DENIALS = word_set("not no never neither nor cannot none nobody nothing without non ex")
CONTRASTS = word_set(
    "unless except exception exclusion however but notwithstanding otherwise despite instead only elsewhere rather"
    " although though whereas regardless subject override alternatively actually different separate separately other"
    " another restriction limit condition"
)
# These point at something that another sentence said.
REFERENCES = word_set(
    "this that these those such it they he she them their his her its so above below following former latter same"
    " rule policy clause section sentence statement paragraph offer scheme we you"
)
STATUSES = word_set(
    "draft propose proposal myth misconception rumour rumor lie false untrue wrong mistake error fiction joke fake"
    " allege allegation claim hypothetical example suppose old former previous obsolete outdated archive future plan"
    " planned pending trial temporary superseded historical optional belief fallacy wish idea suggestion dream story"
    " tale imagine pretend assume guess deprecated gossip accusation unfounded innocent hoax past"
)
TIMES = word_set(
    "weekend weekday holiday night evening morning summer winter spring autumn season peak monday tuesday wednesday"
    " thursday friday saturday sunday january february march april june july august september october november"
    " december christmas before after until during last next"
)
ENDINGS = word_set(
    "ban bar block forbid prohibit exclude exempt excuse waive deny refuse reject decline revoke withdraw cancel"
    " suspend expel dismiss fire terminate end expire lapse cease stop quit resign retire lose forfeit remove"
    " abolish repeal replace supersede discontinue close shut void freeze pause postpone delay wait defer restrict"
    " reduce half halve less lower fail lack die dead opt away out off free optional overdue arrears blacklist"
    " confiscate surrender evict left sold move barred banned closed lost frozen zero immune immunity outside home"
    " stay alone extra surcharge charge penalty broken special up abandon relinquish behind waiver exemption"
    " dispensation permission concession"
)
DUTIES = word_set("must need needs needed require requires required should necessary essential mandatory compulsory")
SPEECH = word_set(
    "say tell write post claim report think hope wish suspect believe deny doubt dispute disagree lie joke invent"
    " boast insist"
)
_NEGATIVE_PREFIXES = ("un", "non", "in", "im", "ir", "il", "dis")
_UNSPECIFIC = word_set("get receive give make take use go own self x y z")


def has_sign(text: str) -> bool:
    """Whether the text denies, contrasts, ends or discredits something."""
    return any(map(_is_sign, split_words(text)))


@functools.lru_cache(maxsize=1 << 14)
def _is_sign(word: str) -> bool:
    forms = {word, lemma(word)}
    if any(not forms.isdisjoint(each) for each in (DENIALS, CONTRASTS, ENDINGS, STATUSES)):
        return True
    return positive(word) != word or word.endswith("less")


def positive(word: str) -> str:
    """ "Eligible" for "ineligible": an adjective or participle without its negative prefix."""
    for prefix in _NEGATIVE_PREFIXES:
        rest = word.removeprefix(prefix)
        is_quality = "adj" in word_classes(rest) or rest.endswith(("ed", "able", "ible")) or prefix in ("un", "non")
        if rest != word and len(rest) > 3 and is_quality and (word_classes(rest) or rest.endswith("able")):
            return rest
    return word


@functools.lru_cache(maxsize=1 << 14)
def topics(text: str) -> frozenset[str]:
    """Crude keys for what a text or a name is about. They match too much rather than too little."""
    found = set()
    for word in split_words(text):
        if not word.isascii():  # Chinese and Japanese put no spaces between words.
            found |= {word[start : start + 2] for start in range(max(1, len(word) - 1))}
        elif word not in FUNCTION_WORDS and not word[0].isdigit() and lemma(word) not in _UNSPECIFIC:
            found.add(stem(positive(word))[:4].rstrip("eisy") or word)
    return frozenset(found)
