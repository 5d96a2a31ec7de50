import random
import subprocess
import sys
import textwrap

import pytest

from ifdns_dspy.documents.clauses import in_parts, outline, split_clauses
from ifdns_dspy.documents.limits import MAX_SENTENCES
from ifdns_dspy.errors import InputError
from ifdns_dspy.paper.sentences import sentences_of


def field(name, text):
    return [getattr(clause, name) for clause in split_clauses(text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Dr. Lee pays $3.50. He left.", ["Dr. Lee pays $3.50.", "He left."]),
        ("Bring ID, e.g. a passport. See No. 4 now.", ["Bring ID, e.g. a passport.", "See No. 4 now."]),
        ("Ann gets an A. Bob makes art.", ["Ann gets an A.", "Bob makes art."]),
        (
            "U.S. citizens vote. J. K. Lee and Ann M. Roe do not.",
            ["U.S. citizens vote.", "J. K. Lee and Ann M. Roe do not."],
        ),
        ("Bob is red.Cats are big.", ["Bob is red.", "Cats are big."]),
        ("He said “go.” She left.", ["He said “go.”", "She left."]),
        ("Members pay.² Guests wait.", ["Members pay.²", "Guests wait."]),
        ("所有学生都可以申请。小明是学生。", ["所有学生都可以申请。", "小明是学生。"]),
        ("Ann is a student\nBob is a teacher", ["Ann is a student", "Bob is a teacher"]),
        ("ann is a student\nbob is a teacher", ["ann is a student", "bob is a teacher"]),
        ("1. Members pay.\n2) Guests wait.\n2.1 Staff rest.", ["Members pay.", "Guests wait.", "Staff rest."]),
        ("2.5 kg is the limit.\nA. Lee is a member.", ["2.5 kg is the limit.", "A. Lee is a member."]),
        ("Members *must* read the [rules](x.html).", ["Members must read the rules."]),
        ("Pay 2*3*4 to <your bank> if a <b and c> d.", ["Pay 2*3*4 to <your bank> if a <b and c> d."]),
        ("You must:\n- pay dues, and\n- attend", ["You must:", "pay dues, and", "attend"]),
        ("    Ann sings.\n\n        Bob *dances*.", ["Ann sings.", "Bob dances."]),
        ("#\u00a0Fees\n\x1b[32mMembers pay.\x1b[0m\0", ["Fees", "Members pay."]),
        ("", []),
    ],
)
def test_splits_text_as_people_write_it(text, expected):
    assert field("text", text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Members who are\n> 18 years old may vote.",
        "Guests may park\n- with a permit - in the yard.",
        "They leave at the age of\n18.",
        "Guests use the locker with the\n# 4 on it.",
        "Staff are paid as set out in paragraph\n(b) of the contract.",
    ],
)
def test_a_wrapped_line_stays_in_its_sentence(text):
    assert field("text", text) == field("text", "- " + text.replace("\n", "\n  ")) == [text.replace("\n", " ")]


@pytest.mark.parametrize("width", range(40, 90, 3))
def test_wrapping_line_ends_and_a_byte_order_mark_change_nothing(width):
    sentences = [
        "Every full-time member who visits Leeds and has worked with Ann for 2.5 years may borrow the van.",
        "Guests who are > 65 must sign the register - with a pen - from the age of 18.",
        "Dora is a member.",
    ] * 3
    random.Random(width).shuffle(sentences)
    assert field("text", "\ufeff" + "\r\n".join(textwrap.wrap(" ".join(sentences), width))) == sentences


@pytest.mark.parametrize(
    "unused",
    [
        "~~Guests pay.~~",
        "<del>Guests pay.</del>",
        "<s>Guests\npay.</s>",
        "<!-- Guests pay. -->",
        "\n\n<!--\n\nGuests pay.\n\n-->\n\n",
        "<del>Guests pay.\n\nStaff pay.</del>",
        "\n\n<del>\n\n- Guests pay.\n\n</del>\n\n",
        '<span style="text-decoration: line-through">Guests pay.</span>',
    ],
)
def test_struck_text_and_comments_are_not_used(unused):
    assert field("text", f"Ann sings. {unused} Bob hums.") == ["Ann sings.", "Bob hums."]


def test_a_line_is_where_the_sentence_itself_starts():
    assert field("line", "# Fees\n\nMembers pay *the\nfee*. Guests `wait\nhere`.\nStaff rest.") == [1, 3, 4, 6]


def test_headings_marked_bold_and_bare():
    text = "# Club\n\nFees\n----\nAll pay.\n\n**Staff**\nThey rest.\n\n## Parking\n\nLate arrivals\n\nThey wait."
    found = {clause.text: clause.headings for clause in split_clauses(text) if clause.kind == "sentence"}
    assert found == {
        "All pay.": ("Club", "Fees"),
        "They rest.": ("Club", "Fees", "Staff"),
        "They wait.": ("Club", "Parking", "Late arrivals"),
    }


@pytest.mark.parametrize(
    "text", ["Ann is tall\n\nBob is short.", "**Guests pay.**\n\nAnn is one.", "Bring:\n\n1. A hat\n\n2. A map\n\nGo."]
)
def test_a_statement_or_an_item_is_no_heading(text):
    assert set(field("kind", text)) == {"sentence"}


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("4.2 Ann pays. Bob pays:\n(a) rent;\n- weekly\n\nCy rests.", ["4.2", "4.2", "4.2(a)", "4.2(a)", ""]),
        ("(g) G.\n(h) H:\n(i) x;\n(ii) y.\n(i) I.\n(j) J.", ["(g)", "(h)", "(h)(i)", "(h)(ii)", "(i)", "(j)"]),
        (
            "1. Go:\n   1. x;\n   2. y.\n2. Do:\n   1. x;\n   2. y.\n3. Be.",
            ["1", "1(1)", "1(2)", "2", "2(1)", "2(2)", "3"],
        ),
        ("1. Ann pays.\n1. Bob pays.\n1. Cy pays.", ["1", "2", "3"]),
        ("1. Ann pays.\n\n2. ~~Bob pays.~~\n\n3. Cy pays.", ["1", "3"]),
        ("**1.1** Ann pays.\n\n**1.2** Bob pays.", ["1.1", "1.2"]),
        (
            "(c) Pets\n\n(1) In general\n\nA pet is one of-\n\n(A) a cat, or\n\n(B) a dog\n\n(d) Bees\n\nNone.",
            ["(c)", "(c)(1)", "(c)(1)", "(c)(1)(A)", "(c)(1)(B)", "(d)", "(d)"],
        ),
    ],
)
def test_labels(text, labels):
    assert field("label", text) == labels


@pytest.mark.parametrize(
    "text",
    [
        "Hi. Bring:\n- a hat. It is cold.\n- one of:\n  - a map\n  - a guide\n- tea\n\nGo.",
        "Hi. Bring:\n<ul><li>a hat. It is cold.<li>one of:<ul><li>a map<li>a guide</ul><li>tea</ul>\n\nGo.",
    ],
)
def test_lead_ins_chain_and_items_hold_their_sentences(text):
    assert field("lead_in", text) == [None, None, 2, 2, 2, 5, 5, 2, None]
    assert field("item", text) == [None, None, 3, 3, 5, 6, 7, 8, None]


def test_a_finished_sentence_does_not_introduce_a_list_of_sentences():
    assert field("lead_in", "Members pay.\n\n- Guests wait.\n- Staff rest.") == [None, None, None]


def test_quotations():
    text = 'He said: "Ann sings. Bob hums." Cy\'s 5" nail is "odd". Done.\n\n> Dee pays.\n\n```\nEve waits.\n```'
    assert field("quoted", text) == [True, True, False, False, True, True]


@pytest.mark.parametrize(
    "table",
    [
        "| Drink | Price |\n|---|--:|\n| Tea | $2 |\n| *Milk* | $3 |\n",
        "<table><tr><th>Drink<th>Price<tr><td>Tea<td>$2<tr><td>Milk<td>$3</table>\n\n",
        "Drink | Price\n\nTea | $2\n\nMilk | $3\n\n",
        "Drink\tPrice\nTea\t$2\nMilk\t$3\n",
        "Drink    Price\n-----    -----\nTea      $2\nMilk     $3\n",
    ],
)
def test_tables(table):
    _, *rows, after = split_clauses(f"We charge:\n\n{table}Cake is free.")
    assert [row.text for row in rows] == ["Drink | Price", "Tea | $2", "Milk | $3"]
    assert {(row.kind, row.columns, row.lead_in) for row in rows} == {("row", ("Drink", "Price"), 1)}
    assert (rows[1].cells, after.kind, after.lead_in) == (("Tea", "$2"), "sentence", None)


def test_spanning_and_surplus_cells_are_kept():
    html = "<table><tr><th rowspan=2>Bag<th colspan=2>Fee<tr><th>in<th>out<tr><td>Any<td colspan=2>$5</table>"
    assert field("cells", html) == [("Bag", "Fee in", "Fee out"), ("Any", "$5", "$5")]
    assert field("text", "|a|b|\n|-|-|\n|1|2|3|")[1] == "1 | 2 | 3"


def test_no_word_is_lost_or_added_whatever_the_markup():
    marks = ["Ann", "pays", "pays", ".", ":", " ", " ", "\n", "\n\n", "  ", "\t", "- ", "1. ", "(a) ", "1.2 ", "# "]
    marks += ["> ", "**", "`", "---\n", "|", "|-|-|\n", "<ul>", "<li>", "<table>", "<td>", "<br>", '"', "\\", "["]
    rng = random.Random(0)
    for _ in range(1500):
        text = "".join(rng.choices(marks, k=rng.randint(1, 20)))
        clauses = split_clauses(text)
        assert " ".join(clause.text for clause in clauses).count("pays") == text.count("pays"), text
        assert all(clause.text for clause in clauses), text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Ann sings. " * (MAX_SENTENCES + 1), "more sentences than the limit"),
        ("".join(f"{'  ' * depth}- a:\n" for depth in range(40)), "nested past the limit"),
        ("<div>" * 600, "nested past the limit"),
        ("Ann sings.\n<del>Bob hums. Cy pays.", "line 2: <del> is never closed"),
        ("Ann sings.\n\n<!-- Bob hums.\n\nCy pays.", "line 3: a comment"),
    ],
    ids=["sentences", "lists", "tags", "del", "comment"],
)
def test_refusals(text, message):
    with pytest.raises(InputError, match=message):
        split_clauses(text)


def test_plain_text_loads_no_markdown_library():
    code = "from ifdns_dspy.documents.clauses import *; import sys; split_clauses('Go:\\n- a'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "ifdns_dspy.documents.clauses" in loaded and "markdown_it" not in loaded


FEES = "# Club\n\n## Entry\n\n3. You may join if:\n(a) you swim; or\n(b) you row.\n\n> We float.\n\n"
FEES += "## Fees\n\nWe charge:\n\n|Boat|Fee|\n|-|-|\n|Skiff|$2|\n|Punt|$3|"


def test_the_outline_shows_the_structure():
    assert outline(split_clauses(FEES)).split("\n") == [
        "[1] # Club",
        "[2] ## Entry",
        "[3] 3. You may join if:",
        "[4]   - 3(a) you swim; or",
        "[5]   - 3(b) you row.",
        "[6] > We float.",
        "[7] ## Fees",
        "[8] We charge:",
        "[9] | Boat | Fee | (header)",
        "[10] | Skiff | $2 |",
        "[11] | Punt | $3 |",
    ]


@pytest.mark.parametrize(("size", "starts"), [(1000, [1]), (90, [1, 7]), (56, [1, 6, 7]), (1, [1, 5, 6, 7, 11])])
def test_parts_are_cut_where_it_parts_the_least(size, starts):
    clauses = split_clauses(FEES)
    parts = in_parts(clauses, size)
    assert [clause for part in parts for clause in part] == clauses
    assert [part[0].number for part in parts] == starts


def test_a_part_repeats_what_it_stands_under():
    assert outline(split_clauses(FEES)[-1:]).split("\n") == [
        "(continued) # Club",
        "(continued) ## Fees",
        "(continued) We charge:",
        "(continued) | Boat | Fee | (header)",
        "[11] | Punt | $3 |",
    ]


def test_the_papers_sentences_keep_a_list_or_a_table_whole():
    assert sentences_of(FEES)[2:] == [
        "You may join if: 3(a) you swim; or 3(b) you row.",
        "We float.",
        "Fees",
        "We charge: | Boat | Fee | | Skiff | $2 | | Punt | $3 |",
    ]


def test_a_numbered_paragraph_after_bullets_is_not_under_the_last_bullet():
    *_, last = split_clauses("## 1.2 Meals\n\nMembers get:\n\n- tea\n- cake\n\n1.2.1 Guests get soup.")
    assert (last.label, last.lead_in) == ("1.2.1", None)
