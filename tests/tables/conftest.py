import pytest
from click.testing import CliRunner

from ifdns_dspy.cli import main


@pytest.fixture
def prove(tmp_path, monkeypatch):
    """Runs `ifdns prove --cases` on a rulebook and a table, which are given as text."""
    monkeypatch.chdir(tmp_path)

    def run(rules, claim, table, *options):
        (tmp_path / "rules.logic").write_text(rules, encoding="utf-8")
        (tmp_path / "table").write_bytes(table.encode())
        return CliRunner().invoke(main, ["prove", "rules.logic", claim, "--cases", "table", *options])

    return run
