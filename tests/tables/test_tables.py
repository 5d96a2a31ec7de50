import csv
import datetime
import doctest
import io
import json
import re
import shlex
import tracemalloc

import openpyxl
import pytest
from click.testing import CliRunner
from support import ROOT

from ifdns_dspy.cli import main
from ifdns_dspy.rulebook import Rulebook
from ifdns_dspy.rulebook.cases import CaseTable

RULES = """\
∀x (Student(x) ∧ age(x) < 26 ∧ income(x) ≤ 1200.5 → Eligible(x))  # Young students may apply.
∀x (age(x) ≥ 26 ∨ LivesIn(x, paris) → ¬Eligible(x))               # =Others may not.\x1b[2J
"""
TABLE = "name,student,age,income,lives in\nAnn,yes,20,1200.50,\nBob,no,30,,\nCy,yes,,,\n=Dee,,20,,Paris\n"
VERDICTS = [("Ann", "true", "1"), ("Bob", "false", "2"), ("Cy", "unknown", ""), ("'=Dee", "false", "2")]
FEES = """\
@input weight -> number kilos: the weight
@input sent -> date: the day of posting
weight < 5 → fee = 2 * weight - 3  # Light parcels.
  @clause 1
weight > 5 → fee = weight / 3  # Heavy ones, "by weight".
  @clause 2
@assume weight = 5 → fee = 7  # The clerk's habit.
"""


def rows(result):
    assert result.exit_code == 0, result.stderr
    return list(csv.DictReader(io.StringIO(result.stdout)))


@pytest.mark.parametrize(
    "table",
    [
        TABLE,
        "\ufeffCases 2027\r\n\r\n" + TABLE.replace(",", ";").replace(".50", ",50").replace("\n", "\r\n;;;;\r\n"),
        TABLE.replace(",", "\t").replace("yes", "TRUE").replace("student", " Student ").replace("1200", "$1200"),
        '{"id": "Ann", "Student": true, "age": 20, "income": 1200.5}\n{"id": "Bob", "given": ["age(x) = 30"]}\n\n'
        '{"id": "Cy", "age": null}\n{"id": "=Dee", "LivesIn(x, paris)": true}\n',
    ],
    ids=["plain", "european", "tabs", "json-lines"],
)
@pytest.mark.parametrize("claim", ["Eligible(x)", "Eligible(applicant)"])
def test_a_table_gets_a_verdict_and_its_rules_for_each_row(prove, table, claim):
    found = rows(prove(RULES, claim, table))
    assert [(row["case"], row["verdict"], row["lines"]) for row in found] == VERDICTS
    assert found[1]["rules"] == r"'=Others may not.\x1b[2J"
    assert list(found[0])[:5] == ["case", "verdict", "settled", "lines", "rules"]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("student\nmaybe", "line 2: column 'student': expected yes or no"),
        ("age;income\n3;1.200", "thousands separator"),
        ("age,studnet\n3,yes", "did you mean Student"),
        ("a,b\n1,2", "or a header with a word"),
        ("age,income\n3,1,200", "more cells than columns"),
        ('{"age": 3}\n{"age": ', "line 2: not valid JSON"),
        ('[{"age": 3},\n{"age": 4}', "does not end with ]"),
        ('id,age\n"a\nb",3\nc,old', "line 4: column 'age'"),
        ('id,age\n"a\nb",3\n"c,4\nd,5', "line 4: not valid CSV"),
        pytest.param("age\n" + "30\n" * 9000 + "old", "line 9002", id="late"),
        pytest.param('{"age": 30}\n' * 9000 + '{"age": "old"}', "line 9001", id="late-json"),
    ],
)
def test_bad_input_gets_one_line_and_no_results(prove, table, message):
    result = prove(RULES, "Eligible(x)", table)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_ignored_columns_and_odd_rows_are_named(prove):
    result = prove(RULES, "Eligible(x)", "id,age,colour\na,30,red\nb,,\nTotal,30,", "--json")
    assert all(note in result.stderr for note in ("'colour'", "Line 3 states no fact", "Line 4 looks like a summary"))
    assert json.loads(result.stdout)["cases"][0]["verdict"] == "false"
    assert json.loads(prove(RULES, "Eligible(x)", "age\n", "--json").stdout) == {"cases": []}


def test_a_term_gets_its_value_clauses_and_basis(prove):
    found = rows(prove(FEES, "fee", "weight,fee\n1,9\n5,9\n10,9"))
    assert [(row["value"], row["clauses"], row["basis"]) for row in found] == [
        ("-1", "1", "proof"),
        ("7", "", "conditional"),
        ("3.33333333333333", "2", "proof"),
    ]
    assert found[1]["assumptions"] and found[2]["rules"] == 'Heavy ones, "by weight".'
    strict = json.loads(prove(FEES, "fee", "weight\n5\n10", "--no-assume", "--json").stdout)["cases"]
    assert [(case["verdict"], case["exact"]) for case in strict] == [("unknown", None), ("true", "10/3")]


def test_a_row_can_hold_a_list(prove):
    rules = "@type Bag\n@input weight(b: Bag) -> number: the weight of b\ntotal = sum(weight(b) for b in Bag)"
    table = '{"Bag": [{"weight": 2}, {"weight": 0.5}]}\n{"Bag": []}\n{}'
    assert [row["value"] for row in rows(prove(rules, "total", table))] == ["2.5", "0", ""]


def test_batches_with_other_columns_share_no_proof():
    table = CaseTable(Rulebook.parse("∀x (a(x) > 1 → Ok(x))\n∀x (b(x) > 1 → ¬Ok(x))"), "Ok(x)")
    cases = list(table.decide([{"a": 2}] * 2048 + [{"b": 2}]))
    assert (cases[0].verdict, cases[-1].verdict, cases[-1].label, table.proofs) == ("true", "false", "2049", 2)


def test_a_workbook_is_read_by_the_types_of_its_cells(tmp_path):
    workbook = openpyxl.Workbook()
    for row in (["Parcels"], [], ["Weight (kilos)", "Sent"], [1.234, datetime.date(2024, 2, 1)], ["heavy"]):
        workbook.active.append(row)
    workbook.save(path := tmp_path / "parcels.xlsx")
    table = CaseTable(Rulebook.parse(FEES), "sent + (1000 * weight) days")
    with pytest.raises(ValueError, match="row 5: column 'Weight"):
        list(table.decide(path))
    workbook.active.delete_rows(5)
    workbook.active["A4"].number_format = '0.0 "lb"'
    workbook.save(path)
    with pytest.raises(ValueError, match="'lb' is never converted"):
        list(table.decide(path))
    workbook.active["A4"].number_format = '0.0 "kilos"'
    workbook.save(path)
    assert [case.value for case in table.decide(path)] == [datetime.date(2024, 2, 1) + datetime.timedelta(1234)]


def test_memory_does_not_grow_with_the_table(tmp_path):
    def peak(count):
        (tmp_path / "in.csv").write_text("weight\n" + "".join(f"{number}.25\n" for number in range(count)))
        table = CaseTable(Rulebook.parse(FEES.replace("/ 3", "/ 4")), "fee")
        with (tmp_path / "out.csv").open("w") as file:
            tracemalloc.start()
            table.write_csv(tmp_path / "in.csv", file)
            most = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
        return most

    peak(10)
    assert peak(50_000) < 1.3 * peak(10_000)


def test_the_manual(monkeypatch):
    monkeypatch.chdir(ROOT)
    page = ROOT / "docs" / "tables.md"
    failed, tried = doctest.testfile(str(page), module_relative=False, encoding="utf-8")
    assert tried and not failed
    command, printed = re.findall(r"```console\n\$ (.*?)\n(.*?)```", page.read_text(encoding="utf-8"), re.S)[0]
    result = CliRunner().invoke(main, shlex.split(command)[1:])
    assert doctest.OutputChecker().check_output(printed.replace("…", "..."), result.stdout, doctest.ELLIPSIS)
