"""Following a reading through `Structure`, to accept it or to find the first word at which it goes wrong."""

import functools
import re
from collections.abc import Callable, Iterator
from contextlib import suppress

from ifdns_dspy.english.lexicon import ARTICLES, DO, singular
from ifdns_dspy.translation.reading import Misreading
from ifdns_dspy.translation.sentence.keywords import State
from ifdns_dspy.translation.sentence.outline import Outline, outline
from ifdns_dspy.translation.sentence.structure import Structure

MAX_WORDS = 60
_TOKEN = re.compile(r"[\[\]]|[^\s\[\]]+?(?=:?(?:[\s\[\]]|$))|:")


class Departure(Misreading):
    """A reading goes wrong with the last word of `prefix`."""

    def __init__(self, prefix: str) -> None:
        super().__init__("faithfulness", f"the reading departs from the sentence at the end of `{prefix}`")
        self.prefix = prefix


class Verifier:
    def __init__(self, sentence: Outline) -> None:
        self._structure = Structure(sentence)
        self._steps = functools.cache(self._find_steps)
        self.can_accept = len(sentence.words) <= MAX_WORDS and bool(self._steps(State()))

    def _find_steps(self, state: State) -> list[tuple[str, State | None]]:
        """The steps from `state` that can lead to the end, which is None."""
        ending = self._structure.ending(state)
        steps = [step for step in dict.fromkeys(self._structure.steps(state)) if self._steps(step[1])]
        return [*steps] if ending is None else [(ending, None), *steps]

    def accept(self, written: str) -> str:
        """`written` in its standard spelling, or a `Departure`. A missing "is", or "and" for "who", is forgiven."""
        with suppress(Departure):
            return self._follow(written, _tokens)
        return self._follow(written, _essential_tokens)

    def may_start(self, written: str) -> bool:
        """Whether a reading that starts so could be accepted."""
        try:
            return bool(self._follow(written, _tokens, whole=False))
        except Departure:
            return False

    def _follow(self, written: str, tokenize: Callable[[str], list[tuple[str, int]]], whole: bool = True) -> str:
        tokens = tokenize(written)
        wanted = [key for key, _ in tokens]
        furthest = 0
        pending: list[tuple[State, int, str]] = [(State(), 0, "")]
        seen = set()
        while pending:
            state, at, spelled = pending.pop()
            for text, after in self._steps(state):
                keys = [key for key, _ in tokenize(text)]
                shared = next((i for i, key in enumerate(keys) if wanted[at + i : at + i + 1] != [key]), len(keys))
                furthest = max(furthest, at + shared)
                if at + shared == len(wanted) and (not whole or (shared == len(keys) and after is None)):
                    return spelled + text
                if shared == len(keys) and after is not None and (after, at + shared) not in seen:
                    seen.add((after, at + shared))
                    pending.append((after, at + shared, spelled + text))
        raise Departure(written[: tokens[furthest][1]] if furthest < len(tokens) else written)

    def acceptable(self, state: State = State()) -> Iterator[str]:  # noqa: B008  (frozen)
        """Every reading that would be accepted. Compiling matches these against a gold formula."""
        for text, after in self._steps(state):
            yield from [text] if after is None else (text + rest for rest in self.acceptable(after))


@functools.lru_cache(maxsize=512)
def verifier(sentence: str) -> Verifier:
    return Verifier(outline(sentence))


def _tokens(text: str) -> list[tuple[str, int]]:
    """Each token's key and where it ends. Articles and endings do not count."""
    same = {"is": "is", "are": "is", "has": "has", "have": "has"}
    found = ((match[0].lower(), match.end()) for match in _TOKEN.finditer(text))
    return [(same.get(word) or singular(word), end) for word, end in found if word not in ARTICLES | DO]


def length_of(written: str) -> int:
    return len(_essential_tokens(written))


def _essential_tokens(text: str) -> list[tuple[str, int]]:
    return [("and" if key == "who" else key, end) for key, end in _tokens(text) if key != "is"]
