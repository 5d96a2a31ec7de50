"""Each page at desktop and phone width and on A4. `--basetemp DIR` keeps the screenshots and PDFs to look at."""

import re

import dspy
import pytest
from mocks import scripted_lm
from paper_script import paper_script

import ifdns_dspy
from ifdns_dspy.evaluation.page import render_page
from ifdns_dspy.evaluation.runs import load_runs
from ifdns_dspy.pipeline.result import Result
from ifdns_dspy.views import html_page
from ifdns_dspy.views.review import review_page

PAGES = ["proof", "conditional", "unknown", "review", "report"]
LONG_WORD = "Unbroken" * 20
A4_TEXT_WIDTH = 680  # in pixels, inside the margins
OPEN_ALL = """() => {
    document.querySelectorAll("details").forEach(each => each.open = true);
    document.querySelectorAll(".switch input").forEach(each => each.checked = true);
}"""
CUT_OFF = """() => [...document.querySelectorAll("body *")].filter(element => {
    const box = element.getBoundingClientRect(), style = getComputedStyle(element);
    const is_outside = box.width && (box.left < -1 || box.right > document.documentElement.clientWidth + 1);
    const spills = element.clientWidth && element.scrollWidth > element.clientWidth + 1;
    const is_clipped = style.overflowY != "visible" && element.scrollHeight > element.clientHeight + 1;
    return is_outside || (!element.closest("svg") && (spills || is_clipped));
}).map(element => element.outerHTML.slice(0, 100))"""


class Optimist(dspy.Module):
    def forward(self, **_):
        return Result.of("true", reasoning=f"It seems so. {LONG_WORD}", usage={"calls": 1, "input_tokens": 90})


def report(folder):
    text = "Students under 26 get a pass. Ann is a student. Ann is {} years old. Nobody over 40 gets a pass."
    examples = [
        dspy.Example(context=text.format(age), question="Ann gets a pass.", answer=answer, depth=depth)
        for age, answer, depth in [(20, "true", 1), (30, "unknown", 1), (50, "false", 2)]
    ]
    examples = [example.with_inputs("context", "question") for example in examples]
    programs = {"checked": ifdns_dspy.CheckedIFDNS(granularity="sentence"), "ifdns": ifdns_dspy.IFDNS()}
    for label, program in (programs | {"optimist": Optimist()}).items():
        with dspy.context(lm=scripted_lm(paper_script())):
            ifdns_dspy.evaluate(program, examples, out=folder / label, label=label)
    return render_page(load_runs([folder]))


@pytest.fixture(scope="module")
def pages(book, rulings, tmp_path_factory):
    answers = {name: html_page(ruling.typed(), heading=ruling.heading) for name, ruling in rulings.items()}
    review = review_page("library.logic", book.items, book.check())
    return answers | {"review": review, "report": report(tmp_path_factory.mktemp("runs"))}


def show(page, html, width, media="screen"):
    page.set_viewport_size({"width": width, "height": 500})
    page.emulate_media(media=media)
    page.set_content(html)


@pytest.mark.parametrize("width", [1200, 360])
@pytest.mark.parametrize("name", PAGES)
def test_nothing_is_cut_off_on_a_screen(page, pages, name, width, tmp_path):
    show(page, pages[name], width)
    page.screenshot(path=tmp_path / f"{name}-{width}.png", full_page=True)
    assert page.evaluate(CUT_OFF) == []
    show(page, pages[name].replace("suspended", LONG_WORD), width)
    page.evaluate(OPEN_ALL)
    assert page.evaluate(CUT_OFF) == []


@pytest.mark.parametrize("name", PAGES)
def test_every_word_reaches_the_paper(page, pages, name, tmp_path):
    pdfplumber = pytest.importorskip("pdfplumber")
    show(page, pages[name], A4_TEXT_WIDTH, "print")
    page.evaluate(OPEN_ALL)
    assert page.evaluate(CUT_OFF) == []
    page.pdf(path=tmp_path / f"{name}.pdf", format="A4")
    with pdfplumber.open(tmp_path / f"{name}.pdf") as pdf:
        assert all(char["x0"] > 0 and char["x1"] < sheet.width for sheet in pdf.pages for char in sheet.chars)
        printed = "".join(char["text"] for sheet in pdf.pages for char in sheet.chars)
    printed = printed.replace("ﬁ", "fi").replace("ﬂ", "fl").replace("ﬀ", "ff").replace("ﬃ", "ffi")
    words = set(re.findall(r"[A-Za-z\d]+", page.inner_text("body"))) - {LONG_WORD}
    assert len(words) > 30
    assert [word for word in words if word not in printed] == []


def test_the_check_for_cutting_off_can_fail(page, pages):
    show(page, pages["proof"] + "<style>.said { white-space: nowrap; overflow: hidden }</style>", 360)
    assert page.evaluate(CUT_OFF)


def test_formulas_are_there_for_those_who_ask(page, pages):
    show(page, pages["proof"], 1200)
    assert "∀" not in page.inner_text("body")
    page.get_by_label("Show the formulas").check()
    assert "∀x (Suspended(x) → ¬MayBorrow(x))" in page.inner_text("body")


@pytest.mark.parametrize(("width", "is_beside"), [(1200, True), (360, False)])
def test_what_was_understood_stays_with_its_clause(page, pages, width, is_beside):
    show(page, pages["proof"], width)
    row = page.locator(".row", has_text="Members who owe")
    said, understood = (row.locator(part).bounding_box() for part in (".said", ".understood"))
    assert understood["y"] == said["y"] if is_beside else 0 < understood["y"] - said["y"] - said["height"] < 20


def test_an_owner_can_tick_and_sign(page, pages):
    show(page, pages["review"], 1200)
    page.locator(".row", has_text="Students under 26").get_by_label("Right").check()
    page.get_by_label("Name", exact=True).fill("A. Owner")
    assert page.locator(":checked").count() == 1
    assert page.get_by_label("Name", exact=True).input_value() == "A. Owner"


def test_the_report_opens_a_right_answer_too(page, pages):
    show(page, pages["report"], 1200)
    run = page.locator("body > details", has_text="checked on")
    run.locator("summary").first.click()
    run.locator(".question > summary").first.click()
    shown = run.inner_text()
    assert all(part in shown for part in ("Right:", "Yes: Ann gets a pass.", "Understood as", "∀x (Student(x)"))
    assert page.locator("figure").count() == 2
