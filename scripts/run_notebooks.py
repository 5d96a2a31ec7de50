"""Run the notebooks, and save them with their outputs: python scripts/run_notebooks.py [NOTEBOOK...]"""

import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from nbclient import NotebookClient

NOTEBOOKS = sorted((Path(__file__).resolve().parents[1] / "notebooks").glob("*.ipynb"))
WIDGET = "application/vnd.jupyter.widget-view+json"
CELL_SECONDS = 900


def run(path: Path) -> nbformat.NotebookNode:
    """The notebook after a run in a fresh kernel, with no model but those that it names and no cached reply."""
    notebook = nbformat.read(path, 4)
    client = NotebookClient(
        notebook, timeout=CELL_SECONDS, record_timing=False, store_widget_state=False, coalesce_streams=True
    )
    with TemporaryDirectory() as folder:
        client.execute(cwd=folder, env={**os.environ, "IFDNS_MODEL": "", "DSPY_CACHEDIR": folder})
    notebook.metadata.language_info = {"name": "python"}
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs = [_lasting(output) for output in cell.outputs if output.get("name") != "stderr"]
    return notebook


def _lasting(output: nbformat.NotebookNode) -> nbformat.NotebookNode:
    """A widget ends with its kernel. The text form of a result is not needed beside its page."""
    data = output.get("data", {})
    if WIDGET in data:
        output.data = {"text/plain": "(Run the notebook to use this widget.)"}
    elif "text/html" in data:
        output.data = {"text/html": data["text/html"]}
    return output


if __name__ == "__main__":
    for path in map(Path, sys.argv[1:] or NOTEBOOKS):
        nbformat.write(run(path), path)
        print(path.name)
