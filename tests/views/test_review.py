import html
import re

import pytest
from click.testing import CliRunner

from ifdns_dspy import Rulebook
from ifdns_dspy.cli import main
from ifdns_dspy.views.review import Review, review_page


def words(book, findings=None):
    """What the page says with its formulas hidden."""
    page = review_page("rules.logic", book.items, book.check() if findings is None else findings)
    return " ".join(html.unescape(re.sub(r"(?s)<(style|code)>.*?</\1>|<[^>]*>", " ", page)).split())


def test_the_whole_document_is_there_with_what_is_open_assumed_and_left_out(book):
    shown = words(book)
    assert all(entry.sentence in shown for entry in book.entries)
    assert "Hardship cases are decided by the board. ○ Open" in shown
    assert "Welcome to the tool library. Left out" in shown
    assert "Assumed X pays the reduced fee only where a clause says so." in shown
    assert not re.search(r"[∀→∧∨¬]|\w\(", shown)


def test_a_clash_and_a_gap_come_with_their_case_in_english(book):
    clash, gap = Review(book.items, book.check()).points
    assert [passage.place for passage in clash.passages] == ["Clause 1.4", "Clause 1.5", "Clause 3.1"]
    assert sorted(clash.case) == ["The debt of X is more than 20 dollars", "X is a carer", "X is a member"]
    assert (gap.detail, gap.case) == ("No clause gives the postage for X.", ["The weight of X is 5 kg"])


def test_the_other_findings_are_in_english_too():
    rules = """\
@word fee(x) -> number: the fee of x
∀x (age(x) < 3 ∧ age(x) > 5 → Barred(x))  # Toddlers are barred.
  @clause 7
∀x (Guest(x) → fee(x) = {})  # Guests pay a fee.
@expect 5: fee(ann) given Guest(ann)
"""
    book = Rulebook.parse(rules.format(6))
    shown = words(book, book.check(Rulebook.parse(rules.format(5))))
    assert "Clause 7 can never apply" in shown
    assert "The fee of X was 5 and is now 6." in shown
    assert "The clauses give the answer “6”." in shown
    assert "Expected The fee of Ann is 5." in shown


def test_a_signature_is_for_one_version(book):
    edited = Rulebook.parse(str(book).replace("> 20", "> 21"))
    assert Review(book.items, []).fingerprint != Review(edited.items, []).fingerprint


def test_markup_stays_text():
    book = Rulebook.parse("@input A(x): x is <img src=x>\n∀x A(x)  # <script>1</script>\n  @clause <b>")
    assert not re.search("<img|<script|Clause <b>", review_page("<img>", book.items, []))


@pytest.mark.parametrize(("out", "status"), [("review.html", 1), ("rules.logic", 2)])
def test_check_writes_the_page_but_not_over_the_rules(book, tmp_path, out, status):
    book.save(tmp_path / "rules.logic")
    run = CliRunner().invoke(main, ["check", str(tmp_path / "rules.logic"), "--html", str(tmp_path / out)])
    assert run.exit_code == status
    assert ("Sign-off" in (tmp_path / out).read_text(encoding="utf-8")) == (status == 1)
