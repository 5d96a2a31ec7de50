"""The examples in the README and the manual."""

import doctest
import re
import shlex
import subprocess
import sys

import pytest
from click.testing import CliRunner
from support import ROOT

from ifdns_dspy.cli import main

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.S | re.M)


def commands(page):
    """The arguments of each `ifdns` command in the page's shell blocks."""
    lines = "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines()
    words = (shlex.split(line.removeprefix("uv run "), comments=True) for line in lines)
    return [command[1:] for command in words if command[:1] == ["ifdns"]]


@pytest.fixture
def in_a_copy(tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("IFDNS_MODEL", raising=False)


def test_the_readmes_commands_run_and_the_first_proves_its_answer(in_a_copy):
    runs = [CliRunner().invoke(main, command) for command in commands(PAGES[0]) if "--model" not in command]
    assert [run.exit_code for run in runs] == [0] * 5
    assert runs[0].stdout.startswith(blocks(PAGES[0], "text")[0])


@pytest.mark.parametrize(
    ("name", "afterwards"),
    [
        ("README.md", "assert (result.answer, result.basis) == ('false', 'proof')"),
        ("docs/checked.md", "assert (result.answer, result.basis) == ('false', 'proof')"),
        ("docs/compiling.md", "assert program.symbolize.translator.translate.demos"),
    ],
)
def test_a_python_example_runs(name, afterwards, in_a_copy):
    subprocess.run([sys.executable, "-c", blocks(ROOT / name, "python")[0] + afterwards], check=True)


def test_the_logic_pages_sessions():
    failed, tried = doctest.testfile(str(ROOT / "docs" / "logic.md"), module_relative=False, encoding="utf-8")
    assert tried and not failed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_flag_exists(page):
    for name, *arguments in commands(page):
        usage = CliRunner().invoke(main, [name, "--help"]).stdout
        assert [word for word in arguments if word.startswith("--") and word not in usage] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)(?:#([^)]*))?\)", page.read_text(encoding="utf-8")):
        file = page.parent / target if target else page
        assert file.exists()
        if anchor:
            titles = re.findall(r"^#+ (.*)", file.read_text(encoding="utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]
