"""Whether a noun is likely to name someone or something."""

from ifdns_dspy.english.lexicon import singular, word_set

ANIMALS = word_set("dog cat pet puppy kitten horse animal bird")
_BEINGS = ANIMALS | word_set(
    "child son daughter baby kid boy girl wife husband spouse aunt uncle cousin niece nephew twin sibling friend guest"
    " boss colleague adult chef coach nurse pupil landlord landlady judge guide pilot host staff people person relative"
    " athlete intern deputy guard clerk cook witness"
)
_ROLES = word_set(
    "member customer tenant employee employer manager driver student resident applicant worker teacher owner parent"
    " mother father brother sister partner client patient passenger visitor volunteer director doctor officer player"
    " buyer seller borrower lender user author assistant apprentice trainee contractor supervisor engineer lawyer"
    " farmer traveller traveler shopper subscriber claimant participant pensioner lodger carer man woman"
)
_ALSO_THINGS = word_set("coach guide host guard pilot")
_BEING_ENDINGS = ("er", "or", "ist", "ant", "ent", "ee", "ian", "man")
_THINGS = word_set(
    "card ticket pass permit licence license passport visa badge key receipt certificate car van bike bicycle boat"
    " house flat home room book fee fine bill deposit rent loan account form exam test course job degree laptop phone"
    " order voucher locker number letter offer computer trailer grant refund discount coupon income salary score age"
    " waiver bonus helmet contract lease"
)
_THING_ENDINGS = ("tion", "sion", "ment", "ship", "ance", "ence", "ity", "ness", "ing")


def is_thing(noun: str) -> bool:
    """Whether it is surely not someone."""
    return singular(noun) in _THINGS or singular(noun).endswith(_THING_ENDINGS)


def is_being(noun: str) -> bool:
    """Whether it is likely to be someone."""
    return singular(noun) in _BEINGS or singular(noun).endswith(_BEING_ENDINGS) and not is_thing(noun)


def is_person(noun: str) -> bool:
    return is_being(noun) and singular(noun) not in ANIMALS


def is_surely_person(noun: str) -> bool:
    """An ending is not enough: a container and a tractor have one too."""
    return singular(noun) in _ROLES or singular(noun) in _BEINGS - _ALSO_THINGS and is_person(noun)
