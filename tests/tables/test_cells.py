"""Each cell is read as it was meant, or refused with its row and the cause."""

import csv
import io

import pytest

TYPED = """\
@type Plan = basic, full_time, NA
@type Language = english, french, german
@input age(x) -> whole years: the age of x
@input income(x) -> number pounds: the income of x
@input rate(x) -> number percent: the rate of x
@input born(x) -> date: the date of birth of x
@input plan(x) -> Plan: the plan of x
@input Reads(x, l: Language): x reads l
@input Member(x): x is a member
@word twice(x) -> number: twice the income of x
∀x (twice(x) = 2 * income(x))
"""
PLAIN = """\
∀x (∃y Convicted(x, y) → ¬Ok(x))
∀x (∀y ¬Convicted(x, y) → Clean(x))
∀x (Speaks(x, french) → Ok(x))
∀x (zip(x) = "02134" ∨ grade(x) = A ∨ home(x) = england → Ok(x))
∀x (age(x) ≥ 18 ∨ owe_dollar(x) < 100 ∨ weight(x) > 5 ∨ Rated(x, 4) → Ok(x))
∀x (savings(x) > 5000 → Ok(x))  # Anyone with savings over £5,000 qualifies.
∀x (Barred(x) → ¬Ok(x))
Barred(bob)
"""
CLOSED = "@semantics closed-world\n∀x (P(x) ∧ age(x) > 3 → Ok(x))"


def answers(result):
    assert result.exit_code == 0, result.stderr
    return [row.get("value") or row["verdict"] for row in csv.DictReader(io.StringIO(result.stdout))]


@pytest.mark.parametrize(
    ("rules", "claim", "table", "expected"),
    [
        (TYPED, "income(x)", 'income\n"£1,200.50"\n1 200\n1200 pounds\n5 GBP\n-£3\n', "1200.5 1200 1200 5 -3"),
        (TYPED, "income(x)", "id\tincome\na\t1.200\nb\t2.400,50\n", "1200 2400.5"),
        (TYPED, "income(x)", "id;income\na;1.250\nb;0.5\n", "1.25 0.5"),
        (TYPED, "income(x)", 'id,income (£)\na,"1,200"\nb,1.250\nc,n/a\nd,1e3\ne,-0.00', "1200 1.25 unknown 1000 0"),
        (TYPED, "twice(x)", "income\n0.1\n0.0000001\n" + "1" * 30, "0.2 0.0000002 " + "2" * 30),
        (TYPED, "income(x) / 3", "income\n1\n6", "0.333333333333333 2"),
        (TYPED, "rate(x)", "rate (%)\n12.5%\n3", "12.5 3"),
        (TYPED, "age(x)", "Age [years]\n20\n20.0\n1 year", "20 20 1"),
        (TYPED, "born(x)", 'born\n31/03/2025\n3/31/2025\n"Mar 31st, 2025"\n2025-03-31 00:00:00', "2025-03-31 " * 4),
        (TYPED, "born(x) + 1 days", "born (dd/mm/yyyy)\n01/02/2024\n2024-03-04", "2024-02-02 2024-03-05"),
        (TYPED, "plan(x)", "plan\nFull-Time\nNA\nn/a", "full_time NA unknown"),
        (TYPED, "Reads(x, french)", 'reads\n"English, French"\nnone\ngerman', "true false unknown"),
        (TYPED, "Member(x)", "Member (y/n)\n✓\nN", "true false"),
        (PLAIN, "Clean(x)", "convicted\nno\nNone\nfraud", "true true unknown"),
        (PLAIN, "Ok(x)", "convicted\nno\nfraud", "unknown false"),
        (PLAIN, "Ok(x)", "id,speaks\n1,English; French", "true"),
        (PLAIN, "Ok(x)", '{"speaks": ["English", "French"]}', "true"),
        (PLAIN, "Ok(x)", "zip\n02134\n90210", "true unknown"),
        (PLAIN, "Ok(x)", "grade\na\nA-", "true unknown"),
        (PLAIN, "Ok(x)", "rated\n4.0\n3", "true unknown"),
        (PLAIN, "Ok(x)", "id,name,age\n7,Bob,3\n8,Al,3\nbob,,3", "false unknown false"),
        (PLAIN, "Ok(applicant)", "id,name,age\n7,Bob,3", "false"),
        (PLAIN, "Ok(x)", "name,given\nAnn,age(ann) = 30\nCy,age(ann) = 30", "true unknown"),
        (PLAIN, "Ok(x)", "age (years),owe dollar,savings\n20,,\n,$50,\n,,£6000", "true true true"),
        (PLAIN, "Ok(x)", "age,Age (years)\n20,20\n20,30", "true contradictory"),
        (PLAIN, "Ok(x)", "age,age(x) > 30\n40,yes\n20,yes", "true contradictory"),
        (PLAIN, "height(x) > 2", "height\n3\n1", "true false"),
        ("age(me) > 3 → Ok", "Ok", "age\n4\n2", "true unknown"),
        (CLOSED, "Ok(x)", "p,age\nyes,\nno,\nyes,2", "unknown false false"),
    ],
)  # fmt: skip
def test_a_cell_is_read_as_it_was_meant(prove, rules, claim, table, expected):
    assert answers(prove(rules, claim, table)) == expected.split()


@pytest.mark.parametrize(
    ("rules", "table", "message"),
    [
        (TYPED, "age (months)\n20", "line 2: column 'age (months)': age is in years, and 'months' is never converted"),
        (TYPED, "income (£000)\n95", "income is in pounds"),
        (TYPED, "income\n1\n$5", "line 3: column 'income': income is in pounds, and '$'"),
        (TYPED, "income\n£5k", "'k' is never converted"),
        (TYPED, "income\n5%", "'%' is never converted"),
        (TYPED, "income\n<5", "expected a number"),
        (TYPED, "income\n10-20", "expected a number"),
        (TYPED, "income\n£1.200", "thousands separator"),
        (TYPED, "id\tincome\na\t1.200", "thousands separator"),
        (TYPED, '{"income": 1.234}\n{"income": "2,5"}', "thousands separator"),
        (TYPED, "income\nabout 5", "expected a number"),
        (TYPED, "age\n1.000", "thousands separator"),
        (TYPED, "income\n1.200\n" + "1\n" * 3000 + '"2,5"', "'2,5' has another decimal mark"),
        (TYPED, "age\n2.5", "not a whole number"),
        (TYPED, "born\n01/02/2024", "could be 2024-01-02 or 2024-02-01"),
        (TYPED, "born\n31/03/25", "expected a date"),
        (TYPED, "born\n45000", "expected a date"),
        (TYPED, "plan\nbasci", "did you mean basic"),
        (TYPED, "member\n✓\nX", "line 3: column 'member': 'X' could mean yes or no"),
        (TYPED, "member (former)\nyes", "may change what its cells mean"),
        (TYPED, '{"age": [1, 2]}', "expected one value"),
        (TYPED, '{"age": 1, "age": 2}', "gives 'age' twice"),
        (PLAIN, "age (months)\n20", "may not be the unit of age"),
        (PLAIN, "weight (lb)\n20", "may not be the unit of weight"),
        (PLAIN, "owe dollar\n¥500", "may not be the unit of owe_dollar"),
        (PLAIN, "savings\n$6000", "may not be the unit of savings"),
        (PLAIN, "weight\n$6\n€6", "line 3"),
        (PLAIN, "convicted\nyes", "takes a name"),
        (PLAIN, 'speaks\n"English, French"', "could be one name or several"),
        (PLAIN, "home\nEngland/Wales", "write one name"),
        (PLAIN, "home\nEngladn", "did you mean england"),
        (PLAIN, "home\n#REF!", "takes a name"),
        (PLAIN, "zip\n2134", "did you mean 02134"),
        (PLAIN, "id,applicant,age\n7,Bob,20", "column 'applicant': the rules mention Bob"),
    ],
)  # fmt: skip
def test_a_cell_that_could_be_misread_is_refused(prove, rules, table, message):
    result = prove(rules, "Member(x)" if rules == TYPED else "Ok(x)", table)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_a_currency_that_the_rulebook_does_not_name_gets_a_note(prove):
    assert "gives weight no unit" in prove(PLAIN, "Ok(x)", "weight\n$6").stderr
