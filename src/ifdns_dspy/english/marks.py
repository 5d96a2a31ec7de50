"""The marks that the reader leaves on entries for `concerns` to find. They are text, so a rulebook keeps them."""

from ifdns_dspy.logic.items import Entry

SUPPOSED = "As supposed in: "  # Opens the sentence of an entry that a what-if supposes.
ONLY_FOR_UNKNOWN = ", which can change only an unknown"  # Ends a doubt.
_BEFORE_HEADING = 'the heading "'
_AFTER_HEADING = '" may limit it; use the heading\'s words in the sentence, or put it under "Rules" or "Facts"'


def is_loose_end(entry: Entry) -> bool:
    return not entry.is_open and all(doubt.endswith(ONLY_FOR_UNKNOWN) for doubt in entry.doubts)


def under_heading(heading: str) -> str:
    """The reason why a sentence that was read is open all the same."""
    return f"{_BEFORE_HEADING}{heading}{_AFTER_HEADING}"


def limiting_heading(entry: Entry) -> str | None:
    for reason in entry.reasons:
        if reason.startswith(_BEFORE_HEADING) and reason.endswith(_AFTER_HEADING):
            return reason[len(_BEFORE_HEADING) : -len(_AFTER_HEADING)]
    return None
