"""The example rulebooks, and what docs/rulebooks.md shows."""

import csv
import doctest
import io
import re
import shlex
from pathlib import Path

import dspy
import pytest
from click.testing import CliRunner
from dspy.utils import DummyLM
from mocks import scripted_lm
from support import ROOT
from translator_script import translator_script

from ifdns_dspy import Rulebook
from ifdns_dspy.cli import main
from ifdns_dspy.cli.options import ModelChoice

MANUAL = ROOT / "docs" / "rulebooks.md"
BLOCKS = re.findall(r"^```(\w+)\n(.*?)^```", MANUAL.read_text(encoding="utf-8"), re.S | re.M)
POLICIES = ["allotments.md", "tool-library.md", "staff-leave.txt", "shop-returns.md"]

TRANSLATION = """\
@input LivesInAshby(x): x lives in Ashby
@input Evicted(x): x has been evicted
@input HasTap(x): x has a water tap
@input age(x) -> whole: the age of x
@input area(x) -> number square metres: the area of x's plot
@word MayRent(x): x may rent a plot
@word rent(x) -> number pounds: the full rent for x
@word bill(x) -> number pounds: the yearly bill for x
3: ∀x (LivesInAshby(x) ∧ age(x) ≥ 18 → MayRent(x))
4 overrides 3: ∀x (Evicted(x) → ¬MayRent(x))
5: @only MayRent
7: ∀x (area(x) < 125 → rent(x) = 45)
8: ∀x (area(x) > 125 → rent(x) = 80)
@word share(x) -> number: the share of the rent that x pays
9: ∀x (share(x) = if age(x) ≥ 66 then 0.5 else 1)
10: ∀x (bill(x) = share(x) * rent(x) + (if HasTap(x) then 12 else 0))
"""


def translate(inputs):
    if "need lines: 9." in inputs["question"]:
        return "9: ∀x (share(x) = if age(x) ≥ 67 then 0.5 else 1)"
    if inputs["question"] == "Can Ann rent a plot?":
        return "1: LivesInAshby(ann)\n2: age(ann) = 70\nask MayRent(ann)"
    return TRANSLATION


@pytest.mark.parametrize("policy", [ROOT / "examples" / name for name in POLICIES], ids=POLICIES)
def test_an_example_is_clean_and_up_to_date_with_its_text(policy):
    path = policy.with_suffix(".logic")
    checked = CliRunner().invoke(main, ["check", str(path)])
    assert checked.exit_code == 0 and "Faults: 0. Warnings: 0." in checked.stdout
    book, lm = Rulebook.load(path), scripted_lm()
    with dspy.context(lm=lm):
        again = Rulebook.from_text(policy.read_text(encoding="utf-8"), previous=book)
    assert (again.entries, lm.engine.script.calls) == (book.entries, [])
    assert book.expectations


def test_the_manuals_example_goes_the_whole_way(tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    lm = scripted_lm(translator_script(translate))
    monkeypatch.setattr(ModelChoice, "load", lambda _: lm)
    plots, printed = Path("plots.logic"), {}
    for language, text in BLOCKS:
        if language == "logic" and text.startswith("@assume"):
            plots.write_text(plots.read_text(encoding="utf-8") + text, encoding="utf-8")
            assert Rulebook.load(plots).entries == Rulebook.load("examples/allotments.logic").entries
        for command, shown in re.findall(r"^\$ ifdns (.*)\n((?:[^$].*\n)*)", text, re.M):
            result = CliRunner().invoke(main, shlex.split(command), catch_exceptions=False)
            assert result.exit_code == int(shown.startswith(("Fault", "no-claim")))
            assert [line for line in shown.splitlines() if line not in result.stdout.splitlines()] == []
            printed[command] = result.stdout
    assert len(printed) == 9
    (table,) = (text for command, text in printed.items() if "--cases" in command)
    assert [row["value"] for row in csv.DictReader(io.StringIO(table))] == ["52", "45", "45", ""]


def test_the_manuals_rulebook_and_python_session(monkeypatch):
    monkeypatch.chdir(ROOT)
    (shown,) = (text for _, text in BLOCKS if text.startswith("@format"))
    assert [finding.kind for finding in Rulebook.parse(shown).check()] == ["open"]
    failed, tried = doctest.testfile(str(MANUAL), module_relative=False, encoding="utf-8")
    assert tried and not failed


def test_refine_tries_again_until_the_reply_is_verified(monkeypatch):
    monkeypatch.chdir(ROOT)
    advice = {"discussion": "It is wrong.", "advice": {"self": "Mind her age."}}
    lm = DummyLM([{"reply": "Ann can rent a plot."}, advice, {"reply": "Ann cannot rent a plot."}])
    names = {}
    (source,) = (text for _, text in BLOCKS if "dspy.Refine" in text)
    with dspy.context(lm=lm, warn_on_type_mismatch=False):
        exec(compile(source, __file__, "exec"), names)
    assert names["reply"] == "Ann cannot rent a plot."
    assert {"ask", "prove", "verify"} < set(names["agent"].tools)
