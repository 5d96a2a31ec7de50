"""Words and values in a claim or a case that a rulebook lacks, and the known ones that they may be slips for."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ifdns_dspy.english.names import look_alike, nearest
from ifdns_dspy.errors import InputError
from ifdns_dspy.logic import Const, Formula, Term
from ifdns_dspy.logic.names import Name, names_in
from ifdns_dspy.logic.typed.nodes import applications

if TYPE_CHECKING:
    from ifdns_dspy.rulebook.book import Rulebook


def unknown_words(
    book: "Rulebook", claim: Formula | Term, given: Sequence[Formula], proof: Sequence[Formula]
) -> list[str]:
    """Notes on the names that `book` lacks. One that looks like a slip is an InputError if the verdict could turn on
    it: unless there is a `proof`, and for a value also if the proof uses it, since different names differ."""
    brought = names_in(given)
    subjects = {use.args[0] for each in (claim, *given) for use in applications(each) if use.args}
    notes = []
    for name in dict.fromkeys([*names_in([claim]), *brought]):
        if book.knows(name) or name.text in book.theory.signature.types:
            continue
        meant = [other for other in book.names if look_alike(name, other)]
        if name.kind != "constant":
            if meant and not proof:
                raise _slip(book, name, meant)
            notes.append(lacks(book, name))
        elif meant and Const(name.text) not in subjects and (not proof or name in names_in(proof)):
            raise _slip(book, name, meant)
        else:
            meant += [] if name in brought else [other for other in brought if look_alike(name, other)]
            who = "No rule" if name in brought else "Nothing"
            notes += [f"{who} mentions {name}; did you mean {other}?" for other in meant[:1]]
    return notes


def lacks(book: "Rulebook", name: Name) -> str:
    words = [each for each in book.names if each.kind != "constant"]
    nearby = ", ".join(map(str, nearest(name.text, words))) or "none"
    return f"The rulebook does not know {name}. The nearest known words: {nearby}."


def _slip(book: "Rulebook", name: Name, meant: Sequence[Name]) -> InputError:
    return InputError(f"{book.name} does not know {name}; did you mean {' or '.join(map(str, meant))}?")
