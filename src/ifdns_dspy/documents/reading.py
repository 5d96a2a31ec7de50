"""The text of a policy, from the file that it is kept in."""

from pathlib import Path

from ifdns_dspy.documents.blocks import Block
from ifdns_dspy.documents.files import read_input
from ifdns_dspy.documents.limits import MAX_DOCUMENT_BYTES, MAX_HTML_BYTES, MAX_PASSAGE_BYTES, MAX_UNPACKED_BYTES
from ifdns_dspy.documents.packages import check_unpacked_size, faults_named, require
from ifdns_dspy.documents.writing import as_markdown
from ifdns_dspy.errors import InputError

_OTHER_FORMATS = (".doc", ".odt", ".rtf", ".pages", ".xlsx", ".xls", ".ods", ".pptx", ".mht", ".mhtml")


def read_document(path: str | Path) -> str:
    """The text, as Markdown, of a .html, .docx or .pdf file. Any other file, or "-" for standard input, is text."""
    suffix = Path(path).suffix.lower()
    if suffix in _OTHER_FORMATS:
        raise InputError(f"{path}: a {suffix} file cannot be read as a document; save it as .docx, .pdf, .html or .txt")
    if suffix not in _READERS:
        return read_input(str(path), MAX_PASSAGE_BYTES)
    read, library, limit = _READERS[suffix]
    path = Path(path)
    require(library, path)
    with faults_named(path):
        if path.stat().st_size > limit:
            raise InputError(f"it is larger than the limit of {limit:,} bytes")
        text = as_markdown(read(path))
        if not text.strip():
            raise InputError("it has no text")
        if len(text) > MAX_PASSAGE_BYTES:
            raise InputError(f"its text is longer than the limit of {MAX_PASSAGE_BYTES:,} characters")
    return text


def _read_html(path: Path) -> list[Block]:
    from ifdns_dspy.documents.webpage import webpage_blocks

    return webpage_blocks(path.read_bytes())


def _read_docx(path: Path) -> list[Block]:
    from ifdns_dspy.documents.word import word_blocks

    check_unpacked_size(path, MAX_UNPACKED_BYTES)
    return word_blocks(path)


def _read_pdf(path: Path) -> list[Block]:
    from ifdns_dspy.documents.pdf import pdf_blocks

    return pdf_blocks(path)


_READERS = {
    ".html": (_read_html, "html", MAX_HTML_BYTES),
    ".htm": (_read_html, "html", MAX_HTML_BYTES),
    ".docx": (_read_docx, "docx", MAX_DOCUMENT_BYTES),
    ".pdf": (_read_pdf, "pdfplumber", MAX_DOCUMENT_BYTES),
}
