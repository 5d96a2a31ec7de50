"""`ifdns prove --cases`: a result for each row of a table."""

import shutil
import sys
from tempfile import TemporaryFile
from typing import TYPE_CHECKING

import click

from ifdns_dspy.views.terminal import plain

if TYPE_CHECKING:
    from ifdns_dspy.rulebook import Rulebook


def print_cases(book: "Rulebook", claim: str, given: tuple[str, ...], assume: bool, path: str, as_json: bool) -> None:
    """The results wait in a temporary file, so that an error in a late row prints none of them."""
    from ifdns_dspy.rulebook.cases import CaseTable

    table = CaseTable(book, claim, given, assume)
    write = table.write_json if as_json else table.write_csv
    with TemporaryFile("w+", encoding="utf-8", errors="backslashreplace", newline="") as results:
        write(path, results)
        for note in table.notes:
            click.echo(f"ifdns: {plain(note)}", err=True)
        results.seek(0)
        shutil.copyfileobj(results, sys.stdout)
