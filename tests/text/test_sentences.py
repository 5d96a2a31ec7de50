import random

import pytest

from ifdns_dspy.documents.limits import MAX_SENTENCES
from ifdns_dspy.documents.sentences import split_sentences
from ifdns_dspy.errors import InputError


def texts(text):
    return [sentence.text for sentence in split_sentences(text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Dr. Lee pays $3.50. He left.", ["Dr. Lee pays $3.50.", "He left."]),
        ("Bring ID, e.g. a passport. See No. 4 now.", ["Bring ID, e.g. a passport.", "See No. 4 now."]),
        ("Ann gets an A. Bob makes art. Cy sings.", ["Ann gets an A.", "Bob makes art.", "Cy sings."]),
        ("U.S. citizens vote. J. K. Lee does not.", ["U.S. citizens vote.", "J. K. Lee does not."]),
        ("Bob is red.Cats are big.", ["Bob is red.", "Cats are big."]),
        ("He said “go.” She left.", ["He said “go.”", "She left."]),
        ("所有学生都可以申请。小明是学生。", ["所有学生都可以申请。", "小明是学生。"]),
        ("Ann is a student\nBob is a teacher", ["Ann is a student", "Bob is a teacher"]),
        ("1. Members pay.\n2) Guests wait.\n2.1 Staff rest.", ["Members pay.", "Guests wait.", "Staff rest."]),
        ("Members *must* read the [rules](x.html).", ["Members must read the rules."]),
        ("Members must:\n- pay dues\n- attend meetings", ["Members must pay dues and attend meetings."]),
        (
            "You qualify if any of the following apply:\n(a) You are a carer;\n(b) you are over 65.",
            ["You qualify if you are a carer or you are over 65."],
        ),
        ("The rules:\n- Members pay.\n- Guests wait.", ["The rules:", "Members pay.", "Guests wait."]),
        ("", []),
    ],
)
def test_splits_text_as_people_write_it(text, expected):
    assert texts(text) == expected


def test_headings_are_kept_and_marked_with_their_lines():
    found = split_sentences("# Fees\n\nMembers pay.\n\nRefunds\n-------\nGuests wait.")
    assert [(s.number, s.line, s.heading) for s in found] == [(1, 1, True), (2, 3, False), (3, 5, True), (4, 7, False)]


@pytest.mark.parametrize("width", [40, 60, 72, 80])
def test_wrapping_line_ends_and_a_byte_order_mark_change_nothing(width):
    import textwrap

    sentences = [
        "Every member who lives in Leeds and has worked with Ann for 2.5 years may borrow the van.",
        "Guests who arrive with Bob or Carla must sign the register at the age of 18.",
        "Dora is a member.",
    ] * 3
    random.Random(width).shuffle(sentences)
    assert texts("\ufeff" + "\r\n".join(textwrap.wrap(" ".join(sentences), width))) == sentences


def test_refuses_too_many_sentences():
    with pytest.raises(InputError, match="limit"):
        split_sentences("Ann sings. " * (MAX_SENTENCES + 1))
