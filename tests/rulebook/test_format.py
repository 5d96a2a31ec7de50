from dataclasses import replace

import pytest

from ifdns_dspy.errors import InputError
from ifdns_dspy.logic import parse
from ifdns_dspy.rulebook import Comment, Entry, Expectation, Rulebook, Word

TEXT = """\
# Our grant rules.
@format 1
@semantics open-world
@word Eligible(x): x may apply: see #3

all x. (Student(x) & -Barred(x) -> Eligible(x))   # Students may apply.
  @also  # Barred students may not.
?       # Hardship cases are decided by the board.
? ∀x (Tutor(x → Staff(x))  # Tutors are staff.
  @problem a bracket is not closed
@none  # Good luck!
Named("room #1")
@expect true: Eligible(ann) given Student(ann); ¬Barred(ann)  # the usual case
"""


def test_everything_is_read():
    book = Rulebook.parse(TEXT)
    assert book.semantics == "open-world"
    assert book.words == [Word("Eligible", ("x",), "x may apply: see #3")]
    assert book.entries == [
        Entry(
            parse("∀x (Student(x) ∧ ¬Barred(x) → Eligible(x))"), "Students may apply.", ("Barred students may not.",)
        ),
        Entry(None, "Hardship cases are decided by the board."),
        Entry(None, "Tutors are staff.", draft="∀x (Tutor(x → Staff(x))", reasons=("a bracket is not closed",)),
        Entry(None, "Good luck!", no_logic=True),
        Entry(parse('Named("room #1")')),
    ]
    assert [entry.line for entry in book.entries] == [6, 8, 9, 11, 12]
    assert book.expectations == [
        Expectation("true", parse("Eligible(ann)"), (parse("Student(ann)"), parse("¬Barred(ann)")))
    ]


@pytest.mark.parametrize("encoded", [TEXT.encode(), b"\xef\xbb\xbf" + TEXT.replace("\n", "\r\n").encode()])
def test_saving_keeps_comments_order_and_spelling(tmp_path, encoded):
    (tmp_path / "in.logic").write_bytes(encoded)
    Rulebook.load(tmp_path / "in.logic").save(tmp_path / "out.logic")
    assert (tmp_path / "out.logic").read_bytes() == TEXT.encode()


def test_items_made_in_code_read_back_the_same():
    items = [replace(item) for item in Rulebook.parse(TEXT).items]
    assert Rulebook.parse(str(Rulebook(items))).items == items


def test_a_changed_item_is_written_anew_and_the_rest_move_down():
    book = Rulebook.parse("A->B # one\nA # two\n")
    changed = Rulebook([Comment("new"), book.items[0], replace(book.items[1], formula=parse("C"))], "closed-world")
    assert [line.split() for line in str(changed).splitlines()[1:]] == [
        ["@semantics", "closed-world"],
        ["#", "new"],
        ["A->B", "#", "one"],
        ["C", "#", "two"],
    ]
    assert [rule.line for rule in changed.rules] == [4, 5]


def test_text_cannot_become_a_formula():
    entry = Entry(None, "One.\nForged", draft="A # b\nForged", reasons=("bad\nForged",))
    (read,) = Rulebook.parse(str(Rulebook([entry]))).entries
    assert (read.formula, read.sentence) == (None, "One. Forged")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("A\n  P(a ∧ B # x", "line 2, column 7: expected ',' or"),
        ("@format 3", "line 1, column 9: expected 1 or 2 after @format"),
        ("@semantics fuzzy", "classical or open-world or closed-world"),
        ("@semantics classical\n@semantics open-world", "line 2, column 1: @semantics is given twice"),
        ("@expcet true: A", "expected @format"),
        ("@expect a + b: A", "expected one of true"),
        ("@expect true: A given B; C(", "line 1, column 28"),
        ("@word Eligible(x)", "a name and its meaning"),
        ("# note\n@also # more", "line 2, column 1: @also belongs"),
    ],
)
def test_an_error_names_its_place(text, message):
    with pytest.raises(InputError, match=message):
        Rulebook.parse(text)
