"""A rulebook's names in words: writing their glosses, and finding the name that a question's words mean."""

from collections import defaultdict
from collections.abc import Iterable

from ifdns_dspy.english.lexicon import ARTICLES, singular, split_words, word_set
from ifdns_dspy.english.wording import wording
from ifdns_dspy.logic import Atom, Compare, Func, Var
from ifdns_dspy.logic.items import Word
from ifdns_dspy.logic.names import Name

_UNSAID = ARTICLES | word_set("is are do does their his her its s")
_SAME = {"may": "can", "have": "has"}

Key = tuple[str | int, ...]  # a name's kind, arity and plus signs, and then its words
_KEY_HEAD = 3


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


class Wordings:
    """Finds a name by its own words or by those of a gloss. Every word must agree, in order, and fit one name only.

    >>> eligible = Name("predicate", "Eligible", 1)
    >>> wordings = Wordings([eligible], [Word("Eligible", ("x",), "x may apply for the grant")])
    >>> [str(wordings.find(Name("predicate", text, 1))) for text in ("CanApplyForGrant", "CanApply")]
    ['Eligible(x)', 'None']
    """

    def __init__(self, names: Iterable[Name], words: Iterable[Word]) -> None:
        glosses: dict[tuple[str, int], list[Word]] = defaultdict(list)
        for word in words:
            glosses[word.name, len(word.parameters)].append(word)
        self._names: dict[Key, set[Name]] = defaultdict(set)
        for name in names:
            self._names[_key(name, name.text.replace("_", " "))].add(name)
            for word in glosses[name.text, name.arity]:
                # "y teaches x" has the words of Teaches(x, y), but not its meaning.
                places = tuple(part for part in split_words(word.meaning) if part in word.parameters)
                opens_with_subject = name.kind == "function" or split_words(word.meaning)[:1] == list(places[:1])
                if not word.parameters or (places == word.parameters and opens_with_subject):
                    self._names[_key(name, word.meaning, word.parameters)].add(name)

    def find(self, name: Name) -> Name | None:
        found = self._names.get(_key(name, name.text), ())
        return next(iter(found)) if len(found) == 1 else None

    def is_new_pairing(self, name: Name) -> bool:
        """Whether it joins a known verb to a known individual, as `CallsAnn` does beside `CallsBob` and `ann`."""
        said = _key(name, name.text)[_KEY_HEAD:]
        individuals = {key[_KEY_HEAD:] for key in self._names if key[0] == "constant"}
        known = [key[_KEY_HEAD:] for key in self._names if key[:2] == (name.kind, name.arity)]
        return any(
            said[cut:] in individuals
            and any(other[:cut] == said[:cut] and other[cut:] in individuals for other in known)
            for cut in range(1, len(said))
        )


def _key(name: Name, text: str, parameters: tuple[str, ...] = ()) -> Key:
    words = [word for word in split_words(text) if word not in parameters]
    unsaid = _UNSAID | {"of"} if name.kind == "function" else _UNSAID
    said = [word for word in words[:-1] if word not in unsaid] + [w for w in words[-1:] if w not in unsaid - ARTICLES]
    return name.kind, name.arity, text.count("+"), *(singular(_SAME.get(word, word)) for word in said or words)
