"""Reading and writing what follows @type, @word and @input."""

import re
from collections import Counter

from ifdns_dspy.logic.formula import Atom, Const, Num
from ifdns_dspy.logic.items import Type, Word
from ifdns_dspy.logic.parser import Parser
from ifdns_dspy.logic.scanner import ParseError

# The meaning starts at the first colon outside brackets and quotes.
_WORD = re.compile(
    r"""(?P<call> (?: "[^"]*+" | “[^”]*+” | \( (?:"[^"]*+"|[^)])*+ \) | -(?!>) | [^-→:] )*+ )
        (?: (?:->|→) \s*+ (?P<result> (?:"[^"]*+")++ | [^\s:]++ ) (?P<unit> [^:]*+ ) )?
        : (?P<meaning> .* )""",
    re.VERBOSE | re.DOTALL,
)


def read_type(text: str, comment: str, line: int) -> Type:
    """`Status = single, joint`, `Seat = 1..8` or `Bag`."""
    parser = Parser(text)
    name = parser.name("the name of a type, as in: @type Status = single, joint")
    members = _members(parser) if parser.take("=") else None
    parser.close("end", "'=' and the members" if members is None else "',' or the end of the line")
    return Type(name, members, comment, line=line)


def _members(parser: Parser) -> tuple | range:
    start = parser.at
    if any(token.kind == ".." for token in parser.tokens):
        return parser.range()
    in_braces = parser.take("{")
    terms = parser.terms()
    if in_braces:
        parser.close("}", "',' or '}'")
    if repeated := [term for term, uses in Counter(terms).items() if uses > 1]:
        parser.fail(f"{repeated[0]} is listed twice", start)
    names = tuple(term.name for term in terms if isinstance(term, Const))
    numbers = tuple(int(term.value) for term in terms if isinstance(term, Num) and term.value.denominator == 1)
    if len(terms) not in (len(names), len(numbers)):
        parser.fail("expected members that are all names, or all whole numbers", start)
    return names or numbers


def read_word(text: str, is_input: bool, line: int) -> Word:
    """`weight(b: Bag) -> number pounds: the weight of b`, of which only the name, colon and meaning are needed."""
    parts = _WORD.match(text)
    if not parts:
        raise ParseError("expected a name and its meaning, as in: @word Eligible(x): x may apply", 1)
    parser = Parser(parts["call"])
    name = parser.name("a name")
    parameters, types = [], []
    if parser.take("(") and not parser.take(")"):
        while not parameters or parser.take(","):
            parameters.append(str(Const(parser.name("a parameter such as x"))))
            types.append(parser.name("a type") if parser.take(":") else "")
        parser.close(")", "',' or ')'")
    parser.close("end", "'->' and a type, or ':' and the meaning")
    result = parts["result"] or ""
    if result.startswith('"'):
        result = result[1:-1].replace('""', '"')
    unit, meaning = (parts["unit"] or "").strip(), parts["meaning"].strip()
    return Word(name, tuple(parameters), meaning, is_input, result, unit, tuple(types if any(types) else ()), line=line)


def spell_type(item: Type) -> str:
    match item.members:
        case None:
            return str(Atom(item.name))
        case range() as numbers:
            return f"{Atom(item.name)} = {numbers[0]}..{numbers[-1]}"
        case members:
            written = [str(Atom(member) if isinstance(member, str) else member) for member in members]
            return f"{Atom(item.name)} = {', '.join(written)}"


def spell_word(word: Word) -> str:
    """All of a word's line but the directive and the meaning."""
    text = str(Atom(word.name))
    if word.parameters:
        types = word.types or [""] * len(word.parameters)
        pairs = zip(map(Const, word.parameters), types, strict=True)
        text += f"({', '.join(f'{name}: {Atom(kind)}' if kind else str(name) for name, kind in pairs)})"
    if word.result:
        text += f" -> {Atom(word.result)} {word.unit.replace(':', '：')}".rstrip()
    return text
