"""The example rulebooks, and what docs/rulebooks.md shows."""

import doctest
import re
import shlex
from pathlib import Path

import dspy
import pytest
from click.testing import CliRunner
from mocks import scripted_lm

from ifdns_dspy import Rulebook
from ifdns_dspy.cli import main

ROOT = Path(__file__).resolve().parents[2]
MANUAL = ROOT / "docs" / "rulebooks.md"
TEXT = MANUAL.read_text(encoding="utf-8")
POLICIES = [ROOT / "examples" / name for name in ("tool-library.md", "staff-leave.txt", "shop-returns.md")]
SESSIONS = re.findall(r"```console\n\$ ifdns (.*?)\n(.*?)```", TEXT, re.S)


@pytest.mark.parametrize("policy", POLICIES, ids=lambda path: path.stem)
def test_an_example_is_clean_and_up_to_date_with_its_text(policy):
    path = policy.with_suffix(".logic")
    checked = CliRunner().invoke(main, ["check", str(path)])
    assert checked.exit_code == 0 and "Faults: 0. Warnings: 0." in checked.stdout
    book, lm = Rulebook.load(path), scripted_lm()
    with dspy.context(lm=lm):
        again = Rulebook.from_text(policy.read_text(encoding="utf-8"), previous=book)
    assert (str(again), lm.engine.script.calls) == (str(book), [])
    assert len(book.entries) >= 25 and book.expectations


def test_the_manuals_commands_print_what_it_says(monkeypatch):
    monkeypatch.chdir(ROOT)
    assert SESSIONS
    for command, output in SESSIONS:
        assert CliRunner().invoke(main, shlex.split(command)).output.startswith(output)


def test_the_manuals_rulebook_and_python_session():
    (shown,) = re.findall(r"```\n(@format.*?)```", TEXT, re.S)
    assert [finding.kind for finding in Rulebook.parse(shown).check()] == ["open"]
    failed, tried = doctest.testfile(str(MANUAL), module_relative=False, encoding="utf-8")
    assert tried and not failed
