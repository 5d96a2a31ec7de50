"""The decoding grammar for one sentence: the bracket notation, over its own words in their own order.

Subjects, rule or fact, the place of every bracket, and each keyword that the sentence does not spell out are the
model's to choose.
"""

import functools
import json
from collections.abc import Iterator, Sequence

from ifdns_dspy.english.lexicon import MODALS, POSSESSIVES
from ifdns_dspy.translation.sentence.outline import Outline
from ifdns_dspy.translation.sentence.verify import Verifier, length_of

MAX_BORROWED_WORDS = 5

# The keywords that may stand for a logical word of the sentence.
_KEYWORDS = {
    "and": ("and", "or", "and either"),
    "but": ("and",),
    "or": ("or", "nor"),
    "neither": ("", "no"),
    "any": ("all", "some"),
    "some": ("some", "all"),
    "then": ("then", "all"),
    ",": ("then", "and", "or", "nor", "all"),
}
_BY_STRENGTH = ("iff", "only if", "unless", "except", "if", "not all", "no", "only", "all", "any", "some", "to")
_END = ("end", 0, 0)

Node = tuple[str, int, int]
Edge = tuple[str, Node]


def sentence_grammar(sentence: Outline, ruled_out: Sequence[str] = (), also: Sequence[str] = ()) -> str:
    """GBNF for a reading, or for one of `also`.

    `ruled_out` holds earlier attempts, each up to its first fault. As far as the furthest of those faults, every turn
    that the check would reject is left out, so that a round of revision is not spent on another fault in one place.
    """
    rules: list[str] = []
    corrected = max(map(length_of, ruled_out), default=0)
    check = Verifier(sentence) if ruled_out and not also else None

    def is_wrong(before: str, text: str) -> bool:
        repeats = any((before + text).startswith(prefix) for prefix in ruled_out)
        return repeats or bool(check and length_of(before) < corrected and not check.may_start(before + text))

    @functools.cache
    def rule(node: Node, written: str | None) -> str | None:
        """The rule's name, or None at a dead end. `written` is kept only while it could still be ruled out."""
        if node == _END:
            return ""
        alternatives = []
        whole = [(text + "\n", _END) for text in also] * (node[0] == "start")
        for text, target in dict.fromkeys([*_edges(sentence, node), *whole]):
            longer = None if written is None else written + text
            if written is not None and is_wrong(written, text):
                continue
            at_risk = longer is not None and (
                bool(check and length_of(longer) < corrected) or any(prefix.startswith(longer) for prefix in ruled_out)
            )
            if (name := rule(target, longer if at_risk else None)) is not None:
                alternatives.append(f"{json.dumps(text, ensure_ascii=False)} {name}")
        if not alternatives:
            return None
        rules.append(f"r{len(rules)} ::= {'| '.join(alternatives)}")
        return f"r{len(rules) - 1}"

    root = rule(("start", 0, 0), "" if ruled_out else None)
    return "\n".join([f"root ::= {root}", *rules]) if root else ""


def _edges(s: Outline, node: Node) -> Iterator[Edge]:
    """`at` is the next word to write, and `borrowed` counts the earlier words repeated before it."""
    place, at, borrowed = node
    is_last = at == len(s.words)
    if place in ("start", "between"):
        closing = " but not both" if s.has(at, "xor") else ""
        if is_last:
            yield closing + "\n", _END
            return
        for keyword in _keywords(s, at):
            yield f"{closing}{' ' * bool(at)}{keyword}{' ' * bool(keyword)}[", ("clause", at, 0)
    elif place == "clause":
        owners = [mark for mark in s.gaps[at] if mark in POSSESSIVES][-1:] + ["neither"] * s.has(at, "neither")
        if s.pronoun(at):
            yield f"{s.pronoun(at)}: ", ("phrase", at, 0)
        else:
            if at == 0 or s.has(at, *_BY_STRENGTH, ",", "then"):
                yield "x: ", ("phrase", at, 0)
            yield " ".join([*owners, s.words[at]]), ("subject", at + 1, 0)
            yield "", ("phrase", at, 0)
    elif place == "subject" and not is_last:
        if not s.cues(at) - {",", "who"}:
            yield ": ", ("phrase", at, 0)
        if not s.has(at, "is", "are", "do") and not s.cues(at) - {",", "and", "or", "nor"}:
            joint = "".join(f" {cue}" for cue in s.cues(at) - {","}) or "," * s.has(at, ",")
            yield f"{joint} {s.words[at]}", ("subject", at + 1, 0)
    elif place == "phrase":
        if not borrowed and s.has(at, "is", "are"):
            yield f"is {s.words[at]}", ("inside", at + 1, 0)
            return
        yield s.spelled(at), ("inside", at + 1, 0)
        if borrowed < MAX_BORROWED_WORDS and not s.has(at, "do"):
            shortened = s.has(at, "and", "or", "nor", "but", ",")
            earlier = ["can", *s.words[:at]] if shortened and "cannot" in s.words else s.words[:at] * shortened
            openers = [] if borrowed else ["is", *[s.fronted] * (s.fronted in MODALS | {"has", "have", "was", "were"})]
            for word in [*openers, *earlier]:
                yield f"{word} ", ("phrase", at, borrowed + 1)
    elif place == "inside":
        yield "]", ("between", at, 0)
        if not is_last and s.cues(at) == {"who"}:
            yield f" that {'is ' * s.has(at, 'is', 'are')}{s.words[at]}", ("inside", at + 1, 0)
        elif not is_last and not s.cues(at) and not s.pronoun(at) and not s.has(at, "is", "are"):
            yield f" {s.spelled(at)}", ("inside", at + 1, 0)


def _keywords(s: Outline, at: int) -> list[str]:
    marks = [mark for mark in _BY_STRENGTH if s.has(at, mark)]
    if s.has(at, "except", "but") and s.has(at, "all", "no"):
        return ["no except" if s.has(at, "no") else "all except"]
    marks = marks[:1] + [mark for mark in ("and", "or") if s.has(at, mark)] if marks else sorted(s.cues(at) - {"xor"})
    marks = [mark for mark in marks if mark != ","] or marks
    if marks == ["nor"] and s.has(0, "neither"):  # "Neither cooks nor porters" may be "no cooks or porters".
        return ["nor", "or"]
    if at == 0 and marks in ([], ["who"]):
        return ["", "all"]
    return [keyword for mark in marks for keyword in _KEYWORDS.get(mark, (mark,))] or ["then", "who", "and"]
