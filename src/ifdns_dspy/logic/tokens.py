"""The words and symbols of the formula language, in every spelling that it accepts."""

import re
from functools import lru_cache

_SPELLINGS = {
    "¬": "¬ ~ ! ∼ ￢",
    "∧": "∧ & && ^ /\\ ⋀",
    "∨": "∨ | || \\/ ⋁",
    "⊕": "⊕ ⊻",
    "→": "→ -> --> => ==> ⇒ ⟶ ⟹ ⊃",
    "↔": "↔ <-> <--> <=> ⟷ ⇔ ⟺ ≡",
    "=": "= ==",
    "!=": "!= ≠",
    "<": "<",
    "<=": "<= ≤ ⩽",
    ">": ">",
    ">=": ">= ≥ ⩾",
    "+": "+",
    "-": "- −",
    "*": "* ×",
    "/": "/ ÷",
    "(": "( （",
    ")": ") ）",
    "[": "[",
    "]": "]",
    ",": ", ，",
    "{": "{",
    "}": "}",
    "∈": "∈",
    "∉": "∉",
    "..": "..",
    ".": ".",
    ":": ":",
    "⊤": "⊤",
    "⊥": "⊥",
}
SYMBOLS = {spelling: symbol for symbol, spellings in _SPELLINGS.items() for spelling in spellings.split()}
WORDS = {"not": "¬", "and": "∧", "or": "∨", "xor": "⊕", "implies": "→", "iff": "↔"}
TRUTH_WORDS = {"true": "⊤", "false": "⊥"}
UNITS = {spelling: f"{unit}s" for unit in ("day", "week", "month", "year") for spelling in (unit, f"{unit}s")}
AGGREGATES = frozenset({"count", "sum", "min", "max", "distinct"})
BUILT_IN = AGGREGATES | {"abs", "floor", "ceil", "round", "position", *UNITS.values()}

# `\w` leaves out the combining marks and joiners that many scripts spell words with.
_LETTER = r"[\w\u0300-\u036f\u0591-\u05c7\u0610-\u061a\u064b-\u065f\u0900-\u0fff\u1780-\u17d3\u200c\u200d\u3099\u309a·]"
_NUMBER = r"[0-9]++(?:\.[0-9]++)?+(?:[eE][-+]?[0-9]{1,2})?+(?![\w'’])"
_DATE = r"[0-9]{4}-[0-9]{2}-[0-9]{2}(?![-.]?\w)"
_NAME = rf"{_LETTER}++(?:(?:[-.]|['’]-?){_LETTER}++|['’])*+"
_VARIABLE = r"[^\W\d]\w*+'*+"
_SHORT_VARIABLE = r"[u-z][0-9]{0,2}+"
_VARIABLES = rf"""
      {_SHORT_VARIABLE}(?=[A-Z]\w*+\()                               # ∀xP(x)
    | {_VARIABLE}(?:[\s,]++(?!in\s){_VARIABLE}){{1,9}}(?=\s*+[.:]\s*+\S)  # all a b. P(a, b)
    | {_VARIABLE}(?:[\s,]++{_SHORT_VARIABLE}\b(?!\s*+[=<>≠≤≥+*])      # ∀x y (...)
                  | \s*+,\s*+{_VARIABLE}(?![(-]))*+                   # ∀a, b (...)
"""
TOKEN = re.compile(
    rf"""\s*+(?:
      (?P<quantifier>(?P<kind>[∀∃]|(?i:forall|all|exists?|some)(?=\s))\s*+(?P<variables>{_VARIABLES})
                     (?P<dot>\s*+[.:,])?)
    | (?P<date>{_DATE})
    | (?P<number>{_NUMBER})
    | (?P<name>{_NAME}(?:\++(?=\s*+[,)]))?)
    | (?P<symbol>{"|".join(re.escape(spelling) for spelling in sorted(SYMBOLS, key=len, reverse=True))})
    | (?P<quoted>"(?:[^"\n]|"")++"|“[^”\n]++”)
    | (?P<stray>\S)
    )""",
    re.VERBOSE,
)
LOOKS_LIKE_VARIABLE = re.compile(_SHORT_VARIABLE)


@lru_cache(maxsize=4096)
def written_name(name: str, argument: bool) -> str:
    """`name` as a formula spells it: in double quotes unless it reads as one plain name where it stands.

    >>> print(written_name("O'Brien", argument=True), written_name("Ann Lee", argument=True))
    O'Brien "Ann Lee"
    """
    token = TOKEN.match(name + ")" if argument else name)
    plain = token and name == token["name"] and name.lower() not in WORDS and name != "if"
    if plain and (argument or not (name.lower() in TRUTH_WORDS or reads_as_arithmetic(name))):
        return name
    return '"' + name.replace('"', '""') + '"'


def reads_as_variable(text: str) -> bool:
    """Whether `text`, straight after a quantifier, would be taken for more of its variables."""
    token = TOKEN.match(f"∀x {text}")
    return not token or token["quantifier"] != "∀x"


def reads_as_arithmetic(name: str) -> bool:
    """Whether a name such as `2x` or `n-1` could be meant as a sum or product."""
    return name[0].isdecimal() or ("-" in name and any(part.isdecimal() or len(part) == 1 for part in name.split("-")))
