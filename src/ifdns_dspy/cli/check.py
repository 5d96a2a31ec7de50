"""`ifdns check`: faults in a rulebook, and its saved expectations."""

import json
import sys
from dataclasses import asdict
from pathlib import Path

import click

from ifdns_dspy.documents.files import refuse_to_overwrite, write_text
from ifdns_dspy.views.terminal import plain


@click.command("check")
@click.argument("rules", type=click.Path(dir_okay=False))
@click.option(
    "--against", type=click.Path(dir_okay=False), help="An older .logic file. Shows a case for each changed outcome."
)
@click.option(
    "--html", type=click.Path(dir_okay=False), help="Also write a page on which the rules' owner can review them."
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object in place of the text.")
def command(rules: str, against: str | None, html: str | None, as_json: bool) -> None:
    """Find faults in the .logic file RULES, and run its saved expectations. No model is used.

    The faults are contradictions, rules that clash for some case, figures that fall between two rules, rules that never
    fire or are redundant, names that look alike, and expectations that fail. The exit code is 1 if there is one.
    """
    from ifdns_dspy.rulebook import Rulebook
    from ifdns_dspy.views.wording import numbered

    refuse_to_overwrite("--html", html, rules, against)
    book = Rulebook.load(rules)
    findings = book.check(Rulebook.load(against) if against else None)
    faults = sum(finding.is_fault for finding in findings)
    expected = len(book.expectations)
    met = expected - sum(finding.kind == "expectation" for finding in findings)
    if as_json:
        summary = {"ok": not faults, "faults": faults, "expectations": expected, "expectations_met": met}
        click.echo(json.dumps(summary | {"findings": [asdict(finding) for finding in findings]}, indent=2))
    else:
        for finding in findings:
            place = f", {numbered('line', finding.lines)}" if finding.lines else ""
            click.echo(
                plain(f"{'Fault' if finding.is_fault else 'Warning'} ({finding.kind}){place}: {finding.message}")
            )
            for sentence in finding.sentences:
                click.echo(f"    {plain(sentence)}")
        counts = f"Rules: {len(book.rules)}. Faults: {faults}. Warnings: {len(findings) - faults}."
        click.echo(f"{counts} Expectations met: {met} of {expected}.")
    if html:
        from ifdns_dspy.views.review import review_page

        write_text(html, review_page(Path(rules).name, book.items, findings))
    sys.exit(1 if faults else 0)
