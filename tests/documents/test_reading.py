"""`files/policy.docx` and `policy.pdf` were saved by LibreOffice, with automatic numbers, a tracked change,
a header and a footer. The PDF's page break cuts a row of its table. `printed.pdf` is the web page from Chromium."""

import io
import zipfile
from dataclasses import replace
from pathlib import Path

import docx
import pypdfium2
import pytest
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from PIL import Image

from ifdns_dspy.documents import limits, packages
from ifdns_dspy.documents.clauses import split_clauses
from ifdns_dspy.documents.reading import read_document
from ifdns_dspy.errors import InputError

FILES = Path(__file__).parent / "files"
W = nsdecls("w")


def clauses(path):
    return [replace(clause, line=0) for clause in split_clauses(read_document(path))]


def texts(path):
    return [clause.text for clause in clauses(path)]


@pytest.mark.parametrize("name", ["policy.html", "policy.docx", "policy.pdf", "printed.pdf"])
def test_every_format_gives_the_same_clauses(name):
    expected = clauses(FILES / "policy.md")
    assert (len(expected), expected[9].label) == (26, "2(b)(ii)")
    assert clauses(FILES / name) == expected


def test_standard_input(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"Ann sings.\r\n")))
    assert read_document("-") == "Ann sings.\n"


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<p>Pay *now* or ~~never~~, _x_ &lt;b&gt; [a](b) \\ `c`.", ["Pay *now* or ~~never~~, _x_ <b> [a](b) \\ `c`."]),
        ("<p># 4 is free.<p>&gt; half must agree.", ["# 4 is free.", "> half must agree."]),
        ("<blockquote>18 is the limit.</blockquote>", ["18 is the limit."]),
        ("<p>It costs $40<sup>1</sup> a year.", ["It costs $40¹ a year."]),
        ("<h2><button>Fees</button></h2><p>All pay.<button>Print</button><p hidden>None pay.", ["Fees", "All pay."]),
        ("<header><h1>Staff</h1>Sign in</header><p>All rest.", ["Staff", "All rest."]),
        ('<meta charset="windows-1252"><p>It costs £5.', ["It costs £5."]),
    ],
)
def test_html(tmp_path, html, expected):
    (tmp_path / "a.html").write_text(html, encoding="cp1252")
    assert texts(tmp_path / "a.html") == expected


def word_file(tmp_path, body, numbering="", footnotes=""):
    document = docx.Document()
    for element in reversed(parse_xml(f"<w:body {W}>{body}</w:body>")):
        document.element.body.insert(0, element)
    document.part.numbering_part.element.extend(parse_xml(f"<w:numbering {W}>{numbering}</w:numbering>"))
    notes = f"<w:footnotes {W}>{footnotes}</w:footnotes>".encode()
    part = Part(PackURI("/word/footnotes.xml"), "application/xml", notes, document.part.package)
    document.part.relate_to(part, "http://schemas.openxmlformats.org/officeDocument/2006/relationships/footnotes")
    document.save(tmp_path / "a.docx")
    return tmp_path / "a.docx"


def paragraph(text, properties=""):
    return f'<w:p><w:pPr>{properties}</w:pPr><w:r><w:t xml:space="preserve">{text}</w:t></w:r></w:p>'


def test_words_numbers_go_on_restart_and_skip_deleted_items(tmp_path):
    def item(list_id, depth, extra=""):
        return paragraph(
            "Ann pays.", f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{list_id}"/></w:numPr>{extra}'
        )

    numbering = """<w:abstractNum w:abstractNumId="90">
        <w:lvl w:ilvl="0"><w:start w:val="4"/><w:numFmt w:val="decimal"/><w:lvlText w:val="%1."/></w:lvl>
        <w:lvl w:ilvl="1"><w:start w:val="1"/><w:numFmt w:val="decimal"/><w:lvlText w:val="%1.%2"/></w:lvl>
        </w:abstractNum><w:num w:numId="90"><w:abstractNumId w:val="90"/></w:num>
        <w:num w:numId="91"><w:abstractNumId w:val="90"/>
        <w:lvlOverride w:ilvl="0"><w:startOverride w:val="9"/></w:lvlOverride></w:num>"""
    deleted = (
        item(90, 1, "<w:rPr><w:del/></w:rPr>").replace("<w:r>", "<w:del><w:r>").replace("</w:r>", "</w:r></w:del>")
    )
    body = item(90, 0) + item(90, 1) + deleted + item(90, 1) + item(90, 0) + item(90, 1) + item(91, 0) + item(91, 0)
    labels = [clause.label for clause in clauses(word_file(tmp_path, body, numbering))]
    assert labels == ["4", "4.1", "4.2", "5", "5.1", "9", "10"]


def test_a_footnote_follows_its_paragraph(tmp_path):
    body = '<w:p><w:r><w:t>All pay $5.</w:t><w:footnoteReference w:id="7"/></w:r></w:p>' + paragraph("Ann rests.")
    notes = f'<w:footnote w:id="7">{paragraph("Students do not.")}</w:footnote>'
    assert texts(word_file(tmp_path, body, footnotes=notes)) == ["All pay $5.¹", "¹ Students do not.", "Ann rests."]


def test_merged_cells_and_deleted_rows(tmp_path):
    def row(*cells, properties=""):
        inner = "".join(f"<w:tc><w:tcPr>{merge}</w:tcPr>{paragraph(text)}</w:tc>" for text, merge in cells)
        return f"<w:tr><w:trPr>{properties}</w:trPr>{inner}</w:tr>"

    rows = row(("Boat", ""), ("Fee", "")) + row(("Skiff", ""), ("$2", '<w:vMerge w:val="restart"/>'))
    rows += row(("Punt", ""), ("", "<w:vMerge/>")) + row(("Raft", ""), ("$1", ""), properties="<w:del/>")
    assert texts(word_file(tmp_path, f"<w:tbl>{rows}</w:tbl>")) == ["Boat | Fee", "Skiff | $2", "Punt | $2"]


def refusal(path):
    with pytest.raises(InputError) as error:
        read_document(path)
    assert path.name in str(error.value) and "\n" not in str(error.value)
    return str(error.value)


def test_a_scanned_page_is_refused(tmp_path):
    Image.new("1", (600, 800), 1).save(tmp_path / "scan.pdf")
    assert "page 1 is a scan" in refusal(tmp_path / "scan.pdf")
    mixed = pypdfium2.PdfDocument(FILES / "policy.pdf")
    mixed.import_pages(pypdfium2.PdfDocument(tmp_path / "scan.pdf"))
    mixed.save(tmp_path / "mixed.pdf")
    assert "page 3 is a scan" in refusal(tmp_path / "mixed.pdf")


def test_limits(tmp_path):
    long = pypdfium2.PdfDocument.new()
    for _ in range(limits.MAX_PAGES + 1):
        long.new_page(100, 100)
    long.save(tmp_path / "long.pdf")
    assert "more pages than the limit" in refusal(tmp_path / "long.pdf")
    with zipfile.ZipFile(tmp_path / "big.docx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("word/document.xml", bytes(limits.MAX_UNPACKED_BYTES + 1))
    assert "unpacked, it is larger" in refusal(tmp_path / "big.docx")
    (tmp_path / "big.html").write_bytes(bytes(limits.MAX_HTML_BYTES + 1))
    assert "larger than the limit" in refusal(tmp_path / "big.html")


@pytest.mark.parametrize(
    ("name", "message"), [("a.docx", "damaged"), ("a.pdf", "damaged"), ("a.rtf", "save it as"), ("a.html", "no text")]
)
def test_files_that_cannot_be_read(tmp_path, name, message):
    (tmp_path / name).write_text("<br>")
    assert message in refusal(tmp_path / name)


def test_a_missing_file_and_a_missing_extra(tmp_path, monkeypatch):
    assert "No such file" in refusal(tmp_path / "a.pdf")
    monkeypatch.setattr(packages, "find_spec", lambda name: None)
    assert 'pip install ".[documents]"' in refusal(FILES / "policy.docx")
