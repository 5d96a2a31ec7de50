"""The methods by their names on the command line. DSPy loads only when one is built."""

import inspect
import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import ifdns_dspy
from ifdns_dspy.documents.files import read_text
from ifdns_dspy.errors import InputError

if TYPE_CHECKING:
    from ifdns_dspy.pipeline.program import Program

ANSWERERS = {"direct": "Direct", "cot": "CoT", "cot-sc": "CoTSC"}
METHODS = {"checked": "CheckedIFDNS", "ifdns": "IFDNS", "lot": "LoT", "logic-lm": "LogicLM", **ANSWERERS}
MAX_PROGRAM_BYTES = 100_000_000


def build_program(method: str, answerer: str = "cot", program: str | Path | None = None, **settings: Any) -> "Program":
    """The program for a `--method`, with the state compiled into the JSON file `program`.

    `settings` are constructor arguments. None leaves one at its default, and one that the method lacks is refused.
    """
    kind = _class_for("method", method, METHODS)
    accepted = inspect.signature(kind.__init__).parameters
    settings = {name: value for name, value in settings.items() if value is not None}
    if "guess" not in accepted and settings.get("guess"):
        del settings["guess"]  # Every other method guesses as it is.
    if "answerer" in accepted or answerer not in ("cot", method):
        settings["answerer"] = _class_for("answerer", answerer, ANSWERERS)()
    if foreign := [name for name in settings if name not in accepted]:
        raise InputError(f"the method {method} has no setting {foreign[0].replace('_', '-')}")
    built = kind(**settings)
    if program is not None:
        _restore(built, program)
    return built


def _class_for(role: str, name: str, classes: dict[str, str]) -> Any:
    if name not in classes:
        raise InputError(f"the {role} must be one of {', '.join(classes)}, not {name!r}")
    return getattr(ifdns_dspy, classes[name])


def _restore(built: "Program", path: str | Path) -> None:
    text = read_text(path, MAX_PROGRAM_BYTES)
    try:
        built.load_state(json.loads(text))
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(f"{path} is not a compiled program ({type(error).__name__}: {error})") from error
    for predictor in built.predictors():
        predictor.lm = None  # The caller picks the model that sees the text, never the file.
