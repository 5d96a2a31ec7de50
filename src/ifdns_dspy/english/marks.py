"""The marks that the reader leaves on entries for `concerns` to find. They are text, so a rulebook keeps them."""

from ifdns_dspy.logic.items import Entry

SUPPOSED = "As supposed in: "  # Opens the sentence of an entry that a what-if supposes.
ONLY_FOR_UNKNOWN = ", which can change only an unknown"  # Ends a doubt.


def is_loose_end(entry: Entry) -> bool:
    return not entry.is_open and all(doubt.endswith(ONLY_FOR_UNKNOWN) for doubt in entry.doubts)
