"""Where sentences end, judged by punctuation, capitals and the length of lines."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate, pairwise

from ifdns_dspy.documents.blocks import Line, spaced


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_END = re.compile(r"""[.!?。！？](?<![.!?。！？].)[.!?。！？]*+["'”’)\]」]*+(?:[⁰¹²³⁴-⁹]+|\[\^?\d+\])? ?""")
_NOTE = re.compile(r"(?:[⁰¹²³⁴-⁹]+|\[\^?\d+\])$")
_NUMBER_ALONE = re.compile(r"(?:(?:Section|Article|Rule|Clause|Part) |§ ?)?\d[\d.]*")
_CLOSERS = "\"'”’)]」"
_NEVER_LAST = _words("mr mrs ms dr prof st mt vs v cf approx e.g i.e viz")
_SOMETIMES_LAST = _words(
    "etc inc ltd co corp jr sr dept min max no nos fig art sec para reg s ss p pp ch vol incl excl lb lbs oz ft hr hrs"
    " jan feb mar apr jun jul aug sep sept oct nov dec"
)
_NEEDS_MORE = _words(
    "a an the and or nor but of to in on at by for from with without into than as if unless when that who whose which"
    " is are was were be has have not every each any all no their his her its your our my under over between"
)
_LINKS = _NEEDS_MORE - _words("a an the every each any all no if over under not")
_OPENS_SENTENCE = _NEEDS_MORE | _words(
    "he she it they we you i this these those there some only however anyone everyone nobody otherwise"
)


def ends_sentence(text: str) -> bool:
    return _NOTE.sub("", text[-12:]).rstrip(_CLOSERS).endswith((".", "!", "?", "。", "！", "？"))


def is_finished(text: str) -> bool:
    """Whether a new item may follow: the text ends a sentence, a lead-in, or an item ("…; and")."""
    return ends_sentence(text) or text.endswith((":", ";", "：", "；", "—", "-", "; and", "; or", ", and", ", or"))


def needs_more(text: str) -> bool:
    """Whether the text plainly stops in mid-sentence."""
    return text.endswith((",", ";", "-")) or text.rpartition(" ")[2] in _NEEDS_MORE


def is_capitalised(text: str) -> bool:
    """Whether the text is a few words set as a title is: "Fees", "LATE FEES", "Terms of Use"."""
    if len(text) > 30 or not text[:1].isupper() or not text[-1].isalnum() or needs_more(text):
        return False
    words = text.split()
    return not words[-1].islower() and all(word in ("of", "and", "for") or not word[0].islower() for word in words)


def statements(lines: list[Line]) -> list[list[Line]]:
    """The lines in runs, cut at each line end that neither punctuation nor wrapping explains."""
    runs = [[lines[0]]]
    if len(lines) == 1:
        return runs
    last_stop = max((at for at, line in enumerate(lines) if ends_sentence(line.text) or ". " in line.text), default=-1)
    is_wrapped = last_stop >= 0 and any(line.text[0].islower() for line in lines[1:])
    width = max(30 if is_wrapped else 60, *(len(line.text) for line in lines))
    needs_capital = last_stop >= 0 or not lines[0].text[0].islower()
    for at, (previous, line) in enumerate(pairwise(lines)):
        had_room = len(previous.text) + len(line.text.partition(" ")[0]) < 0.7 * width
        if previous.text.endswith(":") and last_stop <= at < len(lines) - 2:
            needs_capital = False  # A list with no markers follows.
        is_open = not ends_sentence(previous.text) and not needs_more(previous.text)
        if line.text[0].isupper():
            starts = had_room or last_stop < 0
        else:
            starts = had_room and not needs_capital and line.text.partition(" ")[0] not in _LINKS
        if is_open and starts:
            runs.append([])
        runs[-1].append(line)
    return runs


def sentences(lines: list[Line]) -> Iterator[tuple[str, int]]:
    """Each sentence of a run of lines, with the number of the line on which it starts."""
    texts = spaced([line.text for line in lines])
    text, line_ends = "".join(texts), list(accumulate(map(len, texts)))
    start = 0
    for mark in _END.finditer(text):
        end = mark.end()
        if end < len(text) and _is_end(
            text[max(start, mark.start() - 40) : mark.start()], mark[0], text[end : end + 40]
        ):
            yield text[start:end].rstrip(), lines[bisect_right(line_ends, start)].number
            start = end
    if start < len(text):
        yield text[start:], lines[bisect_right(line_ends, start)].number


def _is_end(before: str, mark: str, after: str) -> bool:
    if mark[0] in "。！？":
        return True
    earlier, _, word = before.rpartition(" ")
    word = word.lstrip("(\"“'‘")
    if not mark.endswith(" "):
        return _lacks_only_a_space(word, after)
    if mark[-2] in _CLOSERS and after[0].islower():
        return False
    if mark[0] != ".":
        return True
    if word.lower() in _NEVER_LAST or (mark.startswith("..") and after[0].islower()):
        return False
    if word.lower() in _SOMETIMES_LAST:
        return after[0].isupper()
    if word[-1:].isdigit():
        return not _NUMBER_ALONE.fullmatch(before)
    if len(word) > 1 and "." not in word:
        return True
    next_word = after.partition(" ")[0]
    if "." in word and word.replace(".", "").isalpha():
        return after[0].isupper() and (not word.isupper() or next_word.lower() in _OPENS_SENTENCE)
    return not _is_initial(earlier.rpartition(" ")[2], word, next_word)


def _lacks_only_a_space(word: str, after: str) -> bool:
    """As in "Bob is red.Cats are big"."""
    starts_sentence = after[0].isupper() and (after[1:2].islower() or after[1:2] == " ")
    return (
        len(word) > 1 and word.isalpha() and word[-2:].islower() and word.lower() not in _NEVER_LAST and starts_sentence
    )


def _is_initial(previous: str, word: str, following: str) -> bool:
    """An initial opens a name or stands inside one. The letters that usually label things ("Plan B") do not."""
    if len(word) != 1 or not word.isupper():
        return False
    if not previous or previous.endswith(".") or (len(following) == 2 and following.endswith(".")):
        return True
    between_names = previous.istitle() and following.istitle() and previous != following
    return between_names and word not in "ABCDIXYZ" and following.lower() not in _OPENS_SENTENCE
