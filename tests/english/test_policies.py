"""Policies as people write them: with a title, sections, a greeting, and the facts of a case at the end."""

import pytest

from ifdns_dspy import CheckedIFDNS, Rulebook

RULE = "Porters get a taxi."
FACT = "Ann is a porter."
QUESTION = "Does Ann get a taxi?"


def answers(*paragraphs, question=QUESTION):
    """As a text, and as a rulebook that has been saved and read again."""
    text = "\n\n".join(paragraphs)
    results = [
        CheckedIFDNS()(context=text, question=question),
        Rulebook.parse(str(Rulebook.from_text(text))).ask(question),
    ]
    return {(result.answer, result.basis) for result in results}


@pytest.mark.parametrize(
    "paragraphs",
    [
        ["Taxi Policy", "Dear all,", RULE, "Kind regards,\nThe Management"],
        ["Welcome to the hotel!", "Please read these rules carefully.", RULE],
        ["This policy explains who gets a taxi.", RULE, "If you have any questions, please contact reception."],
        ["Staff handbook", "Last updated: 4 June 2024", RULE],
        ["1. Benefits\n" + RULE, "2. Conduct\nCooks wear a hat."],
        ["# Who gets a taxi", RULE, "# Cooks", "Cooks wear a hat."],
        ["Note: porters get a taxi."],
        ["Please note that porters get a taxi."],
        ["A porter gets a taxi."],
        [RULE, "Non-porters pay for a taxi."],
    ],
)
def test_what_limits_nothing_leaves_a_plain_proof(paragraphs):
    assert answers(*paragraphs, FACT) == {("true", "proof")}


@pytest.mark.parametrize(
    "paragraphs",
    [
        ["Dear night porters,", RULE],
        ["This policy describes the Paris branch.", RULE],
        ["1. Weekends\n" + RULE],
        ["Myth: porters get a taxi."],
        ["# Suggested Policy", RULE],
        ["# Platinum benefits", RULE],
        ["# The union's case", RULE],
        ["# Rules", RULE, "## Rumours", "Cooks wear a hat."],
        ["The leaflet runs as follows.", RULE],
    ],
)
def test_what_may_limit_or_disown_the_text_leaves_no_answer(paragraphs):
    assert answers(*paragraphs, FACT) == {(None, "none")}


@pytest.mark.parametrize(
    ("text", "question"),
    [
        ("Dear Bob,\n\nYou can park here.\n\nAnn is a guest.", "Can Ann park here?"),
        ("# Club\n\n## Cooks\n\nCooks wear a hat.\n\nParking is free.", "Is parking free?"),
        ("Conditions:\n- Ann is a porter.\n- Ann pays.", "Is Ann a porter?"),
        ("Ann is a porter. Whoops, slip of the pen.", "Is Ann a porter?"),
        ("Otters are rare. Pip is an otter.", "Is Pip rare?"),
        ("Staff are cooks and porters. Ann is staff.", "Is Ann a cook?"),
        ("Anyone who is late pays a fine. The bus is late.", "Does the bus pay a fine?"),
        ("Anyone who has a token can enter. Ann has a token. Ann hands the token to Bob.", "Can Ann enter?"),
        ("Porters can drive. Porters must be over 21. Ann is a porter. Ann is 17.", "Can Ann drive?"),
    ],
)
def test_no_answer(text, question):
    assert answers(text, question=question) == {(None, "none")}


@pytest.mark.parametrize(
    "paragraphs",
    [
        [RULE, "Ann is a part-time porter."],
        [RULE, "Cooks must book a taxi.", FACT],
        ["# Rules", RULE, "## Uniform", "Porters wear a cap.", FACT],
        [RULE, FACT, "Ann graduates."],
    ],
)
def test_what_shows_no_sign_of_an_exception_is_assumed(paragraphs):
    assert answers(*paragraphs) == {("true", "conditional")}


@pytest.mark.parametrize(
    ("text", "question", "answer"),
    [
        ("Admins can edit. Ann is an admin.", "Can Ann edit?", "true"),
        ("You can join if you are over 18 and live in Hull. Ann is 30. Ann lives in Hull.", "Can Ann join?", "true"),
        ("To get a taxi, you must be a porter. Ann is not a porter.", QUESTION, "false"),
        ("No cook can drive.", "Can all cooks drive?", "false"),
        ("Cooks start at 6 am. Ann is a cook.", "Does Ann start at 6 am?", "true"),
    ],
)
def test_proves(text, question, answer):
    assert answers(text, question=question) == {(answer, "proof")}


@pytest.mark.parametrize(
    ("text", "claim", "basis"),
    [
        ("Ann Lee is a pilot. Lee is tall.", "Lee is a pilot.", "none"),
        ("If a cat purrs, it is calm. Tib purrs.", "Tib is calm.", "none"),
        ("Tib is a cat. Tib has died.", "Tib is dead.", "none"),
        ("Tib is a cat. All cats purr. All lions purr.", "Tib is a lion.", "proof"),
    ],
)
def test_a_literal_unknown_stands_only_where_no_link_may_be_lacking(text, claim, basis):
    result = CheckedIFDNS()(context=text, question=claim, semantics="classical")
    assert result.basis == basis
    assert result.answer == ("unknown" if basis == "proof" else None)
