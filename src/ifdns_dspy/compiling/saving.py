"""Writing a compiled program as versioned JSON."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from dspy.utils.saving import get_dependency_versions

from ifdns_dspy.documents.files import write_text
from ifdns_dspy.pipeline.program import Program, adopt


def save_program(program: Program, path: str | Path, passages: Iterable[str], **about: Any) -> None:
    """What `program.save` writes, less any model, and with the `passage_id`s that it was compiled on."""
    copy = adopt(program)
    for predictor in copy.predictors():
        predictor.lm = None
    state = copy.dump_state()
    state["ifdns"] |= {**about, "passages": sorted(set(passages))}
    state["metadata"] = {"dependency_versions": get_dependency_versions()}
    write_text(path, json.dumps(state, indent=1, ensure_ascii=False) + "\n")
