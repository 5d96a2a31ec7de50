"""The text of a policy, from the file that it is kept in."""

from pathlib import Path

from ifdns_dspy.documents.files import read_input
from ifdns_dspy.documents.limits import MAX_PASSAGE_BYTES


def read_document(path: str | Path) -> str:
    """The text, as Markdown, of a file, or of standard input for "-"."""
    return read_input(str(path), MAX_PASSAGE_BYTES)
