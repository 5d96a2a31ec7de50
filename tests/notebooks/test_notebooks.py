"""Each notebook shows what its text says, both as it is saved and when it is run again."""

import html
import re
import runpy

import nbformat
import pytest
from support import ROOT

SCRIPT = runpy.run_path(str(ROOT / "scripts" / "run_notebooks.py"))
# Patterns that its outputs match, in order.
SHOWN = {
    "1-the-papers-five-stages": ["¬Late → ¬Rains", r"\('\w+', 'model'\)"],
    "2-checked-with-a-proof": [
        "'true', 'proof', 'reader'",
        "All students are members",
        r"'unknown', '[^']*(age|old)[^']*\?'",
        "None .*?Kayaks stay ashore",
    ],
    "3-compile-then-evaluate": ["before: 0%", "after: 100%", "a new wording: None", "Noor strikes everyone as tidy"],
    "4-your-own-rules": [
        r"CanUseLathe\(x\)",
        "clash: .*?Visitor",
        r"\[\] '[^']*plan[^']*\?'",
        "fee: 12",
        r"2\.2",
        "'false', 'proof'",
        "no-claim: Hello! true: Ann is a member. false: Ann can use the lathe.",
    ],
    "5-compare-two-methods": [
        r"checked: 1[0-2] of 12 right .*?, 0 tokens",
        r"direct, compiled against direct: won \d+, lost \d+, p = (1|0\.[1-9])",
        r"label: (\w+); the model said: (?!\1;)",
        r"misses: [0-2]\b",
    ],
}
NEEDS_THE_MODEL = ("1-the-papers-five-stages", "5-compare-two-methods")
each_notebook = pytest.mark.parametrize("path", SCRIPT["NOTEBOOKS"], ids=lambda path: path.stem)


def outputs_of(notebook):
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


def text_of(output):
    data = output.get("data", {})
    if "text/html" in data:
        return html.unescape(re.sub(r"<style.*?</style>|<[^>]*>", " ", data["text/html"], flags=re.S))
    return data.get("text/plain") or output.text


def assert_shows(notebook, patterns):
    rest = " ".join(word for output in outputs_of(notebook) for word in text_of(output).split())
    for pattern in patterns:
        found = re.search(pattern, rest)
        assert found, f"{pattern!r} is not in {rest[:500]!r}"
        rest = rest[found.end() :]


@each_notebook
def test_a_saved_notebook_shows_what_it_says(path):
    notebook = nbformat.read(path, 4)
    counts = [cell.execution_count for cell in notebook.cells if cell.cell_type == "code"]
    assert counts == list(range(1, len(counts) + 1))
    assert_shows(notebook, SHOWN[path.stem])


@each_notebook
def test_a_saved_notebook_is_small_and_holds_nothing_of_one_run(path):
    assert path.stat().st_size < 300_000
    paths_times_and_bars = r"[\s\"'(]/(?:home|root|tmp|work|Users)/|\d\d:\d\d:\d\d|it/s\b|\bat 0x|model_id|stderr"
    assert not re.findall(paths_times_and_bars, path.read_text(encoding="utf-8"))


@each_notebook
def test_a_notebooks_links_lead_to_files(path):
    text = "\n".join(cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == "markdown")
    assert not [link for link in re.findall(r"\]\(([^)#]+)", text) if not (path.parent / link).exists()]


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[pytest.mark.model] if name in NEEDS_THE_MODEL else []) for name in SHOWN]
)
def test_a_notebook_run_again_shows_what_it_says(name):
    assert_shows(SCRIPT["run"](ROOT / "notebooks" / f"{name}.ipynb"), SHOWN[name])
