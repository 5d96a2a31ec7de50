"""A name in words."""

from ifdns_dspy.english.wording import wording
from ifdns_dspy.logic import Atom, Compare, Func, Var
from ifdns_dspy.logic.items import Word
from ifdns_dspy.logic.names import Name


def gloss(name: Name, text: str) -> Word:
    """What a predicate or function means, in the words of its name and with the articles that `text` shows.

    >>> gloss(Name("function", "annual_income", 1), "").meaning
    'the annual income of x'
    """
    parameters = tuple("xyz"[: name.arity]) if name.arity <= 3 else tuple(f"x{n}" for n in range(1, name.arity + 1))
    places = tuple(map(Var, parameters))
    if name.kind == "predicate":
        meaning = wording(Atom(name.text, places), text)
    else:
        meaning = wording(Compare("=", Func(name.text, places), Var("w")), text).removesuffix(" is w")
    return Word(name.text, parameters, meaning[:1].lower() + meaning[1:] if parameters else meaning)
