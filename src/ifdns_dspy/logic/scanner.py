"""A formula's text as tokens, read from left to right, and the errors that point into it."""

import re
import unicodedata
from typing import NamedTuple, NoReturn

from ifdns_dspy.errors import InputError
from ifdns_dspy.logic.slips import first_slip
from ifdns_dspy.logic.tokens import SYMBOLS, TOKEN, WORDS

MAX_LENGTH = 50_000
MAX_DEPTH = 100
TOO_DEEP = f"the formula is nested more than {MAX_DEPTH} levels deep, which is the limit"
CLOSERS = {"(": ")", "[": "]"}


class ParseError(InputError):
    """Text that is not a formula. `column` counts from 1, and `reason` says what was expected there."""

    def __init__(self, reason: str, column: int) -> None:
        super().__init__(reason, column)
        self.reason = reason
        self.column = column

    def __str__(self) -> str:
        return f"column {self.column}: {self.reason}"


class Token(NamedTuple):
    kind: str  # a symbol, or quantifier, number, date, name, quoted, stray, end
    text: str
    match: re.Match[str] | None


def _tokens(text: str) -> list[Token]:
    tokens = []
    for match in TOKEN.finditer(text.rstrip()):
        kind = match.lastgroup or "stray"
        word = match[kind]
        if kind == "symbol":
            kind = SYMBOLS[word]
        elif kind == "name":
            kind = WORDS.get(word.lower(), "name")
        tokens.append(Token(kind, word, match))
    return [*tokens, Token("end", "", None)]


class Scanner:
    def __init__(self, text: str) -> None:
        if len(text) > MAX_LENGTH:
            raise ParseError(f"the formula is longer than the limit of {MAX_LENGTH:,} characters", MAX_LENGTH + 1)
        self.text = unicodedata.normalize("NFC", text)
        if slip := first_slip(self.text):
            raise ParseError(slip[0], slip[1] + 1)
        self.tokens = _tokens(self.text)
        self.at = 0
        self.level = 0

    def ahead(self, places: int) -> Token:
        return self.tokens[min(self.at + places, len(self.tokens) - 1)]

    def take(self, kind: str) -> bool:
        if self.tokens[self.at].kind != kind:
            return False
        self.at += 1
        return True

    def take_word(self, word: str) -> bool:
        """Take a word such as `for`, which is not reserved: it counts only where no name could stand."""
        return self.tokens[self.at].text == word and self.take("name")

    def name(self, wanted: str) -> str:
        kind, text, _ = self.tokens[self.at]
        if kind not in ("name", "quoted"):
            self.expected(wanted)
        self.at += 1
        if kind == "name":
            return text
        return text[1:-1].replace('""', '"') if text[0] == '"' else text[1:-1]

    def close(self, closer: str, wanted: str) -> None:
        if not self.take(closer):
            self.expected(wanted)

    def rest_of_bracket(self) -> list[tuple[int, int]]:
        """The place of each token up to the end of the enclosing bracket, and how many brackets deeper it lies."""
        places = []
        level = 0
        for at in range(self.at, len(self.tokens)):
            if self.tokens[at].kind in CLOSERS:
                level += 1
            elif self.tokens[at].kind in CLOSERS.values():
                level -= 1
            if level < 0:
                break
            places.append((at, level))
        return places

    def descend(self) -> None:
        self.level += 1
        if self.level > MAX_DEPTH:
            self.fail(TOO_DEEP, self.at)

    def expected(self, wanted: str) -> NoReturn:
        token = self.tokens[self.at]
        found = "the end of the formula" if token.kind == "end" else repr(token.text[:40])
        self.fail(f"expected {wanted}, found {found}", self.at)

    def fail(self, reason: str, at: int) -> NoReturn:
        token = self.tokens[at]
        offset = token.match.end() - len(token.text) if token.match else len(self.text.rstrip())
        raise ParseError(reason, offset + 1)
