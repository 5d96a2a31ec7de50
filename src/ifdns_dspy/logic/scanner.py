"""A formula's text as tokens, read from left to right, and the errors that point into it."""

import datetime
import re
import unicodedata
from fractions import Fraction
from typing import NamedTuple, NoReturn

from ifdns_dspy.errors import InputError
from ifdns_dspy.logic.formula import Date, Listing, Num
from ifdns_dspy.logic.slips import first_slip
from ifdns_dspy.logic.tokens import SYMBOLS, TOKEN, WORDS

MAX_LENGTH = 50_000
MAX_DEPTH = 100
MAX_DIGITS = 60
TOO_DEEP = f"the formula is nested more than {MAX_DEPTH} levels deep, which is the limit"
NAMES = ("name", "quoted")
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
    """Reads what has no formula inside it, and looks ahead."""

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
        if kind not in NAMES:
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

    def listing(self) -> Listing | None:
        """`Bag = b1, b2`, if that is what the text is. Fewer than two members may stand in braces."""
        if self.ahead(1).kind != "=" or self.ahead(0).kind not in NAMES:
            return None
        is_enclosed = self.ahead(2).kind in ("{", "[") and self.ahead(4).kind in (",", "}", "]", "end")
        if not is_enclosed and not (self.ahead(2).kind in NAMES and self.ahead(3).kind == ","):
            return None
        name = self.name("a type")
        self.take("=")
        closer = {"{": "}", "[": "]"}.get(self.ahead(0).kind, "")
        self.at += len(closer)
        members = [] if self.ahead(0).kind == closer else [self.name("the name of a member")]
        while self.take(","):
            members.append(self.name("the name of a member"))
        if closer:
            self.close(closer, f"',' or '{closer}'")
        return Listing(name, tuple(members))

    def number(self) -> Num:
        text = self.tokens[self.at].text
        if len(text) > MAX_DIGITS:
            self.fail(f"a number may have at most {MAX_DIGITS} digits", self.at)
        if len(text) == 3 and text[0] == "0" and text.isdecimal() and self.tokens[self.at - 1].kind == ",":
            self.expected("a number without a thousands separator")
        self.at += 1
        return Num(Fraction(text))

    def date(self) -> Date:
        try:
            date = datetime.date.fromisoformat(self.tokens[self.at].text)
        except ValueError:
            self.expected("a date that exists, as year-month-day")
        self.at += 1
        return Date(date)

    def operator(self) -> str:
        kind, text, _ = self.tokens[self.at]
        if kind == "¬":
            return "∉" if self.ahead(1).text == "in" else ""
        return "∈" if text == "in" else kind

    def take_in(self) -> bool:
        return self.ahead(1).kind in (*NAMES, "{", "number") and (self.take_word("in") or self.take("∈"))

    def starts_conditional(self) -> bool:
        if self.tokens[self.at].text != "if":
            return False
        return any(self.tokens[at].text == "then" for at, level in self.rest_of_bracket() if level == 0)

    def looped_over(self) -> list[str]:
        """The variable of each `for x in` within this bracket."""
        tokens = [self.tokens[at].text for at, level in self.rest_of_bracket() if level == 0]
        triples = zip(tokens, tokens[1:], tokens[2:], strict=False)
        return [name for before, name, after in triples if before == "for" and after in ("in", "∈")]

    def reaches_on(self, names: set[str]) -> bool:
        """Whether one of `names` is used again before the enclosing bracket, as in `∀x P(x) → Q(x)`."""
        for at, _ in self.rest_of_bracket():
            kind, text, match = self.tokens[at]
            if kind == "quantifier" and match:
                names -= set(match["variables"].replace(",", " ").split())
            if kind == "name" and text in names:
                return True
        return False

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
