"""Words by what they mean: chiefly the signs of an exception, a retraction or the end of something."""

import functools

from ifdns_dspy.english.dictionary import word_classes
from ifdns_dspy.english.lexicon import FUNCTION_WORDS, NEGATORS, lemma, split_words, stem, word_set

DENIALS = NEGATORS | {"non", "ex"}
OPENING_CONTRASTS = word_set("however but")
EXCEPTION_WORDS = word_set("unless except exception however notwithstanding otherwise despite")
CONTRASTS = (
    OPENING_CONTRASTS
    | EXCEPTION_WORDS
    | word_set(
        "exclusion instead only elsewhere rather although though whereas regardless subject override alternatively"
        " actually different separate separately other another restriction limit condition"
    )
)
# These point at something that another sentence said.
REFERENCES = word_set(
    "this that these those such it they he she them their his her its so above below following former latter same"
    " rule policy clause section sentence statement paragraph offer scheme we you i me my follows sorry"
)
STATUSES = word_set(
    "draft propose proposal myth misconception rumour rumor lie false untrue wrong mistake error fiction joke fake"
    " allege allegation claim hypothetical example suppose old former previous obsolete outdated archive future plan"
    " planned pending trial temporary superseded historical optional belief fallacy wish idea suggestion dream story"
    " tale imagine pretend assume guess deprecated gossip accusation unfounded innocent hoax past"
)
PERIODS = word_set(
    "weekend weekday holiday night evening morning summer winter spring autumn monday tuesday wednesday thursday"
    " friday saturday sunday"
)
MONTHS = word_set("january february march april june july august september october november december")
TIMES = PERIODS | MONTHS | word_set("season peak christmas before after until during last next")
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
PERMISSIONS = word_set("can may allowed permitted welcome entitled eligible access")
HEDGES = word_set("usually often sometimes normally generally typically mostly rarely seldom probably perhaps")
GAINS = word_set("get receive qualify")
PAST_MARKS = word_set("did was had been")
SPEECH = word_set(
    "say tell write post claim report think hope wish suspect believe deny doubt dispute disagree lie joke invent"
    " boast insist mean argue accord"
)
# What is introduced by one of these is what somebody says, and need not be so.
UTTERANCES = word_set(
    "email letter message advert advertisement ad poster leaflet headline testimony statement diary novel script"
    " quote quotation speech tweet article opinion theory argument manifesto forecast prediction promise"
)
# These are said of a kind as a whole, and not of each member.
OF_A_WHOLE_KIND = word_set(
    "scarce rare common uncommon extinct endangered widespread numerous plentiful abundant diverse everywhere"
    " majority minority outnumber population supply demand shortage underrepresented overrepresented vary differ"
    " range increase decrease decline dwindle multiply evolve gather comprise constitute form number total"
    " include limited"
)
# These pick out some members of a kind, who are members still, as former members are not.
TIERS = word_set("senior junior adult permanent gold silver bronze platinum premium basic")
GRADES = TIERS | word_set(
    "full-time part-time new current registered standard annual monthly local international red blue green yellow"
    " black white"
)
INSTITUTIONS = word_set(
    "club library school college university gym centre center council association society company ltd inc hotel"
    " hospital clinic museum park trust fund grant scheme programme program shop store office"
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
