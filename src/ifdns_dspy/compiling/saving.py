"""Writing a compiled program as versioned JSON."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import dspy
from dspy.utils.saving import get_dependency_versions

from ifdns_dspy.documents.files import write_text
from ifdns_dspy.pipeline.program import PROGRAM_FORMAT, adopt


def save_program(program: dspy.Module, path: str | Path, method: str, passages: Iterable[str], **about: Any) -> None:
    """What `program.save` writes, less any model, with an "ifdns" object that lists the `passage_id`s compiled on."""
    program = adopt(program)
    for predictor in program.predictors():
        predictor.lm = None
    state = {
        "ifdns": {"format": PROGRAM_FORMAT, "method": method, **about, "passages": sorted(set(passages))},
        **program.dump_state(),
        "metadata": {"dependency_versions": get_dependency_versions()},
    }
    write_text(path, json.dumps(state, indent=1, ensure_ascii=False) + "\n")
